#include "studies/measure_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/linear/response.hpp"
#include "base/dual.hpp"
#include "expr/binder.hpp"
#include "expr/derivative.hpp"
#include "expr/tape.hpp"
#include "studies/call_syntax.hpp"
#include "studies/noise_measures.hpp"

namespace galvo {
namespace {

void refuse_units(const Syntax& syntax) {
  if (syntax.form == Syntax::Form::Number && !syntax.unit.readings.empty() &&
      !syntax.unit.readings.front().prefix_only) {
    throw ParseError{syntax.span(), "arithmetic on measures takes plain numbers",
                     "each measure is in the unit of its probe; write the number in that unit"};
  }
  for (const Syntax& operand : syntax.operands) refuse_units(operand);
}

}  // namespace

/// The names in a measure's arithmetic. They are symbols, so that no value is a mistake.
class MeasurePlan::Values : public Names {
 public:
  Values(const MeasurePlan& plan, const Entry& entry, std::span<const Reading> readings,
         std::span<const double> earlier)
      : plan_(plan), entry_(entry), readings_(readings), earlier_(earlier) {}

  Typed name(const Syntax& name) override {
    for (const std::size_t k : entry_.calls) {
      if (plan_.calls_[k].text.start == name.source.start) return input(readings_[k].value, k);
    }
    for (std::size_t k = 0; k < earlier_.size(); ++k) {
      if (plan_.entries_[k].column.name == name.word)
        return input(earlier_[k], readings_.size() + k);
    }
    throw ParseError{name.span(), quote(name.word) + " is not a measure",
                     fmt::format("write max({0}) or steady({0}), say", name.word)};
  }

  Typed signal(const Syntax& signal) override {
    throw ParseError{signal.span(), quote(signal.source.text) + " is a signal, not a measure",
                     fmt::format("write max({0}) or steady({0}), say", signal.source.text)};
  }

  TableFunction table(const Syntax& call, Suggestion& suggestion) override {
    throw ParseError{call.source.sub(call.word).span(), "there is no measure " + quote(call.word),
                     suggest_measure(call.word, suggestion)};
  }

  [[nodiscard]] Expr formula() {
    Report ignored(plan_.sources_);
    return Binder(pool, curves_, *this, ignored)
        .bind(parse_expression({entry_.formula, entry_.start}), {})
        .value;
  }

  /// An expression in the names of `formula`, at their values.
  [[nodiscard]] double value_of(Expr e) const {
    const Tape tape(symbols, {e}, curves_);
    TapeRun run(tape);
    for (std::size_t k = 0; k < numbers.size(); ++k) *run.input(k) = numbers[k];
    run.run();
    return *run.output(0);
  }

  Pool pool;
  std::vector<Expr> symbols;
  std::vector<double> numbers;
  std::vector<std::size_t> sources;  ///< Of each: a call, or counting on from those, a measure.

 private:
  Typed input(double value, std::size_t source) {
    sources.push_back(source);
    symbols.push_back(pool.symbol(Kind::Input, static_cast<std::uint32_t>(symbols.size())));
    numbers.push_back(value);
    return {symbols.back(), {}, Basis::Unknown};
  }

