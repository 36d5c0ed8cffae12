#pragma once

#include "graphics/schematic/subnetworks.hpp"
#include "graphics/schematic/tracer.hpp"

namespace galvo::drawing {

/// Draws the symbol of a lead. `along` is the unit vector from its first node to its second.
void add_symbol(Picture& picture, const Network& network, const Lead& lead, Point centre,
                Point along, bool mirrored = false);

/// The same for a port of any part of this type, whatever its values.
void add_plain_symbol(Picture& picture, const ComponentType& type, Domain domain, Point centre,
                      Point along, bool mirrored);

/// It hangs below a point.
void add_earth(Picture& picture, Point at);
/// A piece of the fixed frame, which is hatched on the side that the unit vector `inward` points
/// to.
void add_frame(Picture& picture, Point middle, double width, Point inward);

}  // namespace galvo::drawing
