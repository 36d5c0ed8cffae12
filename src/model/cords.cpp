// A cord runs in straight spans between circles, of which its ends and its pegs have no radius. A
// radius r is positive if the cord goes anticlockwise about the circle's axis. If d leads from one
// centre to the next, and the span has the direction u, then the cord between two marks on those
// circles grows at
//
//     u . d' - r1 w1 + r2 w2.
//
// A pulley grips the cord, so each stretch from one pulley to the next keeps its length.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/text.hpp"
#include "model/joints.hpp"

namespace galvo {
namespace {

/// A span that keeps its direction to within `same_direction` as the coordinates move by this much,
/// in metres and radians, always does.
constexpr double nudge = 1e-4;
constexpr double same_direction = 1e-13;
/// A span has run out at this share of its first length. Its direction is singular at none at all.
constexpr double least_span = 1e-3;
/// Spans that are more nearly in line than this, in radians, barely wrap their pulley, or all of
/// it.
constexpr double shallow_wrap = std::numbers::pi / 6;

struct Circle {
  PartId part;
  Triple centre;
  Expr radius;
  Triple axis;
  Expr angle;  // empty if only its rate has a formula
  Expr spin;
};

struct CordSpan {
  Triple direction;
  Expr length;  // empty if only its rate has a formula
  Expr growth;
  Expr margin;  // negative once it has run out
};

std::string name_of(const Bodies& bodies, PartId member) {
  return member == absent ? "the origin" : quote(bodies.context.network.part_names[member]);
}

bool is_moving(const Turn& turn) {
  const Expr angle = turn.parameters ? turn.parameters->scalar : turn.angle;
  return angle.has(uses(Kind::Input, Kind::Time));
}

/// A pulley's axis is that of the last turn that moves it, if that is a plain one, or else its z.
Circle circle_of(Bodies& bodies, PartId part, Expr radius) {
  Pool& pool = bodies.context.scratch;
  const Expr zero = pool.constant(0);
  const Placement where = bodies.placement(part);
  if (!radius) return {part, where.position, zero, Triple::along(2, pool.constant(1)), zero, zero};
  Circle circle{part, where.position, radius, where.attitude.direction(pool, 2), zero, zero};
  Attitude before;
  bool carried = false;
  for (const Turn& turn : where.attitude.turns()) {
    if (is_moving(turn)) {
      circle.axis =
          turn.parameters ? where.attitude.direction(pool, 2) : before.direction(pool, turn.axis);
      circle.angle = carried || turn.parameters ? Expr() : turn.whole_angle();
      carried = true;
    }
    before.append(turn);
  }
  circle.spin = circle.angle ? bodies.rate(circle.angle)
                             : dot(circle.axis, where.attitude.spin(pool, bodies.rates()));
  return circle;
}

/// Turns each pulley's axis the way of the one before, and the first the way of z.
void align_axes(Bodies& bodies, std::vector<Circle>& circles) {
  Triple last = Triple::along(2, bodies.context.scratch.constant(1));
  for (Circle& each : circles) {
    if (each.radius.is(0)) continue;
    if (bodies.value_near_start(dot(each.axis, last)).value_or(0) < -0.5) {
      each.axis = -each.axis;
      each.angle = each.angle ? -each.angle : each.angle;
      each.spin = -each.spin;
    }
    last = each.axis;
  }
}

/// The way that the route of centres bends at a pulley at the start: 1 for anticlockwise, -1 for
/// clockwise, or 0 if it goes straight back.
double bend_at(Bodies& bodies, PartId cord, std::span<const Circle, 3> route) {
  const Triple in = route[1].centre - route[0].centre;
  const Triple out = route[2].centre - route[1].centre;
  const double sine = bodies.value_near_start(dot(cross(in, out), route[1].axis)).value_or(0);
  const double cosine = bodies.value_near_start(dot(in, out)).value_or(0);
  if (std::abs(sine) > same_direction * std::abs(cosine)) return std::copysign(1, sine);
  if (cosine < 0) return 0;
  throw bodies.mistake(cord, "could pass on either side of " + name_of(bodies, route[1].part),
                       "place what comes before and after that pulley to one side of its centre");
}

/// The ends, and all between them. The cord goes round each pulley the way that its route bends. A
/// block and tackle in one line is reeved one way throughout: that of the nearest bend before it,
/// or of the first after it, or else anticlockwise.
std::vector<Circle> circles_of(Bodies& bodies, PartId cord) {
  const Skeleton::Link& link = bodies.layout.skeleton.links.at(cord);
  std::vector<Circle> circles = {circle_of(bodies, link.from, {})};
  for (const PartId part : link.over)
    circles.push_back(
        circle_of(bodies, part, part == absent ? Expr() : bodies.given(part, "radius")));
  circles.push_back(circle_of(bodies, link.to, {}));
  align_axes(bodies, circles);
  std::vector<double> bends(circles.size());
  for (std::size_t k = 1; k + 1 < circles.size(); ++k) {
    if (!circles[k].radius.is(0))
      bends[k] = bend_at(bodies, cord, std::span(circles).subspan(k - 1).first<3>());
  }
  const auto first = std::ranges::find_if(bends, [](double bend) { return bend != 0; });
  double sense = first == bends.end() ? 1 : *first;
  for (std::size_t k = 0; k < circles.size(); ++k) {
    if (bends[k] != 0) sense = bends[k];
    if (sense < 0 && !circles[k].radius.is(0)) circles[k].radius = -circles[k].radius;
  }
  return circles;
}

/// Whether something of about the size 1 is zero in every pose.
bool stays_zero(Bodies& bodies, Expr e) {
  return std::ranges::all_of(std::array{1, 2}, [&](int trial) {
    return std::abs(bodies.value_near_start(e, trial, nudge).value_or(1)) < same_direction;
  });
}

/// The axis that a span always lies along, as in Atwood's machine, if there is one.
std::optional<Triple> fixed_direction(Bodies& bodies, const Triple& direction) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (!stays_zero(bodies, direction[(axis + 1) % 3]) ||
        !stays_zero(bodies, direction[(axis + 2) % 3]))
      continue;
    const double sign = bodies.value_near_start(direction[axis]) > 0 ? 1 : -1;
    return Triple::along(axis, bodies.context.scratch.constant(sign));
  }
  return std::nullopt;
}

