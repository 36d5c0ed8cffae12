#include "numerics/poles.hpp"

#include <Eigen/Eigenvalues>
#include <utility>

#include "base/wide.hpp"

namespace galvo {
namespace {

/// Evens out rows and columns by a similarity, since the unknowns are in unlike units.
void balance(Eigen::MatrixXd& matrix) {
  for (int sweep = 0; sweep < 20; ++sweep) {
    for (Eigen::Index k = 0; k < matrix.rows(); ++k) {
      const double diagonal = std::exchange(matrix(k, k), 0);
      // The small addition also shrinks an entry that has nothing to balance it.
      const double column = matrix.col(k).lpNorm<1>() + 1e-3;
      const double row = matrix.row(k).lpNorm<1>() + 1e-3;
      const double factor = std::exp2(std::round(std::log2(row / column) / 2));
      matrix.col(k) *= factor;
      matrix.row(k) /= factor;
      matrix(k, k) = diagonal;
    }
  }
}

}  // namespace

std::optional<std::vector<std::complex<double>>> find_poles(const System& system) {
  std::vector<std::size_t> stores;
  const auto stored = system.stored();
  for (std::size_t k = 1; k < system.dae.first_watched; ++k) {
    if (stored[k]) stores.push_back(k);
  }
  if (stores.size() > most_poles) return std::nullopt;

  // An eigenvalue m of s (J + s E)^-1 E is a pole at s (1 - 1/m), and is accurate only if that is
  // near s in size. So each band of three decades gets a shift of its own.
  std::vector<std::complex<double>> poles;
  SparseLu<Wide> lu(system.pattern);
  Eigen::MatrixXd matrix(stores.size(), stores.size());
  for (int band = -3; band <= 5 && !stores.empty(); ++band) {
    const double shift = 3.7127 * std::pow(1e3, band);
    if (!lu.factor(system.matrix(Wide(shift)))) continue;
    for (std::size_t column = 0; column < stores.size(); ++column) {
      std::vector<double> unit(system.size());
      unit[stores[column]] = shift;
      std::vector<Wide> x(system.size());
      system.add_storage(unit.data(), x.data());
      lu.solve(x);
      for (std::size_t row = 0; row < stores.size(); ++row)
        matrix(row, column) = static_cast<double>(x[stores[row]]);
    }
    balance(matrix);
    const Eigen::EigenSolver<Eigen::MatrixXd> solver(matrix, false);
    if (solver.info() != Eigen::Success) continue;
    for (const std::complex<double> value : solver.eigenvalues()) {
      const auto relative = 1.0 - 1.0 / value;
      if (const double size = std::norm(relative); size >= 1e-3 && size < 1e3)
        poles.push_back(shift * relative);
    }
  }
  return poles;
}

}  // namespace galvo
