#pragma once

#include "base/report.hpp"
#include "galvo/model.hpp"
#include "netlist/netlist.hpp"
#include "network/network.hpp"

namespace galvo {

/// Fills `network`, whose `sources` already hold the netlist's text.
/// @throws InputError with every mistake in the netlist and the options.
void flatten(const Netlist& netlist, const LoadOptions& options, Network& network, Report& report);

}  // namespace galvo
