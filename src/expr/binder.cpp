// Numbers, names and operators. Calls are in binder_calls.cpp and binder_signals.cpp, and sums in
// binder_temperatures.cpp.

#include "expr/binder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <utility>

namespace galvo {
namespace {

Basis product_basis(Basis a, Basis b) {
  if (a == Basis::Unknown || b == Basis::Unknown) return Basis::Unknown;
  if (a == Basis::Written || b == Basis::Written) return Basis::Written;
  return a == b ? a : Basis::Scaled;
}

ParseError two_readings(const Syntax& number, const Unit& first, const Unit& second) {
  const auto meaning = [&](const Unit& unit) {
    if (!unit.prefix_only) {
      return fmt::format("{} {}{}", number.numeral.in({}), unit.spelling,
                         unit.spelling == "m" ? " (metres)" : "");
    }
    return fmt::format("{} ({})", number.numeral.in(unit), unit.decade < 0 ? "milli" : "tera");
  };
  return {number.span(),
          fmt::format("{} reads two ways: as {} and as {}", quote(number.source.text),
                      meaning(first), meaning(second)),
          fmt::format("write '{} {}' for the first, or the second with its unit in full",
                      number.numeral.in({}), first.spelling)};
}

const Unit& choose_unit(const Syntax& number, const Place& hint) {
  const auto& readings = number.unit.readings;
  const auto fits = std::ranges::find_if(readings, [&](const Unit& unit) {
    return hint && (unit.prefix_only || unit.dimension == *hint);
  });
  return fits == readings.end() ? readings.front() : *fits;
}

/// Whether the dimension of `term` follows from units and signals, and is not `dimension`.
bool differs(const Typed& term, const Dimension& dimension) {
  return term.basis > Basis::Unknown && term.dimension != dimension;
}

}  // namespace

Typed Names::name(const Syntax& name) {
  throw ParseError{name.span(), quote(name.word) + " is not a number",
                   "write a number, with a unit if you like: 3 ms"};
}

Typed Names::signal(const Syntax& signal) {
  throw ParseError{signal.span(),
                   quote(signal.source.text) + " changes, but a constant is needed here",
                   "use only numbers and parameters here"};
}

bool Names::is_parameter(std::string_view /*name*/) const { return false; }

std::optional<Unit> Names::unit_of(const Syntax& syntax) {
  if (syntax.word == "-" && syntax.operands.size() == 1) return unit_of(syntax.operands.front());
  const auto& readings = syntax.unit.readings;
  if (readings.empty() || readings.front().prefix_only) return std::nullopt;
  return readings.front();
}

TableFunction Names::table(const Syntax& call, Suggestion& suggestion) {
  throw ParseError{call.source.sub(call.word).span(),
                   "there is no function or table " + quote(call.word),
                   is_parameter(call.word) || call.word == "pi" || call.word == "t"
                       ? fmt::format("for a product, write '{} * (...)'", call.word)
                       : suggestion.help("define a table with <table name=\"...\" file=\"...\"/>")};
}

Typed Binder::bind(const Syntax& syntax, const Place& place) {
  Typed result = term(syntax, place);
  require(result, place, true);
  needs_gain_ = needs_gain_ || (place && differs(result, *place));
  if (place && result.written() && result.dimension != *place) {
    std::string help =
        *place == si::one
            ? "divide it by a value in that unit, or cancel the unit, as in sin(2*pi * 50 Hz * t)"
            : "give it in a unit such as " +
                  (*place == si::joule ? "N*m, N*m/rad or J" : unit_name(*place));
    if (result.dimension * *place == si::one)
      help = fmt::format("that is its reciprocal, so write 1 / ({})", syntax.source.text);
    throw ParseError{syntax.span(),
                     fmt::format("{} is {}, but this must be {}", quote(syntax.source.text),
                                 describe(result.dimension), describe(*place)),
                     help};
  }
  if (result.value.is_constant() && !std::isfinite(result.value.value())) {
    throw ParseError{syntax.span(), quote(syntax.source.text) + " is not a finite number",
                     "look for a division by zero, an overflow, or the root or logarithm of a "
                     "negative number"};
  }
  return result;
}

UnitFit Binder::check_once(const Syntax& syntax, const Place& place) {
  needs_gain_ = unit_unsure_ = in_transfer_function_ = false;
  const int calculus_depth = names_.calculus_depth;
  try {
    const bool written = bind(syntax, place).written();
    if (needs_gain_) return UnitFit::NeedsGain;
    return written && place ? UnitFit::Proven : UnitFit::Passes;
  } catch (const ParseError&) {
    names_.calculus_depth = calculus_depth;
    return unit_unsure_ ? UnitFit::Passes : UnitFit::Fails;
  }
}

/// A coordinate that may be a length or an angle is tried as each.
UnitFit Binder::check(const Syntax& syntax, const Place& place) {
  constexpr std::size_t most_supposed = 6;  // each doubles the work
  names_.undecided.clear();
  const UnitFit plain = check_once(syntax, place);
  if (plain == UnitFit::Fails || names_.undecided.empty()) return plain;
  UnitFit best = UnitFit::NeedsGain;
  const std::uint32_t ways = 1U << std::min(names_.undecided.size(), most_supposed);
  for (std::uint32_t angles = 0; angles < ways; ++angles) {
    names_.supposed_angles = angles;
    best = std::max(best, check_once(syntax, place));
  }
  names_.supposed_angles.reset();
  return best;
}

void Binder::require(const Typed& term, const Place& needed, bool whole) {
  if (lone_ks_ != nullptr && needed) lone_ks_->require(term.lone_k, *needed, whole);
}

Typed Binder::term(const Syntax& syntax, const Place& hint) {
  switch (syntax.form) {
    case Syntax::Form::Number: return number(syntax, hint);
    case Syntax::Form::Signal: return names_.signal(syntax);
    case Syntax::Form::Call: return call(syntax, hint);
    case Syntax::Form::Operator: return operation(syntax, hint);
    case Syntax::Form::Name: break;
  }
  if (in_transfer_function_ && syntax.word == "s")
    return {pool_.symbol(Kind::Frequency), si::hertz, Basis::Natural};
  const bool pi = syntax.word == "pi" || (syntax.word == "π" && !names_.is_parameter("π"));
  return pi ? Typed{names_.literal(pool_.constant(std::numbers::pi), "pi")} : names_.name(syntax);
}

Typed Binder::number(const Syntax& syntax, const Place& hint) {
  if (!hint && (syntax.word == "m2" || syntax.word == "m3")) {
    report_.warning(syntax.span(),
                    fmt::format("{} is {:g} here, not a power of the metre",
                                quote(syntax.source.text), syntax.numeral.in({})),
                    "write a point for the number, or m^2 or m^3 for the unit");
  }
  if (syntax.unit.readings.empty()) return {literal(syntax.numeral.in({}))};
  unit_unsure_ = !hint && !syntax.unit.first_is_usual;
  if (unit_unsure_) throw two_readings(syntax, syntax.unit.readings[0], syntax.unit.readings[1]);
  const Unit& unit = choose_unit(syntax, hint);
  const bool lone_k = unit.prefix_only && unit.spelling == "K";
  const bool shown = lone_ks_ != nullptr && lone_ks_->kelvins.contains(syntax.source.start);
  if (lone_k && (hint == si::kelvin || shown))
    return temperature(syntax, syntax.numeral.in({}), false);
  if (unit.dimension == si::kelvin)
    return temperature(syntax, syntax.numeral.in(unit), unit.zero() != 0);
  Typed result{literal(syntax.numeral.in(unit)), unit.dimension,
               unit.prefix_only ? Basis::Number : Basis::Written};
  if (!lone_k) return result;
  const bool spaced = space_length(syntax.word) > 0;
  const bool kilo = hint.value_or(si::one) != si::one && hint.value_or(si::one).temperature() == 0;
  if (lone_ks_ == nullptr && (kilo || !spaced)) return result;
  if (lone_ks_ == nullptr) throw kelvin_or_kilo(syntax.source, syntax.numeral.in({}));
  lone_ks_->add(syntax.source, syntax.numeral.in({}), kilo, spaced);
  result.lone_k = {{syntax.source.start}, 1};
  return result;
}

std::vector<Typed> Binder::bind_terms(const std::vector<const Syntax*>& terms, Place& hint) {
  std::vector<Typed> bound(terms.size());
  // The plain terms go first: their dimension may decide how the others read.
  for (const bool ambiguous : {false, true}) {
    for (std::size_t k = 0; k < terms.size(); ++k) {
      if (terms[k]->ambiguous != ambiguous) continue;
      bound[k] = term(*terms[k], hint);
      if (bound[k].written() || (bound[k].firm() && !hint)) hint = bound[k].dimension;
    }
  }
  return bound;
}

Typed Binder::shared_type(const std::vector<const Syntax*>& terms, const std::vector<Typed>& bound,
                          const Place& hint) {
  const auto written = std::ranges::find_if(bound, &Typed::written);
  const auto lead = written == bound.end() ? bound.begin() : written;
  const Syntax& lead_syntax = *terms[static_cast<std::size_t>(lead - bound.begin())];
  Typed result{.dimension = lead->dimension, .basis = lead->basis, .lone_k = k_sum(bound)};
  const auto known =
      std::ranges::find_if(bound, [](const Typed& each) { return each.basis > Basis::Unknown; });
  for (std::size_t k = 0; k < terms.size(); ++k) {
    const Typed& next = bound[k];
    require(next, hint, false);
    if (known != bound.end() && known->dimension.temperature() != 0)
      require(next, known->dimension, false);
    needs_gain_ = needs_gain_ || (known != bound.end() && differs(next, known->dimension));
    const bool agrees = next.dimension == result.dimension;
    if (!result.written()) {
      result.basis = agrees ? product_basis(result.basis, next.basis) : Basis::Unknown;
    } else if (!agrees && next.firm()) {
      auto message = fmt::format("{} is {}, but {} is {}", quote(lead_syntax.source.text),
                                 describe(result.dimension), quote(terms[k]->source.text),
                                 describe(next.dimension));
      const char* const help = "values that are added or compared need the same dimension";
      if (next.written()) throw ParseError{terms[k]->span(), std::move(message), help};
      report_.warning(terms[k]->span(), std::move(message), help);
    }
  }
  return result;
}

Typed Binder::product(const Syntax& syntax, const Place& hint) {
  const bool divide = syntax.word == "/";
  const Syntax& left = syntax.operands[0];
  const Syntax& right = syntax.operands[1];
  const auto rest_of = [&](const Typed& other, int sign) -> Place {
    if (!hint || other.basis == Basis::Unknown) return {};
    return *hint / other.dimension.pow(sign);
  };
  Typed a;
  Typed b;
  const auto is_bare = [](const Syntax& each) {
    return each.form == Syntax::Form::Number && each.unit.readings.empty();
  };
  if (is_bare(left) || is_bare(right)) averaged_ = is_bare(right) ? &left : &right;
  if (left.ambiguous && !right.ambiguous) {
    b = term(right, {});
    a = term(left, rest_of(b, divide ? -1 : 1));
  } else {
    a = term(left, {});
    Place needed = rest_of(a, 1);
    if (needed && divide) needed = needed->pow(-1);
    b = term(right, right.ambiguous ? needed : Place());
  }
  if (divide && b.value.is(0) && !a.value.is_constant()) {
    throw ParseError{right.span(), "division by zero: " + quote(right.source.text) + " is 0",
                     "give it a value that is not zero"};
  }
  const int sign = divide ? -1 : 1;
  if (lone_ks_ != nullptr) lone_ks_->multiply(a, b, sign);
  const Level level = product_level(syntax, a, b);
  Typed result{divide ? a.value / b.value : a.value * b.value,
               a.dimension * b.dimension.pow(sign),
               product_basis(a.basis, b.basis),
               !divide && a.is_condition && b.is_condition,
               k_product(a, b, sign),
               level,
               level != Level::Unknown && (a.celsius || b.celsius)};
  // As in 1 + 0.004 * (T - 20 degC), a bare number may be a coefficient per kelvin.
  if (result.written() && result.dimension == si::kelvin && level != Level::Absolute &&
      (a.basis == Basis::Number || b.basis == Basis::Number))
    result.basis = Basis::Scaled;
  return result;
}

Typed Binder::power(const Syntax& syntax, const Typed& base, Expr exponent) {
  const Expr value = exponent.is(0.5) ? sqrt(base.value) : apply(Op::Pow, base.value, exponent);
  if (const Expr number = names_.folded(exponent); number.is_constant())
    return {value, base.dimension.pow(number.value()), base.basis};
  if (base.written() && base.dimension != si::one) {
    throw ParseError{syntax.span(), "a value with a unit needs a constant exponent",
                     "divide it by a value in that unit first"};
  }
  return {value};
}

Typed Binder::compare(const Syntax& syntax) {
  std::vector<Expr> sides;
  alike({syntax.operands.data(), &syntax.operands[1]}, {}, sides);
  const auto word = syntax.word;
  const Expr excess = word.starts_with('<') ? sides[1] - sides[0] : sides[0] - sides[1];
  const Expr more = apply(Op::Positive, excess);
  const Expr at_least = apply(Op::Step, excess);
  Expr value = word.size() == 1 ? more : at_least;
  if (word == "==") value = at_least - more;
  if (word == "!=") value = 1 - (at_least - more);
  return {.value = value, .is_condition = true};
}

Typed Binder::operation(const Syntax& syntax, const Place& hint) {
  const auto word = syntax.word;
  const Syntax& first = syntax.operands.front();
  const Syntax& second = syntax.operands.back();
  if (word == "!") return {.value = 1 - term(first, {}).truth(), .is_condition = true};
  if (syntax.operands.size() == 1) {
    // "-10 degC" is ten degrees of frost, and not minus 283 K.
    if (const auto& units = first.unit.readings; !units.empty() && units.front().zero() != 0)
      return temperature(syntax, -first.numeral.in({}), true);
    Typed operand = term(first, hint);
    operand.value = -operand.value;
    operand.is_condition = false;
    if (operand.level == Level::Absolute) operand.level = Level::Scaled;
    return operand;
  }
  if (word == "+" || word == "-") return sum(syntax, hint);
  if (word == "*" || word == "/") return product(syntax, hint);
  if (word == "^") {
    const Typed base = term(first, {});
    return power(syntax, base, bind(second, si::one).value);
  }
  if (word == "and" || word == "or") {
    const Typed left = term(first, {});
    if (word == "or" && (!left.is_condition || second.form == Syntax::Form::Number)) {
      throw ParseError{syntax.span(),
                       "this is a logical 'or', which needs a comparison on each side",
                       "for two values in parallel, write a*b/(a + b)"};
    }
    const Expr a = left.truth();
    const Expr b = term(second, {}).truth();
    return {.value = word == "and" ? a * b : a + b - a * b, .is_condition = true};
  }
  return compare(syntax);
}

double in_hertz(double value, const std::optional<Unit>& unit) {
  return unit && unit->is_angular() ? value / (2 * std::numbers::pi) : value;
}

double evaluate_constant(Excerpt text, const Place& place, Report& report) {
  Pool pool;
  Curves curves;
  Names names;
  const Syntax syntax = parse_expression(text);
  const Expr value = Binder(pool, curves, names, report).bind(syntax, place).value;
  if (!value.is_constant()) return names.signal(syntax).value.value();
  return value.value();
}

}  // namespace galvo
