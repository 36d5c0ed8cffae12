// Minimises a cost within bounds, under constraints, by sequential quadratic programming with an
// exact l1 penalty and a trust region (R. Fletcher, Practical Methods of Optimization, 1987). The
// curvature is a damped BFGS estimate, so it needs only first derivatives. With no cost, each step
// is the shortest that meets the linearised constraints.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "base/dual.hpp"

namespace galvo {

/// A change of 1 must be large, in the variables, the cost and the constraints alike.
struct Programme {
  struct Sample {
    Dual cost;
    std::vector<Dual> constraints;
  };
  /// Empty where the model has no value.
  std::function<std::optional<Sample>(std::span<const double>)> sample;
  std::vector<double> lower;
  std::vector<double> upper;
  /// How many of the first constraints must be zero. The rest must not be above it.
  std::size_t equalities = 0;
  double tolerance = 0;  ///< The search ends with a step this short.
};

struct Optimum {
  std::vector<double> place;
  Programme::Sample sample;
  double violation = 0;  ///< Of the worst constraint.
  bool converged = false;
};

/// A local one. Empty if the model has no value at `start`.
[[nodiscard]] std::optional<Optimum> optimise(const Programme& programme,
                                              const std::vector<double>& start);

}  // namespace galvo
