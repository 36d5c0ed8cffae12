#include "support/rigid_bodies.hpp"

#include <cmath>

namespace galvo::test::rigid {
namespace {

/// A force with a moment about the centre, or an acceleration with an angular one.
struct Screw {
  Vec linear;
  Vec angular;
};

double work(const Screw& a, const Screw& b) {
  return dot(a.linear, b.linear) + dot(a.angular, b.angular);
}

/// The second derivative of a constraint is the work of these two on the accelerations, and `bias`.
struct Row {
  std::size_t joint;
  Screw on_from;
  Screw on_to;
  double bias;
};

Screw acceleration(const Body& body, const Screw& pull) {
  if (body.mass == 0) return {};
  const Vec own = body.principal.to_own(body.axes.to_own(pull.angular));
  const Vec turning{own.x / body.moments.x, own.y / body.moments.y, own.z / body.moments.z};
  return {1 / body.mass * pull.linear, body.axes.to_frame(body.principal.to_frame(turning))};
}

Vec angular_momentum(const Body& body) {
  const Vec w = body.principal.to_own(body.axes.to_own(body.spin));
  return body.axes.to_frame(
      body.principal.to_frame({w.x * body.moments.x, w.y * body.moments.y, w.z * body.moments.z}));
}

Vec centripetal(const Body& body, Vec arm) { return cross(body.spin, cross(body.spin, arm)); }

void add_rows(const World& world, std::size_t k, std::vector<Row>& rows) {
  using enum Joint::Kind;
  const Joint& joint = world.joints[k];
  const Body& a = world.bodies[joint.from.body];
  const Body& b = world.bodies[joint.to.body];
  const Vec ra = a.axes.to_frame(joint.from.place);
  const Vec rb = b.axes.to_frame(joint.to.place);
  const Vec gap = b.centre + rb - a.centre - ra;
  const Vec parting = b.velocity + cross(b.spin, rb) - a.velocity - cross(a.spin, ra);
  const Vec swing = centripetal(b, rb) - centripetal(a, ra);
  if (joint.kind == Rod)
    rows.push_back({k,
                    {-1 * gap, cross(gap, ra)},
                    {gap, cross(rb, gap)},
                    dot(parting, parting) + dot(gap, swing)});
  if (joint.kind >= Rod) return;
  for (std::size_t i = joint.kind == Slider ? 1 : 0; i < 3; ++i) {
    const Vec u = a.axes.to_frame(joint.in_from.e[i]);
    rows.push_back(
        {k,
         {-1 * u, cross(u, gap + ra)},
         {u, cross(rb, u)},
         dot(centripetal(a, u), gap) + 2 * dot(cross(a.spin, u), parting) + dot(u, swing)});
  }
  const auto keep_square = [&](std::size_t i, std::size_t j) {
    const Vec u = a.axes.to_frame(joint.in_from.e[i]);
    const Vec w = b.axes.to_frame(joint.in_to.e[j]);
    rows.push_back({k,
                    {{}, cross(u, w)},
                    {{}, cross(w, u)},
                    dot(centripetal(a, u), w) + 2 * dot(cross(a.spin, u), cross(b.spin, w)) +
                        dot(u, centripetal(b, w))});
  };
  if (joint.kind == Ball) return;
  keep_square(0, 1);
  keep_square(0, 2);
  if (joint.kind == Slider) keep_square(1, 2);
}

/// Of a positive definite matrix, whose last column is the right side.
std::vector<double> solution(std::vector<std::vector<double>> rows) {
  std::vector<double> x;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const double* const pivot = rows[k].data();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      double* const row = rows[i].data();
      const double factor = i == k ? 0 : row[k] / pivot[k];
      for (std::size_t j = k, last = rows.size(); j <= last; ++j) row[j] -= factor * pivot[j];
    }
  }
  x.reserve(rows.size());
  for (std::size_t k = 0; k < rows.size(); ++k) x.push_back(rows[k].back() / rows[k][k]);
  return x;
}

void push(Screw& sum, double size, const Screw& each) {
  sum = {sum.linear + size * each.linear, sum.angular + size * each.angular};
}

void append(std::vector<double>& numbers, std::initializer_list<Vec> vectors) {
  for (const Vec each : vectors) numbers.insert(numbers.end(), {each.x, each.y, each.z});
}

