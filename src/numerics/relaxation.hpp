#pragma once

#include "numerics/equilibrium.hpp"

namespace galvo {

/// Brings `state` near an equilibrium by integrating with the sources held, so that the true motion
/// decides between several. A motion that does not die down is restarted from its own mean, which
/// takes its energy and keeps whatever is conserved.
/// Returns an angle that keeps turning, or 0.
/// @throws SolverError if the motion cannot be followed; `state` is then as far as it came.
std::size_t relax(System& system, Equilibrium& state, const ProgressCallback& progress);

}  // namespace galvo
