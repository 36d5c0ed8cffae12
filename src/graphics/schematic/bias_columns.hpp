#pragma once

// A circuit of transistors is drawn as its steady currents flow: down columns, from the upper rail
// to the lower. Each transistor stands in one, with what leads from it to the rails.

#include "graphics/schematic/blocks.hpp"

namespace galvo::drawing {

/// The nodes of a transistor, as it stands: the collector of an npn is on top, and the emitter of a
/// pnp.
struct Channel {
  NodeId top = 0;
  NodeId control = 0;
  NodeId bottom = 0;
};
[[nodiscard]] Channel channel_of(const Lead& transistor);

struct BiasColumns {
  /// `blocks` are the circuit's other parts. Those that stand in a column are taken out.
  BiasColumns(const Sheet& sheet, const Subnetwork& subnetwork, std::vector<Block>& blocks);

  std::set<NodeId> upper;  ///< The rails.
  std::set<NodeId> lower;
  /// Each is a chain of blocks that run downward. That of a transistor runs along its channel.
  std::vector<std::vector<Block>> columns;

  [[nodiscard]] bool is_rail(NodeId node) const {
    return node == ground || upper.contains(node) || lower.contains(node);
  }
};

/// The constant sources that hold the rails against ground: the highest, and then the lowest, if
/// they are on those sides of it. One that only a base or a gate meets is an input.
[[nodiscard]] std::vector<Block> supplies_of(const Sheet& sheet, const Subnetwork& subnetwork);

}  // namespace galvo::drawing
