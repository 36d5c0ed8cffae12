#pragma once

#include "symbolic/lagrangian.hpp"

namespace galvo::symbolic {

/// Gives each coordinate and multiplier the name that a bond graph has for its signal. Those of any
/// other model stay as they are.
void name_as_in_graph(const Network& network, const Lagrangian& model);

}  // namespace galvo::symbolic
