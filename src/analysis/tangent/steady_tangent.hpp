#pragma once

#include "analysis/tangent/neighbours.hpp"
#include "solver/tangent/point_tangent.hpp"

namespace galvo {

/// The `PointTangent` of a model's steady state.
class SteadyTangent {
 public:
  /// @throws NoDerivative unless the point is a plain equilibrium, with nothing held or moving, and
  /// nothing about to switch.
  SteadyTangent(System& system, const Equilibrium& point);

  [[nodiscard]] std::vector<double> change(DaeSlope& slope) { return tangent_.change(slope); }

 private:
  PointTangent tangent_;
};

/// For each probe, the derivative of its steady value by each value, in the probe's unit.
/// @throws NoDerivative, and what `analysis::steady` does.
[[nodiscard]] std::vector<std::vector<double>> steady_slopes(const Network& network,
                                                             const Neighbours& neighbours,
                                                             const ProgressCallback& progress);

}  // namespace galvo
