#include "convert/code/sorting.hpp"

#include <algorithm>
#include <cmath>

#include "convert/code/elimination.hpp"
#include "convert/code/waveforms.hpp"
#include "expr/derivative.hpp"

namespace galvo::conversion::code {
namespace {

constexpr Uses moving = uses(Kind::Time, Kind::Unknown, Kind::Slot);

/// The equation of a limit on whichever side it is.
Expr limit_equation(FlatModel& flat, const FlatLimit& limit) {
  const LimitLaw& law = limit.law;
  const Expr side = flat.symbol(limit.side);
  const bool leaks = law.kind == LimitKind::Valve;
  const double impedance = leaks ? valve_impedance(flat, limit) : 1;
  Expr equation = leaks ? law.push - valve_leak * impedance * law.bounded : law.push;
  for (const auto& [bound, sign] : {std::pair{law.lower, 1.0}, {law.upper, -1.0}}) {
    if (!bound) continue;
    // Like any constraint, a contact is imposed on the rates.
    Expr there = limit.speed ? limit.speed + flat.symbol(limit.rebound) : law.bounded - bound;
    if (leaks) there -= valve_leak / impedance * law.push;
    equation = select(apply(Op::Negative, sign * side), there, equation);
  }
  return equation;
}

/// `Kind::Slot` k stands for the rate of the k-th term that may jump, which holds an impulse.
class Sorter {
 public:
  Sorter(FlatModel& flat, double stop)
      : flat_(flat), pool_(flat.pool), stop_(stop), worth_(flat.variables.size()) {}

  SortedEquations run() {
    const auto equations = first_order_equations();
    std::set<std::uint32_t> unknowns;
    for (std::uint32_t k = 0; k < flat_.variables.size(); ++k) {
      if (is_continuous(k)) unknowns.insert((states_.contains(k) ? rate(k) : flat_.symbol(k)).id());
    }
    Elimination elimination(flat_, std::move(unknowns));
    for (const auto& [value, part] : equations) elimination.add(value, part);
    std::size_t constraints = 0;
    while (const auto row = elimination.solve_until_constraint()) {
      if (++constraints > 3 * equations.size()) refuse_singular(row->part);
      reduce_index(elimination, row->value, row->part);
    }
    return finish(elimination);
  }

 private:
  /// Of two states that are tied, the one that is worth more stays a state.
  enum class Worth : std::uint8_t { OnlyRead, Node, UnreadPlace, Store };

  [[nodiscard]] Expr rate(std::uint32_t k) const { return pool_.symbol(Kind::UnknownRate, k); }
  [[nodiscard]] bool is_continuous(std::uint32_t k) const {
    return flat_.variables[k].is == FlatVariable::Is::Continuous;
  }

  [[noreturn]] void refuse_singular(PartId part) const {
    flat_.refuse(part,
                 "no states were found for the equations" +
                     (part == absent ? "" : " of " + flat_.network.describe(part)),
                 "export it as an FMU, which has galvo's own solver");
  }

  std::vector<std::pair<Expr, PartId>> first_order_equations() {
    std::vector<std::pair<Expr, PartId>> all;
    Worth worth = Worth::OnlyRead;
    const auto add = [&](Expr e, PartId part) {
      const auto expand = [&](Expr node) {
        if (node.op() != Op::Der) return Expr();
        for (const Expr each : symbols_of(node, uses(Kind::Unknown))) {
          if (!is_continuous(each.index())) continue;
          states_.insert(each.index());
          worth_[each.index()] = flat_.variables[each.index()].binding ? Worth::OnlyRead : worth;
        }
        return rate_of(node[0], part);
      };
      all.emplace_back(Rewriter(calculus, expand)(e), part);
    };
    for (std::uint32_t k = 0; k < flat_.variables.size(); ++k) {
      const FlatVariable& each = flat_.variables[k];
      if (is_continuous(k) && each.binding) add(flat_.symbol(k) - each.binding, each.part);
    }
    worth = Worth::Node;
    for (const FlatEquation& each : flat_.connections) add(each.left - each.right, each.part);
    worth = Worth::Store;
    for (const FlatEquation& each : flat_.equations) add(each.left - each.right, each.part);
    for (const FlatLimit& each : flat_.limits) add(limit_equation(flat_, each), each.part);
    add_places();
    return all;
  }

  /// Each displacement of a port is a state at first, so that a spring's stretch can stay one.
  void add_places() {
    const auto read = nodes_of(flat_.expressions());
    for (const FlatPort& port : flat_.ports) {
      if (port.potential == port.across) continue;
      const bool is_read =
          std::ranges::binary_search(read, flat_.symbol(port.potential).id(), {}, &Expr::id);
      states_.insert(port.potential);
      worth_[port.potential] = is_read ? Worth::Store : Worth::UnreadPlace;
    }
  }

