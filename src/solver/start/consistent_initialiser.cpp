#include "solver/start/consistent_initialiser.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace galvo {
namespace {

/// Takes out of `impulses` what a linkage's constraints lack only by rounding. No move could make
/// that up, and divided twice by so short a step it would spoil the accelerations.
void drop_rounding_of_linkage(System& system, std::span<const double> y,
                              const EvaluationContext& context,
                              std::vector<DoubleDouble>& impulses) {
  if (system.dae.linkage.empty()) return;
  MapRun& constraints = system.invariants;
  constraints.linearise(y.data(), context);
  std::vector<double> sizes(y.size());
  for (const auto* stamps : {&constraints.map().stamps, &constraints.jacobian()}) {
    for (const auto& [row, column, value] : *stamps)
      sizes[row.plus] += std::abs(value) * (std::abs(y[column.plus]) + std::abs(y[column.minus]));
  }
  for (const Load& load : constraints.rounding(y.data(), context))
    sizes[load.row.plus] += load.value;
  for (const std::uint32_t row : system.dae.linkage) {
    if (magnitude(impulses[row]) < std::numeric_limits<double>::epsilon() * sizes[row])
      impulses[row] = 0;
  }
}

}  // namespace

ConsistentInitialiser::ConsistentInitialiser(System& system, double stop_time, double rtol)
    : system_(system),
      stop_time_(stop_time),
      instant_(system, stop_time, 2e-18 * std::pow(rtol, 0.25) * stop_time,
               BackwardEulerProjection::Aim::After),
      stored_(system.stored()),
      rtol_(rtol) {}

/// Each pass keeps the jump of the one before, which is right as long as the impulses meet only
/// linear laws.
Initialisation ConsistentInitialiser::approach(std::vector<double>& y,
                                               const EvaluationContext& context,
                                               std::span<const Load> impulses,
                                               std::span<const double> scales) {
  std::vector<Load> pending(impulses.begin(), impulses.end());
  impulse_areas_.assign(y.size(), 0);
  return instant_.solve(
      y, context, scales,
      [&] {
        auto sum = system_.impulses<DoubleDouble>(pending, y.data(), context);
        drop_rounding_of_linkage(system_, y, context, sum);
        return sum;
      },
      [&](const BackwardEulerProjection::Response& response, double fraction) {
        for (std::size_t k = 0; k < y.size(); ++k)
          impulse_areas_[k] += fraction * response.impulse_areas[k];
        for (Load& load : pending) load.value *= 1 - fraction;
        rates_ = response.rate;
      });
}

/// One step from the stores of `from`, with the laws in full. `y` is the guess, and the result.
Initialisation ConsistentInitialiser::take(BackwardEulerProjection& step, std::vector<double>& y,
                                           std::span<const double> from,
                                           const std::vector<DoubleDouble>& impulse,
                                           const EvaluationContext& context,
                                           std::span<const double> scales) {
  return step.solve(y, context, scales, [&] {
    std::vector<DoubleDouble> gap(y.size());
    for (std::size_t k = 0; k < gap.size(); ++k) gap[k] = DoubleDouble(from[k]) - y[k];
    auto sum = impulse;
    system_.add_storage(gap.data(), sum.data());
    return sum;
  });
}

std::vector<std::size_t> ConsistentInitialiser::moved_stores(std::span<const double> before,
                                                             std::span<const double> after,
                                                             std::span<const double> scales,
                                                             double fraction) const {
  std::vector<double> sizes(before.size());
  for (std::size_t k = 0; k < sizes.size(); ++k)
    sizes[k] = std::max({std::abs(before[k]), std::abs(after[k]), scales[k]});
  const auto kinds = system_.largest_by_kind(sizes);
  std::vector<std::size_t> moved;
  for (std::size_t k = 1; k < sizes.size(); ++k) {
    const double size = std::max(sizes[k], 1e-6 * kinds[system_.dae.unknowns[k].kind()]);
    if (stored_[k] && std::abs(after[k] - before[k]) > fraction * size) moved.push_back(k);
  }
  return moved;
}

/// Finding a topology's indices costs more than a restart, so that waits for its second visit. The
/// start of a run has no sizes by which to choose pivots.
bool ConsistentInitialiser::settle_in_doubles(std::vector<double>& y,
                                              const EvaluationContext& context,
                                              std::span<const double> scales) {
  const Topology& topology = system_.topologies.current();
  const bool has_sizes = std::ranges::max(scales) > std::ranges::min(scales);
  if (!SmallPencil::suits(system_) || topology.visits < 2 || !has_sizes) return false;
  if (topology.indices.empty()) static_cast<void>(indices(y, context, scales));
  if (!in_doubles_ || growths_ != system_.growths)
    in_doubles_.emplace(system_, instant_.length(), rtol_);
  growths_ = system_.growths;
  if (!in_doubles_->settle(y, context, scales, least_jump_, rates_)) return false;
  impulse_areas_.assign(y.size(), 0);
  return true;
}

