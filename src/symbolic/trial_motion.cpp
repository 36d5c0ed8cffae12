#include "symbolic/trial_motion.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/dense.hpp"
#include "model/mechanism.hpp"
#include "symbolic/calculus.hpp"
#include "symbolic/functions.hpp"

namespace galvo::symbolic {
namespace {

/// A value is zero if it is below this share of what it becomes when the state is disturbed.
constexpr double rounding_share = 1e-8;

double arbitrary(Sym leaf) { return 0.2 + static_cast<double>(leaf->hash % 9973) / 19997; }

}  // namespace

TrialMotion::TrialMotion(const Lagrangian& model, const Network& network) : model_(model) {
  for (const Mechanism::Joint& joint : network.mechanism->joints) {
    std::vector<Sym> own;
    for (const Sym z : model.nodes) {
      const NodeId node = model.signals.at(z).a;
      if (std::ranges::count(joint.euler_parameters, node) > 0) own.push_back(z);
    }
    if (!own.empty()) normalise(euler_parameters.emplace_back(std::move(own)));
  }
}

/// With e . e = 1, also e . e' = 0 and e . e'' = -e' . e'.
void TrialMotion::normalise(const std::vector<Sym>& parameters) {
  std::array<Eigen::Vector4d, 3> e;
  for (int order = 0; order < 3; ++order) {
    for (int k = 0; k < 4; ++k) e[order][k] = arbitrary(parameters[k].at_order(order * rate_order));
  }
  e[0].normalize();
  e[1] -= e[0].dot(e[1]) * e[0];
  e[2] -= (e[0].dot(e[2]) + e[1].squaredNorm()) * e[0];
  for (int order = 0; order < 3; ++order) {
    for (int k = 0; k < 4; ++k) chosen_[parameters[k].at_order(order * rate_order)] = e[order][k];
  }
}

double TrialMotion::value(Sym leaf) const {
  if (const auto found = chosen_.find(leaf); found != chosen_.end()) return found->second;
  const double own = leaf.has(changing) ? NAN : evaluate(leaf);
  return std::isnan(own) ? arbitrary(leaf) : own;
}

double TrialMotion::operator()(Sym e) const {
  return evaluate(e, [&](Sym leaf) { return value(leaf); });
}

bool TrialMotion::is_zero(Sym e) const {
  double size = 0;
  for (const Sym term : e.terms()) size += std::abs((*this)(term));
  const double disturbed = evaluate(e, [&](Sym leaf) {
    return value(leaf) + (leaf.has(unknowns) ? std::sin(1e3 * arbitrary(leaf)) / 10 : 0);
  });
  return std::abs((*this)(e)) <= rounding_share * std::fmax(size, std::abs(disturbed)) ||
         vanishes(e);
}

/// The equations are linear in those, so one step of least length solves them.
void TrialMotion::obey_equations() {
  std::vector<Sym> rows;
  std::vector<Sym> wanted = model_.multipliers;
  for (const Sym z : model_.coordinates) {
    rows.push_back(model_.equation(z));
    wanted.push_back(z.at_order(acceleration_order));
  }
  for (const std::vector<Sym>& parameters : euler_parameters) {
    Sym length = model_.algebra->zero;
    for (const Sym each : parameters) length += pow(each, 2);
    rows.push_back(rate(rate(length)));
  }
  if (rows.empty()) return;
  const auto residuals = [&] {
    Eigen::VectorXd all(rows.size());
    for (std::size_t k = 0; k < rows.size(); ++k) all[k] = (*this)(rows[k]);
    return all;
  };
  const Eigen::VectorXd before = residuals();
  Eigen::MatrixXd slopes(rows.size(), wanted.size());
  for (std::size_t k = 0; k < wanted.size(); ++k) {
    const double start = value(wanted[k]);
    chosen_[wanted[k]] = start + 1;
    slopes.col(k) = residuals() - before;
    chosen_[wanted[k]] = start;
  }
  if (!slopes.allFinite()) return;
  const Eigen::VectorXd step = shortest_solution(slopes, -before);
  for (std::size_t k = 0; k < wanted.size(); ++k) chosen_[wanted[k]] += step[k];
}

}  // namespace galvo::symbolic
