#pragma once

#include "model/network.hpp"
#include "solver/steady/equilibrium.hpp"

namespace galvo {

/// The first that rests on a corner or a jump of its formula.
[[nodiscard]] std::optional<std::size_t> first_probe_on_corner(const System& system,
                                                               const Equilibrium& point);

/// @throws InputError if a probe rests on a corner or a jump of its own, as abs(v) does at v = 0.
void require_smooth_probes(const Network& network, const System& system, const Equilibrium& point);

}  // namespace galvo
