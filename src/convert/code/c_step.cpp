#include "convert/code/c_step.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/analyses.hpp"
#include "convert/code/c_runner.hpp"
#include "convert/code/own_run.hpp"
#include "convert/code/point.hpp"
#include "galvo/simulator.hpp"

namespace galvo::conversion::code {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double reference_tolerance = 1e-9;
constexpr double most_compared_steps = 1e6;
/// A step that costs more than this is not worth choosing, so its run is given up.
constexpr double useless_error = 0.02;
/// A dearer scheme must be this many times more accurate to be preferred.
constexpr double worthwhile = 3;
/// A probe that stays at zero is measured against this share of the terms that cancel in it.
constexpr double silent_share = 1e-6;

/// The largest of 1, 2 and 5 times a power of ten that is not above `most`.
double round_step(double most) {
  const double decade = std::floor(std::log10(most) + 1e-9);
  const double digit = most / std::pow(10, decade) + 1e-9;
  const double first = digit >= 5 ? 5 : digit >= 2 ? 2 : 1;
  return decade < 0 ? first / std::pow(10, -decade) : first * std::pow(10, decade);
}

}  // namespace

/// Where an input changes, the reference is a run that has the same held values as the C code.
void StepSearch::hold_inputs(Reference& rows, double step) const {
  const Network& network = flat_.network;
  Simulator run(model_, {.stop = stop_, .rtol = reference_tolerance});
  std::vector<double> held;
  rows.beside.clear();
  for (std::size_t row = 0; row < rows.probes.size(); ++row) {
    if (row > 0) run.advance_to(static_cast<double>(row) * step);
    for (std::size_t k = 0; k < network.probes.size(); ++k)
      rows.probes[row][k] = run.probe(network.probes[k].column.name);
    for (std::size_t k = 0; k < flat_.inputs.size(); ++k) {
      if (row > 0 && held[k] == rows.inputs[row][k]) continue;
      run.set_input(network.part_names[flat_.variables[flat_.inputs[k]].part], rows.inputs[row][k]);
    }
    held = rows.inputs[row];
  }
}

/// Where a probe jumps just at the end of a step, as a count may, rounding decides which side a run
/// is on. Either is then right.
void StepSearch::read_probes(Reference& rows, const std::vector<double>& times, double step) const {
  const bool jumps = std::ranges::any_of(flat_.probes, [&](std::uint32_t k) {
    return std::ranges::any_of(nodes_of({sorted_.values[k]}), [](Expr node) {
      return node.op() >= Op::Step && node.op() <= Op::Round && node.has(uses(Kind::Unknown));
    });
  });
  std::vector<double> all;
  for (const double time : times) {
    if (jumps) all.push_back(std::max(time - instant_share * step, 0.0));
    all.push_back(time);
    if (jumps) all.push_back(time + instant_share * step);
  }
  std::size_t next = 0;
  analysis::simulate(flat_.network,
                     {.stop = all.back(), .rtol = reference_tolerance, .progress = progress_},
                     {.times = all})
      .table.for_each_row([&](std::span<const double> row) {
        const std::size_t side = jumps ? next++ % 3 : 1;
        if (side == 0) rows.beside.emplace_back();
        (side == 1 ? rows.probes.emplace_back() : rows.beside.back().at(side / 2))
            .assign(row.begin() + 1, row.end());
      });
}

StepSearch::Reference StepSearch::reference(double step) const {
  const auto steps =
      static_cast<std::size_t>(std::clamp(stop_ / step + 1e-6, 1.0, most_compared_steps));
  std::vector<double> times = {0};
  for (std::size_t k = 1; k <= steps; ++k)
    times.push_back((static_cast<double>(k) + tiny_share) * step);
  const TransientOptions options{
      .stop = times.back(), .rtol = reference_tolerance, .progress = progress_};
  Reference rows;
  read_probes(rows, times, step);
  rows.inputs.resize(times.size());
  std::vector<Expr> readings;
  for (const std::uint32_t k : flat_.inputs) {
    // One that has no value of its own is tried with a step of one unit.
    const Expr own = flat_.variables[k].reading;
    const auto is_it = [&](const Blank& blank) {
      return blank.name == flat_.network.part_names[flat_.variables[k].part];
    };
    readings.push_back(std::ranges::any_of(model_.network().blanks, is_it) ? own + 1 : own);
  }
  bool changes = false;
  std::size_t next = 0;
  if (!readings.empty()) {
    read_run(flat_, readings, options, times).table.for_each_row([&](std::span<const double> row) {
      rows.inputs[next++].assign(row.begin() + 1, row.end());
      for (std::size_t k = 0; k < readings.size(); ++k)
        changes = changes || row[k + 1] != flat_.variables[flat_.inputs[k]].initial;
    });
  }
  if (changes) hold_inputs(rows, step);
  Point sizes(flat_.network.curves, [&](Expr symbol) {
    if (symbol.is(Kind::Parameter)) return flat_.parameters[symbol.index()].value;
    return symbol.is(Kind::Time) ? stop_ : flat_.variables[symbol.index()].size;
  });
  for (std::size_t k = 0; k < flat_.probes.size(); ++k) {
    double peak = 0;
    for (const auto& row : rows.probes)
      peak = std::isfinite(row[k]) ? std::max(peak, std::abs(row[k])) : peak;
    const double least = silent_share * sizes(flat_.variables[flat_.probes[k]].binding).size;
    rows.peaks.push_back(std::isfinite(least) ? std::max(peak, least) : peak);
  }
  return rows;
}

