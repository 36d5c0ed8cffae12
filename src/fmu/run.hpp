#pragma once

#include <optional>

#include "fmu/compiled_model.hpp"
#include "solver/integrate/energy_meter.hpp"

namespace galvo::fmu {

/// What a run is made from, besides its model.
struct Experiment {
  std::vector<double> values;  ///< Of each variable. Only the parameters and the inputs are read.
  double span = 0;             ///< About how long it will run.
  double rtol = 0;

  friend bool operator==(const Experiment&, const Experiment&) = default;
};

/// A compiled model's run, from t = 0, for co-simulation.
class Run {
 public:
  /// `model` must outlive it. @throws InputError, SolverError
  Run(const CompiledModel& model, Experiment experiment);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() = default;

  [[nodiscard]] const CompiledModel& model() const { return model_; }
  [[nodiscard]] const Experiment& experiment() const { return experiment_; }
  [[nodiscard]] const System& system() const { return system_; }
  [[nodiscard]] const Dae& dae() const { return system_.dae; }
  /// The largest that each unknown has been.
  [[nodiscard]] const std::vector<double>& peaks() const {
    return integrator_->error_weights().peaks();
  }

  /// It holds from now on. Whatever that makes jump, jumps when the run is next used.
  void set_input(std::size_t input, double value);
  /// @throws SolverError, after which the run must be restored.
  void advance_to(double time);
  /// In its probe's unit.
  [[nodiscard]] double output(std::size_t probe);
  /// A reason not to trust the run that no tolerance would remove.
  [[nodiscard]] const std::optional<Diagnostic>& doubt() const { return integrator_->doubt(); }

  /// All that it goes on from.
  struct State {
    Integrator::Snapshot snapshot;
    EnergyBalance energy;
  };
  [[nodiscard]] State state() const;
  void restore(const State& state);

 private:
  void find_start();
  void begin(Scheme scheme);
  void go_on(double time);

  const CompiledModel& model_;
  Experiment experiment_;
  std::unique_ptr<LoadedDae> loaded_;
  System system_{loaded_->dae};
  std::vector<std::uint32_t> unknowns_;
  Scheme scheme_ = Scheme::Bdf;
  std::unique_ptr<Integrator> integrator_;
  std::optional<EnergyMeter> meter_;
  MapRun probes_{loaded_->dae.probes};
  std::vector<double> outputs_;
  double now_ = 0;
  bool settled_ = false;  // whether the outputs follow from the inputs
};

void serialise(Archive& archive, Experiment& serialised);
/// It is read into a state of the same run.
void serialise(Archive& archive, Run::State& serialised);

/// The equilibrium at which a run begins, for a DAE that has no moving supports and no bodies.
/// It becomes the DAE's start. @throws SolverError if there is none.
void start_at_equilibrium(Dae& dae);

}  // namespace galvo::fmu
