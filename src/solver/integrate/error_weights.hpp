#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "solver/system.hpp"

namespace galvo {

/// The error that a step may make in each unknown. There is no absolute tolerance, for none suits
/// both picofarads and towers. Each unknown is held to a fraction of its own size, but not below a
/// millionth of the size of its kind, nor below its rounding noise. Its size is its peak so far,
/// except that a brief spike fades, so that it does not blur all that follows.
class ErrorWeights {
 public:
  /// `allowed` is at least this for an unknown that is left out of the error test.
  static constexpr double unlimited = 1e100;
  /// `allowed` is only this where nothing of an unknown's kind has moved yet. It is below anything
  /// physical, and above what rounding leaves in the speed of a body that is stuck.
  static constexpr double least = 1e-45;

  /// In SI. What sticks or blocks from the start has only rounding in it, and no size of its own.
  /// So in a model with limits, nothing counts as smaller than this.
  static constexpr double least_size = 1e-15;

  ErrorWeights(System& system, double rtol, double stop_time);

  /// Starts a stretch between events. Unknowns of index 2 or more are left out of the error test,
  /// for their error grows as the step shrinks. So are the rates that only probes read, unless
  /// `tests_rates`.
  void begin(std::span<const std::uint8_t> indices, bool tests_rates);
  /// Whether some unknown has no size yet to measure its error by.
  [[nodiscard]] bool lacks_scale() const { return !unscaled_.empty(); }
  /// Lets each unknown be taken for at least this large, until `limit_seeds` or `begin`.
  void seed(std::span<const double> sizes);
  /// Cuts the seeds down to the sizes that have really been seen.
  void limit_seeds();

  /// Takes in the state at the end of a step of this length, or of none.
  void update(const double* y, double step = 0);
  /// Finds how far rounding moves each unknown, in a step whose matrix is df/dy + s E and is
  /// solved by `solve`. The system must be linearised at `y`.
  void estimate_noise(const std::function<void(double*)>& solve, double s, const double* y,
                      const double* rates, const EvaluationContext& context);

  /// Whether an unknown is in the error test, and `shrink` would make that much stricter.
  [[nodiscard]] bool can_shrink(std::size_t k, double to) const;
  /// Takes an unknown for no larger than this, until it grows again. `begin` must follow.
  void shrink(std::size_t k, double to) { recent_[k] = lasting_[k] = to; }

  /// Whether rounding sets the allowed error of any unknown.
  [[nodiscard]] bool is_noisy() const {
    return !std::ranges::equal(noise_, allowed_,
                               [](double noise, double allowed) { return 1e3 * noise < allowed; });
  }
  void forget_noise();

  /// Writes one over the allowed errors, which grow with the sizes in `y` if that is given.
  void write_weights(double* weights, const double* y = nullptr) const;
  /// An unknown that leaves zero with no scale has nothing but its new value to be measured by.
  void admit_newcomers(const double* y, double* weights) const;

  [[nodiscard]] double rtol() const { return rtol_; }
  /// For errors that do not add up from step to step.
  [[nodiscard]] double algebraic_rtol() const { return algebraic_; }
  [[nodiscard]] const std::vector<double>& allowed() const { return allowed_; }
  [[nodiscard]] const std::vector<double>& peaks() const { return peaks_; }
  [[nodiscard]] const std::vector<double>& noise() const { return noise_; }
  /// How closely an unknown's value can be told from a threshold.
  [[nodiscard]] double resolution(std::size_t k) const {
    return rtol_ * size(k) + 100 * noise_[k] + least_;
  }
  /// How far rounding alone may have moved it.
  [[nodiscard]] double rounding(std::size_t k) const {
    return std::min(rtol_, 1e-12) * size(k) + 100 * noise_[k] + least;
  }
  /// A change below this is only rounding, or far below the allowed error, so no shorter step would
  /// show more of it.
  [[nodiscard]] double least_change(std::size_t k) const {
    return 0.01 * rtol_ * size(k) + 100 * noise_[k];
  }
  /// The `resolution` of each at `y`, but a condition is known no better than what it reads, though
  /// it has always been zero itself; and a gap no better than the largest displacement.
  void write_wide_resolutions(std::span<const double> y, std::span<double> wide) const;
  /// Whether the unknown is in the error test.
  [[nodiscard]] bool tests(std::size_t k) const { return fractions_[k] > 0; }

 private:
  friend void serialise(class Archive& archive, ErrorWeights& weights);
  [[nodiscard]] double size(std::size_t k) const { return std::max(recent_[k], lasting_[k]); }
  [[nodiscard]] double lasting_noise(std::size_t k) const;
  void refresh_floors();

  System* system_;
  double rtol_;
  // Errors in unknowns with no store do not add up from step to step, so they may be larger.
  double algebraic_ = std::max(rtol_, std::min(3e-4, 0.3 * std::pow(rtol_, 0.75)));
  double least_ = system_->dae.limits.empty() ? least : rtol_ * least_size;
  double long_time_;  // a value that lasts this long counts in full for ever
  double last_step_ = 0;
  std::vector<bool> stored_;       // whether the unknown's rate is in the equations
  std::vector<double> fractions_;  // of the peak that is allowed; 0 if it is left out
  std::vector<double> peaks_;
  std::vector<double> recent_;
  std::vector<double> lasting_;
  std::vector<double> seeds_;
  std::vector<double> noise_;
  std::vector<double> floors_;
  std::vector<double> allowed_;
  std::vector<std::uint32_t> unscaled_;
  Dither dither_;
};

}  // namespace galvo
