// A measure where a later one takes a number, as in at(phase(L), when(mag(L), 1)).
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/dual.hpp"
#include "base/report.hpp"
#include "base/text.hpp"
#include "expr/syntax.hpp"
#include "studies/call_syntax.hpp"
#include "studies/measure_plan.hpp"
#include "units/units.hpp"

namespace galvo {
namespace {

using Use = MeasuredNumber::Use;

bool has_name(const Syntax& syntax, std::string_view name) {
  if (syntax.form == Syntax::Form::Name) return syntax.word == name;
  return std::ranges::any_of(syntax.operands,
                             [&](const Syntax& each) { return has_name(each, name); });
}

bool is_place(const Call& call, Use use) {
  return use != Use::Argument || call.kind == MeasureKind::At || call.kind == MeasureKind::Slope;
}

/// Why a call cannot take this value, if it cannot.
std::string unfit_number(const Call& call, Use use, double value) {
  if (!std::isfinite(value)) return "has no value";
  if (is_place(call, use)) return value < 0 ? "is negative" : "";
  if (call.kind == MeasureKind::Settling)
    return value > 0 && value < 1 ? "" : "is no fraction of the step";
  return !seeks_level(call.kind) && value == 0 ? "is zero" : "";
}

void put_number(Call& call, Use use, const Dual& number) {
  if (use == Use::Argument) {
    const Dual own = (seeks_level(call.kind) || number.value >= 0 ? 1 : -1) * number;
    call.number = own.value;
    call.number_slopes = own.slopes;
  } else {
    (use == Use::From ? call.from : call.to) = number.value;
    (use == Use::From ? call.from_slopes : call.to_slopes) = number.slopes;
  }
}

}  // namespace

bool MeasurePlan::is_measured(Excerpt text) const {
  if (!find_calls(text, {}).empty()) return true;
  try {
    const Syntax syntax = parse_expression(text);
    return std::ranges::any_of(
        entries_, [&](const Entry& each) { return has_name(syntax, each.column.name); });
  } catch (const ParseError&) {
    return false;  // it may be a number in dB, and is otherwise reported as a constant
  }
}

const MeasurePlan::Entry& MeasurePlan::named_by(const Entry& entry) const {
  for (std::size_t k = 0; k < entry.earlier; ++k) {
    if (entries_[k].column.name == entry.formula) return named_by(entries_[k]);
  }
  return entry;  // NOLINT(bugprone-return-const-ref-from-parameter): it is one of `entries_`
}

std::size_t MeasurePlan::round_after(const Entry& entry, Analysis analysis) const {
  std::size_t round = 0;
  for (const std::size_t k : entry.calls)
    round = std::max(round, calls_[k].round + (calls_[k].analysis == analysis ? 0 : 1));
  const Syntax syntax = parse_expression({entry.formula, entry.start});
  for (std::size_t k = 0; k < entry.earlier; ++k) {
    if (has_name(syntax, entries_[k].column.name))
      round = std::max(round, round_after(entries_[k], analysis));
  }
  return round;
}

std::size_t MeasurePlan::rounds() const {
  return calls_.empty() ? 0 : 1 + std::ranges::max(calls_, {}, &Call::round).round;
}

/// Arithmetic is on plain numbers, but a lone measure has a unit, which must suit its place.
void MeasurePlan::fit_units(Call& call, const std::string& unit) const {
  for (MeasuredNumber& number : call.measured) {
    const Entry& entry = named_by(numbers_[number.formula]);
    std::string wanted = seeks_level(call.kind)               ? unit
                         : call.kind == MeasureKind::Settling ? "1"
                                                              : "dB";
    if (is_place(call, number.use)) wanted = call.is_spectral() ? "Hz" : "s";
    const std::string own = entry.lone ? calls_[entry.calls.front()].unit : "";
    if (own.empty() || wanted.empty() || own == wanted) continue;
    const auto from = read_unit(own);
    const auto to = wanted == "1" ? std::vector<Unit>() : read_unit(wanted);
    const bool fits =
        !from.empty() && (to.empty() ? wanted == "1" && from.front().dimension == si::one
                                     : from.front().dimension == to.front().dimension &&
                                           from.front().zero() == to.front().zero());
    if (!fits) {
      throw error(number.text,
                  fmt::format("this measure is in {}, but {} is needed here", own,
                              wanted == "1" ? "a pure number" : "one in " + wanted),
                  "to take it as a plain number, multiply it by 1");
    }
    number.factor = from.front().size() / (to.empty() ? 1 : to.front().size());
  }
}

Reading MeasurePlan::completed(std::size_t k, std::span<const Reading> readings,
                               const std::function<Reading(const Call&)>& read) const {
  if (calls_[k].measured.empty()) return read(calls_[k]);
  Call call = calls_[k];
  const std::vector<double> measures = combine(readings);
  const std::vector<std::vector<double>> measure_slopes = combine_slopes(readings);
  bool knows_slopes = true;
  for (const MeasuredNumber& number : call.measured) {
    const Entry& entry = numbers_[number.formula];
    const auto earlier = std::span(measures).first(entry.earlier);
    const Dual measured =
        number.factor * Dual{evaluate(entry, readings, earlier),
                             evaluate_slopes(entry, readings, earlier, measure_slopes)};
    const double value = measured.value;
    knows_slopes = knows_slopes && !measured.slopes.empty();
    if (const std::string why = unfit_number(call, number.use, value); !why.empty())
      return Reading::none(quote(number.text.text) + " " + why);
    put_number(call, number.use, measured);
  }
  if (call.to && call.from.value_or(0) >= *call.to)
    return Reading::none("its window ends before it begins");
  Reading reading = read(call);
  if (!knows_slopes) reading.slopes.clear();
  return reading;
}

}  // namespace galvo
