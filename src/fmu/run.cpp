#include "fmu/run.hpp"

#include <fmt/format.h>

#include <numeric>

#include "base/limits.hpp"
#include "fmu/fields.hpp"
#include "galvo/quantity.hpp"
#include "solver/regularity.hpp"
#include "solver/steady/equilibrium.hpp"

namespace galvo {

GALVO_FIELDS(EnergyBalance, initial, supplied, dissipated, final)

namespace fmu {
namespace {

/// A run restarts at each step of its importer, which a one-step method does at its full order.
Scheme scheme_for_restarts(const System& system) {
  const bool collocates =
      SmallPencil::suits(system) && system.dae.linkage.empty() && system.dae.gimbals.empty();
  return !system.linear && collocates ? Scheme::Collocation : best_scheme(system);
}

void require_few_corners(const Dae& dae, double span) {
  for (const Switch& each : dae.waveforms) {
    if (each.curve.piece_at(span) - each.curve.piece_at(0) <= std::int64_t{limits::breakpoints})
      continue;
    throw InputError(
        fmt::format(
            "a waveform or a clock with a period of {} passes the limit of {} corners in a run",
            format_quantity(each.curve.period, "s"), limits::breakpoints),
        "shorten the run, or check the unit of the period");
  }
}

}  // namespace

GALVO_FIELDS(Experiment, values, span, rtol)
GALVO_FIELDS(Run::State, snapshot, energy)

void start_at_equilibrium(Dae& dae) {
  System system(dae);
  require_regular(system);
  Equilibrium point = find_equilibrium(system, {});
  for (std::size_t k = 1; k < dae.size(); ++k) {
    const Unknown& what = dae.unknowns[k];
    const bool variable = what.role == Unknown::Role::Variable;
    const bool place = variable && what.variable == Variable::AcrossIntegral;
    const bool total = what.role == Unknown::Role::Integral ||
                       (variable && what.variable == Variable::ThroughIntegral);
    const bool watched = k >= dae.first_watched;
    // One displacement may drift on its own, but several would have to keep their distances.
    const bool may_drift =
        place ? dae.gaps.size() <= 1 : total || watched || what.role == Unknown::Role::Condition;
    if (point.drift[k] != 0 && !may_drift) {
      throw SolverError(
          "there is no steady state to start from: " + dae.describe(k) + " keeps changing",
          "export the model with these values, or with start=\"rest\"");
    }
    // What a probe integrated on the way here happened before t = 0.
    if (point.drift[k] != 0 || (watched && total)) point.y[k] = dae.start[k];
  }
  dae.start = std::move(point.y);
  dae.start_modes = std::move(point.modes);
  dae.start_impulses.clear();
  dae.start_surplus = 0;
}

Run::Run(const CompiledModel& model, Experiment experiment)
    : model_(model),
      experiment_(std::move(experiment)),
      loaded_(model.dae_at(experiment_.values)),
      unknowns_(dae().size()),
      outputs_(model.probe_scales.size() + 1) {
  std::iota(unknowns_.begin(), unknowns_.end(), 0);
  require_few_corners(dae(), experiment_.span);
  find_start();
  require_regular(system_);
  begin(scheme_for_restarts(system_));
}

void Run::find_start() {
  Dae& dae = loaded_->dae;
  dae.start_modes = modes_at(dae, dae.start);
  const auto inputs = model_.select(experiment_.values, ModelVariable::Role::Input);
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    dae.start_modes[model_.input_modes[k]] = 1;
    dae.start_modes[model_.input_modes[k] + 1] = inputs[k];
  }
  if (model_.beginning == Beginning::Steady) start_at_equilibrium(dae);
}

void Run::begin(Scheme scheme) {
  scheme_ = scheme;
  IntegratorOptions options{.stop_time = experiment_.span,
                            .rtol = experiment_.rtol,
                            .scheme = scheme,
                            .observed = unknowns_,
                            .paused = true};
  if (model_.beginning != Beginning::Rest) options.modes = dae().start_modes;
  integrator_ = std::make_unique<Integrator>(system_, options, dae().start, dae().start_impulses);
  if (dae().has_energy) meter_.emplace(dae(), *integrator_, dae().start, dae().start_surplus);
}

void Run::set_input(std::size_t input, double value) {
  double& held = integrator_->modes()[model_.input_modes[input] + 1];
  settled_ = settled_ && held == value;
  held = value;
}

/// As in `simulate`, IDA has the last word on a nonlinear model.
void Run::advance_to(double time) {
  if (scheme_ != Scheme::Collocation) return go_on(time);
  const State before = state();
  try {
    go_on(time);
  } catch (const SolverError&) {
    begin(Scheme::Bdf);
    restore(before);
    go_on(time);
  }
}

void Run::go_on(double time) {
  const FlushToZero flush;
  Integrator& integrator = *integrator_;
  integrator.run_until(time);
  if (meter_) meter_->cross();
  while (!integrator.finished()) {
    integrator.step();
    if (meter_) meter_->advance_to(integrator.to());
    if (!integrator.at_break()) continue;
    integrator.cross();
    if (meter_) meter_->cross();
  }
  probes_.evaluate(integrator.state().data(), integrator.context(integrator.to()), outputs_);
  now_ = time;
  settled_ = true;
}

double Run::output(std::size_t probe) {
  if (!settled_) go_on(now_);
  return outputs_[probe + 1] / model_.probe_scales[probe];
}

Run::State Run::state() const {
  return {integrator_->snapshot(), meter_ ? meter_->balance() : EnergyBalance{}};
}

void Run::restore(const State& state) {
  integrator_->restore(state.snapshot);
  if (meter_) meter_->restore(state.energy);
  now_ = static_cast<double>(state.snapshot.time);
  settled_ = false;
}

}  // namespace fmu
}  // namespace galvo
