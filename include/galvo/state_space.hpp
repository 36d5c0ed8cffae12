#pragma once

#include <string>
#include <vector>

#include "galvo/diagnostic.hpp"
#include "galvo/model.hpp"
#include "galvo/operating_point.hpp"
#include "galvo/progress.hpp"
#include "galvo/table.hpp"

namespace galvo {

struct StateSpaceOptions {
  /// A source, or several with commas between, as in "U,T". It may be left empty if there is only
  /// one.
  std::string input;
  ProgressCallback progress;
};

/// x' = A x + B u and y = C x + D u, in deviations from the steady state. Each matrix is a list of
/// rows. The states and the inputs are in SI, and each output is in its probe's unit.
struct StateSpace {
  std::vector<std::vector<double>> a;
  std::vector<std::vector<double>> b;
  std::vector<std::vector<double>> c;
  std::vector<std::vector<double>> d;
  std::vector<Column> states;  ///< Which are chosen, and their names, may change in any release.
  std::vector<Column> inputs;
  std::vector<Column> outputs;
  bool sure = true;  ///< False if doubles cannot hold the model; `diagnostics` says why.
  std::vector<Diagnostic> diagnostics;
  OperatingPoint point;
};

/// The least state space from the sources to the probes.
/// @throws InputError if a probe follows a derivative of the input, or as `modes` does.
/// @throws SolverError if a steady state is needed and there is none.
[[nodiscard]] StateSpace state_space(const Model& model, const StateSpaceOptions& options = {});

}  // namespace galvo
