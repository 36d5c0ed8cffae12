#pragma once

#include <filesystem>

#include "base/report.hpp"
#include "netlist/netlist.hpp"

namespace galvo {

/// Reads XML that is already in `sources`, with each `include` replaced by its content. Tags come
/// out in lower case, with `-` for `_`. Mistakes that leave the rest readable go to `report`.
/// @throws InputError if the text is not well formed, or is of a later version.
[[nodiscard]] Netlist read_xml(Excerpt text, Sources& sources, Report& report);

/// Adds a file that a netlist names to `sources`. The path is relative to the file that it is
/// written in. @throws Mistake
Excerpt add_named_file(Excerpt path, Sources& sources);

/// Where that file is.
[[nodiscard]] std::filesystem::path resolve_path(Excerpt path, const Sources& sources);

}  // namespace galvo
