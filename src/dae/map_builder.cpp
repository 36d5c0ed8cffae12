#include "dae/map_builder.hpp"

#include <algorithm>
#include <cmath>

#include "dae/kernel_slope.hpp"
#include "expr/derivative.hpp"
#include "expr/rewrite.hpp"

namespace galvo {
namespace {

constexpr Uses changing = any_symbol & ~uses(Kind::Slot);

std::vector<Expr> numbered(Pool& pool, Kind kind, std::size_t count) {
  std::vector<Expr> symbols;
  symbols.reserve(count);
  for (std::uint32_t k = 0; k < count; ++k) symbols.push_back(pool.symbol(kind, k));
  return symbols;
}

Expr without(Expr e, Kind kind) {
  return substitute(e, uses(kind), [&](Expr) { return e.pool().constant(0); });
}

template <class Value>
std::uint32_t place_in(std::vector<Value>& list, const Value& value) {
  const auto place = std::ranges::find(list, value) - list.begin();
  if (place == std::ssize(list)) list.push_back(value);
  return static_cast<std::uint32_t>(place);
}

/// Each exponent that is not whole joins the `constants`, though the tapes keep it as it is.
std::shared_ptr<const KernelFormulas> formulas_of(const std::vector<Expr>& rows,
                                                  std::vector<std::size_t> variables,
                                                  std::vector<Expr>& constants,
                                                  const Curves& curves) {
  auto formulas = std::make_shared<KernelFormulas>();
  formulas->curves = &curves;
  Pool& pool = formulas->pool;
  Rewriter copy(pool, [&](Expr node) {
    if (node.is(Kind::Variable))
      return pool.symbol(Kind::Variable, place_in<std::size_t>(variables, node.index()));
    if ((node.op() != Op::Pow && node.op() != Op::OddPow) || !node[1].is_constant() ||
        node[1].value() == std::round(node[1].value()))
      return Expr();
    const Expr base = copy(node[0]);
    return apply(node.op(), base, pool.symbol(Kind::Slot, place_in(constants, node[1])));
  });
  for (const Expr row : rows) formulas->rows.push_back(copy(row).id());
  return formulas;
}

}  // namespace

MapBuilder::Stencil& MapBuilder::compile(const std::vector<Expr>& rows, std::size_t numbers,
                                         std::size_t modes) {
  using On = Stencil::Term::On;
  Stencil& stencil = stencils_.emplace_back();
  stencil.numbers = numbers;
  std::vector<Expr> coefficients;
  std::vector<Expr> remainders;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (!rows[row]) continue;
    const auto add_terms = [&](Expr e, Kind kind, On on) {
      for (const Expr symbol : symbols_of(e, uses(kind))) {
        stencil.terms.push_back({row, symbol.index(), on});
        coefficients.push_back(partial(e, symbol));
      }
      return without(e, kind);
    };
    Expr rest = add_terms(rows[row], Kind::VariableRate, On::Rate);
    const auto jumps = [](Expr node) {
      return node.has(switching) && node.has(uses(Kind::Variable));
    };
    const auto nonlinear = [&](Expr symbol) { return partial(rest, symbol).has(changing); };
    if (!jumps(rest) && std::ranges::none_of(symbols_of(rest, uses(Kind::Variable)), nonlinear)) {
      rest = add_terms(rest, Kind::Variable, On::Value);
    }
    if (rest.has(changing)) {
      stencil.kernel_rows.push_back(row);
      remainders.push_back(rest);
    } else if (!rest.is(0)) {
      stencil.terms.push_back({row, 0, On::Nothing});
      coefficients.push_back(rest);
    }
  }
  if (!remainders.empty()) {
    const std::vector<Expr> constants = compile_kernel(stencil, remainders, modes);
    coefficients.insert(coefficients.end(), constants.begin(), constants.end());
  }
  stencil.coefficients = Tape(numbered(pool_, Kind::Slot, numbers), coefficients, curves_);
  stencil.run = std::make_unique<TapeRun>(stencil.coefficients);
  return stencil;
}