  Expr impulse_of(Expr term, PartId part) {
    const auto known = std::ranges::find(jumps_, term, &std::pair<Expr, PartId>::first);
    const auto k = static_cast<std::uint32_t>(known - jumps_.begin());
    if (known == jumps_.end()) jumps_.emplace_back(term, part);
    return pool_.symbol(Kind::Slot, k);
  }

  Expr chain_rule(Expr e, PartId part) {
    return differentiate(e, moving, [&](Expr leaf) {
      if (leaf.is(Kind::Time)) return pool_.constant(1);
      const bool smooth = leaf.is(Kind::Unknown) && is_continuous(leaf.index());
      return smooth ? rate(leaf.index()) : impulse_of(leaf, part);
    });
  }

  /// The time derivative, in which each term that may jump is kept whole.
  Expr rate_of(Expr e, PartId part) {
    Rewriter by_terms(pool_, [&](Expr node) {
      if (!node.has(moving)) return pool_.constant(0);
      const Op op = node.op();
      if (op == Op::Add || op == Op::Sub || op == Op::Neg) return Expr();
      if (op == Op::Mul && !node[0].has(moving)) return node[0] * by_terms(node[1]);
      if ((op == Op::Mul || op == Op::Div) && !node[1].has(moving))
        return apply(op, by_terms(node[0]), node[1]);
      const bool jumps = node.has(switching) && may_jump(flat_, node, stop_);
      return jumps ? impulse_of(node, part) : chain_rule(node, part);
    });
    return by_terms(e);
  }

  [[nodiscard]] std::vector<Expr> states_in(Expr e) const {
    std::vector<Expr> found = symbols_of(e, uses(Kind::Unknown));
    std::erase_if(found, [&](Expr each) { return !states_.contains(each.index()); });
    return found;
  }

  void reduce_index(Elimination& elimination, Expr row, PartId part) {
    Expr constraint = elimination.resolved({row}).front();
    constraint = elimination.without_cancelled(constraint, states_in(constraint));
    std::vector<Expr> tied = states_in(constraint);
    if (tied.empty()) refuse_singular(part);
    std::ranges::sort(tied, {},
                      [&](Expr each) { return std::pair(worth_[each.index()], ~each.index()); });
    const Expr change = rate_of(constraint, part);
    for (const Expr state : tied) {
      if (const Expr factor = elimination.constant_factor(constraint, state)) {
        states_.erase(state.index());
        elimination.solve(constraint, state, factor);
        return elimination.add(change, part);
      }
    }
    invariants_.push_back(constraint);
    elimination.add(change + SortedEquations::damping(pool_) * constraint, part);
  }

  [[noreturn]] void refuse_impulse(Expr impulse) const {
    PartId part = jumps_[impulse.index()].second;
    for (const Expr each : symbols_of(jumps_[impulse.index()].first, uses(Kind::Unknown))) {
      if (flat_.variables[each.index()].part != absent) part = flat_.variables[each.index()].part;
    }
    flat_.refuse(
        part,
        "a value that can jump is imposed on a store" +
            (part == absent ? "" : ", at " + flat_.network.describe(part)) +
            ", and the export cannot follow the impulse that this takes",
        "make the value smooth, or put a resistance, a spring or a damper between the two");
  }

  /// If x' = b u' + f, then w = x - b u does not jump with u, and w' = f.
  void take_out_jumps(SortedEquations::State& state, const std::vector<Expr>& terms) {
    state.jump = pool_.constant(0);
    Point generic(flat_.network.curves, [](Expr symbol) { return generic_value(symbol); });
    for (const Expr impulse : symbols_of(state.rate, uses(Kind::Slot))) {
      const Expr factor = partial(state.rate, impulse);
      const Expr term = terms[impulse.index()];
      if (is_fixed(factor) && generic(factor).vanishes()) continue;
      if (!is_fixed(factor) || term.has(uses(Kind::Slot)) || !states_in(term).empty())
        refuse_impulse(impulse);
      state.jump += factor * term;
    }
    state.rate = substitute(state.rate, uses(Kind::Slot), [&](Expr) { return pool_.constant(0); });
  }

