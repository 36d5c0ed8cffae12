#include "lagrangian/node_basis.hpp"

#include "expr/value_trace.hpp"

namespace galvo {

NodeBasis::NodeBasis(const Network& network, const Graph& graph, const Elements& elements,
                     const NodeCollapsing& collapsing, Domains domains, Dae& dae)
    : parents_(network.node_names.size(), absent), unknowns_(parents_.size()) {
  // A merged node is measured from the one that it is merged into, and has no unknown.
  const auto twins = graph.groups([&](Branch branch) { return collapsing.joins(branch.part); });
  for (NodeId node = 0; node < parents_.size(); ++node) {
    if (twins[node] != node) parents_[node] = twins[node];
  }
  // A controlled source may be half of a transformer or a gyrator, and then holds no more firmly.
  const auto tie = [&](Branch branch) {
    const Tie own = elements.tie(branch);
    return own == Tie::Rigid && elements[branch.part].controlled ? Tie::Coupled : own;
  };
  for (const Tie level : {Tie::Capacitive, Tie::Resistive, Tie::Coupled}) {
    const auto lowest = graph.groups(
        [&](Branch branch) { return tie(branch) <= level || collapsing.joins(branch.part); });
    for (NodeId node = 0; node < parents_.size(); ++node) {
      if (parents_[node] == absent && lowest[node] != node) parents_[node] = lowest[node];
    }
  }
  auto reference = network.references.begin();
  for (NodeId node = 0; node < parents_.size(); ++node) {
    if (parents_[node] == absent) parents_[node] = ground;
    if (reference != network.references.end() && *reference == node) {
      ++reference;
    } else if (node != ground && twins[node] == node &&
               (only(network.domains[node]) & domains) != 0) {
      unknowns_[node] = static_cast<std::uint32_t>(dae.size());
      dae.unknowns.push_back({Unknown::Of::Node, Unknown::Role::Variable, network.domains[node],
                              Variable::Across, node});
    }
  }
}

void NodeBasis::across(NodeId a, NodeId b, Combination& out) const {
  out.clear();
  std::size_t pluses = 0;
  std::size_t minuses = 0;
  // A parent has a lower number, so the two paths meet at their first common ancestor.
  while (a != b) {
    const bool plus = a > b;
    NodeId& node = plus ? a : b;
    if (unknowns_[node] != 0) {
      std::size_t& used = plus ? pluses : minuses;
      if (used == out.size()) out.emplace_back();
      (plus ? out[used].plus : out[used].minus) = unknowns_[node];
      ++used;
    }
    node = parents_[node];
  }
}

void NodeBasis::assign(const std::vector<double>& potentials, std::vector<double>& y) const {
  for (NodeId node = 1; node < parents_.size(); ++node) {
    if (unknowns_[node] != 0)
      y[unknowns_[node]] = traced(Op::Sub, potentials[node], potentials[parents_[node]]);
  }
}

}  // namespace galvo
