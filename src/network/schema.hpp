#pragma once

#include "base/report.hpp"
#include "netlist/netlist.hpp"

namespace galvo {

/// Reports unknown tags and attributes, missing ones, and elements in the wrong place.
void check_schema(const Netlist& netlist, Report& report);

/// For messages: "capacitor 'C1'", or "<transient>" for an element with no name.
[[nodiscard]] std::string describe(const Netlist& netlist, Netlist::Id element);

}  // namespace galvo
