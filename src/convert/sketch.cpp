#include "convert/sketch.hpp"

#include <algorithm>
#include <map>

#include "symbolic/calculus.hpp"

namespace galvo::conversion {

using namespace symbolic;

Variable Element::to() const {
  using enum Variable;
  if (law == Law::AcrossStore) return from == Across ? ThroughIntegral : Across;
  if (law == Law::ThroughStore) return from == Through ? AcrossIntegral : Through;
  return from == Across ? Through : Across;
}

Sketch::Sketch(Glossary& names)
    : glossary(names),
      algebra(names.algebra()),
      network(names.network()),
      totals{signal_symbol(), signal_symbol(), signal_symbol()},
      stretch(algebra.one) {
  for (NodeId node = 0; node < network.node_names.size(); ++node)
    nodes.emplace_back(network.node_names[node]);
}

std::vector<Place> Sketch::places() const {
  std::vector<Place> all;
  for (std::size_t k = 0; k < elements.size(); ++k) {
    for (std::size_t port = 0; port < elements[k].ports.size(); ++port) all.push_back({k, port});
  }
  return all;
}

NodeId Sketch::add_node(const std::string& stem) {
  int count = 1;
  while (std::ranges::count(nodes, stem + std::to_string(count)) > 0) ++count;
  nodes.push_back(stem + std::to_string(count));
  return static_cast<NodeId>(nodes.size() - 1);
}

Sym Sketch::signal_symbol() const { return algebra.add_symbol({.nature = Nature::Coordinate}); }

Terminals Sketch::terminals(NodeId a, NodeId b, Domain domain) const {
  return {a, b, domain, signal_symbol(), signal_symbol()};
}

std::size_t Sketch::add(Element element) {
  const auto taken = [&] {
    return network.part_names.find(element.name) ||
           std::ranges::count(elements, element.name, &Element::name) > 0;
  };
  const std::string stem = element.name;
  for (int count = 2; !element.role.empty() && taken(); ++count)
    element.name = stem + std::to_string(count);
  element.content = signal_symbol();
  element.energy = signal_symbol();
  element.gain = algebra.one;
  if (!element.gap) element.gap = algebra.zero;
  elements.push_back(std::move(element));
  return elements.size() - 1;
}

void Sketch::apply(const std::function<Sym(Sym)>& change) {
  const auto visit = [&](Sym& e) {
    if (e) e = change(e);
  };
  for (Element& element : elements) {
    visit(element.value);
    if (element.original) std::ranges::for_each(*element.original, visit);
  }
  std::ranges::for_each(probes, visit);
}

void Sketch::restate(const Values& values) {
  const std::function<Sym(Sym)> change = [&](Sym e) {
    return rewrite(e, [&](Sym node) {
      if (!node.has(variables)) return node;
      if (node.is(Function::Integral)) return integral(change(node[0]));
      const auto found = node.is(Shape::Symbol) ? values.find(node.at_order(0)) : values.end();
      return found == values.end() ? Sym() : replace(node, found->first, found->second);
    });
  };
  apply(change);
}

Sym Sketch::path(NodeId a, NodeId b, const std::vector<Place>& over,
                 const std::function<Sym(Place)>& across) const {
  std::map<NodeId, std::pair<NodeId, Place>> reached = {{a, {a, {}}}};
  std::vector<NodeId> open = {a};
  for (std::size_t next = 0; next < open.size() && !reached.contains(b); ++next) {
    for (const Place place : over) {
      const Terminals& ends = at(place);
      if (ends.a != open[next] && ends.b != open[next]) continue;
      const NodeId other = ends.a == open[next] ? ends.b : ends.a;
      if (reached.emplace(other, std::pair{open[next], place}).second) open.push_back(other);
    }
  }
  if (!reached.contains(b)) return {};
  Sym sum = algebra.zero;
  for (NodeId node = b; node != a; node = reached.at(node).first) {
    const Place place = reached.at(node).second;
    sum += (at(place).b == node ? 1 : -1) * across(place);
  }
  return sum;
}

void Sketch::refuse(PartId part, const std::string& why, const std::string& help) const {
  throw InputError({network.sources.diagnostic(Severity::Error, network.span(part),
                                               network.describe(part) + " " + why, help)});
}

void Sketch::note(PartId part, std::string message, std::string help) {
  diagnostics.push_back(network.sources.diagnostic(Severity::Note,
                                                   part == absent ? Span{} : network.span(part),
                                                   std::move(message), std::move(help)));
}

}  // namespace galvo::conversion
