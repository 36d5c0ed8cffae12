#pragma once

// A transistor as a Q, J or M card with its model.

#include <set>

#include "convert/spice/formulas.hpp"

namespace galvo::conversion {

/// The inner nodes of transistors, which a deck cannot name.
[[nodiscard]] std::set<NodeId> hidden_nodes(const Network& network);

class TransistorCards {
 public:
  /// SPICE hides a transistor's inner nodes and ports. So each inner node gets the name of its
  /// terminal in `nodes`, and the ports are said to carry the terminals' currents by the shortest
  /// way.
  /// @throws InputError if a temperature varies.
  TransistorCards(const Network& network, Laws& laws, SpiceFormulas& formulas,
                  std::vector<std::string>& nodes);

  /// Once all formulas are written. It takes over the ammeters of the terminals.
  void write(Sheet& sheet, Sheet::Cards& parts, Sheet::Cards& models,
             std::vector<Diagnostic>& diagnostics);

 private:
  void define_currents(PartId part);

  const Network& network_;
  Laws& laws_;
  SpiceFormulas& formulas_;
  const std::vector<std::string>& nodes_;
  std::vector<PartId> transistors_;
};

}  // namespace galvo::conversion
