#pragma once

#include <complex>
#include <cstddef>
#include <optional>
#include <vector>

#include "galvo/simulate.hpp"

namespace galvo {

struct PeriodicOptions {
  /// s. For a driven model, a whole number of its sources' common period, which is the default. For
  /// an oscillator it is only a guess, and none is needed.
  std::optional<double> period;
  std::size_t points = 1001;   ///< Evenly spaced rows, with both ends of the period.
  std::optional<Start> start;  ///< Of the motion that leads to the periodic state.
  ProgressCallback progress;
};

/// A probe over one period, in the unit of its column.
struct ProbeSpectrum {
  double mean = 0;
  double rms = 0;
  /// The first nine, from the fundamental: A and phi of A sin(n w t + phi), as A exp(i phi).
  std::vector<std::complex<double>> harmonics;
  double thd = 0;  ///< In % of the fundamental, over all harmonics; NaN if there is no fundamental.
};

/// The table has one period, from t = 0. For a driven model that is a whole number of periods
/// after the start; an oscillator's phase is arbitrary. `sure` is false if it is not `stable`.
struct PeriodicResult : TransientResult {
  double period = 0;        ///< s
  double fundamental = 0;   ///< Hz: that of the period given or found, or of the slowest source.
  bool autonomous = false;  ///< Whether the period is the model's own.
  /// Floquet's multipliers, the largest first: by how much each mode of a small disturbance is
  /// multiplied in a period. Those that are 1 by construction, or are 0, are left out.
  std::vector<std::complex<double>> multipliers;
  bool stable = true;                  ///< False if one is outside the unit circle.
  std::vector<ProbeSpectrum> spectra;  ///< One a probe.
};

/// The periodic steady state that the model's motion leads to, by shooting.
/// @throws InputError if the sources do not repeat. @throws SolverError if there is none.
[[nodiscard]] PeriodicResult periodic(const Model& model, const PeriodicOptions& options = {});

}  // namespace galvo