void require_in_plane(Bodies& bodies, PartId cord, const Circle& pulley, const Circle& other) {
  if (pulley.radius.is(0)) return;
  const Triple d = other.centre - pulley.centre;
  const Expr off = dot(d, pulley.axis) / sqrt(dot(d, d));
  const bool known = bodies.value_near_start(off).has_value();
  if ((!known || stays_zero(bodies, off)) &&
      (other.radius.is(0) || stays_zero(bodies, dot(pulley.axis, other.axis) - 1)))
    return;
  throw bodies.mistake(
      cord,
      fmt::format("can leave the plane of pulley {} on its way to {}", name_of(bodies, pulley.part),
                  name_of(bodies, other.part)),
      "keep that in the plane, as a <slider> or a <planar> can, or lead the cord over a <point>");
}

CordSpan span_between(Bodies& bodies, PartId cord, const Circle& a, const Circle& b) {
  const Triple d = b.centre - a.centre;
  const Expr step = b.radius - a.radius;
  const Expr squared = dot(d, d) - square(step);
  const Expr tangent = sqrt(squared);
  const double first = bodies.value_near_start(tangent).value_or(1);
  if (!(first > 0)) {
    throw bodies.mistake(cord, "has a span of no length at the start",
                         "give x0 values that put its ends clear of its pulleys and pegs");
  }
  const Expr margin = squared - std::pow(least_span * first, 2);
  if (a.radius.is(0) && b.radius.is(0))
    return {1 / tangent * d, tangent, bodies.rate(tangent), margin};
  require_in_plane(bodies, cord, a, b);
  require_in_plane(bodies, cord, b, a);
  const Triple to_left = cross((a.radius.is(0) ? b : a).axis, d);
  const Triple direction = 1 / dot(d, d) * (tangent * d - step * to_left);
  if (const auto fixed = fixed_direction(bodies, direction); fixed && a.angle && b.angle) {
    const Expr length = dot(*fixed, d) + (b.radius * b.angle - a.radius * a.angle);
    return {*fixed, length, bodies.rate(length), dot(*fixed, d) - least_span * first};
  }
  const Expr winding = b.radius * b.spin - a.radius * a.spin;
  return {direction, {}, dot(direction, d.map(bodies.rates())) + winding, margin};
}

