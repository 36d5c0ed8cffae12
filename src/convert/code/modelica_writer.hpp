#pragma once

#include <optional>

#include "convert/code/sorting.hpp"

namespace galvo::conversion::code {

struct ModelicaStyle {
  std::string name;
  std::optional<double> stop;
  bool standard_library = false;
};

/// The Modelica file. Each of the `states` is given its initial value, and `notes` gains one for
/// each law that is not quite ideal. @throws InputError naming what Modelica cannot follow.
[[nodiscard]] std::string write_modelica(FlatModel& flat, const SortedEquations& sorted,
                                         const std::vector<std::uint32_t>& states,
                                         const ModelicaStyle& style,
                                         std::vector<Diagnostic>& notes);

}  // namespace galvo::conversion::code
