#pragma once

#include "solver/steady/equilibrium.hpp"

namespace galvo {

/// Newton's method may need this many steps to come down an exponential.
constexpr int most_leaps = 200;

/// Goes to the equilibrium in the modes of `state`, by at most so many very long steps in time, and
/// sets the drifts. False if they do not converge.
[[nodiscard]] bool leap(System& system, Equilibrium& state, std::span<const Load> impulses,
                        int most);

/// What is left of a speed, squared by a nonlinear law, would carry a free displacement far away in
/// one of the longest steps. Steps that lengthen by degrees from `first` take that speed away
/// before it can. Empty if the model has no need of them, or they fail.
[[nodiscard]] std::vector<double> coast_to_rest(System& system, Equilibrium state, double first);

}  // namespace galvo
