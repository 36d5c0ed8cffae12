#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "galvo/formulation.hpp"
#include "model/graph.hpp"
#include "model/network.hpp"

namespace galvo {

/// How a port ties its two nodes together, from the firmest to the loosest at high frequency.
/// It follows from which derivatives the energies have, never from the tag.
enum class Tie : std::uint8_t { Rigid, Capacitive, Resistive, Coupled, Inductive, Open };

/// A part's coordinates are numbered: for port k, 2k is its flux or displacement and 2k + 1 its
/// charge; after the ports comes the multiplier of its constraint.
[[nodiscard]] constexpr std::uint32_t across_coordinate(std::size_t port) {
  return static_cast<std::uint32_t>(2 * port);
}
[[nodiscard]] constexpr std::uint32_t through_coordinate(std::size_t port) {
  return across_coordinate(port) + 1;
}

/// The symbol that a component's energies are written in.
[[nodiscard]] Expr port_variable(Pool& pool, Variable which, std::size_t port);

/// Each coordinate has three variables, which are `Variable` symbols in a form.
enum class Facet : std::uint8_t { Rate, Displacement, Momentum };
constexpr std::uint32_t facets = 3;

[[nodiscard]] constexpr std::uint32_t variable_index(std::uint32_t coordinate, Facet facet) {
  return facets * coordinate + static_cast<std::uint32_t>(facet);
}

/// Lagrange's equations for one signature, in its own variables, slots and inputs.
struct ElementEquations {
  struct Coordinate {
    bool active = false;
    /// d/dt dL/dz' - dL/dz + dD/dz' - Q. For an across coordinate this is the port's through
    /// variable, and the network sums it at the nodes.
    Expr equation;
    Expr momentum;  ///< The part of dL/dz' that a jump must conserve.
    /// If the momentum is not linear with constant coefficients, it is an unknown of its own.
    bool own_momentum = false;
    Expr linkage;  ///< All of dL/dz' that the part itself has.
  };

  std::vector<Coordinate> coordinates;
  std::vector<Tie> ties;
  Expr invariant;  ///< What must stay zero, whose rate is the equation of `invariant_of`.
  std::uint32_t invariant_of = 0;
  bool ideal_output =
      false;  ///< Whether it imposes a law on another port than the one that it drives.
  /// The law that `invariant_of` has for its equation, if that is one of limits. The equation is in
  /// the modes of a `Complementarity`, counted from zero.
  std::optional<LimitLaw> limit;
  Expr contact_speed;
  bool has_hysteresis = false;
  Expr stored;
  Expr lost;                       ///< Power.
  Expr supplied;                   ///< Power.
  Expr dissipation;                ///< Rayleigh's function.
  std::vector<NoiseSource> noise;  ///< The sources that its type states.
  std::vector<std::pair<Expr, Expr>> initial;
  std::vector<std::uint32_t> variables;  ///< Those that the equations use.
  /// Whether it is free of signals, time and switches, so that instances differ only in numbers.
  bool plain = true;
  bool controlled =
      false;  ///< Whether its ties may be other than they look, as if it reads signals.

  [[nodiscard]] std::uint32_t multiplier() const {
    return static_cast<std::uint32_t>(coordinates.size() - 1);
  }
};

/// What, besides its signature, a part's form depends on.
struct Setting {
  bool probed = false;  ///< A law that has both forms is stated in the through variable.
  bool driven = false;  ///< A source gains an input after its last.
  bool jolted = false;  ///< Displacements may jump, since the model imposes some.
  Statement statement = Statement::Natural;
  Stage stage = Stage::Run;
  bool settable = false;  ///< A source has two modes: whether it has been set, and to what.
};

/// How a formulation would have each part state its law.
[[nodiscard]] std::vector<Statement> statements(const Network& network, Formulation formulation);

/// Derives a form in `pool`, which must be a copy of the network's.
[[nodiscard]] ElementEquations derive(const Signature& signature, Pool& pool, Setting setting);

/// The form of each part of a network.
class Elements {
 public:
  /// `driven` is the source that gains an input, if any.
  explicit Elements(const Network& network, Formulation formulation = Formulation::Mixed,
                    PartId driven = absent, Stage stage = Stage::Run, bool settable = false,
                    std::span<const PartId> more_driven = {});
  Elements(const Elements&) = delete;
  Elements& operator=(const Elements&) = delete;
  ~Elements() = default;

  [[nodiscard]] Pool& pool() { return pool_; }
  [[nodiscard]] std::size_t count() const { return elements_.size(); }
  [[nodiscard]] std::size_t index(PartId part) const { return indices_[part]; }
  [[nodiscard]] const ElementEquations& operator[](PartId part) const {
    return elements_[indices_[part]];
  }
  [[nodiscard]] Tie tie(Branch branch) const { return (*this)[branch.part].ties[branch.port]; }

 private:
  Pool pool_;
  std::deque<ElementEquations> elements_;
  std::vector<std::uint32_t> indices_;
};

}  // namespace galvo
