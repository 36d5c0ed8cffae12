// The probes are linearised a little way to each side of the point. Where they are smooth, the two
// sides come closer as that distance does. At a corner or a jump they stay apart.

#include "analysis/linear/probe_corner.hpp"

#include "base/text.hpp"

namespace galvo {
namespace {

/// The nearer distance: a part of the largest unknown of the same kind, but no less than this in
/// SI.
constexpr double corner_share = 1e-12;
constexpr double corner_floor = 1e-15;
constexpr double corner_farther = 100;
/// In SI, a smaller jump in a value may be the rounding of terms that cancel.
constexpr double least_jump = 1e-12;

/// Along one arbitrary direction, which crosses every corner that passes through the point.
MapRun probes_beside(const System& system, const Equilibrium& point, double distance) {
  const auto kinds = system.largest_by_kind(point.y);
  std::vector<double> y = point.y;
  Dither dither;
  for (std::size_t k = 1; k < y.size(); ++k) {
    const double size = std::max(std::abs(y[k]), kinds[system.dae.unknowns[k].kind()]);
    y[k] += distance * dither() * std::max(corner_share * size, corner_floor);
  }
  MapRun probes(system.dae.probes);
  probes.linearise(y.data(), point.context());
  return probes;
}

/// The row of the first term whose two sides stay apart by more than `floor`, or 0.
template <class Terms>
std::uint32_t first_apart(const std::array<MapRun, 4>& sides, const Terms& (MapRun::*terms)() const,
                          double floor) {
  const Terms& first = (sides[0].*terms)();
  for (std::size_t k = 0; k < first.size(); ++k) {
    const auto at = [&](std::size_t side) { return (sides[side].*terms)()[k].value; };
    const double gap = std::abs(at(0) - at(1));
    if (gap > floor + 1e-6 * std::abs(at(0) + at(1)) && gap > std::abs(at(2) - at(3)) / 2)
      return first[k].row.plus;
  }
  return 0;
}

}  // namespace

std::optional<std::size_t> first_probe_on_corner(const System& system, const Equilibrium& point) {
  if (system.dae.probes.batches.empty()) return std::nullopt;
  const auto side = [&](double distance) { return probes_beside(system, point, distance); };
  const std::array sides = {side(-1), side(1), side(-corner_farther), side(corner_farther)};
  const std::uint32_t row = std::max(first_apart(sides, &MapRun::jacobian, 0),
                                     first_apart(sides, &MapRun::values, least_jump));
  return row == 0 ? std::nullopt : std::optional<std::size_t>(row - 1);
}

void require_smooth_probes(const Network& network, const System& system, const Equilibrium& point) {
  const auto first = first_probe_on_corner(system, point);
  if (!first || *first >= network.probes.size()) return;
  const Probe& probe = network.probes[*first];
  throw InputError({network.sources.diagnostic(
      Severity::Error, probe.where,
      "probe " + quote(probe.column.name) +
          " rests on a corner or a jump in the steady state, so it has no small-signal response",
      "probe the signal inside it; for an amplitude, take the 'mag' of that")});
}

}  // namespace galvo
