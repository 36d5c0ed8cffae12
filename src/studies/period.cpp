#include "studies/period.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace galvo {
namespace {

/// The turning points between which the signal swings by more than `least`. The window's ends are
/// left out, since they may lie anywhere in a swing.
std::vector<Extreme> turning_points(const Window& window, double first, double least) {
  std::vector<Extreme> turns;
  Extreme low{window.from, first};
  Extreme high = low;
  int direction = 0;
  window.for_each_arc([&](const PiecewisePolynomial::Arc& arc) {
    const Extreme end{arc.to, arc.last};
    if (end.value > high.value) high = end;
    if (end.value < low.value) low = end;
    const bool falls = direction >= 0 && high.value - end.value > least;
    if (!falls && !(direction <= 0 && end.value - low.value > least)) return;
    if (direction != 0) turns.push_back(falls ? high : low);
    direction = falls ? -1 : 1;
    low = high = end;
  });
  return turns;
}

struct Swing {
  double time;  // at which it is half done
  double height;
};

/// Half way between its own two ends, each swing of a decaying oscillation is at the same phase.
std::vector<Swing> swings_between(const Window& window, const std::vector<Extreme>& turns) {
  std::vector<Swing> swings;
  window.for_each_arc([&](const PiecewisePolynomial::Arc& arc) {
    const std::size_t k = swings.size();
    if (k + 1 >= turns.size() || arc.from < turns[k].place) return;
    const double height = turns[k + 1].value - turns[k].value;
    const double level = turns[k].value + height / 2;
    if ((arc.first - level) * height < 0 && (arc.last - level) * height >= 0)
      swings.push_back({arc.crossing(level), std::abs(height)});
  });
  return swings;
}

struct Estimate {
  double period = 0;
  double spread = 0;  // of the cycles, as a fraction of two swings
  bool repeats = false;
  std::vector<std::size_t> swings;  // the first pattern's, and then the last's
};

/// If the pattern repeats after `stride` swings.
Estimate estimate(const std::vector<Swing>& swings, std::size_t stride) {
  const std::size_t spans = swings.size() - stride;
  const std::size_t first = spans - std::min(spans, std::max(spans / 2, stride + 1));
  double sum = 0;
  double shortest = swings.back().time;
  double longest = 0;
  bool steady_heights = true;
  for (std::size_t k = first; k < spans; ++k) {
    const double span = swings[k + stride].time - swings[k].time;
    sum += span;
    shortest = std::min(shortest, span);
    longest = std::max(longest, span);
    if (k + stride >= spans) continue;
    // Heights may grow or die away, but if they alternate then the pattern is longer.
    const auto growth = [&](std::size_t j) {
      return swings[j + stride].height / swings[j].height - 1;
    };
    steady_heights = steady_heights && growth(k) * growth(k + stride) > -1e-6;
  }
  const double period = sum / static_cast<double>(spans - first);
  // Beats nearly repeat over a long enough pattern, so the measure is one swing there and back.
  const double spread = (longest - shortest) / period * static_cast<double>(stride) / 2;
  Estimate result{period, spread, spans > 1 && spread < 2e-3 && steady_heights};
  for (const std::size_t start : {first, spans}) {
    for (std::size_t k = 0; k < stride; ++k) result.swings.push_back(start + k);
  }
  return result;
}

Reading period_reading(const Estimate& found, const std::vector<Extreme>& turns,
                       const std::vector<Swing>& swings) {
  Reading reading{found.period, found.period};
  for (const std::size_t k : found.swings) {
    reading.witnesses.insert(reading.witnesses.end(), {{turns[k].place, turns[k].value},
                                                       {turns[k + 1].place, turns[k + 1].value},
                                                       {swings[k].time}});
  }
  if (found.spread > 2e-3) {
    reading.problem = fmt::format(
        "this is a mean: the cycles differ by {:.2g}%; run until they are steady, or give a window",
        100 * found.spread);
  }
  return reading;
}

}  // namespace

Reading read_period(const Window& window, const Survey& all) {
  const double range = all.most.value - all.least.value;
  std::optional<Reading> fallback;
  // Large swings are tried first, so that ringing on a square wave does not count.
  for (int level = 0; level < 10; ++level) {
    const double least = 0.6 * range * std::pow(3.0, -level);
    if (least <= 1e-6 * all.peak()) break;
    const auto turns = turning_points(window, all.first, least);
    const auto swings = swings_between(window, turns);
    for (std::size_t stride = 2; stride <= 16 && stride < swings.size(); stride += 2) {
      if (stride > 2 && swings.size() <= 2 * stride) break;
      const Estimate found = estimate(swings, stride);
      if (found.repeats) return period_reading(found, turns, swings);
      if (!fallback) fallback = period_reading(found, turns, swings);
    }
    if (!fallback && turns.size() == 3)
      fallback = period_reading({turns[2].place - turns[0].place}, turns, swings);
  }
  return fallback.value_or(
      Reading::none("the signal does not go through a whole cycle between two of its peaks"));
}

}  // namespace galvo
