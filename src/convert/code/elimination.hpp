#pragma once

#include <map>
#include <set>

#include "convert/code/flat_model.hpp"
#include "convert/code/point.hpp"

namespace galvo::conversion::code {

/// Gaussian elimination on equations that are formulas. Each is an expression that is zero.
class Elimination {
 public:
  struct Row {
    Expr value;
    PartId part = absent;
    std::vector<Expr> unknowns;
    std::vector<std::pair<Expr, Expr>>
        pivots;  ///< The unknowns that it can give, with their factors.
    bool linear = true;
    bool done = false;
  };

  Elimination(FlatModel& flat, std::set<std::uint32_t> unknowns);

  void add(Expr value, PartId part);
  /// Solves rows until one has no unknown, and takes that out. Empty if no more can be solved.
  [[nodiscard]] std::optional<Row> solve_until_constraint();
  /// The factor of `symbol`, if that is constant and not zero, and `e` is linear in it.
  [[nodiscard]] Expr constant_factor(Expr e, Expr symbol);
  /// `e` without those of these symbols whose terms cancel.
  [[nodiscard]] Expr without_cancelled(Expr e, const std::vector<Expr>& symbols);
  /// Gives `symbol` the value at which `e`, which has this factor of it, is zero.
  void solve(Expr e, Expr symbol, Expr factor);
  /// These, with the value of everything that has been solved for.
  [[nodiscard]] std::vector<Expr> resolved(std::vector<Expr> all) const;

  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  [[nodiscard]] const std::set<std::uint32_t>& unknowns() const { return unknowns_; }

 private:
  [[nodiscard]] Expr factor_of(Expr e, Expr symbol);
  [[nodiscard]] bool is_safe_divisor(Expr factor);
  void analyse(std::size_t index);

  FlatModel& flat_;
  std::set<std::uint32_t> unknowns_;  // the ids of those symbols
  std::vector<Row> rows_;
  std::map<std::uint32_t, std::set<std::size_t>> users_;  // the rows that each unknown has been in
  std::set<std::uint32_t> nonlinear_;                     // those that some row is nonlinear in
  std::map<std::uint32_t, Expr> solutions_;
  std::set<std::uint32_t> substituted_;  // the solutions that no row names any more
  Point nominal_;
  Point generic_;
  Point moved_;  // the same parameters as `generic_`, and other variables
};

/// Whether `e` depends on nothing but parameters.
[[nodiscard]] inline bool is_fixed(Expr e) { return !e.has(any_symbol & ~uses(Kind::Parameter)); }

/// The symbols in `e` that a jump or a choice depends on.
[[nodiscard]] std::set<std::uint32_t> deciding_symbols(Expr e);

}  // namespace galvo::conversion::code
