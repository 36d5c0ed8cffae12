#pragma once

#include <vector>

#include "expr/expr.hpp"

namespace galvo::conversion {

/// An expression as a number plus multiples of expressions that are no such sums.
struct Sum {
  explicit Sum(Expr e);

  /// The factor of `term`, if that is all there is to the sum; else 0.
  [[nodiscard]] double multiple_of(Expr term) const {
    return offset == 0 && terms.size() == 1 && terms[0].first == term ? terms[0].second : 0;
  }

  double offset = 0;
  std::vector<std::pair<Expr, double>> terms;
};

/// Whether it is in numbers and parameters alone.
[[nodiscard]] inline bool is_fixed(Expr e) {
  return !e.has((any_symbol & ~uses(Kind::Parameter)) | calculus);
}

/// The same, where the offset and the factors may be in parameters too.
struct LinearForm {
  explicit LinearForm(Expr e);

  /// The factor of `term`, if that is all there is; else empty.
  [[nodiscard]] Expr multiple_of(Expr term) const {
    return offset.is(0) && terms.size() == 1 && terms[0].first == term ? terms[0].second : Expr();
  }

  Expr offset;
  std::vector<std::pair<Expr, Expr>> terms;
};

/// A product or a quotient with its numbers gathered, and its equal factors cancelled.
[[nodiscard]] Expr tidy_product(Expr e);

}  // namespace galvo::conversion
