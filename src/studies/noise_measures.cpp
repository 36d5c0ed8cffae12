#include "studies/noise_measures.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "studies/frequency_tangent.hpp"
#include "studies/variation.hpp"

namespace galvo {
namespace {

/// A part, a tag, a pattern, or all that an instance holds; in order.
std::vector<PartId> noisy_parts(const Network& network, std::string_view written) {
  if (written.empty()) return {};
  const std::string word(written);
  std::vector<PartId> parts = select_parts(network, word);
  Suggestion suggestion(word);
  for (PartId part = 0; part < network.part_count(); ++part) {
    const std::string_view name = network.part_names[part];
    suggestion.consider(name);
    if (network.order.same(name, word) ||
        network.order.same(name.substr(0, word.size() + 1), word + "."))
      parts.push_back(part);
  }
  std::ranges::sort(parts);
  if (!parts.empty()) return parts;
  throw InputError("there is no part " + quote(word),
                   suggestion.help("name a part, an instance, a tag, or a pattern such as R*"));
}

std::optional<std::string> input_of(const MeasureOptions& options, bool referred) {
  return referred ? std::optional(options.input) : std::nullopt;
}

/// Of a density of noise.
class NoiseTangent final : public SpectralTangent {
 public:
  NoiseTangent(NoiseSpectrum& spectrum, const NoiseSpectrum::Subject& subject,
               const PiecewisePolynomial& track, std::size_t directions)
      : SpectralTangent(track, directions), spectrum_(spectrum), subject_(subject) {}

 private:
  std::vector<double> change(double frequency) override {
    const double density = root_of_sum(spectrum_.terms(subject_, frequency));
    return square_root({density * density, spectrum_.slopes(subject_, frequency)}).slopes;
  }

  /// That of the track's own piece.
  double width(double frequency) override {
    double found = frequency;
    track_.for_each_arc(frequency, frequency, [&](const PiecewisePolynomial::Arc& arc) {
      found = std::min(found, arc.piece->to - arc.piece->from);
    });
    return found;
  }

