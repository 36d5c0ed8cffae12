#pragma once

// SPICE's way to an operating point. A conductance to ground at each node makes a circuit with
// junctions easy for Newton's method, and is taken away by degrees.

#include <optional>

#include "solver/steady/equilibrium.hpp"

namespace galvo {

/// A node of a circuit with junctions that is at a voltage which only a junction's leak could give
/// it, or a law that goes straight on past its range; or 0.
[[nodiscard]] std::size_t find_beyond_junctions(const System& system, std::span<const double> y);

/// Whether there is such a node, or one whose voltage still grows.
[[nodiscard]] bool has_run_away(const System& system, const Equilibrium& state);

/// Whether two states have the same voltage at each node.
[[nodiscard]] bool is_same_bias(const System& system, const Equilibrium& a, const Equilibrium& b);

/// A state near an equilibrium. Nothing if the model has no junction, or the steps lead to none.
[[nodiscard]] std::optional<Equilibrium> step_gmin(System& system);

}  // namespace galvo
