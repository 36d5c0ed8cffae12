#pragma once

#include "analysis/noise/noise_spectrum.hpp"
#include "base/dual.hpp"
#include "galvo/measure.hpp"
#include "studies/call.hpp"

namespace galvo {

/// Reads calls from the noise of a network's probes.
class NoiseMeasures {
 public:
  /// `referred` is whether any call needs the input. @throws InputError, SolverError
  NoiseMeasures(const Network& network, const MeasureOptions& options, bool referred,
                const ProgressCallback& progress, std::vector<Diagnostic>& diagnostics);

  /// From now on, a reading has its slopes wherever they are known.
  void differentiate(const Neighbours& neighbours);

  /// @throws InputError if the call needs a band, and has none.
  [[nodiscard]] Reading read(const Call& call);
  [[nodiscard]] bool is_unstable() const { return spectrum_.is_unstable(); }
  [[nodiscard]] OperatingPoint point() const { return spectrum_.point(); }

 private:
  using Subject = NoiseSpectrum::Subject;

  [[nodiscard]] Reading spot(const Subject& subject, double frequency);
  [[nodiscard]] Reading rms(const Subject& subject, const Dual& from, const Dual& to);
  [[nodiscard]] Reading share(Subject subject, const Dual& from, const Dual& to);
  /// The root of a power, with its slopes if `power_slopes` can give those of the power.
  [[nodiscard]] Reading root_of(std::span<const double> terms,
                                const std::function<std::vector<double>()>& power_slopes) const;
  [[nodiscard]] Reading follow(const Call& call, const Subject& subject, double from, double to);

  const Network& network_;
  const MeasureOptions& options_;
  NoiseSpectrum spectrum_;
  std::size_t directions_ = 0;  // that it has slopes in
};

/// The unit of what a call of noise reads. @throws InputError if its input or parts are not there.
[[nodiscard]] std::string noise_unit(const Network& network, std::size_t probe, const Call& call,
                                     const MeasureOptions& options);

}  // namespace galvo
