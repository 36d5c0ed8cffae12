#include "symbolic/coordinate_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "lagrangian/element_equations.hpp"
#include "model/bondgraph/graph_names.hpp"
#include "symbolic/calculus.hpp"

namespace galvo::symbolic {
namespace {

/// What a variable of a port is, before the name of its part.
std::string meaning_of(Domain domain, Variable variable) {
  const std::string_view name = quantity(domain, variable).name;
  if (variable == Variable::Through)
    return fmt::format("the {} round the loop that closes through", name);
  if (variable == Variable::AcrossIntegral)
    return fmt::format("the {} {}", name,
                       quantity(domain, variable).dimension == si::weber ? "linkage of" : "across");
  // The integral of a force is a momentum only for a mass.
  if (!has_position(domain)) return fmt::format("the {} through", name);
  return is_angle(domain) ? "the angular impulse through" : "the impulse through";
}

}  // namespace

CoordinateChoice::CoordinateChoice(SymbolTable& symbol_table, const std::vector<PartTerms>& parts,
                                   Formulation formulation, Lagrangian& model)
    : symbol_table_(symbol_table),
      network_(symbol_table.network()),
      model_(model),
      charges_(formulation == Formulation::Charge || formulation == Formulation::Minimal),
      fluxes_(formulation == Formulation::Flux || formulation == Formulation::MinimalFlux),
      nodes_(network_.node_names.size(), model.algebra->zero) {
  find_edges(parts);
  plant_tree();
  for (const Domains domains : {circuit_domains, mechanical}) {
    if (domains == mechanical || !fluxes_) add_nodes(domains);
    for (Edge& edge : edges_) {
      if ((only(edge.domain) & domains) != 0) add_edge_symbols(edge);
    }
  }
  if (fluxes_) add_loops();
  rank_coordinates();
}

void CoordinateChoice::find_edges(const std::vector<PartTerms>& parts) {
  const auto& written = symbol_table_.formulas().parts;
  std::vector<bool> linked(parts.size());
  std::vector<bool> read(parts.size());
  for (PartId part = 0; part < parts.size(); ++part) {
    for (std::size_t k = 0; k < written[part].ports.size(); ++k) {
      if (written[part].ports[k].linked) linked[written[part].terminals[2 * k]] = true;
    }
    for (const std::uint32_t input : parts[part].inputs()) {
      const Signal signal = network_.signals[input];
      if (signal.type == Signal::Type::Through || signal.type == Signal::Type::Power)
        read[signal.a] = true;
    }
  }
  // A port that is another part's has no edge of its own.
  const auto borrowed = [&](PartId part, std::size_t k) {
    const auto& branches = written[part].branches;
    if (written[part].ports[k].linked) return written[part].terminals[2 * k];
    return branches.empty() || branches[k] == absent || linked[branches[k]] ? absent : branches[k];
  };
  edge_of_.resize(parts.size());
  for (PartId part = 0; part < parts.size(); ++part) {
    const Energies& energies = parts[part].energies();
    for (std::uint32_t k = 0; k < written[part].ports.size(); ++k) {
      edge_of_[part].push_back(edges_.size());
      if (borrowed(part, k) != absent) continue;
      Edge edge{part, k, written[part].terminals[2 * std::size_t{k}],
                written[part].terminals[2 * std::size_t{k} + 1], written[part].ports[k].domain};
      const bool output = energies.relation && k + 1 == written[part].ports.size();
      edge.in_charge = parts[part].in_charge(k) || linked[part] || (output && among_charges(edge));
      const bool circuit = !has_position(edge.domain);
      // Among node fluxes, a part needs its own if it stores it, or if its current could depend on
      // itself.
      const bool stores =
          circuit && ((energies.potential && k == 0 && network_.type(part).ports.size() == 1) ||
                      energies.incomplete);
      const bool feeds_back = read[part] && !parts[part].inputs().empty();
      edge.attached =
          !edge.in_charge && !(circuit && fluxes_) && (among_charges(edge) || stores || feeds_back);
      edge.own_flux = edge.attached || (circuit && fluxes_);
      edges_.push_back(edge);
    }
  }
  for (PartId part = 0; part < parts.size(); ++part) {
    for (std::size_t k = 0; k < edge_of_[part].size(); ++k) {
      if (const PartId owner = borrowed(part, k); owner != absent)
        edge_of_[part][k] = edge_of_[owner][0];
    }
  }
}

/// Sources of voltage and then the branches to ground go in the tree. Its loops are then the meshes
/// of a ladder, and its fluxes those of the nodes.
void CoordinateChoice::plant_tree() {
  const Elements forms(network_);
  for (std::size_t k = 0; k < edges_.size(); ++k) {
    if (!has_position(edges_[k].domain)) circuit_.push_back(k);
  }
  std::ranges::stable_sort(circuit_, {}, [&](std::size_t k) {
    const Edge& edge = edges_[k];
    const bool derived = network_.type(edge.part).wiring == Wiring::Derived;
    Tie tie = derived || network_.type(edge.part).is(Behaviour::Branch)
                  ? Tie::Coupled
                  : forms.tie({edge.part, edge.port});
    if (forms[edge.part].ideal_output && edge.port == 1) tie = Tie::Rigid;
    return std::tuple{tie != Tie::Rigid, tie == Tie::Open, edge.a != ground && edge.b != ground,
                      tie};
  });
  std::vector<SpanningTree::Edge> ends;
  ends.reserve(circuit_.size());
  for (const std::size_t k : circuit_) ends.emplace_back(edges_[k].a, edges_[k].b);
  tree_ = SpanningTree(network_.node_names.size(), ends);
}

void CoordinateChoice::add_nodes(Domains domains) {
  for (NodeId node = 1; node < nodes_.size(); ++node) {
    const Domain domain = network_.domains[node];
    if ((only(domain) & domains) == 0) continue;
    const std::string name(network_.node_names[node]);
    const Quantity across = quantity(domain, Variable::Across);
    const std::string head(quantity(domain, Variable::AcrossIntegral).letter);
    const Quantity what = quantity(domain, Variable::AcrossIntegral);
    Sym start = symbol_table_.start_of(node, Role::Position);
    if (!start || !start.is(0)) {
      const auto own = network_.graph ? network_.graph->of_node(name, true) : std::nullopt;
      start = own ? symbol_table_.constant(std::string(own->letter), own->subscript + ",0", start,
                                           std::string(own->unit), "the start of " + own->meaning)
                  : symbol_table_.constant(head, name + ",0", start, std::string(what.unit),
                                           "where " + quote(name) + " starts");
    }
    if (std::ranges::binary_search(network_.references, node)) {
      nodes_[node] = start;
      continue;
    }
    if (!has_position(domain) && charges_) {
      model_.multipliers.push_back(
          nodes_[node] = symbol_table_.add(
              {.nature = Nature::Multiplier,
               .name = {fmt::format("{}({})", across.signal, name), std::string(across.letter),
                        name},
               .unit = std::string(across.unit),
               .meaning =
                   fmt::format("the {} of node {}, which enforces Kirchhoff's current law there",
                               across.name, quote(name))}));
      model_.signals[nodes_[node]] = {Signal::Type::Across, node};
      continue;
    }
    const bool declared = std::ranges::count(network_.coordinates, node) > 0;
    const Sym z = nodes_[node] = symbol_table_.add(
        {.nature = Nature::Coordinate,
         .name = declared ? Name{name} : Name{fmt::format("{}({})", what.signal, name), head, name},
         .unit = std::string(what.unit),
         .meaning = !has_position(domain)
                        ? fmt::format("the {} of node {}, whose rate is its {}", what.name,
                                      quote(name), across.name)
                        : fmt::format("the {} of {} {}", what.name,
                                      declared ? "coordinate" : "node", quote(name))});
    model_.coordinates.push_back(z);
    model_.signals[z] = {Signal::Type::AcrossIntegral, node};
    model_.signals[z.at_order(rate_order)] = {Signal::Type::Across, node};
    model_.starts[z] = start;
    if (has_position(domain)) model_.nodes.push_back(z);
  }
}

Sym CoordinateChoice::add_variable(const Edge& edge, Variable variable, Nature nature,
                                   bool listed) {
  if (!listed) return model_.algebra->add_symbol({.nature = nature});
  const Quantity what = quantity(edge.domain, variable);
  const auto& ports = symbol_table_.formulas().parts[edge.part].ports;
  const bool twin = std::ranges::count_if(ports, [&](PortUse port) {
                      return variable_read_by(what.signal, port.domain).has_value();
                    }) > 1;
  std::string subject(network_.part_names[edge.part]);
  if (twin) subject += "," + std::to_string(edge.port + 1);
  const Sym z = symbol_table_.add(
      {.nature = nature,
       .name = {fmt::format("{}({})", what.signal, subject), std::string(what.letter), subject},
       .unit = std::string(what.unit),
       .meaning = fmt::format("{} {}{}", meaning_of(edge.domain, variable),
                              twin ? fmt::format("port {} of ", edge.port + 1) : "",
                              network_.describe(edge.part))});
  (nature == Nature::Coordinate ? model_.coordinates : model_.multipliers).push_back(z);
  return z;
}

void CoordinateChoice::add_edge_symbols(Edge& edge) {
  using enum Signal::Type;
  const bool has_charge = edge.in_charge || edge.attached;
  const Sym q = add_variable(edge, Variable::ThroughIntegral, Nature::Coordinate, has_charge);
  const Sym p = add_variable(edge, Variable::AcrossIntegral, Nature::Coordinate, edge.own_flux);
  edge.symbols = {p, q};
  model_.signals[q] = {ThroughIntegral, edge.part, edge.port};
  model_.signals[q.at_order(rate_order)] = {Through, edge.part, edge.port};
  model_.signals[p] = !has_position(edge.domain) ? Signal{Linkage, edge.part, edge.port}
                                                 : Signal{AcrossIntegral, edge.a, edge.b};
  model_.signals[p.at_order(rate_order)] = {Across, edge.a, edge.b};
  if (edge.own_flux && has_position(edge.domain))
    model_.starts[p] = substitute(displacement(edge.a, edge.b), model_.starts);
}

void CoordinateChoice::add_loops() {
  currents_.assign(edges_.size(), model_.algebra->zero);
  for (std::size_t link = 0; link < edges_.size(); ++link) {
    const auto place = std::ranges::find(circuit_, link);
    if (place == circuit_.end() || tree_.holds(static_cast<std::size_t>(place - circuit_.begin())))
      continue;
    const Edge& edge = edges_[link];
    const Sym current = add_variable(edge, Variable::Through, Nature::Multiplier, true);
    current.symbol().meaning += ", which enforces Kirchhoff's voltage law there";
    model_.signals[current] = {Signal::Type::Through, edge.part, edge.port};
    loops_.emplace_back(link, current);
    currents_[link] = current;
    for (const auto [step, forward] : tree_.path(edge.b, edge.a))
      currents_[circuit_[step]] += forward ? current : -current;
  }
}

/// Charges go before the fluxes that ports keep, the tree's first; fluxes go the other way round.
/// Of mechanical nodes, those that were named last go first.
void CoordinateChoice::rank_coordinates() {
  std::vector<std::size_t> order = circuit_;
  if (fluxes_) std::ranges::reverse(order);
  const auto add = [&](Sym z) {
    if (std::ranges::count(model_.coordinates, z) > 0 &&
        std::ranges::count(model_.expendable, z) == 0)
      model_.expendable.push_back(z);
  };
  for (const std::size_t k : order)
    add(fluxes_ ? edges_[k].symbols.flux : edges_[k].symbols.charge);
  for (const Edge& edge : edges_) {
    if (has_position(edge.domain)) add(edge.symbols.flux);
  }
  std::for_each(model_.nodes.rbegin(), model_.nodes.rend(), add);
  std::ranges::for_each(model_.coordinates, add);
}

std::vector<PartTerms::Port> CoordinateChoice::ports(PartId part) const {
  std::vector<PartTerms::Port> all;
  for (const std::size_t k : edge_of_[part]) all.push_back(edges_[k].symbols);
  return all;
}

Sym CoordinateChoice::across(NodeId a, NodeId b) const {
  if (has_position(network_.domains[a == ground ? b : a]) || !(charges_ || fluxes_))
    return rate(nodes_[a] - nodes_[b]);
  if (charges_) return nodes_[a] - nodes_[b];
  Sym sum = model_.algebra->zero;
  for (const auto [step, forward] : tree_.path(a, b))
    sum += (forward ? 1 : -1) * edges_[circuit_[step]].symbols.flux.at_order(rate_order);
  return sum;
}

Sym CoordinateChoice::displacement(NodeId a, NodeId b) const {
  const bool circuit = !has_position(network_.domains[a == ground ? b : a]);
  return circuit && (charges_ || fluxes_) ? integral(across(a, b)) : nodes_[a] - nodes_[b];
}

Sym CoordinateChoice::through(const Edge& edge) const {
  if (edge.in_charge || edge.attached) return edge.symbols.charge.at_order(rate_order);
  return edge.own_flux ? currents_[edge_of_[edge.part][edge.port]] : Sym();
}

Sym CoordinateChoice::place(PartId part, Sym e) const {
  for (const std::size_t k : edge_of_[part]) {
    const Edge& edge = edges_[k];
    if (!edge.own_flux && !among_charges(edge))
      e = replace(e, edge.symbols.flux, displacement(edge.a, edge.b));
  }
  return e;
}

void CoordinateChoice::join(Contribution& terms) const {
  for (const std::size_t k : edge_of_[terms.part]) {
    const Edge& edge = edges_[k];
    const auto [p, q] = edge.symbols;
    if (edge.part == terms.part) {
      if (edge.attached) terms.coupling += p * q.at_order(rate_order);
      if (edge.in_charge && !among_charges(edge)) terms.coupling += q * p.at_order(rate_order);
      if (edge.attached && !among_charges(edge)) terms.coupling += q * across(edge.a, edge.b);
    }
    if (!edge.own_flux && !among_charges(edge)) terms.restate(p, displacement(edge.a, edge.b));
  }
}

void CoordinateChoice::add_kirchhoff() const {
  const auto add = [&](Sym multiplier, Sym sum) {
    model_.parts.emplace_back(model_.algebra->zero).constraint =
        multiplier * (sum - model_.offset(sum));
  };
  for (NodeId node = 1; charges_ && node < nodes_.size(); ++node) {
    if (!nodes_[node].has(bit(Nature::Multiplier))) continue;
    Sym leaving = model_.algebra->zero;
    for (const Edge& edge : edges_)
      leaving += ((edge.a == node ? 1 : 0) - (edge.b == node ? 1 : 0)) * edge.symbols.charge;
    add(nodes_[node], leaving);
  }
  for (const auto& [link, current] : loops_) {
    Sym round = edges_[link].symbols.flux;
    for (const auto [step, forward] : tree_.path(edges_[link].b, edges_[link].a))
      round += (forward ? 1 : -1) * edges_[circuit_[step]].symbols.flux;
    add(current, round);
  }
}

}  // namespace galvo::symbolic
