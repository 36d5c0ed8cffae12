// Functions, waveforms and tables.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numbers>

#include "expr/binder.hpp"
#include "expr/functions.hpp"
#include "expr/ramp.hpp"
#include "expr/surface.hpp"
#include "expr/value_trace.hpp"

namespace galvo {
namespace {

constexpr std::size_t many = std::numeric_limits<std::size_t>::max();

struct Function {
  std::string_view name;
  std::string_view arguments = "x";
  std::size_t least = 1;
  std::size_t most = 1;
  Op op = Op::Constant;    ///< Set where one operation is all there is to it.
  bool gives_way = false;  ///< Whether a table may have its name.
};

constexpr Function pure(std::string_view name, Op op) { return {name, "x", 1, 1, op}; }

/// Those that are not in the table of elementary functions.
constexpr std::array other_functions = {
    pure("ln", Op::Log),
    pure("log10", Op::Log),
    Function{"atan2", "y, x", 2, 2, Op::Atan2},
    Function{"min", "a, b, ...", 2, 1000, Op::Min},
    Function{"max", "a, b, ...", 2, 1000, Op::Max},
    pure("floor", Op::Floor),
    pure("ceil", Op::Ceil),
    pure("round", Op::Round),
    Function{"mod", "x, y", 2, 2, Op::Constant, true},
    Function{"delayed", "x, time[, before]", 2, 3, Op::Constant, true},
    Function{"laplace", "x, H", 2, 2, Op::Constant, true},
    Function{"previous", "NAME", 1, 1, Op::Constant, true},
    Function{"sqrt"},
    Function{"abs"},
    Function{"sign"},
    Function{"step", "t - t0"},
    Function{"der"},
    Function{"integral"},
    Function{"if", "condition, then, else", 3, 3},
    Function{"pulse", "low, high, delay, rise, fall, width[, period]", 6, 7},
    Function{"pow", "x, y", 2, 2},
    Function{"cycle", "t, t1, y1, t2, y2, ..., period", 4, many},
    Function{"pwl", "t, t1, y1, t2, y2, ...", 3, many}};

const std::vector<Function>& all_functions() {
  static const std::vector<Function> all = [] {
    std::vector<Function> list;
    for (const Elementary& each : elementary_functions()) {
      if (!each.name.empty()) list.push_back(pure(each.name, each.op));
    }
    list.insert(list.end(), other_functions.begin(), other_functions.end());
    return list;
  }();
  return all;
}

const Function* find_function(std::string_view name) {
  const auto& functions = all_functions();
  const auto found = std::ranges::find_if(functions, [&](const Function& function) {
    return equal_ignoring_case(function.name, name);
  });
  return found == functions.end() ? nullptr : &*found;
}

void check_count(const Syntax& call, const Function& function) {
  const std::size_t count = call.operands.size();
  if (count >= function.least && count <= function.most &&
      (function.most != many || count % 2 == function.least % 2)) {
    return;
  }
  throw ParseError{
      call.span(),
      fmt::format("{}() cannot take {} argument{}", call.word, count, count == 1 ? "" : "s"),
      fmt::format("write {}({}), with a point in each decimal", call.word, function.arguments)};
}

/// Every `stride`-th argument from `first` up to `end`.
std::vector<const Syntax*> arguments(const Syntax& call, std::size_t first, std::size_t end = many,
                                     std::size_t stride = 1) {
  std::vector<const Syntax*> chosen;
  for (std::size_t k = first; k < std::min(end, call.operands.size()); k += stride) {
    chosen.push_back(&call.operands[k]);
  }
  return chosen;
}

double fixed(Expr value, const Syntax& syntax) {
  if (value.is_constant() && std::isfinite(value.value())) return value.value();
  throw ParseError{syntax.span(), "the corners of a waveform must be finite constants",
                   "for a varying width, compare a signal with a ramp"};
}

bool is_never_negative(Expr e) {
  switch (e.op()) {
    case Op::Constant: return e.value() >= 0;
    case Op::Symbol: return e.is(Kind::Time);
    case Op::Abs:
    case Op::Exp:
    case Op::Sqrt:
    case Op::Cosh: return true;
    case Op::Pow:
      return (e[1].is_constant() && std::fmod(e[1].value(), 2) == 0) || is_never_negative(e[0]);
    case Op::Max: return is_never_negative(e[0]) || is_never_negative(e[1]);
    case Op::Add:
    case Op::Mul:
    case Op::Div:
    case Op::Min: return is_never_negative(e[0]) && is_never_negative(e[1]);
    default: return false;
  }
}

/// A waveform of bare numbers stands for a value in SI, not for a pure number.
Typed as_waveform(Typed levels, Expr value) {
  levels.value = value;
  if (levels.basis == Basis::Number) levels.basis = Basis::Unknown;
  return levels;
}

}  // namespace

bool is_function(std::string_view name) {
  const Function* const function = find_function(name);
  return (function != nullptr && !function->gives_way) || is_reserved_signal(name);
}

Typed Binder::call(const Syntax& syntax, const Place& hint) {
  const Function* const function = find_function(syntax.word);
  if (function == nullptr || (function->gives_way && names_.is_table(syntax.word)))
    return table(syntax);
  check_count(syntax, *function);
  const auto name = function->name;
  const Syntax& first = syntax.operands.front();
  if (name == "pulse") return pulse(syntax, hint);
  if (name == "pwl" || name == "cycle") return pwl(syntax, hint);
  if (name == "pow") return spice_power(syntax);
  if (name == "der" || name == "integral") return calculus_call(syntax, hint);
  if (name == "step") {
    if (first.form == Syntax::Form::Number && !first.unit.readings.empty()) {
      report_.warning(
          syntax.span(), quote(syntax.source.text) + " is always 1",
          fmt::format("for a step at that time, write step(t - {})", first.source.text));
    }
    return {.value = apply(Op::Step, term(first, {}).value), .is_condition = true};
  }
  if (name == "sqrt") {
    return power(syntax, term(first, hint ? hint->pow(2) : hint), pool_.constant(0.5));
  }
  if (is_rounding(function->op)) return rounding(syntax, function->op);
  if (name == "mod") return modulo(syntax, hint);
  if (name == "delayed") return delayed(syntax, hint);
  if (name == "laplace") return laplace(syntax);
  if (name == "previous") return names_.previous(syntax);
  if (name == "sign") {
    const Expr x = term(first, {}).value;
    return {apply(Op::Positive, x) + apply(Op::Step, x) - 1};
  }
  if (name == "abs") {
    Typed x = term(first, hint);
    x.value = apply(Op::Abs, x.value);
    return x;
  }
  if (arity(function->op) == 1) {
    const Expr value = apply(function->op, bind(first, si::one).value);
    if (name == "sin" || name == "cos") check_phase(first);
    return {name == "log10" ? value / apply(Op::Log, literal(10)) : value};
  }

  std::vector<Expr> values;
  if (name == "if") {
    const Expr test = term(first, {}).truth();
    Typed result = alike(arguments(syntax, 1), hint, values);
    result.value = select(test, values[0], values[1]);
    return result;
  }
  Typed result = alike(arguments(syntax, 0), name == "atan2" ? Place() : hint, values);
  result.value = values.front();
  for (std::size_t k = 1; k < values.size(); ++k) {
    result.value = apply(function->op, result.value, values[k]);
  }
  return name == "atan2" ? Typed{result.value} : result;
}

/// A radian has no dimension, so only this can notice that a frequency lacks its 2 pi.
void Binder::check_phase(const Syntax& angle) {
  if (angle.form != Syntax::Form::Operator) return;
  for (const Syntax& each : angle.operands) {
    if (angle.word == "+" || angle.word == "-") check_phase(each);
    const Syntax& other =
        &each == angle.operands.data() ? angle.operands.back() : angle.operands[0];
    if (angle.word != "*" || other.form != Syntax::Form::Name || other.word != "t") continue;
    if (const auto unit = names_.unit_of(each); unit && to_lower(unit->spelling).ends_with("hz")) {
      report_.warning(each.span(), quote(each.source.text) + " counts as radians a second here",
                      fmt::format("for cycles, write 2*pi * {}", angle.source.text));
    }
  }
}

/// Unlike `^`, it has a value for every base. A negative one keeps its sign only in a whole power.
Typed Binder::spice_power(const Syntax& syntax) {
  Typed base = term(syntax.operands.front(), {});
  const Expr exponent = bind(syntax.operands.back(), si::one).value;
  const Expr number = names_.folded(exponent);
  const double odd = number.is_constant() ? std::abs(std::fmod(number.value(), 2)) : 0.5;
  if (odd == 0 || is_never_negative(names_.folded(base.value)))
    return power(syntax, base, exponent);
  report_.warning(
      syntax.span(),
      fmt::format("the dialects of SPICE differ on a power of a negative number, as this "
                  "{}; galvo {}",
                  names_.folded(base.value).is_constant() ? "is" : "may be",
                  odd == 1 ? "keeps the sign, as LTspice does"
                           : "drops the sign, as ngspice and PSpice do"),
      "to say which you mean, raise abs(x), and multiply by sign(x) to keep the sign");
  if (odd != 1) base.value = apply(Op::Abs, base.value);
  return power(syntax, base, exponent);
}

Typed Binder::calculus_call(const Syntax& syntax, const Place& hint) {
  const bool rate = equal_ignoring_case(syntax.word, "der");
  const Dimension change = rate ? si::hertz : si::second;
  ++names_.calculus_depth;
  const Typed inner = term(syntax.operands.front(), hint ? *hint / change : hint);
  --names_.calculus_depth;
  return {rate ? apply(Op::Der, inner.value) : apply(Op::Integral, inner.value, pool_.constant(0)),
          inner.dimension * change, inner.basis == Basis::Number ? Basis::Unknown : inner.basis};
}

Expr Binder::on_curve(std::uint32_t curve, Expr argument) {
  if (!argument.is_constant()) return apply(Op::Curve, pool_.constant(curve), argument);
  const double x = argument.value();
  return pool_.constant(std::isfinite(x) ? curves_[curve].value(curves_[curve].piece_at(x), x) : x);
}

Typed Binder::pulse(const Syntax& syntax, const Place& hint) {
  std::vector<Expr> levels;
  const Typed result = alike(arguments(syntax, 0, 2), hint, levels);
  std::vector<double> times;
  std::vector<Expr> written = {pool_.constant(0), pool_.constant(1)};
  for (const Syntax* argument : arguments(syntax, 2)) {
    written.push_back(bind(*argument, si::second).value);
    times.push_back(fixed(names_.folded(written.back()), *argument));
    if (times.size() > 1 && times.back() < 0) {
      throw ParseError{argument->span(),
                       "a pulse's rise, fall, width and period cannot be negative",
                       "write pulse(low, high, delay, rise, fall, width[, period])"};
    }
  }
  Curve shape{.x = {times[0]}, .y = {0, 1, 1, 0}};
  for (const double span : {times[1], times[3], times[2]})
    shape.x.push_back(traced(Op::Add, shape.x.back(), span));
  if (times.size() == 5) {
    shape.period = times[4];
    if (times[1] + times[2] + times[3] > shape.period * (1 + 1e-12) || shape.period == 0) {
      throw ParseError{syntax.operands.back().span(),
                       "a pulse's period is shorter than its rise, width and fall together",
                       "write pulse(low, high, delay, rise, fall, width[, period])"};
    }
    for (auto& corner : shape.x) corner = std::min(corner, DoubleDouble(times[0]) + shape.period);
  }
  const auto id = static_cast<std::uint32_t>(curves_.size());
  curves_.push_back(std::move(shape));
  names_.note_waveform(id, "pulse", written);
  const Expr height = on_curve(id, pool_.symbol(Kind::Time));
  return as_waveform(result, levels[0] * (1 - height) + levels[1] * height);
}

Typed Binder::pwl(const Syntax& syntax, const Place& hint) {
  auto places = arguments(syntax, 1, many, 2);
  places.insert(places.begin(), syntax.operands.data());
  const auto heights = arguments(syntax, 2, many, 2);
  std::vector<Expr> x;
  std::vector<Expr> y;
  alike(places, {}, x);
  const Typed result = alike(heights, hint, y);
  Curve curve;
  std::vector<Expr> written;
  for (std::size_t k = 0; k < y.size(); ++k) {
    written.insert(written.end(), {x[k + 1], y[k]});
    const DoubleDouble place = fixed(names_.folded(x[k + 1]), *places[k + 1]);
    if (k > 0 && place < curve.x.back()) {
      throw ParseError{places[k + 1]->span(), "the points of pwl() go backwards here",
                       "write pwl(t, t1, y1, t2, y2, ...) with t1, t2, ... in rising order"};
    }
    curve.x.push_back(place);
    curve.y.push_back(fixed(names_.folded(y[k]), *heights[k]));
  }
  const bool repeats = places.size() > heights.size() + 1;
  if (repeats) {
    written.push_back(x.back());
    const double period = fixed(names_.folded(x.back()), *places.back());
    if (period <= 0)
      throw ParseError{places.back()->span(), "the period must be above zero",
                       "for no period, use pwl()"};
    curve.repeat(period);
    // A waveform in time has a beginning, but an angle or a position has none.
    const auto ramp = as_ramp(names_.folded(x.front()));
    const bool whole_turn = std::abs(period - 2 * std::numbers::pi) < 1e-9;
    curve.repeats_backwards = !ramp || ramp->slope <= 0 || whole_turn;
  }
  const auto id = static_cast<std::uint32_t>(curves_.size());
  curves_.push_back(std::move(curve));
  names_.note_waveform(id, repeats ? "cycle" : "pwl", written);
  return as_waveform(result, on_curve(id, x.front()));
}

Expr Binder::table_argument(const Syntax& call, const TableFunction& table, std::size_t k) {
  const Syntax& operand = call.operands[k];
  const Place& needed = k == 0 ? table.argument : table.second_argument;
  const Typed argument = bind(operand, needed);
  if (needed && argument.firm() && argument.dimension != *needed) {
    throw ParseError{operand.span(),
                     fmt::format("{} is {}, but the {} column of table {} is {}",
                                 quote(operand.source.text), describe(argument.dimension),
                                 k == 0 ? "first" : "second", quote(call.word), describe(*needed)),
                     "check the units in the table's header, and the order of its columns"};
  }
  if (table.celsius.at(k) && (!argument.firm() || argument.level == Level::Difference)) {
    throw ParseError{operand.span(),
                     fmt::format("table {} is in °C, so it needs an absolute temperature here",
                                 quote(call.word)),
                     "write one such as temperature(NODE) or 25 degC; head a column of "
                     "differences with [K]"};
  }
  return argument.value;
}

Typed Binder::table(const Syntax& syntax) {
  Suggestion suggestion(syntax.word);
  for (const auto& function : all_functions()) suggestion.consider(function.name);
  const TableFunction found = names_.table(syntax, suggestion);
  check_count(syntax,
              {syntax.word, found.arguments == 1 ? "t" : "x, y", found.arguments, found.arguments});
  std::array at = {pool_.constant(0), pool_.constant(0)};
  for (std::size_t k = 0; k < found.arguments; ++k) at.at(k) = table_argument(syntax, found, k);
  names_.note_waveform(found.curve, syntax.word, {});
  Typed result{.dimension = found.result.value_or(si::one),
               .basis = found.result ? Basis::Written : Basis::Unknown,
               .level = found.celsius.back() ? Level::Absolute : Level::Unknown,
               .celsius = found.celsius.back()};
  const Surface* const surface = curves_[found.curve].surface.get();
  if (surface == nullptr) {
    result.value = on_curve(found.curve, at[0]);
    return result;
  }
  for (std::size_t k = 0; found.level_outside && k < found.arguments; ++k) {
    at.at(k) = apply(Op::Min, apply(Op::Max, at.at(k), pool_.constant(surface->axis(k).front())),
                     pool_.constant(surface->axis(k).back()));
  }
  result.value =
      at[0].is_constant() && at[1].is_constant()
          ? pool_.constant(surface->value({}, at[0].value(), at[1].value()))
          : apply(Op::Surface, pool_.constant(1.0 * found.curve * SurfaceCode::per_curve), at[0],
                  at[1]);
  return result;
}

}  // namespace galvo
