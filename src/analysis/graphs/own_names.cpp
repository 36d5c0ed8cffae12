#include "analysis/graphs/own_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/bondgraph/graph_names.hpp"

namespace galvo::bonds {
namespace {

/// A signal of the network is `sign` times this one of the graph.
struct OwnSignal {
  std::string name;
  std::string_view unit;
  int sign = 1;
  bool from_start = false;  ///< Whether the two differ by the store's `q0`.
};

std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

/// By the network's spelling, without spaces. A store's name is preferred to another element's.
std::map<std::string, OwnSignal> own_signals(const Network& network) {
  Seating seating = network.graph->seating;
  const BondGraph& graph = seating.file.graph;
  std::ranges::stable_partition(seating.seats, [&](const Seat& seat) {
    const Vertex& vertex = graph.vertices[seat.vertex];
    return (vertex.kind == Kind::C || vertex.kind == Kind::I) && !vertex.field;
  });
  std::map<std::string, OwnSignal> signals;
  for (const Seat& seat : seating.seats) {
    const Vertex& vertex = graph.vertices[seat.vertex];
    const Domain domain = seating.file.domains[seat.bond];
    const auto port = std::ranges::find(vertex.bonds, seat.bond) - vertex.bonds.begin();
    const auto own = [&](std::size_t k) {
      return fmt::format("{}({}{})", std::array{"effort", "flow", "momentum", "displacement"}.at(k),
                         vertex.name, port == 0 ? "" : fmt::format(", {}", port + 1));
    };
    const auto unit = [&](std::size_t k) {
      return quantity(domain, static_cast<Variable>(effort_is_across(domain) ? k : k ^ 1U)).unit;
    };
    const bool started = seating.started.contains(seat.vertex);
    for (const Variable variable : port_variables) {
      const auto k = static_cast<std::size_t>(variable);
      const bool across = k % 2 == 0;
      const auto add = [&](const std::string& of, int sign) {
        signals.emplace(
            without_spaces(fmt::format("{}({})", quantity(domain, variable).signal, of)),
            OwnSignal{own(effort_is_across(domain) ? k : k ^ 1U), quantity(domain, variable).unit,
                      sign,
                      started && has_position(domain) && variable == Variable::AcrossIntegral});
      };
      const auto& [a, b, sign, through] = seat.site;
      add(fmt::format("{},{}", seat.part, seat.port + 1), across ? sign : through);
      if (seat.port == 0) add(seat.part, across ? sign : through);
      if (!across) continue;
      add(b == "0" ? a : fmt::format("{},{}", a, b), sign);
      add(a == "0" ? b : fmt::format("{},{}", b, a), -sign);
    }
    if (seat.coordinate.empty()) continue;
    const std::size_t level = seat.by_effort ? 0 : 1;
    signals["v(" + seat.coordinate + ")"] = {own(level), unit(level)};
    signals["x(" + seat.coordinate + ")"] = {own(level + 2), unit(level + 2)};
  }
  return signals;
}

}  // namespace

void use_own_names(const Network& network, Structure& structure) {
  if (!network.graph) return;
  const BondFile& file = network.graph->seating.file;
  structure.parts.clear();
  structure.nodes.clear();
  for (const Vertex& vertex : file.graph.vertices) {
    ++structure.parts[std::string(tags.at(static_cast<std::size_t>(vertex.kind)))];
    if (vertex.is_junction())
      ++structure.nodes[std::string(traits(file.domains[vertex.bonds[0]]).name)];
  }
  structure.parts["bond"] = file.graph.bonds.size();
}

void use_own_names(const Network& network, OperatingPoint& point) {
  if (!network.graph) return;
  for (OperatingPoint::Value& each : point.holding_forces) {
    if (const auto own = network.graph->of_node(each.name, true)) each.name = own->subscript;
  }
  const auto signals = own_signals(network);
  for (OperatingPoint::Value& each : point.values) {
    const auto found = signals.find(without_spaces(each.name));
    if (found == signals.end()) continue;
    each.name = found->second.name + (found->second.from_start ? " - q0" : "");
    each.unit = found->second.unit;
    each.value = found->second.sign * each.value + 0.0;
  }
}

void use_own_names(const Network& network, std::vector<Column>& states) {
  if (!network.graph) return;
  const auto signals = own_signals(network);
  for (Column& state : states) {
    std::string renamed;
    std::string_view rest = state.name;
    for (auto open = rest.find('('); open < rest.find(')'); open = rest.find('(')) {
      const std::size_t start = rest.find_last_of(" *", open) + 1;
      const std::size_t end = std::min(rest.find(')', open), rest.size() - 1) + 1;
      const auto found = signals.find(without_spaces(std::string(rest.substr(start, end - start))));
      renamed += rest.substr(0, found == signals.end() ? end : start);
      rest.remove_prefix(end);
      if (found == signals.end()) continue;
      if (renamed.empty()) state.unit = found->second.unit;
      const std::string& name = found->second.name;
      renamed += found->second.sign > 0 ? name : renamed.empty() ? "-" + name : "(-" + name + ")";
    }
    state.name = renamed + std::string(rest);
  }
}

}  // namespace galvo::bonds
