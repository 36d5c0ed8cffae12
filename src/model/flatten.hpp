#pragma once

#include "base/report.hpp"
#include "galvo/model.hpp"
#include "model/context.hpp"
#include "netlist/netlist.hpp"

namespace galvo {

/// Fills `network`, whose `sources` already hold the netlist's text. With a `revision` it keeps no
/// formulas. @throws InputError with every mistake in the netlist and the options.
void flatten(const Netlist& written, const LoadOptions& options, Network& network, Report& report,
             const Revision* revision = nullptr, int generic_set = 0,
             const SpinAngles* spin_angles = nullptr);

}  // namespace galvo
