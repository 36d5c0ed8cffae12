#pragma once

#include "base/report.hpp"
#include "model/network.hpp"

namespace galvo {

/// Moves the initial positions onto the constraints, and marks those that are redundant. A joint
/// that has no initial speed takes the one that the others give it.
void assemble_pose(Network& network, Report& report);

}  // namespace galvo
