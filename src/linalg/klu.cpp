#include "linalg/klu.hpp"

#include <amd.h>
#include <klu.h>

#include <new>
#include <type_traits>

namespace galvo {
namespace {

template <class Scalar>
constexpr bool is_real = std::is_same_v<Scalar, double>;

// KLU takes a complex array as pairs of doubles, which is how the standard lays one out.
template <class Scalar>
double* as_doubles(Scalar* values) {
  return reinterpret_cast<double*>(values);
}

}  // namespace

std::vector<int> minimum_degree_order(const Pattern& pattern) {
  std::vector<int> order(static_cast<std::size_t>(pattern.size()));
  if (amd_order(pattern.size(), pattern.starts.data(), pattern.rows.data(), order.data(), nullptr,
                nullptr) < AMD_OK)
    throw std::bad_alloc();
  return order;
}

template <class Scalar>
struct Klu<Scalar>::State {
  int size = 0;
  int* starts = nullptr;
  int* rows = nullptr;
  klu_common common{};
  klu_symbolic* symbolic = nullptr;
  klu_numeric* numeric = nullptr;

  void check_memory() const {
    if (common.status == KLU_OUT_OF_MEMORY || common.status == KLU_TOO_LARGE)
      throw std::bad_alloc();
  }
};

template <class Scalar>
Klu<Scalar>::Klu(const Pattern& pattern) : state_(std::make_unique<State>()) {
  State& s = *state_;
  // KLU only reads the pattern, but its interface has no const.
  s.size = pattern.size();
  s.starts = const_cast<int*>(pattern.starts.data());
  s.rows = const_cast<int*>(pattern.rows.data());
  klu_defaults(&s.common);
  s.common.ordering = 0;  // AMD
  s.common.tol = 0.01;
  s.symbolic = klu_analyze(s.size, s.starts, s.rows, &s.common);
  s.check_memory();
}

template <class Scalar>
Klu<Scalar>::~Klu() {
  (is_real<Scalar> ? klu_free_numeric : klu_z_free_numeric)(&state_->numeric, &state_->common);
  klu_free_symbolic(&state_->symbolic, &state_->common);
}

template <class Scalar>
bool Klu<Scalar>::factor(std::vector<Scalar>& values) {
  State& s = *state_;
  (is_real<Scalar> ? klu_free_numeric : klu_z_free_numeric)(&s.numeric, &s.common);
  s.numeric = (is_real<Scalar> ? klu_factor : klu_z_factor)(
      s.starts, s.rows, as_doubles(values.data()), s.symbolic, &s.common);
  s.check_memory();
  return s.numeric != nullptr && s.common.status == KLU_OK;
}

template <class Scalar>
bool Klu<Scalar>::refactor(std::vector<Scalar>& values) {
  State& s = *state_;
  return s.numeric != nullptr &&
         (is_real<Scalar> ? klu_refactor : klu_z_refactor)(
             s.starts, s.rows, as_doubles(values.data()), s.symbolic, s.numeric, &s.common) != 0 &&
         s.common.status == KLU_OK;
}

template <class Scalar>
void Klu<Scalar>::solve(Scalar* x) {
  State& s = *state_;
  (is_real<Scalar> ? klu_solve : klu_z_solve)(s.symbolic, s.numeric, s.size, 1, as_doubles(x),
                                              &s.common);
}

template class Klu<double>;
template class Klu<std::complex<double>>;

}  // namespace galvo
