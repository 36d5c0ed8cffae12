#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "expr/tape.hpp"

namespace galvo {

/// One entry of a vector less another. Entry 0 of every vector is a dummy: it reads as zero, and
/// what is added to it is thrown away.
struct Pair {
  std::uint32_t plus = 0;
  std::uint32_t minus = 0;
  friend auto operator<=>(const Pair&, const Pair&) = default;
};

/// A sum of pairs, such as the voltage across a port.
using Combination = std::vector<Pair>;

/// A linear term. Terms are never merged into a matrix to evaluate them: taking the difference
/// first, and adding one rounded value to both rows, keeps a nano-ohm from swamping a megohm.
struct Stamp {
  Pair row;
  Pair column;
  double value = 0;
};

struct Load {
  Pair row;
  double value = 0;
};

struct KernelFormulas;

/// Rows that are not linear with constant coefficients, compiled once for all their instances.
/// The tapes take the variables, numbers and modes, and then the time, elapsed time and clock.
struct Kernel {
  std::size_t variables = 0;
  std::size_t numbers = 0;
  std::size_t modes = 0;
  std::size_t rows = 0;
  std::vector<std::pair<std::size_t, std::size_t>>
      entries;  ///< Row and variable of each partial derivative.
  Tape values;
  Tape rounding;       ///< Of each value, in epsilons.
  Tape tangent;        ///< The values, their rates at fixed variables, and then the Jacobian.
  bool linear = true;  ///< Whether the Jacobian changes only with the modes.
  std::vector<std::size_t> jacobian_modes;  ///< Those that it changes with.
  std::shared_ptr<const KernelFormulas> formulas;
};

/// The instances of one kernel. Each array holds one instance's entries, then the next's.
struct Batch {
  std::shared_ptr<const Kernel> kernel;
  std::size_t count = 0;
  std::vector<Pair> variables;
  std::vector<double> numbers;
  std::vector<std::uint32_t> modes;
  std::vector<Pair> rows;
};

/// A sparse function of the unknowns, their rates, time and the modes.
struct SparseMap {
  std::vector<Stamp> stamps;       ///< On the unknowns.
  std::vector<Stamp> rate_stamps;  ///< On their rates, which enter in no other way.
  std::vector<Load> loads;
  std::vector<Batch> batches;

  /// Whether its Jacobian changes only with the modes.
  [[nodiscard]] bool linear() const {
    bool all = true;
    for (const Batch& batch : batches) all = all && batch.kernel->linear;
    return all;
  }
};

template <class Real>
void add_at(Pair row, const Real& value, Real* out) {
  // Adding to the dummy would make each term wait for the one before.
  if (row.plus != 0) out[row.plus] += value;
  if (row.minus != 0) out[row.minus] -= value;
}

template <class Real>
void add_loads(std::span<const Load> loads, Real* out) {
  for (const Load& load : loads) add_at(load.row, Real(load.value), out);
}

template <class Real, class In>
void add_product(std::span<const Stamp> stamps, const In* x, Real* out) {
  for (const Stamp& stamp : stamps) {
    const Real difference = Real(x[stamp.column.plus]) - Real(x[stamp.column.minus]);
    add_at(stamp.row, Real(difference * Real(stamp.value)), out);
  }
}

[[nodiscard]] inline double value_of(const Combination& combination, std::span<const double> y) {
  double sum = 0;
  for (const Pair pair : combination) sum += y[pair.plus] - y[pair.minus];
  return sum;
}

}  // namespace galvo
