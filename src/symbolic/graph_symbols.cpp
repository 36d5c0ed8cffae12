#include "symbolic/graph_symbols.hpp"

#include <fmt/format.h>

#include "model/bondgraph/graph_names.hpp"

namespace galvo::symbolic {
namespace {

std::optional<GraphNames::Own> own_variable(const Network& network, Signal signal) {
  using enum Signal::Type;
  const GraphNames& graph = *network.graph;
  if (signal.type > AcrossIntegral) {
    const Variable variable = signal.type == Through   ? Variable::Through
                              : signal.type == Linkage ? Variable::AcrossIntegral
                                                       : Variable::ThroughIntegral;
    return graph.of_port(network.part_names[signal.a], signal.b, variable);
  }
  const bool integrated = signal.type == AcrossIntegral;
  if (signal.b == ground) return graph.of_node(network.node_names[signal.a], integrated);
  for (const bonds::Seat& seat : graph.seating.seats) {
    if (seat.site.a == network.node_names[signal.a] && seat.site.b == network.node_names[signal.b])
      return graph.of_port(seat.part, seat.port,
                           integrated ? Variable::AcrossIntegral : Variable::Across);
  }
  return std::nullopt;
}

}  // namespace

void name_as_in_graph(const Network& network, const Lagrangian& model) {
  if (!network.graph) return;
  std::map<std::string, std::size_t> uses;  // of each formula
  int inner = 0;
  for (const Sym z : model.all()) {
    Symbol& symbol = z.symbol();
    const auto own = own_variable(network, model.signals.at(z));
    if (!own) {
      const std::string number = std::to_string(++inner);
      symbol.name = {"loop_" + number, "w", number};
      symbol.meaning = "a variable within a loop of junctions";
      continue;
    }
    // Two coordinates may be one signal, until a constraint says so. Brackets tell them apart.
    const std::size_t copy = uses[own->formula]++;
    symbol.name = {
        copy == 0 ? own->formula : std::string(copy, '(') + own->formula + std::string(copy, ')'),
        std::string(own->letter),
        copy == 0 ? own->subscript : fmt::format("{},copy{}", own->subscript, copy)};
    symbol.unit = own->unit;
    symbol.meaning = own->meaning;
  }
}

}  // namespace galvo::symbolic
