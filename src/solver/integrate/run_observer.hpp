#pragma once

#include "solver/integrate/integrator.hpp"

namespace galvo {

/// Goes along with a run, and leaves it as it is. The run must keep its jumps, and hold every
/// unknown accurate throughout each step.
class RunObserver {
 public:
  RunObserver() = default;
  RunObserver(const RunObserver&) = delete;
  RunObserver& operator=(const RunObserver&) = delete;
  virtual ~RunObserver() = default;

  /// `y` is the state that the run has just settled from.
  virtual void began(Integrator& run, std::span<const double> y) = 0;
  virtual void stepped(Integrator& run) = 0;
  virtual void crossed(Integrator& run) = 0;
};

}  // namespace galvo
