#pragma once

#include <vector>

#include "symbolic/motion.hpp"

namespace galvo::symbolic {

struct Accelerations {
  /// Each acceleration that could be solved for, and then the multipliers that came with them.
  std::vector<std::pair<Sym, Sym>> solved;
  std::vector<Sym> massless;  ///< The coordinates that have none in the equations.
  std::vector<Sym> singular;  ///< Those of which only some combinations have one.
  std::vector<Sym> too_long;
};

[[nodiscard]] Accelerations solve_accelerations(const std::vector<Equation>& equations);

/// Groups linear equations, one for each of `wanted`, into sets that share no unknown.
[[nodiscard]] std::vector<std::vector<std::size_t>> blocks_of(const std::vector<Sym>& rows,
                                                              const std::vector<Sym>& wanted);

/// The values of `wanted` that make `rows` zero, each in its simplest form. Empty if they are
/// singular at the constants' values, or not linear. @throws TooLarge
[[nodiscard]] std::vector<Sym> solve_linear(const std::vector<Sym>& rows,
                                            const std::vector<Sym>& wanted);

}  // namespace galvo::symbolic
