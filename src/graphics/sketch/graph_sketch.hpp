#pragma once

#include "graphics/schematic/bond_diagram.hpp"
#include "graphics/sketch/board.hpp"

namespace galvo::sketching {

/// Of the bond graph that is the first of these sources, and has these elements.
[[nodiscard]] Sketch sketch_graph(const Sources& sources, const std::vector<TopElement>& elements,
                                  const Places& hints);

/// Puts the vertices where the first of these sources says, if it gives places and the diagram
/// shows only its top level. @throws InputError if a place cannot be read.
void honour_places(drawing::BondDiagram& diagram, const Sources& sources);

}  // namespace galvo::sketching
