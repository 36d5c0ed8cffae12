#pragma once

#include <span>

#include "analysis/tangent/linear_slope.hpp"
#include "solver/linear/small_signal.hpp"

namespace galvo {

/// How one output of a linearised DAE responds to many inputs, at one solution a frequency.
///
/// With A = df/dy + s E, the output c responds to an input b by c' A^-1 b, which is b' (A')^-1 c.
/// So the transposed equations are driven by the output, and read at the inputs (R. Rohrer and
/// others, 1971).
class Adjoint {
 public:
  /// `system` and `outputs` must be linearised. The output is counted from 0, and each input is the
  /// rows on whose right side it stands.
  Adjoint(const System& system, const MapRun& outputs, std::size_t output,
          std::span<const Combination> inputs);

  /// The response to each input, from 1. Empty if `s` is a pole.
  [[nodiscard]] std::optional<SmallSignal::Response> at(std::complex<double> s) {
    return model_.at(s, false);
  }

  /// The derivatives of the transposed terms, from those of the system and its outputs.
  [[nodiscard]] LinearSlope transposed_slope(const LinearSlope& slope) const;
  /// The responses, and then their derivatives in each such direction. @throws NoDerivative at a
  /// pole.
  [[nodiscard]] std::vector<std::vector<std::complex<double>>> with_slopes(
      std::complex<double> s, std::span<const LinearSlope> slopes);

 private:
  std::size_t output_;
  Dae dae_;
  System system_;
  SmallSignal model_;
};

}  // namespace galvo
