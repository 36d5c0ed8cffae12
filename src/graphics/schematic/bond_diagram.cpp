#include "graphics/schematic/bond_diagram.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "netlist/bondgraph/signal_calls.hpp"

namespace galvo::drawing {
namespace {

/// The outermost instance that a vertex is in, or the end.
auto instance_around(const bonds::FlatGraph& flat, const std::string& name) {
  auto found = flat.instances.end();
  for (auto dot = name.find('.'); found == flat.instances.end() && dot != std::string::npos;
       dot = name.find('.', dot + 1))
    found = flat.instances.find(name.substr(0, dot));
  return found;
}

}  // namespace

std::vector<bool> strokes_of(const Netlist& written, const bonds::BondGraph& graph) {
  std::vector<bool> at_head;
  for (Netlist::Id element = 1; element < written.size(); ++element) {
    const auto stroke =
        written.tag(element) == "bond" ? written.find(element, "stroke") : std::nullopt;
    if (stroke && !stroke->text.empty()) at_head.push_back(equal_ignoring_case(stroke->text, "to"));
  }
  return at_head.size() == graph.bonds.size() ? at_head
                                              : bonds::assign_causality(graph).stroke_at_head;
}

bool is_derivative(const bonds::BondGraph& graph, const std::vector<bool>& stroke_at_head,
                   std::size_t bond) {
  const bonds::Vertex& store = graph.vertices[graph.bonds[bond].to];
  // The second port of a store whose value varies takes a displacement, as a C does.
  const bool inertial = store.kind == bonds::Kind::I && (store.field || store.bonds[0] == bond);
  return (store.kind == bonds::Kind::C || store.kind == bonds::Kind::I) && !store.empty &&
         stroke_at_head[bond] != inertial;
}

std::string vertex_label(const bonds::Vertex& vertex, bool modulated) {
  if (vertex.is_junction()) return vertex.kind == bonds::Kind::Zero ? "0" : "1";
  return fmt::format("{}{}: {}", modulated ? "M" : "",
                     bonds::tags.at(static_cast<std::size_t>(vertex.kind)),
                     picture::shortened(vertex.name, 20));
}

std::vector<SignalBond> signals_into(const Netlist& written, const bonds::BondFile& file,
                                     std::size_t vertex) {
  std::vector<SignalBond> found;
  const auto& vertices = file.graph.vertices;
  for (std::size_t k = 0; k < written.attribute_count(file.elements[vertex]); ++k) {
    const auto [key, value] = written.attribute(file.elements[vertex], k);
    for (const bonds::SignalCall& call :
         bonds::signal_calls(bonds::holds_formulas(key.text) ? value.text : "")) {
      const auto read = std::ranges::find(vertices, call.name, &bonds::Vertex::name);
      if (read == vertices.end()) continue;
      std::size_t port = read->bonds.size() - 1;
      while (port > 0 && std::to_string(port + 1) != call.port) --port;
      const std::string word = to_lower(call.word);
      SignalBond signal{static_cast<std::size_t>(read - vertices.begin()), read->bonds[port],
                        word == "effort" || word == "momentum",
                        word == "momentum" || word == "displacement"};
      found.push_back(signal);
      // A power or an energy reads both variables.
      if (word == "power" || word == "loss" || word == "stored")
        found.push_back({signal.vertex, signal.bond, true});
    }
  }
  return found;
}

BondDiagram::BondDiagram(const bonds::FlatGraph& flat, Report& report, const DrawOptions& options) {
  const bonds::BondFile file = bonds::read_bond_file(flat.netlist, report);
  const bool closed = !options.open && file.conflict.empty();
  std::vector<std::size_t> shown;  // the vertex of the diagram for each of the file's
  std::map<std::string, std::size_t> instances;
  for (const bonds::Vertex& vertex : file.graph.vertices) {
    const auto around = closed ? instance_around(flat, vertex.name) : flat.instances.end();
    const bool inside = around != flat.instances.end();
    shown.push_back(inside ? instances.emplace(around->first, labels.size()).first->second
                           : labels.size());
    if (shown.back() < labels.size()) continue;
    graph.vertices.push_back(
        {inside ? bonds::Kind::One : vertex.kind, inside ? around->first : vertex.name});
    is_instance.push_back(inside);
    names.push_back(picture::shortened(inside ? around->first : vertex.name, 20));
    labels.push_back(
        inside
            ? picture::shortened(around->second, 20) + ": " + picture::shortened(around->first, 20)
            : vertex_label(vertex, !signals_into(flat.netlist, file, shown.size() - 1).empty()));
  }
  if (std::ranges::count_if(labels, [](const std::string& label) { return label.size() > 1; }) >
      std::ptrdiff_t{2 * limits::drawn_parts})
    throw InputError(fmt::format("a bond graph of more than {} elements could not be read",
                                 2 * limits::drawn_parts),
                     "draw a few sections of it, or leave its instances closed");
  const std::vector<bool> strokes = strokes_of(flat.netlist, file.graph);
  for (std::size_t k = 0; k < strokes.size(); ++k) {
    const auto [from, to] = file.graph.bonds[k];
    if (shown[from] == shown[to]) continue;
    graph.join(shown[from], shown[to]);
    const Mark mark = std::ranges::count(file.conflict, k) > 0 ? Mark::Conflict
                      : file.conflict.empty() && is_derivative(file.graph, strokes, k)
                          ? Mark::Derivative
                          : Mark::None;
    looks.push_back({strokes[k], mark, options.numbered ? std::to_string(k + 1) : ""});
  }
  for (std::size_t k = 0; k < shown.size(); ++k) {
    for (const SignalBond& read : signals_into(flat.netlist, file, k)) {
      if (shown[read.vertex] != shown[k]) signals.emplace(shown[read.vertex], shown[k]);
    }
  }
  for (const auto& [from, to] : signals) {
    if (graph.vertices[to].kind == bonds::Kind::TF && graph.vertices[to].bonds.size() == 2)
      links.insert(to);
  }
  if (links.size() < 2) links.clear();
  cells = place_on_grid(graph, links);
}

bool BondDiagram::draws_whole_signals() const {
  constexpr std::size_t most_arcs = 3;  // more would hide the bonds
  return signals.size() <= most_arcs && links.empty();
}

std::string BondDiagram::signal_label(std::size_t vertex) const {
  std::string label;
  for (const auto& [from, to] : signals) {
    if (to == vertex && !draws_whole_signals()) label += (label.empty() ? "" : ", ") + names[from];
  }
  return label;
}

std::string BondDiagram::junction_label(std::size_t vertex) const {
  const auto first = signals.lower_bound({vertex, 0});
  const bool read = first != signals.end() && first->first == vertex;
  return read && !draws_whole_signals() && graph.vertices[vertex].is_junction() &&
                 !is_instance[vertex]
             ? names[vertex]
             : "";
}

bool BondDiagram::has(Mark mark) const { return std::ranges::count(looks, mark, &Look::mark) > 0; }

}  // namespace galvo::drawing
