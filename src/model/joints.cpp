#include "model/joints.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "expr/rewrite.hpp"
#include "model/gimbals.hpp"
#include "model/notation.hpp"
#include "physics/mechanism_attributes.hpp"

namespace galvo {
namespace {

/// A disc lies flat once it is within this of doing so, in radians. Its angles are singular there.
constexpr double least_rise = 1e-3;

Triple constants(Pool& pool, const std::array<double, 3>& values) {
  return {{pool.constant(values[0]), pool.constant(values[1]), pool.constant(values[2])}};
}

/// In both, `axis` is of length 1.
Turn skew_turn(const Triple& axis, Expr angle) {
  return {.parameters = Quaternion{apply(Op::Cos, angle / 2), apply(Op::Sin, angle / 2) * axis}};
}

Turn turn_about(const std::array<double, 3>& axis, Expr angle) {
  for (std::size_t k = 0; k < 3; ++k) {
    if (std::abs(axis.at(k)) == 1) return {k, axis.at(k) * angle};
  }
  return skew_turn(constants(angle.pool(), axis), angle);
}

/// Of a joint that turns freely, whose Euler parameters or angles are the first of `q`.
Attitude free_attitude(Bodies& bodies, PartId joint, std::span<const Expr> q) {
  const Skeleton::Link& link = bodies.layout.skeleton.links.at(joint);
  if (!link.spin_axes) return Attitude(Turn{.parameters = Quaternion{q[0], {{q[1], q[2], q[3]}}}});
  const SpinAxes& about = *link.spin_axes;
  const auto turn = [&](std::size_t k) { return Attitude(turn_about(about.at(k), q[k])); };
  const Attitude outer =
      turn(0).then(turn(1)).then(initial_turning(bodies, joint).attitude).then(turn(2));
  return link.reversed ? outer.inverse() : outer;
}

/// Of a pin or a slider: one of the three axes and its sign, unless it has another direction.
std::optional<std::pair<std::size_t, double>> plain_axis(Bodies& bodies, PartId joint) {
  if (bodies.written(joint, axis_names[0])) return std::nullopt;
  const Expr code = bodies.written(joint, "axis");
  const double usual = bodies.layout.types[joint]->joint == JointKind::Pin ? 3 : 1;
  const double number = code ? code.value() : usual;
  return std::pair{static_cast<std::size_t>(std::abs(number)) - 1, number < 0 ? -1 : 1};
}

Triple unit_axis(Bodies& bodies, PartId joint) {
  if (const auto plain = plain_axis(bodies, joint))
    return Triple::along(plain->first, bodies.context.scratch.constant(plain->second));
  Triple axis;
  for (std::size_t k = 0; k < 3; ++k) axis[k] = bodies.given(joint, axis_names[k]);
  if (bodies.value_near_start(dot(axis, axis)) == 0)
    throw bodies.mistake(joint, "has an axis with no direction",
                         "make one of the three other than 0");
  return 1 / sqrt(dot(axis, axis)) * axis;
}

Attitude about_pin(Bodies& bodies, PartId joint, Expr angle) {
  if (const auto plain = plain_axis(bodies, joint))
    return Attitude(Turn{plain->first, plain->second * angle});
  return Attitude(skew_turn(unit_axis(bodies, joint), angle));
}

Expr wheel_radius(Bodies& bodies, PartId joint) {
  const PartId wheel = bodies.layout.skeleton.links.at(joint).to;
  if (const Expr radius = wheel == absent ? Expr() : bodies.given(wheel, "radius")) return radius;
  throw bodies.mistake(joint, "needs a wheel at its 'to'",
                       "name a body there, and give that body a 'radius'");
}

/// The contact is at x and y. A disc's axis starts along y, so that it rolls along its heading.
Placement on_plane(Bodies& bodies, PartId joint, const std::vector<Expr>& q) {
  const Expr radius = wheel_radius(bodies, joint);
  const Triple contact{{q[q.size() - 2], q.back(), radius.pool().constant(0)}};
  if (bodies.layout.skeleton.links.at(joint).of_sphere)
    return {contact + Triple::along(2, radius), free_attitude(bodies, joint, q)};
  Attitude attitude(Turn{2, q[0]});
  attitude.append({0, q[1]});
  const Triple centre = contact + attitude.to_frame(Triple::along(2, radius));
  attitude.append({0, radius.pool().constant(0), -1});
  attitude.append({2, q[2]});
  return {centre, attitude};
}

/// Of a joint's `to`, as its `from` sees it.
InitialTurning given_turning(Bodies& bodies, PartId joint) {
  const Triple given{
      {bodies.given(joint, "wx0"), bodies.given(joint, "wy0"), bodies.given(joint, "wz0")}};
  return {appended_turns(*bodies.layout.types[joint], bodies.written().at(joint),
                         [&](Expr angle) { return bodies.context.fixed(angle); }),
          given.map([&](Expr each) { return each ? each : bodies.context.scratch.constant(0); })};
}

/// Finds the initial values of one joint's coordinates, and refuses those that it has no use for.
class JointStart {
 public:
  JointStart(Bodies& bodies, PartId joint) : bodies_(bodies), joint_(joint) {}

