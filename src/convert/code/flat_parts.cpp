#include "convert/code/flat_parts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "convert/code/tidy.hpp"
#include "expr/derivative.hpp"

namespace galvo::conversion::code {

using enum Variable;

FlatParts::FlatParts(FlatModel& flat, std::vector<PartId> inputs)
    : flat_(flat),
      network_(flat.network),
      pool_(flat.pool),
      inputs_(std::move(inputs)),
      formulas_(flat, [this](Signal read) { return signal(read); }),
      elements_(network_.parts.size()) {}

const Formulas::Part& FlatParts::formula(PartId part) const {
  return network_.formulas->parts[part];
}

std::pair<NodeId, NodeId> FlatParts::ends(PartId part, std::uint32_t port) const {
  const auto& terminals = formula(part).terminals;
  return {terminals[2 * std::size_t{port}], terminals[2 * std::size_t{port} + 1]};
}

void FlatParts::add_all() {
  const auto for_each_part = [&](void (FlatParts::*step)(PartId)) {
    for (PartId part = 0; part < network_.part_count(); ++part) {
      if (!elements_[part].idle) (this->*step)(part);
    }
  };
  for_each_part(&FlatParts::read_attributes);
  for_each_part(&FlatParts::derive_element);
  for (PartId part = 0; part < network_.part_count(); ++part) {
    for (std::uint32_t port = 0; port < formula(part).ports.size(); ++port) {
      if (formula(part).ports[port].linked && !elements_[part].idle)
        links_.emplace(ends(part, port).first, Branch{part, port});
    }
  }
  for_each_part(&FlatParts::add_ports);
  for_each_part(&FlatParts::add_starts);
  for_each_part(&FlatParts::add_equations);
  for (const FlatLimit& each : flat_.limits) {
    if (each.law.kind == LimitKind::Contact) keep_slopes_inside(each);
  }
  for (const auto& [k, written] : bindings_) {
    const PartId part = flat_.variables[k].part;
    const Expr value = formulas_.lowered(written, std::string(network_.part_names[part]), part);
    flat_.variables[k].binding = value;
  }
  formulas_.bind_signals();
  if (network_.mechanism) add_assumptions();
  add_connections();
}

void FlatParts::add_ports(PartId part) {
  for (std::uint32_t port = 0; port < formula(part).ports.size(); ++port) {
    const auto [domain, linked] = formula(part).ports[port];
    const auto [a, b] = ends(part, port);
    // A port that a transistor does not need has both ends on one node.
    if (linked || (a == b && !network_.type(part).terminals.empty())) {
      for (const Variable which : port_variables) {
        if (!linked) port_values_[{part, port, which}] = pool_.constant(0);
      }
      continue;
    }
    const auto number = [&](Variable which) { return port_value(part, port, which).index(); };
    flat_.ports.push_back({part, port, domain, a, b, number(Across),
                           number(has_position(domain) ? AcrossIntegral : Across),
                           number(sums_integral(domain) ? ThroughIntegral : Through)});
  }
}

Expr FlatParts::node_start(NodeId node, Variable which) {
  const auto given = node_starts_.find({node, which});
  return given == node_starts_.end() || node == ground ? pool_.constant(0) : given->second;
}

Expr FlatParts::node_value(NodeId node, Variable which) {
  if (node == ground) return pool_.constant(0);
  Expr& value = node_values_[{node, which}];
  if (value) return value;
  const Quantity what = quantity(network_.domains[node], which);
  const std::string_view name = network_.node_names[node];
  const auto type = which == Across ? Signal::Type::Across : Signal::Type::AcrossIntegral;
  return value = flat_.symbol(
             formulas_.add({.name = fmt::format("{}_{}", what.symbol, name),
                            .unit = std::string(what.unit),
                            .meaning = fmt::format("the {} of node {}", what.name, quote(name)),
                            .node = node,
                            .quantity = which,
                            .start = node_start(node, which),
                            .reading = formulas_.reading({type, node})}));
}

Expr FlatParts::port_value(PartId part, std::uint32_t port, Variable which) {
  const auto [a, b] = ends(part, port);
  const auto [domain, linked] = formula(part).ports[port];
  if (linked) return port_value(a, 0, which);
  Expr& value = port_values_[{part, port, which}];
  if (value) return value;
  const Quantity what = quantity(domain, which);
  FlatVariable variable{.name = std::string(what.symbol),
                        .part = part,
                        .unit = std::string(what.unit),
                        .meaning = fmt::format("the {}", what.name),
                        .port = port,
                        .quantity = which};
  const bool derived = network_.type(part).wiring == Wiring::Derived;
  if (derived) {
    const std::string_view node = network_.node_names[a == ground ? b : a];
    variable.name += fmt::format("_{}", node.substr(node.rfind('.') + 1));
  } else if (formula(part).ports.size() > 1) {
    variable.name += std::to_string(port + 1);
    variable.meaning += fmt::format(" at port {}", port + 1);
  }
  using Type = Signal::Type;
  const bool in_charge = elements_[part].form.coordinates[through_coordinate(port)].active;
  if (which == Across || (which == AcrossIntegral && has_position(domain))) {
    variable.start = node_start(a, which) - node_start(b, which);
    variable.reading =
        formulas_.reading({which == Across ? Type::Across : Type::AcrossIntegral, a, b});
  } else if (!derived && (which != Through || in_charge)) {
    const Type type = which == Through ? Type::Through : Type::ThroughIntegral;
    variable.reading =
        formulas_.reading({which == AcrossIntegral ? Type::Linkage : type, part, port});
  }
  value = flat_.symbol(formulas_.add(std::move(variable)));
  define_port_value(part, port, which, value);
  return value;
}

/// The two variables that a connector has are defined by the connections and by the law.
void FlatParts::define_port_value(PartId part, std::uint32_t port, Variable which, Expr value) {
  const Domain domain = formula(part).ports[port].domain;
  if (which == Through && sums_integral(domain))
    return equate(part, value, apply(Op::Der, port_value(part, port, ThroughIntegral)));
  if (which == Across || which == Through) return;
  if (which == AcrossIntegral ? has_position(domain) : sums_integral(domain)) return;
  if (const Expr held = content(part, port, which)) return equate(part, value, held);
  equate(part, apply(Op::Der, value),
         port_value(part, port, which == AcrossIntegral ? Across : Through));
}

/// The flux or the charge that a store's law gives. Empty for any other part.
Expr FlatParts::content(PartId part, std::uint32_t port, Variable which) {
  const auto& charge = elements_[part].form.coordinates[through_coordinate(port)];
  const auto& flux = elements_[part].form.coordinates[across_coordinate(port)];
  if (which == ThroughIntegral) {
    const bool holds = !charge.active && !flux.momentum.is(0) && !flux.linkage.is(0);
    return holds ? place(part, flux.linkage) : Expr();
  }
  if (!charge.active || charge.linkage.is(0) ||
      (charge.linkage.has(uses(Kind::Input)) && !charge.own_momentum))
    return {};
  const Expr own_share = place(part, charge.linkage);
  return own_share + linked_sum(part, &ElementEquations::Coordinate::linkage);
}

/// What other parts add to a term of this one's charge, as a mutual inductance does.
Expr FlatParts::linked_sum(PartId part, Expr ElementEquations::Coordinate::* term) {
  const bool is_flux = term == &ElementEquations::Coordinate::linkage;
  Expr sum = pool_.constant(0);
  for (auto [link, end] = links_.equal_range(part); link != end; ++link) {
    const Branch other = link->second;
    const auto& coordinate = elements_[other.part].form.coordinates[through_coordinate(other.port)];
    if (!coordinate.active) continue;
    const Quantity what =
        quantity(formula(part).ports[0].domain, is_flux ? AcrossIntegral : Across);
    sum +=
        own(other.part,
            {.name = fmt::format("{}{}", what.symbol, other.port + 1),
             .unit = std::string(what.unit),
             .meaning = fmt::format("the {} that it adds to coil {}", what.name, other.port + 1)},
            [&] { return place(other.part, coordinate.*term); });
  }
  return sum;
}

Expr FlatParts::own(PartId part, FlatVariable variable, const std::function<Expr()>& value) {
  Expr& known = own_[{part, variable.name}];
  if (known) return known;
  variable.part = part;
  known = flat_.symbol(formulas_.add(std::move(variable)));
  if (value) equate(part, known, value());
  return known;
}

void FlatParts::equate(PartId part, Expr left, Expr right) {
  flat_.equations.push_back({left, right, part});
}

Expr FlatParts::own_symbol(PartId part, Expr symbol) {
  const std::uint32_t k = symbol.index();
  if (symbol.is(Kind::Clock)) return pool_.constant(1);
  if (symbol.is(Kind::Input)) {
    const auto attribute = attribute_variables_.find(k);
    return attribute == attribute_variables_.end() ? symbol : flat_.symbol(attribute->second);
  }
  if (symbol.is(Kind::Slot)) {
    const PartId coil = ends(part, k).first;
    return elements_[coil].attributes[network_.type(coil).find("value")];
  }
  const ElementEquations& form = elements_[part].form;
  const std::uint32_t z = k / facets;
  const auto facet = static_cast<Facet>(k % facets);
  Expr value;
  if (facet == Facet::Momentum) {
    // One that can jump is a variable of its own, so that the jump conserves it.
    const Expr momentum = form.coordinates[z].momentum;
    value = place(part, momentum);
    if (momentum.has(uses(Kind::Input) | switching)) {
      Expr& known = own_[{part, fmt::format("content{}", z)}];
      if (!known)
        known = formulas_.add_equal({.name = "content", .part = part, .meaning = "what it holds"},
                                    value);
      value = known;
    }
  } else if (z == form.multiplier()) {
    value = own(part, {.name = "lambda", .meaning = "the multiplier of its constraint"}, {});
  } else if (facet == Facet::Rate) {
    value = port_value(part, z / 2, z % 2 == 0 ? Across : Through);
  } else {
    value = port_value(part, z / 2, z % 2 == 0 ? AcrossIntegral : ThroughIntegral);
  }
  return symbol.is(Kind::VariableRate) ? apply(Op::Der, value) : value;
}

Expr FlatParts::place(PartId part, Expr e) {
  constexpr Uses local =
      uses(Kind::Slot, Kind::Input, Kind::Variable, Kind::VariableRate, Kind::Clock);
  const Expr placed = substitute(e, local, [&](Expr symbol) { return own_symbol(part, symbol); });
  const Expr lowered = formulas_.lowered(placed, std::string(network_.part_names[part]), part);
  return network_.type(part).wiring == Wiring::Derived ? tidied(lowered) : lowered;
}

void FlatParts::add_starts(PartId part) {
  for (const auto& [law, value] : elements_[part].form.initial) {
    const Expr symbol = symbols_of(law, uses(Kind::Variable)).front();
    const Expr slope = partial(law, symbol);
    if ((slope.has(any_symbol & ~uses(Kind::Parameter))) || flat_.folded(slope).is(0) ||
        value.has(any_symbol & ~uses(Kind::Parameter)))
      continue;
    const std::uint32_t k = own_symbol(part, symbol).index();
    flat_.variables[k].start = value / slope;
  }
}

void FlatParts::add_equations(PartId part) {
  const ElementEquations& form = elements_[part].form;
  for (std::uint32_t port = 0; port < formula(part).ports.size(); ++port) {
    if (!formula(part).ports[port].linked && !port_value(part, port, Across).is(0))
      add_port_law(part, port);
  }
  if (!form.coordinates.back().active) return;
  const Expr multiplier =
      pool_.symbol(Kind::Variable, variable_index(form.multiplier(), Facet::Rate));
  const bool redundant = std::ranges::binary_search(network_.redundant, part);
  const Expr held = form.invariant ? form.invariant : form.coordinates.back().equation;
  const Expr zero = place(part, redundant ? multiplier : held);
  const bool has_sides = zero.op() == Op::Sub;
  equate(part, has_sides ? zero[0] : zero, has_sides ? zero[1] : pool_.constant(0));
}

void FlatParts::add_port_law(PartId part, std::uint32_t port) {
  const ElementEquations& form = elements_[part].form;
  const auto& flux = form.coordinates[across_coordinate(port)];
  const auto& charge = form.coordinates[through_coordinate(port)];
  const Expr zero = pool_.constant(0);
  if (!charge.active) {
    const bool only_stores =
        substitute(flux.equation, uses(Kind::VariableRate), [&](Expr) { return zero; }).is(0);
    const bool integrated = only_stores && sums_integral(formula(part).ports[port].domain);
    const Expr left = port_value(part, port, integrated ? ThroughIntegral : Through);
    return equate(part, left, place(part, integrated ? flux.momentum : flux.equation));
  }
  if (form.limit && form.invariant_of == through_coordinate(port))
    return add_limit(part, *form.limit);
  // The equation of a charge is the voltage that its law gives, less that across the port.
  const Expr across =
      pool_.symbol(Kind::Variable, variable_index(across_coordinate(port), Facet::Rate));
  const bool gives_across =
      partial(charge.equation, across).is(-1) && !charge.equation.has(calculus);
  Expr law = place(part, substitute(charge.equation, uses(Kind::Variable), [&](Expr symbol) {
                     return gives_across && symbol == across ? zero : symbol;
                   }));
  if (port == 0) law += linked_sum(part, &ElementEquations::Coordinate::equation);
  equate(part, gives_across ? port_value(part, port, Across) : zero, law);
}

void FlatParts::add_limit(PartId part, const LimitLaw& stated) {
  const ElementEquations& form = elements_[part].form;
  FlatLimit limit{part, stated};
  LimitLaw& law = limit.law;
  for (Expr* const e : {&law.bounded, &law.push, &law.lower, &law.upper, &law.restitution})
    *e = *e ? place(part, *e) : Expr();
  if (!law.lower && !law.upper) return equate(part, law.push, pool_.constant(0));
  const auto kept = [&](const char* name, const char* meaning) {
    return formulas_.add(
        {.name = name, .part = part, .meaning = meaning, .is = FlatVariable::Is::Side});
  };
  limit.side = kept("side", "-1 at the lower limit, 1 at the upper, and 0 between them");
  if (law.kind == LimitKind::Contact) {
    limit.speed = place(part, form.contact_speed);
    limit.rebound = kept("rebound", "the speed at which it is about to part");
  }
  flat_.limits.push_back(limit);
}

/// What rests on a stop at a row of a table has the slope of the side inside. Rounding would choose
/// either, so the slope is read a little way in.
void FlatParts::keep_slopes_inside(const FlatLimit& stop) {
  constexpr double inset_share = 1e-6;  // of a limit's distance from zero
  constexpr double least_inset = 1e-9;  // in m or rad
  const FlatPort own = *std::ranges::find(flat_.ports, stop.part, &FlatPort::part);
  const auto inside = [&](Expr x) {
    for (const auto& [op, bound] :
         {std::pair{Op::Max, stop.law.lower}, {Op::Min, stop.law.upper}}) {
      if (!bound) continue;
      const Expr inset = inset_share * apply(Op::Abs, bound) + least_inset;
      x = apply(op, x, op == Op::Max ? bound + inset : bound - inset);
    }
    return x;
  };
  const auto stopped = [&](Expr symbol) {
    for (const FlatPort& port : flat_.ports) {
      if (port.potential != symbol.index()) continue;
      if (port.a == own.a && port.b == own.b) return inside(symbol);
      if (port.a == own.b && port.b == own.a) return -inside(-symbol);
    }
    return Expr();
  };
  Rewriter slopes(switching, [&](Expr e) {
    if (e.op() != Op::CurveSlope) return Expr();
    return apply(Op::CurveSlope, e[0], substitute(e[1], uses(Kind::Unknown), stopped));
  });
  for (FlatEquation& each : flat_.equations) each.right = slopes(each.right);
}

void FlatParts::add_connections() {
  std::map<NodeId, Expr> sums;
  const auto connect = [&](Expr left, Expr right, PartId part) {
    flat_.connections.push_back({left, right, part});
  };
  for (const FlatPort& port : flat_.ports) {
    for (const std::uint32_t k : std::set{port.across, port.potential}) {
      const Variable which = k == port.across ? Across : AcrossIntegral;
      const Expr first = node_value(port.a, which);
      connect(flat_.symbol(k), first - node_value(port.b, which), port.part);
    }
    sums.try_emplace(port.a, pool_.constant(0)).first->second += flat_.symbol(port.flow);
    sums.try_emplace(port.b, pool_.constant(0)).first->second -= flat_.symbol(port.flow);
  }
  sums.erase(ground);
  for (const auto& [node, sum] : sums) {
    const bool moves = has_position(network_.domains[node]);
    if (moves) {
      const Expr speed = node_value(node, Across);
      connect(apply(Op::Der, node_value(node, AcrossIntegral)), speed, absent);
    }
    if (std::ranges::count(network_.references, node) == 0) {
      connect(sum, pool_.constant(0), absent);
    } else {
      connect(node_value(node, moves ? AcrossIntegral : Across),
              pool_.constant(moves ? network_.position(node) : 0), absent);
    }
  }
}

}  // namespace galvo::conversion::code
