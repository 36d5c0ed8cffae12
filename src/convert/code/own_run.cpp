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

/// For each variable that can be read: its first value and its peak.
std::map<std::uint32_t, std::pair<double, double>> read_variables(
    const FlatModel& flat, const std::vector<std::uint32_t>& wanted, double stop,
    const ProgressCallback& progress) {
  std::vector<std::uint32_t> read;
  std::vector<Expr> readings;
  for (const std::uint32_t k : wanted) {
    const Expr reading = flat.variables[k].reading;
    if (!reading) continue;
    read.push_back(k);
    readings.push_back(reading);
  }
  std::map<std::uint32_t, std::pair<double, double>> found;
  if (read.empty()) return found;
  const TransientResult run = read_run(
      flat, readings, {.stop = stop, .points = 2, .rtol = gauging_tolerance, .progress = progress});
  run.table.for_each_row([&](std::span<const double> row) {
    for (std::size_t k = 0; k < read.size(); ++k) {
      const double peak = std::max(-run.ranges[k].minimum, run.ranges[k].maximum);
      found.try_emplace(read[k], std::isfinite(row[k + 1]) ? row[k + 1] : 0,
                        std::isfinite(peak) ? peak : 0);
    }
  });
  return found;
}

/// Tries changes of parameters, in the flat model and in the netlist.
class ParameterTrial {
 public:
  ParameterTrial(FlatModel& flat, const FlatOptions& options,
                 const std::vector<std::uint32_t>& states, double stop)
      : flat_(flat), options_(options), states_(states), stop_(stop) {}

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
  static constexpr double change = 1e-3;   // downward, so that a fraction stays one
  static constexpr double from_zero = 1e-6;
  static constexpr double same_value = 1e-11;  // as a share of the terms of an expression

  [[nodiscard]] bool takes_effect(std::span<const std::uint32_t> group) const {
    FlatOptions options = options_;
    std::map<std::uint32_t, double> moved;
    for (const std::uint32_t k : group) {
      const FlatParameter& each = flat_.parameters[k];
      const double share = generic_value(flat_.pool.symbol(Kind::Parameter, k));
      moved[k] = each.value == 0 ? from_zero * share : each.value * (1 - change * share);
      options.load.set.emplace_back(setting_name(flat_, each), moved[k]);
    }
    try {
      return agrees(*flat_model(flat_.network, options), moved);
    } catch (const InputError&) {
      return false;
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
    if (ours.size() != theirs.size() || flat_.variables.size() != other.variables.size())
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
    if (flat_.starts_steady()) return true;
    const auto starts = read_variables(other, states_, 1e-3 * stop_, {});
    return std::ranges::all_of(starts, [&](const auto& each) {
      const FlatVariable& variable = flat_.variables[each.first];
      const double miss = std::abs(here(variable.start).value - each.second.first);
      return variable.reads_only_size || miss <= same_start * variable.size;
    });
  }

  FlatModel& flat_;
  const FlatOptions& options_;
  const std::vector<std::uint32_t>& states_;
  double stop_;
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

void gauge_variables(FlatModel& flat, double stop, const ProgressCallback& progress) {
  std::vector<std::uint32_t> all(flat.variables.size());
  std::iota(all.begin(), all.end(), 0);
  const auto found = read_variables(flat, all, stop, progress);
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
  for (const std::uint32_t k : states) used.push_back(flat.variables[k].start);
  std::vector<std::uint32_t> open = parameters_in(flat, used);
  std::erase_if(open, [&](std::uint32_t k) {
    return flat.parameters[k].fixed || flat.parameters[k].is_derived();
  });
  ParameterTrial(flat, options, states, stop).sift(open);
}

}  // namespace galvo::conversion::code
