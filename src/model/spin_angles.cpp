#include "model/spin_angles.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <numbers>

#include "expr/rewrite.hpp"
#include "linalg/dense.hpp"
#include "model/mechanism.hpp"
#include "physics/mechanism_attributes.hpp"

namespace galvo {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

/// Below this share of its like, a lever, a momentum or a difference of moments is rounding.
constexpr double only_rounding = 1e-12;
/// In radians. Axes that are nearer than this count as one, since angles about both would be in
/// gimbal lock.
constexpr double same_axis = 2e-3;
/// A top within this tilt of upright means upright if that is unstable, as a pendulum does.
constexpr double near_upright = 20 * std::numbers::pi / 180;

/// A body's place and axes at the start.
struct StartPose {
  Vector3d centre = Vector3d::Zero();
  Matrix3d axes = Matrix3d::Identity();
  bool turns_with_joint = false;
};

StartPose start_pose(const Network& network, Pool& pool, const Mechanism::Joint& joint,
                     PartId body) {
  StartPose found;
  const auto pose = pose_of(network, pool, body);
  if (!pose) return found;
  const auto value = [&](Expr e) {
    const auto at_start = [&](Expr symbol) {
      if (symbol.is(Kind::Time)) return pool.constant(0);
      found.turns_with_joint |= std::ranges::count(joint.euler_parameters, symbol.index()) > 0;
      return pool.constant(network.position(symbol.index()));
    };
    return substitute(e, uses(Kind::Variable, Kind::Time), at_start).value();
  };
  for (std::size_t k = 0; k < 3; ++k) {
    found.centre[k] = value(pose->centre[k]);
    for (std::size_t axis = 0; axis < 3; ++axis) found.axes(k, axis) = value(pose->axes[axis][k]);
  }
  return found;
}

/// All that a joint carries, as one body. Each vector is in the frame's axes.
struct Rotor {
  Matrix3d inertia = Matrix3d::Zero();  ///< About a ball, or else about its centre of mass.
  Vector3d lever = Vector3d::Zero();    ///< Its mass times its centre, as seen from a ball.
  Vector3d gravity = Vector3d::Zero();

