// What the integrator does for samplers and delays, besides taking them across its breaks.
#include <fmt/format.h>

#include "galvo/quantity.hpp"
#include "solver/integrate/integrator.hpp"

namespace galvo {
namespace {

/// A delay that reads itself with no store between has its start as a fixed point. This many
/// iterations find that to rounding if the gain round the circle is up to 0.99.
constexpr int most_start_iterations = 4'000;

/// Rounding leaves an impulse of at most this share of the largest value, times the run's length.
constexpr double impulse_rounding = 1e-12;

}  // namespace

/// The values just before t = 0, with each delay's past equal to them. The run's own values are
/// left as they were, but its discrete state is that of the result.
std::vector<double> Integrator::settle_before_start(std::span<const Load> impulses) {
  for (int iteration = 0;; ++iteration) {
    std::vector<double> y = y_;
    if (const auto failure = restart_.run(y, context(0), impulses, {})) fail_to_settle(*failure);
    const std::uint32_t changed = delays_.follow_start(y, modes());
    if (changed == 0) {
      if (delays_.follows_start()) before_start_ = {y, std::vector<double>(y.size()), y, modes()};
      return y;
    }
    if (iteration < most_start_iterations && std::abs(y[changed]) < ErrorWeights::unlimited)
      continue;
    fail(changed, "has no value at the start that agrees with its own delayed value",
         "give its value before the run, as in delayed(x, 1 ms, 0)");
  }
}

void Integrator::start_memories(std::span<const Load> impulses) {
  delays_ = DelayHistory(system_.dae, y_, options_.modes.empty(), modes());
  if (system_.dae.samplers.empty() && !delays_.follows_start()) return;
  const DiscreteState given = discrete_;
  const auto forget_trial = [&] {
    for (std::size_t k = 0; k < given.elements().size(); ++k)
      discrete_.set(k, given.elements()[k].state);
  };
  const bool ticked = samplers_.tick(settle_before_start(impulses), context(0), 0, modes());
  forget_trial();
  if (!ticked || !delays_.follows_start()) return;
  static_cast<void>(settle_before_start(impulses));
  forget_trial();
}

void Integrator::doubt_delayed_impulses() {
  if (system_.dae.delays.empty()) return;
  const auto size = [&](std::size_t k) {
    return std::max(error_weights_.peaks()[k], std::abs(y_[k]));
  };
  double largest = ErrorWeights::least_size;
  for (std::size_t k = 0; k < y_.size(); ++k) largest = std::max(largest, size(k));
  for (const Delay& delay : system_.dae.delays) {
    const double area = restart_.impulse_areas()[delay.argument];
    const double matters = options_.rtol * size(delay.argument) * delay.time +
                           impulse_rounding * largest * options_.stop_time;
    if (options_.held || doubt_ || std::abs(area) <= matters) continue;
    doubt_ =
        system_.dae.about(delay.argument, Severity::Warning,
                          fmt::format("galvo is not sure of the run from t = {}: {} has an "
                                      "impulse, which a delay does not pass on",
                                      format_quantity(time() + delay.time, "s", 4),
                                      system_.dae.describe(delay.argument)),
                          "delay its integral, and take der() of that; or give the jump some time");
  }
}

}  // namespace galvo
