#pragma once

#include <array>
#include <optional>
#include <string>

#include "expr/surface.hpp"

namespace galvo::conversion {

struct SurfaceArgument {
  std::string formula;  ///< It must need no brackets.
  std::optional<double> constant;
};

/// A derivative of a surface, or with `area` the integral of that over its first argument from 0.
/// It is written as the polynomial of each cell, under a binary search for the cell, so its slopes
/// are exact too. A very fine grid is thinned first.
[[nodiscard]] std::string surface_pieces(const Surface& surface, Surface::Orders orders, bool area,
                                         const std::array<SurfaceArgument, 2>& arguments);

}  // namespace galvo::conversion
