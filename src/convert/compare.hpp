#pragma once

#include <optional>
#include <string>

#include "convert/sketch.hpp"

namespace galvo::conversion {

struct Comparison {
  std::optional<double> deviation;  ///< Not set if the original could not be solved.
  std::string report;
  std::vector<Diagnostic> diagnostics;
};

/// Holds the probes of `result`, which was written from `sketch`, to those of the sketch's
/// original: over a run, and also over frequency if it is linear. What has no value gets a trial
/// one.
/// @throws SolverError if they differ.
[[nodiscard]] Comparison compare(const Sketch& sketch, const Network& result);

}  // namespace galvo::conversion
