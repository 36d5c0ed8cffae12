#pragma once

#include <vector>

#include "support/random_network.hpp"

namespace galvo::test {

/// A solution that shares nothing with galvo's: Kirchhoff's laws and each part's law as one dense
/// system, in 150-digit arithmetic, carried from row to row by its matrix exponential.
struct Reference {
  bool singular = false;
  /// How far the waveforms may turn, in radians, in the fastest motion that lasts through the run.
  double ringing = 0;
  std::vector<std::vector<double>> columns;  ///< One a probe.
};

[[nodiscard]] Reference solve_exactly(const RandomNetwork& network, std::size_t points);

}  // namespace galvo::test
