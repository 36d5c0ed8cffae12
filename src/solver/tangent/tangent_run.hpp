// The variational equations along a run.
//
// Let E y' + f(y, t) = 0 move a little in some direction: a value of the model, the starting state,
// or a small input u. Each stretch between breaks then begins later, by the `shift` s, and the
// state at a given time on its own clock gains the `change` W. With a dot for the derivative of a
// term at fixed y and t,
//
//     (E W + E. y)' + df/dy W + f. + s df/dt = u.
//
// That is linear, so each step is one factorisation for all directions, and one solution for each.
// The method is Radau IIA of four stages, on the run's own polynomials. It divides the run's steps
// where W needs that, as when the run itself is at rest.
//
// At the end of a stretch the shift becomes that of the break: the derivative of a waveform's
// breakpoint, or what keeps an event's guard g on its level, s - W[g] / y'[g]. W gains y' times the
// difference, and its charges and momenta then pass through the linearised jumps. This is the
// saltation matrix, but with no need of the rates after the break, which may be enormous.
#pragma once

#include <deque>
#include <functional>

#include "galvo/progress.hpp"
#include "solver/integrate/run_observer.hpp"
#include "solver/tangent/change_history.hpp"
#include "solver/tangent/dae_slope.hpp"
#include "solver/tangent/stage_matrix.hpp"
#include "solver/tangent/tangent_track.hpp"

namespace galvo {

struct Direction {
  DaeSlope* slope = nullptr;            ///< Of the model, if that changes.
  std::function<double(double)> input;  ///< What `Dae::input` gains, in time, if anything.
  /// What each unknown, and then each sampled signal, gains before the run settles. It may be
  /// shorter, or empty.
  std::vector<double> start;
  std::span<const Load> impulses;  ///< What the impulses on that gain.
};

struct TangentOptions {
  double stop_time = 0;
  double rtol = 0;              ///< As for a run.
  double longest = HUGE_VAL;    ///< Step, so that an input is resolved.
  double shortest = 0;          ///< A step is not divided to below this.
  std::vector<double> outputs;  ///< The unit, in SI, of every probe; or none, for no tracks.
  /// Whether the stores need only be as good at the ends of steps as `rtol` says. Otherwise they
  /// are far better, as a multiplier near 1 needs.
  bool is_lean = false;
  bool from_rest = true;  ///< If not, each delay has always had the state that the run starts from.
  ProgressCallback progress;  ///< Is asked at each step, as one of the run's may hold very many.
};

class TangentRun final : public RunObserver {
 public:
  TangentRun(const Dae& dae, std::vector<Direction> directions, TangentOptions options);

  /// @throws NoDerivative if the linearised equations have no solution.
  void began(Integrator& run, std::span<const double> y) override;
  void stepped(Integrator& run) override;
  void crossed(Integrator& run) override;

  /// After a step that ends at a break or at the stop time: the rate of each unknown, and its
  /// derivative in one direction, at a time that itself has the derivative `shift`. Those of the
  /// sampled signals follow the derivatives.
  [[nodiscard]] const std::vector<double>& rates() const { return rates_; }
  [[nodiscard]] std::vector<double> change(std::size_t direction, double shift = 0) const;

  /// False if it has met a break that has no single derivative, such as two events at one time that
  /// would part. It has then gone on with one of their derivatives.
  [[nodiscard]] bool is_exact() const { return exact_; }
  [[nodiscard]] std::deque<TangentTrack>& tracks() { return tracks_; }

 private:
  /// The largest values so far, which errors are measured by.
  struct Peaks {
    std::vector<double> stores;
    std::array<double, Unknown::kinds> kinds{};
    std::vector<double> outputs;
  };
  struct Column {
    Direction direction;
    double shift = 0;
    std::vector<double> change;
    std::vector<double> samples;  // the change in each mode, if the DAE has sampled signals
    std::vector<Quad> stages;     // of the change, in the step that is being tried
    std::vector<Quad> outputs;    // likewise, from 1
    std::vector<double> last_outputs;
    Peaks peaks;
    std::vector<ChangeHistory> pasts;  // of each delay
    double floor_share = 1;            // of the floors that the run's own size sets
  };
  /// What comes out of a delay at some time.
  struct Echo {
    DoubleDouble time;  // at which it went in
    double value = 0;
    double rate = 0;
  };
  /// The run itself, at the stages of a step.
  struct Stages {
    std::array<EvaluationContext, Quad::size> contexts;
    std::array<std::vector<double>, Quad::size> states;
    std::vector<Quad> y;
    std::vector<double> start;
    std::vector<Quad> jacobian;
    std::vector<Quad> time_derivatives;
    std::vector<Quad> probe_jacobian;
    std::vector<Quad> probe_time_derivatives;
    std::vector<std::array<Echo, Quad::size>> echoes;  // of each delay
  };
  /// A column on its way through a jump.
  struct Passage {
    std::vector<DoubleDouble> lack;
    std::vector<DoubleDouble> rebounds;
    std::vector<double> before;
    std::vector<double> areas;
  };

