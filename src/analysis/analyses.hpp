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

/// @throws InputError if a parameter, or if `sources` a source, has no value.
void require_values(const Network& network, bool sources);

}  // namespace galvo::analysis
