// Whether a DAE reduces to an ODE, and what its outputs follow at once. Both are found in exact
// arithmetic, with a generic slope for each law.
#pragma once

#include <optional>

#include "fmu/ode_form.hpp"

namespace galvo::fmu {

/// Empty if it has constraints, limits or memories, if its index is above 2, or if it needs the
/// rate of an input. `inputs` are modes of `Dae::settable`.
[[nodiscard]] std::optional<OdeForm> find_ode_form(const Dae& dae,
                                                   std::span<const std::uint32_t> inputs);

/// For each probe, whether it may change at once with the input that has this mode.
[[nodiscard]] std::vector<bool> feedthrough(const Dae& dae, const OdeForm& form, std::size_t probes,
                                            std::uint32_t input);

}  // namespace galvo::fmu
