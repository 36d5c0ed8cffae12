#include "lagrangian/element_equations.hpp"

#include <algorithm>
#include <set>

#include "dae/dae.hpp"
#include "expr/derivative.hpp"
#include "expr/rewrite.hpp"
#include "lagrangian/element_cache.hpp"

namespace galvo {
namespace {

constexpr Uses motion = uses(Kind::Displacement, Kind::Rate);
constexpr Uses outside = uses(Kind::Time, Kind::Input) | calculus;

class VariantSymbols : public Symbols {
 public:
  VariantSymbols(const Signature& signature, Pool& pool, Setting setting)
      : signature_(signature), pool_(pool), setting_(setting) {}

  [[nodiscard]] Expr variable(Variable which, std::size_t port) const override {
    return port_variable(pool_, which, port);
  }

  [[nodiscard]] std::size_t ports() const override { return signature_.ports.size(); }

  [[nodiscard]] bool has(std::string_view attribute) const override {
    return signature_.shapes.at(signature_.type->find(attribute)) != absent;
  }

  [[nodiscard]] Expr operator[](std::string_view attribute) const override {
    if (!has(attribute)) return pool_.constant(0);
    const auto k = static_cast<std::uint32_t>(signature_.type->find(attribute));
    const Role role = signature_.type->attributes[k].role;
    if (role == Role::Value) return pool_.symbol(Kind::Value, k);
    const bool biased = role == Role::Drive && is_biased(setting_.stage) &&
                        signature_.type->find("dc") < signature_.shapes.size() && has("dc");
    const Expr shape = biased ? (*this)["dc"] : pool_[signature_.shapes[k]];
    if (role == Role::Drive && setting_.settable && signature_.type->is_source())
      return select(pool_.symbol(Kind::Mode, 0), pool_.symbol(Kind::Mode, 1), shape);
    return role == Role::Drive && setting_.driven
               ? shape + pool_.symbol(Kind::Input, signature_.inputs)
               : shape;
  }

  [[nodiscard]] bool invertible(std::string_view attribute) const override {
    return signature_.invertible.at(signature_.type->find(attribute));
  }

  [[nodiscard]] bool varies(std::string_view attribute) const override {
    return has(attribute) &&
           pool_[signature_.shapes[signature_.type->find(attribute)]].has(outside);
  }

  [[nodiscard]] Statement statement() const override { return setting_.statement; }
  [[nodiscard]] Stage stage() const override { return setting_.stage; }
  [[nodiscard]] bool prefers_through() const override {
    return setting_.probed || Symbols::prefers_through();
  }

  [[nodiscard]] Expr linked_value(std::size_t port) const override {
    return pool_.symbol(Kind::Slot, static_cast<std::uint32_t>(signature_.numbers -
                                                               signature_.ports.size() + port));
  }

 private:
  const Signature& signature_;
  Pool& pool_;
  Setting setting_;
};

/// Becomes 1 when `set` rises above zero, and 0 again when `release` does.
Expr latch(Expr set, Expr release) {
  return apply(Op::Latch, set, release, set.pool().constant(0));
}

/// Applies Lagrange's equations to one signature's energies.
class Derivation {
 public:
  Derivation(const Signature& signature, Pool& pool, const Energies& energies, bool jolted)
      : jolted_(jolted),
        signature_(signature),
        pool_(pool),
        zero_(pool.constant(0)),
        kinetic_(or_zero(energies.kinetic)),
        potential_(or_zero(energies.potential)),
        coupling_(or_zero(energies.coupling)),
        dissipation_(or_zero(energies.dissipation)),
        constraint_(or_zero(energies.constraint)),
        energies_(energies) {}

