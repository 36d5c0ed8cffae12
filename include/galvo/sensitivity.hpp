#pragma once

#include <string>
#include <vector>

#include "galvo/measure.hpp"

namespace galvo {

struct SensitivityOptions {
  MeasureOptions measuring;  ///< With no measures, they are the steady values of the probes.
  /// Each is what `LoadOptions::set` would name, or a part's tag, or a pattern such as "C*". With
  /// none, they are all the netlist's parameters and the constant values of all its parts.
  std::vector<std::string> of;
};

/// How one measure depends on one value.
struct Influence {
  Column name;            ///< Of the value, with its SI unit.
  double value = 0;       ///< In that unit.
  double derivative = 0;  ///< In the measure's unit, per that unit. NaN if there is none.
  double relative = 0;    ///< In % of the measure per % of the value. NaN if the measure is zero.
};

struct MeasureSensitivity {
  Column measure;
  double value = 0;
  std::vector<Influence> influences;  ///< The one that matters most, per % of itself, comes first.
  /// Whether they are extrapolated differences, since no linearised equations give them.
  bool differenced = false;
};

struct SensitivityResult {
  std::vector<MeasureSensitivity> measures;
  bool sure = true;  ///< False if one has no value, or may be wrong; `diagnostics` says why.
  std::vector<Diagnostic> diagnostics;
};

/// The derivative of each measure by each value.
/// @throws InputError if an option is wrong. @throws SolverError if no measure has a value.
[[nodiscard]] SensitivityResult sensitivity(const Model& model, const SensitivityOptions& options);

}  // namespace galvo
