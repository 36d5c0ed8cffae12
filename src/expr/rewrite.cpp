#include "expr/rewrite.hpp"

#include <algorithm>
#include <unordered_set>

namespace galvo {

Expr Rewriter::operator()(Expr e) {
  if (!e || (target_ == nullptr && !e.has(only_))) return e;
  if (const auto found = done_.find(e.id()); found != done_.end()) return found->second;
  Pool& pool = target_ == nullptr ? e.pool() : *target_;
  Expr result = rule_(e);
  if (!result && e.is_constant()) {
    result = pool.constant(e.value());
  } else if (!result && e.op() == Op::Symbol) {
    result = pool.symbol(e.kind(), e.index(), e.second_index());
  } else if (!result) {
    const Expr a = (*this)(e[0]);
    const Expr b = (*this)(e[1]);
    const Expr c = (*this)(e[2]);
    result = pool.make(e.op(), a, b, c);
  }
  done_.emplace(e.id(), result);
  return result;
}

Expr substitute(Expr e, Uses kinds, const std::function<Expr(Expr)>& replacement) {
  return Rewriter(
      kinds, [&](Expr node) { return node.op() == Op::Symbol ? replacement(node) : Expr(); })(e);
}

Expr at(Expr law, Expr argument) {
  return substitute(law, uses(Kind::Dummy), [&](Expr) { return argument; });
}

std::vector<Expr> nodes_of(const std::vector<Expr>& roots, const std::function<bool(Expr)>& enter) {
  std::vector<Expr> nodes;
  std::unordered_set<std::uint32_t> seen;
  const auto reach = [&](Expr e) {
    if (e && seen.insert(e.id()).second) nodes.push_back(e);
  };
  std::ranges::for_each(roots, reach);
  for (std::size_t next = 0; next < nodes.size();) {
    const Expr e = nodes[next++];
    if (enter && !enter(e)) continue;
    for (int k = 0; k < arity(e.op()); ++k) reach(e[k]);
  }
  std::ranges::sort(nodes, {}, &Expr::id);
  return nodes;
}

std::vector<Expr> symbols_of(Expr e, Uses kinds) {
  auto nodes = nodes_of({e}, [&](Expr node) { return node.has(kinds); });
  std::erase_if(nodes, [&](Expr node) { return node.op() != Op::Symbol || !node.has(kinds); });
  return nodes;
}

Expr abstract(Expr e, Pool& target, std::vector<double>& numbers,
              const std::function<Expr(Expr)>& symbol) {
  Rewriter copy(target, [&](Expr node) -> Expr {
    if (node.op() == Op::Symbol) return symbol(node);
    if (node.is_constant()) {
      numbers.push_back(node.value());
      return target.symbol(Kind::Slot, static_cast<std::uint32_t>(numbers.size() - 1));
    }
    if ((node.op() == Op::Pow || node.op() == Op::OddPow) && node[1].is_constant()) {
      const Expr base = copy(node[0]);
      return target.make(node.op(), base, target.constant(node[1].value()));
    }
    return {};
  });
  return copy(e);
}

}  // namespace galvo
