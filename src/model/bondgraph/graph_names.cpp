#include "model/bondgraph/graph_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace galvo {
namespace {

/// In the order of `Variable`, for a domain whose effort is its across variable.
constexpr std::array<std::string_view, 4> bond_words = {"effort", "flow", "momentum",
                                                        "displacement"};
constexpr std::array<std::string_view, 4> bond_letters = {"e", "f", "p", "q"};

std::size_t port_number(const bonds::Vertex& vertex, std::size_t bond) {
  return static_cast<std::size_t>(std::ranges::find(vertex.bonds, bond) - vertex.bonds.begin()) + 1;
}

}  // namespace

GraphNames::GraphNames(bonds::Seating seats) : seating(std::move(seats)) {
  for (std::size_t k = 0; k < seating.seats.size(); ++k) {
    const bonds::Seat& seat = seating.seats[k];
    seats_.emplace(seat.part, k);
    if (seat.coordinate.empty()) continue;
    seats_.emplace(seat.coordinate, k);
    seats_.emplace(seating.file.graph.vertices[seat.vertex].name, k);
  }
}

const bonds::Seat* GraphNames::seat_of(std::string_view part, std::size_t port) const {
  for (auto [each, end] = seats_.equal_range(part); each != end; ++each) {
    const bonds::Seat& seat = seating.seats[each->second];
    if (seat.port == port || !seat.coordinate.empty()) return &seat;
  }
  return nullptr;
}

const bonds::Vertex* GraphNames::element(std::string_view part) const {
  const bonds::Seat* const seat = seat_of(part, 0);
  return seat == nullptr ? nullptr : &seating.file.graph.vertices[seat->vertex];
}

std::string GraphNames::owner(const Term& term) const {
  const bonds::Vertex& vertex = seating.file.graph.vertices[term.vertex];
  if (vertex.is_junction() || vertex.bonds.size() == 1) return bonds::describe(vertex);
  return fmt::format("port {} of {}", port_number(vertex, term.bond), bonds::describe(vertex));
}

std::string GraphNames::describe(std::string_view part) const {
  const bonds::Seat* const seat = seat_of(part, 0);
  if (seat == nullptr) return "a loop of junctions";
  const bonds::Vertex& vertex = seating.file.graph.vertices[seat->vertex];
  return vertex.name == part ? bonds::describe(vertex) : owner({seat->vertex, seat->bond, 1});
}

GraphNames::Own GraphNames::named(const Term& term, bool effort, bool integrated,
                                  bool from_zero) const {
  const bonds::Vertex& vertex = seating.file.graph.vertices[term.vertex];
  const Domain domain = seating.file.domains[term.bond];
  const std::size_t k = (effort ? 0U : 1U) + (integrated ? 2U : 0U);
  const bool several = !vertex.is_junction() && vertex.bonds.size() > 1;
  const std::size_t port = several ? port_number(vertex, term.bond) : 1;
  const std::string argument = port == 1 ? vertex.name : fmt::format("{}, {}", vertex.name, port);
  Own own{fmt::format("{}({})", bond_words.at(k), argument),
          bond_letters.at(k),
          several ? fmt::format("{},{}", vertex.name, port) : vertex.name,
          fmt::format("the {} of {}", bond_words.at(k), owner(term)),
          quantity(domain, static_cast<Variable>(effort_is_across(domain) ? k : k ^ 1U)).unit,
          term.sign < 0};
  const bool has_start =
      effort ? vertex.kind == bonds::Kind::I : seating.started.contains(term.vertex);
  if (integrated && from_zero && has_start) {
    own.formula = fmt::format("integral({}({}))", bond_words.at(k - 2), argument);
    own.meaning += " since the start";
  }
  if (!own.reversed) return own;
  own.formula = "(-" + own.formula + ")";
  own.subscript += ",rev";
  own.meaning = "minus " + own.meaning;
  return own;
}

