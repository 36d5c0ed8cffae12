// What linalg/klu.cpp takes from SuiteSparse, which cannot be linked into an FMU: here by galvo's
// own sparse LU, and Eigen's ordering.
#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>
#include <complex>

#include "linalg/klu.hpp"

namespace galvo {

/// Within a factor of two, for choosing pivots. `SparseLu` must see this before it is defined.
static double magnitude(const std::complex<double>& value) {
  return std::abs(value.real()) + std::abs(value.imag());
}

}  // namespace galvo

#include "linalg/sparse_lu.hpp"

namespace galvo {

std::vector<int> minimum_degree_order(const Pattern& pattern) {
  const int size = pattern.size();
  const std::vector<double> ones(pattern.rows.size(), 1);
  Eigen::SparseMatrix<double> matrix(size, size);
  // Eigen puts a column last if it has nothing on the diagonal.
  matrix.setIdentity();
  matrix += Eigen::Map<const Eigen::SparseMatrix<double>>(
      size, size, std::ssize(ones), pattern.starts.data(), pattern.rows.data(), ones.data());
  Eigen::AMDOrdering<int>::PermutationType order;
  Eigen::AMDOrdering<int>()(matrix, order);
  return {order.indices().data(), order.indices().data() + size};
}

template <class Scalar>
struct Klu<Scalar>::State {
  explicit State(const Pattern& pattern)
      : lu(pattern), work(static_cast<std::size_t>(pattern.size())) {}

  SparseLu<Scalar> lu;
  std::vector<Scalar> work;
};

template <class Scalar>
Klu<Scalar>::Klu(const Pattern& pattern) : state_(std::make_unique<State>(pattern)) {}

template <class Scalar>
Klu<Scalar>::~Klu() = default;

template <class Scalar>
bool Klu<Scalar>::factor(std::vector<Scalar>& values) {
  return state_->lu.factor(values);
}

template <class Scalar>
bool Klu<Scalar>::refactor(std::vector<Scalar>& values) {
  return factor(values);
}

template <class Scalar>
void Klu<Scalar>::solve(Scalar* x) {
  std::vector<Scalar>& work = state_->work;
  std::copy_n(x, work.size(), work.begin());
  state_->lu.solve(work);
  std::ranges::copy(work, x);
}

template class Klu<double>;
template class Klu<std::complex<double>>;

}  // namespace galvo
