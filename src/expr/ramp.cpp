#include "expr/ramp.hpp"

#include <algorithm>

#include "expr/derivative.hpp"
#include "expr/rewrite.hpp"
#include "expr/value_trace.hpp"

namespace galvo {

std::optional<Ramp> as_ramp(Expr e) {
  constexpr Uses time = uses(Kind::Time);
  if (e.has(everything & ~time)) return std::nullopt;
  const Expr slope = partial(e, e.pool().symbol(Kind::Time));
  const Expr offset = substitute(e, time, [&](Expr) { return e.pool().constant(0); });
  if (!slope.is_constant() || !offset.is_constant()) return std::nullopt;
  return Ramp{slope.value(), offset.value()};
}

Curve staircase(Op op) {
  return {.x = {op == Op::Round ? 0.5 : 0.0},
          .y = {op == Op::Floor ? 0.0 : 1.0},
          .period = 1,
          .repeats_backwards = true,
          .rise = 1};
}

Curve in_time(Curve curve, Ramp ramp) {
  for (DoubleDouble& x : curve.x) x = traced(Op::Div, traced(Op::Sub, x, ramp.offset), ramp.slope);
  curve.period = traced(Op::Div, curve.period, ramp.slope);
  if (ramp.slope < 0) {
    std::ranges::reverse(curve.x);
    std::ranges::reverse(curve.y);
  }
  return curve;
}

std::optional<Curve> as_waveform(Expr e, const Curves& curves) {
  if (e.has(everything & ~(uses(Kind::Time) | switching))) return std::nullopt;
  Expr call;
  const Expr level = e.pool().symbol(Kind::Dummy);
  const Expr line = Rewriter(switching, [&](Expr node) {
    if (node.op() != Op::Curve || (call && call != node)) return Expr();
    call = node;
    return level;
  })(e);
  if (!call || line.has(everything & ~uses(Kind::Dummy))) return std::nullopt;
  const Expr factor = partial(line, level);
  const Expr offset = at(line, e.pool().constant(0));
  const auto ramp = as_ramp(call[1]);
  const Curve& own = curves[static_cast<std::size_t>(call[0].value())];
  if (!ramp || ramp->slope <= 0 || !factor.is_constant() || own.repeats_backwards)
    return std::nullopt;
  Curve curve = in_time(own, *ramp);
  for (double& y : curve.y) y = traced(Op::Add, traced(Op::Mul, factor.value(), y), offset.value());
  return curve;
}

Curve where_positive(const Curve& curve, bool or_zero) {
  const auto truth = [&](double y) { return traced(or_zero ? Op::Step : Op::Positive, y, 0); };
  Curve result{.x = {curve.x.front()}, .y = {truth(curve.y.front())}, .period = curve.period};
  const auto become = [&](DoubleDouble place, double value) {
    if (value == result.y.back()) return;
    result.x.insert(result.x.end(), {place, place});
    result.y.insert(result.y.end(), {1 - value, value});
  };
  for (std::size_t k = 1; k < curve.x.size(); ++k) {
    const double from = curve.y[k - 1];
    const double to = curve.y[k];
    if (from * to < 0) {
      become(curve.x[k - 1], truth(from));
      const double share = traced(Op::Div, from, traced(Op::Sub, from, to));
      const DoubleDouble width = traced(Op::Sub, curve.x[k], curve.x[k - 1]);
      become(traced(Op::Add, curve.x[k - 1], traced(Op::Mul, width, share)), truth(to));
    } else if (curve.x[k] > curve.x[k - 1]) {
      become(curve.x[k - 1], truth(traced(Op::Add, from, to)));
    }
  }
  become(curve.x.back(), truth(curve.y.back()));
  if (result.x.size() == 1) result.period = 0;
  // The first point is needed only where a period begins with a jump.
  if (result.x.size() > 1 && (result.period == 0 || result.y.front() == result.y.back())) {
    result.x.erase(result.x.begin());
    result.y.erase(result.y.begin());
  }
  return result;
}

}  // namespace galvo
