#pragma once

#include <boost/pending/disjoint_sets.hpp>

#include "convert/spice/formulas.hpp"
#include "model/tree.hpp"

namespace galvo::conversion {

/// An operating point has no past to integrate. So a deck takes each displacement as a sum along a
/// spanning tree of ports, and that tree prefers the ports whose displacement is known from the
/// present state. Only its other ports are integrated.
class Displacements {
 public:
  Displacements(const Network& network, Laws& laws, SpiceFormulas& formulas)
      : network_(network), laws_(laws), formulas_(formulas), joined_(network.node_names.size()) {}

  /// The signal for a port's displacement.
  [[nodiscard]] Expr across(Branch branch);
  /// Puts a port in the tree. False if it would close a loop.
  bool add(Branch branch);
  /// Extends the tree over levers and gears, each with the ratio of its first port's motion to its
  /// second's, and then over the other ports. Gives the sums to the formulas.
  void finish(const std::vector<std::pair<PartId, Expr>>& levers,
              const std::vector<Branch>& others);

 private:
  [[nodiscard]] bool joins(Branch branch);
  [[nodiscard]] double first_gap(Branch branch) const;

  const Network& network_;
  Laws& laws_;
  SpiceFormulas& formulas_;
  boost::disjoint_sets_with_storage<> joined_;
  std::vector<SpanningTree::Edge> edges_;
  std::vector<Expr> gaps_;  // across each edge
};

}  // namespace galvo::conversion
