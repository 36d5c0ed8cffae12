#include "analysis/chain.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <map>

#include "expr/derivative.hpp"
#include "expr/rewrite.hpp"
#include "linalg/dense.hpp"
#include "model/gearing.hpp"
#include "model/placement.hpp"

namespace galvo {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Below this, a singular value of rows of length 1 is the rounding of the pose.
constexpr double rank_tolerance = 1e-9;
/// How far a step may depart from its linear prediction, as a part of it. Another branch is
/// further.
constexpr double bend = 0.2;
constexpr double first_step = 0.1;
/// A target typed with six digits is as near as that to the curve of a point with one freedom.
constexpr double near_enough = 1e-6;
/// To leave a nearest miss that is only local, a search starts again after each leg of a walk. A
/// step turns a link by about a third of a radian, so a walk each way covers more than a turn.
constexpr int legs = 12;
constexpr int steps_a_leg = 3;

/// The turn from one attitude to another, as its axis times its angle.
Eigen::Vector3d turn_between(const Eigen::Matrix3d& from, const Eigen::Matrix3d& to) {
  const Eigen::AngleAxisd turn(Eigen::Matrix3d(to * from.transpose()));
  return turn.angle() * turn.axis();
}

}  // namespace

Chain::Chain(const Network& network, Pose& pose, const Place& place)
    : network_(network), pose_(pose), place_(place), nodes_(network.coordinates) {
  for (const Expr axis : place.centre) slopes_.push_back(gradient(axis, Kind::Variable));
  for (std::size_t axis = 0; axis < 3; ++axis) slopes_.push_back(turning(axis));
  for (PartId part = 0; part < network.part_count(); ++part) {
    const ComponentType& type = network.type(part);
    if (is_gearing(network.signature(part))) {
      const auto rate = [&](std::size_t port) {
        return pose_.between(Kind::VariableRate, network.port(part, port));
      };
      const Expr ratio = pose.expression(part, "value", true);
      add_tie(part, ratio ? rate(0) - ratio * rate(1) : Expr());
    } else if (type.find("equation") < type.attributes.size()) {
      if (std::ranges::all_of(network.signature(part).ports, has_position, &PortUse::domain))
        add_tie(part, pose.expression(part, "equation", true));
    } else if (type.find("position") < type.attributes.size()) {
      add_drive(part);
    }
  }
}

/// `e` is zero. If it is in rates with constant factors, so is its integral from the start.
void Chain::add_tie(PartId part, Expr e) {
  if (!e) {
    throw InputError({network_.sources.diagnostic(
        Severity::Error, network_.span(part),
        network_.describe(part) + " reads signals that need a run",
        "write it in displacements and time, or probe the point in a simulation")});
  }
  const bool in_rates = e.has(uses(Kind::VariableRate));
  const Row& row = ties_.emplace_back(gradient(e, in_rates ? Kind::VariableRate : Kind::Variable));
  tied_by_.push_back(part);
  if (!in_rates) return;
  Expr moved = e.pool().constant(0);
  for (const auto& [node, factor] : row) {
    if (!factor.is_constant()) {
      nonholonomic_ = part;
      return;
    }
    moved += factor * (pose_.between(Kind::Variable, {node, ground}) - network_.position(node));
  }
  pose_.require(part, moved);
}

/// A motion source is an actuator, which the Jacobian leaves free. One that only holds a node that
/// is no coordinate at zero, as it might a ring gear, is a part of the frame.
void Chain::add_drive(PartId part) {
  const auto port = network_.port(part, 0);
  const Expr gap = pose_.between(Kind::Variable, port);
  const bool joint = std::ranges::count(network_.coordinates, port.first) +
                         std::ranges::count(network_.coordinates, port.second) >
                     0;
  const Expr position = pose_.expression(part, "position");
  if (position) {
    if (!joint) pose_.require(part, gap - network_.constant(part, "gain").value_or(1) * position);
    drives_.push_back(gradient(gap, Kind::Variable));
  }
  if (joint) return;
  if (network_.constant(part, "position") == 0) add_tie(part, gap);
  if (network_.constant(part, "velocity") == 0)
    add_tie(part, pose_.between(Kind::VariableRate, port));
}