  Attributes of(std::string_view name) {
    if (name.starts_with('e')) return of_parameter(static_cast<std::size_t>(name[1] - '0'));
    if (name.back() >= '1' && name.back() <= '3')
      return of_spin_angle(static_cast<std::size_t>(name.back() - '1'));
    if (name.size() == 1) return {take(fmt::format("{}0", name)), take(fmt::format("v{}0", name))};
    return {take(fmt::format("{}0", name)),
            take(name == "angle" ? "wz0" : fmt::format("{}-rate0", name))};
  }

  void require_all_used(const Skeleton::Link& link) const {
    const ComponentType& type = *bodies_.layout.types[joint_];
    const Attributes& values = bodies_.written().at(joint_);
    for (std::size_t k = 0; k < type.attributes.size(); ++k) {
      const std::string_view name = type.attributes[k].name;
      const bool given = name == "rotation0" ? values.size() > type.attributes.size()
                                             : static_cast<bool>(values[k]);
      if (!given || !name.ends_with('0') || used_.contains(name)) continue;
      const char* why = "its body has no inertia, and so no attitude";
      if (link.kind == JointKind::Ball) why = "it closes a loop, so the other joints decide that";
      if (link.kind == JointKind::RollingOnPlane)
        why = "a sphere has rotation0, wx0, wy0 and wz0, and a disc its heading, lean and spin";
      throw bodies_.mistake(joint_, "has no use for " + quote(name),
                            fmt::format("remove it: {}", why));
    }
  }

 private:
  Expr take(const std::string& attribute) {
    used_.insert(attribute);
    return bodies_.given(joint_, attribute);
  }

  /// Notes that the attitude and the spin are used. False if no spin is given.
  bool take_turning() {
    used_.insert("rotation0");
    const std::array given = {take("wx0"), take("wy0"), take("wz0")};
    return given[0] || given[1] || given[2];
  }

  /// The rate of Euler parameters e is e (0, w) / 2.
  Attributes of_parameter(std::size_t k) {
    Pool& pool = bodies_.context.scratch;
    const auto [attitude, spin] = given_turning(bodies_, joint_);
    const Quaternion start = attitude.quaternion(pool);
    const Quaternion twice = start * Quaternion{pool.constant(0), spin};
    const auto entry = [&](const Quaternion& e) { return k == 0 ? e.scalar : e.vector[k - 1]; };
    return {entry(start), take_turning() ? entry(twice) / 2 : Expr()};
  }

  /// The spin is the sum of each angle's rate along its axis, which Cramer's rule solves.
  Attributes of_spin_angle(std::size_t k) {
    Pool& pool = bodies_.context.scratch;
    const InitialTurning start = initial_turning(bodies_, joint_);
    const SpinAxes about = bodies_.layout.skeleton.links.at(joint_).spin_axes.value_or(SpinAxes());
    const auto axis = [&](std::size_t j) {
      const Triple own = constants(pool, about.at(j));
      return j < 2 ? start.attitude.to_body(own) : own;
    };
    const Triple normal = cross(axis((k + 1) % 3), axis((k + 2) % 3));
    return {pool.constant(0),
            take_turning() ? dot(start.spin, normal) / dot(axis(k), normal) : Expr()};
  }

