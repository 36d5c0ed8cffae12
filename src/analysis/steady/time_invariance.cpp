#include "analysis/steady/time_invariance.hpp"

#include <map>
#include <set>
#include <utility>

#include "lagrangian/origin.hpp"
#include "solver/integrate/integrator.hpp"

namespace galvo {
namespace {

/// A slope that moves by less than this share of the part's largest moves by rounding.
constexpr double constant_slope = 1e-9;
/// A switch that has changed this often is not merely following a step.
constexpr int changes_of_a_clock = 4;
/// An output jumps if it moves by this share of its size in no time.
constexpr double least_jump = 1e-2;
/// A gain that swings by this share of its largest value is being modulated, not merely biased.
constexpr double modulated_gain = 0.5;
constexpr std::size_t most_steps_watched = 20'000;

/// The first part whose Jacobian at the point is not the same at every phase, or `absent`.
PartId find_modulated(const Dae& dae, const Equilibrium& point) {
  const auto& [parts, map] = dae.steady.periodic;
  if (parts.empty()) return absent;
  std::vector<double> times = dae.steady.phases;
  // For a waveform whose period is not known, as a chirp's is not.
  for (int decade = -9; decade < 3; ++decade) times.push_back(1.37 * std::pow(10.0, decade));
  MapRun run(map);
  run.linearise(point.y.data(), {.modes = point.modes.data()});
  const std::vector<Stamp> first = run.jacobian();
  std::map<PartId, std::pair<double, double>> spans;  // the largest slope, and change in one
  for (const double time : times) {
    run.linearise(point.y.data(), {.origin = time, .modes = point.modes.data()});
    for (std::size_t k = 0; k < first.size(); ++k) {
      auto& [size, change] = spans[parts[first[k].row.plus - 1]];
      size = std::max(size, std::abs(run.jacobian()[k].value));
      change = std::max(change, std::abs(run.jacobian()[k].value - first[k].value));
    }
  }
  for (const auto& [part, span] : spans) {
    if (span.second > constant_slope * span.first) return part;
  }
  return absent;
}

/// The first part whose condition goes back and forth, or round a cycle, as the steady state
/// drifts, as a commutator does on a spinning shaft; or `absent`.
PartId find_commutated(System& system, const Equilibrium& point) {
  const Dae& dae = system.dae;
  if (std::ranges::none_of(point.drift, [](double rate) { return rate != 0; })) return absent;
  struct History {
    std::int64_t piece = 0;
    std::int64_t move = 0;
    int turns = 0;
  };
  std::vector<History> histories(dae.switches.size());
  std::vector<double> residual(dae.size());
  PartId found = absent;
  // Nothing is known of the period, so the times go from a nanosecond to days.
  for (int sample = 0; sample < 100 && found == absent && dae.has_conditions(); ++sample) {
    const double time = 1e-9 * std::pow(1.413, sample);
    std::vector<double> y = point.y;
    for (std::size_t k = 1; k < y.size(); ++k) y[k] += time * point.drift[k];
    system.equations.evaluate(y.data(), point.context(), residual);
    for (std::size_t k = 0; k < histories.size(); ++k) {
      const Switch& each = dae.switches[k];
      const Unknown& owner = dae.unknowns[each.argument];
      const double argument = y[each.argument] - residual[each.argument];
      if (owner.of != Unknown::Of::Part || !std::isfinite(argument) ||
          std::abs(argument) < 1e-6 * std::abs(y[each.argument]) + 1e-12)
        continue;
      auto& [piece, move, turns] = histories[k];
      const std::int64_t next = each.curve.piece_at(argument);
      const std::int64_t change = next - std::exchange(piece, next);
      if (change == 0) continue;
      turns += each.curve.period > 0 || (change > 0) != (std::exchange(move, change) > 0) ? 1 : 0;
      if (turns > changes_of_a_clock) found = owner.subject;
    }
  }
  system.equations.linearise(point.y.data(), point.context());
  return found;
}

/// Whether a part that imposes a motion has a node that a body's place reads.
bool shakes_a_body(const Network& network, PartId part) {
  const NodeId node = network.port(part, 0).first;
  for (PartId body = 0; body < network.part_count(); ++body) {
    const Signature& signature = network.signature(body);
    for (std::size_t k = 0; signature.type->wiring == Wiring::Derived && k < signature.ports.size();
         ++k) {
      if (signature.ports.size() > 1 && network.port(body, k).first == node) return true;
    }
  }
  return false;
}

/// A periodic constraint, such as a pivot on a circle, is no source that could be held. What it
/// carries feels its acceleration, unless the model is linear. For small signals the same goes for
/// a source of motion among the `modulators`.
PartId find_periodic_constraint(const System& system, std::span<const PartId> modulators) {
  const Network& network = network_of(system.dae);
  for (const PartId part : system.dae.steady.periodic.parts) {
    const ComponentType& type = network.type(part);
    const bool moves = type.find("position") < type.attributes.size() &&
                       std::ranges::count(modulators, part) > 0 && shakes_a_body(network, part);
    if (!system.linear && (moves || type.is(Behaviour::Constraint))) return part;
  }
  return absent;
}

/// Whether a jump in the part's law is a change of the model, and not of how hard it is driven.
bool is_switched(const Dae& dae, PartId part) {
  const Signature& signature = network_of(dae).signature(part);
  for (std::size_t k = 0; k < signature.shapes.size(); ++k) {
    const Role role = signature.type->attributes[k].role;
    if ((role == Role::Condition || role == Role::Value) && signature.shapes[k] != absent &&
        !network_of(dae).pool.index_of(signature.shapes[k], Kind::Slot))
      return true;
  }
  return signature.inputs > 0 && std::ranges::binary_search(dae.steady.periodic.parts, part);
}

/// Follows a run for signs that a waveform changes the model itself.
class ClockWatch {
 public:
  ClockWatch(const Dae& dae, Integrator& run)
      : dae_(dae),
        run_(run),
        laws_(dae.steady.controlled.map),
        gains_(laws_.jacobian().size(), {HUGE_VAL, -HUGE_VAL}) {}

