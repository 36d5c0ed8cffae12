#include <fmt/format.h>

#include "analysis/analyses.hpp"
#include "analysis/tangent/run_tangents.hpp"
#include "analysis/transient/error_control.hpp"
#include "analysis/transient/fixed_step.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "galvo/quantity.hpp"
#include "lagrangian/assemble.hpp"
#include "lagrangian/origin.hpp"
#include "solver/periodic/period_map.hpp"

namespace galvo::analysis {
namespace {

RunPlan plan_run(const Network& network, const TransientOptions& options) {
  const auto stop = options.stop ? options.stop : network.transient.stop;
  if (!stop) {
    throw InputError({network.sources.diagnostic(
        Severity::Error, network.transient.where, "no stop time is given",
        "pass --stop 1s, or add <transient stop=\"1 s\"/> to a netlist or .tran to a deck")});
  }
  if (!(*stop >= 1e-30 && *stop <= 1e30))
    throw InputError("the stop time must be from 1e-30 s to 1e30 s", "a run starts at t = 0");
  const std::size_t points =
      options.points.value_or(std::max(network.transient.points, options.fewest_points));
  if (points < 2 || points > limits::rows) {
    throw InputError(
        fmt::format("the number of points must be at least 2 and at most {}", limits::rows),
        "it is the number of rows, and has no effect on accuracy");
  }
  if (options.rtol && !(*options.rtol >= 1e-14 && *options.rtol <= 0.1)) {
    throw InputError("the relative tolerance must be from 1e-14 to 0.1",
                     "leave it out, and galvo finds one that is tight enough");
  }
  if (has_fixed_step(options.method) != options.step.has_value() ||
      (options.step && options.rtol)) {
    throw InputError("a fixed step goes with Euler's methods, and a tolerance with the others",
                     "write --method euler --step 10ms, or leave both out");
  }
  if (options.step && !(*options.step >= *stop / limits::rows && *options.step <= *stop)) {
    throw InputError(fmt::format(
        "the step must be at most the stop time, and at least that over {}", limits::rows));
  }
  if (options.from && !(*options.from >= 0 && *options.from < *stop)) {
    throw InputError("the first row must be at t = 0 or later, and before the stop time",
                     "move the window, or give it an end");
  }
  return {*stop, points,
          options.from.value_or(network.transient.from < *stop ? network.transient.from : 0)};
}

/// A probe that never rises above its own rounding is zero. No two runs would agree on its
/// measures.
void clear_rounding(Recording& recording) {
  for (std::size_t k = 0; k < recording.tracks.size(); ++k) {
    const Recording::Trace& trace = recording.traces[k];
    PiecewisePolynomial& track = recording.tracks[k];
    const double peak = std::max(-trace.range.minimum, trace.range.maximum);
    if (peak == 0 || peak > trace.noise || !track.impulses.empty()) continue;
    PiecewisePolynomial zero(1);
    zero.append({track.from(), track.to(), false, std::array{0.0, 0.0}});
    track = std::move(zero);
  }
}

void note_jumps(const Dae& dae, const Recording& recording, std::vector<Diagnostic>& diagnostics) {
  std::vector<std::string> changes;
  Span where;
  for (const Store& store : dae.stores) {
    const double value = value_of(store.variable, recording.first);
    double size = std::abs(store.initial);
    for (const Pair pair : store.variable)
      size += recording.peaks[pair.plus] + recording.peaks[pair.minus];
    if (std::abs(value - store.initial) <= 1e-5 * size || size < 1e-25) continue;
    const Quantity what = quantity(store.domain, store.quantity);
    changes.push_back(fmt::format(
        "the {} of {} from {} to {}", what.name, quote(network_of(dae).part_names[store.part]),
        format_quantity(store.initial, what.unit), format_quantity(value, what.unit)));
    if (where.start == 0) where = network_of(dae).span(store.part);
  }
  if (changes.empty()) return;
  diagnostics.push_back(network_of(dae).sources.diagnostic(
      Severity::Note, where,
      "the initial values cannot all hold, so at t = 0 there is a jump in " + join_words(changes),
      "the jump keeps charge, flux and momentum; give initial values that agree if it is not "
      "wanted"));
}

/// Where stores that share a variable start at different values, the equations hold only one of
/// those values. A product that is integrated across the jump then lacks the others.
void doubt_products(const System& system, TransientResult& result) {
  const std::uint32_t integral = integral_of_product(system);
  if (integral == 0) return;
  result.sure = false;
  result.diagnostics.push_back(system.dae.about(
      integral, Severity::Warning,
      "galvo is not sure of the integral of a power, or of another product, across the jump at "
      "t = 0",
      "give initial values that agree, or join those stores by a small resistance"));
}

}  // namespace

TransientResult simulate(const Network& network, const TransientOptions& options,
                         const RunExtras& extras) {
  require_values(network, true);
  RunPlan plan = plan_run(network, options);
  plan.times = extras.times;
  if (!plan.times.empty()) plan.points = plan.times.size();
  plan.tracks = static_cast<bool>(extras.inspect);

  RunTangents* const tangents = extras.tangents;
  const AssemblyOptions assembly{
      .energy = options.energy_balance,
      .formulation = options.formulation,
      .stage = Stage::Run,
      .reduce = !options.step && (tangents == nullptr || !tangents->neighbours.at_zero()),
      .probe_events = tangents != nullptr};
  const Dae dae = assemble(network, assembly);
  System system(dae);
  TransientResult result;
  const bool from_rest = options.start.value_or(network.transient.start) == Start::Rest;
  plan.start = find_start(system, options, plan.stop, result.diagnostics);
  plan.scheme = scheme_for(system, options.method);
  if (tangents != nullptr) tangents->prepare(system, plan.start, from_rest);
  if (tangents != nullptr && tangents->is_active()) {
    plan.observer = tangents;
    if (options.method == Method::Auto) plan.scheme = scheme_for_tangents(system);
  }

  int pass = 0;
  const auto run = [&](double rtol) {
    ++pass;
    const auto progress = [&](double fraction) {
      if (options.progress && !options.progress({pass, fraction})) throw Cancelled();
    };
    if (options.step) {
      return record_euler(system, plan, *options.step, options.method == Method::SymplecticEuler,
                          progress);
    }
    plan.rows_only = pass == 1 && !options.rtol && !plan.tracks && !dae.probes_read_totals;
    if (tangents != nullptr) tangents->begin_pass(plan.stop, rtol);
    Recording recording = record(system, plan, rtol, progress);
    plan.peaks = recording.peaks;
    if (plan.tracks) clear_rounding(recording);
    recording.accepted = !plan.tracks || extras.inspect(recording.tracks);
    return recording;
  };
  const auto solve = [&] {
    if (options.rtol || options.step) return run(options.rtol.value_or(0));
    return converge(network, plan.scheme, run, result);
  };
  system.statistics = {};
  // IDA is the general solver, so it has the last word on a model. It also magnifies rounding less,
  // which is all that a smooth linear run can be unsure of.
  const bool may_yield = options.method == Method::Auto && plan.scheme != Scheme::Bdf;
  const std::size_t earlier_notes = result.diagnostics.size();
  Recording recording;
  bool yields = false;
  try {
    recording = solve();
    yields = may_yield && !result.sure && system.linear && !dae.has_conditions();
  } catch (const SolverError&) {
    if (!may_yield) throw;
    yields = true;
  }
  if (yields) {
    result.diagnostics.resize(earlier_notes);
    plan.scheme = Scheme::Bdf;
    recording = solve();
  }
  result.method = plan.scheme == Scheme::Bdf ? Method::Ida : Method::Radau;
  if (options.step) result.method = options.method;
  result.statistics = system.statistics;
  if (recording.doubt) {
    result.sure = false;
    result.diagnostics.push_back(*recording.doubt);
  }

  const std::size_t notes = result.diagnostics.size();
  if (from_rest) note_jumps(dae, recording, result.diagnostics);
  if (result.diagnostics.size() > notes && !plan.start.impulses.empty())
    doubt_products(system, result);
  std::vector<Column> columns = {{"t", "s"}};
  for (const Probe& probe : network.probes) columns.push_back(probe.column);
  result.table = Table(std::move(columns), std::move(recording.rows));
  for (const auto& trace : recording.traces) result.ranges.push_back(trace.range);
  if (options.energy_balance) result.energy = recording.energy;
  return result;
}

}  // namespace galvo::analysis
