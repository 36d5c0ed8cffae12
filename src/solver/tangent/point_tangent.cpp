#include "solver/tangent/point_tangent.hpp"

#include "base/dual.hpp"

namespace galvo {
namespace {

/// The s, in 1/s, of df/dy + s E. No mode that something restores is so slow.
constexpr double endless = 1e-16;
/// No part answers a load of 1 with this much, in SI. A pivot that is only rounding does.
constexpr double unbounded_answer = 1e22;
/// The share of their size by which the unknowns move, to show how a Jacobian bends.
constexpr double bend_step = 0x1p-22;

}  // namespace

/// Under a steady load, a sum that nothing restores grows as 1 / s.
PointTangent::PointTangent(System& system, const Equilibrium& point)
    : system_(system), point_(point), lu_(system.pattern) {
  enter_topology(system, point);
  system.equations.linearise(point.y.data(), point.context());
  Dither dither;
  std::vector<DoubleDouble> loads(system.size());
  for (std::size_t k = 1; k < loads.size(); ++k) loads[k] = dither();
  for (const Dae::Gap& gap : system.dae.gaps) loads[gap.unknown] = 0;
  const auto answer = [&](double s) {
    if (!lu_.factor(system.matrix(DoubleDouble(s)))) throw NoDerivative{};
    std::vector<DoubleDouble> x = loads;
    lu_.solve(x);
    std::vector<double> sizes(x.size());
    std::ranges::transform(x, sizes.begin(), magnitude<DoubleDouble>);
    return sizes;
  };
  const std::vector<double> sooner = answer(100 * endless);
  const std::vector<double> later = answer(endless);
  const double rounding = 1e-9 * std::ranges::max(sooner);
  for (std::size_t k = 1; k < later.size(); ++k) {
    if (!(later[k] <= std::min(10 * sooner[k] + rounding, unbounded_answer))) throw NoDerivative{};
  }
}

std::vector<double> PointTangent::change(DaeSlope& slope) {
  slope.enter(point_.context());
  std::vector<DoubleDouble> x(system_.size());
  slope.equations.add_values(point_.y.data(), point_.context(), slope.modes(), x.data());
  for (const Dae::Gap& gap : system_.dae.gaps) x[gap.unknown] -= endless * slope.start[gap.unknown];
  x[0] = 0;
  lu_.solve(x);
  std::vector<double> change(x.size());
  for (std::size_t k = 1; k < x.size(); ++k) change[k] = -static_cast<double>(x[k]);
  return change;
}

std::vector<Stamp> jacobian_slope(const System& system, const SparseMap& map,
                                  const Equilibrium& point, std::span<const double> change,
                                  MapSlope& slope, const DaeSlope& of) {
  std::vector<Stamp> stamps = slope.jacobian(point.y.data(), point.context(), of.modes());
  if (change.empty() || map.linear()) return stamps;
  const auto kinds = system.largest_by_kind(point.y);
  double speed = 1;
  for (std::size_t k = 1; k < change.size(); ++k) {
    const double size = kinds[system.dae.unknowns[k].kind()];
    if (size > 1e-15) speed = std::max(speed, std::abs(change[k]) / size);
  }
  const double step = bend_step / speed;
  const auto jacobian_at = [&](double distance) {
    std::vector<double> y = point.y;
    for (std::size_t k = 1; k < y.size(); ++k) y[k] += distance * change[k];
    MapRun run(map);
    run.linearise(y.data(), point.context());
    return run.jacobian();
  };
  const std::vector<Stamp> below = jacobian_at(-step);
  std::vector<Stamp> above = jacobian_at(step);
  for (std::size_t k = 0; k < above.size(); ++k)
    above[k].value = (above[k].value - below[k].value) / (2 * step);
  stamps.insert(stamps.end(), above.begin(), above.end());
  return stamps;
}

}  // namespace galvo
