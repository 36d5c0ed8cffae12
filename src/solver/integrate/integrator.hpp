#pragma once

#include <memory>
#include <optional>

#include "linalg/flush_to_zero.hpp"
#include "solver/events/breakpoints.hpp"
#include "solver/events/event_locator.hpp"
#include "solver/events/restart.hpp"
#include "solver/events/samplers.hpp"
#include "solver/integrate/assumption_watch.hpp"
#include "solver/integrate/constraint_monitor.hpp"
#include "solver/integrate/delay_history.hpp"
#include "solver/integrate/gimbal_watch.hpp"

namespace galvo {

/// The steppers.
enum class Scheme : std::uint8_t {
  Bdf,
  Radau,        ///< For a system that is linear between events.
  Collocation,  ///< For a system that `SmallPencil` suits.
};

/// The one that is likely to be the quickest.
[[nodiscard]] Scheme best_scheme(const System& system);

struct IntegratorOptions {
  double stop_time = 0;  ///< The run goes from 0 to here. Its least steps are shares of this.
  double rtol = 0;
  bool held = false;              ///< Whether the sources stay at their values for t = 0.
  std::span<const double> modes;  ///< Of an earlier run that this one goes on from, if any.
  Scheme scheme = Scheme::Bdf;
  bool jumps = false;  ///< Whether to keep each jump.
  /// The unknowns that the caller looks at, at the times that it gives to `step`.
  std::span<const std::uint32_t> observed;
  std::span<const double> expected_peaks;  ///< Of the unknowns in an earlier run, if there was one.
  bool paused = false;                     ///< Whether it waits at t = 0 for `run_until`.
};

/// Steps a DAE through time. The run is cut into stretches at every breakpoint of a waveform and
/// every event; each starts from settled values and has its own clock, from zero.
///
/// Every failure is a `SolverError` that names the time and the signal.
class Integrator {
 public:
  /// Settles `y` under `impulses`, at t = 0.
  Integrator(System& system, const IntegratorOptions& options, std::vector<double> y,
             std::span<const Load> impulses);

  [[nodiscard]] bool finished() const { return finished_; }
  /// Takes one step. If it ends at a break, `cross` must come before the next. `sight` is the next
  /// time, on the stretch's clock, at which the caller looks; 0 stands for all times.
  void step(double sight = 0);
  [[nodiscard]] bool at_break() const { return break_ != Break::None; }
  [[nodiscard]] bool at_event() const { return break_ == Break::Event; }
  /// A time no farther than this from the break cannot be told from it.
  [[nodiscard]] double blur() const { return blur_ + instant(time()); }
  /// Passes the break, and settles what follows it.
  void cross();

  /// Once it has finished: settles what the caller has changed in the modes, and lets it go on to
  /// this time, which may be now.
  void run_until(double until);
  /// All that a finished run goes on from.
  struct Snapshot {
    DoubleDouble time;
    std::vector<double> y;
    DiscreteState discrete;
    Breakpoints breakpoints;
    ErrorWeights error_weights;
    DelayHistory delays;
  };
  [[nodiscard]] Snapshot snapshot() const;
  /// `run_until` must follow.
  void restore(const Snapshot& snapshot);

  /// The last step, on the stretch's clock. After a break both are 0.
  [[nodiscard]] double from() const { return from_; }
  [[nodiscard]] double to() const { return to_; }
  /// The state at `to()`.
  [[nodiscard]] std::span<const double> state() const {
    return to_ > 0 && !at_break() ? stepper_->state() : y_;
  }
  /// The state within the last step, valid until the next call. If some unknowns are listed, only
  /// those are.
  [[nodiscard]] std::span<const double> sample(double elapsed,
                                               std::span<const std::uint32_t> only = {}) {
    return stepper_->interpolate(elapsed, only);
  }
  /// The rate of each unknown at `to()`, on the polynomial of the last step.
  [[nodiscard]] std::vector<double> rates();
  /// At an event, the unknown of each guard that has been crossed.
  [[nodiscard]] std::vector<std::uint32_t> crossed_guards() const;
  /// As for a `Stepper`.
  [[nodiscard]] int pieces() const { return stepper_->pieces(); }
  [[nodiscard]] bool is_rough() const { return to_ > 0 && stepper_->is_rough(); }
  [[nodiscard]] EvaluationContext context(double elapsed) {
    return {options_.held ? DoubleDouble() : origin_, elapsed, options_.held, modes().data()};
  }
  [[nodiscard]] double time() const { return static_cast<double>(origin_ + to_); }
  [[nodiscard]] std::vector<double>& modes() { return discrete_.modes(); }

