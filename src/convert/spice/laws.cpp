#include "convert/spice/laws.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/analyses.hpp"
#include "expr/derivative.hpp"
#include "expr/rewrite.hpp"

namespace galvo::conversion {
namespace {

using Type = Signal::Type;

constexpr double creep = 1e-5;       // of a friction's highest speed
constexpr double stop_depth = 3e-4;  // of the travel
constexpr double op_amp_gain = 1e7;
constexpr double valve_share = 1e-5;  // of a valve's highest voltage, which it drops in conduction
constexpr std::size_t most_steps_to_rest = 100'000;  // so that an export never waits long

}  // namespace

Laws::Laws(DeckParameters& parameters, double stop)
    : parameters_(parameters),
      network_(parameters.network()),
      stop_(stop),
      forms_(network_, Formulation::Mixed, absent, Stage::Run),
      signals_(network_.signals) {
  for (PartId part = 0; part < network_.part_count(); ++part) {
    const auto& ports = network_.signature(part).ports;
    for (std::uint32_t port = 0; port < ports.size(); ++port) {
      if (ports[port].linked) links_.emplace(network_.port(part, port).first, Branch{part, port});
    }
  }
}

Expr Laws::input(Signal signal) {
  if (signal.type <= Type::AcrossIntegral && signal.a == signal.b) return number(0);
  const auto [place, added] = known_.emplace(std::tuple(signal.type, signal.a, signal.b),
                                             static_cast<std::uint32_t>(signals_.size()));
  if (added) signals_.push_back(signal);
  return forms_.pool().symbol(Kind::Input, place->second);
}

Expr Laws::silent_input() {
  signals_.push_back({Type::Across, ground, ground});
  return forms_.pool().symbol(Kind::Input, static_cast<std::uint32_t>(signals_.size() - 1));
}

const Laws::Gap* Laws::gap(Expr input) const {
  const auto found = gaps_.find(input.index());
  return found == gaps_.end() ? nullptr : &found->second;
}

Expr Laws::across(Branch branch) {
  const auto [a, b] = network_.port(branch.part, branch.port);
  return input({Type::Across, a, b});
}

Expr Laws::through(Branch branch) { return input({Type::Through, branch.part, branch.port}); }

Expr Laws::variable(PartId part, std::uint32_t index) {
  const ElementEquations& form = forms_[part];
  const std::uint32_t z = index / facets;
  const auto facet = static_cast<Facet>(index % facets);
  if (facet == Facet::Momentum) return place(part, form.coordinates[z].momentum);
  if (z == form.multiplier()) return through({part, absent});
  const std::uint32_t port = z / 2;
  const PortUse use = network_.signature(part).ports[port];
  const auto [a, b] = network_.port(part, port);
  if (use.linked) return variable(a, variable_index(z % 2, facet));
  if (facet == Facet::Rate) return z % 2 == 0 ? across({part, port}) : through({part, port});
  if (z % 2 == 1) return input({Type::ThroughIntegral, part, port});
  return input(!has_position(use.domain) ? Signal{Type::Linkage, part, port}
                                         : Signal{Type::AcrossIntegral, a, b});
}

Expr Laws::place(PartId part, Expr e) {
  const Uses own = uses(Kind::Slot, Kind::Input, Kind::Variable, Kind::VariableRate, Kind::Clock);
  return substitute(e, own, [&](Expr symbol) {
    const std::uint32_t k = symbol.index();
    switch (symbol.kind()) {
      case Kind::Slot: return parameters_.number(network_.parts[part].numbers + k, forms_.pool());
      case Kind::Input:
        return input(network_.signals[network_.inputs[network_.parts[part].inputs + k]]);
      case Kind::Variable: return variable(part, k);
      case Kind::VariableRate: return apply(Op::Der, variable(part, k));
      default: return number(1);
    }
  });
}

Expr Laws::attribute(PartId part, std::string_view name) {
  const std::uint32_t shape = network_.signature(part).shapes.at(network_.type(part).find(name));
  return shape == absent ? Expr() : place(part, forms_.pool()[shape]);
}

Expr Laws::probe(std::size_t index) {
  const Probe& probe = network_.probes[index];
  return substitute(forms_.pool()[probe.expression], uses(Kind::Input),
                    [&](Expr symbol) { return input(signal(symbol)); }) /
         probe.scale;
}

Laws::Law Laws::law(Branch branch) {
  const auto [part, port] = branch;
  const ComponentType& type = network_.type(part);
  if (const auto& limit = forms_[part].limit) return stand_in(branch, *limit);
  if (type.is(Behaviour::StartHold)) return {number(0)};
  const auto& coordinates = forms_[part].coordinates;
  const ElementEquations::Coordinate& charge = coordinates[through_coordinate(port)];
  if (!charge.active) return {place(part, coordinates[across_coordinate(port)].equation)};
  // The equation of a charge is the voltage that its law gives, less that across the port.
  Expr voltage = place(part, charge.equation) + across(branch);
  for (auto [link, end] = links_.equal_range(part); port == 0 && link != end; ++link) {
    const auto& other =
        forms_[link->second.part].coordinates[through_coordinate(link->second.port)];
    // SPICE has a card for a mutual inductance.
    if (other.active && network_.type(link->second.part).wiring != Wiring::Linking)
      voltage += place(link->second.part, other.equation);
  }
  return {voltage, true};
}

Expr Laws::constraint(PartId part) {
  const ElementEquations::Coordinate& multiplier = forms_[part].coordinates.back();
  if (!multiplier.active || network_.type(part).is_source()) return {};
  if (std::ranges::binary_search(network_.redundant, part)) return through({part, absent});
  return place(part, multiplier.equation);
}

Laws::Law Laws::stand_in(Branch branch, LimitLaw law) {
  for (Expr* const e : {&law.bounded, &law.push, &law.lower, &law.upper, &law.restitution})
    *e = *e ? place(branch.part, *e) : Expr();
  switch (law.kind) {
    case LimitKind::Contact: return {stiff_contact(branch, law), law.push == across(branch)};
    case LimitKind::Valve: return {steep_valve(branch, law)};
    case LimitKind::Friction: {
      const double fastest = peak(law.push);
      return {law.upper * apply(Op::Tanh, law.push / (fastest > 0 ? creep * fastest : 1e-12))};
    }
    case LimitKind::Saturation: break;
  }
  if (branch.port == 0) return {number(0)};
  Expr output = op_amp_gain * law.push;
  // SPICE's iteration would leap from rail to rail while a rectifier's loop is open. This has the
  // same solutions and does not leap, but a trigger needs the leap, and so whatever meets a rail.
  if (law.lower || law.upper) {
    const std::vector<double> peaks = rough_peaks({output, across(branch)});
    if (!peaks.empty() && peaks[0] < peaks[1])
      output = (1 - 1 / op_amp_gain) * across(branch) + law.push;
  }
  if (law.lower) output = apply(Op::Max, output, law.lower);
  if (law.upper) output = apply(Op::Min, output, law.upper);
  return {output, true};
}

/// A large conductance forward and a small one backward, beside those of the rest of the model.
Expr Laws::steep_valve(Branch branch, const LimitLaw& law) {
  const double flow = peak(law.bounded);
  const double drive = peak(across(branch));
  const double usual = flow > 0 && drive > 0 ? drive / flow : 1;
  const Expr resistance = -partial(law.push, law.bounded);
  const Expr forward = substitute(law.push, uses(Kind::Input), [&](Expr signal) {
    return signal == law.bounded ? number(0) : Expr();
  });
  return apply(Op::Max, forward, number(0)) / (resistance + valve_share * usual) +
         valve_share * valve_share / usual * forward;
}

/// A spring that gives back only the square of the restitution, whatever the mass and the speed.
Expr Laws::stiff_contact(Branch branch, const LimitLaw& law) {
  const Expr speed = law.push == across(branch) ? through(branch) : across(branch);
  const double depth = stop_depth * std::max(peak(law.bounded), 1e-9);
  const double stiffness = std::max(
      {peak(law.push) / depth, 1e-9, 2 * peak(input({Type::TotalStored})) / (depth * depth)});
  const double kept = std::pow(law.restitution.value(), 2);
  Expr force = number(0);
  for (const auto& [limit, inward] : {std::pair{law.lower, -1.0}, {law.upper, 1.0}}) {
    if (!limit) continue;
    const Expr entering = apply(Op::Tanh, inward * speed / (1e-2 * std::max(peak(speed), 1e-9)));
    const Expr passed = silent_input();
    gaps_[passed.index()] = {inward * (law.bounded - limit), inward * speed, depth};
    force += inward * stiffness * depth * apply(Op::Max, passed, number(0)) *
             ((1 - kept) / 2 * entering + (1 + kept) / 2);
  }
  return force;
}

Expr Laws::total(Expr ElementEquations::* term) {
  Expr sum = number(0);
  for (PartId part = 0; part < network_.part_count(); ++part) {
    if (!network_.type(part).has_power()) continue;
    sum += term == &ElementEquations::lost ? loss(part) : place(part, forms_[part].*term);
  }
  return sum;
}

Expr Laws::loss(PartId part) {
  // A switch's own term has its state in it, which SPICE does not show.
  return forms_[part].has_hysteresis ? input({Type::Power, part, absent})
                                     : place(part, forms_[part].lost);
}

/// The charge or flux that a store's law gives. Unlike an integral, an operating point has it too.
Expr Laws::content(Signal signal) {
  const auto [type, part, port] = signal;
  const ElementEquations::Coordinate& charge = forms_[part].coordinates[through_coordinate(port)];
  const ElementEquations::Coordinate& flux = forms_[part].coordinates[across_coordinate(port)];
  if (network_.signature(part).inputs > 0) return {};  // the law may read this very signal
  if (type == Type::ThroughIntegral)
    return charge.active || flux.momentum.is(0) || flux.linkage.is(0) ? Expr()
                                                                      : place(part, flux.linkage);
  if (!charge.active || charge.linkage.is(0)) return {};
  Expr sum = place(part, charge.linkage);
  for (auto [link, end] = links_.equal_range(part); link != end; ++link) {
    const auto [other, side] = link->second;
    sum += place(other, forms_[other].coordinates[through_coordinate(side)].linkage);
  }
  return sum;
}

Expr Laws::definition(Signal signal) {
  const auto [type, a, b] = signal;
  if (type == Type::ThroughIntegral || type == Type::Linkage) return content(signal);
  if (type == Type::Stored) return place(a, forms_[a].stored);
  if (type == Type::Loss) return loss(a);
  if (type == Type::TotalStored) return total(&ElementEquations::stored);
  Expr sum = number(0);
  if (type == Type::Power) {
    const auto& ports = network_.signature(a).ports;
    for (std::uint32_t port = 0; port < ports.size(); ++port) {
      if (!ports[port].linked && (b == absent || b == port))
        sum += across({a, port}) * through({a, port});
    }
    return sum;
  }
  if (type != Type::Through || b == absent || !network_.shares.contains(a) ||
      forms_[a].coordinates[through_coordinate(b)].active)
    return {};
  for (auto [share, end] = network_.shares.equal_range(a); share != end; ++share)
    sum += through({share->second.first, share->second.second});
  return sum;
}

Expr Laws::rate(Signal signal) {
  const auto [type, a, b] = signal;
  switch (type) {
    case Type::AcrossIntegral: return input({Type::Across, a, b});
    case Type::ThroughIntegral: return through({a, b});
    case Type::Linkage: return across({a, b});
    case Type::TotalDissipated: return total(&ElementEquations::lost);
    case Type::TotalSupplied: return total(&ElementEquations::supplied);
    default: return {};
  }
}

/// The network with these for its probes, each named by its number.
Network Laws::probing(const std::vector<Expr>& written) {
  std::vector<Expr> values = written;
  for (Expr& value : values) value = folded(value);
  Network copy = network_;
  copy.pool = forms_.pool();
  copy.transient.from = 0;
  copy.probes.clear();
  // A signal that is listed costs an unknown, whether it is read or not.
  for (const Expr value : values) {
    const Expr own = substitute(copy.pool[value.id()], uses(Kind::Input),
                                [&](Expr symbol) { return copy.read(signal(symbol)); });
    copy.probes.push_back({.column = {std::to_string(copy.probes.size())}, .expression = own.id()});
  }
  return copy;
}

Table Laws::run(const std::vector<Expr>& values, double stop, std::size_t points) {
  return analysis::simulate(probing(values), {.stop = stop, .points = points}).table;
}

std::vector<std::optional<double>> Laws::at_rest(const std::vector<Expr>& values) {
  std::vector<std::optional<double>> steady(values.size());
  if (values.empty()) return steady;
  Network copy = probing(values);
  copy.probes_are_default = true;  // so that one which keeps changing is only left out
  std::size_t steps = 0;
  const auto progress = [&](const Progress&) { return ++steps < most_steps_to_rest; };
  try {
    const Table table = analysis::steady(copy, {.progress = progress}).table;
    for (const Column& column : table.columns())
      steady[std::stoul(column.name)] = table[column.name].front();
  } catch (const Error&) {
    return steady;
  }
  return steady;
}

double Laws::steps(double most) const {
  double count = 0;
  try {
    static_cast<void>(analysis::simulate(
        network_,
        {.stop = stop_, .points = 2, .progress = [&](const Progress&) { return ++count < most; }}));
  } catch (const Error&) {
    return count;
  }
  return count;
}

double Laws::peak(Expr value) {
  const auto values = run({value}, stop_, 2001)["0"];
  return std::abs(std::ranges::max(values, {}, [](double x) { return std::abs(x); }));
}

std::vector<double> Laws::rough_peaks(const std::vector<Expr>& values) {
  std::vector<double> peaks(values.size());
  if (values.empty()) return peaks;
  try {
    // Only sizes matter, so one loose pass will do.
    analysis::simulate(probing(values), {.stop = stop_, .points = 101, .rtol = 1e-4})
        .table.for_each_row([&](std::span<const double> row) {
          for (std::size_t k = 0; k < peaks.size(); ++k)
            peaks[k] = std::max(peaks[k], std::abs(row[k + 1]));
        });
  } catch (const Error&) {
    return {};
  }
  return peaks;
}

std::vector<double> Laws::at_start(const std::vector<Expr>& values) {
  std::vector<double> first;
  run(values, 1e-3 * stop_, 2).for_each_row([&](std::span<const double> row) {
    if (first.empty()) first.assign(row.begin() + 1, row.end());
  });
  return first;
}

}  // namespace galvo::conversion
