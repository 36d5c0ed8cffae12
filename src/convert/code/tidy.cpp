#include "convert/code/tidy.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>

#include "convert/code/elimination.hpp"
#include "expr/rewrite.hpp"

namespace galvo::conversion::code {
namespace {

/// A sum with more terms than this is left as it is.
constexpr std::size_t most_terms = 300;

constexpr double cancelled = 1e-14;

using Powers = std::map<std::uint32_t, int>;  // of factors, by their ids
using Terms = std::map<Powers, double>;

void add_term(Terms& sum, const Powers& powers, double factor) {
  double& total = sum[powers];
  total += factor;
  if (std::abs(total) <= cancelled * std::abs(factor)) sum.erase(powers);
}

class Tidier {
 public:
  explicit Tidier(Pool& pool) : pool_(pool) {}

  Expr shortest(Expr e) {
    if (!e || e.op() <= Op::Symbol) return e;
    if (const auto known = shortest_.find(e.id()); known != shortest_.end()) return known->second;
    const Expr a = shortest(e[0]);
    const Expr b = shortest(e[1]);
    Expr best = apply(e.op(), a, b, shortest(e[2]));
    shortest_[e.id()] = best;
    if (!is_polynomial(e)) return best;
    if (const auto& sum = terms(e)) {
      const Expr collected = written(*sum);
      if (size_of(collected) < size_of(best)) best = collected;
    }
    return shortest_[e.id()] = best;
  }

 private:
  static bool is_polynomial(Expr e) {
    const Op op = e.op();
    return op == Op::Neg || (op >= Op::Add && op <= Op::Mul) || (op == Op::Pow && e[1].is(2)) ||
           (op == Op::Div && e[1].is_constant());
  }

  /// How many operations it has when it is written out.
  double size_of(Expr e) {
    if (!e || e.op() <= Op::Symbol) return 0;
    if (const auto known = sizes_.find(e.id()); known != sizes_.end()) return known->second;
    const double size = 1 + size_of(e[0]) + size_of(e[1]) + size_of(e[2]);
    return sizes_[e.id()] = size;
  }

  /// Adds a product, in which each cos^2 becomes 1 - sin^2.
  void add_product(Terms& sum, Powers powers, double factor) {
    const auto squared = std::ranges::find_if(powers, [&](const auto& each) {
      return each.second > 1 && pool_[each.first].op() == Op::Cos;
    });
    if (squared == powers.end()) return add_term(sum, powers, factor);
    const Expr sine = apply(Op::Sin, pool_[squared->first][0]);
    squared->second -= 2;
    if (squared->second == 0) powers.erase(squared);
    add_product(sum, powers, factor);
    powers[sine.id()] += 2;
    add_product(sum, powers, -factor);
  }

  std::optional<Terms> product(const Terms& a, const Terms& b) {
    if (a.size() * b.size() > 10 * most_terms) return std::nullopt;
    Terms sum;
    for (const auto& [first, x] : a) {
      for (const auto& [second, y] : b) {
        Powers powers = first;
        for (const auto& [id, power] : second) powers[id] += power;
        add_product(sum, std::move(powers), x * y);
      }
    }
    return sum;
  }

  std::optional<Terms> expanded(Expr e) {
    if (e.is_constant()) return e.is(0) ? Terms() : Terms{{{}, e.value()}};
    if (!is_polynomial(e)) return Terms{{{{shortest(e).id(), 1}}, 1}};
    const auto& a = terms(e[0]);
    if (!a) return std::nullopt;
    if (e.op() == Op::Neg || e.op() == Op::Div)
      return product(*a, {{{}, e[1] ? 1 / e[1].value() : -1}});
    const auto& b = e.op() == Op::Pow ? a : terms(e[1]);
    if (!b) return std::nullopt;
    if (e.op() != Op::Add && e.op() != Op::Sub) return product(*a, *b);
    Terms sum = *a;
    for (const auto& [powers, factor] : *b)
      add_term(sum, powers, e.op() == Op::Add ? factor : -factor);
    return sum;
  }

  const std::optional<Terms>& terms(Expr e) {
    if (const auto known = terms_.find(e.id()); known != terms_.end()) return known->second;
    auto sum = expanded(e);
    if (sum && sum->size() > most_terms) sum.reset();
    return terms_[e.id()] = std::move(sum);
  }

  /// Takes out the factor that the most terms have, and so on, as Horner's rule does.
  Expr written(const Terms& sum) {
    std::map<std::uint32_t, std::size_t> counts;
    for (const auto& term : sum) {
      for (const auto& factor : term.first) ++counts[factor.first];
    }
    if (counts.empty()) return pool_.constant(sum.empty() ? 0 : sum.begin()->second);
    const std::uint32_t id =
        std::ranges::max_element(counts, {}, [&](const auto& each) {
          return std::tuple(each.second, !is_fixed(pool_[each.first]), each.first);
        })->first;
    int power = std::numeric_limits<int>::max();
    for (const auto& term : sum)
      power = term.first.contains(id) ? std::min(power, term.first.at(id)) : power;
    Terms with;
    Terms without;
    for (const auto& [all, factor] : sum) {
      Powers powers = all;
      if (powers.contains(id)) powers[id] -= power;
      std::erase_if(powers, [](const auto& each) { return each.second == 0; });
      (all.contains(id) ? with : without)[powers] = factor;
    }
    const Expr first = written(with) * pow(pool_[id], power);
    return first + written(without);
  }

  Pool& pool_;
  std::map<std::uint32_t, Expr> shortest_;
  std::map<std::uint32_t, double> sizes_;
  std::map<std::uint32_t, std::optional<Terms>> terms_;
};

}  // namespace

Expr tidied(Expr e) { return Tidier(e.pool()).shortest(e); }

}  // namespace galvo::conversion::code
