#include "analysis/kinematics.hpp"

#include <fmt/format.h>

#include "analysis/analyses.hpp"
#include "base/text.hpp"
#include "galvo/quantity.hpp"
#include "model/body_signals.hpp"
#include "model/mechanism.hpp"
#include "model/notation.hpp"
#include "physics/mechanism_attributes.hpp"

namespace galvo::analysis {
namespace {

/// The coordinates of these names, and then the others as they were written.
std::vector<NodeId> by_preference(const Network& network, const std::vector<std::string>& names) {
  std::vector<NodeId> order = network.coordinates;
  auto next = order.begin();
  for (const std::string& name : names) {
    Suggestion suggestion(name);
    std::vector<std::string> known;
    for (const NodeId node : network.coordinates) {
      suggestion.consider(network.node_names[node]);
      known.push_back(quote(network.node_names[node]));
    }
    const auto found = std::ranges::find(order, network.node_names.find(name).value_or(ground));
    if (found == order.end()) {
      throw InputError({network.sources.diagnostic(
          Severity::Error, {}, "there is no coordinate " + quote(name),
          suggestion.help(known.empty() ? "declare one with <coordinate>"
                                        : "the coordinates are " + join_words(known)))});
    }
    if (found < next) throw InputError(quote(name) + " is named twice as independent");
    std::rotate(next++, found, found + 1);
  }
  return order;
}

SolverError out_of_reach(const Network& network, PartId body, const Chain::Target& target,
                         const std::array<double, 4>& point, const Eigen::Matrix3d& attitude) {
  std::vector<std::string> nearest;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (!target.place[axis]) continue;
    nearest.push_back(fmt::format(
        "{} = {}", axes[axis],
        format_quantity(std::round(1e6 * point[axis]) / 1e6, axis < 3 ? "m" : "rad", 4)));
  }
  if (target.axes) {
    const double cosine = ((attitude.transpose() * *target.axes).trace() - 1) / 2;
    nearest.push_back(format_quantity(std::acos(std::clamp(cosine, -1.0, 1.0)), "rad", 4) +
                      " from the rotation");
  }
  return SolverError({network.sources.diagnostic(
      Severity::Error, network.span(body),
      fmt::format("the target is out of reach: {} comes no nearer than {}", network.describe(body),
                  join_words(nearest)),
      "choose a nearer target, ask for fewer of x, y, z and angle, or remove what already fixes "
      "the point")});
}

Chain::Place place_of(const Network& network, Pose& pose, PartId body) {
  const auto read = [&](std::string_view attribute) {
    if (const Expr value = pose.expression(body, attribute)) return value;
    throw InputError({network.sources.diagnostic(
        Severity::Error, network.span(body),
        "the place of " + network.describe(body) + " reads signals that need a run",
        "probe it with 'galvo simulate'")});
  };
  Chain::Place place{{read("x"), read("y"), read("z")}, {}, {}};
  if (!network.mechanism->body(body)->spatial) place.angle = read("angle");
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (place.angle) {
      place.axes[axis] = Attitude(Turn{.angle = place.angle}).direction(place.angle.pool(), axis);
    } else {
      std::ranges::transform(direction_names[axis], place.axes[axis].begin(), read);
    }
  }
  return place;
}

Chain::Target target_of(const Network& network, PartId body, const KinematicsOptions& options) {
  if (options.target[3] && (network.mechanism->body(body)->spatial || !options.rotation.empty())) {
    throw InputError(
        "an angle cannot be the target of a body that turns about more than z, nor go with a "
        "rotation",
        "give its whole attitude as a rotation, such as 'z(30 deg) x(10 deg)'");
  }
  if (options.rotation.empty()) return {options.target, {}};
  Pool pool;
  const Attitude attitude = constant_attitude(options.rotation, pool);
  Eigen::Matrix3d wanted;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (std::size_t k = 0; k < 3; ++k) wanted(k, axis) = attitude.direction(pool, axis)[k].value();
  }
  return {options.target, wanted};
}

void start(const Network& network, Pose& pose) {
  if (pose.solve() || pose.unmet().empty()) return;
  throw InputError({network.sources.diagnostic(
      Severity::Error, network.span(pose.unmet().back()),
      "no starting pose meets " + network.list(pose.unmet()),
      "give x0 values that agree with the gears and with the imposed positions")});
}

