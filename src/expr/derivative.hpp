#pragma once

#include <functional>

#include "expr/expr.hpp"

namespace galvo {

/// Applies the chain rule to `e`. `leaf` gives the derivative of each symbol, `Der` and `Integral`;
/// whatever uses nothing in `varying` is constant. A jump contributes nothing.
[[nodiscard]] Expr differentiate(Expr e, Uses varying, const std::function<Expr(Expr)>& leaf);

/// The partial derivative of `e` by a symbol.
[[nodiscard]] Expr partial(Expr e, Expr symbol);

/// About how much rounding can move the computed value of `e`, in units of the machine epsilon.
/// It is far more than the value where terms cancel, as in exp(v) - 1.
[[nodiscard]] Expr rounding_of(Expr e);

/// The rate at which `e` changes with time while every other symbol is held.
[[nodiscard]] Expr partial_in_time(Expr e);

}  // namespace galvo
