#include "convert/states/attachment.hpp"

#include <algorithm>

#include "convert/bondgraph/bond_structure.hpp"

namespace galvo::conversion {
namespace {

/// The piece of a field's energy on one of its coordinates.
Place piece_on(const GeneralisedNetwork& generalised, NodeId coordinate, PartId coupling) {
  for (std::size_t k = 0; k < generalised.elements.size(); ++k) {
    const Element& element = generalised.elements[k];
    if (element.is_store() && element.ports[0].a == coordinate) return {k, 0};
  }
  generalised.refuse(coupling, "is a port of a field that stores nothing there",
                     "remove that bond, or put its variable in the field's law");
}

std::map<std::size_t, Sym> origins_of(symbolic::SymbolTable& symbol_table,
                                      const bonds::Seating& seating) {
  std::map<std::string, std::size_t> started;
  for (const std::size_t k : seating.started)
    started[bonds::start_parameter(seating.file.graph.vertices[k])] = k;
  std::map<std::size_t, Sym> origins;
  const auto& parameters = symbol_table.formulas().parameters;
  for (std::uint32_t k = 0; k < parameters.size(); ++k) {
    if (const auto found = started.find(parameters[k].name); found != started.end())
      origins[found->second] = symbol_table.convert(symbol_table.pool().symbol(Kind::Parameter, k));
  }
  return origins;
}

}  // namespace

Attachment attach_to_new_graph(GeneralisedNetwork& generalised) {
  BondStructure structure = bond_structure(generalised);
  Attachment result{.graph = std::move(structure.graph), .origins = std::move(structure.origins)};
  for (const Place place : generalised.places()) {
    const auto [bond, effort, flow] = structure.leads[place.element][place.port];
    const bool circuit = effort_is_across(generalised.at(place).domain);
    result.ends[place] = {place.element, bond, circuit ? effort : flow, circuit ? flow : effort,
                          circuit};
  }
  return result;
}

Attachment attach_to_own_graph(GeneralisedNetwork& generalised, const bonds::Seating& seating) {
  Attachment result{.graph = seating.file.graph,
                    .origins = origins_of(generalised.symbol_table, seating)};
  std::map<std::string_view, std::size_t> elements;
  for (std::size_t k = 0; k < generalised.elements.size(); ++k)
    elements[generalised.elements[k].name] = k;
  std::vector<Place> seated;
  for (const bonds::Seat& seat : seating.seats) {
    const std::size_t k = elements.at(seat.part);
    result.ends[seated.emplace_back(Place{k, seat.port})] = {
        seat.vertex, seat.bond, seat.site.across, seat.site.through,
        effort_is_across(seating.file.domains[seat.bond])};
    if (seat.coordinate.empty()) continue;
    result.implied.insert(k);
    const Element& coupling = generalised.elements[k];
    result.ends[{k, 1}] = {seat.vertex, seat.bond, 1, -1, seat.by_effort};
    result.ends[piece_on(generalised, coupling.ports[1].a, coupling.part)] = {
        seat.vertex, seat.bond, 1, 1, seat.by_effort};
  }
  const Paths paths(generalised, seated);
  for (std::size_t k = 0; k < generalised.elements.size(); ++k) {
    const Element& element = generalised.elements[k];
    if (result.ends.contains({k, 0})) continue;
    if (element.law != Law::Transformer) {
      generalised.refuse(element.part, "has a law from which galvo cannot derive state equations",
                         "give it a constant value");
    }
    // It makes a sum round a loop of junctions, and its second port is across an element.
    result.implied.insert(k);
    const Sym across = paths(element.ports[1].a, element.ports[1].b,
                             [&](Place each) { return generalised.at(each).across; });
    result.others[element.ports[1].across] = across;
    result.others[element.ports[0].across] = element.value * across;
  }
  return result;
}

}  // namespace galvo::conversion
