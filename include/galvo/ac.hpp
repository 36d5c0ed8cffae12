#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "galvo/diagnostic.hpp"
#include "galvo/model.hpp"
#include "galvo/operating_point.hpp"
#include "galvo/progress.hpp"
#include "galvo/table.hpp"

namespace galvo {

/// What to report of a complex response P. The comments give the names of the columns.
enum class AcColumn {
  Magnitude,  ///< `mag(P)`
  Decibels,   ///< `db(P)`: 20 log10 of the magnitude.
  Phase,      ///< `phase(P)`: degrees, unwrapped.
  Real,       ///< `re(P)`
  Imaginary,  ///< `im(P)`
  Delay,      ///< `delay(P)`: the group delay in s.
};

struct AcOptions {
  /// The source that drives the model. It may be left empty if there is only one, or if some have
  /// an `ac` amplitude: those then drive it together, and the responses are not per unit.
  std::string input;
  /// If set in place of that, the one response is `Z`, the impedance that this source sees: voltage
  /// over current, or force over velocity. An empty name is the only source. Otherwise each probe
  /// is a response, per SI unit of input.
  std::optional<std::string> impedance;
  /// Hz. If there are none, the netlist's, or else a band round the poles.
  std::vector<double> frequencies;
  std::vector<AcColumn> columns;  ///< If there are none, the netlist's, or magnitude and phase.
  ProgressCallback progress;
};

struct AcResult {
  Table table;  ///< `f`, then the columns of each response in turn.
  std::vector<Diagnostic> diagnostics;
  OperatingPoint point;
  std::vector<Column> responses;  ///< Each with its unit, such as mm/m. 0 dB is one of that unit.
};

/// `points` frequencies in equal ratios, both ends included. @throws InputError
[[nodiscard]] std::vector<double> logarithmic_range(double from, double to, std::size_t points);

/// `points` evenly spaced frequencies, both ends included. @throws InputError
[[nodiscard]] std::vector<double> linear_range(double from, double to, std::size_t points);

/// The small-signal frequency response. A nonlinear model is linearised at its steady state.
/// @throws InputError if the input is no source, or the model has no unique solution.
/// @throws SolverError if a response is infinite, or a steady state is needed and there is none.
[[nodiscard]] AcResult ac(const Model& model, const AcOptions& options = {});

}  // namespace galvo
