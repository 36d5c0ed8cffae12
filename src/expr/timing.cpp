#include "expr/timing.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "expr/derivative.hpp"
#include "expr/ramp.hpp"
#include "expr/rewrite.hpp"

namespace galvo {
namespace {

constexpr double no_polynomial = std::numeric_limits<double>::infinity();
/// Enough for a switch that the waveform drives to show that it keeps switching.
constexpr double cycles_to_watch = 3.3;
/// The first pieces of a long table stand for the rest.
constexpr std::size_t most_pieces = 64;

/// The degree of `e` as a polynomial in time.
double degree_in_time(Expr e) {
  std::unordered_map<std::uint32_t, double> degrees;
  for (const Expr node : nodes_of({e})) {
    const auto of = [&](int operand) { return degrees[node[operand].id()]; };
    double degree = node.is(Kind::Time) ? 1 : no_polynomial;
    switch (node.op()) {
      case Op::Neg: degree = of(0); break;
      case Op::Add:
      case Op::Sub: degree = std::max(of(0), of(1)); break;
      case Op::Mul: degree = of(0) + of(1); break;
      case Op::Div: degree = of(1) == 0 ? of(0) : no_polynomial; break;
      case Op::Pow: degree = node[1].is(2) ? 2 * of(0) : no_polynomial; break;
      default: break;
    }
    degrees[node.id()] = node.has(uses(Kind::Time)) ? degree : 0;
  }
  return degrees[e.id()];
}

/// Whether `e` is a sum or a constant multiple, in which each term can be judged alone.
bool splits(Expr e) {
  const Op op = e.op();
  return op == Op::Neg || op == Op::Add || op == Op::Sub || (op == Op::Mul && e[0].is_constant()) ||
         (op == Op::Div && e[1].is_constant());
}

void sample_cycle(const Curve& curve, std::vector<double>& phases) {
  for (std::size_t k = 0; k < std::min(curve.x.size(), most_pieces); ++k) {
    const auto piece = static_cast<std::int64_t>(k);
    phases.push_back(static_cast<double>(curve.breakpoint(piece) + curve.breakpoint(piece + 1)) /
                     2);
  }
  phases.push_back(std::max(0.0, static_cast<double>(curve.x.front())) +
                   cycles_to_watch * curve.period);
}

}  // namespace

Expr steady_derivative(Expr e, int order, int degree) {
  Pool& pool = e.pool();
  const Expr time = pool.symbol(Kind::Time);
  const Expr nudge = pool.symbol(Kind::Parameter);
  Rewriter nudged(uses(Kind::Time), [&](Expr node) -> Expr {
    if (is_calculus(node.op())) return node;
    if (node.has((any_symbol & ~uses(Kind::Time)) | calculus)) return {};
    const double own = degree_in_time(node);
    if (own > degree) return own == no_polynomial && splits(node) ? Expr() : node;
    Expr derivative = node;
    for (int k = 0; k < order; ++k) derivative = partial(derivative, time);
    return node + nudge * derivative;
  });
  return substitute(partial(nudged(e), nudge), uses(Kind::Parameter),
                    [&](Expr) { return pool.constant(0); });
}

bool find_periodic(Expr e, const Curves& curves, std::vector<double>& phases) {
  bool found = false;
  for (const Expr node : nodes_of({e}, [](Expr each) { return each.has(uses(Kind::Time)); })) {
    const Op op = node.op();
    if (!node.has(uses(Kind::Time))) continue;
    if (op == Op::Sin || op == Op::Cos || op == Op::Tan) {
      found = true;
      const Expr rate = partial(node[0], e.pool().symbol(Kind::Time));
      if (!rate.is_constant() || rate.is(0)) continue;
      const auto ramp = as_ramp(node[0]);
      const double delay = ramp ? std::max(0.0, -ramp->offset / ramp->slope) : 0;
      for (const double cycles : {0.11, 0.29, 0.53, 0.79, cycles_to_watch})
        phases.push_back(delay + cycles * 2 * std::numbers::pi / std::abs(rate.value()));
    } else if (const auto ramp = is_rounding(op) ? as_ramp(node[0]) : std::nullopt;
               ramp && ramp->slope > 0) {
      found = true;
      sample_cycle(in_time(staircase(op), *ramp), phases);
    } else if (op == Op::Curve || op == Op::CurveSlope) {
      const Curve& curve = curves[static_cast<std::size_t>(node[0].value())];
      if (curve.period == 0) continue;
      found = true;
      if (const auto place = as_ramp(node[1]); place && place->slope > 0)
        sample_cycle(in_time(curve, *place), phases);
    }
  }
  return found;
}

}  // namespace galvo