  const MeasurePlan& plan_;
  const Entry& entry_;
  std::span<const Reading> readings_;
  std::span<const double> earlier_;
  Curves curves_;
};

MeasurePlan::MeasurePlan(const Network& model, const MeasureOptions& options)
    : model_(model), options_(options) {
  for (const auto& end : {options.from, options.to}) {
    if (end && !(*end >= 0 && *end < 1e100))
      throw InputError("a frequency must be finite, and not negative", "a band may start at 0 Hz");
  }
  if (options.periodic && (options.stop || options.method != Method::Auto)) {
    throw InputError("a periodic state has no stop time, and chooses its own method",
                     "leave those out, or measure a run");
  }
  if (options.period && !options.periodic)
    throw InputError("a period is only for measures of the periodic state", "ask for those too");
  for (const auto& [name, text] : options.measures) {
    const std::size_t skipped = name.empty() ? 0 : name.size() + 1;
    const Excerpt whole =
        source("--measure", name.empty() ? text : fmt::format("{}={}", name, text));
    const Excerpt value = whole.sub(trim(whole.text.substr(skipped)));
    add(name.empty() ? value : whole.sub(trim(whole.text.substr(0, name.size()))), value);
  }
}

InputError MeasurePlan::error(Excerpt where, std::string message, std::string help) const {
  return InputError(
      {sources_.diagnostic(Severity::Error, where.span(), std::move(message), std::move(help))});
}

bool MeasurePlan::measures_something(Excerpt text) const {
  const auto named = [&](const Entry& entry) { return entry.column.name == text.text; };
  if (std::ranges::any_of(entries_, named)) return true;
  try {
    Report ignored(sources_);
    static_cast<void>(evaluate_constant(text, {}, ignored));
    return false;
  } catch (const ParseError&) {
    const std::size_t sign = text.text.find_first_of("*/+-^", 1);
    const auto follows = [&](const Entry& entry) {
      return text.text.find(entry.column.name, sign) != std::string_view::npos;
    };
    return text.text.find_first_not_of("+-.") != text.text.find_first_of("0123456789") ||
           text.text.find('(') != std::string_view::npos || std::ranges::any_of(entries_, follows);
  }
}

std::size_t MeasurePlan::find_or_add(Excerpt text) {
  for (std::size_t k = 0; k < entries_.size(); ++k) {
    if (entries_[k].column.name == text.text) return k;
  }
  add(text, text);
  return entries_.size() - 1;
}

void MeasurePlan::add(Excerpt name, Excerpt text) {
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const Entry& entry : entries_) names.push_back(entry.column.name);
  if (std::ranges::count(names, name.text) > 0)
    throw error(name, "there is already a measure " + quote(name.text), "give it another name");
  std::erase_if(names, [&](const std::string& each) {
    return std::ranges::count(model_.probes, each, [](const Probe& p) { return p.column.name; }) >
           0;
  });
  try {
    entries_.push_back(read_entry(name, text, names));
  } catch (const ParseError& mistake) {
    throw error({text.text.substr(0, mistake.where.length), mistake.where.start}, mistake.message,
                mistake.help);
  }
}

MeasurePlan::Entry MeasurePlan::read_entry(Excerpt name, Excerpt text,
                                           const std::vector<std::string>& names) {
  const bool in_frequency = options_.in_frequency.value_or(
      !options_.stop && !options_.periodic &&
      (options_.from || options_.to || !options_.input.empty() || options_.impedance));
  Analysis usual = in_frequency ? Analysis::Ac : Analysis::Transient;
  if (options_.of_noise) usual = Analysis::Noise;
  Entry entry{{std::string(name.text)}, std::string(text.text), text.start, {}, entries_.size()};
  for (const Excerpt& written : find_calls(text, names)) {
    Excerpt signal;
    Call call = read_call(written, usual, [&](Excerpt each) { return is_measured(each); }, signal);
    if (call.analysis != Analysis::Modes) call.signal = add_signal(call.analysis, signal);
    for (MeasuredNumber& number : call.measured) {
      numbers_.push_back(read_entry(number.text, number.text, names));
      number.formula = numbers_.size() - 1;
      call.round = std::max(call.round, round_after(numbers_.back(), call.analysis));
    }
    entry.calls.push_back(calls_.size());
    calls_.push_back(std::move(call));
    entry.formula.replace(written.start - text.start, written.text.size(), written.text.size(),
                          'm');
    entry.lone = written.text == text.text;
  }
  refuse_units(parse_expression({entry.formula, entry.start}));
  static_cast<void>(
      evaluate(entry, std::vector<Reading>(calls_.size()), std::vector<double>(entries_.size())));
  return entry;
}

std::size_t MeasurePlan::add_signal(Analysis analysis, Excerpt text) {
  if (analysis == Analysis::Ac && options_.impedance) {
    if (text.text == "Z") return 0;
    throw ParseError{text.span(), "with --impedance, the only response is Z",
                     "write peak(Z), say, or pass --input in place of --impedance"};
  }
  const auto place_in = [](auto& list, const auto& item) {
    const auto place = static_cast<std::size_t>(std::ranges::find(list, item) - list.begin());
    if (place == list.size()) list.push_back(item);
    return place;
  };
  return place_in(needs_.at(static_cast<std::size_t>(analysis)),
                  place_in(signals_, std::string(text.text)));
}

