#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "analysis/piecewise_polynomial.hpp"
#include "analysis/transient/run_start.hpp"
#include "base/spool.hpp"
#include "galvo/simulate.hpp"
#include "model/network.hpp"
#include "solver/integrate/run_observer.hpp"

namespace galvo {

/// Everything about a run but its tolerance.
struct RunPlan {
  double stop = 0;
  std::size_t points = 0;
  double from = 0;  ///< The time of the first row.
  RunStart start;
  std::span<const double> times;  ///< Of the rows, if they are not evenly spaced.
  std::vector<double> peaks;      ///< Of the unknowns in the run before, if they are known.
  bool tracks = false;
  bool rows_only = false;  ///< Set for a run that is only for the next to be compared with.
  Scheme scheme = Scheme::Bdf;
  RunObserver* observer = nullptr;
};

/// The time of each row. Where a short decimal is within rounding, that is what the user means.
class RowTimes {
 public:
  explicit RowTimes(const RunPlan& plan);
  [[nodiscard]] double operator[](std::size_t row) const;

 private:
  const RunPlan& plan_;
  DoubleDouble scale_ = 1;  // the power of ten that gives the stop time 14 whole digits
};

/// The probes of `row` count from 1. @throws SolverError naming one that has no finite value.
void require_finite(const Network& network, std::span<const double> row, double time);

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
  std::vector<double> peaks;   ///< Of the unknowns, if the model lists its stores.
  std::vector<double> first;   ///< The state just after t = 0, if the model lists its stores.
  std::vector<double> events;  ///< For each, the time from which a row shows what follows it.
  std::size_t steps = 0;
  std::optional<Diagnostic> doubt;
  std::vector<PiecewisePolynomial> tracks;  ///< Of the probes, if the plan asks for them.
  bool grazed = false;   ///< Whether a tighter run might find events that this one could not.
  bool accepted = true;  ///< By whoever reads the tracks.
};

/// `progress` is given the fraction done. @throws SolverError
[[nodiscard]] Recording record(System& system, const RunPlan& plan, double rtol,
                               const std::function<void(double)>& progress);

}  // namespace galvo
