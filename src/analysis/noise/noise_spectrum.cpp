#include "analysis/noise/noise_spectrum.hpp"

#include <fmt/format.h>

#include <numbers>
#include <utility>

#include "analysis/linear/linearisation.hpp"
#include "analysis/linear/response.hpp"
#include "base/text.hpp"
#include "lagrangian/assemble.hpp"
#include "solver/linear/arnoldi.hpp"
#include "solver/linear/poles.hpp"

namespace galvo {
namespace {

constexpr double turn = 2 * std::numbers::pi;
/// This far beyond the poles, each term follows a power of the frequency to ten digits.
constexpr double asymptotic = 1e5;
/// The ratio of the ends of a piece. A smooth density needs no finer ones.
constexpr double piece_ratio = 4;
/// A resonance narrower than this part of its frequency has no damping but rounding.
constexpr double undamped = 1e-14;

Dae with_noise(const Network& network, const std::optional<std::string>& input, double ambient) {
  if (!(ambient >= 0 && std::isfinite(ambient)))
    throw InputError("a temperature cannot be below absolute zero", "write 77K or 25degC, say");
  const Phasors phasors(network);
  for (std::size_t k = 0; k < phasors.size(); ++k) {
    if (!phasors.denominator(k)) continue;
    throw InputError({network.sources.diagnostic(
        Severity::Error, network.probes[k].where,
        "probe " + quote(network.probes[k].column.name) +
            " is a ratio of phasors, which has no noise",
        "probe its numerator; to divide the noise by the gain, refer it to the input")});
  }
  for (PartId part = 0; part < network.part_count(); ++part) {
    if (!network.type(part).is(Behaviour::Line) ||
        network.value(part, "resistance") + network.value(part, "conductance") == 0)
      continue;
    throw InputError({network.sources.diagnostic(
        Severity::Error, network.span(part),
        "the noise of the losses along " + network.describe(part) + " is not modelled",
        "put a ladder of sections in its place, as in 'galvo new line'")});
  }
  return assemble(network, {.input = input ? find_source(network, *input) : absent,
                            .noise_temperature = ambient});
}

}  // namespace

NoiseSpectrum::NoiseSpectrum(const Network& network, const std::optional<std::string>& input,
                             std::optional<double> temperature, ProgressCallback progress,
                             std::vector<Diagnostic>& diagnostics)
    : network_(network),
      temperature_(temperature),
      progress_(std::move(progress)),
      dae_(with_noise(network, input, ambient_of(network))),
      system_(dae_),
      point_(linearisation_point(system_, progress_, diagnostics)),
      forward_(system_, point_.y.data(), point_.context(), network.probes.size()),
      inputs_(dae_.noise.inputs) {
  Phasors(network).check(forward_);
  inputs_.push_back({{dae_.input}});
  find_densities(diagnostics);
}

double NoiseSpectrum::ambient_of(const Network& network) const {
  return temperature_.value_or(network.noise.ambient.value_or(room_temperature));
}

Adjoint& NoiseSpectrum::adjoint_of(std::size_t probe) {
  if (adjoint_ && adjoint_probe_ == probe) return *adjoint_;
  adjoint_probe_ = probe;
  adjoint_slopes_.clear();
  return adjoint_.emplace(system_, forward_.outputs(), probe, inputs_);
}

void NoiseSpectrum::find_densities(std::vector<Diagnostic>& diagnostics) {
  const auto& all = dae_.noise.terms;
  densities_.resize(all.size() + 1);
  MapRun(dae_.noise.densities).evaluate(point_.y.data(), point_.context(), densities_);
  densities_.erase(densities_.begin());
  const auto about = [&](PartId part, Severity severity, const char* what, const char* help) {
    return network_.sources.diagnostic(severity, network_.span(part),
                                       network_.describe(part) + what, help);
  };
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (!std::isfinite(densities_[k])) {
      throw InputError({about(all[k].part, Severity::Error,
                              " has no finite slope at the steady state, and so no finite noise",
                              "bias it away from that point, or round its law there")});
    }
    if (densities_[k] < 0 && all[k].first == all[k].second) active_.push_back(all[k].part);
  }
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (std::ranges::binary_search(active_, all[k].part)) densities_[k] = 0;
    if (densities_[k] != 0 && (parts_.empty() || parts_.back() != all[k].part))
      parts_.push_back(all[k].part);
  }
  if (!active_.empty()) {
    diagnostics.push_back(network_.sources.diagnostic(
        Severity::Warning, network_.span(active_.front()),
        "the noise of " + network_.list(active_) +
            " is left out: a negative loss has no thermal noise",
        "an active device has noise of other kinds; docs/noise.md shows how to add a source"));
  } else if (parts_.empty()) {
    diagnostics.push_back(network_.sources.diagnostic(Severity::Note, {}, "the model has no noise",
                                                      "noise comes from losses and junctions"));
  }
}