  Bodies& bodies_;
  PartId joint_;
  std::set<std::string, std::less<>> used_;
};

Mechanism::Joint describe_joint(Bodies& bodies, PartId part, const Skeleton::Link& link) {
  const auto number = [&](Expr e) { return bodies.value_near_start(e).value_or(0); };
  Mechanism::Joint joint{.part = part,
                         .kind = link.kind,
                         .from = link.from,
                         .to = link.to,
                         .closes_loop = link.closes_loop,
                         .reversed = link.reversed};
  if (link.kind <= JointKind::Slider)
    std::ranges::transform(unit_axis(bodies, part), joint.axis.begin(), number);
  for (const PartId coordinate : link.coordinates)
    joint.coordinates.push_back(bodies.context.network.port(coordinate, 0).first);
  const auto freedoms = link.freedoms();
  for (std::size_t k = 0; k < freedoms.size(); ++k) {
    if (freedoms[k].first.starts_with('e')) joint.euler_parameters.push_back(joint.coordinates[k]);
  }
  if (link.kind == JointKind::Cord) joint.span_axes.assign(link.over.size() + 1, {0, 0, 1});
  for (const auto& [radius, axis] : wraps_of(bodies, part)) {
    const std::size_t k = joint.over.size();
    joint.over.push_back({link.over[k], number(radius)});
    if (radius.is(0)) continue;
    std::ranges::transform(axis, joint.span_axes[k].begin(), number);
    joint.span_axes[k + 1] = joint.span_axes[k];
  }
  for (const Closure& closure : bodies.closures()) {
    if (closure.joint == part) joint.constraints.push_back(bodies.part_of(closure));
  }
  return joint;
}

std::vector<Assumption> assumptions_of(Bodies& bodies, PartId joint, const Skeleton::Link& link) {
  if (link.kind == JointKind::Cord) return cord_assumptions(bodies, joint);
  if (link.kind != JointKind::RollingOnPlane || link.of_sphere)
    return idle_spin_assumptions(bodies, joint);
  return {{apply(Op::Cos, bodies.displacement(link.coordinates[1])) - least_rise,
           fmt::format("disc {} falls flat on its plane",
                       quote(bodies.context.network.part_names[link.to])),
           "end the run before then, or roll it faster so that it stays up"}};
}

}  // namespace

InitialTurning initial_turning(Bodies& bodies, PartId joint) {
  InitialTurning given = given_turning(bodies, joint);
  if (!bodies.layout.skeleton.links.at(joint).reversed) return given;
  return {given.attitude.inverse(), -given.attitude.to_frame(given.spin)};
}

Placement joint_motion(Bodies& bodies, PartId joint) {
  const Skeleton::Link& link = bodies.layout.skeleton.links.at(joint);
  Pool& pool = bodies.context.scratch;
  std::vector<Expr> q;
  q.reserve(link.coordinates.size());
  for (const PartId coordinate : link.coordinates) q.push_back(bodies.displacement(coordinate));
  const Expr zero = pool.constant(0);
  switch (link.kind) {
    case JointKind::Pin: return {Triple::zero(pool), about_pin(bodies, joint, q[0])};
    case JointKind::Slider: return {q[0] * unit_axis(bodies, joint), {}};
    case JointKind::Rolling: {
      const Expr radius = wheel_radius(bodies, joint);
      return {{{-radius * q[0], radius, zero}}, Attitude(Turn{2, q[0]})};
    }
    case JointKind::RollingOnPlane: return on_plane(bodies, joint, q);
    case JointKind::Planar:
      return {{{q[0], q[1], zero}}, link.turns ? Attitude(Turn{2, q[2]}) : Attitude()};
    case JointKind::Free:
      return {{{q[0], q[1], q[2]}},
              link.turns ? free_attitude(bodies, joint, std::span(q).subspan(3)) : Attitude()};
    default: return {Triple::zero(pool), q.empty() ? Attitude() : free_attitude(bodies, joint, q)};
  }
}

Triple joint_centre(Bodies& bodies, PartId joint) {
  const Skeleton::Link& link = bodies.layout.skeleton.links.at(joint);
  const Expr zero = bodies.context.scratch.constant(0);
  Triple contact;
  if (link.kind == JointKind::Rolling) {
    contact = Triple::along(0, joint_motion(bodies, joint).position[0]);
  } else if (link.kind == JointKind::RollingOnPlane) {
    contact = {{bodies.displacement(link.coordinates.rbegin()[1]),
                bodies.displacement(link.coordinates.back()), zero}};
  } else {
    return bodies.placement(link.to).position;
  }
  return bodies.placement(link.from).then({contact, {}}).position;
}

std::map<PartId, Attributes> start_joints(Bodies& bodies) {
  std::map<PartId, Attributes> starts;
  for (const auto& [joint, link] : bodies.layout.skeleton.links) {
    if (bodies.layout.types[joint]->wiring == Wiring::Named) continue;
    JointStart start(bodies, joint);
    const auto freedoms = link.freedoms();
    for (std::size_t k = 0; k < freedoms.size(); ++k) {
      const PartId coordinate = link.coordinates[k];
      bodies.add(coordinate, starts[coordinate] = start.of(freedoms[k].first));
    }
    start.require_all_used(link);
  }
  return starts;
}

Mechanism describe_joints(Bodies& bodies) {
  Mechanism mechanism;
  const Skeleton& skeleton = bodies.layout.skeleton;
  for (const auto& entry : skeleton.members) {
    const PartId part = entry.first;
    const auto size = [&](const char* name) { return bodies.context.network.value(part, name); };
    mechanism.bodies.push_back({part, entry.second.on, entry.second.joint != absent,
                                !bodies.placement(part).attitude.is_planar(), entry.second.shape,
                                size("length"), size("width"), size("height"), size("radius")});
  }
  Rewriter copy(bodies.context.network.pool, [](Expr) { return Expr(); });
  for (const auto& [part, link] : skeleton.links) {
    mechanism.joints.push_back(describe_joint(bodies, part, link));
    for (const auto& [margin, failure, help] : assumptions_of(bodies, part, link)) {
      mechanism.assumptions.push_back(
          {part, copy(bodies.context.fixed(bodies.expand(margin))).id(), failure, help});
    }
  }
  mechanism.gimbals = find_gimbals(bodies);
  mechanism.first_generated = static_cast<PartId>(std::ranges::count(bodies.layout.placed, true));
  return mechanism;
}

}  // namespace galvo
