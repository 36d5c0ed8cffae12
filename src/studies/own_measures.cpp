#include "studies/own_measures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/spool.hpp"
#include "expr/binder.hpp"
#include "studies/call_syntax.hpp"
#include "studies/outcome.hpp"
#include "studies/signal_measures.hpp"
#include "studies/studies.hpp"

namespace galvo {
namespace {

constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

/// Measures that read no others, with their values worked in.
using Round = std::vector<Assignment>;
using RoundTaker = std::function<MeasureResult(const Round&)>;

/// Takes measures in rounds: each round has those whose earlier measures are known.
class Rounds {
 public:
  Rounds(const Network& model, RequestKind kind, const MeasureOptions& options, double end)
      : model_(model), options_(options), end_(end) {
    for (const OwnMeasure& own : requests_of(model).measures) {
      if (own.kind == kind) measures_.push_back(&own);
    }
  }

  MeasureResult run(const RoundTaker& take) {
    while (known_.size() < measures_.size()) {
      Round round;
      for (const OwnMeasure* own : measures_) {
        if (!known_.contains(own->measure.name)) prepare(*own, round);
      }
      if (!round.empty()) keep(round, take);
    }
    std::vector<Column> columns;
    std::vector<double> row;
    for (const OwnMeasure* own : measures_) {
      const auto& [value, unit] = known_.at(own->measure.name);
      columns.push_back({own->measure.name, unit});
      row.push_back(value);
    }
    result_.table = table_of(std::move(columns), row);
    return std::move(result_);
  }

 private:
  struct Known {
    double value = no_value;
    std::string unit;
  };

  /// Adds it to the round, unless it must wait, needs no analysis, or can have no value.
  void prepare(const OwnMeasure& own, Round& round) {
    bool waits = false;
    std::string missing;
    const std::string text = with_braces_replaced({own.measure.value}, [&](Excerpt name) {
      const auto earlier = known_.find(std::string(name.text));
      waits = waits || earlier == known_.end();
      if (!waits && std::isnan(earlier->second.value)) missing = name.text;
      return waits ? "" : fmt::format("({})", earlier->second.value);
    });
    if (waits) return;
    if (!missing.empty()) return give_up(own, "it needs " + quote(missing));
    try {
      if (find_calls({text}, {}).empty() || is_arithmetic(text)) {
        known_[own.measure.name].value = constant_in({text}, "");
      } else if (reaches_past_end(text)) {
        give_up(own, "it reaches past the end");
      } else {
        round.emplace_back(own.measure.name, text);
      }
    } catch (const ParseError& mistake) {
      give_up(own, mistake.message);
    } catch (const InputError& error) {
      give_up(own, error.diagnostics().front().message);
    }
  }

  /// Whether its `max` and `min` are only of numbers.
  static bool is_arithmetic(const std::string& text) {
    try {
      static_cast<void>(constant_in({text}, ""));
      return true;
    } catch (const ParseError&) {
      return false;
    }
  }

  /// @throws InputError if the measure cannot be read.
  [[nodiscard]] bool reaches_past_end(const std::string& text) const {
    MeasureOptions alone = options_;
    alone.measures = {{"", text}};
    return std::ranges::any_of(MeasurePlan(model_, alone).calls(), [&](const Call& call) {
      const bool at_place = call.kind == MeasureKind::At || call.kind == MeasureKind::Slope;
      return call.from >= end_ || (at_place && call.number > end_ * (1 + 1e-14));
    });
  }

  void give_up(const OwnMeasure& own, const std::string& why) {
    known_[own.measure.name] = {};
    result_.sure = false;
    result_.diagnostics.push_back(model_.sources.diagnostic(
        Severity::Warning, own.where,
        fmt::format("{} has no value: {}", quote(own.measure.name), why)));
  }

  void keep(const Round& round, const RoundTaker& take) {
    const MeasureResult taken = take(round);
    for (const Column& column : taken.table.columns())
      known_[column.name] = {taken.table[column.name].front(), column.unit};
    result_.sure = result_.sure && taken.sure;
    for (const Diagnostic& each : taken.diagnostics) {
      if (std::ranges::count(result_.diagnostics, each.message, &Diagnostic::message) == 0)
        result_.diagnostics.push_back(each);
    }
  }

  const Network& model_;
  const MeasureOptions& options_;
  double end_;  // of the run or the sweep
  std::vector<const OwnMeasure*> measures_;
  std::map<std::string, Known> known_;
  MeasureResult result_;
};

/// Unlike `measure`, this has a result even if no measure has a value.
MeasureResult take_round(const Network& model, MeasureOptions options, const Round& round) {
  options.measures = round;
  MeasurePlan plan(model, options);
  const Family family(model, plan.signals(), "--set");
  plan.resolve(family.nominal());
  Dials none;
  const Outcome outcome = take_measures(plan, family, {}, none, options.progress);
  if (outcome.failure) outcome.fail();
  return {table_of(plan.columns(), outcome.values), outcome.problem.empty(), outcome.diagnostics};
}

/// The points of a sweep, joined by straight lines. A place is the distance from the first.
PiecewisePolynomial joined(std::span<const double> places, std::span<const double> values) {
  PiecewisePolynomial track(1);
  for (std::size_t k = std::min<std::size_t>(1, places.size() - 1); k < places.size(); ++k) {
    const std::size_t before = k == 0 ? 0 : k - 1;
    const std::array series = {(values[k] + values[before]) / 2, (values[k] - values[before]) / 2};
    track.append(
        {std::abs(places[before] - places[0]), std::abs(places[k] - places[0]), false, series});
  }
  return track;
}

/// Takes measures along the innermost axis of a netlist's own sweep.
class SweepMeasurer {
 public:
  SweepMeasurer(const Network& model, const MeasureOptions& options)
      : model_(model), options_(options), axis_(model.variations.back().values) {}

