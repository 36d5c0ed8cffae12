#include "linalg/extrapolation.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/dense.hpp"

namespace galvo {

std::vector<double> extrapolated_limit(const std::vector<std::vector<double>>& iterates) {
  std::vector<double> limit = iterates.back();
  const auto rows = static_cast<Eigen::Index>(iterates.front().size());
  const auto columns = static_cast<Eigen::Index>(iterates.size()) - 2;
  Eigen::MatrixXd bends = Eigen::MatrixXd::Zero(rows, columns);
  Eigen::VectorXd last_step = Eigen::VectorXd::Zero(rows);
  const auto step = [&](Eigen::Index k, Eigen::Index j) {
    return iterates[j + 1][k] - iterates[j][k];
  };
  for (Eigen::Index k = 0; k < rows; ++k) {
    double size = 0;  // so that no unit outweighs another
    for (const auto& each : iterates) size = std::max(size, std::abs(each[k]));
    if (size == 0) continue;
    last_step(k) = step(k, columns) / size;
    for (Eigen::Index j = 0; j < columns; ++j) bends(k, j) = (step(k, j + 1) - step(k, j)) / size;
  }
  const Eigen::VectorXd weights = shortest_solution(bends, last_step);
  for (Eigen::Index k = 0; k < rows; ++k) {
    for (Eigen::Index j = 0; j < columns; ++j) limit[k] -= weights(j) * step(k, j + 1);
  }
  return limit;
}

}  // namespace galvo