void MeasurePlan::resolve(const Network& network) {
  if (entries_.empty()) {
    throw InputError("no measure is given",
                     "pass one, such as --measure 'over=overshoot(PROBE)'; 'galvo sweep --help' "
                     "lists them");
  }
  for (Call& call : calls_) {
    std::string unit;
    if (call.analysis == Analysis::Ac) {
      const auto responses =
          response_columns(network, {.input = options_.input, .impedance = options_.impedance});
      const std::size_t k = options_.impedance ? 0 : signals(call.analysis)[call.signal];
      unit = column_of(call.view, responses[k]).unit;
    } else if (call.analysis == Analysis::Noise) {
      unit = noise_unit(network, signals(call.analysis)[call.signal], call, options_);
    } else if (call.analysis != Analysis::Modes) {
      const Probe& probe = network.probes[signals(call.analysis)[call.signal]];
      unit = probe.column.unit;
      call.difference = probe.difference;
    }
    if (call.is_spectral() || call.kind == MeasureKind::Swing) call.difference = true;
    if (call.kind == MeasureKind::Harmonic && call.number > 0) call.difference = true;
    call.unit = result_unit(call, unit);
    fit_units(call, unit);
    if (seeks_level(call.kind) &&
        std::ranges::count(call.measured, MeasuredNumber::Use::Argument, &MeasuredNumber::use) == 0)
      call.number = value_in(call.argument, unit, call.difference);
  }
  for (Entry& entry : entries_) {
    if (entry.lone) entry.column.unit = calls_[entry.calls.front()].unit;
  }
}

std::vector<Column> MeasurePlan::columns() const {
  std::vector<Column> columns;
  columns.reserve(entries_.size());
  for (const Entry& entry : entries_) columns.push_back(entry.column);
  return columns;
}

double MeasurePlan::value_in(Excerpt text, const std::string& unit, bool difference) const {
  try {
    return constant_in(text, unit, difference);
  } catch (const ParseError& mistake) {
    throw error(text, mistake.message, mistake.help);
  }
}

double MeasurePlan::level(Excerpt text, std::size_t measure) const {
  const Entry& entry = entries_[measure];
  return value_in(text, entry.lone ? entry.column.unit : "?",
                  entry.lone && calls_[entry.calls.front()].difference);
}

double MeasurePlan::evaluate(const Entry& entry, std::span<const Reading> readings,
                             std::span<const double> earlier) const {
  if (entry.lone) return readings[entry.calls.front()].value;
  Values values(*this, entry, readings, earlier);
  const Excerpt formula{entry.formula, entry.start};
  const Expr value = values.formula();
  if (values.symbols.empty() || value.has(calculus | uses(Kind::Time))) {
    throw ParseError{formula.span(), "this is not a measure",
                     "write one such as max(PROBE), or arithmetic on several"};
  }
  if (std::ranges::any_of(values.numbers, [](double each) { return std::isnan(each); }))
    return Reading().value;
  return values.value_of(value);
}

std::vector<double> MeasurePlan::evaluate_slopes(
    const Entry& entry, std::span<const Reading> readings, std::span<const double> earlier,
    std::span<const std::vector<double>> earlier_slopes) const {
  Values values(*this, entry, readings, earlier);
  const Expr formula = values.formula();
  Dual sum;
  for (std::size_t k = 0; k < values.symbols.size(); ++k) {
    const std::size_t source = values.sources[k];
    const auto& slopes = source < readings.size() ? readings[source].slopes
                                                  : earlier_slopes[source - readings.size()];
    if (slopes.empty()) return {};
    sum = chain(0, 1, sum, values.value_of(partial(formula, values.symbols[k])), {0, slopes});
  }
  return sum.slopes;
}

std::vector<std::vector<double>> MeasurePlan::combine_slopes(
    std::span<const Reading> readings) const {
  const std::vector<double> values = combine(readings);
  std::vector<std::vector<double>> slopes;
  slopes.reserve(entries_.size());
  for (const Entry& entry : entries_)
    slopes.push_back(
        evaluate_slopes(entry, readings, std::span(values).first(slopes.size()), slopes));
  return slopes;
}

std::vector<double> MeasurePlan::combine(std::span<const Reading> readings) const {
  std::vector<double> values;
  values.reserve(entries_.size());
  for (const Entry& entry : entries_) values.push_back(evaluate(entry, readings, values));
  return values;
}

}  // namespace galvo
