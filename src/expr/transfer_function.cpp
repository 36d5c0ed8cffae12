#include "expr/transfer_function.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "expr/rewrite.hpp"
#include "expr/value_trace.hpp"

namespace galvo {
namespace {

using Coefficients = std::vector<double>;
using RationalSum = std::optional<std::vector<RationalTerm>>;

/// In rad/s: far below any pole, while its square is still a normal number.
constexpr double almost_steady = 1e-100;

/// The share of s over which a slope is taken. Rounding and curvature then cost about 1e-10 each.
constexpr double slope_step = 4e-6;

Coefficients convolved(const Coefficients& a, const Coefficients& b) {
  Coefficients result(a.size() + b.size() - 1);
  for (std::size_t j = 0; j < a.size(); ++j) {
    for (std::size_t k = 0; k < b.size(); ++k)
      result[j + k] = traced(Op::Add, result[j + k], traced(Op::Mul, a[j], b[k]));
  }
  return result;
}

/// Adds a term to the one with the same delay, and cancels the powers of s that it then shares.
void include_term(std::vector<RationalTerm>& sum, RationalTerm term) {
  if (const auto like = std::ranges::find(sum, term.delay, &RationalTerm::delay);
      like != sum.end()) {
    if (like->denominator != term.denominator) {
      term.numerator = convolved(term.numerator, like->denominator);
      like->numerator = convolved(like->numerator, term.denominator);
      term.denominator = convolved(term.denominator, like->denominator);
    }
    term.numerator.resize(std::max(term.numerator.size(), like->numerator.size()));
    for (std::size_t k = 0; k < like->numerator.size(); ++k)
      term.numerator[k] = traced(Op::Add, term.numerator[k], like->numerator[k]);
    sum.erase(like);
  }
  while (!term.numerator.empty() && term.numerator.back() == 0) term.numerator.pop_back();
  if (term.numerator.empty()) return;
  while (term.numerator.front() == 0 && term.denominator.size() > 1 &&
         term.denominator.front() == 0) {
    term.numerator.erase(term.numerator.begin());
    term.denominator.erase(term.denominator.begin());
  }
  sum.push_back(std::move(term));
}

RationalSum within_limit(std::vector<RationalTerm> sum) {
  const bool modest = std::ranges::all_of(sum, [](const RationalTerm& each) {
    return std::max(each.numerator.size(), each.denominator.size()) <= highest_filter_order + 1;
  });
  return modest && sum.size() <= highest_filter_order ? RationalSum(std::move(sum)) : std::nullopt;
}

RationalSum added(RationalSum a, const RationalSum& b) {
  if (!a || !b) return std::nullopt;
  for (const RationalTerm& term : *b) include_term(*a, term);
  return within_limit(std::move(*a));
}

RationalSum multiplied(const RationalSum& a, const RationalSum& b) {
  if (!a || !b) return std::nullopt;
  std::vector<RationalTerm> sum;
  for (const RationalTerm& x : *a) {
    for (const RationalTerm& y : *b) {
      include_term(sum, {convolved(x.numerator, y.numerator),
                         convolved(x.denominator, y.denominator), x.delay + y.delay});
    }
  }
  return within_limit(std::move(sum));
}

RationalSum number_term(double value) {
  std::vector<RationalTerm> sum;
  include_term(sum, {{value}});
  return sum;
}

RationalSum inverted(const RationalSum& a) {
  if (!a || a->size() != 1) return std::nullopt;
  return std::vector{RationalTerm{a->front().denominator, a->front().numerator, -a->front().delay}};
}

RationalSum raised_sum(const RationalSum& base, Expr exponent) {
  if (!exponent.is_constant() || exponent.value() != std::round(exponent.value()) ||
      std::abs(exponent.value()) > highest_filter_order)
    return std::nullopt;
  RationalSum result = number_term(1);
  for (int k = 0; k < std::abs(exponent.value()); ++k) result = multiplied(result, base);
  return exponent.value() < 0 ? inverted(result) : result;
}

/// exp(a + b s) is a gain and a delay.
RationalSum exponential(const RationalSum& exponent) {
  if (!exponent || exponent->size() != 1) return std::nullopt;
  const auto& [top, bottom, delay] = exponent->front();
  if (delay != 0 || top.size() != 2 || bottom.size() != 1) return std::nullopt;
  return std::vector{RationalTerm{{std::exp(top[0] / bottom[0])}, {1}, -top[1] / bottom[0]}};
}

std::complex<double> complex_value(Op op, std::complex<double> a, std::complex<double> b,
                                   std::complex<double> c) {
  switch (op) {
    case Op::Neg: return -a;
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Div: return a / b;
    case Op::Pow: return std::pow(a, b);
    case Op::Sqrt: return std::sqrt(a);
    case Op::Exp: return std::exp(a);
    case Op::Log: return std::log(a);
    case Op::Sin: return std::sin(a);
    case Op::Cos: return std::cos(a);
    case Op::Tan: return std::tan(a);
    case Op::Asin: return std::asin(a);
    case Op::Acos: return std::acos(a);
    case Op::Atan: return std::atan(a);
    case Op::Sinh: return std::sinh(a);
    case Op::Cosh: return std::cosh(a);
    case Op::Tanh: return std::tanh(a);
    case Op::Abs: return std::abs(a);
    case Op::Select: return a != 0.0 ? b : c;
    default: return compute(op, a.real(), b.real(), c.real());
  }
}

}  // namespace

RationalSum as_rational_terms(Expr gain) {
  std::unordered_map<std::uint32_t, RationalSum> known;
  for (const Expr node : nodes_of({gain})) {
    const auto of = [&](int operand) -> const RationalSum& { return known[node[operand].id()]; };
    RationalSum sum;
    switch (node.op()) {
      case Op::Constant: sum = number_term(node.value()); break;
      case Op::Symbol: sum = std::vector{RationalTerm{{0, 1}}}; break;
      case Op::Neg: sum = multiplied(number_term(-1), of(0)); break;
      case Op::Add: sum = added(of(0), of(1)); break;
      case Op::Sub: sum = added(of(0), multiplied(number_term(-1), of(1))); break;
      case Op::Mul: sum = multiplied(of(0), of(1)); break;
      case Op::Div: sum = multiplied(of(0), inverted(of(1))); break;
      case Op::Pow: sum = raised_sum(of(0), node[1]); break;
      case Op::Exp: sum = exponential(of(0)); break;
      default: break;
    }
    if (!sum) return std::nullopt;
    known[node.id()] = std::move(sum);
  }
  return known[gain.id()];
}

CanonicalForm::CanonicalForm(RationalTerm term) {
  Coefficients& top = term.numerator;
  const Coefficients& bottom = term.denominator;
  const std::size_t order = bottom.size() - 1;
  derivatives.resize(std::max(top.size(), order) - order);
  for (; top.size() > order; top.pop_back()) {
    const std::size_t power = top.size() - 1 - order;
    derivatives[power] = traced(Op::Div, top.back(), bottom.back());
    for (std::size_t k = 0; k < order; ++k)
      top[power + k] =
          traced(Op::Sub, top[power + k], traced(Op::Mul, derivatives[power], bottom[k]));
  }
  top.resize(order);
  std::size_t lowest = 0;
  while (bottom[lowest] == 0) ++lowest;
  if (lowest < order)
    rate = traced(Op::Pow, traced(Op::Abs, traced(Op::Div, bottom[lowest], bottom.back()), 0),
                  1 / static_cast<double>(order - lowest));
  for (std::size_t k = 0; k < order; ++k) {
    const double scale =
        traced(Op::Mul, bottom.back(), traced(Op::Pow, rate, static_cast<double>(order - k)));
    feedback.push_back(traced(Op::Div, bottom[k], scale));
    output.push_back(traced(Op::Div, top[k], scale));
  }
}

Expr CanonicalForm::passed(Expr x) const {
  Expr sum = x.pool().constant(0);
  for (const double factor : derivatives) {
    sum += factor * x;
    x = apply(Op::Der, x);
  }
  return sum;
}

TransferFunction::TransferFunction(Expr gain, const Curves& curves) : curves_(&curves) {
  nodes_ = nodes_of({Rewriter(*pool_, [](Expr) { return Expr(); })(gain)});
}

std::complex<double> TransferFunction::operator()(std::complex<double> s) const {
  std::vector<std::complex<double>> values(nodes_.back().id() + 1);
  for (const Expr node : nodes_) {
    const auto of = [&](int operand) { return node[operand] ? values[node[operand].id()] : 0.0; };
    std::complex<double>& value = values[node.id()];
    if (node.op() <= Op::Symbol) {
      value = node.is_constant() ? node.value() : s;
    } else if (node.op() == Op::Curve && std::isfinite(of(1).real())) {
      const Curve& curve = (*curves_)[static_cast<std::size_t>(node[0].value())];
      value = curve.value(curve.piece_at(of(1).real()), of(1).real());
    } else {
      value = complex_value(node.op(), of(0), of(1), of(2));
    }
  }
  return values.back();
}

std::complex<double> TransferFunction::slope(std::complex<double> s) const {
  const std::complex step(0.0, slope_step * std::abs(s));
  return ((*this)(s + step) - (*this)(s - step)) / (2.0 * step);
}

std::optional<double> TransferFunction::steady_gain() const {
  const std::complex<double> lower = (*this)({0, almost_steady});
  const std::complex<double> higher = (*this)({0, 1e10 * almost_steady});
  if (std::abs(lower - higher) <= 1e-9 * std::abs(lower)) return lower.real();
  return std::abs(lower) < std::abs(higher) ? std::optional(0.0) : std::nullopt;
}

}  // namespace galvo
