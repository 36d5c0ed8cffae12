#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "expr/expr.hpp"

namespace galvo {

/// Rebuilds expressions from the top down, each shared node once. The rule gives a node's
/// replacement, or an empty `Expr` to have it rebuilt from its rewritten operands.
class Rewriter {
 public:
  using Rule = std::function<Expr(Expr)>;

  /// Rewrites within one pool. Nodes that use nothing in `only` are left as they are.
  Rewriter(Uses only, Rule rule) : only_(only), rule_(std::move(rule)) {}
  /// Rewrites into `target`.
  Rewriter(Pool& target, Rule rule) : target_(&target), rule_(std::move(rule)) {}

  Expr operator()(Expr e);

 private:
  Pool* target_ = nullptr;
  Uses only_ = everything;
  Rule rule_;
  std::unordered_map<std::uint32_t, Expr> done_;
};

/// `e` with each symbol of the given kinds replaced. An empty replacement keeps the symbol.
[[nodiscard]] Expr substitute(Expr e, Uses kinds, const std::function<Expr(Expr)>& replacement);

/// A law, whose variable is `Dummy`, at `argument`.
[[nodiscard]] Expr at(Expr law, Expr argument);

/// The distinct nodes of `roots`, operands first. It does not enter a node for which `enter` is
/// false.
[[nodiscard]] std::vector<Expr> nodes_of(const std::vector<Expr>& roots,
                                         const std::function<bool(Expr)>& enter = {});

/// The distinct symbols of the given kinds in `e`.
[[nodiscard]] std::vector<Expr> symbols_of(Expr e, Uses kinds);

/// Copies `e` into `target` with its numbers replaced by slots, so that expressions which differ
/// only in their numbers share one shape. Exponents stay. Each number is appended to `numbers`, and
/// its slot is its place there. `symbol` gives each symbol's replacement, or an empty `Expr`.
[[nodiscard]] Expr abstract(Expr e, Pool& target, std::vector<double>& numbers,
                            const std::function<Expr(Expr)>& symbol);

}  // namespace galvo
