#pragma once

#include <map>

#include "lagrangian/instances.hpp"
#include "lagrangian/lowering.hpp"

namespace galvo {

/// Fills `Dae::steady`, and adds the terms that act only while time is held.
///
/// Holding time must stop each waveform, but not a steady motion. So a support keeps the speed of
/// the polynomial in its position, and a body the rate at which its frame changes its momentum.
/// Both terms have the factor 1 - `Kind::Clock`, which is zero in a run.
class SteadyBuilder {
 public:
  SteadyBuilder(const Elements& elements, const Coordinates& basis, Instances& instances,
                Lowering& lowering, DaeBuilder& builder);

  /// Call it once every part has its equations. With `for_run`, it leaves out what only describes.
  void add_all(bool for_run);

  /// The value of a named signal that a part reads, and that is an unknown. It may vary with time
  /// as the part's own law may.
  void note_signal(PartId part, Expr value) { signals_.emplace(part, value); }

  /// What was added to the equation of a part's coordinate; zero for most.
  [[nodiscard]] Expr added(PartId part, std::uint32_t coordinate) const;

 private:
  void add_support(PartId part);
  void add_momentum_rates(PartId part, bool carried);
  void add_pins();
  void add_periodic(PartId part);
  void add_controlled(PartId part);
  void add_conditions(PartId part);
  std::uint32_t add_auxiliary(const Unknown& meaning);
  [[nodiscard]] Expr in_accelerations(PartId part, std::uint32_t coordinate);
  [[nodiscard]] bool changes_with_time(Expr e);

  const Network& network_;
  const Elements& elements_;
  const Coordinates& basis_;
  Instances& instances_;
  Lowering& lowering_;
  DaeBuilder& builder_;
  Pool& pool_;
  SteadyTerms& terms_;
  Expr held_;
  MapBuilder speeds_;
  MapBuilder accelerations_;
  MapBuilder periodic_;
  MapBuilder controlled_;
  MapBuilder conditions_;
  std::map<Combination, std::uint32_t> carried_;
  std::multimap<PartId, Expr> signals_;
  std::map<std::pair<PartId, std::uint32_t>, Expr> added_;
};

}  // namespace galvo
