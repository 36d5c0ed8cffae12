// What SuiteSparse does for the solver. An FMU links tools/fmu/factors.cpp in place of klu.cpp.
#pragma once

#include <complex>
#include <memory>
#include <vector>

#include "linalg/pattern.hpp"

namespace galvo {

/// The columns in the order of approximate minimum degree.
[[nodiscard]] std::vector<int> minimum_degree_order(const Pattern& pattern);

/// KLU, for `double` and `std::complex<double>`. The pattern is analysed once.
template <class Scalar>
class Klu {
 public:
  explicit Klu(const Pattern& pattern);
  Klu(const Klu&) = delete;
  Klu& operator=(const Klu&) = delete;
  ~Klu();

  /// Chooses pivots and factors. False if the matrix is singular.
  bool factor(std::vector<Scalar>& values);
  /// Factors with the last pivots, which is quicker, and safe only while the values stay alike.
  bool refactor(std::vector<Scalar>& values);
  void solve(Scalar* x);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

extern template class Klu<double>;
extern template class Klu<std::complex<double>>;

}  // namespace galvo
