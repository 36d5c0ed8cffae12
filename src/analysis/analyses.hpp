#pragma once

// What the public functions of the same names do, on a network.

#include "galvo/ac.hpp"
#include "galvo/check.hpp"
#include "galvo/kinematics.hpp"
#include "galvo/simulate.hpp"
#include "galvo/steady.hpp"
#include "network/network.hpp"

namespace galvo::analysis {

[[nodiscard]] Structure check(const Network& network);
[[nodiscard]] TransientResult simulate(const Network& network, const TransientOptions& options);
[[nodiscard]] SteadyResult steady(const Network& network, const SteadyOptions& options);
[[nodiscard]] AcResult ac(const Network& network, const AcOptions& options);

[[nodiscard]] KinematicsResult kinematics(const Network& network, const KinematicsOptions& options);

struct SteadySignal {
  double value = 0;
  bool drifts = false;  ///< As the angle of a spinning shaft does.
};
/// Signals at the steady state. @throws InputError, SolverError
[[nodiscard]] std::vector<SteadySignal> steady_signals(const Network& network,
                                                       const std::vector<Signal>& signals,
                                                       std::vector<Diagnostic>& diagnostics);

/// @throws InputError if a parameter, or if `sources` a source, has no value.
void require_values(const Network& network, bool sources);

}  // namespace galvo::analysis
