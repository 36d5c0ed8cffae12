// Each rule is a change of the signs of some bonds' variables. A bond turns round when only one of
// its two changes, since its power does. A junction does not notice a change that leaves its common
// variable alone; any other must be passed on to all its bonds. An element takes any change but a
// turn, and a two-port takes a turn by turning its other bond too.

#include "convert/bondgraph/bond_simplify.hpp"

#include <algorithm>
#include <cmath>

#include "convert/analogue/rescale.hpp"
#include "model/bondgraph/graph_names.hpp"
#include "symbolic/functions.hpp"

namespace galvo::conversion {
namespace {

using namespace symbolic;

struct Signs {
  int effort = 1;
  int flow = 1;

  [[nodiscard]] bool turns() const { return effort != flow; }
};

/// The turn that a vertex does not notice, if it is a junction.
Signs turn_at(const bonds::Vertex& vertex) {
  return vertex.kind == bonds::Kind::Zero ? Signs{1, -1} : Signs{-1, 1};
}

struct SignChange {
  std::map<std::size_t, Signs> bonds;
  std::vector<std::size_t> exchanged;  ///< The two-ports whose bonds both turn.
  std::size_t negated = 0;             ///< How many junctions count their variable the other way.

  /// A reader is more surprised by a velocity that counts backward than by an inverse ratio.
  [[nodiscard]] std::size_t cost() const { return exchanged.size() + 2 * negated; }
};

class Simplifier {
 public:
  Simplifier(GeneralisedNetwork& generalised, BondStructure& structure)
      : generalised_(generalised),
        structure_(structure),
        graph_(structure.graph),
        lost_bonds_(graph_.bonds.size()) {}

  void run(const std::set<std::size_t>& links) {
    for (const std::size_t k : links) dissolve(k, signs_of_link(k));
    const auto read = modulating_variables();
    for (std::size_t k = structure_.leads.size(); k < graph_.vertices.size(); ++k) {
      const bonds::Vertex& junction = graph_.vertices[k];
      if (junction.bonds.size() != 2 || modulates(k, read)) continue;
      const bool passes =
          graph_.bonds[junction.bonds[0]].into(k) != graph_.bonds[junction.bonds[1]].into(k);
      dissolve(k, passes ? Signs{} : turn_at(junction));
    }
    point_from_source();
    compact();
  }

 private:
  [[nodiscard]] Signs signs_of_link(std::size_t k) const {
    const Element& link = generalised_.elements[k];
    const auto& leads = structure_.leads[k];
    const int sign = (evaluate(link.value) < 0 ? -1 : 1) * (effort_is_across(link.ports[0].domain)
                                                                ? leads[0].effort * leads[1].effort
                                                                : leads[0].flow * leads[1].flow);
    return {sign, sign};
  }

  /// The variables whose integrals a law reads.
  [[nodiscard]] std::unordered_set<Sym, Hash> modulating_variables() const {
    std::unordered_set<Sym, Hash> read;
    for (const Element& element : generalised_.elements) {
      if (!element.value) continue;
      for (const Sym each :
           find_all(element.value, [](Sym node) { return node.is(Function::Integral); }))
        read.insert(each[0]);
    }
    return read;
  }

  [[nodiscard]] bool modulates(std::size_t junction,
                               const std::unordered_set<Sym, Hash>& read) const {
    return graph_.vertices[junction].kind == bonds::Kind::One &&
           std::ranges::any_of(graph_.vertices[junction].bonds, [&](std::size_t bond) {
             const std::size_t k = graph_.bonds[bond].other(junction);
             return !graph_.vertices[k].is_junction() &&
                    read.contains(generalised_.at({k, port_of(k, bond)}).across);
           });
  }

  [[nodiscard]] std::size_t port_of(std::size_t k, std::size_t bond) const {
    return graph_.vertices[k].bonds[0] == bond ? 0 : 1;
  }

  /// A ratio that varies may pass through zero, so it has no inverse.
  [[nodiscard]] bool can_turn(std::size_t k) const {
    if (graph_.vertices[k].kind != bonds::Kind::TF)
      return graph_.vertices[k].kind == bonds::Kind::GY;
    const Sym ratio = generalised_.elements[k].value;
    return !ratio.has(changing) && !vanishes(ratio);
  }

