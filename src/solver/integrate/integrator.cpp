#include "solver/integrate/integrator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "galvo/quantity.hpp"
#include "solver/integrate/bdf.hpp"
#include "solver/integrate/collocation.hpp"
#include "solver/integrate/radau.hpp"

namespace galvo {
namespace {

/// This many events without a clear move, within a thousandth of the run, will not end.
constexpr int most_chattering_events = 500;

/// About the share of its tolerance that a scheme's error really is.
double error_share(Scheme scheme) { return scheme == Scheme::Bdf ? 1 : 1e-3; }

}  // namespace

Scheme best_scheme(const System& system) {
  if (system.linear) return Scheme::Radau;
  const Dae& dae = system.dae;
  const bool restarts =
      dae.has_conditions() || !dae.delays.empty() ||
      std::ranges::any_of(dae.waveforms,
                          [](const Switch& each) { return each.curve.period > 0; }) ||
      std::ranges::any_of(dae.equations.batches,
                          [](const Batch& each) { return each.kernel->values.junctions() > 0; });
  return restarts && SmallPencil::suits(system) && dae.linkage.empty() && dae.gimbals.empty()
             ? Scheme::Collocation
             : Scheme::Bdf;
}

Integrator::Integrator(System& system, const IntegratorOptions& options, std::vector<double> y,
                       std::span<const Load> impulses)
    : system_(system),
      options_(options),
      y_(std::move(y)),
      discrete_(system.dae, y_, options.modes),
      breakpoints_(system.dae, discrete_.modes()),
      error_weights_(system, options.rtol, options.stop_time),
      restart_(system, discrete_, error_weights_, options.stop_time, error_share(options.scheme),
               options.jumps),
      events_(discrete_, error_weights_),
      constraints_(system, options.rtol),
      gimbals_(system, options.rtol, options.stop_time) {
  // Between the calls of a run that pauses, the caller's own arithmetic must be left alone.
  if (!options.paused) flush_.emplace();
  if (!options.held) start_memories(impulses);
  advance_waveforms(0);
  settle(impulses);
  begin_stretch();
}

void Integrator::advance_waveforms(double slack) {
  if (options_.held) return;
  breakpoints_.advance_to(origin_, slack, modes());
  delays_.advance_to(origin_, slack, error_weights_, modes());
}

void Integrator::settle(std::span<const Load> impulses, std::span<const Crossing> crossings) {
  if (const auto failure = restart_.run(y_, context(0), impulses, crossings))
    fail_to_settle(*failure);
  rates_ = restart_.initialiser().take_rates();
  doubt_delayed_impulses();
}

void Integrator::make_stepper() {
  growths_ = system_.growths;
  stepper_.reset();
  const double span = options_.stop_time;
  if (options_.scheme == Scheme::Bdf)
    stepper_ = std::make_unique<Bdf>(system_, error_weights_, span);
  if (options_.scheme == Scheme::Radau)
    stepper_ = std::make_unique<Radau>(system_, error_weights_, span);
  if (options_.scheme == Scheme::Collocation)
    stepper_ = std::make_unique<Collocation>(system_, error_weights_, span, options_.observed,
                                             options_.expected_peaks);
}

void Integrator::begin_stretch() {
  from_ = to_ = 0;
  stretch_steps_ = 0;
  break_ = Break::None;
  ConsistentInitialiser& initialiser = restart_.initialiser();
  const auto& indices = initialiser.indices(y_, context(0), error_weights_.peaks());
  const std::uint8_t index = system_.topologies.current().highest_index;
  if (index > 2) initialiser.refine(y_, context(0));
  finished_ = origin_ >= until_ - instant(until_);
  if (finished_) return;
  end_ = options_.held ? until_ : std::min(next_breakpoint(), DoubleDouble(until_));
  const auto length = static_cast<double>(end_ - origin_);
  // A one-step method needs the rates of all the stores, and reads no others of a higher index.
  for (std::size_t k = 0; k < y_.size() && index > 1 && options_.scheme == Scheme::Bdf; ++k)
    rates_[k] = indices[k] == 1 ? rates_[k] : 0;
  error_weights_.update(y_.data());
  // Radau's long steps may span a fast transient that is slight in a store, but whole in its rate.
  error_weights_.begin(indices, options_.scheme == Scheme::Radau);
  // A guess is costly, and only a method that starts at order 1 needs one at every restart.
  const bool due = options_.scheme == Scheme::Bdf || steps_ >= 2 * seeded_at_;
  const bool guessed =
      ((error_weights_.lacks_scale() && due) || steps_ == 0) && seed_scales(length);
  events_.begin(y_, restart_.slacks());
  if (!stepper_ || growths_ != system_.growths || passage_ != Passage::None) make_stepper();
  if (begin_passage()) return;
  // A guessed scale may be so large that it tests nothing. The first step then shrinks with the
  // tolerance, so that two runs do not share its error.
  const double share = guessed ? std::pow(options_.rtol, 0.4) : 1;
  stepper_->restart(context(0), y_, rates_, share * first_step(length), length);
}

Integrator::Snapshot Integrator::snapshot() const {
  return {origin_ + to_, {state().begin(), state().end()}, discrete_, breakpoints_, error_weights_,
          delays_};
}

void Integrator::restore(const Snapshot& snapshot) {
  origin_ = snapshot.time;
  from_ = to_ = 0;
  break_ = Break::None;
  y_ = snapshot.y;
  discrete_ = snapshot.discrete;
  breakpoints_ = snapshot.breakpoints;
  error_weights_ = snapshot.error_weights;
  delays_ = snapshot.delays;
  chattering_events_ = stalls_ = 0;
}

void Integrator::run_until(double until) {
  if (to_ > 0) {
    y_.assign(stepper_->state().begin(), stepper_->state().end());
    origin_ = end_;
    to_ = 0;
  }
  until_ = until;
  advance_waveforms(instant(time()));
  error_weights_.update(y_.data());
  settle({});
  begin_stretch();
}

/// Guesses how large each unknown will grow, from single steps of several lengths. Without that,
/// one that starts at zero would be held to a fraction of almost nothing. Once the run has given an
/// unknown a size, that stands. True if there is any guess.
bool Integrator::seed_scales(double length) {
  const std::size_t n = y_.size();
  std::vector<double> sizes(n);
  std::vector<double> change(n);
  system_.equations.linearise(y_.data(), context(0));
  StepMatrix matrix(system_);
  for (int rung = 0; rung < (n > 500 ? 3 : 8); ++rung) {
    const double step = 0.7 * length * std::pow(0.02, rung);
    matrix.forget_pivots();
    if (!matrix.factor(1 / step, {})) continue;
    system_.equations.evaluate(y_.data(), context(step), change);
    matrix.solve(change.data());
    for (std::size_t k = 1; k < n; ++k) {
      const double size = std::min(0.01, 10 * step / length) * std::abs(y_[k] - change[k]);
      const bool known = steps_ > 0 && error_weights_.peaks()[k] > 0;
      if (std::isfinite(size) && !known) sizes[k] = std::max(sizes[k], size);
    }
  }
  error_weights_.seed(sizes);
  if (!system_.linear) error_weights_.limit_seeds();
  seeded_at_ = steps_;
  return std::ranges::max(sizes) > 0;
}

double Integrator::first_step(double length) const {
  // No round fraction, so that doubling it does not keep step with a periodic source.
  double step = 0.7313e-4 * std::min(length, 1e-2 * options_.stop_time);
  const double reach = 0.1 / std::sqrt(options_.rtol);
  for (std::size_t k = 1; k < y_.size(); ++k) {
    const double allowed = error_weights_.allowed()[k];
    if (allowed > 1e5 * ErrorWeights::least && std::abs(rates_[k]) * step > reach * allowed)
      step = reach * allowed / std::abs(rates_[k]);
  }
  return std::max(step, 1e-24 * length);
}

/// Moves the clock's zero to now, when it has too few digits left for the steps.
void Integrator::reset_clock() {
  const double step = to_ - from_;

  y_.assign(stepper_->state().begin(), stepper_->state().end());
  std::ranges::copy(stepper_->rates(), rates_.begin());
  origin_ += to_;
  to_ = 0;
  advance_waveforms(0);
  stepper_->restart(context(0), y_, rates_, 1e-3 * step, static_cast<double>(end_ - origin_));
}

/// Makes a break of a point that the stepper cannot pass, if one short step of another kind passes
/// it.
bool Integrator::step_over_stall() {
  stalls_ = time() - stalled_at_ < 1e-6 * options_.stop_time ? stalls_ + 1 : 1;
  stalled_at_ = time();
  if (stalls_ > 20) return false;
  if (to_ > 0) y_.assign(stepper_->state().begin(), stepper_->state().end());
  origin_ += to_;
  from_ = to_ = blur_ = 0;
  advance_waveforms(0);
  stall_length_ = std::min(1e-8 * std::sqrt(options_.rtol) * stalls_ * options_.stop_time,
                           static_cast<double>(end_ - origin_));
  break_ = Break::Stall;
  // In the midst of a very fast transient, only a shorter step leaves the stores alone.
  for (int tries = 0; tries < 3; ++tries, stall_length_ /= 1e3) {
    if (restart_.step_over(y_, context(0), stall_length_)) return true;
  }
  return false;
}

/// Whether the last step went so far past an event that its error test was of far larger values.
bool Integrator::overshoots(double event) {
  if (!(event - from_ < (to_ - from_) / 8) || to_ - from_ < 1e-9 * options_.stop_time) return false;
  const auto there = sample(event);
  const auto end = stepper_->state();
  for (std::size_t k = 1; k < y_.size(); ++k) {
    const double size = std::max(std::abs(there[k]), error_weights_.allowed()[k] / options_.rtol);
    if (error_weights_.peaks()[k] + std::abs(there[k]) > 0 && std::abs(end[k]) > 30 * size)
      return true;
  }
  return false;
}

/// The polynomial of a guard such as sin(t) is only as good as the tolerance. A step of Newton's
/// method on the guard's own formula makes the event as good as the stores.
double Integrator::polish(const EventLocator::Event& event) {
  if (options_.scheme == Scheme::Bdf || system_.dae.unknowns[event.guard].watched_only)
    return event.time;
  system_.equations.evaluate(sample(event.time).data(), context(event.time), rates_);
  const double shift = rates_[event.guard] / event.rate;
  const bool near = std::abs(shift) < 1e-3 * (event.time - from_);
  return near ? std::min(event.time + shift, to_) : event.time;
}

void Integrator::step(double sight) {
  if (passage_ != Passage::None) return step_through();
  const bool too_fine = to_ - from_ < 1e-11 * to_;
  const bool stuck = (too_fine && to_ < instant(time())) ||
                     (++stretch_steps_ > 20'000 && to_ < 1e-13 * options_.stop_time);
  if (too_fine && !stuck) {
    sight -= to_;
    reset_clock();
  }

  if (stuck || !stepper_->step(longest_step(), sight)) {
    if (!step_over_stall()) fail_to_step();
    return;
  }
  const double last_from = std::exchange(from_, to_);
  to_ = stepper_->time();
  blur_ = 0;
  ++system_.statistics.steps;
  // A guess from straight lines can be far too large for a nonlinear or switched model.
  if (++steps_ == seeded_at_ + 50 &&
      !(system_.linear && system_.dae.waveforms.empty() && !system_.dae.has_conditions()))
    error_weights_.limit_seeds();
  check_progress();

  const auto event = events_.find_event(*stepper_, from_);
  if (event && overshoots(event->time) && stepper_->take_back((to_ - from_) / 8)) {
    to_ = std::exchange(from_, last_from);
    return step(sight);
  }
  // IDA takes in its own steps. What lies past an event is no part of the solution.
  if (options_.scheme != Scheme::Bdf)
    error_weights_.update((event ? sample(event->time) : stepper_->state()).data(), to_ - from_);
  if (event && event->shrinks != 0) {
    error_weights_.shrink(event->shrinks, event->size);
    to_ = event->time;
    break_ = Break::Dip;
  } else if (event) {
    // The errors of earlier steps add up in an event's time, so it is known no better than this.
    const double drift = 3 * options_.rtol * time();
    const double share = error_share(options_.scheme);
    blur_ = std::min(share * std::max(event->blur, drift), 1e-3 * (to_ - from_));
    to_ = polish(*event);
    break_ = Break::Event;
  } else if (stepper_->stopped()) {
    // An event may fall on the very end, and the last row shows what follows it.
    finished_ = options_.held ||
                (next_breakpoint() > until_ + instant(until_) && !system_.dae.has_conditions());
    if (!finished_) break_ = Break::Breakpoint;
  }
  delays_.record(*stepper_, origin_, from_, to_);
  check_assumptions();
  if (!event) check_constraints();
  if (at_break()) {
    const auto reached = event ? sample(to_) : stepper_->state();
    y_.assign(reached.begin(), reached.end());
  }
}

std::vector<double> Integrator::rates() {
  std::vector<std::uint32_t> all(y_.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<StepPolynomial> paths(all.size());
  stepper_->trace(all, paths);
  std::vector<double> result(all.size());
  for (std::size_t k = 1; k < all.size(); ++k) result[k] = paths[k].derivative()(to_);
  return result;
}

std::vector<std::uint32_t> Integrator::crossed_guards() const {
  std::vector<std::uint32_t> guards;
  for (const Crossing& each : events_.crossings()) {
    if (at_event()) guards.push_back(discrete_.elements()[each.element].guards[each.side].unknown);
  }
  return guards;
}

void Integrator::cross() {
  const EvaluationContext before = context(0);
  origin_ =
      break_ == Break::Breakpoint ? end_ : origin_ + (break_ == Break::Stall ? stall_length_ : to_);
  const bool brief = std::exchange(to_, 0) < 1e-12 * options_.stop_time;
  const bool event = break_ == Break::Event;
  ++system_.statistics.events;
  if (event) note_event(brief);
  if (!options_.held)
    samplers_.tick(y_, before.after(static_cast<double>(origin_ - before.origin)),
                   origin_ + instant(time()), modes());
  advance_waveforms(instant(time()));
  error_weights_.update(y_.data());
  remove_drift();
  settle({}, event ? events_.crossings() : std::span<const Crossing>());
  if (passage_ == Passage::SingularPose) check_landing();
  begin_stretch();
}

void Integrator::note_event(bool brief) {
  std::uint32_t chattering = 0;
  for (const Crossing& each : events_.crossings()) {
    const DiscreteState::Element& element = discrete_.elements()[each.element];
    // Bounces end by themselves, as long as they take any time at all.
    const bool bounces = element.is_open_contact() && element.limit->restitution > 0 && !brief;
    if (each.chatters && !bounces) chattering = element.unknown();
  }
  // An event that takes no time is no sign that chatter has ended.
  if (chattering == 0 && brief) return;
  if (chattering == 0 || time() - chattering_since_ > 1e-3 * options_.stop_time) {
    chattering_events_ = 0;
    chattering_since_ = time();
  } else if (++chattering_events_ > most_chattering_events) {
    fail(chattering, "chatters: it switches back and forth without end",
         "give it hysteresis, or smooth it with tanh(); an ideal switch may need some resistance; "
         "for dry friction, use <friction>");
  }
}

void Integrator::check_progress() {
  constexpr std::size_t window = 2'000'000;
  if (steps_ % window != 0) return;
  const double pace = (time() - checked_time_) / window;
  checked_time_ = time();
  if (until_ - time() < 2e10 * pace) return;
  fail(stepper_->culprit(),
       fmt::format("needs steps of {}, so the run would not end in any useful time",
                   format_quantity(pace, "s", 2)),
       "shorten the run, or damp or remove what moves so fast");
}

void Integrator::fail_to_settle(Restart::Failure failure) const {
  using enum Restart::Failure::Cause;
  refuse_gimbal_lock(y_);
  const auto [cause, culprit] = failure;
  if (cause == Singular) {
    fail(culprit, "is not fixed by any equation",
         "give it a path through a resistance or a store that is not zero");
  }
  if (cause == NotFinite) {
    fail(culprit, "has no finite value",
         "look for a division by zero, an overflow, or the root or logarithm of a negative number");
  }
  if (cause == Conflict) {
    fail(culprit, "has no bound: ideal parts here contradict each other",
         "a switch or a diode may short a source, or a source may drive into a stop; give one of "
         "them some resistance or some give");
  }
  if (cause == NoState) {
    fail(culprit, "has no consistent outcome: each choice leads to the other",
         "add the capacitance, inertia or delay that the real thing has, or smooth the law with "
         "tanh()");
  }
  fail(culprit, "has no value that satisfies the laws around it",
       "check that each law can reach what the sources and initial values ask of it");
}

void Integrator::fail_to_step() const {
  if (constraints_.is_near_singular_pose()) {
    fail(constraints_.weakest(), "grows without bound: the linkage locks in a singular pose",
         "a path may be out of reach, or a driven link may be at a dead point");
  }
  const std::size_t culprit = stepper_->culprit();
  if (stepper_->met_undefined()) {
    fail(culprit, "follows a law or source that has no finite value beyond this",
         "look for a value that runs away, a division by zero, or the root or logarithm of a "
         "negative number");
  }
  fail(culprit, "changes faster than any step can follow",
       "it may be running away to infinity, or reaching the end of a law's range; check the signs "
       "of feedback and of the laws");
}

std::string Integrator::when(double now, int digits) const {
  return options_.held ? "no steady state was found: on the way"
                       : "at t = " + format_quantity(now, "s", digits);
}

void Integrator::fail(std::size_t unknown, const std::string& what, std::string help) const {
  throw SolverError({system_.dae.about(
      unknown, Severity::Error,
      fmt::format("{}, {} {}", when(time(), 6), system_.dae.describe(unknown), what),
      std::move(help))});
}

}  // namespace galvo
