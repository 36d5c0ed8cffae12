#include "convert/spice/displacements.hpp"

namespace galvo::conversion {

Expr Displacements::across(Branch branch) {
  const auto [a, b] = network_.port(branch.part, branch.port);
  return laws_.input({Signal::Type::AcrossIntegral, a, b});
}

bool Displacements::joins(Branch branch) {
  const auto [a, b] = network_.port(branch.part, branch.port);
  return joined_.find_set(a) == joined_.find_set(b);
}

double Displacements::first_gap(Branch branch) const {
  const auto [a, b] = network_.port(branch.part, branch.port);
  return network_.position(a) - network_.position(b);
}

bool Displacements::add(Branch branch) {
  if (joins(branch)) return false;
  const auto [a, b] = edges_.emplace_back(network_.port(branch.part, branch.port));
  joined_.union_set(a, b);
  gaps_.push_back(across(branch));
  return true;
}

void Displacements::finish(const std::vector<std::pair<PartId, Expr>>& levers,
                           const std::vector<Branch>& others) {
  for (std::size_t known = 0; known != edges_.size();) {
    known = edges_.size();
    for (const auto& [part, ratio] : levers) {
      for (const std::uint32_t port : {0U, 1U}) {
        const Branch other{part, 1 - port};
        if (!joins(other) || !add({part, port})) continue;
        formulas_.define(gaps_.back(),
                         (port == 0 ? ratio : 1 / ratio) * (across(other) - first_gap(other)) +
                             first_gap({part, port}));
      }
    }
  }
  for (const Branch branch : others) add(branch);
  for (const NodeId node : network_.references) {
    edges_.emplace_back(node, ground);
    gaps_.push_back(laws_.number(network_.position(node)));
  }
  formulas_.displacement = [&laws = laws_, &domains = network_.domains,
                            tree = SpanningTree(network_.node_names.size(), edges_),
                            gaps = gaps_](NodeId a, NodeId b) {
    if (!has_position(domains[a == ground ? b : a])) return Expr();  // it is a flux
    Expr sum = laws.number(0);
    for (const auto [edge, forward] : tree.path(a, b)) sum += forward ? gaps[edge] : -gaps[edge];
    return sum == laws.input({Signal::Type::AcrossIntegral, a, b}) ? Expr() : sum;
  };
}

}  // namespace galvo::conversion
