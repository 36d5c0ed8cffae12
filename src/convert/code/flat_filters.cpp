// The states of a `laplace`.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "convert/code/flat_formulas.hpp"
#include "expr/transfer_function.hpp"

namespace galvo::conversion::code {
namespace {

using Polynomial = std::vector<Expr>;  // by rising powers of s

struct Ratio {
  Polynomial top;
  Polynomial bottom;
};

Polynomial times(const Polynomial& a, const Polynomial& b) {
  Polynomial product(a.size() + b.size() - 1, a.front().pool().constant(0));
  for (std::size_t j = 0; j < a.size(); ++j) {
    for (std::size_t k = 0; k < b.size(); ++k) product[j + k] += a[j] * b[k];
  }
  return product;
}

Ratio times(const Ratio& a, const Ratio& b) {
  return {times(a.top, b.top), times(a.bottom, b.bottom)};
}

Ratio plus(const Ratio& a, const Ratio& b, double sign) {
  const bool alike = a.bottom == b.bottom;
  Ratio sum = alike ? a : times(a, {b.bottom, b.bottom});
  const Polynomial added = alike ? b.top : times(b.top, a.bottom);
  sum.top.resize(std::max(sum.top.size(), added.size()), added.front().pool().constant(0));
  for (std::size_t k = 0; k < added.size(); ++k) sum.top[k] += sign * added[k];
  return sum;
}

/// Empty if `gain` has more than arithmetic and whole powers of s.
std::optional<Ratio> as_ratio(Expr gain) {
  const Expr one = gain.pool().constant(1);
  if (!gain.has(uses(Kind::Frequency))) return Ratio{{gain}, {one}};
  if (gain.is(Kind::Frequency)) return Ratio{{gain.pool().constant(0), one}, {one}};
  const auto a = as_ratio(gain[0]);
  const auto b = gain[1] ? as_ratio(gain[1]) : Ratio{{-one}, {one}};
  if (!a || !b) return std::nullopt;
  switch (gain.op()) {
    case Op::Neg:
    case Op::Mul: return times(*a, *b);
    case Op::Div: return times(*a, {b->bottom, b->top});
    case Op::Add: return plus(*a, *b, 1);
    case Op::Sub: return plus(*a, *b, -1);
    default: break;
  }
  if (gain.op() != Op::Pow || !gain[1].is_constant()) return std::nullopt;
  Ratio power{{one}, {one}};
  for (int k = 0; k < std::abs(gain[1].value()); ++k) power = times(power, *a);
  return gain[1].value() < 0 ? Ratio{power.bottom, power.top} : power;
}

}  // namespace

Expr FlatFormulas::filter(Expr e) {
  const auto terms = as_rational_terms(flat_.folded(e[1]));
  if (!terms) {
    flat_.refuse(part_,
                 owner() +
                     " has a transfer function that is not rational, so no finite number "
                     "of states gives it",
                 "use a ratio of polynomials in s, or a ladder for a lossy line, or export an FMU");
  }
  if (const auto ratio = as_ratio(e[1]); ratio && !flat_.folded(ratio->bottom.back()).is(0))
    return rational_filter(e[0], ratio->top, ratio->bottom);
  flat_.fix(e[1]);
  const auto constants = [&](const std::vector<double>& numbers) {
    Polynomial all;
    for (const double number : numbers) all.push_back(pool_.constant(number));
    return all;
  };
  Expr sum = pool_.constant(0);
  for (const RationalTerm& term : *terms) {
    sum += rational_filter(apply(Op::Delayed, e[0], pool_.constant(term.delay), pool_.constant(0)),
                           constants(term.numerator), constants(term.denominator));
  }
  return sum;
}

/// The controller canonical form. Each state is the rate of the one before over `rate`, which is
/// the geometric mean of the poles, so that all of them are about as large as x.
Expr FlatFormulas::rational_filter(Expr x, const Polynomial& numerator,
                                   const Polynomial& denominator) {
  const std::size_t order = denominator.size() - 1;
  RationalTerm numbers{{1}, {}};
  for (const Expr each : denominator) numbers.denominator.push_back(flat_.folded(each).value());
  // Rounded, since any number of this size will do.
  const double rate = std::exp2(std::round(std::log2(CanonicalForm(numbers).rate)));
  const Expr gain = std::pow(rate, order) * denominator.back();
  const Expr input = lower_(x);
  Polynomial states;
  for (std::size_t k = 0; k < order; ++k) {
    const bool rests = k == 0 && flat_.starts_steady() && numbers.denominator.front() != 0;
    states.push_back(flat_.symbol(add({.name = fmt::format("{}_filter{}", stem_, k + 1),
                                       .meaning = "a state of the filter in " + owner(),
                                       .reading = reading(rests ? x * gain / denominator[0] : x),
                                       .reads_only_size = !rests})));
    if (k == 0) doubt_steady_start("a filter");
  }
  Expr highest = input;
  for (std::size_t k = 0; k < order; ++k)
    highest -= std::pow(rate, k) * denominator[k] / gain * states[k];
  states.push_back(highest);
  for (std::size_t k = 0; k < order; ++k) {
    flat_.equations.push_back(
        {apply(Op::Der, states[k]), rate * states[k + 1], absent, states[k].index()});
  }
  Expr output = pool_.constant(0);
  for (std::size_t k = 0; k < numerator.size(); ++k) {
    if (k == states.size())
      states.push_back(apply(Op::Der, helper("passed", states.back())) / rate);
    output += std::pow(rate, k) * numerator[k] / gain * states[k];
  }
  return output;
}

}  // namespace galvo::conversion::code
