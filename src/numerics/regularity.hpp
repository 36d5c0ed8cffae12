#pragma once

#include "numerics/system.hpp"

namespace galvo {

/// Checks, in exact arithmetic, that the equations fix every unknown. Slopes that vary are taken at
/// arbitrary values, so a nonlinear model fails only if it is singular everywhere.
/// @throws InputError that names the unknowns which are left free.
void require_regular(const System& system);

}  // namespace galvo
