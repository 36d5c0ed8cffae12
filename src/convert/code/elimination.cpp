#include "convert/code/elimination.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "expr/derivative.hpp"
#include "expr/rewrite.hpp"

namespace galvo::conversion::code {
namespace {

constexpr Uses variables = uses(Kind::Unknown, Kind::UnknownRate);
/// A factor that has cancelled to less than this share of its terms is no pivot.
constexpr double least_pivot = 1e-10;

Expr at_zero(Expr e, Expr symbol) {
  return substitute(e, uses(symbol.kind()),
                    [&](Expr each) { return each == symbol ? e.pool().constant(0) : each; });
}

/// -e, with no bracket round a sum.
Expr negated(Expr e) {
  if (e.op() == Op::Sub) return e[1] - e[0];
  return e.op() == Op::Add ? negated(e[0]) - e[1] : -e;
}

/// Such a formula is constant if it has one value at two generic points, as sin^2 + cos^2 has.
bool is_trigonometric(Expr e) {
  return std::ranges::all_of(nodes_of({e}), [](Expr node) {
    const Op op = node.op();
    return is_fixed(node) || op <= Op::Cos || (op >= Op::Add && op <= Op::Mul) ||
           (op == Op::Div && is_fixed(node[1])) || (op == Op::Pow && node[1].is(2));
  });
}

}  // namespace

std::set<std::uint32_t> deciding_symbols(Expr e) {
  std::vector<Expr> arguments;
  for (const Expr node : nodes_of({e})) {
    const Op op = node.op();
    if ((op >= Op::Step && op <= Op::Negative) || op == Op::Select) arguments.push_back(node[0]);
    if (op == Op::CurveSlope) arguments.push_back(node[1]);
  }
  std::set<std::uint32_t> symbols;
  for (const Expr node : nodes_of(arguments)) {
    if (node.op() == Op::Symbol) symbols.insert(node.id());
  }
  return symbols;
}

Elimination::Elimination(FlatModel& flat, std::set<std::uint32_t> unknowns)
    : flat_(flat),
      unknowns_(std::move(unknowns)),
      nominal_(flat.network.curves,
               [this](Expr symbol) {
                 if (symbol.is(Kind::Parameter)) return flat_.parameters[symbol.index()].value;
                 if (!symbol.is(Kind::Unknown)) return generic_value(symbol);
                 const FlatVariable& variable = flat_.variables[symbol.index()];
                 return variable.initial + 1e-3 * variable.size * generic_value(symbol);
               }),
      generic_(flat.network.curves, [](Expr symbol) { return generic_value(symbol); }),
      moved_(flat.network.curves, [](Expr symbol) {
        return generic_value(symbol, symbol.is(Kind::Parameter) ? 0 : 1);
      }) {}

void Elimination::add(Expr value, PartId part) {
  Rewriter current(variables, [&](Expr e) {
    return substituted_.contains(e.id()) ? current(solutions_.at(e.id())) : Expr();
  });
  rows_.push_back({current(value), part});
  analyse(rows_.size() - 1);
}

/// The partial derivative, as a constant if it is one.
Expr Elimination::factor_of(Expr e, Expr symbol) {
  const Expr factor = partial(e, symbol);
  if (!is_fixed(factor) && !is_trigonometric(factor)) return factor;
  const Point::Value here = generic_(factor);
  if (here.vanishes() && moved_(factor).vanishes()) return flat_.pool.constant(0);
  if (!Point::Value{here.value - moved_(factor).value, here.size}.vanishes()) return factor;
  return substitute(factor, any_symbol & ~uses(Kind::Parameter),
                    [&](Expr) { return flat_.pool.constant(0); });
}

bool Elimination::is_safe_divisor(Expr factor) {
  const Point::Value found = nominal_(factor);
  return std::abs(found.value) > least_pivot * found.size;
}

Expr Elimination::constant_factor(Expr e, Expr symbol) {
  if (deciding_symbols(e).contains(symbol.id())) return {};
  const Expr factor = factor_of(e, symbol);
  return is_fixed(factor) && is_safe_divisor(factor) ? factor : Expr();
}

Expr Elimination::without_cancelled(Expr e, const std::vector<Expr>& symbols) {
  const auto deciding = deciding_symbols(e);
  for (const Expr symbol : symbols) {
    if (!deciding.contains(symbol.id()) && factor_of(e, symbol).is(0)) e = at_zero(e, symbol);
  }
  return e;
}

void Elimination::analyse(std::size_t index) {
  Row& row = rows_[index];
  const auto deciding = deciding_symbols(row.value);
  row = {row.value, row.part};
  Expr varying_factor;
  for (const Expr symbol : symbols_of(row.value, variables)) {
    if (!unknowns_.contains(symbol.id())) continue;
    const bool decides = deciding.contains(symbol.id());
    const Expr factor = decides ? symbol : factor_of(row.value, symbol);
    if (factor.is(0)) {
      row.value = at_zero(row.value, symbol);
      continue;
    }
    row.unknowns.push_back(symbol);
    users_[symbol.id()].insert(index);
    if (!is_fixed(factor)) {
      row.linear = false;
      nonlinear_.insert(symbol.id());
      varying_factor = factor;
    } else if (is_safe_divisor(factor)) {
      row.pivots.emplace_back(symbol, factor);
    }
  }
  // A lone unknown may have a factor that varies smoothly, as a mass matrix of one entry does.
  if (row.unknowns.size() != 1 || !varying_factor || !is_safe_divisor(varying_factor)) return;
  const bool smooth = std::ranges::none_of(nodes_of({varying_factor}), [&](Expr node) {
    return node == row.unknowns.front() || node.op() == Op::Select || node.op() == Op::ExpRampSlope;
  });
  if (smooth && !varying_factor.has(switching))
    row.pivots.emplace_back(row.unknowns.front(), varying_factor);
}

void Elimination::solve(Expr e, Expr symbol, Expr factor) {
  const Expr rest = at_zero(e, symbol);
  const bool negative = factor.is(-1) || factor.op() == Op::Neg;
  const Expr solution = negative ? rest / -factor : negated(rest) / factor;
  solutions_[symbol.id()] = solution;
  unknowns_.erase(symbol.id());
  // A long solution that is known stays a name, which keeps the rows short.
  const bool open = is_fixed(solution) ||
                    std::ranges::any_of(symbols_of(solution, variables),
                                        [&](Expr each) { return unknowns_.contains(each.id()); });
  if (open) substituted_.insert(symbol.id());
  Rewriter put_in(uses(symbol.kind()),
                  [&](Expr node) { return node == symbol ? solution : Expr(); });
  for (const std::size_t user : std::exchange(users_[symbol.id()], {})) {
    if (rows_[user].done) continue;
    if (open) rows_[user].value = put_in(rows_[user].value);
    analyse(user);
  }
}

/// Rows with one unknown go first, so that the solutions read from cause to effect. Linear rows go
/// before others, since only they can show a hidden constraint. The unknown of a nonlinear law is
/// kept for Newton's method if it can be. The rest is Markowitz's rule.
std::optional<Elimination::Row> Elimination::solve_until_constraint() {
  for (;;) {
    using Cost = std::tuple<bool, bool, bool, std::size_t, bool>;
    std::optional<Cost> least;
    Row* best = nullptr;
    std::pair<Expr, Expr> pivot;
    for (Row& row : rows_) {
      if (row.done) continue;
      if (row.unknowns.empty()) {
        row.done = true;
        return row;
      }
      for (const auto& [symbol, factor] : row.pivots) {
        const std::size_t others = row.unknowns.size() - 1;
        const Cost cost{others > 0, !row.linear, others > 0 && nonlinear_.contains(symbol.id()),
                        others * users_[symbol.id()].size(), !factor.is_constant()};
        if (least && *least <= cost) continue;
        least = cost;
        best = &row;
        pivot = {symbol, factor};
      }
      if (least && !std::get<0>(*least)) break;
    }
    if (best == nullptr) return std::nullopt;
    best->done = true;
    solve(best->value, pivot.first, pivot.second);
  }
}

std::vector<Expr> Elimination::resolved(std::vector<Expr> all) const {
  Rewriter whole(variables, [&](Expr node) {
    const auto found = solutions_.find(node.id());
    return found == solutions_.end() ? Expr() : whole(found->second);
  });
  for (Expr& e : all) e = whole(e);
  return all;
}

}  // namespace galvo::conversion::code
