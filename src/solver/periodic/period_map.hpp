#pragma once

#include <functional>

#include "solver/tangent/tangent_run.hpp"

namespace galvo {

/// All that a run goes on from, just before any break at that time, but after any tick.
struct Instant {
  /// The unknowns, and then the sampled signals, which may be left out at the very start. The peaks
  /// and the rates of a `Shot` have those too.
  std::vector<double> y;
  std::vector<double> modes;  ///< May be empty at the very start.
};

/// One run, which ends just before any break at its stop time.
struct Shot {
  Instant end;
  std::vector<double> peaks;  ///< Of the unknowns.
  std::vector<double> rates;  ///< At the end.
  std::size_t steps = 0;
};

/// A disturbance of each state sets every parasitic mode ringing, to no effect a period later. So
/// its `TangentRun` does not divide a step below this share of the period.
constexpr double finest_disturbance = 2e-4;

/// The map that takes a state to the one a given time later, with the sources starting at t = 0.
class PeriodMap {
 public:
  /// `poll` is called now and then, and may throw.
  PeriodMap(System& system, std::function<void()> poll);

  /// @throws SolverError, and NoDerivative from the observer.
  Shot run(const Instant& from, double duration, double rtol, RunObserver* observer = nullptr,
           std::span<const Load> impulses = {});

  /// The entries of `Instant::y` that carry one period into the next. The last `followers` of them
  /// are read by no equation, as is an angle that only a probe reads; they may drift.
  [[nodiscard]] const std::vector<std::uint32_t>& states() const { return states_; }
  [[nodiscard]] std::size_t followers() const { return followers_; }
  /// How many independent loops the displacements among the first `count` states make. The sum
  /// round each never changes.
  [[nodiscard]] std::size_t loops(std::size_t count) const;

  /// The size of each state, by which its changes are measured.
  [[nodiscard]] std::vector<double> scales(std::span<const double> peaks) const;
  /// A change of state k, less any whole turns that the equations cannot tell.
  [[nodiscard]] double unwound(std::size_t k, double change) const;
  /// One direction for each state, which moves it by its scale.
  [[nodiscard]] std::vector<Direction> directions(std::span<const double> scales) const;

  /// The same instant, with its sampled signals in the modes alone, as a run takes it.
  [[nodiscard]] Instant for_run(Instant instant) const;
  /// What an entry of `Instant::y` stands for. A sampled signal is of no kind.
  [[nodiscard]] Unknown meaning(std::uint32_t k) const {
    return k < system_.size() ? system_.dae.unknowns[k]
                              : Unknown{.variable = Variable::ThroughIntegral};
  }

  [[nodiscard]] System& system() const { return system_; }
  [[nodiscard]] Scheme scheme() const { return scheme_; }
  /// Whether the map is linear, but for a constant.
  [[nodiscard]] bool is_affine() const;

 private:
  Shot run_by(Scheme scheme, const Instant& from, double duration, double rtol,
              RunObserver* observer, std::span<const Load> impulses);

  System& system_;
  std::function<void()> poll_;
  Scheme scheme_;
  std::vector<std::uint32_t> all_;
  std::vector<std::uint32_t> states_;
  std::size_t followers_ = 0;
  std::vector<bool> turns_;  // for each state, whether it is an angle that is the same after a turn
};

/// The scheme that suits a run with a `TangentRun`: one with few steps.
[[nodiscard]] Scheme scheme_for_tangents(const System& system);

/// Whether the equations and the constraints have the same values in both cases, at some state
/// that favours no term. If not, this is the first row that differs, or for a sampled signal the
/// number of unknowns; otherwise it is 0. `shift` is added to the state in the second.
[[nodiscard]] std::uint32_t first_difference(const Dae& dae, double time, double other_time,
                                             Load shift = {});

}  // namespace galvo
