#include <algorithm>
#include <numbers>

#include "expr/derivative.hpp"
#include "expr/rewrite.hpp"
#include "expr/tape.hpp"
#include "graphics/schematic/labels.hpp"
#include "model/source_input.hpp"

namespace galvo::drawing {
namespace {

using picture::Point;

std::vector<Point> sampled(Expr law, const std::vector<double>& times, const Curves& curves) {
  const Tape tape({law.pool().symbol(Kind::Time)}, {law}, curves);
  TapeRun run(tape);
  std::vector<Point> points;
  points.reserve(times.size());
  for (const double time : times) {
    *run.input(0) = time;
    run.run();
    points.push_back({time, *run.output(0)});
  }
  return points;
}

/// What the sines and the curves in a law say of its pace.
struct Pace {
  Pace(Expr law, const Network& network) {
    const double late = network.transient.stop.value_or(1);
    for (const Expr node : nodes_of({law})) {
      if (!node.has(uses(Kind::Time))) continue;
      if (node.op() == Op::Sin || node.op() == Op::Cos) {
        const double rate =
            sampled(partial(node[0], law.pool().symbol(Kind::Time)), {late}, network.curves)[0].y;
        if (std::isnormal(rate)) period = std::max(period, 2 * std::numbers::pi / std::abs(rate));
      } else if (node.op() == Op::Curve && node[0].is_constant() && node[1].is(Kind::Time)) {
        const Curve& curve = network.curves[static_cast<std::size_t>(node[0].value())];
        period = std::max(period, curve.period);
        for (const DoubleDouble& x : curve.x) corners.push_back(static_cast<double>(x));
      }
    }
    std::ranges::sort(corners);
  }

  double period = 0;  // the longest
  std::vector<double> corners;
};

/// Even times over a span, and the corners in it, so that a narrow pulse is not missed.
std::vector<double> times_over(double start, double span, const Pace& pace) {
  constexpr int steps = 256;  // the peak of a sine is then right to three digits
  std::vector<double> times;
  for (int k = 0; k <= steps; ++k) times.push_back(start + span * k / steps);
  for (std::size_t k = 0; k < pace.corners.size() && k < steps; ++k) {
    for (const double time : {pace.corners[k], pace.corners[k] + pace.period}) {
      if (time > start && time < start + span) times.push_back(time);
    }
  }
  std::ranges::sort(times);
  return times;
}

bool repeats(Expr law, double start, double period, const Curves& curves) {
  std::vector<double> times;
  for (int k = 1; k <= 32; ++k) {
    // Steps of the golden ratio keep clear of any jump.
    const double time = start + period * std::fmod(k * std::numbers::phi, 1);
    times.insert(times.end(), {time, time + period, time + 997 * period});
  }
  const auto points = sampled(law, times, curves);
  double peak = 0;
  double change = 0;
  for (std::size_t k = 0; k < points.size(); ++k) {
    peak = std::max(peak, std::abs(points[k].y));
    change = std::max(change, std::abs(points[k].y - points[k - k % 3].y));
  }
  return change <= 1e-6 * peak;
}

}  // namespace

Waveform waveform_of(const Network& network, PartId source) {
  const Signature& signature = network.signature(source);
  const auto shape = signature.shapes[signature.type->find(law_of_source(network, source).name)];
  if (shape == absent || signature.inputs > 0) return {};
  Pool pool = network.pool;
  const Expr law = network.constant(source, "gain").value_or(1) *
                   substitute(pool[shape], uses(Kind::Slot), [&](Expr slot) {
                     return pool.constant(network.numbers_of(source)[slot.index()]);
                   });
  if (!law.has(uses(Kind::Time)) || law.has((any_symbol & ~uses(Kind::Time)) | calculus)) return {};

  const Pace pace(law, network);
  double start = pace.corners.empty() ? 0 : pace.corners.front();
  double span = network.transient.stop.value_or(1);
  Waveform result;
  if (pace.period > 0 && repeats(law, start, pace.period, network.curves)) {
    result.period = pace.period;
    span = (pace.corners.empty() ? 1 : 1.75) * pace.period;
    if (!pace.corners.empty()) start += 0.75 * pace.period;
  } else if (pace.period > 0) {
    span = 3 * pace.period;
  } else if (!pace.corners.empty()) {
    const double active = pace.corners.back() > start ? pace.corners.back() - start : span;
    start -= active / 3;
    span = 5 * active / 3;
  }
  const auto points = sampled(law, times_over(start, span, pace), network.curves);
  picture::Box range;
  for (const Point point : points) {
    if (!std::isfinite(point.y)) return {};
    range.include(point);
  }
  if (!std::isnormal(range.height()) || !std::isnormal(range.width())) return {};
  result.low = range.top;
  result.high = range.bottom;
  for (const Point point : points) {
    const Point at{(point.x - range.left) / range.width(), (point.y - range.top) / range.height()};
    if (result.sketch.empty() || (at - result.sketch.back()).length() > 0.03)
      result.sketch.push_back(at);
  }
  return result;
}

}  // namespace galvo::drawing
