#include "convert/states/state_form.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "convert/states/generic_rank.hpp"
#include "symbolic/calculus.hpp"
#include "symbolic/quotient.hpp"
#include "symbolic/simplify.hpp"

namespace galvo::conversion {
namespace {

using namespace symbolic;

/// The work that the tidying of one result may take.
constexpr std::size_t tidying_effort = 1'000'000;

std::vector<Sym> rates_in(Sym e) {
  auto found = symbols_in(e, unknowns);
  std::erase_if(found, [](Sym each) { return each->order == 0; });
  return found;
}

bool jumps_with_state(Sym e, const std::vector<Latch>& latches) {
  using enum Function;
  if (std::ranges::any_of(latches, [&](const Latch& each) { return holds(e, each.state); }))
    return true;
  return contains(e, [](Sym node) {
    return (node.is(Sign) || node.is(Step) || node.is(Positive) || node.is(If)) &&
           node[0].has(unknowns);
  });
}

/// By its variables, unless another form is much shorter.
Sym presented(Sym e) {
  Algebra& algebra = e.algebra();
  algebra.allow(tidying_effort);
  const Sym collected =
      algebra.attempt(tidying_effort, [&] { return by_variables(e); }).value_or(e);
  const bool linear = std::ranges::all_of(
      collected.terms(), [](Sym term) { return split(term, changing).first->size == 1; });
  if (linear && (algebra.decimal || collected.terms().size() < 2)) return collected;
  const Sym other =
      algebra.attempt(tidying_effort, [&] { return simplest(collected); }).value_or(collected);
  if (!linear) return shortest({collected, other, e});
  return 10 * other->size < 7 * collected->size ? other : collected;
}

class StateSolver {
 public:
  StateSolver(BondLaws laws, const Network& network)
      : form_{std::move(laws)}, laws_(form_.laws), network_(network) {}

  StateForm run() {
    solve_bonds(choose_states());
    solve_rates();
    require_regular();
    for (const StateVariable& store : laws_.stores) {
      if (store.law) form_.levels.emplace_back(value_of(store.symbol), value_of(store.level));
      if (rates_.contains(store.symbol)) {
        form_.rates.emplace_back(store.symbol, presented(value_of(store.rate)));
      } else if (values_.contains(store.symbol)) {
        form_.dependent.emplace_back(store.symbol, presented(value_of(store.symbol)));
      }
    }
    for (Sym& each : form_.residuals) each = presented(each);
    for (const auto& [state, next] : laws_.latches) {
      const Sym value = in_states(next);
      form_.latches.emplace_back(state, value ? value : value_of(next));
    }
    add_outputs();
    return std::move(form_);
  }

 private:
  [[noreturn]] void refuse(std::size_t vertex, const std::string& why) const {
    const std::string& name = laws_.graph.vertices[vertex].name;
    const auto part = network_.part_names.find(name);
    throw InputError({network_.sources.diagnostic(
        Severity::Error, part ? network_.span(*part) : Span{},
        "there are no state equations in momenta and displacements, since " + quote(name) + " " +
            why,
        "put a small R, C or I beside it; 'galvo statespace' chooses other states")});
  }

  [[nodiscard]] Sym value_of(Sym e) const { return substitute(e, values_); }

  /// Whether a store's law holds the variable of another bond.
  [[nodiscard]] static bool is_coupled(const StateVariable& store) {
    return store.law && symbols_in(store.law, bit(Nature::Multiplier)).size() > 1;
  }

