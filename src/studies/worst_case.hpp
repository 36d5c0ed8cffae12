#pragma once

#include "studies/measure_plan.hpp"
#include "studies/variation.hpp"

namespace galvo {

/// The dials, within the spreads, at which each measure is least and then those at which it is
/// greatest. `values` are set throughout.
///
/// The derivatives at the nominal values point to a corner. That is compared with the other corners
/// if there are few, and a search goes on from the best, since the extreme may lie inside.
[[nodiscard]] std::vector<Dials> find_worst_cases(const MeasurePlan& plan, const Family& family,
                                                  std::span<const Assignment> values,
                                                  std::span<const Spread> spreads,
                                                  const ProgressCallback& progress);

}  // namespace galvo
