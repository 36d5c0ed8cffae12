#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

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
  Harmonic,
  HarmonicPhase,
  Thd,
  Bandwidth,
  Cutoff,
  Steady,
  Share,
  Damping,
  Frequency,
  PhaseMargin,
  GainMargin,
  Crossover,
};

/// Whether it finds where a signal has a level.
[[nodiscard]] constexpr bool seeks_level(MeasureKind kind) {
  return kind >= MeasureKind::When && kind <= MeasureKind::Crossing;
}

[[nodiscard]] constexpr bool is_margin(MeasureKind kind) {
  return kind == MeasureKind::PhaseMargin || kind == MeasureKind::GainMargin ||
         kind == MeasureKind::Crossover;
}

enum class Analysis : std::uint8_t { Transient, Ac, Steady, Modes, Noise };

/// A number of a call that is itself a measure, or arithmetic on some.
struct MeasuredNumber {
  enum class Use : std::uint8_t { Argument, From, To };
  Use use = Use::Argument;
  Excerpt text;
  std::size_t formula = 0;  ///< Among those that the plan keeps for such numbers.
  double factor = 1;        ///< From the unit of that to the one that the call needs.
};

/// One use of a measure's function, such as `settling(out, 5%, 1ms:)`.
struct Call {
  Excerpt text;
  MeasureKind kind = MeasureKind::Max;
  Analysis analysis = Analysis::Transient;
  AcColumn view = AcColumn::Magnitude;
  std::size_t signal = 0;  ///< Among those of its analysis.
  std::optional<double> from;
  std::optional<double> to;
  std::optional<double> fundamental;     ///< Hz, if a call of harmonics gives it.
  Excerpt argument;                      ///< A place, a level, a band or a drop; may be empty.
  double number = 0;                     ///< Its value, or the usual one.
  long count = 1;                        ///< Which crossing; -1 is the last.
  std::string unit;                      ///< Of the result.
  bool difference = false;               ///< Whether that is a difference, if it is a temperature.
  bool referred = false;                 ///< Whether it is of noise that is referred to the input.
  Excerpt parts;                         ///< Whose noise it is of; empty for all.
  std::vector<MeasuredNumber> measured;  ///< `MeasurePlan::completed` puts in their values.
  /// It puts in their slopes too, by each of some `Neighbours`. Those of a constant are empty.
  std::vector<double> from_slopes;
  std::vector<double> to_slopes;
  std::vector<double> number_slopes;
  /// It reads only calls of earlier rounds, and earlier calls of its own analysis in this one.
  std::size_t round = 0;

  /// Whether its places are frequencies.
  [[nodiscard]] bool is_spectral() const {
    return analysis == Analysis::Ac || analysis == Analysis::Noise;
  }
};

/// A point of a signal that decides a measure.
struct Witness {
  double place = 0;
  double value = 0;
};

/// What a call gave.
struct Reading {
  double value = std::numeric_limits<double>::quiet_NaN();
  double scale = 0;                ///< What its error is measured against.
  std::string problem;             ///< Why it has no value, or else why that is in doubt.
  std::vector<Witness> witnesses;  ///< Of those kinds for which measure_slopes.cpp lists them.
  std::vector<double> slopes;      ///< By each of some `Neighbours`; empty if they are not known.

  [[nodiscard]] static Reading none(std::string why) { return {.problem = std::move(why)}; }
};

}  // namespace galvo
