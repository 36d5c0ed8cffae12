#pragma once

#include <optional>
#include <string>
#include <vector>

#include "galvo/diagnostic.hpp"
#include "galvo/model.hpp"
#include "galvo/operating_point.hpp"
#include "galvo/progress.hpp"
#include "galvo/table.hpp"

namespace galvo {

struct NoiseOptions {
  std::vector<double> frequencies;  ///< Hz. If there are none, those that `ac` would take.
  /// If set, the noise is also referred to this source. An empty name is the only source.
  std::optional<std::string> input;
  /// K, of the parts that have none of their own. If not set, the netlist's, or else 300.15.
  std::optional<double> temperature;
  bool by_part = false;  ///< Whether each part that has noise gets a column for each probe.
  ProgressCallback progress;
};

struct NoiseResult {
  /// `f`, and then for each probe P its one-sided density, in its unit per root hertz. That is
  /// followed by `input_noise(P)` if there is an input, and by each `noise(P, PART)`.
  Table table;
  bool sure = true;  ///< False if the model is unstable.
  std::vector<Diagnostic> diagnostics;
  OperatingPoint point;
};

/// The noise of the probes, about the steady state. See docs/noise.md for its sources.
/// @throws InputError, SolverError as `ac` does.
[[nodiscard]] NoiseResult noise(const Model& model, const NoiseOptions& options = {});

struct NoiseBudgetOptions {
  /// Hz: the band. If the two are equal, the budget is of the density there.
  double from = 0;
  std::optional<double> to;  ///< If not set, the band has no end.
  /// If set, the noise is that at this source. An empty name is the only source.
  std::optional<std::string> input;
  std::optional<double> temperature;  ///< As in `NoiseOptions`.
  ProgressCallback progress;
};

struct PartNoise {
  std::string part;
  double rms = 0;
  double share = 0;  ///< Its fraction of the mean square.
};

struct ProbeNoise {
  Column column;  ///< The probe, and the unit of each `rms`.
  double rms = 0;
  std::vector<PartNoise> parts;  ///< The noisiest first.
};

struct NoiseBudget {
  std::vector<ProbeNoise> probes;
  bool sure = true;  ///< False if the model is unstable, or an integral is in doubt.
  std::vector<Diagnostic> diagnostics;
  OperatingPoint point;
};

/// Each probe's rms noise in a band, and each part's share of it.
/// @throws InputError as `noise` does. @throws SolverError also if an rms is infinite.
[[nodiscard]] NoiseBudget noise_budget(const Model& model, const NoiseBudgetOptions& options = {});

}  // namespace galvo
