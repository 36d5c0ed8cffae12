#include "solver/steady/continuum.hpp"

#include <cmath>
#include <optional>
#include <utility>

#include "solver/steady/leap.hpp"

namespace galvo {
namespace {

/// An effort or a flow that is well away from zero in `relaxed`, and at which two states both rest,
/// but further apart than this share of its kind's peak; or 0.
std::size_t find_other_level(const Dae& dae, const Relaxation& way,
                             const std::vector<double>& relaxed, const Equilibrium& one,
                             const Equilibrium& other, double share) {
  constexpr double well_away = 1e-2;  // of the peak; what is left of a swing is less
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
  if (way.swing.empty() || state.unstable) return 0;
  std::vector<double> nudged = relaxed;
  for (std::size_t k = 1; k < nudged.size(); ++k) nudged[k] += little * way.swing[k];
  const auto rest = rest_from(system, state, std::move(nudged));
  return rest ? find_other_level(system.dae, way, relaxed, state, *rest, other) : 0;
}

}  // namespace galvo
