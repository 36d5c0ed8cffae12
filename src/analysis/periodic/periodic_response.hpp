// The small-signal response of a model in a periodic state, such as a converter.
//
// A small input exp(s t) makes each probe exp(s t) times something periodic. The response is the
// mean of that, which is what a network analyser shows. It needs the variational equations over one
// period, for the input from rest and for each state, and the sum of those that comes back
// multiplied by exp(s T).
#pragma once

#include "analysis/periodic/periodic_state.hpp"
#include "solver/linear/small_signal.hpp"

namespace galvo {

class PeriodicResponse {
 public:
  /// @throws InputError, SolverError as `periodic` does.
  PeriodicResponse(const Network& network, PartId source, PeriodicOptions options,
                   std::vector<Diagnostic>& diagnostics);

  /// Of the probes, in SI. Empty at a pole.
  [[nodiscard]] std::optional<SmallSignal::Response> at(double frequency, bool with_slopes);

  [[nodiscard]] double period() const { return state_.orbit().period; }
  [[nodiscard]] bool is_unstable() const { return state_.orbit().is_unstable(); }
  /// Floquet's exponents, in Hz: the poles that are below half the frequency of the period.
  [[nodiscard]] std::vector<std::complex<double>> poles() const;

 private:
  PeriodicOptions options_;
  PeriodicState state_;
  std::size_t probes_;
};

}  // namespace galvo
