#include "solver/periodic/shooting.hpp"

namespace galvo {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr int most_shots = 120;
/// M need be no better than this for the iteration, and the multipliers then have eight digits.
constexpr double monodromy_rtol = 1e-8;
/// A multiplier is on the unit circle to within this.
constexpr double on_unit_circle = 1e-6;
/// What is restored by less than this in a period is not. An oscillator's M is less exact, since
/// a lossless one keeps its energy only to within the error of a run.
constexpr double driven_resolution = 1e-12;
constexpr double autonomous_resolution = 1e-7;
/// A step is taken if the next that M calls for at its end is less than this share of it.
constexpr double most_miss = 0.7;
/// How many periods the first step of a nonlinear map stands for.
constexpr double first_periods = 1e3;
/// A sum that drifts for this many periods, and is never held, will not be.
constexpr double endless_periods = 1e12;
/// An oscillation has died away once its rates are this share of what they were.
constexpr double faded = 1e-4;
constexpr int most_period_corrections = 8;
/// How far an oscillator's period may move from its guess.
constexpr double most_octaves = 1;
/// A period that is out by this share is put right by one linear correction.
constexpr double closed_period = 1e-5;

double size_of(const VectorXd& x) { return x.size() == 0 ? 0 : x.cwiseAbs().maxCoeff(); }

/// A period from one start. All its vectors are of the states, scaled.
class Lap {
 public:
  /// It has no shot yet.
  Lap(PeriodMap& of, Orbit from) : map(of), orbit(std::move(from)) {}

  /// Takes the shot. An oscillator's period is corrected by the method of Gauss and Newton, on the
  /// distance from the start. @throws SolverError
  void run(double rtol) {
    for (int k = 0; k < (orbit.autonomous ? most_period_corrections : 1); ++k) {
      take(map.run(orbit.start, orbit.period, rtol));
      const VectorXd miss = gain(orbit.start, shot.end);
      const double ahead = std::clamp(lead(miss), -0.1, 0.1);
      orbit.period *= 1 - ahead;
      if (std::abs(ahead) * size(velocity) < std::max(0.1 * size(on_section(miss)), 1e-6)) return;
    }
  }

  void take(Shot taken) {
    shot = std::move(taken);
    orbit.scales = map.scales(shot.peaks);
    velocity = orbit.period * scaled(shot.rates);
  }

  [[nodiscard]] Index core() const {
    return static_cast<Index>(map.states().size() - map.followers());
  }
  [[nodiscard]] VectorXd scaled(std::span<const double> y) const {
    VectorXd x(map.states().size());
    for (Index k = 0; k < x.size(); ++k) x[k] = y[map.states()[k]] / orbit.scales[k];
    return x;
  }
  /// What the states gain between two instants.
  [[nodiscard]] VectorXd gain(const Instant& from, const Instant& to) const {
    VectorXd x(map.states().size());
    for (Index k = 0; k < x.size(); ++k) {
      const std::uint32_t state = map.states()[k];
      x[k] = map.unwound(k, to.y[state] - from.y[state]) / orbit.scales[k];
    }
    return x;
  }
  /// By which share of a period an oscillator's end is ahead, if it has moved by `x`.
  [[nodiscard]] double lead(const VectorXd& x) const {
    const double speed = velocity.head(core()).squaredNorm();
    return orbit.autonomous && speed > 0 ? velocity.head(core()).dot(x.head(core())) / speed : 0;
  }
  [[nodiscard]] VectorXd on_section(const VectorXd& x) const { return x - lead(x) * velocity; }
  [[nodiscard]] double size(const VectorXd& x) const { return size_of(x.head(core())); }

  PeriodMap& map;
  Orbit orbit;
  Shot shot;
  VectorXd velocity;  ///< At the end, in a period.
};

/// A lap with its derivative.
class Linearised : public Lap {
 public:
  /// `extra` directions follow those of the states. @throws SolverError, NoDerivative
  Linearised(PeriodMap& of, const Orbit& from, double rtol,
             const std::vector<Direction>& extra = {})
      : Lap(of, from),
        tangents_(map.system().dae, with_states(extra),
                  {orbit.period, extra.empty() ? std::max(rtol, monodromy_rtol) : rtol, HUGE_VAL,
                   finest_disturbance * orbit.period}),
        matrix(derivative(rtol)),
        monodromy(sectioned(), {map.followers(), map.loops(core()),
                                orbit.autonomous ? autonomous_resolution : driven_resolution}) {}

  [[nodiscard]] bool is_exact() const { return tangents_.is_exact(); }
  /// The end's derivative in a direction, in which the end's time has the derivative `shift`.
  [[nodiscard]] VectorXd column(std::size_t direction, double shift = 0) const {
    return scaled(tangents_.change(direction, shift));
  }

