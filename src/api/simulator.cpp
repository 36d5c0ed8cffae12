#include "galvo/simulator.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "analysis/analyses.hpp"
#include "analysis/linear/linearisation.hpp"
#include "analysis/steady/feedback.hpp"
#include "analysis/transient/run_start.hpp"
#include "base/text.hpp"
#include "galvo/quantity.hpp"
#include "lagrangian/assemble.hpp"
#include "solver/integrate/energy_meter.hpp"

namespace galvo {
namespace {

double span_of_run(const Network& network, const SimulatorOptions& options) {
  analysis::require_values(network, false);
  const auto stop = options.stop ? options.stop : network.transient.stop;
  if (!stop || !(*stop >= 1e-30 && *stop <= 1e30)) {
    throw InputError("a simulator needs to know about how long it will run, from 1e-30 s to 1e30 s",
                     "give it a stop, or add <transient stop=\"1 s\"/> to the netlist");
  }
  if (!(options.rtol >= 1e-14 && options.rtol <= 0.1))
    throw InputError("the relative tolerance must be from 1e-14 to 0.1", "leave it out");
  if (has_fixed_step(options.method))
    throw InputError("a simulator cannot use a method with a fixed step", "leave the method out");
  return *stop;
}

}  // namespace

struct Simulator::State::Content {
  std::shared_ptr<const Labels> owner;
  Integrator::Snapshot snapshot;
  EnergyBalance energy;
};

double Simulator::State::time() const {
  return content_ ? static_cast<double>(content_->snapshot.time) : 0;
}

struct Simulator::Run {
  Run(const Model& given, const SimulatorOptions& options)
      : model(given),
        stop(span_of_run(model.network(), options)),
        dae(assemble(model.network(), {.stage = Stage::Run, .settable = true})),
        system(dae),
        start(find_start(system, {.start = options.start}, stop, diagnostics)),
        unknowns(dae.size()),
        integrator(system,
                   {.stop_time = stop,
                    .rtol = options.rtol,
                    .modes = start.modes,
                    .scheme = scheme_for(system, options.method),
                    .observed = unknowns,
                    .paused = true},
                   start.y, start.impulses),
        values(model.network().probes.size() + 1) {
    std::iota(unknowns.begin(), unknowns.end(), 0);
    if (dae.has_energy) meter.emplace(dae, integrator, start.y, start.surplus);
    measure();
  }

  void go_on(double time) {
    const FlushToZero flush;
    const auto crossed = [&] {
      feedback.look(integrator.state(), integrator.context(0));
      if (meter) meter->cross();
    };
    integrator.run_until(time);
    crossed();
    while (!integrator.finished()) {
      integrator.step();
      if (meter) meter->advance_to(integrator.to());
      if (!integrator.at_break()) continue;
      integrator.cross();
      crossed();
    }
    now = time;
    measure();
  }

  void measure() {
    probes.evaluate(integrator.state().data(), integrator.context(integrator.to()), values);
  }

  Model model;
  double stop;
  std::vector<Diagnostic> diagnostics;
  Dae dae;
  System system;
  RunStart start;
  std::vector<std::uint32_t> unknowns;
  Integrator integrator;
  std::optional<EnergyMeter> meter;
  FeedbackWatch feedback{dae};
  MapRun probes{dae.probes};
  std::vector<double> values;
  double now = 0;
};

Simulator::Simulator(const Model& model, const SimulatorOptions& options)
    : run_(std::make_unique<Run>(model, options)) {}
Simulator::Simulator(Simulator&&) noexcept = default;
Simulator& Simulator::operator=(Simulator&&) noexcept = default;
Simulator::~Simulator() = default;

double Simulator::time() const { return run_->now; }

void Simulator::advance_to(double time) {
  if (!(time >= run_->now - instant(time) && time <= 1e30)) {
    throw InputError(fmt::format("cannot advance from t = {} to {}",
                                 format_quantity(run_->now, "s"), format_quantity(time, "s")),
                     "to go back, restore a state that was saved then");
  }
  const State before = state();
  try {
    run_->go_on(time);
  } catch (const Error&) {
    restore(before);
    throw;
  }
}

void Simulator::set_input(std::string_view source, double value) {
  const std::uint32_t mode = run_->dae.settable.at(find_source(run_->model.network(), source));
  if (!std::isfinite(value))
    throw InputError(fmt::format("the value for {} is not finite", quote(source)), "give a number");
  const State before = state();
  run_->integrator.modes()[mode] = 1;
  run_->integrator.modes()[mode + 1] = value;
  try {
    run_->go_on(run_->now);
  } catch (const Error&) {
    restore(before);
    throw;
  }
}

double Simulator::probe(std::string_view name) const {
  const Network& network = run_->model.network();
  Suggestion suggestion(name);
  for (std::size_t k = 0; k < network.probes.size(); ++k) {
    const Probe& each = network.probes[k];
    if (network.order.same(each.column.name, name)) return run_->values[k + 1] / each.scale;
    suggestion.consider(each.column.name);
  }
  throw InputError("there is no probe " + quote(name),
                   suggestion.help("add it to the netlist, or to the options that load it"));
}

Simulator::State Simulator::state() const {
  State saved;
  Integrator::Snapshot snapshot = run_->integrator.snapshot();
  saved.content_ = std::make_shared<const State::Content>(
      State::Content{run_->dae.labels, std::move(snapshot),
                     run_->meter ? run_->meter->balance() : EnergyBalance{}});
  return saved;
}

void Simulator::restore(const State& state) {
  if (!state.content_ || state.content_->owner != run_->dae.labels)
    throw InputError("this state is not from this simulator", "restore one that it gave");
  run_->integrator.restore(state.content_->snapshot);
  if (auto& meter = run_->meter) meter->restore(state.content_->energy);
  run_->go_on(state.time());
}

Statistics Simulator::statistics() const { return run_->system.statistics; }

std::vector<Diagnostic> Simulator::diagnostics() const {
  std::vector<Diagnostic> all = run_->diagnostics;
  if (const auto& doubt = run_->integrator.doubt()) all.push_back(*doubt);
  return all;
}

}  // namespace galvo
