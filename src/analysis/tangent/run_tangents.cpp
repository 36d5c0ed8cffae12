#include "analysis/tangent/run_tangents.hpp"

#include "analysis/tangent/steady_tangent.hpp"
#include "lagrangian/origin.hpp"

namespace galvo {

void RunTangents::prepare(System& system, const RunStart& start, bool from_rest) {
  try {
    from_rest_ = from_rest;
    slopes_ = slopes_of(system.dae, neighbours);
    std::vector<Direction> directions;
    if (from_rest) {
      if (start.y != system.dae.start) throw NoDerivative{};  // a support was put in its place
      for (DaeSlope& slope : slopes_)
        directions.push_back({&slope, {}, slope.start, slope.start_impulses});
    } else {
      const Equilibrium point{.y = start.y, .modes = start.modes};
      SteadyTangent steady(system, point);
      for (DaeSlope& slope : slopes_) directions.push_back({&slope, {}, steady.change(slope)});
    }
    prepare(system.dae, std::move(directions));
  } catch (const NoDerivative&) {
    give_up();
  }
}

void RunTangents::prepare(const Dae& dae, std::vector<Direction> directions) {
  dae_ = &dae;
  directions_ = std::move(directions);
}

void RunTangents::begin_pass(double stop_time, double rtol) {
  if (dae_ == nullptr) return;
  TangentOptions options{
      .stop_time = stop_time, .rtol = rtol, .is_lean = true, .from_rest = from_rest_};
  for (const Probe& probe : network_of(*dae_).probes) options.outputs.push_back(probe.scale);
  run_ = std::make_unique<TangentRun>(*dae_, directions_, std::move(options));
}

void RunTangents::give_up() {
  dae_ = nullptr;
  run_.reset();
}

TangentTrack* RunTangents::track(std::size_t probe) {
  return run_ ? &run_->tracks()[probe] : nullptr;
}

template <class Action>
void RunTangents::follow(const Action& action) {
  if (!run_) return;
  try {
    action(*run_);
    if (!run_->is_exact()) give_up();
  } catch (const NoDerivative&) {
    give_up();
  }
}

void RunTangents::began(Integrator& run, std::span<const double> y) {
  follow([&](TangentRun& own) { own.began(run, y); });
}

void RunTangents::stepped(Integrator& run) {
  follow([&](TangentRun& own) { own.stepped(run); });
}

/// Nothing is read after a break at the very end.
void RunTangents::crossed(Integrator& run) {
  if (!run.finished()) follow([&](TangentRun& own) { own.crossed(run); });
}

}  // namespace galvo
