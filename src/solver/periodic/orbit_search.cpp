#include "solver/periodic/orbit_search.hpp"

#include <deque>

namespace galvo {
namespace {

/// How many steps a driven model has run for before each shooting. The first is a few hundred
/// periods of a smooth model, which is enough for it to choose among its orbits. The last is only
/// for a model that has shown none, stable or not.
constexpr std::array<std::size_t, 3> settling_steps = {10'000, 80'000, 400'000};
constexpr double settling_rtol = 1e-6;

/// Nothing is known of an oscillator's time scale, so its runs grow from the one to the other.
constexpr double shortest_window = 1e-9;
constexpr double longest_window = 1e11;
constexpr double window_growth = 3.1;
constexpr std::size_t most_window_steps = 300'000;
/// As shares of the states' ranges: how far the motion must go from a state, and at first how near
/// it must then come back.
constexpr double far_away = 0.4;
constexpr double first_nearness = 0.1;
/// A window must hold this many periods, so that its ranges are those of a whole one.
constexpr double periods_in_window = 4;
/// A range counts for at least this share of its state's size, since it may be only a creep.
constexpr double least_range = 1e-2;
/// A motion of less than this share of the states' sizes is the error of the run.
constexpr double least_motion = 1e-5;
/// What starts an oscillator that rests in balance, as a share of each store's size, or in SI.
constexpr double push = 1e-3;

/// The states along a run.
class Trajectory final : public RunObserver {
 public:
  explicit Trajectory(const PeriodMap& map)
      : map_(map), states_(std::span(map.states()).first(map.states().size() - map.followers())) {}

  void began(Integrator& /*run*/, std::span<const double> /*y*/) override {}
  void crossed(Integrator& run) override { add(run.time(), run.state()); }
  void stepped(Integrator& run) override {
    for (int piece = 1; piece <= run.pieces() && run.to() > 0; ++piece) {
      const double time =
          std::lerp(run.from(), run.to(), static_cast<double>(piece) / run.pieces());
      add(static_cast<double>(run.context(0).origin + time), run.sample(time));
    }
  }

  /// The least time before the end at which the states were `near` what they are there, after
  /// being far away; or 0.
  [[nodiscard]] double return_time(std::span<const double> scales, double near) const {
    const std::vector<double> ranges = ranges_of(scales);
    if (ranges.empty()) return 0;
    bool has_left = false;
    std::pair<double, double> nearest = {near, 0};  // a distance, and its time
    for (std::size_t k = times_.size() - 1; k > 0; --k) {
      const auto [distance, time] = approach(k, ranges);
      if (times_.back() - time > times_.back() / periods_in_window) break;
      if (has_left && distance < nearest.first && goes_as_at_end(k, ranges))
        nearest = {distance, time};
      if (distance > far_away && nearest.second > 0) break;
      has_left = has_left || distance > far_away;
    }
    return nearest.second > 0 ? times_.back() - nearest.second : 0;
  }

 private:
  void add(double time, std::span<const double> y) {
    times_.push_back(time);
    for (const std::uint32_t k : states_) values_.push_back(y[k]);
  }
  [[nodiscard]] double at(std::size_t sample, std::size_t state) const {
    return values_[sample * states_.size() + state];
  }

  /// Over the last part of the run. Empty if nothing moves there.
  [[nodiscard]] std::vector<double> ranges_of(std::span<const double> scales) const {
    const auto first = static_cast<std::size_t>(
        std::ranges::lower_bound(times_, times_.back() * (1 - 1 / periods_in_window)) -
        times_.begin());
    std::vector<double> ranges;
    double motion = 0;
    for (std::size_t j = 0; j < states_.size(); ++j) {
      double least = HUGE_VAL;
      double most = -HUGE_VAL;
      for (std::size_t k = first; k < times_.size(); ++k) {
        least = std::min(least, at(k, j));
        most = std::max(most, at(k, j));
      }
      ranges.push_back(std::min(most - least, 2 * scales[j]));
      motion = std::max(motion, ranges.back() / scales[j]);
    }
    for (std::size_t j = 0; j < ranges.size(); ++j)
      ranges[j] = std::max(ranges[j], least_range * motion * scales[j]);
    return motion > least_motion ? ranges : std::vector<double>();
  }

  /// A relay's state is in no unknown, but shows in the way that they move.
  [[nodiscard]] bool goes_as_at_end(std::size_t k, std::span<const double> ranges) const {
    std::size_t last = times_.size() - 1;
    while (last > 1 && times_[last] - times_[last - 1] < 1e-9 * times_[last]) --last;
    double along = 0;
    for (std::size_t j = 0; j < ranges.size(); ++j) {
      along +=
          (at(k, j) - at(k - 1, j)) * (at(last, j) - at(last - 1, j)) / (ranges[j] * ranges[j]);
    }
    return along > 0;
  }

  /// How near the line from sample k - 1 to sample k comes to the last sample, and when.
  [[nodiscard]] std::pair<double, double> approach(std::size_t k,
                                                   std::span<const double> ranges) const {
    double apart = 0;
    double along = 0;
    double length = 0;
    for (std::size_t j = 0; j < ranges.size(); ++j) {
      const double gap = map_.unwound(j, at(times_.size() - 1, j) - at(k, j)) / ranges[j];
      const double back = (at(k - 1, j) - at(k, j)) / ranges[j];
      apart += gap * gap;
      along += gap * back;
      length += back * back;
    }
    const double share = length > 0 ? std::clamp(along / length, 0.0, 1.0) : 0;
    return {std::sqrt(std::max(apart - share * (2 * along - share * length), 0.0)),
            std::lerp(times_[k], times_[k - 1], share)};
  }

  const PeriodMap& map_;
  std::span<const std::uint32_t> states_;
  std::vector<double> times_;
  std::deque<double> values_;
};

/// Keeps the outcome that says the most, and tells whether it ends the search.
bool keep_better(Shooting& best, Shooting next) {
  const bool found = next.end == Shooting::End::Found;
  if (found || best.end != Shooting::End::Found) best = std::move(next);
  return found && !best.orbit.is_unstable();
}

Shooting follow_oscillation(PeriodMap& map, Instant from, std::span<const Load> impulses,
                            double guess) {
  Shooting best;
  double near = first_nearness;
  const double first_window = guess > 0 ? 2 * periods_in_window * guess : shortest_window;
  for (int round = 0;; ++round) {
    const double window = first_window * std::pow(window_growth, round);
    if (!(window < longest_window)) break;
    Trajectory trajectory(map);
    const Shot shot = map.run(from, window, search_rtol, &trajectory, std::exchange(impulses, {}));
    from = shot.end;
    const std::vector<double> scales = map.scales(shot.peaks);
    if (const double period = trajectory.return_time(scales, near); period > 0) {
      if (keep_better(best, shoot(map, {from, period, true, scales}, search_rtol))) return best;
      near /= 2;
    }
    if (shot.steps > most_window_steps) return best;
  }
  return {.end = Shooting::End::Fades, .orbit = {from}};
}

}  // namespace

Shooting find_driven_orbit(PeriodMap& map, Instant from, double period) {
  Shooting best;
  std::size_t steps = 0;
  double periods = 1;
  for (const std::size_t most : settling_steps) {
    if (best.end == Shooting::End::Found && most == settling_steps.back()) break;
    std::vector<double> peaks;
    do {
      Shot shot = map.run(from, periods * period, settling_rtol);
      from = std::move(shot.end);
      peaks = std::move(shot.peaks);
      steps += shot.steps;
      periods *= 2;
    } while (2 * steps < most && !map.is_affine() && periods < static_cast<double>(most));
    const Orbit guess{from, period, false, map.scales(peaks)};
    if (keep_better(best, shoot(map, guess, search_rtol)) || map.is_affine() ||
        best.end == Shooting::End::Drifts)
      break;
  }
  return best;
}

Shooting find_own_orbit(PeriodMap& map, const Instant& from, std::span<const Load> impulses,
                        double guess) {
  Shooting first = follow_oscillation(map, from, impulses, guess);
  if (first.end != Shooting::End::Fades || map.system().dae.passive) return first;
  Instant pushed = std::move(first.orbit.start);
  const auto kinds = map.system().largest_by_kind(std::span(pushed.y).first(map.system().size()));
  Dither dither;
  for (const std::uint32_t k : map.states()) {
    const Unknown what = map.meaning(k);
    const double size = kinds[what.kind()];
    if (what.variable <= Variable::Through)
      pushed.y[k] += push * dither() * (size > ErrorWeights::least_size ? size : 1);
  }
  return follow_oscillation(map, std::move(pushed), {}, guess);
}

}  // namespace galvo
