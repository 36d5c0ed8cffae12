#include "studies/written_totals.hpp"

#include <algorithm>

#include "expr/rewrite.hpp"

namespace galvo {
namespace {

/// In halves, so that a large model's is not deep.
Expr balanced_sum(Pool& pool, std::span<const Expr> terms) {
  if (terms.size() < 2) return terms.empty() ? pool.constant(0) : terms.front();
  const Expr first = balanced_sum(pool, terms.first(terms.size() / 2));
  return first + balanced_sum(pool, terms.subspan(terms.size() / 2));
}

/// Of the stored energy, or else of the rate of the total.
Expr sum_over_parts(Network& network, Signal::Type total) {
  std::vector<Expr> terms;
  for (PartId part = 0; part < network.part_count(); ++part) {
    const ComponentType& type = network.type(part);
    if (!type.has_power()) continue;
    if (total != Signal::Type::TotalSupplied) {
      const bool stored = total == Signal::Type::TotalStored;
      terms.push_back(network.read({stored ? Signal::Type::Stored : Signal::Type::Loss, part}));
    } else if (type.is_source() || type.is(Behaviour::Amplifier) || type.is(Behaviour::Load)) {
      terms.push_back(-network.read({Signal::Type::Power, part, absent}));
    }
  }
  return balanced_sum(network.pool, terms);
}

}  // namespace

bool probes_read_totals(const Network& network) {
  Pool pool = network.pool;
  std::vector<Expr> formulas;
  formulas.reserve(network.probes.size());
  for (const Probe& probe : network.probes) formulas.push_back(pool[probe.expression]);
  return std::ranges::any_of(nodes_of(formulas), [&](Expr node) {
    return node.is(Kind::Input) && network.signals[node.index()].type >= Signal::Type::TotalStored;
  });
}

void write_out_totals(Network& network, bool integrals) {
  Pool& pool = network.pool;
  for (Probe& probe : network.probes) {
    probe.expression =
        substitute(pool[probe.expression], uses(Kind::Input), [&](Expr input) {
          const Signal::Type type = network.signals[input.index()].type;
          if (type == Signal::Type::TotalStored) return sum_over_parts(network, type);
          if (type < Signal::Type::TotalStored || !integrals) return Expr();
          return apply(Op::Integral, sum_over_parts(network, type), pool.constant(0));
        }).id();
  }
}

}  // namespace galvo
