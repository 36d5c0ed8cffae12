#pragma once

// From a file's text to a network that has been checked.

#include "model/context.hpp"

namespace galvo {

/// Reads a netlist, a bond graph or a SPICE deck that is in `sources`, as it is written.
/// @throws InputError if nothing more can be learnt from it.
[[nodiscard]] Netlist read_netlist(Excerpt text, Sources& sources, Report& report);

/// Fills `network`, whose `sources` hold the netlist's text and are those of `report`.
/// @throws InputError with every mistake that was found.
void flatten_netlist(const Netlist& written, LoadOptions options, Network& network, Report& report,
                     const Revision* revision = nullptr, const SpinAngles* spin_angles = nullptr);

/// The last step, for which the netlist need not be kept. @throws InputError as above.
void complete_network(Network& network, Report& report);

/// Fills `network` from the text that `model` was read from. @throws InputError as above.
void reload(const Network& model, const LoadOptions& options, Network& network,
            const SpinAngles* spin_angles = nullptr);

/// The same model read again, with its `formulas` though it is too large to print.
/// @throws InputError if it is too large to convert.
[[nodiscard]] std::unique_ptr<Network> with_formulas(const Network& model);

}  // namespace galvo
