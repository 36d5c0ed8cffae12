#pragma once

#include <functional>
#include <vector>

#include "base/dual.hpp"

namespace galvo {

/// How a signal y(x), of time or of frequency, changes in each of several directions. In a small
/// move e, what the signal does at x comes to happen at x + e `shift`, and its value there gains
/// e `change`. The shift is constant between the signal's corners.
class SignalTangent {
 public:
  SignalTangent() = default;
  SignalTangent(const SignalTangent&) = delete;
  SignalTangent& operator=(const SignalTangent&) = delete;
  virtual ~SignalTangent() = default;

  /// The signal on one side of a place.
  struct Side {
    bool before = false;  ///< Whether it ends at a corner there.
    double value = 0;
    double rate = 0;  ///< By x, to a few digits; needed only with a shift.
    std::vector<double> shift;
    std::vector<double> change;
    std::vector<double> change_rate;  ///< By x, if it is asked for.
    std::vector<double> corner;       ///< How the corner moves; empty if there is none there.
  };
  /// In order. There are several only at a corner.
  [[nodiscard]] virtual std::vector<Side> sides(double place, bool with_rates) = 0;

  /// A function g(x, y), with its partial derivatives.
  struct Term {
    double value = 0;
    double by_place = 0;
    double by_signal = 0;
  };
  struct Integrand {
    std::function<Term(double, double)> at;
    double longest = HUGE_VAL;  ///< A length of x over which g itself is nearly a polynomial.
  };
  /// The slopes of the integral of g. An impulse at `from` counts, and one at `to` does not.
  [[nodiscard]] virtual std::vector<double> integral(const Dual& from, const Dual& to,
                                                     const Integrand& integrand) = 0;

  [[nodiscard]] virtual std::size_t directions() const = 0;
};

}  // namespace galvo
