#pragma once

#include "galvo/periodic.hpp"
#include "lagrangian/assemble.hpp"
#include "solver/periodic/shooting.hpp"

namespace galvo {

/// A model's periodic steady state.
class PeriodicState {
 public:
  /// Only `period`, `start` and `progress` of the options count, and they must outlive this.
  /// @throws InputError, SolverError as `periodic` does.
  PeriodicState(const Network& network, AssemblyOptions assembly, const PeriodicOptions& options,
                std::vector<Diagnostic>& diagnostics);

  /// Makes it as good as runs at this tolerance allow. @throws SolverError
  void refine(double rtol);

  /// Its waveforms repeat from t = 0.
  [[nodiscard]] const Dae& dae() const { return dae_; }
  [[nodiscard]] PeriodMap& map() { return map_; }
  [[nodiscard]] const Orbit& orbit() const { return orbit_; }
  /// The period that harmonics are counted from.
  [[nodiscard]] double fundamental_period() const;
  /// Those that are not zero.
  [[nodiscard]] std::vector<std::complex<double>> multipliers() const;

  /// Says what is special about it. False if it is unstable, or in doubt.
  bool judge(std::vector<Diagnostic>& diagnostics) const;

 private:
  [[nodiscard]] double driven_period() const;
  [[nodiscard]] Shooting search(std::vector<Diagnostic>& diagnostics);
  [[nodiscard]] SolverError failure(const Shooting& shooting) const;
  [[nodiscard]] Diagnostic instability() const;

  const Network& network_;
  const PeriodicOptions& options_;
  const Dae from_start_;
  Dae dae_;
  System system_;
  PeriodMap map_;
  Orbit orbit_;
};

}  // namespace galvo
