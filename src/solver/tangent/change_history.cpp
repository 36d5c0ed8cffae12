#include "solver/tangent/change_history.hpp"

#include <algorithm>

#include "solver/integrate/collocation_table.hpp"

namespace galvo {

void ChangeHistory::append(const Step& step, double kept) {
  steps_.push_back(step);
  while (steps_.size() > 2 && steps_[2].from < step.from - kept) steps_.pop_front();
  for (int j = 0; j < Quad::size; ++j) peak = std::max(peak, std::abs(step.stages.lanes[j]));
}

ChangeHistory::Point ChangeHistory::at(DoubleDouble time, double lean) const {
  const auto next = std::ranges::upper_bound(steps_, time + lean, {}, &Step::from);
  if (next == steps_.begin()) return {before};
  const Step& step = *std::prev(next);
  const double share = std::clamp(static_cast<double>(time - step.from) / step.length, 0.0, 1.0);
  return {step.start + dot(collocation_table().shape_at(share), {step.stages.lanes - step.start}),
          step.shift};
}

double ChangeHistory::last() const {
  return steps_.empty() ? before : steps_.back().stages.lanes[CollocationTable::last];
}

}  // namespace galvo
