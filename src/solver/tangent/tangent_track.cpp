#include "solver/tangent/tangent_track.hpp"

#include <boost/math/quadrature/gauss.hpp>
#include <numeric>
#include <utility>

#include "solver/integrate/collocation_table.hpp"

namespace galvo {
namespace {

using Weights = std::array<double, TangentTrack::nodes>;

/// Times within this share of themselves are one place.
constexpr double same_place = 4e-15;

/// Of the values at the nodes, from those of the changes to the stages.
Weights with_start(const Quad& stages, double sum) {
  const auto& each = stages.lanes;
  return {sum - (each[0] + each[1] + each[2] + each[3]), each[0], each[1], each[2], each[3]};
}

Weights value_weights(double share) { return with_start(collocation_table().shape_at(share), 1); }

Weights rate_weights(double share) {
  Quad rates;
  for (int m = Quad::size; m > 0; --m)
    rates.lanes =
        rates.lanes * share + static_cast<double>(m) * collocation_table().powers[m - 1].lanes;
  return with_start(rates, 0);
}

}  // namespace

/// Entry 0 is the probe itself, and entry k + 1 is direction k.
struct TangentTrack::Step {
  std::span<const double> row;

  [[nodiscard]] double from() const { return row[0]; }
  [[nodiscard]] double length() const { return row[1]; }
  [[nodiscard]] double to() const { return row[0] + row[1]; }
  [[nodiscard]] bool begins_stretch() const { return !row.empty() && row[2] != 0; }
  [[nodiscard]] double share_at(double place) const {
    return std::clamp((place - from()) / length(), 0.0, 1.0);
  }
  [[nodiscard]] double shift(std::size_t k) const { return row[heading + entry * k]; }
  [[nodiscard]] double sum(std::size_t k, const Weights& weights) const {
    return std::inner_product(weights.begin(), weights.end(), &row[heading + entry * k + 1], 0.0);
  }
};

TangentTrack::TangentTrack(std::size_t directions)
    : directions_(directions), steps_(heading + entry * (directions + 1)) {}

/// False at the last step.
bool TangentTrack::advance() {
  if (next_.empty()) return false;
  current_.swap(next_);
  next_.clear();
  if (unread_ > 0 && reader_) {
    --unread_;
    const auto row = reader_->next();
    next_.assign(row.begin(), row.end());
  }
  return true;
}

/// Goes to the first step that reaches `place`.
void TangentTrack::seek(double place) {
  if (steps_.rows() == 0) throw NoDerivative{};
  if (current_.empty() || Step{current_}.from() >= place) {
    const auto row = reader_.emplace(steps_).next();
    unread_ = steps_.rows() - 1;
    next_.assign(row.begin(), row.end());
    advance();
  }
  while (Step{current_}.to() < place && advance()) {
  }
}

SignalTangent::Side TangentTrack::side_of(const Step& step, double share) const {
  const Weights values = value_weights(share);
  const Weights rates = rate_weights(share);
  Side side{.value = step.sum(0, values), .rate = step.sum(0, rates) / step.length()};
  for (std::size_t k = 1; k <= directions_; ++k) {
    side.shift.push_back(step.shift(k));
    side.change.push_back(step.sum(k, values));
    side.change_rate.push_back(step.sum(k, rates) / step.length());
  }
  return side;
}

std::vector<SignalTangent::Side> TangentTrack::sides(double place, bool /*with_rates*/) {
  const double blur = same_place * place;
  seek(place - blur);
  std::vector<Side> found;
  for (bool more = true; more; more = Step{current_}.to() <= place + blur && advance()) {
    const Step step{current_};
    if (step.begins_stretch() && step.from() >= place - blur) {
      Side& side = found.emplace_back(side_of(step, 0));
      side.corner = side.shift;
    }
    if (const Step next{next_}; next.begins_stretch() && step.to() <= place + blur) {
      Side& side = found.emplace_back(side_of(step, 1));
      side.before = true;
      for (std::size_t k = 1; k <= directions_; ++k) side.corner.push_back(next.shift(k));
    }
  }
  if (found.empty()) found.push_back(side_of({current_}, Step{current_}.share_at(place)));
  return found;
}

/// Adds the integral of g_y change + g_x shift, between two shares of the step.
void TangentTrack::add_step(const Step& step, double from, double to, const Integrand& integrand,
                            std::vector<double>& sums) const {
  using Gauss = boost::math::quadrature::gauss<double, 7>;
  const auto cells = static_cast<int>(1 + (to - from) * step.length() / integrand.longest);
  const double half = (to - from) / cells / 2;
  Weights moments{};
  double by_place = 0;
  const auto add = [&](double share, double weight) {
    const Weights values = value_weights(share);
    const Term term = integrand.at(step.from() + share * step.length(), step.sum(0, values));
    by_place += weight * term.by_place;
    for (std::size_t j = 0; j < nodes; ++j) moments[j] += weight * term.by_signal * values[j];
  };
  for (int cell = 0; cell < cells; ++cell) {
    for (std::size_t j = 0; j < Gauss::abscissa().size(); ++j) {
      const double weight = half * step.length() * Gauss::weights()[j];
      add(from + half * (2 * cell + 1 + Gauss::abscissa()[j]), weight);
      if (j > 0) add(from + half * (2 * cell + 1 - Gauss::abscissa()[j]), weight);
    }
  }
  for (std::size_t k = 0; k < directions_; ++k)
    sums[k] += step.sum(k + 1, moments) + by_place * step.shift(k + 1);
}

/// Each stretch is integrated as it is shifted. It then lacks, at each end, the gap to where the
/// next stretch begins or the integral ends.
std::vector<double> TangentTrack::integral(const Dual& from, const Dual& to,
                                           const Integrand& integrand) {
  std::vector<double> sums(directions_);
  const auto add_gap = [&](double share, double sign, const auto& slope) {
    const Step step{current_};
    const double height =
        integrand.at(step.from() + share * step.length(), step.sum(0, value_weights(share))).value;
    for (std::size_t k = 0; k < directions_; ++k)
      sums[k] += sign * height * (slope(k) - step.shift(k + 1));
  };
  seek(from.value * (1 + same_place));
  double first = Step{current_}.share_at(from.value);
  add_gap(first, -1, [&](std::size_t k) { return from.slope(k); });
  for (; !next_.empty() && Step{current_}.to() < to.value * (1 - same_place); advance()) {
    add_step({current_}, std::exchange(first, 0), 1, integrand, sums);
    if (const Step next{next_}; next.begins_stretch())
      add_gap(1, 1, [&](std::size_t k) { return next.shift(k + 1); });
  }
  const double last = Step{current_}.share_at(to.value);
  add_step({current_}, first, last, integrand, sums);
  add_gap(last, 1, [&](std::size_t k) { return to.slope(k); });

  for (const auto& [place, area, shift] : impulses_) {
    if (place < from.value * (1 - 1e-13) || place >= to.value * (1 - 1e-13)) continue;
    const Term idle = integrand.at(place, 0);
    const double by_both = integrand.at(place, 1).by_place - idle.by_place;
    for (std::size_t k = 0; k < directions_; ++k)
      sums[k] += idle.by_signal * area.slope(k) + by_both * area.value * shift[k];
  }
  return sums;
}

}  // namespace galvo
