#pragma once

#include "symbolic/polynomial.hpp"

namespace galvo::symbolic {

/// An expanded polynomial in factors where that is shorter, with each sum as `arrange` has it.
[[nodiscard]] Sym compact(Sym polynomial, const std::function<Sym(Sym)>& arrange);

/// Divides through by the denominator's first coefficient, if whole numbers would be unwieldy.
void normalise(Quotients& quotients);

/// `e` as one fraction in lowest terms, with its angles reduced. @throws TooLarge
[[nodiscard]] Sym cancel(Sym e);

/// The shortest of `e`, that fraction, and the sum of its terms' fractions.
[[nodiscard]] Sym simplest(Sym e);

/// How an expression behaves as a parameter goes to zero or to infinity.
struct Tendency {
  Sym value;    ///< Empty if it grows without bound.
  Sym leading;  ///< The numerator's coefficient of the power that prevails.
};
/// @throws InputError if the parameter is inside a function in such a way that this cannot tell.
[[nodiscard]] Tendency limit(Sym e, Sym parameter, bool to_infinity);

}  // namespace galvo::symbolic
