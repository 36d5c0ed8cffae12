#pragma once

#include <string>
#include <vector>

#include "graphics/canvas/picture.hpp"
#include "model/network.hpp"

namespace galvo::drawing {

/// A part's name, and its value or what stands for that. In `symbols`, a value is shown only if it
/// is written in parameters.
[[nodiscard]] std::vector<std::string> label_of(const Network& network, PartId part,
                                                bool symbols = false);

/// A short name for what a formula reads.
[[nodiscard]] std::string signal_text(const Network& network, Signal signal);

/// Whether the part is a source that reads a signal.
[[nodiscard]] bool is_controlled(const Network& network, PartId part);

/// How a source changes with time.
struct Waveform {
  std::vector<picture::Point> sketch;  ///< In a unit square. Empty if it is constant or controlled.
  double period = 0;                   ///< 0 unless it repeats exactly.
  double low = 0;
  double high = 0;
};
[[nodiscard]] Waveform waveform_of(const Network& network, PartId source);

}  // namespace galvo::drawing
