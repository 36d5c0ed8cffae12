#include "studies/harmonics.hpp"

#include <fmt/format.h>

#include <boost/math/quadrature/gauss.hpp>
#include <numbers>

#include "galvo/quantity.hpp"

namespace galvo {
namespace {

using Term = SignalTangent::Term;

/// A harmonic below this share of the signal's rms about its mean is only the error of the run.
constexpr double least_harmonic = 1e-6;
/// The share of the signal's amplitude that a harmonic's error is measured against, at least.
constexpr double least_harmonic_scale = 1e-3;
/// Two periods whose values differ by this share of their scale have not settled.
constexpr double unsettled = 1e-2;
/// A window holds a number of periods if it lacks no more than this share of them.
constexpr double typed_window = 1e-9;

/// The Fourier series of a track between two times, in sines and cosines of t itself.
class Series {
 public:
  Series(const Window& window, Dual from, Dual to, const Dual& period, WindowTangent* tangent)
      : window_{window.track, from.value, to.value},
        from_(std::move(from)),
        to_(std::move(to)),
        omega_(Dual{2 * std::numbers::pi} / period),
        tangent_(tangent) {}

  /// The coefficient of sin(n w t + phase).
  [[nodiscard]] Dual coefficient(double n, double phase) const {
    const double omega = n * omega_.value;
    const auto term = [&](double t, double y) {
      const double wave = std::sin(omega * t + phase);
      return Term{y * wave, y * omega * std::cos(omega * t + phase), wave};
    };
    return (n == 0 ? 1 : 2) * mean_of({term, 1 / omega}, true);
  }

  [[nodiscard]] Dual mean() const { return coefficient(0, std::numbers::pi / 2); }

  /// The mean square of what is left without the mean and these terms of the fundamental. That is
  /// least for them, so their own slopes do not count.
  [[nodiscard]] Dual rest(double sine, double cosine) const {
    const double level = mean().value;
    const double omega = omega_.value;
    const auto term = [&](double t, double y) {
      const double s = std::sin(omega * t);
      const double c = std::cos(omega * t);
      const double left = y - level - sine * s - cosine * c;
      return Term{left * left, 2 * left * omega * (cosine * s - sine * c), 2 * left};
    };
    return mean_of({term, 0.5 / omega}, false);
  }

  /// Whether the track has an impulse here that is more than the correction of a constraint.
  [[nodiscard]] bool is_impulsive(double size) const {
    return std::ranges::any_of(impulses_in(window_), [&](const auto& impulse) {
      return std::abs(impulse.area) > 1e-5 * size * (to_.value - from_.value);
    });
  }

 private:
  /// The integrand must depend on time only through w t.
  [[nodiscard]] Dual mean_of(const SignalTangent::Integrand& integrand, bool with_impulses) const {
    using Gauss = boost::math::quadrature::gauss<double, 10>;
    double sum = 0;
    double by_omega = 0;
    const auto add = [&](double t, double y, double weight) {
      const Term term = integrand.at(t, y);
      sum += weight * term.value;
      by_omega += weight * term.by_place * t / omega_.value;
    };
    window_.for_each_arc([&](const PiecewisePolynomial::Arc& arc) {
      const auto cells = static_cast<int>(1 + (arc.to - arc.from) / integrand.longest / 2);
      const double half = (arc.to - arc.from) / cells / 2;
      for (int cell = 0; cell < cells && half > 0; ++cell) {
        for (std::size_t k = 0; k < Gauss::abscissa().size(); ++k) {
          for (const double side : {-1, 1}) {
            const double t = arc.from + half * (2 * cell + 1 + side * Gauss::abscissa()[k]);
            add(t, arc.piece->at(t), half * Gauss::weights()[k]);
          }
        }
      }
    });
    for (const auto& [place, area] : impulses_in(window_)) {
      if (with_impulses) add(place, 1, area);
    }
    Dual integral{sum};
    if (tangent_ != nullptr)
      integral = chain(sum, 1, {0, tangent_->integral(from_, to_, integrand)}, by_omega, omega_);
    return integral / (to_ - from_);
  }

