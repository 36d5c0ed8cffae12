#include "lagrangian/element_cache.hpp"

#include <algorithm>

namespace galvo {

bool ElementCache::recall(const Key& key, Pool& pool, std::deque<ElementEquations>& elements) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(entries_, key, &Entry::key);
  if (found == entries_.end()) return false;
  pool = found->pool;
  elements = found->elements;
  const auto rehome = [&](std::initializer_list<Expr*> expressions) {
    for (Expr* const e : expressions) *e = *e ? pool[e->id()] : Expr();
  };
  for (ElementEquations& element : elements) {
    rehome({&element.invariant, &element.stored, &element.lost, &element.supplied,
            &element.contact_speed, &element.dissipation});
    for (auto& each : element.noise) rehome({&each.on, &each.density, &each.exponent});
    for (auto& each : element.coordinates) rehome({&each.equation, &each.momentum, &each.linkage});
    if (auto& law = element.limit)
      rehome({&law->bounded, &law->push, &law->lower, &law->upper, &law->restitution});
    for (auto& each : element.initial) rehome({&each.first, &each.second});
  }
  return true;
}

void ElementCache::keep(Key key, const Pool& pool, const std::deque<ElementEquations>& elements) {
  const std::scoped_lock lock(mutex_);
  ++derivations_;
  if (entries_.size() == 8) entries_.pop_front();
  entries_.push_back({std::move(key), pool, elements});
}

}  // namespace galvo
