#pragma once

#include "solver/steady/equilibrium.hpp"

namespace galvo {

/// The refusal of a model that a waveform changes.
class ChangesPeriodically : public InputError {
 public:
  using InputError::InputError;
};

/// Holding the sources at t = 0 is fair only if they just drive the model. If a waveform changes
/// the model itself, as a clock does a switch, its state at t = 0 says nothing of its mean or its
/// response. A DAE for a run always passes.
/// @throws ChangesPeriodically naming a part whose Jacobian or state at `point` is periodic in
/// time, or for `small_signals` one whose gain a source other than the input swings.
void require_time_invariant(System& system, const Equilibrium& point, bool small_signals = true);

}  // namespace galvo
