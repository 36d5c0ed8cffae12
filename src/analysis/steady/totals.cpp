#include "analysis/steady/totals.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "expr/rewrite.hpp"
#include "lagrangian/origin.hpp"
#include "solver/integrate/energy_meter.hpp"

namespace galvo {
namespace {

constexpr double run_tolerance = 1e-9;
/// The run ends when everything is this near to rest, as a part of its peak.
constexpr double at_rest = 1e-7;
/// If time or steps run out first, this is still within the promised accuracy.
constexpr double nearly_at_rest = 2e-5;
/// Steps times unknowns. A resonance with a Q of a thousand dies down within it.
constexpr std::size_t most_unknown_steps = 20'000'000;
/// A run may take at least this many, which are some cycles of any swing.
constexpr std::size_t least_steps = 5'000;

/// The integrals that only probes read, other than displacements.
std::vector<std::size_t> tallies_of(const Dae& dae) {
  std::vector<std::size_t> tallies;
  for (std::size_t k = dae.first_watched; k < dae.size(); ++k) {
    const Unknown& what = dae.unknowns[k];
    if (what.role == Unknown::Role::Integral ||
        (what.role == Unknown::Role::Variable && what.variable == Variable::ThroughIntegral))
      tallies.push_back(k);
  }
  return tallies;
}

/// A probe that depends on the totals and does not drift, if there is one.
const Probe* probe_of_totals(const Dae& dae, const Equilibrium& state) {
  const auto& probes = network_of(dae).probes;
  Equilibrium other = state;
  Dither dither;
  for (const std::size_t k : tallies_of(dae)) other.y[k] += std::abs(dither());
  for (const auto k : {total::dissipated, total::supplied}) other.modes[k] = std::abs(dither());
  const auto plain = probes_after(dae, probes.size(), state, 0);
  const auto now = probes_after(dae, probes.size(), other, 0);
  const auto later = probes_after(dae, probes.size(), other, long_after);
  for (std::size_t k = 1; k < now.size(); ++k) {
    if (now[k] != plain[k] && std::abs(later[k] - now[k]) <= 1e-9 * std::abs(now[k]))
      return &probes[k - 1];
  }
  return nullptr;
}

/// The run holds time still. For a source that is what a steady state means, but a part whose law
/// changes with time would take another way there.
void require_timeless_laws(const Network& network, const Probe& probe) {
  Pool pool = network.pool;
  for (PartId part = 0; part < network.part_count(); ++part) {
    const Signature& signature = network.signature(part);
    for (std::size_t k = 0; k < signature.shapes.size(); ++k) {
      const Role role = signature.type->attributes[k].role;
      const bool imposed =
          role == Role::Drive || role == Role::Geometry || role == Role::Equation ||
          (role == Role::Term && signature.type->attributes[k].need == Need::Internal);
      if (imposed || signature.shapes[k] == absent ||
          !pool[signature.shapes[k]].has(uses(Kind::Time)))
        continue;
      throw InputError({network.sources.diagnostic(
          Severity::Error, probe.where,
          "probe " + quote(probe.column.name) + " is a total over the motion, in which " +
              network.describe(part) + " changes with t, but time stands still in a steady state",
          "take the total from a run, as with 'galvo simulate --measure final(...)'")});
    }
  }
}

/// Watches a run approach a steady state, at times that double.
class Approach {
 public:
  Approach(const System& system, const Equilibrium& goal)
      : system_(system),
        goal_(goal),
        tallies_(tallies_of(system.dae)),
        stored_(system.stored()),
        peaks_(goal.y.size()) {
    std::array<double, 4> energy{};
    MapRun(system.dae.energy).evaluate(goal.y.data(), goal.context(), energy);
    for (const std::size_t k : tallies_) rates_.push_back(goal.drift[k]);
    rates_.insert(rates_.end(), {energy[total::loss_rate + 1], energy[total::supply_rate + 1]});
    totals_.resize(rates_.size());
    sizes_.resize(rates_.size());
  }

  /// Takes in the next state. True once it is at rest.
  bool has_arrived(std::span<const double> y, const EnergyBalance& energy, double time) {
    if (++steps_ <= least_steps) midway_.assign(y.begin(), y.end());
    for (std::size_t k = 1; k < y.size(); ++k)
      peaks_[k] = std::max({peaks_[k], std::abs(y[k]), std::abs(goal_.y[k])});
    if (time < 2 * marked_at_) return false;
    miss_ = marked_at_ > 0 ? 0 : 1;
    marked_at_ = time;
    const auto note = [&](double gap, double size) {
      if (gap != 0) miss_ = std::max(miss_, std::abs(gap) / size);
    };
    // What should stay at zero has the rounding of others of its kind.
    const auto kinds = system_.largest_by_kind(peaks_);
    const auto size_of = [&](std::size_t k) {
      return std::max(peaks_[k], 1e-3 * kinds[system_.dae.unknowns[k].kind()]);
    };
    for (std::size_t k = 1; k < system_.dae.first_watched; ++k) {
      if (stored_[k] && goal_.drift[k] == 0) note(y[k] - goal_.y[k], size_of(k));
    }
    const auto update = [&](std::size_t j, double value, double size) {
      const double before = std::exchange(totals_[j], value - rates_[j] * time);
      sizes_[j] = std::max({sizes_[j], size, std::abs(value)});
      note(totals_[j] - before, sizes_[j]);
    };
    for (std::size_t j = 0; j < tallies_.size(); ++j)
      update(j, y[tallies_[j]], size_of(tallies_[j]));
    const double flowed = std::abs(energy.dissipated) + std::abs(energy.supplied);
    update(tallies_.size(), energy.dissipated, flowed);
    update(tallies_.size() + 1, energy.supplied, flowed);
    return miss_ <= at_rest;
  }

