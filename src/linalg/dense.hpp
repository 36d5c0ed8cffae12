// Eigen's decompositions. Each takes many seconds to compile, so they are instantiated only here.
#pragma once

#include <Eigen/Core>

namespace galvo {

template <class Number>
struct Eigenpairs {
  Eigen::Matrix<Number, Eigen::Dynamic, 1> values;
  Eigen::Matrix<Number, Eigen::Dynamic, Eigen::Dynamic> vectors;  ///< Of length 1, in columns.
};

/// The values rise.
[[nodiscard]] Eigenpairs<double> symmetric_eigenpairs(const Eigen::MatrixXd& matrix);
[[nodiscard]] Eigenpairs<std::complex<double>> hessenberg_eigenpairs(
    const Eigen::MatrixXcd& matrix);

[[nodiscard]] Eigen::VectorXd singular_values(const Eigen::MatrixXd& matrix);
/// An orthonormal basis. A singular value below this share of the largest counts as zero.
[[nodiscard]] Eigen::MatrixXd null_space(const Eigen::MatrixXd& matrix, double share);
/// The right singular vectors of the `count` least singular values.
[[nodiscard]] Eigen::MatrixXd least_singular_vectors(const Eigen::MatrixXd& matrix,
                                                     Eigen::Index count);

/// Two solutions by least squares: the shortest, and one with as many zeros as the rank allows.
[[nodiscard]] Eigen::VectorXd shortest_solution(const Eigen::MatrixXd& matrix,
                                                const Eigen::VectorXd& right);
[[nodiscard]] Eigen::VectorXd basic_solution(const Eigen::MatrixXd& matrix,
                                             const Eigen::VectorXd& right);

}  // namespace galvo