  /// Takes a step. Gives a part that has now switched as often as a clock makes it, or `absent`.
  PartId step() {
    run_.step();
    laws_.linearise(run_.state().data(), run_.context(run_.to()));
    for (std::size_t k = 0; k < gains_.size(); ++k) {
      const double gain = laws_.jacobian()[k].value;
      gains_[k] = {std::min(gains_[k].first, gain), std::max(gains_[k].second, gain)};
    }
    if (!run_.at_break()) return absent;
    for (const PartId part : cross()) {
      if (++changes_[part] == changes_of_a_clock) return part;
    }
    return absent;
  }

  /// A part that reads signals and whose gain has swung widely, or `absent`.
  [[nodiscard]] PartId modulated() const {
    for (std::size_t k = 0; k < gains_.size(); ++k) {
      const auto [least, most] = gains_[k];
      if (most - least > modulated_gain * std::max(most, -least))
        return dae_.steady.controlled.parts[laws_.jacobian()[k].row.plus - 1];
    }
    return absent;
  }

 private:
  /// Passes a break, and gives the parts that switch there. A law or an amplifier does so only if
  /// it jumps, as a comparator does and a limiter does not.
  std::set<PartId> cross() {
    const std::vector<double> modes = run_.modes();
    const std::vector<double> y(run_.state().begin(), run_.state().end());
    run_.cross();
    std::set<PartId> parts;
    const auto owner = [&](std::uint32_t k) { return dae_.unknowns[k].subject; };
    const auto note = [&](const Switch& each, PartId part) {
      if (run_.modes()[each.mode] != modes[each.mode] &&
          (is_switched(dae_, part) || law_jumps(each, modes[each.mode])))
        parts.insert(part);
    };
    for (const Switch& each : dae_.switches) {
      if (dae_.unknowns[each.argument].of == Unknown::Of::Part) note(each, owner(each.argument));
    }
    for (const Switch& each : dae_.waveforms) {
      if (each.part) note(each, *each.part);
    }
    for (const Relay& each : dae_.relays) {
      if (run_.modes()[each.mode] != modes[each.mode]) parts.insert(owner(each.set));
    }
    for (const Complementarity& each : dae_.limits) {
      if (each.state(run_.modes().data()) != each.state(modes.data()) &&
          (is_switched(dae_, owner(each.push)) || output_jumps(owner(each.push), y)))
        parts.insert(owner(each.push));
    }
    return parts;
  }

