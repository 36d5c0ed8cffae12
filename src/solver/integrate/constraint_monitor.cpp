#include "solver/integrate/constraint_monitor.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace galvo {
namespace {

/// The rank of more constraints than this would cost more than a step.
constexpr std::size_t most_ranked = 200;
/// Steps are seldom longer than this, in radians, so from here on they are kept short of a singular
/// pose.
constexpr double approach_pivot = 0.4;
/// Below this pivot a singular pose is near: drift matters more, and other constraints may do
/// better.
constexpr double near_pivot = 0.1;
/// They must do so by this factor, so that the choice does not go back and forth.
constexpr double worth_exchanging = 4;
/// The window, over the fourth root of the tolerance. Two runs then never share the error of a
/// passage, and the tightest stays at a distance d where rounding, about 1e-16 / d^2, is harmless.
constexpr double window_factor = 0.1;
/// A run that fails within this distance of a singular pose has locked there.
constexpr double locking_pivot = 1e-2;
/// A speed that would change by this share in a passage does not say where the linkage goes.
constexpr double unsteady = 0.3;
/// A cord pushes if it does so with this share of its greatest tension. A multiplier is not in the
/// error test, so it is no finer.
constexpr double least_push = 1e-3;

}  // namespace

ConstraintMonitor::ConstraintMonitor(System& system, double rtol)
    : system_(system),
      rtol_(rtol),
      window_(window_factor * std::pow(rtol, 0.25)),
      redundant_constraints_(system.dae.redundant_constraints) {
  const std::size_t count = system.dae.constraints.size();
  if (count == 0) return;
  values_.resize(system.size());
  sizes_.resize(system.size());
  if (count <= most_ranked) rank_.emplace(system.dae);
}

/// The first constraint of the map whose value is more than this fraction of its terms, or 0.
std::size_t ConstraintMonitor::first_beyond(MapRun& map, double fraction, const double* y,
                                            const EvaluationContext& context,
                                            std::span<const double> peaks) {
  const auto kinds = system_.largest_by_kind(peaks);
  map.linearise(y, context);
  std::ranges::fill(values_, 0);
  std::ranges::fill(sizes_, 0);
  map.add_values(y, values_.data());
  for (const auto* stamps : {&map.map().stamps, &map.jacobian()}) {
    for (const Stamp& stamp : *stamps) {
      const std::uint32_t k = stamp.column.plus;
      sizes_[stamp.row.plus] +=
          std::abs(stamp.value) * std::max(std::abs(y[k]), kinds[system_.dae.unknowns[k].kind()]);
    }
  }
  // Where a constraint's gradient vanishes, its own terms say nothing of its rounding.
  const double rounding = 1e-15 * std::ranges::max(sizes_) + 1e-30;
  for (const Dae::Constraint& each : system_.dae.constraints) {
    if (std::abs(values_[each.row]) > fraction * sizes_[each.row] + rounding) return each.row;
  }
  return 0;
}

void ConstraintMonitor::look(const double* y, const EvaluationContext& context,
                             std::span<const double> peaks) {
  if (values_.empty()) return;
  const double earlier_pivot = held_.least_pivot;
  const double step = context.time() - time_;
  find_rank(y, context);
  if (step > 0) fall_ = (earlier_pivot - held_.least_pivot) / step;
  stranded_ = stranded_ && held_.least_pivot < window_;
  // A drift of e puts the linkage e / d off its branch, at the distance d from a singular pose.
  const double nearness = std::clamp(held_.least_pivot / near_pivot, window_, 1.0);
  drifted_ =
      first_beyond(system_.invariants, 10 * rtol_ * nearness + 1e-12, y, context, peaks) != 0;
  broken_ =
      first_beyond(redundant_constraints_, (1e3 * rtol_ + 1e-6) / nearness, y, context, peaks);
}

void ConstraintMonitor::find_rank(const double* y, const EvaluationContext& context) {
  if (!rank_) return;
  std::vector<bool> held;
  held.reserve(system_.dae.constraints.size());
  for (const Dae::Constraint& each : system_.dae.constraints)
    held.push_back(each.starts_held != (each.mode != 0 && context.modes[each.mode] != 0));
  rank_->linearise(y, context);
  held_ = rank_->choose(held, static_cast<std::size_t>(std::ranges::count(held, true)));
  time_ = context.time();
}

bool ConstraintMonitor::exchange(std::span<double> modes) {
  const auto& all = system_.dae.constraints;
  if (!rank_ || all.front().mode == 0 || held_.least_pivot > near_pivot) return false;
  ConstraintRank::Choice best =
      rank_->choose(std::vector<bool>(all.size(), true),
                    static_cast<std::size_t>(std::ranges::count(held_.held, true)));
  if (!(best.least_pivot > worth_exchanging * held_.least_pivot)) return false;
  for (std::size_t k = 0; k < all.size(); ++k)
    modes[all[k].mode] = best.held[k] == all[k].starts_held ? 0 : 1;
  held_ = std::move(best);
  fall_ = 0;
  return true;
}

std::size_t ConstraintMonitor::slack(std::span<const double> y, const ErrorWeights& weights) const {
  for (const auto& [row, mode, starts_held, is_cord] : system_.dae.constraints) {
    if (is_cord && -y[row] > least_push * weights.peaks()[row] + 1e3 * weights.noise()[row])
      return row;
  }
  return 0;
}

bool ConstraintMonitor::is_near_singular_pose() const { return held_.least_pivot < locking_pivot; }

bool ConstraintMonitor::is_within_window() const {
  return held_.least_pivot < window_ && !system_.dae.linkage.empty();
}

double ConstraintMonitor::limit_step(double longest) const {
  if (!(fall_ > 0) || held_.least_pivot < window_ || held_.least_pivot > approach_pivot)
    return longest;
  const double part_way = held_.least_pivot / fall_ / 3;
  return longest > 0 ? std::min(longest, part_way) : part_way;
}

double ConstraintMonitor::largest_speed(std::span<const double> y) const {
  double most = 0;
  for (std::size_t k = 1; k < y.size(); ++k) {
    const Unknown& what = system_.dae.unknowns[k];
    if (what.kind() != 0 && what.variable == Variable::Across && has_position(what.domain))
      most = std::max(most, std::abs(y[k]));
  }
  return most;
}

double ConstraintMonitor::passage(std::span<const double> y, std::span<const double> rates,
                                  const EvaluationContext& context) {
  const bool due = is_at_singular_pose();
  find_rank(y.data(), context);
  const double fall = std::exchange(fall_, due ? 0 : fall_);
  if (!due) return 0;
  // It ends just outside the window, so that it cannot be taken for the next.
  const double span = (held_.least_pivot + 1.1 * window_) / fall;
  stranded_ = !(fall > 0 && span * largest_speed(rates) < unsteady * largest_speed(y));
  if (stranded_) return 0;
  held_.least_pivot = 1;
  return span;
}

bool ConstraintMonitor::is_jolt(std::span<const double> before,
                                std::span<const double> after) const {
  std::vector<double> change(before.size());
  std::ranges::transform(before, after, change.begin(), std::minus());
  return largest_speed(change) > window_ * largest_speed(before);
}

}  // namespace galvo
