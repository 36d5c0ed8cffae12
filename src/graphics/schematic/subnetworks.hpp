#pragma once

// A network cut into the pieces that a schematic shows side by side.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "graphics/schematic/diagram.hpp"

namespace galvo::drawing {

/// What is drawn as one symbol: mostly a port, between two nodes.
struct Lead {
  enum class Of : std::uint8_t { Part, Instance, Ellipsis };
  struct Pin {
    std::string name;
    NodeId node = 0;
  };

  PartId part = 0;  ///< The first, if it stands for several.
  std::uint32_t port = 0;
  NodeId a = 0;
  NodeId b = 0;
  Of of = Of::Part;
  const ComponentType* type = nullptr;  ///< One with no properties, unless it is of a part.
  Domain domain{};
  std::string name;
  std::vector<std::string> label;
  std::optional<std::size_t> coupling = {};
  std::vector<Pin> pins = {};  ///< In place of `a` and `b`, for a box that has more than two.
  bool earthed = false;        ///< Whether an instance between two nodes is also joined to ground.
};

/// Leads that pass power to each other with no wire: the ports of one part, the sides of an
/// instance in several domains, or coils on one core.
struct Coupling {
  std::vector<std::size_t> leads;
  std::string name;
  std::vector<std::string> label;
  /// Only coils have these: what to say if they do not stand together.
  std::vector<std::string> captions = {};

  [[nodiscard]] bool is_one_part() const { return captions.empty(); }
};

/// What hangs together without the help of ground.
struct Subnetwork {
  std::vector<std::size_t> leads;  ///< The one that drives it is first.
  std::vector<PartId> amplifiers;
  bool circuit = true;
  /// The leads that should face the subnetwork before, and the one after, across a coupling.
  std::vector<std::size_t> entry = {};
  std::vector<std::size_t> exit = {};
};

struct Subnetworks {
  std::vector<Lead> leads;
  std::vector<Coupling> couplings;
  std::vector<Subnetwork> subnetworks;  ///< In the order that power reaches them.
  std::vector<std::string> captions;    ///< On the parts that have no symbol.
};

/// All but the parts that are drawn `elsewhere`. @throws InputError if too many are left.
[[nodiscard]] Subnetworks cut_into_stages(const Network& network, const Look& look,
                                          const std::set<PartId>& elsewhere);

/// The nodes in an order that keeps joined ones close, with `first` at the front.
[[nodiscard]] std::vector<NodeId> line_up(NodeId first,
                                          const std::vector<std::pair<NodeId, NodeId>>& joins);

}  // namespace galvo::drawing
