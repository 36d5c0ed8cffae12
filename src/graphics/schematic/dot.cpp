// Both diagrams in the DOT language, for Graphviz to lay out.

#include <fmt/format.h>

#include "graphics/schematic/bond_diagram.hpp"
#include "graphics/schematic/labels.hpp"
#include "graphics/schematic/signal_chain.hpp"
#include "symbolic/print/script.hpp"

namespace galvo::drawing {
namespace {

/// A user's text as a string, with its quotes. Each line is a line of a label.
std::string dot_string(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) {
    if (&line != lines.data()) text += "\\n";
    for (const char c : render::escape(line, render::Script::Unicode))
      text += c == '&' ? "&amp;" : c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  }
  return '"' + text + '"';
}

}  // namespace

/// Each node is a vertex. A part with one port is an edge, and any other is a box.
std::string schematic_dot(const Network& network) {
  check_drawable(network);
  std::string out =
      fmt::format("graph {{\n  label={};\n  rankdir=LR;\n", dot_string({network.title}));
  for (NodeId node = 0; node < network.node_names.size(); ++node)
    out += fmt::format("  n{} [label={}];\n", node,
                       dot_string({std::string(network.node_names[node])}));
  for (PartId part = 0; part < network.part_count(); ++part) {
    const ComponentType& type = network.type(part);
    if (type.wiring == Wiring::Named) continue;
    auto label = label_of(network, part);
    label[0] = network.describe(part);
    const auto& ports = network.signature(part).ports;
    if (ports.size() == 1 && type.wiring != Wiring::Derived) {
      out += fmt::format("  n{} -- n{} [label={}];\n", network.port(part, 0).first,
                         network.port(part, 0).second, dot_string(label));
      continue;
    }
    for (std::size_t k = 0; k < ports.size(); ++k) {
      const auto [a, b] = network.port(part, k);
      if (ports[k].linked) {
        label.push_back(network.describe(a));
        continue;
      }
      out += fmt::format("  p{0} -- n{1} [label=\"{3}+\"];\n  p{0} -- n{2} [label=\"{3}-\"];\n",
                         part, a, b, k + 1);
    }
    out += fmt::format("  p{} [shape=box, label={}];\n", part, dot_string(label));
  }
  const std::vector<SignalStep> steps = signal_steps(network, true);
  for (std::size_t k = 0; k < steps.size(); ++k) {
    std::vector<std::string> label = steps[k].lines;
    label.insert(label.begin(), steps[k].name);
    out += fmt::format("  s{} [shape=box, style=rounded, label={}];\n", k, dot_string(label));
    for (const auto& [name, from] : steps[k].inputs)
      out += from ? fmt::format("  s{} -- s{} [dir=forward];\n", *from, k) : "";
  }
  return out + "}\n";
}

std::string bond_dot(const BondDiagram& diagram, const std::string& title) {
  std::string out = fmt::format(
      "digraph {{\n  label={};\n  rankdir=LR;\n  node [shape=plaintext];\n  edge [dir=both];\n",
      dot_string({title}));
  for (std::size_t k = 0; k < diagram.cells.size(); ++k)
    out += fmt::format("  v{} [label={}{}];\n", k, dot_string({diagram.labels[k]}),
                       diagram.is_boxed[k] ? ", shape=ellipse" : "");
  for (std::size_t k = 0; k < diagram.graph.bonds.size(); ++k) {
    const auto& [at_head, mark, number] = diagram.looks[k];
    out += fmt::format("  v{} -> v{} [arrowhead={}, arrowtail={}{}{}];\n",
                       diagram.graph.bonds[k].from, diagram.graph.bonds[k].to,
                       at_head ? "teervee" : "rvee", at_head ? "none" : "tee",
                       mark == BondDiagram::Mark::None
                           ? ""
                           : fmt::format(", color=\"{}\", penwidth=2", picture::colours::vermilion),
                       number.empty() ? "" : ", label=" + number);
  }
  for (const auto& [from, to] : diagram.signals)
    out += fmt::format("  v{} -> v{} [dir=forward, constraint=false, color=\"{}\"];\n", from, to,
                       picture::colours::blue);
  return out + "}\n";
}

}  // namespace galvo::drawing