std::vector<Expr> MapBuilder::compile_kernel(Stencil& stencil, std::vector<Expr> rows,
                                             std::size_t modes) {
  Kernel kernel{.modes = modes, .rows = rows.size()};
  std::vector<Expr> outputs = rows;
  for (const Expr row : rows) outputs.push_back(partial_in_time(row));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const Expr symbol : symbols_of(rows[row], uses(Kind::Variable))) {
      kernel.entries.emplace_back(row,
                                  place_in<std::size_t>(stencil.kernel_variables, symbol.index()));
      outputs.push_back(partial(rows[row], symbol));
      kernel.linear = kernel.linear && !rows[row].has(switching) &&
                      !outputs.back().has(uses(Kind::Variable, Kind::Time, Kind::Elapsed));
      for (const Expr mode : symbols_of(outputs.back(), uses(Kind::Mode)))
        place_in<std::size_t>(kernel.jacobian_modes, mode.index());
    }
  }
  // What follows from the numbers alone is worked out once, and becomes a number itself.
  std::vector<Expr> constants;
  Rewriter hoist(uses(Kind::Slot), [&](Expr e) {
    return e.has(changing) ? Expr() : pool_.symbol(Kind::Slot, place_in(constants, e));
  });
  for (Expr& output : outputs) output = hoist(output);
  std::copy_n(outputs.begin(), rows.size(), rows.begin());
  kernel.formulas = formulas_of(rows, stencil.kernel_variables, constants, curves_);
  kernel.variables = stencil.kernel_variables.size();
  kernel.numbers = constants.size();
  std::vector<Expr> inputs;
  inputs.reserve(kernel.variables + kernel.numbers + modes + 3);
  for (const auto k : stencil.kernel_variables)
    inputs.push_back(pool_.symbol(Kind::Variable, static_cast<std::uint32_t>(k)));
  for (const Expr number : numbered(pool_, Kind::Slot, kernel.numbers)) inputs.push_back(number);
  for (const Expr mode : numbered(pool_, Kind::Mode, modes)) inputs.push_back(mode);
  for (const Kind kind : {Kind::Time, Kind::Elapsed, Kind::Clock})
    inputs.push_back(pool_.symbol(kind));
  kernel.values = Tape(inputs, rows, curves_);
  std::vector<Expr> rounding(rows.size());
  std::ranges::transform(rows, rounding.begin(), rounding_of);
  kernel.rounding = Tape(inputs, rounding, curves_);
  kernel.tangent = Tape(inputs, outputs, curves_);
  stencil.kernel = std::make_shared<const Kernel>(std::move(kernel));
  return constants;
}

bool MapBuilder::add(Stencil& stencil, std::span<const Combination> rows,
                     std::span<const Combination> variables, std::span<const double> numbers,
                     std::span<const std::uint32_t> modes) {
  if (std::ranges::any_of(stencil.kernel_rows, [&](std::size_t k) { return rows[k].size() > 1; }) ||
      std::ranges::any_of(stencil.kernel_variables,
                          [&](std::size_t k) { return variables[k].size() > 1; })) {
    return false;
  }
  TapeRun& run = *stencil.run;
  for (std::size_t k = 0; k < stencil.numbers; ++k) *run.input(k) = numbers[k];
  run.run();
  run.trace();
  for (std::size_t k = 0; k < stencil.terms.size(); ++k) {
    using On = Stencil::Term::On;
    const auto& term = stencil.terms[k];
    const double value = *run.output(k);
    if (value == 0) continue;
    for (const Pair row : rows[term.row]) {
      if (term.on == On::Nothing) {
        map_.loads.push_back({row, value});
        continue;
      }
      auto& stamps = term.on == On::Rate ? map_.rate_stamps : map_.stamps;
      for (const Pair column : variables[term.variable]) stamps.push_back({row, column, value});
    }
  }
  if (!stencil.kernel) return true;

  if (!stencil.batch) {
    stencil.batch = map_.batches.size();
    map_.batches.push_back({stencil.kernel});
  }
  Batch& batch = map_.batches[*stencil.batch];
  const auto lone = [](const Combination& sum) { return sum.empty() ? Pair{} : sum.front(); };
  ++batch.count;
  for (const auto k : stencil.kernel_rows) batch.rows.push_back(lone(rows[k]));
  for (const auto k : stencil.kernel_variables) batch.variables.push_back(lone(variables[k]));
  for (std::size_t k = 0; k < stencil.kernel->numbers; ++k)
    batch.numbers.push_back(*run.output(stencil.terms.size() + k));
  batch.modes.insert(batch.modes.end(), modes.begin(), modes.end());
  return true;
}

void MapBuilder::add(const Combination& row, Expr value) {
  if (value.is(0)) return;
  std::vector<double> numbers;
  std::vector<Combination> variables;
  std::vector<std::uint32_t> modes;
  const Expr shape = abstract(value, pool_, numbers, [&](Expr symbol) -> Expr {
    if (symbol.is(Kind::Mode)) return pool_.symbol(Kind::Mode, place_in(modes, symbol.index()));
    if (!symbol.has(uses(Kind::Unknown, Kind::UnknownRate))) return {};
    return pool_.symbol(symbol.is(Kind::Unknown) ? Kind::Variable : Kind::VariableRate,
                        place_in(variables, Combination{{symbol.index(), symbol.second_index()}}));
  });
  Stencil*& stencil = by_shape_[shape.id()];
  if (stencil == nullptr) stencil = &compile({shape}, numbers.size(), modes.size());
  for (const Pair pair : row) {
    const Combination lone{pair};
    add(*stencil, {&lone, 1}, variables, numbers, modes);
  }
}

}  // namespace galvo