  /// The integral of each unknown across the last break.
  [[nodiscard]] const std::vector<double>& impulse_areas() const {
    return restart_.impulse_areas();
  }
  /// Those of the last break, if the options ask for them.
  [[nodiscard]] const std::vector<Restart::Jump>& jumps() const { return restart_.jumps(); }
  /// If the past of a delay is its value at the start: the state just before t = 0 that gave it.
  [[nodiscard]] const Restart::Jump& before_start() const { return before_start_; }
  [[nodiscard]] const ErrorWeights& error_weights() const { return error_weights_; }
  /// A reason not to trust the run that no tolerance would remove.
  [[nodiscard]] const std::optional<Diagnostic>& doubt() const { return doubt_; }
  [[nodiscard]] bool grazed() const { return events_.grazed() || jolted_; }
  [[nodiscard]] std::size_t steps() const { return steps_; }

 private:
  enum class Break : std::uint8_t { None, Breakpoint, Event, Stall, Drift, Dip };
  enum class Passage : std::uint8_t { None, SingularPose, GimbalLock };

  void advance_waveforms(double slack);
  [[nodiscard]] DoubleDouble next_breakpoint() const {
    return std::min(breakpoints_.next(), delays_.next());
  }
  void start_memories(std::span<const Load> impulses);
  std::vector<double> settle_before_start(std::span<const Load> impulses);
  void doubt_delayed_impulses();
  void settle(std::span<const Load> impulses, std::span<const Crossing> crossings = {});
  void begin_stretch();
  void make_stepper();
  void reset_clock();
  bool step_over_stall();
  bool overshoots(double event);
  double polish(const EventLocator::Event& event);
  bool seed_scales(double length);
  [[nodiscard]] double first_step(double length) const;
  void check_progress();
  void note_event(bool brief);
  /// How a message about this time begins.
  [[nodiscard]] std::string when(double now, int digits) const;
  [[noreturn]] void fail_to_settle(Restart::Failure failure) const;
  [[noreturn]] void fail_to_step() const;
  [[noreturn]] void fail(std::size_t unknown, const std::string& what, std::string help) const;

  // These are in integrator_linkage.cpp.
  [[nodiscard]] double longest_step() const;
  bool begin_passage();
  void step_through();
  void check_landing();
  void remove_drift();
  void check_assumptions();
  void check_constraints();
  void doubt_branch();
  void check_gimbals();
  void refuse_gimbal_lock(std::span<const double> y) const;

  std::optional<FlushToZero> flush_;
  System& system_;
  IntegratorOptions options_;
  std::vector<double> y_;
  std::vector<double> rates_;
  DiscreteState discrete_;
  Breakpoints breakpoints_;
  Samplers samplers_{system_.dae};
  DelayHistory delays_;
  Restart::Jump before_start_;
  ErrorWeights error_weights_;
  Restart restart_;
  EventLocator events_;
  std::unique_ptr<Stepper> stepper_;
  std::size_t growths_ = 0;  // of the pattern, when the stepper was made
  ConstraintMonitor constraints_;
  GimbalWatch gimbals_;
  AssumptionWatch assumptions_{system_.dae};
  std::optional<Diagnostic> doubt_;
  // Runs at two tolerances then differ even in what the error test cannot see.
  double longest_ = 0.3 * options_.stop_time * std::pow(options_.rtol, 1.0 / 6);
  double until_ = options_.paused ? 0 : options_.stop_time;

  DoubleDouble origin_;
  DoubleDouble end_;  // of this stretch
  double from_ = 0;
  double to_ = 0;
  double blur_ = 0;
  Break break_ = Break::None;
  bool finished_ = false;
  Passage passage_ = Passage::None;  // that this stretch is
  bool jolted_ = false;              // whether one has not been smooth
  std::size_t steps_ = 0;
  std::size_t seeded_at_ = 0;
  double checked_time_ = 0;
  int chattering_events_ = 0;
  double chattering_since_ = 0;
  double stall_length_ = 0;
  int stalls_ = 0;  // in quick succession
  double stalled_at_ = 0;
  std::size_t stretch_steps_ = 0;
};

}  // namespace galvo
