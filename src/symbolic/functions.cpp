#include "symbolic/functions.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <unordered_map>

#include "base/limits.hpp"
#include "expr/functions.hpp"
#include "expr/surface.hpp"

namespace galvo::symbolic {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

struct Entry {
  Function function;
  std::string_view name;
  Op op = Op::Constant;  ///< That computes it, if one does.
  Parity parity = Parity::None;
};

/// Those that are not in the table of elementary functions.
constexpr std::array<Entry, 17> table = {{
    {Function::Sqrt, "sqrt", Op::Sqrt},

    {Function::Abs, "abs", Op::Abs, Parity::Even},
    {Function::Sign, "sign", Op::Constant, Parity::Odd},
    {Function::Step, "step", Op::Step},
    {Function::Positive, "", Op::Positive},
    {Function::Floor, "floor", Op::Floor},
    {Function::Ceil, "ceil", Op::Ceil},
    {Function::Round, "round", Op::Round},
    {Function::Power, "", Op::Pow},
    {Function::Atan2, "atan2", Op::Atan2},
    {Function::Min, "min", Op::Min},
    {Function::Max, "max", Op::Max},
    {Function::If, "if", Op::Select},
    {Function::Rate, "der"},
    {Function::Integral, "integral"},
    {Function::Delayed, "delayed"},
    {Function::Laplace, "laplace"},
}};

Entry entry(Function function) {
  if (const Elementary* const row = find_elementary(static_cast<Op>(function)))
    return {function, row->name, row->op, row->parity};
  const auto* const found = std::ranges::find(table, function, &Entry::function);
  return found == table.end() ? Entry{function, ""} : *found;
}

double compute(Function function, std::span<const double> x, const Waveform* tabled) {
  if (function == Function::Surface)
    return tabled->curve->surface->value(tabled->orders, x[0], x.size() > 1 ? x[1] : 0);
  const Curve* const curve = tabled == nullptr ? nullptr : tabled->curve;
  if (function == Function::Sign) return std::isnan(x[0]) ? x[0] : (x[0] > 0) - (x[0] < 0);
  if (curve != nullptr && std::isfinite(x[0])) {
    const auto piece = curve->piece_at(x[0]);
    return function == Function::Wave ? curve->value(piece, x[0]) : curve->slope(piece);
  }
  if (function == Function::If && std::isnan(x[0])) return x[0];
  return compute(entry(function).op, x[0], x.size() > 1 ? x[1] : 0, x.size() > 2 ? x[2] : 0);
}

const Waveform* curve_of(const Algebra& algebra, Function function, std::uint32_t tag) {
  return function >= Function::Wave && function <= Function::Surface ? &algebra.waveforms[tag]
                                                                     : nullptr;
}

/// A sine or a cosine without the quarter turns in its argument.
Sym without_quarter_turns(Function function, Sym angle) {
  for (const Sym term : angle.terms()) {
    if (term.factors().size() != 1 || term.factors()[0] != Factor{angle.algebra().pi}) continue;
    const auto turns = (term->number * 2).small(1000);
    if (!turns || turns->second != 1) continue;
    const long quarter = (turns->first + (function == Function::Cos ? 1 : 0) + 4000) % 4;
    return (quarter < 2 ? 1 : -1) *
           call(quarter % 2 == 0 ? Function::Sin : Function::Cos, angle - term);
  }
  return {};
}

Sym of_numbers(Function function, std::span<const Sym> operands, std::uint32_t tag) {
  Algebra& algebra = operands[0].algebra();
  const Rational& first = operands[0]->number;
  if (function == Function::Abs) return algebra.number(first.abs());
  if (function == Function::Min || function == Function::Max)
    return operands[(first < operands[1]->number) == (function == Function::Min) ? 0 : 1];
  if (const auto root = function == Function::Sqrt ? first.root() : std::nullopt)
    return algebra.number(*root);
  std::vector<double> values;
  for (const Sym operand : operands) values.push_back(operand->number.to_double());
  const double value = compute(function, values, curve_of(algebra, function, tag));
  const bool exact =
      switches(function) || ((first == 0 || first == 1) && (value == 0 || value == 1));
  return std::isfinite(value) && (exact || (algebra.decimal && function != Function::Sqrt))
             ? algebra.number(Rational::of(value))
             : Sym();
}

Sym simpler_power(Sym base, Sym exponent) {
  const auto parts =
      exponent.is(Shape::Number) ? exponent->number.small(limits::exponent) : std::nullopt;
  if (!parts || parts->second > 2) return {};
  return pow(parts->second == 1 ? base : call(Function::Sqrt, base),
             static_cast<int>(parts->first));
}

struct Estimate {
  double value;
  double scale;  ///< What the value would be if no terms cancelled.
};

Estimate estimate(Sym e, const std::function<double(Sym)>& value,
                  std::unordered_map<Sym, Estimate, Hash>& done) {
  if (const auto found = done.find(e); found != done.end()) return found->second;
  Estimate result{e->number.to_double(), 0};
  if (e.is(Shape::Sum)) {
    result.value = 0;
    for (const Sym term : e.terms()) {
      const Estimate next = estimate(term, value, done);
      result = {result.value + next.value, result.scale + next.scale};
    }
    return done[e] = result;
  }
  if (e.is(Shape::Product)) {
    result.scale = std::abs(result.value);
    for (const auto [base, power] : e.factors()) {
      const Estimate next = estimate(base, value, done);
      result.value *= std::pow(next.value, power);
      result.scale *= std::pow(power > 0 ? next.scale : std::abs(next.value), power);
    }
    return done[e] = result;
  }
  if (e.is(Shape::Symbol) || (e.is(Shape::Call) && e->function >= Function::Area)) {
    result.value = value(e);
  } else if (e.is(Shape::Call)) {
    std::vector<double> values;
    for (const Sym operand : e->operands) values.push_back(estimate(operand, value, done).value);
    result.value = compute(e->function, values, curve_of(e.algebra(), e->function, e->tag));
  }
  return done[e] = {result.value, std::abs(result.value)};
}

double own_value(Sym leaf) {
  return leaf.is(Shape::Symbol) ? leaf.symbol().value.value_or(not_a_number) : not_a_number;
}

}  // namespace

