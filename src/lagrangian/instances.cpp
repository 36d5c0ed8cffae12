#include "lagrangian/instances.hpp"

#include <algorithm>

#include "expr/rewrite.hpp"
#include "expr/value_trace.hpp"
#include "lagrangian/origin.hpp"

namespace galvo {
namespace {

std::uint64_t key(std::uint32_t a, std::uint32_t b) { return std::uint64_t{a} << 32U | b; }

/// The unknown that is added to a source's value.
std::uint32_t input_of(const Dae& dae, PartId source) {
  std::uint32_t unknown = dae.input;
  while (dae.unknowns[unknown].subject != source) ++unknown;
  return unknown;
}

/// Visits the variables of a form that are unknowns of the part's own, in their order.
template <class Visit>
void for_each_own(PartId part, const ElementEquations& element, const Signature& signature,
                  const Coordinates& basis, const Visit& visit) {
  for (std::uint32_t z = 0; z < element.coordinates.size(); ++z) {
    if (!element.coordinates[z].active) continue;
    const bool own_rate =
        z == element.multiplier() ||
        (z % 2 == 1 && !signature.ports[z / 2].linked && basis.through({part, z / 2}) == nullptr);
    if (own_rate) visit(z, Facet::Rate);
    if (element.coordinates[z].own_momentum) visit(z, Facet::Momentum);
  }
}

}  // namespace

Instances::Instances(const Elements& elements, const Coordinates& basis,
                     const NodeCollapsing& collapsing, DaeBuilder& builder)
    : network_(network_of(builder.dae)),
      elements_(elements),
      basis_(basis),
      collapsing_(collapsing),
      builder_(builder),
      pool_(builder.pool) {
  first_unknowns_.reserve(network_.parts.size());
  for (PartId part = 0; part < network_.part_count(); ++part) {
    const Signature& signature = network_.signature(part);
    first_unknowns_.push_back(static_cast<std::uint32_t>(builder.dae.size()));
    for_each_own(part, elements[part], signature, basis, [&](std::uint32_t z, Facet facet) {
      const Variable momentum = z % 2 == 1 ? Variable::AcrossIntegral : Variable::ThroughIntegral;
      const bool multiplier = z == elements[part].multiplier();
      // The multiplier of a source of charge is its voltage.
      const Variable rate = multiplier && elements[part].coordinates[through_coordinate(0)].active
                                ? Variable::Across
                                : Variable::Through;
      builder.add_unknown(
          multiplier && signature.type->wiring == Wiring::Derived
              ? Unknown{Unknown::Of::Part, Unknown::Role::Reaction, {}, {}, part}
              : meaning(part, multiplier ? 0 : z / 2, facet == Facet::Rate ? rate : momentum));
    });
    for (std::uint32_t port = 0; port < signature.ports.size(); ++port) {
      if (signature.ports[port].linked)
        links_.emplace(network_.port(part, port).first, Branch{part, port});
    }
  }
}

Unknown Instances::meaning(PartId part, std::size_t port, Variable variable) const {
  return {Unknown::Of::Part, Unknown::Role::Variable, network_.signature(part).ports[port].domain,
          variable, part};
}

std::uint32_t Instances::own_unknown(PartId part, std::uint32_t coordinate, Facet facet) const {
  std::uint32_t next = first_unknowns_[part];
  std::uint32_t found = 0;
  for_each_own(part, elements_[part], network_.signature(part), basis_,
               [&](std::uint32_t z, Facet each) {
                 if (z == coordinate && each == facet) found = next;
                 ++next;
               });
  return found;
}

std::uint32_t Instances::gap(NodeId a, NodeId b, Unknown meaning) {
  auto& state = gaps_[key(a, b)];
  if (state == 0) {
    state = builder_.add_state(meaning, basis_.between(a, b),
                               traced(Op::Sub, network_.position(a), network_.position(b)));
    builder_.dae.gaps.push_back({state, a, b});
  }
  return state;
}

std::uint32_t Instances::displacement(PartId part, std::uint32_t coordinate) {
  const std::size_t port = coordinate / 2;
  const bool across = coordinate % 2 == 0;
  const Unknown what =
      meaning(part, port, across ? Variable::AcrossIntegral : Variable::ThroughIntegral);
  // Mechanical parts between the same nodes share a displacement; a flux starts where its part
  // says.
  if (across && has_position(what.domain)) {
    return gap(network_.port(part, port).first, network_.port(part, port).second, what);
  }
  auto& state = displacements_[key(part, coordinate)];
  if (state == 0) state = builder_.add_state(what, variable(part, coordinate, Facet::Rate), 0);
  return state;
}

void Instances::variable(PartId part, std::uint32_t index, Combination& out) {
  const std::uint32_t z = index / facets;
  const auto facet = static_cast<Facet>(index % facets);
  if (z == elements_[part].multiplier() || facet == Facet::Momentum)
    return out.assign(1, {own_unknown(part, z, facet)});
  if (network_.signature(part).ports[z / 2].linked)
    return variable(network_.port(part, z / 2).first, variable_index(z % 2, facet), out);
  if (facet == Facet::Displacement) return out.assign(1, {displacement(part, z)});
  if (z % 2 == 0) return basis_.across({part, z / 2}, out);
  if (const Combination* loops = basis_.through({part, z / 2})) {
    out = *loops;
  } else {
    out.assign(1, {own_unknown(part, z, facet)});
  }
}

Combination Instances::variable(PartId part, std::uint32_t coordinate, Facet facet) {
  Combination result;
  variable(part, variable_index(coordinate, facet), result);
  return result;
}

Expr Instances::place(PartId part, Expr e, const std::function<Expr(Expr)>& fixed) {
  const auto numbers = network_.numbers_of(part);
  return substitute(
      e, uses(Kind::Slot, Kind::Input, Kind::Variable, Kind::VariableRate, Kind::Mode),
      [&](Expr symbol) {
        const std::uint32_t k = symbol.index();
        if (symbol.is(Kind::Slot)) return pool_.constant(numbers[k]);
        if (symbol.is(Kind::Mode)) return pool_.symbol(Kind::Mode, first_mode(part) + k);
        if (symbol.is(Kind::Input)) {
          if (k == network_.signature(part).inputs)
            return builder_.value(input_of(builder_.dae, part));
          return signal(network_.signals[network_.inputs[network_.parts[part].inputs + k]]);
        }
        if (const Expr other = fixed ? fixed(symbol) : Expr()) return other;
        Combination sum;
        variable(part, k, sum);
        return builder_.value(sum, symbol.is(Kind::Variable) ? Kind::Unknown : Kind::UnknownRate);
      });
}

Expr Instances::place_signals(Expr e) {
  return substitute(e, uses(Kind::Input),
                    [&](Expr input) { return signal(network_.signals[input.index()]); });
}

std::uint32_t Instances::first_mode(PartId part) {
  const auto [place, added] = first_modes_.emplace(part, builder_.dae.modes);
  if (added) builder_.dae.modes += Complementarity::Modes;
  return place->second;
}

/// What a source that has been collapsed adds to the node.
Expr Instances::imposed(NodeId node) {
  const auto found = collapsing_.unloaded.find(node);
  if (found == collapsing_.unloaded.end()) return pool_.constant(0);
  const PartId source = found->second;
  // The equation is the source's value, less what is across it.
  const Expr value = place(source, elements_[source].coordinates[through_coordinate(0)].equation,
                           [&](Expr) { return pool_.constant(0); });
  return network_.port(source, 0).first == node ? value : -value;
}

Expr Instances::random_force(PartId part, std::uint32_t coordinate) {
  const ElementEquations& element = elements_[part];
  if (!noisy_ || (element.dissipation.is(0) && element.noise.empty())) return pool_.constant(0);
  auto& unknown = random_forces_[{part, coordinate}];
  if (unknown == 0) unknown = builder_.add_unknown({.of = Unknown::Of::Part, .subject = part});
  return builder_.value(unknown);
}

/// The work that its random forces take in. The loss of a limit is read at its port, and has that.
Expr Instances::random_power(PartId part) {
  const ElementEquations& element = elements_[part];
  Expr sum = pool_.constant(0);
  for (std::uint32_t z = 0; noisy_ && !element.limit && z < element.multiplier(); ++z) {
    if (element.coordinates[z].active)
      sum += builder_.value(variable(part, z, Facet::Rate)) * random_force(part, z);
  }
  return sum;
}

Expr Instances::through(PartId part, std::uint32_t port) {
  if (port == absent)
    return builder_.value(variable(part, elements_[part].multiplier(), Facet::Rate));
  if (auto [share, end] = network_.shares.equal_range(part);
      share != end && !elements_[part].coordinates[through_coordinate(port)].active) {
    Expr sum = pool_.constant(0);
    for (; share != end; ++share) sum += through(share->second.first, share->second.second);
    return sum;
  }
  const Expr equation = elements_[part].coordinates[across_coordinate(port)].equation;
  // A part that reads signals gets an unknown, since those signals may lead back to it.
  const Expr noise = random_force(part, across_coordinate(port));
  if (!equation.has(uses(Kind::VariableRate, Kind::Input))) return place(part, equation) + noise;
  auto& unknown = reading_unknowns_[key(part, port)];
  if (unknown == 0) {
    Unknown what = meaning(part, port, Variable::Through);
    what.watched_only = probing_ && equation.has(uses(Kind::VariableRate));
    unknown = builder_.add_unknown(what);
    readings_.push_back({part, port, unknown});
  }
  return builder_.value(unknown) + noise;
}

Expr Instances::through_integral(PartId part, std::uint32_t port) {
  const ElementEquations& element = elements_[part];
  const std::uint32_t z = across_coordinate(port);
  if (element.coordinates[z + 1].active)
    return builder_.value(variable(part, z + 1, Facet::Displacement));
  if (const auto& own = element.coordinates[z]; !own.momentum.is(0) && !own.linkage.is(0))
    return place(part, own.linkage);
  return apply(Op::Integral, through(part, port), pool_.constant(0));
}

Expr Instances::linkage(PartId part, std::uint32_t port) {
  const std::uint32_t z = through_coordinate(port);
  const ElementEquations::Coordinate& own = elements_[part].coordinates[z];
  if (!own.active || own.linkage.is(0) ||
      (own.linkage.has(uses(Kind::Input)) && !own.own_momentum)) {
    return builder_.value(variable(part, across_coordinate(port), Facet::Displacement));
  }
  Expr total = own.own_momentum ? builder_.value(variable(part, z, Facet::Momentum))
                                : place(part, own.linkage);
  const auto [first, last] = links_.equal_range(part);
  for (auto link = first; link != last; ++link) {
    const Branch other = link->second;
    total += place(other.part,
                   elements_[other.part].coordinates[through_coordinate(other.port)].linkage);
  }
  return total;
}

Expr Instances::power(PartId part, std::uint32_t port) {
  // This is in the source's own value, which has already jumped when an impulse passes.
  if (network_.type(part).is_source() && !elements_[part].controlled)
    return -place(part, elements_[part].supplied);
  Expr total = pool_.constant(0);
  const auto& ports = network_.signature(part).ports;
  for (std::uint32_t k = 0; k < ports.size(); ++k) {
    if (ports[k].linked || (port != absent && port != k)) continue;
    const Expr across = builder_.value(variable(part, across_coordinate(k), Facet::Rate));
    total += across * through(part, k);
  }
  return total;
}

Expr Instances::named_signal(std::uint32_t k) {
  Expr& value = named_values_[k];
  if (value) return value;
  Dae& dae = builder_.dae;
  if (!network_.named[k].is_sampled()) {
    named_.push_back({k, builder_.add_unknown({}), 0});
    return value = builder_.value(named_.back().unknown);
  }
  named_.push_back({k, 0, static_cast<std::uint32_t>(dae.modes)});
  dae.modes += Sampler::Modes;
  return value = pool_.symbol(Kind::Mode, named_.back().mode + Sampler::Held);
}

Expr Instances::signal(const Signal& signal) {
  const auto [type, a, b] = signal;
  switch (type) {
    case Signal::Type::Across:
      return builder_.value(basis_.between(a, b)) + (imposed(a) - imposed(b));
    case Signal::Type::AcrossIntegral: {
      const NodeId node = a == ground ? b : a;
      if (a == b) return pool_.constant(0);
      return builder_.value(gap(a, b,
                                {Unknown::Of::Node, Unknown::Role::Variable, network_.domains[node],
                                 Variable::AcrossIntegral, node}));
    }
    case Signal::Type::Through: return through(a, b);
    case Signal::Type::ThroughIntegral: return through_integral(a, b);
    case Signal::Type::Linkage: return linkage(a, b);
    case Signal::Type::Power: return power(a, b);
    case Signal::Type::Point: throw std::logic_error("a body's place was not written out");
    case Signal::Type::Named:
    case Signal::Type::Previous: return named_signal(a);
    case Signal::Type::Stored:
    case Signal::Type::Loss: break;
    case Signal::Type::TotalStored: return pool_.symbol(Kind::Mode, total::stored);
    case Signal::Type::TotalDissipated: return pool_.symbol(Kind::Mode, total::dissipated);
    case Signal::Type::TotalSupplied: return pool_.symbol(Kind::Mode, total::supplied);
  }
  const bool loss = type == Signal::Type::Loss;
  if (std::ranges::find(storing_, a) != storing_.end()) {
    throw InputError({network_.sources.diagnostic(
        Severity::Error, network_.span(a),
        network_.describe(a) +
            (loss ? " depends on its own loss" : " depends on its own stored energy"),
        "write its law in its own variable instead")});
  }
  storing_.push_back(a);
  const Expr value = place(a, loss ? elements_[a].lost : elements_[a].stored);
  storing_.pop_back();
  return loss ? value + random_power(a) : value;
}

}  // namespace galvo
