#include <fmt/format.h>

#include <algorithm>

#include "analysis/analyses.hpp"
#include "base/text.hpp"
#include "convert/fmu/draft.hpp"
#include "convert/fmu/ode_search.hpp"
#include "fmu/ode.hpp"
#include "galvo/quantity.hpp"

namespace galvo::fmu {
namespace {

/// An FMU cannot repeat its run, so even the first is far tighter than `simulate` mostly needs.
constexpr std::array fmu_tolerances = {1e-9, 1e-11, 1e-13};
/// `simulate` and the FMU may each be out by 1e-4 of a peak.
constexpr double most_fmu_deviation = 2e-4;
/// The intervals are prime in number, so that few rows fall on events.
constexpr std::size_t checked_rows = 98;
/// A probe is measured by no less than this share of its terms, which may cancel to rounding.
constexpr double least_share_of_terms = 1e-6;

/// What one run of the draft has shown.
struct Trial {
  double deviation = 0;
  std::size_t worst = 0;  ///< The probe that has that.
  std::optional<Diagnostic> doubt;
};

/// The peak of each unknown, or of its kind if it has none.
std::vector<double> sizes_in(const Run& run) {
  const Dae& dae = run.dae();
  const auto kinds = run.system().largest_by_kind(run.peaks());
  std::vector<double> sizes = run.peaks();
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    sizes[k] = std::max(sizes[k], least_share_of_terms * kinds.at(dae.unknowns[k].kind()));
    if (sizes[k] < ErrorWeights::least) sizes[k] = 1;
  }
  return sizes;
}

/// For each probe, the size of its terms in its own unit.
std::vector<double> terms_of_probes(const Run& run) {
  const Dae& dae = run.dae();
  Run::State now = run.state();
  MapRun probes(dae.probes);
  probes.linearise(now.snapshot.y.data(),
                   {.origin = now.snapshot.time, .modes = now.snapshot.discrete.modes().data()});
  const auto kinds = run.system().largest_by_kind(run.peaks());
  const auto size = [&](std::uint32_t k) {
    return std::max(run.peaks()[k], kinds.at(dae.unknowns[k].kind()));
  };
  const std::vector<double>& scales = run.model().probe_scales;
  std::vector<double> terms(scales.size());
  for (const auto* stamps : {&dae.probes.stamps, &probes.jacobian()}) {
    for (const auto& [row, column, value] : *stamps)
      terms[row.plus - 1] +=
          std::abs(value / scales[row.plus - 1]) * (size(column.plus) + size(column.minus));
  }
  return terms;
}

double size_of(const ProbeRange& range, double terms) {
  return std::max({-range.minimum, range.maximum, least_share_of_terms * terms});
}

/// Whether the form has a solution at the run's states, and that gives the run's own outputs.
bool is_ode_here(Run& run, const OdeForm& form, const std::vector<ProbeRange>& ranges) {
  try {
    Ode ode(run, form);
    ode.solve();
    const std::vector<double> terms = terms_of_probes(run);
    for (std::size_t k = 0; k < terms.size(); ++k) {
      if (std::abs(ode.output(k) - run.output(k)) >
          most_fmu_deviation * size_of(ranges[k], terms[k]))
        return false;
    }
    return true;
  } catch (const NoSolution&) {
    return false;
  }
}

Trial run_against(const TransientResult& wanted, const std::vector<double>& values, Draft& draft,
                  const ProgressCallback& progress) {
  CompiledModel& model = draft.model;
  Run run(model, {values, model.stop, model.rtol});
  model.ode = find_ode_form(run.dae(), model.input_modes);
  std::vector<double> differences(model.probe_scales.size());
  wanted.table.for_each_row([&](std::span<const double> row) {
    if (progress && !progress({.fraction = row[0] / model.stop})) throw Cancelled();
    run.advance_to(row[0]);
    for (std::size_t k = 0; k < differences.size(); ++k) {
      const double difference = std::abs(run.output(k) - row[k + 1]);
      if (std::isfinite(row[k + 1]))
        differences[k] = std::isnan(difference) ? HUGE_VAL : std::max(differences[k], difference);
    }
    model.sizes = sizes_in(run);
    if (model.ode && !is_ode_here(run, *model.ode, wanted.ranges)) model.ode.reset();
  });
  const EnergyBalance energy = run.state().energy;
  draft.energy = std::abs(energy.initial) + std::abs(energy.supplied) + energy.dissipated;
  if (!(draft.energy > 0)) draft.energy = 1;

  Trial trial{.doubt = run.doubt()};
  const std::vector<double> terms = terms_of_probes(run);
  for (std::size_t k = 0; k < differences.size(); ++k) {
    const double size = size_of(wanted.ranges[k], terms[k]);
    if (differences[k] <= trial.deviation * size) continue;
    trial.deviation = differences[k] / size;
    trial.worst = k;
  }
  return trial;
}

Fmu unchecked_fmu(std::vector<Diagnostic> said, const std::string& why, std::string help = {}) {
  said.push_back({Severity::Warning, "galvo is not sure of the FMU: " + why, std::move(help)});
  return {.report = "Not checked against galvo's own run.\n",
          .sure = false,
          .diagnostics = std::move(said)};
}

}  // namespace

Fmu check_draft(const Network& network, std::span<const double> inputs, Draft& draft,
                const ProgressCallback& progress) {
  CompiledModel& model = draft.model;
  model.rtol = fmu_tolerances.front();
  model.ode.reset();
  std::vector<double> values = model.starts();
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (model.variables[k].role == ModelVariable::Role::Input)
      values[k] = inputs[model.variables[k].index];
  }
  // An FMU that cannot even start is of no use, so that error goes on to the caller.
  static_cast<void>(Run(model, {model.starts(), model.stop, model.rtol}));
  TransientResult wanted;
  try {
    wanted = analysis::simulate(
        network, {.stop = model.stop, .points = checked_rows, .progress = progress, .from = 0});
  } catch (const SolverError& error) {
    return unchecked_fmu({},
                         "the model's own run fails, for " + error.diagnostics().front().message,
                         "set its inputs to values with which it runs, or give an earlier stop");
  }
  Trial trial;
  for (const double rtol : fmu_tolerances) {
    model.rtol = rtol;
    try {
      trial = run_against(wanted, values, draft, progress);
    } catch (const SolverError& error) {
      model.ode.reset();
      trial = {.deviation = HUGE_VAL, .doubt = error.diagnostics().front()};
    }
    if (trial.deviation <= most_fmu_deviation || !wanted.sure) break;
  }
  const std::vector<Diagnostic>& said = wanted.diagnostics;
  if (!wanted.sure) return unchecked_fmu(said, "it is not sure of the model's own run");
  if (trial.doubt) return unchecked_fmu(said, trial.doubt->message, trial.doubt->help);
  if (trial.deviation > most_fmu_deviation) {
    return unchecked_fmu(
        said,
        fmt::format("its output {} differs from the model's own by {:.1g} of its peak",
                    quote(model.variables[trial.worst].name), trial.deviation),
        "the motion may be chaotic, or have an outcome that the least error changes");
  }
  return {.report = fmt::format("Checked: over {}{}, its outputs are galvo's own, to {:.0e}\n",
                                format_quantity(model.stop, "s", 3),
                                inputs.empty() ? "" : " with its inputs held", trial.deviation),
          .deviation = trial.deviation,
          .diagnostics = said};
}

}  // namespace galvo::fmu
