#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/network.hpp"
#include "netlist/bondgraph/bond_lowering.hpp"

namespace galvo {

/// A bond graph is solved as a network. This says what the graph calls that network's parts, nodes
/// and variables.
class GraphNames {
 public:
  /// A variable of the network, as the graph has it.
  struct Own {
    std::string formula;      ///< "displacement(K, 2)"
    std::string_view letter;  ///< "e", "f", "p" or "q"
    std::string subscript;    ///< "K,2"
    std::string meaning;      ///< "the displacement of port 2 of C 'K'"
    std::string_view unit;
    bool reversed = false;  ///< Whether it is minus the graph's, as the rest then say too.
  };

  explicit GraphNames(bonds::Seating seats);

  /// The element that a part is, or is a piece of. Null for one that only joins junctions.
  [[nodiscard]] const bonds::Vertex* element(std::string_view part) const;
  /// "I 'coil'", or "port 2 of C 'K'".
  [[nodiscard]] std::string describe(std::string_view part) const;
  /// "1-junction 'shaft'", if its velocity or voltage is that of one junction or element.
  [[nodiscard]] std::string describe_node(std::string_view node) const;

  /// Nothing for a part that only joins junctions. A store's content includes its start.
  [[nodiscard]] std::optional<Own> of_port(std::string_view part, std::size_t port,
                                           Variable variable) const;
  /// A node's across variable, or its integral from t = 0. Nothing within a loop of junctions.
  [[nodiscard]] std::optional<Own> of_node(std::string_view node, bool integrated) const;

  const bonds::Seating seating;

 private:
  struct Term {
    std::size_t vertex;
    std::size_t bond;
    int sign;
  };

  [[nodiscard]] const bonds::Seat* seat_of(std::string_view part, std::size_t port) const;
  [[nodiscard]] std::string owner(const Term& term) const;
  [[nodiscard]] Own named(const Term& term, bool effort, bool integrated, bool from_zero) const;
  [[nodiscard]] Term shared(const bonds::Seat& seat, int sign) const;
  [[nodiscard]] std::vector<Term> path_to_ground(std::string_view node) const;

  /// The places of the seats, by their parts, by the coordinates of fields, and by those fields.
  std::multimap<std::string_view, std::size_t> seats_;
};

/// For messages: "node 'a'", or what a bond graph has in its place.
[[nodiscard]] std::string describe_node(const Network& network, NodeId node);

}  // namespace galvo
