#include "analysis/transient/run_start.hpp"

#include <fmt/format.h>

#include "analysis/steady/feedback.hpp"
#include "analysis/steady/holds.hpp"
#include "analysis/steady/operating_point.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "galvo/quantity.hpp"
#include "lagrangian/origin.hpp"
#include "solver/regularity.hpp"
#include "solver/steady/steady_frame.hpp"

namespace galvo {
namespace {

void check_breakpoints(const Dae& dae, double stop) {
  for (const Delay& delay : dae.delays) {
    if (stop <= delay.time * limits::delays_in_run) continue;
    throw InputError({dae.about(
        delay.output, Severity::Error,
        fmt::format("the run is past the limit of {} times the delay of {} in {}",
                    limits::delays_in_run, format_quantity(delay.time, "s"),
                    dae.labels->owner(dae.unknowns[delay.output])),
        "shorten the run; so short a delay is as good as a lag, or as one section of a ladder")});
  }
  for (const Switch& each : dae.waveforms) {
    if (each.curve.piece_at(stop) - each.curve.piece_at(0) <= std::int64_t{limits::breakpoints})
      continue;
    throw InputError({network_of(dae).sources.diagnostic(
        Severity::Error, {},
        fmt::format(
            "a waveform or a clock with a period of {} passes the limit of {} corners in a run",
            format_quantity(each.curve.period, "s"), limits::breakpoints),
        "shorten the run, or check the unit of the period")});
  }
}

/// The initial values. A damper that stiffens with speed would turn the jump of a displaced support
/// into a speed with no bound, so there the support is first put in its place.
std::vector<double> rest_start(System& system, double stop) {
  // A speed that covers the jump in this share of the run is the length of the solver's own step.
  constexpr double no_time = 1e-9;
  const Dae& dae = system.dae;
  std::vector<double> placed = system.linear ? std::vector<double>() : displaced_start(system);
  if (placed.empty()) return dae.start;
  const auto jumps = system.largest_by_kind(placed);
  try {
    const Integrator run(system, {stop, 1e-7}, dae.start, dae.start_impulses);
    const auto reached = system.largest_by_kind(run.state());
    const bool bounded = std::ranges::all_of(dae.gaps, [&](const Dae::Gap& gap) {
      const Unknown& what = dae.unknowns[gap.unknown];
      return reached[Unknown::kind_of(what.domain, Variable::Across)] * no_time * stop <=
             jumps[what.kind()];
    });
    return bounded ? dae.start : placed;
  } catch (const SolverError&) {
    return placed;
  }
}

RunStart steady_start(System& system, const ProgressCallback& progress,
                      std::vector<Diagnostic>& diagnostics) {
  try {
    const auto solve = [&](System& held, std::vector<Diagnostic>& said) {
      return operating_point(held, progress, said, true);
    };
    Equilibrium point = solve_with_holds(system, solve, diagnostics);
    return {.y = std::move(point.y), .modes = std::move(point.modes)};
  } catch (const SolverError& error) {
    auto messages = error.diagnostics();
    messages.front().help =
        "the run starts from a steady state; to start from rest, pass --start rest, or add UIC to "
        "a deck's .tran";
    throw SolverError(std::move(messages));
  }
}

}  // namespace

RunStart find_start(System& system, const TransientOptions& options, double stop,
                    std::vector<Diagnostic>& diagnostics) {
  const Dae& dae = system.dae;
  check_breakpoints(dae, stop);
  require_regular(system);
  RunStart start = options.start.value_or(network_of(dae).transient.start) == Start::Rest
                       ? RunStart{rest_start(system, stop), dae.start_impulses, dae.start_surplus}
                       : steady_start(system, options.progress, diagnostics);
  require_negative_feedback_at_start(system, start.y, start.impulses, start.modes);
  return start;
}

Scheme scheme_for(const System& system, Method method) {
  if (method == Method::Auto) return best_scheme(system);
  const Dae& dae = system.dae;
  if (method != Method::Radau) return Scheme::Bdf;
  if (!dae.first_nonlinear) return Scheme::Radau;
  if (SmallPencil::suits(system)) return Scheme::Collocation;
  const Unknown culprit{.of = dae.first_nonlinear->first, .subject = dae.first_nonlinear->second};
  throw InputError({dae.labels->about(
      culprit, Severity::Error,
      fmt::format(
          "past {} unknowns, Radau's method needs a linear model with constant values, which {} "
          "keeps this from being",
          PivotPlan::largest, dae.labels->owner(culprit)),
      "leave out --method")});
}

}  // namespace galvo
