#pragma once

// Each body cut free, with Newton's law for its centre and Euler's about it.

#include "symbolic/accelerations.hpp"
#include "symbolic/symbol_table.hpp"

namespace galvo::symbolic {

struct NewtonEuler {
  /// The rate of one component of a momentum, and what causes it.
  struct Balance {
    std::size_t axis = 0;
    bool of_moments = false;
    Sym left;
    Sym right;
  };
  struct Body {
    PartId part = absent;
    bool own_axes = false;  ///< Whether its moments are about its own axes, and not the frame's.
    std::vector<Balance> balances;
  };
  struct Reaction {
    Sym symbol;
    Sym value;   ///< From the balances.
    Sym solved;  ///< The same without accelerations; empty if that is too long, or no different.
  };
  /// The balances summed along one coordinate's virtual displacement.
  struct Projection {
    Sym coordinate;
    Sym left;
    Sym right;
  };

  std::vector<Body> bodies;
  std::vector<Reaction> reactions;
  std::vector<Projection> projections;
  bool has_euler_parameters = false;
};

/// What `formulate` must give as outputs for `newton_euler`, as ids in the formulas' pool.
/// @throws InputError if the model has no free bodies.
[[nodiscard]] std::vector<std::uint32_t> free_body_formulas(const Network& network);

/// `values` are those outputs, in the coordinates that `model` has left, and `eliminated` gives the
/// multipliers that it has not. Each projection is checked
/// against Lagrange's equation.
[[nodiscard]] NewtonEuler newton_euler(SymbolTable& symbol_table, const Lagrangian& model,
                                       const std::vector<Sym>& values,
                                       const Accelerations& accelerations,
                                       const std::vector<std::pair<Sym, Sym>>& eliminated);

}  // namespace galvo::symbolic
