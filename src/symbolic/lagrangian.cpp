#include "symbolic/lagrangian.hpp"

#include <algorithm>
#include <array>

#include "symbolic/calculus.hpp"
#include "symbolic/functions.hpp"
#include "symbolic/simplify.hpp"

namespace galvo::symbolic {
namespace {

constexpr std::array all_terms = {&Contribution::kinetic, &Contribution::potential,
                                  &Contribution::coupling, &Contribution::constraint,
                                  &Contribution::dissipation};

}  // namespace

Sym euler_lagrange(Sym lagrangian, Sym z) {
  return rate(partial(lagrangian, z.at_order(rate_order))) - partial(lagrangian, z);
}

Sym Contribution::force(Sym z) const {
  const auto found = std::ranges::find(forces, z, &std::pair<Sym, Sym>::first);
  return found == forces.end() ? z.algebra().zero : found->second;
}

void Contribution::add_force(Sym z, Sym value) {
  value += force(z);
  std::erase_if(forces, [&](const auto& each) { return each.first == z; });
  if (!value.is(0)) forces.emplace_back(z, value);
}

Sym Contribution::equation(Sym z) const {
  return euler_lagrange(lagrangian(), z) + partial(dissipation, z.at_order(rate_order)) - force(z);
}

std::vector<Sym> Contribution::reach() const {
  std::vector<Sym> found;
  for (const auto term : all_terms) {
    for (const Sym symbol : symbols_in(this->*term, unknowns)) found.push_back(symbol.at_order(0));
  }
  for (const auto& each : forces) found.push_back(each.first);
  std::ranges::sort(found, Before());
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

bool Contribution::acts_on(Sym z) const {
  return !force(z).is(0) ||
         std::ranges::any_of(all_terms, [&](auto term) { return mentions(this->*term, z); });
}

void Contribution::apply(const std::function<Sym(Sym)>& change) {
  for (const auto term : all_terms) this->*term = change(this->*term);
  for (auto& each : forces) each.second = change(each.second);
  for (Sym& each : place) each = change(each);
  for (Sym& each : spin) each = change(each);
}

void Contribution::restate(Sym z, Sym value) {
  apply([&](Sym e) { return (e->symbols & z->symbols) == 0 ? e : replace(e, z, value); });
  const Sym push = force(z);
  if (push.is(0)) return;
  add_force(z, -push);
  for (const Sym other : symbols_in(value, unknowns))
    add_force(other, push * partial(value, other));
}

std::vector<Sym> Lagrangian::all() const {
  std::vector<Sym> both = coordinates;
  both.insert(both.end(), multipliers.begin(), multipliers.end());
  return both;
}

Sym Lagrangian::total(Sym Contribution::* term) const {
  std::vector<Sym> each;
  each.reserve(parts.size());
  for (const Contribution& part : parts) each.push_back(part.*term);
  return algebra->sum(each);
}

Sym Lagrangian::force(Sym z) const {
  Sym sum = algebra->zero;
  for (const Contribution& part : parts) sum += part.force(z);
  return sum;
}

Sym Lagrangian::equation(Sym z) const {
  Sym sum = algebra->zero;
  for (const Contribution& part : parts) {
    if (part.acts_on(z)) sum += part.equation(z);
  }
  return sum;
}

std::vector<std::pair<Sym, Sym>> Lagrangian::initial() const {
  std::vector<std::pair<Sym, Sym>> found;
  for (const Sym z : coordinates) {
    const auto start = starts.find(z);
    const Sym value =
        start == starts.end() ? algebra->zero : separate(expand(start->second, unknowns)).second;
    const auto number = value.is(Shape::Symbol) && std::ranges::count(nodes, z) > 0
                            ? value.symbol().value
                            : std::nullopt;
    if (!value.is(0))
      found.emplace_back(z, number ? algebra->number(Rational::of(*number)) : value);
  }
  return found;
}

Sym Lagrangian::source(PartId part) const {
  const auto found = std::ranges::find(sources, part, &std::pair<PartId, Sym>::first);
  return found == sources.end() ? Sym() : found->second;
}

Sym Lagrangian::offset(Sym sum) {
  const Sym value = expand(rewrite(sum, [&](Sym node) {
    if (!node.is(Shape::Symbol) || !node.has(unknowns)) return Sym();
    const auto found = starts.find(node);
    return found == starts.end() ? algebra->zero : found->second;
  }));
  for (const Sym free : symbols_in(value, unknowns)) {
    const Sym share = partial(value, free);
    if (vanishes(share)) continue;
    const Values chosen = {{free, -substitute(value, {{free, algebra->zero}}) / share}};
    for (auto& each : starts) {
      if ((each.second->symbols & free->symbols) != 0)
        each.second = substitute(each.second, chosen);
    }
    return algebra->zero;
  }
  return separate(value).second;
}

}  // namespace galvo::symbolic
