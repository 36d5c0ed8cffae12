#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "model/network.hpp"
#include "symbolic/rewrite.hpp"

namespace galvo::symbolic {

/// What one part, or one of Kirchhoff's laws, adds to a Lagrangian.
struct Contribution {
  explicit Contribution(Sym zero, PartId of = absent)
      : part(of),
        kinetic(zero),
        potential(zero),
        coupling(zero),
        constraint(zero),
        dissipation(zero) {}

  PartId part;
  Sym kinetic;
  Sym potential;
  Sym coupling;
  Sym constraint;  ///< A multiplier times what it holds at zero.
  Sym dissipation;
  std::vector<std::pair<Sym, Sym>> forces;  ///< By coordinate or multiplier.
  std::vector<Sym> place;                   ///< A body's x, y, z and angle.
  std::vector<Sym> spin;                    ///< Its angular velocity, in its own axes.

  [[nodiscard]] Sym lagrangian() const { return kinetic - potential + coupling + constraint; }
  [[nodiscard]] Sym force(Sym z) const;
  void add_force(Sym z, Sym value);
  /// d/dt dL/dz' - dL/dz + dD/dz' - Q
  [[nodiscard]] Sym equation(Sym z) const;
  /// The coordinates and multipliers that it holds or pushes.
  [[nodiscard]] std::vector<Sym> reach() const;
  /// Whether a term holds `z`, or a force pushes it.
  [[nodiscard]] bool acts_on(Sym z) const;

  /// Changes each term, force and place.
  void apply(const std::function<Sym(Sym)>& change);
  /// Puts `value` in place of the coordinate `z`, and passes its force on by virtual work.
  void restate(Sym z, Sym value);
};

/// d/dt dL/dz' - dL/dz
[[nodiscard]] Sym euler_lagrange(Sym lagrangian, Sym z);

/// A whole model, in symbols.
struct Lagrangian {
  Algebra* algebra = nullptr;
  std::vector<Sym> coordinates;
  std::vector<Sym> multipliers;
  std::vector<Contribution> parts;
  std::vector<Sym> outputs;
  /// The named signals that stand by their names, each with its place in `Network::named`. Their
  /// formulas are the last of the `outputs`.
  std::vector<std::pair<Sym, std::uint32_t>> named;
  /// For each of those: its period, offset and initial value if it is sampled, or else nothing.
  std::vector<std::vector<Sym>> clocks;
  std::vector<std::pair<PartId, Sym>> sources;  ///< Those that are functions of time.

  /// What the terms leave unsaid, and of which parts.
  std::map<std::string_view, std::vector<PartId>> remarks;

  /// The signal that each coordinate, rate and multiplier is.
  std::unordered_map<Sym, Signal, Hash> signals;
  /// The coordinates at t = 0. One that only counts from some arbitrary zero stands for itself, and
  /// one that is not here starts at zero.
  Values starts;
  std::vector<Sym> expendable;  ///< The coordinates, from the first to be eliminated to the last.
  std::vector<Sym> nodes;       ///< The mechanical nodes among them.
  std::vector<std::pair<Sym, Sym>> eliminated;  ///< In terms of those that are left.
  std::vector<std::pair<Sym, Sym>> steady;      ///< If it is linearised: the point.

  bool about_steady = false;                  ///< Whether any coefficient depends on that.
  std::vector<std::pair<Sym, Sym>> launches;  ///< The rates that are given for t = 0.

  /// The coordinates, and then the multipliers.
  [[nodiscard]] std::vector<Sym> all() const;
  [[nodiscard]] Sym total(Sym Contribution::* term) const;
  [[nodiscard]] Sym force(Sym z) const;
  [[nodiscard]] Sym equation(Sym z) const;
  /// Null if that part is not among `sources`.
  [[nodiscard]] Sym source(PartId part) const;

  /// The coordinates that do not start at zero, and where they do.
  [[nodiscard]] std::vector<std::pair<Sym, Sym>> initial() const;

  /// The value at t = 0 of a sum of multiples of coordinates. It is made zero if there is still a
  /// choice.
  Sym offset(Sym sum);
};

}  // namespace galvo::symbolic
