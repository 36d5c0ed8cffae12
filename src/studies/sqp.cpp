#include "studies/sqp.hpp"

#include "linalg/dense.hpp"

namespace galvo {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr int most_iterations = 150;
constexpr double first_radius = 0.5;
constexpr double widest_radius = 2;
/// The most that a constraint's multiplier may be. Past that, the constraint gives way.
constexpr double most_multiplier = 1e6;
/// Added to the dual problem's diagonal, as a share of it, since its rows may depend on each other.
constexpr double dual_regularisation = 1e-11;

VectorXd gradient_of(const Dual& number, Index size) {
  VectorXd gradient(size);
  for (Index k = 0; k < size; ++k) gradient[k] = number.slope(k);
  return gradient;
}

/// Minimises x'Qx / 2 - b'x between bounds that hold 0, by a primal active-set method.
class BoxedQuadratic {
 public:
  BoxedQuadratic(MatrixXd q, VectorXd b, VectorXd lower, VectorXd upper)
      : q_(std::move(q)), b_(std::move(b)), lower_(std::move(lower)), upper_(std::move(upper)) {
    q_.diagonal() = (1 + dual_regularisation) * q_.diagonal().array() + 1e-30;
  }

  VectorXd solve() {
    x_.setZero(b_.size());
    for (Index round = 0; round < 10 * b_.size() && release_one(); ++round) {
      while (!free_.empty() && !reach_minimum()) {
      }
    }
    return x_;
  }

 private:
  /// Frees the held variable that gains the most. False if none would gain.
  bool release_one() {
    const VectorXd push = b_ - q_.lazyProduct(x_);
    Index best = -1;
    double most = 1e-13;
    for (Index k = 0; k < push.size(); ++k) {
      const bool may_move = push[k] > 0 ? x_[k] < upper_[k] : x_[k] > lower_[k];
      if (!may_move || std::abs(push[k]) <= most || std::ranges::count(free_, k) > 0) continue;
      best = k;
      most = std::abs(push[k]);
    }
    if (best >= 0) free_.push_back(best);
    return best >= 0;
  }

  /// Moves the free variables towards their minimum. False if one meets a bound, and is held.
  bool reach_minimum() {
    const VectorXd push = b_ - q_.lazyProduct(x_);
    const VectorXd scales = q_.diagonal()(free_).cwiseSqrt().cwiseInverse();
    const VectorXd step = scales.cwiseProduct(
        basic_solution(scales.asDiagonal() * q_(free_, free_) * scales.asDiagonal(),
                       scales.cwiseProduct(push(free_))));
    double share = 1;
    Index blocked = -1;
    const auto bound = [&](Index j) { return (step[j] > 0 ? upper_ : lower_)[free_[j]]; };
    for (Index j = 0; j < step.size(); ++j) {
      const double room = (bound(j) - x_[free_[j]]) / step[j];
      if (step[j] == 0 || room >= share) continue;
      share = room;
      blocked = j;
    }
    x_(free_) += share * step;
    if (blocked < 0) return true;
    x_[free_[blocked]] = bound(blocked);
    free_.erase(free_.begin() + blocked);
    return false;
  }

  MatrixXd q_;
  VectorXd b_;
  VectorXd lower_;
  VectorXd upper_;
  VectorXd x_;
  std::vector<Index> free_;
};

class Optimiser {
 public:
  Optimiser(const Programme& programme, const std::vector<double>& start, Programme::Sample first)
      : programme_(programme),
        n_(std::ssize(start)),
        m_(std::ssize(first.constraints)),
        x_(Eigen::Map<const VectorXd>(start.data(), n_)),
        here_(std::move(first)),
        inverse_(MatrixXd::Identity(n_, n_)) {}

  Optimum run() {
    bool converged = false;
    for (int iteration = 0; iteration < most_iterations && !converged; ++iteration) {
      const Step step = step_for(values_of(here_));
      const double length = step.change.cwiseAbs().maxCoeff();
      try_step(step, length);
      converged = length < programme_.tolerance;
    }
    return {{x_.begin(), x_.end()},
            here_,
            m_ == 0 ? 0 : violations(values_of(here_)).maxCoeff(),
            converged};
  }

 private:
  struct Step {
    VectorXd change;
    VectorXd multipliers;  // of the constraints
    VectorXd pull;         // the curvature times the change
  };

  [[nodiscard]] VectorXd values_of(const Programme::Sample& sample) const {
    VectorXd values(m_);
    for (Index k = 0; k < m_; ++k) values[k] = sample.constraints[k].value;
    return values;
  }
  [[nodiscard]] MatrixXd jacobian_of(const Programme::Sample& sample) const {
    MatrixXd jacobian(m_, n_);
    for (Index k = 0; k < m_; ++k) jacobian.row(k) = gradient_of(sample.constraints[k], n_);
    return jacobian;
  }
  [[nodiscard]] VectorXd violations(VectorXd values) const {
    const auto equalities = static_cast<Index>(programme_.equalities);
    values.head(equalities) = values.head(equalities).cwiseAbs();
    return values.cwiseMax(0);
  }
  [[nodiscard]] double merit(double cost, const VectorXd& values) const {
    return cost + penalty_ * violations(values).sum();
  }

