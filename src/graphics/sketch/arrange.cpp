// Places for the parts that have none.

#include <algorithm>
#include <array>
#include <limits>

#include "graphics/schematic/tracer.hpp"
#include "graphics/sketch/board.hpp"

namespace galvo::sketching {
namespace {

/// A symbol with its pins is longer on the grid than in galvo's own layout, and a box is wider. So
/// the layout is stretched by the least of these that leaves it least crowded.
constexpr std::array layout_stretches = {1.3, 1.6, 1.9};

/// That of the line between its two ends if it has just one, or of its symbol, or else of all that
/// shows it.
picture::Box box_in_layout(const Picture& layout, const std::string& part) {
  picture::Box symbol;
  picture::Box all;
  std::set<Point> ends;
  for (const picture::Shape& shape : layout.shapes) {
    if (shape.meaning.part != part) continue;
    all.include(shape.bounds());
    if (const picture::Standard& own = shape.meaning.standard; !own.style.empty())
      ends.insert({own.from, own.to});
    const bool is_symbol = shape.meaning.purpose == picture::Purpose::Symbol;
    if (is_symbol && !std::holds_alternative<picture::Text>(shape.form))
      symbol.include(shape.bounds());
  }
  if (ends.size() == 2) {
    symbol = {};
    for (const Point end : ends) symbol.include(end);
  }
  return symbol.empty() ? all : symbol;
}

/// How far the pins are from where their nodes meet parts in the layout, in pixels.
double misfit(const PlacedPart& part, const Place& place, const drawing::Schematic& layout,
              double stretch, const Network& model) {
  constexpr double handicap = 4;  // so that of equal fits, the plainest wins
  double sum = place.flipped ? handicap : 0;
  for (const Pin& pin : part.pins(place)) {
    const std::string& name = part.nodes[pin.terminal];
    const auto node = name == "0" ? ground : model.node_names.find(name).value_or(absent);
    double nearest = std::numeric_limits<double>::infinity();
    for (const drawing::Terminal& terminal : layout.terminals) {
      if (terminal.node == node)
        nearest = std::min(nearest, (stretch * terminal.at - in_pixels(pin.at)).length());
    }
    if (std::isfinite(nearest)) sum += nearest;
  }
  return sum;
}

/// A part with more than two pins stays the right way up. The layout may show only one port of a
/// part that has two, so either may be at the centre. The slanting arm of a bridge stands upright.
std::vector<Place> ways_to_stand(const PlacedPart& part, Cell centre, bool slants) {
  const bool has_sides = part.stamp.pins.size() > 2 || part.is_instance;
  std::vector<Place> ways;
  for (const int shift :
       has_sides&& part.stamp.half.x > 1 ? std::vector{0, 2, -2} : std::vector{0}) {
    for (int turns = 0; turns < (has_sides ? 1 : 4); ++turns) {
      const Place place{centre + Cell{shift, 0}, turns};
      if (slants && !has_sides && part.is_labelled_above(place)) continue;
      ways.insert(ways.end(), {place, {place.at, turns, true}});
    }
  }
  return ways.empty() ? std::vector{Place{centre}} : ways;
}

/// A mass slides the way that most of the parts on its node lie.
void align_with_neighbours(const PlacedPart& mass, const Board& board, Places& places) {
  int uprightness = 0;
  for (const PlacedPart& other : board.parts) {
    if (&other == &mass || !places.contains(other.name)) continue;
    for (const Pin& pin : other.pins(places.at(other.name))) {
      if (other.nodes[pin.terminal] == mass.nodes[0]) uprightness += pin.way.x == 0 ? 1 : -1;
    }
  }
  places.at(mass.name) = {places.at(mass.name).at, uprightness > 0 ? 3 : 0};
}

/// The layout leaves room for wide masses and their labels, which would here be long bare wires.
void close_gaps(const Board& board, Places& places) {
  constexpr int label_squares = 4;
  std::map<int, int> spans;  // from the left of each part to its right
  for (const PlacedPart& part : board.parts) {
    if (!places.contains(part.name)) continue;
    const Place& place = places.at(part.name);
    const int reach = part.half(place).x + 1;
    int& right = spans.try_emplace(place.at.x - reach, place.at.x).first->second;
    right =
        std::max(right, place.at.x + reach + (part.is_labelled_above(place) ? 0 : label_squares));
  }
  constexpr int widest_gap = 2;
  std::map<int, int> shifts;  // of all that is to the right of each gap
  int shift = 0;
  int edge = spans.empty() ? 0 : spans.begin()->first;
  for (const auto& [left, right] : spans) {
    shifts[left] = shift += std::max(0, left - edge - widest_gap);
    edge = std::max(edge, right);
  }
  for (auto& [_, place] : places) place.at.x -= std::prev(shifts.upper_bound(place.at.x))->second;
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

/// The many wires of an instance need room to leave it.
std::vector<Cell> room_for(const PlacedPart& part, const Place& place) {
  std::vector<Cell> cells = part.cells(place);
  for (const Pin& pin : part.is_instance ? part.pins(place) : std::vector<Pin>())
    cells.insert(cells.end(), {pin.at + pin.way, pin.at + pin.way + pin.way});
  return cells;
}

/// The search goes outward in rings, and along each from the right.
Place nearest_free(const PlacedPart& part, const Place& wish, const std::set<Cell>& taken) {
  for (int ring = 0;; ++ring) {
    for (int x = ring; x >= -ring; --x) {
      for (const int side : {1, -1}) {
        const Place tried{wish.at + Cell{x, side * (ring - std::abs(x))}, wish.turns, wish.flipped};
        if (std::ranges::none_of(room_for(part, tried),
                                 [&](Cell cell) { return taken.contains(cell); }))
          return tried;
      }
    }
  }
}

/// How many cells two parts would share, with labels of two lines.
std::size_t crowding(const Board& board, const Places& places) {
  std::set<Cell> taken;
  std::size_t shared = 0;
  for (const PlacedPart& part : board.parts) {
    if (!places.contains(part.name)) continue;
    const Place& place = places.at(part.name);
    const std::vector<Cell> room = room_for(part, place);
    std::set<Cell> own(room.begin(), room.end());
    for (const Cell cell : part.label_cells(place))
      own.insert({cell, cell + Cell{0, part.is_labelled_above(place) ? -1 : 0}});
    taken.merge(own);
    shared += own.size();
  }
  return shared;
}

/// From each of its pins to the nearest that another part has on that node, in squares.
int wire_needed(const PlacedPart& part, const Place& place, const Board& board,
                const Places& places) {
  int sum = 0;
  for (const Pin& pin : part.pins(place)) {
    const std::string& node = part.nodes[pin.terminal];
    std::set<int> lengths;
    for (const PlacedPart& other : board.parts) {
      if (&other == &part || node == "0" || !places.contains(other.name)) continue;
      for (const Pin& end : other.pins(places.at(other.name))) {
        if (other.nodes[end.terminal] == node)
          lengths.insert(std::abs(end.at.x - pin.at.x) + std::abs(end.at.y - pin.at.y));
      }
    }
    if (!lengths.empty()) sum += *lengths.begin();
  }
  return sum;
}

/// The layout puts the pins of a box where it likes, so it cannot say which way a box should face.
void face_neighbours(const PlacedPart& box, const Board& board, Places& places) {
  Place& place = places.at(box.name);
  const Place other{place.at, place.turns, !place.flipped};
  if (wire_needed(box, other, board, places) < wire_needed(box, place, board, places))
    place = other;
}

Places stretched_places(const Board& board, const drawing::Schematic& layout, double stretch,
                        const Network& model) {
  Places places;
  for (const PlacedPart& part : board.parts) {
    const picture::Box box = box_in_layout(layout.picture, part.name);
    if (box.empty()) continue;
    const bool slants =
        std::abs(box.width() - box.height()) < 1 && box.width() < 2 * drawing::symbol_reach - 1;
    const Point centre = stretch / square * box.centre();
    const Cell cell{static_cast<int>(std::lround(centre.x)),
                    static_cast<int>(std::lround(centre.y))};
    places[part.name] = std::ranges::min(
        ways_to_stand(part, cell, slants), {},
        [&](const Place& place) { return misfit(part, place, layout, stretch, model); });
  }
  for (const PlacedPart& part : board.parts) {
    const auto& pins = part.stamp.pins;
    if (pins.size() == 2 && pins[0].terminal == pins[1].terminal && places.contains(part.name))
      align_with_neighbours(part, board, places);
    if (part.is_instance && places.contains(part.name)) face_neighbours(part, board, places);
  }
  close_gaps(board, places);
  return places;
}

}  // namespace

Places places_in_layout(const Board& board, const Network& model) {
  const drawing::Schematic layout = drawing::schematic(model);
  Places best;
  std::size_t least = std::numeric_limits<std::size_t>::max();
  for (const double stretch : layout_stretches) {
    Places places = stretched_places(board, layout, stretch, model);
    if (const std::size_t shared = crowding(board, places); shared < least) {
      best = std::move(places);
      least = shared;
    }
    if (least == 0) break;
  }
  return best;
}

void place_the_rest(Board& board, const Places& hints) {
  std::set<Cell> taken;
  const auto settle = [&](PlacedPart& part, const Place& place) {
    part.place = place;
    for (const Cell cell : room_for(part, place)) taken.insert(cell);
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
