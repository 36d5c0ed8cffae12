#include "symbolic/quotient.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "symbolic/functions.hpp"
#include "symbolic/rewrite.hpp"
#include "symbolic/simplify.hpp"

namespace galvo::symbolic {
namespace {

/// The power of `parameter` that prevails in a polynomial, and its coefficient.
std::pair<int, Sym> prevailing(Sym polynomial, Sym parameter, bool highest) {
  std::map<int, std::vector<Sym>> by_power;
  for (const Sym term : polynomial.terms()) {
    const auto [power, rest] = split(term, [&](Factor each) { return each.base == parameter; });
    by_power[(highest ? -1 : 1) * (power.is(1) ? 0 : power.factors()[0].power)].push_back(rest);
  }
  for (const auto& [power, terms] : by_power) {
    const Sym coefficient = reduce_angles(polynomial.algebra().sum(terms));
    if (!coefficient.is(0)) return {power, coefficient};
  }
  return {0, polynomial.algebra().zero};
}

/// How deep its sums of variables are nested.
int depth(Sym e) {
  int most = 0;
  for (const Sym term : e.terms()) {
    for (const Factor each : term->factors) most = std::max(most, depth(each.base));
  }
  return most + (e.is(Shape::Sum) && e.has(changing) ? 1 : 0);
}

/// Collected by its variables, or nested if that saves enough to be worth the brackets.
Sym arranged(Sym sum) {
  constexpr std::size_t most_to_nest = 60;
  const Sym collected = collect(sum, changing);
  if (sum.terms().size() > most_to_nest) return collected;
  const auto readable = [&](Sym form) { return depth(form) <= 2 ? form : collected; };
  const Sym nested = shortest({readable(nest(collected)), readable(nest(sum))});
  return 10 * nested->size < 9 * collected->size ? nested : collected;
}

}  // namespace

Sym compact(Sym polynomial, const std::function<Sym(Sym)>& arrange) {
  const auto each_factor = [&](Sym product) {
    return product.is(Shape::Sum) ? arrange(product) : rebuild(product, [&](Sym base) {
      return base.is(Shape::Sum) ? arrange(base) : base;
    });
  };
  const Sym plain = each_factor(factor_out(polynomial));
  const bool whole = std::ranges::all_of(polynomial.terms(),
                                         [](Sym term) { return term->number.denominator == 1; });
  return polynomial.algebra().decimal || !whole
             ? plain
             : shortest({plain, each_factor(factored(polynomial))});
}

void normalise(Quotients& quotients) {
  const auto unwieldy = [](Sym e) {
    return std::ranges::any_of(e.terms(), [](Sym term) { return !term->number.small(200); });
  };
  if (!quotients.denominator.algebra().decimal && !unwieldy(quotients.denominator) &&
      std::ranges::none_of(quotients.numerators, unwieldy))
    return;
  const Rational scale = 1 / quotients.denominator.terms()[0]->number;
  quotients.denominator = scale * quotients.denominator;
  for (Sym& each : quotients.numerators) each = scale * each;
}

Sym cancel(Sym e) {
  Quotients parts = over_one_denominator({e});
  const Sym top = reduce_angles(expand(parts.numerators[0]));
  const Sym bottom = reduce_angles(expand(parts.denominator));
  if (top != parts.numerators[0] || bottom != parts.denominator)
    parts = over_one_denominator({top / bottom});
  normalise(parts);
  return compact(parts.numerators[0], arranged) / compact(parts.denominator, arranged);
}

Sym simplest(Sym e) {
  constexpr std::size_t effort = 400'000;
  Algebra& algebra = e.algebra();
  const auto within_effort = [&](const auto& work) {
    return algebra.attempt(effort, work).value_or(e);
  };
  const auto [bottom, top] = split(e, [](Factor each) { return each.power < 0; });
  const Sym spread = within_effort([&, over = bottom, terms = top] {
    return collect(map_terms(terms, [&](Sym term) { return term * over; }), changing);
  });
  const Sym cancelled = within_effort([&] { return cancel(e); });
  if (algebra.decimal && bottom.is(1)) return neat(e);
  const bool stacked = !bottom.is(1) && std::ranges::any_of(top.terms(), [](Sym term) {
    return std::ranges::any_of(term.factors(), [](Factor each) { return each.power < 0; });
  });
  return stacked ? shortest({spread, cancelled}) : shortest({e, cancelled, spread});
}

Tendency limit(Sym e, Sym parameter, bool to_infinity) {
  const Quotients parts = over_one_denominator({e});
  const auto calls =
      find_all(e, [&](Sym each) { return each.is(Shape::Call) && holds(each, parameter); });
  if (calls.empty()) {
    const auto [top_power, top] = prevailing(expand(parts.numerators[0]), parameter, to_infinity);
    const auto [bottom_power, bottom] =
        prevailing(expand(parts.denominator), parameter, to_infinity);
    if (top_power < bottom_power && !top.is(0)) return {{}, top};
    return {top_power > bottom_power ? e.algebra().zero : cancel(top / bottom), top};
  }
  // Otherwise only a plain substitution is safe.
  const auto smooth = [&](Sym each) {
    return !switches(each->function) && each->function != Function::Log &&
           each->function < Function::Area && each->function != Function::Power &&
           !contains(
               each,
               [&](Sym inner) {
                 return std::ranges::any_of(inner->factors, [&](Factor factor) {
                   return factor.power < 0 && holds(factor.base, parameter);
                 });
               });
  };
  if (!to_infinity && std::ranges::all_of(calls, smooth)) {
    const auto at_zero = [&](Sym each) {
      return reduce_angles(expand(substitute(each, {{parameter, e.algebra().zero}})));
    };
    const Sym top = at_zero(parts.numerators[0]);
    const Sym bottom = at_zero(parts.denominator);
    if (!bottom.is(0)) return {cancel(top / bottom), top};
    if (!top.is(0)) return {{}, top};
  }
  throw InputError("galvo cannot take this limit, because " + quote(parameter.symbol().name.code) +
                       " is inside a function",
                   "give it a very small or very large value with --set, and pass --numbers");
}

}  // namespace galvo::symbolic
