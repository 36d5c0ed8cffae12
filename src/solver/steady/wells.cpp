#include "solver/steady/wells.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "solver/events/discrete_state.hpp"
#include "solver/steady/stability.hpp"

namespace galvo {
namespace {

/// Enough for both ends of a swing, and for a well or two between them.
constexpr int most_trials = 8;
/// As a share of the swing: how far apart two wells are at least, and how far one may lie outside
/// it.
constexpr double well_spacing = 0.05;
/// A swing below this share of the peak of its kind is the error of the run.
constexpr double least_swing = 1e-4;
/// A move by this share of the way to another well stays in the first.
constexpr double small_move = 0.01;

bool is_of_motion(const Unknown& what) {
  return what.role == Unknown::Role::Reaction ||
         (what.role == Unknown::Role::Variable && has_position(what.domain) &&
          what.variable != Variable::AcrossIntegral);
}

/// The ranges that a swing covers, in the unknowns that could tell one well from another.
class SwingRange {
 public:
  SwingRange(const System& system, const Relaxation& way) {
    const Dae& dae = system.dae;
    std::set<std::uint32_t> read(system.nonlinear_unknowns.begin(),
                                 system.nonlinear_unknowns.end());
    for (const Switch& each : dae.switches) read.insert(each.argument);
    for (const Complementarity& each : dae.limits)
      read.insert(each.excess.begin(), each.excess.end());
    for (const std::uint32_t k : read) {
      const Unknown& what = dae.unknowns[k];
      if (k == 0 || k >= dae.first_watched || is_of_motion(what)) continue;
      const auto value = [k](const std::vector<double>& y) { return y[k]; };
      const auto [low, high] = std::ranges::minmax_element(way.samples, {}, value);
      const bool angle = what.kind() != 0 && is_angle(what.domain);
      if ((*high)[k] - (*low)[k] > least_swing * way.peaks[what.kind()])
        sides_.push_back({k, (*low)[k], (*high)[k], angle});
    }
  }

  [[nodiscard]] bool contains(const std::vector<double>& y) const {
    return std::ranges::all_of(sides_, [&](const Side& side) {
      const double room = well_spacing * (side.high - side.low);
      return y[side.unknown] > side.low - room && y[side.unknown] < side.high + room;
    });
  }

  /// The largest difference, as a share of the swing, and its unknown.
  [[nodiscard]] std::pair<double, std::size_t> distance(const std::vector<double>& a,
                                                        const std::vector<double>& b) const {
    std::pair<double, std::size_t> most;
    for (const auto& [k, low, high, angle] : sides_) {
      const double apart = angle ? std::remainder(a[k] - b[k], 2 * std::numbers::pi) : a[k] - b[k];
      most = std::max(most, {std::abs(apart) / (high - low), k});
    }
    return most;
  }

 private:
  struct Side {
    std::size_t unknown;
    double low;
    double high;
    bool angle;
  };
  std::vector<Side> sides_;
};

/// `state`, moved this share of the way to the pose of `other`. It keeps its own speeds.
Equilibrium moved_towards(const Dae& dae, Equilibrium state, const std::vector<double>& other,
                          double share) {
  for (std::size_t k = 1; k < other.size(); ++k) {
    if (!is_of_motion(dae.unknowns[k])) state.y[k] = std::lerp(state.y[k], other[k], share);
  }
  state.modes = modes_at(dae, state.y, state.modes);
  return state;
}

}  // namespace

std::size_t find_other_well(System& system, const Equilibrium& state, const Relaxation& way,
                            const RestFinder& find_rest) {
  if (way.samples.empty()) return 0;
  const SwingRange range(system, way);
  std::vector<double> remoteness(way.samples.size(), HUGE_VAL);  // from the places tried so far
  const std::vector<double>* place = &state.y;
  std::size_t found = 0;
  for (int trial = 0; trial < most_trials; ++trial) {
    for (std::size_t j = 0; j < remoteness.size(); ++j)
      remoteness[j] = std::min(remoteness[j], range.distance(way.samples[j], *place).first);
    const auto remotest = std::ranges::max_element(remoteness);
    if (*remotest < well_spacing) break;
    place = &way.samples[remotest - remoteness.begin()];
    Equilibrium other = moved_towards(system.dae, state, *place, 1);
    if (!find_rest(other) || !range.contains(other.y)) continue;
    const auto [apart, unknown] = range.distance(other.y, state.y);
    if (apart < well_spacing) continue;
    enter_topology(system, other);
    if (!judge_stability(system, other).empty()) continue;
    Equilibrium near = moved_towards(system.dae, state, other.y, small_move);
    const bool on_one_line =
        find_rest(near) && range.distance(near.y, state.y).first > small_move * small_move * apart;
    if (on_one_line) return 0;
    found = unknown;
  }
  return found;
}

}  // namespace galvo
