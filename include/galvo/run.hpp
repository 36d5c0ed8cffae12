#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "galvo/measure.hpp"

namespace galvo {

struct RunOptions {
  std::uint64_t seed = 1;  ///< Of the random values, of which each step takes a fresh draw.
  ProgressCallback progress;
};

struct NamedTable {
  /// As in docs/spice.md: "tran", "tran-measures", "poles"... A second of one kind is "four-2".
  std::string name;
  Table table;  ///< If the file steps values, they are its first columns.
};

struct RunResult {
  std::vector<NamedTable> tables;
  bool sure = true;  ///< False if a result is in doubt or missing; `diagnostics` says why.
  std::vector<Diagnostic> diagnostics;
};

/// Runs each analysis that the file asks for, and takes its measures, at each value that it steps.
/// With none, it finds the steady state. @throws InputError, SolverError if none gives a result.
[[nodiscard]] RunResult run(const Model& model, const RunOptions& options = {});

/// Whether the file has measures of its own, for a run in time or else for `ac`.
[[nodiscard]] bool has_own_measures(const Model& model, bool in_frequency);

/// Takes those, in place of `options.measures`. They are those for `ac` if `options.in_frequency`
/// says so. One that has no value is NaN. @throws InputError, SolverError if the analysis fails.
[[nodiscard]] MeasureResult take_own_measures(const Model& model, const MeasureOptions& options);

}  // namespace galvo
