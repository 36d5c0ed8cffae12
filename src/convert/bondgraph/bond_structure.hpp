#pragma once

#include "convert/generalised_network.hpp"
#include "netlist/bondgraph/junctions.hpp"

namespace galvo::conversion {

/// The junctions that stand for a generalised network's nodes. Its first vertices are the
/// generalised network's elements.
struct BondStructure {
  /// A port's bond. Its effort and flow are these multiples of the port's own.
  struct Lead {
    std::size_t bond = 0;
    int effort = 1;
    int flow = 1;
  };

  bonds::BondGraph graph;
  std::vector<Domain> domains;           ///< Of each vertex that is a junction.
  std::vector<std::vector<Lead>> leads;  ///< By element and port.
  /// Where the displacement of each mechanical 1-junction starts, by vertex.
  std::map<std::size_t, Sym> origins;
};

/// Karnopp's construction, after parts in series and in parallel have each been given one junction.
/// A mechanical effort is a force. The graph is then simplified, which may take elements out.
/// A coupling's ports are exchanged where that spares an inverse, and a junction whose flow is the
/// velocity of a coordinate has its name. @throws InputError naming a part that has no counterpart.
[[nodiscard]] BondStructure bond_structure(GeneralisedNetwork& generalised);

/// Of a transformer or a gyrator. TF: e1 = modulus e2. GY: e1 = modulus f2.
[[nodiscard]] Sym modulus_of(const Element& coupling);

}  // namespace galvo::conversion
