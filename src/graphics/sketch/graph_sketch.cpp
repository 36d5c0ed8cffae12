// The places and the causality of a bond graph, which may be only half drawn.

#include "graphics/sketch/graph_sketch.hpp"

#include <algorithm>

#include "analysis/graphs/graph_source.hpp"
#include "base/text.hpp"

namespace galvo::sketching {
namespace {

using bonds::BondGraph;
using drawing::BondDiagram;
using Strokes = std::vector<std::optional<Stroke>>;

/// How many squares apart the columns and the rows of galvo's own layout are.
constexpr Cell graph_pitch{6, 5};

std::optional<bonds::Kind> kind_of(const TopElement& element) {
  std::string_view tag = element.tag;
  if (tag == "junction") return element["type"] == "1" ? bonds::Kind::One : bonds::Kind::Zero;
  if (tag.size() == 3 && tag[0] == 'm') tag.remove_prefix(1);
  const auto* const found = std::ranges::find_if(
      bonds::tags, [&](std::string_view each) { return equal_ignoring_case(each, tag); });
  if (found == bonds::tags.end()) return std::nullopt;
  return static_cast<bonds::Kind>(found - bonds::tags.begin());
}

/// Each vertex is a blank symbol with no pins, so that it keeps clear of the others.
Board vertices_of(const std::vector<TopElement>& elements) {
  Board board;
  for (const TopElement& element : elements) {
    if (element.tag == "repeat") board.left_out.push_back("the repeat over " + element["index"]);
    if (element["name"].empty() || (!kind_of(element) && element.tag != "instance")) continue;
    board.parts.push_back({element["name"], {.half = {2, 1}}, {}, place_of(element)});
    drawing::check_drawable(board.parts.size() / 2);
  }
  return board;
}

Places places_in(const BondDiagram& diagram) {
  Places places;
  for (std::size_t k = 0; k < diagram.cells.size(); ++k) {
    places[diagram.graph.vertices[k].name] = {
        {static_cast<int>(std::lround(graph_pitch.x * diagram.cells[k].x)),
         static_cast<int>(std::lround(graph_pitch.y * diagram.cells[k].y))}};
  }
  return places;
}

/// From the diagram of the whole graph, with its instances open.
Strokes strokes_in(const BondDiagram& diagram, const std::vector<TopElement>& elements) {
  std::multimap<std::pair<std::string, std::string>, Stroke> by_ends;
  for (std::size_t k = 0; k < diagram.looks.size(); ++k) {
    const auto [from, to] = diagram.graph.bonds[k];
    const BondDiagram::Look& look = diagram.looks[k];
    by_ends.emplace(std::pair(diagram.graph.vertices[from].name, diagram.graph.vertices[to].name),
                    Stroke{look.stroke_at_head, look.mark == BondDiagram::Mark::Derivative,
                           look.mark == BondDiagram::Mark::Conflict});
  }
  Strokes strokes;
  for (const TopElement& element : elements) {
    if (element.tag != "bond") continue;
    const auto [first, last] = by_ends.equal_range({element["from"], element["to"]});
    strokes.emplace_back();
    if (first != last) strokes.back() = by_ends.extract(first).mapped();
  }
  return strokes;
}

/// A graph of the bonds that are drawn so far. A resistor, which takes either causality, stands at
/// each port that has no bond yet, and at each end that can take no more.
class PartialGraph {
 public:
  explicit PartialGraph(const std::vector<TopElement>& elements) {
    for (const TopElement& element : elements) {
      if (const auto kind = kind_of(element)) kinds_.emplace(element["name"], *kind);
    }
    for (const TopElement& element : elements) {
      if (element.tag != "bond") continue;
      const std::size_t from = end_at(element["from"]);
      const std::size_t to = end_at(element["to"] == element["from"] ? "" : element["to"]);
      graph_.join(from, to);
      known_.push_back(!graph_.vertices[from].name.empty() && !graph_.vertices[to].name.empty());
    }
    for (const auto& [_, k] : vertices_) {
      if (!graph_.vertices[k].is_element() && graph_.vertices[k].bonds.size() == 1)
        graph_.join(k, end_at(""));
    }
  }

