#include "solver/integrate/collocation.hpp"

#include <algorithm>
#include <cmath>

#include "base/vectorised.hpp"

namespace galvo {
namespace {

/// The polynomial's largest error, over h times the error in its first slope.
constexpr double error_per_slope = 0.06;
constexpr int steps_between_estimates = 64;
/// After this many steps, one of this many times their length is tried, in case they only ring.
constexpr int steps_before_leap = 48;
constexpr double leap_ratio = 300;
/// Each leaves about a hundredth of the ringing.
constexpr int leaps_in_a_row = 3;
constexpr int most_tries = 100;
/// A step that ends at a row passes it by this share, so that the row is in the step.
constexpr double past_sight = 1e-7;
/// Across a knee, the polynomial may be this much worse than its estimate.
constexpr double knee_margin = 30;
/// The most by which its energy may widen the allowed error of a store.
constexpr double most_relief_by_energy = 100;

GALVO_VECTORISED void write_sample(const CollocationTable& table, double x,
                                   std::span<const double> before, const Quad* changes,
                                   std::span<const std::uint32_t> only, double* out) {
  const Quad shape = table.shape_at(x);
  for (const std::uint32_t k : only) out[k] = before[k] + dot(shape, changes[k]);
  for (std::size_t k = 0; only.empty() && k < before.size(); ++k)
    out[k] = before[k] + dot(shape, changes[k]);
}

}  // namespace

Collocation::Collocation(System& system, ErrorWeights& error_weights, double stop_time,
                         std::span<const std::uint32_t> observed,
                         std::span<const double> expected_peaks)
    : system_(system),
      error_weights_(error_weights),
      resolution_(system.dae.equations, error_weights.rtol(), stop_time, false),
      kernels_(system.equations),
      pencil_(system),
      energy_(system, observed),
      expected_peaks_(expected_peaks),
      stored_(system.stored()),
      observed_(observed.begin(), observed.end()),
      needs_(system.size()),
      junctions_(kernels_, error_weights.rtol()),
      before_(system.size()),
      y_(system.size()),
      rates_(system.size()),
      weights_(system.size()),
      work_(system.size()),
      changes_(system.size()),
      last_changes_(system.size()),
      stages_(system.size()),
      update_(system.size()),
      factored_jacobian_(kernels_.jacobian().size()) {
  samples_.fill(work_);
  guarded_ = system.dae.remembered;
  for (const auto* stamps : {&system.dae.equations.stamps, &system.equations.jacobian()}) {
    for (const auto& [row, column, value] : *stamps) {
      if (system.dae.unknowns[row.plus].role == Unknown::Role::Condition)
        guarded_.insert(guarded_.end(), {column.plus, column.minus});
    }
  }
}

/// An unknown that is out of the error test is accurate only if all the others are.
void Collocation::choose_needs() {
  const auto& indices = system_.topologies.current().indices;
  const auto follows_others = [&](std::uint32_t k) {
    const Unknown& what = system_.dae.unknowns[k];
    return k != 0 &&
           (indices[k] > 1 || (what.watched_only && what.role != Unknown::Role::Condition));
  };
  sensitive_ = std::ranges::any_of(observed_, follows_others) ||
               std::ranges::any_of(guarded_, follows_others);
  Need usual = junctions_.empty() || sensitive_ ? Need::InSight : Need::Nowhere;
  if (std::ranges::any_of(guarded_, follows_others)) usual = Need::Always;
  for (std::size_t k = 0; k < needs_.size(); ++k)
    needs_[k] = std::max(usual, stored_[k] && !energy_.applies() ? Need::InSight : Need::Nowhere);
  for (const std::uint32_t k : observed_) needs_[k] = std::max(needs_[k], Need::InSight);
  for (const std::uint32_t k : guarded_) needs_[k] = Need::Always;
}

void Collocation::restart(const EvaluationContext& context, std::span<const double> y,
                          std::span<const double> rates, double /*first_step*/, double stop) {
  context_ = context;
  std::ranges::copy(y, y_.begin());
  std::ranges::copy(rates, rates_.begin());
  const std::size_t topology = system_.topologies.current().id;
  if (std::exchange(needs_for_, topology) != topology) choose_needs();
  if (openings_.size() > 10'000) openings_.clear();
  next_ = openings_.try_emplace(topology, 1e-2 * stop).first->second;
  from_ = time_ = last_length_ = noise_at_ = 0;
  stop_ = stop;
  switched_ = rough_ = false;
  steps_to_leap_ = steps_before_leap;
  leap_ = factored_for_ = 0;
  if (junctions_.empty()) return;
  const double lead = 1e-3 * std::min(next_, stop);
  for (std::size_t k = 0; k < y.size(); ++k)
    stages_[k].lanes = y[k] + Quad::Lanes{0, lead, 0, 0} * rates[k];
  kernels_.set_times(context, {});
  kernels_.linearise(stages_.data(), Limiting::Off);
  junctions_.begin(lead);
}

/// Leaves (df/dy + s E)^-1 s E `misses` in `work_`.
void Collocation::filter(std::span<const double> misses, double length) {
  std::ranges::fill(work_, 0);
  system_.add_storage(misses.data(), work_.data());
  pencil_.lu().solve(work_.data());
  for (double& each : work_) each *= frequency(length);
}

/// Of the errors in `work_`. A store that nobody looks at may be measured by its energy instead.
double Collocation::error_in_stores() {
  double seen = 0;
  double unseen = 0;
  for (std::size_t k = 1; k < work_.size(); ++k) {
    const double error = stored_[k] ? std::abs(work_[k]) * weights_[k] : 0;
    if (error > std::max(seen, unseen)) worst_ = k;
    double& most = needs_[k] == Need::Nowhere ? unseen : seen;
    most = error > most || std::isnan(error) ? error : most;
  }
  if (unseen > seen && energy_.applies()) {
    const double share = energy_.share(work_, error_weights_.peaks());
    unseen = std::clamp(share / error_weights_.rtol(), unseen / most_relief_by_energy, unseen);
  }
  return seen > unseen ? seen : unseen;
}

GALVO_VECTORISED Collocation::Errors Collocation::estimate_errors(double length) {
  Errors errors;
  std::vector<double>& misses = samples_[0];
  for (std::size_t k = 1; k < misses.size(); ++k) {
    misses[k] = error_per_slope * (dot(table_.powers[0], changes_[k]) - length * rates_[k]);
    if (needs_[k] == Need::Nowhere) continue;
    // The last Chebyshev term is a bound too, and needs no first slope.
    const double error = std::min(std::abs(misses[k]), std::abs(table_.last_term(changes_[k])));
    double& most = needs_[k] == Need::Always ? errors.always : errors.in_sight;
    if (error * weights_[k] > std::max(errors.always, errors.in_sight)) worst_ = k;
    most = std::max(most, error * weights_[k]);
  }
  filter(misses, length);
  const double in_stores = error_in_stores();
  errors.always = errors.always > in_stores ? errors.always : in_stores;
  return errors;
}

/// Two backward Euler steps of this length. The first has the corner in it, and the second gives
/// the values and the rates beyond. Together they are one step, along a straight line.
Collocation::Attempt Collocation::cross_corner(double length) {
  const double start = from_;
  std::vector<double>& origin = samples_[1] = before_;
  std::vector<double>& misses = samples_[0];
  euler_ = true;
  last_length_ = 0;
  double error = HUGE_VAL;
  if (solve_stages(length)) {
    double in_guards = 0;
    for (std::size_t k = 1; k < misses.size(); ++k) {
      misses[k] = (y_[k] - before_[k] - length * rates_[k]) / 2;
      if (needs_[k] == Need::Always)
        in_guards = std::max(in_guards, std::abs(misses[k]) * weights_[k]);
    }
    filter(misses, length);
    error = std::max(in_guards, 2 * error_in_stores());
  }
  if (error <= 1) {
    from_ += length;
    before_ = y_;
    if (!solve_stages(length, true)) error = HUGE_VAL;
  }
  for (std::size_t k = 1; k < y_.size() && error <= 1; ++k) {
    rates_[k] = changes_[k].lanes[CollocationTable::last] / length;
    last_changes_[k].lanes = (y_[k] - origin[k]) * table_.nodes.lanes;
  }
  euler_ = false;
  from_ = start;
  before_ = origin;
  return {error <= 1 ? error : std::max(2.0, error), length / 3};
}

bool Collocation::resolves_laws(double length) {
  if (!resolution_.needed()) return true;
  const auto passes = [&](double from, double to) {
    auto& [start, middle, end] = samples_;
    const std::array shapes = {table_.shape_at(from), table_.shape_at((from + to) / 2),
                               table_.shape_at(to)};
    for (const std::uint32_t k : resolution_.reads()) {
      const Quad& change = changes_[k];
      const bool moves = std::sqrt(dot(change, change)) > error_weights_.least_change(k);
      for (std::size_t j = 0; j < shapes.size(); ++j)
        samples_[j][k] = before_[k] + (moves ? dot(shapes[j], change) : 0);
    }
    return resolution_.passes({start.data(), middle.data(), end.data()}, context_,
                              from_ + from * length, from_ + to * length);
  };
  return passes(0, 1) || (passes(0, 0.5) && passes(0.5, 1));
}

GALVO_VECTORISED void Collocation::accept(double length) {
  const Quad end_slope{table_.end_slope.lanes / length};
  for (std::size_t k = 1; k < rates_.size(); ++k) rates_[k] = dot(end_slope, changes_[k]);
  last_changes_.swap(changes_);
  if (resolution_.needed()) resolution_.note(kernels_.values());
  time_ = length >= (stop_ - from_) * (1 - 1e-13) ? stop_ : from_ + length;
}

/// A step that is far longer than a ringing's period damps it out. It stands if the ringing had too
/// little energy to matter, and the rest of the solution passes the error test.
bool Collocation::step_over_ringing(double length) {
  last_length_ = 0;
  if (!solve_stages(length)) return false;
  static_cast<void>(estimate_errors(length));
  // The estimate is this share of an amplitude that the step takes away.
  const double amplitude = error_per_slope * typical_eigenvalue;
  const auto peaks = expected_peaks_.empty() ? std::span(error_weights_.peaks()) : expected_peaks_;
  const double share = energy_.share(work_, peaks) / amplitude;
  if (!(share < error_weights_.algebraic_rtol())) return false;
  const auto fails = [&](std::uint32_t k) {
    const double last_term = table_.last_term(changes_[k]);
    return std::max(std::abs(work_[k]), std::abs(last_term)) * weights_[k] > 1;
  };
  if (std::ranges::any_of(observed_, fails) || std::ranges::any_of(guarded_, fails)) return false;
  // Each pass through the filter leaves less of the ringing, and all of what is slow.
  for (int pass = 0; pass < 3; ++pass) {
    samples_[0].swap(work_);
    filter(samples_[0], length);
  }
  for (std::size_t k = 1; k < work_.size(); ++k) {
    if (stored_[k] && !(std::abs(work_[k]) * weights_[k] <= 1)) return false;
  }
  if (!resolves_laws(length)) return false;
  accept(length);
  next_ = junctions_.accept(length, 0, length);
  rough_ = false;
  return true;
}

Collocation::Attempt Collocation::attempt(double length, double sight, int tries) {
  undefined_ = 0;
  failed_ = !solve_stages(length);
  if (failed_) {
    return {HUGE_VAL, length / 4};
  }
  const bool switches = junctions_.switches();
  // The noise on a blocking diode is no guide to that on a conducting one.
  const bool outdated = switches && error_weights_.is_noisy();
  if (outdated) error_weights_.forget_noise();
  const bool unlike = length > 16 * noise_at_ || 4 * length < noise_at_;
  if (++steps_since_noise_ > steps_between_estimates || (sensitive_ && unlike) || tries > 3 ||
      outdated)
    estimate_noise(length);
  const Errors errors = estimate_errors(length);
  const bool may_be_rough = switches || switched_;
  // The values at a step's end need no polynomial.
  const bool in_sight = sight < from_ + length * (1 - 2 * past_sight);
  const double seen = !may_be_rough ? errors.in_sight
                      : in_sight    ? knee_margin * errors.in_sight
                                    : 0;
  const double error = std::max(errors.always, seen);
  const bool lands = may_be_rough && seen > 1 && sight - from_ > past_sight * (from_ + length);
  const double factor = 0.85 * std::pow(std::max(error, 1e-10), -0.2);
  if (lands) {
    const double safe = std::clamp(0.85 * std::pow(errors.always, -0.2), 0.05, 1.0);
    return {2, std::min((sight - from_) * (1 + past_sight), length * safe), errors.always <= 1};
  }
  if (!(error <= 1)) {
    return {std::isnan(error) ? HUGE_VAL : error, length * std::clamp(factor, 0.05, 0.8)};
  }
  if (junctions_.hides_a_crest() || !resolves_laws(length)) {
    return {2, length / 3};
  }
  rough_ = errors.in_sight > 1;
  switched_ = switches;
  return {error, length * std::min(factor, 30.0)};
}

bool Collocation::leap_if_due(double left) {
  if (leap_ == 0 && --steps_to_leap_ >= 0) return false;
  const double length = std::min(leap_ > 0 ? leap_ : leap_ratio * next_, left);
  const int leaps = leap_ > 0 ? steps_to_leap_ : leaps_in_a_row;
  const bool taken = step_over_ringing(length);
  leap_ = taken && leaps > 1 ? length : 0;
  steps_to_leap_ = leap_ > 0 ? leaps - 1 : steps_before_leap;
  return taken;
}

/// `uncut` is the length that the step had before something other than its error cut it short.
void Collocation::plan_next(double length, const Attempt& result, bool retried, double uncut) {
  // Errors that fall from step to step will go on doing so (Gustafsson's predictive control).
  const double trend =
      last_length_ > 0 && result.error > 1e-3
          ? std::clamp(length / last_length_ * std::pow(last_error_ / result.error, 0.2), 0.7, 1.4)
          : 1;
  last_error_ = result.error;
  last_length_ = switched_ || rough_ ? 0 : length;
  double next = retried ? std::min(result.next, 1.5 * length) : trend * result.next;
  if (result.next > length) next = std::max(next, uncut);
  // The same length needs no new factors.
  if (next > 0.95 * length && next < 1.25 * length) next = length;
  if (from_ == 0) openings_[needs_for_] = next;
  next_ = junctions_.accept(length, result.error, next);
}

bool Collocation::step(double longest, double sight) {
  from_ = time_;
  before_ = y_;
  if (steps_since_scales_++ % 16 == 0) pencil_.set_scales(error_weights_.peaks());
  const double left = stop_ - from_;
  if (energy_.bounds_all() && leap_if_due(left)) return true;
  const double wanted = longest > 0 ? std::min(next_, 2 * longest) : next_;
  double length = wanted > 0.9 * left ? left : std::min(wanted, left / 2);
  double spared = 0;  // a length that would have served but for a row
  for (int tries = 0; tries < most_tries && length > 1e-14 * from_; ++tries) {
    const double unsteered = length;
    length = junctions_.steer(length, std::min(sight, stop_) - from_);
    const bool crosses = junctions_.crosses();
    const Attempt result = crosses ? cross_corner(length) : attempt(length, sight, tries);
    if (crosses && result.error <= 1) {
      time_ = from_ + 2 * length;
      rough_ = switched_ = true;
      next_ = junctions_.accept(length, result.error, unsteered);
      return true;
    }
    if (result.error > 1) {
      junctions_.reject(result.error);
      if (result.only_for_row) spared = length;
      length = result.next;
      continue;
    }
    accept(length);
    const double uncut = tries > 0 ? unsteered : length < wanted ? wanted : 0;
    plan_next(length, result, tries > 0, std::max(spared, uncut));
    return true;
  }
  y_ = before_;
  return false;
}

std::span<const double> Collocation::interpolate(double time, std::span<const std::uint32_t> only) {
  write_sample(table_, (time - from_) / (time_ - from_), before_, last_changes_.data(), only,
               work_.data());
  return work_;
}

void Collocation::trace(std::span<const std::uint32_t> unknowns, std::span<StepPolynomial> paths) {
  for (std::size_t j = 0; j < paths.size(); ++j) {
    StepPolynomial& path = paths[j];
    path = {.degree = Quad::size, .centre = (from_ + time_) / 2, .scale = (time_ - from_) / 2};
    for (int m = 0; m <= Quad::size; ++m)
      path.coefficients[m] = dot(table_.about_middle[m], last_changes_[unknowns[j]]);
    path.coefficients[0] += before_[unknowns[j]];
  }
}

}  // namespace galvo
