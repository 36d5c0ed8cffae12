#pragma once

// What the public functions of the same names do, on a network.

#include "analysis/piecewise_polynomial.hpp"
#include "galvo/ac.hpp"
#include "galvo/check.hpp"
#include "galvo/kinematics.hpp"
#include "galvo/modes.hpp"
#include "galvo/simulate.hpp"
#include "galvo/state_space.hpp"
#include "galvo/steady.hpp"
#include "model/network.hpp"

namespace galvo {
class RunTangents;
class SavedState;
}  // namespace galvo

namespace galvo::analysis {

/// What a design study may ask of a run.
struct RunExtras {
  std::span<const double> times;  ///< Of the rows, rising, in place of evenly spaced ones.
  /// Is shown the probes of each pass as continuous signals. False asks for a tighter one.
  std::function<bool(const std::vector<PiecewisePolynomial>&)> inspect;
  RunTangents* tangents = nullptr;  ///< If set, it follows each pass.
};

[[nodiscard]] Structure check(const Network& network);
[[nodiscard]] TransientResult simulate(const Network& network, const TransientOptions& options,
                                       const RunExtras& extras = {});
/// The search goes on from `previous`, unless that is null or empty, and leaves its result there.
[[nodiscard]] SteadyResult steady(const Network& network, const SteadyOptions& options,
                                  SavedState* previous = nullptr);
[[nodiscard]] AcResult ac(const Network& network, const AcOptions& given);
/// Those `given`, or else the netlist's, or else a band round the poles. @throws InputError
[[nodiscard]] std::vector<double> ac_frequencies(const Network& network,
                                                 const std::vector<double>& given,
                                                 const ProgressCallback& progress);
[[nodiscard]] ModeResult modes(const Network& network, const ModeOptions& options,
                               bool with_energy = true);
[[nodiscard]] StateSpace state_space(const Network& network, const StateSpaceOptions& options);
[[nodiscard]] KinematicsResult kinematics(const Network& network, const KinematicsOptions& options);

struct SteadySignal {
  double value = 0;
  double rate = 0;  ///< At which it drifts, as the angle of a spinning shaft does.
};
/// Signals at the steady state, with the stand-ins for whatever has no value.
/// @throws InputError, SolverError
[[nodiscard]] std::vector<SteadySignal> steady_signals(const Network& network,
                                                       const std::vector<Signal>& signals,
                                                       std::vector<Diagnostic>& diagnostics);

/// @throws InputError if a parameter, or if `sources` a source, has no value.
void require_values(const Network& network, bool sources);

}  // namespace galvo::analysis
