#pragma once

#include <span>
#include <vector>

#include "dae/dae.hpp"
#include "dae/map_run.hpp"

namespace galvo {

/// Takes the samples of a run. All its state is in the modes.
class Samplers {
 public:
  explicit Samplers(const Dae& dae)
      : dae_(dae), values_(dae.sampling), rows_(dae.samplers.size() + 1) {}

  /// Takes a sample for each clock that has ticked by the time `reach`, and says whether there was
  /// one. `y` and `context`, which has the `modes`, are those just before the tick.
  bool tick(std::span<const double> y, const EvaluationContext& context, DoubleDouble reach,
            std::span<double> modes);

 private:
  const Dae& dae_;
  MapRun values_;
  std::vector<double> rows_;
};

}  // namespace galvo
