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
