#include "convert/code/formula_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "expr/functions.hpp"
#include "expr/rewrite.hpp"

namespace galvo::conversion::code {
namespace {

/// Whether two comparisons read one variable, as those of a window do. OpenModelica watches `a and
/// b` as a whole, so a step could pass through the window unseen. Of a product it watches each.
bool share_variable(Expr a, Expr b) {
  const auto compares = [](Expr e) { return e.op() == Op::Step || e.op() == Op::Positive; };
  if (!compares(a) || !compares(b)) return false;
  const auto others = symbols_of(b, uses(Kind::Unknown, Kind::Time));
  return std::ranges::any_of(symbols_of(a, uses(Kind::Unknown, Kind::Time)),
                             [&](Expr each) { return std::ranges::count(others, each) > 0; });
}

}  // namespace

std::size_t written_size(Expr e, std::size_t most) {
  std::size_t size = arity(e.op()) > 0 ? 1 : 0;
  for (int k = 0; k < arity(e.op()) && size < most; ++k) size += written_size(e[k], most - size);
  return size;
}

FormulaText::Text FormulaText::number(Expr e) const {
  std::string name = e.is_constant() ? std::string() : name_(e);
  if (name.empty() || (is_boolean_ && is_boolean_(e))) return operation(e);
  return {std::move(name)};
}

/// The binder writes `not a` as 1 - a, `a and b` as a b, and `a or b` as a + b - a b.
bool FormulaText::is_test(Expr e) const {
  switch (e.op()) {
    case Op::Step:
    case Op::Positive:
    case Op::Negative: return true;
    case Op::Mul: return is_test(e[0]) && is_test(e[1]) && (is_c() || !share_variable(e[0], e[1]));
    case Op::Sub:
      return is_test(e[1]) && (e[0].is(1) || (e[0].op() == Op::Add && e[1] == e[0][0] * e[0][1]));
    default: return is_boolean_ && is_boolean_(e);
  }
}

FormulaText::Text FormulaText::comparison(Expr excess, std::string_view relation) const {
  const bool has_sides = excess.op() == Op::Sub && name_(excess).empty();
  if (has_sides && excess[1].is(0.5) && is_test(excess[0]) && relation == ">")
    return test(excess[0]);
  const Expr right = has_sides ? excess[1] : excess.pool().constant(0);
  return {fmt::format("{} {} {}", number(has_sides ? excess[0] : excess).within(Sum), relation,
                      number(right).within(Sum)),
          Relation};
}

FormulaText::Text FormulaText::test(Expr e) const {
  if (is_boolean_ && is_boolean_(e)) return {name_(e)};
  if (e.is_constant() && !is_c()) return {e.is(0) ? "false" : "true"};
  if (!is_test(e) || !name_(e).empty()) return {number(e).within(Sum) + " > 0.5", Relation};
  const auto joined = [&](Expr pair, std::string_view word) {
    return Text{fmt::format("{} {} {}", test(pair[0]).within(Relation), word,
                            test(pair[1]).within(Relation)),
                Logic};
  };
  switch (e.op()) {
    case Op::Step: return comparison(e[0], ">=");
    case Op::Positive: return comparison(e[0], ">");
    case Op::Negative: {
      const Text below = comparison(e[0], "<");
      return is_c() ? below : Text{"noEvent(" + below.text + ")"};
    }
    case Op::Mul: return joined(e, is_c() ? "&&" : "and");
    default: break;
  }
  if (!e[0].is(1)) return joined(e[0], is_c() ? "||" : "or");
  return {(is_c() ? "!" : "not ") + test(e[1]).within(Atom), Relation};
}

FormulaText::Text FormulaText::choice(const Text& condition, const Text& yes,
                                      const Text& no) const {
  if (is_c())
    return {fmt::format("{} ? {} : {}", condition.text, yes.within(Sum), no.text), Choice};
  return {fmt::format("if {} then {} else{}{}", condition.text, yes.within(Sum),
                      no.rank == Choice ? "" : " ", no.text),
          Choice};
}

FormulaText::Text FormulaText::call(std::string_view function,
                                    std::initializer_list<Expr> arguments) const {
  std::string list;
  for (const Expr each : arguments) list += (list.empty() ? "" : ", ") + number(each).text;
  return {fmt::format("{}({})", function, list)};
}

/// A minus sign may only begin a sum in Modelica, so whatever begins with one has the rank of a
/// sum.
FormulaText::Text FormulaText::arithmetic(Expr e) const {
  const Text a = number(e[0]);
  if (e.op() == Op::Neg) return {"-" + a.within(Product), Sum};
  const Text b = number(e[1]);
  const bool negative = b.text.starts_with('-') && b.rank == Sum;
  switch (e.op()) {
    case Op::Add:
      if (negative) return {a.within(Sum) + " - " + b.text.substr(1), Sum};
      return {a.within(Sum) + " + " + b.within(Sum), Sum};
    case Op::Sub:
      if (negative && e[1].is_constant()) return {a.within(Sum) + " + " + b.text.substr(1), Sum};
      return {a.within(Sum) + " - " + b.within(Product), Sum};
    case Op::Mul:
      if (e[0].is_constant() && a.rank == Sum) return {a.text + " * " + b.within(Product), Sum};
      return {a.within(Product) + " * " + b.within(Product), Product};
    case Op::Div: return {a.within(Product) + " / " + b.within(Power), Product};
    default: break;
  }
  if (is_c()) return {fmt::format("pow({}, {})", a.text, b.text)};
  return {a.within(Atom) + "^" + b.within(Atom), Power};
}

FormulaText::Text FormulaText::operation(Expr e) const {
  if (e.is_constant()) return {number_text(e.value(), language_), e.value() < 0 ? Sum : Atom};
  const auto constant = [&](double value) { return e.pool().constant(value); };
  const bool plain_test = e.op() == Op::Symbol || e.op() == Op::Step || e.op() == Op::Positive ||
                          e.op() == Op::Negative;
  if (plain_test) return choice(test(e), number(constant(1)), number(constant(0)));
  switch (e.op()) {
    case Op::Sqrt: return call("sqrt", {e[0]});
    case Op::Abs: return call(is_c() ? "fabs" : "abs", {e[0]});
    case Op::Min: return call(is_c() ? "fmin" : "min", {e[0], e[1]});
    case Op::Max: return call(is_c() ? "fmax" : "max", {e[0], e[1]});
    case Op::Atan2: return call("atan2", {e[0], e[1]});
    case Op::Floor: return call("floor", {e[0]});
    case Op::Ceil: return call("ceil", {e[0]});
    case Op::Der: return call("der", {e[0]});
    case Op::ExpRamp: return call(is_c() ? "exp_ramp" : "expRamp", {e[0]});
    case Op::ExpRampSlope: return call("exp", {apply(Op::Min, e[0], constant(0))});
    case Op::Select: return choice(test(e[0]), number(e[1]), number(e[2]));
    case Op::Round:
      if (is_c()) return call("round", {e[0]});
      return number(
          select(apply(Op::Step, e[0]), apply(Op::Floor, e[0] + 0.5), apply(Op::Ceil, e[0] - 0.5)));
    case Op::OddPow: {
      const Expr size = apply(Op::Pow, apply(Op::Abs, e[0]), e[1]);
      return number(select(apply(Op::Negative, e[0]), -size, size));
    }
    default: break;
  }
  const Elementary* const function = find_elementary(e.op());
  return function == nullptr ? arithmetic(e) : call(function->name, {e[0]});
}

}  // namespace galvo::conversion::code