  SortedEquations finish(const Elimination& elimination) {
    SortedEquations sorted;
    sorted.has_impulses =
        !jumps_.empty() || std::ranges::any_of(flat_.limits, [](const FlatLimit& each) {
          return static_cast<bool>(each.speed);
        });
    std::vector<Expr> terms;
    terms.reserve(jumps_.size());
    for (const auto& each : jumps_) terms.push_back(each.first);
    terms = elimination.resolved(terms);
    std::vector<Expr> rates;
    for (std::uint32_t k = 0; k < flat_.variables.size(); ++k) {
      sorted.values.push_back(flat_.symbol(k));
      rates.push_back(states_.contains(k) ? rate(k) : pool_.constant(0));
    }
    rates = elimination.resolved(rates);
    for (const auto& row : elimination.rows()) {
      if (!row.done) sorted.residuals.push_back(row.value);
    }
    sorted.residuals = elimination.resolved(sorted.residuals);
    for (const Expr impulse : nodes_of(sorted.residuals)) {
      if (impulse.is(Kind::Slot)) refuse_impulse(impulse);
    }
    for (const std::uint32_t id : elimination.unknowns()) sorted.algebraic.push_back(pool_[id]);
    if (sorted.algebraic.size() != sorted.residuals.size()) refuse_singular(absent);
    std::map<std::uint32_t, Expr> jumps;
    for (const std::uint32_t k : states_) {
      take_out_jumps(sorted.states.emplace_back(SortedEquations::State{k, rates[k]}), terms);
      jumps[k] = sorted.states.back().jump;
    }
    // Between its jumps, a term has an ordinary rate.
    Rewriter between(uses(Kind::Slot), [&](Expr e) {
      if (!e.is(Kind::Slot)) return Expr();
      return between(differentiate(between(terms[e.index()]), moving, [&](Expr leaf) {
        return leaf.is(Kind::Time) ? pool_.constant(1) : rates[leaf.index()];
      }));
    });
    Rewriter shifted(uses(Kind::Unknown), [&](Expr e) {
      return e.is(Kind::Unknown) && jumps.contains(e.index()) ? e + jumps[e.index()] : Expr();
    });
    sorted.values = elimination.resolved(sorted.values);
    sorted.invariants = elimination.resolved(invariants_);
    for (auto* list : {&sorted.values, &sorted.residuals, &sorted.invariants}) {
      for (Expr& e : *list) e = shifted(between(e));
    }
    for (auto& state : sorted.states) state.rate = shifted(state.rate);
    return sorted;
  }

  FlatModel& flat_;
  Pool& pool_;
  double stop_;
  std::set<std::uint32_t> states_;
  std::vector<Worth> worth_;
  std::vector<std::pair<Expr, PartId>> jumps_;
  std::vector<Expr> invariants_;
};

}  // namespace

Expr SortedEquations::resolved(Expr e) const {
  return substitute(e, uses(Kind::Unknown), [&](Expr each) { return values[each.index()]; });
}

double valve_impedance(const FlatModel& flat, const FlatLimit& valve) {
  const FlatPort& port = *std::ranges::find(flat.ports, valve.part, &FlatPort::part);
  const double ratio = flat.variables[port.across].size / flat.variables[port.flow].size;
  return std::pow(10, std::round(std::log10(ratio)));
}

SortedEquations sort_equations(FlatModel& flat, double stop) { return Sorter(flat, stop).run(); }

/// Elimination on the invariants' Jacobian at the start. A state that follows is one that was given
/// no initial value, if there is a choice, and a speed if the invariant has any.
std::vector<std::uint32_t> free_states(FlatModel& flat, const SortedEquations& sorted) {
  constexpr double preference = 1e3;
  std::vector<std::uint32_t> free;
  free.reserve(sorted.states.size());
  for (const auto& state : sorted.states) free.push_back(state.variable);
  Point start(flat.network.curves, [&](Expr symbol) {
    if (symbol.is(Kind::Parameter)) return flat.parameters[symbol.index()].value;
    return symbol.is(Kind::Unknown) ? flat.variables[symbol.index()].initial : 0;
  });
  std::vector<std::vector<double>> slopes;
  for (const Expr invariant : sorted.invariants) {
    auto& row = slopes.emplace_back();
    for (const std::uint32_t k : free)
      row.push_back(start(partial(invariant, flat.symbol(k))).value);
  }
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    const auto weight = [&](std::size_t j) {
      if (free[j] == absent) return -1.0;
      const FlatVariable& variable = flat.variables[free[j]];
      return std::abs(slopes[i][j]) * variable.size * (variable.start.is_constant() ? 3 : 1) *
             (variable.quantity == Variable::AcrossIntegral ? 1 : preference);
    };
    std::size_t pivot = 0;
    for (std::size_t j = 1; j < free.size(); ++j) pivot = weight(j) > weight(pivot) ? j : pivot;
    free[pivot] = absent;
    for (std::size_t below = i + 1; below < slopes.size() && slopes[i][pivot] != 0; ++below) {
      const double factor = slopes[below][pivot] / slopes[i][pivot];
      for (std::size_t j = 0; j < free.size(); ++j) slopes[below][j] -= factor * slopes[i][j];
    }
  }
  std::erase(free, absent);
  return free;
}

}  // namespace galvo::conversion::code
