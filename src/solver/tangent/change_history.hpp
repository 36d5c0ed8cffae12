#pragma once

#include <array>
#include <deque>

#include "base/double_double.hpp"
#include "base/quad.hpp"

namespace galvo {

/// What the argument of a delay has gained in one direction, for as long as the delay holds it.
class ChangeHistory {
 public:
  struct Step {
    DoubleDouble from;
    double length = 0;
    double shift = 0;
    double start = 0;  ///< The change at its start, and then at its stages.
    Quad stages;
  };
  struct Point {
    double change = 0;
    double shift = 0;
  };

  /// Forgets the steps that end more than `kept` before this one.
  void append(const Step& step, double kept);
  /// On the step that holds `time` + `lean`, which picks the side of a jump.
  [[nodiscard]] Point at(DoubleDouble time, double lean) const;
  /// At the end of the last step.
  [[nodiscard]] double last() const;

  double before = 0;  ///< The change before the run.
  double peak = 0;

 private:
  std::deque<Step> steps_;
};

}  // namespace galvo
