#pragma once

#include <vector>

#include "galvo/formulation.hpp"
#include "symbolic/glossary.hpp"
#include "symbolic/lagrangian.hpp"

namespace galvo::symbolic {

/// The model's Lagrangian, with nothing eliminated yet. Its `outputs` are these probes, in SI.
/// `input` is among its `sources` even if that reads signals.
/// @throws InputError
[[nodiscard]] Lagrangian formulate(Glossary& glossary, Formulation formulation,
                                   const std::vector<std::size_t>& probes = {},
                                   PartId input = absent);

}  // namespace galvo::symbolic
