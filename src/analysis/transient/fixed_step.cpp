#include "analysis/transient/fixed_step.hpp"

#include <fmt/format.h>

#include "galvo/quantity.hpp"
#include "lagrangian/origin.hpp"
#include "solver/events/breakpoints.hpp"
#include "solver/events/discrete_state.hpp"
#include "solver/start/consistent_initialiser.hpp"

namespace galvo {
namespace {

void require_unconstrained(const Dae& dae) {
  const auto refuse = [&](std::size_t unknown, const char* what, const char* help) {
    throw InputError({dae.about(
        unknown, Severity::Error,
        fmt::format("a fixed-step method cannot follow {}: {}", what, dae.describe(unknown)),
        help)});
  };
  const char* const freer = "leave out --method, or choose coordinates that need no constraint";
  for (const Stamp& stamp : dae.invariants.stamps) refuse(stamp.row.plus, "a constraint", freer);
  for (const Batch& batch : dae.invariants.batches)
    refuse(batch.rows.front().plus, "a constraint", freer);
  for (const Delay& delay : dae.delays) refuse(delay.output, "a delay", "leave out --method");
  if (!dae.samplers.empty()) {
    const NamedSignal& signal = network_of(dae).named[dae.samplers.front().signal];
    throw InputError({network_of(dae).sources.diagnostic(
        Severity::Error, signal.where,
        "a fixed-step method cannot follow the sampled signal '" + signal.name + "'",
        "leave out --method")});
  }
  const DiscreteState discrete(dae, dae.start);
  for (const auto& each : discrete.elements())
    refuse(each.unknown(), "events", "leave out --method");
}

class Euler {
 public:
  Euler(System& system, const RunPlan& plan)
      : system_(system),
        dae_(system.dae),
        y_(plan.start.y),
        stored_(system.stored()),
        modes_(dae_.modes),
        breakpoints_(dae_, modes_),
        initialiser_(system, plan.stop, 1e-9),
        probes_(dae_.probes),
        energy_(dae_.energy) {
    breakpoints_.advance_to(0, 0, modes_);
    settle(plan.start.impulses);
    measure();
    balance_.initial = balance_.final;
  }

  void step(double to, bool symplectic) {
    const double length = to - time_;
    ++system_.statistics.steps;
    balance_.dissipated += length * modes_[total::loss_rate];
    balance_.supplied += length * modes_[total::supply_rate];
    const auto advance = [&](bool displacements) {
      for (std::size_t k = 1; k < y_.size(); ++k) {
        const Unknown& what = dae_.unknowns[k];
        const bool displacement =
            what.role == Unknown::Role::Variable && what.variable == Variable::AcrossIntegral;
        if (stored_[k] && displacement == displacements) y_[k] += length * initialiser_.rates()[k];
      }
    };
    advance(false);
    if (symplectic) settle({});
    advance(true);
    time_ = to;
    breakpoints_.advance_to(time_, instant(time_), modes_);
    settle({});
  }

  /// The time, and then the probes in their own units.
  std::vector<double> measure() {
    std::array<double, 4> energy{};
    energy_.evaluate(y_.data(), context(), energy);
    total::publish(modes_, energy, balance_.dissipated, balance_.supplied);
    balance_.final = energy[total::stored + 1];
    std::vector<double> row(network_of(dae_).probes.size() + 1);
    probes_.evaluate(y_.data(), context(), row);
    for (std::size_t k = 1; k < row.size(); ++k) row[k] /= network_of(dae_).probes[k - 1].scale;
    require_finite(network_of(dae_), row, time_);
    row[0] = time_;
    return row;
  }

  [[nodiscard]] const std::vector<double>& state() const { return y_; }
  [[nodiscard]] const EnergyBalance& balance() const { return balance_; }

 private:
  EvaluationContext context() { return {.origin = time_, .modes = modes_.data()}; }

  void settle(std::span<const Load> impulses) {
    const std::vector<double> scales(y_.size());
    system_.topologies.enter(system_, y_, context(), {}, 1);
    if (initialiser_.settle(y_, context(), impulses, scales) == Initialisation::Settled) return;
    const std::size_t culprit = initialiser_.culprit();
    throw SolverError({dae_.about(culprit, Severity::Error,
                                  fmt::format("at t = {}, {} has run away",
                                              format_quantity(time_, "s"), dae_.describe(culprit)),
                                  "Euler's method is unstable at this step; shorten --step")});
  }

  System& system_;
  const Dae& dae_;
  std::vector<double> y_;
  std::vector<bool> stored_;
  std::vector<double> modes_;
  Breakpoints breakpoints_;
  ConsistentInitialiser initialiser_;
  MapRun probes_;
  MapRun energy_;
  double time_ = 0;
  EnergyBalance balance_;
};

}  // namespace

Recording record_euler(System& system, const RunPlan& plan, double step, bool symplectic,
                       const std::function<void(double)>& progress) {
  require_unconstrained(system.dae);
  Euler run(system, plan);
  std::vector<double> before = run.measure();
  Recording result{
      .rows = std::make_shared<Spool>(before.size()), .peaks = run.state(), .first = run.state()};
  for (std::size_t k = 1; k < before.size(); ++k)
    result.traces.push_back({{before[k], before[k], before[k]}});
  const RowTimes times(plan);
  std::size_t row = 0;
  for (std::size_t count = 1; row < plan.points; ++count) {
    const double time = static_cast<double>(count) * step;
    run.step(time > plan.stop - 1e-6 * step ? plan.stop : time, symplectic);
    const std::vector<double> after = run.measure();
    for (; row < plan.points && times[row] <= after[0]; ++row) {
      std::vector<double> values(after.size());
      const double fraction = (times[row] - before[0]) / (after[0] - before[0]);
      for (std::size_t k = 1; k < values.size(); ++k)
        values[k] = std::lerp(before[k], after[k], fraction);
      values[0] = times[row];
      result.rows->append(values);
    }
    for (std::size_t k = 1; k < after.size(); ++k) {
      ProbeRange& range = result.traces[k - 1].range;
      range = {std::min(range.minimum, after[k]), std::max(range.maximum, after[k]), after[k]};
    }
    before = after;
    progress(after[0] / plan.stop);
  }
  for (double& peak : result.peaks) peak = std::abs(peak);
  result.energy = run.balance();
  return result;
}

}  // namespace galvo
