#pragma once

#include <span>
#include <string>
#include <vector>

#include "galvo/sweep.hpp"
#include "studies/measure_plan.hpp"

namespace galvo {

/// Limits on a measure: "over < 5", or "0.9 < final(out) <= 1.1".
class Requirement {
 public:
  /// Adds the measure to the plan, unless it is there. @throws InputError
  Requirement(const std::string& text, MeasurePlan& plan);

  /// Reads the limits, once the plan knows its units. @throws InputError
  void resolve(const MeasurePlan& plan);

  /// A measure that has no value meets nothing.
  [[nodiscard]] bool is_met(std::span<const double> measures) const;
  [[nodiscard]] std::vector<MeasureLimit> limits(const MeasurePlan& plan) const;

 private:
  struct Bound {
    Excerpt text;
    bool upper = false;
    bool strict = true;
    double value = 0;
  };
  std::size_t measure_ = 0;
  std::vector<Bound> bounds_;
};

}  // namespace galvo
