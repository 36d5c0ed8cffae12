#include "solver/steady/relaxation.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <numbers>
#include <set>
#include <utility>

#include "solver/integrate/integrator.hpp"

namespace galvo {
namespace {

/// Enough to go from femtoseconds to minutes, unless the motion rings.
constexpr std::size_t rough_steps = 400;
/// In steps. It is prime, so that the samples do not keep time with a swing.
constexpr std::size_t sample_spacing = 61;

/// Whether a constraint holds on rates alone, with factors that vary, as behind modulated
/// transformers. What it conserves is not linear, so only the true motion keeps it.
bool has_modulated_constraint(System& system, const Equilibrium& state) {
  if (system.linear || !system.dae.linkage.empty()) return false;
  const Integrator start(system, {.stop_time = 1, .rtol = 1e-7, .held = true, .modes = state.modes},
                         state.y, system.dae.start_impulses);
  const auto& indices = system.topologies.current().indices;
  return std::ranges::any_of(system.nonlinear_unknowns, [&](std::uint32_t k) {
    return k < indices.size() && indices[k] > 1 &&
           system.dae.unknowns[k].role == Unknown::Role::Variable;
  });
}

/// The unknowns that a constraint may tie together, so that their means are no pose.
std::vector<std::uint32_t> pose_of(const Dae& dae, bool modulated) {
  std::set<std::uint32_t> pose;
  for (const auto& gap : dae.gaps) {
    if (dae.posed || modulated) pose.insert(gap.unknown);
  }
  for (std::uint32_t k = 1; modulated && k < dae.size(); ++k) {
    const Unknown& what = dae.unknowns[k];
    const bool content = what.role == Unknown::Role::Variable && !has_position(what.domain) &&
                         what.variable >= Variable::AcrossIntegral;
    if (content || what.role == Unknown::Role::Integral) pose.insert(k);
  }
  return {pose.begin(), pose.end()};
}

/// Watches a motion between times that double, to tell when it has ended or never will.
class Motion {
 public:
  Motion(const System& system, std::span<const double> y, bool modulated)
      : system_(system),
        stored_(system.stored()),
        sizes_(y.size()),
        reach_(y.size()),
        sum_(y.size()),
        mark_(y.begin(), y.end()),
        earlier_mark_(mark_),
        pose_(pose_of(system.dae, modulated)) {}

  /// Takes in the next state. True once nothing has moved for half of a long time.
  bool has_ended(std::span<const double> y, double time) {
    add_to_mean(y, time);
    if (++steps_ % sample_spacing == 0) samples_.emplace_back(y.begin(), y.end());
    for (std::size_t k = 1; k < y.size(); ++k) {
      sizes_[k] = std::max(sizes_[k], std::abs(y[k]));
      reach_[k] = std::max(reach_[k], std::abs(y[k] - mark_[k]));
    }
    if (!pose_.empty() && !mean_.empty()) keep_if_nearest(y);
    if (time < 2 * marked_at_) return false;
    const auto kinds = system_.largest_by_kind(sizes_);
    bool still = time > 100;
    for (std::size_t k = 1; k < y.size(); ++k) {
      still = still && (!stored_[k] ||
                        reach_[k] <= 1e-6 * std::max(sizes_[k],
                                                     1e-3 * kinds[system_.dae.unknowns[k].kind()]));
    }
    earlier_mark_ = std::exchange(mark_, {y.begin(), y.end()});
    mean_ = std::exchange(sum_, std::vector<double>(y.size()));
    for (std::size_t k = 1; k < y.size(); ++k) mean_[k] = weight_ > 0 ? mean_[k] / weight_ : y[k];
    weight_ = 0;
    marked_at_ = time;
    std::ranges::fill(reach_, 0);
    return still;
  }

  /// The mean over the last whole interval. A mechanism's mean pose may break a constraint or move
  /// its centre of mass, so it gets the nearest that it has had.
  [[nodiscard]] std::vector<double> mean() const {
    std::vector<double> result = mean_;
    for (const std::uint32_t k : pose_) {
      if (!nearest_.empty()) result[k] = nearest_[k];
    }
    return result;
  }

  /// Takes in the modes after a break.
  void note_modes(std::span<const double> before, std::span<const double> now) {
    const Dae& dae = system_.dae;
    for (const Switch& each : dae.switches) {
      const auto owns = [&](const Combination& row) {
        const Unknown& current = dae.unknowns[row.front().plus];
        return current.of == Unknown::Of::Part &&
               current.subject == dae.unknowns[each.argument].subject;
      };
      if (before[each.mode] != now[each.mode] &&
          std::ranges::any_of(dae.switched_resistances, owns))
        switchings_[each.argument].push_back(time_);
    }
  }

  /// The condition of a switch that has been worked many times, and lately too, or 0.
  [[nodiscard]] std::size_t switching() const {
    for (const auto& [condition, times] : switchings_) {
      if (times.size() > 20 && times.back() > 0.9 * time_) return condition;
    }
    return 0;
  }

  [[nodiscard]] const std::vector<double>& sizes() const { return sizes_; }

  [[nodiscard]] std::vector<std::vector<double>> later_samples() const {
    return {samples_.begin() + std::ssize(samples_) / 2, samples_.end()};
  }

  /// An angle that a law reads, and that has lately gone round several times, or 0.
  [[nodiscard]] std::size_t turning() const {
    for (const std::size_t k : system_.nonlinear_unknowns) {
      const Unknown& what = system_.dae.unknowns[k];
      const bool angle = is_angle(what.domain) && what.variable == Variable::AcrossIntegral;
      if (angle && std::abs(mark_[k] - earlier_mark_[k]) > 20) return k;
    }
    return 0;
  }

