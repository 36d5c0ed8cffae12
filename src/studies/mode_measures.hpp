#pragma once

#include "analysis/tangent/neighbours.hpp"
#include "galvo/modes.hpp"
#include "studies/call.hpp"

namespace galvo {

/// A call of `damping` or `frequency`, on the modes of `network`. With `neighbours`, the reading
/// has its slopes wherever they are known.
[[nodiscard]] Reading read_modes(const Call& call, const ModeResult& found, const Network& network,
                                 const Neighbours* neighbours, const ProgressCallback& progress);

}  // namespace galvo
