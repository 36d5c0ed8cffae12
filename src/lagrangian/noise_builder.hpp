#pragma once

#include <map>

#include "lagrangian/instances.hpp"
#include "lagrangian/lowering.hpp"

namespace galvo {

/// Fills `Dae::noise`.
///
/// By the fluctuation-dissipation theorem (H. Callen and T. Welton, 1951), Rayleigh's function D
/// comes with random forces on its coordinates, whose one-sided cross densities are
///
///     S_jk = 4 k T d2D / dz_j' dz_k'.
///
/// In a resistor that is Johnson's noise, and in a damper the force of Brownian motion. A thermal
/// bond carries no power, and has the mean square of its two temperatures in place of T. A type
/// that is not in equilibrium, as a junction is not, states its sources itself.
class NoiseBuilder {
 public:
  /// Adds the terms and their densities, which may ask for more readings. `ambient` is in K.
  NoiseBuilder(const Elements& elements, Instances& instances, Lowering& lowering,
               DaeBuilder& builder, double ambient);

  /// Adds the inputs, once every signal has been read.
  void connect();

 private:
  /// Coordinates of one part, each with whether the force acts against it.
  using Direction = std::vector<std::pair<std::uint32_t, bool>>;
  /// A `NoiseSource` on two directions.
  struct Correlation {
    Direction first;
    Direction second;
    NoiseSource source;
  };

  [[nodiscard]] static std::vector<Correlation> correlations(const ElementEquations& element);
  void add_part(PartId part, const std::vector<Correlation>& all);
  void add_field_terms(PartId part, const ElementEquations& element);
  void add_term(PartId part, std::uint32_t first, std::uint32_t second, const NoiseSource& source);
  [[nodiscard]] Expr temperature(PartId part);
  [[nodiscard]] std::uint32_t input(PartId part, const Direction& direction);

  const Network& network_;
  const Elements& elements_;
  Instances& instances_;
  Lowering& lowering_;
  DaeBuilder& builder_;
  double ambient_;
  MapBuilder densities_;
  std::vector<std::pair<PartId, Direction>> inputs_;
};

}  // namespace galvo
