#include "convert/fmu/draft.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/transient/run_start.hpp"
#include "convert/fmu/ode_search.hpp"
#include "convert/fmu/parameters.hpp"
#include "fmu/ode.hpp"
#include "lagrangian/assemble.hpp"
#include "model/bondgraph/graph_names.hpp"
#include "model/source_input.hpp"
#include "units/units.hpp"

namespace galvo::fmu {
namespace {

using Role = ModelVariable::Role;

/// Whether a steady state needs more than `start_at_equilibrium`.
bool needs_frame_or_holds(const Network& network, const Dae& dae) {
  const auto is_staged = [](const Signature& signature) {
    const ComponentType& type = *signature.type;
    const std::size_t guess = type.find("closed0");
    return type.is(Behaviour::Hold) || type.is(Behaviour::StartHold) ||
           (guess < signature.shapes.size() && signature.shapes[guess] != absent);
  };
  return dae.posed || !dae.steady.supports.empty() || !dae.steady.pins.empty() ||
         std::ranges::any_of(network.signatures, is_staged);
}

Beginning beginning_of(const Network& network, const AssemblyOptions& assembly) {
  if (network.transient.start == Start::Rest) return Beginning::Rest;
  Dae dae = assemble(network, assembly);
  if (needs_frame_or_holds(network, dae)) return Beginning::KnownSteady;
  try {
    start_at_equilibrium(dae);
    return Beginning::Steady;
  } catch (const SolverError&) {
    return Beginning::KnownSteady;
  }
}

/// With the start that `simulate` has, unless the FMU is to find that itself.
Dae compile_dae(const Network& network, const AssemblyOptions& assembly, Beginning beginning,
                double stop) {
  Dae dae = assemble(network, assembly);
  if (beginning == Beginning::Steady) return dae;
  System system(dae);
  std::vector<Diagnostic> said_by_the_check;
  RunStart start = find_start(system, {}, stop, said_by_the_check);
  dae.start = std::move(start.y);
  dae.start_impulses = std::move(start.impulses);
  dae.start_surplus = start.surplus;
  dae.start_modes = std::move(start.modes);
  return dae;
}

VariableUnit si_unit(const std::optional<Dimension>& dimension) {
  return {dimension ? unit_name(*dimension) : "", dimension};
}

VariableUnit probe_unit(const Probe& probe) {
  VariableUnit unit{probe.column.unit, std::nullopt, probe.scale, probe.zero};
  if (unit.name == "K") unit.dimension = si::kelvin;
  for (const Unit& reading : read_unit(unit.name)) {
    if (!reading.prefix_only && same_but_for_rounding(reading.size(), probe.scale))
      unit.dimension = reading.dimension;
  }
  return unit;
}

std::string owner_of(const Network& network, const Labels& labels, const Unknown& unknown) {
  // Listing the parts at each node of a large model would take too long.
  return unknown.of == Unknown::Of::Node ? describe_node(network, unknown.subject)
                                         : labels.owner(unknown);
}

void add_ports(Draft& draft, const Network& network, const std::vector<PartId>& inputs,
               const Dae& dae) {
  for (std::uint32_t k = 0; k < network.probes.size(); ++k) {
    const Probe& probe = network.probes[k];
    draft.add({Role::Output, probe.column.name, k}, {probe_unit(probe)}, ".output");
    draft.model.probe_scales.push_back(probe.scale);
  }
  for (std::uint32_t k = 0; k < inputs.size(); ++k) {
    const PartId source = inputs[k];
    const Quantity what = input_quantity(network, source);
    draft.add({Role::Input, std::string(network.part_names[source]), k,
               network.value(source, law_of_source(network, source).name)},
              {{std::string(what.unit), what.dimension},
               fmt::format("the {} of {}", what.name, network.describe(source))},
              ".input");
    draft.model.input_modes.push_back(dae.settable.at(source));
  }
}

void add_settings(Draft& draft, Role role, const std::vector<Setting>& settings) {
  for (std::uint32_t k = 0; k < settings.size(); ++k) {
    const Setting& each = settings[k];
    draft.add({role, each.name, k, each.value, each.least, each.most}, {si_unit(each.dimension)},
              ".parameter");
  }
}

void add_states(Draft& draft, const Dae& dae, const OdeForm& form) {
  struct Described {
    std::string meaning;
    std::optional<Dimension> dimension;
    double size;
  };
  std::vector<Described> states;
  for (const std::uint32_t k : form.states) {
    const Unknown& what = dae.unknowns[k];
    states.push_back({dae.describe(k), std::nullopt, draft.model.sizes[k]});
    if (what.role == Unknown::Role::Variable)
      states.back().dimension = quantity(what.domain, what.variable).dimension;
  }
  if (energy_states_of(dae) > 0) {
    states.push_back({"the energy that has been dissipated", si::joule, draft.energy});
    states.push_back({"the energy that has been supplied", si::joule, draft.energy});
  }
  for (std::uint32_t k = 0; k < states.size(); ++k) {
    auto [meaning, dimension, size] = states[k];
    const std::string name = fmt::format("state[{}]", k + 1);
    draft.add({.role = Role::State, .name = name, .index = k, .nominal = size},
              {si_unit(dimension), meaning}, "_");
    if (dimension) dimension = *dimension / si::second;
    draft.add({Role::Derivative, "der(" + name + ")", k}, {si_unit(dimension)}, "_");
  }
}

/// An importer that knows which outputs do not follow an input at once sees no algebraic loop
/// there.
void add_dependencies(Draft& draft, const Dae& dae, const OdeForm& form) {
  const CompiledModel& model = draft.model;
  const std::size_t probes = model.probe_scales.size();
  for (std::size_t probe = 0; probe < probes; ++probe) draft.notes[probe].dependencies.emplace();
  for (std::uint32_t k = 0; k < model.variables.size(); ++k) {
    const ModelVariable& variable = model.variables[k];
    const std::vector<bool> follows =
        variable.role == Role::Input
            ? feedthrough(dae, form, probes, model.input_modes[variable.index])
            : std::vector<bool>(probes, variable.role == Role::State);
    for (std::size_t probe = 0; probe < probes; ++probe) {
      if (auto& known = draft.notes[probe].dependencies; known && follows[probe])
        known->push_back(k);
    }
  }
}

}  // namespace

void Draft::add(ModelVariable variable, VariableNotes about, const char* suffix) {
  std::ranges::replace_if(variable.name, [](unsigned char c) { return c < ' '; }, ' ');
  while (!names_.insert(variable.name).second) variable.name += suffix;
  model.variables.push_back(std::move(variable));
  notes.push_back(std::move(about));
}

Draft compile_model(const Network& network, const std::vector<PartId>& inputs, double stop,
                    const ProgressCallback& progress) {
  const AssemblyOptions assembly{.stage = Stage::Run, .settable = !inputs.empty()};
  const Beginning beginning = beginning_of(network, assembly);
  Settings settings = find_settings(
      network, inputs,
      [&](const Network& other) { return compile_dae(other, assembly, beginning, stop); },
      progress);

  Draft draft;
  draft.title = network.title;
  draft.step = stop / static_cast<double>(network.transient.points - 1);
  draft.model = {.formulas = std::move(settings.formulas), .beginning = beginning, .stop = stop};
  const Dae dae = assemble(network, assembly);
  for (const Unknown& unknown : dae.unknowns)
    draft.model.owners[{unknown.of, unknown.subject}] = owner_of(network, *dae.labels, unknown);
  for (const Dae::Gimbal& gimbal : dae.gimbals)
    draft.model.owners[{gimbal.body.of, gimbal.body.subject}] = dae.labels->owner(gimbal.body);
  add_ports(draft, network, inputs, dae);
  add_settings(draft, Role::Parameter, settings.parameters);
  add_settings(draft, Role::Constant, settings.constants);
  draft.add({Role::Time, "time"}, {si_unit(si::second)}, "_");
  return draft;
}

void add_model_exchange(Draft& draft) {
  if (!draft.model.ode) return;
  const OdeForm& form = *draft.model.ode;
  const auto loaded = draft.model.dae_at(draft.model.starts());
  const Dae& dae = loaded->dae;
  add_states(draft, dae, form);
  for (std::uint32_t k = 0; k < indicators_of(dae); ++k)
    draft.add({Role::Indicator, fmt::format("indicator[{}]", k + 1), k}, {}, "_");
  if (!draft.model.input_modes.empty()) add_dependencies(draft, dae, form);
}

}  // namespace galvo::fmu