Chain::Row Chain::gradient(Expr e, Kind by) {
  Row row;
  for (const Expr symbol : symbols_of(e, uses(by))) {
    if (index(symbol.index()) == std::ssize(nodes_)) nodes_.push_back(symbol.index());
    row.emplace_back(symbol.index(), partial(e, symbol));
  }
  return row;
}

/// A body's small turn is half the sum, over its axes e, of e x de.
Chain::Row Chain::turning(std::size_t axis) {
  if (place_.angle) return axis == 2 ? gradient(place_.angle, Kind::Variable) : Row();
  std::map<NodeId, Expr> sums;
  for (const auto& e : place_.axes) {
    for (std::size_t k = 0; k < 3; ++k) {
      for (const auto& [node, slope] : gradient(e[k], Kind::Variable)) {
        const Expr share = cross(Triple{e}, Triple::along(k, slope))[axis] / 2;
        sums[node] = sums.contains(node) ? sums[node] + share : share;
      }
    }
  }
  return {sums.begin(), sums.end()};
}

Eigen::Index Chain::index(NodeId node) const {
  return std::ranges::find(nodes_, node) - nodes_.begin();
}

MatrixXd Chain::matrix(const std::vector<Row>& rows) {
  MatrixXd values = MatrixXd::Zero(std::ssize(rows), std::ssize(nodes_));
  for (Eigen::Index k = 0; k < values.rows(); ++k) {
    for (const auto& [node, slope] : rows[k]) values(k, index(node)) = pose_.value(slope);
  }
  return values;
}

/// An orthonormal basis of the null space of A.
MatrixXd Chain::motions(bool drives_held) {
  std::vector<Row> rows = ties_;
  if (drives_held) rows.insert(rows.end(), drives_.begin(), drives_.end());
  MatrixXd a = matrix(rows);
  if (a.size() == 0) return MatrixXd::Identity(a.cols(), a.cols());
  for (auto row : a.rowwise()) row.normalize();
  return null_space(a, rank_tolerance);
}

std::size_t Chain::degrees_of_freedom() { return static_cast<std::size_t>(motions(false).cols()); }

Chain::Reached Chain::point() {
  Reached now{.angle = place_.angle ? pose_.value(place_.angle) : 0};
  for (int k = 0; k < 3; ++k) {
    now.centre[k] = pose_.value(place_.centre.at(k));
    for (int axis = 0; axis < 3; ++axis)
      now.axes(k, axis) = pose_.value(place_.axes.at(axis).at(k));
  }
  return now;
}

Chain::Twist Chain::since(const Reached& earlier) {
  const Reached now = point();
  Twist moved;
  moved << now.centre - earlier.centre, place_.angle
                                            ? Eigen::Vector3d(0, 0, now.angle - earlier.angle)
                                            : turn_between(earlier.axes, now.axes);
  return moved;
}

/// Zero in whatever the target leaves open.
Chain::Twist Chain::miss(const Target& target) {
  const Reached now = point();
  Twist left = Twist::Zero();
  for (int k = 0; k < 3; ++k) left[k] = target.place.at(k).value_or(now.centre[k]) - now.centre[k];
  left[5] = target.place[3].value_or(now.angle) - now.angle;
  if (target.axes) left.tail<3>() = turn_between(now.axes, *target.axes);
  return left;
}

/// A step along a tangent, and then back onto the constraints. False, with the pose as it was, if
/// the step is too long for the tangent to hold.
bool Chain::move(const VectorXd& step) {
  const auto before = pose_.positions;
  const MatrixXd slopes = matrix(slopes_);
  const Reached start = point();
  VectorXd predicted(step.size());
  for (const NodeId node : nodes_)
    predicted[index(node)] = pose_.positions[node] += step[index(node)];
  const bool met = pose_.descend() || pose_.unmet().empty();
  for (const NodeId node : nodes_) predicted[index(node)] -= pose_.positions[node];
  // At a dead point the prediction is no motion, so a short step is always good enough.
  const double allowed =
      bend * std::max((slopes * step).norm(), slopes.norm() * std::min(step.norm(), first_step));
  if (met && predicted.norm() <= bend * step.norm() &&
      (step.norm() <= first_step || (since(start) - slopes * step).norm() <= allowed))
    return true;
  pose_.positions = before;
  return false;
}

