#pragma once

#include <optional>
#include <span>
#include <vector>

#include "solver/integrate/constraint_rank.hpp"
#include "solver/integrate/error_weights.hpp"
#include "solver/system.hpp"

namespace galvo {

/// Follows a linkage's constraints along a run. They are imposed on the rates, so their own values
/// drift slowly until a restart puts them right.
///
/// At a singular pose two branches of the motion cross, and any drift would steer the linkage from
/// one to the other. So the steps close in on the pose by thirds, a restart at a small distance
/// removes the drift, and the run coasts along its tangent to the same distance on the other side.
/// That distance goes as the fourth root of the tolerance, and the error of the passage as its
/// square.
class ConstraintMonitor {
 public:
  ConstraintMonitor(System& system, double rtol);

  /// Looks at an accepted state. `peaks` are those of the unknowns.
  void look(const double* y, const EvaluationContext& context, std::span<const double> peaks);

  [[nodiscard]] bool drifted() const { return drifted_; }
  /// The multiplier of a redundant constraint that no longer holds, or 0.
  [[nodiscard]] std::size_t broken() const { return broken_; }
  /// The multiplier of a cord that pushes, or 0.
  [[nodiscard]] std::size_t slack(std::span<const double> y, const ErrorWeights& weights) const;
  /// Holds other constraints, if those are much more independent than the present ones. True if it
  /// has, and then the run must restart.
  bool exchange(std::span<double> modes);

  /// The multiplier of the constraint that has the least hold.
  [[nodiscard]] std::size_t weakest() const { return system_.dae.constraints[held_.weakest].row; }
  [[nodiscard]] bool is_near_singular_pose() const;
  /// `longest`, or less on the way to a singular pose. 0 is no limit.
  [[nodiscard]] double limit_step(double longest) const;
  /// Whether it is time for the restart before a passage.
  [[nodiscard]] bool is_at_singular_pose() const { return is_within_window() && !stranded_; }
  /// At a restart: for how long to coast, or 0.
  double passage(std::span<const double> y, std::span<const double> rates,
                 const EvaluationContext& context);
  /// Whether it has come to a singular pose with no steady speed to take it through, as when it
  /// locks or comes to rest there.
  [[nodiscard]] bool is_stranded() const { return stranded_; }
  /// Whether the restart after a passage has changed the speeds by more than a smooth motion would.
  [[nodiscard]] bool is_jolt(std::span<const double> before, std::span<const double> after) const;

 private:
  std::size_t first_beyond(MapRun& map, double fraction, const double* y,
                           const EvaluationContext& context, std::span<const double> peaks);
  void find_rank(const double* y, const EvaluationContext& context);
  [[nodiscard]] bool is_within_window() const;
  /// The largest entry of `y` that is a mechanical speed.
  [[nodiscard]] double largest_speed(std::span<const double> y) const;

  System& system_;
  double rtol_;
  double window_;  // the least pivot at which a passage begins
  MapRun redundant_constraints_;
  std::optional<ConstraintRank> rank_;
  std::vector<double> values_;
  std::vector<double> sizes_;
  ConstraintRank::Choice held_;
  double time_ = 0;  // of `held_`
  double fall_ = 0;  // the rate at which its least pivot falls
  bool drifted_ = false;
  bool stranded_ = false;
  std::size_t broken_ = 0;
};

}  // namespace galvo
