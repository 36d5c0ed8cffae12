// A joint that closes a loop keeps its coordinates, so that springs and motors can act on it. Its
// constraints say that those coordinates lead from its `from` to where the tree has put its `to`.

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "expr/derivative.hpp"
#include "model/joints.hpp"

namespace galvo {
namespace {

/// How far from the start an equation is tried, in metres and radians, to see if it ever changes.
constexpr double trial_spread = 0.3;
/// A value is zero if it is below this share of the terms that it is the sum of.
constexpr double cancelled = 1e-13;

class Closer {
 public:
  Closer(Bodies& bodies, PartId joint)
      : bodies_(bodies),
        pool_(bodies.context.scratch),
        joint_(joint),
        link_(bodies.layout.skeleton.links.at(joint)) {}

  std::vector<Closure> run() {
    const Placement motion = joint_motion(bodies_, joint_);
    if (link_.turns_freely() && !link_.spin_axes) {
      const Quaternion e = motion.attitude.quaternion(pool_);
      closures_.push_back({joint_, "unit", square(e.scalar) + dot(e.vector, e.vector) - 1});
    }
    std::ranges::copy(idle_spin_closures(bodies_, joint_), std::back_inserter(closures_));
    if (link_.kind == JointKind::RollingOnPlane) forbid_slip(motion.attitude);
    if (!link_.closes_loop) return std::move(closures_);
    const Placement led = bodies_.placement(link_.from).then(motion);
    close_position(led);
    if (link_.kind != JointKind::Ball) close_attitude(led.attitude);
    return std::move(closures_);
  }

 private:
  /// The contact moves over the plane as fast as the rim unrolls.
  void forbid_slip(const Attitude& attitude) {
    const auto q = [&](std::size_t k) { return bodies_.displacement(link_.coordinates[k]); };
    const Triple unrolling =
        link_.of_sphere
            ? cross(attitude.spin(pool_, bodies_.rates()), Triple::along(2, pool_.constant(1)))
            : bodies_.rate(q(2)) * Attitude(Turn{2, q(0)}).direction(pool_, 0);
    for (std::size_t axis = 0; axis < 2; ++axis) {
      closures_.push_back({joint_, fmt::format("slip_{}", axes[axis]),
                           bodies_.rate(q(link_.coordinates.size() - 2 + axis)) -
                               bodies_.given(link_.to, "radius") * unrolling[axis]});
    }
  }

  /// A loop that lies in a plane of its own then needs nothing across that plane.
  void close_position(const Placement& led) {
    const Attitude seen = led.attitude.is_planar() ? Attitude() : led.attitude;
    const Triple gap = seen.to_body(led.position - bodies_.placement(link_.to).position);
    for (std::size_t axis = 0; axis < 3; ++axis)
      add(fmt::format("f{}", axes[axis]), gap[axis], seen.direction(pool_, axis),
          Triple::zero(pool_));
  }

  /// About one axis, the angles add up. Otherwise the turn that is left over has no vector part.
  void close_attitude(const Attitude& led) {
    const Attitude left = led.inverse().then(bodies_.placement(link_.to).attitude);
    const Triple none = Triple::zero(pool_);
    if (const auto axis = left.only_axis()) {
      const Expr angle = -left.angle(pool_);
      return add(fmt::format("t{}", axes[*axis]), angle - whole_turns(angle), none,
                 led.direction(pool_, *axis));
    }
    const Quaternion e = left.quaternion(pool_);
    for (std::size_t axis = 0; axis < 3; ++axis)
      add(fmt::format("t{}", axes[axis]), -2 * e.vector[axis], none,
          e.scalar * led.direction(pool_, axis));
  }

  /// Those by which the initial angles of a loop differ, if this joint has one of its own.
  double whole_turns(Expr angle) {
    if (link_.kind != JointKind::Pin || !bodies_.written(joint_, "x0")) return 0;
    constexpr double turn = 2 * std::numbers::pi;
    return turn * std::round(bodies_.value_near_start(angle).value_or(0) / turn);
  }

  /// An equation that holds whatever the coordinates are is left out.
  void add(std::string name, Expr equation, const Triple& force, const Triple& moment) {
    const auto at = [&](Expr e, int trial) {
      return bodies_.value_near_start(e, trial, trial_spread).value_or(NAN);
    };
    const double first = at(equation, 1);
    const double rounding = cancelled * (1 + at(rounding_of(equation), 1));
    if (std::abs(first - at(equation, 2)) <= rounding) {
      if (std::abs(first) <= rounding) return;
      throw bodies_.mistake(
          joint_,
          fmt::format("cannot close its loop: in every pose its ends are {:.4g} {} {}",
                      std::abs(first), name[0] == 'f' ? "m apart along" : "rad apart about",
                      name[1]),
          "check the places of its two points, and the axes of the loop's joints");
    }
    const Triple arm =
        bodies_.placement(link_.to).position - bodies_.placement(link_.from).position;
    closures_.push_back(
        {joint_,
         std::move(name),
         equation,
         {{link_.to, force, moment}, {link_.from, -force, -moment - cross(arm, force)}}});
  }

  Bodies& bodies_;
  Pool& pool_;
  PartId joint_;
  const Skeleton::Link& link_;
  std::vector<Closure> closures_;
};

}  // namespace

std::vector<Closure> closures_of(Bodies& bodies, PartId joint) {
  const JointKind kind = bodies.layout.skeleton.links.at(joint).kind;
  if (kind == JointKind::Cord) return cord_closures(bodies, joint);
  return kind < JointKind::Rod ? Closer(bodies, joint).run() : std::vector<Closure>();
}

}  // namespace galvo
