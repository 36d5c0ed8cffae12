#include "model/terminal_nodes.hpp"

#include <algorithm>

#include "physics/terminals.hpp"

namespace galvo {
namespace {

NodeId node_at_end(const Network& network, PartId part, std::size_t end) {
  const auto [a, b] = network.port(part, end / 2);
  return end % 2 == 0 ? a : b;
}

}  // namespace

std::vector<NodeId> terminal_nodes(const Network& network, PartId part) {
  const ComponentType& type = network.type(part);
  std::vector<NodeId> nodes(terminals_of(type).size(), absent);
  const auto ends = port_ends(type);
  for (std::size_t k = 0; k < ends.size(); ++k) {
    const auto [a, b] = network.port(part, k / 2);
    const bool dropped = k % 2 == 1 && a == b && !type.ports[k / 2].needs.empty();
    if (ends[k].is == PortEnd::Is::Listed && !dropped)
      nodes[ends[k].place] = node_at_end(network, part, k);
  }
  return nodes;
}

std::vector<std::pair<NodeId, NodeId>> inner_nodes(const Network& network, PartId part) {
  const ComponentType& type = network.type(part);
  const auto terminals = terminal_nodes(network, part);
  const auto whole = port_ends(type);
  const auto bare = port_ends(type, [](std::size_t) { return false; });
  std::vector<std::pair<NodeId, NodeId>> inner;
  for (std::size_t k = 0; k < whole.size(); ++k) {
    const NodeId node = node_at_end(network, part, k);
    const bool known = node == ground || std::ranges::count(terminals, node) > 0 ||
                       std::ranges::count(inner, node, &std::pair<NodeId, NodeId>::first) > 0;
    if (whole[k].is == PortEnd::Is::Inner && !known)
      inner.emplace_back(node,
                         bare[k].is == PortEnd::Is::Listed ? terminals[bare[k].place] : ground);
  }
  return inner;
}

}  // namespace galvo