  /// Visits each `DaeSlope` that moves the equations in a column.
  template <class Visit>
  void for_each_slope(const Column& column, const EvaluationContext& context, const Visit& visit) {
    if (column.direction.slope != nullptr) visit(*column.direction.slope);
    if (by_samples_ && by_samples_->enter_samples(context.modes, column.samples))
      visit(*by_samples_);
  }
  /// Adds what those give for one map, but for its rate terms.
  template <class Real>
  void add_slopes(const Column& column, MapSlope DaeSlope::* map, const double* y,
                  const EvaluationContext& context, Real* out) {
    for_each_slope(column, context, [&](DaeSlope& slope) {
      (slope.*map).add_values(y, context, slope.modes(), out);
    });
  }
  /// A lean that passes every break which cannot be told from this time.
  [[nodiscard]] static double just_after(double time) { return 2 * instant(time); }

  // In tangent_steps.cpp.
  void enter_stretch(Integrator& run);
  void sample_stages(Integrator& run, double from, double length);
  void write_right_side(Column& column, const QuadMatrix& rates, double length);
  void add_slope(MapSlope& slope, const DaeSlope& of, double factor, std::span<Quad> out);
  void find_outputs(Column& column);
  void set_floors(Integrator& run);
  [[nodiscard]] double error_of(const Column& column, double worst) const;
  [[nodiscard]] double attempt(Integrator& run, double from, double length);
  void add_to_tracks(double time, double length);
  void accept(DoubleDouble time, double length);

  // In tangent_breaks.cpp.
  [[nodiscard]] bool is_smooth_across_stall(Integrator& run);
  void note_end(Integrator& run);
  [[nodiscard]] std::vector<std::int64_t> pieces_at(DoubleDouble time) const;
  [[nodiscard]] double breakpoint_shift(const Column& column, std::span<const std::int64_t> pieces,
                                        double time);
  [[nodiscard]] double event_shift(const Column& column, std::span<const double> peaks);
  [[nodiscard]] double break_shift(const Column& column, Integrator& run,
                                   std::span<const std::int64_t> pieces,
                                   std::span<const std::size_t> echoes);
  void enter_modes(Integrator& run, const EvaluationContext& context, std::span<const double> y);
  void take_samples(Integrator& run, EvaluationContext context, std::span<const double> y);
  void take_first_samples(Integrator& run);
  [[nodiscard]] bool has_jumped(Integrator& run, std::span<const double> after, Pair store) const;
  void pass_jumps(Integrator& run, bool always);
  void pass_jump(Integrator& run, const Restart::Jump& jump, bool is_recorded = true);
  [[nodiscard]] std::vector<DoubleDouble> lack_of(const Column& column,
                                                  const EvaluationContext& context);
  [[nodiscard]] std::vector<DoubleDouble> rebounds_of(const Column& column,
                                                      std::span<const double> modes) const;
  void euler_step(Column& column, std::vector<DoubleDouble> loads, std::span<const double> from,
                  std::span<const double> y, const EvaluationContext& context,
                  SparseLu<DoubleDouble>& lu);
  void record_impulses(const Restart::Jump& jump, const EvaluationContext& context,
                       const std::vector<Passage>& passages);

  // In tangent_delays.cpp.
  [[nodiscard]] Echo echo_at(std::size_t delay, const EvaluationContext& context) const;
  [[nodiscard]] static double echo_load(const Column& column, std::size_t delay, const Echo& echo,
                                        double lean);
  [[nodiscard]] std::vector<std::size_t> sharp_echoes(Integrator& run) const;
  [[nodiscard]] double echo_shift(const Column& column, std::size_t delay, Integrator& run) const;
  void start_pasts(Integrator& run);
  bool follow_start(Integrator& run, const Restart::Jump& start);

  TangentOptions options_;
  double tolerance_;
  double output_tolerance_;
  System system_;  // its own, since the run's steppers rely on the state of theirs
  MapRun probes_;
  MapRun sampling_;
  std::optional<DaeSlope> by_samples_;
  std::optional<StageMatrix> matrix_;
  std::size_t growths_ = 0;
  std::vector<Column> columns_;
  Column own_;  // the run's own probes, which the tracks must resolve too
  std::deque<TangentTrack> tracks_;
  Stages at_;
  std::vector<Pair> stores_;
  std::vector<std::size_t> store_kinds_;
  std::vector<Quad*> sides_;  // the `stages` of each column
  std::vector<double> store_floors_;
  std::vector<double> past_floors_;
  std::vector<double> output_floors_;
  std::vector<double> row_;
  double next_ = HUGE_VAL;  // the length to try
  bool fresh_ = true;       // whether no step of the stretch has been taken
  DoubleDouble origin_;
  std::vector<double> stretch_modes_;  // as they were at that time

  // These describe the last break.
  std::vector<std::int64_t> pieces_;  // of each waveform, since then
  std::vector<double> before_;
  std::vector<double> modes_before_;
  EvaluationContext context_before_;
  std::vector<double> rates_;
  std::vector<Echo> echoes_before_;
  std::vector<std::uint32_t> guards_;
  bool stalled_ = false;
  bool exact_ = true;
};

}  // namespace galvo
