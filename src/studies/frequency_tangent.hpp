#pragma once

#include "analysis/tangent/linear_tangent.hpp"
#include "studies/measure_slopes.hpp"

namespace galvo {

/// The tangent of the part of a frequency response that a call reads.
class FrequencyTangent final : public SignalTangent {
 public:
  /// `track` is that part of the response.
  FrequencyTangent(FrequencyResponse& response, ResponseTangent& tangent, const Call& call,
                   const PiecewisePolynomial& track)
      : response_(response), tangent_(tangent), call_(call), track_(track) {}

  [[nodiscard]] std::vector<Side> sides(double place, bool with_rates) override;
  [[nodiscard]] std::vector<double> integral(const Dual& from, const Dual& to,
                                             const Integrand& integrand) override;
  [[nodiscard]] std::size_t directions() const override { return tangent_.directions(); }

 private:
  [[nodiscard]] FrequencyPoint point_at(double frequency);
  [[nodiscard]] std::vector<double> change(AcColumn view, double frequency);
  [[nodiscard]] std::vector<double> change_rate(AcColumn view, double frequency);

  FrequencyResponse& response_;
  ResponseTangent& tangent_;
  const Call& call_;
  const PiecewisePolynomial& track_;
};

}  // namespace galvo
