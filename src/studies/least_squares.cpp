#include "studies/least_squares.hpp"

#include <algorithm>
#include <unsupported/Eigen/LevenbergMarquardt>

#include "linalg/dense.hpp"
#include "studies/parallel.hpp"

namespace galvo {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

Eigen::Map<const VectorXd> view(const Numbers& numbers) {
  return {numbers.data(), static_cast<Index>(numbers.size())};
}

/// The problem in coordinates that are zero at the start, and in which 1 is a large change.
class Scaled : public Eigen::DenseFunctor<double> {
 public:
  Scaled(const LeastSquares& problem, const Numbers& start, const std::vector<Scale>& scales,
         std::size_t rows)
      : DenseFunctor(static_cast<int>(start.size()), static_cast<int>(rows)),
        problem_(problem),
        start_(start),
        scales_(scales),
        change_(std::cbrt(problem.precision)),
        steps_(VectorXd::Constant(inputs(), change_ / 10)) {}

  [[nodiscard]] Numbers values_at(const VectorXd& x) const {
    Numbers result = start_;
    for (Index k = 0; k < x.size(); ++k)
      result[k] =
          scales_[k].logarithmic ? result[k] * std::exp(x[k]) : result[k] + scales_[k].size * x[k];
    return result;
  }

  /// Where there is no solution the residuals are huge, so that the step is taken back.
  int operator()(const VectorXd& x, VectorXd& residuals) const {
    residuals = evaluate(x, problem_.progress).value_or(VectorXd::Constant(values(), 1e60));
    return 0;
  }

  int df(const VectorXd& x, MatrixXd& jacobian) {
    const Numbers here = values_at(x);
    const std::vector<Numbers> known = problem_.slopes(here);
    jacobian = known.empty() ? slopes(x, 1) : MatrixXd(values(), inputs());
    for (Index k = 0; k < std::ssize(known); ++k)
      jacobian.col(k) = (scales_[k].logarithmic ? here[k] : scales_[k].size) * view(known[k]);
    // The next differences each change the model by the amount that suits its precision.
    for (Index k = 0; k < x.size(); ++k)
      steps_[k] = std::clamp(change_ * problem_.size / jacobian.col(k).norm(), 1e-9, 5 * change_);
    return 0;
  }

  /// By central differences, or one-sided ones at the edge of what can be solved.
  [[nodiscard]] MatrixXd slopes(const VectorXd& x, double stretch) const {
    std::vector<std::optional<VectorXd>> sides(2 * start_.size());
    in_parallel(sides.size(), problem_.threads, problem_.progress,
                [&](std::size_t side, const ProgressCallback& go_on) {
                  const auto k = static_cast<Index>(side / 2);
                  VectorXd moved = x;
                  moved[k] += (side % 2 == 0 ? stretch : -stretch) * steps_[k];
                  sides[side] = evaluate(moved, go_on);
                });
    MatrixXd jacobian = MatrixXd::Zero(values(), inputs());
    for (Index k = 0; k < x.size(); ++k) {
      auto& above = sides[2 * k];
      auto& below = sides[2 * k + 1];
      const double span = (above && below ? 2 : 1) * stretch * steps_[k];
      if (!above || !below) (above ? below : above) = evaluate(x, problem_.progress);
      if (above && below) jacobian.col(k) = (*above - *below) / span;
    }
    return jacobian;
  }

 private:
  [[nodiscard]] std::optional<VectorXd> evaluate(const VectorXd& x,
                                                 const ProgressCallback& progress) const {
    for (Index k = 0; k < x.size(); ++k) {
      if (!(std::abs(x[k]) < (scales_[k].logarithmic ? 25 : 1e12))) return std::nullopt;
    }
    const auto residuals = problem_.residuals(values_at(x), progress);
    if (!residuals || !(view(*residuals).norm() < 1e50)) return std::nullopt;
    return view(*residuals);
  }

  const LeastSquares& problem_;
  const Numbers& start_;
  const std::vector<Scale>& scales_;
  double change_;
  VectorXd steps_;
};

}  // namespace

std::optional<Minimum> minimise(const LeastSquares& problem, const Numbers& start,
                                const std::vector<Scale>& scales) {
  const auto first = problem.residuals(start, problem.progress);
  if (!first || first->size() < start.size() || !(view(*first).norm() < 1e50)) return std::nullopt;
  Scaled scaled(problem, start, scales, first->size());
  Eigen::LevenbergMarquardt<Scaled> solver(scaled);
  solver.setExternalScaling(true);
  solver.diag() = VectorXd::Ones(scaled.inputs());
  solver.setFactor(0.5);
  solver.setFtol(1e-10);
  solver.setXtol(10 * problem.precision);
  solver.setMaxfev(400);
  VectorXd x = VectorXd::Zero(scaled.inputs());
  auto status = solver.minimizeInit(x);
  for (bool more = true; more;) {
    const VectorXd before = x;
    status = solver.minimizeOneStep(x);
    more = status == Eigen::LevenbergMarquardtSpace::Running &&
           (x - before).norm() > 10 * problem.precision;
  }
  return Minimum{scaled.values_at(x),
                 {solver.fvec().begin(), solver.fvec().end()},
                 solver.fvec().squaredNorm(),
                 status != Eigen::LevenbergMarquardtSpace::TooManyFunctionEvaluation};
}

Precision precision_of(const LeastSquares& problem, const Minimum& minimum,
                       const std::vector<Scale>& scales) {
  Scaled scaled(problem, minimum.values, scales, minimum.residuals.size());
  const VectorXd origin = VectorXd::Zero(scaled.inputs());
  MatrixXd jacobian;
  scaled.df(origin, jacobian);
  // A slope counts only if it stands clear of the change between two ways of taking it.
  jacobian = scaled.slopes(origin, 1);
  MatrixXd doubt = scaled.slopes(origin, 2) - jacobian;
  const VectorXd norms = jacobian.colwise().norm();
  Precision result;
  for (Index k = 0; k < norms.size(); ++k) {
    if (norms[k] <= 3 * doubt.col(k).norm() + 10 * problem.precision * problem.size)
      result.idle.push_back(k);
    jacobian.col(k) /= norms[k];
    doubt.col(k) /= norms[k];
  }
  if (!result.idle.empty()) return result;

  const auto axes = symmetric_eigenpairs(jacobian.transpose().lazyProduct(jacobian));
  VectorXd blame = VectorXd::Zero(norms.size());
  VectorXd variances = VectorXd::Zero(norms.size());
  for (Index k = 0; k < norms.size(); ++k) {
    const VectorXd direction = axes.vectors.col(k);
    const double gain = (jacobian * direction).norm();
    if (gain <= 3 * (doubt * direction).norm() + 1e-7) blame += direction.cwiseAbs2();
    variances += direction.cwiseAbs2() / (gain * gain);
  }
  for (Index k = 0; k < norms.size(); ++k) {
    if (blame[k] > 1e-5) result.tangled.push_back(k);
  }
  if (!result.tangled.empty()) return result;
  const double noise = std::sqrt(minimum.cost / std::max(scaled.values() - scaled.inputs(), 1));
  for (Index k = 0; k < norms.size(); ++k) {
    const double unit = scales[k].logarithmic ? std::abs(minimum.values[k]) : scales[k].size;
    result.errors.push_back(unit * noise * std::sqrt(variances[k]) / norms[k]);
  }
  return result;
}

}  // namespace galvo
