#pragma once

#include <complex>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "galvo/diagnostic.hpp"
#include "galvo/model.hpp"
#include "galvo/operating_point.hpp"
#include "galvo/picture.hpp"
#include "galvo/progress.hpp"
#include "galvo/table.hpp"

namespace galvo {

/// The loop's gain L is the model's one probe. `LoadOptions::loop` makes that the gain round a
/// closed loop. Otherwise the model is the open loop, from `input` to that probe.
struct LoopOptions {
  std::string input;  ///< As in `AcOptions`.
  ProgressCallback progress;
};

/// Where L crosses the unit circle, or the negative real axis.
struct Crossover {
  double frequency = std::numeric_limits<double>::quiet_NaN();  ///< Hz
  double margin = std::numeric_limits<double>::infinity();      ///< In degrees, or in dB.
};

struct Margins {
  /// Of the crossings of each kind, the one whose margin is nearest to zero. If there is none, the
  /// margin is infinite.
  Crossover phase;
  Crossover gain;
  std::vector<Crossover> phase_margins;  ///< Each, by rising frequency.
  std::vector<Crossover> gain_margins;   ///< Past a delay, only those that could be the nearest.
  /// In s: the least that, added to the loop, takes L through -1.
  double delay = std::numeric_limits<double>::infinity();
  double sensitivity = 0;      ///< The peak of 1 / |1 + L|.
  std::optional<bool> stable;  ///< Of the closed loop, if that is what the model is.
  Table nyquist;               ///< `f`, `re` and `im` of L, closely enough to draw.
  bool sure = true;            ///< False if a crossing may be missing; `diagnostics` says why.
  std::vector<Diagnostic> diagnostics;
  OperatingPoint point;
};

/// @throws InputError, SolverError as `ac` does.
[[nodiscard]] Margins margins(const Model& model, const LoopOptions& options = {});

/// The roots of 1 + k L(s), in rad/s.
struct RootLocus {
  std::vector<double> gains;                                ///< Each k, rising from 0 through 1.
  std::vector<std::vector<std::complex<double>>> branches;  ///< Each has a root for each gain.
  std::vector<std::complex<double>> zeros;                  ///< Of L.
  bool sure = true;
  std::vector<Diagnostic> diagnostics;
};

/// @throws InputError, SolverError as `state_space` does.
[[nodiscard]] RootLocus root_locus(const Model& model, const LoopOptions& options = {});

/// Nyquist's plot: the whole of it, and the part round -1.
[[nodiscard]] std::string plot(const Margins& result, const PlotOptions& options = {});
[[nodiscard]] std::string plot(const RootLocus& result, const PlotOptions& options = {});

}  // namespace galvo
