#include "studies/noise_measures.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "studies/signal_measures.hpp"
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

}  // namespace

NoiseMeasures::NoiseMeasures(const Network& network, const MeasureOptions& options, bool referred,
                             const ProgressCallback& progress, std::vector<Diagnostic>& diagnostics)
    : network_(network),
      options_(options),
      spectrum_(network, input_of(options, referred), options.temperature, progress, diagnostics) {}

Reading NoiseMeasures::read(const Call& call) {
  const Subject subject{call.signal, call.referred, noisy_parts(network_, call.parts.text)};
  if (call.kind == MeasureKind::At) {
    const double density = root_of_sum(spectrum_.terms(subject, call.number));
    return std::isfinite(density) ? Reading{density, density}
                                  : Reading::none("the noise is infinite there");
  }
  const double from = call.from.value_or(options_.from.value_or(0));
  const double to = call.to.value_or(options_.to.value_or(HUGE_VAL));
  if (!(from < to)) {
    throw InputError(fmt::format("the band of {} ends before it begins", call.text.text),
                     "give both ends of its window");
  }
  if (call.kind == MeasureKind::Rms) return rms(subject, from, to);
  if (call.kind == MeasureKind::Share) return share(subject, from, to);
  if (from > 0 && std::isfinite(to)) return follow(call, subject, from, to);
  throw InputError(fmt::format("{} needs a band that starts above 0 Hz", call.text.text),
                   "give it a window such as 10:100k");
}

Reading NoiseMeasures::rms(const Subject& subject, double from, double to) {
  const BandPower power = spectrum_.power(subject, from, to);
  return power.finite ? Reading{power.rms(), power.rms(), power.problem}
                      : Reading::none(power.problem);
}

Reading NoiseMeasures::share(Subject subject, double from, double to) {
  const double own = rms(subject, from, to).value;
  subject.parts.clear();
  const Reading whole = rms(subject, from, to);
  if (whole.value == 0) return Reading::none("the probe has no noise");
  return {100 * std::pow(own / whole.value, 2), 100, whole.problem};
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
