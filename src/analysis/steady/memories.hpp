// The analyses that cannot treat a sampled signal or a delay refuse it by name.
#pragma once

#include <string_view>

#include "dae/dae.hpp"
#include "model/network.hpp"

namespace galvo {

/// For entry `k` of `Network::named`.
[[nodiscard]] InputError sampled_here(const Network& network, std::uint32_t k);

/// @throws InputError if a sampled signal is read, since a steady state would leave out its ticks.
void require_continuous(const Dae& dae);

/// @throws InputError if there is a delay, a line, or a `laplace` that is not rational. `result` is
/// what the model then lacks, such as "finite list of poles".
void require_lumped(const Dae& dae, std::string_view result);

}  // namespace galvo
