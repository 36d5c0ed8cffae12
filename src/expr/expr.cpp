#include "expr/expr.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "expr/functions.hpp"
#include "expr/value_trace.hpp"

namespace galvo {
namespace {

Uses own_uses(Op op) {
  switch (op) {
    case Op::Abs:
    case Op::Step:
    case Op::Positive:
    case Op::Floor:
    case Op::Ceil:
    case Op::Round:
    case Op::Min:
    case Op::Max:
    case Op::Atan2:
    case Op::Curve:
    case Op::Latch:
    case Op::CurveSlope: return switching;
    case Op::Der:
    case Op::Laplace:
    case Op::Delayed:
    case Op::Integral: return calculus;
    default: return 0;
  }
}

bool needs_only_operands(Op op) { return op != Op::Der && (op < Op::Curve || op == Op::Select); }

bool all_constant(std::initializer_list<Expr> operands) {
  bool constant = true;
  for (const Expr operand : operands) constant = constant && (!operand || operand.is_constant());
  return constant;
}

}  // namespace

double compute(Op op, double a, double b, double c) {
  switch (op) {
    case Op::Neg: return -a;

    case Op::Sqrt: return std::sqrt(a);
    case Op::Abs: return std::abs(a);
    case Op::Step: return std::isnan(a) ? a : static_cast<double>(a >= 0);
    case Op::Positive: return std::isnan(a) ? a : static_cast<double>(a > 0);
    case Op::Floor: return std::floor(a);
    case Op::Ceil: return std::ceil(a);
    case Op::Round: return std::round(a);
    case Op::Negative: return a < 0 ? 1 : 0;
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Div: return a / b;
    case Op::Pow: return std::pow(a, b);
    case Op::OddPow: return a < 0 ? -std::pow(-a, b) : std::pow(a, b);
    case Op::Atan2: return std::atan2(a, b);
    case Op::Min: return a < b || std::isnan(a) ? a : b;
    case Op::Max: return a > b || std::isnan(a) ? a : b;
    case Op::Select: return a != 0 ? b : c;
    default: break;
  }
  const Elementary* const function = find_elementary(op);
  return function == nullptr ? std::numeric_limits<double>::quiet_NaN() : function->value(a);
}

bool Expr::has(Uses set) const { return (pool_->nodes_[id_].uses & set) != 0; }

double Expr::value() const {
  const auto& node = pool_->nodes_[id_];
  return std::bit_cast<double>(std::uint64_t{node.a} << 32U | node.b);
}

Expr Expr::operator[](int operand) const {
  const auto& node = pool_->nodes_[id_];
  if (operand >= arity(node.op)) return {};
  if (operand == 0) return {pool_, node.a};
  return {pool_, operand == 1 ? node.b : node.c};
}

std::size_t Pool::slot_of(const Node& node) const {
  std::uint64_t hash = static_cast<unsigned>(node.op) * 64U + static_cast<unsigned>(node.kind);
  for (const std::uint32_t field : {node.a, node.b, node.c}) {
    hash = (hash ^ field) * 0x9E3779B97F4A7C15U;
    hash ^= hash >> 29U;
  }
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = hash & mask;
  while (slots_[slot] != 0 && nodes_[slots_[slot] - 1] != node) slot = (slot + 1) & mask;
  return slot;
}

Expr Pool::intern(const Node& node) {
  const std::size_t slot = slot_of(node);
  if (slots_[slot] != 0) return {this, slots_[slot] - 1};
  nodes_.push_back(node);
  const auto count = static_cast<std::uint32_t>(nodes_.size());
  slots_[slot] = count;
  if (2 * nodes_.size() > slots_.size()) {
    slots_.assign(2 * slots_.size(), 0);
    for (std::uint32_t id = 0; id < count; ++id) slots_[slot_of(nodes_[id])] = id + 1;
  }
  return {this, count - 1};
}

Expr Pool::constant(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);
  return intern(
      {.a = static_cast<std::uint32_t>(bits >> 32U), .b = static_cast<std::uint32_t>(bits)});
}

Expr Pool::symbol(Kind kind, std::uint32_t index, std::uint32_t second_index) {
  return intern(
      {.op = Op::Symbol, .kind = kind, .uses = uses(kind), .a = index, .b = second_index});
}

namespace {

bool negated(Expr e) { return e.op() == Op::Neg; }

Expr simpler_sum(Expr a, Expr b) {
  if (a.is(0)) return b;
  if (b.is(0)) return a;
  if (negated(b)) return a - b[0];
  return negated(a) ? b - a[0] : Expr();
}

Expr simpler_difference(Expr a, Expr b) {
  if (b.is(0)) return a;
  if (a.is(0)) return -b;
  if (a == b) return a.pool().constant(0);
  return negated(b) ? a + b[0] : Expr();
}

Expr simpler_product(Expr a, Expr b) {
  if (b.is_constant()) return b * a;
  if (a.is(0)) return a;
  if (a.is(1)) return b;
  if (a.is(-1)) return -b;
  if (negated(a)) return -(a[0] * b);
  if (negated(b)) return -(a * b[0]);
  return b.op() == Op::Mul && b[0].is_constant() ? b[0] * a * b[1] : Expr();
}

Expr simpler_quotient(Expr a, Expr b) {
  if (a.is(0) || b.is(1)) return a;
  if (negated(a)) return -(a[0] / b);
  return b.is_constant() && a.op() == Op::Mul && a[0] == b ? a[1] : Expr();
}

/// Empty if there is nothing simpler.
Expr simplify(Op op, Expr a, Expr b, Expr c) {
  Pool& pool = a.pool();
  switch (op) {
    case Op::Neg: return negated(a) ? a[0] : Expr();
    case Op::Add: return simpler_sum(a, b);
    case Op::Sub: return simpler_difference(a, b);
    case Op::Mul: return simpler_product(a, b);
    case Op::Div: return simpler_quotient(a, b);
    case Op::Pow:
      if (b.is(0)) return pool.constant(1);
      return b.is(1) ? a : Expr();
    case Op::Der:
      if (a.is_constant()) return pool.constant(0);
      return a.op() == Op::Integral ? a[0] : Expr();
    case Op::Area: return a.is(0) || b.is(0) ? pool.constant(0) : Expr();
    case Op::Integral: return a.is(0) ? b : Expr();
    case Op::Laplace: return a.is(0) || b.is_constant() ? a * b : Expr();
    case Op::Delayed: return b.is(0) || (a.is_constant() && c == a) ? a : Expr();
    case Op::Select:
      if (a.is_constant()) return a.is(0) ? c : b;
      return b == c ? b : Expr();
    default: return {};
  }
}

}  // namespace

Expr Pool::make(Op op, Expr a, Expr b, Expr c) {
  if (needs_only_operands(op) && all_constant({a, b, c})) {
    const double second = b ? b.value() : 0;
    const double third = c ? c.value() : 0;
    const double result = compute(op, a.value(), second, third);
    ValueTrace::note(op, result, a.value(), second, third);
    return constant(result);
  }
  if (const Expr simpler = simplify(op, a, b, c)) return simpler;
  Node node{.op = op, .uses = own_uses(op), .a = a.id(), .b = b.id(), .c = c.id()};
  for (const Expr operand : {a, b, c}) {
    if (operand) node.uses |= nodes_[operand.id()].uses;
  }
  if (op == Op::Area) node.uses = (node.uses & ~uses(Kind::Dummy)) | nodes_[b.id()].uses;
  if (op == Op::Laplace) node.uses &= ~uses(Kind::Frequency);
  return intern(node);
}

}  // namespace galvo
