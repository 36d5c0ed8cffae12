#pragma once

#include <array>

#include "graphics/schematic/subnetworks.hpp"

namespace galvo::drawing {

/// It has three pins. A bulk or a substrate that is elsewhere than usual is named in its label.
[[nodiscard]] Lead transistor_lead(const Network& network, PartId part,
                                   const std::vector<NodeId>& shown_as);

/// From the middle of a transistor's channel: to its two ends, and across to the end of its
/// control.
constexpr double channel_reach = 22;
constexpr double control_reach = 38;

/// An upright one. `down` is 1 if its collector or drain is on top, and `side` is 1 if its control
/// is on the right. Otherwise they are -1.
void add_transistor(Picture& picture, Glyph glyph, Point centre, double down, double side);

}  // namespace galvo::drawing
