#pragma once

#include <optional>
#include <span>
#include <vector>

#include "solver/system.hpp"

namespace galvo {

/// Takes Euler angles past gimbal lock, where their first and last axes line up.
///
/// The middle angle d, measured from that pose, and the first angle a are polar coordinates of the
/// body's tilt. Close to the pole a swings round at a rate of 1 / d, and the mass matrix has the
/// condition 1 / d^2, so no stepper can follow them. But the tilt itself, d exp(i a), and the sum
/// of the first and last angles are smooth. So the steps close in on the pole by thirds, and the
/// run crosses a small window round it on the parabolas of those two.
class GimbalWatch {
 public:
  GimbalWatch(System& system, double rtol, double stop_time);

  /// Looks at an accepted state.
  void look(std::span<const double> y, const EvaluationContext& context);
  /// `longest`, or less on the way to a pole. 0 is no limit.
  [[nodiscard]] double limit_step(double longest) const;
  /// Whether it is time for the restart before a passage.
  [[nodiscard]] bool is_at_pole() const { return entered_ != nullptr; }
  /// At a restart: for how long to coast, or 0.
  double passage(std::span<const double> y, std::span<const double> rates);
  /// Corrects `y`, which is the tangent's value this long into the passage.
  void bend(const EvaluationContext& context, std::vector<double>& y);

  /// One that is so near its pole, with no passage, that rounding spoils the run; or null.
  [[nodiscard]] const Dae::Gimbal* doubtful() const { return doubtful_; }
  /// One that is so near it in `y` that rounding is all there is; or null.
  [[nodiscard]] const Dae::Gimbal* locked(std::span<const double> y) const;

 private:
  bool lacks_inertia(const Dae::Gimbal& gimbal, std::span<const double> y,
                     const EvaluationContext& context);
  void move(std::size_t angle, double further, double speed, std::vector<double>& y) const;

  /// The state that a passage starts from. The angles are in order, and the middle one counts from
  /// the pole.
  struct Entry {
    const Dae::Gimbal* gimbal = nullptr;
    double distance = 0;
    double sense = 1;  // 1 if the first and last axes point the same way at the pole, or else -1
    std::array<double, 3> speeds{};
    std::array<double, 3> accelerations{};
  };

  System& system_;
  double window_;
  double stop_time_;
  std::vector<bool> inside_;   // whether each is in its window
  std::vector<bool> regular_;  // and whether something there gives it inertia, or drives it
  double time_to_pole_ = 0;
  const Dae::Gimbal* entered_ = nullptr;
  const Dae::Gimbal* doubtful_ = nullptr;
  Entry entry_;
};

}  // namespace galvo
