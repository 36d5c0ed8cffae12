#include "linalg/partial_fractions.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <array>
#include <cmath>

namespace galvo {
namespace {

using Complex = std::complex<double>;

constexpr double relative_miss = 1e-6;
constexpr double miss_of_peak = 1e-9;

/// The frequencies that are looked at go from 1e-36 to 1e36 rad/s.
constexpr int farthest_decade = 36;
constexpr int samples_a_decade = 16;

/// Each pole more in a decade gains about a factor of 70 in the fit.
constexpr int fewest_poles_a_decade = 2;
constexpr int most_poles_a_decade = 8;

/// Where a function differs from its limit at high frequencies by less than this share, it is
/// level. The second is for one that nears its limit as slowly as a square root.
constexpr std::array level_shares = {1e-3, 1e-7};

struct Sample {
  Complex s;
  Complex value;
  double allowed = 0;
};

std::vector<PartialFraction> least_squares_fit(const std::vector<Sample>& samples, double lowest,
                                               double highest, int density) {
  std::vector<PartialFraction> fractions(
      static_cast<std::size_t>(std::log10(highest / lowest) * density) + 2);
  const auto rows = std::ssize(samples);
  Eigen::MatrixXd matrix(2 * rows, fractions.size());
  Eigen::VectorXd right(2 * rows);
  for (std::size_t k = 0; k < fractions.size(); ++k)
    fractions[k].pole = lowest * std::pow(10.0, static_cast<double>(k) / density);
  for (Eigen::Index row = 0; row < rows; ++row) {
    const auto& [s, value, allowed] = samples[row];
    for (Eigen::Index k = 0; k < matrix.cols(); ++k) {
      const Complex term = s / (s + fractions[k].pole) / allowed;
      matrix(row, k) = term.real();
      matrix(rows + row, k) = term.imag();
    }
    right(row) = value.real() / allowed;
    right(rows + row) = value.imag() / allowed;
  }
  const Eigen::VectorXd weights = matrix.householderQr().solve(right);
  for (Eigen::Index k = 0; k < weights.size(); ++k) fractions[k].weight = weights(k);
  return fractions;
}

std::optional<std::vector<PartialFraction>> fit_until_level(
    const std::function<Complex(Complex)>& function, double steady, double level_share) {
  std::vector<Sample> samples;
  double peak = 0;
  for (int k = -farthest_decade * samples_a_decade; k <= farthest_decade * samples_a_decade; ++k) {
    const Complex s(0, std::pow(10.0, static_cast<double>(k) / samples_a_decade));
    samples.push_back({s, function(s) - steady});
    if (!std::isfinite(std::abs(samples.back().value))) return std::nullopt;
    peak = std::max(peak, std::abs(samples.back().value));
  }
  const double least = miss_of_peak * std::max(peak, 1e-4 * std::abs(steady));
  for (Sample& each : samples) each.allowed = relative_miss * std::abs(each.value) + least;

  const Complex last = samples.back().value;
  const auto first_moving = std::ranges::find_if(
      samples, [&](const Sample& each) { return std::abs(each.value) > least; });
  if (first_moving == samples.end()) return std::vector<PartialFraction>();
  const auto is_level = [&](const Sample& each) {
    return std::abs(each.value - last) < level_share * peak;
  };
  auto settled = samples.end() - 1;
  while (settled != first_moving && is_level(*settled)) --settled;
  // One that is still rising at the end of the range has no bound.
  if (samples.end() - settled < 4 * std::ptrdiff_t{samples_a_decade}) return std::nullopt;

  const double lowest = first_moving->s.imag() / 10;
  const double highest = 10 * settled->s.imag();
  const auto fits = [&](const std::vector<PartialFraction>& fractions) {
    return std::ranges::all_of(samples, [&](const Sample& each) {
      Complex sum = 0;
      for (const auto [pole, weight] : fractions) sum += weight * each.s / (each.s + pole);
      return std::abs(sum - each.value) <= each.allowed;
    });
  };
  std::vector<Sample> near;
  std::ranges::copy_if(samples, std::back_inserter(near), [&](const Sample& each) {
    return each.s.imag() > 1e-2 * lowest && each.s.imag() < 1e4 * highest;
  });
  for (int density = fewest_poles_a_decade; density <= most_poles_a_decade; ++density) {
    if (auto fractions = least_squares_fit(near, lowest, highest, density); fits(fractions))
      return fractions;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::vector<PartialFraction>> fit_partial_fractions(
    const std::function<Complex(Complex)>& function, double steady) {
  for (const double share : level_shares) {
    if (auto fractions = fit_until_level(function, steady, share)) return fractions;
  }
  return std::nullopt;
}

}  // namespace galvo
