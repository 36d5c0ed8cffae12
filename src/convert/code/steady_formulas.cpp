// Solves A x + b = 0 for the states that are at rest, by Gauss-Jordan elimination on formulas.
#include "convert/code/steady_formulas.hpp"

#include <algorithm>
#include <cmath>

#include "convert/code/elimination.hpp"
#include "convert/code/formula_text.hpp"
#include "convert/code/point.hpp"
#include "convert/code/tidy.hpp"
#include "convert/code/waveforms.hpp"
#include "expr/derivative.hpp"

namespace galvo::conversion::code {
namespace {

/// The formulas of more states than this would be too long.
constexpr std::size_t most_steady_states = 24;
/// In operations, since Modelica has each written out.
constexpr std::size_t longest_start = 400;
/// As a share of a state's size or of a rate's terms: what the search for a steady state leaves.
constexpr double steady_rounding = 1e-8;

/// A rate less its sign and what it is divided by, such as a mass, which move no steady state.
Expr without_scale(Expr e) {
  const Op op = e.op();
  if (op == Op::Neg || (op == Op::Div && is_fixed(e[1]))) return without_scale(e[0]);
  return e;
}

class SteadyFormulas {
 public:
  SteadyFormulas(FlatModel& flat, const SortedEquations& sorted) : flat_(flat), sorted_(sorted) {}

  void run() {
    if (!add_rows()) return;
    std::vector<std::size_t> pivots;
    pivots.reserve(states_.size());
    for (std::size_t j = 0; j < states_.size(); ++j) pivots.push_back(eliminate(j, pivots));
    std::vector<Expr> starts;
    for (std::size_t j = 0; j < states_.size(); ++j) {
      const FlatVariable& state = flat_.variables[states_[j]];
      starts.push_back(pivots[j] == absent ? state.start : solved(rows_[pivots[j]], j, pivots));
      const double miss = std::abs(nominal_(starts[j]).value - state.initial);
      if (!(miss <= steady_rounding * state.size) ||
          written_size(starts[j], longest_start) >= longest_start)
        return;
    }
    for (std::size_t j = 0; j < states_.size(); ++j) flat_.variables[states_[j]].start = starts[j];
  }

 private:
  using Row = std::vector<Expr>;  // of A, and then b

  [[nodiscard]] bool is_state(Expr symbol) const {
    return symbol.is(Kind::Unknown) && std::ranges::count(sorted_.states, symbol.index(),
                                                          &SortedEquations::State::variable) > 0;
  }

  /// `e` at t = 0, in the states and the parameters.
  Expr at_start(Expr e) {
    return substitute(without_curves(flat_, e), uses(Kind::Time, Kind::Unknown), [&](Expr symbol) {
      if (symbol.is(Kind::Time)) return flat_.pool.constant(0);
      return is_state(symbol) ? symbol : flat_.variables[symbol.index()].start;
    });
  }

  /// False if the rates are not linear. A state that keeps changing, as a shaft's angle does, has
  /// no row.
  bool add_rows() {
    for (const auto& state : sorted_.states) states_.push_back(state.variable);
    for (const auto& state : sorted_.states) {
      if (!state.jump.is(0) || written_size(state.rate, longest_start) >= longest_start)
        return false;
      const Expr rate = at_start(without_scale(state.rate));
      Row row;
      for (const std::uint32_t k : states_) row.push_back(partial(rate, flat_.symbol(k)));
      row.push_back(
          substitute(rate, uses(Kind::Unknown), [&](Expr) { return flat_.pool.constant(0); }));
      if (!std::ranges::all_of(row, is_fixed) || !deciding_symbols_are_fixed(rate)) return false;
      double terms = nominal_(row.back()).size;
      for (std::size_t j = 0; j < states_.size(); ++j)
        terms += nominal_(row[j]).size * flat_.variables[states_[j]].size;
      if (std::abs(nominal_(rate).value) <= steady_rounding * terms)
        rows_.push_back(std::move(row));
    }
    return true;
  }

  bool deciding_symbols_are_fixed(Expr rate) {
    return std::ranges::all_of(deciding_symbols(rate),
                               [&](std::uint32_t id) { return is_fixed(flat_.pool[id]); });
  }

  /// Clears column j with the simplest row that has it, and gives that. `absent` if none has.
  std::size_t eliminate(std::size_t j, const std::vector<std::size_t>& taken) {
    const auto terms = [&](std::size_t i) {
      return std::ranges::count_if(rows_[i], [](Expr each) { return !each.is(0); });
    };
    std::size_t pivot = absent;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (std::ranges::count(taken, i) == 0 && !nominal_(rows_[i][j]).vanishes() &&
          (pivot == absent || terms(i) < terms(pivot)))
        pivot = i;
    }
    for (std::size_t i = 0; pivot != absent && i < rows_.size(); ++i) {
      if (i == pivot || rows_[i][j].is(0)) continue;
      const Expr factor = rows_[i][j] / rows_[pivot][j];
      for (std::size_t k = 0; k < rows_[i].size(); ++k)
        rows_[i][k] = tidied(rows_[i][k] - factor * rows_[pivot][k]);
      rows_[i][j] = flat_.pool.constant(0);
    }
    return pivot;
  }

  /// State j from its row, in which any state that has no row of its own keeps its start.
  Expr solved(const Row& row, std::size_t j, const std::vector<std::size_t>& pivots) {
    Expr rest = row.back();
    for (std::size_t k = 0; k < states_.size(); ++k) {
      if (pivots[k] == absent) rest += row[k] * flat_.variables[states_[k]].start;
    }
    const bool turns = nominal_(row[j]).value < 0;
    return tidied(turns ? rest : -rest) / tidied(turns ? -row[j] : row[j]);
  }

  FlatModel& flat_;
  const SortedEquations& sorted_;
  std::vector<std::uint32_t> states_;
  std::vector<Row> rows_;
  Point nominal_{flat_.network.curves, [this](Expr symbol) {
                   return symbol.is(Kind::Parameter) ? flat_.parameters[symbol.index()].value
                                                     : flat_.variables[symbol.index()].initial;
                 }};
};

}  // namespace

void state_steady_start(FlatModel& flat, const SortedEquations& sorted) {
  if (flat.starts_steady() && sorted.algebraic.empty() && sorted.invariants.empty() &&
      sorted.states.size() <= most_steady_states)
    SteadyFormulas(flat, sorted).run();
}

}  // namespace galvo::conversion::code
