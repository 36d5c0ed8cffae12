#include "analysis/transient/crest_finder.hpp"

#include <algorithm>
#include <cmath>

namespace galvo {
namespace {

/// A parabola misses its crest by less than this share of its drop.
constexpr double parabola_error = 0.1;
/// One whose drop is below this share of the signal's range misses by a millionth of that.
constexpr double fine_drop = 3e-3;
/// A sample is of all the signals, so their crests share these, however many there are.
constexpr int most_crest_samples = 3;
constexpr int most_refinements = 2;
/// A sample this share of a crest's width from one of its points says nothing new.
constexpr double same_point = 1e-4;

}  // namespace

CrestFinder::Point CrestFinder::Crest::vertex() const {
  const auto [first, middle, last] = points;
  const double before = (middle.value - first.value) / (middle.time - first.time);
  const double after = (last.value - middle.value) / (last.time - middle.time);
  const double bend = (after - before) / (last.time - first.time);
  const double slope = before + bend * (middle.time - first.time);
  return {middle.time - slope / (2 * bend), middle.value - slope * slope / (4 * bend)};
}

double CrestFinder::Crest::drop() const {
  return std::max(std::abs(points[1].value - points[0].value),
                  std::abs(points[1].value - points[2].value));
}

void CrestFinder::Crest::take(Point point) {
  auto& [first, middle, last] = points;
  const double near = same_point * (last.time - first.time);
  if (point.time < first.time + near || point.time > last.time - near ||
      std::abs(point.time - middle.time) < near || !std::isfinite(point.value))
    return;
  const bool earlier = point.time < middle.time;
  const bool passes =
      (point.value - middle.value) * (2 * middle.value - first.value - last.value) > 0;
  if (passes) {
    (earlier ? last : first) = middle;
    middle = point;
  } else {
    (earlier ? first : last) = point;
  }
}

void CrestFinder::add(double time, std::span<const double> values) {
  crests_.clear();
  if (length_ > 0 && !(time > times_[1])) return;
  for (std::size_t k = 0; k < trails_.size(); ++k) {
    const auto [first, middle] = trails_[k];
    if (length_ == 2 && (middle - first) * (values[k] - middle) < 0)
      crests_.push_back({k, {{{times_[0], first}, {times_[1], middle}, {time, values[k]}}}});
    trails_[k] = {middle, values[k]};
  }
  times_ = {times_[1], time};
  length_ = std::min(length_ + 1, 2);
}

const std::vector<CrestFinder::Crest>& CrestFinder::crests(
    const std::function<ProbeRange(std::size_t)>& range_of, double from, const Sampler& sample) {
  std::erase_if(crests_, [&](const Crest& each) {
    const ProbeRange range = range_of(each.signal);
    const double value = each.vertex().value;
    const double margin = parabola_error * each.drop();
    return value - margin > range.minimum && value + margin < range.maximum;
  });
  // The share of its range by which a crest drops, or 0 if no sample could improve it.
  const auto coarseness = [&](const Crest& each) {
    const ProbeRange range = range_of(each.signal);
    const bool open = each.refinements < most_refinements && each.vertex().time > from;
    return open ? each.drop() / (range.maximum - range.minimum) : 0;
  };
  for (int count = 0; count < most_crest_samples && !crests_.empty(); ++count) {
    Crest& worst = *std::ranges::max_element(crests_, {}, coarseness);
    if (!(coarseness(worst) > fine_drop)) break;
    ++worst.refinements;
    const double time = worst.vertex().time;
    const std::span<const double> values = sample(time);
    for (Crest& each : crests_) each.take({time, values[each.signal]});
  }
  return crests_;
}

}  // namespace galvo
