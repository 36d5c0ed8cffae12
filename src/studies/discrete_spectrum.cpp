#include "studies/discrete_spectrum.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <unsupported/Eigen/FFT>

#include "base/text.hpp"
#include "galvo/diagnostic.hpp"

namespace galvo {
namespace {

constexpr long long most_samples = 1 << 22;

/// A sum of cosines, and a triangle. They are those of F. Harris, Proc. IEEE 66 (1978), and
/// A. Nuttall, IEEE Trans. ASSP 29 (1981).
struct Taper {
  std::string_view names;
  std::array<double, 4> cosines;
  double triangle = 0;

  /// From 0 to 1.
  [[nodiscard]] double at(double place) const {
    double sum = triangle * (1 - std::abs(2 * place - 1));
    for (std::size_t k = 0; k < cosines.size(); ++k)
      sum += cosines[k] * std::cos(std::numbers::pi * static_cast<double>(k) * (2 * place - 1));
    return sum;
  }
};

constexpr std::array tapers = {Taper{"rect rectangular", {1}},
                               Taper{"bart bartlett", {}, 1},
                               Taper{"hann hanning", {0.5, 0.5}},
                               Taper{"hamm hamming", {0.54, 0.46}},
                               Taper{"blackman", {0.42, 0.5, 0.08}},
                               Taper{"black", {0.42323, 0.49755, 0.07922}},
                               Taper{"harris blackmanharris", {0.35875, 0.48829, 0.14128, 0.01168}},
                               Taper{"nuttall", {0.3635819, 0.4891775, 0.1365995, 0.0106411}}};

const Taper& taper_called(const std::string& name) {
  std::vector<std::string> known;
  for (const Taper& each : tapers) {
    const auto names = split_list(each.names);
    if (std::ranges::count(names, name) > 0) return each;
    known.emplace_back(names.front());
  }
  throw InputError("there is no window " + quote(name), "write " + join_words(known, "or"));
}

/// A harmonic is a multiple of the fundamental, and each other line but the mean is noise.
void find_figures(DiscreteSpectrum& spectrum, const Transform& transform) {
  const std::size_t first =
      std::max<std::size_t>(spectrum.line_at(transform.fundamental.value_or(0)), 1);
  const std::size_t highest = spectrum.line_at(transform.highest.value_or(HUGE_VAL));
  const std::size_t lowest = transform.lowest ? spectrum.line_at(*transform.lowest) : first;
  double harmonics = 0;
  double noise = 0;
  double spur = 0;
  for (std::size_t k = 1; k < spectrum.lines.size(); ++k) {
    if (k == first) continue;
    const double power = std::norm(spectrum.lines[k]);
    (k % first == 0 && k <= highest ? harmonics : noise) += power;
    if (k >= lowest && k <= highest) spur = std::max(spur, power);
  }
  const auto below_signal = [&](double power) {
    return 10 * std::log10(std::norm(spectrum.lines[first]) / power);
  };
  const double sndr = below_signal(harmonics + noise);
  // An ideal converter of N bits has an SNDR of 6.02 N + 1.76 dB.
  spectrum.figures = {-below_signal(harmonics), sndr, below_signal(noise), (sndr - 1.76) / 6.02,
                      below_signal(spur)};
}

}  // namespace

std::size_t DiscreteSpectrum::line_at(double frequency) const {
  return static_cast<std::size_t>(
      std::clamp(std::round(frequency / spacing), 0.0, static_cast<double>(lines.size() - 1)));
}

void check_transform(const Transform& transform) {
  taper_called(transform.window);
  const long long count = transform.samples;
  if (count < 4 || count > most_samples || !std::has_single_bit(static_cast<std::size_t>(count))) {
    throw InputError(fmt::format("a transform cannot take {} samples", count),
                     fmt::format("give it a power of two, from 4 to {}", most_samples));
  }
}

DiscreteSpectrum discrete_spectrum(std::span<const double> samples, double duration,
                                   const Transform& transform) {
  const Taper& taper = taper_called(transform.window);
  const auto count = static_cast<double>(samples.size());
  std::vector<double> tapered;
  tapered.reserve(samples.size());
  for (const double sample : samples)
    tapered.push_back(2 / count * sample *
                      taper.at(static_cast<double>(tapered.size()) / (count - 1)));
  DiscreteSpectrum spectrum{.spacing = 1 / duration};
  Eigen::FFT<double>().fwd(spectrum.lines, tapered);
  spectrum.lines.resize(samples.size() / 2 + 1);
  spectrum.lines.front() /= 2;
  if (transform.relative) {
    const double largest =
        std::abs(std::ranges::max(spectrum.lines, {}, [](auto line) { return std::abs(line); }));
    for (auto& line : spectrum.lines) line /= largest > 0 ? largest : 1;
  }
  find_figures(spectrum, transform);
  return spectrum;
}

}  // namespace galvo
