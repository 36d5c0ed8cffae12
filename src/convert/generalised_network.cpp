#include "convert/generalised_network.hpp"

#include <algorithm>
#include <map>

#include "convert/tags.hpp"
#include "symbolic/calculus.hpp"

namespace galvo::conversion {

using namespace symbolic;

Variable Element::to() const {
  using enum Variable;
  if (law == Law::AcrossSource) return drive.integrated ? AcrossIntegral : Across;
  if (law == Law::ThroughSource) return drive.integrated ? ThroughIntegral : Through;
  if (law == Law::AcrossStore) return from == Across ? ThroughIntegral : Across;
  if (law == Law::ThroughStore) return from == Through ? AcrossIntegral : Through;
  return from == Across ? Through : Across;
}

Sym Element::setting(std::string_view key) const {
  const auto found = std::ranges::find(settings, key, &std::pair<std::string_view, Sym>::first);
  return found == settings.end() ? Sym() : found->second;
}

Sym with_integrand(Sym old, Sym integrand) {
  if (old->tag != whole_integral || !integrand.has(changing)) return integral(integrand);
  return integrand.algebra().call(Function::Integral, {integrand}, whole_integral);
}

GeneralisedNetwork::GeneralisedNetwork(SymbolTable& names)
    : symbol_table(names),
      algebra(names.algebra()),
      network(names.network()),
      totals{signal_symbol(), signal_symbol(), signal_symbol()},
      stretch(algebra.one),
      mover(signal_symbol()) {
  for (NodeId node = 0; node < network.node_names.size(); ++node)
    nodes.emplace_back(network.node_names[node]);
}

std::vector<Place> GeneralisedNetwork::places() const {
  std::vector<Place> all;
  for (std::size_t k = 0; k < elements.size(); ++k) {
    for (std::size_t port = 0; port < elements[k].ports.size(); ++port) all.push_back({k, port});
  }
  return all;
}

Sym GeneralisedNetwork::first_gap(NodeId a, NodeId b) const {
  const auto start = [&](NodeId node) {
    return node < positions.size() ? positions[node] : algebra.zero;
  };
  return start(a) - start(b);
}

NodeId GeneralisedNetwork::add_node(const std::string& stem) {
  int& count = node_counts_[stem];
  while (network.node_names.find(stem + std::to_string(++count))) {
  }
  nodes.push_back(stem + std::to_string(count));
  return static_cast<NodeId>(nodes.size() - 1);
}

Sym GeneralisedNetwork::signal_symbol() const {
  return algebra.add_symbol({.nature = Nature::Coordinate});
}

Terminals GeneralisedNetwork::terminals(NodeId a, NodeId b, Domain domain) const {
  return {a, b, domain, signal_symbol(), signal_symbol()};
}

std::size_t GeneralisedNetwork::add(Element element) {
  if (!element.role.empty()) {
    const std::string stem = element.name;
    int& count = part_counts_.emplace(stem, 1).first->second;
    // A piece may have the name of its own part.
    while (network.part_names.find(element.name).value_or(element.part) != element.part ||
           !added_names_.insert(element.name).second)
      element.name = stem + std::to_string(++count);
  }
  element.content = signal_symbol();
  element.energy = signal_symbol();
  if (!element.gap) element.gap = algebra.zero;
  elements.push_back(std::move(element));
  return elements.size() - 1;
}

void GeneralisedNetwork::apply(const std::function<Sym(Sym)>& change) {
  Values done;
  const auto visit = [&](Sym& e) {
    if (!e) return;
    Sym& known = done[e];
    e = known ? known : known = change(e);
  };
  for (Element& element : elements) {
    visit(element.value);
    for (auto& setting : element.settings) visit(setting.second);
    if (auto& original = element.original) std::ranges::for_each(*original, visit);
  }
  for (NamedFormula& each : named) visit(each.value);
  std::ranges::for_each(probes, visit);
}

std::unordered_set<Sym, Hash> GeneralisedNetwork::signals_read() {
  std::unordered_set<Sym, Hash> read;
  apply([&](Sym e) {
    for (const Sym each : symbols_in(e, variables)) read.insert(each.at_order(0));
    return e;
  });
  return read;
}

void GeneralisedNetwork::restate(const Values& values) {
  const std::function<Sym(Sym)> change = [&](Sym e) {
    return rewrite(e, [&](Sym node) {
      if (!node.has(variables)) return node;
      if (node.is(Function::Integral)) return with_integrand(node, change(node[0]));
      const auto found = node.is(Shape::Symbol) ? values.find(node.at_order(0)) : values.end();
      return found == values.end() ? Sym() : replace(node, found->first, found->second);
    });
  };
  apply(change);
}

void GeneralisedNetwork::refuse(PartId part, const std::string& why,
                                const std::string& help) const {
  throw InputError({network.sources.diagnostic(Severity::Error, network.span(part),
                                               network.describe(part) + " " + why, help)});
}

void GeneralisedNetwork::note(PartId part, std::string message, std::string help) {
  diagnostics.push_back(network.sources.diagnostic(Severity::Note,
                                                   part == absent ? Span{} : network.span(part),
                                                   std::move(message), std::move(help)));
}

void take_out(GeneralisedNetwork& generalised, std::size_t k, bool shorted) {
  const Element gone = generalised.elements[k];
  generalised.elements.erase(generalised.elements.begin() + static_cast<std::ptrdiff_t>(k));
  const Terminals& ends = gone.ports[0];
  const Sym zero = generalised.algebra.zero;
  const NodeId lost = std::max(ends.a, ends.b);
  Sym across = zero;
  Sym through = zero;
  if (!shorted) {
    const Sym path = Paths(generalised, generalised.places())(
        ends.a, ends.b, [&](Place each) { return generalised.at(each).across; });
    if (path) across = path;
  }
  for (const Place place :
       shorted&& ends.a != ends.b ? generalised.places() : std::vector<Place>()) {
    Terminals& other = generalised.at(place);
    const int leaving = (other.a == lost ? 1 : 0) - (other.b == lost ? 1 : 0);
    through += (lost == ends.a ? -leaving : leaving) * other.through;
    for (NodeId* node : {&other.a, &other.b})
      *node = *node == lost ? std::min(ends.a, ends.b) : *node;
  }
  const auto [given, start] = gone.start.value_or(std::pair{Variable::AcrossIntegral, zero});
  const Sym content = (given > Variable::Through ? start : content_at(gone, start)) +
                      integral(gone.holds_charge() ? through : across);
  generalised.restate({{ends.across, across},
                       {ends.through, through},
                       {gone.content, content},
                       {gone.energy, zero}});
}

Paths::Paths(const GeneralisedNetwork& generalised, const std::vector<Place>& over)
    : generalised_(generalised), at_(generalised.nodes.size()) {
  generalised.algebra.spend(over.size());
  for (const Place place : over) {
    for (const NodeId node : {generalised.at(place).a, generalised.at(place).b})
      at_[node].push_back(place);
  }
}

Sym Paths::operator()(NodeId a, NodeId b, const std::function<Sym(Place)>& across) const {
  // Ground may have a port for every other node, so it is the end to look for.
  const bool back = at_[a].size() > 64 && at_[a].size() > at_[b].size();
  if (back) std::swap(a, b);
  std::map<NodeId, std::pair<NodeId, Place>> reached = {{a, {a, {}}}};
  std::vector<NodeId> open = {a};
  for (std::size_t next = 0; next < open.size() && !reached.contains(b); ++next) {
    generalised_.algebra.spend(at_[open[next]].size());
    for (const Place place : at_[open[next]]) {
      const Terminals& ends = generalised_.at(place);
      const NodeId other = ends.a == open[next] ? ends.b : ends.a;
      if (reached.emplace(other, std::pair{open[next], place}).second) open.push_back(other);
    }
  }
  if (!reached.contains(b)) return {};
  std::vector<Sym> steps;
  for (NodeId node = b; node != a; node = reached.at(node).first) {
    const Place place = reached.at(node).second;
    steps.push_back(((generalised_.at(place).b == node) != back ? 1 : -1) * across(place));
  }
  return generalised_.algebra.sum(steps);
}

}  // namespace galvo::conversion
