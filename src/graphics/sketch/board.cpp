#include "graphics/sketch/board.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/text.hpp"
#include "netlist/library.hpp"
#include "physics/terminals.hpp"

namespace galvo::sketching {
namespace {

constexpr int farthest_square = 10'000;

std::vector<std::string> words_in(const std::string& list) {
  const auto words = split_list(list);
  return {words.begin(), words.end()};
}

std::vector<std::string> nodes_written(const TopElement& element, bool ignores_case) {
  auto nodes = words_in(ignores_case ? to_lower(element["nodes"]) : element["nodes"]);
  for (std::string& node : nodes) {
    if (equal_ignoring_case(node, "gnd") || equal_ignoring_case(node, "ground")) node = "0";
  }
  return nodes;
}

/// From its subcircuit, in the file or in the library. Otherwise they are only numbered.
std::vector<std::string> ports_of(const TopElement& instance, std::vector<TopElement> elements) {
  for (const EmbeddedFile& file : library_files()) {
    if (file.name == instance["of"])
      std::ranges::move(top_elements(file.text), std::back_inserter(elements));
  }
  for (const TopElement& each : elements) {
    if (each.tag == "subcircuit" && each["name"] == instance["of"]) return words_in(each["ports"]);
  }
  std::vector<std::string> numbers(split_list(instance["nodes"]).size());
  for (std::size_t k = 0; k < numbers.size(); ++k) numbers[k] = std::to_string(k + 1);
  return numbers;
}

/// A pin that the text gives no node is on one with no name, which has no wire.
void complete_nodes(PlacedPart& part, const ComponentType* type) {
  auto& nodes = part.nodes;
  if (type != nullptr && !nodes.empty() && nodes.size() + 1 == terminals_of(*type).size()) {
    const std::string last = type->ties_last_terminal ? nodes.back() : "0";
    nodes.insert(type->wiring == Wiring::Driving ? nodes.begin() : nodes.end(), last);
  }
  for (const Pin& pin : part.stamp.pins) nodes.resize(std::max(nodes.size(), pin.terminal + 1));
}

}  // namespace

std::vector<Pin> PlacedPart::pins(const Place& where) const {
  std::vector<Pin> placed = stamp.pins;
  for (Pin& pin : placed) {
    pin.at = where.at + oriented(pin.at, where);
    pin.way = oriented(pin.way, where);
  }
  return placed;
}

Cell PlacedPart::half(const Place& where) const {
  return where.turns % 2 == 0 ? stamp.half : Cell{stamp.half.y, stamp.half.x};
}

std::vector<Cell> PlacedPart::cells(const Place& where) const {
  std::vector<Cell> all;
  const Cell reach = half(where);
  for (int x = -reach.x; x <= reach.x; ++x) {
    for (int y = -reach.y; y <= reach.y; ++y) all.push_back(where.at + Cell{x, y});
  }
  // Boxes stand close in galvo's own layout, which has their labels inside.
  for (int k = 0; is_instance && k < 10; ++k)
    all.push_back(where.at + Cell{k % 5 - 2, -reach.y - 1 - k / 5});
  for (const Pin& pin : pins(where)) {
    all.push_back(pin.at);
    if (nodes[pin.terminal] == "0") all.push_back(pin.at + ground_way(pin));
  }
  return all;
}

bool PlacedPart::is_labelled_above(const Place& where) const {
  return std::ranges::none_of(pins(where), [&](const Pin& pin) {
    return pin.way.y < 0 && std::abs(pin.at.x - where.at.x) < 2;
  });
}

int PlacedPart::label_side(const Place& where) const {
  int lean = 0;
  for (const Pin& pin : pins(where)) lean += pin.at.y == where.at.y ? pin.way.x : 0;
  return lean > 0 ? -1 : 1;
}

std::vector<Cell> PlacedPart::label_cells(const Place& where) const {
  const Cell reach = half(where);
  const Cell middle =
      where.at + (is_labelled_above(where) ? Cell{0, -reach.y - 1}
                                           : Cell{label_side(where) * (reach.x + 2), 0});
  return {middle + Cell{-1, 0}, middle, middle + Cell{1, 0}};
}

std::optional<Place> place_of(const TopElement& element) {
  auto words = words_in(element[place_key]);
  const bool flipped = !words.empty() && equal_ignoring_case(words.back(), "flip");
  if (flipped) words.pop_back();
  if (words.size() < 2 || words.size() > 3) return std::nullopt;
  std::array<int, 3> numbers{};
  for (std::size_t k = 0; k < words.size(); ++k) {
    const char* const end = words[k].data() + words[k].size();
    const auto [reached, fault] = std::from_chars(words[k].data(), end, numbers.at(k));
    if (reached != end || fault != std::errc() || numbers.at(k) < -farthest_square ||
        numbers.at(k) > farthest_square)
      return std::nullopt;
  }
  if (numbers[2] % 90 != 0) return std::nullopt;
  return Place{{numbers[0], numbers[1]}, (numbers[2] / 90 % 4 + 4) % 4, flipped};
}

bool has_places(const std::vector<TopElement>& elements, const std::string& file) {
  bool any = false;
  for (const TopElement& element : elements) {
    if (!element.attributes.contains(place_key)) continue;
    any = true;
    if (place_of(element)) continue;
    throw InputError({Diagnostic{
        .message = fmt::format("{} {} cannot be drawn at {}", element.tag, quote(element["name"]),
                               quote(element[place_key])),
        .help = fmt::format(
            "write {}=\"X Y\" in whole squares, up to {}; then, if you like, 90, 180 or "
            "270, and 'flip'",
            place_key, farthest_square),
        .file = file,
        .line = element.line}});
  }
  return any;
}

Board read_board(const std::vector<TopElement>& elements, const Network* model) {
  const bool ignores_case = equal_ignoring_case(elements[0]["case"], "ignore");
  std::vector<TopElement> subcircuits;
  std::ranges::copy_if(elements, std::back_inserter(subcircuits),
                       [](const TopElement& each) { return each.tag == "subcircuit"; });
  Board board;
  std::set<std::string> names;
  for (const TopElement& element : elements) {
    const ComponentType* const type = find_component(element.tag);
    if (element.tag == "repeat") board.left_out.push_back("the repeat over " + element["index"]);
    if (type == nullptr && element.tag != "instance") continue;
    if (element["name"].empty() || !names.insert(element["name"]).second) continue;
    auto stamp = type != nullptr ? stamp_of(*type) : stamp_of(ports_of(element, subcircuits));
    if (!stamp) {
      board.left_out.push_back(element["name"]);
      continue;
    }
    board.parts.push_back({element["name"], std::move(*stamp), nodes_written(element, ignores_case),
                           place_of(element), type == nullptr});
    complete_nodes(board.parts.back(), type);
    drawing::check_drawable(board.parts.size());
  }
  for (PartId part = 0; model != nullptr && part < model->part_count(); ++part) {
    const std::string_view name = model->part_names[part];
    const std::string outermost(name.substr(0, name.find('.')));
    if (!model->sources.in_main(model->parts[part].where) && names.insert(outermost).second)
      board.left_out.push_back(outermost);
  }
  return board;
}

}  // namespace galvo::sketching
