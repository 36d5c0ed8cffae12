#pragma once

// SPICE's way to an operating point. A conductance to ground at each node makes a circuit with
// junctions easy for Newton's method, and is taken away by degrees.

#include <optional>

#include "solver/steady/equilibrium.hpp"

namespace galvo {

/// Whether a node is at a voltage that only the leak of a junction could give it, or a law that
/// goes straight on past its range.
[[nodiscard]] bool is_beyond_junctions(const System& system, std::span<const double> y);

/// A state near an equilibrium. Nothing if the model has no junction, or the steps lead to none.
[[nodiscard]] std::optional<Equilibrium> step_gmin(System& system);

}  // namespace galvo
