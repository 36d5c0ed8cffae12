#pragma once

#include <optional>
#include <vector>

#include "dae/dae.hpp"
#include "model/network.hpp"

namespace galvo {

/// The periods of the sinusoids and the repeating waveforms in a model's parts and signals, and of
/// its sampled signals.
class SourcePeriods {
 public:
  explicit SourcePeriods(const Network& network);

  [[nodiscard]] bool empty() const { return periods_.empty(); }
  /// 0 if there is none.
  [[nodiscard]] double slowest() const { return empty() ? 0 : periods_.front().time; }
  /// The least time that holds a whole number of each. Empty if there is none that is short enough.
  [[nodiscard]] std::optional<double> common() const;
  /// The same. @throws InputError naming two parts, if there is none.
  [[nodiscard]] double require_common() const;

 private:
  struct Period {
    double time;
    std::string owner;
    Span where;
  };
  const Network& network_;
  std::vector<Period> periods_;  // the longest first
};

/// As `Dae::describe` and `Dae::about`, but for an entry of `Instant::y`; 0 is none.
[[nodiscard]] std::string describe_state(const Dae& dae, std::uint32_t state);
[[nodiscard]] Diagnostic about_state(const Dae& dae, std::uint32_t state, Severity severity,
                                     std::string message, std::string help = {});

/// The time from which every waveform of the DAE repeats, or is constant.
[[nodiscard]] double waveforms_start(const Dae& dae);

/// Makes each waveform from t = 0 what it is long after that time.
void skip_start(Dae& dae);

/// `period` is 0 for an oscillator, whose equations must not change with time at all.
/// @throws InputError naming what does not repeat, in a DAE whose start has been skipped.
void require_repeating(const Dae& dae, double period);

}  // namespace galvo
