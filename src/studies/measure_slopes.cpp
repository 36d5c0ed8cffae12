#include "studies/measure_slopes.hpp"

namespace galvo {
namespace {

/// A time this share of itself from a corner is clear of it, and still in the piece beside it.
constexpr double beside_corner = 1e-14;
/// A place within this share of itself from the window's end is that end.
constexpr double at_edge = 1e-12;
/// Two sides of a corner agree to within this share of the track's size, or of their slopes.
constexpr double same_side = 1e-4;

/// The Chebyshev series of the derivative, by a variable that goes from -1 to 1.
std::vector<double> differentiated(std::span<const double> series) {
  std::vector<double> rate(series.size() + 1);
  for (std::size_t k = series.size() - 1; k > 0; --k)
    rate[k - 1] = rate[k + 1] + 2 * static_cast<double>(k) * series[k];
  rate[0] /= 2;
  rate.pop_back();
  return rate;
}

bool moves_with(std::span<const double> corner, const Dual& place) {
  for (std::size_t k = 0; k < corner.size(); ++k) {
    if (std::abs(corner[k] - place.slope(k)) > 1e-6 * (std::abs(corner[k]) + place.value))
      return false;
  }
  return true;
}

Dual number_of(const Call& call) { return {call.number, call.number_slopes}; }

/// Of sides that are as near as each other, the first.
const SignalTangent::Side& nearest(const std::vector<SignalTangent::Side>& sides, double value) {
  return *std::ranges::min_element(
      sides, {}, [&](const SignalTangent::Side& each) { return std::abs(each.value - value); });
}

/// The witnesses are the start of the step, its end, and then what the kind of measure reads.
Dual step_slopes(const Call& call, const Reading& reading, WindowTangent& tangent) {
  const auto& points = reading.witnesses;
  const Dual first = points[0].place < 0 ? Dual{points[0].value, tangent.before()}
                                         : tangent.value(tangent.start, points[0].value);
  const Dual last = tangent.value(tangent.end, points[1].value);
  const Dual step = last - first;
  if (call.kind == MeasureKind::Overshoot)
    return reading.value == 0 ? Dual() : 100 * ((tangent.extreme(points[2]) - last) / step);
  const auto when = [&](Witness point, const Dual& level) {
    return point.place == tangent.start.value ? tangent.start
                                              : tangent.crossing(point.place, level);
  };
  if (call.kind == MeasureKind::Rise)
    return when(points[3], first + 0.9 * step) - when(points[2], first + 0.1 * step);
  const double side = (points[2].value - last.value) * step.value > 0 ? 1 : -1;
  return when(points[2], last + side * number_of(call) * step) - tangent.start;
}

/// The witnesses are the level that is passed, and then the edges of the band, the upper first.
Dual band_slopes(const Call& call, const Reading& reading, WindowTangent& tangent) {
  const auto& points = reading.witnesses;
  const double fraction = std::pow(10, -call.number / 20);
  const Dual level =
      chain(fraction, -std::log(10) / 20 * fraction, number_of(call)) * tangent.extreme(points[0]);
  const Dual upper = tangent.crossing(points[1].place, level);
  return points.size() > 2 ? upper - tangent.crossing(points[2].place, level) : upper;
}

/// The witnesses are some swings, each as its two ends and its middle. The period is a multiple of
/// the time from the first half of them to the second.
Dual period_slopes(const Reading& reading, WindowTangent& tangent) {
  const auto& points = reading.witnesses;
  if (points.empty()) throw NoDerivative{};
  Dual sum;
  for (std::size_t k = 0; k < points.size(); k += 3) {
    const Dual level = 0.5 * (tangent.extreme(points[k]) + tangent.extreme(points[k + 1]));
    sum = sum + (2 * k < points.size() ? -1 : 1) * tangent.crossing(points[k + 2].place, level);
  }
  return reading.value / sum.value * sum;
}

Dual average_slopes(const Call& call, const Reading& reading, WindowTangent& tangent) {
  const bool squared = call.kind == MeasureKind::Rms;
  const auto term = [&](double, double y) {
    return squared ? SignalTangent::Term{y * y, 0, 2 * y} : SignalTangent::Term{y, 0, 1};
  };
  if (call.kind == MeasureKind::Area)
    return {reading.value, tangent.integral(tangent.start, tangent.end, {term})};
  const Dual length = tangent.end - tangent.start;
  const Dual mean = Dual{term(0, reading.value).value * length.value,
                         tangent.integral(tangent.start, tangent.end, {term})} /
                    length;
  return squared ? square_root(mean) : mean;
}

Dual reading_with_slopes(const Call& call, const Reading& reading, WindowTangent& tangent) {
  const auto extreme = [&](Extreme Survey::* which) {
    const Extreme point = survey(tangent.window).*which;
    return tangent.extreme({point.place, point.value});
  };
  switch (call.kind) {
    case MeasureKind::Max: return extreme(&Survey::most);
    case MeasureKind::Min: return extreme(&Survey::least);
    case MeasureKind::Swing: return extreme(&Survey::most) - extreme(&Survey::least);
    case MeasureKind::ArgMax:
    case MeasureKind::ArgMin: return tangent.turn(reading.value);
    case MeasureKind::Final: return tangent.value(tangent.end, reading.value);
    case MeasureKind::At: return tangent.value(number_of(call), reading.value);
    case MeasureKind::Slope: return tangent.rate(number_of(call));
    case MeasureKind::Rising:
    case MeasureKind::Falling:
    case MeasureKind::Crossing:
    case MeasureKind::When: return tangent.crossing(reading.value, number_of(call));
    case MeasureKind::Area:
    case MeasureKind::Mean:
    case MeasureKind::Rms: return average_slopes(call, reading, tangent);
    case MeasureKind::Overshoot:
    case MeasureKind::Rise:
    case MeasureKind::Settling: return step_slopes(call, reading, tangent);
    case MeasureKind::Bandwidth:
    case MeasureKind::Cutoff: return band_slopes(call, reading, tangent);
    case MeasureKind::Period: return period_slopes(reading, tangent);
    default: throw NoDerivative{};
  }
}

}  // namespace

WindowTangent::WindowTangent(const Window& of, SignalTangent& tangent, std::vector<double> from,
                             std::vector<double> to)
    : window(of), start{of.from, std::move(from)}, end{of.to, std::move(to)}, tangent_(tangent) {}

double WindowTangent::size() {
  if (size_ == 0) size_ = survey(window).peak();
  return size_;
}

/// Of the track itself, by place.
double WindowTangent::derivative(double place, const Side& side, int order) const {
  const bool earlier = side.before || place >= window.track.to() * (1 - beside_corner);
  const double within = place * (earlier ? 1 - beside_corner : 1 + beside_corner);
  std::optional<double> found;
  window.track.for_each_arc(within, within, [&](const PiecewisePolynomial::Arc& arc) {
    PiecewisePolynomial::Piece piece = *arc.piece;
    if (found || piece.to == piece.from) return;
    std::vector<double> series(piece.series.begin(), piece.series.end());
    for (int k = 0; k < order; ++k) series = differentiated(series);
    piece.series = series;
    found = piece.at(within) * std::pow(2 / (piece.to - piece.from), order);
  });
  return found.value_or(0);
}

Dual WindowTangent::along(const Side& side, const Dual& place) {
  Dual result{side.value, side.change};
  if (moves_with(side.shift, place)) return result;
  const double rate = derivative(place.value, side, 1);
  for (std::size_t k = 0; k < result.slopes.size(); ++k)
    result.slopes[k] += rate * (place.slope(k) - side.shift[k]);
  return result;
}

const Dual* WindowTangent::edge_at(double place) const {
  if (place <= start.value * (1 + at_edge)) return &start;
  return place >= end.value * (1 - at_edge) ? &end : nullptr;
}

Dual WindowTangent::value(const Dual& place, double value) {
  const std::vector<Side> sides = tangent_.sides(place.value, false);
  const Dual result = along(nearest(sides, value), place);
  // The track may jump at its very end, where its tangent has no step after the jump.
  if (std::abs(result.value - value) > 10 * same_side * std::abs(value) &&
      std::abs(result.value - value) > 10 * same_side * size())
    throw NoDerivative{};
  for (const Side& side : sides) {
    if (moves_with(side.corner, place)) continue;
    const Dual other = along(side, place);
    bool agree = std::abs(other.value - result.value) <= same_side * size();
    for (std::size_t k = 0; k < result.slopes.size(); ++k) {
      agree = agree && std::abs(other.slopes[k] - result.slopes[k]) <=
                           same_side * (10 * std::abs(result.slopes[k]) + 1e-2 * size());
    }
    if (!agree) throw NoDerivative{};
  }
  return {value, result.slopes};
}

/// At a smooth extreme the track is level, so it does not matter how the place moves.
Dual WindowTangent::extreme(Witness point) {
  if (const Dual* const edge = edge_at(point.place)) return value(*edge, point.value);
  const std::vector<Side> sides = tangent_.sides(point.place, false);
  const Side& side = nearest(sides, point.value);
  return {point.value,
          side.corner.empty() ? side.change : along(side, {point.place, side.corner}).slopes};
}

Dual WindowTangent::turn(double place) {
  if (const Dual* const edge = edge_at(place)) return *edge;
  const Side side = tangent_.sides(place, true).front();
  if (!side.corner.empty()) return {place, side.corner};
  return chain(place, 1, {0, side.shift}, -1 / derivative(place, side, 2), {0, side.change_rate});
}

Dual WindowTangent::rate(const Dual& place) {
  const Side side = tangent_.sides(place.value, true).front();
  if (!side.corner.empty()) throw NoDerivative{};
  return chain(derivative(place.value, side, 1), 1, {0, side.change_rate},
               derivative(place.value, side, 2), place - Dual{0, side.shift});
}

Dual WindowTangent::crossing(double place, const Dual& level) {
  const std::vector<Side> sides = tangent_.sides(place, false);
  if (sides.size() > 1 && std::abs(sides.front().value - sides.back().value) > same_side * size())
    return {place, sides.front().corner};
  const Side& side = sides.front();
  return chain(place, 1, {0, side.shift}, 1 / derivative(place, side, 1),
               level - Dual{0, side.change});
}

std::vector<double> WindowTangent::integral(const Dual& from, const Dual& to,
                                            const SignalTangent::Integrand& integrand) {
  const auto require_no_jump = [&](const Dual& place) {
    const std::vector<Side> sides = tangent_.sides(place.value, false);
    if (!moves_with(sides.front().corner, place) &&
        std::abs(sides.front().value - sides.back().value) > same_side * size())
      throw NoDerivative{};
  };
  require_no_jump(from);
  std::vector<double> slopes = tangent_.integral(from, to, integrand);
  require_no_jump(to);
  return slopes;
}

std::vector<double> WindowTangent::complete(const Dual& result) const {
  std::vector<double> slopes = result.slopes;
  slopes.resize(tangent_.directions());
  if (!std::ranges::all_of(slopes, [](double each) { return std::isfinite(each); }))
    throw NoDerivative{};
  return slopes;
}

std::vector<double> slopes_of(const Call& call, const Reading& reading, WindowTangent& tangent) {
  if (std::isnan(reading.value)) throw NoDerivative{};
  return tangent.complete(reading_with_slopes(call, reading, tangent));
}

}  // namespace galvo
