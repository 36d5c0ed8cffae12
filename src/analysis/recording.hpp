#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/spool.hpp"
#include "galvo/simulate.hpp"
#include "numerics/system.hpp"

namespace galvo {

/// Everything about a run but its tolerance.
struct RunPlan {
  double stop = 0;
  std::size_t points = 0;
  std::vector<double> start;
  std::vector<Load> impulses;
  double surplus = 0;
  std::vector<double> modes;  ///< Of the steady state, if the run starts from that.
};

/// The time of a row. Where a short decimal is within rounding, that is what the user means.
[[nodiscard]] double row_time(const RunPlan& plan, std::size_t row);

/// One integration, in the probes' own units.
struct Recording {
  struct Trace {
    ProbeRange range;
    double row_peak = 0;
    double noise = 0;    ///< The most that rounding may have moved a row.
    double context = 0;  ///< Its size if its terms were as large as any of their kinds.
    double company = 0;  ///< Its size if they were as large as any in their equations.
  };

  std::shared_ptr<Spool> rows;
  std::vector<Trace> traces;
  std::optional<EnergyBalance> energy;
  std::vector<double> peaks;  ///< Of the unknowns.
  std::vector<double> first;  ///< The state just after t = 0.
  std::optional<Diagnostic> doubt;
};

/// `progress` is given the fraction done. @throws SolverError
[[nodiscard]] Recording record(System& system, const RunPlan& plan, double rtol,
                               const std::function<void(double)>& progress);

}  // namespace galvo
