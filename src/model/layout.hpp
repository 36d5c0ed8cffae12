#pragma once

#include <map>
#include <set>

#include "model/context.hpp"
#include "model/skeleton.hpp"

namespace galvo {

/// What the first walk learns that the network does not keep.
struct Layout {
  std::vector<const ComponentType*> types;  ///< Of each part.
  std::vector<bool> placed;                 ///< For each use of a component's tag: is it a part?
  NameTable port_names;                     ///< "S1.in", for each port of each instance...
  std::vector<NodeId> port_nodes;           ///< ...and the node that it is joined to.
  std::set<std::string, std::less<>> lost;  ///< Names in elements that could not be read.

  std::map<PartId, std::array<Domain, 2>> named_domains;  ///< Of the couplings that give them.

  std::set<NodeId> coordinates;
  std::set<NodeId>
      undecided;  ///< Coordinates that may be lengths or angles, for all that is joined to them.

  Skeleton skeleton;

  /// Appends a part that stands for a piece of `joint`, and is named after it.
  /// @throws ParseError if the name is taken.
  PartId add_piece(Network& network, PartId joint, std::string_view suffix,
                   const ComponentType& type, NodeId node = ground);

  /// The domain of one of a part's ports.
  [[nodiscard]] Domain domain(const Network& network, PartId part, std::size_t port) const;
};

/// The first walk: names the parts and nodes, joins them, and finds each node's domain.
[[nodiscard]] Layout lay_out(Context& context);

}  // namespace galvo
