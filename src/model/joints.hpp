#pragma once

// What each kind of joint comes to, in coordinates and constraints.

#include "model/bodies.hpp"
#include "model/mechanism.hpp"

namespace galvo {

// joints.cpp
/// Where a joint's coordinates put its `to`, in the axes of its `from`.
[[nodiscard]] Placement joint_motion(Bodies& bodies, PartId joint);
/// How the outer end of a joint that turns freely starts, as its inner end sees it.
struct InitialTurning {
  Attitude attitude;
  Triple spin;  ///< In its own axes.
};
[[nodiscard]] InitialTurning initial_turning(Bodies& bodies, PartId joint);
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
/// A thing that a cord passes. The radius is positive if the cord goes anticlockwise about the
/// axis, and zero for a peg.
struct Wrap {
  Expr radius;
  Triple axis;
};
[[nodiscard]] std::vector<Wrap> wraps_of(Bodies& bodies, PartId cord);
/// That no span runs out, and that the cord stays on each pulley.
[[nodiscard]] std::vector<Assumption> cord_assumptions(Bodies& bodies, PartId cord);

// idle_spins.cpp
/// A constraint for each spin that a `ball` or a `free` allows but that moves no mass, as that of a
/// thin rod about its length. No law fixes such a spin, so it is kept as it starts.
[[nodiscard]] std::vector<Closure> idle_spin_closures(Bodies& bodies, PartId joint);
/// That nothing drives those spins.
[[nodiscard]] std::vector<Assumption> idle_spin_assumptions(Bodies& bodies, PartId joint);

}  // namespace galvo
