// What an export learns from galvo's own runs of the model.
#pragma once

#include <span>

#include "convert/code/flat_model.hpp"

namespace galvo::conversion::code {

/// What `--set` calls a parameter: "R.value".
[[nodiscard]] std::string setting_name(const FlatModel& flat, const FlatParameter& parameter);

/// Runs the model with these `readings` for its probes. Column k + 1 is reading k.
/// @throws InputError, SolverError
[[nodiscard]] TransientResult read_run(const FlatModel& flat, const std::vector<Expr>& readings,
                                       const TransientOptions& options,
                                       std::span<const double> times = {});

/// Gives each variable its size in a run to `stop`, and its initial value. Its `start` becomes that
/// number if the formula gives another, as it does where initial values conflict. Gives
/// the warnings of that run, if galvo is not sure of it.
[[nodiscard]] std::vector<Diagnostic> gauge_variables(FlatModel& flat, double stop,
                                                      const ProgressCallback& progress);

/// Fixes each parameter that would not take effect. A parameter stays free only if changing it in
/// the flat model gives the equations, the margins and the start of these `states` that changing it
/// in the netlist gives.
void fix_ineffective_parameters(FlatModel& flat, const FlatOptions& options,
                                const std::vector<std::uint32_t>& states, double stop);

/// The numbers of the parameters that these expressions depend on, each after those that define it.
[[nodiscard]] std::vector<std::uint32_t> parameters_in(const FlatModel& flat,
                                                       const std::vector<Expr>& expressions);

}  // namespace galvo::conversion::code
