#pragma once

#include <cstddef>
#include <vector>

#include "dae/dae.hpp"
#include "dae/map_run.hpp"

namespace galvo {

/// How independent a mechanism's constraints are. Their Jacobian by the speeds is scaled by the
/// largest values that its rows and columns have had, so that a pivot is about 1 in an ordinary
/// pose, and near a singular one is about the distance from it in radians.
class ConstraintRank {
 public:
  explicit ConstraintRank(const Dae& dae);

  void linearise(const double* y, const EvaluationContext& context);

  /// Some of the constraints, by their places in `Dae::constraints`.
  struct Choice {
    std::vector<bool> held;
    double least_pivot = 1;
    std::size_t weakest = 0;
  };
  /// Takes `count` of the `candidates`, each time the one that stands out most from those taken.
  [[nodiscard]] Choice choose(std::vector<bool> candidates, std::size_t count) const;

 private:
  template <class Visit>
  void for_each_entry(const Visit& visit) const;

  MapRun rates_;
  std::vector<std::ptrdiff_t> rows_;     // of each unknown that is a multiplier
  std::vector<std::ptrdiff_t> columns_;  // of each that is a speed which they read; or else -1
  std::ptrdiff_t height_;                // of these matrices, which are stored by columns:
  std::vector<double> scaled_;
  std::vector<double> largest_;
};

}  // namespace galvo
