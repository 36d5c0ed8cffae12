#include "symbolic/calculus.hpp"

#include "expr/functions.hpp"
#include "symbolic/functions.hpp"
#include "symbolic/simplify.hpp"

namespace galvo::symbolic {
namespace {

using enum Function;

/// A formula from the table of elementary functions, with `x` for its one symbol.
Sym from_table(Expr e, Sym x) {
  if (e.is_constant()) return x.algebra().number(Rational::of(e.value()));
  if (e.op() == Op::Symbol) return x;
  std::vector<Sym> operands = {from_table(e[0], x)};
  if (e[1]) operands.push_back(from_table(e[1], x));
  return operate(e.op(), std::move(operands));
}

/// The slope of a function of one operand.
Sym slope(Sym e) {
  Algebra& algebra = e.algebra();
  const Sym a = e[0];
  switch (e->function) {
    case Sqrt: return Rational(1, 2) * pow(e, -1);
    // These two print shorter than the forms that are evaluated.
    case Tan: return pow(call(Cos, a), -2);
    case Tanh: return pow(call(Cosh, a), -2);
    case Abs: return call(Sign, a);
    case Wave: return algebra.call(Slope, e->operands, e->tag);
    default: break;
  }
  const Elementary* const row = find_elementary(static_cast<Op>(e->function));
  if (row == nullptr) return algebra.zero;
  Pool pool;
  return from_table(row->derivative(pool.symbol(Kind::Dummy)), a);
}

Sym of_surface(Sym e, const std::function<Sym(Sym)>& d) {
  Algebra& algebra = e.algebra();
  Sym sum = algebra.zero;
  for (std::size_t k = 0; k < e->operands.size(); ++k) {
    const Sym inner = d(e->operands[k]);
    if (inner.is(0)) continue;
    Waveform derivative = algebra.waveforms[e->tag];
    ++derivative.orders.at(k);
    sum += algebra.call(Function::Surface, e->operands, algebra.surface_tag(derivative)) * inner;
  }
  return sum;
}

Sym of_call(Sym e, const std::function<Sym(Sym)>& d) {
  const Sym a = e[0];
  const Sym b = e->operands.size() > 1 ? e[1] : a;
  Algebra& algebra = e.algebra();
  switch (e->function) {
    case Power:
      return b * call(Power, a, b - algebra.one) * d(a) +
             (d(b).is(0) ? d(b) : e * call(Log, a) * d(b));
    case Atan2: return (b * d(a) - a * d(b)) / (a * a + b * b);
    case Min: return call(If, call(Step, a - b), d(b), d(a));
    case Max: return call(If, call(Step, a - b), d(a), d(b));
    case If: return call(If, a, d(b), d(e[2]));
    case Function::Surface: return of_surface(e, d);
    case Area: return substitute(a, {{algebra.dummy, b}}) * d(b) + call(Area, d(a), b);
    default: return d(a).is(0) ? d(a) : slope(e) * d(a);
  }
}

Sym of_product(Sym e, const std::function<Sym(Sym)>& d) {
  std::vector<Sym> terms;
  for (std::size_t k = 0; k < e->factors.size(); ++k) {
    const Sym inner = d(e->factors[k].base);
    if (inner.is(0)) continue;
    std::vector<Factor> factors = e->factors;
    const int power = factors[k].power--;
    factors.push_back({inner});
    terms.push_back(e.algebra().product(e->number * power, std::move(factors)));
  }
  return e.algebra().sum(terms);
}

/// An antiderivative of one function by its own argument.
Sym primitive(Sym e) {
  const Sym a = e[0];
  const Sym one = e.algebra().one;
  switch (e->function) {
    case Sqrt: return Rational(2, 3) * a * e;
    case Sin: return -call(Cos, a);
    case Cos: return call(Sin, a);
    case Tan: return -call(Log, call(Cos, a));
    case Atan: return a * e - Rational(1, 2) * call(Log, one + a * a);
    case Sinh: return call(Cosh, a);
    case Cosh: return call(Sinh, a);
    case Tanh: return call(Log, call(Cosh, a));
    case Exp: return e;
    case Log: return a * e - a;
    case Abs: return Rational(1, 2) * a * e;
    case Sign: return call(Abs, a);
    case Step:
    case Positive: return a * e;
    default: return {};
  }
}

/// n, if `e` is a power of `x` but for its sign: x^3, x |x| or |x|^p sign(x).
Sym degree_in(Sym e, Sym x) {
  Algebra& algebra = e.algebra();
  Sym degree = algebra.zero;
  for (auto [base, power] : e.factors()) {
    Sym exponent = algebra.one;
    if (base.is(Power) || base.is(Sqrt)) {
      exponent = base.is(Sqrt) ? algebra.number({1, 2}) : base[1];
      base = base[0];
    }
    if (base.is(Sign)) exponent = algebra.zero;
    if ((base.is(Abs) || base.is(Sign) ? base[0] : base) != x || holds(exponent, x)) return {};
    degree += power * exponent;
  }
  return degree;
}

Sym antiderivative(Sym e, Sym x);

/// Of a product whose factors all hold `x`.
Sym plain_antiderivative(Sym e, Sym x) {
  const Sym one = e.algebra().one;
  if (const Sym degree = degree_in(e, x))
    return evaluate(degree) > -1 ? e * x / (degree + one) : Sym();
  if (e.factors().size() == 1) {
    const auto [base, power] = e.factors()[0];
    const Sym inner = base.is(Shape::Call) ? base[0] : base;
    const Sym gain = partial(inner, x);
    const bool straight = !gain.is(0) && !holds(gain, x) && !contains(inner, [&](Sym each) {
      return each.is(Shape::Call) && holds(each, x);
    });
    if (straight && base.is(Shape::Sum) && power != 1)
      return power == -1 ? call(Log, call(Abs, base)) / gain
                         : Rational(1, power + 1) * e * base / gain;
    if (const Sym known = straight && power == 1 && base.is(Shape::Call) ? primitive(base) : Sym())
      return known / gain;
  }
  const Sym opened = expand(e);
  return opened == e && !e.is(Shape::Sum) ? Sym() : antiderivative(opened, x);
}

/// Empty if there is no plain one.
Sym antiderivative(Sym e, Sym x) {
  Sym sum = e.algebra().zero;
  for (const Sym term : e.terms()) {
    const auto [inner, constant] = split(term, [&](Factor each) { return holds(each.base, x); });
    const Sym found = plain_antiderivative(inner, x);
    if (!found) return {};
    sum += constant * found;
  }
  return sum;
}

Sym from_zero(Sym e, Sym x, Sym to) {
  const Sym found = antiderivative(e, x);
  if (!found) return {};
  // Every power that has an antiderivative here is positive, and so zero at zero.
  const Sym start = rewrite(found, [&](Sym node) {
    const Sym degree =
        holds(node, x)
            ? degree_in(split(node, [&](Factor each) { return holds(each.base, x); }).first, x)
            : Sym();
    return degree && evaluate(degree) > 0 ? e.algebra().zero : Sym();
  });
  return substitute(found, {{x, to}}) - start;
}

}  // namespace

Sym differentiate(Sym e, const Rule& known) {
  Values done;
  const std::function<Sym(Sym)> d = [&](Sym node) {
    if (const auto found = done.find(node); found != done.end()) return found->second;
    Sym result = known(node);
    if (!result && node.is(Shape::Sum)) result = map_terms(node, d);
    if (!result && node.is(Shape::Product)) result = of_product(node, d);
    if (!result && node.is(Shape::Call) && node->function < Rate) result = of_call(node, d);
    return done[node] = result ? result : e.algebra().zero;
  };
  return d(e);
}

Sym partial(Sym e, Sym symbol) {
  Algebra& algebra = e.algebra();
  return differentiate(e, [&](Sym node) {
    if ((node->symbols & symbol->symbols) == 0) return algebra.zero;
    return node == symbol ? algebra.one : Sym();
  });
}

Sym rate(Sym e) {
  Algebra& algebra = e.algebra();
  return differentiate(e, [&](Sym node) {
    if (node.is(Integral)) return node[0];
    if (!node.has(changing)) return algebra.zero;
    if (node == algebra.time) return algebra.one;
    if (node.is(Shape::Symbol)) return node.at_order(node->order + rate_order);
    // The chain rule would lose the impulse at a source's jump.
    const bool jumps = node.is(Shape::Call) && switches(node->function) && !node.has(unknowns);
    return jumps || node.is(Rate) || is_filter(node) ? call(Rate, node) : Sym();
  });
}

Sym integral(Sym e) {
  const Sym t = e.algebra().time;
  return map_terms(e, [&](Sym term) {
    const auto [inner, constant] = split(term, changing);
    if (inner.is(Shape::Sum)) return constant * integral(inner);
    if (inner.is(Shape::Symbol) && inner.has(bit(Nature::Given)) && inner->order <= 0)
      return constant * inner.at_order(inner->order - rate_order);
    // The closed form of a jump's integral would have an impulse in its rate.
    const bool smooth =
        !contains(inner, [](Sym each) { return each.is(Shape::Call) && switches(each->function); });
    const Sym found = inner.has(variables) || !smooth ? Sym() : from_zero(inner, t, t);
    return constant * (found ? found : call(Integral, inner));
  });
}

Sym replace(Sym e, Sym from, Sym value) {
  return rewrite(e, [&](Sym node) {
    if ((node->symbols & from->symbols) == 0) return node;
    if (node.is(Integral)) return integral(replace(node[0], from, value));
    if (node.is(Rate)) return rate(replace(node[0], from, value));
    if (!node.is(Shape::Symbol) || node->tag != from->tag) return Sym();
    Sym result = value;
    for (int order = from->order; order < node->order; order += rate_order) result = rate(result);
    for (int order = from->order; order > node->order; order -= rate_order)
      result = integral(result);
    return result;
  });
}

bool is_filter(Sym e) { return e.is(Delayed) || e.is(Laplace); }

Sym gain_of(Sym filter, Sym s) {
  if (filter.is(Delayed)) return call(Exp, -s * filter[1]);
  return rewrite(filter[1], [&](Sym node) {
    return node.is(Shape::Symbol) && node.has(bit(Nature::Frequency)) ? s : Sym();
  });
}

Sym closed(Sym e) {
  return rewrite(e, [](Sym node) {
    return node.is(Area) ? from_zero(node[0], node.algebra().dummy, node[1]) : Sym();
  });
}

}  // namespace galvo::symbolic
