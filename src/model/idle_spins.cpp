// A body that only balls, rods and cords hold may spin about a line through all of them. If its
// mass lies on that line too, the spin takes no energy and moves nothing else. Any rate will then
// do for it, and the motion is the same, as long as no load has a moment about the line.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "linalg/dense.hpp"
#include "model/joints.hpp"
#include "model/reactions.hpp"
#include "physics/mechanism_attributes.hpp"

namespace galvo {
namespace {

/// A moment of inertia below this share of the others is none.
constexpr double no_inertia = 1e-12;
/// A load drives a spin if this share of its moment is about that axis. A run knows the axis
/// better.
constexpr double driving_share = 1e-3;
/// In rad/s^2. Moments that would turn the body more slowly about its other axes may be rounding.
constexpr double least_acceleration = 1e-9;

/// A joint's outer end and all that is fixed to it, in the axes of that end.
class RigidGroup {
 public:
  RigidGroup(Bodies& bodies, PartId joint)
      : bodies_(bodies),
        skeleton_(bodies.layout.skeleton),
        end_(skeleton_.links.at(joint).outer()),
        root_(skeleton_.root(end_)) {
    for (const auto& member : skeleton_.members) {
      if (holds(member.first)) add_inertia(member.first);
    }
    for (const auto& [part, link] : skeleton_.links) {
      if (link.kind != JointKind::SpringDamper && (part != joint || link.kind != JointKind::Free))
        add_ends(link);
    }
  }

  /// The directions about which it has no inertia, and along which all its anchors lie.
  [[nodiscard]] std::vector<Triple> idle_axes() const {
    if (!is_plain_) return {};
    const auto principal = symmetric_eigenpairs(spread());
    std::vector<Triple> found;
    for (Eigen::Index k = 0; k < 3 && principal.values[k] < no_inertia; ++k) {
      Triple& axis = found.emplace_back();
      const Eigen::Vector3d own = principal.vectors.col(k);
      for (std::size_t i = 0; i < 3; ++i)
        axis[i] = bodies_.context.scratch.constant(std::abs(own[i]) < no_inertia ? 0 : own[i]);
    }
    // A study that varies these may move the axes.
    for (const Expr each : found.empty() ? std::vector<Expr>() : read_)
      static_cast<void>(bodies_.context.fixed(each));
    return found;
  }

  /// That the loads have no moment about an idle axis. Nothing if none could have.
  [[nodiscard]] Expr margin(const Triple& own_axis) {
    if (anchors_.empty()) return {};
    const Attitude attitude = bodies_.placement(end_).attitude;
    const Triple axis = attitude.to_frame(own_axis);
    const Eigen::Vector3d direction = numbers(own_axis);
    Expr about = bodies_.context.scratch.constant(0);
    Expr sizes = about;
    for (const auto& [at, force, moment] : loads_on(bodies_, root_)) {
      const Triple arm = placement(at).position - placement(anchors_.front().first).position;
      const Eigen::Vector3d place = numbers(arm);
      const double off = (place - place.dot(direction) * direction).squaredNorm();
      const Triple whole = off > no_inertia * place.squaredNorm()
                               ? moment + cross(attitude.to_frame(arm), force)
                               : moment;
      about += dot(whole, axis);
      sizes += dot(whole, whole);
    }
    if (about.is(0)) return {};
    return driving_share * driving_share * sizes +
           std::pow(least_acceleration * inertia_.trace(), 2) - square(about);
  }

 private:
  [[nodiscard]] bool holds(PartId member) const {
    return member != absent && skeleton_.root(member) == root_;
  }

  [[nodiscard]] Placement in_root(PartId member) const {
    if (member == root_) return bodies_.placement(absent);
    return in_root(skeleton_.members.at(member).on).then(bodies_.own_placement(member));
  }

  [[nodiscard]] Placement placement(PartId member) const {
    return in_root(end_).inverse().then(in_root(member));
  }

  double number(Expr e) {
    if (!e) return 0;
    read_.push_back(bodies_.expand(e));
    is_plain_ = is_plain_ && !read_.back().has(uses(Kind::Input, Kind::Time));
    return bodies_.value_near_start(read_.back()).value_or(1);
  }

