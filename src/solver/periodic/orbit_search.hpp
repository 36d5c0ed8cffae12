// Shooting finds an orbit near its guess. These make the guess by running the model, so that the
// orbit is the one that the motion leads to, and run on for longer while it fails or is unstable.
#pragma once

#include "solver/periodic/shooting.hpp"

namespace galvo {

/// The tolerance of the runs that lead to a guess, and of the first shooting.
constexpr double search_rtol = 1e-8;

/// `from` is at the start of a period.
[[nodiscard]] Shooting find_driven_orbit(PeriodMap& map, Instant from, double period);

/// `impulses` act at the start. `guess`, unless it is 0, is about the period.
/// It `Fades` if the model comes to rest, even after a small push.
[[nodiscard]] Shooting find_own_orbit(PeriodMap& map, const Instant& from,
                                      std::span<const Load> impulses, double guess);

}  // namespace galvo
