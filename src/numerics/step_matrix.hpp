#pragma once

#include <span>
#include <vector>

#include "base/wide.hpp"
#include "numerics/klu.hpp"
#include "numerics/system.hpp"

namespace galvo {

/// The factors of df/dy + s E, for Newton's method in a step. They are KLU's, unless a test shows
/// that rounding has spoilt those, when they are made in wide arithmetic.
class StepMatrix {
 public:
  explicit StepMatrix(const System& system);

  /// Factors at the point where the system was last linearised. `allowed` gives the error that
  /// matters in each unknown, for the test; if it is empty there is none. False if singular.
  bool factor(double s, std::span<const double> allowed);
  /// Makes the next `factor` choose its pivots afresh.
  void forget_pivots() { pivoted_at_ = 0; }
  /// Whether the last `factor` found a slope that had changed by orders of magnitude.
  [[nodiscard]] bool changed() const { return changed_; }
  void solve(double* x);

 private:
  void fill(double s);
  bool is_accurate(double s, std::span<const double> allowed);

  const System& system_;
  Klu<double> klu_;
  SparseLu<Wide> wide_lu_;
  std::vector<double> fixed_;
  std::vector<double> storage_;
  std::vector<double> values_;
  std::vector<int> slope_places_;  // of each entry of each slope
  std::vector<Wide> wide_work_;
  std::vector<double> pivoted_slopes_;
  double pivoted_at_ = 0;
  bool changed_ = false;
  bool wide_ = false;
};

}  // namespace galvo