  /// Whether the laws would differ now if this switch were still as it was. A table is left out,
  /// since its piece has three modes and seldom a jump.
  bool law_jumps(const Switch& each, double level_before) {
    if (!each.part && (each.curve.x.size() != 2 || each.curve.x[0] != each.curve.x[1]))
      return false;
    std::vector<double> y(run_.state().begin(), run_.state().end());
    std::vector<double> modes = run_.modes();
    laws_.linearise(y.data(), run_.context(0));
    const std::vector<Load> now = laws_.values();
    std::map<std::uint32_t, double> terms;  // the size of each row's, which may cancel
    for (const Stamp& entry : laws_.jacobian())
      terms[entry.row.plus] +=
          std::abs(entry.value) * run_.error_weights().peaks()[entry.column.plus];
    modes[each.mode] = level_before;
    laws_.compute(y.data(), {run_.context(0).origin, 0, false, modes.data()});
    for (std::size_t k = 0; k < now.size(); ++k) {
      const double size = std::max(std::abs(now[k].value), terms[now[k].row.plus]);
      if (std::abs(now[k].value - laws_.values()[k].value) > least_jump * size) return true;
    }
    return false;
  }

  [[nodiscard]] bool output_jumps(PartId part, const std::vector<double>& y) const {
    const auto amplifier =
        std::ranges::find(dae_.steady.amplifiers, part, &SteadyTerms::Amplifier::part);
    if (amplifier == dae_.steady.amplifiers.end()) return false;
    const double before = value_of(amplifier->output, y);
    const double after = value_of(amplifier->output, run_.state());
    return std::abs(after - before) > least_jump * (std::abs(before) + std::abs(after)) + 1e-6;
  }

  const Dae& dae_;
  Integrator& run_;
  MapRun laws_;
  std::vector<std::pair<double, double>> gains_;  // the range of each entry of their Jacobian
  std::map<PartId, int> changes_;
};

/// Runs a few periods from the point, and gives the first part that keeps switching, or with
/// `gains` one that is modulated; or else `absent`.
PartId find_clocked(System& system, const Equilibrium& point, bool gains) {
  const Dae& dae = system.dae;
  const bool timed =
      std::ranges::any_of(dae.waveforms, [](const Switch& each) { return each.part.has_value(); });
  const bool may_change =
      timed || dae.has_conditions() || (gains && !dae.steady.controlled.map.linear());
  if (!may_change || dae.steady.phases.empty() || !(dae.steady.phases.back() > 0)) return absent;
  try {
    Integrator run(system, {dae.steady.phases.back(), 1e-5, false, point.modes}, point.y, {});
    ClockWatch watch(dae, run);
    while (!run.finished() && run.steps() < most_steps_watched) {
      if (const PartId part = watch.step(); part != absent) return part;
    }
    return gains ? watch.modulated() : absent;
  } catch (const SolverError&) {
    // A run that fails shows no clock, and the steady state stands without it.
    return absent;
  }
}

}  // namespace

void require_time_invariant(System& system, const Equilibrium& point, bool small_signals) {
  const Dae& dae = system.dae;
  const Network& network = network_of(dae);
  // The input's own waveform is replaced by the small signal.
  std::vector<PartId> modulators;
  std::ranges::copy_if(dae.steady.periodic.parts, std::back_inserter(modulators), [&](PartId each) {
    return small_signals && (dae.input == 0 || each != dae.unknowns[dae.input].subject);
  });
  PartId part = find_modulated(system.dae, point);
  if (part == absent) part = find_periodic_constraint(system, modulators);
  if (part == absent) part = find_commutated(system, point);
  if (part == absent) part = find_clocked(system, point, !modulators.empty());
  if (part == absent) return;
  throw ChangesPeriodically({network.sources.diagnostic(
      Severity::Error, network.span(part),
      network.describe(part) +
          " changes periodically with time, so the model has no plain steady state or response",
      "'galvo periodic' gives its periodic state, and 'galvo ac' its response about that; or put "
      "its average in its place; for one state of it, set it or its clock to a constant")});
}

}  // namespace galvo
