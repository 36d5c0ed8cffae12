#include "analysis/periodic/source_period.hpp"

#include <fmt/format.h>

#include <numbers>

#include "base/text.hpp"
#include "expr/derivative.hpp"
#include "expr/ramp.hpp"
#include "expr/rewrite.hpp"
#include "galvo/quantity.hpp"
#include "lagrangian/origin.hpp"
#include "solver/periodic/period_map.hpp"

namespace galvo {
namespace {

/// A common period holds at most this many of the slowest.
constexpr int most_slow_cycles = 1000;
/// The share of itself by which a number of cycles may miss a whole one: the rounding of
/// arithmetic.
constexpr double whole_cycles = 1e-10;

/// The mean rate of the terms of `e` that are straight lines or staircases in time; 0 if it has
/// none.
double steady_rate(Expr e) {
  Pool& pool = e.pool();
  Rewriter lines(uses(Kind::Time), [&](Expr node) {
    if (is_rounding(node.op())) return lines(node[0]);
    const bool arithmetic = node.op() <= Op::Neg || (node.op() >= Op::Add && node.op() <= Op::Div);
    return arithmetic ? Expr() : pool.constant(0);
  });
  const Expr rate = partial(lines(e), pool.symbol(Kind::Time));
  return rate.is_constant() ? std::abs(rate.value()) : 0;
}

/// 0 unless it is a periodic function of something that grows steadily with time.
double period_of(Expr node, const Curves& curves) {
  double cycle = 0;
  Expr argument;
  if (node.op() == Op::Sin || node.op() == Op::Cos || node.op() == Op::Tan) {
    cycle = (node.op() == Op::Tan ? 1 : 2) * std::numbers::pi;
    argument = node[0];
  } else if (is_rounding(node.op())) {
    cycle = 1;
    argument = node[0];
  } else if (node.op() == Op::Curve || node.op() == Op::CurveSlope) {
    cycle = curves[static_cast<std::size_t>(node[0].value())].period;
    argument = node[1];
  }
  const double rate = cycle > 0 ? steady_rate(argument) : 0;
  return rate > 0 ? cycle / rate : 0;
}

bool holds_whole(double time, double period) {
  const double cycles = time / period;
  return std::abs(cycles - std::round(cycles)) <= whole_cycles * cycles;
}

}  // namespace

SourcePeriods::SourcePeriods(const Network& network) : network_(network) {
  Pool pool = network.pool;
  const auto add = [&](Expr formula, const std::string& owner, Span where) {
    for (const Expr node : nodes_of({formula})) {
      if (const double time = period_of(node, network.curves); time > 0)
        periods_.push_back({time, owner, where});
    }
  };
  for (PartId part = 0; part < network.part_count(); ++part) {
    for (const std::uint32_t shape : network.signature(part).shapes) {
      if (shape == absent || !pool[shape].has(uses(Kind::Time))) continue;
      const Expr formula = substitute(pool[shape], uses(Kind::Slot), [&](Expr slot) {
        return pool.constant(network.numbers_of(part)[slot.index()]);
      });
      add(formula, network.describe(part), network.span(part));
    }
  }
  for (const NamedSignal& each : network.named) {
    const std::string owner = "signal " + quote(each.name);
    if (!each.written_out) add(pool[each.expression], owner, each.where);
    if (each.is_sampled()) periods_.push_back({each.period, owner, each.where});
  }
  for (const Probe& probe : network.probes)
    add(pool[probe.expression], "probe " + quote(probe.column.name), probe.where);
  std::ranges::stable_sort(periods_, std::greater(), &Period::time);
}

std::optional<double> SourcePeriods::common() const {
  for (int cycles = 1; cycles <= most_slow_cycles && !empty(); ++cycles) {
    const double time = cycles * slowest();
    if (std::ranges::all_of(periods_,
                            [&](const Period& each) { return holds_whole(time, each.time); }))
      return time;
  }
  return std::nullopt;
}

double SourcePeriods::require_common() const {
  if (const auto time = common()) return *time;
  const Period& other = *std::ranges::find_if(
      periods_, [&](const Period& each) { return !holds_whole(slowest(), each.time); });
  throw InputError({network_.sources.diagnostic(
      Severity::Error, other.where,
      fmt::format("{} has a period of {}, and {} one of {}, so they do not repeat together within "
                  "the limit of {} cycles",
                  other.owner, format_quantity(other.time, "s", 10), periods_.front().owner,
                  format_quantity(slowest(), "s", 10), most_slow_cycles),
      "put their frequencies in a ratio of small whole numbers, as by writing both in one "
      "parameter; or simulate the model")});
}

std::string describe_state(const Dae& dae, std::uint32_t state) {
  if (state < dae.size()) return dae.describe(state);
  return "signal " + quote(network_of(dae).named[dae.samplers[state - dae.size()].signal].name);
}

Diagnostic about_state(const Dae& dae, std::uint32_t state, Severity severity, std::string message,
                       std::string help) {
  if (state > 0 && state < dae.size())
    return dae.about(state, severity, std::move(message), std::move(help));
  const Network& network = network_of(dae);
  const Span where =
      state == 0 ? Span{} : network.named[dae.samplers[state - dae.size()].signal].where;
  return network.sources.diagnostic(severity, where, std::move(message), std::move(help));
}

double waveforms_start(const Dae& dae) {
  double start = 0;
  for (const Switch& each : dae.waveforms) {
    const Curve& curve = each.curve;
    if (!curve.repeats_backwards)
      start =
          std::max(start, static_cast<double>(curve.period > 0 ? curve.x.front() : curve.x.back()));
  }
  return start;
}

void skip_start(Dae& dae) {
  for (Switch& each : dae.waveforms) {
    Curve& curve = each.curve;
    if (curve.period == 0) {
      curve.x = {-1};
      curve.y = {curve.y.back()};
    } else if (!curve.repeats_backwards) {
      // No round number, so that a delay which is a hair longer still takes as many cycles.
      const double cycles = std::floor(static_cast<double>(curve.x.front()) / curve.period + 1.637);
      for (DoubleDouble& x : curve.x) x -= DoubleDouble(curve.period) * cycles;
    }
  }
  // A period ends with its tick, so the next does not begin with one.
  for (const Sampler& each : dae.samplers) {
    Curve& clock = dae.waveforms[each.clock].curve;
    while (clock.x.front() < 1e-9 * clock.period) clock.x.front() += clock.period;
  }
}

void require_repeating(const Dae& dae, double period) {
  std::uint32_t row = 0;
  for (const double share : {0.13792, 0.60437, 0.87151}) {
    // What changes slowly shows only after a long time.
    for (const double cycles : {1.0, 4096.0}) {
      const double time = period > 0 ? share * period : 0;
      const double later = period > 0 ? time + cycles * period : share * cycles * cycles * 1e-6;
      if (row == 0) row = first_difference(dae, time, later);
    }
  }
  if (row == 0) return;
  throw InputError({about_state(
      dae, row < dae.size() ? row : 0, Severity::Error,
      fmt::format("what sets {} changes with time and {}, so there is no periodic state",
                  row < dae.size() ? dae.describe(row) : "a sampled signal",
                  period > 0 ? "does not repeat after " + format_quantity(period, "s")
                             : "has no period that galvo can find"),
      "a source may start late, but must then repeat exactly or be constant: leave out any decay "
      "or ramp, and for a steady motion use a source of velocity")});
}

}  // namespace galvo