 private:
  /// The trapezoidal rule under a window that falls smoothly to zero at both ends of the interval,
  /// so that the mean of a swing does not depend on where the interval cuts it.
  void add_to_mean(std::span<const double> y, double time) {
    const double place = ((time_ + time) / 2 - marked_at_) / marked_at_;
    if (place < 1) {
      const double weight = std::pow(std::sin(std::numbers::pi * place), 4) * (time - time_);
      for (std::size_t k = 1; k < y.size(); ++k) sum_[k] += weight * (last_[k] + y[k]) / 2;
      weight_ += weight;
    }
    last_.assign(y.begin(), y.end());
    time_ = time;
  }

  void keep_if_nearest(std::span<const double> y) {
    const auto distance = [&](std::span<const double> pose) {
      double sum = 0;
      for (const std::uint32_t k : pose_) sum += std::pow(pose[k] - mean_[k], 2);
      return sum;
    };
    if (nearest_.empty() || distance(y) < distance(nearest_)) nearest_.assign(y.begin(), y.end());
  }

  const System& system_;
  std::vector<bool> stored_;
  std::vector<double> sizes_;
  std::vector<double> reach_;  // from the mark
  std::vector<double> sum_;
  std::vector<double> mean_;
  std::vector<double> nearest_;
  std::vector<double> mark_;
  std::vector<double> earlier_mark_;
  std::vector<std::uint32_t> pose_;
  std::vector<double> last_;
  std::map<std::uint32_t, std::vector<double>> switchings_;
  std::vector<std::vector<double>> samples_;
  std::size_t steps_ = 0;
  double weight_ = 0;
  double time_ = 0;
  double marked_at_ = 0;
};

/// False if the motion still goes on after `steps`.
bool follow(System& system, Equilibrium& state, Motion& motion, std::span<const Load> impulses,
            std::size_t steps, double rtol, const ProgressCallback& progress) {
  double spent = 0;
  // Where friction stops a body depends on every swing before, so their errors must not add up.
  const bool sticks =
      std::ranges::count(system.dae.limits, LimitKind::Friction, &Complementarity::kind) > 0;
  // Nothing is known of the time scale, so the runs grow from a microsecond to decades.
  for (int round = 0; round < 6; ++round) {
    Integrator run(system,
                   {.stop_time = 1e-6 * std::pow(1e3, round),
                    .rtol = sticks ? std::min(rtol, 1e-8) : rtol,
                    .held = true,
                    .modes = state.modes,
                    .scheme = sticks ? best_scheme(system) : Scheme::Bdf},
                   state.y, std::exchange(impulses, {}));
    while (!run.finished()) {
      run.step();
      if (run.at_break()) run.cross();
      state.y.assign(run.state().begin(), run.state().end());
      motion.note_modes(state.modes, run.modes());
      state.modes = run.modes();
      if (progress && !progress({})) throw Cancelled();
      if (run.time() > 0 && motion.has_ended(state.y, spent + run.time())) return true;
      if (--steps == 0) return false;
    }
    spent += run.time();
  }
  return true;
}

}  // namespace

void stop_slow_motion(const Dae& dae, const Relaxation& way, double share, std::span<double> y) {
  for (std::size_t k = 1; k < y.size(); ++k) {
    const Unknown& what = dae.unknowns[k];
    const bool speed = has_position(what.domain) && (what.variable == Variable::Across ||
                                                     what.variable == Variable::ThroughIntegral);
    if (speed && std::abs(y[k]) < share * way.peaks[what.kind()]) y[k] = 0;
  }
}

Relaxation relax(System& system, Equilibrium& state, Care care, const ProgressCallback& progress) {
  const bool rough = care == Care::Rough;
  const std::size_t steps =
      rough ? rough_steps : std::clamp<std::size_t>(20'000'000 / system.size(), 2'000, 40'000);
  const double rtol = rough ? 1e-3 : 1e-7;
  Relaxation way;
  const bool modulated = has_modulated_constraint(system, state);
  for (int round = 0; round < (rough ? 1 : modulated ? 8 : 4); ++round) {
    const Equilibrium before = state;
    Motion motion(system, state.y, modulated);
    const auto impulses = round == 0 ? system.dae.start_impulses : std::span<const Load>();
    const bool ended = follow(system, state, motion, impulses, round == 0 ? steps : steps / 8,
                              modulated ? 1e-11 : rtol, progress);
    if (round == 0) way.peaks = system.largest_by_kind(motion.sizes());
    way.ended = ended && round == 0;
    if (ended) break;
    if (round == 0) way.switching = motion.switching();
    if (const std::size_t angle = motion.turning()) {
      // After a restart the motion is not the model's own, so the search goes on from the last
      // mean.
      if (round == 0) return {.turning = angle};
      state = before;
      break;
    }
    const std::vector<double> last = std::exchange(state.y, motion.mean());
    if (round > 0) continue;
    std::ranges::transform(last, state.y, std::back_inserter(way.swing), std::minus());
    way.samples = motion.later_samples();
  }
  // A constraint's slope in the pose grows with the speeds, and a long step would magnify what is
  // left of them.
  if (modulated || !system.dae.linkage.empty()) stop_slow_motion(system.dae, way, 1e-2, state.y);
  return way;
}

}  // namespace galvo