  [[nodiscard]] Strokes strokes() const {
    const bonds::Causality found = assign_causality(graph_);
    std::set<std::size_t> conflict;
    for (std::size_t k = 1; k < found.conflict.size(); ++k) {
      for (const std::size_t bond : path_between(graph_, found.conflict[0], found.conflict[k]))
        conflict.insert(bond);
    }
    Strokes all(known_.size());
    for (std::size_t k = 0; k < all.size(); ++k) {
      if (!known_[k]) continue;
      all[k] = {found.stroke_at_head[k],
                conflict.empty() && drawing::is_derivative(graph_, found.stroke_at_head, k),
                conflict.contains(k)};
    }
    return all;
  }

 private:
  std::size_t end_at(const std::string& name) {
    if (const auto kind = kinds_.find(name); kind != kinds_.end() && !name.empty()) {
      const auto [place, added] = vertices_.emplace(name, graph_.vertices.size());
      if (added) graph_.vertices.push_back({kind->second, name});
      const bonds::Vertex& vertex = graph_.vertices[place->second];
      if (vertex.is_junction() || vertex.bonds.size() < (vertex.is_element() ? 1U : 2U))
        return place->second;
    }
    graph_.vertices.push_back({bonds::Kind::R});
    return graph_.vertices.size() - 1;
  }

  BondGraph graph_;
  std::map<std::string, bonds::Kind> kinds_;
  std::map<std::string, std::size_t> vertices_;
  std::vector<bool> known_;  // of each written bond: whether both its ends are real
};

}  // namespace

Sketch sketch_graph(const Sources& sources, const std::vector<TopElement>& elements,
                    const Places& hints) {
  Board board = vertices_of(elements);
  Sketch result{.left_out = board.left_out};
  Places wishes = hints;
  try {
    bonds::GraphSource source(sources, {});
    result.strokes =
        strokes_in(BondDiagram(source.flat(), source.report(), {.open = true}), elements);
    if (std::ranges::none_of(board.parts,
                             [](const PlacedPart& part) { return part.place.has_value(); })) {
      bonds::GraphSource again(sources, {});
      wishes = places_in(BondDiagram(again.flat(), again.report(), {}));
    }
  } catch (const InputError&) {
    result.strokes = PartialGraph(elements).strokes();
  }
  place_the_rest(board, wishes);
  for (const PlacedPart& part : board.parts)
    result.places[part.name] = part.place.value_or(Place{});
  return result;
}

void honour_places(BondDiagram& diagram, const Sources& sources) {
  Sources copy;
  const auto elements = top_elements(sources.copy_main(copy).text);
  if (!has_places(elements, sources.main_name())) return;
  Board board = vertices_of(elements);
  place_the_rest(board, {});
  // The boxes of named signals have no places of their own, and stand in a row below the rest.
  Cell spare;
  for (const PlacedPart& part : board.parts)
    spare.y = std::max(spare.y, part.place.value_or(Place{}).at.y + graph_pitch.y);
  std::vector<Point> cells;
  for (const bonds::Vertex& vertex : diagram.graph.vertices) {
    const auto part = std::ranges::find(board.parts, vertex.name, &PlacedPart::name);
    const bool is_signal = part == board.parts.end();
    if (is_signal && !vertex.bonds.empty()) return;
    const Point at = in_pixels(is_signal ? spare : part->place.value_or(Place{}).at);
    if (is_signal) spare.x += 2 * graph_pitch.x;
    cells.push_back({at.x / BondDiagram::placed_pitch.x, at.y / BondDiagram::placed_pitch.y});
  }
  diagram.cells = std::move(cells);
  diagram.links.clear();
  diagram.is_placed = true;
}

}  // namespace galvo::sketching
