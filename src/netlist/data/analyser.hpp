#pragma once

#include <optional>

#include "netlist/data/data_file.hpp"

namespace galvo {

/// Finds the impedance curve in an analyser's export, which may also hold its settings, other
/// tables and other columns. It begins at the first line whose titles place a frequency and two
/// parts of an impedance, with a row of as many numbers soon after.
/// With `whole`, all its columns of numbers are kept. Nothing if there is no such line.
[[nodiscard]] std::optional<TableBlock> find_impedance_table(Excerpt text, bool whole,
                                                             Report& report);

}  // namespace galvo
