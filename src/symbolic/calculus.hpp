#pragma once

#include "symbolic/rewrite.hpp"

namespace galvo::symbolic {

/// The chain rule. `known` gives a node's derivative, or an empty `Sym` to leave it to the rule;
/// symbols, rates and integrals that it leaves are constant. A jump contributes nothing.
[[nodiscard]] Sym differentiate(Sym e, const Rule& known);

/// By one symbol, with its other derivatives held.
[[nodiscard]] Sym partial(Sym e, Sym symbol);

/// d/dt.
[[nodiscard]] Sym rate(Sym e);

/// Over time from zero, in closed form as far as that is plain.
[[nodiscard]] Sym integral(Sym e);

/// `e` with the derivative `from` of a variable replaced by `value`, and the higher ones by its
/// rates.
[[nodiscard]] Sym replace(Sym e, Sym from, Sym value);

/// `e` with each area under a law in closed form, where it has a plain one.
[[nodiscard]] Sym closed(Sym e);

/// Whether it is a `delayed` or a `laplace`, which are linear in their first operand.
[[nodiscard]] bool is_filter(Sym e);

/// The transfer function of one of those, at `s`.
[[nodiscard]] Sym gain_of(Sym filter, Sym s);

}  // namespace galvo::symbolic