  ElementEquations run() {
    const std::size_t ports = signature_.ports.size();
    element_.coordinates.resize(2 * ports + 1);
    find_coordinates();
    // A port that is stated in its charge joins a network of fluxes through the term q p'. The node
    // fluxes are then the multipliers that enforce Kirchhoff's current law on that charge.
    Expr joints = zero_;
    for (std::size_t port = 0; port < ports; ++port) {
      element_.ties.push_back(tie(port));
      if (signature_.ports[port].linked || !element_.coordinates[through_coordinate(port)].active)
        continue;
      joints += displacement(through_coordinate(port)) * rate(across_coordinate(port));
    }
    for (std::uint32_t z = 0; z < element_.multiplier(); ++z) {
      if (element_.coordinates[z].active) derive_equation(z, joints);
    }
    if (!constraint_.is(0)) {
      const bool holonomic = !constraint_.has(uses(Kind::Rate));
      if (holonomic) element_.invariant = finish(constraint_);
      element_.invariant_of = element_.multiplier();
      element_.coordinates.back() = {
          .active = true,
          .equation = finish(holonomic ? total_rate(constraint_) : constraint_),
          .momentum = zero_,
          .linkage = zero_};
    }
    if (has_relation()) element_.invariant_of = through_coordinate(ports - 1);
    if (energies_.relation)
      element_.coordinates[element_.invariant_of].equation = finish(energies_.relation);
    if (energies_.limit) derive_limit(*energies_.limit);
    element_.has_hysteresis = energies_.hysteresis.has_value();
    element_.controlled =
        has_relation() || energies_.incomplete || signature_.type->wiring == Wiring::Derived;
    derive_energies();
    for (const auto& [quantity, value] : energies_.initial)
      element_.initial.emplace_back(finish(quantity), finish(value));
    summarise();
    return std::move(element_);
  }

  [[nodiscard]] NoiseSource finished(NoiseSource source) const {
    for (Expr* const e : {&source.on, &source.density, &source.exponent})
      *e = *e ? finish(*e) : Expr();
    return source;
  }

 private:
  [[nodiscard]] bool has_relation() const { return energies_.relation || energies_.limit; }

  void derive_limit(const LimitLaw& law) {
    const bool contact = law.kind == LimitKind::Contact;
    // Like any constraint, a contact is imposed on the rates.
    const Expr speed = total_rate(law.bounded);
    const Expr parting = speed + pool_.symbol(Kind::Mode, Complementarity::Rebound);
    Expr relation = law.push;
    Expr gap = zero_;
    for (const auto& [limit, side] :
         {std::pair{law.lower, Complementarity::AtLower}, {law.upper, Complementarity::AtUpper}}) {
      if (!limit) continue;
      const Expr there = pool_.symbol(Kind::Mode, side);
      relation = select(there, contact ? parting : law.bounded - limit, relation);
      gap = select(there, law.bounded - limit, gap);
    }
    if (contact) element_.contact_speed = finish(speed);
    element_.coordinates[element_.invariant_of].equation = finish(relation);
    if (contact) element_.invariant = finish(gap);
    element_.ideal_output = law.kind == LimitKind::Saturation;
    LimitLaw& own = element_.limit.emplace(law);
    for (Expr* const e : {&own.bounded, &own.push, &own.lower, &own.upper, &own.restitution})
      *e = *e ? finish(*e) : Expr();
  }

  [[nodiscard]] Expr or_zero(Expr e) const { return e ? e : zero_; }
  [[nodiscard]] Expr rate(std::uint32_t z) const { return pool_.symbol(Kind::Rate, z); }
  [[nodiscard]] Expr displacement(std::uint32_t z) const {
    return pool_.symbol(Kind::Displacement, z);
  }
  /// The sum of the flows, or of the contents, that are transported on a coordinate.
  [[nodiscard]] Expr transported(std::uint32_t z, Expr Transport::* term) const {
    Expr sum = zero_;
    for (const Transport& each : energies_.transports) {
      if (across_coordinate(each.port) == z) sum += each.*term;
    }
    return sum;
  }
  [[nodiscard]] Expr multiplier() const { return rate(element_.multiplier()); }

  /// The direction in which the constraint pushes.
  [[nodiscard]] Expr normal(std::uint32_t z) const {
    return partial(constraint_, constraint_.has(uses(Kind::Rate)) ? rate(z) : displacement(z));
  }

  static bool mentions(Expr e, Expr symbol) {
    const auto symbols = symbols_of(e, uses(symbol.kind()));
    return std::ranges::find(symbols, symbol) != symbols.end();
  }

  void find_coordinates() {
    std::vector<Expr> terms = {kinetic_, potential_, coupling_, dissipation_, constraint_};
    for (const auto& force : energies_.forces) terms.push_back(force.first);
    if (has_relation()) terms.push_back(rate(through_coordinate(signature_.ports.size() - 1)));
    for (const Expr term : terms) {
      for (const Expr symbol : symbols_of(term, motion))
        element_.coordinates[symbol.index()].active = true;
    }
    for (std::size_t port = 0; port < signature_.ports.size(); ++port) {
      element_.coordinates[across_coordinate(port)].active = !signature_.ports[port].linked;
    }
  }

