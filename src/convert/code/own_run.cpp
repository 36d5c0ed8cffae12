#include "convert/code/own_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "analysis/analyses.hpp"
#include "convert/code/point.hpp"
#include "convert/code/waveforms.hpp"
#include "expr/rewrite.hpp"

namespace galvo::conversion::code {
namespace {

constexpr double gauging_tolerance = 1e-6;
/// No variable is taken to be smaller than this share of the largest in its unit.
constexpr double least_size = 1e-3;
/// Two initial values are the same if they differ by less than this share of the variable's size.
constexpr double same_start = 1e-7;

/// The share of the run that is made to read a start.
constexpr double start_share = 1e-3;
/// A cord is slack once it pushes by this share of its highest tension, which no error of a step
/// would explain.
constexpr double least_push = 1e-3;

struct Readings {
  /// For each variable that can be read: its first value and its peak.
  std::map<std::uint32_t, std::pair<double, double>> values;
  std::vector<Diagnostic> doubts;
};

Readings read_variables(const FlatModel& flat, const std::vector<std::uint32_t>& wanted,
                        double stop, const ProgressCallback& progress) {
  std::vector<std::uint32_t> read;
  std::vector<Expr> readings;
  for (const std::uint32_t k : wanted) {
    const Expr reading = flat.variables[k].reading;
    if (!reading) continue;
    read.push_back(k);
    readings.push_back(reading);
  }
  Readings found;
  if (read.empty()) return found;
  const TransientResult run = read_run(
      flat, readings, {.stop = stop, .points = 2, .rtol = gauging_tolerance, .progress = progress});
  run.table.for_each_row([&](std::span<const double> row) {
    for (std::size_t k = 0; k < read.size(); ++k) {
      const double peak = std::max(-run.ranges[k].minimum, run.ranges[k].maximum);
      found.values.try_emplace(read[k], std::isfinite(row[k + 1]) ? row[k + 1] : 0,
                               std::isfinite(peak) ? peak : 0);
    }
  });
  for (const Diagnostic& each : run.diagnostics) {
    if (!run.sure && each.severity == Severity::Warning) found.doubts.push_back(each);
  }
  return found;
}

/// An exported delay first gives what goes into it at t = 0. That is not the steady value if it
/// jumps as the run starts.
void doubt_steady_delays(FlatModel& flat, double stop) {
  for (const auto& [k, reading] : flat.steady_delays) {
    if (!reading) continue;
    const FlatVariable& variable = flat.variables[k];
    std::optional<double> first;
    read_run(flat, {reading}, {.stop = start_share * stop, .points = 2, .rtol = gauging_tolerance})
        .table.for_each_row([&](std::span<const double> row) { first = first.value_or(row[1]); });
    if (std::abs(first.value_or(0) - variable.initial) <= same_start * variable.size) continue;
    flat.doubts.push_back(flat.about(
        absent, Severity::Error,
        fmt::format("the steady start of {} could not be carried over", variable.meaning),
        "let what goes into the delay change a little after t = 0, or export an FMU"));
  }
}

/// How far a trial moves each parameter.
struct Change {
  double factor;
  double from_zero;  // in SI
  bool is_wide;      // so that the netlist may well refuse it
};
/// Downward, so that a fraction stays one.
constexpr Change slight_change{0.999, 1e-6, false};
/// A steady state may ignore a slight change, as of a source whose transistor is off.
constexpr std::array wide_changes = {Change{10, 10, true}, Change{0.1, -10, true}};

/// Tries changes of parameters, in the flat model and in the netlist.
class ParameterTrial {
 public:
  ParameterTrial(FlatModel& flat, const FlatOptions& options,
                 const std::vector<std::uint32_t>& states, double stop, Change change)
      : flat_(flat), options_(options), states_(states), stop_(stop), change_(change) {}

  /// Halves the group until each half takes effect, or is one parameter.
  void sift(std::span<const std::uint32_t> group) {
    if (group.empty() || (trials_++ < most_trials && takes_effect(group))) return;
    if (group.size() > 1) {
      sift(group.first(group.size() / 2));
      sift(group.subspan(group.size() / 2));
    } else {
      flat_.parameters[group.front()].fixed = true;
    }
  }

