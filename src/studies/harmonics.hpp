#pragma once

#include <complex>

#include "studies/measure_slopes.hpp"

namespace galvo {

[[nodiscard]] constexpr bool reads_harmonics(MeasureKind kind) {
  return kind == MeasureKind::Harmonic || kind == MeasureKind::HarmonicPhase ||
         kind == MeasureKind::Thd;
}

/// The times that a Fourier series rests on.
struct Fundamental {
  Dual period;
  Dual repeat;  ///< A whole number of those, after which the whole signal repeats.
};

/// A call of `harmonic`, `harmonic_phase` or `thd`, on the repeats that end where the window does:
/// as many as fit if the call gives the window's start, and otherwise the last. That one is in
/// doubt if the one before it gives another value. With a `tangent`, the reading has its slopes.
/// @throws NoDerivative
[[nodiscard]] Reading read_harmonics(const Call& call, const Window& window,
                                     const Fundamental& fundamental,
                                     WindowTangent* tangent = nullptr);

/// The first `count` over the whole window, as `ProbeSpectrum` has them.
[[nodiscard]] std::vector<std::complex<double>> harmonics_of(const Window& window, double period,
                                                             int count);

}  // namespace galvo
