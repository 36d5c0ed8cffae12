#pragma once

#include "analysis/tangent/linear_tangent.hpp"
#include "studies/measure_slopes.hpp"

namespace galvo {

/// A slope by frequency is that of the polynomial that follows a function this far to each side.
constexpr double slope_band = 1e-3;

/// The tangent of a smooth function of frequency, which `track` follows.
class SpectralTangent : public SignalTangent {
 public:
  SpectralTangent(const PiecewisePolynomial& track, std::size_t directions)
      : track_(track), directions_(directions) {}

  [[nodiscard]] std::vector<Side> sides(double place, bool with_rates) final;
  [[nodiscard]] std::vector<double> integral(const Dual& from, const Dual& to,
                                             const Integrand& integrand) final;
  [[nodiscard]] std::size_t directions() const final { return directions_; }

  /// The slopes of a reading of the track; empty if it has none.
  [[nodiscard]] std::vector<double> slopes(const Call& call, const Window& window,
                                           const Reading& reading);

 protected:
  using Change = std::function<std::vector<double>(double)>;

  /// In each direction.
  [[nodiscard]] virtual std::vector<double> change(double frequency) = 0;
  /// About the band, in Hz, over which the function bends there.
  [[nodiscard]] virtual double width(double frequency) = 0;
  /// By frequency, from the changes just to each side.
  [[nodiscard]] std::vector<double> rate_of(const Change& changes, double frequency);

  const PiecewisePolynomial& track_;

 private:
  std::size_t directions_;
};

/// That of the part of a frequency response that a call reads.
class FrequencyTangent final : public SpectralTangent {
 public:
  FrequencyTangent(FrequencyResponse& response, ResponseTangent& tangent, const Call& call,
                   const PiecewisePolynomial& track)
      : SpectralTangent(track, tangent.directions()),
        response_(response),
        tangent_(tangent),
        call_(call) {}

 private:
  [[nodiscard]] std::vector<double> change(double frequency) override;
  [[nodiscard]] double width(double frequency) override;
  [[nodiscard]] std::vector<double> change_in(AcColumn view, double frequency);

  FrequencyResponse& response_;
  ResponseTangent& tangent_;
  const Call& call_;
};

/// The slopes of a margin or of the crossover, where the loop's gain crosses at this frequency.
/// @throws NoDerivative
[[nodiscard]] std::vector<double> margin_slopes(const Call& call, double frequency,
                                                FrequencyResponse& response,
                                                ResponseTangent& tangent);

}  // namespace galvo