  /// The equations for the bonds' variables and the contents of the dependent stores.
  std::vector<Relation> choose_states() {
    GenericRank rank(laws_.variables);
    std::vector<Relation> relations;
    // A loop of junctions may say one thing twice, and leave a flow round it free.
    std::ranges::copy_if(laws_.structure, std::back_inserter(relations),
                         [&](const Relation& each) { return rank.add(each.zero); });
    for (const Relation& each : laws_.elements) {
      if (!rank.add(each.zero)) refuse(each.source, "imposes what other elements decide");
    }
    relations.insert(relations.begin(), laws_.elements.begin(), laws_.elements.end());
    std::vector<Relation> of_stores;
    // The law of a field's port still says something of the other ports when its own effort or flow
    // is decided already. It is that port which is then dependent.
    std::optional<GenericRank> levels;
    if (std::ranges::any_of(laws_.stores,
                            [&](const StateVariable& each) { return is_coupled(each); }))
      levels = rank;
    for (const StateVariable& store : laws_.stores) {
      const bool decided = store.law && levels && !levels->add(store.level) && is_coupled(store);
      if (store.law) of_stores.push_back({store.law, store.vertex});
      if (decided || (store.law && !rank.add(store.law))) {
        dependent_.push_back(&store);
        continue;
      }
      form_.states.push_back(store.symbol);
      rates_[store.symbol] = store.rate;
    }
    for (const StateVariable* store : dependent_) {
      if (!rank.add(store->rate))
        refuse(store->vertex, "has both its effort and its flow decided for it");
      of_stores.push_back({store->rate - rate(store->symbol), store->vertex});
    }
    for (std::size_t k = 0; k < laws_.variables.size() && !rank.is_full(); ++k) {
      const auto [from, to] = laws_.graph.bonds[k / 2];
      const bool inner =
          !laws_.graph.vertices[from].is_element() && !laws_.graph.vertices[to].is_element();
      if (inner && rank.add(laws_.variables[k])) relations.push_back({laws_.variables[k], from});
    }
    for (std::size_t k = 0; k < laws_.variables.size() && !rank.is_full(); ++k) {
      if (rank.add(laws_.variables[k]))
        refuse(laws_.graph.bonds[k / 2].to, "has a variable that no law decides");
    }
    relations.insert(relations.begin(), of_stores.begin(), of_stores.end());
    return relations;
  }

  void take(Solution solution) {
    for (auto& each : values_) each.second = substitute(each.second, solution.values);
    for (Sym& each : form_.residuals) each = substitute(each, solution.values);
    values_.insert(solution.values.begin(), solution.values.end());
    form_.implicit.insert(form_.implicit.end(), solution.implicit.begin(), solution.implicit.end());
    form_.residuals.insert(form_.residuals.end(), solution.residuals.begin(),
                           solution.residuals.end());
    form_.stages.push_back(std::move(solution));
  }

  void solve_bonds(const std::vector<Relation>& relations) {
    std::vector<Sym> wanted = laws_.loop_variables;
    const std::unordered_set<Sym, Hash> listed(wanted.begin(), wanted.end());
    std::ranges::copy_if(laws_.variables, std::back_inserter(wanted),
                         [&](Sym each) { return !listed.contains(each); });
    for (const StateVariable* store : dependent_) wanted.push_back(store->symbol);
    for (const Relation& each : relations) {
      for (const Sym needed : rates_in(each.zero)) {
        if (owners_.emplace(needed, each.source).second) pending_.push_back(needed);
      }
    }
    take(solve_by_substitution(relations, wanted));
  }

  [[nodiscard]] bool is_implicit(Sym e) const { return std::ranges::count(form_.implicit, e) > 0; }

  /// Whether a rate is that of something which holds no other rate.
  [[nodiscard]] bool is_ready(Sym wanted) const {
    return wanted->order == rate_order && rates_in(value_of(wanted.at_order(0))).empty();
  }

  /// The equations that give a rate. An implicit variable's come from each residual that holds it.
  std::vector<Sym> equations_for(Sym wanted, std::unordered_set<Sym, Hash>& differentiated) const {
    const Sym base = wanted.at_order(0);
    if (rates_.contains(base)) return {wanted - value_of(rates_.at(base))};
    if (!is_implicit(base)) return {wanted - rate(value_of(base))};
    std::vector<Sym> rows;
    for (const Sym each : form_.residuals) {
      if (holds(each, base) && differentiated.insert(each).second) rows.push_back(rate(each));
    }
    return rows;
  }

