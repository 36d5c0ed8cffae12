#pragma once

#include <functional>

#include "analysis/steady/saved_state.hpp"

namespace galvo {

/// Finds the steady state of a system from its initial values, and adds to the diagnostics.
using SteadySolver = std::function<Equilibrium(System&, std::vector<Diagnostic>&)>;

/// Whether some part acts only while a steady state of this DAE is found.
[[nodiscard]] bool has_holds(const Dae& dae);

/// The steady state that the model's holds and guesses ask for, in two steps:
///
/// 1. If it has guesses, which are each `hold` with `guess` and each switch with `closed0`, a
/// steady
///    state is found with those fixed.
/// 2. They are let go, and the steady state is found from there, with the other holds still acting.
///
/// `system` is left linearised at the result, with nothing held.
/// If `previous` is not empty it takes the place of the first step, as the last point of a sweep
/// does. It is then set to the result.
/// @throws InputError if a source contradicts a hold, and whatever `solve` throws.
[[nodiscard]] Equilibrium solve_with_holds(System& system, const SteadySolver& solve,
                                           std::vector<Diagnostic>& diagnostics,
                                           SavedState* previous = nullptr);

}  // namespace galvo
