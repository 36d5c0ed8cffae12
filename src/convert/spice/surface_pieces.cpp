#include "convert/spice/surface_pieces.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <functional>
#include <numeric>

#include "convert/spice/waveform.hpp"

namespace galvo::conversion {
namespace {

/// SPICE differentiates the whole formula for each argument, so its size is kept to this many
/// cells.
constexpr double most_cells = 1000;
/// A cubic, or the area under one.
constexpr int highest_power = 4;
/// A term that never reaches this part of the largest in its polynomial is only rounding.
constexpr double negligible_term = 1e-13;

double area_under(const Surface& surface, Surface::Orders orders, double x, double y) {
  const double low = std::min(x, 0.0);
  const double high = std::max(x, 0.0);
  std::vector<double> ends = {low};
  std::ranges::copy_if(surface.axis(0), std::back_inserter(ends),
                       [&](double place) { return place > low && place < high; });
  ends.push_back(high);
  double sum = 0;
  for (std::size_t k = 1; k < ends.size(); ++k) {
    sum += boost::math::quadrature::gauss<double, 7>::integrate(
        [&](double place) { return surface.value(orders, place, y); }, ends[k - 1], ends[k]);
  }
  return x < 0 ? -sum : sum;
}

/// The smooth surface through every so many lines of the grid, and its last.
Surface thinned(const Surface& surface, std::size_t stride) {
  std::array<std::vector<double>, 2> axes;
  for (const std::size_t k : {0U, 1U}) {
    const auto& all = surface.axis(k);
    for (std::size_t at = 0; at + 1 < all.size(); at += all.size() > 4 * stride ? stride : 1)
      axes.at(k).push_back(all[at]);
    axes.at(k).push_back(all.back());
  }
  std::vector<double> values;
  for (const double x : axes[0]) {
    for (const double y : axes[1]) values.push_back(surface.value({}, x, y));
  }
  return {axes, values, true};
}

/// A cell of an axis: the place that its polynomial is about, and how far from there it is used.
struct AxisCell {
  double centre = 0;
  double reach = 0;
};

/// Cell 0 is before the first point, and the last is past the last point.
std::string by_cell(const std::vector<double>& axis, const SurfaceArgument& argument,
                    std::size_t first, std::size_t last,
                    const std::function<std::string(AxisCell)>& piece) {
  if (argument.constant || axis.size() == 1) return piece({argument.constant.value_or(0), 0});
  if (first < last) {
    const std::size_t middle = (first + last) / 2;
    return fmt::format("({} < {} ? {} : {})", argument.formula, spice_number(axis[middle]),
                       by_cell(axis, argument, first, middle, piece),
                       by_cell(axis, argument, middle + 1, last, piece));
  }
  const double span = axis.back() - axis.front();
  const double from = first == 0 ? axis.front() - span : axis[first - 1];
  const double to = first == axis.size() ? axis.back() + span : axis[first];
  return piece({std::midpoint(from, to), (to - from) / 2});
}

/// By Horner's rule. A coefficient is empty if it is zero, and so is the result.
std::string horner(const std::vector<std::string>& coefficients, const SurfaceArgument& argument,
                   double centre) {
  const std::string distance = fmt::format("({} {} {})", argument.formula, centre < 0 ? '+' : '-',
                                           spice_number(std::abs(centre)));
  std::string text;
  for (auto each = coefficients.rbegin(); each != coefficients.rend(); ++each) {
    if (!text.empty()) text = fmt::format("{}*{}", distance, text);
    if (!each->empty())
      text = text.empty() ? "(" + *each + ")" : fmt::format("({} + {})", *each, text);
  }
  return text;
}

/// Taylor's series about the centre of a cell, which ends.
std::string cell_polynomial(const std::function<double(int, int)>& derivative, AxisCell first,
                            AxisCell second, const std::array<SurfaceArgument, 2>& arguments) {
  const auto coefficient = [&](int j, int k) {
    return derivative(j, k) / std::tgamma(j + 1) / std::tgamma(k + 1);
  };
  const auto size = [&](int j, int k) {
    return std::abs(coefficient(j, k)) * std::pow(first.reach, j) * std::pow(second.reach, k);
  };
  double largest = 0;
  for (int j = 0; j <= highest_power; ++j) {
    for (int k = 0; k <= highest_power; ++k) largest = std::max(largest, size(j, k));
  }
  std::vector<std::string> outer;
  for (int j = 0; j <= highest_power; ++j) {
    std::vector<std::string> inner;
    for (int k = 0; k <= highest_power; ++k)
      inner.push_back(size(j, k) > negligible_term * largest ? spice_number(coefficient(j, k))
                                                             : "");
    outer.push_back(horner(inner, arguments[1], second.centre));
  }
  const std::string text = horner(outer, arguments[0], first.centre);
  return text.empty() ? "0" : text;
}

}  // namespace

std::string surface_pieces(const Surface& surface, Surface::Orders orders, bool area,
                           const std::array<SurfaceArgument, 2>& arguments) {
  const auto& first = surface.axis(0);
  const auto& second = surface.axis(1);
  if (const double excess = static_cast<double>(first.size() * second.size()) / most_cells;
      excess > 1) {
    return surface_pieces(thinned(surface, static_cast<std::size_t>(std::ceil(std::sqrt(excess)))),
                          orders, area, arguments);
  }
  return by_cell(first, arguments[0], 0, first.size(), [&](AxisCell x) {
    return by_cell(second, arguments[1], 0, second.size(), [&](AxisCell y) {
      const auto derivative = [&](int j, int k) {
        const Surface::Orders own = {orders[0] + std::max(j - (area ? 1 : 0), 0), orders[1] + k};
        return area && j == 0 ? area_under(surface, own, x.centre, y.centre)
                              : surface.value(own, x.centre, y.centre);
      };
      return cell_polynomial(derivative, x, y, arguments);
    });
  });
}

}  // namespace galvo::conversion
