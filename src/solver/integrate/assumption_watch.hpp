#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "dae/dae.hpp"
#include "solver/integrate/stepper.hpp"

namespace galvo {

/// Finds where a solution leaves the range in which its model holds. See `Assumptions`.
class AssumptionWatch {
 public:
  explicit AssumptionWatch(const Dae& dae);

  struct Failure {
    std::size_t entry = 0;
    double elapsed = 0;
  };
  /// The first in this part of a stepper's last step. A margin may fail only in a narrow dip, as
  /// the square of a length does where that passes through zero.
  [[nodiscard]] std::optional<Failure> find(Stepper& stepper, const EvaluationContext& context,
                                            double from, double to);
  /// One that has failed in a single state.
  [[nodiscard]] std::optional<std::size_t> find(std::span<const double> y,
                                                const EvaluationContext& context);

  /// The error for a failure, whose message begins with `when`.
  [[nodiscard]] SolverError error(std::size_t entry, std::string_view when) const;

 private:
  const Dae& dae_;
  MapRun margins_;
  std::vector<double> values_;
};

}  // namespace galvo
