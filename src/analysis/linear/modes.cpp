#include <fmt/format.h>

#include <numbers>
#include <set>

#include "analysis/analyses.hpp"
#include "analysis/linear/linearisation.hpp"
#include "analysis/linear/mode_energy.hpp"
#include "analysis/linear/phasors.hpp"
#include "analysis/steady/memories.hpp"
#include "analysis/steady/point_description.hpp"
#include "lagrangian/assemble.hpp"
#include "lagrangian/origin.hpp"
#include "solver/linear/poles.hpp"

namespace galvo::analysis {
namespace {

std::vector<PartId> storing_parts(const Network& network) {
  const Dae dae = assemble(network, {.stores = true, .outputs = std::vector<Signal>()});
  require_modest(dae);
  std::set<PartId> parts;
  for (const Store& store : dae.stores) parts.insert(store.part);
  // Bodies that share a coordinate are one store, but each holds energy.
  for (PartId part = 0; part < network.part_count(); ++part) {
    if (network.type(part).is(Behaviour::Body) || network.type(part).is(Behaviour::Energy))
      parts.insert(part);
  }
  return {parts.begin(), parts.end()};
}

Mode drift(const Dae& dae, const std::vector<std::uint32_t>& variables) {
  std::set<PartId> parts;
  for (const std::uint32_t variable : variables) {
    if (variable >= dae.size()) {
      parts.insert(dae.stores[variable - dae.size()].part);
    } else if (const auto gap = std::ranges::find(dae.gaps, variable, &Dae::Gap::unknown);
               gap != dae.gaps.end()) {
      for (const Store& store : dae.stores) {
        if (network_of(dae).port(store.part, store.port) == std::pair(gap->a, gap->b))
          parts.insert(store.part);
      }
    } else if (dae.unknowns[variable].of == Unknown::Of::Part) {
      parts.insert(dae.unknowns[variable].subject);
    }
  }
  Mode mode{.drift = true};
  for (const PartId part : parts) {
    mode.energy.push_back(
        {std::string(network_of(dae).part_names[part]), 1 / static_cast<double>(parts.size())});
  }
  return mode;
}

void judge(const Network& network, const Spectrum& spectrum, const char* what, ModeResult& result) {
  if (spectrum.error <= 1e-6) return;
  result.sure = false;
  result.diagnostics.push_back(network.sources.diagnostic(
      Severity::Warning, {},
      fmt::format("galvo is not sure of the {}: two solutions differ by {:.1g} of one's size", what,
                  std::min(spectrum.error, 1.0)),
      "many may be nearly equal, or they may span too many decades for a model of this size; "
      "leave out the smallest parasitic parts, or use fewer sections"));
}

void add_zeros(const Network& network, const std::string& input, const ProgressCallback& progress,
               ModeResult& result) {
  const Phasors phasors(network);
  const Dae dae =
      assemble(phasors.network(), {.stores = true, .input = find_source(network, input)});
  require_lumped(dae, "finite list of zeros");
  System system(dae);
  std::vector<Diagnostic> repeated;
  const Equilibrium point = linearisation_point(system, progress, repeated);
  SmallSignal model(system, point.y.data(), point.context(), phasors.network().probes.size());
  phasors.check(model);
  result.zeros.resize(phasors.size());
  for (const Outputs& group : phasors.groups(model.outputs())) {
    const auto found = find_zeros(system, group);
    if (!found) throw singular_here(network);
    for (std::size_t k = 0; k < found->size(); ++k) {
      const auto& [zeros, order, responds] = (*found)[k];
      judge(network, zeros, "zeros", result);
      const std::size_t probe = group.rows[k];
      result.zeros[probe] = {network.probes[probe].column.name, zeros.values, order, responds};
    }
  }
}

}  // namespace

ModeResult modes(const Network& network, const ModeOptions& options, bool with_energy) {
  if (options.input) static_cast<void>(find_source(network, *options.input));
  const std::vector<PartId> parts = with_energy ? storing_parts(network) : std::vector<PartId>();
  std::vector<Signal> energies;
  energies.reserve(parts.size());
  for (const PartId part : parts) energies.push_back({Signal::Type::Stored, part});
  const Dae dae = assemble(network, {.stores = true, .outputs = energies});
  require_lumped(dae, "finite list of poles");
  require_modest(dae);
  System system(dae);
  ModeResult result;
  const Equilibrium point =
      linearisation_point(system, options.progress, result.diagnostics, false);
  system.equations.linearise(point.y.data(), point.context());
  result.point = describe_point(dae, point);
  const auto poles = find_poles(system);
  if (!poles) throw singular_here(network);
  judge(network, poles->moving, "poles", result);

  for (const auto& variables : poles->drifts) result.modes.push_back(drift(dae, variables));
  result.poles.resize(result.modes.size());
  ModeEnergy energy(system, point, parts);
  for (const auto pole : poles->moving.values) {
    result.poles.push_back(pole);
    if (pole.imag() < 0) continue;
    const double done = static_cast<double>(result.poles.size()) /
                        static_cast<double>(poles->drifts.size() + poles->moving.values.size());
    if (options.progress && !options.progress({1, done})) throw Cancelled();
    result.modes.push_back({.pole = pole,
                            .frequency = std::abs(pole) / (2 * std::numbers::pi),
                            .damping = -pole.real() / std::abs(pole) + 0.0});
    if (with_energy) result.modes.back().energy = energy.shares(pole);
  }
  if (options.input) add_zeros(network, *options.input, options.progress, result);
  return result;
}

}  // namespace galvo::analysis