  Eigen::Vector3d numbers(const Triple& v) { return {number(v[0]), number(v[1]), number(v[2])}; }

  void add_anchor(PartId member) {
    anchors_.emplace_back(member, numbers(placement(member).position));
  }

  void add_inertia(PartId member) {
    const ComponentType& type = *bodies_.layout.types[member];
    const Attributes& attributes = bodies_.with_inertia(member);
    if (number(attributes[type.find("mass")]) != 0) add_anchor(member);
    Eigen::Matrix3d own;
    for (std::size_t i = 0; i < 3; ++i) {
      for (std::size_t j = 0; j < 3; ++j)
        own(i, j) = number(attributes[type.find(tensor_names[i][j])]);
    }
    if (own.isZero(0)) return;
    Eigen::Matrix3d turn;
    for (std::size_t k = 0; k < 3; ++k)
      turn.col(k) = numbers(placement(member).attitude.direction(bodies_.context.scratch, k));
    inertia_ += turn * own * turn.transpose();
  }

  void add_ends(const Skeleton::Link& link) {
    std::vector<PartId> ends = link.over;
    ends.insert(ends.end(), {link.from, link.to});
    for (const PartId end : ends) {
      if (!holds(end)) continue;
      add_anchor(end);
      is_plain_ = is_plain_ && (link.kind == JointKind::Ball || link.kind >= JointKind::Rod);
    }
  }

  /// Its own inertia and that of a mass at each anchor, both scaled to about 1.
  [[nodiscard]] Eigen::Matrix3d spread() const {
    Eigen::Matrix3d of_anchors = Eigen::Matrix3d::Zero();
    double reach = 0;
    for (const auto& [member, place] : anchors_) {
      const Eigen::Vector3d arm = place - anchors_.front().second;
      of_anchors += arm.squaredNorm() * Eigen::Matrix3d::Identity() - arm * arm.transpose();
      reach = std::max(reach, place.squaredNorm());
    }
    return of_anchors / (reach > 0 ? reach : 1) +
           inertia_ / (inertia_.isZero(0) ? 1 : inertia_.trace());
  }

  Bodies& bodies_;
  const Skeleton& skeleton_;
  PartId end_;
  PartId root_;
  /// The places that an idle spin must leave still: its masses, and where it is held.
  std::vector<std::pair<PartId, Eigen::Vector3d>> anchors_;
  Eigen::Matrix3d inertia_ = Eigen::Matrix3d::Zero();
  std::vector<Expr> read_;
  bool is_plain_ = true;  // whether it is rigid, and no joint on it passes a moment
};

bool may_idle(const Skeleton::Link& link) {
  return link.turns_freely() && !link.closes_loop && link.kind != JointKind::RollingOnPlane;
}

}  // namespace

std::vector<Closure> idle_spin_closures(Bodies& bodies, PartId joint) {
  const Skeleton::Link& link = bodies.layout.skeleton.links.at(joint);
  if (!may_idle(link)) return {};
  std::vector<Closure> closures;
  for (const Triple& axis : RigidGroup(bodies, joint).idle_axes()) {
    const Attitude attitude = joint_motion(bodies, joint).attitude;
    const Triple spin = (link.reversed ? attitude.inverse() : attitude)
                            .own_spin(bodies.context.scratch, bodies.rates());
    closures.push_back({joint, fmt::format("twist{}", closures.size() + 1),
                        dot(axis, spin - initial_turning(bodies, joint).spin)});
  }
  return closures;
}

std::vector<Assumption> idle_spin_assumptions(Bodies& bodies, PartId joint) {
  const Skeleton& skeleton = bodies.layout.skeleton;
  const Skeleton::Link& link = skeleton.links.at(joint);
  if (!may_idle(link)) return {};
  RigidGroup group(bodies, joint);
  std::vector<Assumption> all;
  for (const Triple& axis : group.idle_axes()) {
    const Expr margin = group.margin(axis);
    if (!margin) continue;
    all.push_back(
        {margin,
         fmt::format("a load turns body {} about an axis about which it has no inertia",
                     quote(bodies.context.network.part_names[skeleton.root(link.outer())])),
         "give it three moments of inertia, or a shape that has them, such as a cylinder"});
  }
  return all;
}

}  // namespace galvo
