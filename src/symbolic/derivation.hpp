#pragma once

// Everything that `equations` and `transfer` work out.

#include <optional>
#include <string>
#include <vector>

#include "analysis/linear/phasors.hpp"
#include "galvo/equations.hpp"
#include "symbolic/accelerations.hpp"
#include "symbolic/half_order.hpp"
#include "symbolic/hamilton.hpp"
#include "symbolic/newton_euler.hpp"

namespace galvo::symbolic {

/// Which values go by a name, for formulas in this style.
[[nodiscard]] Spelling spelling_for(const Style& style);

/// A parameter that goes to zero or to infinity.
struct Extreme {
  Sym parameter;
  bool infinite = true;
};

struct Derivation {
  /// @throws InputError, SolverError
  Derivation(SymbolTable& symbol_table, const EquationOptions& options,
             std::vector<Diagnostic>& diagnostics);

  std::size_t degrees_of_freedom;
  Formulation formulation;
  bool linearised;
  /// Of the mechanism's constraints that have been eliminated: each multiplier, and its value.
  std::vector<std::pair<Sym, Sym>> reactions;
  std::vector<Sym> free_bodies;  ///< The values of `free_body_formulas`, if those are needed.
  Lagrangian model;
  Totals totals;
  std::vector<Equation> equations;
  Accelerations accelerations;
  std::optional<LinearForm> linear;
  std::optional<MechanismForm> mechanism;
  std::optional<Hamilton> canonical;
  std::optional<HalfOrder> half;
  std::optional<NewtonEuler> balances;

  std::vector<Extreme> extremes;
  std::vector<std::pair<Sym, Sym>> limit_accelerations;
  /// For each coordinate and multiplier that is not among those: what its equation becomes.
  std::vector<Equation> limit_equations;

 private:
  Lagrangian build(SymbolTable& symbol_table, const EquationOptions& options,
                   std::vector<Diagnostic>& diagnostics);
};

/// How one probe answers its sources.
struct Response {
  std::string probe;
  Sym signal;
  Sym first;           ///< The numerator, or the left side of the differential equation.
  Sym second;          ///< The denominator, or the right side.
  bool ratio = false;  ///< Whether it is a ratio of two signals, and not one per unit of input.
};

struct Responses {
  Sym s;
  Sym input;  ///< Empty for a differential equation.
  std::string source;
  bool impedance = false;
  bool linearised = false;
  Lagrangian model;
  std::vector<Extreme> extremes;
  std::vector<Response> each;
};

/// Every source must be a function of time in `symbol_table`, which is of the network of `phasors`.
/// @throws InputError, SolverError
[[nodiscard]] Responses transfer_functions(SymbolTable& symbol_table, const Phasors& phasors,
                                           const TransferOptions& options,
                                           std::vector<Diagnostic>& diagnostics);
[[nodiscard]] Responses differential_equation(SymbolTable& symbol_table,
                                              const EquationOptions& options,
                                              std::vector<Diagnostic>& diagnostics);

}  // namespace galvo::symbolic
