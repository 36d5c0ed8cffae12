#pragma once

#include <vector>

#include "galvo/progress.hpp"
#include "solver/system.hpp"

namespace galvo {

/// Where a model ends up with its sources held.
struct Equilibrium {
  std::vector<double> y;
  std::vector<double> modes;
  /// How fast each unknown still changes; 0 for one that has come to rest. Those that change have
  /// no meaningful value in `y`.
  std::vector<double> drift;
  bool unstable = false;
  bool unproven = false;    ///< Whether no pole was found to grow, but some could not be found.
  bool near_start = false;  ///< Whether it was chosen for lying close to the initial values.
  /// Whether it rests only to within rounding, which the longest steps would magnify into a drift.
  bool inexact = false;
  /// An unknown of a relay or a limit that will not stay as it is here, or 0. The model then
  /// oscillates.
  std::size_t restless = 0;

  [[nodiscard]] EvaluationContext context() const { return {.held = true, .modes = modes.data()}; }
};

/// Makes the system's equations those of the point's modes.
void enter_topology(System& system, const Equilibrium& state);

/// The equilibrium that the initial values lie close to, stable or not, or else the one that their
/// motion leads to. Whatever charge or momentum has nowhere to go is conserved.
/// @throws SolverError if a nonlinear model reaches none.
[[nodiscard]] Equilibrium find_equilibrium(System& system, const ProgressCallback& progress,
                                           bool inexact = false);

/// The argument of a switch on whose very breakpoint `state` rests, so that small motions differ
/// from side to side; or 0. Friction there is made to stick, and an amplifier to leave its rail.
[[nodiscard]] std::size_t find_edge(System& system, Equilibrium& state);

}  // namespace galvo
