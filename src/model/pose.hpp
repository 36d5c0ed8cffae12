#pragma once

#include <Eigen/Core>
#include <memory>
#include <set>
#include <vector>

#include "model/network.hpp"

namespace galvo {

/// The displacements of a mechanism's nodes at t = 0, and the equations that they must meet.
class Pose {
 public:
  /// Starts from the initial positions, with every constraint and every position that a source
  /// imposes on a coordinate.
  explicit Pose(const Network& network);
  Pose(const Pose&) = delete;
  Pose& operator=(const Pose&) = delete;
  ~Pose();

  /// A part's attribute, in the displacements of nodes. Empty if it needs more than those. One
  /// that `ties` nodes together may also hold their rates, and read displacements as signals.
  [[nodiscard]] Expr expression(PartId part, std::string_view attribute, bool ties = false);
  /// The displacement of one node from another as a `Variable`, or its rate as a `VariableRate`.
  [[nodiscard]] Expr between(Kind kind, std::pair<NodeId, NodeId> nodes);
  /// Asks that `e` be zero.
  void require(PartId part, Expr e);

  /// Moves as little as it can to meet the equations; nodes with no given position move first.
  /// False if it cannot, and then it is as near as it came.
  bool solve();
  /// The same, but only downhill from where it is.
  bool descend();
  /// The parts whose equations are not met.
  [[nodiscard]] std::vector<PartId> unmet();
  /// The parts whose equations follow, just here, from those before them. Constraints on the rates
  /// count too, and come last.
  [[nodiscard]] std::vector<PartId> dependent();
  /// Moves every node a little.
  void shake(double size);

  [[nodiscard]] double value(Expr e);

  /// The Jacobian of the equations by the `nodes`, and below it, if asked, that of the constraints
  /// on the rates.
  [[nodiscard]] Eigen::MatrixXd slopes(bool with_rates);

  [[nodiscard]] const std::vector<PartId>& parts() const { return parts_; }
  /// Those that the equations read.
  [[nodiscard]] const std::vector<NodeId>& nodes() const { return nodes_; }
  std::unordered_map<NodeId, double> positions;
  std::set<NodeId> fixed;  ///< The nodes that solving does not move.

 private:
  struct Linearised;
  struct Compiled;
  void list_nodes(Expr e);
  const Compiled& compiled(Expr e, Uses by);
  [[nodiscard]] std::vector<double> evaluate(const Compiled& code, std::size_t count);
  [[nodiscard]] Linearised linearise(const std::vector<Expr>& equations, Kind by);
  [[nodiscard]] Linearised linearise();

  const Network& network_;
  Pool pool_;
  std::vector<PartId> parts_;
  std::vector<Expr> equations_;
  std::vector<std::pair<PartId, Expr>> ties_;  // the constraints on rates
  std::vector<NodeId> nodes_;
  std::map<std::pair<std::uint32_t, Uses>, std::unique_ptr<Compiled>> compiled_;
  int shakes_ = 0;
};

/// For each row, whether it is independent of those above it.
[[nodiscard]] std::vector<bool> independent_rows(Eigen::MatrixXd rows);

}  // namespace galvo
