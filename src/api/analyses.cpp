#include "analysis/analyses.hpp"

#include <fmt/format.h>

#include "analysis/graphs/own_names.hpp"
#include "analysis/linear/margins.hpp"
#include "analysis/steady/formula_point.hpp"
#include "api/steady_form.hpp"
#include "base/limits.hpp"
#include "base/spacing.hpp"
#include "studies/studies.hpp"

namespace galvo {
namespace {

std::vector<double> range(double from, double to, std::size_t points, bool logarithmic) {
  if (points < 2 || points > limits::frequencies) {
    throw InputError(
        fmt::format("a range needs at least 2 points, and at most {}", limits::frequencies));
  }
  if (!(from < to)) throw InputError("a range must go from a lower frequency to a higher one");
  return spaced(from, to, points, logarithmic);
}

/// Says so if the netlist asks for a sweep that this result is only one point of.
template <class Result>
Result noting_sweep(Result result, const Network& network, bool steady) {
  for (const Variation& each : network.variations) {
    if (each.steady && !steady) continue;
    result.diagnostics.push_back(network.sources.diagnostic(
        Severity::Note, each.where, quote(each.name) + " is not varied here",
        "a plain 'galvo sweep' runs each value, and --set picks one"));
  }
  return result;
}

template <class Result>
Result in_own_names(Result result, const Network& network) {
  bonds::use_own_names(network, result.point);
  if constexpr (requires { result.states; }) bonds::use_own_names(network, result.states);
  return result;
}

}  // namespace

Structure check(const Model& model) {
  Structure structure = analysis::check(model.network());
  check_amplifiers(model.network());
  bonds::use_own_names(model.network(), structure);
  return structure;
}

TransientResult simulate(const Model& model, const TransientOptions& options) {
  const bool rests = options.start.value_or(model.network().transient.start) == Start::Rest;
  const Model form = rests ? model : steady_form(model);
  return noting_sweep(analysis::simulate(form.network(), options), model.network(), false);
}
SteadyResult steady(const Model& model, const SteadyOptions& options) {
  return noting_sweep(
      in_own_names(analysis::steady(steady_form(model).network(), options), model.network()),
      model.network(), true);
}
Margins margins(const Model& model, const LoopOptions& options) {
  return in_own_names(analysis::margins(steady_form(model).network(), options), model.network());
}
RootLocus root_locus(const Model& model, const LoopOptions& options) {
  return analysis::root_locus(steady_form(model).network(), options);
}
AcResult ac(const Model& model, const AcOptions& options) {
  return noting_sweep(
      in_own_names(analysis::ac(steady_form(model).network(), options), model.network()),
      model.network(), false);
}
ModeResult modes(const Model& model, const ModeOptions& options) {
  return noting_sweep(
      in_own_names(analysis::modes(steady_form(model).network(), options), model.network()),
      model.network(), false);
}
StateSpace state_space(const Model& model, const StateSpaceOptions& options) {
  return noting_sweep(
      in_own_names(analysis::state_space(steady_form(model).network(), options), model.network()),
      model.network(), false);
}
KinematicsResult kinematics(const Model& model, const KinematicsOptions& options) {
  return analysis::kinematics(model.network(), options);
}

MeasureResult measure(const Model& model, const MeasureOptions& options) {
  return noting_sweep(design::measure(model.network(), options), model.network(), false);
}
SweepResult sweep(const Model& model, const SweepOptions& options) {
  SweepResult result = design::sweep(model.network(), options);
  if (!options.vary.empty() || options.tolerances.empty()) return result;
  return noting_sweep(std::move(result), model.network(), false);
}
MeasureResult seek(const Model& model, const SeekOptions& options) {
  return design::seek(model.network(), options);
}
SensitivityResult sensitivity(const Model& model, const SensitivityOptions& options) {
  return noting_sweep(design::sensitivity(model.network(), options), model.network(), false);
}
PeriodicResult periodic(const Model& model, const PeriodicOptions& options) {
  return noting_sweep(design::periodic(model.network(), options), model.network(), false);
}
FitResult fit(const Model& model, const FitOptions& options) {
  return design::fit(model.network(), options);
}

std::vector<double> logarithmic_range(double from, double to, std::size_t points) {
  if (!(from > 0))
    throw InputError("a logarithmic range must start above 0 Hz", "start higher, or pass --linear");
  return range(from, to, points, true);
}

std::vector<double> linear_range(double from, double to, std::size_t points) {
  if (!(from >= 0)) throw InputError("a frequency cannot be negative");
  return range(from, to, points, false);
}

}  // namespace galvo
