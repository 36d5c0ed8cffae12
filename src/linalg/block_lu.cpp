#include <algorithm>

#include "base/vectorised.hpp"
#include "linalg/planned_lu.hpp"

namespace galvo {
namespace {

/// This many right sides of a small system stay in the nearest cache together.
constexpr std::size_t most_sides = 24;

/// Gauss-Jordan elimination by columns. The blocks are an implicit method's, so they need no
/// pivoting.
[[gnu::always_inline]] inline void invert_block(QuadMatrix& a) {
#pragma GCC unroll 4
  for (int k = 0; k < Quad::size; ++k) {
    const Quad::Lanes unit = quad_identity[k].lanes;
    const Quad::Lanes others = 1 - unit;
    a[k].lanes = (a[k].lanes * others + unit) * (1 / a[k].lanes[k]);
#pragma GCC unroll 4
    for (int j = 0; j < Quad::size; ++j) {
      if (j != k) a[j].lanes = a[j].lanes * others - a[k].lanes * a[j].lanes[k];
    }
  }
}

[[gnu::always_inline]] inline Quad times(const QuadMatrix& a, bool full, const Quad& x) {
  return full ? a * x : Quad{a[0].lanes * x.lanes};
}

/// Column j of the product of two blocks that are not both diagonal.
[[gnu::always_inline]] inline Quad product_column(const QuadMatrix& a, bool a_full,
                                                  const QuadMatrix& b, bool b_full, int j) {
  return b_full ? times(a, a_full, b[j]) : Quad{a[j].lanes * b[0].lanes[j]};
}

[[gnu::always_inline]] inline void subtract_product(QuadMatrix& from, bool full,
                                                    const QuadMatrix& a, bool a_full,
                                                    const QuadMatrix& b, bool b_full) {
  if (!full) {
    from[0].lanes -= a[0].lanes * b[0].lanes;
    return;
  }
#pragma GCC unroll 4
  for (int j = 0; j < Quad::size; ++j) {
    from[j].lanes -= a_full || b_full ? product_column(a, a_full, b, b_full, j).lanes
                                      : a[0].lanes * b[0].lanes * quad_identity[j].lanes;
  }
}

GALVO_VECTORISED void factor_blocks(const PivotPlan& plan, std::span<const Quad> fixed,
                                    const double* storage, const QuadMatrix& m, QuadMatrix* a) {
  const std::uint8_t* const full = plan.dynamic.data();
  for (std::size_t k = 0; k < plan.dynamic.size(); ++k) {
    const Quad diagonal = k < fixed.size() ? fixed[k] : Quad{};
    const double factor = k < fixed.size() ? storage[k] : 0;
    a[k][0] = diagonal;
    if (full[k] == 0) continue;
#pragma GCC unroll 4
    for (int j = 0; j < Quad::size; ++j)
      a[k][j].lanes = factor * m[j].lanes + diagonal.lanes * quad_identity[j].lanes;
  }
  const PivotPlan::Entry* const entries = plan.entries.data();
  const std::uint32_t* target = plan.targets.data();
  for (const PivotPlan::Step& step : plan.steps) {
    QuadMatrix& pivot = a[step.slot];
    const bool pivot_full = full[step.slot] != 0;
    if (pivot_full) {
      invert_block(pivot);
    } else {
      pivot[0].lanes = 1 / pivot[0].lanes;
    }
    for (std::uint32_t i = step.below; i < step.beside; ++i) {
      QuadMatrix& multiplier = a[entries[i].slot];
      const bool multiplier_full = full[entries[i].slot] != 0;
      if (multiplier_full) {
        multiplier = {product_column(multiplier, true, pivot, pivot_full, 0),
                      product_column(multiplier, true, pivot, pivot_full, 1),
                      product_column(multiplier, true, pivot, pivot_full, 2),
                      product_column(multiplier, true, pivot, pivot_full, 3)};
      } else {
        multiplier[0].lanes *= pivot[0].lanes;
      }
      for (std::uint32_t j = step.beside; j < step.end; ++j, ++target) {
        subtract_product(a[*target], full[*target] != 0, multiplier, multiplier_full,
                         a[entries[j].slot], full[entries[j].slot] != 0);
      }
    }
  }
}

GALVO_VECTORISED void solve_blocks(const PivotPlan& plan, const QuadMatrix* a, Quad* b, Quad* x) {
  const std::uint8_t* const full = plan.dynamic.data();
  const PivotPlan::Entry* const entries = plan.entries.data();
  for (std::size_t k = 0; k < plan.steps.size(); ++k) b[k] = x[k];
  for (const PivotPlan::Step& step : plan.steps) {
    const Quad value = b[step.row];
    for (std::uint32_t i = step.below; i < step.beside; ++i) {
      const auto [slot, row] = entries[i];
      b[row].lanes -= times(a[slot], full[slot] != 0, value).lanes;
    }
  }
  for (auto step = plan.steps.rbegin(); step != plan.steps.rend(); ++step) {
    Quad value = b[step->row];
    for (std::uint32_t j = step->beside; j < step->end; ++j) {
      const auto [slot, column] = entries[j];
      value.lanes -= times(a[slot], full[slot] != 0, x[column]).lanes;
    }
    x[step->column] = times(a[step->slot], full[step->slot] != 0, value);
  }
}

/// Visits each of `count` columns with `a` times its entry of `x`.
template <class Visit>
[[gnu::always_inline]] inline void for_each_product(const QuadMatrix& a, bool full, const Quad* x,
                                                    std::size_t count, const Visit& visit) {
  const QuadMatrix own = a;
  if (full) {
    for (std::size_t c = 0; c < count; ++c) visit(c, own * x[c]);
  } else {
    for (std::size_t c = 0; c < count; ++c) visit(c, Quad{own[0].lanes * x[c].lanes});
  }
}

/// `b` is room for the right sides, with each row's side by side. Each row becomes the solution for
/// its pivot's column, and `solved` is room to say where that is.
GALVO_VECTORISED void solve_block_columns(const PivotPlan& plan, const QuadMatrix* a,
                                          std::span<Quad* const> sides, Quad* b,
                                          const Quad** solved) {
  const std::size_t count = sides.size();
  const auto subtract = [&](std::uint32_t slot, const Quad* of,
                            Quad* from) __attribute__((always_inline)) {
    for_each_product(a[slot], plan.dynamic[slot] != 0, of, count,
                     [from](std::size_t c, const Quad& term)
                         __attribute__((always_inline)) { from[c].lanes -= term.lanes; });
  };
  for (std::size_t k = 0; k < plan.steps.size(); ++k) {
    for (std::size_t c = 0; c < count; ++c) b[k * count + c] = sides[c][k];
  }
  for (const PivotPlan::Step& step : plan.steps) {
    for (std::uint32_t i = step.below; i < step.beside; ++i)
      subtract(plan.entries[i].slot, b + step.row * count, b + plan.entries[i].index * count);
  }
  for (auto step = plan.steps.rbegin(); step != plan.steps.rend(); ++step) {
    Quad* const row = b + step->row * count;
    const std::uint32_t column = step->column;
    for (std::uint32_t j = step->beside; j < step->end; ++j)
      subtract(plan.entries[j].slot, solved[plan.entries[j].index], row);
    solved[column] = row;
    for_each_product(a[step->slot], plan.dynamic[step->slot] != 0, row, count,
                     [&](std::size_t c, const Quad& value)
                         __attribute__((always_inline)) { row[c] = sides[c][column] = value; });
  }
}

}  // namespace

void BlockLu::factor(const PivotPlan& plan, std::span<const Quad> fixed,
                     std::span<const double> storage, const QuadMatrix& m) {
  plan_ = &plan;
  if (blocks_.size() < plan.dynamic.size()) blocks_.resize(plan.dynamic.size());
  work_.resize(std::max(work_.size(), plan.steps.size()));
  factor_blocks(plan, fixed, storage.data(), m, blocks_.data());
}

void BlockLu::solve(std::span<Quad> x) {
  solve_blocks(*plan_, blocks_.data(), work_.data(), x.data());
}

void BlockLu::solve_all(std::span<Quad* const> sides) {
  const std::size_t room = plan_->steps.size() * std::min(sides.size(), most_sides);
  work_.resize(std::max(work_.size(), room));
  std::vector<const Quad*> solved(plan_->steps.size());
  for (std::size_t first = 0; first < sides.size(); first += most_sides) {
    solve_block_columns(*plan_, blocks_.data(),
                        sides.subspan(first, std::min(most_sides, sides.size() - first)),
                        work_.data(), solved.data());
  }
}

}  // namespace galvo
