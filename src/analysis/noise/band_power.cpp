#include "analysis/noise/band_power.hpp"

#include <algorithm>
#include <boost/math/quadrature/gauss_kronrod.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

#include "galvo/quantity.hpp"

namespace galvo {
namespace {

using Densities = std::function<std::vector<double>(double)>;
using Kronrod = boost::math::quadrature::gauss_kronrod<double, 15>;

constexpr double band_tolerance = 1e-7;
/// Past this estimate of its error, an integral may miss the 1e-4 of a measure.
constexpr double band_doubt = 2e-4;
/// A piece that still has this much of the whole for its error holds a pole.
constexpr double band_failure = 1e-2;
/// Enough to close in on several poles as far as doubles can.
constexpr int most_halvings = 400;
constexpr double narrowest = 1e-12;
/// A tail whose power in each e-fold of frequency falls by less than this has no end.
constexpr double least_decay = 1e-3;
/// A rippling tail is the mean of this many samples, at frequencies this factor apart. Its decay is
/// then known to about a tenth, so one below the last has no end.
constexpr int ripple_samples = 32;
constexpr double ripple_ratio = 64;
constexpr double least_ripple_decay = 0.3;
/// A tail with this part of the power in an e-fold, or with this much in SI, is only rounding.
constexpr double rounding_share = 1e-16;
constexpr double rounding_power = 1e-64;

struct BandPiece {
  double from = 0;
  double to = 0;
  std::vector<double> terms;
  double sum = 0;
  double error = 0;
};

/// Kronrod's nodes count from -7 to 7.
BandPower::Node kronrod_node(double from, double to, int node) {
  const auto k = static_cast<std::size_t>(std::abs(node));
  const double half = (to - from) / 2;
  return {from + half * (1 + std::copysign(Kronrod::abscissa()[k], node)),
          half * Kronrod::weights()[k]};
}

BandPiece band_piece(const Densities& densities, double from, double to) {
  using Gauss = boost::math::quadrature::gauss<double, 7>;
  BandPiece piece{from, to};
  const double half = (to - from) / 2;
  double coarse = 0;
  for (int node = -7; node <= 7; ++node) {
    const auto k = static_cast<std::size_t>(std::abs(node));
    const BandPower::Node place = kronrod_node(from, to, node);
    const auto here = densities(place.frequency);
    piece.terms.resize(here.size());
    for (std::size_t j = 0; j < here.size(); ++j) piece.terms[j] += place.width * here[j];
    if (k % 2 == 0)
      coarse += half * Gauss::weights()[k / 2] * std::reduce(here.begin(), here.end());
  }
  piece.sum = std::reduce(piece.terms.begin(), piece.terms.end());
  piece.error = std::abs(piece.sum - coarse);
  return piece;
}

double total_of(const std::vector<BandPiece>& pieces, double BandPiece::* field) {
  double sum = 0;
  for (const BandPiece& piece : pieces) sum += piece.*field;
  return sum;
}

/// The mean just below a frequency, at places that no period of a ripple suits.
std::vector<double> mean_below(const Densities& densities, double frequency) {
  std::vector<double> sums;
  for (int k = 0; k < ripple_samples; ++k) {
    const auto here = densities(frequency * (1 - 1e-2 * std::fmod(k * k * std::numbers::phi, 1)));
    sums.resize(here.size());
    for (std::size_t j = 0; j < here.size(); ++j) sums[j] += here[j] / ripple_samples;
  }
  return sums;
}

/// Adds what lies beyond `edge`, on the side away from `inside`. False if that is infinite.
bool add_tail(const Densities& densities, double edge, double inside, double least,
              BandPower& power) {
  std::vector<double>& terms = power.terms;
  const double negligible =
      rounding_share * std::reduce(terms.begin(), terms.end()) + rounding_power;
  const auto outer = densities(edge);
  const auto inner = densities(inside);
  power.rule.push_back({edge, edge, std::vector<double>(terms.size())});
  for (std::size_t k = 0; k < terms.size(); ++k) {
    const double last = edge * outer[k];  // the power in an e-fold
    if (std::abs(last) <= negligible) continue;
    const double decay = std::log(inside * inner[k] / last) / std::abs(std::log(edge / inside));
    if (!(decay > least)) return false;
    terms[k] += last / decay;
    power.rule.back().shares[k] = 1 / decay;
  }
  return true;
}

bool add_upper_tail(const Densities& densities, double edge, bool ripples, BandPower& power) {
  if (!ripples) return add_tail(densities, edge, edge / 2, least_decay, power);
  return add_tail([&](double frequency) { return mean_below(densities, frequency); }, edge,
                  edge / ripple_ratio, least_ripple_decay, power);
}

void add_piece(const BandPiece& piece, BandPower& power) {
  std::ranges::transform(power.terms, piece.terms, power.terms.begin(), std::plus());
  for (int node = -7; node <= 7; ++node)
    power.rule.push_back(kronrod_node(piece.from, piece.to, node));
}

BandPower unbounded(std::string why) { return {.finite = false, .problem = std::move(why)}; }

}  // namespace

double root_of_sum(std::span<const double> powers) {
  return std::sqrt(std::max(std::reduce(powers.begin(), powers.end()), 0.0));
}

double BandPower::rms() const { return root_of_sum(terms); }

BandPower integrate_band(const Densities& densities, std::span<const double> breaks,
                         bool open_below, bool open_above, bool ripples) {
  std::vector<BandPiece> pieces;
  for (std::size_t k = 1; k < breaks.size(); ++k)
    pieces.push_back(band_piece(densities, breaks[k - 1], breaks[k]));
  if (!std::isfinite(total_of(pieces, &BandPiece::sum)))
    return unbounded("the probe does not respond to the input");
  const auto misses = [&](double share) {
    return !(total_of(pieces, &BandPiece::error) <=
             share * total_of(pieces, &BandPiece::sum) + rounding_power);
  };
  for (int halving = 0; halving < most_halvings && misses(band_tolerance); ++halving) {
    BandPiece& worst = *std::ranges::max_element(pieces, {}, &BandPiece::error);
    if (worst.to - worst.from < narrowest * worst.to) break;
    const double middle = std::midpoint(worst.from, worst.to);
    BandPiece upper = band_piece(densities, middle, worst.to);
    worst = band_piece(densities, worst.from, middle);
    pieces.push_back(std::move(upper));
  }
  const std::string place =
      format_quantity(std::ranges::max_element(pieces, {}, &BandPiece::error)->from, "Hz");
  BandPower power{std::vector<double>(pieces.front().terms.size())};
  for (const BandPiece& piece : pieces) add_piece(piece, power);
  if (misses(band_doubt)) power.problem = "the noise varies too quickly to be followed at " + place;
  if (open_above && !add_upper_tail(densities, breaks.back(), ripples, power))
    return unbounded("the noise does not fall off at high frequencies; give the band an end");
  if (misses(band_failure)) return unbounded("the noise rises without bound at " + place);
  if (open_below && !add_tail(densities, breaks.front(), 2 * breaks.front(), least_decay, power)) {
    return unbounded(
        "the noise grows towards 0 Hz, as flicker noise or a random walk does; start the band "
        "higher");
  }
  return power;
}

}  // namespace galvo
