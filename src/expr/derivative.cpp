#include "expr/derivative.hpp"

#include "expr/functions.hpp"
#include "expr/rewrite.hpp"
#include "expr/surface.hpp"

namespace galvo {
namespace {

/// The slope of a function of one operand.
Expr slope(Expr e) {
  const Expr a = e[0];
  Pool& pool = e.pool();
  if (const Elementary* const function = find_elementary(e.op())) return function->derivative(a);
  switch (e.op()) {
    case Op::Neg: return pool.constant(-1);

    case Op::Sqrt: return 0.5 / e;
    case Op::Abs: return 2 * apply(Op::Step, a) - 1;
    default: return pool.constant(0);
  }
}

Expr chain_rule(Expr e, Rewriter& d) {
  const Expr a = e[0];
  const Expr b = e[1];
  switch (e.op()) {
    case Op::Add: return d(a) + d(b);
    case Op::Sub: return d(a) - d(b);
    case Op::Mul: return d(a) * b + a * d(b);
    case Op::Div: return (d(a) - e * d(b)) / b;
    case Op::Pow:
      return b * apply(Op::Pow, a, b - 1) * d(a) +
             (d(b).is(0) ? d(b) : e * apply(Op::Log, a) * d(b));
    case Op::OddPow:  // |a|^(b - 1), written so that it has no corner of its own
      return b * apply(Op::Pow, square(a), (b - 1) / 2) * d(a) +
             (d(b).is(0) ? d(b) : e * apply(Op::Log, square(a)) / 2 * d(b));
    case Op::Atan2: return (b * d(a) - a * d(b)) / (square(a) + square(b));
    case Op::Min: return select(apply(Op::Step, a - b), d(b), d(a));
    case Op::Max: return select(apply(Op::Step, a - b), d(a), d(b));
    case Op::Curve: return apply(Op::CurveSlope, a, b) * d(b);
    case Op::CurveSlope: return e.pool().constant(0);
    case Op::Surface:
      return apply(Op::Surface, a + SurfaceCode::steps[0], b, e[2]) * d(b) +
             apply(Op::Surface, a + SurfaceCode::steps[1], b, e[2]) * d(e[2]);
    case Op::Area: return at(a, b) * d(b) + apply(Op::Area, d(a), b);
    case Op::Select: return select(a, d(b), d(e[2]));
    default: return d(a).is(0) ? d(a) : slope(e) * d(a);
  }
}

}  // namespace

Expr differentiate(Expr e, Uses varying, const std::function<Expr(Expr)>& leaf) {
  Rewriter d(e.pool(), [&](Expr node) {
    if (!node.has(varying)) return node.pool().constant(0);
    return node.op() == Op::Symbol || is_calculus(node.op()) ? leaf(node) : chain_rule(node, d);
  });
  return d(e);
}

Expr partial(Expr e, Expr symbol) {
  return differentiate(e, uses(symbol.kind()),
                       [&](Expr leaf) { return e.pool().constant(leaf == symbol ? 1 : 0); });
}

Expr partial_in_time(Expr e) {
  return differentiate(e, uses(Kind::Time, Kind::Elapsed), [](Expr leaf) {
    return leaf.op() == Op::Symbol ? leaf.pool().symbol(Kind::Clock) : leaf.pool().constant(0);
  });
}

Expr rounding_of(Expr e) {
  Pool& pool = e.pool();
  Rewriter bound(pool, [&](Expr node) {
    if (node.op() == Op::Select) return select(node[0], bound(node[1]), bound(node[2]));
    if (node.op() <= Op::Symbol || node.op() >= Op::Curve ||
        !node.has(uses(Kind::Variable, Kind::Time)))
      return pool.constant(0);
    const Expr first = pool.symbol(Kind::Value, 0);
    const Expr second = pool.symbol(Kind::Value, 1);
    const Expr general =
        apply(node.op(), first, node[1] && !node[1].is_constant() ? second : node[1]);
    Expr sum = apply(Op::Abs, node);
    for (int k = 0; k < arity(node.op()); ++k) {
      const Expr slope =
          substitute(partial(general, k == 0 ? first : second), uses(Kind::Value),
                     [&](Expr operand) { return node[static_cast<int>(operand.index())]; });
      sum += apply(Op::Abs, slope) * bound(node[k]);
    }
    return sum;
  });
  return bound(e);
}

}  // namespace galvo
