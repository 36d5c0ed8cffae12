#pragma once

#include <unordered_map>

#include "expr/rewrite.hpp"
#include "lagrangian/dae_builder.hpp"
#include "lagrangian/table_ends.hpp"

namespace galvo {

struct CanonicalForm;
class TransferFunction;

/// Turns an expression in the unknowns into one that is smooth between events and has no memory.
/// Each jump or corner becomes a switch, and each rate, integral, filter or delay has unknowns.
/// Equal ones are shared.
class Lowering {
 public:
  explicit Lowering(DaeBuilder& builder);

  /// The unknowns that are made from now on belong to this part or probe.
  void set_owner(Unknown::Of of, std::uint32_t subject);

  [[nodiscard]] Expr for_equation(Expr e) { return equation_(e); }
  /// A jump that depends on the unknowns stays as it is, for nothing need be integrated across it.
  /// But if the equations have it too, it follows their switch: close to the event the two could
  /// disagree, and a closed switch's current would meet its open resistance.
  [[nodiscard]] Expr for_output(Expr e) { return output_(e); }

  /// An unknown that equals `e`, for the event locator to watch.
  [[nodiscard]] std::uint32_t condition(Expr e) { return unknown_for(e, Unknown::Role::Condition); }
  [[nodiscard]] const Unknown& owner() const { return owner_; }

  /// Whether any filter has states, which no energy keeps from growing.
  [[nodiscard]] bool has_filters() const { return has_filters_; }

  /// Sets the start of the unknowns that were made here, once all the others have theirs.
  void finish_start();

 private:
  enum class Purpose : std::uint8_t { Equation, Guarded, Output };

  Expr lower(Expr e, Purpose purpose, Rewriter& self);
  Expr lower_switch(Expr e, Purpose purpose, Rewriter& self);
  Expr lower_product(Expr e, Rewriter& self);
  Expr lower_root(Expr e, Purpose purpose, Rewriter& self);
  Expr lower_angle(Expr e, Rewriter& self);
  Expr lower_threshold(Expr e, const Curve& waveform);
  Expr lower_rate(Expr e, Purpose purpose, Rewriter& self);
  Expr lower_integral(Expr e);
  Expr lower_latch(Expr e);
  // These are in lowering_filters.cpp.
  Expr lower_delay(Expr e);
  Expr lower_filter(Expr e);
  Expr add_rational(Expr x, const CanonicalForm& form);
  Expr add_irrational(Expr x, Expr gain);
  Expr add_unbounded(Expr x, const TransferFunction& function);
  [[noreturn]] void refuse(const std::string& why, std::string help) const;
  Expr rate_unknown(Expr leaf, bool watched_only);
  std::uint32_t unknown_for(Expr e, Unknown::Role role);
  Expr add_switch(Switch next, Op op, double ramp_slope);

  DaeBuilder& builder_;
  Pool& pool_;
  Unknown owner_;
  Rewriter equation_;
  /// For a branch that a step may run a little past the end of, where a root must not fail.
  Rewriter guarded_;
  Rewriter output_;
  std::unordered_map<std::uint32_t, Expr> made_;  // by the id of the switch, rate or integral
  std::unordered_map<std::uint32_t, std::uint32_t> helpers_;
  std::vector<std::pair<std::uint32_t, Expr>> definitions_;
  std::vector<Lookup> lookups_;
  bool has_filters_ = false;
};

}  // namespace galvo
