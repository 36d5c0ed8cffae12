#include "symbolic/eliminate.hpp"

#include <algorithm>

#include "symbolic/calculus.hpp"
#include "symbolic/functions.hpp"
#include "symbolic/simplify.hpp"

namespace galvo::symbolic {
namespace {

/// The value of `symbol` at which `e` is zero, if it enters only as a constant multiple.
Sym solve_for(Sym e, Sym symbol) {
  const Sym share = partial(e, symbol);
  if (share.has(changing) || vanishes(share)) return {};
  Sym rest = e - share * symbol;
  if (mentions(rest, symbol)) rest = expand(rest);
  if (mentions(rest, symbol)) return {};
  return map_terms(rest, [&](Sym term) { return -term / share; });
}

bool has_order_above(Sym e, int order) {
  return std::ranges::any_of(symbols_in(e, unknowns),
                             [=](Sym each) { return each->order > order; });
}

/// Whether `e` is a sum of constant multiples of rates, and a function of time.
bool is_on_rates(Sym e) {
  return std::ranges::all_of(expand(e, unknowns).terms(), [](Sym term) {
    const Sym inner = split(term, changing).first;
    return !inner.has(unknowns) || (inner.is(Shape::Symbol) && inner->order == rate_order &&
                                    inner.has(bit(Nature::Coordinate)));
  });
}

class Eliminator {
 public:
  Eliminator(Lagrangian& model, bool keep_sources) : model_(model), keep_sources_(keep_sources) {}

  bool try_pivot(Sym pivot) {
    std::vector<Sym> partners;
    for (const Contribution& part : model_.parts) {
      for (const Sym term : {part.constraint, part.coupling}) {
        if (!mentions(term, pivot)) continue;
        for (const Sym each : symbols_in(term, unknowns)) partners.push_back(each.at_order(0));
      }
    }
    return std::ranges::any_of(partners, [&](Sym z) { return z != pivot && try_pair(pivot, z); });
  }

  /// Drops a multiplier that acts as a force, if its own relation gives it.
  void try_relation(Sym z) {
    const Sym value = solve_for(model_.equation(z), z);
    if (!value) return;
    for (Contribution& part : model_.parts) part.add_force(z, -part.force(z));
    remove(z, value);
  }

 private:
  bool try_pair(Sym pivot, Sym z) {
    const Sym drive = model_.force(z);
    if (!only_enforces(model_, z) || drive.has(unknowns) || (keep_sources_ && !drive.is(0)))
      return false;
    const Sym constraint = model_.equation(z);
    const bool on_rates = z.has(bit(Nature::Coordinate));
    if (mentions(constraint, z) || constraint.has(bit(Nature::Multiplier)) ||
        (on_rates ? !is_on_rates(constraint) : has_order_above(constraint, 0)))
      return false;
    Sym value = solve_for(constraint, pivot.at_order(on_rates ? rate_order : 0));
    if (!value || !put_in_for(z.at_order(on_rates ? rate_order : 0), pivot)) return false;
    if (on_rates) {
      const auto [moving, given] = separate(expand(value, unknowns));
      value = rewrite(moving, [](Sym each) {
        return each.is(Shape::Symbol) && each.has(unknowns) ? each.at_order(0) : Sym();
      });
      value += integral(given) + model_.offset(pivot - value);
    }
    remove(z, model_.algebra->zero);
    const bool worth_showing = !only_enforces(model_, pivot);
    remove(pivot, value);
    if (worth_showing) model_.eliminated.emplace_back(pivot, value);
    return true;
  }

  /// Where a force or an output reads a multiplier, puts in what the pivot's equation gives for it.
  /// False if that cannot be done, or would put an acceleration into a force.
  bool put_in_for(Sym multiplier, Sym pivot) {
    std::vector<Sym*> readers;
    for (Contribution& part : model_.parts) {
      for (auto& each : part.forces) {
        if (mentions(each.second, multiplier)) readers.push_back(&each.second);
      }
    }
    const std::size_t forces = readers.size();
    for (Sym& output : model_.outputs) {
      if (mentions(output, multiplier)) readers.push_back(&output);
    }
    if (readers.empty()) return true;
    const Sym value = solve_for(model_.equation(pivot), multiplier);
    if (!value) return false;
    std::vector<Sym> results;
    for (const Sym* reader : readers) {
      results.push_back(replace(*reader, multiplier, value));
      if (multiplier->order > 0 && holds(*reader, multiplier.at_order(0))) return false;
      if (results.size() <= forces && has_order_above(results.back(), rate_order) &&
          !has_order_above(*reader, rate_order))
        return false;
    }
    for (std::size_t k = 0; k < readers.size(); ++k) *readers[k] = results[k];
    return true;
  }

  void remove(Sym z, Sym value) {
    for (Contribution& part : model_.parts) part.restate(z, value);
    for (Sym& output : model_.outputs) output = replace(output, z, value);
    for (auto& each : model_.eliminated) {
      if (mentions(each.second, z)) each.second = replace(each.second, z, value);
    }
    for (auto& [given, start] : model_.launches) {
      given = replace(given, z, value);
      start = replace(start, z, value);
    }
    std::erase(model_.coordinates, z);
    std::erase(model_.multipliers, z);
  }

  Lagrangian& model_;
  bool keep_sources_;
};

}  // namespace

bool only_enforces(const Lagrangian& model, Sym z) {
  return std::ranges::count(model.nodes, z) == 0 &&
         std::ranges::none_of(model.parts, [&](const Contribution& part) {
           return mentions(part.kinetic, z) || mentions(part.potential, z) ||
                  mentions(part.dissipation, z);
         });
}

void eliminate(Lagrangian& model, bool keep_sources) {
  std::vector<Sym> order = model.expendable;
  const auto of_source = [&](Sym z) {
    return std::ranges::any_of(model.parts, [&](const Contribution& part) {
      return !part.forces.empty() && mentions(part.coupling, z) && part.force(z).is(0) &&
             std::ranges::count(model.nodes, z) == 0;
    });
  };
  if (keep_sources) std::ranges::stable_partition(order, of_source);
  // A node with no mass gives way to one that has some.
  const auto nodes = std::ranges::find_first_of(order, model.nodes);
  const Sym kinetic = model.total(&Contribution::kinetic);
  std::stable_partition(nodes, order.end(), [&](Sym z) {
    return std::ranges::count(model.nodes, z) > 0 && !mentions(kinetic, z);
  });
  Eliminator eliminator(model, keep_sources);
  for (const Sym z : std::vector(model.multipliers)) eliminator.try_relation(z);
  for (bool progress = true; progress;) {
    progress = false;
    for (const Sym pivot : order) {
      if (std::ranges::count(model.coordinates, pivot) > 0 && eliminator.try_pivot(pivot))
        progress = true;
    }
  }
  std::erase_if(model.launches, [](const auto& each) { return !each.first.has(unknowns); });
  std::ranges::sort(model.eliminated, Before(), &std::pair<Sym, Sym>::first);
}

}  // namespace galvo::symbolic
