#pragma once

#include <Eigen/Core>
#include <array>
#include <optional>
#include <vector>

#include "model/pose.hpp"

namespace galvo {

/// A kinematic chain: the small motions that a mechanism's constraints and gears allow, and what
/// they do to one point. Each tie is a row of A in A(q) dq = 0, over the displacements q of nodes.
class Chain {
 public:
  using Twist =
      Eigen::Matrix<double, 6, 1>;  ///< A small move along x, y and z, and turn about them.
  struct Place {
    std::array<Expr, 3> centre;
    Expr angle;  ///< Empty if the body turns about more than z.
    std::array<std::array<Expr, 3>, 3> axes;
  };
  struct Target {
    std::array<std::optional<double>, 4> place;  ///< x, y, z and the angle.
    std::optional<Eigen::Matrix3d> axes;
  };
  /// The values of a `Place`.
  struct Reached {
    Eigen::Vector3d centre;
    double angle = 0;
    Eigen::Matrix3d axes;
  };

  /// Adds the gears, and the positions that sources impose, to the equations of the pose.
  /// @throws InputError if a tie needs a run to be known.
  Chain(const Network& network, Pose& pose, const Place& place);

  [[nodiscard]] bool is_open() const { return ties_.empty(); }
  /// A tie that holds only the rates, so that where it leads depends on the path.
  [[nodiscard]] std::optional<PartId> nonholonomic() const { return nonholonomic_; }
  [[nodiscard]] std::size_t degrees_of_freedom();

  /// Moves the point to the target without taking the chain apart, so it stays on its branch. False
  /// if it cannot, and then it is as near as it came.
  bool reach(const Target& target);

  [[nodiscard]] Reached point();

  struct Basis {
    std::vector<NodeId> independent;
    std::vector<NodeId> followers;
    std::vector<PartId> ties;  ///< That decide those, with none that repeats others.
  };
  /// Each of `preferred`, and then each other node, is independent if it does not follow from those
  /// before it.
  [[nodiscard]] Basis basis(const std::vector<NodeId>& preferred);

  struct Column {
    NodeId node;
    Twist slopes;
  };
  /// The Jacobian of the point by each of `preferred` that does not follow from those before it.
  [[nodiscard]] std::vector<Column> jacobian(const std::vector<NodeId>& preferred);

 private:
  using Row = std::vector<std::pair<NodeId, Expr>>;

  void add_tie(PartId part, Expr e);
  void add_drive(PartId part);
  Row gradient(Expr e, Kind by);
  [[nodiscard]] Eigen::Index index(NodeId node) const;
  [[nodiscard]] Eigen::MatrixXd matrix(const std::vector<Row>& rows);
  [[nodiscard]] Eigen::MatrixXd motions(bool drives_held);
  Row turning(std::size_t axis);
  [[nodiscard]] Twist since(const Reached& earlier);
  [[nodiscard]] Twist miss(const Target& target);
  bool move(const Eigen::VectorXd& step);
  double approach(const Target& target);

  const Network& network_;
  Pose& pose_;
  Place place_;
  std::vector<NodeId> nodes_;
  std::vector<Row> slopes_;  // of the place
  std::vector<Row> ties_;
  std::vector<PartId> tied_by_;
  std::vector<Row> drives_;
  std::optional<PartId> nonholonomic_;
};

}  // namespace galvo
