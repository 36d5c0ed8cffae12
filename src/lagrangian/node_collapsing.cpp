#include "lagrangian/node_collapsing.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "expr/derivative.hpp"
#include "expr/rewrite.hpp"

namespace galvo {
namespace {

/// Whether a source's waveform is made of straight pieces. The voltage of any other is worth an
/// unknown: a stepper's prediction of it errs as that of its followers does, and so cancels.
bool is_straight(const Signature& source, Pool& pool) {
  bool has_curve = false;
  for (const std::uint32_t shape : source.shapes) {
    if (shape == absent) continue;
    for (const Expr node : nodes_of({pool[shape]})) {
      has_curve = has_curve || node.op() == Op::Curve;
      const bool arithmetic =
          node.op() <= Op::Neg || (node.op() >= Op::Add && node.op() <= Op::Div);
      if (!arithmetic && node.op() != Op::Curve) return false;
    }
  }
  return has_curve;
}

bool has_linear_laws(const ElementEquations& element) {
  return std::ranges::none_of(element.coordinates, [](const auto& each) {
    return each.active &&
           std::ranges::any_of(symbols_of(each.equation, uses(Kind::Variable)), [&](Expr variable) {
             return partial(each.equation, variable).has(uses(Kind::Variable));
           });
  });
}

}  // namespace

NodeCollapsing::NodeCollapsing(const Network& network, const Elements& elements, PartId driven)
    : joins_(network.parts.size()) {
  constexpr std::uint8_t kept = 3;  // more branches than a node in series has
  std::vector<std::uint8_t> degrees(network.node_names.size());
  std::vector<bool> read(network.parts.size());
  std::vector<bool> power_read(network.parts.size());
  degrees[ground] = kept;
  for (const NodeId node : network.references) degrees[node] = kept;
  for (const auto& [type, a, b] : network.signals) {
    if (type <= Signal::Type::AcrossIntegral) {
      degrees[a] = degrees[b] = kept;
    } else if (type < Signal::Type::Named) {
      read[a] = true;
      power_read[a] = power_read[a] || type == Signal::Type::Power;
    }
  }
  if (driven != absent) read[driven] = true;

  const auto has_own_current = [&](PartId part, Tie tie) {
    const ElementEquations& element = elements[part];
    return element.ties.size() == 1 && element.ties[0] == tie && element.plain &&
           !element.controlled && element.coordinates[through_coordinate(0)].active;
  };
  std::map<const ElementEquations*, bool> linear;
  const auto is_linear = [&](PartId part) {
    const auto [place, added] = linear.try_emplace(&elements[part]);
    if (added) place->second = has_linear_laws(elements[part]);
    return place->second;
  };
  std::vector<std::array<PartId, 2>> parts_at(degrees.size());
  for_each_branch(network, [&](Branch branch) {
    const auto [a, b] = network.port(branch.part, branch.port);
    for (const NodeId node : {a, b}) {
      if (degrees[node] < 2) parts_at[node][degrees[node]] = branch.part;
      if (degrees[node] < kept) ++degrees[node];
    }
    // An inductor of zero keeps its current, for its start and its couplings.
    joins_[branch.part] =
        !read[branch.part] && !network.type(branch.part).is(Behaviour::ThroughStore) &&
        has_own_current(branch.part, Tie::Rigid) &&
        std::ranges::all_of(network.numbers_of(branch.part), [](double x) { return x == 0; });
  });
  for (NodeId node = 1; node < degrees.size(); ++node) {
    if (degrees[node] != 2) continue;
    auto [inductor, resistor] = parts_at[node];
    if (!has_own_current(inductor, Tie::Inductive)) std::swap(inductor, resistor);
    if (!has_own_current(inductor, Tie::Inductive) || power_read[inductor] || read[resistor] ||
        joins_[resistor] || !network.type(resistor).is_in_circuit(Behaviour::Loss) ||
        elements[resistor].controlled || !elements[resistor].plain ||
        network.numbers_of(resistor).size() != 1 || !network.constant(resistor, "value") ||
        !is_linear(resistor))
      continue;
    joins_[resistor] = true;
    series.push_back({inductor, resistor});
  }
  find_unloaded(network, elements, read);
}

void NodeCollapsing::find_unloaded(const Network& network, const Elements& elements,
                                   const std::vector<bool>& read) {
  std::map<NodeId, PartId> driven;
  for (PartId part = 0; part < network.part_count(); ++part) {
    const ElementEquations& element = elements[part];
    if (element.plain || element.controlled || element.invariant || read[part] ||
        !network.type(part).is_source() || element.ties[0] != Tie::Rigid ||
        has_position(network.signature(part).ports[0].domain))
      continue;
    if (!is_straight(network.signature(part), element.coordinates[0].equation.pool())) continue;
    const auto [a, b] = network.port(part, 0);
    driven.insert({{a, part}, {b, part}});
  }
  if (driven.empty()) return;
  driven.erase(ground);
  for (const NodeId node : network.references) driven.erase(node);
  for (const auto& [type, a, b] : network.signals) {
    if (type != Signal::Type::AcrossIntegral) continue;
    driven.erase(a);
    driven.erase(b);
  }
  for_each_branch(network, [&](Branch branch) {
    const auto [a, b] = network.port(branch.part, branch.port);
    for (const NodeId node : {a, b}) {
      if (const auto found = driven.find(node);
          found != driven.end() && found->second != branch.part)
        driven.erase(found);
    }
  });
  for (const auto& [node, source] : driven) {
    if (joins_[source]) continue;
    joins_[source] = true;
    unloaded.emplace(node, source);
  }
}

}  // namespace galvo