std::vector<double> NoiseSpectrum::terms(const Subject& subject, double frequency) {
  if (progress_ && !progress_({})) throw Cancelled();
  const auto response = adjoint_of(subject.probe).at({0, turn * frequency});
  if (!response) throw at_a_pole(frequency);
  const auto& gains = response->values;
  const double divisor =
      subject.referred ? std::abs(gains.back()) : network_.probes[subject.probe].scale;
  std::vector<double> powers(densities_.size());
  for (std::size_t k = 0; k < powers.size(); ++k) {
    const auto& [part, first, second, exponent] = dae_.noise.terms[k];
    if (!subject.parts.empty() && !std::ranges::binary_search(subject.parts, part)) continue;
    const double power = densities_[k] * (gains[first + 1] * std::conj(gains[second + 1])).real();
    if (power == 0) continue;
    powers[k] = power / divisor / divisor / (exponent == 0 ? 1 : std::pow(frequency, exponent));
  }
  return powers;
}

std::vector<double> NoiseSpectrum::by_part(std::span<const double> terms) const {
  std::vector<double> sums(parts_.size());
  for (std::size_t k = 0; k < terms.size(); ++k) {
    if (terms[k] == 0) continue;
    const auto place = std::ranges::lower_bound(parts_, dae_.noise.terms[k].part) - parts_.begin();
    sums[static_cast<std::size_t>(place)] += terms[k];
  }
  return sums;
}

const std::optional<std::vector<std::complex<double>>>& NoiseSpectrum::poles() {
  if (!std::exchange(sought_poles_, true)) poles_ = find_band_poles(system_);
  return poles_;
}

std::vector<double> NoiseSpectrum::breaks(double from, double to) {
  std::vector<double> places = {from, to};
  for (int k = 1; from * std::pow(piece_ratio, k + 0.2) < to; ++k)
    places.push_back(from * std::pow(piece_ratio, k));
  const auto add = [&](double place) {
    if (place > from && place < to) places.push_back(place);
  };
  const auto& known = poles();
  for (const auto pole : known&& dae_.transfers.empty()
                             ? *known
                             : find_resonances(forward_, turn * from, turn * to)) {
    const double centre = pole.imag() / turn;
    const double width = std::abs(pole.real()) / turn;
    // The pieces widen away from a resonance, since its skirt falls as a power of the distance.
    for (int k = 0; width > undamped * centre; ++k) {
      const double distance = width * std::pow(piece_ratio, k);
      if (distance > centre / piece_ratio) break;
      add(centre - distance);
      add(centre + distance);
    }
  }
  std::ranges::sort(places);
  places.erase(std::ranges::unique(places).begin(), places.end());
  return places;
}

BandPower NoiseSpectrum::power(const Subject& subject, double from, double to) {
  const bool open_below = from == 0;
  const bool open_above = std::isinf(to);
  if (open_below || open_above) {
    const auto& known = poles();
    if (!known) {
      throw InputError("this noise needs a band, since the model has too many poles to find them",
                       "give both ends, with the first above 0 Hz");
    }
    std::vector<double> scales;
    for (const auto pole : *known) scales.push_back(std::abs(pole) / turn);
    if (open_below != open_above) scales.push_back(open_below ? to : from);
    if (scales.empty()) scales.push_back(1);
    if (open_below) from = std::ranges::min(scales) / asymptotic;
    if (open_above) to = std::ranges::max(scales) * asymptotic;
  }
  return integrate_band([&](double frequency) { return terms(subject, frequency); },
                        breaks(from, to), open_below, open_above, !dae_.delays.empty());
}

std::string noise_unit(const Network& network, std::size_t probe,
                       const std::optional<std::string>& input) {
  return input ? std::string(input_unit(network, find_source(network, *input)))
               : network.probes[probe].column.unit;
}

std::string per_root_hertz(const std::string& unit) { return (unit.empty() ? "1" : unit) + "/√Hz"; }

}  // namespace galvo
