#pragma once

// Ways to rearrange an expression. None changes its value.

#include <initializer_list>

#include "symbolic/algebra.hpp"

namespace galvo::symbolic {

/// Multiplies out the sums that hold a symbol of these natures, but none inside a function or in a
/// denominator.
[[nodiscard]] Sym expand(Sym e, Natures natures = any_nature);

/// A sum with the factors that all its terms share taken out.
[[nodiscard]] Sym factor_out(Sym e);

/// Merges the terms that have the same factors of these natures: m1 l x + m2 l x is (m1 + m2) l x.
[[nodiscard]] Sym collect(Sym e, Natures natures);

/// Takes the commonest factor out of the terms that have it, again and again.
[[nodiscard]] Sym nest(Sym e);

/// Shortens the sines and cosines in an expanded sum.
[[nodiscard]] Sym reduce_angles(Sym e);

/// Expanded, with its angles reduced, and collected by its rates and then its other variables.
[[nodiscard]] Sym tidy(Sym e);

/// The one with the fewest names and numbers; of several, the first.
[[nodiscard]] Sym shortest(std::initializer_list<Sym> forms);

/// `e` as it stands, unless it is shorter when tidied.
[[nodiscard]] Sym neat(Sym e);

/// The sum of the terms that hold a coordinate or a multiplier, and the sum of the others.
[[nodiscard]] std::pair<Sym, Sym> separate(Sym e);

}  // namespace galvo::symbolic
