#pragma once

#include "analysis/piecewise_polynomial.hpp"
#include "base/dual.hpp"
#include "galvo/periodic.hpp"
#include "model/network.hpp"

namespace galvo {
class RunTangents;
}

namespace galvo::analysis {

/// The times of a periodic state, with their derivatives if those are asked for and known.
struct Cycle {
  Dual period;
  Dual fundamental;  ///< The period that harmonics are counted from.
  bool autonomous = false;
};

struct PeriodicExtras {
  /// Is shown the probes of each pass as continuous signals. False asks for a tighter one.
  std::function<bool(const std::vector<PiecewisePolynomial>&, const Cycle&)> inspect;
  RunTangents* tangents = nullptr;  ///< If set, it follows each pass.
  std::optional<double> rtol;       ///< As in `TransientOptions`.
};

/// All of the result but its spectra.
[[nodiscard]] PeriodicResult periodic(const Network& network, const PeriodicOptions& options,
                                      const PeriodicExtras& extras);

}  // namespace galvo::analysis
