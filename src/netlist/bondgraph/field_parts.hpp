#pragma once

// A field as parts of a netlist. These functions throw `ParseError`.

#include "netlist/bondgraph/fields.hpp"
#include "netlist/bondgraph/lowered_netlist.hpp"
#include "netlist/bondgraph/restated_signals.hpp"

namespace galvo::bonds {

/// Which law a field has, and its text.
[[nodiscard]] std::pair<FieldLaw, Excerpt> field_law(const PlacedGraph& placed, std::size_t k);

/// The displacement or momentum that a port of a C or I field holds, in the netlist's signals.
[[nodiscard]] std::string field_content(const PlacedGraph& placed, std::size_t k, std::size_t port);

/// A C or an I field is one energy, in a coordinate for each port.
void add_store_field(const PlacedGraph& placed, std::size_t k, LoweredNetlist& out);

/// An R field is a loss at each port, whose law reads the others.
void add_loss_field(const PlacedGraph& placed, std::size_t k, SignalRestater& signals,
                    LoweredNetlist& out);

}  // namespace galvo::bonds
