#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace galvo {

/// A number with its derivatives by some values. Those that `slopes` lacks are zero.
struct Dual {
  double value = 0;
  std::vector<double> slopes;

  [[nodiscard]] double slope(std::size_t k) const { return k < slopes.size() ? slopes[k] : 0; }
};

/// A function of `a` and `b` that has this value and these partial derivatives.
[[nodiscard]] inline Dual chain(double value, double by_a, const Dual& a, double by_b = 0,
                                const Dual& b = {}) {
  Dual result{value, std::vector<double>(std::max(a.slopes.size(), b.slopes.size()))};
  for (std::size_t k = 0; k < result.slopes.size(); ++k)
    result.slopes[k] = by_a * a.slope(k) + by_b * b.slope(k);
  return result;
}

inline Dual operator+(const Dual& a, const Dual& b) { return chain(a.value + b.value, 1, a, 1, b); }
inline Dual operator-(const Dual& a, const Dual& b) {
  return chain(a.value - b.value, 1, a, -1, b);
}
inline Dual operator*(double a, const Dual& b) { return chain(a * b.value, a, b); }
inline Dual operator*(const Dual& a, const Dual& b) {
  return chain(a.value * b.value, b.value, a, a.value, b);
}
inline Dual operator/(const Dual& a, const Dual& b) {
  const double ratio = a.value / b.value;
  return chain(ratio, 1 / b.value, a, -ratio / b.value, b);
}

/// At zero, where it has no derivative, its slopes are zero.
[[nodiscard]] inline Dual square_root(const Dual& a) {
  const double root = std::sqrt(a.value);
  return chain(root, root > 0 ? 0.5 / root : 0, a);
}

/// Thrown where the linearised equations do not give a derivative that is asked for.
struct NoDerivative {};

}  // namespace galvo
