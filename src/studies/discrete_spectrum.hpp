#pragma once

// The discrete Fourier transform of a run's samples, and the figures by which converters are
// judged.

#include <array>
#include <complex>
#include <span>
#include <vector>

#include "model/requests.hpp"

namespace galvo {

/// All in dB, but for the effective number of bits.
inline constexpr std::array<std::string_view, 5> figure_names = {"thd", "sndr", "snr", "enob",
                                                                 "sfdr"};

struct DiscreteSpectrum {
  double spacing = 0;  ///< Hz
  /// From the mean up to half the rate of the samples: A exp(i phi) of each term A cos(w t + phi),
  /// with t from the first sample. As in Xyce, the last is twice that.
  std::vector<std::complex<double>> lines;
  std::array<double, figure_names.size()> figures{};

  /// The nearest, or the last.
  [[nodiscard]] std::size_t line_at(double frequency) const;
};

/// @throws InputError unless there is such a window, and the count is a power of two.
void check_transform(const Transform& transform);

/// `samples` are evenly spaced over `duration`, without its end.
[[nodiscard]] DiscreteSpectrum discrete_spectrum(std::span<const double> samples, double duration,
                                                 const Transform& transform);

}  // namespace galvo
