#pragma once

#include <vector>

namespace galvo {

/// Where a fixed-point iteration is going, by reduced rank extrapolation: the weighted mean of the
/// iterates whose step is shortest. It is exact for a linear iteration that has two modes fewer
/// than there are iterates. Those must be three or more. Entries that the first lacks are kept.
[[nodiscard]] std::vector<double> extrapolated_limit(
    const std::vector<std::vector<double>>& iterates);

}  // namespace galvo
