#include "symbolic/response.hpp"

#include <algorithm>
#include <map>

#include "base/limits.hpp"
#include "symbolic/calculus.hpp"
#include "symbolic/functions.hpp"
#include "symbolic/quotient.hpp"
#include "symbolic/simplify.hpp"

namespace galvo::symbolic {
namespace {

/// A linear expression, as the operator in `s` that acts on each variable or function of time.
using Operators = std::map<Sym, Sym, Before>;

/// False if it is not linear, with constant coefficients, in the unknowns and in any `input`.
bool transform(Sym e, Sym input, Sym s, Sym gain, Operators& out) {
  for (const Sym term : expand(e, changing).terms()) {
    auto [inner, coefficient] = split(term, changing);
    const bool driven = input && mentions(inner, input);
    if (inner.is(Function::Integral) && (inner.has(variables) || driven)) {
      if (!transform(inner[0], input, s, gain * coefficient / s, out)) return false;
      continue;
    }
    if (is_filter(inner) && (inner.has(variables) || driven)) {
      if (!transform(inner[0], input, s, gain * coefficient * gain_of(inner, s), out)) return false;
      continue;
    }
    if (inner.is(Shape::Symbol)) {
      coefficient = coefficient * pow(s, inner->order / rate_order);
      inner = inner.at_order(0);
    } else if (inner.has(unknowns) || driven) {
      return false;
    }
    const auto place = out.try_emplace(inner, e.algebra().zero).first;
    place->second += gain * coefficient;
  }
  return true;
}

/// A z = B u and y = C z + D u, with a column for whatever else than z is in them.
class LinearSystem {
 public:
  LinearSystem(const Lagrangian& model, Sym output, Sym input, Sym s)
      : variables_(model.all()), zero_(model.algebra->zero) {
    const auto add = [&](Sym e, Operators& row) {
      if (transform(e, input, s, model.algebra->one, row)) return;
      throw InputError("the linearised equations still hold a term that is not linear",
                       "give the parameters values; 'galvo ac' gives the response in numbers");
    };
    for (const Sym z : variables_) add(model.equation(z), rows_.emplace_back());
    add(output, output_);
  }

  [[nodiscard]] std::vector<Sym> inputs() const {
    Operators all = output_;
    for (const Operators& row : rows_) all.insert(row.begin(), row.end());
    std::vector<Sym> found;
    for (const auto& each : all) {
      if (!each.first.has(unknowns)) found.push_back(each.first);
    }
    return found;
  }

  [[nodiscard]] Border border(Sym input) const {
    Border result{entries(output_), {}, entry(output_, input)};
    for (const Operators& row : rows_) result.column.push_back(-entry(row, input));
    return result;
  }

  /// The response to a kick on one equation.
  [[nodiscard]] Border kick(std::size_t row, Sym size) const {
    Border result{entries(output_), std::vector(rows_.size(), zero_), zero_, false};
    result.column[row] = size;
    return result;
  }

  [[nodiscard]] Quotients solve(const std::vector<Border>& borders) const {
    Matrix matrix;
    for (const Operators& row : rows_) matrix.push_back(entries(row));
    auto found = symbolic::solve(matrix, borders, limits::polynomial_terms);
    if (!found) {
      throw InputError(
          "the linearised equations do not fix the response",
          "some law has no slope at the steady state; bias it, or put a linear part beside it");
    }
    normalise(*found);
    return std::move(*found);
  }

 private:
  [[nodiscard]] Sym entry(const Operators& row, Sym variable) const {
    const auto found = row.find(variable);
    return found == row.end() ? zero_ : found->second;
  }
  [[nodiscard]] std::vector<Sym> entries(const Operators& row) const {
    std::vector<Sym> all;
    all.reserve(variables_.size());
    for (const Sym z : variables_) all.push_back(entry(row, z));
    return all;
  }

