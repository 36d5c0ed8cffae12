#pragma once

// The attributes that bodies, loads and joints share, and the names of those that form vectors.

#include "physics/types.hpp"

namespace galvo {

using ThreeNames = std::array<std::string_view, 3>;

/// A body's inertia tensor, about its centre and in its own axes.
constexpr std::array<ThreeNames, 3> tensor_names = {
    {{"Ixx", "Ixy", "Ixz"}, {"Ixy", "Iyy", "Iyz"}, {"Ixz", "Iyz", "Izz"}}};
/// Only a body that turns about more than z has these: each of its axes as the frame sees it...
constexpr std::array<ThreeNames, 3> direction_names = {
    {{"r11", "r21", "r31"}, {"r12", "r22", "r32"}, {"r13", "r23", "r33"}}};
/// ...and its angular velocity in those axes. A load has that too, in the axes of its torque.
constexpr ThreeNames spin_names = {"wx", "wy", "wz"};
constexpr ThreeNames velocity_names = {"vx", "vy", "vz"};
/// The components of a joint's axis, if that is written as a list.
constexpr ThreeNames axis_names = {"ax", "ay", "az"};
/// Each force or torque of a load, with the velocity that it works on.
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> load_pairs = {
    {{"fx", "vx"},
     {"fy", "vy"},
     {"fz", "vz"},
     {"tx", "wx"},
     {"ty", "wy"},
     {"tz", "wz"},
     {"torque", "wz"}}};

namespace components {

/// The dimensions of the attributes of a part with no nodes are powers of those of a translation.
constexpr Port nominal{"", translational};
constexpr PortDimension energy_measure{.across = 1, .through = 1, .time = 1};

inline AttributeSpec optional(std::string_view name, Role role, PortDimension measure,
                              std::string_view summary) {
  return {name, role, measure, summary, Need::Optional};
}

inline AttributeSpec internal(std::string_view name, Role role, PortDimension measure = {}) {
  return {.name = name, .role = role, .measure = measure, .need = Need::Internal};
}

}  // namespace components
}  // namespace galvo
