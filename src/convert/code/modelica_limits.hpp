#pragma once

#include "convert/code/modelica_formulas.hpp"
#include "convert/code/sorting.hpp"

namespace galvo::conversion::code {

/// Writes each `LimitLaw` into the scope of its part, and the impacts into that of the whole model.
/// Gives the states that an impact changes. A note is added for a law that is not quite ideal.
/// @throws InputError naming a part whose law Modelica cannot follow where it stands.
[[nodiscard]] std::set<std::uint32_t> write_limits(FlatModel& flat, const SortedEquations& sorted,
                                                   Scopes& scopes, ModelicaFormulas& formulas,
                                                   std::vector<Diagnostic>& notes);

}  // namespace galvo::conversion::code
