#pragma once

#include "expr/expr.hpp"

namespace galvo::conversion::code {

/// `e` multiplied out and collected, with sin^2 + cos^2 = 1, wherever that makes it shorter. The
/// equations of a body shrink to those of a textbook.
[[nodiscard]] Expr tidied(Expr e);

}  // namespace galvo::conversion::code
