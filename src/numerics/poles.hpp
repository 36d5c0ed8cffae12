#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "numerics/system.hpp"

namespace galvo {

/// The most stores for which poles are sought.
constexpr std::size_t most_poles = 200;

/// The poles from 1e-10 to 1e17 rad/s of the system as it was last linearised, or nothing if it
/// has too many stores.
[[nodiscard]] std::optional<std::vector<std::complex<double>>> find_poles(const System& system);

}  // namespace galvo
