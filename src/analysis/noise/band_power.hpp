#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace galvo {

/// The integrals of some power densities over frequency.
struct BandPower {
  std::vector<double> terms;
  bool finite = true;
  std::string problem;  ///< Why it is not finite, or else why it is in doubt.

  /// The rule that gave them, which serves for their derivatives too. It is the sum of each
  /// density at some frequencies, times a width.
  struct Node {
    double frequency = 0;
    double width = 0;
    std::vector<double> shares;  ///< Of that, for each density; empty if each has all of it.
  };
  std::vector<Node> rule;

  /// The root of their sum.
  [[nodiscard]] double rms() const;
};

/// By Gauss and Kronrod's rule between the `breaks`, halving the worst piece until the sum has
/// seven digits. Past an open end, each density must follow a power of the frequency, which is
/// integrated to 0 Hz or to infinity in closed form. With `ripples`, as a delay makes, it need do
/// so only on average.
[[nodiscard]] BandPower integrate_band(const std::function<std::vector<double>(double)>& densities,
                                       std::span<const double> breaks, bool open_below,
                                       bool open_above, bool ripples);

/// The root of a sum of powers, which rounding may have left a little below zero.
[[nodiscard]] double root_of_sum(std::span<const double> powers);

}  // namespace galvo
