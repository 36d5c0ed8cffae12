#pragma once

#include <exception>
#include <string>
#include <vector>

#include "studies/family.hpp"
#include "studies/measure_plan.hpp"

namespace galvo {

class SavedState;
struct Neighbours;

/// The measures of one member of a family.
struct Outcome {
  std::vector<double> values;  ///< NaN for one that has none.
  /// The same, but NaN too for a response or a steady value of an unstable model, which the real
  /// thing would never show. Requirements and goals read these.
  std::vector<double> attained;
  std::string problem;         ///< The first reason for that, or else for doubt. One line.
  std::exception_ptr failure;  ///< The first error of reading or solving, if there was one.
  std::vector<Diagnostic> diagnostics;
  OperatingPoint point;  ///< Of the measures that have one.
  /// For each measure, by each of the `Neighbours`. Empty for one whose slopes are not known.
  std::vector<std::vector<double>> slopes;

  /// Throws why there are no values: `failure` if it is set.
  [[noreturn]] void fail() const;
};

struct Measuring {
  /// A steady state goes on from this, if it is given, and is left there.
  SavedState* previous = nullptr;
  const Neighbours* neighbours = nullptr;  ///< Of the member, if slopes are wanted.
  std::optional<double> rtol;              ///< Of a run, if the plan gives none.
};

/// Runs each analysis that the plan needs. An error spoils only the measures that depend on it.
/// @throws Cancelled
[[nodiscard]] Outcome take_measures(const MeasurePlan& plan, const Family& family,
                                    std::span<const Assignment> values, Dials& dials,
                                    const ProgressCallback& progress, const Measuring& how = {});

/// The outcome as one row, after some other columns.
[[nodiscard]] MeasureResult as_result(const MeasurePlan& plan, const Outcome& outcome,
                                      std::vector<Column> columns = {},
                                      std::vector<double> row = {});

}  // namespace galvo
