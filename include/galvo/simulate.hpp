#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "galvo/diagnostic.hpp"
#include "galvo/formulation.hpp"
#include "galvo/model.hpp"
#include "galvo/progress.hpp"
#include "galvo/statistics.hpp"
#include "galvo/table.hpp"

namespace galvo {

enum class Start {
  Rest,    ///< Every store at its given initial value, or zero.
  Steady,  ///< The equilibrium under the sources' values at t = 0.
};

enum class Method {
  Ida,  ///< Backward differences, of variable step and order: the general solver.
  /// These two are for teaching. They take a fixed `step`, make no estimate of their error, and
  /// refuse constraints and events.
  Euler,
  SymplecticEuler,
  Radau,  ///< Of order 15 for a model that is linear between events, and 7 for a small other one.
  Auto,   ///< `Ida` or `Radau`, whichever suits the model.
};

[[nodiscard]] constexpr bool has_fixed_step(Method method) {
  return method == Method::Euler || method == Method::SymplecticEuler;
}

/// As the command line and Python spell each, in their order.
inline constexpr std::array<std::string_view, 5> method_names = {"ida", "euler", "symplectic-euler",
                                                                 "radau", "auto"};

/// An option that is not set comes from the netlist's `transient`.
struct TransientOptions {
  std::optional<double> stop;         ///< s; the run starts at t = 0.
  std::optional<std::size_t> points;  ///< Evenly spaced rows, both ends included.
  std::optional<Start> start;
  /// If set, galvo runs once at this relative tolerance and makes no estimate of its error.
  /// Otherwise it tightens the tolerance until every probe is within 1e-4 of its peak.
  std::optional<double> rtol;
  Method method = Method::Auto;
  std::optional<double> step;                    ///< s
  bool energy_balance = false;                   ///< Whether to fill in `TransientResult::energy`.
  Formulation formulation = Formulation::Mixed;  ///< The coordinates to solve in.
  /// Raises the netlist's number of rows to this, as a plot needs. It does not affect `points`.
  std::size_t fewest_points = 0;
  ProgressCallback progress;
  std::optional<double> from;  ///< s; the time of the first row.
};

/// A probe over the whole run, between the rows too, in the unit of its column.
struct ProbeRange {
  double minimum = 0;
  double maximum = 0;
  double final = 0;
};

/// In J. `initial + supplied` equals `final + dissipated`, to within the error of the run.
struct EnergyBalance {
  double initial = 0;
  double supplied = 0;
  double dissipated = 0;
  double final = 0;
};

struct TransientResult {
  Table table;                     ///< `t`, then one column a probe.
  std::vector<ProbeRange> ranges;  ///< One a probe.
  std::optional<EnergyBalance> energy;
  /// The estimated error of the worst probe, as a fraction of its peak. Not set with `rtol`.
  std::optional<double> error;
  bool sure = true;  ///< False if the error target may be missed; `diagnostics` says why.
  std::vector<Diagnostic> diagnostics;
  Method method = Method::Ida;  ///< The one that ran.
  Statistics statistics;        ///< Of all its runs.
};

/// Integrates `model` through time.
/// @throws InputError if an option is missing or wrong, or the model has no unique solution.
/// @throws SolverError naming the time and the signal, if the integration cannot go on.
[[nodiscard]] TransientResult simulate(const Model& model, const TransientOptions& options = {});

}  // namespace galvo
