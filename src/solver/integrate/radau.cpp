#include "solver/integrate/radau.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "base/vectorised.hpp"
#include "solver/integrate/vector.hpp"

namespace galvo {
namespace {

constexpr std::size_t stages = RadauTable::stages;
constexpr double typical_pole = 12;
/// The factors are kept for as many topologies as have this many unknowns in all.
constexpr std::size_t most_unknowns_kept = 4'000;
/// Rounding is estimated in this many stretches, and after that only where a step is new or hard.
constexpr std::size_t stretches_with_noise = 16;

/// The real part of the sum of the products.
[[gnu::always_inline]] inline double blend(const Lanes& a, const Lanes& b) {
  const Lanes::Part terms = a.re * b.re - a.im * b.im;
  return (terms[0] + terms[2]) + (terms[1] + terms[3]);
}

[[gnu::always_inline]] inline void add_multiple(Lanes& to, const Lanes& lanes, double factor) {
  to.re += lanes.re * factor;
  to.im += lanes.im * factor;
}

GALVO_VECTORISED void spread(const Lanes& share, const double* residual, Lanes* out,
                             std::size_t n) {
  const Lanes negated{-share.re, -share.im};
  for (std::size_t k = 0; k < n; ++k) out[k] = {negated.re * residual[k], negated.im * residual[k]};
}

/// `x` goes from -1 to 1 over the step.
GALVO_VECTORISED void write_sample(const RadauTable& table, double x,
                                   std::span<const double> before, const Lanes* answers,
                                   std::span<const std::uint32_t> only, double* out) {
  Lanes shape = table.powers[stages];
  for (std::size_t m = stages; m-- > 0;)
    shape = {shape.re * x + table.powers[m].re, shape.im * x + table.powers[m].im};
  for (const std::uint32_t k : only) out[k] = before[k] + blend(shape, answers[k]);
  for (std::size_t k = 0; only.empty() && k < before.size(); ++k)
    out[k] = before[k] + blend(shape, answers[k]);
}

/// The last Chebyshev term stands for the error. Symmetry may cancel it, so the one before counts
/// too.
GALVO_VECTORISED void conclude(const RadauTable& table, const Lanes* answers, const double* before,
                               double* after, double* errors, std::size_t n) {
  const Lanes end = table.end_shape;
  const auto chebyshev = [&](std::size_t m) {
    const double share = std::ldexp(2.0, -static_cast<int>(m));
    return Lanes{table.powers[m].re * share, table.powers[m].im * share};
  };
  const Lanes last = chebyshev(stages);
  const Lanes lower = chebyshev(stages - 1);
  for (std::size_t k = 0; k < n; ++k) {
    after[k] = before[k] + blend(end, answers[k]);
    errors[k] = std::abs(blend(last, answers[k])) + std::abs(blend(lower, answers[k])) / 32;
  }
}

}  // namespace

Radau::Radau(System& system, ErrorWeights& error_weights, double stop_time)
    : system_(system),
      matrix_(system),
      error_weights_(error_weights),
      resolution_(system.dae.equations, error_weights.rtol(), stop_time),
      grid_(std::pow(error_weights.rtol(), 1.0 / stages)),
      before_(system.size()),
      y_(system.size()),
      work_(system.size()),
      weights_(system.size()),
      answers_(system.size()) {}

void Radau::restart(const EvaluationContext& context, std::span<const double> y,
                    std::span<const double> /*rates*/, double /*first_step*/, double stop) {
  context_ = context;
  std::ranges::copy(y, y_.begin());
  const std::size_t topology = system_.topologies.current().id;
  if (!memories_.contains(topology) && memories_.size() * y.size() > most_unknowns_kept)
    memories_.clear();
  memory_ = &memories_[topology];
  from_ = time_ = length_ = noise_at_ = 0;
  stop_ = stop;
  next_ = memory_->opening > 0 ? 4 * memory_->opening : stop;
  wait_ = 0;
  ++stretches_;
}

double Radau::on_grid(double length) const {
  const double bits = matrix_.pencil().is_costly() ? 2 : 1;
  return grid_ * std::exp2(bits * std::floor(std::log2(length / grid_) / bits + 1e-9));
}

void Radau::estimate_noise(double length, const std::vector<double>& y, double elapsed) {
  const double s = typical_pole / length;
  const EvaluationContext now = context_.after(elapsed);
  system_.equations.linearise(y.data(), now);
  if (!matrix_.factor(s, error_weights_.allowed())) return;
  std::ranges::fill(work_, 0);
  error_weights_.estimate_noise([&](double* x) { matrix_.solve(x); }, s, y.data(), work_.data(),
                                now);
  noise_at_ = length;
  steps_since_noise_ = 0;
}

PoleFactors* Radau::factors_for(double length, int failures) {
  Recent<PoleFactors>& recent = memory_->factors;
  PoleFactors* factors = recent.find(length);
  const bool needs_noise = factors == nullptr || stretches_ <= stretches_with_noise ||
                           system_.topologies.current().highest_index > 1;
  const bool unlike = length > 16 * noise_at_ || 4 * length < noise_at_;
  if (++steps_since_noise_ >= 16 || (needs_noise && unlike) || failures > 1)
    estimate_noise(length, before_, from_);
  if (factors != nullptr) return factors;
  ++system_.statistics.factorisations;
  factors = &recent.add(length, 32,
                        [&] { return std::make_unique<PoleFactors>(system_, matrix_.pencil()); });
  if (factors->factor({table_.poles.re / length, table_.poles.im / length}, matrix_.way()))
    return factors;
  recent.forget_last();
  return nullptr;
}

/// Each stage may stand for a piece of its own. The laws are linear in the unknowns, so only time
/// can hide anything.
bool Radau::resolves_sources(double from, double to, std::size_t pieces) {
  if (resolution_.passes({before_.data(), before_.data(), before_.data()}, context_, from, to))
    return true;
  const double middle = (from + to) / 2;
  return pieces > 1 && resolves_sources(from, middle, pieces / 2) &&
         resolves_sources(middle, to, pieces / 2);
}

/// Only what the sources change by is split among the stages, so the shares magnify no other
/// rounding.
void Radau::load_stages(double length) {
  MapRun& equations = system_.equations;
  equations.evaluate(before_.data(), context_.after(from_ + table_.nodes[0] * length), work_);
  spread(table_.whole_share, work_.data(), answers_.data(), work_.size());
  const auto& values = equations.values();
  if (values.empty()) return;
  first_values_ = values;
  for (std::size_t stage = stages - 1; stage > 0; --stage) {
    equations.compute(before_.data(), context_.after(from_ + table_.nodes[stage] * length));
    // Sources with no scale of their own are polynomials in time, and these have not moved.
    if (stage == stages - 1 && !resolution_.needed() &&
        std::ranges::equal(values, first_values_, {}, &Load::value, &Load::value))
      break;
    for (std::size_t k = 0; k < values.size(); ++k) {
      const auto [row, value] = values[k];
      const double change = value - first_values_[k].value;
      if (change == 0) continue;
      if (!std::isfinite(value)) undefined_ = std::max(row.plus, row.minus);
      add_multiple(answers_[row.plus], table_.shares[stage], -change);
      add_multiple(answers_[row.minus], table_.shares[stage], change);
    }
  }
  answers_[0] = {};
}

/// One step of iterative refinement leaves each equation with no more than its own rounding (Skeel,
/// Mathematics of Computation 35, 1980). What a limit holds at zero, as the speed of a body that
/// sticks or the flow of a shut valve, is then clear of the rounding of all else.
void Radau::solve_finely(PoleFactors& factors, double length) {
  misses_ = answers_;
  factors.solve(answers_);
  const auto subtract = [&](const Stamp& stamp, const Lanes& s) {
    Lanes x = answers_[stamp.column.plus];
    add_multiple(x, answers_[stamp.column.minus], -1);
    const Lanes term{s.re * x.re - s.im * x.im, s.re * x.im + s.im * x.re};
    add_multiple(misses_[stamp.row.plus], term, -stamp.value);
    add_multiple(misses_[stamp.row.minus], term, stamp.value);
  };
  const SparseMap& map = system_.dae.equations;
  for (const auto* stamps : {&map.stamps, &system_.equations.jacobian()}) {
    for (const Stamp& stamp : *stamps) subtract(stamp, {.re = Lanes::Part{} + 1});
  }
  for (const Stamp& stamp : map.rate_stamps)
    subtract(stamp, {table_.poles.re / length, table_.poles.im / length});
  misses_[0] = {};
  factors.solve(misses_);
  for (std::size_t k = 1; k < answers_.size(); ++k) add_multiple(answers_[k], misses_[k], 1);
}

double Radau::attempt(double length, int failures) {
  undefined_ = 0;
  PoleFactors* const factors = factors_for(length, failures);
  if (factors == nullptr) return HUGE_VAL;
  load_stages(length);
  if (system_.dae.limits.empty()) {
    factors->solve(answers_);
  } else {
    solve_finely(*factors, length);
  }
  conclude(table_, answers_.data(), before_.data(), y_.data(), work_.data(), y_.size());
  if (!system_.dae.limits.empty()) {
    // What sticks has no size of its own, and its rounding is that of forces which may be new.
    weights_.swap(work_);
    estimate_noise(length, y_, from_ + length);
    weights_.swap(work_);
  }
  error_weights_.write_weights(weights_.data(), y_.data());
  error_weights_.admit_newcomers(y_.data(), weights_.data());
  const double error = weighted_norm(work_, weights_.data());
  return std::isfinite(error) ? error : HUGE_VAL;
}

bool Radau::step(double longest, double /*sight*/) {
  // Its eight stages see what two steps of low order would.
  const double most = longest > 0 ? 4 * longest : stop_;
  const double left = stop_ - time_;
  const bool costly = matrix_.pencil().is_costly();
  const double stride = costly ? 4 : 2;
  from_ = time_;
  std::swap(before_, y_);
  double length = on_grid(std::min(next_, most));
  // The laws go on smoothly past the end of a stretch, so a step may too, and need no new factors.
  if (length >= left)
    length = costly ? std::min(length, on_grid(left * stride * (1 - 1e-6))) : left;
  for (int tries = 0; tries < 100 && length > 1e-14 * from_; ++tries) {
    while (!resolves_sources(from_, from_ + length, stages)) length = on_grid(0.99 * length);
    const double error = attempt(length, tries);
    const double change = 0.9 * std::pow(std::max(error, 1e-30), -1.0 / stages);
    if (error > 1) {
      const bool beyond = length > left && error == HUGE_VAL;
      length = beyond ? left : on_grid(length * std::clamp(change, 1.0 / 64, 0.99));
      wait_ = from_ == 0 ? 0 : 4;
      continue;
    }
    length_ = length;
    resolution_.note(system_.equations.values());
    if (from_ == 0 && (tries > 0 || length < left || length > memory_->opening))
      memory_->opening = length;
    next_ = wait_-- > 0 ? length : length * std::clamp(change, 1.0, 16.0);
    time_ = length >= left * (1 - 1e-13) ? stop_ : from_ + length;
    if (length > left) std::ranges::copy(interpolate(stop_, {}), y_.begin());
    return true;
  }
  y_ = before_;
  return false;
}

bool Radau::take_back(double length) {
  y_ = before_;
  time_ = from_;
  next_ = length;
  wait_ = 1;
  if (from_ == 0) memory_->opening = length / 2;
  return true;
}

std::span<const double> Radau::interpolate(double time, std::span<const std::uint32_t> only) {
  write_sample(table_, 2 * (time - from_) / length_ - 1, before_, answers_.data(), only,
               work_.data());
  work_[0] = 0;
  return work_;
}

std::span<const double> Radau::rates() {
  StepPolynomial path;
  for (std::uint32_t k = 1; k < work_.size(); ++k) {
    trace({&k, 1}, {&path, 1});
    work_[k] = path.derivative()(time_);
  }
  return work_;
}

void Radau::trace(std::span<const std::uint32_t> unknowns, std::span<StepPolynomial> paths) {
  for (std::size_t j = 0; j < paths.size(); ++j) {
    StepPolynomial& path = paths[j];
    path = {.degree = stages, .centre = from_ + length_ / 2, .scale = length_ / 2};
    for (std::size_t m = 0; m <= stages; ++m)
      path.coefficients[m] = blend(table_.powers[m], answers_[unknowns[j]]);
    path.coefficients[0] += before_[unknowns[j]];
  }
}

std::size_t Radau::culprit() const {
  if (undefined_ != 0) return undefined_;
  std::size_t worst = 1;
  for (std::size_t k = 2; k < work_.size(); ++k) {
    if (work_[k] * weights_[k] > work_[worst] * weights_[worst]) worst = k;
  }
  return worst;
}

}  // namespace galvo
