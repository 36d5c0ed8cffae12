#include "lagrangian/assemble.hpp"

#include <algorithm>
#include <set>

#include "expr/derivative.hpp"
#include "lagrangian/instances.hpp"
#include "lagrangian/lowering.hpp"
#include "lagrangian/mechanism_watches.hpp"
#include "lagrangian/noise_builder.hpp"
#include "lagrangian/origin.hpp"
#include "lagrangian/passivity.hpp"
#include "lagrangian/signal_equations.hpp"
#include "lagrangian/start.hpp"
#include "lagrangian/steady_builder.hpp"
#include "model/coupled_coils.hpp"
#include "model/mechanism.hpp"

namespace galvo {
namespace {

class Assembler {
 public:
  Assembler(const Network& network, const AssemblyOptions& options, Dae& dae)
      : network_(network),
        options_(options),
        dae_(dae),
        graph_(network),
        elements_(network, options.formulation, options.input, options.stage, options.settable,
                  options.more_inputs),
        pool_(elements_.pool()),
        collapsing_(options.reduce && options.formulation == Formulation::Mixed
                        ? NodeCollapsing(network, elements_, options.input)
                        : NodeCollapsing()),
        basis_(network, graph_, elements_, collapsing_, options.formulation, dae),
        builder_(dae, pool_),
        instances_(elements_, basis_, collapsing_, builder_),
        lowering_(builder_),
        steady_(elements_, basis_, instances_, lowering_, builder_),
        signals_(instances_, lowering_, steady_, builder_),
        invariants_(dae.invariants, pool_, network.curves),
        redundant_constraints_(dae.redundant_constraints, pool_, network.curves),
        constraint_rates_(dae.constraint_rates, pool_, network.curves),
        energy_(dae.energy, pool_, network.curves) {}

