#pragma once

#include <vector>

#include "galvo/formulation.hpp"
#include "symbolic/lagrangian.hpp"
#include "symbolic/symbol_table.hpp"

namespace galvo::symbolic {

/// The model's Lagrangian, with nothing eliminated yet. Its `outputs` are these probes, in SI, and
/// then the `formulas` with these ids. `input` is among its `sources` even if that reads signals.
/// @throws InputError
/// Unless it `keeps_names`, each named signal is written out, or else is a multiplier.
[[nodiscard]] Lagrangian formulate(SymbolTable& symbol_table, Formulation formulation,
                                   const std::vector<std::size_t>& probes = {},
                                   PartId input = absent, bool keeps_names = false,
                                   const std::vector<std::uint32_t>& formulas = {});

}  // namespace galvo::symbolic
