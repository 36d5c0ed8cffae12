// A lossy part with heat="NODE" is two parts: itself, and a heat source called PART.heat that
// drives that node with loss(PART). So no later stage needs to know of heat ports.
#pragma once

#include <optional>

#include "model/network.hpp"
#include "netlist/netlist.hpp"

namespace galvo {

/// A copy with those sources, or nothing if no part has a heat port.
[[nodiscard]] std::optional<Netlist> with_heat_sources(const Netlist& netlist);

/// Whether a source is one of those.
[[nodiscard]] bool is_heat_port(const Network& network, PartId source);

/// The thermal node that a part's loss flows into, if there is one.
[[nodiscard]] std::optional<NodeId> heated_node(const Network& network, PartId part);

}  // namespace galvo
