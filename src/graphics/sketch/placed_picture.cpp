// The picture of a netlist whose parts have places.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "graphics/schematic/labels.hpp"
#include "graphics/schematic/signal_chain.hpp"
#include "graphics/schematic/symbols.hpp"
#include "graphics/sketch/board.hpp"

namespace galvo::sketching {
namespace {

using namespace picture;

/// Words stay upright.
void add_turned(Picture& picture, Picture own, const Place& place, const Meaning& meaning) {
  const auto turn = [&](Point& point) { point = oriented(point, place); };
  for (Shape& shape : own.shapes) {
    if (auto* path = std::get_if<Path>(&shape.form)) std::ranges::for_each(path->points, turn);
    if (auto* ring = std::get_if<Circle>(&shape.form)) turn(ring->centre);
    if (auto* words = std::get_if<Text>(&shape.form)) turn(words->at);
    Standard standard = shape.meaning.standard;
    turn(standard.from);
    turn(standard.to);
    shape.meaning = meaning;
    shape.meaning.standard = standard;
  }
  picture.append(std::move(own), in_pixels(place.at));
}

void add_ground(Picture& picture, const Pin& pin) {
  const Cell way = ground_way(pin);
  if (pin.mechanical)
    return drawing::add_frame(picture, in_pixels(pin.at), 28, in_pixels(way).direction());
  if (way.y > 0) return drawing::add_earth(picture, in_pixels(pin.at));
  Picture earth;
  drawing::add_earth(earth, {});
  for (Shape& shape : earth.shapes) shape.meaning = {};
  add_turned(picture, std::move(earth), {pin.at, 2}, {});
}

class Painter {
 public:
  Painter(const Network& model, const drawing::Look& look) : model_(model), look_(look) {}

  Picture paint(const Board& board, const std::vector<TopElement>& elements) {
    for (std::size_t k = 0; k < board.parts.size(); ++k) {
      const PlacedPart& part = board.parts[k];
      const Place place = part.place.value_or(Place{});
      add_turned(picture_, part.stamp.picture, place, {Purpose::Symbol, k, {}, part.name});
      const auto written = std::ranges::find(elements, part.name, [](const TopElement& each) {
        return each.attributes.contains("nodes") || each.attributes.contains("inductors")
                   ? each["name"]
                   : "";
      });
      add_label(part, place, written == elements.end() ? TopElement{} : *written);
      add_pins(part, place);
    }
    add_wires(route_wires(board));
    add_the_rest(board.left_out);
    return std::move(picture_);
  }

 private:
  [[nodiscard]] Text styled(Text words) const {
    return look_.symbols ? lettered(std::move(words)) : words;
  }

  /// It names the nodes that have no pin, such as that of its heat.
  void add_label(const PlacedPart& part, const Place& place, const TopElement& written) {
    const auto id = part.is_instance ? std::nullopt : model_.part_names.find(part.name);
    auto lines = id ? drawing::label_of(model_, *id, look_.symbols)
                    : std::vector{shortened(part.name), shortened(written["of"])};
    if (id && !written["heat"].empty()) lines.push_back("heat: " + shortened(written["heat"]));
    if (id && !written["inductors"].empty()) lines.push_back(shortened(written["inductors"]));
    if (part.stamp.pins.size() == 3 && part.nodes.size() > 3 && part.nodes[3] != "0" &&
        part.nodes[3] != part.nodes[2])
      lines.push_back("and node " + shortened(part.nodes[3]));
    const bool above = part.is_labelled_above(place);
    const int side = part.label_side(place);
    const Anchor beside = side > 0 ? Anchor::Start : Anchor::End;
    const Point half = in_pixels(part.half(place));
    const double height = 15 * (static_cast<double>(lines.size()) - 1);
    Point at = in_pixels(place.at) +
               (above ? Point{0, -half.y - 14 - height} : Point{side * (half.x + 8), -height / 2});
    // It leans away from a wire that goes up on one side.
    for (const Pin& pin : part.pins(place)) {
      if (above && pin.way.y < 0) at.x -= (pin.at.x - place.at.x) * square / 2.0;
    }
    picture_.meaning = {.part = part.name};
    for (std::size_t k = 0; k < lines.size(); ++k, at.y += 15) {
      picture_.text(styled({at, lines[k], above ? Anchor::Middle : beside, k == 0 ? 13.0 : 12.0,
                            k == 0 ? colours::ink : colours::grey}));
    }
    picture_.meaning = {};
  }

  void add_pins(const PlacedPart& part, const Place& place) {
    for (const Pin& pin : part.pins(place)) {
      const std::string& node = part.nodes[pin.terminal];
      ++branches_[pin.at];
      if (node == "0") add_ground(picture_, pin);
      if (node != "0") named_at_.try_emplace(node, pin.at);
    }
  }

  /// A dot marks where three ways meet. A pin that no wire could reach bears its node's name.
  void add_wires(const std::vector<Wire>& wires) {
    picture_.meaning = {Purpose::Wire};
    for (const Wire& wire : wires) {
      std::vector<Point> points;
      std::ranges::transform(wire.corners, std::back_inserter(points), in_pixels);
      if (points.size() < 2) continue;
      picture_.line(std::move(points));
      if (wire.corners.front() == wire.corners.back()) continue;
      ++branches_[wire.corners.front()];
      ++branches_.try_emplace(wire.corners.back(), 2).first->second;
    }
    for (const auto& [cell, count] : branches_) {
      picture_.meaning = {.standard = {"circ", in_pixels(cell), in_pixels(cell)}};
      if (count >= 3) picture_.circle(in_pixels(cell), 3, {.colour = {}, .fill = colours::ink});
    }
    picture_.meaning = {};
    for (const auto& [node, cell] : named_at_) name_node(node, cell);
    for (const Wire& wire : wires) {
      if (wire.corners.size() < 2) name_node(wire.node, wire.corners[0]);
    }
  }

  void name_node(const std::string& node, Cell cell) {
    picture_.text_near(
        styled({in_pixels(cell), shortened(node, 20), Anchor::Start, 11, colours::blue}), 6);
  }

  void add_the_rest(const std::vector<std::string>& left_out) {
    Picture bodies = drawing::mechanism(model_, look_);
    const Box before = picture_.bounds();
    const Box own = bodies.bounds();
    picture_.append(std::move(bodies),
                    {before.right + 2 * square - own.left, before.top - own.top});
    drawing::add_signals(picture_, model_, look_);
    if (left_out.empty()) return;
    picture_.text(
        {{before.left, picture_.bounds().bottom + 23},
         shortened(fmt::format("With no wires drawn: {}", fmt::join(left_out, ", ")), 120),
         Anchor::Start,
         12,
         colours::grey});
  }

  const Network& model_;
  const drawing::Look& look_;
  Picture picture_;
  std::map<Cell, int> branches_;  // how many ways leave each pin, and each end of a wire
  std::map<std::string, Cell> named_at_;
};

}  // namespace

std::optional<Picture> placed_schematic(const Network& model, const drawing::Look& look) {
  if (model.graph || look.open || model.parts.size() > limits::outlined_parts) return std::nullopt;
  Sources copy;
  const auto elements = top_elements(model.sources.copy_main(copy).text);
  if (!has_places(elements, model.sources.main_name())) return std::nullopt;
  Board board = read_board(elements, &model);
  place_the_rest(board, {});
  return Painter(model, look).paint(board, elements);
}

}  // namespace galvo::sketching
