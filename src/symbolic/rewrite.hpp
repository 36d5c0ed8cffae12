#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "symbolic/algebra.hpp"

namespace galvo::symbolic {

/// A node's replacement, or an empty `Sym` to have it rebuilt from its rewritten operands.
using Rule = std::function<Sym(Sym)>;
using Values = std::unordered_map<Sym, Sym, Hash>;

/// Rebuilds `e` from the top down, each shared node once.
[[nodiscard]] Sym rewrite(Sym e, const Rule& rule);

/// `e` with `operand` applied to each of its operands or bases.
[[nodiscard]] Sym rebuild(Sym e, const std::function<Sym(Sym)>& operand);

/// `e` with exactly these symbols replaced, and not their derivatives.
[[nodiscard]] Sym substitute(Sym e, const Values& values);

/// The distinct nodes of `e` that are `wanted`, in the order of a sum.
[[nodiscard]] std::vector<Sym> find_all(Sym e, const std::function<bool(Sym)>& wanted);
/// Whether there is any such node.
[[nodiscard]] bool contains(Sym e, const std::function<bool(Sym)>& wanted);

/// The distinct symbols of these natures; each derivative counts as one.
[[nodiscard]] std::vector<Sym> symbols_in(Sym e, Natures natures);

/// Whether `e` holds the symbol, or any of its derivatives.
[[nodiscard]] bool mentions(Sym e, Sym symbol);

/// Whether it holds exactly that derivative.
[[nodiscard]] bool holds(Sym e, Sym symbol);

}  // namespace galvo::symbolic
