#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/network.hpp"

namespace galvo {

/// Finds how the named signals, whose expressions are `values`, depend on each other. Clears
/// `written_out` for those that read themselves, and sets each `depth`. In the order that it gives,
/// a signal follows each that it reads and that is written out.
/// @throws ParseError if one depends on itself at one instant, or on too long a chain.
[[nodiscard]] std::vector<std::uint32_t> order_signals(Network& network,
                                                       std::span<const Expr> values);

}  // namespace galvo