  std::vector<Sym> variables_;
  Sym zero_;
  std::vector<Operators> rows_;
  Operators output_;
};

/// A polynomial in `s`, as derivatives of `f`.
Sym applied(Sym polynomial, Sym s, Sym f) {
  if (contains(polynomial, [&](Sym each) { return each.is(Shape::Call) && holds(each, s); })) {
    throw InputError(
        "a delayed() or a line, or a laplace() that is not rational, has no differential equation",
        "'galvo transfer' gives the response in s");
  }
  std::vector<Sym> derivatives = {f};
  return map_terms(polynomial, [&](Sym term) {
    const auto [power, coefficient] = split(term, [&](Factor each) { return each.base == s; });
    const auto order = static_cast<std::size_t>(power.is(1) ? 0 : power.factors()[0].power);
    while (derivatives.size() <= order) derivatives.push_back(rate(derivatives.back()));
    return coefficient * derivatives[order];
  });
}

/// Whether an integral of a rate has dropped a starting value.
bool integrates_a_rate(Sym e) {
  return contains(e, [](Sym each) {
    return each.is(Function::Integral) &&
           std::ranges::any_of(symbols_in(each, variables), [](Sym z) { return z->order > 0; });
  });
}

}  // namespace

bool is_linear(const Lagrangian& model, Sym input) {
  Algebra& algebra = *model.algebra;
  const auto linear = [&](Sym e) {
    Operators unused;
    return transform(e, input, algebra.dummy, algebra.one, unused);
  };
  return std::ranges::all_of(model.outputs, linear) &&
         std::ranges::all_of(model.all(), [&](Sym z) { return linear(model.equation(z)); });
}

Quotients transfer_function(const Lagrangian& model, Sym output, Sym input, Sym s) {
  const LinearSystem system(model, output, input, s);
  return system.solve({system.border(input)});
}

std::pair<Sym, Sym> single_ode(const Lagrangian& model, Sym output, Sym y, Sym s) {
  Algebra& algebra = *model.algebra;
  const LinearSystem system(model, output, {}, s);
  const auto inputs = system.inputs();
  std::vector<Border> borders;
  borders.reserve(inputs.size());
  for (const Sym input : inputs) borders.push_back(system.border(input));
  // A mode that the sources cannot excite still shows in the signal if the start does.
  const auto all = model.all();
  for (std::size_t k = 0; k < all.size(); ++k)
    borders.push_back(
        system.kick(k, integrates_a_rate(model.equation(all[k])) ? pow(s, -1) : algebra.one));
  borders.push_back({std::vector(all.size(), algebra.zero), std::vector(all.size(), algebra.zero),
                     integrates_a_rate(output) ? pow(s, -1) : algebra.one, false});
  const Quotients found = system.solve(borders);

  Sym left = applied(found.denominator, s, y);
  Sym right = algebra.zero;
  for (std::size_t k = 0; k < inputs.size(); ++k)
    right += applied(found.numerators[k], s, inputs[k]);
  // A kick's own denominator may have left a number on both sides.
  const Rational first = left.terms()[0]->number;
  if (std::ranges::all_of((left + right).terms(),
                          [&](Sym term) { return (term->number / first).denominator == 1; })) {
    left = 1 / first * left;
    right = 1 / first * right;
  }
  const auto over = [&](Sym divisor) {
    const auto side = [&](Sym e) {
      return collect(map_terms(e, [&](Sym term) { return term / divisor; }), changing);
    };
    return std::pair{side(left), side(right)};
  };
  // Dividing by what one side's terms share turns R L C v'' + L v' + R v into C v'' + v'/R + v/L.
  const auto shared = [](Sym e) {
    return split(factor_out(e),
                 [](Factor each) { return !each.base.is(Shape::Sum) && !each.base.has(changing); })
        .first;
  };
  const auto size = [](const std::pair<Sym, Sym>& sides) {
    return sides.first->size + sides.second->size;
  };
  return std::min({over(shared(left)), over(shared(right))},
                  [&](const auto& a, const auto& b) { return size(a) < size(b); });
}

}  // namespace galvo::symbolic
