#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "lagrangian/coordinates.hpp"
#include "lagrangian/dae_builder.hpp"
#include "lagrangian/element_equations.hpp"

namespace galvo {

/// Places each part's form among the unknowns of the whole network.
///
/// This is where Lagrange's equations are reduced. The unknowns are rates, so Kirchhoff's laws hold
/// on the rates, and a displacement that no equation holds is never made. One that is held becomes
/// a state of its own, so a shaft's twist is not the difference of two angles that grow for hours.
class Instances {
 public:
  /// Adds every part's own unknowns.
  Instances(const Elements& elements, const Coordinates& basis, const NodeCollapsing& collapsing,
            DaeBuilder& builder);

  /// The unknowns that make one of a form's variables. A displacement is made when first asked for.
  void variable(PartId part, std::uint32_t index, Combination& out);
  [[nodiscard]] Combination variable(PartId part, std::uint32_t coordinate, Facet facet);

  /// An expression of a part's form, in the network's unknowns. It has not been lowered.
  /// `fixed` may put something else in a variable's place.
  [[nodiscard]] Expr place(PartId part, Expr e, const std::function<Expr(Expr)>& fixed = {});
  [[nodiscard]] Expr signal(const Signal& signal);
  /// The same as `place`, for an expression whose inputs index the network's `signals`.
  [[nodiscard]] Expr place_signals(Expr e);
  /// The first of the part's own modes, which are made when first asked for.
  [[nodiscard]] std::uint32_t first_mode(PartId part);

  /// An unknown that stands for a port's through variable, whose equation is still to be added.
  struct Reading {
    PartId part;
    std::uint32_t port;
    std::uint32_t unknown;
  };
  [[nodiscard]] const std::vector<Reading>& readings() const { return readings_; }
  /// A named signal that has been read, and whose equation is still to be added.
  struct Named {
    std::uint32_t signal;
    std::uint32_t unknown;  ///< 0 if it is sampled.
    std::uint32_t mode;     ///< The first of its `Sampler`, if it is.
  };
  [[nodiscard]] const std::vector<Named>& named() const { return named_; }

  /// From now on, only probes ask for signals.
  void begin_probes() { probing_ = true; }

  /// From now on, a part's through variable and its loss include its noise.
  void include_noise() { noisy_ = true; }
  /// By part and coordinate: an unknown for each random force that a signal has read. Their
  /// equations are still to be added.
  [[nodiscard]] const auto& random_forces() const { return random_forces_; }

 private:
  [[nodiscard]] std::uint32_t own_unknown(PartId part, std::uint32_t coordinate, Facet facet) const;
  std::uint32_t gap(NodeId a, NodeId b, Unknown meaning);
  std::uint32_t displacement(PartId part, std::uint32_t coordinate);
  Expr through(PartId part, std::uint32_t port);
  Expr through_integral(PartId part, std::uint32_t port);
  Expr linkage(PartId part, std::uint32_t port);
  Expr power(PartId part, std::uint32_t port);
  Expr imposed(NodeId node);
  Expr random_force(PartId part, std::uint32_t coordinate);
  Expr random_power(PartId part);
  Expr named_signal(std::uint32_t k);
  [[nodiscard]] Unknown meaning(PartId part, std::size_t port, Variable variable) const;

  const Network& network_;
  const Elements& elements_;
  const Coordinates& basis_;
  const NodeCollapsing& collapsing_;
  DaeBuilder& builder_;
  Pool& pool_;
  std::vector<std::uint32_t> first_unknowns_;
  std::unordered_map<std::uint64_t, std::uint32_t> gaps_;           // by their two nodes
  std::unordered_map<std::uint64_t, std::uint32_t> displacements_;  // by part and coordinate
  std::multimap<PartId, Branch> links_;                             // to the ports that link a part
  std::unordered_map<PartId, std::uint32_t> first_modes_;
  std::vector<Reading> readings_;
  std::vector<Named> named_;
  std::unordered_map<std::uint32_t, Expr> named_values_;
  std::unordered_map<std::uint64_t, std::uint32_t> reading_unknowns_;
  std::vector<PartId> storing_;  // the parts whose stored energy is being placed
  bool probing_ = false;
  bool noisy_ = false;
  std::map<std::pair<PartId, std::uint32_t>, std::uint32_t> random_forces_;
};

}  // namespace galvo
