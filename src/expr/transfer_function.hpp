// The second operand of `Op::Laplace`, once its parameters are numbers.
#pragma once

#include <complex>
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "expr/curve.hpp"
#include "expr/expr.hpp"

namespace galvo {

/// N(s) / D(s) exp(-s `delay`). The coefficients go by rising powers, and the last is not zero.
struct RationalTerm {
  std::vector<double> numerator;
  std::vector<double> denominator = {1};
  double delay = 0;
};

/// The roots of a polynomial of a higher degree are lost in the rounding of its coefficients.
constexpr std::size_t highest_filter_order = 40;

/// `gain` as a sum of such terms, each with a delay of its own. Empty if it is no such sum, or is
/// past `highest_filter_order`.
[[nodiscard]] std::optional<std::vector<RationalTerm>> as_rational_terms(Expr gain);

/// The controller canonical form of N / D. Its states are z0, z1 and so on, where each is the rate
/// of the one before over `rate`, and the last has the rate `rate` (x - sum of `feedback` z). The
/// `rate` is the geometric mean of the poles, so that the states are alike in size.
struct CanonicalForm {
  explicit CanonicalForm(RationalTerm term);

  /// The share of the output that has no states: a sum of x and its derivatives.
  [[nodiscard]] Expr passed(Expr x) const;

  double rate = 1;
  std::vector<double> feedback;
  std::vector<double> output;       ///< The factor of each state.
  std::vector<double> derivatives;  ///< Of x, of its rate, and so on.
};

/// Any transfer function, at a complex frequency. A function that has no complex form, such as a
/// table, takes the real part of its argument. Copies are cheap, and threads may share it.
class TransferFunction {
 public:
  /// `curves` must outlive it.
  TransferFunction(Expr gain, const Curves& curves);

  [[nodiscard]] std::complex<double> operator()(std::complex<double> s) const;

  /// Its derivative, from a difference along the imaginary axis.
  [[nodiscard]] std::complex<double> slope(std::complex<double> s) const;

  /// Its limit at 0 Hz. Empty if it has none.
  [[nodiscard]] std::optional<double> steady_gain() const;

 private:
  std::shared_ptr<Pool> pool_ = std::make_shared<Pool>();
  std::vector<Expr> nodes_;  // operands first
  const Curves* curves_;
};

}  // namespace galvo
