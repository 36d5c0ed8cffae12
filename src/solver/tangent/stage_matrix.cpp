#include "solver/tangent/stage_matrix.hpp"

#include "solver/integrate/collocation_table.hpp"

namespace galvo {
namespace {

/// About the size of the eigenvalues of D, at which the pivots are chosen.
constexpr double stage_eigenvalue = 5;
/// The most relative error that cancellation may leave in a pivot.
constexpr double most_pivot_error = 1e-8;

Pair at_stage(Pair pair, int stage) {
  const auto place = [&](std::uint32_t k) { return k == 0 ? 0 : Quad::size * (k - 1) + stage + 1; };
  return {place(pair.plus), place(pair.minus)};
}

template <class Real, class Solve>
void solve_spread_out(std::span<Quad> x, const Solve& solve) {
  std::vector<Real> flat(Quad::size * (x.size() - 1) + 1, Real(0.0));
  for (std::size_t k = 1; k < flat.size(); ++k)
    flat[k] = x[(k - 1) / Quad::size + 1].lanes[(k - 1) % Quad::size];
  solve(flat);
  for (std::size_t k = 1; k < flat.size(); ++k)
    x[(k - 1) / Quad::size + 1].lanes[(k - 1) % Quad::size] = static_cast<double>(flat[k]);
}

}  // namespace

StageMatrix::StageMatrix(System& system) : system_(system) {
  if (SmallPencil::suits(system)) blocks_.emplace(system);
}

bool StageMatrix::factor(std::span<const Quad> jacobian, double length,
                         std::span<const double> peaks) {
  const auto same = [](const Quad& a, const Quad& b) {
    const auto equal = a.lanes == b.lanes;
    return (equal[0] & equal[1] & equal[2] & equal[3]) != 0;
  };
  if (length == length_ && std::ranges::equal(jacobian, jacobian_, same)) return true;
  jacobian_.assign(jacobian.begin(), jacobian.end());
  for (int j = 0; j < Quad::size; ++j)
    rates_[j].lanes = collocation_table().rates[j].lanes / length;
  if (blocks_) {
    blocks_->set_scales(peaks);
    in_blocks_ = blocks_->factor_stages(jacobian, rates_, stage_eigenvalue / length) &&
                 blocks_->lu().error() < most_pivot_error;
  }
  length_ = in_blocks_ || factor_spread_out() ? length : 0;
  return length_ != 0;
}

std::vector<Stamp> StageMatrix::spread_out() const {
  std::vector<Stamp> stamps;
  for (int i = 0; i < Quad::size; ++i) {
    const auto add = [&](const Stamp& stamp, int j, double value) {
      stamps.push_back({at_stage(stamp.row, i), at_stage(stamp.column, j), value});
    };
    for (const Stamp& stamp : system_.dae.equations.stamps) add(stamp, i, stamp.value);
    for (std::size_t k = 0; k < jacobian_.size(); ++k)
      add(system_.equations.jacobian()[k], i, jacobian_[k].lanes[i]);
    for (const Stamp& stamp : system_.dae.equations.rate_stamps) {
      for (int j = 0; j < Quad::size; ++j) add(stamp, j, stamp.value * rates_[j].lanes[i]);
    }
  }
  return stamps;
}

bool StageMatrix::factor_spread_out() {
  const std::vector<Stamp> stamps = spread_out();
  if (!pattern_) pattern_ = Pattern(Quad::size * (system_.size() - 1) + 1, {stamps});
  const Pattern& pattern = *pattern_;
  if (blocks_) {
    auto values = pattern.blank<DoubleDouble>();
    pattern.add(stamps, DoubleDouble(1), values);
    return wide_.emplace(pattern).factor(values);
  }
  auto values = pattern.blank<double>();
  pattern.add(stamps, 1.0, values);
  return (klu_ ? *klu_ : klu_.emplace(pattern)).factor(values);
}

void StageMatrix::solve(std::span<Quad* const> sides) {
  for (Quad* const side : sides) side[0] = {};
  if (blocks_ && in_blocks_) return blocks_->block_lu().solve_all(sides);
  for (Quad* const side : sides) {
    const std::span x(side, system_.size());
    if (wide_) {
      solve_spread_out<DoubleDouble>(x, [&lu = *wide_](auto& flat) { lu.solve(flat); });
    } else if (klu_) {
      solve_spread_out<double>(x, [&lu = *klu_](auto& flat) { lu.solve(flat.data()); });
    }
  }
}

}  // namespace galvo
