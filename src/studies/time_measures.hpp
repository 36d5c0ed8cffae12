#pragma once

#include <map>

#include "analysis/periodic/periodic.hpp"
#include "analysis/tangent/run_tangents.hpp"
#include "studies/harmonics.hpp"

namespace galvo {

/// Reads calls from the tracks of one run after another.
class TimeMeasures {
 public:
  /// `run` says how the model is run. With `tangents`, which follow those runs, a reading has its
  /// slopes wherever they are known.
  TimeMeasures(const Network& network, TransientOptions run, RunTangents* tangents);

  /// `cycle` is given if the track is one period of a periodic state.
  /// @throws InputError if the call reaches past its end.
  [[nodiscard]] Reading read(const Call& call, const PiecewisePolynomial& track,
                             const analysis::Cycle* cycle);

 private:
  [[nodiscard]] std::optional<double> value_before(const Call& call, const Window& window);
  [[nodiscard]] std::vector<double> slopes_before(const Call& call, const Window& window,
                                                  WindowTangent& tangent) const;
  [[nodiscard]] Reading read(const Call& call, const Window& window, const analysis::Cycle* cycle,
                             WindowTangent* tangent);
  [[nodiscard]] std::optional<Fundamental> find_fundamental(const Call& call, const Window& window,
                                                            WindowTangent* tangent);

  const Network& network_;
  TransientOptions run_;
  RunTangents* tangents_;
  std::map<std::size_t, std::optional<double>> values_before_;  // the run, by signal
  std::optional<std::vector<double>> source_slopes_;            // of their slowest period
};

/// How far two readings of one call are apart, as a share of their scale: their values, and then
/// the worst of their slopes.
[[nodiscard]] std::pair<double, double> disagreement(const Reading& earlier, const Reading& now);

}  // namespace galvo
