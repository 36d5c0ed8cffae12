#pragma once

#include <functional>

#include "expr/expr.hpp"

namespace galvo {

/// Applies the chain rule to `e`. `leaf` gives the derivative of each symbol, `Der` and `Integral`;
/// whatever uses nothing in `varying` is constant. A jump contributes nothing.
[[nodiscard]] Expr differentiate(Expr e, Uses varying, const std::function<Expr(Expr)>& leaf);

/// The partial derivative of `e` by a symbol.
[[nodiscard]] Expr partial(Expr e, Expr symbol);

/// The rate at which `e` changes with time while every other symbol is held.
[[nodiscard]] Expr partial_in_time(Expr e);

}  // namespace galvo
