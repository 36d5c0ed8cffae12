#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "analysis/linear/dense_response.hpp"
#include "analysis/linear/phase.hpp"
#include "analysis/linear/phasors.hpp"
#include "analysis/steady/point_description.hpp"
#include "galvo/ac.hpp"
#include "solver/linear/small_signal.hpp"
#include "solver/steady/equilibrium.hpp"

namespace galvo {

class PeriodicResponse;

/// A network's probes, or the impedance that a source sees, as functions of frequency. A model that
/// a waveform changes, as a clock does a switch, is taken about its periodic state.
class FrequencyResponse {
 public:
  /// Only the input, `impedance` and `progress` of the options count.
  /// @throws InputError, SolverError as `ac` does.
  FrequencyResponse(const Network& network, const AcOptions& options,
                    std::vector<Diagnostic>& diagnostics);

  [[nodiscard]] bool has_delay() const {
    return !drives_.empty() && !drives_.front().dae.delays.empty();
  }

  /// Whether some small motion about the point of linearisation grows.
  [[nodiscard]] bool is_unstable() const;
  [[nodiscard]] OperatingPoint point() const;
  /// That of the periodic state, if the response is about one.
  [[nodiscard]] std::optional<double> period() const;

  /// The poles other than zero, in Hz and from the smallest, with those of each ratio. Null if the
  /// model is too large for them to be found quickly.
  [[nodiscard]] const std::vector<std::complex<double>>* poles();
  /// The poles, in Hz, whose resonances are narrow enough to hide between samples. For a large
  /// model, only those of a band are sure to be among them.
  [[nodiscard]] const std::vector<std::complex<double>>& resonances(double from, double to);

  /// Prepares for many samples of a band, in Hz. True if all the resonances in it are known.
  bool focus(double from, double to);

  /// Empty at a pole. The slopes are zero unless they are asked for.
  [[nodiscard]] std::optional<FrequencyPoint> at(double frequency, bool with_slopes);

  /// The model as one source drives it.
  struct Drive {
    Drive(const Network& network, PartId source, std::complex<double> size,
          const AcOptions& options, std::vector<Diagnostic>& diagnostics);

    std::complex<double> amplitude;
    Dae dae;
    System system;
    Equilibrium point;
    SmallSignal model;
  };
  /// Empty if the response is about a periodic state.
  [[nodiscard]] std::deque<Drive>& drives() { return drives_; }
  [[nodiscard]] const Phasors& phasors() const { return phasors_; }

 private:
  struct PeriodicDrive {
    std::complex<double> amplitude;
    std::shared_ptr<PeriodicResponse> model;
  };

  [[nodiscard]] bool is_silent(std::size_t probe);
  [[nodiscard]] bool add_drives(FrequencyPoint& point, bool with_slopes);
  void keep_resonances(std::vector<std::complex<double>> poles);

  Phasors phasors_;
  std::deque<Drive> drives_;
  std::vector<PeriodicDrive> periodic_drives_;
  std::optional<DenseResponse> dense_;  // of a lone drive, once there is a focus
  std::map<std::size_t, bool> silent_;  // by probe
  bool sought_poles_ = false;
  std::optional<std::vector<std::complex<double>>> poles_;
  std::optional<std::pair<double, double>> searched_;  // the band of `resonances_`
  std::vector<std::complex<double>> resonances_;
};

/// The sources that drive the model together, with their own amplitudes. None if one is chosen.
[[nodiscard]] std::vector<PartId> own_drives(const Network& network, const AcOptions& options);
[[nodiscard]] std::complex<double> ac_amplitude(const Network& network, PartId source);

/// The source that one of the two options names. @throws InputError
[[nodiscard]] PartId driven_source(const Network& network, const std::string& input,
                                   const std::optional<std::string>& impedance);

/// The name and the unit of each response. @throws InputError if the input is no source.
[[nodiscard]] std::vector<Column> response_columns(const Network& network,
                                                   const AcOptions& options);

/// The column of `ac` that gives this part of a response.
[[nodiscard]] Column column_of(AcColumn part, const Column& response);

/// That part of response k, whose phase in radians is known.
[[nodiscard]] double part_of(AcColumn part, const FrequencyPoint& point, std::size_t k,
                             double phase);

/// The phase of `value` that is nearest to `guess`.
[[nodiscard]] double phase_near(std::complex<double> value, double guess);

[[nodiscard]] SolverError at_a_pole(double frequency);

}  // namespace galvo
