#pragma once

#include "network/context.hpp"

namespace galvo {

/// Reads the file of every `table` into a curve. A table's name holds in the whole netlist.
void load_tables(Context& context);

}  // namespace galvo
