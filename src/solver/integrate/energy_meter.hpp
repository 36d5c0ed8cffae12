#pragma once

#include <array>
#include <span>

#include "galvo/simulate.hpp"
#include "solver/integrate/integrator.hpp"

namespace galvo {

/// Keeps the model's stored, dissipated and supplied energy along a run, by quadrature on the
/// solver's own interpolant, so that asking for them does not change the run.
class EnergyMeter {
 public:
  /// `before` is the state that `run` settled from, and `surplus` the stores' energy beyond that.
  EnergyMeter(const Dae& dae, Integrator& run, std::span<const double> before, double surplus);

  /// Goes on, or back, to `elapsed` within the last step, and puts the totals in the run's modes.
  void advance_to(double elapsed);
  /// Accounts for a jump. What the sources gave and the stores did not keep counts as dissipated,
  /// as it would be in any resistance, however small.
  void cross();

  [[nodiscard]] const EnergyBalance& balance() const { return balance_; }

  void restore(const EnergyBalance& balance) { balance_ = balance; }
  /// How large the terms of the totals are, if the unknowns are of these sizes. They may cancel.
  [[nodiscard]] double scale(std::span<const double> sizes);

 private:
  void measure(const double* y, double elapsed);
  void publish();

  Integrator& run_;
  MapRun energy_;
  std::array<double, 4> values_{};
  std::size_t step_ = 0;
  double elapsed_ = 0;  // how far into that step the totals go
  EnergyBalance balance_;
};

}  // namespace galvo
