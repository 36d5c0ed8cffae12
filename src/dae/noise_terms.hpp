#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "dae/sparse_map.hpp"

namespace galvo {

/// Where noise enters a DAE, and how strong it is.
struct NoiseTerms {
  /// If an output responds by h1 and h2 to two inputs, this adds density Re(h1 conj(h2)) /
  /// f^exponent to its power density. The two differ only where noise is correlated.
  struct Term {
    std::uint32_t part = 0;
    std::uint32_t first = 0;
    std::uint32_t second = 0;
    double exponent = 0;
  };
  /// Each is the rows on whose right side a random force stands.
  std::vector<Combination> inputs;
  std::vector<Term> terms;  ///< In the order of their parts.
  SparseMap densities;      ///< Row k + 1 is that of term k.

  /// Whether the densities depend on the operating point.
  [[nodiscard]] bool reads_unknowns() const {
    return !densities.stamps.empty() ||
           std::ranges::any_of(densities.batches,
                               [](const Batch& batch) { return batch.kernel->variables > 0; });
  }
};

}  // namespace galvo
