#include "solver/integrate/error_weights.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/vectorised.hpp"

namespace galvo {
namespace {

/// An unknown counts as at least this share of its peak, however long ago that was.
constexpr double least_share = 1e-12;
/// And as this share of the largest of its kind.
constexpr double least_share_of_kind = 1e-6;
/// Constraints pass the errors of a linkage's places, speeds and momenta on to each other. One that
/// they hold near zero, as a wheel's lean, or one with little inertia, as a slender rod's spin, has
/// little else. No step could hold that to its own size.
constexpr double least_share_in_linkage = 0.03;
/// A speed with no store follows from places and momenta that are tested, so it needs little test
/// of its own. This passes the spin of a body with 1e-4 of its inertia about one axis.
constexpr double share_of_solved_speed = 100;
/// In SI. Assembling a linkage may leave this much in what should be zero, and that is no size.
constexpr double rounding_of_pose = 1e-13;

GALVO_VECTORISED void absorb(const double* __restrict y, double fade, double share,
                             double* __restrict peaks, double* __restrict recent,
                             double* __restrict lasting, const double* __restrict floors,
                             const double* __restrict fractions, double* __restrict allowed,
                             std::size_t n) {
  for (std::size_t k = 0; k < n; ++k) {
    const double now = std::abs(y[k]);
    const double peak = std::max(peaks[k], now);
    peaks[k] = peak;
    const double lately = std::max(now, fade * recent[k]);
    const double long_since =
        std::max(least_share * peak, std::min(peak, lasting[k] + share * now));
    recent[k] = lately;
    lasting[k] = long_since;
    const double floor = floors[k];
    allowed[k] = std::max(floor, fractions[k] * std::max(lately, long_since));
  }
}

GALVO_VECTORISED void invert(const double* __restrict allowed, const double* __restrict fractions,
                             const double* __restrict y, double* __restrict weights,
                             std::size_t n) {
  if (y == nullptr) {
    for (std::size_t k = 0; k < n; ++k) weights[k] = 1 / allowed[k];
    return;
  }
  for (std::size_t k = 0; k < n; ++k) {
    const double known = allowed[k];
    weights[k] = 1 / std::max(known, fractions[k] * std::abs(y[k]));
  }
}

/// A speed is solved from all the momenta, and magnifies the kink that each change of the step's
/// length or order leaves in their errors. So it counts as the largest of its kind, or as more.
double share_in_linkage(const System& system, std::uint32_t k, bool stored) {
  const Unknown& what = system.dae.unknowns[k];
  if (system.dae.constraints.empty() || !has_position(what.domain)) return 0;
  if (what.variable == Variable::ThroughIntegral) return least_share_in_linkage;
  if (!std::ranges::binary_search(system.nonlinear_unknowns, k)) return 0;
  if (what.variable != Variable::Across) return least_share_in_linkage;
  return stored ? 1 : share_of_solved_speed;
}

}  // namespace

ErrorWeights::ErrorWeights(System& system, double rtol, double stop_time)
    : system_(&system),
      rtol_(rtol),
      long_time_(1e-3 * stop_time),
      stored_(system.stored()),
      fractions_(system.size()),
      peaks_(system.size()),
      recent_(system.size()),
      lasting_(system.size()),
      seeds_(system.size()),
      noise_(system.size()),
      floors_(system.size()),
      allowed_(system.size()) {}

void ErrorWeights::begin(std::span<const std::uint8_t> indices, bool tests_rates) {
  forget_noise();
  std::ranges::fill(seeds_, 0);
  last_step_ = 0;
  for (std::size_t k = 1; k < indices.size(); ++k) {
    fractions_[k] = stored_[k] ? rtol_ : algebraic_;
    const Unknown& what = system_->dae.unknowns[k];
    const bool spared =
        what.watched_only && !stored_[k] && (!tests_rates || what.role == Unknown::Role::Condition);
    if (indices[k] > 1 || spared) fractions_[k] = 0;
  }
  for (const std::uint32_t k : system_->idle) fractions_[k] = 0;
  refresh_floors();
}

/// A store that has never held more than rounding, as one that sticks, keeps what it has.
double ErrorWeights::lasting_noise(std::size_t k) const {
  return stored_[k] && peaks_[k] <= 100 * noise_[k] ? std::min(noise_[k], peaks_[k]) : 0;
}

void ErrorWeights::forget_noise() {
  for (std::size_t k = 0; k < noise_.size(); ++k) noise_[k] = lasting_noise(k);
}

void ErrorWeights::seed(std::span<const double> sizes) {
  for (std::size_t k = 0; k < sizes.size(); ++k) seeds_[k] = std::max(seeds_[k], sizes[k]);
  refresh_floors();
}

bool ErrorWeights::can_shrink(std::size_t k, double to) const {
  return fractions_[k] > 0 && 30 * std::max(to, least_share * peaks_[k]) < size(k);
}

void ErrorWeights::limit_seeds() {
  const auto kinds = system_->largest_by_kind(peaks_);
  for (std::size_t k = 0; k < seeds_.size(); ++k) {
    const double seen = std::max(peaks_[k], kinds[system_->dae.unknowns[k].kind()]);
    const bool assembled =
        !system_->dae.linkage.empty() && has_position(system_->dae.unknowns[k].domain);
    if (seen > (assembled ? rounding_of_pose : 0)) seeds_[k] = std::min(seeds_[k], seen);
  }
  refresh_floors();
}

void ErrorWeights::write_wide_resolutions(std::span<const double> y, std::span<double> wide) const {
  const auto& unknowns = system_->dae.unknowns;
  const auto kinds = system_->largest_by_kind(peaks_);
  for (std::size_t k = 0; k < wide.size(); ++k) wide[k] = resolution(k);
  for (const auto* stamps : {&system_->dae.equations.stamps, &system_->equations.jacobian()}) {
    for (const Stamp& stamp : *stamps) {
      if (unknowns[stamp.row.plus].role != Unknown::Role::Condition) continue;
      for (const std::uint32_t k : {stamp.column.plus, stamp.column.minus}) {
        const bool place = unknowns[k].variable == Variable::AcrossIntegral;
        if (k == stamp.row.plus) continue;
        const double kind = kinds[unknowns[k].kind()];
        wide[stamp.row.plus] +=
            rtol_ * std::abs(stamp.value) *
            std::max(std::abs(y[k]), place ? kind : std::max(size(k), 1e-6 * kind));
      }
    }
  }
}

void ErrorWeights::refresh_floors() {
  for (std::size_t k = 0; k < floors_.size(); ++k)
    floors_[k] = fractions_[k] > 0 ? std::max(size(k), seeds_[k]) : 0;
  auto kinds = system_->largest_by_kind(floors_);
  auto raised = kinds;
  if (!system_->dae.linkage.empty()) system_->raise_for_stillness(raised, long_time_);
  // Many turns of one angle say nothing of the size of another.
  double& angle = kinds[Unknown::kind_of(domain_of_motion(true), Variable::AcrossIntegral)];
  angle = std::min(angle, 1.0);
  unscaled_.clear();
  for (std::uint32_t k = 0; k < floors_.size(); ++k) {
    const Unknown& what = system_->dae.unknowns[k];
    const double scale = std::max({floors_[k], least_share_of_kind * raised[what.kind()],
                                   share_in_linkage(*system_, k, stored_[k]) * kinds[what.kind()]});
    floors_[k] = fractions_[k] > 0 ? fractions_[k] * scale + 100 * noise_[k] + least_ : unlimited;
    allowed_[k] = floors_[k];
    if (scale == 0 && fractions_[k] > 0) unscaled_.push_back(k);
  }
}

void ErrorWeights::update(const double* y, double step) {
  // A spike is over once the steps lengthen.
  const double fade = step > last_step_ && last_step_ > 0 ? last_step_ / step : 1;
  const double share = step / long_time_;
  if (step > 0) last_step_ = step;
  absorb(y, fade, share, peaks_.data(), recent_.data(), lasting_.data(), floors_.data(),
         fractions_.data(), allowed_.data(), peaks_.size());
  std::erase_if(unscaled_, [&](std::uint32_t k) { return peaks_[k] > 0; });
}

void ErrorWeights::write_weights(double* weights, const double* y) const {
  invert(allowed_.data(), fractions_.data(), y, weights, allowed_.size());
}

void ErrorWeights::admit_newcomers(const double* y, double* weights) const {
  for (const std::uint32_t k : unscaled_) weights[k] = 1 / (10 * std::abs(y[k]) + allowed_[k]);
}

void ErrorWeights::estimate_noise(const std::function<void(double*)>& solve, double s,
                                  const double* y, const double* rates,
                                  const EvaluationContext& context) {
  const std::size_t n = noise_.size();
  const SparseMap& map = system_->dae.equations;
  MapRun& kernels = system_->equations;
  const auto extent = [&](std::uint32_t k) {
    return std::max(fractions_[k] > 0 ? size(k) : 0, std::abs(y[k]));
  };
  const auto both = [&](Pair pair) { return extent(pair.plus) + extent(pair.minus); };

  // A term's own rounding goes into its two rows with opposite signs; that of summing does not.
  std::vector<double> residual(n);
  std::vector<double> summed(n);
  const auto sum = [&](Pair row, double term) {
    summed[row.plus] += std::abs(term);
    summed[row.minus] += std::abs(term);
  };
  for (const Stamp& stamp : map.stamps)
    sum(stamp.row, stamp.value * (y[stamp.column.plus] - y[stamp.column.minus]));
  for (const Load& load : map.loads) sum(load.row, load.value);
  for (const Load& load : kernels.values()) sum(load.row, load.value);
  for (const Stamp& stamp : map.rate_stamps) {
    sum(stamp.row, stamp.value * (rates[stamp.column.plus] - rates[stamp.column.minus]));
    add_at(stamp.row, s * stamp.value * both(stamp.column) * dither_(), residual.data());
  }
  for (const Stamp& derivative : kernels.jacobian())
    add_at(derivative.row, derivative.value * both(derivative.column) * dither_(), residual.data());
  for (const Load& rate : kernels.time_derivatives())
    add_at(rate.row, context.time() * rate.value * dither_(), residual.data());
  for (const Load& load : kernels.rounding(y, context))
    add_at(load.row, 0.25 * load.value * dither_(), residual.data());
  for (std::size_t k = 1; k < n; ++k) residual[k] += summed[k] * dither_();
  residual[0] = 0;
  solve(residual.data());

  for (std::uint32_t k = 1; k < n; ++k) {
    const double now = std::numeric_limits<double>::epsilon() * (std::abs(residual[k]) + extent(k));
    if (std::isfinite(now)) noise_[k] = std::max({now, 0.5 * noise_[k], lasting_noise(k)});
  }
  refresh_floors();
}

}  // namespace galvo
