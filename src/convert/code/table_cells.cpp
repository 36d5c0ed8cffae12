#include "convert/code/table_cells.hpp"

#include <functional>

namespace galvo::conversion::code {
namespace {

constexpr int cell_degree = 3;

/// A place inside cell k of an axis. The first and the last cell lie outside its points.
double inside(const std::vector<double>& axis, std::size_t k) {
  if (axis.size() == 1) return axis.front();
  if (k == 0) return 2 * axis[0] - axis[1];
  return k == axis.size() ? 2 * axis[k - 1] - axis[k - 2] : (axis[k - 1] + axis[k]) / 2;
}

std::size_t cells_along(const std::vector<double>& axis) {
  return axis.size() == 1 ? 1 : axis.size() + 1;
}

/// Chooses by halving among the cells from `first` up to `end`. They join, so that is no event.
Expr by_cell(const std::vector<double>& axis, Expr place, std::size_t first, std::size_t end,
             const std::function<Expr(double)>& about) {
  if (end - first == 1) return about(inside(axis, first));
  const std::size_t half = (first + end) / 2;
  const Expr below = by_cell(axis, place, first, half, about);
  const Expr beyond = by_cell(axis, place, half, end, about);
  return select(apply(Op::Negative, place - axis[half - 1]), below, beyond);
}

/// Taylor's series, from the derivatives of each order.
Expr taylor(Expr offset, const std::function<Expr(int)>& derivative) {
  Expr sum = offset.pool().constant(0);
  double factorial = 6;
  for (int order = cell_degree; order >= 0; factorial /= order > 0 ? order : 1, --order) {
    const Expr term = derivative(order) / factorial;
    sum = term + sum * offset;
  }
  return sum;
}

}  // namespace

std::size_t count_cells(const Surface& surface) {
  return cells_along(surface.axis(0)) * cells_along(surface.axis(1));
}

Expr cell_formula(const Surface& surface, Surface::Orders orders, Expr x, Expr y) {
  return by_cell(surface.axis(0), x, 0, cells_along(surface.axis(0)), [&](double x0) {
    return by_cell(surface.axis(1), y, 0, cells_along(surface.axis(1)), [&](double y0) {
      return taylor(x - x0, [&](int i) {
        return taylor(y - y0, [&](int j) {
          return x.pool().constant(surface.value({orders[0] + i, orders[1] + j}, x0, y0));
        });
      });
    });
  });
}

}  // namespace galvo::conversion::code
