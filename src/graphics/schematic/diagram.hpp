#pragma once

#include <map>
#include <vector>

#include "graphics/canvas/picture.hpp"
#include "model/network.hpp"

namespace galvo::drawing {

using picture::Picture;
using picture::Point;

/// A run, for an animation.
struct Motion {
  std::vector<double> times;
  std::map<NodeId, std::vector<double>> displacements;  ///< Of every mechanical node.
};

/// Where a part meets its wires.
struct Terminal {
  NodeId node = 0;
  Point at;
};

struct Schematic {
  Picture picture;
  std::vector<Terminal> terminals;
  std::vector<std::pair<Point, Point>> continuations;  ///< Where a wire goes on in the next row.
};

struct Look {
  bool open = false;               ///< Whether instances are opened, and repeats drawn in full.
  bool symbols = false;            ///< Whether values are shown as symbols, and not as numbers.
  const Motion* motion = nullptr;  ///< If it is set, what moves has tracks.
};

/// @throws InputError if the model has too many parts to draw.
void check_drawable(std::size_t parts);
inline void check_drawable(const Network& network) { check_drawable(network.parts.size()); }

/// @throws InputError as above.
[[nodiscard]] Schematic schematic(const Network& network, const Look& look = {});
[[nodiscard]] std::string schematic_dot(const Network& network);

/// The bodies and what joins them, as they start. Empty if there are none.
[[nodiscard]] Picture mechanism(const Network& network, const Look& look = {});

/// A needle that shows an angle in each frame.
[[nodiscard]] Picture dial(const std::string& name, const std::vector<double>& angles);

}  // namespace galvo::drawing
