#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "galvo/diagnostic.hpp"
#include "galvo/equations.hpp"
#include "galvo/model.hpp"

namespace galvo {

/// Arrays of four go in the order x, y, z and the angle about z. All is in SI.
struct KinematicsOptions {
  std::string point;  ///< The name of a `body`.
  /// If any is set, the coordinates are moved from their initial values until the point is there.
  std::array<std::optional<double>, 4> target;
  std::array<double, 4> force{};  ///< On the point; the last is a torque.
  /// The coordinates to take as independent where constraints or gears tie some together. If these
  /// are too few, the first written of the others are added.
  std::vector<std::string> independent;
  /// If not empty, the attitude to reach, in turns such as "z(30 deg) x(10 deg)".
  std::string rotation;
  std::array<double, 3> torque{};  ///< On the point's body, about x, y and z; it adds to `force`.
};

struct JacobianOptions {
  std::string point;
  std::vector<std::string> independent;
  Style style;
};

struct Joint {
  std::string name;  ///< Of a coordinate.
  std::string unit;  ///< Of its position: "m" or "rad".
  double position = 0;
  /// How the point moves with it, while the other independent ones are held.
  std::array<double, 4> jacobian{};
  double torque = 0;  ///< The force or torque on it that holds `force` still.
  /// If not, it follows from the others, and its `jacobian` and `torque` are zero.
  bool independent = true;
  std::array<double, 3> turning{};  ///< How the point's body turns with it, about x, y and z.
};

struct KinematicsResult {
  std::array<double, 4> point{};
  std::vector<Joint> joints;
  std::vector<Diagnostic> diagnostics;
  /// Whether the body turns about more than z. If so, the angle in `point` is zero.
  bool spatial = false;
  std::array<std::array<double, 3>, 3> axes{};  ///< Each of the body's own, as the frame sees it.
};

/// A mechanism at t = 0, as seen from one of its points. Gravity and other loads are left out.
/// @throws InputError if there is no such body, or the named coordinates are not independent.
/// @throws SolverError if the target is out of reach.
[[nodiscard]] KinematicsResult kinematics(const Model& model, const KinematicsOptions& options);

/// The point's place and its Jacobian, in symbols. Parameters need no values.
/// @throws InputError as above, or if the formulas are too long.
[[nodiscard]] Printout jacobian(const Model& model, const JacobianOptions& options);

}  // namespace galvo