 private:
  static constexpr int most_trials = 200;  // each reads the netlist again
  // A margin keeps a thousandth of its first value in hand, and may ignore a change in that.
  static constexpr double same_margin = 1e-5;
  static constexpr double same_value = 1e-11;  // as a share of the terms of an expression

  [[nodiscard]] bool takes_effect(std::span<const std::uint32_t> group) const {
    FlatOptions options = options_;
    std::map<std::uint32_t, double> moved;
    for (const std::uint32_t k : group) {
      const FlatParameter& each = flat_.parameters[k];
      const double share = generic_value(flat_.pool.symbol(Kind::Parameter, k));
      moved[k] = each.value == 0 ? change_.from_zero * share
                                 : each.value * std::pow(change_.factor, share);
      options.load.set.emplace_back(setting_name(flat_, each), moved[k]);
    }
    try {
      return agrees(*flat_model(flat_.network, options), moved);
    } catch (const InputError&) {
      return change_.is_wide && group.size() == 1;
    } catch (const SolverError&) {
      return false;
    }
  }

  /// A time and a state near the start.
  [[nodiscard]] double near_start(Expr symbol) const {
    if (symbol.is(Kind::Time)) return stop_ * generic_value(symbol) / 2;
    const FlatVariable& variable = flat_.variables[symbol.index()];
    return variable.initial + 1e-2 * variable.size * generic_value(symbol);
  }

  [[nodiscard]] bool agrees(FlatModel& other, const std::map<std::uint32_t, double>& moved) const {
    const std::vector<Expr> ours = flat_.expressions();
    const std::vector<Expr> theirs = other.expressions();
    if (ours.size() != theirs.size() || flat_.variables.size() != other.variables.size() ||
        flat_.assumptions.size() != other.assumptions.size() + other.tensions.size())
      return false;
    Point here(flat_.network.curves, [&](Expr symbol) {
      if (!symbol.is(Kind::Parameter)) return near_start(symbol);
      const auto found = moved.find(symbol.index());
      return found == moved.end() ? here(flat_.parameters[symbol.index()].definition).value
                                  : found->second;
    });
    Point there(other.network.curves, [&](Expr symbol) {
      return symbol.is(Kind::Parameter) ? other.parameters[symbol.index()].value
                                        : near_start(symbol);
    });
    for (std::size_t k = 0; k < ours.size(); ++k) {
      const Point::Value value = here(without_curves(flat_, ours[k], true));
      if (std::abs(value.value - there(without_curves(other, theirs[k], true)).value) >
          same_value * value.size)
        return false;
    }
    for (std::size_t k = 0; k < other.assumptions.size() && !change_.is_wide; ++k) {
      const Point::Value value = here(flat_.assumptions[k].margin);
      if (std::abs(value.value - there(other.assumptions[k].margin).value) >
          same_margin * value.size)
        return false;
    }
    const auto starts = read_variables(other, states_, start_share * stop_, {}).values;
    return std::ranges::all_of(starts, [&](const auto& each) {
      const FlatVariable& variable = flat_.variables[each.first];
      const double miss = std::abs(here(variable.start).value - each.second.first);
      return variable.reads_only_size ||
             miss <= same_start * std::max(variable.size, std::abs(each.second.first));
    });
  }

