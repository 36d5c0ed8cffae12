#include "solver/integrate/gimbal_watch.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <utility>

#include "solver/integrate/step_matrix.hpp"

namespace galvo {
namespace {

using Complex = std::complex<double>;

// These are distances from a pole, in radians.
/// Steps are seldom longer than this, so from here on they are kept short of the pole.
constexpr double approach = 0.3;
/// The window, over the fourth root of the tolerance. Two runs then never share the error of a
/// passage, and the tightest stays clear of the next distance.
constexpr double window_factor = 0.1;
/// A run that comes this near has errors of about 1e-4 from rounding, whatever its tolerance.
constexpr double doubtful_distance = 2e-5;
/// Here the mass matrix is singular to within rounding.
constexpr double locked_distance = 1e-7;
/// A path that passes nearer than this goes through the pole, so its middle angle changes sign.
constexpr double through_pole = 1e-13;
/// A speed that would change by this share in a passage is not on a parabola.
constexpr double unsteady = 0.3;

double middle_angle(const Dae::Gimbal& gimbal, std::span<const double> y) {
  return gimbal.shares[1] * y[gimbal.middle] + gimbal.offset;
}

double distance_of(const Dae::Gimbal& gimbal, std::span<const double> y) {
  return std::remainder(middle_angle(gimbal, y), std::numbers::pi);
}

/// The first two derivatives of d exp(i a), where a is 0.
std::pair<Complex, Complex> tilting(double d, const std::array<double, 3>& speeds,
                                    const std::array<double, 3>& accelerations) {
  return {{speeds[1], d * speeds[0]},
          {accelerations[1] - d * speeds[0] * speeds[0],
           d * accelerations[0] + 2 * speeds[0] * speeds[1]}};
}

}  // namespace

GimbalWatch::GimbalWatch(System& system, double rtol, double stop_time)
    : system_(system),
      window_(window_factor * std::pow(rtol, 0.25)),
      stop_time_(stop_time),
      inside_(system.dae.gimbals.size()),
      regular_(inside_) {}

/// An impulse on the first angle then turns it far more than one on the middle angle turns that.
bool GimbalWatch::lacks_inertia(const Dae::Gimbal& gimbal, std::span<const double> y,
                                const EvaluationContext& context) {
  system_.equations.linearise(y.data(), context);
  StepMatrix matrix(system_);
  if (!matrix.factor(1e9 / stop_time_, {})) return true;
  const auto answer = [&](std::size_t angle) {
    std::vector<double> x(y.size());
    x[gimbal.speeds.at(angle)] = gimbal.shares.at(angle);
    matrix.solve(x.data());
    return std::abs(gimbal.shares.at(angle) * x[gimbal.speeds.at(angle)]);
  };
  const double distance = std::max(std::abs(distance_of(gimbal, y)), locked_distance);
  return !(answer(0) * distance * distance < 1e-2 * answer(1)) && answer(1) != 0;
}

void GimbalWatch::look(std::span<const double> y, const EvaluationContext& context) {
  time_to_pole_ = 0;
  for (std::size_t k = 0; k < inside_.size(); ++k) {
    const Dae::Gimbal& gimbal = system_.dae.gimbals[k];
    const double distance = distance_of(gimbal, y);
    const bool was_inside = inside_[k];
    inside_[k] = std::abs(distance) < window_;
    // With no speed for its first angle it has no passage, and the whole window is in doubt.
    if (inside_[k] && gimbal.speeds[0] == 0) {
      doubtful_ = &gimbal;
    } else if (inside_[k] && !was_inside) {
      regular_[k] = !lacks_inertia(gimbal, y, context);
      if (!regular_[k] && std::abs(distance) > doubtful_distance) entered_ = &gimbal;
    }
    if (std::abs(distance) < doubtful_distance && !regular_[k]) doubtful_ = &gimbal;
    const double time = -distance / (gimbal.shares[1] * y[gimbal.speeds[1]]);
    if (!inside_[k] && std::abs(distance) < approach && time > 0 && std::isfinite(time))
      time_to_pole_ = time_to_pole_ > 0 ? std::min(time_to_pole_, time) : time;
  }
}

const Dae::Gimbal* GimbalWatch::locked(std::span<const double> y) const {
  for (std::size_t k = 0; k < inside_.size(); ++k) {
    const Dae::Gimbal& gimbal = system_.dae.gimbals[k];
    if (!regular_[k] && std::abs(distance_of(gimbal, y)) < locked_distance) return &gimbal;
  }
  return nullptr;
}

double GimbalWatch::limit_step(double longest) const {
  if (time_to_pole_ == 0) return longest;
  return longest > 0 ? std::min(longest, time_to_pole_ / 3) : time_to_pole_ / 3;
}

double GimbalWatch::passage(std::span<const double> y, std::span<const double> rates) {
  entry_ = {std::exchange(entered_, nullptr)};
  if (entry_.gimbal == nullptr) return 0;
  const Dae::Gimbal& gimbal = *entry_.gimbal;
  const double d = entry_.distance = distance_of(gimbal, y);
  entry_.sense = std::cos(middle_angle(gimbal, y)) > 0 ? 1 : -1;
  for (std::size_t k = 0; k < 3; ++k) {
    entry_.speeds.at(k) = gimbal.shares.at(k) * y[gimbal.speeds.at(k)];
    entry_.accelerations.at(k) = gimbal.shares.at(k) * rates[gimbal.speeds.at(k)];
  }
  const auto [velocity, acceleration] = tilting(d, entry_.speeds, entry_.accelerations);
  // Until its tangent is just outside the window.
  const double nearest = -d * velocity.real() / std::norm(velocity);
  const double beyond = (1.2 * window_ * window_ - d * d) / std::norm(velocity);
  const double span = nearest + std::sqrt(nearest * nearest + beyond);
  if (!(span * std::abs(acceleration) < unsteady * std::abs(velocity))) return 0;
  inside_[entry_.gimbal - system_.dae.gimbals.data()] = false;
  return span;
}

/// Turns one of the angles further, and gives it this speed.
void GimbalWatch::move(std::size_t angle, double further, double speed,
                       std::vector<double>& y) const {
  const Dae::Gimbal& gimbal = *entry_.gimbal;
  y[gimbal.speeds.at(angle)] = speed / gimbal.shares.at(angle);
  const std::uint32_t node = gimbal.nodes.at(angle);
  for (const Dae::Gap& gap : system_.dae.gaps)
    y[gap.unknown] +=
        ((gap.a == node ? 1 : 0) - (gap.b == node ? 1 : 0)) * further / gimbal.shares.at(angle);
}

void GimbalWatch::bend(const EvaluationContext& context, std::vector<double>& y) {
  const auto& [gimbal, d, sense, speeds, accelerations] = entry_;
  const double t = context.elapsed;
  const auto [velocity, acceleration] = tilting(d, speeds, accelerations);
  const Complex tilt = d + t * (velocity + t / 2 * acceleration);
  const bool through = std::abs(tilt.imag()) < through_pole;
  const double distance = through ? tilt.real() : std::copysign(std::abs(tilt), d);
  const double first = through ? 0 : std::arg(tilt / d);
  const Complex rate = (velocity + t * acceleration) * std::polar(1.0, -first);
  const double first_speed = through ? 0 : rate.imag() / distance;
  const double sum_acceleration = accelerations[0] + sense * accelerations[2];
  const double sum_speed = speeds[0] + sense * speeds[2] + t * sum_acceleration;
  move(0, first - t * speeds[0], first_speed, y);
  move(1, distance - d - t * speeds[1], rate.real(), y);
  move(2, sense * (t * speeds[0] + t * t / 2 * sum_acceleration - first),
       sense * (sum_speed - first_speed), y);

  // A restart keeps the momenta, so they must be those of these speeds. The row of each is the
  // momentum less its formula.
  std::vector<double> excess(y.size());
  system_.equations.evaluate(y.data(), context, excess);
  for (const Stamp& stamp : system_.dae.equations.rate_stamps)
    excess[stamp.row.plus] = excess[stamp.row.minus] = 0;
  for (std::size_t k = 1; k < y.size(); ++k) {
    const Unknown& what = system_.dae.unknowns[k];
    if (what.variable == Variable::ThroughIntegral && has_position(what.domain)) y[k] -= excess[k];
  }
}

}  // namespace galvo
