// What a `TangentRun` does at the start, and at each break.

#include "solver/tangent/tangent_run.hpp"

namespace galvo {
namespace {

/// The length of the backward Euler steps through a jump, as a share of the run. It is far longer
/// than those of the run's own restart, whose drift would otherwise pass for an impulse.
constexpr double jump_share = 1e-14;
/// An impulse is gone after one step for each index above 1.
constexpr int steps_through_jump = 3;
/// A store that moves by less than this share of its size only loses the error of an event.
constexpr double least_real_jump = 1e-5;
/// In SI, what a store that has no size yet may drift by in the run's own restart.
constexpr double restart_drift = 1e-22;
/// A guard whose rate would move it by less than this share of its size, in the whole run, only
/// rests on its level. Nothing jumps there, so the event's time does not matter.
constexpr double resting_guard = 1e-6;
/// Shifts that agree to this share are the same: those of breakpoints, and those of guards.
constexpr double same_breakpoint_shift = 1e-6;
constexpr double same_event_shift = 1e-2;
constexpr double same_sample = 1e-6;
/// Across a stall, a kernel may leave its tangent by what this share of its variables would do.
constexpr double stall_departure = 1e-6;
/// A probe's impulse is taken as spread over this share of the run, as its mean takes it.
constexpr double impulse_share = 1e-9;

std::vector<double> plus_multiple(std::vector<double> x, double factor,
                                  std::span<const double> other) {
  for (std::size_t k = 0; k < x.size(); ++k) x[k] += factor * other[k];
  return x;
}

/// Adds the derivative of a map that has been linearised at `y`, but for its rate terms.
template <class Real>
void add_tangent(const MapRun& map, std::span<const double> change, double shift, Real* out) {
  add_product<Real>(map.map().stamps, change.data(), out);
  add_product<Real>(map.jacobian(), change.data(), out);
  for (const auto& [row, value] : map.time_derivatives()) add_at(row, Real(shift * value), out);
}

}  // namespace

std::vector<double> TangentRun::change(std::size_t direction, double shift) const {
  const Column& column = columns_[direction];
  std::vector<double> all = plus_multiple(column.change, shift - column.shift, rates_);
  for (const Sampler& each : system_.dae.samplers)
    all.push_back(column.samples[each.mode + Sampler::Held]);
  return all;
}

std::vector<std::int64_t> TangentRun::pieces_at(DoubleDouble time) const {
  std::vector<std::int64_t> pieces;
  pieces.reserve(system_.dae.waveforms.size());
  for (const Switch& each : system_.dae.waveforms)
    pieces.push_back(each.curve.piece_at(time + instant(static_cast<double>(time))));
  return pieces;
}

/// The run has stepped over a point that it could not pass. That may be where a law turns too
/// sharply to follow, or only where Newton's method had left too much. In the second case nothing
/// switches, and the Jacobian on each side tells the kernels' values on the other.
bool TangentRun::is_smooth_across_stall(Integrator& run) {
  const Dae& dae = system_.dae;
  if (fresh_) return false;
  const auto keeps = [&](std::uint32_t mode, std::uint32_t count) {
    return std::equal(&stretch_modes_[mode], &stretch_modes_[mode] + count, &run.modes()[mode]);
  };
  if (!std::ranges::all_of(dae.switches, [&](const Switch& each) { return keeps(each.mode, 3); }) ||
      !std::ranges::all_of(dae.relays, [&](const Relay& each) { return keeps(each.mode, 1); }) ||
      !std::ranges::all_of(dae.limits, [&](const Complementarity& each) {
        return keeps(each.mode, Complementarity::Modes);
      }))
    return false;
  const std::array<std::span<const double>, 2> sides = {at_.states.back(), run.state()};
  std::vector<double> limits = run.error_weights().peaks();
  for (double& each : limits) each *= stall_departure;
  limits[0] = HUGE_VAL;
  MapRun& kernels = system_.equations;
  return std::ranges::all_of(std::array{0, 1}, [&](int side) {
    const std::span<const double> here = sides[side];
    const std::span<const double> there = sides[1 - side];
    kernels.compute(there.data(), run.context(0));
    const std::vector<Load> values = kernels.values();
    kernels.linearise(here.data(), run.context(0));
    const std::vector<double> fall = plus_multiple({there.begin(), there.end()}, -1, here);
    return kernels.departure(values, fall.data(), limits.data()) <= 1;
  });
}

void TangentRun::note_end(Integrator& run) {
  before_.assign(run.state().begin(), run.state().end());
  guards_ = run.crossed_guards();
  if (by_samples_) modes_before_ = run.modes();
  context_before_ = run.context(run.to());
  echoes_before_.clear();
  for (std::size_t k = 0; k < system_.dae.delays.size(); ++k)
    echoes_before_.push_back(echo_at(k, context_before_));
  stalled_ = run.to() == 0;
  if (stalled_ && !is_smooth_across_stall(run)) exact_ = false;
  rates_ = run.to() > 0 ? run.rates() : std::vector<double>(before_.size());
}

void TangentRun::enter_modes(Integrator& run, const EvaluationContext& context,
                             std::span<const double> y) {
  system_.topologies.enter(system_, y, context,
                           system_.largest_by_kind(run.error_weights().peaks()),
                           options_.stop_time);
  for (const Column& column : columns_) {
    if (column.direction.slope != nullptr) column.direction.slope->enter(context, pieces_);
  }
}

/// That of the breakpoints that are passed on the way to these pieces, if there are any.
double TangentRun::breakpoint_shift(const Column& column, std::span<const std::int64_t> pieces,
                                    double time) {
  const DaeSlope* const slope = column.direction.slope;
  std::optional<double> first;
  for (std::size_t k = 0; k < pieces.size(); ++k) {
    for (std::int64_t number = pieces_[k]; number < pieces[k]; ++number) {
      const double shift = slope == nullptr ? 0 : slope->breakpoint(k, number);
      if (!first) first = shift;
      if (std::abs(shift - *first) > same_breakpoint_shift * (std::abs(shift) + time))
        exact_ = false;
    }
  }
  return first.value_or(column.shift);
}

double TangentRun::event_shift(const Column& column, std::span<const double> peaks) {
  std::optional<double> first;
  for (const std::uint32_t guard : guards_) {
    if (std::abs(rates_[guard]) * options_.stop_time <= resting_guard * peaks[guard]) continue;
    const double delay = -column.change[guard] / rates_[guard];
    if (!first) first = delay;
    const double floor = resting_guard * peaks[guard] / std::abs(rates_[guard]);
    if (std::abs(delay - *first) > same_event_shift * std::abs(delay) + floor) exact_ = false;
  }
  return column.shift + first.value_or(0);
}

void TangentRun::began(Integrator& run, std::span<const double> y) {
  before_.assign(y.begin(), y.end());
  start_pasts(run);
  if (by_samples_) take_first_samples(run);
  pieces_ = pieces_at(0);
  // A corner at the very start would leave the run if it moved one way.
  for (const Column& column : columns_) {
    for (std::size_t k = 0; k < pieces_.size() && column.direction.slope != nullptr; ++k) {
      const Curve& curve = system_.dae.waveforms[k].curve;
      for (std::int64_t number = pieces_[k] - 1; curve.breakpoint(number) == 0; --number) {
        const double shift = column.direction.slope->breakpoint(k, number);
        if (std::abs(shift) > same_breakpoint_shift * options_.stop_time) exact_ = false;
      }
    }
  }
  pass_jumps(run, true);
}

/// `echoes` are the delays that a jump or a corner comes out of here.
double TangentRun::break_shift(const Column& column, Integrator& run,
                               std::span<const std::int64_t> pieces,
                               std::span<const std::size_t> echoes) {
  std::optional<double> shift;
  if (!std::ranges::equal(pieces, pieces_)) {
    shift = breakpoint_shift(column, pieces, run.time());
  } else if (!guards_.empty()) {
    shift = event_shift(column, run.error_weights().peaks());
  }
  for (const std::size_t delay : echoes) {
    const double own = echo_shift(column, delay, run);
    if (!shift) shift = own;
    if (std::abs(own - *shift) > same_breakpoint_shift * (std::abs(own) + run.time()))
      exact_ = false;
  }
  return shift.value_or(column.shift);
}

void TangentRun::crossed(Integrator& run) {
  const std::vector<std::int64_t> pieces = pieces_at(run.context(0).origin);
  const std::vector<std::size_t> echoes = sharp_echoes(run);
  for (Column& column : columns_) {
    const double shift = break_shift(column, run, pieces, echoes);
    const double delay = shift - std::exchange(column.shift, shift);
    if (stalled_ && delay != 0) exact_ = false;  // the rates are not known
    for (std::size_t k = 0; k < rates_.size(); ++k) column.change[k] += delay * rates_[k];
  }
  if (by_samples_) take_samples(run, context_before_, before_);
  pieces_ = pieces;
  fresh_ = true;
  if (!run.finished()) pass_jumps(run, false);
}

/// Each sampler that has just ticked, in turn, from `y` and the modes before the tick.
void TangentRun::take_samples(Integrator& run, EvaluationContext context,
                              std::span<const double> y) {
  const auto& samplers = system_.dae.samplers;
  context.modes = modes_before_.data();
  std::vector<double> rows(samplers.size() + 1);
  for (const Sampler& each : samplers) {
    const double* const now = &run.modes()[each.mode];
    if (now[Sampler::Ticks] == modes_before_[each.mode + Sampler::Ticks]) continue;
    sampling_.linearise(y.data(), context);
    std::ranges::fill(rows, 0);
    sampling_.add_values(y.data(), rows.data());
    if (std::abs(rows[each.row] - now[Sampler::Held]) > same_sample * std::abs(now[Sampler::Held]))
      exact_ = false;
    for (Column& column : columns_) {
      if (column.direction.slope != nullptr) column.direction.slope->enter(context, pieces_);
      std::ranges::fill(rows, 0);
      add_tangent(sampling_, column.change, column.shift, rows.data());
      add_slopes(column, &DaeSlope::sampling, y.data(), context, rows.data());
      column.samples[each.mode + Sampler::Fresh] = rows[each.row];
    }
    modes_before_[each.mode + Sampler::Fresh] = now[Sampler::Held];
  }
  for (Column& column : columns_) {
    for (const Sampler& each : samplers)
      column.samples[each.mode + Sampler::Held] = column.samples[each.mode + Sampler::Fresh];
  }
}

/// A tick at the start reads the values just before it. Those after it stand in for them, which
/// `take_samples` checks.
void TangentRun::take_first_samples(Integrator& run) {
  const Dae& dae = system_.dae;
  const auto has_ticked = [&](const Sampler& each) {
    return run.modes()[each.mode + Sampler::Ticks] > 0;
  };
  if (std::ranges::none_of(dae.samplers, has_ticked)) return;
  const std::vector<double> y(run.state().begin(), run.state().end());
  if (std::ranges::any_of(stores_, [&](Pair store) { return has_jumped(run, y, store); }))
    exact_ = false;
  modes_before_ = modes_at(dae, y);
  pieces_ = held_pieces(dae);
  pass_jump(run,
            {.impulse_areas = std::vector<double>(y.size()), .after = y, .modes = modes_before_});
  take_samples(run, run.context(0), y);
}

bool TangentRun::has_jumped(Integrator& run, std::span<const double> after, Pair store) const {
  const std::uint32_t k = std::max(store.plus, store.minus);
  return std::abs(after[k] - before_[k]) >
         least_real_jump * run.error_weights().peaks()[k] + restart_drift;
}

/// Where the run has no jump, the changes are already consistent, and the next step needs only
/// their stores. That does not hold at the start.
void TangentRun::pass_jumps(Integrator& run, bool always) {
  if (columns_.empty()) return;
  for (const Restart::Jump& jump : run.jumps()) {
    if (std::ranges::none_of(stores_,
                             [&](Pair store) { return has_jumped(run, jump.after, store); }))
      continue;
    if (integral_of_product(system_) != 0) exact_ = false;
    pass_jump(run, jump);
  }
  if (!always) return;
  pass_jump(run, {.impulse_areas = std::vector<double>(before_.size()),
                  .after = {run.state().begin(), run.state().end()},
                  .modes = run.modes()});
}

/// The impulses that make up what the linearised constraints lack.
std::vector<DoubleDouble> TangentRun::lack_of(const Column& column,
                                              const EvaluationContext& context) {
  std::vector<DoubleDouble> lack(system_.size());
  add_tangent(system_.invariants, column.change, column.shift, lack.data());
  add_slopes(column, &DaeSlope::invariants, before_.data(), context, lack.data());
  for (DoubleDouble& each : lack) each = -each;
  add_loads<DoubleDouble>(column.direction.impulses, lack.data());
  return lack;
}

/// One step of a change, while the run goes from `from` to `y`, where the system is linearised.
/// `loads` are the impulses over the step's length, and any other loads.
void TangentRun::euler_step(Column& column, std::vector<DoubleDouble> loads,
                            std::span<const double> from, std::span<const double> y,
                            const EvaluationContext& context, SparseLu<DoubleDouble>& lu) {
  const std::size_t n = y.size();
  std::vector<DoubleDouble> stored(n);
  std::vector<DoubleDouble> residual(n);
  system_.add_storage(column.change.data(), stored.data());
  for (const auto& [row, value] : system_.equations.time_derivatives())
    add_at(row, DoubleDouble(column.shift * value), residual.data());
  add_slopes(column, &DaeSlope::equations, y.data(), context, residual.data());
  if (const DaeSlope* const slope = column.direction.slope) {
    const auto fall = plus_multiple({from.begin(), from.end()}, -1, y);
    add_product<DoubleDouble>(slope->equations.terms.rate_stamps, fall.data(), stored.data());
  }
  if (column.direction.input) loads[system_.dae.input] += column.direction.input(context.time());
  for (std::size_t k = 0; k < column.pasts.size(); ++k) {
    loads[system_.dae.delays[k].output] +=
        echo_load(column, k, echo_at(k, context), just_after(context.time()));
  }
  const DoubleDouble frequency = DoubleDouble(1) / (jump_share * options_.stop_time);
  for (std::size_t k = 0; k < n; ++k) loads[k] += stored[k] * frequency - residual[k];
  loads[0] = 0;
  lu.solve(loads);
  for (std::size_t k = 0; k < n; ++k) column.change[k] = static_cast<double>(loads[k]);
}

/// A contact parts at its restitution times the speed of the impact, which both change.
std::vector<DoubleDouble> TangentRun::rebounds_of(const Column& column,
                                                  std::span<const double> modes) const {
  std::vector<DoubleDouble> loads(system_.size());
  for (std::size_t k = 0; k < system_.dae.limits.size(); ++k) {
    const Complementarity& limit = system_.dae.limits[k];
    if (modes[limit.mode + Complementarity::Rebound] == 0) continue;
    double rebound = limit.restitution * column.change[limit.speed];
    if (const DaeSlope* const slope = column.direction.slope)
      rebound += slope->restitutions[k] * before_[limit.speed];
    for (const Pair row : limit.row) add_at(row, DoubleDouble(-rebound), loads.data());
  }
  return loads;
}

/// The jump is a few backward Euler steps, of which the first holds the run's impulses. Their
/// derivative so takes in how an impulse changes its direction, as at a curved stop.
void TangentRun::pass_jump(Integrator& run, const Restart::Jump& jump, bool is_recorded) {
  const double length = jump_share * options_.stop_time;
  EvaluationContext context = run.context(0);
  context.modes = jump.modes.data();
  enter_modes(run, context, jump.after);
  system_.invariants.linearise(before_.data(), context);
  std::vector<Passage> passages;
  for (Column& column : columns_) {
    passages.push_back({lack_of(column, context), rebounds_of(column, jump.modes), column.change,
                        std::vector<double>(system_.size())});
    column.direction.impulses = {};
  }
  const std::vector<double> during = plus_multiple(jump.after, 1 / length, jump.impulse_areas);
  SparseLu<DoubleDouble> lu(system_.pattern);
  std::span<const double> from = before_;
  for (int step = 0; step < steps_through_jump; ++step) {
    const std::span<const double> y = step == 0 ? during : jump.after;
    if (step == 0 || (step == 1 && !system_.linear)) {
      system_.equations.linearise(y.data(), context);
      if (!lu.factor(system_.matrix(DoubleDouble(1) / length))) throw NoDerivative{};
    }
    for (std::size_t k = 0; k < columns_.size(); ++k) {
      Passage& passage = passages[k];
      std::vector<DoubleDouble> loads = passage.rebounds;
      for (std::size_t i = 0; i < loads.size() && step == 0; ++i)
        loads[i] += passage.lack[i] / length;
      euler_step(columns_[k], std::move(loads), from, y, context, lu);
      passage.areas = plus_multiple(std::move(passage.areas), length, columns_[k].change);
    }
    from = y;
  }
  if (is_recorded && !tracks_.empty()) record_impulses(jump, context, passages);
  before_ = jump.after;
}

/// A probe's impulse is what it gains, halfway through the jump, from the unknowns' impulses.
void TangentRun::record_impulses(const Restart::Jump& jump, const EvaluationContext& context,
                                 const std::vector<Passage>& passages) {
  const double duration = impulse_share * options_.stop_time;
  std::vector<TangentTrack::Impulse> impulses(tracks_.size(), {context.time()});
  for (TangentTrack::Impulse& impulse : impulses) {
    impulse.area.slopes.resize(columns_.size());
    for (const Column& column : columns_) impulse.shift.push_back(column.shift);
  }
  const auto halfway = [&](const std::vector<double>& before, const std::vector<double>& after) {
    return plus_multiple(before, 0.5, plus_multiple(after, -1, before));
  };
  std::vector<double> values;
  for (const double share : {0, 1}) {
    const auto y =
        plus_multiple(halfway(before_, jump.after), share / duration, jump.impulse_areas);
    const auto weight = [&](std::size_t k) {
      return (2 * share - 1) * duration / options_.outputs[k];
    };
    probes_.linearise(y.data(), context);
    values.assign(tracks_.size() + 1, 0);
    probes_.add_values(y.data(), values.data());
    for (std::size_t k = 0; k < tracks_.size(); ++k)
      impulses[k].area.value += weight(k) * values[k + 1];
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      const Column& column = columns_[j];
      const auto change = plus_multiple(halfway(passages[j].before, column.change),
                                        share / duration, passages[j].areas);
      std::ranges::fill(values, 0);
      add_tangent(probes_, change, column.shift, values.data());
      add_slopes(column, &DaeSlope::probes, y.data(), context, values.data());
      for (std::size_t k = 0; k < tracks_.size(); ++k)
        impulses[k].area.slopes[j] += weight(k) * values[k + 1];
    }
  }
  for (std::size_t k = 0; k < tracks_.size(); ++k) tracks_[k].add_impulse(std::move(impulses[k]));
}

}  // namespace galvo
