#pragma once

#include <optional>
#include <string>
#include <vector>

#include "galvo/diagnostic.hpp"
#include "galvo/model.hpp"
#include "galvo/progress.hpp"

namespace galvo {

struct FmuOptions {
  /// The sources whose values the importer gives. So it does for any source that has no value.
  std::vector<std::string> inputs;
  int fmi = 2;  ///< The version of the standard: 2 or 3.
  /// About how long it will run, in s; otherwise the netlist's `stop`, or 1 s. It is checked for
  /// this long.
  std::optional<double> stop;
  ProgressCallback progress;
};

struct Fmu {
  std::string bytes;   ///< Of the file, which `write_text` writes.
  std::string report;  ///< For people: its interfaces, its variables, and the check.
  /// How far its outputs were from those of `simulate`, as a fraction of their peaks.
  std::optional<double> deviation;
  bool sure =
      true;  ///< False, with no `deviation`, if that is unconfirmed; `diagnostics` says why.
  std::vector<Diagnostic> diagnostics;
};

/// A Functional Mock-up Unit whose outputs are the probes. It is for co-simulation, and for model
/// exchange too if the model reduces to an ODE. It runs on the platform that galvo was built for.
/// @throws InputError if an input is no source, or the model has no unique solution.
/// @throws SolverError if the model has no start.
[[nodiscard]] Fmu export_fmu(const Model& model, const FmuOptions& options = {});

}  // namespace galvo
