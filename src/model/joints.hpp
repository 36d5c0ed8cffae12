#pragma once

// What each kind of joint comes to, in coordinates and constraints.

#include "model/bodies.hpp"
#include "model/mechanism.hpp"

namespace galvo {

// joints.cpp
/// Where a joint's coordinates put its `to`, in the axes of its `from`.
[[nodiscard]] Placement joint_motion(Bodies& bodies, PartId joint);
/// The place, in the frame, about which its reaction is taken: its `to`, or a wheel's contact.
[[nodiscard]] Triple joint_centre(Bodies& bodies, PartId joint);
/// The `x0` and `v0` of each coordinate that a joint has added. `bodies` learns them too.
[[nodiscard]] std::map<PartId, Attributes> start_joints(Bodies& bodies);
[[nodiscard]] Mechanism describe_joints(Bodies& bodies);

// closures.cpp
/// The constraints that a joint adds: among its own coordinates, and to close a loop.
[[nodiscard]] std::vector<Closure> closures_of(Bodies& bodies, PartId joint);

// cords.cpp
/// A constraint for each stretch between pulleys that grip the cord. Its multiplier is the tension.
[[nodiscard]] std::vector<Closure> cord_closures(Bodies& bodies, PartId cord);
/// The radius of each thing that a cord passes: positive if the cord goes anticlockwise round it.
[[nodiscard]] std::vector<Expr> wrapped_radii(Bodies& bodies, PartId cord);

}  // namespace galvo