  NoiseSpectrum& spectrum_;
  const NoiseSpectrum::Subject& subject_;
};

}  // namespace

NoiseMeasures::NoiseMeasures(const Network& network, const MeasureOptions& options, bool referred,
                             const ProgressCallback& progress, std::vector<Diagnostic>& diagnostics)
    : network_(network),
      options_(options),
      spectrum_(network, input_of(options, referred), options.temperature, progress, diagnostics) {}

void NoiseMeasures::differentiate(const Neighbours& neighbours) {
  try {
    spectrum_.differentiate(neighbours);
    directions_ = neighbours.count();
  } catch (const NoDerivative&) {
    directions_ = 0;
  }
}

Reading NoiseMeasures::read(const Call& call) {
  const Subject subject{call.signal, call.referred, noisy_parts(network_, call.parts.text)};
  if (call.kind == MeasureKind::At) {
    return call.number_slopes.empty() || call.number == 0
               ? spot(subject, call.number)
               : follow(call, subject, call.number * (1 - slope_band),
                        call.number * (1 + slope_band));
  }
  const double from = call.from.value_or(options_.from.value_or(0));
  const double to = call.to.value_or(options_.to.value_or(HUGE_VAL));
  if (!(from < to)) {
    throw InputError(fmt::format("the band of {} ends before it begins", call.text.text),
                     "give both ends of its window");
  }
  if (call.kind == MeasureKind::Rms)
    return rms(subject, {from, call.from_slopes}, {to, call.to_slopes});
  if (call.kind == MeasureKind::Share)
    return share(subject, {from, call.from_slopes}, {to, call.to_slopes});
  if (from > 0 && std::isfinite(to)) return follow(call, subject, from, to);
  throw InputError(fmt::format("{} needs a band that starts above 0 Hz", call.text.text),
                   "give it a window such as 10:100k");
}

Reading NoiseMeasures::root_of(std::span<const double> terms,
                               const std::function<std::vector<double>()>& power_slopes) const {
  const double root = root_of_sum(terms);
  Reading reading{root, root};
  try {
    if (directions_ > 0 && root > 0)
      reading.slopes = square_root({root * root, power_slopes()}).slopes;
  } catch (const NoDerivative&) {
    reading.slopes.clear();
  }
  return reading;
}

Reading NoiseMeasures::spot(const Subject& subject, double frequency) {
  const Reading reading = root_of(spectrum_.terms(subject, frequency),
                                  [&] { return spectrum_.slopes(subject, frequency); });
  return std::isfinite(reading.value) ? reading : Reading::none("the noise is infinite there");
}

Reading NoiseMeasures::rms(const Subject& subject, const Dual& from, const Dual& to) {
  const BandPower power = spectrum_.power(subject, from.value, to.value);
  if (!power.finite) return Reading::none(power.problem);
  const auto density_at = [&](const Dual& end) {
    return end.slopes.empty() ? 0 : std::pow(root_of_sum(spectrum_.terms(subject, end.value)), 2);
  };
  Reading reading = root_of(power.terms, [&] {
    const Dual by_ends = chain(0, density_at(to), to, -density_at(from), from);
    return (by_ends + Dual{0, spectrum_.slopes(subject, power, to.value)}).slopes;
  });
  reading.problem = power.problem;
  return reading;
}

Reading NoiseMeasures::share(Subject subject, const Dual& from, const Dual& to) {
  const Reading own = rms(subject, from, to);
  subject.parts.clear();
  const Reading whole = rms(subject, from, to);
  if (whole.value == 0) return Reading::none("the probe has no noise");
  const Dual ratio = Dual{own.value, own.slopes} / Dual{whole.value, whole.slopes};
  const Dual percent = 100 * (ratio * ratio);
  Reading reading{percent.value, 100, whole.problem};
  if (!own.slopes.empty() && !whole.slopes.empty()) reading.slopes = percent.slopes;
  return reading;
}

Reading NoiseMeasures::follow(const Call& call, const Subject& subject, double from, double to) {
  // As for a frequency response.
  constexpr std::size_t series_degree = 12;
  constexpr double series_tolerance = 1e-7;
  double density = 0;
  bool finite = true;
  const auto sample = [&](double frequency) {
    density = root_of_sum(spectrum_.terms(subject, frequency));
    finite = finite && std::isfinite(density);
    if (!finite) density = 0;
    return std::span<const double>(&density, 1);
  };
  Tracer tracer(1, series_degree, sample, [](std::size_t, std::span<const double> values) {
    return series_tolerance * std::ranges::max(values);
  });
  const auto places = spectrum_.breaks(from, to);
  for (std::size_t k = 1; k < places.size(); ++k) tracer.extend(places[k - 1], places[k]);
  const Window window{tracer.tracks.front(), from, to};
  const Survey all = survey(window);
  const bool reads_peak = call.kind == MeasureKind::Max || call.kind == MeasureKind::Swing ||
                          call.kind == MeasureKind::Mean;
  if (!finite || (all.most.rough && reads_peak))
    return Reading::none("the noise has no bound in this band");
  Reading reading = read_measure(call, window, all);
  if (directions_ > 0)
    reading.slopes =
        NoiseTangent(spectrum_, subject, window.track, directions_).slopes(call, window, reading);
  if (window.track.coarse) reading.problem = "the noise varies too quickly to be followed";
  return reading;
}

std::string noise_unit(const Network& network, std::size_t probe, const Call& call,
                       const MeasureOptions& options) {
  static_cast<void>(noisy_parts(network, call.parts.text));
  const std::string unit = noise_unit(network, probe, input_of(options, call.referred));
  return call.kind == MeasureKind::Rms ? unit : per_root_hertz(unit);
}

}  // namespace galvo