  MeasureResult run() {
    MeasureResult all;
    std::vector<Column> columns;
    std::vector<double> cells;
    std::size_t chains = 1;
    for (const Variation& each : std::span(model_.variations).first(model_.variations.size() - 1))
      chains *= each.values.size();
    for (std::size_t chain = 0; chain < chains; ++chain) {
      const MeasureResult one =
          Rounds(model_, RequestKind::Sweep, options_, std::abs(axis_.back() - axis_.front()))
              .run([&](const Round& round) { return take(round, chain); });
      columns.clear();
      std::size_t stride = chains;
      for (const Variation& each :
           std::span(model_.variations).first(model_.variations.size() - 1)) {
        stride /= each.values.size();
        columns.push_back({each.name});
        cells.push_back(each.values[chain / stride % each.values.size()]);
      }
      for (const Column& column : one.table.columns()) {
        columns.push_back({column.name});
        cells.push_back(one.table[column.name].front());
      }
      all.sure = all.sure && one.sure;
      all.diagnostics.insert(all.diagnostics.end(), one.diagnostics.begin(), one.diagnostics.end());
    }
    all.table = table_of(std::move(columns), cells);
    return all;
  }

 private:
  void sweep_for(const std::vector<std::string>& signals) {
    SweepOptions options{.measuring = {.progress = options_.progress}};
    for (const std::string& signal : signals) {
      if (!swept_.contains(signal))
        options.measuring.measures.emplace_back("", "steady(" + signal + ")");
    }
    if (options.measuring.measures.empty()) return;
    const SweepResult result = design::sweep(model_, options);
    sure_ = sure_ && result.sure;
    for (const std::string& signal : signals) {
      if (!swept_.contains(signal)) swept_[signal] = result.table["steady(" + signal + ")"];
    }
  }

  MeasureResult take(const Round& round, std::size_t chain) {
    MeasureOptions options = options_;
    options.measures = round;
    MeasurePlan plan(model_, options);
    plan.resolve(Family(model_, plan.signals(), "--set").nominal());
    sweep_for(plan.signals());
    MeasureResult result{.sure = sure_};
    std::vector<Reading> readings;
    for (const Call& call : plan.calls()) {
      const auto& values = swept_.at(plan.signals()[plan.signals(call.analysis)[call.signal]]);
      const PiecewisePolynomial track =
          joined(axis_, std::span(values).subspan(chain * axis_.size(), axis_.size()));
      const Window window{track, call.from.value_or(0),
                          std::min(call.to.value_or(HUGE_VAL), track.to())};
      const Reading& reading = readings.emplace_back(read_measure(call, window, survey(window)));
      if (reading.problem.empty()) continue;
      result.sure = false;
      result.diagnostics.push_back(
          {Severity::Warning, fmt::format("{}: {}", call.text.text, reading.problem)});
    }
    result.table = table_of(plan.columns(), plan.combine(readings));
    return result;
  }

  const Network& model_;
  const MeasureOptions& options_;
  const std::vector<double>& axis_;
  std::map<std::string, std::vector<double>> swept_;  // each signal, at every point
  bool sure_ = true;
};

}  // namespace

Table table_of(std::vector<Column> columns, std::span<const double> cells) {
  auto rows = std::make_shared<Spool>(columns.size());
  for (; !cells.empty(); cells = cells.subspan(columns.size()))
    rows->append(cells.first(columns.size()));
  return {std::move(columns), std::move(rows)};
}

bool has_measures(const Network& model, RequestKind kind) {
  return std::ranges::count(requests_of(model).measures, kind, &OwnMeasure::kind) > 0;
}

MeasureResult take_measures_of(const Network& model, RequestKind kind, MeasureOptions options) {
  options.in_frequency = kind == RequestKind::Ac;
  if (kind == RequestKind::Sweep) {
    if (model.variations.empty())
      throw InputError("a measure is of a sweep, but nothing is varied",
                       "add a .dc card, or a <vary>");
    return SweepMeasurer(model, options).run();
  }
  std::span<const double> band = model.ac.frequencies;
  const auto& analyses = requests_of(model).analyses;
  if (const auto noise = std::ranges::find(analyses, kind, &Request::kind);
      kind == RequestKind::Noise && noise != analyses.end()) {
    options.input = noise->input;
    if (!noise->frequencies.empty()) band = noise->frequencies;
  }
  if (kind >= RequestKind::Ac && band.size() > 1) {
    options.from = options.from.value_or(std::ranges::min(band));
    options.to = options.to.value_or(std::ranges::max(band));
  }
  const auto stop = options.stop ? options.stop : model.transient.stop;
  const double end = kind == RequestKind::Transient ? stop.value_or(HUGE_VAL) : HUGE_VAL;
  return Rounds(model, kind, options, end).run([&](const Round& round) {
    return take_round(model, options, round);
  });
}

std::vector<Assignment> fixed_measures(const Network& model) {
  std::vector<Assignment> measures;
  for (const OwnMeasure& own : requests_of(model).measures) {
    if (own.kind > RequestKind::Ac) continue;  // it needs the settings of its analysis
    if (own.reads_parameters || own.kind == RequestKind::Sweep) return {};
    measures.emplace_back(own.measure.name,
                          with_braces_replaced({own.measure.value}, [](Excerpt name) {
                            return std::string(name.text);
                          }));
  }
  return measures;
}

}  // namespace galvo
