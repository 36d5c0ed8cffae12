#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/wide.hpp"
#include "numerics/system.hpp"

namespace galvo {

/// Finds the state just after a start or an event.
///
/// It takes backward Euler steps that are far shorter than any time constant. Stores that cannot
/// keep their values then jump as the conservation of charge, flux and momentum demands, and all
/// other unknowns take the values that the stores imply. The steps are taken on the equations
/// linearised at the current state, in increments and in wide arithmetic, so that dividing by so
/// short a step does not magnify rounding. Repeating that is Newton's method.
class Settler {
 public:
  /// `horizon` is the length of the run. The step shrinks a little with `rtol`, so that two runs
  /// that agree vouch for their starts too.
  Settler(System& system, double horizon, double rtol);

  enum class Outcome : std::uint8_t { Settled, Singular, NotFinite, Diverged };

  /// Moves `y` to its consistent value. `scales` are the sizes that the unknowns have had.
  Outcome settle(std::vector<double>& y, const Moment& moment, std::span<const Load> impulses,
                 std::span<const double> scales);

  /// The same for a `y` that is already settled, with the curvature that index-3 unknowns need.
  void refine(std::vector<double>& y, const Moment& moment);

  /// For each unknown: 1, or 2 if it depends on the rate of a source or a constraint, or 3 if on a
  /// second derivative.
  [[nodiscard]] const std::vector<std::uint8_t>& indices(std::span<const double> y,
                                                         const Moment& moment,
                                                         std::span<const double> scales);

  /// These describe the last `settle`.
  [[nodiscard]] const std::vector<double>& rates() const { return rates_; }
  /// The integral of each unknown across the jump.
  [[nodiscard]] const std::vector<double>& kicks() const { return kicks_; }
  /// The unknown most to blame for a failure.
  [[nodiscard]] std::size_t culprit() const { return culprit_; }

 private:
  /// The equations' residual as a polynomial in time, and an impulse at its start.
  struct Forcing {
    std::vector<Wide> constant;
    std::vector<Wide> impulse;
    std::vector<Wide> slope;
    std::vector<Wide> curvature;
  };
  struct Response {
    std::vector<double> change;
    std::vector<double> rate;
    std::vector<double> kick;
  };

  bool factor();
  bool factor_near(std::span<const double> y, const Moment& moment, std::span<const double> scales);
  Forcing forcing_at(std::span<const double> y);
  Response respond(const Forcing& forcing);
  double damping(std::span<const double> y, const Moment& moment,
                 const std::vector<double>& change);
  double relative_size(const Response& response, std::span<const double> y,
                       std::vector<double>& scales);

  System& system_;
  double horizon_;
  double step_;
  SparseLu<Wide> lu_;
  bool factored_ = false;
  std::vector<double> factored_slopes_;
  std::vector<std::uint32_t> curved_;  // the unknowns that enter nonlinearly
  std::vector<std::uint8_t> indices_;
  std::vector<double> rates_;
  std::vector<double> kicks_;
  std::size_t culprit_ = 0;
};

}  // namespace galvo
