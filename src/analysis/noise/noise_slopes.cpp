// The derivatives of a `NoiseSpectrum`. A value moves each source's density, and the gain from it.
#include <numbers>

#include "analysis/noise/noise_spectrum.hpp"
#include "base/dual.hpp"

namespace galvo {

void NoiseSpectrum::differentiate(const Neighbours& neighbours) {
  slopes_ = linear_slopes(system_, point_, neighbours,
                          [this](const Network& side, AssemblyOptions options) {
                            options.noise_temperature = ambient_of(side);
                            return assemble(side, options);
                          });
}

std::vector<double> NoiseSpectrum::slopes(const Subject& subject, double frequency,
                                          std::span<const double> shares) {
  if (progress_ && !progress_({})) throw Cancelled();
  Adjoint& adjoint = adjoint_of(subject.probe);
  while (adjoint_slopes_.size() < slopes_.size())
    adjoint_slopes_.push_back(adjoint.transposed_slope(slopes_[adjoint_slopes_.size()]));
  const auto answers = adjoint.with_slopes({0, 2 * std::numbers::pi * frequency}, adjoint_slopes_);
  const auto& gains = answers.front();
  const double divisor =
      subject.referred ? std::abs(gains.back()) : network_.probes[subject.probe].scale;
  std::vector<double> sums(slopes_.size());
  for (std::size_t k = 0; k < densities_.size(); ++k) {
    const auto& [part, first, second, exponent] = dae_.noise.terms[k];
    if (std::ranges::binary_search(active_, part) ||
        (!subject.parts.empty() && !std::ranges::binary_search(subject.parts, part)))
      continue;
    const std::complex<double> one = gains[first + 1];
    const std::complex<double> other = std::conj(gains[second + 1]);
    const double weight = (shares.empty() ? 1 : shares[k]) / divisor / divisor;
    for (std::size_t j = 0; j < sums.size(); ++j) {
      const auto& changes = answers[j + 1];
      const double by_input = subject.referred ? 2 * (changes.back() / gains.back()).real() : 0;
      const double change =
          (slopes_[j].noise_densities[k] - by_input * densities_[k]) * (one * other).real() +
          densities_[k] *
              (changes[first + 1] * other + one * std::conj(changes[second + 1])).real();
      if (change != 0) sums[j] += weight * change / std::pow(frequency, exponent);
    }
  }
  if (!std::ranges::all_of(sums, [](double each) { return std::isfinite(each); }))
    throw NoDerivative{};
  return sums;
}

std::vector<double> NoiseSpectrum::slopes(const Subject& subject, const BandPower& power,
                                          double to) {
  // The derivative of a ripple by its delay grows with frequency, where the rule does not follow
  // it.
  if (std::isinf(to) && std::ranges::any_of(slopes_, [](const LinearSlope& each) {
        return std::ranges::any_of(each.transfers,
                                   [](const Transfer& own) { return own.delay > 0; });
      }))
    throw NoDerivative{};
  Dual sum;
  for (const auto& [frequency, width, shares] : power.rule)
    sum = chain(0, 1, sum, width, {0, slopes(subject, frequency, shares)});
  return sum.slopes;
}

}  // namespace galvo
