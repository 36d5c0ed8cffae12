#include "galvo/fmu.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/analyses.hpp"
#include "analysis/linear/linearisation.hpp"
#include "base/text.hpp"
#include "convert/fmu/draft.hpp"
#include "expr/rewrite.hpp"
#include "model/source_input.hpp"

namespace galvo {
namespace {

/// Those that are named, and then those that have no value.
std::vector<PartId> fmu_inputs(const Network& network, std::vector<std::string> names) {
  for (const Blank& blank : network.blanks) {
    if (blank.is_source) names.push_back(blank.name);
  }
  std::vector<PartId> sources;
  for (const std::string& name : names) {
    if (name.empty()) throw InputError("an input has no name", "list the sources, as in A,B");
    const PartId source = find_source(network, name);
    if (std::ranges::count(sources, source) == 0) sources.push_back(source);
  }
  return sources;
}

/// Two constant values for each input, from its own waveform with every signal at zero.
struct InputLevels {
  std::vector<double> starts;
  std::vector<double> peaks;  ///< 1 for a source that has no value.
};

/// Of a source's value, in the time.
Tape waveform_of(const Network& network, PartId source) {
  const Signature& signature = network.signature(source);
  const std::uint32_t shape =
      signature.shapes[signature.type->find(law_of_source(network, source).name)];
  Pool pool = network.pool;
  Rewriter fill(everything, [&](Expr e) {
    if (e.is(Kind::Slot)) return pool.constant(network.numbers_of(source)[e.index()]);
    const bool signal = e.op() == Op::Symbol && !e.is(Kind::Time);
    return signal || e.op() == Op::Latch || is_calculus(e.op()) ? pool.constant(0) : Expr();
  });
  return {{pool.symbol(Kind::Time)},
          {shape == absent ? pool.constant(0) : fill(pool[shape])},
          network.curves};
}

InputLevels levels_of(const Network& network, const std::vector<PartId>& inputs, double stop) {
  constexpr int samples = 1009;  // a prime, which keeps step with no period
  InputLevels levels;
  for (const PartId source : inputs) {
    double& start = levels.starts.emplace_back(0);
    double& peak = levels.peaks.emplace_back(1);
    if (std::ranges::count(network.blanks, network.part_names[source], &Blank::name) > 0) continue;
    const Tape waveform = waveform_of(network, source);
    TapeRun run(waveform);
    for (int k = 0; k <= samples; ++k) {
      *run.input(0) = stop * k / samples;
      run.run();
      const double value = std::isfinite(*run.output(0)) ? *run.output(0) : 0;
      if (k == 0) start = peak = value;
      if (std::abs(value) > std::abs(peak)) peak = value;
    }
  }
  return levels;
}

/// The model with each input held at a value, in place of its own waveform or law.
Model with_held_inputs(const Model& model, const std::vector<PartId>& inputs,
                       const std::vector<double>& values) {
  if (inputs.empty()) return model;
  const Network& network = model.network();
  LoadOptions held;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    std::string name(network.part_names[inputs[k]]);
    if (!network.graph) name.append(".").append(law_of_source(network, inputs[k]).name);
    held.set.emplace_back(name, values[k]);
  }
  return model.with(held);
}

/// At their starts, the inputs may well leave the model at rest. So it is checked with them at
/// their peaks, unless it cannot bear that, or its start is only for their own values.
Fmu checked(const Model& model, const std::vector<PartId>& inputs, const InputLevels& levels,
            fmu::Draft& draft, const ProgressCallback& progress) {
  const auto with = [&](const std::vector<double>& values) {
    return fmu::check_draft(with_held_inputs(model, inputs, values).network(), values, draft,
                            progress);
  };
  if (levels.peaks != levels.starts && draft.model.beginning != fmu::Beginning::KnownSteady) {
    if (Fmu verdict = with(levels.peaks); verdict.sure) return verdict;
  }
  return with(levels.starts);
}

std::string report_of(const fmu::Draft& draft, int fmi) {
  using Role = fmu::ModelVariable::Role;
  std::string text = fmt::format("An FMU of FMI {}, for co-simulation{}.\n", fmi,
                                 draft.model.ode ? " and model exchange" : "");
  for (const auto& [role, label] :
       {std::pair(Role::Input, "Inputs"), std::pair(Role::Output, "Outputs"),
        std::pair(Role::Parameter, "Parameters"), std::pair(Role::Constant, "Constants")}) {
    std::vector<std::string> names;
    for (std::size_t k = 0; k < draft.notes.size(); ++k) {
      const std::string& unit = draft.notes[k].unit.name;
      if (const auto& variable = draft.model.variables[k]; variable.role == role)
        names.push_back(variable.name + (unit.empty() ? "" : " [" + unit + "]"));
    }
    if (!names.empty()) text += fmt::format("{}: {}\n", label, join_words(names));
  }
  return text;
}

}  // namespace

Fmu export_fmu(const Model& model, const FmuOptions& options) {
  if (options.fmi != 2 && options.fmi != 3)
    throw InputError("the version of FMI must be 2 or 3",
                     "leave it out for 2, which most tools take");
  analysis::require_values(model.network(), false);
  const auto given = options.stop ? options.stop : model.network().transient.stop;
  const double stop = given.value_or(1);
  if (!(stop >= 1e-30 && stop <= 1e30))
    throw InputError("the stop time must be from 1e-30 s to 1e30 s", "a run starts at t = 0");
  const std::vector<PartId> inputs = fmu_inputs(model.network(), options.inputs);
  const InputLevels levels = levels_of(model.network(), inputs, stop);
  fmu::Draft draft = fmu::compile_model(with_held_inputs(model, inputs, levels.starts).network(),
                                        inputs, stop, options.progress);
  Fmu result = checked(model, inputs, levels, draft, options.progress);
  if (!given) {
    result.diagnostics.push_back(
        {Severity::Note, "no stop time is given, so the FMU is made for runs of about 1 s",
         "give it a stop, or add <transient stop=\"...\"/> to the netlist"});
  }
  fmu::add_model_exchange(draft);
  result.report.insert(0, report_of(draft, options.fmi));
  result.bytes = fmu::pack_draft(draft, options.fmi);
  return result;
}

}  // namespace galvo
