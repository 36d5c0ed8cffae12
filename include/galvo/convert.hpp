#pragma once

#include <optional>
#include <string>
#include <vector>

#include "galvo/code.hpp"
#include "galvo/diagnostic.hpp"
#include "galvo/model.hpp"
#include "galvo/progress.hpp"

namespace galvo {

enum class Target {
  Electrical,  ///< Every part becomes an electrical one, and a thermal network its RC circuit.
  Mechanical,  ///< Every part that is not thermal becomes a mechanical one.
  Fluid,       ///< Every part that is not thermal becomes a fluid one.
  Dual,        ///< Across and through variables change places, within each domain.
  BondGraph,
  Netlist,     ///< The same model, as one XML netlist.
  Spice,       ///< A deck, in which probe P is node `p_P`.
  Subcircuit,  ///< A SPICE `.subckt`.
  C,           ///< One C99 file that takes fixed steps.
  Modelica,    ///< One file of components and connections.
  Fmu,         ///< It is no text, so `export_fmu` makes it, and `convert` does not.
};

enum class Analogy {
  Impedance,  ///< Force, pressure and mmf are voltage, and a mass is an inductor.
  Mobility,   ///< They are current, and a mass is a capacitor.
};

struct ConvertOptions {
  Target to = Target::Electrical;
  Analogy analogy = Analogy::Impedance;
  /// Whether electrical parts become rotating ones, and not sliding ones.
  bool rotational = false;
  /// Whether to absorb the couplings, for the equivalent network that the first source sees.
  bool reflect = false;
  std::optional<double> impedance_scale;  ///< Multiplies the impedances of what is converted.
  std::optional<double> frequency_scale;  ///< Multiplies every frequency, and divides every time.
  /// Values that parts of the result must have, such as "0.5 kg". The first sets the impedance
  /// scale, or else the frequency scale if that one is given; two set both.
  std::vector<Assignment> fix;
  /// The sources that a `.subckt` has pins in place of. By default, the independent electrical
  /// ones.
  std::vector<std::string> pins;
  ProgressCallback progress;  ///< Of the runs that check the result.
  CodeOptions code;
};

struct Conversion {
  std::string text;    ///< A file whose parts and probes keep their names.
  std::string report;  ///< For people: the correspondences, the causality, and the check.
  /// How far the probes of the result were from the original's, as a fraction of their peaks.
  std::optional<double> deviation;
  /// False if that is unconfirmed or large; `diagnostics` says why. Modelica is not run, so it has
  /// no `deviation` even if it is sure.
  bool sure = true;
  std::vector<Diagnostic> diagnostics;
  std::optional<double> step;  ///< s; of C code. Its `deviation` is what that step costs.
};

/// Converts a model, and checks the result against it.
/// @throws InputError naming a part that has no counterpart, or if the options conflict.
/// @throws SolverError if the result does not behave as the original does.
[[nodiscard]] Conversion convert(const Model& model, const ConvertOptions& options);

}  // namespace galvo
