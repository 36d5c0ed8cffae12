#pragma once

#include "analysis/linear/response.hpp"
#include "analysis/tangent/linear_tangent.hpp"
#include "galvo/measure.hpp"
#include "studies/signal_measures.hpp"

namespace galvo {

/// Reads calls from a frequency response, which it samples as finely as each one needs.
class FrequencyMeasures {
 public:
  /// @throws InputError, SolverError as `ac` does.
  FrequencyMeasures(const Network& network, const MeasureOptions& options,
                    const ProgressCallback& progress, std::vector<Diagnostic>& diagnostics);

  /// From now on, a reading has its slopes wherever they are known.
  void differentiate(const Network& network, const Neighbours& neighbours);

  /// @throws InputError if there is no band to search.
  [[nodiscard]] Reading read(const Call& call);
  [[nodiscard]] bool is_unstable() const { return response_.is_unstable(); }
  [[nodiscard]] OperatingPoint point() const { return response_.point(); }

 private:
  struct Band {
    double from = 0;
    double to = 0;
    bool open_below = false;  // whether that end stands for 0 Hz
    bool open_above = false;
  };

  [[nodiscard]] bool is_rounding(const Call& call, double frequency);
  [[nodiscard]] double first_phase(const Call& call, const FrequencyPoint& point);
  [[nodiscard]] double turn(const Call& call, const FrequencyPoint& from, const FrequencyPoint& to);
  [[nodiscard]] static std::string obstacle(const Call& call, const Band& band,
                                            const PiecewisePolynomial& track, const Survey& all);
  [[nodiscard]] Band band_of(const Call& call);
  [[nodiscard]] std::vector<double> breaks(const Band& band);
  [[nodiscard]] bool is_smooth(double from, double to);
  [[nodiscard]] Reading read_margin(const Call& call);
  FrequencyPoint sample(double frequency, bool with_slopes);
  [[nodiscard]] PiecewisePolynomial trace(const Call& call, const Band& band);

  const MeasureOptions& options_;
  const ProgressCallback& progress_;
  FrequencyResponse response_;
  std::optional<ResponseTangent> tangent_;
};

}  // namespace galvo
