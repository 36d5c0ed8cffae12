#pragma once

#include "netlist/bondgraph/placed_graph.hpp"

namespace galvo::bonds {

/// Puts a bond graph's efforts, flows, momenta and displacements in the signals of its netlist.
/// Its functions throw `ParseError`.
class SignalRestater {
 public:
  explicit SignalRestater(const PlacedGraph& placed);

  /// A formula in the netlist's signals, and with a law's variable renamed.
  [[nodiscard]] std::string restated(Excerpt text, std::string_view from = {},
                                     const std::string& to = {});
  /// One call, such as that of "flow" with "motor, 2".
  [[nodiscard]] std::string signal(std::string_view word, std::string_view argument, Span where);
  /// The attribute and the formula with which a part has a law in this variable of its bond.
  [[nodiscard]] std::pair<std::string_view, std::string> law(std::string_view tag, Domain domain,
                                                             std::string_view letter, Excerpt text);
  /// An option's displacement of an element or a junction, as that of a node.
  [[nodiscard]] Assignment displaced_node(const Assignment& about);

 private:
  using Site = Realisation::Site;

  [[nodiscard]] std::size_t vertex_named(std::string_view name, Span where) const;
  [[nodiscard]] bool fills(std::size_t vertex, std::size_t variable) const;
  std::optional<Relations::Sum> in_elements(std::size_t wanted);
  std::optional<std::string> from_contents(std::size_t variable, Variable integral);
  std::string at_site(std::size_t vertex, std::size_t bond, Variable variable);
  std::string sum_of(const Relations::Sum& sum, Variable variable);
  [[nodiscard]] std::string moved_by(const Relations::Sum& sum) const;

  const PlacedGraph& placed_;
  const BondGraph& graph_;
  std::map<std::string_view, std::size_t> places_;  // of the vertices, by name
  std::optional<Relations> relations_;
  std::map<std::size_t, std::size_t> owners_;  // of the inputs of those
};

}  // namespace galvo::bonds
