#pragma once

#include <vector>

#include "model/network.hpp"
#include "solver/steady/equilibrium.hpp"

namespace galvo {

/// The steady state of a model: the one that `Network::about` gives, or that the initial values lie
/// close to, or that they lead to. Only what no force depends on may still drift, as the angle of a
/// spinning shaft does; it is put back at its starting value.
/// A warning goes to `diagnostics` if it is unstable. If it only `starts_run`, a part may be about
/// to switch there.
/// @throws InputError for an op-amp with positive feedback.
/// @throws SolverError naming the stores that grow, if there is none.
[[nodiscard]] Equilibrium operating_point(System& system, const ProgressCallback& progress,
                                          std::vector<Diagnostic>& diagnostics,
                                          bool starts_run = false);

/// Adds a warning if the point is unstable, or may be.
void warn_of_instability(const Network& network, const Equilibrium& point,
                         std::vector<Diagnostic>& diagnostics);

}  // namespace galvo