  [[nodiscard]] bool is_heavy() const { return !lever.isZero(0) && !gravity.isZero(0); }
};

Matrix3d inertia_of_point(const Vector3d& place) {
  return place.squaredNorm() * Matrix3d::Identity() - place * place.transpose();
}

Rotor rotor_of(const Network& network, Pool& pool, const Mechanism::Joint& joint) {
  const Vector3d pivot = start_pose(network, pool, joint, joint.to).centre;
  Rotor rotor;
  double total = 0;
  for (const Mechanism::Body& body : network.mechanism->bodies) {
    if (!has_inertia(network, body.part)) continue;
    const StartPose pose = start_pose(network, pool, joint, body.part);
    if (!pose.turns_with_joint) continue;
    const auto value = [&](std::string_view name) { return network.value(body.part, name); };
    const Matrix3d own = Matrix3d::NullaryExpr(
        3, 3, [&](Eigen::Index i, Eigen::Index j) { return value(tensor_names[i][j]); });
    const double mass = value("mass");
    rotor.inertia += pose.axes * own * pose.axes.transpose();
    rotor.inertia += mass * inertia_of_point(pose.centre - pivot);
    rotor.lever += mass * (pose.centre - pivot);
    rotor.gravity = {value("gx"), value("gy"), value("gz")};
    total += mass;
  }
  const bool balanced =
      rotor.lever.norm() <= only_rounding * std::sqrt(total * rotor.inertia.trace());
  if (joint.kind == JointKind::Ball && !balanced) return rotor;
  if (total > 0) rotor.inertia -= inertia_of_point(rotor.lever) / total;
  rotor.lever.setZero();
  return rotor;
}

/// Of `to`, in the axes of `from`: twice the vector part of e' times the conjugate of e.
Vector3d initial_spin(const Network& network, const Mechanism::Joint& joint) {
  const auto quaternion = [&](const auto& of) {
    const auto& e = joint.euler_parameters;
    return Eigen::Quaterniond(of(e[0]), of(e[1]), of(e[2]), of(e[3]));
  };
  const auto place = quaternion([&](NodeId node) { return network.position(node); });
  const auto rate = quaternion(
      [&](NodeId node) { return network.speeds.contains(node) ? network.speeds.at(node) : 0; });
  return 2 * (rate * place.conjugate()).vec();
}

/// The axis about which a rotor is symmetric, if there is one. Of several, it is that of its spin.
std::optional<Vector3d> axis_of_symmetry(const Rotor& rotor, const Vector3d& spin) {
  const auto principal = symmetric_eigenpairs(rotor.inertia);
  const std::array<Vector3d, 3> candidates = {spin, principal.vectors.col(0),
                                              principal.vectors.col(2)};
  for (const Vector3d& candidate : candidates) {
    Vector3d axis = (rotor.is_heavy() ? rotor.lever : candidate).normalized();
    const double along = axis.dot(rotor.inertia * axis);
    const Matrix3d symmetric = along * axis * axis.transpose() +
                               (rotor.inertia.trace() - along) / 2 * inertia_of_point(axis);
    if (rotor.inertia.isApprox(symmetric, only_rounding)) return axis;
  }
  return std::nullopt;
}

/// Whether a symmetric top is near upright, but too slow to sleep there: (C w)^2 < 4 A m g l.
bool topples(const Rotor& rotor, const Vector3d& axis, const Vector3d& momentum) {
  const double across = (rotor.inertia.trace() - axis.dot(rotor.inertia * axis)) / 2;
  return rotor.is_heavy() && -axis.dot(rotor.gravity.normalized()) > std::cos(near_upright) &&
         std::pow(axis.dot(momentum), 2) < 4 * across * rotor.lever.norm() * rotor.gravity.norm();
}

/// The one of the axes of `basis` that is most nearly square to `direction`.
Vector3d most_square(const Matrix3d& basis, const Vector3d& direction) {
  Eigen::Index least = 0;
  (basis.transpose() * direction).cwiseAbs().minCoeff(&least);
  return basis.col(least);
}

/// With no rounding where it should be zero, so that a plain axis stays one.
std::array<double, 3> direction_in(const Matrix3d& basis, const Vector3d& direction) {
  const Vector3d own =
      (basis.transpose() * direction.normalized())
          .unaryExpr([](double entry) { return std::abs(entry) < only_rounding ? 0 : entry; })
          .normalized();
  return {own[0], own[1], own[2]};
}

std::optional<SpinAxes> spin_axes(const Network& network, const Mechanism::Joint& joint) {
  const Vector3d given = initial_spin(network, joint);
  if (given.isZero(0)) return std::nullopt;
  Pool pool = network.pool;
  Matrix3d inner = start_pose(network, pool, joint, joint.from).axes;
  Matrix3d outer = start_pose(network, pool, joint, joint.to).axes;
  const Vector3d spin = inner * given;
  if (joint.reversed) std::swap(inner, outer);
  const Rotor rotor = rotor_of(network, pool, joint);
  const Vector3d momentum = rotor.inertia * spin;
  // A thin rod that spins about its length has no momentum.
  const bool idle = momentum.norm() <= only_rounding * rotor.inertia.norm() * spin.norm();
  const Vector3d steady = idle ? spin : momentum;
  const Vector3d pole = (rotor.is_heavy() ? Vector3d(-rotor.gravity) : steady).normalized();
  const auto symmetry = axis_of_symmetry(rotor, spin);
  const double kept = std::abs(pole.dot(steady)) + (symmetry ? std::abs(symmetry->dot(steady)) : 0);
  if (kept <= only_rounding * steady.norm()) return std::nullopt;  // it only swings
  const Vector3d last = symmetry.value_or(most_square(outer, pole));
  const bool sleeps =
      symmetry && (idle || pole.cross(last).norm() < same_axis || topples(rotor, last, momentum));
  const Vector3d second = last.cross(sleeps ? most_square(inner, last) : Vector3d(-pole));
  return SpinAxes{direction_in(inner, sleeps ? second.cross(last) : pole),
                  direction_in(inner, second), direction_in(outer, last)};
}

}  // namespace

SpinAngles choose_spin_angles(const Network& network) {
  SpinAngles all;
  if (!network.mechanism) return all;
  for (const Mechanism::Joint& joint : network.mechanism->joints) {
    if (joint.euler_parameters.empty() || joint.closes_loop) continue;
    if (const auto found = spin_axes(network, joint)) all.emplace(joint.part, *found);
  }
  return all;
}

}  // namespace galvo
