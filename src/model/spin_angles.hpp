#pragma once

// Euler parameters never stand still in a steady spin, but an angle that no force depends on may
// go on turning in a steady state. So for the analyses of one, a joint that starts with a spin is
// given three angles in their place, about axes that make the spin such an angle.

#include <array>
#include <map>

#include "model/network.hpp"

namespace galvo {

/// Three turns from the initial attitude. The first two axes are in those of the joint's end that
/// is nearer the frame, and the last is in those of its other end.
using SpinAxes = std::array<std::array<double, 3>, 3>;

struct SpinAngles : std::map<PartId, SpinAxes> {};

/// For each joint with Euler parameters whose bodies start with a spin that they may keep.
///
/// They precess about the vertical if their weight has a lever about a ball, and otherwise about
/// their angular momentum. If they are symmetric about an axis, they also spin about that.
[[nodiscard]] SpinAngles choose_spin_angles(const Network& network);

}  // namespace galvo
