#include "solver/tangent/point_tangent.hpp"

#include "base/dual.hpp"
#include "dae/kernel_slope.hpp"

namespace galvo {
namespace {

/// The s, in 1/s, of df/dy + s E. No mode that something restores is so slow.
constexpr double endless = 1e-16;
/// No part answers a load of 1 with this much, in SI. A pivot that is only rounding does.
constexpr double unbounded_answer = 1e22;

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

std::vector<Stamp> jacobian_slope(const SparseMap& map, const Equilibrium& point,
                                  std::span<const double> change, MapSlope& slope,
                                  const DaeSlope& of) {
  std::vector<Stamp> stamps = slope.jacobian(point.y.data(), point.context(), of.modes());
  SparseMap along;
  for (const Batch& batch : map.batches) {
    if (!batch.kernel->linear) add_batch_slope(batch, {.unknowns = change}, along);
  }
  MapRun run(along);
  run.linearise(point.y.data(), point.context());
  stamps.insert(stamps.end(), along.stamps.begin(), along.stamps.end());
  stamps.insert(stamps.end(), run.jacobian().begin(), run.jacobian().end());
  return stamps;
}

}  // namespace galvo
