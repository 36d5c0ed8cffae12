#pragma once

#include "solver/steady/equilibrium.hpp"

namespace galvo {

struct Relaxation {
  std::size_t turning = 0;                     ///< An angle that keeps turning, or 0.
  std::array<double, Unknown::kinds> peaks{};  ///< Of each kind of unknown, on the way.
  std::size_t switching =
      0;               ///< The condition of a switch that a lasting motion keeps working, or 0.
  bool ended = false;  ///< Whether the motion was followed to its end, with no restart.
  /// If it was not: where the model's own motion was last seen, less its mean.
  std::vector<double> swing;
  /// And some of its states, from the later half of what was followed.
  std::vector<std::vector<double>> samples;
};

/// How closely a motion is followed. A rough one takes a hundredth of the steps, and may end at
/// another equilibrium than the true one.
enum class Care : std::uint8_t { Rough, Close };

/// Sets each mechanical speed and momentum below this share of the peak of its kind to zero.
void stop_slow_motion(const Dae& dae, const Relaxation& way, double share, std::span<double> y);

/// Brings `state` near an equilibrium by integrating with the sources held, so that the true motion
/// decides between several. A motion that does not die down is restarted from its own mean, which
/// takes its energy and keeps whatever is conserved.
/// @throws SolverError if the motion cannot be followed; `state` is then as far as it came.
Relaxation relax(System& system, Equilibrium& state, Care care, const ProgressCallback& progress);

}  // namespace galvo
