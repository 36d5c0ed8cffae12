#include "convert/code/point.hpp"

#include <cmath>

namespace galvo::conversion::code {

bool Point::Value::vanishes() const {
  constexpr double rounding = 1e-14;
  return std::isfinite(size) && std::abs(value) <= rounding * size;
}

Point::Value Point::operator()(Expr e) {
  if (!e) return {};
  if (const auto found = known_.find(e.id()); found != known_.end()) return found->second;
  const Value a = (*this)(e[0]);
  const Value b = (*this)(e[1]);
  const Value c = (*this)(e[2]);
  double value = compute(e.op(), a.value, b.value, c.value);
  if (e.op() <= Op::Symbol) value = e.is_constant() ? e.value() : symbol_(e);
  if (e.op() == Op::Der) value = a.value;  // as if everything grew as exp(t)
  if ((e.op() == Op::Curve || e.op() == Op::CurveSlope) && std::isfinite(b.value)) {
    const Curve& curve = curves_[static_cast<std::size_t>(a.value)];
    const std::int64_t piece = curve.piece_at(b.value);
    value = e.op() == Op::Curve ? curve.value(piece, b.value) : curve.slope(piece);
  }
  double size = std::abs(value);
  if (e.op() == Op::Add || e.op() == Op::Sub || e.op() == Op::Neg) size = a.size + b.size;
  if (e.op() == Op::Mul) size = a.size * b.size;
  if (e.op() == Op::Div) size = a.size / std::abs(b.value);
  return known_[e.id()] = {value, size};
}

double generic_value(Expr symbol, std::uint32_t choice) {
  const double seed = 1 + symbol.index() + 0.031 * static_cast<int>(symbol.kind()) + 0.577 * choice;
  return 0.5 + std::fmod(std::sqrt(2 + seed) * 9973, 1.0) * 0.9 + 0.1 * std::abs(std::sin(seed));
}

}  // namespace galvo::conversion::code
