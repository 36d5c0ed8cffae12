#pragma once

#include <mutex>

#include "lagrangian/element_equations.hpp"

namespace galvo {

/// Lagrange's equations for networks that differ only in their numbers, so that a sweep derives
/// them once. What it gives back is the same, node for node, as deriving them afresh. Threads may
/// share it.
class ElementCache {
 public:
  /// All that a derivation depends on.
  struct Key {
    Pool pool;
    std::vector<Signature> signatures;
    std::vector<std::uint32_t> uses;  ///< Of each form: its signature and its setting.
    Stage stage = Stage::Run;
    bool settable = false;
    friend bool operator==(const Key&, const Key&) = default;
  };

  /// False if they have not been derived.
  bool recall(const Key& key, Pool& pool, std::deque<ElementEquations>& elements);
  void keep(Key key, const Pool& pool, const std::deque<ElementEquations>& elements);

  [[nodiscard]] std::size_t derivations() const { return derivations_; }

 private:
  struct Entry {
    Key key;
    Pool pool;
    std::deque<ElementEquations> elements;  // only the ids of their expressions count
  };
  std::mutex mutex_;
  std::deque<Entry> entries_;
  std::size_t derivations_ = 0;
};

}  // namespace galvo