  Window window_;
  Dual from_;
  Dual to_;
  Dual omega_;
  WindowTangent* tangent_;
};

Reading reading_of(const Dual& result, double scale) {
  return {.value = result.value, .scale = scale, .slopes = result.slopes};
}

Reading read_series(const Call& call, const Series& series) {
  const double n = call.kind == MeasureKind::Thd ? 1 : call.number;
  const double swing = std::sqrt(2 * series.rest(0, 0).value);
  if (n == 0) {
    const Dual mean = series.mean();
    return reading_of(mean, std::max(std::abs(mean.value), least_harmonic_scale * swing));
  }
  const Dual sine = series.coefficient(n, 0);
  const Dual cosine = series.coefficient(n, std::numbers::pi / 2);
  const Dual amplitude = square_root(sine * sine + cosine * cosine);
  if (!std::isfinite(amplitude.value)) return Reading::none("it holds the square of an impulse");
  if (call.kind == MeasureKind::Harmonic) {
    // One that symmetry forbids has only the slopes of its rounding.
    const bool absent = amplitude.value <= least_harmonic * swing;
    return reading_of(absent ? Dual{amplitude.value} : amplitude,
                      std::max(amplitude.value, least_harmonic_scale * swing));
  }
  if (amplitude.value <= least_harmonic * std::max(swing, 1e-3 * std::abs(series.mean().value))) {
    return Reading::none(
        call.kind == MeasureKind::Thd
            ? "the signal has no fundamental; give its frequency, as in thd(P, 100Hz)"
            : "the signal has no such harmonic");
  }
  if (call.kind == MeasureKind::HarmonicPhase) {
    const double square = amplitude.value * amplitude.value;
    const Dual angle = chain(std::atan2(cosine.value, sine.value), sine.value / square, cosine,
                             -cosine.value / square, sine);
    return reading_of(180 / std::numbers::pi * angle, 180);
  }
  const Dual share = 100 * (square_root(2 * series.rest(sine.value, cosine.value)) / amplitude);
  Reading reading = reading_of(share, std::max(share.value, 100 * least_harmonic_scale));
  if (series.is_impulsive(swing))
    reading.problem = "it leaves out an impulse, whose harmonics never fall off";
  return reading;
}

}  // namespace

std::vector<std::complex<double>> harmonics_of(const Window& window, double period, int count) {
  const Series series(window, {window.from}, {window.to}, {period}, nullptr);
  std::vector<std::complex<double>> all;
  for (int n = 1; n <= count; ++n)
    all.emplace_back(series.coefficient(n, 0).value,
                     series.coefficient(n, std::numbers::pi / 2).value);
  return all;
}

Reading read_harmonics(const Call& call, const Window& window, const Fundamental& fundamental,
                       WindowTangent* tangent) {
  const Dual& repeat = fundamental.repeat;
  const double fitting = std::floor((window.to - window.from) / repeat.value * (1 + typed_window));
  if (fitting < 1) {
    return Reading::none(
        fmt::format("it needs a whole period, of {}", format_quantity(repeat.value, "s")));
  }
  const Dual end = tangent != nullptr ? tangent->end : Dual{window.to};
  const auto periods_before = [&](double count) {
    Dual place = end - count * repeat;
    place.value = std::max(place.value, window.from);
    return place;
  };
  const Dual start = periods_before(call.from ? fitting : 1);
  Reading reading = read_series(call, {window, start, end, fundamental.period, tangent});
  if (std::isnan(reading.value)) return reading;
  reading.slopes =
      tangent != nullptr ? tangent->complete({0, reading.slopes}) : std::vector<double>();
  // The first period of a run holds its start, so it says nothing of the second.
  if (call.from || fitting < 3) return reading;
  const double earlier =
      read_series(call, {window, periods_before(2), start, fundamental.period, nullptr}).value;
  const double change = call.kind == MeasureKind::HarmonicPhase
                            ? std::remainder(earlier - reading.value, 360)
                            : earlier - reading.value;
  if (std::abs(change) > unsettled * reading.scale) {
    reading.problem = fmt::format(
        "the signal has not settled: the period before the last gives {:.4g}; run for longer, or "
        "use 'galvo periodic'",
        earlier);
  }
  return reading;
}

}  // namespace galvo