  /// Solves for the rates that the laws hold, in rounds, since one may be the rate of another.
  void solve_rates() {
    while (!pending_.empty()) {
      std::vector<Sym> wanted;
      std::ranges::copy_if(pending_, std::back_inserter(wanted),
                           [&](Sym each) { return is_ready(each); });
      const std::size_t vertex = owners_.at(wanted.empty() ? pending_[0] : wanted[0]);
      if (wanted.empty()) refuse(vertex, "needs the rate of a variable that depends on that rate");
      for (const Sym each : wanted) {
        if (jumps_with_state(value_of(each.at_order(0)), laws_.latches))
          refuse(owners_.at(each), "needs the rate of a variable that jumps with the state");
      }
      std::erase_if(pending_, [&](Sym each) { return is_ready(each); });
      const std::size_t asked = wanted.size();
      std::vector<Relation> relations;
      std::unordered_set<Sym, Hash> differentiated;
      for (std::size_t next = 0; next < wanted.size(); ++next) {
        const auto owner = owners_.find(wanted[next]);
        for (const Sym row : equations_for(wanted[next], differentiated)) {
          relations.push_back({row, owner == owners_.end() ? Relation::no_source : owner->second});
          add_wanted(row, vertex, wanted);
        }
      }
      // The loop is cut where it is narrowest.
      if (wanted.size() < 2 * asked)
        std::ranges::rotate(wanted, wanted.begin() + static_cast<std::ptrdiff_t>(asked));
      take(solve_by_substitution(relations, wanted));
    }
  }

  void add_wanted(Sym row, std::size_t vertex, std::vector<Sym>& wanted) const {
    for (const Sym each : rates_in(row)) {
      if (each->order > rate_order || is_implicit(each))
        refuse(vertex, "needs the second derivative of a variable that has no formula");
      if (std::ranges::count(wanted, each) + std::ranges::count(pending_, each) == 0)
        wanted.push_back(each);
    }
  }

  /// What is left implicit must still decide its variables.
  void require_regular() const {
    GenericRank rank(form_.implicit);
    if (std::ranges::all_of(form_.residuals, [&](Sym each) { return rank.add(each); }) &&
        rank.is_full())
      return;
    throw InputError(
        "there are no state equations in momenta and displacements, since at these values "
        "an algebraic loop has no unique solution",
        "change a value a little; 'galvo statespace' chooses other states");
  }

  /// A formula in the states and sources. Empty if it has none.
  [[nodiscard]] Sym in_states(Sym e, int depth = 0) const {
    constexpr int most_derivatives = 4;
    e = value_of(e);
    for (const Sym each : symbols_in(e, unknowns)) {
      if (each.symbol().name.code.empty()) return {};
      if (each->order == 0 || is_implicit(each)) continue;
      const Sym base = each.at_order(each->order - rate_order);
      if (depth == most_derivatives || is_implicit(base)) return {};
      const Sym below = rates_.contains(base) ? base : in_states(base, depth + 1);
      const Sym value =
          below ? in_states(below == base ? rates_.at(base) : rate(below), depth + 1) : Sym();
      if (!value) return {};
      e = substitute(e, {{each, value}});
    }
    return e;
  }

  void add_outputs() {
    std::vector<std::string> lost;
    for (std::size_t k = 0; k < laws_.probes.size(); ++k) {
      const std::string& name = network_.probes[k].column.name;
      if (const Sym value = in_states(laws_.probes[k])) {
        form_.outputs.emplace_back(name, presented(value));
      } else {
        lost.push_back(quote(name));
      }
    }
    if (!lost.empty())
      laws_.remarks.push_back("There is no formula in the states for " + join_words(lost) + ".");
  }

  StateForm form_;
  BondLaws& laws_;
  const Network& network_;
  std::vector<const StateVariable*> dependent_;
  Values rates_;                                       // of the states, in the bonds' variables
  Values values_;                                      // of all that has been solved for
  std::vector<Sym> pending_;                           // the rates that have not
  std::unordered_map<Sym, std::size_t, Hash> owners_;  // the vertex whose law holds each of those
};

}  // namespace

StateForm state_form(BondLaws laws, const Network& network) {
  return StateSolver(std::move(laws), network).run();
}

}  // namespace galvo::conversion
