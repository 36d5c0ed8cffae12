#include "solver/steady/equilibrium.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#include "solver/events/discrete_state.hpp"
#include "solver/events/mode_solver.hpp"
#include "solver/integrate/integrator.hpp"
#include "solver/steady/continuum.hpp"
#include "solver/steady/gmin_stepping.hpp"
#include "solver/steady/leap.hpp"
#include "solver/steady/relaxation.hpp"
#include "solver/steady/stability.hpp"
#include "solver/steady/wells.hpp"

namespace galvo {
namespace {

/// A condition that is nearer than this to its breakpoint rests on it.
constexpr double on_edge = 1e-12;

/// How long Newton's method may go on: its steps, and the changes of mode between their runs.
struct Patience {
  int leaps = most_leaps;
  int rounds = 60;
};
/// From a start where the model is linear to 2%, Newton's method needs six steps.
constexpr Patience from_close_by{12, 2};
/// A well that it does not find in this many is found from another place in the swing.
constexpr Patience from_swing{24, 4};

/// A displacement that only a probe reads has no steady value if other steps leave it elsewhere. It
/// may creep for ever, or depend on a motion that could not be followed to its end.
void mark_unsettled(const Dae& dae, const Relaxation& way, std::span<const double> other,
                    Equilibrium& state) {
  for (const Dae::Gap& gap : dae.gaps) {
    const std::uint32_t k = gap.unknown;
    const double size = std::max(way.peaks[dae.unknowns[k].kind()], std::abs(state.y[k]));
    if (k >= dae.first_watched && state.drift[k] == 0 && !other.empty() &&
        std::abs(other[k] - state.y[k]) > 1e-4 * size + 1e-20)
      state.drift[k] = state.y[k] - other[k];
  }
}

/// How closely each unknown can be told from a guard's level.
std::vector<double> slacks_at(const System& system, const Equilibrium& state) {
  const std::vector<double>& y = state.y;
  const auto kinds = system.largest_by_kind(y);
  std::vector<double> slacks(y.size(), on_edge);
  for (const Stamp& stamp : system.dae.equations.stamps) {
    const Unknown& read = system.dae.unknowns[std::max(stamp.column.plus, stamp.column.minus)];
    slacks[stamp.row.plus] += 1e-12 * std::abs(stamp.value) * kinds[read.kind()];
  }
  // What goes round a cycle for ever has no piece to be on.
  for (const Switch& each : system.dae.switches)
    slacks[each.argument] = each.curve.period > 0 && state.drift[each.argument] != 0 ? HUGE_VAL : 0;
  return slacks;
}

/// Solves the complementarity problem of the steady state, by a leap for each trial. Relays and
/// friction stay as they are, since their states depend on the way there.
bool leap_and_switch(System& system, Equilibrium& state, std::span<const Load> impulses,
                     Patience patience = {}) {
  DiscreteState discrete(system.dae, state.y, state.modes);
  ModeSolver solver(system.dae, discrete, 0, 0);
  solver.fix_history();
  const std::vector<double> start = state.y;
  for (int round = 0; round < patience.rounds && !solver.exhausted(); ++round) {
    const std::vector<double> before = state.y;
    if (!leap(system, state, round == 0 ? impulses : std::span<const Load>(), patience.leaps)) {
      if (round == 0) return false;
      state.y = start;
      solver.abandon(start, start);
    } else if (!solver.pivot({.y = state.y, .slacks = slacks_at(system, state)}) ||
               (round > 0 && before == state.y)) {
      state.modes = modes_at(system.dae, state.y, state.modes);
      return true;
    }
    // What ran away in a wrong state is no guess at the next.
    for (std::size_t k = 1; k < start.size(); ++k)
      state.y[k] = state.drift[k] != 0 ? start[k] : state.y[k];
    state.modes = discrete.modes();
    static_cast<void>(Breakpoints(system.dae, state.modes));
  }
  return false;
}

/// An unknown of a relay or a limit that will not stay as it is, or 0.
std::size_t find_restless(const System& system, const Equilibrium& state) {
  const DiscreteState discrete(system.dae, state.y, state.modes);
  const std::vector<double> slacks = slacks_at(system, state);
  for (const auto& element : discrete.elements()) {
    for (const Guard& guard : element.guards) {
      const std::uint32_t k = guard.unknown;
      if (element.curve == nullptr && k != 0 && guard.violation(state.y[k]) > slacks[k]) return k;
    }
  }
  return 0;
}

/// Takes a law off its limit, if the model then rests with its stores much where they are.
bool release(System& system, Equilibrium& state, const Complementarity& limit) {
  Equilibrium other = state;
  other.modes[limit.mode + Complementarity::AtLower] =
      other.modes[limit.mode + Complementarity::AtUpper] = 0;
  if (!leap_and_switch(system, other, {}) || find_restless(system, other) != 0 ||
      limit.state(other.modes.data()) != 0)
    return false;
  const auto kinds = system.largest_by_kind(state.y);
  const auto stored = system.stored();
  for (std::size_t k = 1; k < stored.size(); ++k) {
    const double room = 1e-3 * kinds[system.dae.unknowns[k].kind()] + on_edge;
    if (stored[k] && state.drift[k] == 0 && std::abs(other.y[k] - state.y[k]) > room) return false;
  }
  state = std::move(other);
  return true;
}

/// Whether the equations have another Jacobian just across the breakpoint that this curve rests on.
bool is_kink(System& system, const Equilibrium& state, const Switch& curve) {
  const auto jacobian = [&](double nudge) {
    std::vector<double> y = state.y;
    y[curve.argument] += nudge;
    const auto modes = modes_at(system.dae, y, state.modes);
    system.equations.linearise(state.y.data(), {.held = true, .modes = modes.data()});
    return system.equations.jacobian();
  };
  return !std::ranges::equal(
      jacobian(-on_edge), jacobian(on_edge), [](const Stamp& a, const Stamp& b) {
        return std::abs(a.value - b.value) <= 1e-6 * std::abs(a.value + b.value);
      });
}

/// The unstable equilibrium that the initial values lie close to, if there is one. A stable one
/// needs no search of its own, since the motion leads to it.
std::optional<Equilibrium> unstable_near(System& system, Equilibrium start) {
  if (system.dae.passive) return std::nullopt;
  try {
    Integrator run(system, {1e-6, 1e-7, true, start.modes}, start.y, system.dae.start_impulses);
    start.y.assign(run.state().begin(), run.state().end());
    start.modes = run.modes();
  } catch (const SolverError&) {
    return std::nullopt;
  }
  Equilibrium point = start;
  if (!leap_and_switch(system, point, {}, from_close_by) || find_restless(system, point) != 0)
    return std::nullopt;
  // What a nonlinear law reads and still moves is Newton's method wandering, and no steady drift.
  if (std::ranges::any_of(system.nonlinear_unknowns,
                          [&](std::size_t k) { return point.drift[k] != 0; }))
    return std::nullopt;
  const auto poles = judge_stability(system, point);
  if (poles.empty() || !lies_close(system, start, point, poles)) return std::nullopt;
  point.near_start = true;
  return point;
}

/// The momentum of a free mechanism, or of its analogue, is zero only to rounding, which a leap
/// makes into a drift. If no faster motion is left, the leap is taken again from rest in the pose
/// `before` it.
void stop_rounding_drift(System& system, Equilibrium& state, const Relaxation& way,
                         const std::vector<double>& before) {
  constexpr double rounding = 1e-10;
  const auto stopped = [&](std::vector<double> y, double share) {
    stop_slow_motion(system.dae, way, share, y);
    return y;
  };
  const bool drifts = std::ranges::any_of(state.drift, [](double rate) { return rate != 0; });
  if (!drifts || stopped(state.y, rounding) != stopped(state.y, 2)) return;
  Equilibrium rest = state;
  rest.y = stopped(before, 2);
  bool creeps = stopped(state.y, rounding) != state.y;
  for (std::size_t k = 1; k < rest.y.size(); ++k) {
    const Unknown& what = system.dae.unknowns[k];
    if (what.variable > Variable::Through || has_position(what.domain) ||
        !(std::abs(state.y[k]) < rounding * way.peaks[what.kind()]))
      continue;
    creeps = creeps || state.y[k] != 0;
    rest.y[k] = 0;
  }
  if (creeps && leap_and_switch(system, rest, {})) state = std::move(rest);
}

/// An unknown of a limit that has another state in `now` than in `before`, or 0.
std::size_t find_moved_limit(const Dae& dae, const double* before, const double* now) {
  const auto moved = std::ranges::find_if(dae.limits, [&](const Complementarity& each) {
    return each.state(before) != each.state(now);
  });
  return moved == dae.limits.end() ? 0 : moved->push;
}

/// @throws SolverError if a motion that never dies down does not point to `state` in particular.
void require_led_there(System& system, const Equilibrium& state, const Relaxation& way,
                       const std::vector<double>& relaxed, bool smooth) {
  if (way.swing.empty()) return;
  const auto refuse = [&](std::size_t k, const char* what, const char* help) {
    if (k == 0) return;
    throw SolverError({system.dae.about(
        k, Severity::Error,
        "there is no steady state from these initial values: " + system.dae.describe(k) + what,
        help)});
  };
  const char* const spin_help =
      "start at the equilibrium that you mean, such as a spin about one axis, or add a loss";
  if (smooth) {
    refuse(find_tumbling(system, state, way, relaxed),
           " keeps swinging, and the motion leads to none of the model's many equilibria",
           spin_help);
    refuse(find_precession(system, state, way, relaxed),
           " keeps swinging, as the spin precesses about an equilibrium that it never comes to",
           spin_help);
  }
  const auto find_rest = [&](Equilibrium& other) {
    return leap_and_switch(system, other, {}, from_swing) && find_restless(system, other) == 0;
  };
  refuse(find_other_well(system, state, way, find_rest),
         " keeps swinging through more than one stable equilibrium",
         "start close to the one that you mean, name it with 'about', or add a loss that ends the "
         "swing");
}

Equilibrium follow_motion(System& system, Care care, const ProgressCallback& progress,
                          bool inexact) {
  const Dae& dae = system.dae;
  Equilibrium state{.y = dae.start, .modes = modes_at(dae, dae.start), .inexact = inexact};
  const bool straight = system.linear && !dae.has_conditions();
  if (auto near = straight ? std::nullopt : unstable_near(system, state)) return *near;
  std::exception_ptr stall;
  Relaxation way;
  try {
    if (!straight) way = relax(system, state, care, progress);
  } catch (const SolverError&) {
    stall = std::current_exception();
  }
  if (const std::size_t turning = way.turning) {
    throw SolverError({dae.about(turning, Severity::Error,
                                 "there is no steady state from these initial values: " +
                                     dae.describe(turning) + " keeps turning",
                                 "if a resting pose exists, start near it with x0")});
  }
  const std::vector<double> before = state.y;
  const std::vector<double> modes_before = state.modes;
  const bool probes_gaps = !dae.gaps.empty() && dae.gaps.back().unknown >= dae.first_watched;
  const auto other = probes_gaps ? coast_to_rest(system, state, 1) : std::vector<double>();
  if (auto slower = way.ended ? coast_to_rest(system, state, 1e2) : std::vector<double>();
      !slower.empty())
    state.y = std::move(slower);
  const bool converged =
      leap_and_switch(system, state, straight ? dae.start_impulses : std::span<const Load>());

  // After a stall, only a short way on can be trusted: Newton's method may have left the laws'
  // range.
  const auto kinds = system.largest_by_kind(before);
  // An amplifier's output leaps from its rail to the balance, so only the stores are judged then.
  const std::size_t moved_limit = find_moved_limit(dae, modes_before.data(), state.modes.data());
  const auto stored = system.stored();
  std::size_t worst = 1;
  double farthest = 0;
  for (std::size_t k = 1; k < before.size(); ++k) {
    const double size = kinds[dae.unknowns[k].kind()];
    const bool stopped = has_position(dae.unknowns[k].domain) &&
                         dae.unknowns[k].variable != Variable::AcrossIntegral && state.y[k] == 0;
    const double move =
        size > 0 && state.drift[k] == 0 && !stopped && (stored[k] || moved_limit == 0)
            ? std::abs(state.y[k] - before[k]) / size
            : 0;
    if (!(move <= farthest)) {
      worst = k;
      farthest = move;
    }
  }
  if (converged) {
    stop_rounding_drift(system, state, way, before);
    mark_unsettled(dae, way, other, state);
    if (stall && !(farthest < 1e-3)) std::rethrow_exception(stall);
    // Across a change of modes, two ways to a rest need not conserve the same things.
    const bool smooth = !system.linear && !stall && state.modes == modes_before;
    if (smooth) undo_slide(system, state, way, before);
    enter_topology(system, state);
    judge_stability(system, state);
    if (!stall && !state.unstable) require_led_there(system, state, way, before, smooth);
    enter_topology(system, state);
    // A motion that swings between limits is not on its way to an unstable point between them.
    state.restless =
        state.unstable && moved_limit != 0 ? moved_limit : find_restless(system, state);
    if (state.restless == 0) state.restless = way.switching;
    return state;
  }
  if (stall) std::rethrow_exception(stall);
  throw SolverError(
      {dae.about(worst, Severity::Error,
                 "no steady state was found: " + dae.describe(worst) + " does not settle",
                 "the model may oscillate or run away, which 'galvo simulate' will show; or give "
                 "initial values near the state that you expect")});
}

/// The equilibrium beside a state that gmin stepping has found, if the junctions can be there.
std::optional<Equilibrium> settle_bias(System& system, std::optional<Equilibrium> state) {
  if (!state || !leap_and_switch(system, *state, {}) || has_run_away(system, *state))
    return std::nullopt;
  enter_topology(system, *state);
  judge_stability(system, *state);
  state->restless = find_restless(system, *state);
  return state;
}

/// Where a rough motion ends, if that is stable and at `bias`. Two searches so unlike each other
/// confirm the choice of an equilibrium, and spare following each swing of a circuit that rings.
std::optional<Equilibrium> confirm_bias(System& system, const Equilibrium& bias,
                                        const ProgressCallback& progress) {
  try {
    Equilibrium state = follow_motion(system, Care::Rough, progress, false);
    if (!state.unstable && state.restless == 0 && is_same_bias(system, state, bias)) return state;
    return std::nullopt;
  } catch (const SolverError&) {
    return std::nullopt;
  }
}

}  // namespace

void enter_topology(System& system, const Equilibrium& state) {
  system.topologies.enter(system, state.y, state.context(), system.largest_by_kind(state.y), 1);
}

/// A maker's model of an amplifier may latch up when its supplies jump on, though the part would
/// not. So a circuit whose motion cannot be followed, or runs away, is given SPICE's search too.
Equilibrium find_equilibrium(System& system, const ProgressCallback& progress, bool inexact) {
  const bool is_circuit = !inexact && system.dae.gaps.empty();
  const auto bias = is_circuit ? step_gmin(system) : std::nullopt;
  if (auto state = bias ? confirm_bias(system, *bias, progress) : std::nullopt) return *state;
  try {
    Equilibrium state = follow_motion(system, Care::Close, progress, inexact);
    if (!has_run_away(system, state)) return state;
    return settle_bias(system, is_circuit ? bias : step_gmin(system)).value_or(state);
  } catch (const SolverError&) {
    if (auto state = settle_bias(system, bias)) return *state;
    throw;
  }
}

std::size_t find_edge(System& system, Equilibrium& state) {
  std::size_t edge = 0;
  int trials = 20;  // each costs a pass over the whole model
  const DiscreteState discrete(system.dae, state.y, state.modes);
  for (const auto& element : discrete.elements()) {
    for (const Guard& guard : element.guards) {
      const std::uint32_t k = guard.unknown;
      if (k == 0 || k >= system.dae.first_watched || state.drift[k] != 0 ||
          std::abs(guard.violation(state.y[k])) >= on_edge || trials-- <= 0)
        continue;
      const bool at_limit =
          element.limit != nullptr && element.state != 0 && !element.is(LimitKind::Contact);
      if (element.curve != nullptr ? is_kink(system, state, *element.curve)
                                   : !at_limit || release(system, state, *element.limit))
        edge = k;
    }
  }
  enter_topology(system, state);
  system.equations.linearise(state.y.data(), state.context());
  return edge;
}

}  // namespace galvo
