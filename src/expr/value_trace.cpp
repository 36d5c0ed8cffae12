#include "expr/value_trace.hpp"

#include <array>
#include <cmath>
#include <utility>

namespace galvo {
namespace {

/// Numbers that differ by less than this share are one, which has been rounded in two ways.
constexpr double same_number = 1e-13;

thread_local ValueTrace* watching_trace = nullptr;

/// Whether `compute` gives its value.
bool is_computable(Op op) { return op != Op::Der && (op < Op::Curve || op == Op::Select); }

}  // namespace

ValueTrace::ValueTrace(Pool& pool, std::span<const double> values, std::span<const double> others)
    : pool_(pool) {
  for (std::uint32_t k = 0; k < values.size(); ++k)
    add(values[k], {pool.symbol(Kind::Parameter, k), others[k]});
  watching_trace = this;
}

ValueTrace::~ValueTrace() { watching_trace = nullptr; }

ValueTrace::Pause::Pause() : paused_(std::exchange(watching_trace, nullptr)) {}
ValueTrace::Pause::~Pause() { watching_trace = paused_; }

bool ValueTrace::is_watching() { return watching_trace != nullptr; }

void ValueTrace::note(Op op, double result, double a, double b, double c) {
  const std::array operands = {a, b, c};
  if (is_watching())
    watching_trace->take(op, result,
                         std::span(operands).first(static_cast<std::size_t>(arity(op))));
}

ValueTrace::Origin ValueTrace::find(double number) const {
  const double size = std::abs(number);
  const auto found = origins_.lower_bound(size * (1 - same_number));
  if (found == origins_.end() || !(found->first <= size * (1 + same_number)))
    return {pool_.constant(number), number};
  return number > 0 ? found->second : Origin{-found->second.formula, -found->second.other};
}

void ValueTrace::add(double number, Origin origin) {
  origins_.emplace(std::abs(number), number > 0 ? origin : Origin{-origin.formula, -origin.other});
}

void ValueTrace::require(Expr a, Expr b) {
  if (a != b) conditions_.emplace(a.id(), b.id());
}

void ValueTrace::take(Op op, double result, std::span<const double> operands) {
  std::array<Origin, 3> from;
  bool moves = false;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    from.at(k) = find(operands[k]);
    moves = moves || !from.at(k).formula.is_constant();
  }
  if (!moves || !std::isfinite(result)) return;
  if (!is_computable(op)) {
    for (std::size_t k = 0; k < operands.size(); ++k)
      require(from.at(k).formula, pool_.constant(operands[k]));
    return;
  }
  const auto& [a, b, c] = from;
  const Origin own{pool_.make(op, a.formula, b.formula, c.formula),
                   compute(op, a.other, b.other, c.other)};
  if (own.formula.is_constant()) return;
  const Expr known = formula(result);
  const bool stays = result == 0 || std::abs(own.other - result) <= same_number * std::abs(result);
  if (stays || !known.is_constant()) return require(own.formula, known);
  add(result, own);
}

double traced(Op op, double a, double b) {
  const double result = compute(op, a, b);
  ValueTrace::note(op, result, a, b);
  return result;
}

DoubleDouble traced(Op op, DoubleDouble a, DoubleDouble b) {
  DoubleDouble result = a;
  switch (op) {
    case Op::Add: result += b; break;
    case Op::Sub: result -= b; break;
    case Op::Mul: result *= b; break;
    default: result /= b;
  }
  ValueTrace::note(op, static_cast<double>(result), static_cast<double>(a), static_cast<double>(b));
  return result;
}

}  // namespace galvo