  void run() {
    if (options_.noise_temperature) instances_.include_noise();
    if (options_.input != absent) dae_.input = add_input(options_.input);
    for (const PartId source : options_.more_inputs) add_input(source);
    stencils_.assign(elements_.count(), nullptr);
    for (PartId part = 0; part < network_.part_count(); ++part) {
      if (options_.settable && network_.type(part).is_source())
        dae_.settable.emplace(part, instances_.first_mode(part));
      if (!collapsing_.joins(part)) add_part(part);
      signals_.add_new();
      blame(Unknown::Of::Part, part);
    }
    add_unread_signals();
    // The solver needs an unknown, and a model of signals alone may have none.
    if (network_.parts.empty()) {
      const std::uint32_t idle = builder_.add_unknown({});
      builder_.add_equation({{idle}}, builder_.value(idle));
    }
    add_gimbals(basis_, instances_, lowering_, builder_);
    add_series(builder_.equations, false);
    steady_.add_all(dae_.for_run);
    add_readings();
    for (const CoupledCoils& group : find_coupled_coils(network_)) {
      if (!group.modes.empty()) use_modes(group);
    }
    dae_.first_watched = dae_.size();
    instances_.begin_probes();
    add_outputs();
    add_assumptions(instances_, lowering_, builder_);
    signals_.add_new();
    dae_.has_energy = options_.energy || dae_.probes_read_totals;
    stencils_.assign(elements_.count(), nullptr);
    for (PartId part = 0; dae_.has_energy && part < network_.part_count(); ++part) {
      if (!collapsing_.joins(part) && network_.type(part).has_power()) add_energy(part);
      blame(Unknown::Of::Part, part);
    }
    if (dae_.has_energy) add_series(energy_, true);
    add_readings();
    if (const auto ambient = options_.noise_temperature) {
      NoiseBuilder noise(elements_, instances_, lowering_, builder_, *ambient);
      add_readings();
      noise.connect();
    }
    set_start(graph_, elements_, basis_, instances_, builder_,
              options_.stores || network_.parts.size() <= 10'000);
    for (const auto& [flux, share] : mode_shares_)
      dae_.start[flux] += share.value * dae_.start[share.row.plus];
    lowering_.finish_start();
    signals_.finish();
    dae_.passive =
        dae_.steady.amplifiers.empty() && !lowering_.has_filters() && has_passive_parts(network_);
  }

 private:
  /// A signal that reads itself has modes, and may be unstable, even if no part reads it.
  void add_unread_signals() {
    lowering_.set_owner(Unknown::Of::Nothing, 0);
    for (std::uint32_t k = 0; k < network_.named.size(); ++k) {
      if (!network_.named[k].written_out && !network_.named[k].is_sampled())
        static_cast<void>(instances_.signal({Signal::Type::Named, k}));
    }
    signals_.add_new();
    blame(Unknown::Of::Nothing, 0);
  }

  std::uint32_t add_input(PartId source) {
    const std::uint32_t unknown =
        builder_.add_unknown({.of = Unknown::Of::Part, .subject = source});
    builder_.add_equation({{unknown}}, builder_.value(unknown));
    return unknown;
  }

  /// Notes the owner of what has just been added, if that is the first to be nonlinear.
  void blame(Unknown::Of of, std::uint32_t subject) {
    if (dae_.first_nonlinear) return;
    bool nonlinear = false;
    for (; batches_seen_ < dae_.equations.batches.size(); ++batches_seen_)
      nonlinear = nonlinear || !dae_.equations.batches[batches_seen_].kernel->linear;
    if (nonlinear) dae_.first_nonlinear = {of, subject};
  }

  /// Each merged resistor's drop in the equation of its inductor, or else its loss.
  void add_series(MapBuilder& map, bool loss) {
    if (collapsing_.series.empty()) return;
    const Expr drop = pool_.symbol(Kind::Slot) * pool_.symbol(Kind::Variable);
    auto& stencil = map.compile({loss ? drop * pool_.symbol(Kind::Variable) : drop}, 1);
    const Combination total = {{total::loss_rate + 1}};
    Combination current;
    for (const auto [inductor, resistor] : collapsing_.series) {
      instances_.variable(inductor, variable_index(through_coordinate(0), Facet::Rate), current);
      map.add(stencil, {loss ? &total : &current, 1}, {&current, 1}, network_.numbers_of(resistor));
    }
  }

  /// Row 2z is the equation of coordinate z, and row 2z + 1 defines its momentum.
  std::vector<Expr> rows_of(const ElementEquations& element) {
    std::vector<Expr> rows;
    for (std::uint32_t z = 0; z < element.coordinates.size(); ++z) {
      const auto& coordinate = element.coordinates[z];
      rows.push_back(coordinate.equation);
      rows.push_back(coordinate.own_momentum
                         ? pool_.symbol(Kind::Variable, variable_index(z, Facet::Momentum)) -
                               coordinate.momentum
                         : Expr());
    }
    return rows;
  }

  void find_variables(PartId part) {
    const ElementEquations& element = elements_[part];
    variables_.resize(std::max(variables_.size(), facets * element.coordinates.size()));
    for (const std::uint32_t index : element.variables)
      instances_.variable(part, index, variables_[index]);
  }

  void add_part(PartId part) {
    const ElementEquations& element = elements_[part];
    // By virtual work, a coordinate's equation is summed where its rate comes from.
    rows_.resize(std::max(rows_.size(), 2 * element.coordinates.size()));
    for (std::uint32_t z = 0; z < element.coordinates.size(); ++z) {
      const std::size_t row = 2 * std::size_t{z};
      if (element.coordinates[z].active)
        instances_.variable(part, variable_index(z, Facet::Rate), rows_[row]);
      if (element.coordinates[z].own_momentum)
        instances_.variable(part, variable_index(z, Facet::Momentum), rows_[row + 1]);
    }
    if (network_.type(part).is(Behaviour::Constraint) && element.coordinates.back().active)
      return add_constraint(part);
    if (element.plain) {
      auto*& stencil = stencils_[elements_.index(part)];
      if (stencil == nullptr)
        stencil = &builder_.equations.compile(rows_of(element), network_.signature(part).numbers);
      find_variables(part);
      if (builder_.equations.add(*stencil, rows_, variables_, network_.numbers_of(part))) return;
    }
    lowering_.set_owner(Unknown::Of::Part, part);
    const auto lowered = [&](Expr e) { return lowering_.for_equation(instances_.place(part, e)); };
    const auto& own_row = rows_[2 * std::size_t{element.invariant_of}];
    const auto rows = rows_of(element);
    for (std::size_t k = 0; k < rows.size(); ++k) {
      if (rows[k]) builder_.add_equation(rows_[k], lowered(rows[k]));
    }
    if (network_.type(part).is_source()) watch_drive(part);
    if (element.limit) add_limit(part, *element.limit, own_row);
    if (const auto& own = element.coordinates[through_coordinate(0)];
        own.active && element.ties[0] == Tie::Resistive && own.equation.has(switching) &&
        !rows_[2 * std::size_t{through_coordinate(0)}].empty())
      dae_.switched_resistances.push_back(rows_[2 * std::size_t{through_coordinate(0)}]);
    if (element.invariant) invariants_.add(own_row, lowered(element.invariant));
  }

  /// Where some constraints repeat others, a run chooses as it goes which of them to hold. One that
  /// is not held has a multiplier of zero.
  void add_constraint(PartId part) {
    lowering_.set_owner(Unknown::Of::Part, part);
    const ElementEquations& element = elements_[part];
    const auto lowered = [&](Expr e) { return lowering_.for_equation(instances_.place(part, e)); };
    const std::size_t own = 2 * std::size_t{element.multiplier()};
    const bool has_choice = !network_.redundant.empty();
    const Dae::Constraint entry{rows_[own].front().plus,
                                has_choice ? static_cast<std::uint32_t>(dae_.modes++) : 0,
                                !std::ranges::binary_search(network_.redundant, part),
                                network_.mechanism && network_.mechanism->is_cord(part)};
    const Expr zero = pool_.constant(0);
    const Expr changed = has_choice ? pool_.symbol(Kind::Mode, entry.mode) : zero;
    const auto either = [&](Expr held, Expr spare) {
      return entry.starts_held ? select(changed, spare, held) : select(changed, held, spare);
    };
    const auto rows = rows_of(element);
    for (std::size_t k = 0; k < own; ++k) {
      if (rows[k]) builder_.add_equation(rows_[k], lowered(rows[k]));
    }
    const Expr rate = lowered(rows[own]);
    const Expr whole = element.invariant ? lowered(element.invariant) : rate;
    builder_.add_equation(rows_[own], either(rate, builder_.value(rows_[own])));
    constraint_rates_.add(rows_[own], rate);
    if (element.invariant) invariants_.add(rows_[own], either(whole, zero));
    if (has_choice) redundant_constraints_.add(rows_[own], either(zero, whole));
    if (element.invariant && entry.starts_held) dae_.linkage.push_back(entry.row);
    dae_.constraints.push_back(entry);
  }

  void add_limit(PartId part, const LimitLaw& law, const Combination& row) {
    if (!law.lower && !law.upper) return;
    const auto watched = [&](Expr e) { return lowering_.condition(instances_.place(part, e)); };
    Complementarity limit{law.kind, instances_.first_mode(part), row, watched(law.push)};
    if (law.lower) limit.excess[0] = watched(law.lower - law.bounded);
    if (law.upper) limit.excess[1] = watched(law.bounded - law.upper);
    if (law.kind == LimitKind::Contact) {
      limit.speed = watched(elements_[part].contact_speed);
      limit.restitution = instances_.place(part, law.restitution).value();
    }
    dae_.limits.push_back(std::move(limit));
  }

  /// Puts a nonlinear source's value in the error test. It may flow only into unknowns that are
  /// left out of it, as a load's current does into a supply with a capacitor across it.
  void watch_drive(PartId part) {
    for (const std::uint32_t shape : network_.signature(part).shapes) {
      if (shape == absent) continue;
      const Expr drive = lowering_.for_equation(instances_.place(part, pool_[shape]));
      constexpr Uses moving = uses(Kind::Time, Kind::Elapsed, Kind::Unknown);
      const Expr slope = differentiate(drive, moving, [&](Expr leaf) {
        return pool_.symbol(Kind::Slot, leaf.index(), leaf.second_index());
      });
      if (!slope.has(moving)) continue;
      const std::uint32_t copy = builder_.add_unknown({.of = Unknown::Of::Part, .subject = part});
      builder_.equations.add({{copy}}, builder_.value(copy) - drive);
    }
  }

  /// Adding one may ask for more.
  void add_readings() {
    for (signals_.add_new(); readings_added_ < instances_.readings().size(); signals_.add_new()) {
      const auto reading = instances_.readings()[readings_added_++];
      lowering_.set_owner(Unknown::Of::Part, reading.part);
      const std::uint32_t z = across_coordinate(reading.port);
      const Expr through =
          instances_.place(reading.part, elements_[reading.part].coordinates[z].equation) +
          steady_.added(reading.part, z);
      builder_.add_equation({{reading.unknown}},
                            lowering_.for_equation(through) - builder_.value(reading.unknown));
      blame(Unknown::Of::Part, reading.part);
    }
  }

  void add_outputs() {
    MapBuilder outputs(dae_.probes, pool_, network_.curves);
    if (const auto& signals = options_.outputs) {
      for (std::uint32_t k = 0; k < signals->size(); ++k)
        outputs.add({{k + 1}}, lowering_.for_output(instances_.signal((*signals)[k])));
      return;
    }
    for (std::uint32_t k = 0; k < network_.probes.size(); ++k) {
      lowering_.set_owner(Unknown::Of::Probe, k);
      const Expr placed = instances_.place_signals(pool_[network_.probes[k].expression]);
      for (const Expr mode : symbols_of(placed, uses(Kind::Mode)))
        dae_.probes_read_totals = dae_.probes_read_totals || mode.index() < total::count;
      const bool located =
          options_.probe_events && placed.has(switching) && !dae_.probes_read_totals;
      outputs.add({{k + 1}},
                  located ? lowering_.for_equation(placed) : lowering_.for_output(placed));
      signals_.add_new();
      blame(Unknown::Of::Probe, k);
    }
  }

  void add_energy(PartId part) {
    static const std::vector<Combination> totals = {
        {{total::stored + 1}}, {{total::loss_rate + 1}}, {{total::supply_rate + 1}}};
    const ElementEquations& element = elements_[part];
    const std::vector<Expr> rows = {element.stored, element.lost, element.supplied};
    if (element.plain && !element.stored.has(uses(Kind::Input, Kind::Time)) &&
        !element.supplied.has(uses(Kind::Input) | calculus) && !element.lost.has(calculus)) {
      auto*& stencil = stencils_[elements_.index(part)];
      if (stencil == nullptr) stencil = &energy_.compile(rows, network_.signature(part).numbers);
      find_variables(part);
      for (std::uint32_t z = 0; z < element.coordinates.size(); ++z) {
        const std::uint32_t rate = variable_index(z, Facet::Rate);
        if (element.coordinates[z].active) instances_.variable(part, rate, variables_[rate]);
      }
      for (const Expr symbol : symbols_of(element.stored, uses(Kind::Variable)))
        instances_.variable(part, symbol.index(), variables_[symbol.index()]);
      if (energy_.add(*stencil, totals, variables_, network_.numbers_of(part))) return;
    }
    lowering_.set_owner(Unknown::Of::Part, part);
    for (std::size_t k = 0; k < rows.size(); ++k)
      energy_.add(totals[k], lowering_.for_output(instances_.place(part, rows[k])));
  }

  /// Restates perfectly coupled coils in their independent fluxes. Their inductance matrix is
  /// singular, and rounding it would leave a tiny leakage, which may even be negative.
  void use_modes(const CoupledCoils& group) {
    std::vector<std::uint32_t> currents;
    currents.reserve(group.inductors.size());
    for (const PartId coil : group.inductors) {
      currents.push_back(
          instances_.variable(coil, through_coordinate(0), Facet::Rate).front().plus);
    }
    SparseMap& equations = dae_.equations;
    const std::set<std::uint32_t> rows(currents.begin(), currents.end());
    std::erase_if(equations.rate_stamps,
                  [&](const Stamp& stamp) { return rows.contains(stamp.row.plus); });
    for (const auto& mode : group.modes) {
      const Unknown meaning{.of = Unknown::Of::Part, .subject = group.couplings.front()};
      const std::uint32_t flux = builder_.add_unknown(meaning);
      const std::uint32_t rate = builder_.add_unknown(meaning);
      equations.stamps.insert(equations.stamps.end(), {{{flux}, {flux}, -1}, {{rate}, {rate}, -1}});
      equations.rate_stamps.push_back({{rate}, {flux}, 1});
      for (std::size_t k = 0; k < currents.size(); ++k) {
        equations.stamps.push_back({{flux}, {currents[k]}, mode[k]});
        equations.stamps.push_back({{currents[k]}, {rate}, mode[k]});
        mode_shares_.emplace_back(flux, Load{{currents[k]}, mode[k]});
      }
    }
  }

  const Network& network_;
  const AssemblyOptions& options_;
  Dae& dae_;
  Graph graph_;
  Elements elements_;
  Pool& pool_;
  NodeCollapsing collapsing_;
  Coordinates basis_;
  DaeBuilder builder_;
  Instances instances_;
  Lowering lowering_;
  SteadyBuilder steady_;
  SignalEquations signals_;
  MapBuilder invariants_;
  MapBuilder redundant_constraints_;
  MapBuilder constraint_rates_;
  MapBuilder energy_;
  std::vector<MapBuilder::Stencil*> stencils_;  // of each plain form
  std::vector<Combination> rows_;
  std::vector<Combination> variables_;
  std::vector<std::pair<std::uint32_t, Load>> mode_shares_;  // of each current in each mode's flux
  std::size_t readings_added_ = 0;
  std::size_t batches_seen_ = 0;
};

}  // namespace

Dae assemble(const Network& network, const AssemblyOptions& options) {
  Dae dae{.labels = std::make_shared<Origin>(network, options),
          .unknowns = {Unknown{}},
          // The stages that find a run's start must have that run's unknowns.
          .for_run = !is_biased(options.stage),
          .posed = std::ranges::any_of(network.signatures, [](const Signature& signature) {
            return signature.type->wiring == Wiring::Derived;
          })};
  Assembler(network, options, dae).run();
  return dae;
}

}  // namespace galvo
