#include "convert/spice/operating_point.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>

#include "analysis/analyses.hpp"
#include "convert/spice/sum.hpp"

namespace galvo::conversion {
namespace {

/// The time to find all poles grows with the cube of the size.
constexpr std::size_t most_parts_for_poles = 500;

bool is_linear_in_signals(Expr e) {
  return std::ranges::all_of(Sum(e).terms, [](const auto& each) {
    const Expr term = each.first;
    if (is_calculus(term.op())) return is_linear_in_signals(term[0]);
    return term.is(Kind::Input) || !term.has(uses(Kind::Input));
  });
}

/// Whether no voltage can change the port's direct current.
bool is_open_at_rest(const Network& network, const PortLaw& port) {
  if (port.law.gives_across) return false;
  const Signature& signature = network.signature(port.branch.part);
  if (signature.type->is_source() && signature.inputs == 0) return true;
  return std::ranges::all_of(Sum(port.law.value).terms,
                             [](const auto& term) { return term.first.op() == Op::Der; });
}

}  // namespace

bool is_linear(std::span<const PortLaw> ports) {
  return std::ranges::all_of(
      ports, [](const PortLaw& port) { return is_linear_in_signals(port.law.value); });
}

Conserved find_conserved(const Network& network, std::span<const PortLaw> ports,
                         std::span<const Branch> inductors) {
  using Groups = boost::disjoint_sets_with_storage<>;
  const auto join = [](Groups& groups, std::pair<NodeId, NodeId> ends) {
    const bool apart = groups.find_set(ends.first) != groups.find_set(ends.second);
    groups.union_set(ends.first, ends.second);
    return apart;
  };
  Groups conducting(network.node_names.size());
  Groups shorted(network.node_names.size());
  for (const NodeId node : network.references) join(conducting, {node, ground});
  for (const PortLaw& port : ports) {
    const auto ends = network.port(port.branch.part, port.branch.port);
    const Signature& signature = network.signature(port.branch.part);
    if (!is_open_at_rest(network, port)) join(conducting, ends);
    const bool fixed = signature.type->is_source() ? signature.inputs == 0 : port.law.value.is(0);
    if (port.law.gives_across && fixed) join(shorted, ends);
  }
  Conserved found;
  for (NodeId node = 1; node < network.node_names.size(); ++node) {
    if (join(conducting, {node, ground})) found.nodes.push_back(node);
  }
  for (const Branch coil : inductors) {
    if (!join(shorted, network.port(coil.part, coil.port))) found.coils.push_back(coil);
  }
  return found;
}

bool has_coupling(const Network& network) {
  return std::ranges::any_of(network.signatures, [](const Signature& signature) {
    return signature.ports.size() > 1 || signature.type->wiring == Wiring::Derived;
  });
}

std::size_t count_conserved(const Network& network) {
  if (network.part_count() > most_parts_for_poles) return 0;
  try {
    const auto poles = analysis::modes(network, {}, false).poles;
    return static_cast<std::size_t>(std::ranges::count(poles, std::complex<double>()));
  } catch (const Error&) {
    return 0;
  }
}

}  // namespace galvo::conversion
