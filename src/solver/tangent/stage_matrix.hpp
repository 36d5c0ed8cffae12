#pragma once

#include <memory>
#include <optional>

#include "linalg/klu.hpp"
#include "solver/small_pencil.hpp"

namespace galvo {

/// The equations of one step of four-stage Radau IIA on a linear DAE whose Jacobian changes with
/// time: (D E / h + J) W = b, with a J and a W for each stage.
class StageMatrix {
 public:
  explicit StageMatrix(System& system);

  /// `jacobian` is that of the system's kernels at each stage, and `peaks` are the sizes of the
  /// unknowns. It does nothing if all is as it was. False if the matrix is singular.
  bool factor(std::span<const Quad> jacobian, double length, std::span<const double> peaks);
  /// Each side has an entry for each unknown, and is replaced by its solution.
  void solve(std::span<Quad* const> sides);

  /// D / h.
  [[nodiscard]] const QuadMatrix& rates() const { return rates_; }

 private:
  [[nodiscard]] std::vector<Stamp> spread_out() const;
  bool factor_spread_out();

  System& system_;
  double length_ = 0;
  std::vector<Quad> jacobian_;
  QuadMatrix rates_;
  std::optional<SmallPencil> blocks_;
  bool in_blocks_ = false;
  // With an unknown for each stage: in doubles for a large system, and in 32 digits for a small
  // one whose blocks have lost too much to rounding.
  std::optional<Pattern> pattern_;
  std::optional<Klu<double>> klu_;
  std::optional<SparseLu<DoubleDouble>> wide_;
};

}  // namespace galvo
