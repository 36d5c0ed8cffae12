#pragma once

#include "galvo/margins.hpp"
#include "graphics/plot/figure.hpp"

namespace galvo::plotting {

[[nodiscard]] Figure nyquist_figure(const Margins& result);

/// Where the roots differ much in size, the slower ones get panels of their own.
[[nodiscard]] Figure locus_figure(const RootLocus& result);

}  // namespace galvo::plotting
