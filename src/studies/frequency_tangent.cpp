#include "studies/frequency_tangent.hpp"

#include <boost/math/quadrature/gauss.hpp>
#include <numbers>

namespace galvo {
namespace {

/// The rate of a change is taken over this share of the band in which the response itself moves.
constexpr double rate_step = 1e-3;

}  // namespace

FrequencyPoint FrequencyTangent::point_at(double frequency) {
  auto point = response_.at(frequency, true);
  if (!point) throw NoDerivative{};
  return std::move(*point);
}

std::vector<double> FrequencyTangent::change(AcColumn view, double frequency) {
  std::vector<double> result;
  if (view == AcColumn::Delay) {
    result = change_rate(AcColumn::Phase, frequency);
    for (double& each : result) each /= -360;
    return result;
  }
  const std::complex<double> value = point_at(frequency).values[call_.signal];
  const auto slopes = tangent_.at(frequency);
  for (const std::complex<double> slope : slopes[call_.signal]) {
    const std::complex<double> logarithmic = slope / value;
    switch (view) {
      case AcColumn::Real: result.push_back(slope.real()); break;
      case AcColumn::Imaginary: result.push_back(slope.imag()); break;
      case AcColumn::Magnitude: result.push_back(std::abs(value) * logarithmic.real()); break;
      case AcColumn::Decibels:
        result.push_back(20 / std::numbers::ln10 * logarithmic.real());
        break;
      default: result.push_back(180 / std::numbers::pi * logarithmic.imag());
    }
  }
  return result;
}

/// By frequency, from the changes just to each side.
std::vector<double> FrequencyTangent::change_rate(AcColumn view, double frequency) {
  const double sharpness =
      2 * std::numbers::pi * std::abs(point_at(frequency).slopes[call_.signal]);
  const double step = rate_step / std::max(sharpness, 1 / frequency);
  if (!(step > 0)) throw NoDerivative{};
  std::vector<double> rates = change(view, frequency + step);
  const std::vector<double> below = change(view, frequency - step);
  for (std::size_t k = 0; k < rates.size(); ++k) rates[k] = (rates[k] - below[k]) / (2 * step);
  return rates;
}

std::vector<SignalTangent::Side> FrequencyTangent::sides(double place, bool with_rates) {
  return {{.value = survey({track_, place, place}).last,
           .shift = std::vector<double>(directions()),
           .change = change(call_.view, place),
           .change_rate = with_rates ? change_rate(call_.view, place) : std::vector<double>()}};
}

std::vector<double> FrequencyTangent::integral(const Dual& from, const Dual& to,
                                               const Integrand& integrand) {
  using Gauss = boost::math::quadrature::gauss<double, 10>;
  const auto height = [&](double place) {
    return integrand.at(place, survey({track_, place, place}).last).value;
  };
  Dual sum = chain(0, height(to.value), to, -height(from.value), from);
  track_.for_each_arc(from.value, to.value, [&](const PiecewisePolynomial::Arc& arc) {
    const double half = (arc.to - arc.from) / 2;
    for (std::size_t k = 0; k < Gauss::abscissa().size() && half > 0; ++k) {
      for (const double side : {-1, 1}) {
        const double place = arc.from + half * (1 + side * Gauss::abscissa()[k]);
        const double weight = half * Gauss::weights()[k];
        sum = chain(0, 1, sum, weight * integrand.at(place, arc.piece->at(place)).by_signal,
                    {0, change(call_.view, place)});
      }
    }
  });
  return sum.slopes;
}

}  // namespace galvo