/// Gravity, springs, and minus the turning of each angular momentum.
std::vector<Screw> known_pulls(const World& world) {
  std::vector<Screw> pulls;
  pulls.reserve(world.bodies.size());
  for (const Body& body : world.bodies)
    pulls.push_back({body.mass * world.gravity, cross(angular_momentum(body), body.spin)});
  for (const Joint& joint : world.joints) {
    if (joint.kind != Joint::Kind::Spring) continue;
    const Vec gap = world.place_of(joint.to) - world.place_of(joint.from);
    const Vec pull = joint.stiffness * (gap - joint.length * unit(gap));
    for (const auto& [mark, sign] : {std::pair{joint.from, 1.0}, {joint.to, -1.0}})
      push(pulls[mark.body], sign,
           {pull, cross(world.bodies[mark.body].axes.to_frame(mark.place), pull)});
  }
  return pulls;
}

}  // namespace

Vec unit(Vec a) { return 1 / std::sqrt(dot(a, a)) * a; }

Axes Axes::turned(Vec own_axis, double angle) const {
  const Vec n = to_frame(own_axis);
  Axes result = *this;
  for (Vec& v : result.e)
    v = std::cos(angle) * v + std::sin(angle) * cross(n, v) + (1 - std::cos(angle)) * dot(n, v) * n;
  return result;
}

Vec World::place_of(const Mark& mark) const {
  return bodies[mark.body].centre + bodies[mark.body].axes.to_frame(mark.place);
}

std::vector<double> World::state() const {
  std::vector<double> y;
  for (const Body& b : bodies)
    append(y, {b.centre, b.axes.e[0], b.axes.e[1], b.axes.e[2], b.velocity, b.spin});
  return y;
}

World World::at(const std::vector<double>& state) const {
  World moved = *this;
  const double* next = state.data();
  for (Body& b : moved.bodies) {
    auto& [x, y, z] = b.axes.e;
    for (Vec* each : {&b.centre, &x, &y, &z, &b.velocity, &b.spin}) {
      *each = {next[0], next[1], next[2]};
      next += 3;
    }
  }
  return moved;
}

World::Outcome World::solve() const {
  std::vector<Row> rows;
  for (std::size_t k = 0; k < joints.size(); ++k) add_rows(*this, k, rows);
  const auto seen_by_rows = [&](const std::vector<Screw>& pulls) {
    std::vector<Screw> moves;
    moves.reserve(pulls.size());
    for (std::size_t k = 0; k < bodies.size(); ++k)
      moves.push_back(acceleration(bodies[k], pulls[k]));
    std::vector<double> seen;
    seen.reserve(rows.size() + 1);
    for (const Row& row : rows)
      seen.push_back(work(row.on_from, moves[joints[row.joint].from.body]) +
                     work(row.on_to, moves[joints[row.joint].to.body]));
    return seen;
  };
  const auto apply = [&](const Row& row, double size, std::vector<Screw>& pulls) {
    push(pulls[joints[row.joint].from.body], size, row.on_from);
    push(pulls[joints[row.joint].to.body], size, row.on_to);
  };
  std::vector<Screw> pulls = known_pulls(*this);
  const std::vector<double> unheld = seen_by_rows(pulls);
  std::vector<std::vector<double>> matrix;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    std::vector<Screw> alone(bodies.size());
    apply(rows[k], 1, alone);
    matrix.emplace_back(seen_by_rows(alone)).push_back(-unheld[k] - rows[k].bias);
  }
  const std::vector<double> sizes = solution(matrix);

  Outcome outcome{{}, std::vector<Vec>(joints.size()), std::vector<Vec>(joints.size())};
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const auto& [joint, on_from, on_to, bias] = rows[k];
    apply(rows[k], sizes[k], pulls);
    const Vec arm = bodies[joints[joint].to.body].axes.to_frame(joints[joint].to.place);
    outcome.forces[joint] = outcome.forces[joint] + sizes[k] * on_to.linear;
    outcome.moments[joint] =
        outcome.moments[joint] + sizes[k] * (on_to.angular - cross(arm, on_to.linear));
  }
  for (std::size_t k = 0; k < bodies.size(); ++k) {
    const Body& b = bodies[k];
    const auto [linear, angular] = acceleration(b, pulls[k]);
    append(outcome.rates, {b.velocity, cross(b.spin, b.axes.e[0]), cross(b.spin, b.axes.e[1]),
                           cross(b.spin, b.axes.e[2]), linear, angular});
  }
  return outcome;
}

}  // namespace galvo::test::rigid
