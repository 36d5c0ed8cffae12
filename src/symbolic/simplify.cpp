#include "symbolic/simplify.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "symbolic/rewrite.hpp"

namespace galvo::symbolic {
namespace {

using Groups = std::map<Sym, std::vector<Sym>, Before>;

Sym multiply_out(Sym a, Sym b) {
  a.algebra().spend(a.terms().size() * b.terms().size());
  std::vector<Sym> terms;
  for (const Sym first : a.terms()) {
    for (const Sym second : b.terms()) terms.push_back(first * second);
  }
  return a.algebra().sum(terms);
}

Sym expand(Sym e, Natures natures, Values& done) {
  const auto opens = [=](Factor factor) {
    return factor.power > 0 && factor.base.is(Shape::Sum) &&
           (natures == any_nature || factor.base.has(natures));
  };
  if (!e.is(Shape::Sum) && std::ranges::none_of(e->factors, opens)) return e;
  if (const auto found = done.find(e); found != done.end()) return found->second;
  const auto again = [&](Sym term) { return expand(term, natures, done); };
  if (e.is(Shape::Sum)) return done[e] = map_terms(e, again);
  std::vector<Factor> others;
  Sym result = e.algebra().one;
  for (const Factor factor : e->factors) {
    if (!opens(factor)) others.push_back(factor);
    for (int k = 0; opens(factor) && k < factor.power; ++k)
      result = multiply_out(result, again(factor.base));
  }
  // Two roots may have met, and become a sum.
  return done[e] = map_terms(
             multiply_out(result, e.algebra().product(e->number, std::move(others))), again);
}

int power_of(Sym base, Sym term) {
  const auto factors = term.factors();
  const auto found = std::ranges::find(factors, base, &Factor::base);
  return found == factors.end() ? 0 : found->power;
}

bool is_circular(Factor factor) {
  return factor.power > 0 && (factor.base.is(Function::Sin) || factor.base.is(Function::Cos));
}

/// Writes each square of `function` at `angle` as one less the square of the other function.
Sym exchange_squares(Sym e, Function function, Sym angle) {
  const Sym from = call(function, angle);
  const Sym other = call(function == Function::Sin ? Function::Cos : Function::Sin, angle);
  return map_terms(e, [&](Sym term) {
    const int squares = std::max(0, power_of(from, term) / 2);
    return expand(term / pow(from, 2 * squares) * pow(e.algebra().one - other * other, squares));
  });
}

/// `term`, which is a number or a multiple of one sine or cosine, times another such function.
Sym product_to_sum(Sym term, Sym wave) {
  using enum Function;
  if (term.is(Shape::Number)) return term * wave;
  const Sym first = term.factors()[0].base;
  const Sym sum = first[0] + wave[0];
  const Sym difference = first[0] - wave[0];
  const Rational half = term->number / 2;
  if (first->function == wave->function)
    return half * (call(Cos, difference) + (wave.is(Cos) ? 1 : -1) * call(Cos, sum));
  return half * (call(Sin, sum) + (wave.is(Cos) ? 1 : -1) * call(Sin, difference));
}

/// The Fourier form, which is zero only if it looks it.
Sym to_sums(Sym e) {
  return map_terms(e, [](Sym term) {
    Sym result = term.algebra().number(term->number);
    for (const Factor factor : term.factors()) {
      for (int k = 0; k < factor.power; ++k)
        result = map_terms(result, [&](Sym each) { return product_to_sum(each, factor.base); });
    }
    return result;
  });
}

/// The shortest form of a polynomial in sines and cosines.
Sym reduce_group(Sym e) {
  int degree = 0;
  std::vector<Sym> squared;
  for (const Sym term : e.terms()) {
    int own = 0;
    for (const auto [base, power] : term.factors()) {
      own += power;
      if (power > 1 && std::ranges::count(squared, base[0]) == 0) squared.push_back(base[0]);
    }
    degree = std::max(degree, own);
  }
  if (degree < 2) return e;
  Sym best = e;
  for (const Sym angle : squared) {
    best = shortest({best, exchange_squares(best, Function::Cos, angle),
                     exchange_squares(best, Function::Sin, angle)});
  }
  constexpr int highest = 8;  // a product of n waves is a sum of up to 2^(n - 1)
  // A double angle that saves no term would only hide a factor that might cancel.
  const Sym sums = degree > highest ? best : to_sums(best);
  return sums.terms().size() < best.terms().size() ? shortest({best, sums}) : best;
}

/// Merges the terms that have the same chosen factors. `open` prepares a sum of their coefficients.
Sym group(Sym e, const std::function<bool(Factor)>& chosen, const std::function<Sym(Sym)>& open) {
  Groups groups;
  for (const Sym term : e.terms()) {
    const auto [key, coefficient] = split(term, chosen);
    groups[key].push_back(coefficient);
  }
  Algebra& algebra = e.algebra();
  std::vector<Sym> terms;
  for (const auto& [key, coefficients] : groups) {
    Sym sum = algebra.sum(coefficients);
    if (coefficients.size() > 1) sum = open(sum);
    // The half of an energy stays in front of the bracket.
    const bool halves = std::ranges::all_of(sum.terms(), [](Sym term) {
      const auto parts = term->number.small(1000);
      return parts && parts->second % 2 == 0;
    });
    const Rational scale = halves && !algebra.decimal ? 2 : 1;
    terms.push_back(algebra.product(1 / scale, {{key}, {factor_out(scale * sum)}}));
  }
  return algebra.sum(terms);
}

}  // namespace

Sym expand(Sym e, Natures natures) {
  Values done;
  return expand(e, natures, done);
}

Sym factor_out(Sym e) {
  if (!e.is(Shape::Sum)) return e;
  std::vector<Factor> shared;
  for (auto [base, power] : e[0].factors()) {
    for (const Sym term : e.terms()) {
      const int next = power_of(base, term);
      if (next * power <= 0) power = 0;
      if (std::abs(next) < std::abs(power)) power = next;
      if (power == 0) break;
    }
    if (power != 0) shared.push_back({base, power});
  }
  long divisor = 0;
  for (const Sym term : e.terms()) {
    const auto parts = term->number.small(1000);
    divisor =
        std::gcd(divisor, parts && parts->second == 1 && !e.algebra().decimal ? parts->first : 1);
  }
  if (shared.empty()) return e;
  const Sym common = e.algebra().product(divisor, std::move(shared));
  return common * map_terms(e, [&](Sym term) { return term / common; });
}

Sym collect(Sym e, Natures natures) {
  return group(
      e, [=](Factor each) { return each.base.has(natures); }, [](Sym sum) { return expand(sum); });
}

Sym nest(Sym e) {
  if (const Sym product = factor_out(e); product != e || !e.is(Shape::Sum))
    return product.is(Shape::Product) && product != e ? rebuild(product, nest) : product;
  std::map<Sym, std::size_t, Before> savings;
  for (const Sym term : e.terms()) {
    for (const auto [base, power] : term.factors()) {
      if (power < 0) continue;
      if (const auto [place, added] = savings.emplace(base, 0); !added) place->second += base->size;
    }
  }
  const auto best =
      std::ranges::max_element(savings, {}, [](const auto& each) { return each.second; });
  if (best == savings.end() || best->second == 0) return e;
  std::vector<Sym> with;
  std::vector<Sym> without;
  for (const Sym term : e.terms())
    (power_of(best->first, term) > 0 ? with : without).push_back(term);
  const Sym first = nest(e.algebra().sum(with));
  return first + nest(e.algebra().sum(without));
}

Sym reduce_angles(Sym e) {
  Groups groups;
  std::vector<Sym> terms;
  for (const Sym term : e.terms()) {
    const auto [waves, rest] = split(term, is_circular);
    // The coefficient goes with the waves, since it may be what tells two terms apart.
    const Rational& number = rest->number;
    groups[number.pow(-1) * rest].push_back(number * waves);
  }
  Values reduced;
  for (const auto& [key, waves] : groups) {
    const Sym sum = e.algebra().sum(waves);
    auto [place, added] = reduced.emplace(sum, Sym());
    if (added) place->second = reduce_group(sum);
    for (const Sym wave : place->second.terms()) terms.push_back(key * wave);
  }
  return e.algebra().sum(terms);
}

Sym tidy(Sym e) {
  const Sym flat = collect(reduce_angles(expand(e, changing)), changing);
  const auto is_rate = [](Factor each) {
    return each.base.is(Shape::Symbol) && each.base->order > 0;
  };
  const auto moves = [&](Sym term) { return std::ranges::any_of(term.factors(), is_rate); };
  const Sym still =
      map_terms(flat, [&](Sym term) { return moves(term) ? e.algebra().zero : term; });
  return still + group(flat - still, is_rate, [](Sym sum) { return sum; });
}

Sym shortest(std::initializer_list<Sym> forms) {
  return std::ranges::min(forms, {}, [](Sym form) { return form.is(0) ? 0 : form->size; });
}

Sym neat(Sym e) {
  constexpr std::size_t effort = 2'000'000;
  return shortest({e, e.algebra().attempt(effort, [&] { return tidy(e); }).value_or(e)});
}

std::pair<Sym, Sym> separate(Sym e) {
  const Sym zero = e.algebra().zero;
  const Sym moving = map_terms(e, [&](Sym term) { return term.has(unknowns) ? term : zero; });
  return {moving, e - moving};
}

}  // namespace galvo::symbolic