  /// All that follows from the signs that `change` gives a bond, beyond one of its ends. Nothing if
  /// that cannot be had, or comes back to a bond that is already in it.
  [[nodiscard]] std::optional<SignChange> spread(SignChange change, std::size_t first,
                                                 std::size_t end) const {
    for (std::vector<std::pair<std::size_t, std::size_t>> open = {{first, end}}; !open.empty();) {
      const auto [bond, at] = open.back();
      open.pop_back();
      const Signs signs = change.bonds.at(bond);
      const bonds::Vertex& vertex = graph_.vertices[at];
      if (vertex.is_junction()) {
        if ((vertex.kind == bonds::Kind::Zero ? signs.effort : signs.flow) > 0) continue;
        ++change.negated;
      } else {
        if (!signs.turns()) continue;
        if (!can_turn(at)) return std::nullopt;
        change.exchanged.push_back(at);
      }
      for (const std::size_t other : vertex.bonds) {
        if (other == bond) continue;
        const std::size_t next = graph_.bonds[other].other(at);
        if (!change.bonds
                 .emplace(other,
                          vertex.is_junction() ? Signs{-1, -1} : turn_at(graph_.vertices[next]))
                 .second)
          return std::nullopt;
        open.emplace_back(other, next);
      }
    }
    return change;
  }

  void apply(const SignChange& change) {
    for (const auto& [bond, signs] : change.bonds) {
      auto& [from, to] = graph_.bonds[bond];
      if (signs.turns()) std::swap(from, to);
      for (const std::size_t end : {from, to}) {
        if (graph_.vertices[end].is_junction()) continue;
        BondStructure::Lead& lead = structure_.leads[end][port_of(end, bond)];
        lead.effort *= signs.effort;
        lead.flow *= signs.flow;
      }
    }
    for (const std::size_t k : change.exchanged) {
      exchange_ports(generalised_.elements[k]);
      std::ranges::reverse(structure_.leads[k]);
      std::ranges::reverse(graph_.vertices[k].bonds);
    }
  }

  /// Replaces a vertex with two bonds by one of them. Their variables differ by these signs.
  void dissolve(std::size_t k, Signs signs) {
    const std::vector<std::size_t> own = graph_.vertices[k].bonds;
    if (graph_.bonds[own[0]].other(k) == graph_.bonds[own[1]].other(k)) return;
    std::optional<SignChange> best;
    std::size_t near = 0;
    for (std::size_t side = 0; side < 2; ++side) {
      const auto change = spread({{{own[side], signs}, {own[1 - side], {}}}}, own[side],
                                 graph_.bonds[own[side]].other(k));
      if (change && (!best || change->cost() <= best->cost()))
        std::tie(best, near) = std::pair{change, side};
    }
    if (!best) return;
    apply(*best);
    const std::size_t end = graph_.bonds[own[near]].other(k);
    const std::size_t kept = own[1 - near];
    if (!graph_.vertices[end].is_junction())
      structure_.leads[end][port_of(end, own[near])].bond = kept;
    std::ranges::replace(graph_.vertices[end].bonds, own[near], kept);
    move_end(kept, k, end);
    lost_bonds_[own[near]] = true;
    graph_.vertices[k].bonds.clear();
    merge_ends(kept);
  }

  void move_end(std::size_t bond, std::size_t from, std::size_t to) {
    (graph_.bonds[bond].from == from ? graph_.bonds[bond].from : graph_.bonds[bond].to) = to;
  }

  /// Makes one junction of two of a kind.
  void merge_ends(std::size_t bond) {
    const std::size_t gone = std::min(graph_.bonds[bond].from, graph_.bonds[bond].to);
    const std::size_t kept = graph_.bonds[bond].other(gone);
    if (!graph_.vertices[gone].is_junction() ||
        graph_.vertices[gone].kind != graph_.vertices[kept].kind)
      return;
    for (const std::size_t each : std::exchange(graph_.vertices[gone].bonds, {})) {
      if (graph_.bonds[each].other(gone) == kept) {
        lost_bonds_[each] = true;
        std::erase(graph_.vertices[kept].bonds, each);
      } else {
        move_end(each, gone, kept);
        graph_.vertices[kept].bonds.push_back(each);
      }
    }
  }

  /// Turns each bond on the main path that points back, unless something beyond it forbids that.
  void point_from_source() {
    const auto& elements = generalised_.elements;
    const auto source = std::ranges::find_if(elements, &Element::is_source);
    // A linkage's bonds point from its coordinates to its bodies, whatever pushes those.
    if (source == elements.end() || std::ranges::any_of(elements, [&](const Element& each) {
          return each.law == Law::Transformer && !each.role.empty() && each.value.has(changing);
        }))
      return;
    auto at = static_cast<std::size_t>(source - elements.begin());
    for (const std::size_t bond : bonds::main_path(graph_, at)) {
      const std::size_t next = graph_.bonds[bond].other(at);
      if (graph_.bonds[bond].from != at && graph_.vertices[at].is_junction()) {
        if (const auto change = spread({{{bond, turn_at(graph_.vertices[at])}}}, bond, next))
          apply(*change);
      }
      at = next;
    }
  }