  /// The start, moved by `step`. What is no state comes from the end, as a guess.
  [[nodiscard]] Orbit moved(const VectorXd& step) const {
    Orbit next = orbit;
    next.start = shot.end;
    for (Index k = 0; k < step.size(); ++k) {
      const std::uint32_t state = map.states()[k];
      next.start.y[state] = orbit.start.y[state] + orbit.scales[k] * step[k];
    }
    const double ahead = lead(gain(orbit.start, shot.end) + matrix.lazyProduct(step));
    next.period *= 1 - std::clamp(ahead, -0.2, 0.2);
    return next;
  }

 private:
  [[nodiscard]] std::vector<Direction> with_states(const std::vector<Direction>& extra) const {
    std::vector<Direction> directions = map.directions(orbit.scales);
    directions.insert(directions.end(), extra.begin(), extra.end());
    return directions;
  }

  /// Takes the shot, which gives new scales.
  MatrixXd derivative(double rtol) {
    const std::vector<double> units = orbit.scales;
    take(map.run(orbit.start, orbit.period, rtol, &tangents_));
    MatrixXd result(velocity.size(), velocity.size());
    for (Index k = 0; k < result.cols(); ++k)
      result.col(k) = orbit.scales[k] / units[k] * column(k);
    return result;
  }

  [[nodiscard]] MatrixXd sectioned() const {
    MatrixXd result = matrix;
    for (Index k = 0; k < matrix.cols(); ++k) result.col(k) = on_section(matrix.col(k));
    return result;
  }

  TangentRun tangents_;

 public:
  const MatrixXd matrix;
  const Monodromy monodromy;
};

class Shooter {
 public:
  Shooter(PeriodMap& map, double rtol)
      : map_(map), rtol_(rtol), periods_(map.is_affine() ? HUGE_VAL : first_periods) {}

  Shooting run(const Orbit& guess) {
    const auto first = guess.autonomous ? lap(guess) : std::optional(Lap(map_, guess));
    if (first) at_ = linearise(first->orbit);
    if (!at_) return {.orbit = guess};
    const double first_speed = speed();
    for (int shots = 0; shots < most_shots && at_; ++shots) {
      gain_ = at_->on_section(at_->gain(at_->orbit.start, at_->shot.end));
      drift_ = at_->monodromy.drift(gain_);
      if (guess.autonomous && speed() <= faded * first_speed) return result(Shooting::End::Fades);
      // With no length, any period would close.
      if (std::abs(std::log2(at_->orbit.period / guess.period)) > most_octaves) break;
      const VectorXd newton = at_->monodromy.step(gain_);
      if (has_converged(at_->size(newton))) return found(newton);
      if (drifts() && periods_ > endless_periods) return result(Shooting::End::Drifts);
      iterate();
    }
    return at_ ? result(Shooting::End::Lost) : Shooting{.orbit = guess};
  }

 private:
  /// These are empty if no run can start there.
  [[nodiscard]] std::optional<Lap> lap(const Orbit& from) const {
    try {
      Lap own(map_, from);
      own.run(rtol_);
      return own;
    } catch (const SolverError&) {
      return std::nullopt;
    }
  }
  [[nodiscard]] std::unique_ptr<Linearised> linearise(const Orbit& from) const {
    try {
      return std::make_unique<Linearised>(map_, from, rtol_);
    } catch (const SolverError&) {
      return nullptr;
    } catch (const NoDerivative&) {
      return nullptr;
    }
  }

  /// In the scales of the first shot.
  [[nodiscard]] double speed() {
    if (first_scales_.empty()) first_scales_ = at_->orbit.scales;
    VectorXd velocity = at_->velocity;
    for (Index k = 0; k < velocity.size(); ++k)
      velocity[k] *= at_->orbit.scales[k] / first_scales_[k];
    return at_->size(velocity);
  }

  [[nodiscard]] double noise() const { return std::max(10 * rtol_, 1e-12); }
  [[nodiscard]] bool drifts() const {
    return size_of(drift_) > (at_->orbit.autonomous ? autonomous_resolution : 10 * noise());
  }

  /// A slow mode magnifies the error of a run, so Newton's steps may stop falling above the goal.
  bool has_converged(double step) {
    const bool stalls = step > std::exchange(last_step_, step) / 2 && at_->size(gain_) < noise();
    const auto is_kept = [&](const Relay& each) {
      const auto& modes = at_->orbit.start.modes;
      return !modes.empty() && modes[each.mode] == at_->shot.end.modes[each.mode];
    };
    const double ahead = at_->lead(at_->gain(at_->orbit.start, at_->shot.end));
    return (step < 10 * noise() || stalls) && !drifts() && std::abs(ahead) < closed_period &&
           std::ranges::all_of(map_.system().dae.relays, is_kept);
  }

  /// With longer steps, the iteration would go to a fixed point that the motion leaves.
  [[nodiscard]] double most_periods() const {
    double most = HUGE_VAL;
    for (const std::complex<double> each : at_->monodromy.multipliers()) {
      if (!map_.is_affine() && each.imag() == 0 && each.real() > 1 + on_unit_circle)
        most = std::min(most, 0.5 / (each.real() - 1));
    }
    return most;
  }

