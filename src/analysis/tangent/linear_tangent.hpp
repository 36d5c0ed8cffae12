// The derivatives of a frequency response and of poles, by the model's values.
//
// With A = df/dy + s E at the operating point, a response is C x where A x = b. A value moves it by
// C dx + dC x, where A dx = -dA x. dA takes in how the operating point itself moves.
#pragma once

#include <complex>

#include "analysis/linear/response.hpp"
#include "analysis/tangent/linear_slope.hpp"

namespace galvo {

class ResponseTangent {
 public:
  /// `response` is that of `network` under `options`, and must outlive this. @throws NoDerivative
  ResponseTangent(FrequencyResponse& response, const Network& network, const AcOptions& options,
                  const Neighbours& neighbours);

  /// The derivative of each response by each value. @throws NoDerivative at a pole.
  [[nodiscard]] std::vector<std::vector<std::complex<double>>> at(double frequency);
  [[nodiscard]] std::size_t directions() const { return count_; }

 private:
  struct Slopes {
    std::vector<LinearSlope> terms;
    std::vector<std::complex<double>> amplitudes;
  };

  FrequencyResponse& response_;
  std::size_t count_;
  std::vector<Slopes> drives_;
};

/// The derivative of each of these poles, which must stand clear of all others, by each value.
/// @throws NoDerivative
[[nodiscard]] std::vector<std::vector<std::complex<double>>> pole_slopes(
    const Network& network, std::span<const std::complex<double>> poles,
    const Neighbours& neighbours, const ProgressCallback& progress);

}  // namespace galvo