std::optional<GraphNames::Own> GraphNames::of_port(std::string_view part, std::size_t port,
                                                   Variable variable) const {
  const bonds::Seat* const seat = seat_of(part, port);
  if (seat == nullptr) return std::nullopt;
  const bool across = variable == Variable::Across || variable == Variable::AcrossIntegral;
  const bool integrated = variable >= Variable::AcrossIntegral;
  const Domain domain = seating.file.domains[seat->bond];
  // The second port of a field's coupling faces the coordinate, and gives out what it takes in.
  if (!seat->coordinate.empty() && (port == 1 || part == seat->coordinate)) {
    return named({seat->vertex, seat->bond, across || port == 0 ? 1 : -1},
                 across == seat->by_effort, integrated, false);
  }
  return named({seat->vertex, seat->bond, across ? seat->site.across : seat->site.through},
               across == effort_is_across(domain), integrated, across && has_position(domain));
}

/// The junction that has a seat's across variable in common, or else its element.
GraphNames::Term GraphNames::shared(const bonds::Seat& seat, int sign) const {
  const bonds::BondGraph& graph = seating.file.graph;
  const std::size_t other = graph.bonds[seat.bond].other(seat.vertex);
  const bool common =
      graph.vertices[other].kind ==
      (effort_is_across(seating.file.domains[seat.bond]) ? bonds::Kind::Zero : bonds::Kind::One);
  return {common ? other : seat.vertex, seat.bond, sign * seat.site.across};
}

/// The fewest across variables whose sum is the node's.
std::vector<GraphNames::Term> GraphNames::path_to_ground(std::string_view node) const {
  std::multimap<std::string_view, const bonds::Seat*> at;
  for (const bonds::Seat& seat : seating.seats)
    at.insert({{seat.site.a, &seat}, {seat.site.b, &seat}});
  std::map<std::string_view, const bonds::Seat*> arrivals = {{"0", nullptr}};
  std::vector<std::string_view> open = {"0"};
  for (std::size_t next = 0; next < open.size() && !arrivals.contains(node); ++next) {
    for (auto [each, end] = at.equal_range(open[next]); each != end; ++each) {
      const auto& site = each->second->site;
      const std::string_view other = site.a == open[next] ? site.b : site.a;
      if (arrivals.emplace(other, each->second).second) open.push_back(other);
    }
  }
  std::vector<Term> path;
  while (node != "0" && arrivals.contains(node)) {
    const bonds::Seat& seat = *arrivals.at(node);
    path.push_back(shared(seat, seat.site.a == node ? 1 : -1));
    node = seat.site.a == node ? seat.site.b : seat.site.a;
  }
  return path;
}

std::optional<GraphNames::Own> GraphNames::of_node(std::string_view node, bool integrated) const {
  if (const bonds::Seat* const seat = seat_of(node, 0); seat != nullptr && seat->coordinate == node)
    return of_port(node, 0, integrated ? Variable::AcrossIntegral : Variable::Across);
  const std::vector<Term> path = path_to_ground(node);
  if (path.empty()) return std::nullopt;
  const bool effort = effort_is_across(seating.file.domains[path[0].bond]);
  Own sum = named(path[0], effort, integrated, true);
  for (const Term& term : std::span(path).subspan(1)) {
    const Own next = named({term.vertex, term.bond, 1}, effort, integrated, true);
    sum.formula += (term.sign > 0 ? " + " : " - ") + next.formula;
    sum.subscript += (term.sign > 0 ? "+" : "-") + next.subscript;
    sum.meaning += (term.sign > 0 ? ", plus that of " : ", less that of ") + owner(term);
  }
  if (path.size() > 1) sum.formula = "(" + sum.formula + ")";
  return sum;
}

std::string GraphNames::describe_node(std::string_view node) const {
  if (const bonds::Seat* const seat = seat_of(node, 0); seat != nullptr && seat->coordinate == node)
    return describe(node);
  const std::vector<Term> path = path_to_ground(node);
  if (path.empty()) return "a loop of junctions";
  return path.size() == 1 ? owner(path[0]) : "the junction of " + owner(path[0]);
}

std::string describe_node(const Network& network, NodeId node) {
  const std::string_view name = network.node_names[node];
  return network.graph ? network.graph->describe_node(name) : "node " + quote(name);
}

}  // namespace galvo