  FlatModel& flat_;
  const FlatOptions& options_;
  const std::vector<std::uint32_t>& states_;
  double stop_;
  Change change_;
  int trials_ = 0;
};

}  // namespace

std::string setting_name(const FlatModel& flat, const FlatParameter& parameter) {
  if (parameter.part == absent) return parameter.name;
  return fmt::format("{}.{}", flat.network.part_names[parameter.part], parameter.name);
}

TransientResult read_run(const FlatModel& flat, const std::vector<Expr>& readings,
                         const TransientOptions& options, std::span<const double> times) {
  Network copy = flat.network;
  copy.transient.from = 0;
  copy.probes.clear();
  Rewriter own(copy.pool, [&](Expr e) {
    if (!e.is(Kind::Input)) return Expr();
    // A signal that is listed may cost an unknown, so only those that are read are added.
    return e.index() < flat.network.signals.size() ? copy.pool.symbol(Kind::Input, e.index())
                                                   : copy.read(flat.signals[e.index()]);
  });
  for (const Expr reading : readings) {
    copy.probes.push_back(
        {.column = {std::to_string(copy.probes.size())}, .expression = own(reading).id()});
  }
  return analysis::simulate(copy, options, {.times = times});
}

std::vector<Diagnostic> gauge_variables(FlatModel& flat, double stop,
                                        const ProgressCallback& progress) {
  std::vector<std::uint32_t> all(flat.variables.size());
  std::iota(all.begin(), all.end(), 0);
  const Readings run = read_variables(flat, all, stop, progress);
  const auto& found = run.values;
  std::map<std::string, double> largest;
  for (const auto& [k, values] : found) {
    double& peak = largest[flat.variables[k].unit];
    peak = std::max(peak, values.second);
  }
  largest[""] = 0;
  Point nominal(flat.network.curves,
                [&](Expr each) { return flat.parameters[each.index()].value; });
  for (const std::uint32_t k : all) {
    FlatVariable& variable = flat.variables[k];
    const auto read = found.find(k);
    const double usual = largest[variable.unit];
    variable.size = read == found.end() ? usual : std::max(read->second.second, least_size * usual);
    if (variable.size == 0) variable.size = 1;
    variable.initial = nominal(variable.start).value;
    if (read == found.end() || variable.reads_only_size ||
        std::abs(variable.initial - read->second.first) <= same_start * variable.size)
      continue;
    variable.initial = read->second.first;
    variable.start = flat.pool.constant(variable.initial);
  }
  for (const auto& [k, cord] : flat.tensions) {
    const double peak = std::pow(10, std::floor(std::log10(flat.variables[k].size)));
    flat.assumptions.push_back(
        {flat.symbol(k) + least_push * peak, flat.network.describe(cord) + " goes slack"});
  }
  doubt_steady_delays(flat, stop);
  return run.doubts;
}

std::vector<std::uint32_t> parameters_in(const FlatModel& flat,
                                         const std::vector<Expr>& expressions) {
  std::set<std::uint32_t> seen;
  std::vector<std::uint32_t> order;
  const std::function<void(const std::vector<Expr>&)> visit = [&](const std::vector<Expr>& roots) {
    std::vector<Expr> named = roots;
    for (const Expr node : nodes_of(roots)) {
      if (node.op() != Op::Curve && node.op() != Op::CurveSlope) continue;
      const auto& waveforms = flat.network.formulas->waveforms;
      const auto call = waveforms.find(static_cast<std::uint32_t>(node[0].value()));
      if (call == waveforms.end()) continue;
      for (const std::uint32_t id : call->second.arguments) named.push_back(node.pool()[id]);
    }
    for (const Expr node : nodes_of(named)) {
      if (!node.is(Kind::Parameter) || flat.parameters[node.index()].name.empty() ||
          !seen.insert(node.index()).second)
        continue;
      visit({flat.parameters[node.index()].definition});
      order.push_back(node.index());
    }
  };
  visit(expressions);
  return order;
}

void fix_ineffective_parameters(FlatModel& flat, const FlatOptions& options,
                                const std::vector<std::uint32_t>& states, double stop) {
  std::vector<Expr> used = flat.expressions();
  std::vector<std::uint32_t> started = states;
  for (const auto& each : flat.steady_delays) started.push_back(each.first);
  for (const std::uint32_t k : started) used.push_back(flat.variables[k].start);
  std::vector<std::uint32_t> open = parameters_in(flat, used);
  const auto try_change = [&](Change change) {
    std::erase_if(open, [&](std::uint32_t k) {
      return flat.parameters[k].fixed || flat.parameters[k].is_derived();
    });
    ParameterTrial(flat, options, started, stop, change).sift(open);
  };
  try_change(slight_change);
  if (flat.starts_steady()) std::ranges::for_each(wide_changes, try_change);
}

}  // namespace galvo::conversion::code
