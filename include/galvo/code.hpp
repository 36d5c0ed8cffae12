#pragma once

#include <optional>
#include <string>
#include <vector>

namespace galvo {

/// What `convert` takes for `Target::C` and `Target::Modelica`.
struct CodeOptions {
  /// Of the Modelica model, and the prefix of the names in C. By default, that of the model's file.
  std::string name;
  /// The sources whose values come from outside.
  std::vector<std::string> inputs;
  /// s; the fixed step of the C code. If it is not set, galvo finds one that costs about 1e-4.
  std::optional<double> step;
  /// s; the length of the run that the code is made for. If it is not set, the netlist's.
  std::optional<double> stop;
  /// Whether Modelica is written with the Standard Library's parts, where that has them.
  bool standard_library = false;
};

}  // namespace galvo
