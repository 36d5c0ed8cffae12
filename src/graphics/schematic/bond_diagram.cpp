#include "graphics/schematic/bond_diagram.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "netlist/bondgraph/signal_calls.hpp"
#include "units/units.hpp"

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

/// The name that a formula starts with, such as `C.out`, or else its first character.
std::string_view first_name(std::string_view formula) {
  std::size_t length = word_length(formula);
  while (length > 0 && formula.substr(length).starts_with('.') &&
         word_length(formula.substr(length + 1)) > 0)
    length += 1 + word_length(formula.substr(length + 1));
  return formula.substr(0, std::max<std::size_t>(length, 1));
}

/// The formulas of an element, each with the named signal that it is reached through, if any.
std::vector<std::pair<std::string_view, std::string>> formulas_of(const Netlist& written,
                                                                  const bonds::BondFile& file,
                                                                  std::size_t vertex) {
  std::map<std::string_view, Netlist::Id> unread;
  for (const Netlist::Id other : file.others) {
    const auto name = written.find(other, "name");
    if (name && (written.tag(other) == "signal" || written.tag(other) == "sampled"))
      unread.emplace(name->text, other);
  }
  std::vector<std::pair<std::string_view, std::string>> found;
  const auto read = [&](Netlist::Id element, const std::string& through) {
    for (std::size_t k = 0; k < written.attribute_count(element); ++k) {
      const auto [key, value] = written.attribute(element, k);
      if (bonds::holds_formulas(key.text)) found.emplace_back(value.text, through);
    }
  };
  read(file.elements[vertex], "");
  for (std::size_t next = 0; next < found.size();) {  // `read` makes it longer
    auto [rest, through] = found[next++];
    while (!rest.empty()) {
      const std::string_view word = first_name(rest);
      rest.remove_prefix(word.size());
      if (const auto signal = unread.extract(word))
        read(signal.mapped(), through.empty() ? std::string(word) : through);
    }
  }
  return found;
}

/// The modulated transformers of a linkage, if they are too many to read, with the 0-junctions that
/// add up what they or their coordinates give, and the plain transformers at those.
std::set<std::size_t> field_of(const Netlist& written, const bonds::BondFile& file) {
  constexpr std::size_t most_links = 6;  // as a double pendulum has
  const bonds::BondGraph& graph = file.graph;
  std::set<std::size_t> field;
  for (std::size_t k = 0; k < graph.vertices.size(); ++k) {
    if (graph.vertices[k].kind == bonds::Kind::TF && !signals_into(written, file, k).empty())
      field.insert(k);
  }
  if (field.size() <= most_links) return {};
  std::set<std::size_t> near = field;  // and the coordinates, with their transformers
  const auto is = [&](std::size_t k, bonds::Kind kind) { return graph.vertices[k].kind == kind; };
  for (const auto [from, to] : graph.bonds) {
    if (field.contains(to)) near.insert(from);
  }
  for (const auto [from, to] : graph.bonds) {
    if (near.contains(from) && is(to, bonds::Kind::TF)) near.insert(to);
  }
  for (std::size_t k = 0; k < graph.vertices.size(); ++k) {
    const auto& own = graph.vertices[k].bonds;
    const auto adds = [&](std::size_t bond) { return near.contains(graph.bonds[bond].other(k)); };
    if (!is(k, bonds::Kind::Zero) || std::ranges::count_if(own, adds) < 2) continue;
    field.insert(k);
    for (const std::size_t bond : own) {
      if (is(graph.bonds[bond].other(k), bonds::Kind::TF)) field.insert(graph.bonds[bond].other(k));
    }
  }
  return field;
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
                     picture::shortened(vertex.name, 24));
}

std::vector<SignalBond> signals_into(const Netlist& written, const bonds::BondFile& file,
                                     std::size_t vertex) {
  std::vector<SignalBond> found;
  const auto& vertices = file.graph.vertices;
  for (const auto& [formula, through] : formulas_of(written, file, vertex)) {
    for (const bonds::SignalCall& call : bonds::signal_calls(formula)) {
      const auto read = std::ranges::find(vertices, call.name, &bonds::Vertex::name);
      if (read == vertices.end()) continue;
      std::size_t port = read->bonds.size() - 1;
      while (port > 0 && std::to_string(port + 1) != call.port) --port;
      const std::string word = to_lower(call.word);
      SignalBond signal{static_cast<std::size_t>(read - vertices.begin()), read->bonds[port],
                        word == "effort" || word == "momentum",
                        word == "momentum" || word == "displacement", through};
      found.push_back(signal);
      // A power or an energy reads both variables.
      if (word == "power" || word == "loss" || word == "stored")
        found.push_back({signal.vertex, signal.bond, true, false, through});
    }
  }
  return found;
}

