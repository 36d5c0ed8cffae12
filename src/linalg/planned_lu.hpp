// Sparse LU for small matrices that are factored very many times. The pivots are chosen once, by
// Markowitz's rule with a threshold (Duff, Erisman and Reid, Direct Methods for Sparse Matrices,
// chapter 7), and each factorisation then replays a list of operations.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/quad.hpp"
#include "linalg/pattern.hpp"

namespace galvo {

/// The entries of the factors are in slots: those of the pattern, and then the fill.
struct PivotPlan {
  /// Choosing pivots takes a dense copy of the matrix, which limits its size to this.
  static constexpr std::size_t largest = 400;

  struct Entry {
    std::uint32_t slot;
    std::uint32_t index;  ///< The row of an entry below a pivot, or the column of one beside it.
  };
  struct Step {
    std::uint32_t slot;
    std::uint32_t row;
    std::uint32_t column;
    /// `entries` from `below` to `beside` are in its column, and those up to `end` in its row.
    std::uint32_t below;
    std::uint32_t beside;
    std::uint32_t end;
  };
  std::vector<Step> steps;
  std::vector<Entry> entries;
  std::vector<std::uint32_t> targets;  ///< The slot that each product of two entries is taken from.
  /// For each slot, whether it is in E or takes a product that is.
  std::vector<std::uint8_t> dynamic;
};

/// Factors with whichever of its recent plans suits the values, or else with a new one.
class PlannedLu {
 public:
  /// `storage` is E, as values of the pattern. Both must outlive this.
  PlannedLu(const Pattern& pattern, std::span<const double> storage);

  /// `scales` are the sizes of the unknowns, by which rows are compared. False if it is singular to
  /// rounding.
  bool factor(std::span<const double> values, std::span<const double> scales);
  void solve(double* x);

  [[nodiscard]] const PivotPlan& plan() const { return *plans_.front(); }
  /// About the relative error that cancellation has left in the pivots.
  [[nodiscard]] double error() const { return error_; }

 private:
  bool replay(const PivotPlan& plan, std::span<const double> values, double most_growth);

  const Pattern* pattern_;
  std::span<const double> storage_;
  std::vector<std::unique_ptr<PivotPlan>> plans_;  // the last that served comes first
  std::vector<double> factors_;
  std::vector<double> terms_;  // the sum of the sizes of what went into each slot
  std::vector<double> row_sizes_;
  std::vector<double> work_;
  double error_ = 0;
};

/// The same elimination for a matrix of 4 by 4 blocks, each of the form diag(fixed) + storage * M.
class BlockLu {
 public:
  /// `plan` must outlive the solutions.
  void factor(const PivotPlan& plan, std::span<const Quad> fixed, std::span<const double> storage,
              const QuadMatrix& m);
  void solve(std::span<Quad> x);
  /// Several at once, which is much quicker, since none waits for the others' products.
  void solve_all(std::span<Quad* const> sides);

 private:
  const PivotPlan* plan_ = nullptr;
  std::vector<QuadMatrix> blocks_;  // one that is not `dynamic` is diagonal, in its first column
  std::vector<Quad> work_;
};

}  // namespace galvo
