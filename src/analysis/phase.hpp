#pragma once

#include <complex>
#include <functional>
#include <optional>
#include <vector>

namespace galvo {

/// Several responses at one frequency.
struct FrequencyPoint {
  double frequency = 0;  ///< Hz
  std::vector<std::complex<double>> values;
  /// The derivative of the logarithm of each by s. Its real part is the negative of the group
  /// delay.
  std::vector<std::complex<double>> slopes;
};

/// How far, in radians, each response's phase turns between two frequencies. Where the slopes do
/// not account for the turn, it asks `sample` for frequencies between, so a short list of
/// frequencies gets the phases that a dense sweep would. `sample` gives nothing at a pole.
[[nodiscard]] std::vector<double> phase_turns(
    const FrequencyPoint& from, const FrequencyPoint& to,
    const std::function<std::optional<FrequencyPoint>(double)>& sample);

}  // namespace galvo
