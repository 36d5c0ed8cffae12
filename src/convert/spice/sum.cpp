#include "convert/spice/sum.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace galvo::conversion {
namespace {

/// Takes `e` apart into multiples. `is_factor` says which expressions count as numbers.
template <class Test>
void take_apart(Expr e, const Test& is_factor, Expr& offset,
                std::vector<std::pair<Expr, Expr>>& terms) {
  Pool& pool = e.pool();
  offset = pool.constant(0);
  // Operands have lower ids, so each node is taken once, after all that share it.
  std::map<std::uint32_t, Expr> waiting = {{e.id(), pool.constant(1)}};
  const auto add = [&](Expr x, Expr factor) {
    if (const auto [place, added] = waiting.emplace(x.id(), factor); !added)
      place->second += factor;
  };
  while (!waiting.empty()) {
    const auto [id, factor] = *waiting.rbegin();
    waiting.erase(id);
    const Expr x = pool[id];
    const Op op = x.op();
    if (is_factor(x)) {
      offset += factor * x;
    } else if (op == Op::Neg) {
      add(x[0], -factor);
    } else if (op == Op::Add || op == Op::Sub) {
      add(x[0], factor);
      add(x[1], op == Op::Add ? factor : -factor);
    } else if (op == Op::Mul && is_factor(x[0])) {
      add(x[1], factor * x[0]);
    } else if ((op == Op::Mul || op == Op::Div) && is_factor(x[1])) {
      add(x[0], apply(op, factor, x[1]));
    } else if (!factor.is(0)) {
      terms.emplace_back(x, factor);
    }
  }
  std::ranges::reverse(terms);
}

void gather_powers(Expr e, int power, double& number, std::map<std::uint32_t, int>& powers) {
  if (e.is_constant()) {
    number = power > 0 ? number * e.value() : number / e.value();
  } else if (e.op() == Op::Neg) {
    number = -number;
    gather_powers(e[0], power, number, powers);
  } else if (e.op() == Op::Mul || e.op() == Op::Div) {
    gather_powers(e[0], power, number, powers);
    gather_powers(e[1], e.op() == Op::Mul ? power : -power, number, powers);
  } else {
    powers[e.id()] += power;
  }
}

}  // namespace

Sum::Sum(Expr e) {
  Expr number;
  std::vector<std::pair<Expr, Expr>> multiples;
  take_apart(e, [](Expr x) { return x.is_constant(); }, number, multiples);
  offset = number.value();
  for (const auto& [term, factor] : multiples) terms.emplace_back(term, factor.value());
}

LinearForm::LinearForm(Expr e) { take_apart(e, is_fixed, offset, terms); }

Expr tidy_product(Expr e) {
  double number = 1;
  std::map<std::uint32_t, int> powers;
  gather_powers(e, 1, number, powers);
  Expr above = e.pool().constant(1);
  Expr below = above;
  for (const auto& [id, power] : powers) {
    Expr& side = power > 0 ? above : below;
    if (power != 0) side = side * pow(e.pool()[id], std::abs(power));
  }
  // As where 2 pi has been multiplied in, and is divided out again.
  if (std::abs(std::abs(number) - 1) < 1e-14) number = std::round(number);
  return number * (above / below);
}

}  // namespace galvo::conversion
