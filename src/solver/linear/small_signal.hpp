#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "base/complex_double_double.hpp"
#include "linalg/klu.hpp"
#include "solver/system.hpp"

namespace galvo {

/// The response of a DAE's outputs to its `input`, linearised at one point.
class SmallSignal {
 public:
  using Complex = std::complex<double>;

  struct Response {
    std::vector<Complex> values;  ///< Of the outputs, from 1.
    std::vector<Complex> slopes;  ///< Their derivatives by s, if asked for.
  };

  SmallSignal(System& system, const double* y, const EvaluationContext& context,
              std::size_t outputs);

  /// Empty if `s` is a pole. `input` counts on from `Dae::input`.
  [[nodiscard]] std::optional<Response> at(Complex s, bool with_slopes, std::size_t input = 0);

  /// The unknowns in the mode of a pole other than zero, at any scale. Empty if they are not found.
  [[nodiscard]] std::vector<Complex> shape(Complex pole);

  [[nodiscard]] const MapRun& outputs() const { return probes_; }

  [[nodiscard]] std::size_t size() const { return system_.size(); }

  /// Factors df/dy + s E. False if `s` is a pole.
  bool factor(Complex s);
  /// Replaces x by (df/dy + s E)^-1 x, for the `s` that was factored last.
  void substitute(std::vector<Complex>& x);
  /// (df/dy + s E)^-1 E x, for the `s` that was factored last.
  [[nodiscard]] std::vector<Complex> inverse_step(const std::vector<Complex>& x);

  /// x times the derivative of the matrix by s, which is E unless the DAE has transfers.
  [[nodiscard]] std::vector<Complex> slope_times(Complex s, const std::vector<Complex>& x) const;

  /// An output deep in a stop band is a small difference of unknowns, and needs their `tail`: what
  /// rounding them to doubles left out.
  struct Solution {
    std::vector<Complex> x;
    std::vector<Complex> tail;
  };
  /// The same as `substitute`, to full precision. Empty at a pole.
  std::optional<Solution> solve(Complex s, const std::vector<Complex>& right);
  [[nodiscard]] std::vector<Complex> outputs_of(const std::vector<Complex>& x,
                                                const std::vector<Complex>& tail = {}) const;

 private:
  bool widen(Complex s);

  const System& system_;
  MapRun probes_;
  std::size_t outputs_;
  std::vector<double> fixed_;
  std::vector<double> storage_;
  std::vector<Complex> values_;
  Klu<Complex> klu_;
  std::optional<SparseLu<ComplexDoubleDouble>> wide_;  // in place of that, at this frequency
};

}  // namespace galvo
