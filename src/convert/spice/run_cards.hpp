#pragma once

// The commands of a deck.

#include <span>
#include <string>

#include "convert/spice/operating_point.hpp"

namespace galvo::conversion {

/// `.ac` at the network's frequencies, with a print of these nodes.
[[nodiscard]] std::string ac_cards(const Network& network, std::span<const std::string> printed);

/// `.options` and `.tran`, with a print of these nodes. A deck that is only `approximate` takes
/// more steps.
[[nodiscard]] std::string transient_cards(const Network& network, Laws& laws,
                                          std::span<const PortLaw> ports, bool approximate,
                                          std::span<const std::string> printed, bool from_bias);

}  // namespace galvo::conversion
