#pragma once

#include <complex>
#include <vector>

#include "solver/steady/equilibrium.hpp"

namespace galvo {

/// Sets `unstable` and `unproven` at a point, where the system is left linearised. Returns the
/// poles in the right half-plane: all of a small model's, and at least one of a large model's.
std::vector<std::complex<double>> judge_stability(System& system, Equilibrium& point);

/// Whether the model, linearised at an unstable equilibrium, gives the rates at `start` to about
/// 2%. The rates are compared along the modes of its growing `poles`, which are what would carry
/// the motion away. That needs no weights for unknowns of different units.
[[nodiscard]] bool lies_close(System& system, const Equilibrium& start, const Equilibrium& point,
                              std::span<const std::complex<double>> poles);

}  // namespace galvo