  [[nodiscard]] Tie tie(std::size_t port) const {
    const auto live = [&](Expr term, Expr symbol) {
      const Expr left = substitute(term, uses(Kind::Value), [&](Expr value) {
        const bool constant = pool_[signature_.shapes[value.index()]].is(Kind::Slot);
        return constant && !signature_.invertible[value.index()] ? zero_ : value;
      });
      return mentions(left, symbol);
    };
    const bool in_charge = element_.coordinates[through_coordinate(port)].active;
    const std::uint32_t z = in_charge ? through_coordinate(port) : across_coordinate(port);
    if (live(kinetic_, rate(z))) return in_charge ? Tie::Inductive : Tie::Capacitive;
    if (live(transported(z, &Transport::content), rate(z))) return Tie::Capacitive;
    if (live(dissipation_ + transported(z, &Transport::flow), rate(z))) return Tie::Resistive;
    if (live(coupling_, rate(z)) || live(coupling_, displacement(z))) return Tie::Coupled;
    if (live(kinetic_, displacement(z)) || (has_relation() && in_charge)) return Tie::Coupled;
    if (live(potential_, displacement(z))) return in_charge ? Tie::Capacitive : Tie::Inductive;
    if (live(constraint_, displacement(z)) || live(constraint_, rate(z))) {
      if (signature_.ports.size() > 1) return Tie::Coupled;
      return in_charge && signature_.type->is_source() ? Tie::Open : Tie::Rigid;
    }
    return in_charge ? Tie::Rigid : Tie::Open;
  }

  /// The time derivative, by the chain rule, of an expression in displacements.
  [[nodiscard]] Expr total_rate(Expr e) const {
    return differentiate(e, motion | outside, [&](Expr leaf) {
      if (leaf.is(Kind::Displacement)) return rate(leaf.index());
      return leaf.is(Kind::Time) ? pool_.symbol(Kind::Clock) : apply(Op::Der, leaf);
    });
  }

  /// Puts in the attributes that were held, and names the variables.
  [[nodiscard]] Expr finish(Expr e) const {
    return substitute(e, motion | uses(Kind::Value), [&](Expr symbol) {
      if (symbol.is(Kind::Value)) return pool_[signature_.shapes[symbol.index()]];
      return pool_.symbol(
          Kind::Variable,
          variable_index(symbol.index(),
                         symbol.is(Kind::Rate) ? Facet::Rate : Facet::Displacement));
    });
  }

  /// The rate of a momentum that is linear with constant coefficients, or nothing.
  [[nodiscard]] Expr linear_rate(Expr momentum) const {
    if (momentum.has(outside | switching | uses(Kind::Clock))) return {};
    Expr sum = zero_;
    for (const Expr symbol : symbols_of(momentum, uses(Kind::Variable))) {
      const Expr coefficient = partial(momentum, symbol);
      if (coefficient.has(uses(Kind::Variable))) return {};
      sum += coefficient * pool_.symbol(Kind::VariableRate, symbol.index());
    }
    return sum;
  }

  void derive_equation(std::uint32_t z, Expr joints) {
    ElementEquations::Coordinate& coordinate = element_.coordinates[z];
    Expr momentum = partial(kinetic_, rate(z)) + transported(z, &Transport::content);
    Expr rest = total_rate(partial(joints, rate(z))) -
                partial(kinetic_ - potential_ + coupling_ + joints, displacement(z)) +
                partial(dissipation_, rate(z)) + multiplier() * normal(z) +
                transported(z, &Transport::flow);
    for (const auto& [on, force] : energies_.forces) {
      if (on == displacement(z)) rest -= force;
    }
    // The chain rule frees a coupling of its displacements, but would miss a jump in a nonlinear
    // one, or from outside.
    const Expr linked = partial(coupling_, rate(z));
    coordinate.linkage = energies_.momentum_is_content ? finish(momentum + linked) : zero_;
    if (linked.has(outside) || (jolted_ && total_rate(linked).has(uses(Kind::Displacement)))) {
      momentum += linked;
    } else {
      rest += total_rate(linked);
    }
    coordinate.momentum = finish(momentum);
    Expr change = linear_rate(coordinate.momentum);
    coordinate.own_momentum = !change;
    if (!change) change = pool_.symbol(Kind::VariableRate, variable_index(z, Facet::Momentum));
    coordinate.equation = change + finish(rest);
  }

