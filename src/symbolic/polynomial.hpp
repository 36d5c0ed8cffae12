#pragma once

// Quotients of polynomials, on FLINT. Each symbol and each call counts as a variable of its own.

#include <optional>
#include <vector>

#include "symbolic/algebra.hpp"

namespace galvo::symbolic {

using Matrix = std::vector<std::vector<Sym>>;

/// Expanded numerators over one expanded denominator, with no factor that all of them share.
struct Quotients {
  std::vector<Sym> numerators;
  Sym denominator;
};

/// `values` over their least common denominator. @throws TooLarge
[[nodiscard]] Quotients over_one_denominator(const std::vector<Sym>& values);

/// A polynomial as the product of its irreducible factors, if it is short enough for that to be
/// quick.
[[nodiscard]] Sym factored(Sym polynomial);

/// Stands for row . A^-1 column + direct.
struct Border {
  std::vector<Sym> row;
  std::vector<Sym> column;
  Sym direct;
  bool wanted = true;  ///< If not, it has no numerator, but the denominator is still one of its.
};

/// The values of the borders of the square matrix A, or nothing if that is singular.
/// @throws TooLarge if a polynomial on the way has more than `most_terms`.
[[nodiscard]] std::optional<Quotients> solve(const Matrix& matrix,
                                             const std::vector<Border>& borders,
                                             std::size_t most_terms);

}  // namespace galvo::symbolic
