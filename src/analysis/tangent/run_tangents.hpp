#pragma once

#include "analysis/tangent/neighbours.hpp"
#include "analysis/transient/run_start.hpp"
#include "solver/tangent/tangent_run.hpp"

namespace galvo {

/// The derivatives of a run's probes by some values. Where it finds that it cannot give them, the
/// run goes on without it.
class RunTangents final : public RunObserver {
 public:
  explicit RunTangents(const Neighbours& of) : neighbours(of) {}

  /// For the runs of a DAE from `start`, which is its initial values or else its steady state.
  void prepare(System& system, const RunStart& start, bool from_rest);
  /// For a run in these directions.
  void prepare(const Dae& dae, std::vector<Direction> directions);
  /// Makes it ready to observe one run.
  void begin_pass(double stop_time, double rtol);
  /// Gives up the derivatives of this run and of all later ones.
  void give_up();

  [[nodiscard]] bool is_active() const { return dae_ != nullptr; }
  /// Of the last run; null if it has none.
  [[nodiscard]] TangentTrack* track(std::size_t probe);

  void began(Integrator& run, std::span<const double> y) override;
  void stepped(Integrator& run) override;
  void crossed(Integrator& run) override;

  const Neighbours& neighbours;

 private:
  template <class Action>
  void follow(const Action& action);

  const Dae* dae_ = nullptr;
  bool from_rest_ = true;
  std::deque<DaeSlope> slopes_;
  std::vector<Direction> directions_;
  std::unique_ptr<TangentRun> run_;
};

}  // namespace galvo
