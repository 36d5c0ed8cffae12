// What a `TangentRun` does for delays.
//
// Let z(t) = x(t - T), on a stretch whose shift is s. If x had the change W and the shift r at that
// time, then z has the change W + z' (s - r - T.). The run's own equation for z gives the term in
// s. Where a jump or a corner comes out of the delay, s becomes r + T., so that the last term is
// zero.

#include "solver/tangent/tangent_run.hpp"

namespace galvo {
namespace {

/// An output jumps at a break if it moves by this share of its size. It has a corner if its rate
/// changes by the second share of itself, and by the third of its size over the whole run.
constexpr double least_echo_jump = 1e-5;
constexpr double least_echo_corner = 1e-2;
constexpr double least_echo_rate = 1e-3;
/// The change before the run is iterated until it moves by less than this share of itself.
constexpr double same_past = 1e-9;
constexpr int most_past_iterations = 300;

/// The output of a delay, on the clock of the context.
StepPolynomial output_of(const Delay& delay, const EvaluationContext& context) {
  const double* const modes = context.modes + delay.mode;
  StepPolynomial path{.degree = Delay::degree, .scale = 1 / modes[Delay::Scale]};
  if (modes[Delay::Scale] == 0) path = {};
  std::copy_n(modes + Delay::Coefficients, path.degree + 1, path.coefficients.begin());
  path.centre = -modes[Delay::Shift] * path.scale;
  return path;
}

double time_slope(const Direction& direction, std::size_t delay) {
  return direction.slope == nullptr ? 0 : direction.slope->delays[delay].time;
}

}  // namespace

TangentRun::Echo TangentRun::echo_at(std::size_t delay, const EvaluationContext& context) const {
  const Delay& own = system_.dae.delays[delay];
  const StepPolynomial path = output_of(own, context);
  return {context.origin + context.elapsed - own.time, path(context.elapsed),
          path.derivative()(context.elapsed)};
}

double TangentRun::echo_load(const Column& column, std::size_t delay, const Echo& echo,
                             double lean) {
  const auto [change, shift] = column.pasts[delay].at(echo.time, lean);
  return change - echo.rate * (shift + time_slope(column.direction, delay));
}

/// After a break, the delays whose outputs have a jump or a corner there.
std::vector<std::size_t> TangentRun::sharp_echoes(Integrator& run) const {
  std::vector<std::size_t> sharp;
  for (std::size_t k = 0; k < echoes_before_.size(); ++k) {
    const Echo& before = echoes_before_[k];
    const Echo after = echo_at(k, run.context(0));
    const double size = run.error_weights().peaks()[system_.dae.delays[k].argument];
    const double corner = least_echo_corner * (std::abs(before.rate) + std::abs(after.rate)) +
                          least_echo_rate * size / options_.stop_time;
    if (std::abs(after.value - before.value) > least_echo_jump * size ||
        std::abs(after.rate - before.rate) > corner)
      sharp.push_back(k);
  }
  return sharp;
}

double TangentRun::echo_shift(const Column& column, std::size_t delay, Integrator& run) const {
  const DoubleDouble time = run.context(0).origin - system_.dae.delays[delay].time;
  return column.pasts[delay].at(time, just_after(run.time())).shift +
         time_slope(column.direction, delay);
}

/// A past that is the value at the start may read itself, so its change is a fixed point too.
void TangentRun::start_pasts(Integrator& run) {
  const auto& delays = system_.dae.delays;
  for (Column& column : columns_) {
    for (std::size_t k = 0; k < delays.size(); ++k) {
      const DaeSlope* const slope = column.direction.slope;
      const double given = slope == nullptr ? 0 : slope->delays[k].before.value_or(0);
      column.pasts[k].before = options_.from_rest ? given : column.change[delays[k].argument];
    }
  }
  const Restart::Jump& start = run.before_start();
  if (start.after.empty()) return;
  if (by_samples_ ||
      std::ranges::any_of(stores_, [&](Pair store) { return has_jumped(run, start.after, store); }))
    throw NoDerivative{};
  for (int iteration = 0; iteration < most_past_iterations; ++iteration) {
    if (follow_start(run, start)) return;
  }
  throw NoDerivative{};
}

/// Gives each such past the change that a trial of the start has. True if all had it already.
bool TangentRun::follow_start(Integrator& run, const Restart::Jump& start) {
  const std::vector<double> y = before_;
  std::vector<Column> trial = columns_;
  pieces_ = held_pieces(system_.dae);
  pass_jump(run, start, false);
  columns_.swap(trial);
  before_ = y;
  bool settled = true;
  for (std::size_t k = 0; k < system_.dae.delays.size(); ++k) {
    const Delay& delay = system_.dae.delays[k];
    for (std::size_t j = 0; j < columns_.size() && !delay.before; ++j) {
      const double change = trial[j].change[delay.argument];
      const double earlier = std::exchange(columns_[j].pasts[k].before, change);
      settled = settled && std::abs(change - earlier) <= same_past * std::abs(change);
    }
  }
  return settled;
}

}  // namespace galvo
