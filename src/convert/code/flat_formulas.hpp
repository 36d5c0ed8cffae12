#pragma once

#include <functional>

#include "convert/code/flat_model.hpp"
#include "expr/rewrite.hpp"

namespace galvo::conversion::code {

/// Brings a model's formulas into its `FlatModel`. Each signal becomes a variable, and so does each
/// integral, state of a filter, delay and latch.
class FlatFormulas {
 public:
  /// `signal` gives what stands for any but a named one. This adds the parameters, and the
  /// variables of the probes and the named signals.
  FlatFormulas(FlatModel& flat, std::function<Expr(Signal)> signal);

  /// One of the network's `Formulas`, with its numbers worked out.
  [[nodiscard]] Expr written(std::uint32_t formula);
  /// `e` in variables. Any new ones are named after `stem`, and messages point at `part`.
  [[nodiscard]] Expr lowered(Expr e, std::string stem, PartId part);
  /// A probe that reads `e` in galvo's own run. Empty if there is none.
  [[nodiscard]] Expr reading(Expr e);
  [[nodiscard]] Expr reading(Signal signal);

  std::uint32_t add(FlatVariable variable);
  /// Adds a variable that equals `value`, which has been lowered.
  Expr add_equal(FlatVariable variable, Expr value);

  /// Gives the probes and the named signals their values.
  void bind_signals();

 private:
  [[nodiscard]] Expr lower(Expr e);
  [[nodiscard]] Expr helper(std::string_view what, Expr value);
  [[nodiscard]] Expr integral(Expr e);
  [[nodiscard]] Expr delay(Expr e);
  [[nodiscard]] Expr latch(Expr e);
  [[nodiscard]] Expr quadrature(Expr e);
  [[nodiscard]] Expr surface(Expr e, Rewriter& argument);
  [[nodiscard]] Expr written_out(Expr e);
  [[nodiscard]] Expr at_tick(Expr e);
  void doubt_steady_start(std::string_view what);
  [[nodiscard]] std::string owner() const;
  // These are in flat_filters.cpp.
  [[nodiscard]] Expr filter(Expr e);
  [[nodiscard]] Expr rational_filter(Expr x, const std::vector<Expr>& numerator,
                                     const std::vector<Expr>& denominator);

  FlatModel& flat_;
  const Formulas& formulas_;
  Pool& pool_;
  std::function<Expr(Signal)> signal_;
  std::vector<std::uint32_t> named_;  // the variable of each
  std::string stem_;
  PartId part_ = absent;
  Rewriter numbers_;
  Rewriter lower_;
};

}  // namespace galvo::conversion::code
