#pragma once

// A picture is read back from its shapes, as a person would read it.

#include "graphics/schematic/diagram.hpp"

namespace galvo::test {

/// Labels that touch anything, and wires or symbols that pass through a symbol.
[[nodiscard]] std::vector<std::string> clashes(const picture::Picture& picture);

/// Wires join where one ends on another. Those of a circuit's node must join, and no others.
[[nodiscard]] std::vector<std::string> miswirings(const Network& network,
                                                  const drawing::Schematic& drawn);

/// Round all that shows a part, but for its lettering.
[[nodiscard]] picture::Box box_of(const picture::Picture& picture, const std::string& part);

/// All the lettering, or that of one part.
[[nodiscard]] std::vector<std::string> words_of(const picture::Picture& picture,
                                                const std::string& part = {});

}  // namespace galvo::test
