// A run keeps the totals of energy apart from its equations, so they have no variational equations.
// The same totals as sums over the parts do have them, but miss what is lost in a jump.
#pragma once

#include "model/network.hpp"

namespace galvo {

[[nodiscard]] bool probes_read_totals(const Network& network);

/// Replaces the stored energy in each probe by that sum. With `integrals`, the dissipated and the
/// supplied energy become the integrals of their sums.
void write_out_totals(Network& network, bool integrals);

}  // namespace galvo
