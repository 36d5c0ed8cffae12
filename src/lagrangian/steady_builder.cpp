#include "lagrangian/steady_builder.hpp"

#include <cmath>

#include "expr/derivative.hpp"
#include "expr/timing.hpp"
#include "expr/value_trace.hpp"
#include "lagrangian/origin.hpp"

namespace galvo {
namespace {

constexpr Uses timed = uses(Kind::Time);

Facet facet_of(Expr variable) { return static_cast<Facet>(variable.index() % facets); }

}  // namespace

SteadyBuilder::SteadyBuilder(const Elements& elements, const Coordinates& basis,
                             Instances& instances, Lowering& lowering, DaeBuilder& builder)
    : network_(network_of(builder.dae)),
      elements_(elements),
      basis_(basis),
      instances_(instances),
      lowering_(lowering),
      builder_(builder),
      pool_(builder.pool),
      terms_(builder.dae.steady),
      held_(1 - pool_.symbol(Kind::Clock)),
      speeds_(terms_.speeds, pool_, network_.curves),
      accelerations_(terms_.accelerations, pool_, network_.curves),
      periodic_(terms_.periodic.map, pool_, network_.curves),
      controlled_(terms_.controlled.map, pool_, network_.curves),
      conditions_(terms_.conditions.map, pool_, network_.curves) {}

void SteadyBuilder::add_all(bool for_run) {
  for (PartId part = 0; part < network_.part_count(); ++part) {
    const ElementEquations& element = elements_[part];
    lowering_.set_owner(Unknown::Of::Part, part);
    if (element.ideal_output) {
      terms_.amplifiers.push_back({part,
                                   instances_.variable(part, element.invariant_of, Facet::Rate),
                                   instances_.variable(part, across_coordinate(1), Facet::Rate)});
    }
    if (network_.type(part).is_source() || !element.plain) add_support(part);
    if (for_run || element.plain) continue;
    add_periodic(part);
    add_conditions(part);
  }
  for (PartId part = 0; !terms_.periodic.parts.empty() && part < network_.part_count(); ++part) {
    if (network_.signature(part).inputs > 0) add_controlled(part);
  }
  const bool carried = std::ranges::any_of(terms_.supports, &SteadyTerms::Support::accelerates);
  for (PartId part = 0; part < network_.part_count(); ++part) {
    if (carried || !elements_[part].plain) add_momentum_rates(part, carried);
  }
  add_pins();
  std::ranges::sort(terms_.phases);
  terms_.phases.erase(std::ranges::unique(terms_.phases).begin(), terms_.phases.end());
}

Expr SteadyBuilder::added(PartId part, std::uint32_t coordinate) const {
  const auto found = added_.find({part, coordinate});
  return found == added_.end() ? pool_.constant(0) : found->second;
}

void SteadyBuilder::add_support(PartId part) {
  const ElementEquations& element = elements_[part];
  const bool constrains = element.coordinates.back().active;
  const bool imposes_velocity =
      network_.type(part).is_source() && network_.signature(part).inputs == 0 &&
      element.ties[0] == Tie::Rigid && has_position(network_.signature(part).ports[0].domain);
  if ((!constrains && !imposes_velocity) || std::ranges::binary_search(network_.redundant, part))
    return;
  const std::uint32_t z = constrains ? element.multiplier() : through_coordinate(0);
  const bool holonomic = static_cast<bool>(element.invariant);
  const Expr law =
      instances_.place(part, holonomic ? element.invariant : element.coordinates[z].equation);
  const Expr speed = holonomic ? steady_derivative(law, 1) : pool_.constant(0);
  const Expr acceleration = holonomic ? steady_derivative(law, 2) : steady_derivative(law, 1, 1);
  const Combination row = instances_.variable(part, z, Facet::Rate);
  if (row.empty()) return;  // a source of zero has been shorted
  SteadyTerms::Support support{.part = part,
                               .row = row.front().plus,
                               .holonomic = holonomic,
                               .separable = !speed.has(uses(Kind::Unknown)),
                               .accelerates = !acceleration.is(0)};
  if (!constrains) {
    // The law is the given velocity less the port's, or the other way round.
    const Expr own =
        pool_.symbol(Kind::Variable, variable_index(across_coordinate(0), Facet::Rate));
    const Expr equation = element.coordinates[z].equation;
    const Expr given = instances_.place(part, -equation / partial(equation, own),
                                        [&](Expr) { return pool_.constant(0); });
    support.velocity = builder_.at_start(given);
    support.nodes = network_.port(part, 0);
  }
  if (speed.is(0) && !support.accelerates && support.velocity == 0) return;
  terms_.supports.push_back(support);
  speeds_.add(row, lowering_.for_equation(speed));
  accelerations_.add(row, lowering_.for_equation(acceleration));
  builder_.equations.add(row, held_ * lowering_.for_equation(speed));
}

/// A coordinate's equation with the rate of its momentum written out, and no accelerations. Unlike
/// the momentum, this is the same at all times in a frame that turns or accelerates steadily.
Expr SteadyBuilder::in_accelerations(PartId part, std::uint32_t coordinate) {
  const auto& own = elements_[part].coordinates[coordinate];
  Expr sum = substitute(own.equation, uses(Kind::VariableRate, Kind::Clock), [&](Expr symbol) {
    return pool_.constant(symbol.is(Kind::Clock) ? 1 : 0);
  });
  if (!own.own_momentum) return instances_.place(part, sum);
  sum += partial(own.momentum, pool_.symbol(Kind::Time));
  for (const Expr variable : symbols_of(own.momentum, uses(Kind::Variable))) {
    if (facet_of(variable) != Facet::Displacement) continue;
    sum += partial(own.momentum, variable) *
           pool_.symbol(Kind::Variable, variable_index(variable.index() / facets, Facet::Rate));
  }
  return instances_.place(part, sum);
}

/// Judged at one arbitrary state, since terms such as cos^2 + sin^2 are not simplified.
bool SteadyBuilder::changes_with_time(Expr e) {
  const ValueTrace::Pause unwatched;
  const auto at_time = [&](double time) {
    return builder_.at_start(substitute(e, uses(Kind::Time, Kind::Unknown), [&](Expr symbol) {
      return pool_.constant(symbol.is(Kind::Time) ? time
                                                  : 0.6 + 0.3 * std::sin(7.3 * symbol.index()));
    }));
  };
  const double first = at_time(0);
  return std::ranges::any_of(std::array{1.3e-6, 1.7e-3, 0.37, 2.9}, [&](double time) {
    return !(std::abs(at_time(time) - first) <= 1e-9 * std::abs(first));
  });
}

void SteadyBuilder::add_momentum_rates(PartId part, bool carried) {
  const ElementEquations& element = elements_[part];
  lowering_.set_owner(Unknown::Of::Part, part);
  for (std::uint32_t z = 0; z < element.multiplier(); ++z) {
    if (!element.coordinates[z].own_momentum) continue;
    const Expr momentum = element.coordinates[z].momentum;
    Expr rate = pool_.constant(0);
    if (network_.type(part).wiring == Wiring::Derived && momentum.has(timed)) {
      const Expr placed = instances_.place(part, momentum);
      rate = held_ * (changes_with_time(in_accelerations(part, z))
                          ? steady_derivative(placed, 1, 1)
                          : partial(placed, pool_.symbol(Kind::Time)));
    }
    for (const Expr variable : symbols_of(momentum, uses(Kind::Variable))) {
      if (!carried || facet_of(variable) != Facet::Rate) continue;
      const Combination velocity =
          instances_.variable(part, variable.index() / facets, Facet::Rate);
      auto& unknown = carried_[velocity];
      if (unknown == 0) {
        unknown = add_auxiliary({Unknown::Of::Part, Unknown::Role::Rate, {}, {}, part});
        terms_.carried.push_back({unknown, velocity});
      }
      rate += instances_.place(part, partial(momentum, variable)) * builder_.value(unknown);
    }
    if (rate.is(0)) continue;
    added_[{part, z}] = rate;
    builder_.equations.add(instances_.variable(part, z, Facet::Rate), lowering_.for_equation(rate));
  }
}

std::uint32_t SteadyBuilder::add_auxiliary(const Unknown& meaning) {
  const std::uint32_t unknown = builder_.add_unknown(meaning);
  builder_.dae.equations.stamps.push_back({{unknown}, {unknown}, 1});
  return unknown;
}

void SteadyBuilder::add_pins() {
  for (const auto& [node, where] : network_.about) {
    const std::uint32_t force = add_auxiliary({Unknown::Of::Node, Unknown::Role::Variable,
                                               network_.domains[node], Variable::Through, node});
    terms_.pins.push_back({force, basis_.between(node, ground)});
    builder_.equations.add(terms_.pins.back().velocity, -builder_.value(force));
  }
}

void SteadyBuilder::add_periodic(PartId part) {
  const ElementEquations& element = elements_[part];
  std::vector<Expr> rows;
  for (std::uint32_t z = 0; z < element.coordinates.size(); ++z) {
    const auto& own = element.coordinates[z];
    if (!own.active || !(own.equation.has(timed) || own.momentum.has(timed))) continue;
    rows.push_back(in_accelerations(part, z));
    // The slopes of this row are the part's masses.
    Expr inertia = pool_.constant(0);
    for (const Expr variable : symbols_of(own.momentum, uses(Kind::Variable))) {
      if (facet_of(variable) == Facet::Rate) inertia += partial(own.momentum, variable) * variable;
    }
    rows.push_back(instances_.place(part, inertia));
  }
  for (auto [each, end] = signals_.equal_range(part); each != end; ++each)
    rows.push_back(each->second);
  // Waveforms stay as they are, so that they can be evaluated at any time.
  Rewriter without_memory(switching | calculus, [&](Expr node) {
    const Op op = node.op();
    const bool remembers = is_calculus(op) || op == Op::Latch;
    return remembers ? lowering_.for_equation(node) : Expr();
  });
  for (const Expr row : rows) {
    if (!find_periodic(row, network_.curves, terms_.phases)) continue;
    terms_.periodic.parts.push_back(part);
    periodic_.add({{static_cast<std::uint32_t>(terms_.periodic.parts.size())}},
                  without_memory(row));
  }
}

void SteadyBuilder::add_controlled(PartId part) {
  lowering_.set_owner(Unknown::Of::Part, part);
  for (std::uint32_t z = 0; z < elements_[part].coordinates.size(); ++z) {
    const auto& own = elements_[part].coordinates[z];
    if (!own.active) continue;
    const Expr row =
        substitute(own.equation, uses(Kind::VariableRate), [&](Expr) { return pool_.constant(0); });
    for (const Expr each : {row, own.momentum}) {
      if (!each.has(uses(Kind::Input))) continue;
      terms_.controlled.parts.push_back(part);
      controlled_.add({{static_cast<std::uint32_t>(terms_.controlled.parts.size())}},
                      lowering_.for_equation(instances_.place(part, each)));
    }
  }
}

void SteadyBuilder::add_conditions(PartId part) {
  if (network_.type(part).states.empty() || elements_[part].limit) return;
  // The outermost choices are the part's own, and those in their conditions are the user's.
  std::vector<Expr> open;
  for (const auto& coordinate : elements_[part].coordinates) {
    if (coordinate.active) open.push_back(coordinate.equation);
  }
  while (!open.empty()) {
    const Expr node = open.back();
    open.pop_back();
    const bool choice = node.op() == Op::Select;
    for (int k = choice ? 1 : 0; k < arity(node.op()); ++k) open.push_back(node[k]);
    if (!choice || !node[0].has(switching)) continue;
    terms_.conditions.parts.push_back(part);
    conditions_.add({{static_cast<std::uint32_t>(terms_.conditions.parts.size())}},
                    lowering_.for_equation(instances_.place(part, node[0])));
  }
}

}  // namespace galvo
