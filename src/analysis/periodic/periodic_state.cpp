#include "analysis/periodic/periodic_state.hpp"

#include <fmt/format.h>

#include "analysis/analyses.hpp"
#include "analysis/periodic/source_period.hpp"
#include "analysis/steady/memories.hpp"
#include "analysis/transient/run_start.hpp"
#include "galvo/quantity.hpp"
#include "solver/periodic/orbit_search.hpp"

namespace galvo {
namespace {

/// Each takes a direction of the variational equations, and their matrix is dense.
constexpr std::size_t most_periodic_states = 500;
/// A period that is typed to five digits means the sources' own.
constexpr double typed_period = 1e-4;
/// A smaller multiplier is only the error of the runs.
constexpr double least_multiplier = 1e-7;
/// The error of the start, as a share of the states' sizes, that puts a result in doubt.
constexpr double most_orbit_error = 1e-4;
/// A disturbance that loses less than this share in a period is not seen to die away.
constexpr double least_decay = 1e-9;

Dae assembled_for_run(const Network& network, AssemblyOptions assembly) {
  analysis::require_values(network, true);
  assembly.stage = Stage::Run;
  Dae dae = assemble(network, assembly);
  require_lumped(dae, "finite list of states to find a periodic one in");
  return dae;
}

Dae without_start(Dae dae) {
  skip_start(dae);
  return dae;
}

std::function<void()> poll_of(const ProgressCallback& progress) {
  return [&progress] {
    if (progress && !progress({})) throw Cancelled();
  };
}

}  // namespace

PeriodicState::PeriodicState(const Network& network, AssemblyOptions assembly,
                             const PeriodicOptions& options, std::vector<Diagnostic>& diagnostics)
    : network_(network),
      options_(options),
      from_start_(assembled_for_run(network, std::move(assembly))),
      dae_(without_start(from_start_)),
      system_(dae_),
      map_(system_, poll_of(options.progress)) {
  if (options.period && !(*options.period >= 1e-30 && *options.period <= 1e30))
    throw InputError("the period must be from 1e-30 s to 1e30 s",
                     "leave it out, and galvo finds it");
  if (map_.states().size() > most_periodic_states) {
    throw InputError({network.sources.diagnostic(
        Severity::Error, {},
        fmt::format("the model has {} states, but a periodic state is found only up to the limit "
                    "of {}",
                    map_.states().size(), most_periodic_states),
        "use fewer sections, or simulate it until it has settled")});
  }
  Shooting found = search(diagnostics);
  if (found.end != Shooting::End::Found) throw failure(found);
  orbit_ = std::move(found.orbit);
}

/// 0 for an oscillator.
double PeriodicState::driven_period() const {
  const SourcePeriods sources(network_);
  if (sources.empty()) {
    // The sources may repeat in a way that their formulas do not show.
    const bool timed = options_.period && first_difference(dae_, 0, *options_.period / 3.7) != 0;
    return timed ? *options_.period : 0;
  }
  if (!options_.period) return sources.require_common();
  const double common = sources.common().value_or(*options_.period);
  const double cycles = std::round(*options_.period / common);
  const bool whole = std::abs(*options_.period / common - cycles) <= typed_period * cycles;
  return whole ? cycles * common : *options_.period;
}

Shooting PeriodicState::search(std::vector<Diagnostic>& diagnostics) {
  const double period = driven_period();
  require_repeating(dae_, period);
  double lead_in = waveforms_start(from_start_);
  lead_in = period > 0 ? (std::floor(lead_in / period) + 1) * period : 1.001 * lead_in;
  System first(from_start_);
  RunStart start = find_start(first, {.start = options_.start, .progress = options_.progress},
                              lead_in > 0 ? lead_in : options_.period.value_or(1), diagnostics);
  Instant from{std::move(start.y), std::move(start.modes)};
  if (lead_in > 0) {
    PeriodMap starting(first, poll_of(options_.progress));
    from = starting.run(from, lead_in, search_rtol, nullptr, std::exchange(start.impulses, {})).end;
  }
  return period > 0 ? find_driven_orbit(map_, std::move(from), period)
                    : find_own_orbit(map_, from, start.impulses, options_.period.value_or(0));
}

void PeriodicState::refine(double rtol) {
  if (rtol >= search_rtol) return;
  Shooting found = shoot(map_, orbit_, rtol);
  if (found.end != Shooting::End::Found) throw failure(found);
  orbit_ = std::move(found.orbit);
}

SolverError PeriodicState::failure(const Shooting& shooting) const {
  const auto error = [&](const std::string& message, const std::string& help) {
    return SolverError({about_state(dae_, shooting.culprit, Severity::Error, message, help)});
  };
  if (shooting.end == Shooting::End::Fades) {
    return SolverError({network_.sources.diagnostic(
        Severity::Error, {},
        "there is no periodic state: no source repeats, and the model does not keep oscillating",
        "'galvo steady' gives the state that it comes to; an oscillator may need more gain, or "
        "initial values that start it")});
  }
  if (shooting.end == Shooting::End::Drifts) {
    return error("there is no periodic state: " + describe_state(dae_, shooting.culprit) +
                     " keeps growing from one period to the next",
                 "add the leak or the loss that would limit it; a model with no loss may be driven "
                 "at its resonance");
  }
  return error("no periodic state was found" +
                   (shooting.culprit == 0 ? ""
                                          : ": " + describe_state(dae_, shooting.culprit) +
                                                " does not come to repeat"),
               "the motion may be chaotic, or have two unrelated periods, or repeat only after "
               "several; 'galvo simulate' shows which, and --period takes a multiple");
}

double PeriodicState::fundamental_period() const {
  const double slowest = SourcePeriods(network_).slowest();
  return options_.period || slowest == 0 ? orbit_.period : slowest;
}

std::vector<std::complex<double>> PeriodicState::multipliers() const {
  std::vector<std::complex<double>> all = orbit_.multipliers;
  std::erase_if(all, [](std::complex<double> each) { return std::abs(each) < least_multiplier; });
  return all;
}

Diagnostic PeriodicState::instability() const {
  const std::complex<double> largest = orbit_.multipliers.front();
  const bool alternates = largest.imag() == 0 && largest.real() < 0;
  return network_.sources.diagnostic(
      Severity::Warning, {},
      fmt::format("this periodic state is unstable, so the model would not stay in it: a "
                  "disturbance {}grows {:.4g} times in each period",
                  alternates ? "changes its sign and " : "", std::abs(largest)),
      alternates && !orbit_.autonomous
          ? fmt::format("the motion may repeat after two periods; try --period {:.9g}",
                        2 * orbit_.period)
          : "'galvo simulate' shows what it does instead");
}

bool PeriodicState::judge(std::vector<Diagnostic>& diagnostics) const {
  if (orbit_.unrestored != 0) {
    diagnostics.push_back(about_state(dae_, orbit_.unrestored, Severity::Note,
                                      "nothing restores " +
                                          describe_state(dae_, orbit_.unrestored) +
                                          ", so there are many periodic states; this is the one "
                                          "that the initial values lead to"));
  }
  const bool toggles = std::ranges::any_of(orbit_.multipliers, [](std::complex<double> each) {
    return std::abs(each + 1.0) < least_decay;
  });
  if (orbit_.is_unstable()) {
    diagnostics.push_back(instability());
  } else if (toggles) {
    diagnostics.push_back(network_.sources.diagnostic(
        Severity::Warning, {},
        "the model would not come to this periodic state: a disturbance changes its sign in each "
        "period, and never dies",
        fmt::format("the motion may repeat after two periods; try --period {:.9g}",
                    2 * orbit_.period)));
  } else if (!orbit_.multipliers.empty() && orbit_.multipliers.front().imag() != 0 &&
             std::abs(orbit_.multipliers.front()) > 1 - least_decay) {
    diagnostics.push_back(network_.sources.diagnostic(
        Severity::Note, {},
        "a mode has no loss, so a run would never settle: it would ring on top of this state"));
  }
  if (orbit_.error > most_orbit_error) {
    diagnostics.push_back(network_.sources.diagnostic(
        Severity::Warning, {},
        fmt::format("galvo is not sure of the periodic state: it settles so slowly that rounding "
                    "moves it by {:.1g} of its size",
                    orbit_.error),
        "make the slowest store smaller; that changes only its ripple"));
  }
  return !orbit_.is_unstable() && !toggles && orbit_.error <= most_orbit_error;
}

}  // namespace galvo