  /// The quadratic programme is solved in its dual, where every constraint is a bound. Its rows are
  /// the constraints, with these values, and then the upper and the lower limits of the change.
  [[nodiscard]] Step step_for(const VectorXd& values) const {
    VectorXd most(n_);
    VectorXd least(n_);
    for (Index k = 0; k < n_; ++k) {
      most[k] = std::min(radius_, programme_.upper[k] - x_[k]);
      least[k] = std::max(-radius_, programme_.lower[k] - x_[k]);
    }
    MatrixXd rows(m_ + 2 * n_, n_);
    rows << jacobian_of(here_), MatrixXd::Identity(n_, n_), -MatrixXd::Identity(n_, n_);
    VectorXd levels(rows.rows());
    levels << values, -most, least;
    VectorXd lower = VectorXd::Zero(rows.rows());
    VectorXd upper = VectorXd::Constant(rows.rows(), HUGE_VAL);
    lower.head(programme_.equalities).setConstant(-most_multiplier);
    upper.head(m_).setConstant(most_multiplier);
    const VectorXd gradient = gradient_of(here_.cost, n_);
    const MatrixXd eased = rows.lazyProduct(inverse_);
    const VectorXd multipliers = BoxedQuadratic(eased.lazyProduct(rows.transpose()),
                                                levels - eased.lazyProduct(gradient), lower, upper)
                                     .solve();
    const VectorXd pull = -gradient - rows.transpose().lazyProduct(multipliers);
    return {inverse_.lazyProduct(pull).cwiseMin(most).cwiseMax(least), multipliers.head(m_), pull};
  }

  [[nodiscard]] std::optional<Programme::Sample> sample_at(const VectorXd& change) const {
    const VectorXd place = x_ + change;
    return programme_.sample({place.data(), static_cast<std::size_t>(n_)});
  }

  void try_step(Step step, double length) {
    if (length == 0) return;
    const double strongest = m_ == 0 ? 0 : step.multipliers.cwiseAbs().maxCoeff();
    penalty_ = std::max(2 * strongest, penalty_ / 10) + 1e-6;
    const VectorXd foretold = values_of(here_) + jacobian_of(here_).lazyProduct(step.change);
    const double now = merit(here_.cost.value, values_of(here_));
    const double hoped =
        now -
        merit(here_.cost.value + (gradient_of(here_.cost, n_) + step.pull / 2).dot(step.change),
              foretold);
    const auto success = [&](const std::optional<Programme::Sample>& sample) {
      if (!sample) return -HUGE_VAL;
      const double gained = now - merit(sample->cost.value, values_of(*sample));
      return gained <= 0 ? -1 : hoped > 0 ? gained / hoped : 1;
    };
    std::optional<Programme::Sample> there = sample_at(step.change);
    if (there && success(there) < 0.25 && m_ > 0 && strongest < most_multiplier) {
      // A curved constraint may spoil a good step, so the step is aimed again.
      const Step aimed = step_for(values_of(here_) + values_of(*there) - foretold);
      if (auto other = sample_at(aimed.change); success(other) > success(there)) {
        there = std::move(other);
        step = aimed;
      }
    }
    const double ratio = success(there);
    if (ratio < 0.25) radius_ = length / 4;
    if (ratio > 0.75) radius_ = std::clamp(2 * length, radius_, widest_radius);
    if (!there || ratio <= 0) return;
    if (strongest < most_multiplier && !here_.cost.slopes.empty()) learn_curvature(step, *there);
    x_ += step.change;
    here_ = std::move(*there);
  }

  /// Powell's damping keeps the estimate positive.
  void learn_curvature(const Step& step, const Programme::Sample& there) {
    const VectorXd& s = step.change;
    VectorXd y =
        gradient_of(there.cost, n_) - gradient_of(here_.cost, n_) +
        (jacobian_of(there) - jacobian_of(here_)).transpose().lazyProduct(step.multipliers);
    const double expected = s.dot(step.pull);
    if (!(expected > 0)) return;
    if (s.dot(y) < 0.2 * expected) {
      const double share = 0.8 * expected / (expected - s.dot(y));
      y = share * y + (1 - share) * step.pull;
    }
    const MatrixXd keep = MatrixXd::Identity(n_, n_) - s.lazyProduct(y.transpose()) / s.dot(y);
    const MatrixXd kept = keep.lazyProduct(inverse_);
    inverse_ = kept.lazyProduct(keep.transpose()) + s.lazyProduct(s.transpose()) / s.dot(y);
  }

  const Programme& programme_;
  Index n_;
  Index m_;
  VectorXd x_;
  Programme::Sample here_;
  MatrixXd inverse_;  // of the Lagrangian's curvature
  double radius_ = first_radius;
  double penalty_ = 0;
};

}  // namespace

std::optional<Optimum> optimise(const Programme& programme, const std::vector<double>& start) {
  auto first = programme.sample(start);
  if (!first) return std::nullopt;
  return Optimiser(programme, start, std::move(*first)).run();
}

}  // namespace galvo
