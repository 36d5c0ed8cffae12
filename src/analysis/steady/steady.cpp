#include <fmt/format.h>

#include "analysis/analyses.hpp"
#include "analysis/steady/holds.hpp"
#include "analysis/steady/operating_point.hpp"
#include "analysis/steady/point_description.hpp"
#include "analysis/steady/time_invariance.hpp"
#include "analysis/steady/totals.hpp"
#include "base/report.hpp"
#include "base/spool.hpp"
#include "base/text.hpp"
#include "lagrangian/assemble.hpp"
#include "lagrangian/origin.hpp"
#include "solver/regularity.hpp"
#include "solver/steady/gmin_stepping.hpp"

namespace galvo::analysis {
namespace {

/// Whether a support or a body's frame goes on moving, so that a probe of its place must see time
/// run.
bool moves_with_time(const Dae& dae) {
  Pool pool = network_of(dae).pool;
  for (const Signature& signature : network_of(dae).signatures) {
    for (std::size_t k = 0; k < signature.shapes.size(); ++k) {
      if (signature.type->attributes[k].role == Role::Geometry && signature.shapes[k] != absent &&
          pool[signature.shapes[k]].has(uses(Kind::Time)))
        return true;
    }
  }
  return !dae.steady.supports.empty();
}

}  // namespace

std::vector<SteadySignal> steady_signals(const Network& network, const std::vector<Signal>& signals,
                                         std::vector<Diagnostic>& diagnostics) {
  const Dae dae = assemble(network, {.outputs = signals});
  System system(dae);
  const Equilibrium state = solve_with_holds(
      system, [](System& held, auto& said) { return operating_point(held, {}, said); },
      diagnostics);
  const auto now = probes_after(dae, signals.size(), state, 0);
  const auto later = probes_after(dae, signals.size(), state, long_after);
  std::vector<SteadySignal> values;
  for (std::size_t k = 1; k < now.size(); ++k)
    values.push_back({now[k], (later[k] - now[k]) / long_after});
  return values;
}

SteadyResult steady(const Network& network, const SteadyOptions& options, SavedState* previous) {
  require_values(network, true);
  // A source that passes through zero would be merged away there, and so change the unknowns.
  const Dae dae = assemble(network, {.reduce = previous == nullptr});
  System system(dae);
  require_regular(system);
  SteadyResult result;
  const auto solve = [&](System& held, std::vector<Diagnostic>& said) {
    return operating_point(held, options.progress, said);
  };
  Equilibrium state = solve_with_holds(system, solve, result.diagnostics, previous);
  require_time_invariant(system, state, false);
  result.sure = !state.unstable && !state.unproven && find_beyond_junctions(system, state.y) == 0;
  result.point = describe_point(dae, state);
  add_totals(system, state, options.progress);

  const auto now = probes_after(dae, network.probes.size(), state, 0);
  const auto later =
      probes_after(dae, network.probes.size(), state, long_after, moves_with_time(dae));
  std::vector<Column> columns;
  std::vector<double> row;
  Report report(network.sources);
  Pool pool = network.pool;
  for (std::size_t k = 0; k < network.probes.size(); ++k) {
    const Probe& probe = network.probes[k];
    const double value = now[k + 1];
    if (integrates_time(pool[probe.expression])) {
      if (network.probes_are_default) continue;
      report.error(probe.where,
                   "probe " + quote(probe.column.name) +
                       " integrates a function of t, but time stands still in a steady state",
                   "take the total from a run, as with 'galvo simulate --measure final(...)'");
    } else if (!std::isfinite(value)) {
      report.error(probe.where,
                   "probe " + quote(probe.column.name) + " has no finite value at the steady state",
                   "look for a division by zero, or the root or logarithm of a negative number");
    } else if (std::abs(later[k + 1] - value) <= 1e-9 * std::abs(value)) {
      columns.push_back(probe.column);
      row.push_back(value / probe.scale);
    } else if (!network.probes_are_default) {
      report.error(probe.where,
                   "probe " + quote(probe.column.name) +
                       " has no steady value: it keeps changing while the model runs steadily",
                   "probe its rate instead, such as a speed or a power; --probe NAME=EXPRESSION "
                   "replaces the file's probes");
    }
  }
  report.throw_if_failed();
  auto rows = std::make_shared<Spool>(row.size());
  rows->append(row);
  result.table = Table(std::move(columns), std::move(rows));
  return result;
}

}  // namespace galvo::analysis
