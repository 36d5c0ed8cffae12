#pragma once

// What the analyses of a linearised model share.

#include <string>

#include "numerics/equilibrium.hpp"

namespace galvo {

/// The source of that name, or the only source if `name` is empty. @throws InputError
[[nodiscard]] PartId find_source(const Network& network, std::string_view name);

/// `unit` per SI unit of what the source imposes: "V/A".
[[nodiscard]] std::string per_input(const std::string& unit, const Network& network, PartId source);

/// The steady state, or just the start if the slopes are the same everywhere.
/// @throws InputError, SolverError
[[nodiscard]] Equilibrium linearisation_point(System& system, const ProgressCallback& progress,
                                              std::vector<Diagnostic>& diagnostics);

}  // namespace galvo
