// Shooting: the periodic steady state is a fixed point of the map P that takes the state x at the
// start of a period to that at its end.
//
// The variational equations give M = dP/dx, through events. Each iteration takes the backward Euler
// step ((1 + 1/H) I - M) dx = P(x) - x, which stands for H periods of the motion. H grows for as
// long as M foretells the map, so this ends as Newton's method, and otherwise follows the motion
// (C. T. Kelley and D. E. Keyes, SIAM J. Numer. Anal. 35, 1998).
//
// For an oscillator, P ends where the motion comes nearest to x again, so it is a Poincare map. Its
// derivative lacks the multiplier of 1 that belongs to a shift in time.
#pragma once

#include <optional>

#include "solver/periodic/monodromy.hpp"
#include "solver/periodic/period_map.hpp"

namespace galvo {

struct Orbit {
  Instant start;
  double period = 0;
  bool autonomous = false;     ///< Whether the period is the model's own.
  std::vector<double> scales;  ///< Of the states.

  // The rest is set by `shoot`.
  std::vector<std::complex<double>> multipliers;  ///< As `Monodromy` has them.
  double error = 0;                               ///< The last step, as a share of the scales.
  /// A state that nothing restores, but for the sums round loops; or 0.
  std::uint32_t unrestored = 0;

  /// Whether some small change in the state grows.
  [[nodiscard]] bool is_unstable() const;
};

struct Shooting {
  enum class End : std::uint8_t {
    Found,
    Drifts,  ///< `culprit` gains the same in every period.
    Fades,   ///< An oscillation dies away.
    Lost,    ///< `culprit` was the farthest from repeating.
  };
  End end = End::Lost;
  Orbit orbit;
  std::uint32_t culprit = 0;
};

/// Goes on from `guess`, with runs at the tolerance `rtol`.
[[nodiscard]] Shooting shoot(PeriodMap& map, const Orbit& guess, double rtol);

/// How an orbit moves with one value of the model.
struct OrbitSlope {
  std::vector<double> start;  ///< For each unknown.
  double period = 0;
};

/// `periods` are the derivatives of the sources' period, and are ignored for an oscillator.
/// @throws NoDerivative, as where something that is not restored makes it depend on the past.
[[nodiscard]] std::vector<OrbitSlope> orbit_slopes(PeriodMap& map, const Orbit& orbit, double rtol,
                                                   std::span<DaeSlope* const> slopes,
                                                   std::span<const double> periods);

}  // namespace galvo
