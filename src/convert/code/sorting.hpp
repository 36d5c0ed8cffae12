// Sorts a flat model's equations into the form
//
//     x' = f(x, z, t),    0 = g(x, z, t),
//
// by Gaussian elimination on formulas. The unknowns are the rates, and the variables whose rates do
// not appear. An equation that is linear in one of them, with a constant factor, is solved for it.
// What is left over is z and g.
//
// An equation that has no unknown left ties the states to each other, and is differentiated (as in
// D. Luenberger's shuffle algorithm, Automatica 14, 1978). If it is linear in a state, that is a
// state no longer. Otherwise it is an invariant c, and the equation becomes c' + `damping` c = 0,
// so that any drift dies away (J. Baumgarte, 1972).
#pragma once

#include <map>

#include "convert/code/flat_model.hpp"
#include "expr/rewrite.hpp"

namespace galvo::conversion::code {

struct SortedEquations {
  struct State {
    std::uint32_t variable = 0;
    Expr rate;
    /// The share of the variable that jumps with a source. The state is the variable less this.
    Expr jump;
  };

  std::vector<State> states;
  std::vector<Expr> algebraic;  ///< z: symbols of `Kind::Unknown` and `Kind::UnknownRate`.
  std::vector<Expr> residuals;  ///< g
  std::vector<Expr> invariants;
  bool has_impulses = false;  ///< Whether a store may be made to jump, by a source or an impact.
  std::vector<Expr> values;   ///< Of every variable, in x, z and t.

  /// `e`, which has no rates, in x, z and t.
  [[nodiscard]] Expr resolved(Expr e) const;
  /// A symbol, in 1/s.
  [[nodiscard]] static Expr damping(Pool& pool) { return pool.symbol(Kind::Frequency); }
};

/// A valve that blocks leaks this share of its flow, and one that conducts drops this share of what
/// is across it. Without that, nothing would decide a node between two valves.
constexpr double valve_leak = 1e-9;

/// The size of a valve's push over that of its flow.
[[nodiscard]] double valve_impedance(const FlatModel& flat, const FlatLimit& valve);

/// `stop` is the length of the run. @throws InputError if a jump would need an impulse that no
/// choice of states can take in.
[[nodiscard]] SortedEquations sort_equations(FlatModel& flat, double stop);

/// The variables that may be given any initial values: the states, less one for each invariant.
[[nodiscard]] std::vector<std::uint32_t> free_states(FlatModel& flat,
                                                     const SortedEquations& sorted);

}  // namespace galvo::conversion::code