  [[nodiscard]] bool frame_moves() const {
    return std::ranges::any_of(signature_.shapes, [&](std::uint32_t shape) {
      return shape != absent && pool_[shape].has(outside);
    });
  }

  void derive_energies() {
    Expr stored = potential_ - kinetic_;
    Expr lost = zero_;
    Expr supplied = zero_;
    for (std::uint32_t z = 0; z < element_.multiplier(); ++z) {
      stored += rate(z) * partial(kinetic_, rate(z));
      lost += rate(z) * partial(dissipation_, rate(z));
      supplied -= multiplier() * normal(z) * rate(z);
    }
    for (const auto& [port, flow, content] : energies_.transports)
      lost +=
          rate(across_coordinate(port)) * (content.is(0) ? flow : flow + apply(Op::Der, content));
    for (const auto& [on, force] : energies_.forces) supplied += force * rate(on.index());
    if (has_relation()) {
      const std::size_t port = signature_.ports.size() - 1;
      const Expr absorbed = rate(across_coordinate(port)) * rate(through_coordinate(port));
      (element_.ideal_output ? supplied : lost) += element_.ideal_output ? -absorbed : absorbed;
    }
    // Whatever varies a store, or a coil's field, does work on the model.
    const auto pumping = [&](Expr term) {
      return differentiate(term, outside, [&](Expr leaf) {
        return leaf.is(Kind::Time) ? pool_.symbol(Kind::Clock) : apply(Op::Der, leaf);
      });
    };
    element_.stored = finish(stored);
    element_.lost = finish(lost);
    element_.dissipation = finish(dissipation_);
    element_.supplied =
        finish(supplied - pumping(coupling_)) - pumping(finish(kinetic_ - potential_));
    if (signature_.type->is(Behaviour::Line)) {
      element_.stored = apply(Op::Integral, -element_.supplied, zero_);
      element_.supplied = zero_;
    }
    if (energies_.kinetic_is_energy && frame_moves()) {
      // The above is Jacobi's integral, which leaves out what the frame's own motion gives.
      const Expr energy = finish(kinetic_ + potential_);
      element_.supplied += apply(Op::Der, energy - element_.stored);
      element_.stored = energy;
    }
  }

  void summarise() {
    std::set<std::uint32_t> variables;
    for (const auto& coordinate : element_.coordinates) {
      if (!coordinate.active) continue;
      for (const Expr e : {coordinate.equation, coordinate.momentum}) {
        for (const Expr symbol : symbols_of(e, uses(Kind::Variable, Kind::VariableRate)))
          variables.insert(symbol.index());
        element_.plain =
            element_.plain && !e.has(outside | switching | uses(Kind::Clock, Kind::Mode));
        element_.controlled = element_.controlled || e.has(uses(Kind::Input));
      }
    }
    element_.plain = element_.plain && !element_.invariant;
    element_.variables.assign(variables.begin(), variables.end());
  }

