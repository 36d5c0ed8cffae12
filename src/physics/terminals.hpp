// From the nodes that a netlist gives a part to the nodes of its ports.
//
// Each port names its two ends. In a type that has `terminals`, an end is one of those, one of its
// `side_terminals`, "0" for ground, or else an inner node that belongs to the part alone. Ports may
// share an end, as a transistor's share its emitter.
//
// A port that a part does not need has both ends on its first node. If its second end is an inner
// node, as behind a series resistance, that is then the first node for all the other ports too.
#pragma once

#include <string>

#include "physics/component.hpp"

namespace galvo {

struct PortEnd {
  enum class Is : std::uint8_t { Listed, Side, Inner, Ground };
  Is is = Is::Ground;
  std::string_view name;
  std::size_t place = 0;  ///< Of a listed one, in `nodes`.
  friend bool operator==(const PortEnd&, const PortEnd&) = default;
};

/// The names of the nodes that `nodes` lists.
[[nodiscard]] std::vector<std::string_view> terminals_of(const ComponentType& type);

/// Two for each port, of a type that has `terminals`. `is_needed` is asked of each port that has
/// `needs`; if it is empty, all are there.
[[nodiscard]] std::vector<PortEnd> port_ends(
    const ComponentType& type, const std::function<bool(std::size_t)>& is_needed = {});

}  // namespace galvo
