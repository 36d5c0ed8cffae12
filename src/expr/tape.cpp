#include "expr/tape.hpp"

#include <array>
#include <cmath>
#include <stdexcept>
#include <unordered_map>

#include "base/quadrature.hpp"
#include "base/vectorised.hpp"
#include "expr/rewrite.hpp"
#include "expr/surface.hpp"
#include "expr/value_trace.hpp"

namespace galvo {
namespace {

/// Below this operand a junction carries under 20 mA, so it may rise that far in one iteration.
constexpr double critical_operand = -17.7;
/// Within this, a tangent is the exponential to rounding's effect on Newton's method.
constexpr double no_move = 1e-3;

/// Below these a junction carries less than 1e-16 A, and less than 1e-45 A. The second spares
/// taking the exponential.
constexpr double least_current = -50.5;
constexpr double no_current = -120;

double limited_point(double operand, double last) {
  const double move = operand - last;
  if (move < -1.05 || !(std::abs(move) > no_move) || last > 0) return operand;
  // A fall of one e-fold is the tangent's way to no current at all.
  if (move < -0.999) return last - 7;
  const double base = move < 0 ? last : std::max(last, std::min(operand, critical_operand));
  return operand == base || operand < no_current ? operand : base + std::log(1 + (operand - base));
}

bool is_one_less(Expr lower, Expr higher) {
  if (lower.is_constant()) return higher.is(lower.value() + 1);
  return lower.op() == Op::Sub && lower[0] == higher && lower[1].is(1);
}

bool is_small_whole_power(Expr e) {
  if (e.op() != Op::Pow || !e[1].is_constant()) return false;
  const double exponent = e[1].value();
  return exponent >= 2 && exponent <= 16 && exponent == std::floor(exponent);
}

}  // namespace

Tape::Tape(const std::vector<Expr>& inputs, const std::vector<Expr>& outputs, const Curves& curves)
    : curves_(&curves), inputs_(static_cast<std::uint32_t>(inputs.size())), registers_(inputs_) {
  std::unordered_map<std::uint32_t, std::uint32_t> registers;
  for (std::uint32_t k = 0; k < inputs_; ++k) registers.emplace(inputs[k].id(), k);
  const auto of = [&](Expr e) { return e ? registers.at(e.id()) : 0; };

  // An integrand has a tape of its own, so of an area only the upper limit is compiled here.
  const auto outside_areas = [](Expr e) { return e.op() != Op::Area; };
  std::vector<Expr> roots = outputs;
  for (const Expr e : nodes_of(outputs)) {
    if (e.op() == Op::Area) roots.push_back(e[1]);
  }
  std::vector<Expr> powers;
  for (const Expr e : nodes_of(roots, outside_areas)) {
    if (registers.contains(e.id())) continue;
    std::uint32_t result = 0;
    if (e.is_constant()) {
      result = registers_++;
      constants_.emplace_back(result, e.value());
    } else if (e.op() == Op::Symbol || e.op() == Op::Der || e.op() == Op::Integral) {
      throw std::logic_error("an expression reached a tape before it was fully lowered");
    } else if (e.op() == Op::Area) {
      auto with_dummy = inputs;
      with_dummy.push_back(e.pool().symbol(Kind::Dummy));
      result = emit(Op::Area, 0, of(e[1]), static_cast<std::uint32_t>(integrands_.size()));
      integrands_.emplace_back(with_dummy, std::vector{e[0]}, curves);
    } else if (e.op() == Op::ExpRamp) {
      result = emit(Op::ExpRamp, of(e[0]), 0, static_cast<std::uint32_t>(junctions()));
      junction_operands_.push_back(of(e[0]));
    } else if (e.op() == Op::ExpRampSlope) {
      // It is the slope of an earlier junction's tangent, if there is one.
      const auto junction = std::ranges::find(junction_operands_, of(e[0]));
      result = junction == junction_operands_.end()
                   ? emit(e.op(), of(e[0]))
                   : emit(e.op(), of(e[0]), 1,
                          static_cast<std::uint32_t>(junction - junction_operands_.begin()));
    } else if (is_small_whole_power(e)) {
      result = emit_whole_power(of(e[0]), static_cast<int>(e[1].value()));
    } else if (e.op() == Op::Pow) {
      // The derivative of a power is the next lower one, which a division gives far more quickly.
      const auto higher = std::ranges::find_if(
          powers, [&](Expr each) { return each[0] == e[0] && is_one_less(e[1], each[1]); });
      result = emit(Op::Pow, of(e[0]), of(e[1]), higher == powers.end() ? 0 : of(*higher));
      powers.push_back(e);
    } else {
      result = emit(e.op(), of(e[0]), of(e[1]), of(e[2]));
    }
    registers.emplace(e.id(), result);
  }
  for (const Expr e : outputs) outputs_.push_back(of(e));
}

std::uint32_t Tape::emit(Op op, std::uint32_t a, std::uint32_t b, std::uint32_t c) {
  code_.push_back({op, registers_, a, b, c});
  return registers_++;
}

std::uint32_t Tape::emit_whole_power(std::uint32_t base, int exponent) {
  if (exponent == 1) return base;
  const std::uint32_t half = emit_whole_power(base, exponent / 2);
  const std::uint32_t even = emit(Op::Mul, half, half);
  return exponent % 2 == 0 ? even : emit(Op::Mul, even, base);
}

std::vector<std::uint32_t> Tape::Instruction::operands() const {
  if (op == Op::Area) return {b};
  std::vector all = {a, b, c};
  all.resize(op == Op::Pow && c != 0 ? 3 : static_cast<std::size_t>(arity(op)));
  return all;
}

TapeRun::TapeRun(const Tape& tape, std::size_t lanes)
    : tape_(&tape),
      code_(tape.code_),
      lanes_(lanes),
      registers_(tape.registers_ * lanes),
      tangents_(tape.junctions() * lanes) {
  for (const auto& [index, value] : tape.constants_) std::fill_n(input(index), lanes, value);
}

void TapeRun::fix_inputs(std::size_t first, std::size_t count) {
  run(lanes_);
  std::vector<bool> fixed(tape_->registers_);
  for (std::size_t k = first; k < first + count; ++k) fixed[k] = true;
  for (const auto& [index, value] : tape_->constants_) fixed[index] = true;
  for (const auto& step : code_) {
    // An integrand may read any input, and a junction remembers its last point.
    fixed[step.result] = step.op != Op::Area && step.op != Op::ExpRamp &&
                         step.op != Op::ExpRampSlope &&
                         std::ranges::all_of(step.operands(), [&](auto k) { return fixed[k]; });
  }
  std::vector<bool> needed(fixed.size());
  for (const std::uint32_t k : tape_->outputs_) needed[k] = true;
  for (auto step = code_.rbegin(); step != code_.rend(); ++step) {
    needed[step->result] =
        step->op == Op::ExpRamp || (needed[step->result] && !fixed[step->result]);
    if (!needed[step->result]) continue;
    if (step->op == Op::Select && fixed[step->a]) {
      const std::span condition(input(step->a), lanes_);
      const auto zeros = std::ranges::count(condition, 0.0);
      if (zeros == 0) step->c = step->b;
      if (zeros == std::ssize(condition)) step->b = step->c;
    }
    for (const std::uint32_t k : step->operands()) needed[k] = true;
  }
  std::erase_if(code_, [&](const Tape::Instruction& step) { return !needed[step.result]; });
  std::ranges::fill(tangents_, Tangent{});
}

void TapeRun::trace() {
  if (!ValueTrace::is_watching()) return;
  for (const auto& [op, result, a, b, c] : code_)
    ValueTrace::note(op, *input(result), *input(a), *input(b), arity(op) == 3 ? *input(c) : 0);
}

double TapeRun::area(const Tape& integrand, std::size_t lane, double upper) {
  if (!std::isfinite(upper)) return upper;
  TapeRun inner(integrand);
  for (std::size_t k = 0; k < tape_->inputs_; ++k) *inner.input(k) = input(k)[lane];
  const auto height = [&](double fraction) {
    *inner.input(tape_->inputs_) = fraction * upper;
    inner.run();
    return *inner.output(0);
  };
  return upper * mean_height(height);
}

void TapeRun::run_junction(const Tape::Instruction& step, std::size_t count, Limiting limiting) {
  double* const result = input(step.result);
  const double* const a = input(step.a);
  Tangent* const tangents = &tangents_[step.c * lanes_];
  if (step.op == Op::ExpRampSlope) {
    for (std::size_t k = 0; k < count; ++k) result[k] = tangents[k].slope;
    return;
  }
  for (std::size_t k = 0; k < count; ++k) {
    const double last = tangents[k].point;
    double point = limiting == Limiting::Off ? a[k] : last;
    if (limiting == Limiting::On) point = limited_point(a[k], last);
    const double knee = std::min(point, 0.0);
    const double slope = point < no_current ? 0 : std::exp(knee);
    tangents[k] = {point, slope};
    result[k] = slope * (1 + (a[k] - knee));
    const double operand = std::min(a[k], 0.0);
    if (limiting != Limiting::Off && std::max(operand, last) > least_current)
      moves_.include({std::abs(operand - std::min(last, 0.0)), std::abs(operand - knee)});
  }
}

void TapeRun::run_other(const Tape::Instruction& step, std::size_t count) {
  double* const result = input(step.result);
  const double* const a = input(step.a);
  for (std::size_t k = 0; k < count; ++k) {
    const double b = input(step.b)[k];
    if (step.op == Op::Area) {
      result[k] = area(tape_->integrands_[step.c], k, b);
    } else if (step.op == Op::Surface) {
      const SurfaceCode code(a[k]);
      result[k] = (*tape_->curves_)[code.curve].surface->value(code.orders, b, input(step.c)[k]);
    } else if (step.op != Op::Curve && step.op != Op::CurveSlope) {
      result[k] = compute(step.op, a[k], b, input(step.c)[k]);
    } else if (std::isnan(b)) {
      result[k] = b;
    } else {
      const Curve& curve = (*tape_->curves_)[static_cast<std::size_t>(a[k])];
      const auto piece = curve.piece_at(b);
      result[k] = step.op == Op::Curve ? curve.value(piece, b) : curve.slope(piece);
    }
  }
}

/// `count` is a multiple of `Width`, so the inner loops need no test of their length. Where the
/// compiler knows `count` and the number of lanes, as for a lone part, those loops vanish.
template <std::size_t Width>
[[gnu::always_inline]] inline void TapeRun::run_by(std::size_t count, Limiting limiting) {
  double* const registers = registers_.data();
  const std::size_t lanes = lanes_;
  for (const auto& step : code_) {
    double* const result = registers + step.result * lanes;
    const double* const a = registers + step.a * lanes;
    const double* const b = registers + step.b * lanes;
    const auto each = [&](auto value) __attribute__((always_inline)) {
      for (std::size_t first = 0; first < count; first += Width) {
        std::array<double, Width> values;
        for (std::size_t k = 0; k < Width; ++k) values[k] = value(first + k);
        for (std::size_t k = 0; k < Width; ++k) result[first + k] = values[k];
      }
    };
    switch (step.op) {
      case Op::Neg: each([&](std::size_t k) { return -a[k]; }); break;
      case Op::Add: each([&](std::size_t k) { return a[k] + b[k]; }); break;
      case Op::Sub: each([&](std::size_t k) { return a[k] - b[k]; }); break;
      case Op::Mul: each([&](std::size_t k) { return a[k] * b[k]; }); break;
      case Op::Div: each([&](std::size_t k) { return a[k] / b[k]; }); break;
      case Op::Sqrt: each([&](std::size_t k) { return std::sqrt(a[k]); }); break;
      case Op::Negative: each([&](std::size_t k) { return a[k] < 0 ? 1.0 : 0.0; }); break;
      case Op::Select:
        // Both are loaded before the choice, so that it needs no branch.
        each([&](std::size_t k) {
          const double yes = b[k];
          const double no = registers[step.c * lanes + k];
          return a[k] != 0 ? yes : no;
        });
        break;
      case Op::Pow:
        if (step.c != 0) {
          const double* const higher = registers + step.c * lanes;
          each([&](std::size_t k) {
            return std::isnormal(higher[k]) ? higher[k] / a[k] : std::pow(a[k], b[k]);
          });
        } else {
          each([&](std::size_t k) { return std::pow(a[k], b[k]); });
        }
        break;
      case Op::ExpRamp: run_junction(step, count, limiting); break;
      case Op::ExpRampSlope:
        step.b == 0 ? run_other(step, count) : run_junction(step, count, limiting);
        break;
      default: run_other(step, count);
    }
  }
}

GALVO_VECTORISED void TapeRun::run_by_fours(std::size_t count, Limiting limiting) {
  if (lanes_ == 4 && count == 4) return run_by<4>(4, limiting);
  run_by<4>(count, limiting);
}

void TapeRun::run(std::size_t count, Limiting limiting) {
  moves_ = {};
  if (count % 4 == 0) return run_by_fours(count, limiting);
  if (lanes_ == 1) return run_by<1>(1, limiting);
  run_by<1>(count, limiting);
}

}  // namespace galvo
