#pragma once

#include "solver/events/mode_solver.hpp"
#include "solver/integrate/error_weights.hpp"
#include "solver/start/consistent_initialiser.hpp"

namespace galvo {

/// An unknown that is the integral of a nonlinear law, such as a power; or 0 if there is none.
[[nodiscard]] std::uint32_t integral_of_product(const System& system);

/// Takes a run across a break: finds the discrete state that follows it, the jumps on the way
/// there, and the consistent values.
class Restart {
 public:
  /// One jump of the stores. A break may have several, as when touching bodies strike in turn.
  struct Jump {
    /// The state halfway. A signal that jumps with an impulse is linear in the share of the impulse
    /// that has passed, as a capacitor's voltage is in its charge, so their product is taken here.
    std::vector<double> midway;
    std::vector<double> impulse_areas;
    std::vector<double> after;
    std::vector<double> modes;  ///< In which it took place.
  };
  struct Failure {
    enum class Cause : std::uint8_t { Singular, NotFinite, Diverged, Conflict, NoState };
    Cause cause;
    std::size_t unknown;
  };

  /// `error_share` is about how much of the allowed error the steps really make.
  Restart(System& system, DiscreteState& state, const ErrorWeights& error_weights, double stop_time,
          double error_share, bool keeps_jumps);

  /// `context` must have the modes of the discrete state.
  [[nodiscard]] std::optional<Failure> run(std::vector<double>& y, const EvaluationContext& context,
                                           std::span<const Load> impulses,
                                           std::span<const Crossing> crossings);

  /// Passes a point that a stepper cannot, by one backward Euler step of `length`, in whichever
  /// discrete state has a solution there. False, with all as it was, if there is none.
  bool step_over(std::vector<double>& y, const EvaluationContext& context, double length);

  [[nodiscard]] ConsistentInitialiser& initialiser() { return initialiser_; }
  /// These describe the last break. The areas are the integral of each unknown across it.
  [[nodiscard]] const std::vector<double>& impulse_areas() const { return impulse_areas_; }
  [[nodiscard]] const std::vector<Jump>& jumps() const { return jumps_; }
  /// `ModeSolver::Trial::slacks`, for the unknowns that guards read.
  [[nodiscard]] const std::vector<double>& slacks() const { return slacks_; }

 private:
  ModeSolver::Trial trial(std::span<const double> y, bool impulsive);
  void take_jump(std::vector<double>& y, const EvaluationContext& context);

  System& system_;
  DiscreteState& state_;
  const ErrorWeights& error_weights_;
  double stop_time_;
  double error_share_;
  bool keeps_jumps_;
  ModeSolver modes_;
  ConsistentInitialiser initialiser_;
  bool integrates_products_;
  std::vector<double> before_;
  std::vector<double> scales_;
  std::vector<double> slacks_;
  std::vector<double> roundings_;
  std::vector<double> impulse_areas_;
  std::vector<double> trial_modes_;
  std::vector<Jump> jumps_;
};

}  // namespace galvo