BondDiagram::BondDiagram(const bonds::FlatGraph& flat, Report& report, const DrawOptions& options) {
  const bonds::BondFile file = bonds::read_bond_file(flat.netlist, report);
  const bool closed = !options.open && file.conflict.empty();
  std::vector<std::size_t> shown;  // the vertex of the diagram for each of the file's
  std::map<std::string, std::size_t> instances;
  const auto folded =
      closed && !options.numbered ? field_of(flat.netlist, file) : std::set<std::size_t>();
  for (std::size_t k = 0; k < file.graph.vertices.size(); ++k) {
    const bonds::Vertex& vertex = file.graph.vertices[k];
    const auto around = closed ? instance_around(flat, vertex.name) : flat.instances.end();
    if (around != flat.instances.end()) {
      const auto& [name, type] = *around;
      if (!instances.contains(name))
        instances[name] =
            add_vertex(bonds::Kind::One, name,
                       picture::shortened(type, 20) + ": " + picture::shortened(name, 20), true);
      shown.push_back(instances.at(name));
    } else if (folded.contains(k)) {
      if (!field) field = add_vertex(bonds::Kind::TF, "", "MTF", true);
      shown.push_back(*field);
    } else {
      shown.push_back(add_vertex(vertex.kind, vertex.name,
                                 vertex_label(vertex, !signals_into(flat.netlist, file, k).empty()),
                                 false));
    }
  }
  if (std::ranges::count_if(labels, [](const std::string& label) { return label.size() > 1; }) >
      std::ptrdiff_t{2 * limits::drawn_parts})
    throw InputError(fmt::format("a bond graph of more than {} elements could not be read",
                                 2 * limits::drawn_parts),
                     "draw a few sections of it, or leave its instances closed");
  for (const auto [from, to] : file.graph.bonds) {
    if (folded.contains(to) && shown[from] != field &&
        file.graph.vertices[to].kind == bonds::Kind::TF && file.graph.vertices[from].is_junction())
      drivers.insert(shown[from]);
  }
  add_bonds(flat, file, shown, options.numbered);
  add_signals(flat, file, shown);
  for (const auto& [from, to] : signals) {
    if (graph.vertices[to].kind == bonds::Kind::TF && graph.vertices[to].bonds.size() == 2)
      links.insert(to);
  }
  if (links.size() < 2 || field) links.clear();
  cells = place_on_grid(*this);
}

std::size_t BondDiagram::add_vertex(bonds::Kind kind, const std::string& name,
                                    const std::string& label, bool boxed) {
  graph.vertices.push_back({kind, name});
  names.push_back(picture::shortened(name, 20));
  labels.push_back(label);
  is_boxed.push_back(boxed);
  return labels.size() - 1;
}

void BondDiagram::add_bonds(const bonds::FlatGraph& flat, const bonds::BondFile& file,
                            const std::vector<std::size_t>& shown, bool numbered) {
  const std::vector<bool> strokes = strokes_of(flat.netlist, file.graph);
  for (std::size_t k = 0; k < strokes.size(); ++k) {
    const auto [from, to] = file.graph.bonds[k];
    if (shown[from] == shown[to]) continue;

    const std::size_t outer = shown[from] == field ? shown[to] : shown[from];
    if (field && (shown[from] == field || shown[to] == field) &&
        graph.vertices[outer].is_junction() && !is_boxed[outer]) {
      join_to_field(*field, outer, strokes[k] == (shown[to] == outer));
      continue;
    }
    graph.join(shown[from], shown[to]);
    const Mark mark = std::ranges::count(file.conflict, k) > 0 ? Mark::Conflict
                      : file.conflict.empty() && is_derivative(file.graph, strokes, k)
                          ? Mark::Derivative
                          : Mark::None;
    looks.push_back({strokes[k], mark, numbered ? std::to_string(k + 1) : ""});
  }
}

/// All the bonds between the field and a junction are one, which is the strong one if any of them
/// is. It points from the coordinates to the bodies, since the field takes up any sign.
void BondDiagram::join_to_field(std::size_t block, std::size_t junction, bool takes_effort) {
  const auto& own = graph.vertices[junction].bonds;
  const bool drives = drivers.contains(junction);
  const auto twin = std::ranges::find_if(
      own, [&](std::size_t bond) { return graph.bonds[bond].other(junction) == block; });
  if (twin == own.end()) {
    drives ? graph.join(junction, block) : graph.join(block, junction);
    looks.push_back({takes_effort != drives});
  } else if (takes_effort == (graph.vertices[junction].kind == bonds::Kind::Zero)) {
    looks[*twin].stroke_at_head = takes_effort != drives;
  }
}

/// A named signal that a law reads is a box, which stands for all that leads to it.
void BondDiagram::add_signals(const bonds::FlatGraph& flat, const bonds::BondFile& file,
                              const std::vector<std::size_t>& shown) {
  std::map<std::string, std::size_t> boxes;
  for (std::size_t k = 0; k < shown.size(); ++k) {
    for (const SignalBond& read : signals_into(flat.netlist, file, k)) {
      std::size_t reader = shown[k];
      if (!read.through.empty()) {
        if (!boxes.contains(read.through))
          boxes[read.through] =
              add_vertex(bonds::Kind::R, read.through, picture::shortened(read.through, 20), true);
        reader = boxes.at(read.through);
        signals.emplace(reader, shown[k]);
      }
      if (shown[read.vertex] != reader && shown[read.vertex] != field)
        signals.emplace(shown[read.vertex], reader);
    }
  }
}

bool BondDiagram::draws_whole_signals() const {
  constexpr std::size_t most_arcs = 5;  // more would hide the bonds
  return signals.size() <= most_arcs && links.empty() && !field;
}

std::string BondDiagram::signal_label(std::size_t vertex) const {
  constexpr std::size_t most_names = 3;
  std::set<std::string> read;
  for (const auto& [from, to] : signals) {
    if (to == vertex && !draws_whole_signals()) read.insert(names[from]);
  }
  if (read.size() > most_names) return *read.begin() + ", …, " + *read.rbegin();
  return fmt::format("{}", fmt::join(read, ", "));
}

std::string BondDiagram::junction_label(std::size_t vertex) const {
  const auto first = signals.lower_bound({vertex, 0});

  const bool read = drivers.contains(vertex) || (first != signals.end() && first->first == vertex);
  return read && !draws_whole_signals() && graph.vertices[vertex].is_junction() && !is_boxed[vertex]
             ? names[vertex]
             : "";
}

bool BondDiagram::has(Mark mark) const { return std::ranges::count(looks, mark, &Look::mark) > 0; }

}  // namespace galvo::drawing
