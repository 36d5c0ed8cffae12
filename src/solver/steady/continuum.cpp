#include "solver/steady/continuum.hpp"

#include <cmath>
#include <optional>
#include <utility>

#include "solver/steady/leap.hpp"
#include "solver/steady/stability.hpp"

namespace galvo {
namespace {

/// An effort or a flow is well away from zero at this share of its peak. What is left of a swing is
/// less.
constexpr double well_away = 1e-2;
/// A rest is where its search began if it is within this share of a value, or these radians.
constexpr double unmoved_share = 1e-3;

/// An effort or a flow that is well away from zero in `relaxed`, and at which two states both rest,
/// but further apart than this share of its kind's peak; or 0.
std::size_t find_other_level(const Dae& dae, const Relaxation& way,
                             const std::vector<double>& relaxed, const Equilibrium& one,
                             const Equilibrium& other, double share) {
  for (std::size_t k = 1; k < dae.first_watched; ++k) {
    const Unknown& what = dae.unknowns[k];
    const double peak = way.peaks[what.kind()];
    if (what.kind() != 0 && what.variable <= Variable::Through && peak > 0 &&
        std::abs(relaxed[k]) > well_away * peak && one.drift[k] == 0 && other.drift[k] == 0 &&
        std::abs(one.y[k] - other.y[k]) > share * peak)
      return k;
  }
  return 0;
}

/// Where the shortest leaps lead from `y`, in the modes of `state`. Nothing if a store still moves.
std::optional<Equilibrium> rest_from(System& system, Equilibrium state, std::vector<double> y) {
  state.y = std::move(y);
  state.inexact = true;
  if (!leap(system, state, {}, most_leaps)) return std::nullopt;
  for (std::size_t k = 1; k < system.dae.first_watched; ++k) {
    if (state.drift[k] != 0 && system.dae.unknowns[k].variable <= Variable::Through)
      return std::nullopt;
  }
  return state;
}

/// A symmetric body's swing is by itself a spin about another axis, whose momentum the mean has
/// lost.
std::size_t find_spin_in_swing(System& system, const Equilibrium& state, const Relaxation& way,
                               std::vector<double> y) {
  const Dae& dae = system.dae;
  const auto stored = system.stored();
  std::vector<std::size_t> swinging;
  for (std::size_t k = 1; k < dae.first_watched; ++k) {
    const Unknown& what = dae.unknowns[k];
    if (what.kind() == 0 || what.variable > Variable::Through) continue;
    y[k] = way.swing[k];
    if (stored[k] && std::abs(y[k]) > well_away * way.peaks[what.kind()]) swinging.push_back(k);
  }
  const auto rest = swinging.empty() ? std::nullopt : rest_from(system, state, y);
  if (!rest) return 0;
  const std::vector<double>& alone = rest->y;
  const auto stays = [&](std::size_t k) {
    return std::abs(alone[k] - y[k]) < unmoved_share * std::abs(alone[k] - state.y[k]);
  };
  return std::ranges::all_of(swinging, stays) ? swinging.front() : 0;
}

/// Where only its spin keeps a top upright, any loss would take it further away. So it must be
/// close already, as to any unstable equilibrium.
std::size_t find_tilt_of_top(System& system, const Equilibrium& state, const Relaxation& way,
                             const std::vector<double>& relaxed) {
  std::vector<double> stopped = state.y;
  stop_slow_motion(system.dae, way, HUGE_VAL, stopped);
  if (!system.dae.posed || stopped == state.y) return 0;
  auto still = rest_from(system, state, std::move(stopped));
  if (!still) return 0;
  Equilibrium tilted = *still;
  std::size_t most = 0;
  for (const Dae::Gap& gap : system.dae.gaps) {
    const std::size_t k = gap.unknown;
    if (!std::ranges::binary_search(system.nonlinear_unknowns, k)) continue;
    if (std::abs(still->y[k] - state.y[k]) > unmoved_share) return 0;
    tilted.y[k] = relaxed[k] + way.swing[k];
    if (std::abs(way.swing[k]) > std::abs(way.swing[most])) most = k;
  }
  const auto poles = judge_stability(system, *still);
  return poles.empty() || lies_close(system, tilted, *still, poles) ? 0 : most;
}

}  // namespace

void undo_slide(System& system, Equilibrium& state, const Relaxation& way,
                const std::vector<double>& relaxed) {
  constexpr double far = 1e-5;  // ten times what a motion that has ended may still move
  const Equilibrium unmoved{.y = relaxed, .drift = std::vector<double>(relaxed.size())};
  if (find_other_level(system.dae, way, relaxed, state, unmoved, far) == 0) return;
  if (auto rest = rest_from(system, state, relaxed);
      rest && find_other_level(system.dae, way, relaxed, state, *rest, far) != 0)
    state = std::move(*rest);
}

std::size_t find_tumbling(System& system, const Equilibrium& state, const Relaxation& way,
                          const std::vector<double>& relaxed) {
  constexpr double little = 1e-2;
  constexpr double other = 1e-4 * little;  // the promised accuracy, for the whole swing
  std::vector<double> nudged = relaxed;
  for (std::size_t k = 1; k < nudged.size(); ++k) nudged[k] += little * way.swing[k];
  const auto rest = rest_from(system, state, std::move(nudged));
  return rest ? find_other_level(system.dae, way, relaxed, state, *rest, other) : 0;
}

std::size_t find_precession(System& system, const Equilibrium& state, const Relaxation& way,
                            const std::vector<double>& relaxed) {
  const std::size_t spin = find_spin_in_swing(system, state, way, relaxed);
  return spin != 0 ? spin : find_tilt_of_top(system, state, way, relaxed);
}

}  // namespace galvo
