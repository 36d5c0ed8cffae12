#pragma once

// The state equations of a bond graph.
//
// The stores are taken in the order written. One whose law adds nothing to the rank of the laws
// before it is dependent: its rate is taken as known, and its content is solved for with the bonds'
// variables. The contents are then differentiated, which gives equations for those rates.

#include <optional>

#include "convert/states/bond_laws.hpp"
#include "symbolic/polynomial.hpp"

namespace galvo::conversion {

struct StateForm {
  using Pairs = std::vector<std::pair<Sym, Sym>>;
  using Outputs = std::vector<std::pair<std::string, Sym>>;

  /// x' = a x + b u and y = c x + d u, where y is the `outputs`.
  struct Matrices {
    std::vector<Sym> inputs;  ///< Sources, their rates, and 1 if there is a constant term.
    symbolic::Matrix a;
    symbolic::Matrix b;
    symbolic::Matrix c;
    symbolic::Matrix d;
  };
  /// x' = (j - r) grad H + b u
  struct PortHamiltonian {
    Sym hamiltonian;
    symbolic::Matrix j;
    symbolic::Matrix r;
  };

  BondLaws laws;
  std::vector<Solution> stages;  ///< For the bonds' variables, and then for rates.
  std::vector<Sym> states;
  Pairs rates;                 ///< By state.
  Pairs dependent;             ///< The content of each other store.
  Pairs latches;               ///< The state of each switch that keeps one, and what that becomes.
  Pairs levels;                ///< For each store: its content, and the other variable of its bond.
  std::vector<Sym> implicit;   ///< The variables that have no formula...
  std::vector<Sym> residuals;  ///< ...and what is zero at their values.
  Outputs outputs;             ///< The probes, in SI.
  Outputs nonlinear_outputs;   ///< Those of a linear model that have no row in `c` and `d`.
  std::optional<Matrices> matrices;
  std::optional<PortHamiltonian> port_hamiltonian;
};

/// @throws InputError if the laws have no such form.
[[nodiscard]] StateForm state_form(BondLaws laws, const Network& network);

/// Adds the matrices, if the equations are linear with constant coefficients.
void add_state_matrices(StateForm& form, symbolic::Algebra& algebra);

/// @throws InputError if the model has no such form.
void add_port_hamiltonian(StateForm& form, symbolic::Algebra& algebra);

}  // namespace galvo::conversion
