#include "analysis/steady/holds.hpp"

#include <cmath>

#include "galvo/diagnostic.hpp"
#include "lagrangian/origin.hpp"

namespace galvo {
namespace {

/// A hold that misses its value by more than this, in volts or amperes, has not held.
constexpr double hold_tolerance = 1e-6;

bool is_set(const Network& network, PartId part, std::string_view attribute) {
  return network.constant(part, attribute).value_or(0) != 0;
}

bool is_guessed(const Network& network, PartId part) {
  return is_set(network, part, "guess") || network.constant(part, "closed0");
}

bool is_hold(const Network& network, PartId part, Stage stage) {
  const ComponentType& type = network.type(part);
  return (type.is(Behaviour::Hold) && !is_set(network, part, "guess")) ||
         (type.is(Behaviour::StartHold) && (!is_biased(stage) || is_set(network, part, "always")));
}

/// The unknown of a hold is its current.
void require_held(const Dae& dae, const Equilibrium& point, Stage stage) {
  const Network& network = network_of(dae);
  for (std::size_t k = 1; k < dae.size(); ++k) {
    const Unknown& unknown = dae.unknowns[k];
    if (unknown.of != Unknown::Of::Part || unknown.variable != Variable::Through ||
        !is_hold(network, unknown.subject, stage))
      continue;
    if (network.constant(unknown.subject, "resistance")) continue;  // it is meant to give way
    const auto current = network.constant(unknown.subject, "current");
    if (std::abs(current ? point.y[k] - *current : point.y[k] * hold_resistance) < hold_tolerance)
      continue;
    throw InputError(
        {dae.about(k, Severity::Error,
                   network.describe(unknown.subject) + " cannot hold: in a steady state, " +
                       (current ? "a source or a capacitor fixes that current"
                                : "a source or an inductor fixes that node"),
                   "remove it, or start a run from rest instead; in a deck, add UIC to .tran")});
  }
}

}  // namespace

bool has_holds(const Dae& dae) {
  const Stage held = is_biased(origin_of(dae).options.stage) ? Stage::HeldBias : Stage::Start;
  for (PartId part = 0; part < network_of(dae).part_count(); ++part) {
    if (is_hold(network_of(dae), part, held)) return true;
  }
  return false;
}

Equilibrium solve_with_holds(System& system, const SteadySolver& solve,
                             std::vector<Diagnostic>& diagnostics, SavedState* previous) {
  const Network& network = network_of(system.dae);
  const bool biased = is_biased(origin_of(system.dae).options.stage);
  const Stage held = biased ? Stage::HeldBias : Stage::Start;
  // A linear model has no choice of steady states.
  const bool may_choose = !system.linear || system.dae.has_conditions();
  const bool holds = has_holds(system.dae);
  bool guesses = false;
  for (PartId part = 0; part < network.part_count(); ++part)
    guesses = guesses || (may_choose && is_guessed(network, part));

  const auto solve_from = [&](const SavedState& start) {
    if (!holds && start.empty()) return solve(system, diagnostics);
    Dae dae = origin_of(system.dae).at_stage(held);  // with the same unknowns as the system's
    if (!start.empty()) start.restore(dae);
    System other(dae);
    Equilibrium point = solve(other, diagnostics);
    require_held(dae, point, held);
    system.idle.clear();  // the holds may fill stores that nothing else drives
    enter_topology(system, point);
    system.equations.linearise(point.y.data(), point.context());
    return point;
  };
  const auto first_step = [&]() -> SavedState {
    if (previous != nullptr && !previous->empty()) return *previous;
    if (!guesses) return {};
    const Dae dae = origin_of(system.dae).at_stage(biased ? Stage::BiasGuess : Stage::StartGuess);
    System guessed(dae);
    std::vector<Diagnostic> unused;
    return {dae, solve(guessed, unused)};
  };

  std::optional<Equilibrium> point;
  if (guesses || (previous != nullptr && !previous->empty())) {
    const std::size_t said = diagnostics.size();
    try {
      point = solve_from(first_step());
    } catch (const SolverError&) {
      // Nothing is near the guess, as when a sweep passes a fold. The initial values decide then.
      diagnostics.resize(said);
    }
  }
  if (!point) point = solve_from({});
  if (previous != nullptr && may_choose) *previous = SavedState(system.dae, *point);
  return *point;
}

}  // namespace galvo
