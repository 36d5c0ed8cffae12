#include "studies/signal_measures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "galvo/quantity.hpp"
#include "studies/period.hpp"

namespace galvo {
namespace {

using Arc = PiecewisePolynomial::Arc;

bool passes(const Arc& arc, double level) {
  return arc.first != arc.last && (arc.first - level) * (arc.last - level) <= 0;
}

/// The first or the last place at which the track has a value.
std::optional<double> crossing(const Window& window, double level, bool last = false) {
  std::optional<double> place;
  window.for_each_arc([&](const Arc& arc) {
    if ((last || !place) && passes(arc, level)) place = arc.crossing(level);
  });
  return place;
}

/// A crossing counts once the track has gone on to the other side by more than `blur`, so neither a
/// touch nor rounding about the level is one. A track that starts on the level has not crossed it.
Reading counted_crossing(const Call& call, const Window& window, double blur) {
  std::vector<double> places;
  int side = 0;
  double latest = window.from;
  const auto side_of = [&](double value) {
    return std::abs(value - call.number) <= blur ? 0 : value > call.number ? 1 : -1;
  };
  window.for_each_arc([&](const Arc& arc) {
    if (side == 0) side = side_of(arc.first);
    if (passes(arc, call.number)) latest = arc.crossing(call.number);
    const int now = side_of(arc.last);
    if (now == 0) return;
    const bool wanted =
        call.kind == MeasureKind::Crossing || (call.kind == MeasureKind::Rising) == (now > 0);
    if (now == -side && wanted) places.push_back(latest);
    side = now;
  });
  if (std::abs(call.count) > std::ssize(places))
    return Reading::none(fmt::format("it has {} such crossings of that value", places.size()));
  const double place = places[static_cast<std::size_t>(
      call.count > 0 ? call.count - 1 : std::ssize(places) + call.count)];
  return {place, place};
}

/// By the recurrence for the derivatives of Chebyshev's polynomials. At a corner, it is the slope
/// just after.
Reading slope_at(const PiecewisePolynomial& track, double place, double least_scale) {
  double slope = 0;
  bool found = false;
  const double near = 1e-9 * (track.to() - track.from());
  const double from = std::min(place, track.to() - near);
  track.for_each_arc(from, from + near, [&](const Arc& arc) {
    const auto& [start, end, rough, series] = *arc.piece;
    if (found || !(arc.to > arc.from)) return;
    found = true;
    const double x = (2 * place - start - end) / (end - start);
    std::array<double, 2> second_kind = {0, 1};
    for (std::size_t k = 1; k < series.size(); ++k) {
      slope += 2 / (end - start) * static_cast<double>(k) * series[k] * second_kind[1];
      second_kind = {second_kind[1], 2 * x * second_kind[1] - second_kind[0]};
    }
  });
  return {slope, std::max(std::abs(slope), least_scale)};
}

/// Of the track or of its square, by eight-point Gauss-Legendre quadrature.
double average(const Window& window, bool squared) {
  constexpr std::array<std::pair<double, double>, 4> nodes = {
      {{0.1834346424956498, 0.3626837833783620},
       {0.5255324099163290, 0.3137066458778873},
       {0.7966664774136267, 0.2223810344533745},
       {0.9602898564975363, 0.1012285362903763}}};
  double sum = 0;
  double length = 0;
  window.for_each_arc([&](const Arc& arc) {
    const double half = (arc.to - arc.from) / 2;
    length += 2 * half;
    for (const auto& [node, weight] : nodes) {
      for (const double side : {1 - node, 1 + node}) {
        const double value = arc.piece->at(arc.from + half * side);
        sum += half * weight * (squared ? value * value : value);
      }
    }
  });
  return sum / length;
}

double mean_of(const Window& window) {
  double area = 0;
  for (const PiecewisePolynomial::Impulse& impulse : impulses_in(window)) area += impulse.area;
  return average(window, false) + area / (window.to - window.from);
}

/// Doubts a reading that an impulse of this sign, or with 0 of either, would make infinite. One at
/// the window's start has already passed.
Reading unless_impulsive(Reading reading, const Window& window, const Survey& all, double sign) {
  // The corrections that keep a constraint are impulses too, but far smaller than this.
  const double least = 1e-5 * all.peak() * (window.to - window.from);
  for (const auto& [place, area] : impulses_in(window)) {
    if (place <= window.from * (1 + 1e-13) || std::abs(area) <= least || sign * area < 0) continue;
    reading.problem = fmt::format(
        "it leaves out an impulse at t = {}, which has no finite height; give the jump a "
        "resistance, or use an end-stop, or take the mean",
        format_quantity(place, "s", 4));
    break;
  }
  return reading;
}

/// The first turning point that is as high as the highest, to within the error of a run.
Reading place_of(const Window& window, const Extreme& extreme, double sign, double blur) {
  Extreme best = extreme;
  bool near = false;
  bool left = false;
  window.for_each_arc([&](const Arc& arc) {
    const bool high = sign * (arc.last - extreme.value) >= -blur;
    left = left || (near && !high);
    if (left || !high) return;
    if (!near || sign * (arc.last - best.value) > 0) best = {arc.to, arc.last};
    near = true;
  });
  return {best.place, best.place};
}

/// The response to a step. It goes from the value before any jump at the window's start to the
/// value before any jump at its end, which belongs to the next step.
Reading read_step(const Call& call, const Window& whole) {
  constexpr double just_before = 1 - 1e-13;
  const Window window{whole.track, whole.from, std::max(whole.from, just_before * whole.to)};
  const Survey all = survey(window);
  const Survey end = survey({window.track, std::lerp(window.from, window.to, 0.9), window.to});
  const double motion = std::max(end.most.value - all.last, all.last - end.least.value);
  const double earlier = just_before * window.from;
  double first = window.from > window.track.from() ? survey({window.track, earlier, earlier}).last
                                                   : whole.before.value_or(all.first);
  // What jumps and then dies away, as a charging current does, makes its step on the way back.
  if (std::abs(all.last - first) <=
      std::max(1e-6 * all.peak(), std::min(10 * motion, std::abs(all.last - all.first))))
    first = all.first;
  const double step = all.last - first;
  if (std::abs(step) <= 1e-6 * all.peak()) {
    return Reading::none(
        "the signal ends where it began, so it has no step; for one edge, give a window");
  }
  Reading reading;
  const bool from_before = window.from == window.track.from() && first != all.first;
  reading.witnesses = {{from_before ? -1 : window.from, first}, {window.to, all.last}};
  if (call.kind == MeasureKind::Overshoot) {
    const Extreme& peak = step > 0 ? all.most : all.least;
    const double over = (peak.value - all.last) / step;
    reading.value = over < 1e-8 ? 0 : 100 * over;
    reading.scale = std::max(100 * over, 1.0);
    reading.witnesses.push_back({peak.place, peak.value});
  } else if (call.kind == MeasureKind::Rise) {
    const auto when = [&](double part) -> Witness {
      const double level = first + part * step;
      if ((all.first - first) / step >= part) return {window.from, level};
      return {crossing(window, level).value_or(window.to), level};
    };
    reading.witnesses.insert(reading.witnesses.end(), {when(0.1), when(0.9)});
    reading.scale = reading.value = reading.witnesses[3].place - reading.witnesses[2].place;
  } else {
    const auto leaves = [&](double side) -> Witness {
      const double level = all.last + side * call.number * step;
      return {crossing(window, level, true).value_or(window.from), level};
    };
    reading.witnesses.push_back(std::ranges::max(leaves(1), leaves(-1), {}, &Witness::place));
    reading.scale = reading.value = reading.witnesses.back().place - window.from;
  }
  const double unrest = motion / std::abs(step);
  if (unrest > (call.kind == MeasureKind::Settling ? std::min(1e-3, call.number / 20) : 1e-3)) {
    reading.problem = fmt::format(
        "the signal has not settled: in the last tenth it still moves by {:.2g}% of its step, so "
        "its last value may not be the final one; run for longer",
        100 * unrest);
  }
  return reading;
}

Reading read_band(const Call& call, const Window& window, const Survey& all) {
  const double fraction = std::pow(10, -call.number / 20);
  if (call.kind == MeasureKind::Cutoff) {
    const bool low_pass = all.first >= all.last;
    const double passed = low_pass ? all.first : all.last;
    const auto edge = crossing(window, fraction * passed, !low_pass);
    if (!edge) return Reading::none("the response does not fall that far");
    return {*edge, *edge, {}, {{low_pass ? window.from : window.to, passed}, {*edge}}};
  }
  const double level = fraction * all.most.value;
  const auto above = crossing({window.track, all.most.place, window.to}, level);
  const auto below = crossing({window.track, window.from, all.most.place}, level, true);
  if (!above) {
    return Reading::none(
        "the response does not fall that far above its peak; widen the band, or for a high-pass "
        "use cutoff()");
  }
  const double width = *above - below.value_or(0);
  Reading reading{width, width, {}, {{all.most.place, all.most.value}, {*above}}};
  if (below) reading.witnesses.push_back({*below});
  return reading;
}

}  // namespace

std::span<const PiecewisePolynomial::Impulse> impulses_in(const Window& window) {
  const auto& all = window.track.impulses;
  const auto first_from = [&](double place) {
    return std::ranges::lower_bound(all, place * (1 - 1e-13), {},
                                    &PiecewisePolynomial::Impulse::place);
  };
  return {first_from(window.from), first_from(window.to)};
}

Survey survey(const Window& window) {
  std::optional<Survey> all;
  window.for_each_arc([&](const Arc& arc) {
    const Extreme end{arc.to, arc.last, arc.piece->rough};
    if (!all) all = {arc.first, arc.last, end, end};
    all->last = arc.last;
    if (arc.last < all->least.value) all->least = end;
    if (arc.last > all->most.value) all->most = end;
    for (Extreme* const extreme : {&all->least, &all->most})
      extreme->rough = extreme->rough || (end.rough && arc.from == extreme->place);
  });
  return all.value_or(Survey{});
}

Reading read_measure(const Call& call, const Window& window, const Survey& all) {
  const double range = all.most.value - all.least.value;
  // A value far below the peak has only the digits that the peak leaves it.
  const auto level = [&](double value) {
    return Reading{value, std::max(std::abs(value), 1e-2 * all.peak())};
  };
  const double blur = (call.is_spectral() ? 1e-8 : 1e-5) * range;
  switch (call.kind) {
    case MeasureKind::Max: return unless_impulsive(level(all.most.value), window, all, 1);
    case MeasureKind::Min: return unless_impulsive(level(all.least.value), window, all, -1);
    case MeasureKind::Swing: return unless_impulsive(level(range), window, all, 0);
    case MeasureKind::ArgMax: return place_of(window, all.most, 1, blur);
    case MeasureKind::ArgMin: return place_of(window, all.least, -1, blur);
    case MeasureKind::Final: return level(all.last);
    case MeasureKind::Mean:
    case MeasureKind::Area: {
      const double mean = mean_of(window);
      const double length = call.kind == MeasureKind::Area ? window.to - window.from : 1;
      return std::isfinite(mean) ? Reading{mean * length, level(mean).scale * length}
                                 : Reading::none(
                                       "it holds the square of an impulse, which has no finite "
                                       "area; give the jump a resistance, or use an end-stop");
    }
    case MeasureKind::Rms:
      return unless_impulsive(level(std::sqrt(average(window, true))), window, all, 0);
    case MeasureKind::At: return level(survey({window.track, call.number, call.number}).last);
    case MeasureKind::When: {
      if (std::abs(all.first - call.number) <= 1e-12 * range) return {window.from, window.from};
      if (const auto place = crossing(window, call.number)) return {*place, *place};
      if (std::min(std::abs(all.most.value - call.number),
                   std::abs(all.least.value - call.number)) <= blur)
        return Reading::none("it only touches or nears that value; use argmax() or argmin()");
      return Reading::none(fmt::format("it never has that value: it stays from {:.6g} to {:.6g}",
                                       all.least.value, all.most.value));
    }
    case MeasureKind::Rising:
    case MeasureKind::Falling:
    case MeasureKind::Crossing: return counted_crossing(call, window, blur);
    case MeasureKind::Slope:
      return slope_at(window.track, call.number, range / (window.to - window.from));
    case MeasureKind::Period: return read_period(window, all);
    case MeasureKind::Bandwidth:
    case MeasureKind::Cutoff: return read_band(call, window, all);
    default: return read_step(call, window);
  }
}

}  // namespace galvo
