// A cord runs in straight spans between circles, of which its ends and its pegs have no radius. A
// radius r is positive if the cord goes anticlockwise. If d leads from one centre to the next, and
// the span has the direction u, then the cord between two marks on those circles grows at
//
//     u . d' - r1 w1 + r2 w2.
//
// A pulley grips the cord, so each stretch from one pulley to the next keeps its length.

#include <fmt/format.h>

#include <cmath>

#include "model/joints.hpp"

namespace galvo {
namespace {

/// A span that keeps its direction to within `same_direction` as the coordinates move by this much,
/// in metres and radians, always does.
constexpr double nudge = 1e-4;
constexpr double same_direction = 1e-13;

struct Circle {
  PartId part;
  Triple centre;
  Expr radius;
  Expr angle;
};

struct CordSpan {
  Triple direction;
  Expr length;  // empty if only its rate has a formula
  Expr growth;
};

Triple to_left(const Triple& v) { return {{-v[1], v[0], v[2].pool().constant(0)}}; }

std::vector<PartId> route_of(const Skeleton::Link& link) {
  std::vector<PartId> route = link.over;
  route.insert(route.begin(), link.from);
  route.push_back(link.to);
  return route;
}

/// The axis that a span always lies along, as in Atwood's machine, if there is one.
std::optional<Triple> fixed_direction(Bodies& bodies, const Triple& direction) {
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const auto is_square = [&](int trial) {
      return std::abs(bodies.value_near_start(direction[1 - axis], trial, nudge).value_or(1)) <
             same_direction;
    };
    if (!is_square(1) || !is_square(2)) continue;
    const double sign = bodies.value_near_start(direction[axis]) > 0 ? 1 : -1;
    return Triple::along(axis, bodies.context.scratch.constant(sign));
  }
  return std::nullopt;
}

CordSpan span_between(Bodies& bodies, PartId cord, const Circle& a, const Circle& b) {
  const Triple d = b.centre - a.centre;
  const Expr step = b.radius - a.radius;
  const Expr tangent = sqrt(dot(d, d) - square(step));
  if (!(bodies.value_near_start(tangent).value_or(1) > 0)) {
    throw bodies.mistake(cord, "has a span of no length at the start",
                         "give x0 values that put its ends clear of its pulleys and pegs");
  }
  if (a.radius.is(0) && b.radius.is(0)) return {1 / tangent * d, tangent, bodies.rate(tangent)};
  if (bodies.value_near_start(d[2], 1, nudge).value_or(0) != 0) {
    throw bodies.mistake(cord, "leaves the plane of a pulley",
                         "keep the span at the pulley's z, or lead it over a <point>");
  }
  const Triple direction = 1 / dot(d, d) * (tangent * d - step * to_left(d));
  const Expr wound = b.radius * b.angle - a.radius * a.angle;
  if (const auto fixed = fixed_direction(bodies, direction))
    return {*fixed, dot(*fixed, d) + wound, bodies.rate(dot(*fixed, d) + wound)};
  return {direction, {}, dot(direction, d.map(bodies.rates())) + bodies.rate(wound)};
}

std::vector<Circle> circles_of(Bodies& bodies, PartId cord) {
  const Expr zero = bodies.context.scratch.constant(0);
  std::vector<Expr> radii = wrapped_radii(bodies, cord);
  radii.insert(radii.begin(), zero);
  radii.push_back(zero);
  std::vector<Circle> circles;
  for (const PartId part : route_of(bodies.layout.skeleton.links.at(cord))) {
    const Placement where = bodies.placement(part);
    const Expr radius = radii[circles.size()];
    if (!radius.is(0) && !where.attitude.is_planar()) {
      throw bodies.mistake(part, "is a pulley, but turns about more than z",
                           "let it turn about z, or lead the cord over a <point>");
    }
    circles.push_back(
        {part, where.position, radius, radius.is(0) ? zero : where.attitude.angle(zero.pool())});
  }
  return circles;
}

}  // namespace

/// The cord goes round each pulley the way that its route bends there at the start.
std::vector<Expr> wrapped_radii(Bodies& bodies, PartId cord) {
  const std::vector<PartId> route = route_of(bodies.layout.skeleton.links.at(cord));
  const auto centre = [&](std::size_t k) { return bodies.placement(route[k]).position; };
  std::vector<Expr> radii;
  for (std::size_t k = 1; k + 1 < route.size(); ++k) {
    const Expr radius = route[k] == absent ? Expr() : bodies.given(route[k], "radius");
    if (!radius) {
      radii.push_back(bodies.context.scratch.constant(0));
      continue;
    }
    const Expr bend = cross(centre(k) - centre(k - 1), centre(k + 1) - centre(k))[2];
    const double side = bodies.value_near_start(bend).value_or(0);
    if (side == 0) {
      throw bodies.mistake(
          cord,
          fmt::format("could pass on either side of {}",
                      quote(bodies.context.network.part_names[route[k]])),
          "place what comes before and after that pulley to one side of its centre");
    }
    radii.push_back(side > 0 ? radius : -radius);
  }
  return radii;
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
    const auto [direction, length, growth] = span_between(bodies, cord, a, b);
    sum = {{}, sum.length && length ? sum.length + length : Expr(), sum.growth + growth};
    stretch.wrenches.push_back({a.part, direction, Triple::along(2, a.radius)});
    stretch.wrenches.push_back({b.part, -direction, Triple::along(2, -b.radius)});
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

}  // namespace galvo
