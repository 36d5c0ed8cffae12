#include "convert/code/export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>

#include "base/text.hpp"
#include "convert/code/c_step.hpp"
#include "convert/code/c_writer.hpp"
#include "convert/code/modelica_writer.hpp"
#include "convert/code/own_run.hpp"
#include "convert/code/steady_formulas.hpp"
#include "galvo/quantity.hpp"

namespace galvo::conversion::code {
namespace {

/// Code whose error is past this is refused, or doubted if its step was asked for.
constexpr double most_error = 0.01;
/// No error is said to be less than this, since galvo's own run has one too.
constexpr double least_error = 1e-6;
/// Where it is only probable that the Modelica has the model's equations, a run must show it.
constexpr double most_doubted_error = 1e-3;
/// How many steps the search may put in the run, for that and for C.
constexpr double most_doubted_steps = 1e4;
constexpr double most_chosen_steps = 2e5;

std::string name_for(const Model& model, const CodeOptions& options) {
  if (!options.name.empty()) return options.name;
  return model.files().empty() ? "plant" : model.files().front().stem().string();
}

std::optional<double> stop_for(const Model& model, const CodeOptions& options) {
  if (options.stop && !(*options.stop >= 1e-30 && *options.stop <= 1e30))
    throw InputError("the stop time must be from 1e-30 s to 1e30 s", "a run starts at t = 0");
  return options.stop ? options.stop : model.network().transient.stop;
}

/// Up, to two digits and with a little to spare, since a compiler may round otherwise.
double rounded_up(double error) {
  const double padded = 1.02 * error + least_error / 2;
  const double unit = std::pow(10, std::floor(std::log10(padded)) - 1);
  return std::max(std::ceil(padded / unit) * unit, least_error);
}

std::string describe_scheme(const Program& program) {
  const Features has = program.has();
  std::string text = "The model is linear, and is discretised exactly";
  if (program.unknowns.empty()) text = "The model has no continuous state";
  if (has.exact && has.waveforms) text += ", with each waveform taken as a parabola through a step";
  if (program.scheme == Scheme::Explicit) text = "The scheme is the classical Runge-Kutta method";
  if (has.implicit) text = "The scheme is an implicit Runge-Kutta method of order 3";
  if (has.newton)
    text += fmt::format(", with Newton's method on {} unknown{}", program.solved(),
                        program.solved() == 1 ? "" : "s");
  if (has.events) text += fmt::format(". It places up to {} events in a step", work::events);
  return text + ".";
}

[[noreturn]] void refuse_step(const FlatModel& flat, const Trial& trial, bool chosen) {
  if (chosen && !flat.doubts.empty()) throw InputError(flat.doubts);
  const std::string step = format_quantity(trial.program.step, "s");
  const std::string time = format_quantity(trial.until, "s");
  const std::string fault =
      std::isfinite(trial.error)
          ? fmt::format("{} is out by more than {:g}% by t = {}",
                        flat.describe(flat.probes[trial.probe]), 100 * most_error, time)
          : "its equations could not be solved at t = " + time;
  flat.refuse(absent,
              chosen ? fmt::format("no fixed step was found for the model: at {}, {}", step, fault)
                     : fmt::format("the model cannot be run at a step of {}: {}", step, fault),
              chosen ? "shorten the run with --stop, give a --step of your own, or export an FMU"
                     : "shorten the step, or leave it out and galvo chooses one");
}

/// A delay's history has a fixed length. The exact scheme places no events, so its ticks and the
/// jumps of its waveforms must stay where they were measured.
void fix_timing(FlatModel& flat, const Program& program) {
  for (const Program::Delay& each : program.delays) flat.fix(each.time);
  if (program.scheme != Scheme::Exact) return;
  for (const FlatVariable& each : flat.variables) {
    if (each.is == FlatVariable::Is::Sampled) flat.fix(each.time + each.offset);
  }
  for (const auto& equation : program.equations) {
    for (const Expr node : nodes_of({equation.second})) {
      if (node.op() >= Op::Step && node.op() <= Op::Round && node.has(uses(Kind::Time)))
        flat.fix(node[0]);
    }
  }
}

/// Names the parameters that a reader would look for, and that cannot be changed.
std::string list_fixed(const FlatModel& flat) {
  std::vector<std::string> names;
  for (const FlatParameter& each : flat.parameters) {
    if (!each.fixed || each.name.empty()) continue;
    // A part's other attributes are often fixed as defaults that nobody wrote.
    if (each.part != absent && (each.name != "value" || each.is_derived())) continue;
    const std::string name =
        quote(each.part == absent ? each.name : flat.network.part_names[each.part]);
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  if (names.empty()) return {};
  constexpr std::size_t most_names = 12;  // which fill a line or two
  if (names.size() > most_names) {
    names[most_names - 1] = fmt::format("{} more", names.size() - most_names + 1);
    names.resize(most_names);
  }
  return fmt::format("Fixed, since the structure, the timing or the start depends on {}: {}.",
                     names.size() == 1 ? "it" : "them", join_words(names));
}

std::vector<std::string> common_remarks(const FlatModel& flat) {
  std::vector<std::string> remarks = {list_fixed(flat)};
  if (flat.starts_steady())
    remarks.emplace_back(flat.inputs.empty() ? "It starts from its steady state."
                                             : "It starts from the steady state that it has with "
                                               "the model's own values of the inputs.");
  std::erase(remarks, "");
  return remarks;
}

std::string as_lines(const std::vector<std::string>& remarks) {
  std::string text;
  for (const std::string& each : remarks) text += each + '\n';
  return text;
}

}  // namespace

Conversion to_c(const Model& model, const CodeOptions& options, const ProgressCallback& progress) {
  const auto stop = stop_for(model, options);
  if (!stop) {
    throw InputError(
        "no stop time is given, so there is no run on which to measure the error",
        "pass --stop 1s, or add <transient stop=\"1 s\"/> to a netlist or .tran to a deck");
  }
  if (options.step && !(*options.step >= *stop * 1e-12 && *options.step <= *stop))
    throw InputError("the step must be at most the stop time, and at least 1e-12 of it",
                     "check its unit, as in 10us");
  const FlatOptions reading{model.network().options, options.inputs};
  const auto flat = flat_model(model.network(), reading);
  const std::vector<Diagnostic> doubts = gauge_variables(*flat, *stop, progress);
  const SortedEquations sorted = sort_equations(*flat, *stop);
  state_steady_start(*flat, sorted);
  StepSearch search(model, *flat, sorted, *stop, progress);
  const Trial trial = options.step
                          ? search.at_step(*options.step, std::numeric_limits<double>::max())
                          : search.find_step(step_target, most_chosen_steps);
  if (!std::isfinite(trial.error) || (!options.step && trial.error > most_error))
    refuse_step(*flat, trial, !options.step);

  const Program& program = trial.program;
  std::vector<std::uint32_t> states;
  states.reserve(program.states);
  for (std::size_t k = 0; k < program.states; ++k)
    states.push_back(program.unknowns[k].symbol.index());
  fix_timing(*flat, program);
  fix_ineffective_parameters(*flat, reading, states, *stop);

  Conversion done{.deviation = rounded_up(trial.error), .step = program.step};
  done.sure = doubts.empty();
  done.diagnostics = doubts;
  std::vector<std::string> remarks = {
      fmt::format("The step is {}. {}", format_quantity(program.step, "s"),
                  describe_scheme(program)),
      fmt::format(
          "The error is within {:.2g} of each probe's peak, against galvo's own run to {}{}.",
          *done.deviation, format_quantity(trial.until, "s"),
          program.inputs.empty() ? "" : " with the same held inputs")};
  for (std::string& each : common_remarks(*flat)) remarks.push_back(std::move(each));
  done.report = as_lines(remarks);
  remarks.insert(remarks.begin(),
                 "Written by galvo. It is C99, needs only <math.h>, allocates nothing, and does a "
                 "bounded amount of work in each step. It needs doubles of 64 bits.");
  done.text = write_c(*flat, program, name_for(model, options), remarks);
  if (trial.error > most_error) {
    done.sure = false;
    done.diagnostics.push_back(
        flat->about(absent, Severity::Warning,
                    fmt::format("at this step, {} is out by {:.2g}% of its peak",
                                flat->describe(flat->probes[trial.probe]), 100 * trial.error),
                    "shorten the step, or leave it out and galvo chooses one"));
  }
  return done;
}

Conversion to_modelica(const Model& model, const CodeOptions& options,
                       const ProgressCallback& progress) {
  const auto given_stop = stop_for(model, options);
  const double stop = given_stop.value_or(1);  // as Modelica takes it
  const FlatOptions reading{model.network().options, options.inputs, true};
  const auto flat = flat_model(model.network(), reading);
  Conversion done;
  done.diagnostics = gauge_variables(*flat, stop, progress);
  done.sure = done.diagnostics.empty();
  const SortedEquations sorted = sort_equations(*flat, stop);
  state_steady_start(*flat, sorted);
  if (sorted.has_impulses)
    std::ranges::copy(flat->doubts_of_jumps, std::back_inserter(flat->doubts));
  if (!flat->doubts.empty() && !(StepSearch(model, *flat, sorted, stop, progress)
                                     .find_step(most_doubted_error, most_doubted_steps)
                                     .error <= most_doubted_error))
    throw InputError(flat->doubts);
  const std::vector<std::uint32_t> states = free_states(*flat, sorted);
  fix_ineffective_parameters(*flat, reading, states, stop);
  done.text = write_modelica(*flat, sorted, states,
                             {name_for(model, options), given_stop, options.standard_library},
                             done.diagnostics);
  done.report = as_lines(common_remarks(*flat)) +
                "Each probe is a variable of its name. galvo does not run Modelica, so it has not "
                "checked the file.\n";
  return done;
}

}  // namespace galvo::conversion::code