/// It is negative where the spans on the two sides of a pulley bend the wrong way, by a little.
Expr wrap_margin(Bodies& bodies, const Circle& pulley, const Triple& in, const Triple& out) {
  const double sense = bodies.value_near_start(pulley.radius) > 0 ? 1 : -1;
  return apply(Op::Max, sense * dot(cross(in, out), pulley.axis) + least_span,
               std::cos(shallow_wrap) - dot(in, out));
}

}  // namespace

std::vector<Wrap> wraps_of(Bodies& bodies, PartId cord) {
  if (bodies.layout.skeleton.links.at(cord).over.empty()) return {};
  const std::vector<Circle> circles = circles_of(bodies, cord);
  std::vector<Wrap> wraps;
  for (std::size_t k = 1; k + 1 < circles.size(); ++k)
    wraps.push_back({circles[k].radius, circles[k].axis});
  return wraps;
}

std::vector<Closure> cord_closures(Bodies& bodies, PartId cord) {
  const std::vector<Circle> circles = circles_of(bodies, cord);
  const Expr zero = bodies.context.scratch.constant(0);
  const Expr whole_length = bodies.given(cord, "length");
  std::vector<Closure> closures;
  Closure stretch;
  CordSpan sum{{}, zero, zero};
  for (std::size_t k = 1; k < circles.size(); ++k) {
    const Circle& a = circles[k - 1];
    const Circle& b = circles[k];
    const CordSpan span = span_between(bodies, cord, a, b);
    sum = {{},
           sum.length && span.length ? sum.length + span.length : Expr(),
           sum.growth + span.growth};
    stretch.wrenches.push_back({a.part, span.direction, a.radius * a.axis});
    stretch.wrenches.push_back({b.part, -span.direction, -b.radius * b.axis});
    if (b.radius.is(0) && k + 1 < circles.size()) continue;
    if (whole_length && !b.radius.is(0)) {
      throw bodies.mistake(cord,
                           "is gripped by a pulley, so the start gives each stretch its length",
                           "remove 'length', and place its ends with x0");
    }
    stretch.joint = cord;
    stretch.name = fmt::format("f{}", closures.size() + 1);
    stretch.equation = sum.growth;
    if (sum.length)
      stretch.equation = sum.length - (whole_length ? whole_length : bodies.at_start(sum.length));
    closures.push_back(std::exchange(stretch, {}));
    sum = {{}, zero, zero};
  }
  return closures;
}

std::vector<Assumption> cord_assumptions(Bodies& bodies, PartId cord) {
  if (bodies.layout.skeleton.links.at(cord).over.empty()) return {};
  const std::vector<Circle> circles = circles_of(bodies, cord);
  const std::string name = "cord " + name_of(bodies, cord);
  std::vector<Assumption> all;
  Triple in;
  for (std::size_t k = 1; k < circles.size(); ++k) {
    const Circle& a = circles[k - 1];
    const CordSpan span = span_between(bodies, cord, a, circles[k]);
    all.push_back({span.margin,
                   fmt::format("{} runs out between {} and {}", name, name_of(bodies, a.part),
                               name_of(bodies, circles[k].part)),
                   "end the run before they meet, start them further apart, or hold one back with "
                   "a <rigid-stop>"});
    if (!a.radius.is(0)) {
      all.push_back(
          {wrap_margin(bodies, a, in, span.direction),
           fmt::format("{} comes off pulley {}, or goes right round it", name,
                       name_of(bodies, a.part)),
           "end the run before then, or place the pulley so that the cord bends round it"});
    }
    in = span.direction;
  }
  return all;
}

}  // namespace galvo
