#include "analysis/periodic/periodic.hpp"

#include <fmt/format.h>

#include "analysis/periodic/periodic_state.hpp"
#include "analysis/periodic/source_period.hpp"
#include "analysis/tangent/run_tangents.hpp"
#include "analysis/transient/error_control.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "galvo/quantity.hpp"

namespace galvo::analysis {
namespace {

/// A slow mode magnifies the error of a period, so shooting is this much tighter than the pass that
/// records it, down to the second.
constexpr double shooting_share = 1e-4;
constexpr double tightest_shooting = 1e-13;
/// A probe that ends a period this share of its range from where it began does not repeat.
constexpr double least_gain = 1e-3;

/// Gives a pass the derivatives of the periodic state by each value.
class OrbitTangents {
 public:
  OrbitTangents(PeriodicState& state, const Network& network, RunTangents& tangents)
      : state_(state), tangents_(tangents) {
    try {
      slopes_ = slopes_of(state.dae(), tangents.neighbours,
                          [](const Network& side, const AssemblyOptions& options) {
                            Dae dae = assemble(side, options);
                            skip_start(dae);
                            return dae;
                          });
      stretches_ = stretches(network);
    } catch (const NoDerivative&) {
      slopes_.clear();
    }
  }

  void prepare(double rtol, Cycle& cycle) {
    if (slopes_.empty()) return;
    std::vector<DaeSlope*> slopes;
    std::vector<double> periods;
    for (DaeSlope& slope : slopes_) {
      periods.push_back(cycle.period.value * stretches_[slopes.size()]);
      slopes.push_back(&slope);
    }
    try {
      std::vector<Direction> directions;
      for (OrbitSlope& each : orbit_slopes(state_.map(), state_.orbit(), rtol, slopes, periods)) {
        cycle.period.slopes.push_back(each.period);
        directions.push_back({slopes[directions.size()], {}, std::move(each.start)});
      }
      cycle.fundamental = cycle.fundamental.value / cycle.period.value * cycle.period;
      tangents_.prepare(state_.dae(), std::move(directions));
    } catch (const NoDerivative&) {
      tangents_.give_up();
      slopes_.clear();
    }
  }

 private:
  /// The derivatives of the logarithm of the sources' period.
  [[nodiscard]] std::vector<double> stretches(const Network& network) const {
    const SourcePeriods own(network);
    if (own.empty() && !state_.orbit().autonomous) throw NoDerivative{};
    const double common = own.empty() ? 1 : own.common().value_or(0);
    return tangents_.neighbours.slopes([&](const Network& side) {
      const double ratio = own.empty() ? 1 : SourcePeriods(side).common().value_or(0) / common;
      if (!(std::abs(ratio - 1) < 1e-3)) throw NoDerivative{};  // they no longer repeat together
      return ratio;
    });
  }

  PeriodicState& state_;
  RunTangents& tangents_;
  std::deque<DaeSlope> slopes_;
  std::vector<double> stretches_;
};

void note_gains(const Network& network, PeriodicResult& result) {
  std::vector<double> first;
  result.table.for_each_row([&](std::span<const double> row) {
    if (first.empty()) first.assign(row.begin(), row.end());
  });
  for (std::size_t k = 0; k < network.probes.size() && !network.probes_are_default; ++k) {
    const auto [minimum, maximum, last] = result.ranges[k];
    const double gain = last - first[k + 1];
    if (std::abs(gain) <= least_gain * std::max(maximum - minimum, 1e-2 * std::abs(last))) continue;
    const Column& column = network.probes[k].column;
    result.diagnostics.push_back(network.sources.diagnostic(
        Severity::Note, network.probes[k].where,
        fmt::format("probe {} does not repeat: it gains {} in this period, from an arbitrary level",
                    quote(column.name), format_quantity(gain, column.unit))));
  }
}

}  // namespace

PeriodicResult periodic(const Network& network, const PeriodicOptions& options,
                        const PeriodicExtras& extras) {
  if (options.points < 2 || options.points > limits::rows) {
    throw InputError(
        fmt::format("the number of points must be at least 2 and at most {}", limits::rows),
        "it is the number of rows, and has no effect on accuracy");
  }
  PeriodicResult result;
  RunTangents* const tangents = extras.tangents;
  PeriodicState state(network,
                      {.reduce = tangents == nullptr || !tangents->neighbours.at_zero(),
                       .probe_events = tangents != nullptr},
                      options, result.diagnostics);
  std::optional<OrbitTangents> orbit_tangents;
  if (tangents != nullptr) orbit_tangents.emplace(state, network, *tangents);
  System& system = state.map().system();
  RunPlan plan{.points = options.points, .tracks = true, .scheme = state.map().scheme()};
  plan.observer = tangents;
  const auto run = [&](double rtol) {
    const double tighter = std::max(shooting_share * rtol, tightest_shooting);
    state.refine(tighter);
    const Orbit& orbit = state.orbit();
    Cycle cycle{{orbit.period}, {state.fundamental_period()}, orbit.autonomous};
    if (orbit_tangents) {
      orbit_tangents->prepare(tighter, cycle);
      tangents->begin_pass(orbit.period, rtol);
    }
    plan.stop = orbit.period;
    Instant start = state.map().for_run(orbit.start);
    plan.start = {.y = std::move(start.y), .modes = std::move(start.modes)};
    Recording recording = record(system, plan, rtol, [](double) {});
    plan.peaks = recording.peaks;
    recording.accepted = extras.inspect(recording.tracks, cycle);
    return recording;
  };
  Recording recording =
      extras.rtol ? run(*extras.rtol) : converge(network, plan.scheme, run, result);

  if (recording.doubt) result.diagnostics.push_back(*recording.doubt);
  result.sure = state.judge(result.diagnostics) && result.sure && !recording.doubt;
  result.method = plan.scheme == Scheme::Bdf ? Method::Ida : Method::Radau;
  result.statistics = system.statistics;
  result.period = state.orbit().period;
  result.fundamental = 1 / state.fundamental_period();
  result.autonomous = state.orbit().autonomous;
  result.multipliers = state.multipliers();
  result.stable = !state.orbit().is_unstable();
  std::vector<Column> columns = {{"t", "s"}};
  for (const Probe& probe : network.probes) columns.push_back(probe.column);
  result.table = Table(std::move(columns), std::move(recording.rows));
  for (const auto& trace : recording.traces) result.ranges.push_back(trace.range);
  note_gains(network, result);
  return result;
}

}  // namespace galvo::analysis
