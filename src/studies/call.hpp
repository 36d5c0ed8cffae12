#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "base/sources.hpp"
#include "galvo/ac.hpp"

namespace galvo {

enum class MeasureKind : std::uint8_t {
  Max,
  Min,
  Swing,
  ArgMax,
  ArgMin,
  Final,
  Mean,
  Rms,
  At,
  When,
  Rising,
  Falling,
  Crossing,
  Area,
  Slope,
  Overshoot,
  Rise,
  Settling,
  Period,
  Bandwidth,
  Cutoff,
  Steady,
  Share,
  Damping,
  Frequency,
};

/// Whether it finds where a signal has a level.
[[nodiscard]] constexpr bool seeks_level(MeasureKind kind) {
  return kind >= MeasureKind::When && kind <= MeasureKind::Crossing;
}

enum class Analysis : std::uint8_t { Transient, Ac, Steady, Modes, Noise };

/// One use of a measure's function, such as `settling(out, 5%, 1ms:)`.
struct Call {
  Excerpt text;
  MeasureKind kind = MeasureKind::Max;
  Analysis analysis = Analysis::Transient;
  AcColumn view = AcColumn::Magnitude;
  std::size_t signal = 0;  ///< Among those of its analysis.
  std::optional<double> from;
  std::optional<double> to;
  Excerpt argument;         ///< A place, a level, a band or a drop; may be empty.
  double number = 0;        ///< Its value, or the usual one.
  long count = 1;           ///< Which crossing; -1 is the last.
  std::string unit;         ///< Of the result.
  bool difference = false;  ///< Whether that is a difference, if it is a temperature.
  bool referred = false;    ///< Whether it is of noise that is referred to the input.
  Excerpt parts;            ///< Whose noise it is of; empty for all.

  /// Whether its places are frequencies.
  [[nodiscard]] bool is_spectral() const {
    return analysis == Analysis::Ac || analysis == Analysis::Noise;
  }
};

/// What a call gave.
struct Reading {
  double value = std::numeric_limits<double>::quiet_NaN();
  double scale = 0;     ///< What its error is measured against.
  std::string problem;  ///< Why it has no value, or else why that is in doubt.

  [[nodiscard]] static Reading none(std::string why) { return {.problem = std::move(why)}; }
};

}  // namespace galvo
