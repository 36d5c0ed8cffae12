// A drawing that is too wide is cut where only level wires pass, and goes on in a row below. The
// two ends of each cut wire bear the same letter.

#include <algorithm>

#include "graphics/schematic/stage.hpp"

namespace galvo::drawing {
namespace {

using namespace picture;
using Interval = std::pair<double, double>;

constexpr double page_width = 1100;  // at the width of a page, the lettering is then about 6 pt
constexpr double stub = 16;

/// The pieces of the wires, each from its left end.
std::vector<std::pair<Point, Point>> wire_pieces(const Picture& picture) {
  std::vector<std::pair<Point, Point>> pieces;
  for (const Shape& shape : picture.shapes) {
    if (shape.meaning.purpose != Purpose::Wire) continue;
    const auto& points = std::get<Path>(shape.form).points;
    for (std::size_t k = 1; k < points.size(); ++k)
      pieces.emplace_back(std::minmax(points[k - 1], points[k]));
  }
  return pieces;
}

/// The x that each shape goes by. A label stays with the symbol that was drawn just before it.
std::vector<Interval> spans_of(const Picture& picture) {
  std::vector<Interval> spans;
  for (auto first = picture.shapes.begin(); first != picture.shapes.end();) {
    const auto end = std::find_if(first + 1, picture.shapes.end(), [&](const Shape& shape) {
      return first->meaning.part.empty() || shape.meaning.part != first->meaning.part;
    });
    Box box = first->bounds();
    for (auto shape = first; shape != end; ++shape) {
      if (!std::holds_alternative<Text>(shape->form)) box.include(shape->bounds());
    }
    spans.insert(spans.end(), static_cast<std::size_t>(end - first), {box.left, box.right});
    first = end;
  }
  return spans;
}

/// Near to equal rows, through as few wires as may be.
std::vector<double> choose_cuts(const Picture& picture, std::vector<Interval> blocked) {
  constexpr double cost_of_a_wire = 110;  // as pixels off the equal place
  const auto pieces = wire_pieces(picture);
  const auto spans = spans_of(picture);
  for (std::size_t k = 0; k < spans.size(); ++k) {
    if (picture.shapes[k].meaning.purpose != Purpose::Wire) blocked.push_back(spans[k]);
  }
  for (const auto& [left, right] : pieces)
    blocked.insert(blocked.end(),
                   {{left.x, left.y == right.y ? left.x : right.x}, {right.x, right.x}});
  std::ranges::sort(blocked);
  std::vector<double> free;
  double edge = blocked.front().second;
  for (const auto& [left, right] : blocked) {
    if (left > edge + 6) free.push_back(std::round((left + edge) / 2) + 0.25);
    edge = std::max(edge, right);
  }
  std::vector<double> cuts = {blocked.front().first - 1};
  while (edge - cuts.back() > 1.15 * page_width) {
    const double rest = edge - cuts.back();
    const double equal = cuts.back() + rest / std::ceil(rest / page_width);
    std::erase_if(free,
                  [&](double x) { return x < cuts.back() + page_width / 4 || x > edge - 40; });
    if (free.empty()) break;
    cuts.push_back(std::ranges::min(free, {}, [&](double x) {
      const auto wires = std::ranges::count_if(
          pieces, [&](const auto& piece) { return piece.first.x < x && x < piece.second.x; });
      return std::abs(x - equal) + 3 * std::max(0.0, x - cuts.back() - 1.15 * page_width) +
             cost_of_a_wire * static_cast<double>(wires);
    }));
  }
  cuts.push_back(edge + 1);
  return cuts;
}

/// One row, where it was in the whole.
struct Strip {
  Strip(const Picture& whole, double left, double right) {
    const auto spans = spans_of(whole);
    for (std::size_t k = 0; k < spans.size(); ++k) {
      if (whole.shapes[k].meaning.purpose != Purpose::Wire && spans[k].first > left &&
          spans[k].first < right)
        picture.shapes.push_back(whole.shapes[k]);
    }
    picture.meaning.purpose = Purpose::Wire;
    for (auto [from, to] : wire_pieces(whole)) {
      if (to.x < left || from.x > right) continue;
      if (from.x < left) starts.insert(from = {left - stub, from.y});
      if (to.x > right) ends.insert(to = {right + stub, to.y});
      picture.line({from, to});
    }
    picture.meaning = {};
  }

  /// Each end gets a letter, from the top down.
  void mark(const std::set<Point>& points, std::size_t count, double side) {
    for (const Point at : points) {
      const std::string letter(1 + count / 26, static_cast<char>('A' + count % 26));
      ++count;
      picture.polygon({at + Point{-3, -4}, at + Point{4, 0}, at + Point{-3, 4}},
                      {.colour = {}, .fill = colours::grey});
      picture.text_near({at + Point{12 * side, 8}, letter, Anchor::Middle, 12, colours::grey}, 1);
    }
  }

  Picture picture;
  std::set<Point> starts;
  std::set<Point> ends;
};

}  // namespace

Schematic wrap(Schematic wide, const std::vector<Interval>& whole) {
  if (wide.picture.bounds().width() <= 1.15 * page_width || !wide.picture.tracks.empty())
    return wide;
  const auto cuts = choose_cuts(wide.picture, whole);
  Schematic result;
  std::vector<Point> loose;  // the ends of the row before
  std::size_t letters = 0;
  for (std::size_t k = 1; k < cuts.size(); ++k) {
    Strip strip(wide.picture, cuts[k - 1], cuts[k]);
    strip.mark(strip.starts, letters, -1);
    letters += strip.starts.size();
    strip.mark(strip.ends, letters, 1);
    const Box box = strip.picture.bounds();
    const Point offset{std::round(-box.left),
                       std::round(result.picture.bounds().bottom + 36 - box.top)};
    for (const auto& [node, at] : wide.terminals) {
      if (at.x > cuts[k - 1] && at.x < cuts[k]) result.terminals.push_back({node, at + offset});
    }
    auto end = loose.begin();
    for (const Point start : strip.starts)
      result.continuations.emplace_back(*end++, start + offset);
    loose.clear();
    for (const Point at : strip.ends) loose.push_back(at + offset);
    result.picture.append(std::move(strip.picture), offset);
  }
  return result;
}

}  // namespace galvo::drawing
