#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/double_double.hpp"
#include "solver/system.hpp"

namespace galvo {

enum class Initialisation : std::uint8_t { Settled, Singular, NotFinite, Diverged };

/// Backward Euler steps of one very short length, by damped Newton iteration. They are taken on the
/// linearised equations, in increments and in double-double arithmetic, so that dividing by so
/// short a step does not magnify rounding.
class BackwardEulerProjection {
 public:
  enum class Aim : std::uint8_t {
    During,  ///< One step, whose result holds any impulses.
    After,   ///< Enough steps for the impulses to pass, traced back to where they began.
  };

  /// `stop_time` is the length of the run.
  BackwardEulerProjection(System& system, double stop_time, double length, Aim aim);

  /// The equations' residual as a polynomial in time, and an impulse at its start.
  struct Forcing {
    std::vector<DoubleDouble> constant;
    std::vector<DoubleDouble> impulse;
    std::vector<DoubleDouble> slope;
    std::vector<DoubleDouble> curvature;
  };
  struct Response {
    std::vector<double> change;
    std::vector<double> rate;
    std::vector<double> impulse_areas;  ///< The integral of each unknown's impulse.
  };

  /// Iterates on `y`. `impulse` gives that of each iteration; `taken` learns what came of it, and
  /// which fraction of the change was made.
  Initialisation solve(std::vector<double>& y, const EvaluationContext& context,
                       std::span<const double> scales,
                       const std::function<std::vector<DoubleDouble>()>& impulse,
                       const std::function<void(const Response&, double)>& taken = {});

  /// Factors at `y`, or close by if a law such as v^3 has no slope just there or if `nudge` is set.
  bool factor(std::span<const double> y, const EvaluationContext& context,
              std::span<const double> scales, bool nudge = false);
  /// These use the last factors.
  [[nodiscard]] Forcing forcing_at(std::span<const double> y) const;
  [[nodiscard]] Response respond(const Forcing& forcing);

  /// The first step's answer to an impulse alone.
  [[nodiscard]] std::vector<DoubleDouble> first_answer(std::vector<DoubleDouble> impulse);

  [[nodiscard]] double length() const { return length_; }
  [[nodiscard]] std::size_t culprit() const { return culprit_; }

 private:
  [[nodiscard]] std::array<double, Unknown::kinds> sizes_of_kinds(
      const std::vector<double>& sizes) const;
  [[nodiscard]] std::vector<double> floors_of_rates(
      const std::array<double, Unknown::kinds>& kinds) const;
  bool factor_here();
  void step_from_undefined(std::vector<double>& y, const EvaluationContext& context,
                           std::span<const double> scales);
  double damping(std::span<const double> y, const EvaluationContext& context,
                 const std::vector<double>& change);
  double relative_size(const Response& response, std::span<const double> y,
                       std::vector<double>& scales);

  System& system_;
  double stop_time_;
  double length_;
  Aim aim_;
  SparseLu<DoubleDouble> lu_;
  bool factored_ = false;
  std::vector<double> factored_jacobian_;
  int halvings_ = 1;
  std::size_t culprit_ = 0;
};

}  // namespace galvo
