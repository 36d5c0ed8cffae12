#pragma once

#include <span>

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

 private:
  Dae dae_;
  System system_;
  SmallSignal model_;
};

}  // namespace galvo
