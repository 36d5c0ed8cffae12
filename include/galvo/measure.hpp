#pragma once

#include <optional>
#include <string>
#include <vector>

#include "galvo/diagnostic.hpp"
#include "galvo/model.hpp"
#include "galvo/progress.hpp"
#include "galvo/simulate.hpp"
#include "galvo/table.hpp"

namespace galvo {

/// Numbers to take from a model. The form of each measure says which analysis it needs.
struct MeasureOptions {
  /// Such as {"over", "overshoot(out)"}, in the language of docs/measures.md. One with no name is
  /// called by its text.
  std::vector<Assignment> measures;

  std::optional<double> stop;  ///< s. This and the next two are as in `TransientOptions`.
  std::optional<Start> start;
  std::optional<double> rtol;
  Method method = Method::Auto;  ///< Not one with a fixed step.
  /// Whether the measures in time are of one period of the periodic steady state, and not of a run.
  bool periodic = false;
  std::optional<double> period;  ///< s, as in `PeriodicOptions`.

  std::string input;  ///< This and the next are as in `AcOptions`.
  std::optional<std::string> impedance;
  /// Hz. Where a measure has no window and these are not set, the band takes in every pole.
  std::optional<double> from;
  std::optional<double> to;
  /// Whether a bare probe, as in `max(out)`, means its magnitude in frequency, not its waveform.
  /// If this is not set, it does where one of the four above is given, and `stop` is not.
  std::optional<bool> in_frequency;
  /// Whether a bare probe means the density of its noise. This comes before `in_frequency`.
  bool of_noise = false;
  std::optional<double> temperature;  ///< As in `NoiseOptions`.

  ProgressCallback progress;
};

struct MeasureResult {
  Table table;       ///< One row, with a column a measure. One that has no value is NaN.
  bool sure = true;  ///< False if one has no value, or may be wrong; `diagnostics` says why.
  std::vector<Diagnostic> diagnostics;
};

/// Takes measures from the continuous solution, to 1e-4 of their scale.
/// @throws InputError if one cannot be read. @throws SolverError if none has a value.
[[nodiscard]] MeasureResult measure(const Model& model, const MeasureOptions& options);

}  // namespace galvo
