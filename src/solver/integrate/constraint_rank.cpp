#include "solver/integrate/constraint_rank.hpp"

#include <Eigen/Core>

namespace galvo {
namespace {

/// A row or a column that has stayed below this share of the largest may be only rounding, and is
/// not scaled up further.
constexpr double least_scale = 1e-7;

template <class Scales>
auto floored(const Scales& scales) {
  return scales.cwiseMax(least_scale * scales.maxCoeff() + 1e-300).eval();
}

}  // namespace

template <class Visit>
void ConstraintRank::for_each_entry(const Visit& visit) const {
  for (const auto* stamps : {&rates_.map().stamps, &rates_.jacobian()}) {
    for (const Stamp& stamp : *stamps) {
      visit(stamp.row.plus, stamp.column.plus, stamp.value);
      visit(stamp.row.plus, stamp.column.minus, -stamp.value);
    }
  }
}

ConstraintRank::ConstraintRank(const Dae& dae)
    : rates_(dae.constraint_rates),
      rows_(dae.size()),
      columns_(dae.size(), -1),
      height_(std::ssize(dae.constraints)) {
  Eigen::Index rows = 0;
  Eigen::Index columns = 0;
  for (const Dae::Constraint& each : dae.constraints) rows_[each.row] = rows++;
  for_each_entry([&](std::uint32_t, std::uint32_t k, double) {
    const Variable variable = dae.unknowns[k].variable;
    if (k != 0 && columns_[k] < 0 &&
        (variable == Variable::Across || variable == Variable::Through))
      columns_[k] = columns++;
  });
  scaled_ = largest_ = std::vector<double>(rows * std::max<Eigen::Index>(columns, 1));
}

void ConstraintRank::linearise(const double* y, const EvaluationContext& context) {
  rates_.linearise(y, context);
  const Eigen::Index width = std::ssize(scaled_) / height_;
  Eigen::Map<Eigen::MatrixXd> scaled(scaled_.data(), height_, width);
  Eigen::Map<Eigen::MatrixXd> largest(largest_.data(), height_, width);
  scaled.setZero();
  for_each_entry([&](std::uint32_t row, std::uint32_t k, double value) {
    if (columns_[k] >= 0) scaled(rows_[row], columns_[k]) += value;
  });
  largest = largest.cwiseMax(scaled.cwiseAbs());
  const Eigen::VectorXd rows = floored(largest.rowwise().maxCoeff());
  const Eigen::RowVectorXd columns =
      floored((largest.array().colwise() / rows.array()).matrix().colwise().maxCoeff());
  scaled.array().colwise() /= rows.array();
  scaled.array().rowwise() /= columns.array();
}

ConstraintRank::Choice ConstraintRank::choose(std::vector<bool> candidates,
                                              std::size_t count) const {
  Choice choice{std::vector<bool>(candidates.size())};
  Eigen::MatrixXd left =
      Eigen::MatrixXd::Map(scaled_.data(), height_, std::ssize(scaled_) / height_).transpose();
  for (std::size_t taken = 0; taken < count; ++taken) {
    std::size_t best = 0;
    double pivot = -1;
    for (std::size_t k = 0; k < candidates.size(); ++k) {
      if (const double size = candidates[k] ? left.col(k).norm() : -1; size > pivot) {
        pivot = size;
        best = k;
      }
    }
    candidates[best] = false;
    choice.held[best] = true;
    if (pivot < choice.least_pivot) {
      choice.least_pivot = pivot;
      choice.weakest = best;
    }
    for (std::size_t k = 0; k < candidates.size() && pivot > 0; ++k) {
      if (candidates[k])
        left.col(k) -= left.col(k).dot(left.col(best)) / (pivot * pivot) * left.col(best);
    }
  }
  return choice;
}

}  // namespace galvo
