#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/noise/adjoint.hpp"
#include "analysis/noise/band_power.hpp"
#include "analysis/steady/point_description.hpp"
#include "model/network.hpp"

namespace galvo {

/// The power densities of the noise in a network's probes, by the terms of `NoiseTerms`.
class NoiseSpectrum {
 public:
  /// What to take the noise of.
  struct Subject {
    std::size_t probe = 0;
    bool referred = false;      ///< Whether it is divided by the gain from the input.
    std::vector<PartId> parts;  ///< In order. If there are any, the other parts count as silent.
  };

  /// `input` and `temperature` are as in `NoiseOptions`. The network must outlive this.
  /// @throws InputError, SolverError as `noise` does.
  NoiseSpectrum(const Network& network, const std::optional<std::string>& input,
                std::optional<double> temperature, ProgressCallback progress,
                std::vector<Diagnostic>& diagnostics);

  [[nodiscard]] bool is_unstable() const { return point_.unstable; }
  [[nodiscard]] OperatingPoint point() const { return describe_point(dae_, point_); }
  /// Those that have noise, in order.
  [[nodiscard]] const std::vector<PartId>& parts() const { return parts_; }

  /// Each term's density at a frequency, in the square of the subject's unit per hertz. It is
  /// quickest to keep to one probe for a while. @throws SolverError at a pole.
  [[nodiscard]] std::vector<double> terms(const Subject& subject, double frequency);
  /// The integral of that from `from` to `to`, which may be infinite.
  /// @throws InputError if the band has an open end, and the model is too large for that.
  [[nodiscard]] BandPower power(const Subject& subject, double from, double to);
  /// The sum of the terms of each of `parts()`.
  [[nodiscard]] std::vector<double> by_part(std::span<const double> terms) const;

  /// Frequencies that cut a band into pieces in which no resonance can hide.
  [[nodiscard]] std::vector<double> breaks(double from, double to);

  // These are in noise_slopes.cpp, and throw `NoDerivative`.
  /// Prepares for the two that follow.
  void differentiate(const Neighbours& neighbours);
  /// The derivatives of the sum of `terms` by each value. Each term may count by its own share.
  [[nodiscard]] std::vector<double> slopes(const Subject& subject, double frequency,
                                           std::span<const double> shares = {});
  /// The same for what `power` gave, over a band that ends at `to`.
  [[nodiscard]] std::vector<double> slopes(const Subject& subject, const BandPower& power,
                                           double to);

 private:
  [[nodiscard]] double ambient_of(const Network& network) const;
  [[nodiscard]] Adjoint& adjoint_of(std::size_t probe);
  void find_densities(std::vector<Diagnostic>& diagnostics);
  [[nodiscard]] const std::optional<std::vector<std::complex<double>>>& poles();

  const Network& network_;
  std::optional<double> temperature_;
  ProgressCallback progress_;
  Dae dae_;
  System system_;
  Equilibrium point_;
  SmallSignal forward_;
  std::vector<Combination> inputs_;  // those of the noise, and then the source's
  std::vector<double> densities_;
  std::vector<PartId> active_;  // those whose loss is negative, in order
  std::vector<PartId> parts_;
  std::vector<LinearSlope> slopes_;
  std::vector<LinearSlope> adjoint_slopes_;
  std::optional<Adjoint> adjoint_;
  std::size_t adjoint_probe_ = 0;
  bool sought_poles_ = false;
  std::optional<std::vector<std::complex<double>>> poles_;  // in rad/s
};

/// The unit of a probe's rms noise: its own, or that of the `input` to which it is referred.
/// @throws InputError if there is no such source.
[[nodiscard]] std::string noise_unit(const Network& network, std::size_t probe,
                                     const std::optional<std::string>& input);

/// "V/√Hz", of "V".
[[nodiscard]] std::string per_root_hertz(const std::string& unit);

}  // namespace galvo
