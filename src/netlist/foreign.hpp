#pragma once

#include "base/sources.hpp"

namespace galvo {

/// @throws ParseError that says what the file is, and how to get a netlist from it, if it is a
/// schematic, a symbol, saved waveforms or an encrypted library.
void refuse_foreign(Excerpt text);

}  // namespace galvo
