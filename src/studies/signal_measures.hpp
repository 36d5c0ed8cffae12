#pragma once

#include "analysis/piecewise_polynomial.hpp"
#include "studies/call.hpp"

namespace galvo {

/// A track between two places.
struct Window {
  const PiecewisePolynomial& track;
  double from = 0;
  double to = 0;
  std::optional<double> before;  ///< The value just before the track begins, if that is known.

  void for_each_arc(const std::function<void(const PiecewisePolynomial::Arc&)>& visit) const {
    track.for_each_arc(from, to, visit);
  }
};

struct Extreme {
  double place = 0;
  double value = 0;
  bool rough = false;  ///< Whether it touches a jump or a singularity.
};

/// Of equal extremes, the first is given.
struct Survey {
  double first = 0;
  double last = 0;
  Extreme least;
  Extreme most;

  [[nodiscard]] double peak() const { return std::max(-least.value, most.value); }
};

[[nodiscard]] Survey survey(const Window& window);

/// An impulse at the window's start counts and one at its end does not, so that each of a periodic
/// train counts once.
[[nodiscard]] std::span<const PiecewisePolynomial::Impulse> impulses_in(const Window& window);

/// Whether it measures the response to a step.
[[nodiscard]] constexpr bool reads_step(MeasureKind kind) {
  return kind == MeasureKind::Overshoot || kind == MeasureKind::Rise ||
         kind == MeasureKind::Settling;
}

/// Any call that reads a waveform or a response. `all` is the survey of the window.
[[nodiscard]] Reading read_measure(const Call& call, const Window& window, const Survey& all);

}  // namespace galvo