  /// Drops the vertices that have no bonds left, and numbers the rest afresh.
  void compact() {
    BondStructure result;
    std::vector<Element> elements;
    std::vector<std::size_t> bond_numbers;
    std::vector<std::size_t> vertex_numbers;
    for (std::size_t bond = 0; bond < graph_.bonds.size(); ++bond) {
      bond_numbers.push_back(result.graph.bonds.size());
      if (!lost_bonds_[bond]) result.graph.bonds.push_back(graph_.bonds[bond]);
    }
    for (std::size_t k = 0; k < graph_.vertices.size(); ++k) {
      vertex_numbers.push_back(result.graph.vertices.size());
      if (graph_.vertices[k].bonds.empty()) continue;
      for (std::size_t& bond : result.graph.vertices.emplace_back(graph_.vertices[k]).bonds)
        bond = bond_numbers[bond];
      result.domains.push_back(structure_.domains[k]);
      if (graph_.vertices[k].is_junction()) continue;
      for (auto& lead : result.leads.emplace_back(structure_.leads[k]))
        lead.bond = bond_numbers[lead.bond];
      elements.push_back(std::move(generalised_.elements[k]));
    }
    for (bonds::Bond& bond : result.graph.bonds)
      bond = {vertex_numbers[bond.from], vertex_numbers[bond.to]};
    generalised_.elements = std::move(elements);
    structure_ = std::move(result);
  }

  GeneralisedNetwork& generalised_;
  BondStructure& structure_;
  bonds::BondGraph& graph_;
  std::vector<bool> lost_bonds_;
};

void drop_reactions(GeneralisedNetwork& generalised) {
  const Network& network = generalised.network;
  for (std::size_t k = generalised.elements.size(); k-- > 0;) {
    const Element& source = generalised.elements[k];
    if (source.law != Law::AcrossSource || source.part == absent ||
        !network.type(source.part).is(Behaviour::Constraint) || !source.value.is(0) ||
        std::max(source.ports[0].a, source.ports[0].b) < network.node_names.size())
      continue;
    if (std::ranges::none_of(generalised.elements, [&](const Element& each) {
          return each.part == source.part && each.value.has(changing);
        }))
      take_out(generalised, k, true);
  }
}

bool is_unit_link(const Network& network, const Element& element) {
  if (element.law != Law::Transformer || element.ports[0].domain != element.ports[1].domain)
    return false;
  const bool added =
      network.graph ? network.graph->element(element.name) == nullptr : !element.role.empty();
  return added && (element.value.is(1) || element.value.is(-1));
}

}  // namespace

std::set<std::size_t> find_plain_links(GeneralisedNetwork& generalised) {
  drop_reactions(generalised);
  std::set<std::size_t> links;
  for (std::size_t k = 0; k < generalised.elements.size(); ++k) {
    if (is_unit_link(generalised.network, generalised.elements[k])) links.insert(k);
  }
  if (links.empty()) return links;
  std::vector<Place> others = generalised.places();
  std::erase_if(others, [&](Place place) { return links.contains(place.element); });
  const Paths paths(generalised, others);
  auto read = generalised.signals_read();
  Values elsewhere;
  for (const std::size_t k : links) {
    elsewhere[generalised.elements[k].energy] = generalised.algebra.zero;
    for (const Terminals& ends : generalised.elements[k].ports) {
      if (!read.contains(ends.across)) continue;
      const Sym across =
          paths(ends.a, ends.b, [&](Place each) { return generalised.at(each).across; });
      if (across) elsewhere[ends.across] = across;
    }
  }
  generalised.restate(elsewhere);
  read = generalised.signals_read();
  std::erase_if(links, [&](std::size_t k) {
    return std::ranges::any_of(generalised.elements[k].ports, [&](const Terminals& ends) {
      return read.contains(ends.across) || read.contains(ends.through);
    });
  });
  return links;
}

void simplify(GeneralisedNetwork& generalised, const std::set<std::size_t>& links,
              BondStructure& structure) {
  Simplifier(generalised, structure).run(links);
}

}  // namespace galvo::conversion
