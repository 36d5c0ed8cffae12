#include "model/start_pose.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "linalg/dense.hpp"
#include "model/mechanism.hpp"
#include "model/pose.hpp"

namespace galvo {
namespace {

/// In the order written.
std::vector<NodeId> joint_coordinates(const Network& network) {
  std::vector<NodeId> all;
  if (!network.mechanism) return all;
  for (const Mechanism::Joint& joint : network.mechanism->joints)
    all.insert(all.end(), joint.coordinates.begin(), joint.coordinates.end());
  return all;
}

Eigen::Index column_of(const Pose& pose, NodeId node) {
  return std::ranges::find(pose.nodes(), node) - pose.nodes().begin();
}

/// Puts each joint back at its `x0`, unless it follows from those before it. The later values have
/// then only chosen the branch.
void keep_first_joints(const Network& network, Pose& pose) {
  std::vector<NodeId> given(pose.fixed.begin(), pose.fixed.end());
  std::ranges::copy_if(joint_coordinates(network), std::back_inserter(given),
                       [&](NodeId node) { return network.positions.contains(node); });
  const Eigen::MatrixXd slopes = pose.slopes(false);
  std::erase_if(given, [&](NodeId node) { return column_of(pose, node) == slopes.cols(); });
  Eigen::MatrixXd rows = Eigen::MatrixXd::Zero(slopes.rows() + std::ssize(given), slopes.cols());
  rows.topRows(slopes.rows()) = slopes;
  for (std::size_t k = 0; k < given.size(); ++k)
    rows(slopes.rows() + k, column_of(pose, given[k])) = 1;
  const std::vector<bool> independent = independent_rows(rows);
  const auto assembled = pose.positions;
  const auto fixed = pose.fixed;
  for (std::size_t k = 0; k < given.size(); ++k) {
    if (independent[slopes.rows() + k] && pose.fixed.insert(given[k]).second)
      pose.positions[given[k]] = network.position(given[k]);
  }
  if (!pose.descend()) pose.positions = assembled;
  pose.fixed = fixed;
}

/// Of the joints that have no initial speed, the last written follow the others.
void complete_speeds(Network& network, Pose& pose) {
  if (network.speeds.empty()) return;
  const Eigen::MatrixXd slopes = pose.slopes(true);
  std::vector<NodeId> open = joint_coordinates(network);
  std::erase_if(open, [&](NodeId node) {
    return network.speeds.contains(node) || column_of(pose, node) == slopes.cols();
  });
  if (open.empty()) return;
  std::ranges::reverse(open);
  Eigen::MatrixXd columns(slopes.rows(), open.size());
  for (std::size_t k = 0; k < open.size(); ++k)
    columns.col(k) = slopes.col(column_of(pose, open[k]));
  const std::vector<bool> follows = independent_rows(columns.transpose());
  for (std::size_t k = 0; k < open.size(); ++k) columns.col(k) *= follows[k] ? 1 : 0;
  Eigen::VectorXd miss = Eigen::VectorXd::Zero(slopes.rows());
  for (Eigen::Index k = 0; k < slopes.cols(); ++k) {
    if (const auto given = network.speeds.find(pose.nodes()[k]); given != network.speeds.end())
      miss -= given->second * slopes.col(k);
  }
  const Eigen::VectorXd speeds = shortest_solution(columns, miss);
  for (std::size_t k = 0; k < open.size(); ++k) {
    if (std::abs(speeds[k]) > 1e-14 * speeds.norm()) network.speeds[open[k]] = speeds[k];
  }
}

/// False if one has moved that must not.
bool note_moves(const Network& network, const Pose& pose, Report& report) {
  const std::vector<NodeId> joints = joint_coordinates(network);
  std::vector<std::string> moves;
  for (NodeId node = 1; node < network.node_names.size(); ++node) {
    const auto found = pose.positions.find(node);
    const double before = network.position(node);
    if (found == pose.positions.end() ||
        !(std::abs(found->second - before) > 1e-9 * std::max(std::abs(before), 1e-3)))
      continue;
    if (network.about.contains(node)) {
      report.error(
          network.about.at(node),
          "the constraints do not let " + quote(network.node_names[node]) + " be there",
          "fix only coordinates that are free to move, and that do not follow from one another");
      return false;
    }
    // A joint with no x0 is meant to follow.
    if (!network.positions.contains(node) && std::ranges::count(joints, node) > 0) continue;
    moves.push_back(fmt::format("{} from {:.6g} to {:.6g}", quote(network.node_names[node]), before,
                                found->second));
  }
  if (!moves.empty()) {
    report.note(network.span(pose.parts().back()),
                "to meet the constraints, the start moves " + join_words(moves),
                "give x0 values near the pose that you mean, if there are several");
  }
  return true;
}

/// A constraint that only depends on the others at a singular pose does not do so a little way off.
void find_redundant(Network& network, Pose& pose, Report& report) {
  const auto suspects = pose.dependent();
  if (suspects.empty()) return;
  pose.shake(1e-2);
  if (!pose.solve() || pose.dependent().size() < suspects.size()) {
    return report.error(network.span(suspects.back()),
                        "the linkage starts in a singular pose, where " + network.list(suspects) +
                            " cannot tell which way it goes",
                        "start it a little to one side, with x0");
  }
  network.redundant = suspects;
  std::ranges::sort(network.redundant);
  report.note({network.span(suspects.front()).start + 1, 1},
              network.list(suspects) +
                  " only repeats what other constraints say, so the reactions are not unique",
              "the motion is right, and the others are given the whole reaction");
}

}  // namespace

void assemble_pose(Network& network, Report& report) {
  const auto is_derived = [](const Signature& signature) {
    return signature.type->wiring == Wiring::Derived;
  };
  if (std::ranges::none_of(network.signatures, is_derived)) return;
  Pose pose(network);
  if (pose.parts().empty() && pose.nodes().empty()) return;
  if (!pose.solve()) {
    const auto unmet = pose.unmet().empty() ? pose.parts() : pose.unmet();
    return report.error(network.span(unmet.back()), "no starting pose meets " + network.list(unmet),
                        "the lengths may not close, or a target may be out of reach; if a pose "
                        "exists, give x0 values near it");
  }
  keep_first_joints(network, pose);
  if (!note_moves(network, pose, report)) return;
  complete_speeds(network, pose);
  const auto assembled = pose.positions;
  find_redundant(network, pose, report);
  for (const auto& [node, position] : assembled) network.positions[node] = position;
}

}  // namespace galvo
