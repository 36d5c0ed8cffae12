// Finds how each number of a compiled model follows from some values, by watching the arithmetic
// that compiles it. This is concolic execution (Sen, Marinov and Agha, ESEC/FSE 2005), with each
// number's own digits for its name:
//
// - The values are generic, so a number that comes from them equals no other by chance.
// - An operation on such a number gives its result a formula.
// - A result that does not move with the values, as a comparison's does not, or that equals a
//   number with another formula, as a maximum does, adds the condition that this stays so.
//
// Arithmetic that goes round `Pool`, `TapeRun::trace` and `traced` is not seen. So the caller must
// compare the formulas with a compilation at other values.
#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "base/double_double.hpp"
#include "expr/expr.hpp"

namespace galvo {

/// While one of these lives, it watches its thread.
class ValueTrace {
 public:
  /// `others` are a second set of generic values, which show what moves with them.
  ValueTrace(Pool& pool, std::span<const double> values, std::span<const double> others);
  ValueTrace(const ValueTrace&) = delete;
  ValueTrace& operator=(const ValueTrace&) = delete;
  ~ValueTrace();

  /// While one of these lives, nothing is watched. It is for trials whose numbers reach no run.
  class Pause {
   public:
    Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();

   private:
    ValueTrace* paused_;
  };

  [[nodiscard]] static bool is_watching();
  static void note(Op op, double result, double a, double b = 0, double c = 0);

  /// In `Kind::Parameter` symbols, one for each value. A constant if it comes from none.
  [[nodiscard]] Expr formula(double number) const { return find(number).formula; }
  /// Pairs of ids in the pool, which must have equal values for the formulas to hold.
  [[nodiscard]] const std::set<std::pair<std::uint32_t, std::uint32_t>>& conditions() const {
    return conditions_;
  }

 private:
  struct Origin {
    Expr formula;
    double other = 0;  ///< Its value at the second set.
  };
  [[nodiscard]] Origin find(double number) const;
  void add(double number, Origin origin);
  void require(Expr a, Expr b);
  void take(Op op, double result, std::span<const double> operands);

  Pool& pool_;
  std::map<double, Origin> origins_;  // by magnitude
  std::set<std::pair<std::uint32_t, std::uint32_t>> conditions_;
};

/// Arithmetic outside a pool that a trace should see.
[[nodiscard]] double traced(Op op, double a, double b);
/// The same for a sum, a difference, a product or a quotient in double-double.
[[nodiscard]] DoubleDouble traced(Op op, DoubleDouble a, DoubleDouble b);

}  // namespace galvo
