// A DAE as an ODE with events, for model exchange.
//
// Newton's method on an `OdeForm` finds the rest of the unknowns, and the rates of the states. Each
// guard of a switch is an event indicator, and at an event a `Run` chooses the next discrete state.
#pragma once

#include "fmu/run.hpp"

namespace galvo::fmu {

/// If probes read the totals of energy, the dissipated and the supplied are states after the
/// form's.
[[nodiscard]] std::size_t energy_states_of(const Dae& dae);
[[nodiscard]] std::size_t indicators_of(const Dae& dae);

/// The equations have no solution at a point, which may be only a trial of the importer's.
class NoSolution : public SolverError {
 public:
  using SolverError::SolverError;
};

class Ode {
 public:
  /// It starts where `run` is, and then has the use of it.
  Ode(Run& run, const OdeForm& form);

  void set_time(double time);
  void set_input(std::size_t input, double value);
  void set_state(std::size_t state, double value);

  [[nodiscard]] double state(std::size_t state) { return place_of(state); }
  /// These throw `NoSolution`.
  void solve();
  [[nodiscard]] double rate(std::size_t state);
  [[nodiscard]] double output(std::size_t probe);
  /// Positive until its event.
  [[nodiscard]] double indicator(std::size_t number);

  /// Takes the waveforms and the switches past whatever has happened by now. @throws SolverError
  void pass_event();
  /// Infinite if there is none.
  [[nodiscard]] double next_event() const;

  friend void serialise(Archive& archive, Ode& ode);

 private:
  [[nodiscard]] double& place_of(std::size_t state);
  [[nodiscard]] EvaluationContext context();
  void restart();
  void find_rest();
  [[nodiscard]] std::vector<double> residual() const;
  [[nodiscard]] bool update(const std::vector<double>& change);

  Run& run_;
  const Dae& dae_ = run_.dae();
  const OdeForm& form_;
  MapRun equations_{dae_.equations};
  MapRun probes_{dae_.probes};
  MapRun energy_{dae_.energy};
  Pattern pattern_;
  SparseLu<double> lu_{pattern_};
  Run::State at_ = run_.state();  // the last event, but with the present unknowns and energies
  double time_ = 0;
  std::vector<double> levels_;  // at which each indicator is zero
  std::vector<double> rates_;
  std::vector<double> outputs_;
  std::array<double, 4> totals_{};
  bool solved_ = false;
};

}  // namespace galvo::fmu