Trial StepSearch::measure(Program program, const Reference& rows, double most) {
  constexpr std::size_t steps_between_reports = 1000;
  Trial trial{std::move(program)};
  ProgramRun run(flat_, trial.program);
  ++passes_;
  for (std::size_t row = 0;
       row < rows.probes.size() && trial.error <= most && trial.error < infinity; ++row) {
    const double done = static_cast<double>(row) / static_cast<double>(rows.probes.size());
    if (progress_ && row % steps_between_reports == 0 && !progress_({passes_, done}))
      throw Cancelled();
    trial.until = static_cast<double>(row) * trial.program.step;
    if (!(row == 0 ? run.init() : run.step(rows.inputs[row - 1]))) trial.error = infinity;
    for (std::size_t k = 0; k < rows.peaks.size(); ++k) {
      double miss = std::abs(run.outputs()[k] - rows.probes[row][k]);
      for (std::size_t side = 0; side < 2 && !rows.beside.empty(); ++side) {
        const double other = std::abs(run.outputs()[k] - rows.beside[row].at(side)[k]);
        if (other < miss / 2) miss = other;
      }
      if (!std::isfinite(rows.probes[row][k]) || miss == 0 || miss <= trial.error * rows.peaks[k] ||
          trial.error == infinity)
        continue;
      trial.error = std::isfinite(miss) ? miss / rows.peaks[k] : infinity;
      trial.probe = k;
    }
  }
  return trial;
}

Trial StepSearch::at_step(double step, double most) {
  std::optional<Reference> rows;
  std::optional<Trial> best;
  for (const Scheme scheme : {Scheme::Exact, Scheme::Explicit, Scheme::Implicit}) {
    auto program = make_program(flat_, sorted_, scheme, step);
    if (!program) continue;
    if (!rows) rows = reference(step);
    const bool has_rival = best && best->error <= most;
    Trial trial = measure(std::move(*program), *rows, has_rival ? best->error / worthwhile : most);
    if (!has_rival || trial.error * worthwhile < best->error) best = std::move(trial);
    if (best->error <= step_target) break;
  }
  if (!best)
    flat_.refuse(absent, "no fixed step can run a model of switches and signals alone",
                 "export it as an FMU");
  return std::move(*best);
}

/// The steps divide the period of a clock, if there is one. Otherwise the first is about the time
/// between the netlist's rows.
Trial StepSearch::find_step(double target, double most_steps) {
  const auto rows = static_cast<double>(flat_.network.transient.points - 1);
  double longest = stop_ / std::clamp(rows, 100.0, 1e4);
  double unit = infinity;
  for (const FlatVariable& each : flat_.variables) {
    if (each.is == FlatVariable::Is::Sampled)
      unit = std::min(unit, flat_.folded(each.time).value());
    if (each.is == FlatVariable::Is::Delayed)
      longest = std::min(longest, flat_.folded(each.time).value());
  }
  const bool has_clock = unit < infinity;
  if (!has_clock) unit = 1;
  double share = round_step(has_clock ? std::min(1.0, longest / unit) : longest);
  Trial best = at_step(share * unit, useless_error);
  for (int in_vain = 0; best.error > target && in_vain < 2;) {
    share = round_step(0.9 * share);
    if (stop_ / (share * unit) > most_steps) break;
    Trial trial = at_step(share * unit, useless_error);
    const bool is_useful = best.error <= useless_error;
    const bool gains = !is_useful || trial.error < 0.7 * best.error;
    in_vain = gains ? 0 : in_vain + 1;
    if (gains) best = std::move(trial);
  }
  return best;
}

}  // namespace galvo::conversion::code
