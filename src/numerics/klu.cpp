#include "numerics/klu.hpp"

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

/// Real factors as one list of updates, with no division in its chain of dependences. It solves in
/// about half of KLU's time, and is worth making for factors that are used many times.
class FlatFactors {
 public:
  void extract(klu_symbolic* symbolic, klu_numeric* numeric, klu_common& common) {
    const int n = symbolic->n;
    Columns lower(n, numeric->lnz);
    Columns upper(n, numeric->unz);
    Columns outer(n, numeric->nzoff);
    std::vector<int> blocks(symbolic->nblocks + 1);
    for (auto* order : {&rows_, &columns_}) order->resize(n);
    for (auto* values : {&row_scales_, &inverse_pivots_, &work_}) values->resize(n);
    klu_extract(numeric, symbolic, lower.starts.data(), lower.rows.data(), lower.values.data(),
                upper.starts.data(), upper.rows.data(), upper.values.data(), outer.starts.data(),
                outer.rows.data(), outer.values.data(), rows_.data(), columns_.data(),
                row_scales_.data(), blocks.data(), &common);
    for (int k = 0; k < n; ++k) {
      row_scales_[k] = 1 / row_scales_[k];
      inverse_pivots_[k] = 1 / static_cast<const double*>(numeric->Udiag)[k];
    }
    updates_.clear();
    for (int block = symbolic->nblocks; block-- > 0;) {
      for (int column = blocks[block]; column < blocks[block + 1]; ++column) add(lower, column, 1);
      for (int column = blocks[block + 1]; column-- > blocks[block];) {
        add(upper, column, inverse_pivots_[column]);
        add(outer, column, inverse_pivots_[column]);
      }
    }
  }

  void solve(double* x) {
    const std::size_t n = work_.size();
    double* const work = work_.data();
    for (std::size_t k = 0; k < n; ++k) work[k] = x[rows_[k]] * row_scales_[k];
    for (const Update& update : updates_) work[update.row] -= update.factor * work[update.column];
    for (std::size_t k = 0; k < n; ++k) x[columns_[k]] = work[k] * inverse_pivots_[k];
  }

 private:
  struct Columns {
    Columns(int size, int entries) : starts(size + 1), rows(entries + 1), values(entries + 1) {}
    std::vector<int> starts;
    std::vector<int> rows;
    std::vector<double> values;
  };
  struct Update {
    int row;
    int column;
    double factor;
  };

  void add(const Columns& matrix, int column, double scale) {
    for (int k = matrix.starts[column]; k < matrix.starts[column + 1]; ++k) {
      if (matrix.rows[k] != column)
        updates_.push_back({matrix.rows[k], column, matrix.values[k] * scale});
    }
  }

  std::vector<int> rows_;
  std::vector<int> columns_;
  std::vector<double> row_scales_;
  std::vector<double> inverse_pivots_;
  std::vector<Update> updates_;
  std::vector<double> work_;
};

}  // namespace

template <class Scalar>
struct Klu<Scalar>::State {
  FlatFactors flat;
  std::size_t solves = 0;  // with these factors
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
  s.solves = 0;
  (is_real<Scalar> ? klu_free_numeric : klu_z_free_numeric)(&s.numeric, &s.common);
  s.numeric = (is_real<Scalar> ? klu_factor : klu_z_factor)(
      s.starts, s.rows, as_doubles(values.data()), s.symbolic, &s.common);
  s.check_memory();
  return s.numeric != nullptr && s.common.status == KLU_OK;
}

template <class Scalar>
bool Klu<Scalar>::refactor(std::vector<Scalar>& values) {
  State& s = *state_;
  s.solves = 0;
  return s.numeric != nullptr &&
         (is_real<Scalar> ? klu_refactor : klu_z_refactor)(
             s.starts, s.rows, as_doubles(values.data()), s.symbolic, s.numeric, &s.common) != 0 &&
         s.common.status == KLU_OK;
}

template <class Scalar>
void Klu<Scalar>::solve(Scalar* x) {
  State& s = *state_;
  if constexpr (is_real<Scalar>) {
    constexpr std::size_t often = 12;
    if (++s.solves == often) s.flat.extract(s.symbolic, s.numeric, s.common);
    if (s.solves >= often) return s.flat.solve(x);
  }
  (is_real<Scalar> ? klu_solve : klu_z_solve)(s.symbolic, s.numeric, s.size, 1, as_doubles(x),
                                              &s.common);
}

template class Klu<double>;
template class Klu<std::complex<double>>;

}  // namespace galvo
