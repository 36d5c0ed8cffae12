#pragma once

#include "symbolic/lagrangian.hpp"

namespace galvo::symbolic {

/// Solves each constraint that has a formula for one of its coordinates, and drops that coordinate
/// and the multiplier. Kirchhoff's laws go this way, and so do the constraints of sources, gears
/// and transformers, whose multipliers are among the coordinates.
///
/// If `keep_sources`, a source's own constraint stays, and is written in the other parts'
/// coordinates.
void eliminate(Lagrangian& model, bool keep_sources = false);

/// Whether the coordinate or multiplier `z` is in no energy, so that it can only enforce something.
[[nodiscard]] bool only_enforces(const Lagrangian& model, Sym z);

}  // namespace galvo::symbolic
