#pragma once

// The attributes of bodies and joints that are not one expression: a list of moments of inertia,
// an axis, a choice of axes, and a rotation such as "z(psi) x(theta)".

#include <optional>
#include <vector>

#include "model/attributes.hpp"
#include "model/placement.hpp"

namespace galvo {

struct WrittenTurn {
  std::size_t axis = 0;
  Excerpt angle;
  bool constant = false;  ///< Whether it must be, as in an initial attitude.
};

/// Gives each item of a list to the attribute that it stands for, and each word its number: ±1 to
/// ±3 for an axis, and 1 for the axes of a body. Returns the turns of the rotation, if there is
/// one.
/// @throws ParseError
[[nodiscard]] std::vector<WrittenTurn> spread_notation(const ComponentType& type,
                                                       std::vector<std::optional<Excerpt>>& texts,
                                                       Attributes& values, Scope& scope);

/// Binds the turns, and puts each one's axis, right angles and angle after the attributes.
/// @throws ParseError
void append_turns(const std::vector<WrittenTurn>& turns, Scope& scope, Names& names,
                  Attributes& values);

/// The attitude that an option gives, in turns through constant angles. @throws InputError
[[nodiscard]] Attitude constant_attitude(const std::string& text, Pool& pool);

/// What the appended turns come to, once `expand` has changed each angle.
[[nodiscard]] Attitude appended_turns(const ComponentType& type, const Attributes& values,
                                      const std::function<Expr(Expr)>& expand);

}  // namespace galvo
