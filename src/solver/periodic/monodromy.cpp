#include "solver/periodic/monodromy.hpp"

#include <algorithm>

#include "linalg/dense.hpp"
#include "linalg/spectrum.hpp"

namespace galvo {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Rounding splits a double multiplier of 1 by the root of itself, which is less than this.
constexpr double near_one = 1e-5;
/// The most by which rounding restores the sum round a loop.
constexpr double loop_rounding = 1e-7;

}  // namespace

Monodromy::Monodromy(const MatrixXd& matrix, const Structure& structure) {
  const auto followers = static_cast<Index>(structure.followers);
  const Index n = matrix.rows() - followers;
  const MatrixXd core = matrix.topLeftCorner(n, n);
  decay_ = MatrixXd::Identity(n, n) - core;
  following_ = matrix.bottomLeftCorner(followers, n);
  neutral_.resize(n, 0);
  projector_.setZero(n, n);
  if (n == 0) return;
  multipliers_ = eigenvalues({core.data(), static_cast<std::size_t>(core.size())});
  const auto from_one = [](std::complex<double> each) { return std::abs(each - 1.0); };
  std::ranges::sort(multipliers_, {}, from_one);
  if (!multipliers_.empty() && from_one(multipliers_.front()) < near_one) find_neutral(structure);
  multipliers_.erase(multipliers_.begin(), multipliers_.begin() + neutral_.cols());
  std::ranges::sort(multipliers_, std::greater(), [](std::complex<double> each) {
    return std::pair(std::abs(each), each.imag());
  });
}

void Monodromy::find_neutral(const Structure& structure) {
  const Index n = decay_.rows();
  const VectorXd sizes = singular_values(decay_);
  Index count = 0;
  while (count < n &&
         sizes[n - 1 - count] <
             (count < static_cast<Index>(structure.loops) ? loop_rounding : structure.resolution))
    ++count;
  if (count == 0) return;
  neutral_ = least_singular_vectors(decay_, count);
  const MatrixXd sums = least_singular_vectors(decay_.transpose(), count).transpose();
  const MatrixXd overlap = sums.lazyProduct(neutral_);
  for (Index k = 0; k < n; ++k)
    projector_.col(k) = neutral_.lazyProduct(shortest_solution(overlap, sums.col(k)));
  // Where one such motion drives another, as a free mass's speed does its place, that is no
  // projector, and the plain one must do.
  if (singular_values(overlap)[count - 1] < near_one)
    projector_ = sums.transpose().lazyProduct(sums);
}

VectorXd Monodromy::drift(const VectorXd& gain) const {
  return projector_.lazyProduct(gain.head(decay_.rows()));
}

VectorXd Monodromy::solve(const VectorXd& gain, double shift) const {
  if (gain.size() == 0) return gain;
  MatrixXd matrix = decay_ + projector_;
  matrix.diagonal().array() += shift;
  return basic_solution(matrix, gain - drift(gain));
}

/// On the way to the fixed point, the followers gain what the other states' excess over it gives.
VectorXd Monodromy::step(const VectorXd& gain, double periods) const {
  const VectorXd change = solve(gain.head(decay_.rows()), 1 / periods);
  VectorXd all(gain.size());
  all.head(change.size()) = change;
  all.tail(following_.rows()) = -following_.lazyProduct(solve(change, 0));
  return all;
}

}  // namespace galvo
