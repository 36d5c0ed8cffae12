#include "solver/events/restart.hpp"

#include <algorithm>
#include <cmath>

namespace galvo {
namespace {

/// Touching bodies may strike one another many times at one instant.
constexpr std::size_t most_jumps = 10'000;

/// An unknown is taken for at least this many times its rounding, so that rounding is no jump.
constexpr double size_over_noise = 1e8;

/// A bounce at this share of the highest speed is about ten errors of a step high.
double resting_share(double error) { return std::min(1e-2, 3 * std::sqrt(error)); }

bool is_integral(const Dae& dae, std::uint32_t k) {
  return dae.unknowns[k].role == Unknown::Role::Integral;
}

Restart::Failure::Cause cause_of(Initialisation outcome) {
  using enum Restart::Failure::Cause;
  if (outcome == Initialisation::Singular) return Singular;
  return outcome == Initialisation::NotFinite ? NotFinite : Diverged;
}

}  // namespace

std::uint32_t integral_of_product(const System& system) {
  if (system.linear) return 0;
  for (const Stamp& entry : system.equations.jacobian()) {
    if (is_integral(system.dae, entry.row.plus)) return entry.row.plus;
  }
  return 0;
}

Restart::Restart(System& system, DiscreteState& state, const ErrorWeights& error_weights,
                 double stop_time, double error_share, bool keeps_jumps)
    : system_(system),
      state_(state),
      error_weights_(error_weights),
      stop_time_(stop_time),
      error_share_(error_share),
      keeps_jumps_(keeps_jumps),
      modes_(system.dae, state, stop_time, resting_share(error_share * error_weights.rtol())),
      initialiser_(system, stop_time, error_weights.rtol()),
      integrates_products_(integral_of_product(system) != 0) {}

ModeSolver::Trial Restart::trial(std::span<const double> y, bool impulsive) {
  const Dae& dae = system_.dae;
  slacks_.resize(y.size());
  if (!dae.limits.empty()) error_weights_.write_wide_resolutions(y, slacks_);
  for (const Complementarity& each : dae.limits) {
    // A gap follows from the stores alone, so it has none of the error of the steps' polynomials.
    for (const std::uint32_t k : each.excess) {
      if (each.kind == LimitKind::Contact)
        slacks_[k] = error_share_ * slacks_[k] + error_weights_.rounding(k);
    }
  }
  for (const Switch& each : dae.switches)
    slacks_[each.argument] = error_weights_.resolution(each.argument);
  roundings_.resize(y.size());
  for (const Switch& each : dae.switches)
    roundings_[each.argument] = error_weights_.rounding(each.argument);
  return {y,
          impulsive ? std::span<const double>() : initialiser_.rates(),
          impulsive,
          slacks_,
          error_weights_.peaks(),
          roundings_};
}

std::optional<Restart::Failure> Restart::run(std::vector<double>& y,
                                             const EvaluationContext& context,
                                             std::span<const Load> impulses,
                                             std::span<const Crossing> crossings) {
  const auto& peaks = error_weights_.peaks();
  const auto sizes = system_.largest_by_kind(peaks);
  scales_ = peaks;
  for (std::size_t k = 0; k < y.size() && !system_.dae.limits.empty(); ++k)
    scales_[k] =
        std::max({peaks[k], size_over_noise * error_weights_.noise()[k], ErrorWeights::least_size});
  modes_.begin(crossings, {.y = y, .peaks = peaks});
  // Each trial starts from the state before the break, so that a wrong one leaves no mark on it.
  before_ = y;
  impulse_areas_.assign(y.size(), 0);
  jumps_.clear();
  std::optional<Failure> first_failure;
  for (std::size_t jumps = 0; !modes_.exhausted() && jumps < most_jumps; y = before_) {
    system_.topologies.enter(system_, y, context, sizes, stop_time_);
    const Initialisation outcome = initialiser_.settle(y, context, impulses, scales_);
    if (outcome != Initialisation::Settled) {
      if (!first_failure) first_failure = {cause_of(outcome), initialiser_.culprit()};
      modes_.abandon(before_, peaks);
      continue;
    }
    if (keeps_jumps_) trial_modes_ = state_.modes();
    const bool conditional = system_.dae.has_conditions();
    const bool jumped = !initialiser_.impact().empty();
    if (conditional && jumped && modes_.pivot(trial(initialiser_.impact(), true))) continue;
    const bool struck =
        conditional && (jumped || modes_.is_striking()) && modes_.end_impact(jumped);
    const bool moved = struck || (conditional && modes_.pivot(trial(y, false)));
    if (!moved) {
      auto largest = system_.largest_by_kind(y);
      for (std::size_t k = 0; k < largest.size(); ++k) largest[k] = std::max(largest[k], sizes[k]);
      if (const std::uint32_t row = system_.topologies.conflict(y, largest))
        return Failure{Failure::Cause::Conflict, row};
      take_jump(y, context);
      return std::nullopt;
    }
    if (jumped) {
      take_jump(y, context);
      impulses = {};
      ++jumps;
    }
    // The event's own error may be what no state can satisfy, and settling has just removed it.
    if (jumped ||
        (modes_.is_slow() && impulses.empty() && system_.topologies.current().sharing.empty()))
      before_ = y;
  }
  return first_failure.value_or(Failure{Failure::Cause::NoState, modes_.culprit()});
}

bool Restart::step_over(std::vector<double>& y, const EvaluationContext& context, double length) {
  const auto& peaks = error_weights_.peaks();
  const DiscreteState earlier = state_;
  modes_.begin();
  for (before_ = y; !modes_.exhausted(); y = before_) {
    system_.topologies.enter(system_, y, context, system_.largest_by_kind(peaks), stop_time_);
    if (!initialiser_.step_over(y, context, length, peaks)) {
      modes_.abandon(before_, peaks);
      continue;
    }
    ModeSolver::Trial reached = trial(y, false);
    reached.rates = {};
    if (!modes_.pivot(reached)) return true;
  }
  for (std::size_t k = 0; k < earlier.elements().size(); ++k)
    state_.set(k, earlier.elements()[k].state);
  return false;
}

void Restart::take_jump(std::vector<double>& y, const EvaluationContext& context) {
  const std::vector<double>& areas = initialiser_.impulse_areas();
  if (std::ranges::all_of(areas, [](double area) { return area == 0; })) return;
  for (std::size_t k = 0; k < y.size(); ++k) impulse_areas_[k] += areas[k];
  if (!keeps_jumps_ && !integrates_products_) return;
  Jump jump{y, areas};
  for (std::size_t k = 0; k < y.size(); ++k) jump.midway[k] = (before_[k] + y[k]) / 2;
  if (integrates_products_) {
    // Settling took each product with the state after the jump.
    const auto gain_at = [&](const std::vector<double>& state) {
      std::vector<double> residual(state.size());
      system_.equations.linearise(state.data(), context);
      add_product<double>(system_.equations.jacobian(), areas.data(), residual.data());
      return residual;
    };
    const std::vector<double> midway = gain_at(jump.midway);
    const std::vector<double> after = gain_at(y);
    for (std::uint32_t k = 1; k < y.size(); ++k) {
      if (is_integral(system_.dae, k) && std::isfinite(after[k] - midway[k]))
        y[k] += after[k] - midway[k];
    }
  }
  if (!keeps_jumps_) return;
  jump.after = y;
  jump.modes = trial_modes_;
  jumps_.push_back(std::move(jump));
}

}  // namespace galvo
