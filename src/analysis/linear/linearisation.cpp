#include "analysis/linear/linearisation.hpp"

#include <fmt/format.h>

#include "analysis/analyses.hpp"
#include "analysis/linear/probe_corner.hpp"
#include "analysis/steady/feedback.hpp"
#include "analysis/steady/holds.hpp"
#include "analysis/steady/memories.hpp"
#include "analysis/steady/operating_point.hpp"
#include "analysis/steady/time_invariance.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "lagrangian/origin.hpp"
#include "model/heat_ports.hpp"
#include "model/open_loop.hpp"
#include "model/source_input.hpp"
#include "solver/events/discrete_state.hpp"
#include "solver/regularity.hpp"
#include "solver/steady/stability.hpp"

namespace galvo {

std::vector<PartId> ac_sources(const Network& network) {
  if (!network.options.loop.empty()) return {network.part_names.find(loop_test).value_or(absent)};
  std::vector<PartId> sources;
  for (PartId part = 0; part < network.part_count(); ++part) {
    if (network.type(part).is_source() && network.constant(part, "ac").value_or(0) != 0)
      sources.push_back(part);
  }
  return sources;
}

PartId find_source(const Network& network, std::string_view name) {
  if (const auto marked = ac_sources(network); name.empty() && marked.size() == 1)
    return marked.front();
  std::vector<PartId> sources;
  Suggestion suggestion(name);
  for (PartId part = 0; part < network.part_count(); ++part) {
    if (!network.type(part).is_source()) continue;
    if (network.order.same(network.part_names[part], name)) return part;
    if (!is_heat_port(network, part)) sources.push_back(part);
    suggestion.consider(network.part_names[part]);
  }
  if (name.empty() && sources.size() == 1) return sources.front();
  std::string message = name.empty() ? "no input is named" : "there is no source " + quote(name);
  if (name.empty() && sources.empty()) message = "there is no input, since the model has no source";
  if (const auto other = network.part_names.find(name))
    message = network.describe(*other) + " is not a source";
  const std::string help = sources.empty() ? "add a source to the netlist; it needs no value"
                                           : "name one of " + network.list(sources);
  throw InputError(
      {network.sources.diagnostic(Severity::Error, {}, message, suggestion.help(help))});
}

std::string_view input_unit(const Network& network, PartId source) {
  return input_quantity(network, source).unit;
}

std::string per_input(const std::string& unit, const Network& network, PartId source) {
  const auto input = input_unit(network, source);
  if (unit.empty() || unit == input) return "";
  return input.find_first_of("*/") == std::string_view::npos ? fmt::format("{}/{}", unit, input)
                                                             : fmt::format("{}/({})", unit, input);
}

Equilibrium linearisation_point(System& system, const ProgressCallback& progress,
                                std::vector<Diagnostic>& diagnostics, bool with_outputs) {
  const Dae& dae = system.dae;
  const Network& network = network_of(dae);
  require_continuous(dae);
  const bool linear = network.about.empty() && system.linear &&
                      (!with_outputs || dae.probes.linear()) && !dae.has_conditions() &&
                      !dae.noise.reads_unknowns();
  analysis::require_values(network, !linear);
  require_regular(system);
  if (linear) {
    Equilibrium any{.y = dae.start, .modes = modes_at(dae, dae.start)};
    require_time_invariant(system, any);
    require_negative_feedback(system, any.y, any.context());
    judge_stability(system, any);
    warn_of_instability(network, any, diagnostics);
    return any;
  }
  const auto solve = [&](System& held, auto& said) {
    return operating_point(held, progress, said);
  };
  Equilibrium point = solve_with_holds(system, solve, diagnostics);
  require_time_invariant(system, point);
  if (with_outputs) require_smooth_probes(network, system, point);
  if (const std::size_t edge = find_edge(system, point)) {
    diagnostics.push_back(
        dae.about(edge, Severity::Warning,
                  "in the steady state, " + dae.describe(edge) +
                      " is just about to switch, so this result holds for motions to one side only",
                  "bias it away from that point, with a source's 'dc'; or simulate instead"));
  }
  return point;
}

void require_modest(const Dae& dae) {
  if (dae.stores.size() <= limits::modal_stores && dae.size() <= limits::modal_unknowns) return;
  throw InputError({network_of(dae).sources.diagnostic(
      Severity::Error, {},
      fmt::format("the model has {} energy stores and {} unknowns, but poles and states are found "
                  "only up to the limits of {} and {}",
                  dae.stores.size(), dae.size() - 1, limits::modal_stores, limits::modal_unknowns),
      "use fewer sections, or look at its response with 'galvo ac'")});
}

InputError singular_here(const Network& network) {
  return InputError({network.sources.diagnostic(
      Severity::Error, {},
      "small motions about the steady state have no unique solution, so there are no poles",
      "a law that is flat there, such as v*abs(v), may be all that holds a node; add a small "
      "linear "
      "term, or a mass or a capacitor")});
}

}  // namespace galvo
