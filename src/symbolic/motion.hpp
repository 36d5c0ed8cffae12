#pragma once

#include <optional>
#include <string>
#include <vector>

#include "symbolic/lagrangian.hpp"
#include "symbolic/polynomial.hpp"

namespace galvo::symbolic {

/// The sums of the parts' terms, without those that hold no coordinate.
struct Totals {
  explicit Totals(const Lagrangian& model);

  Sym kinetic;
  Sym potential;
  Sym dissipation;
  Sym coupling;
  Sym constraint;

  [[nodiscard]] Sym lagrangian() const { return kinetic - potential + coupling + constraint; }
  /// For showing: with the area under each law in closed form, as far as it has one.
  [[nodiscard]] Totals written_out() const;
  /// For showing: the Lagrangian with its kinds of term in order.
  [[nodiscard]] Sym in_order() const;
};

/// Lagrange's equation for a coordinate or a multiplier, with the sources on its right.
struct Equation {
  Sym variable;
  Sym left;
  Sym right;
  Sym shown;     ///< `left`, in the order of inertia, losses, springs, and couplings.
  Sym inertial;  ///< What the kinetic energy gives of d/dt dL/dz' - dL/dz.

  [[nodiscard]] Sym residual() const { return left - right; }
};

/// `e` = 0, with what holds no unknown on the right, and no sign in front.
[[nodiscard]] Equation balance(Sym variable, Sym e);

[[nodiscard]] std::vector<Equation> equations_of_motion(const Lagrangian& model,
                                                        const Totals& totals);

/// M z'' + C z' + K z = f, over the coordinates and then the multipliers.
struct LinearForm {
  Matrix mass;
  Matrix damping;
  Matrix stiffness;
  std::vector<Sym> drive;
};
/// Nothing unless the coefficients are constant.
[[nodiscard]] std::optional<LinearForm> linear_form(const Lagrangian& model, const Totals& totals);

/// M(z) z'' + c(z, z') + g(z) = the other forces, over the coordinates.
struct MechanismForm {
  Matrix mass;
  std::vector<Sym> coriolis;
  std::vector<Sym> gravity;
  std::vector<Sym> applied;
};
/// Nothing unless the model has a body.
[[nodiscard]] std::optional<MechanismForm> mechanism_form(const Lagrangian& model,
                                                          const Totals& totals,
                                                          const std::vector<Equation>& equations);

}  // namespace galvo::symbolic
