#include "analysis/tangent/steady_tangent.hpp"

#include "analysis/linear/probe_corner.hpp"
#include "analysis/steady/holds.hpp"
#include "analysis/steady/operating_point.hpp"
#include "base/dual.hpp"
#include "lagrangian/origin.hpp"

namespace galvo {
namespace {

System& if_plain(System& system, Equilibrium point) {
  const Dae& dae = system.dae;
  point.drift.resize(dae.size());
  if (!network_of(dae).about.empty() || !dae.steady.supports.empty() || has_holds(dae) ||
      std::ranges::any_of(point.drift, [](double rate) { return rate != 0; }) ||
      find_edge(system, point) != 0)
    throw NoDerivative{};
  return system;
}

}  // namespace

SteadyTangent::SteadyTangent(System& system, const Equilibrium& point)
    : tangent_(if_plain(system, point), point) {}

std::vector<std::vector<double>> steady_slopes(const Network& network, const Neighbours& neighbours,
                                               const ProgressCallback& progress) {
  const Dae dae = assemble(network, {.reduce = !neighbours.at_zero()});
  System system(dae);
  std::vector<Diagnostic> repeated;
  const Equilibrium point = solve_with_holds(
      system, [&](System& held, auto& said) { return operating_point(held, progress, said); },
      repeated);
  SteadyTangent tangent(system, point);
  if (first_probe_on_corner(system, point)) throw NoDerivative{};
  MapRun probes(dae.probes);
  probes.linearise(point.y.data(), point.context());
  std::vector<std::vector<double>> slopes(network.probes.size());
  for (std::size_t k = 0; k < neighbours.count(); ++k) {
    if (progress && !progress({})) throw Cancelled();
    std::deque<DaeSlope> only;  // there may be thousands of values, so none is kept
    DaeSlope& slope = add_slope_of(dae, neighbours, k, only);
    const std::vector<double> change = tangent.change(slope);
    std::vector<double> rows(slopes.size() + 1);
    add_product<double>(dae.probes.stamps, change.data(), rows.data());
    add_product<double>(probes.jacobian(), change.data(), rows.data());
    slope.probes.add_values(point.y.data(), point.context(), slope.modes(), rows.data());
    for (std::size_t j = 0; j < slopes.size(); ++j)
      slopes[j].push_back(rows[j + 1] / network.probes[j].scale);
  }
  return slopes;
}

}  // namespace galvo
