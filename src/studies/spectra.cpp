// The periodic state, with a summary of each probe.

#include "analysis/periodic/periodic.hpp"
#include "studies/harmonics.hpp"
#include "studies/studies.hpp"

namespace galvo::design {
namespace {

/// As many as SPICE gives.
constexpr int listed_harmonics = 9;

ProbeSpectrum spectrum_of(const PiecewisePolynomial& track, const analysis::Cycle& cycle) {
  const Window window{track, 0, track.to()};
  const Fundamental fundamental{cycle.fundamental, cycle.period};
  const Survey all = survey(window);
  return {read_measure({.kind = MeasureKind::Mean}, window, all).value,
          read_measure({.kind = MeasureKind::Rms}, window, all).value,
          harmonics_of(window, fundamental.period.value, listed_harmonics),
          read_harmonics({.kind = MeasureKind::Thd}, window, fundamental).value};
}

}  // namespace

PeriodicResult periodic(const Network& model, const PeriodicOptions& options) {
  std::vector<PiecewisePolynomial> tracks;
  analysis::Cycle cycle;
  const auto keep = [&](const auto& latest, const analysis::Cycle& times) {
    tracks = latest;
    cycle = times;
    return true;
  };
  PeriodicResult result = analysis::periodic(model, options, {.inspect = keep});
  for (const PiecewisePolynomial& track : tracks)
    result.spectra.push_back(spectrum_of(track, cycle));
  return result;
}

}  // namespace galvo::design