  /// A step of more periods than this is much the same as Newton's.
  [[nodiscard]] double slowest_mode() const {
    double slowest = drifts() ? HUGE_VAL : 1;
    for (const std::complex<double> each : at_->monodromy.multipliers())
      slowest = std::max(slowest, 1 / std::abs(each - 1.0));
    return slowest;
  }

  [[nodiscard]] VectorXd step_for(const VectorXd& gain, double periods) const {
    VectorXd step = at_->monodromy.step(gain, periods);
    if (drifts()) step.head(drift_.size()) += periods * at_->monodromy.drift(gain);
    return step;
  }

  void iterate() {
    const double periods = std::min(periods_, most_periods());
    if (periods < 1) {
      Orbit next = at_->orbit;
      next.start = at_->shot.end;
      periods_ = 4;
      at_ = linearise(next);
      return;
    }
    const VectorXd step = step_for(gain_, periods);
    Orbit next = at_->moved(step);
    double miss = map_.is_affine() && !next.autonomous ? 0 : HUGE_VAL;
    if (const auto trial = miss == 0 ? std::nullopt : lap(next)) {
      next = trial->orbit;
      const VectorXd surprise =
          at_->on_section(at_->gain(next.start, trial->shot.end)) - step / periods;
      const bool only_noise = map_.is_affine() || at_->size(surprise) < noise();
      miss = only_noise ? 0 : at_->size(step_for(surprise, periods)) / at_->size(step);
    }
    if (auto there = miss < most_miss ? linearise(next) : nullptr) {
      periods_ = periods * (miss < 0.1 ? 100 : 4);
      at_ = std::move(there);
    } else {
      periods_ = std::min(periods, slowest_mode()) / 4;
      last_step_ = HUGE_VAL;
    }
  }

  [[nodiscard]] std::uint32_t largest_in(const VectorXd& x) const {
    if (x.size() == 0) return 0;
    Index place = 0;
    x.cwiseAbs().maxCoeff(&place);
    return map_.states()[place];
  }

  [[nodiscard]] Shooting result(Shooting::End end) const {
    return {end, at_->orbit,
            largest_in(end == Shooting::End::Drifts ? drift_ : gain_.head(drift_.size()).eval())};
  }

  [[nodiscard]] Shooting found(const VectorXd& newton) const {
    Orbit orbit = at_->moved(newton);
    const Monodromy& monodromy = at_->monodromy;
    orbit.multipliers = monodromy.multipliers();
    orbit.error = at_->size(newton);
    const MatrixXd& neutral = monodromy.neutral();
    if (static_cast<std::size_t>(neutral.cols()) > map_.loops(neutral.rows()))
      orbit.unrestored = largest_in(neutral.rowwise().norm());
    return {Shooting::End::Found, std::move(orbit)};
  }

  PeriodMap& map_;
  double rtol_;
  double periods_;  // that the next step stands for
  std::unique_ptr<Linearised> at_;
  VectorXd gain_;
  VectorXd drift_;
  double last_step_ = HUGE_VAL;
  std::vector<double> first_scales_;
};

}  // namespace

bool Orbit::is_unstable() const {
  return !multipliers.empty() && std::abs(multipliers.front()) > 1 + on_unit_circle;
}

Shooting shoot(PeriodMap& map, const Orbit& guess, double rtol) {
  return Shooter(map, rtol).run(guess);
}

/// The start moves as the initial values do, which keeps the sums round loops, and then by the
/// Newton step for what a period adds to that.
std::vector<OrbitSlope> orbit_slopes(PeriodMap& map, const Orbit& orbit, double rtol,
                                     std::span<DaeSlope* const> slopes,
                                     std::span<const double> periods) {
  const std::size_t states = map.states().size();
  if (orbit.unrestored != 0 ||
      map.loops(states) - map.loops(states - map.followers()) < map.followers())
    throw NoDerivative{};
  std::vector<Direction> directions;
  directions.reserve(slopes.size());
  for (DaeSlope* const slope : slopes) directions.push_back({slope, {}, slope->start});
  const Linearised at(map, orbit, rtol, directions);
  if (!at.is_exact()) throw NoDerivative{};
  std::vector<OrbitSlope> result;
  for (std::size_t j = 0; j < slopes.size(); ++j) {
    OrbitSlope& slope = result.emplace_back(slopes[j]->start, orbit.autonomous ? 0 : periods[j]);
    const VectorXd gain = at.column(states + j, slope.period) - at.scaled(slope.start);
    const VectorXd step = at.monodromy.step(at.on_section(gain));
    slope.period -= orbit.period * at.lead(gain + at.matrix.lazyProduct(step));
    for (Index k = 0; k < step.size(); ++k)
      slope.start[map.states()[k]] += at.orbit.scales[k] * step[k];
  }
  return result;
}

}  // namespace galvo
