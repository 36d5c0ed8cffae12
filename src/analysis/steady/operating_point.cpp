#include "analysis/steady/operating_point.hpp"

#include <fmt/format.h>

#include <map>

#include "analysis/steady/feedback.hpp"
#include "analysis/steady/memories.hpp"
#include "analysis/steady/passage.hpp"
#include "base/text.hpp"
#include "galvo/quantity.hpp"
#include "lagrangian/origin.hpp"
#include "model/bondgraph/graph_names.hpp"
#include "model/spin_angles.hpp"
#include "solver/events/discrete_state.hpp"
#include "solver/integrate/assumption_watch.hpp"
#include "solver/steady/gmin_stepping.hpp"
#include "solver/steady/stability.hpp"
#include "solver/steady/steady_frame.hpp"

namespace galvo {
namespace {

std::string describe_store(const Network& network, const Store& store) {
  if (network.graph) {
    const bool field = network.type(store.part).is(Behaviour::Energy);
    const NodeId node = network.port(store.part, store.port).first;
    const auto own =
        field ? network.graph->of_port(network.node_names[node], 0, store.quantity)
              : network.graph->of_port(network.part_names[store.part], store.port, store.quantity);
    if (own) return own->meaning;
  }
  return fmt::format("the {} of {}", quantity(store.domain, store.quantity).name,
                     network.describe(store.part));
}

/// Below this share of its like, a force or a distance is rounding.
constexpr double negligible = 1e-9;
/// The share of a steady speed by which two searches may differ.
constexpr double drift_error = 1e-9;
/// The first search finds a drift only roughly, the second exactly, and the third the pose.
constexpr int most_searches = 4;

bool is_integral(const Unknown& unknown) {
  return unknown.role == Unknown::Role::Integral ||
         (unknown.role == Unknown::Role::Variable && unknown.variable >= Variable::AcrossIntegral);
}

void require_bounded(const System& system, const std::vector<double>& drift) {
  const Dae& dae = system.dae;
  std::size_t growing = 0;
  for (std::size_t k = dae.first_watched; k-- > 1;) {
    if (drift[k] != 0 && !is_integral(dae.unknowns[k]) &&
        dae.unknowns[k].role != Unknown::Role::Condition)
      growing = k;
  }
  if (growing == 0) return;
  for (const std::uint32_t k : system.nonlinear_unknowns) {
    if (drift[k] == 0 || !is_angle(dae.unknowns[k].domain) || !is_integral(dae.unknowns[k]))
      continue;
    throw SolverError(
        {dae.about(k, Severity::Error,
                   fmt::format("there is no steady state: {} keeps turning, and {} changes with it",
                               dae.describe(k), dae.describe(growing)),
                   "simulate it, and measure a mean over whole turns")});
  }
  const Network& network = network_of(dae);
  std::vector<std::string> stores;
  Span where;
  for (const Store& store : dae.stores) {
    if (value_of(store.variable, drift) == 0) continue;
    stores.push_back(describe_store(network, store));
    if (where.start == 0) where = network.span(store.part);
  }
  const std::string message = fmt::format(
      "there is no steady state: {} grow{} without bound",
      stores.empty() ? dae.describe(growing) : join_words(stores), stores.size() > 1 ? "" : "s");
  const std::string help = fmt::format(
      "a constant source keeps filling it; add {} that can take up the source, or simulate from "
      "rest instead",
      network.graph ? "an R" : "a resistor or a damper");
  throw SolverError({stores.empty()
                         ? dae.about(growing, Severity::Error, message, help)
                         : network.sources.diagnostic(Severity::Error, where, message, help)});
}

/// Puts one node of each moving group at its starting position, and the rest where the steady gaps
/// between them say.
void replace_moving_nodes(const Dae& dae, Equilibrium& state) {
  std::multimap<NodeId, std::pair<NodeId, double>> offsets;
  for (const auto& gap : dae.gaps) {
    if (state.drift[gap.unknown] != 0) continue;
    offsets.insert(
        {{gap.b, {gap.a, state.y[gap.unknown]}}, {gap.a, {gap.b, -state.y[gap.unknown]}}});
  }
  std::map<NodeId, double> positions;
  const auto position = [&](NodeId root) {
    std::vector<NodeId> open;
    if (positions.emplace(root, network_of(dae).position(root)).second) open.push_back(root);
    while (!open.empty()) {
      const NodeId node = open.back();
      open.pop_back();
      for (auto [link, end] = offsets.equal_range(node); link != end; ++link) {
        if (positions.emplace(link->second.first, positions[node] + link->second.second).second)
          open.push_back(link->second.first);
      }
    }
    return positions[root];
  };
  position(ground);
  for (const auto& gap : dae.gaps) {
    if (state.drift[gap.unknown] == 0) continue;
    const double a = position(gap.a);
    state.y[gap.unknown] = a - position(gap.b);
  }
}

Equilibrium find_in_frame(System& system, SteadyFrame::Options options,
                          const ProgressCallback& progress) {
  SteadyFrame frame(system, options);
  const Dae& dae = frame.system().dae;
  Equilibrium state = find_equilibrium(frame.system(), progress, frame.is_inexact());
  if (frame.froze_a_resting_angle(state)) {
    options.freezes = false;
    return find_in_frame(system, options, progress);
  }
  // What is left of a drift that the frame follows is only the error of the earlier search.
  for (std::size_t k = 0; k < options.drift.size(); ++k) {
    if (std::abs(state.drift[k]) < drift_error * std::abs(options.drift[k])) state.drift[k] = 0;
  }
  require_bounded(frame.system(), state.drift);
  const bool lags = options.moves && frame.lags(state);
  if (lags && ++options.searches > most_searches) {
    throw SolverError(
        "no steady state was found: the speed at which the model drifts does not settle",
        "use coordinates that are measured from the part that moves");
  }
  for (std::size_t k = 1; k < dae.size(); ++k) {
    // What a probe integrated on the way here happened before t = 0.
    const bool tally = k >= dae.first_watched && is_integral(dae.unknowns[k]) &&
                       dae.unknowns[k].variable != Variable::AcrossIntegral;
    if (state.drift[k] != 0 || tally) state.y[k] = dae.start[k];
  }
  replace_moving_nodes(dae, state);
  frame.leave(state);
  options.drift = state.drift;
  return lags ? find_in_frame(system, options, progress) : state;
}

/// Whether the model rests at the given displacements with nothing to hold it.
bool rests_as_given(const Dae& dae, const Equilibrium& state) {
  const Network& network = network_of(dae);
  return std::ranges::all_of(network.about, [&](const auto& pin) {
    const double given = network.position(pin.first);
    return std::ranges::any_of(dae.gaps, [&](const Dae::Gap& gap) {
      return gap.a == pin.first && gap.b == ground &&
             std::abs(state.y[gap.unknown] - given) <= negligible * std::max(std::abs(given), 1e-3);
    });
  });
}

/// Zeroes each holding force that is only the rounding of the forces that it balances.
void drop_rounding_from_pins(const System& system, Equilibrium& state) {
  const Dae& dae = system.dae;
  std::vector<double> sizes(dae.size());
  for (const auto* stamps : {&dae.equations.stamps, &system.equations.jacobian()}) {
    for (const Stamp& stamp : *stamps) {
      for_each_entry(stamp, [&](int row, int column, bool) {
        sizes[row] += std::abs(stamp.value * state.y[column]);
      });
    }
  }
  for (const auto& [force, velocity] : dae.steady.pins) {
    double size = 0;
    for (const Pair pair : velocity) size += sizes[pair.plus] + sizes[pair.minus];
    if (std::abs(state.y[force]) <= negligible * size) state.y[force] = 0;
  }
}

/// The steady state with the nodes of `Network::about` held by constant forces. Those may have no
/// unique values, as where constraints tie the nodes together, and then none must be needed.
Equilibrium find_given(System& system, SteadyFrame::Options options,
                       const ProgressCallback& progress) {
  const Dae& dae = system.dae;
  try {
    Equilibrium state = find_in_frame(system, options, progress);
    judge_stability(system, state);
    drop_rounding_from_pins(system, state);
    return state;
  } catch (const SolverError& error) {
    options.pins = false;
    Equilibrium free = find_in_frame(system, options, progress);
    if (rests_as_given(dae, free)) return free;
    auto messages = error.diagnostics();
    messages.insert(messages.begin(),
                    network_of(dae).sources.diagnostic(
                        Severity::Error, network_of(dae).about.begin()->second,
                        "no steady state was found with the displacements that 'about' gives",
                        "fix only coordinates that are free to move, and that do not follow from "
                        "one another"));
    throw SolverError(std::move(messages));
  }
}

/// Which contacts touch before the supports accelerate; those of the start, if that has no answer.
std::vector<double> modes_at_constant_speed(System& system, const ProgressCallback& progress) {
  try {
    return find_in_frame(system, {}, progress).modes;
  } catch (const SolverError&) {
    return modes_at(system.dae, system.dae.start);
  }
}

/// The search would damp away a spin of Euler parameters. Whoever can read the model again has
/// given such a joint `SpinAngles` before now.
void require_no_spin_of_euler_parameters(const Network& network) {
  const SpinAngles needed = choose_spin_angles(network);
  if (needed.empty()) return;
  const PartId joint = needed.begin()->first;
  throw InputError({network.sources.diagnostic(
      Severity::Error, network.span(joint),
      network.describe(joint) +
          " starts with a spin, whose steady state this analysis cannot take on such a joint",
      "start from rest; or hold the body by pins, or by the angles of a 'rotation'")});
}

/// A run may start with its supports at rest, if their motion has no steady state.
Equilibrium find_steady_motion(System& system, const ProgressCallback& progress, bool starts_run) {
  const Dae& dae = system.dae;
  require_no_spin_of_euler_parameters(network_of(dae));
  const auto find = dae.steady.pins.empty() ? find_in_frame : find_given;
  try {
    if (std::ranges::none_of(dae.steady.supports, &SteadyTerms::Support::accelerates))
      return find(system, {}, progress);
    return find(system, {.contacts = modes_at_constant_speed(system, progress)}, progress);
  } catch (const SolverError& error) {
    if (dae.steady.supports.empty()) throw;
    if (starts_run) return find(system, {.moves = false}, progress);
    auto messages = error.diagnostics();
    const PartId part = dae.steady.supports.front().part;
    if (const std::string name = network_of(dae).describe(part);
        messages.front().message.find(name) == std::string::npos) {
      messages.push_back(network_of(dae).sources.diagnostic(
          Severity::Note, network_of(dae).span(part), name + " keeps moving in a steady state",
          "give it a constant position to analyse the model in one pose"));
    }
    throw SolverError(std::move(messages));
  }
}

void warn_of_holding_forces(const Dae& dae, const Equilibrium& state,
                            std::vector<Diagnostic>& diagnostics) {
  auto pin = dae.steady.pins.begin();
  for (const auto& [node, where] : network_of(dae).about) {
    const double force = state.y[pin++->unknown];
    if (force == 0) continue;
    const Quantity what = quantity(network_of(dae).domains[node], Variable::Through);
    diagnostics.push_back(network_of(dae).sources.diagnostic(
        Severity::Warning, where,
        fmt::format("this is no equilibrium by itself: a constant {} of {} on {} holds it there",
                    what.name, format_quantity(force, what.unit),
                    network_of(dae).graph ? describe_node(network_of(dae), node)
                                          : quote(network_of(dae).node_names[node])),
        "the result is that of the model with this added"));
  }
}

}  // namespace

void warn_of_instability(const Network& network, const Equilibrium& point,
                         std::vector<Diagnostic>& diagnostics) {
  if (point.unproven) {
    diagnostics.push_back(network.sources.diagnostic(
        Severity::Warning, {},
        "galvo is not sure that the equilibrium is stable: it found no motion that grows, but the "
        "model has too many lightly damped modes to check them all",
        "use fewer sections, or give them more loss; a simulation shows whether anything grows"));
  }
  if (!point.unstable) return;
  diagnostics.push_back(network.sources.diagnostic(
      Severity::Warning, {},
      "the equilibrium is unstable: the least disturbance would take the model away from it",
      "if another is meant, start well to one side, or name it with 'about'; otherwise check the "
      "signs of feedback"));
}

Equilibrium operating_point(System& system, const ProgressCallback& progress,
                            std::vector<Diagnostic>& diagnostics, bool starts_run) {
  const Dae& dae = system.dae;
  if (!starts_run) require_continuous(dae);
  Equilibrium state = find_steady_motion(system, progress, starts_run);
  enter_topology(system, state);
  if (state.restless != 0) {
    diagnostics.push_back(dae.about(
        state.restless, starts_run ? Severity::Warning : Severity::Error,
        "there is no steady state, as " + dae.labels->owner(dae.unknowns[state.restless]) +
            " keeps switching",
        starts_run ? "the run starts with it about to switch; to start from rest, pass --start rest"
                   : "run 'galvo simulate' to see the oscillation"));
    if (!starts_run) throw SolverError({diagnostics.back()});
  }
  AssumptionWatch assumptions(dae);
  if (const auto failed = assumptions.find(state.y, state.context()))
    throw assumptions.error(*failed, "there is no steady state: on the way to one");
  require_finite_passage(system, state);
  require_negative_feedback(system, state.y, state.context());
  warn_of_holding_forces(dae, state, diagnostics);
  if (const std::size_t k = starts_run ? 0 : find_beyond_junctions(system, state.y)) {
    diagnostics.push_back(dae.about(
        k, Severity::Warning,
        fmt::format("galvo is not sure of this point: {} is {}, where a junction's leak carries a "
                    "real current",
                    dae.describe(k), format_quantity(state.y[k], "V", 2)),
        "give an op-amp its rails, or the current another path; or choose a point with .nodeset"));
  }
  if (state.unstable || !starts_run) warn_of_instability(network_of(dae), state, diagnostics);
  return state;
}

}  // namespace galvo
