#include "studies/frequency_tangent.hpp"

#include <boost/math/quadrature/gauss.hpp>
#include <numbers>

namespace galvo {
namespace {

/// The rate of a change is taken over this share of the band in which the response itself moves.
constexpr double rate_step = 1e-3;

FrequencyPoint point_of(FrequencyResponse& response, double frequency) {
  auto point = response.at(frequency, true);
  if (!point) throw NoDerivative{};
  return std::move(*point);
}

}  // namespace

std::vector<double> FrequencyTangent::change(double frequency) {
  if (call_.view != AcColumn::Delay) return change_in(call_.view, frequency);
  const auto phases = [&](double place) { return change_in(AcColumn::Phase, place); };
  return (-1.0 / 360 * Dual{0, rate_of(phases, frequency)}).slopes;
}

std::vector<double> FrequencyTangent::change_in(AcColumn view, double frequency) {
  std::vector<double> result;
  const std::complex<double> value = point_of(response_, frequency).values[call_.signal];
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

double FrequencyTangent::width(double frequency) {
  const double sharpness =
      2 * std::numbers::pi * std::abs(point_of(response_, frequency).slopes[call_.signal]);
  return 1 / std::max(sharpness, 1 / frequency);
}

std::vector<double> SpectralTangent::rate_of(const Change& changes, double frequency) {
  const double step = rate_step * width(frequency);
  if (!(step > 0)) throw NoDerivative{};
  return (0.5 / step * (Dual{0, changes(frequency + step)} - Dual{0, changes(frequency - step)}))
      .slopes;
}

std::vector<SignalTangent::Side> SpectralTangent::sides(double place, bool with_rates) {
  const auto own = [this](double frequency) { return change(frequency); };
  return {{.value = survey({track_, place, place}).last,
           .shift = std::vector<double>(directions()),
           .change = change(place),
           .change_rate = with_rates ? rate_of(own, place) : std::vector<double>()}};
}

std::vector<double> SpectralTangent::integral(const Dual& from, const Dual& to,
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
                    {0, change(place)});
      }
    }
  });
  return sum.slopes;
}

std::vector<double> SpectralTangent::slopes(const Call& call, const Window& window,
                                            const Reading& reading) {
  WindowTangent tangent(window, *this, call.from_slopes, call.to_slopes);
  try {
    return slopes_of(call, reading, tangent);
  } catch (const NoDerivative&) {
    return {};
  }
}

/// The crossing moves so that the real part of ln L stays as it is, or for the gain margin the
/// imaginary part. The margin is the other part.
std::vector<double> margin_slopes(const Call& call, double frequency, FrequencyResponse& response,
                                  ResponseTangent& tangent) {
  using std::numbers::pi;
  const FrequencyPoint point = point_of(response, frequency);
  const std::complex<double> rate = point.slopes[call.signal] * std::complex(0.0, 2 * pi);
  const auto changes = tangent.at(frequency);
  std::vector<double> slopes;
  for (const std::complex<double> change : changes[call.signal]) {
    const std::complex<double> own = change / point.values[call.signal];
    if (call.kind == MeasureKind::GainMargin) {
      const double shift = frequency == 0 ? 0 : -own.imag() / rate.imag();
      slopes.push_back(-20 / std::numbers::ln10 * (own + shift * rate).real());
    } else {
      const double shift = -own.real() / rate.real();
      slopes.push_back(
          call.kind == MeasureKind::Crossover ? shift : 180 / pi * (own + shift * rate).imag());
    }
    if (!std::isfinite(slopes.back())) throw NoDerivative{};
  }
  return slopes;
}

}  // namespace galvo
