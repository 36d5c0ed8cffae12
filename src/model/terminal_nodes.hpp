#pragma once

// The nodes of a part that has `terminals`. See physics/terminals.hpp.

#include <vector>

#include "model/network.hpp"

namespace galvo {

/// The node of each terminal, in order. `absent` for one that no port of this part needs.
[[nodiscard]] std::vector<NodeId> terminal_nodes(const Network& network, PartId part);

/// Each inner node that the part has, and the node of the terminal that it lies behind.
[[nodiscard]] std::vector<std::pair<NodeId, NodeId>> inner_nodes(const Network& network,
                                                                 PartId part);

}  // namespace galvo
