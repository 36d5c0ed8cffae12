#include "solver/integrate/delay_history.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace galvo {
namespace {

constexpr std::size_t nodes = Delay::degree + 1;

/// The share of an unknown's allowed error that the fit may add each time that it is delayed.
constexpr double fit_share = 0.1;

/// A past is its value at the start once the two differ by no more than this share.
constexpr double same_start = 1e-14;

/// The extrema of a Chebyshev polynomial, rising from -1 to 1. An interpolant through them keeps
/// both ends.
const std::array<double, nodes>& lobatto_points() {
  static const auto points = [] {
    std::array<double, nodes> x{};
    for (std::size_t k = 0; k < nodes; ++k)
      x[k] = -std::cos(std::numbers::pi * static_cast<double>(k) / Delay::degree);
    return x;
  }();
  return points;
}

/// Turns the values at those points into the coefficients of powers (Bjorck and Pereyra,
/// Mathematics of Computation 24, 1970).
void to_powers(std::array<double, nodes>& c) {
  const auto& x = lobatto_points();
  for (std::size_t order = 1; order < nodes; ++order) {
    for (std::size_t k = nodes - 1; k >= order; --k)
      c[k] = (c[k] - c[k - 1]) / (x[k] - x[k - order]);
  }
  for (std::size_t order = nodes - 1; order-- > 0;) {
    for (std::size_t k = order; k + 1 < nodes; ++k) c[k] -= x[order] * c[k + 1];
  }
}

}  // namespace

DelayHistory::DelayHistory(const Dae& dae, std::span<const double> y, bool from_rest,
                           std::span<double> modes)
    : paths_(dae.delays.size()) {
  for (const Delay& delay : dae.delays) {
    Line& line = lines_.emplace_back(Line{.delay = &delay,
                                          .follows_start = from_rest && !delay.before,
                                          .known_until = delay.time,
                                          .to = delay.time});
    line.hold(from_rest ? delay.before.value_or(y[delay.argument]) : y[delay.argument], modes);
    arguments_.push_back(delay.argument);
  }
}

void DelayHistory::Line::hold(double value, std::span<double> modes) {
  modes[delay->mode + Delay::Running] = 1;
  modes[delay->mode + Delay::Coefficients] = value;
}

bool DelayHistory::follows_start() const {
  return std::ranges::any_of(lines_, &Line::follows_start);
}

std::uint32_t DelayHistory::follow_start(std::span<const double> y, std::span<double> modes) {
  std::uint32_t changed = 0;
  for (Line& line : lines_) {
    const double value = y[line.delay->argument];
    const double past = modes[line.delay->mode + Delay::Coefficients];
    if (!line.follows_start || std::abs(value - past) <= same_start * std::abs(value)) continue;
    line.hold(value, modes);
    changed = line.delay->argument;
  }
  return changed;
}

void DelayHistory::record(Stepper& stepper, DoubleDouble origin, double from, double to) {
  if (lines_.empty() || !(to > from)) return;
  stepper.trace(arguments_, paths_);
  for (std::size_t k = 0; k < lines_.size(); ++k) {
    Line& line = lines_[k];
    paths_[k].centre -= from;
    line.pieces.push_back({origin + from + line.delay->time, to - from, paths_[k]});
    line.known_until = origin + to + line.delay->time;
  }
}

DoubleDouble DelayHistory::next() const {
  DoubleDouble first = HUGE_VAL;
  for (const Line& line : lines_) first = std::min(first, line.to);
  return first;
}

DoubleDouble DelayHistory::Line::end_of(std::size_t count) const {
  return count < pieces.size() ? pieces[count].start : known_until;
}

/// Over the first `count` pieces.
DelayHistory::Coefficients DelayHistory::Line::interpolate(std::size_t count) const {
  const auto span = static_cast<double>(end_of(count) - from);
  Coefficients values{};
  std::size_t k = 0;
  for (std::size_t node = 0; node < nodes; ++node) {
    const DoubleDouble time = from + span * (1 + lobatto_points()[node]) / 2;
    while (k + 1 < count && pieces[k + 1].start <= time) ++k;
    const Piece& piece = pieces[k];
    values[node] =
        piece.path(std::clamp(static_cast<double>(time - piece.start), 0.0, piece.length));
  }
  to_powers(values);
  return values;
}

bool DelayHistory::Line::fits(const Coefficients& polynomial, std::size_t count,
                              double tolerance) const {
  const auto half = static_cast<double>(end_of(count) - from) / 2;
  const StepPolynomial fit{polynomial, Delay::degree, half, half};
  for (std::size_t k = 0; k < count; ++k) {
    const Piece& piece = pieces[k];
    const auto offset = static_cast<double>(piece.start - from);
    for (const double x : lobatto_points()) {
      const double time = std::max(piece.length * (1 + x) / 2, -offset);
      if (!(std::abs(fit(offset + time) - piece.path(std::min(time, piece.length))) <= tolerance))
        return false;
    }
  }
  return true;
}

/// The number of pieces is doubled until they no longer fit, and is then found by bisection. One
/// piece always fits, since its degree is no higher.
void DelayHistory::Line::refit(DoubleDouble time, double slack, double tolerance,
                               std::span<double> modes) {
  while (pieces.size() > 1 && end_of(1) <= time + slack) pieces.pop_front();
  from = time;
  std::size_t fitting = 1;
  std::size_t failing = pieces.size() + 1;
  while (failing - fitting > 1) {
    const std::size_t count =
        failing > pieces.size() ? std::min(2 * fitting, pieces.size()) : (fitting + failing) / 2;
    (fits(interpolate(count), count, tolerance) ? fitting : failing) = count;
  }
  to = std::max(end_of(fitting), time + 2 * slack);
  std::ranges::copy(interpolate(fitting), modes.begin() + delay->mode + Delay::Coefficients);
}

void DelayHistory::advance_to(DoubleDouble time, double slack, const ErrorWeights& error_weights,
                              std::span<double> modes) {
  for (Line& line : lines_) {
    const Delay& delay = *line.delay;
    if (line.to <= time + slack && !line.pieces.empty()) {
      const std::uint32_t k = delay.argument;
      const double allowed = std::min(error_weights.allowed()[k],
                                      error_weights.algebraic_rtol() * error_weights.peaks()[k]);
      line.refit(time, slack, fit_share * allowed + error_weights.rounding(k), modes);
    }
    const double scale = 2 / static_cast<double>(line.to - line.from);
    modes[delay.mode + Delay::Scale] = scale;
    modes[delay.mode + Delay::Shift] = scale * static_cast<double>(time - line.from) - 1;
  }
}

}  // namespace galvo
