#pragma once

#include "solver/steady/equilibrium.hpp"
#include "solver/tangent/dae_slope.hpp"

namespace galvo {

/// The derivative of an equilibrium by a value: the dy for which df/dy dy + f. = 0.
///
/// The displacements round a loop of nodes keep the sum that they start with. Any other sum that
/// nothing restores, such as a trapped charge, depends on the way to the equilibrium.
class PointTangent {
 public:
  /// Leaves the system linearised at the point. @throws NoDerivative if there is such another sum.
  PointTangent(System& system, const Equilibrium& point);

  [[nodiscard]] std::vector<double> change(DaeSlope& slope);

 private:
  System& system_;
  const Equilibrium& point_;
  SparseLu<DoubleDouble> lu_;
};

/// The derivative of the Jacobian of `map` at a point, as its unknowns gain `change`, which may be
/// empty. `slope` is that of the map, and `of` that of its DAE.
[[nodiscard]] std::vector<Stamp> jacobian_slope(const SparseMap& map, const Equilibrium& point,
                                                std::span<const double> change, MapSlope& slope,
                                                const DaeSlope& of);

}  // namespace galvo
