#pragma once

// What the public functions of the same names do, on a network.

#include "galvo/noise.hpp"
#include "model/network.hpp"

namespace galvo::analysis {

[[nodiscard]] NoiseResult noise(const Network& network, const NoiseOptions& options);
[[nodiscard]] NoiseBudget noise_budget(const Network& network, const NoiseBudgetOptions& options);

}  // namespace galvo::analysis
