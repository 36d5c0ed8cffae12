#pragma once

#include <set>
#include <span>
#include <vector>

#include "dae/sparse_map.hpp"

namespace galvo {

/// What a kernel was compiled from.
struct KernelFormulas {
  Pool pool;
  /// In its variables, slots, modes and time. An exponent that is not whole is a slot too.
  std::vector<std::uint32_t> rows;
  const Curves* curves = nullptr;
};

/// How fast the inputs of a batch change. Any list may be empty, if none of its kind does.
struct BatchChange {
  std::span<const double> numbers;   ///< Of each of the batch's.
  std::span<const double> unknowns;  ///< Of each of the DAE's.
  /// Whether each of the DAE's modes does. As many modes again follow them, and say how fast.
  std::vector<bool> modes;
};

/// Adds the exact derivative of the batch's rows to a map.
void add_batch_slope(const Batch& batch, const BatchChange& change, SparseMap& map);

/// The numbers of the piecewise linear curves that the batch looks up.
[[nodiscard]] std::set<std::size_t> curves_read(const Batch& batch);

}  // namespace galvo
