#pragma once

// A drawing whose parts stand where the user has put them, on a grid.

#include <set>

#include "galvo/sketch.hpp"
#include "graphics/schematic/diagram.hpp"
#include "netlist/xml/top_elements.hpp"

namespace galvo::sketching {

using picture::Picture;
using picture::Point;
using Places = std::map<std::string, Place>;

/// A symbol round the origin, as it is before it is turned.
struct Stamp {
  Picture picture;
  Cell half{1, 1};
  std::vector<Pin> pins;

  [[nodiscard]] PartSymbol published() const { return {write_svg(picture, ""), half, pins}; }
};

/// Nothing for a piece of a mechanism.
[[nodiscard]] std::optional<Stamp> stamp_of(const ComponentType& type);
/// The box of an instance.
[[nodiscard]] Stamp stamp_of(const std::vector<std::string>& ports);

struct PlacedPart {
  std::string name;
  Stamp stamp;
  std::vector<std::string> nodes;  ///< One for each terminal. Ground is "0".
  std::optional<Place> place;
  bool is_instance = false;

  /// With their places and ways on the board.
  [[nodiscard]] std::vector<Pin> pins(const Place& where) const;
  /// How far its body reaches, once it is turned.
  [[nodiscard]] Cell half(const Place& where) const;
  /// Those of its body, its pins and its symbols of ground, and the label of an instance.
  [[nodiscard]] std::vector<Cell> cells(const Place& where) const;
  /// Whether its label is above it, and not beside it.
  [[nodiscard]] bool is_labelled_above(const Place& where) const;
  /// Of a label beside it: 1 for the right, or -1 for the left if only the right has a wire.
  [[nodiscard]] int label_side(const Place& where) const;
  /// Three in a row, next to its body, which a short label fills.
  [[nodiscard]] std::vector<Cell> label_cells(const Place& where) const;
};

struct Board {
  std::vector<PlacedPart> parts;
  std::vector<std::string> left_out;
};

[[nodiscard]] inline Point in_pixels(Cell cell) {
  return {1.0 * square * cell.x, 1.0 * square * cell.y};
}

/// A point of a symbol, flipped and turned about its centre.
template <class Vector>
[[nodiscard]] Vector oriented(Vector own, const Place& place) {
  if (place.flipped) own.x = -own.x;
  for (int k = 0; k < place.turns; ++k) own = {-own.y, own.x};
  return own;
}

/// The way that the symbol of node 0 leaves a pin. An earth never lies on its side.
[[nodiscard]] inline Cell ground_way(const Pin& pin) {
  return pin.mechanical || pin.way.x == 0 ? pin.way : Cell{0, 1};
}

/// Nothing if the element has no place, or one that cannot be read.
[[nodiscard]] std::optional<Place> place_of(const TopElement& element);
/// Whether any has a place. @throws InputError, which names `file`, if one cannot be read.
[[nodiscard]] bool has_places(const std::vector<TopElement>& elements, const std::string& file);

/// The parts of a netlist, of which `model` may be null. @throws InputError if there are too many.
[[nodiscard]] Board read_board(const std::vector<TopElement>& elements, const Network* model);

/// Where galvo's own layout has each part.
[[nodiscard]] Places places_in_layout(const Board& board, const Network& model);
/// Gives each part that has no place the free one that is nearest to its hint, or to its nodes.
void place_the_rest(Board& board, const Places& hints);

/// Every part must have a place.
[[nodiscard]] std::vector<Wire> route_wires(const Board& board);

/// The schematic of a netlist, if that gives its parts places. @throws InputError
[[nodiscard]] std::optional<Picture> placed_schematic(const Network& model,
                                                      const drawing::Look& look);

}  // namespace galvo::sketching
