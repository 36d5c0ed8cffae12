#pragma once

// What a run watches in a mechanism, besides its constraints. A model with no body has none of it.

#include "lagrangian/instances.hpp"
#include "lagrangian/lowering.hpp"

namespace galvo {

/// Fills `Dae::gimbals`.
void add_gimbals(const Coordinates& basis, Instances& instances, Lowering& lowering,
                 DaeBuilder& builder);

/// Fills `Dae::assumptions`. Like probes, they leave the equations as they are.
void add_assumptions(Instances& instances, Lowering& lowering, DaeBuilder& builder);

}  // namespace galvo
