#include "lagrangian/origin.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "model/bondgraph/graph_names.hpp"
#include "model/graph.hpp"

namespace galvo {
namespace {

std::vector<PartId> parts_at_node(const Network& network, NodeId node) {
  std::vector<PartId> parts;
  for_each_branch(network, [&](Branch branch) {
    const auto [a, b] = network.port(branch.part, branch.port);
    if ((a == node || b == node) && (parts.empty() || parts.back() != branch.part))
      parts.push_back(branch.part);
  });
  return parts;
}

}  // namespace

std::string Origin::owner(const Unknown& unknown) const {
  const std::uint32_t k = unknown.subject;
  switch (unknown.of) {
    case Unknown::Of::Part: return network.describe(k);
    case Unknown::Of::Probe: return "probe " + quote(network.probes[k].column.name);
    case Unknown::Of::Node:
      return fmt::format("{} (at {})", describe_node(network, k),
                         network.list(parts_at_node(network, k)));
    case Unknown::Of::Nothing: break;
  }
  return "the model";
}

std::string Origin::variable(const Unknown& unknown) const {
  const std::uint32_t k = unknown.subject;
  std::optional<GraphNames::Own> own;
  if (network.graph && unknown.of == Unknown::Of::Part) {
    if (network.signature(k).ports.size() > 1) return "an effort or a flow of " + owner(unknown);
    own = network.graph->of_port(network.part_names[k], 0, unknown.variable);
  } else if (network.graph && unknown.of == Unknown::Of::Node) {
    own =
        network.graph->of_node(network.node_names[k], unknown.variable == Variable::AcrossIntegral);
  }
  return own ? own->meaning : Labels::variable(unknown);
}

Diagnostic Origin::about(const Unknown& unknown, Severity severity, std::string message,
                         std::string help) const {
  Span where;
  if (unknown.of == Unknown::Of::Part) where = network.span(unknown.subject);
  if (unknown.of == Unknown::Of::Probe) where = network.probes[unknown.subject].where;
  if (unknown.of == Unknown::Of::Node) {
    if (const auto parts = parts_at_node(network, unknown.subject); !parts.empty())
      where = network.span(parts.front());
  }
  return network.sources.diagnostic(severity, where, std::move(message), std::move(help));
}

Dae Origin::at_stage(Stage stage) const {
  AssemblyOptions other = options;
  other.stage = stage;
  return assemble(network, other);
}

}  // namespace galvo