/// Gauss-Newton steps within a trust region. Returns how far from the target it stops.
double Chain::approach(const Target& target) {
  Twist asked = Twist::Constant(target.axes ? 1 : 0);
  for (int axis = 0; axis < 3; ++axis) asked[axis] = target.place.at(axis) ? 1 : 0;
  if (target.place[3]) asked[5] = 1;
  double radius = first_step;
  for (int iteration = 0; iteration < 300 && radius > 1e-14; ++iteration) {
    const MatrixXd free = motions(true);
    if (free.cols() == 0) break;
    const MatrixXd slopes = asked.asDiagonal() * matrix(slopes_).lazyProduct(free);
    VectorXd step = free * shortest_solution(slopes, miss(target));
    if (step.norm() > radius) step *= radius / step.norm();
    const auto before = pose_.positions;
    const double distance = miss(target).norm();
    const bool better = move(step) && miss(target).norm() < distance;
    if (!better) pose_.positions = before;
    radius = step.norm() * (better ? 2 : 0.25);
  }
  return miss(target).norm();
}

bool Chain::reach(const Target& target) {
  struct Walk {
    std::unordered_map<NodeId, double> positions;
    VectorXd step;
  };
  std::vector<Walk> walks;
  const MatrixXd free = motions(true);
  for (const auto direction : free.colwise()) {
    for (const double length : {first_step, -first_step})
      walks.push_back({pose_.positions, length * direction});
  }
  const double allowed = near_enough * matrix(slopes_).norm();
  double least = approach(target);
  auto nearest = pose_.positions;
  for (std::size_t leg = 0; leg < legs * walks.size() && least > allowed; ++leg) {
    Walk& walk = walks[leg % walks.size()];
    pose_.positions = walk.positions;
    for (int taken = 0, tries = 0; taken < steps_a_leg && tries < 40; ++tries) {
      const MatrixXd tangents = motions(true);
      walk.step = tangents * (tangents.transpose() * walk.step);
      const bool moved = move(walk.step);
      walk.step *= moved ? 1.5 : 0.5;
      taken += moved ? 1 : 0;
    }
    walk.positions = pose_.positions;
    if (const double distance = approach(target); distance < least) {
      least = distance;
      nearest = pose_.positions;
    }
  }
  pose_.positions = nearest;
  return least <= allowed;
}

Chain::Basis Chain::basis(const std::vector<NodeId>& preferred) {
  const MatrixXd free = motions(false);
  // Nodes that are no coordinates come last, and are held only where nothing else decides them.
  std::vector<NodeId> order = preferred;
  order.insert(order.end(), nodes_.begin(), nodes_.end());
  Basis found;
  MatrixXd rows(0, free.cols());
  for (const NodeId node : order) {
    if (rows.rows() == free.cols()) break;
    MatrixXd more(rows.rows() + 1, free.cols());
    more << rows, free.row(index(node));
    if (singular_values(more).minCoeff() <= rank_tolerance) continue;
    rows = more;
    found.independent.push_back(node);
  }
  for (const NodeId node : nodes_) {
    if (std::ranges::count(found.independent, node) == 0) found.followers.push_back(node);
  }
  const std::vector<bool> needed = independent_rows(matrix(ties_));
  for (std::size_t k = 0; k < needed.size(); ++k) {
    if (needed[k]) found.ties.push_back(tied_by_[k]);
  }
  return found;
}

std::vector<Chain::Column> Chain::jacobian(const std::vector<NodeId>& preferred) {
  const MatrixXd free = motions(false);
  const std::vector<NodeId> chosen = basis(preferred).independent;
  MatrixXd rows(chosen.size(), free.cols());
  for (std::size_t k = 0; k < chosen.size(); ++k) rows.row(k) = free.row(index(chosen[k]));
  std::vector<Column> columns;
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    if (std::ranges::count(preferred, chosen[k]) == 0) continue;
    VectorXd motion =
        free * shortest_solution(rows, VectorXd::Unit(rows.rows(), static_cast<Eigen::Index>(k)));
    // What should stand still is left with rounding.
    const double rounding = 1e-14 * motion.norm();
    motion = motion.unaryExpr([&](double each) { return std::abs(each) < rounding ? 0 : each; });
    const Twist slopes = matrix(slopes_) * motion;
    const double least = 1e-14 * slopes.norm();
    columns.push_back({chosen[k], slopes.unaryExpr([&](double each) {
                         return std::abs(each) < least ? 0 : each;
                       })});
  }
  return columns;
}

}  // namespace galvo
