#pragma once

#include <array>
#include <string_view>

#include "model/network.hpp"

namespace galvo {

/// The names of a body's four attributes of place, in the order that signals number them.
constexpr std::array<std::string_view, 4> axes = {"x", "y", "z", "angle"};

/// What a `Signal::Type::Point` reads of a body or a joint. `Bodies::expand` writes each out in
/// coordinates, but for an `Attribute`, which stays in a network's `formulas`.
struct BodySignal {
  enum class Of : std::uint8_t {
    Position,  ///< The fourth is the angle.
    Velocity,
    Spin,
    Momentum,
    AngularMomentum,   ///< About the body's centre.
    MomentOfMomentum,  ///< The same about the frame's origin.
    Force,             ///< That a joint's `from` puts on its `to`.
    Torque,
    Tension,
    Length,
    Attribute,  ///< It lets a formula use the name that a mass or a stiffness is printed by.
  };

  PartId part = absent;
  Of of = Of::Position;
  std::uint32_t axis = 0;
  /// For a vector: the body whose axes it is in, plus 1, or 0 for the frame's. For a tension, the
  /// stretch of a cord. For an attribute, its place.
  std::uint32_t detail = 0;

  [[nodiscard]] static BodySignal of_signal(const Signal& signal) {
    return {signal.a, static_cast<Of>(signal.b / 4 % 16), signal.b % 4, signal.b / 64};
  }
  [[nodiscard]] Signal signal() const {
    return {Signal::Type::Point, part, 64 * detail + 4 * static_cast<std::uint32_t>(of) + axis};
  }
};

}  // namespace galvo
