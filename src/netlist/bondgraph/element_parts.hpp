#pragma once

#include "netlist/bondgraph/lowered_netlist.hpp"
#include "netlist/bondgraph/restated_signals.hpp"

namespace galvo::bonds {

/// Writes the part that stands for an element, a TF or a GY, other than a field. `for_study` is as
/// for `lower`. @throws ParseError
void add_element_part(const PlacedGraph& placed, std::size_t k, bool for_study,
                      SignalRestater& signals, LoweredNetlist& out);

}  // namespace galvo::bonds
