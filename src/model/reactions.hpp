#pragma once

// The forces between the parts of a mechanism. A joint that closes a loop has multipliers for its
// reaction. One of the tree carries what Newton's and Euler's laws leave over for all the bodies
// beyond it. Whatever acts on a joint's coordinate, such as a motor, is a part of that reaction.

#include "model/bodies.hpp"
#include "model/mechanism.hpp"

namespace galvo {

/// What a joint or a line does to its `to`, with the moment about `joint_centre`.
/// @throws ParseError
[[nodiscard]] Wrench reaction(Bodies& bodies, PartId joint);

/// Of a rod or a spring, or of a cord after so many pulleys and pegs. @throws ParseError
[[nodiscard]] Expr tension(Bodies& bodies, PartId line, std::size_t passed);

/// What weights, loads, lines and formulas do to a body, and to all that is on it.
[[nodiscard]] std::vector<Wrench> loads_on(Bodies& bodies, PartId root);

/// The bodies that can move, with all that acts on each. A point that is fixed in a body counts as
/// that body. Empty if something acts in a way that cannot be told as a force.
[[nodiscard]] std::vector<FreeBody> free_bodies(Bodies& bodies);

}  // namespace galvo