Initialisation ConsistentInitialiser::settle(std::vector<double>& y,
                                             const EvaluationContext& context,
                                             std::span<const Load> impulses,
                                             std::span<const double> scales) {
  impact_.clear();
  culprit_ = 0;
  IndexOne* const direct = system_.index_one();
  direct_ = direct != nullptr &&
            direct->settle(y, context, impulses, 1e6 * instant_.length(), rates_, impulse_areas_);
  if (direct_ || (impulses.empty() && settle_in_doubles(y, context, scales)))
    return Initialisation::Settled;
  if (system_.linear && !system_.dae.has_conditions())
    return approach(y, context, impulses, scales);
  const std::vector<double> before = y;
  const Initialisation outcome = approach(y, context, impulses, scales);
  const auto moved = moved_stores(before, y, scales, least_jump_);
  if (outcome != Initialisation::Settled || moved.empty()) return outcome;

  // A store has jumped, so an impulse has passed, and it may have met a nonlinear law or a switch.
  // An inductor across a varistor keeps its current, though at 0 V the varistor looks open. So take
  // the step again with the laws in full, and long enough for rounding to make no impulses.
  std::vector<double> base = y;
  for (const std::size_t k : moved) base[k] = before[k];
  const auto given = system_.impulses<DoubleDouble>(impulses, base.data(), context);
  std::vector<double> during = base;
  BackwardEulerProjection whole(system_, stop_time_, 1e7 * instant_.length(),
                                BackwardEulerProjection::Aim::During);
  if (take(whole, during, base, given, context, scales) != Initialisation::Settled) {
    y = before;
    culprit_ = whole.culprit();
    return Initialisation::Diverged;
  }
  impact_ = during;
  if (moved_stores(y, during, scales, 1e-7).empty()) return outcome;
  // The two may differ only because this step is long enough for a fast transient to get going.
  std::vector<double> later = y;
  if (take(whole, later, y, std::vector<DoubleDouble>(y.size()), context, scales) ==
          Initialisation::Settled &&
      moved_stores(later, during, scales, 1e-7).empty()) {
    return outcome;
  }
  for (std::size_t k = 0; k < y.size(); ++k) {
    const bool jumped = std::ranges::binary_search(moved, k) || impulse_areas_[k] == 0;
    const bool kept = stored_[k] && std::abs(during[k] - base[k]) < 1e-9 * std::abs(y[k] - base[k]);
    if (!stored_[k] || jumped) y[k] = kept ? base[k] : during[k];
  }
  const Initialisation last = approach(y, context, {}, scales);
  for (std::size_t k = 0; k < y.size(); ++k)
    impulse_areas_[k] += (during[k] - y[k]) * whole.length();
  return last;
}

bool ConsistentInitialiser::step_over(std::vector<double>& y, const EvaluationContext& context,
                                      double length, std::span<const double> scales) {
  std::vector<double> next = y;
  BackwardEulerProjection step(system_, stop_time_, length, BackwardEulerProjection::Aim::During);
  if (take(step, next, y, std::vector<DoubleDouble>(y.size()), context.after(length), scales) !=
      Initialisation::Settled)
    return false;
  const auto moved = moved_stores(y, next, scales, 1e-5);
  if (std::ranges::any_of(moved,
                          [&](std::size_t k) { return scales[k] > std::abs(next[k]) * 1e-3; }))
    return false;
  y = std::move(next);
  return true;
}

void ConsistentInitialiser::refine(std::vector<double>& y, const EvaluationContext& context) {
  const std::size_t n = y.size();
  if (!instant_.factor(y, context, y)) return;
  const auto& indices = system_.topologies.current().indices;
  std::vector<double> rate = rates_;
  for (std::size_t k = 0; k < n; ++k) rate[k] = indices[k] == 1 ? rate[k] : 0;
  const auto rate_of_kernels = [&](double elapsed) {
    std::vector<double> moved = y;
    for (std::size_t k = 0; k < n; ++k) moved[k] += elapsed * rate[k];
    system_.equations.linearise(moved.data(), context.after(elapsed));
    std::vector<DoubleDouble> sum(n);
    add_loads<DoubleDouble>(system_.equations.time_derivatives(), sum.data());
    add_product<DoubleDouble>(system_.equations.jacobian(), rate.data(), sum.data());
    return sum;
  };
  const double span = 1e-9 * stop_time_;
  std::vector<DoubleDouble> curvature = rate_of_kernels(span);
  const std::vector<DoubleDouble> now = rate_of_kernels(0);
  for (std::size_t k = 0; k < n; ++k) curvature[k] = (curvature[k] - now[k]) / span;
  auto forcing = instant_.forcing_at(y);
  forcing.curvature = std::move(curvature);
  const auto response = instant_.respond(forcing);
  for (std::size_t k = 0; k < n; ++k) {
    if (indices[k] > 2 && std::isfinite(response.change[k])) y[k] += response.change[k];
  }
}

const std::vector<std::uint8_t>& ConsistentInitialiser::indices(std::span<const double> y,
                                                                const EvaluationContext& context,
                                                                std::span<const double> scales) {
  Topology& topology = system_.topologies.current();
  std::vector<std::uint8_t>& found = topology.indices;
  if (!found.empty()) return found;
  const std::size_t n = y.size();
  found.assign(n, 1);
  topology.highest_index = 1;
  if (system_.index_one() != nullptr) return found;
  BackwardEulerProjection longer(system_, stop_time_, 10 * instant_.length(),
                                 BackwardEulerProjection::Aim::During);
  if (!instant_.factor(y, context, scales, true) || !longer.factor(y, context, scales, true)) {
    topology.highest_index = 0;
    return found;
  }

  // Upset every store at random. An unknown of index k answers in proportion to step^(1 - k).
  Dither dither;
  std::vector<double> upset(n);
  for (std::size_t k = 1; k < n; ++k) upset[k] = dither();
  std::vector<DoubleDouble> impulse(n);
  system_.add_storage(upset.data(), impulse.data());
  const auto short_answer = instant_.first_answer(impulse);
  const auto long_answer = longer.first_answer(impulse);
  for (std::size_t k = 1; k < n; ++k) {
    const double growth =
        std::log10(static_cast<double>(short_answer[k]) / static_cast<double>(long_answer[k]));
    if (growth > 0.5 && growth < 9) found[k] = static_cast<std::uint8_t>(1 + std::lround(growth));
  }
  topology.highest_index = std::ranges::max(found);
  return found;
}

}  // namespace galvo
