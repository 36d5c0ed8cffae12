#pragma once

#include <array>

#include "graphics/schematic/subnetworks.hpp"

namespace galvo::drawing {

/// It has three pins. A bulk or a substrate that is elsewhere than usual is named in its label.
[[nodiscard]] Lead transistor_lead(const Network& network, PartId part,
                                   const std::vector<NodeId>& shown_as);

/// Draws its symbol between `left` and `right`, and the lines from there to its pins, each of which
/// is on one of those two edges.
void add_transistor(Picture& picture, Glyph glyph, double left, double right,
                    const std::array<Point, 3>& pins);

}  // namespace galvo::drawing
