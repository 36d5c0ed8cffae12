// Chooses a scheme and a step for the C export, by running each against galvo's own solver.
#pragma once

#include "convert/code/c_program.hpp"

namespace galvo::conversion::code {

/// A program, and what its step costs.
struct Trial {
  Program program;
  double error = 0;  ///< Of the worst probe, as a share of its peak. Infinite if the run failed.
  std::size_t probe = 0;  ///< Which that is.
  double until = 0;       ///< The end of the comparison, or else when the run failed.
};

/// What a step that galvo chooses is to cost, which is also the accuracy of `simulate`.
constexpr double step_target = 1e-4;

class StepSearch {
 public:
  /// `model` is the one that `flat` was made from.
  StepSearch(const Model& model, FlatModel& flat, const SortedEquations& sorted, double stop,
             ProgressCallback progress)
      : model_(model), flat_(flat), sorted_(sorted), stop_(stop), progress_(std::move(progress)) {}

  /// The cheapest scheme that meets the target at this step, or else the best. A run is given up
  /// once its error is past `most`. @throws InputError
  [[nodiscard]] Trial at_step(double step, double most);
  /// The longest round step that meets `target`, or else the best that takes at most so many steps.
  /// @throws InputError
  [[nodiscard]] Trial find_step(double target, double most_steps);

 private:
  /// Rows for t = 0 and the end of each step. Each has the probes, and the inputs of the next step.
  struct Reference {
    std::vector<std::vector<double>> probes;
    std::vector<std::vector<double>> inputs;
    /// If a probe jumps with the state: the probes an instant before and after each row.
    std::vector<std::array<std::vector<double>, 2>> beside;
    std::vector<double> peaks;
  };

  [[nodiscard]] Reference reference(double step) const;
  void read_probes(Reference& rows, const std::vector<double>& times, double step) const;
  void hold_inputs(Reference& rows, double step) const;
  [[nodiscard]] Trial measure(Program program, const Reference& rows, double most);

  const Model& model_;
  FlatModel& flat_;
  const SortedEquations& sorted_;
  double stop_;
  ProgressCallback progress_;
  int passes_ = 0;
};

}  // namespace galvo::conversion::code
