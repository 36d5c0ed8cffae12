#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace galvo {

/// A function of two arguments, from its values on a grid. It goes straight on outside the grid.
///
/// A smooth one is a cubic in each argument on each cell, with the slopes of the not-a-knot spline.
/// Along a line of the grid whose values never turn back, those slopes are limited so that the
/// curve does not turn back either.
class Surface {
 public:
  /// How many times it is differentiated by each argument.
  using Orders = std::array<int, 2>;

  /// To be read into.
  Surface() = default;
  /// Each axis rises. One that has a single point is an argument that does not matter. `values` has
  /// a row for each point of the first axis.
  Surface(std::array<std::vector<double>, 2> axes, std::vector<double> values, bool smooth);

  [[nodiscard]] double value(Orders orders, double x, double y) const;
  [[nodiscard]] const std::vector<double>& axis(std::size_t k) const { return axes_.at(k); }
  /// How many points of an axis lie between two places.
  [[nodiscard]] std::ptrdiff_t points_between(std::size_t k, double low, double high) const;

 private:
  friend void serialise(class Archive& archive, Surface& serialised);
  std::array<std::vector<double>, 2> axes_;
  /// At each point: the value, its slopes by x and by y, and its derivative by both.
  std::array<std::vector<double>, 4> knots_;
  bool smooth_ = false;
};

/// The first operand of `Op::Surface` is one number that holds these.
struct SurfaceCode {
  /// What one more derivative by each argument adds to that number.
  static constexpr std::array<int, 2> steps = {16, 1};
  static constexpr int per_curve = 256;

  explicit SurfaceCode(double number)
      : curve(static_cast<std::size_t>(number) / per_curve),
        orders{static_cast<int>(number) % per_curve / steps[0],
               static_cast<int>(number) % steps[0]} {}

  std::size_t curve;
  Surface::Orders orders;
};

}  // namespace galvo
