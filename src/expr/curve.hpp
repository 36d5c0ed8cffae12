#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/double_double.hpp"

namespace galvo {

class Surface;

/// Straight lines through points, held flat outside them: a `pwl`, a `pulse`, a table or a step.
/// Two points at one place make a jump. Piece k lies between breakpoints k - 1 and k.
struct Curve {
  std::vector<DoubleDouble>
      x;  ///< Never decreasing. In double-double, so that a late, narrow pulse keeps its width.
  std::vector<double> y;
  double period = 0;               ///< If not 0, the points repeat for ever.
  bool repeats_backwards = false;  ///< Whether they also repeat before the first point.
  /// Set in place of the points, for a table that is smooth or has two arguments.
  std::shared_ptr<const Surface> surface;
  double rise = 0;  ///< How much higher each repeat is than the one before.

  /// Sets the period, and cuts off whatever lies more than that after the first point.
  void repeat(double every);

  /// Infinite before the first breakpoint and after the last, if there are such.
  [[nodiscard]] DoubleDouble breakpoint(std::int64_t k) const;
  /// The piece that holds `place`; on a breakpoint, the last that starts there.
  [[nodiscard]] std::int64_t piece_at(DoubleDouble place) const;
  [[nodiscard]] double slope(std::int64_t piece) const;
  /// The line of `piece` at `place`, which may lie beyond the piece.
  [[nodiscard]] double value(std::int64_t piece, DoubleDouble place) const;
};

using Curves = std::vector<Curve>;

}  // namespace galvo