  bool jolted_;
  const Signature& signature_;
  Pool& pool_;
  Expr zero_;
  Expr kinetic_;
  Expr potential_;
  Expr coupling_;
  Expr dissipation_;
  Expr constraint_;
  const Energies& energies_;
  ElementEquations element_;
};

}  // namespace

Expr port_variable(Pool& pool, Variable which, std::size_t port) {
  const bool across = which == Variable::Across || which == Variable::AcrossIntegral;
  const bool rate = which == Variable::Across || which == Variable::Through;
  return pool.symbol(rate ? Kind::Rate : Kind::Displacement,
                     across ? across_coordinate(port) : through_coordinate(port));
}

ElementEquations derive(const Signature& signature, Pool& pool, Setting setting) {
  Energies energies = signature.type->energies(VariantSymbols(signature, pool, setting));
  if (const auto& relay = energies.hysteresis) {
    const Expr set = relay->set - 0.5;
    const Expr reset = relay->reset * (1 - relay->set) - 0.5;
    const Expr state = relay->starts_set ? 1 - latch(reset, set) : latch(set, reset);
    energies.dissipation =
        substitute(energies.dissipation, uses(Kind::Mode), [&](Expr) { return state; });
  }
  Derivation derivation(signature, pool, energies, setting.jolted);
  ElementEquations element = derivation.run();
  if (const auto& noise = signature.type->noise) {
    for (const NoiseSource& source : noise(VariantSymbols(signature, pool, setting)))
      element.noise.push_back(derivation.finished(source));
  }
  return element;
}

std::vector<Statement> statements(const Network& network, Formulation formulation) {
  std::vector<Statement> chosen(network.parts.size(), Statement::Natural);
  if (formulation == Formulation::Mixed) return chosen;
  const bool charges = formulation == Formulation::Charge || formulation == Formulation::Minimal;
  for (PartId part = 0; part < network.part_count(); ++part) {
    if (std::ranges::all_of(network.signature(part).ports,
                            [](PortUse port) { return !has_position(port.domain); }))
      chosen[part] = charges ? Statement::Charge : Statement::Flux;
  }
  // A capacitor can take its initial value from its nodes only if it is written in their voltages.
  for (PartId part = 0; part < network.part_count() && !network.speeds.empty(); ++part) {
    if (!network.type(part).is_in_circuit(Behaviour::AcrossStore)) continue;
    const auto [a, b] = network.port(part, 0);
    if (network.speeds.contains(a) || network.speeds.contains(b)) chosen[part] = Statement::Natural;
  }
  // A mutual inductance is written in its coils' currents.
  for (PartId part = 0; part < network.part_count(); ++part) {
    if (network.type(part).wiring != Wiring::Linking) continue;
    for (const std::size_t port : {0U, 1U})
      chosen[network.port(part, port).first] = Statement::Natural;
  }
  return chosen;
}

Elements::Elements(const Network& network, Formulation formulation, PartId driven, Stage stage,
                   bool settable, std::span<const PartId> more_driven)
    : pool_(network.pool) {
  const auto is_driven = [&](PartId part) {
    return part == driven || std::ranges::count(more_driven, part) > 0;
  };
  // A small resistance's current is lost in the difference of its node voltages, but exact as an
  // unknown.
  std::vector<bool> probed(network.parts.size());
  for (const Signal& signal : network.signals) {
    const auto type = signal.type;
    if (type == Signal::Type::Through || type == Signal::Type::ThroughIntegral ||
        type == Signal::Type::Power || type == Signal::Type::Loss) {
      probed[signal.a] = true;
    }
  }
  // Most models are the same at every stage, and so share their forms.
  const auto is_staged = [](const Signature& signature) {
    const auto has = [&](std::string_view attribute) {
      const std::size_t k = signature.type->find(attribute);
      return k < signature.shapes.size() && signature.shapes[k] != absent;
    };
    return signature.type->is(Behaviour::StartHold) || signature.type->is(Behaviour::Hold) ||
           has("dc") || has("closed0");
  };
  if (std::ranges::none_of(network.signatures, is_staged)) stage = Stage::Run;
  const auto stated = statements(network, formulation);
  const auto use = [&](PartId part) {
    return 16 * network.parts[part].signature + 4 * static_cast<std::uint32_t>(stated[part]) +
           (is_driven(part) ? 2 : 0) + (probed[part] ? 1 : 0);
  };
  std::vector<std::uint32_t> known(16 * network.signatures.size(), absent);
  std::vector<PartId> examples;  // of each form
  indices_.reserve(network.parts.size());
  for (PartId part = 0; part < network.part_count(); ++part) {
    auto& index = known[use(part)];
    if (index == absent) {
      index = static_cast<std::uint32_t>(examples.size());
      examples.push_back(part);
    }
    indices_.push_back(index);
  }

  ElementCache::Key key;
  if (network.derived) {
    key = {network.pool, network.signatures, {}, stage, settable};
    std::ranges::transform(examples, std::back_inserter(key.uses), use);
    if (network.derived->recall(key, pool_, elements_)) return;
  }
  const bool jolted = std::ranges::any_of(network.signatures, [&](const Signature& signature) {
    return signature.type->is_source() && derive(signature, pool_, {}).invariant;
  });
  for (const PartId part : examples) {
    elements_.push_back(
        derive(network.signature(part), pool_,
               {probed[part], is_driven(part), jolted, stated[part], stage, settable}));
  }
  if (network.derived) network.derived->keep(std::move(key), pool_, elements_);
}

}  // namespace galvo