std::uint32_t Algebra::surface_tag(Waveform surface) {
  const auto place =
      std::ranges::find_if(waveforms,
                           [&](const Waveform& each) {
                             return each.curve == surface.curve && each.orders == surface.orders;
                           }) -
      waveforms.begin();
  if (place == std::ssize(waveforms)) waveforms.push_back(std::move(surface));
  return static_cast<std::uint32_t>(place);
}

std::string_view name_of(Function function) { return entry(function).name; }

Sym operate(Op op, std::vector<Sym> x) {
  switch (op) {
    case Op::Neg: return -x[0];
    case Op::Add: return x[0] + x[1];
    case Op::Sub: return x[0] - x[1];
    case Op::Mul: return x[0] * x[1];
    case Op::Div: return x[0] / x[1];
    default: break;
  }
  Algebra& algebra = x[0].algebra();
  if (const Elementary* const row = find_elementary(op); row != nullptr && !row->name.empty())
    return algebra.call(static_cast<Function>(op), std::move(x));
  const auto* const found = std::ranges::find(table, op, &Entry::op);
  if (found == table.end())
    throw std::logic_error("a law that is only for the solver was to be printed");
  return algebra.call(found->function, std::move(x));
}

bool switches(Function function) {
  return (function >= Function::Abs && function <= Function::Round) ||
         (function >= Function::Min && function <= Function::Slope);
}

Sym simpler_call(Function function, std::span<const Sym> operands, std::uint32_t tag) {
  if (function >= Function::Series) return {};
  const Sym first = operands[0];
  const Sym zero = first.algebra().zero;
  if (function == Function::If) {
    if (first.is(Shape::Number)) return operands[first.is(0) ? 2 : 1];
    return operands[1] == operands[2] ? operands[1] : Sym();
  }
  if (function == Function::Rate) return first.has(changing) ? Sym() : zero;
  if (function == Function::Delayed)
    return operands[1].is(0) || !first.has(changing) ? first : Sym();
  if (function >= Function::Area) return first.is(0) || operands.back().is(0) ? zero : Sym();
  if (const Sym power = function == Function::Power ? simpler_power(first, operands[1]) : Sym())
    return power;
  if (std::ranges::all_of(operands, [](Sym each) { return each.is(Shape::Number); })) {
    if (const Sym value = of_numbers(function, operands, tag)) return value;
  }
  if (const Parity parity = entry(function).parity; parity != Parity::None && first.negative())
    return (parity == Parity::Odd ? -1 : 1) * call(function, -first);
  if (function == Function::Sqrt && first->number == 1 && first.factors().size() == 1 &&
      first.factors()[0].power == 2)
    return call(Function::Abs, first.factors()[0].base);
  const bool circular = function == Function::Sin || function == Function::Cos;
  return circular ? without_quarter_turns(function, first) : Sym();
}

double evaluate(Sym e, const std::function<double(Sym)>& value) {
  std::unordered_map<Sym, Estimate, Hash> done;
  return estimate(e, value, done).value;
}

double evaluate(Sym e) { return evaluate(e, own_value); }

bool vanishes(Sym e, double share) {
  if (e.is(Shape::Number)) return e.is(0);
  const auto anywhere = [](Sym leaf) {
    const double value = own_value(leaf);
    return std::isnan(value) ? 0.2 + static_cast<double>(leaf->hash % 9973) / 19997 : value;
  };
  // Factor by factor, since a long product of small values would underflow.
  return std::ranges::any_of(e.factors(), [&](Factor factor) {
    std::unordered_map<Sym, Estimate, Hash> done;
    const auto [value, scale] = estimate(factor.base, anywhere, done);
    return factor.power > 0 && std::isfinite(scale) && std::abs(value) <= share * scale;
  });
}

}  // namespace galvo::symbolic