void require_independent(const Network& network, const std::vector<NodeId>& independent,
                         std::span<const NodeId> named) {
  for (const NodeId node : named) {
    if (std::ranges::count(independent, node) > 0) continue;
    throw InputError({network.sources.diagnostic(
        Severity::Error, {},
        quote(network.node_names[node]) +
            " is not independent: in this pose it cannot move, or it follows "
            "from those named before it",
        "name fewer coordinates, or one that is not at a dead point")});
  }
}

/// False if the target is out of reach.
bool move_to(const Network& network, PartId body, const Chain::Place& place,
             const Chain::Target& target, Pose& pose, Chain& chain) {
  if (!target.axes && std::ranges::none_of(target.place, &std::optional<double>::has_value))
    return true;
  if (const auto tie = chain.nonholonomic()) {
    throw InputError({network.sources.diagnostic(
        Severity::Error, network.span(*tie),
        network.describe(*tie) +
            " ties only the rates, so the pose at a target depends on the way there",
        "if it has an equation in displacements, write that as a <constraint>; or leave out the "
        "target")});
  }
  if (chain.is_open() && !target.axes) {
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      if (const auto value = target.place[axis])
        pose.require(body, (axis < 3 ? place.centre[axis] : place.angle) - *value);
    }
    return pose.solve();
  }
  const std::size_t freedom = chain.degrees_of_freedom();
  if (!chain.reach(target)) return false;
  if (chain.degrees_of_freedom() == freedom) return true;
  throw SolverError({network.sources.diagnostic(
      Severity::Error, network.span(body),
      "at the target the linkage is in a singular pose, from which it can go more than one way",
      "choose a target a little to one side")});
}

}  // namespace

PartId find_body(const Network& network, const std::string& name) {
  std::vector<PartId> bodies;
  Suggestion suggestion(name);
  for (PartId part = 0; part < network.part_count(); ++part) {
    if (!network.type(part).is(Behaviour::Body)) continue;
    if (network.part_names[part] == name) return part;
    bodies.push_back(part);
    suggestion.consider(network.part_names[part]);
  }
  throw InputError({network.sources.diagnostic(
      Severity::Error, {}, "there is no body " + quote(name),
      suggestion.help(bodies.empty()
                          ? "name a point with <point name=\"hand\" x=\"...\" y=\"...\"/>"
                          : "the bodies are " + network.list(bodies)))});
}

Chain::Basis basis_at_start(const Network& network, PartId body,
                            const std::vector<std::string>& independent) {
  Pose pose(network);
  Chain chain(network, pose, place_of(network, pose, body));
  start(network, pose);
  const std::vector<NodeId> preferred = by_preference(network, independent);
  Chain::Basis basis = chain.basis(preferred);
  require_independent(network, basis.independent, std::span(preferred).first(independent.size()));
  return basis;
}

KinematicsResult kinematics(const Network& network, const KinematicsOptions& options) {
  require_values(network, false);
  const PartId body = find_body(network, options.point);
  const std::vector<NodeId> preferred = by_preference(network, options.independent);
  Pose pose(network);
  const Chain::Place place = place_of(network, pose, body);
  const Chain::Target target = target_of(network, body, options);
  Chain chain(network, pose, place);
  start(network, pose);
  const bool reached = move_to(network, body, place, target, pose, chain);
  const Chain::Reached point = chain.point();
  KinematicsResult result{.point = {point.centre[0], point.centre[1], point.centre[2], point.angle},
                          .spatial = !place.angle};
  if (!reached) throw out_of_reach(network, body, target, result.point, point.axes);
  for (int k = 0; k < 3; ++k) std::ranges::copy(point.axes.col(k), result.axes.at(k).begin());

  require_independent(network, chain.basis(preferred).independent,
                      std::span(preferred).first(options.independent.size()));
  const auto columns = chain.jacobian(preferred);
  const auto& [fx, fy, fz, moment] = options.force;
  const Chain::Twist wrench(fx, fy, fz, options.torque[0], options.torque[1],
                            options.torque[2] + moment);
  for (const NodeId node : network.coordinates) {
    const auto column = std::ranges::find(columns, node, &Chain::Column::node);
    Joint& joint = result.joints.emplace_back(
        Joint{.name = std::string(network.node_names[node]),
              .unit = std::string(quantity(network.domains[node], Variable::AcrossIntegral).unit),
              .position = pose.positions[node],
              .independent = column != columns.end()});
    if (!joint.independent) continue;
    const Chain::Twist& slopes = column->slopes;
    joint.jacobian = {slopes[0], slopes[1], slopes[2], slopes[5]};
    joint.turning = {slopes[3], slopes[4], slopes[5]};
    joint.torque -= slopes.dot(wrench);
  }
  return result;
}

}  // namespace galvo::analysis
