// Places for the parts that have none.

#include <algorithm>
#include <limits>

#include "graphics/sketch/board.hpp"

namespace galvo::sketching {
namespace {

/// A symbol with its pins is longer on the grid than in galvo's own layout.
constexpr double layout_stretch = 1.3;

/// That of its symbol, or else of all that shows it.
picture::Box box_in_layout(const Picture& layout, const std::string& part) {
  picture::Box symbol;
  picture::Box all;
  for (const picture::Shape& shape : layout.shapes) {
    if (shape.meaning.part != part) continue;
    all.include(shape.bounds());
    const bool is_symbol = shape.meaning.purpose == picture::Purpose::Symbol;
    if (is_symbol && !std::holds_alternative<picture::Text>(shape.form))
      symbol.include(shape.bounds());
  }
  return symbol.empty() ? all : symbol;
}

/// How far the pins are from where their nodes meet parts in the layout, in pixels.
double misfit(const PlacedPart& part, const Place& place, const drawing::Schematic& layout,
              const Network& model) {
  constexpr double handicap = 4;  // so that of equal fits, the plainest wins
  double sum = handicap * ((place.turns > 0 ? 1 : 0) + (place.flipped ? 1.5 : 0));
  for (const Pin& pin : part.pins(place)) {
    const std::string& name = part.nodes[pin.terminal];
    const auto node = name == "0" ? ground : model.node_names.find(name).value_or(absent);
    double nearest = std::numeric_limits<double>::infinity();
    for (const drawing::Terminal& terminal : layout.terminals) {
      if (terminal.node == node)
        nearest = std::min(nearest, (layout_stretch * terminal.at - in_pixels(pin.at)).length());
    }
    if (std::isfinite(nearest)) sum += nearest;
  }
  return sum;
}

/// The layout may show only one port of a part that has two, so either may be at the centre.
std::vector<Place> ways_to_stand(const PlacedPart& part, Cell centre) {
  const bool has_sides = part.stamp.pins.size() > 2;
  std::vector<Place> ways;
  for (const int shift :
       has_sides&& part.stamp.half.x > 1 ? std::vector{0, 2, -2} : std::vector{0}) {
    for (int turns = 0; turns < 4; turns += has_sides ? 2 : 1) {
      for (const bool flipped : {false, true})
        ways.push_back({centre + Cell{shift, 0}, turns, flipped});
    }
  }
  return ways;
}

/// Past the first pin that is on one of its nodes, or else below all the rest.
Place wish_of(const PlacedPart& part, const Board& board) {
  int bottom = 0;
  for (const PlacedPart& other : board.parts) {
    if (!other.place) continue;
    bottom = std::max(bottom, other.place->at.y + 6);
    for (const Pin& pin : other.pins(*other.place)) {
      const std::string& node = other.nodes[pin.terminal];
      if (node != "0" && std::ranges::count(part.nodes, node) > 0) return {pin.at + Cell{4, 0}};
    }
  }
  return {{0, bottom}};
}

/// The search goes outward in rings, and along each from the right.
Place nearest_free(const PlacedPart& part, const Place& wish, const std::set<Cell>& taken) {
  for (int ring = 0;; ++ring) {
    for (int x = ring; x >= -ring; --x) {
      for (const int side : {1, -1}) {
        const Place tried{wish.at + Cell{x, side * (ring - std::abs(x))}, wish.turns, wish.flipped};
        if (std::ranges::none_of(part.cells(tried),
                                 [&](Cell cell) { return taken.contains(cell); }))
          return tried;
      }
    }
  }
}

}  // namespace

Places places_in_layout(const Board& board, const Network& model) {
  const drawing::Schematic layout = drawing::schematic(model);
  Places places;
  for (const PlacedPart& part : board.parts) {
    const picture::Box box = box_in_layout(layout.picture, part.name);
    if (box.empty()) continue;
    const Point centre = layout_stretch / square * box.centre();
    const Cell cell{static_cast<int>(std::lround(centre.x)),
                    static_cast<int>(std::lround(centre.y))};
    places[part.name] = std::ranges::min(ways_to_stand(part, cell), {}, [&](const Place& place) {
      return misfit(part, place, layout, model);
    });
  }
  return places;
}

void place_the_rest(Board& board, const Places& hints) {
  std::set<Cell> taken;
  const auto settle = [&](PlacedPart& part, const Place& place) {
    part.place = place;
    for (const Cell cell : part.cells(place)) taken.insert(cell);
  };
  for (PlacedPart& part : board.parts) {
    if (part.place) settle(part, *part.place);
  }
  for (PlacedPart& part : board.parts) {
    if (const auto hint = hints.find(part.name); !part.place && hint != hints.end())
      settle(part, nearest_free(part, hint->second, taken));
  }
  for (PlacedPart& part : board.parts) {
    if (!part.place) settle(part, nearest_free(part, wish_of(part, board), taken));
  }
}

}  // namespace galvo::sketching
