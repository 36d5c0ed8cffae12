#pragma once

#include "expr/expr.hpp"
#include "expr/surface.hpp"

namespace galvo::conversion::code {

/// How many polynomials a table has, with those outside its grid.
[[nodiscard]] std::size_t count_cells(const Surface& surface);

/// A derivative of a table at `x` and `y`, as a choice among the polynomials of its cells.
[[nodiscard]] Expr cell_formula(const Surface& surface, Surface::Orders orders, Expr x, Expr y);

}  // namespace galvo::conversion::code
