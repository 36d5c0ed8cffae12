#include "model/geometry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "expr/derivative.hpp"
#include "expr/rewrite.hpp"

namespace galvo {

void PortFinder::restate(Attributes& attributes) {
  const Network& network = context_.network;
  for (std::size_t k = 0; k < attributes.size(); ++k) {
    const AttributeSpec& spec = layout_.types[part_]->attributes[k];
    if (!attributes[k] || spec.role < Role::Geometry) continue;
    attributes[k] = in_ports(attributes[k], spec.name == "angle");
    if ((spec.role == Role::Geometry || spec.name == "potential") &&
        attributes[k].has(uses(Kind::Rate))) {
      throw ParseError{
          {network.parts[part_].where, 1},
          fmt::format("the '{}' of {} cannot depend on a rate",
                      spec.need == Need::Internal ? "rotation" : spec.name,
                      quote(network.part_names[part_])),
          "write it in displacements; a term in rates is 'kinetic' or 'dissipation' in "
          "an <energy>"};
    }
  }
}

std::uint32_t PortFinder::port(PortUse use, std::uint32_t a, std::uint32_t b, PartId branch) {
  std::uint32_t k = 0;
  while (k < ports.size() && (ports[k].linked != use.linked || terminals[2 * std::size_t{k}] != a ||
                              terminals[2 * std::size_t{k} + 1] != b || branches[k] != branch))
    ++k;
  if (k < ports.size()) return k;
  ports.push_back(use);
  terminals.insert(terminals.end(), {a, b});
  branches.push_back(branch);
  return k;
}

Expr PortFinder::coordinate(const Signal& signal) {
  using enum Signal::Type;
  Pool& pool = context_.scratch;
  const Network& network = context_.network;
  const auto [type, a, b] = signal;
  if (type == Across || type == AcrossIntegral) {
    if (a == b) return pool.constant(0);
    return pool.symbol(type == Across ? Kind::Rate : Kind::Displacement,
                       2 * port({network.domains[a == ground ? b : a]}, a, b, absent));
  }
  if (type > Linkage || !layout_.types[a]->is(Behaviour::Branch)) return {};
  if (type == Linkage)
    return pool.symbol(Kind::Displacement,
                       2 * port({layout_.domain(network, a, 0)}, network.port(a, 0).first,
                                network.port(a, 0).second, a));
  return pool.symbol(type == Through ? Kind::Rate : Kind::Displacement,
                     2 * port({layout_.domain(network, a, 0), true}, a, 0, a) + 1);
}

/// A coordinate that nothing else decides is an angle if it is used as one.
void PortFinder::note_angle(Expr angle) {
  for (const Expr input : symbols_of(angle, uses(Kind::Input))) {
    const Signal signal = context_.network.signals[input.index()];
    const Expr share = partial(angle, input);
    if (signal.type == Signal::Type::AcrossIntegral && layout_.undecided.contains(signal.a) &&
        (share.is(1) || share.is(-1))) {
      context_.network.domains[signal.a] = domain_of_motion(true);
    }
  }
}

Expr PortFinder::in_ports(Expr e, bool is_angle) {
  if (is_angle) note_angle(e);
  for (const Expr node : nodes_of({e})) {
    if (node.op() == Op::Sin || node.op() == Op::Cos) note_angle(node[0]);
  }
  Pool& pool = context_.scratch;
  Rewriter rewrite(uses(Kind::Input) | calculus, [&](Expr node) -> Expr {
    if (node.is(Kind::Input)) return coordinate(context_.network.signals[node.index()]);
    if (node.op() != Op::Der) return is_calculus(node.op()) ? node : Expr();
    return differentiate(rewrite(node[0]), everything, [&](Expr leaf) {
      if (leaf.is(Kind::Displacement)) return pool.symbol(Kind::Rate, leaf.index());
      if (!leaf.is(Kind::Rate))
        return leaf.is(Kind::Time) ? pool.constant(1) : apply(Op::Der, leaf);
      throw ParseError{{context_.network.parts[part_].where, 1},
                       "an energy or a constraint cannot hold an acceleration",
                       "write it in displacements and their rates"};
    });
  });
  return rewrite(e);
}

}  // namespace galvo