  [[nodiscard]] double miss() const { return miss_; }
  /// A state some way into the run.
  [[nodiscard]] const std::vector<double>& midway() const { return midway_; }
  [[nodiscard]] double peak(std::size_t k) const { return peaks_[k]; }

  /// A total that comes back to zero, as the charge through a coil may, is left with the run's
  /// error.
  void put_totals(Equilibrium& state) const {
    const auto value = [&](std::size_t j) {
      return std::abs(totals_[j]) > at_rest * sizes_[j] ? totals_[j] : 0;
    };
    for (std::size_t j = 0; j < tallies_.size(); ++j) state.y[tallies_[j]] = value(j);
    state.modes[total::dissipated] = value(tallies_.size());
    state.modes[total::supplied] = value(tallies_.size() + 1);
  }

 private:
  const System& system_;
  const Equilibrium& goal_;
  std::vector<std::size_t> tallies_;
  std::vector<bool> stored_;
  std::vector<double> peaks_;
  // Of each tally, and then of the dissipated and the supplied energy.
  std::vector<double> rates_;
  std::vector<double> totals_;
  std::vector<double> sizes_;
  std::vector<double> midway_;
  std::size_t steps_ = 0;
  double marked_at_ = 0;
  double miss_ = 1;
};

void run_to_rest(System& system, Approach& approach, const ProgressCallback& progress) {
  const Dae& dae = system.dae;
  std::vector<double> y = dae.start;
  std::vector<double> modes;
  std::size_t steps = std::max<std::size_t>(most_unknown_steps / (dae.size() + 20), least_steps);
  EnergyBalance earlier;
  double spent = 0;
  // Nothing is known of the time scale, so the runs grow from a microsecond to millennia.
  for (int round = 0; round < 7; ++round) {
    Integrator run(system, {1e-6 * std::pow(1e3, round), run_tolerance, true, modes}, y,
                   round == 0 ? dae.start_impulses : std::span<const Load>());
    EnergyMeter meter(dae, run, y, round == 0 ? dae.start_surplus : 0);
    EnergyBalance energy = earlier;
    while (!run.finished()) {
      run.step();
      meter.advance_to(run.to());
      if (run.at_break()) {
        run.cross();
        meter.cross();
      }
      if (progress && !progress({})) throw Cancelled();
      energy.dissipated = earlier.dissipated + meter.balance().dissipated;
      energy.supplied = earlier.supplied + meter.balance().supplied;
      if (approach.has_arrived(run.state(), energy, spent + run.time()) || --steps == 0) return;
    }
    y.assign(run.state().begin(), run.state().end());
    modes = run.modes();
    earlier = energy;
    spent += run.time();
  }
}

/// A total over a motion that never dies down still has a value at rest if it depends only on the
/// state, as the charge through a coil that stands for a mass does. Searches from two places in the
/// motion then agree on it. False if they do not.
bool put_totals_of_state(System& system, const Approach& approach, Equilibrium& state,
                         const ProgressCallback& progress) {
  if (system.dae.probes_read_totals || !system.dae.steady.supports.empty() ||
      !system.dae.steady.pins.empty())
    return false;
  Dae later = system.dae;
  later.start = approach.midway();
  later.start_impulses.clear();
  System resumed(later);
  const Equilibrium first = find_equilibrium(system, progress);
  const Equilibrium second = find_equilibrium(resumed, progress);
  for (const std::size_t k : tallies_of(system.dae)) {
    if (state.drift[k] != 0) continue;
    const double error = nearly_at_rest * approach.peak(k);
    if (first.drift[k] != 0 || !(std::abs(first.y[k] - second.y[k]) <= error)) return false;
    state.y[k] = std::abs(first.y[k]) > error ? first.y[k] : 0;
  }
  return true;
}

}  // namespace

std::vector<double> probes_after(const Dae& dae, std::size_t count, Equilibrium state, double span,
                                 bool time_runs) {
  for (std::size_t k = 0; k < state.y.size(); ++k) state.y[k] += span * state.drift[k];
  EvaluationContext context = state.context();
  if (time_runs) context.origin = span;
  std::array<double, 4> energy{};
  MapRun(dae.energy).evaluate(state.y.data(), context, energy);
  total::publish(state.modes, energy,
                 state.modes[total::dissipated] + span * energy[total::loss_rate + 1],
                 state.modes[total::supplied] + span * energy[total::supply_rate + 1]);
  std::vector<double> values(count + 1);
  MapRun(dae.probes).evaluate(state.y.data(), context, values);
  return values;
}

bool integrates_time(Expr probe) {
  return std::ranges::any_of(nodes_of({probe}), [](Expr node) {
    return node.op() == Op::Integral && node.has(uses(Kind::Time));
  });
}

void add_totals(System& system, Equilibrium& state, const ProgressCallback& progress) {
  const Dae& dae = system.dae;
  if (!dae.probes_read_totals && tallies_of(dae).empty()) return;
  const Probe* const probe = probe_of_totals(dae, state);
  if (probe == nullptr) return;
  require_timeless_laws(network_of(dae), *probe);
  Approach approach(system, state);
  run_to_rest(system, approach, progress);
  if (approach.miss() <= nearly_at_rest) return approach.put_totals(state);
  if (!state.unstable && put_totals_of_state(system, approach, state, progress)) return;
  throw SolverError({network_of(dae).sources.diagnostic(
      Severity::Error, probe->where,
      "probe " + quote(probe->column.name) +
          " has no steady value: it is a total over the motion from the initial values, which does "
          "not die down to this steady state",
      "probe its rate instead, or take the total up to a given time from a simulation")});
}

}  // namespace galvo
