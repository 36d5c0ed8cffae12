#include "linalg/dense.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/SVD>

namespace galvo {

using Eigen::MatrixXcd;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using Svd = Eigen::JacobiSVD<MatrixXd>;

Eigenpairs<double> symmetric_eigenpairs(const MatrixXd& matrix) {
  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(matrix);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

/// Each vector of the triangular Schur form is found by back substitution.
Eigenpairs<std::complex<double>> hessenberg_eigenpairs(const MatrixXcd& matrix) {
  const Eigen::Index n = matrix.rows();
  MatrixXcd vectors = MatrixXcd::Identity(n, n);
  Eigen::ComplexSchur<MatrixXcd> schur(n);
  const MatrixXcd& t = schur.computeFromHessenberg(matrix, vectors).matrixT();
  const double rounding = Eigen::NumTraits<double>::epsilon() * t.norm();
  for (Eigen::Index k = 0; k < n; ++k) {
    for (Eigen::Index i = k - 1; i >= 0; --i) {
      for (Eigen::Index j = i + 1; j <= k; ++j) vectors(i, k) += t(i, j) * vectors(j, k);
      vectors(i, k) /= t(k, k) == t(i, i) ? rounding : t(k, k) - t(i, i);
    }
    vectors.col(k).normalize();
  }
  return {t.diagonal(), schur.matrixU().lazyProduct(vectors)};
}

VectorXd singular_values(const MatrixXd& matrix) { return Svd(matrix).singularValues(); }

MatrixXd null_space(const MatrixXd& matrix, double share) {
  Svd svd(matrix, Eigen::ComputeFullV);
  return svd.matrixV().rightCols(matrix.cols() - svd.setThreshold(share).rank());
}

MatrixXd least_singular_vectors(const MatrixXd& matrix, Eigen::Index count) {
  return Svd(matrix, Eigen::ComputeFullV).matrixV().rightCols(count);
}

VectorXd shortest_solution(const MatrixXd& matrix, const VectorXd& right) {
  return Svd(matrix, Eigen::ComputeThinU | Eigen::ComputeThinV).solve(right);
}

VectorXd basic_solution(const MatrixXd& matrix, const VectorXd& right) {
  return matrix.colPivHouseholderQr().solve(right);
}

}  // namespace galvo
