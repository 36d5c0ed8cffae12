// A bond graph on its grid, as a picture and for TikZ.

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "graphics/canvas/tikz.hpp"
#include "graphics/schematic/bond_diagram.hpp"

namespace galvo::drawing {
namespace {

using namespace picture;
using BondMark = BondDiagram::Mark;

constexpr double letters = 15;

/// The distance between the grid's columns and rows.
Point pitch(const BondDiagram& diagram) {
  if (diagram.is_placed) return BondDiagram::placed_pitch;
  double widest = 0;
  for (std::size_t k = 0; k < diagram.cells.size(); ++k)
    widest =
        std::max(widest, text_width(diagram.labels[k], letters) + (diagram.is_boxed[k] ? 50 : 0));
  return {std::max(1.12 * widest + 14, widest / 2 + 64), 80};
}

/// Round the cells that the field's bonds lead to.
Box rows_of_field(const BondDiagram& diagram, std::size_t field) {
  Box rows;
  for (const std::size_t bond : diagram.graph.vertices[field].bonds)
    rows.include(diagram.cells[diagram.graph.bonds[bond].other(field)]);
  return rows;
}

/// The side that a half-arrow is on: below, or to the right.
Point barb_side(Point along) {
  const Point side = along.turned();
  return side.y > 1e-9 || (std::abs(side.y) <= 1e-9 && side.x > 0) ? side : -1 * side;
}

/// How many places to the side a bond is, among those between the same two vertices.
double side_step(const bonds::BondGraph& graph, std::size_t bond) {
  const auto [from, to] = graph.bonds[bond];
  double step = 0;
  for (const std::size_t other : graph.vertices[from].bonds) {
    if (other != bond && graph.bonds[other].other(from) == to) step += other < bond ? 0.5 : -0.5;
  }
  return step;
}

/// From the middle of a label to where a line may start. A stroke reaches 7 to each side.
double clearance(const Box& box, Point along) {
  return std::min((box.width() / 2 + 5 + 7 * std::abs(along.y)) / std::abs(along.x),
                  (box.height() / 2 + 5 + 7 * std::abs(along.x)) / std::abs(along.y));
}

void draw_bond(const BondDiagram& diagram, std::size_t k, const std::vector<Box>& boxes,
               Picture& picture) {
  const BondDiagram::Look& look = diagram.looks[k];
  const auto [first, second] = diagram.graph.bonds[k];
  const auto end_box = [&](std::size_t own, std::size_t other) {
    if (!diagram.links.contains(own) && own != diagram.field) return boxes[own];
    const Point middle = boxes[own].centre();
    const double x =
        boxes[other].centre().x < middle.x ? boxes[own].left - 2 : boxes[own].right + 2;
    const double y = own == diagram.field ? boxes[other].centre().y : middle.y;
    return Box{x, y, x, y};
  };
  const Box from = end_box(first, second);
  const Box to = end_box(second, first);
  const Point along = (to.centre() - from.centre()).direction();
  const Point side = barb_side(along);
  const Point shift = 20 * side_step(diagram.graph, k) * side;
  const Point tail = from.centre() + clearance(from, along) * along + shift;
  const Point head = to.centre() - clearance(to, along) * along + shift;
  const Pen pen = look.mark == BondMark::None ? Pen{} : Pen{colours::vermilion, 2.5};
  picture.line({tail, head, head - 12 * along + 6.5 * side}, pen);
  const Point stroke = look.stroke_at_head ? head : tail;
  picture.line({stroke - 7 * side, stroke + 7 * side}, pen);
  picture.text({0.5 * (tail + head) - 10 * side, look.number, Anchor::Middle, 11, colours::grey});
}

/// An arc with a full arrow, bent to the side on which it meets the least. Gives the angle, in
/// degrees to the right, at which it leaves.
double draw_signal(const Box& from, const Box& to, Picture& picture) {
  constexpr int pieces = 40;
  const Point chord = to.centre() - from.centre();
  std::vector<Point> best;
  int least = std::numeric_limits<int>::max();
  double chosen = 0;
  for (const double bend : {0, 50, -50, 80, -80, 120, -120, 180, -180}) {
    std::vector<Point> arc;
    int met = 0;
    for (int k = 0; k <= pieces; ++k) {
      const double share = static_cast<double>(k) / pieces;
      const Point at = from.centre() + share * chord +
                       2 * bend * share * (1 - share) * chord.direction().turned();
      const Box spot{at.x - 4, at.y - 4, at.x + 4, at.y + 4};
      if (from.meets(spot) || to.meets(spot)) continue;
      arc.push_back(at);
      met += picture.is_clear(spot) ? 0 : 1;
    }
    if (arc.size() > 3 && met < least) std::tie(least, best, chosen) = std::tuple(met, arc, bend);
  }
  if (best.empty()) return 0;
  const Pen pen{colours::blue, 1};
  picture.line({best.begin(), best.end() - 2}, pen);
  picture.arrow(best[best.size() - 3], best.back(), pen);
  return std::atan2(2 * chosen, chord.length()) * 180 / std::numbers::pi;
}

/// A short arrow from the names of what is read, on the first side that is clear. If none is, the
/// names are left out. Gives that side.
Point draw_short_signal(const std::string& label, const Box& to, Picture& picture) {
  constexpr double length = 16;
  const auto placed = [&](Point side) {
    const Point head =
        to.centre() + Point{side.x * (to.width() / 2 + 2), side.y * (to.height() / 2 + 2)};
    const Point tail = head + length * side.direction();
    const Anchor anchor = side.x == 0 ? Anchor::Middle : side.x > 0 ? Anchor::Start : Anchor::End;
    return std::tuple{tail, head,
                      Text{tail + Point{3 * side.x, 8 * side.y}, label, anchor, 11, colours::blue}};
  };
  constexpr std::array<Point, 8> sides = {
      {{0, -1}, {0, 1}, {1, 0}, {-1, 0}, {1, -1}, {-1, -1}, {1, 1}, {-1, 1}}};
  const auto* const clear = std::ranges::find_if(sides, [&](Point side) {
    const auto [tail, head, words] = placed(side);
    return picture.is_clear(words.bounds()) &&
           picture.is_clear(Box{tail.x, tail.y, tail.x, tail.y}.grown(5));
  });
  if (clear == sides.end() && label != "…") return draw_short_signal("…", to, picture);
  const Point side = clear == sides.end() ? sides[0] : *clear;
  const auto [tail, head, words] = placed(side);
  picture.arrow(tail, head, {colours::blue, 1});
  picture.text(words);
  return side;
}

/// Where the signals have found room, so that TikZ can put them there too.
struct SignalRoutes {
  std::vector<double> angles;          // of the whole ones, in order
  std::map<std::size_t, Point> sides;  // of the short ones, by their vertices
};

SignalRoutes draw_signals(const BondDiagram& diagram, const std::vector<Box>& boxes,
                          Picture& picture) {
  SignalRoutes routes;
  if (diagram.draws_whole_signals()) {
    for (const auto& [from, to] : diagram.signals)
      routes.angles.push_back(draw_signal(boxes[from], boxes[to], picture));
  }
  for (std::size_t k = 0; k < boxes.size(); ++k) {
    if (const std::string label = diagram.signal_label(k); !label.empty())
      routes.sides[k] = draw_short_signal(label, boxes[k], picture);
    if (const std::string name = diagram.junction_label(k); !name.empty())
      picture.text_near({boxes[k].centre(), name, Anchor::Middle, 11, colours::blue}, 14);
  }
  return routes;
}

/// TikZ's name for a side of a node.
std::string compass(Point side) {
  return fmt::format("{}{}{}",
                     side.y == 0  ? ""
                     : side.y < 0 ? "north"
                                  : "south",
                     side.x != 0 && side.y != 0 ? " " : "",
                     side.x == 0  ? ""
                     : side.x < 0 ? "west"
                                  : "east");
}

std::string signals_in_tikz(const BondDiagram& diagram, const SignalRoutes& routes) {
  std::string out;
  auto signal = diagram.signals.begin();
  for (const double angle : routes.angles) {
    const auto [from, to] = *signal++;
    out += fmt::format("  \\draw[-Latex, thin, blue] (v{}) to[bend right={:.0f}] (v{});\n", from,
                       angle, to);
  }
  for (const auto& [k, side] : routes.sides) {
    out += fmt::format(
        "  \\draw[Latex-, thin, blue] (v{}.{}) -- ++({}mm, {}mm) node[anchor={}, inner sep=1pt, "
        "font=\\scriptsize] {{{}}};\n",
        k, compass(side), 3 * side.x, 0 - 3 * side.y, compass(-1 * side),
        tikz_text(diagram.signal_label(k)));
  }
  for (std::size_t k = 0; k < diagram.cells.size(); ++k) {
    if (const std::string name = diagram.junction_label(k); !name.empty())
      out += fmt::format("  \\node[above left, blue, font=\\scriptsize] at (v{}.north) {{{}}};\n",
                         k, tikz_text(name));
  }
  return out;
}

SignalRoutes draw_graph(const BondDiagram& diagram, Picture& picture) {
  const Point step = pitch(diagram);
  const auto& graph = diagram.graph;
  const auto marked = [&](std::size_t bond) { return diagram.looks[bond].mark != BondMark::None; };
  std::vector<Box> boxes;
  for (std::size_t k = 0; k < graph.vertices.size(); ++k) {
    const bool stands_out =
        graph.vertices[k].is_element() && std::ranges::any_of(graph.vertices[k].bonds, marked);
    const Text words{{step.x * diagram.cells[k].x, step.y * diagram.cells[k].y},
                     diagram.labels[k],
                     Anchor::Middle,
                     letters,
                     stands_out ? colours::vermilion : colours::ink};
    picture.meaning = {.part = graph.vertices[k].name};
    boxes.push_back(words.bounds().grown(diagram.is_boxed[k] ? 8 : 0));
    if (k == diagram.field) {
      const Box rows = rows_of_field(diagram, k);
      boxes.back().top = step.y * rows.top - 24;
      boxes.back().bottom = step.y * rows.bottom + 24;
    }
    if (graph.vertices[k].bonds.empty()) {
      picture.rectangle(boxes.back(), {colours::blue, 1});
    } else if (diagram.is_boxed[k]) {
      picture.rectangle(boxes.back(), {.fill = colours::tint});
    }
    picture.text(words);
  }
  picture.meaning = {};
  for (std::size_t k = 0; k < graph.bonds.size(); ++k) draw_bond(diagram, k, boxes, picture);
  return draw_signals(diagram, boxes, picture);
}

}  // namespace

Picture bond_picture(const BondDiagram& diagram) {
  Picture picture;
  draw_graph(diagram, picture);
  const char* const legend =
      diagram.has(BondMark::Conflict)     ? "The thick bonds are in causal conflict."
      : diagram.has(BondMark::Derivative) ? "A thick bond is in derivative causality."
                                          : "";
  picture.text({{picture.bounds().left, picture.bounds().bottom + 24},
                legend,
                Anchor::Start,
                12,
                colours::vermilion});
  return picture;
}

std::string bond_tikz(const BondDiagram& diagram) {
  const Point step = pitch(diagram);
  std::string out = fmt::format(
      "% It needs \\usepackage{{tikz}} and \\usetikzlibrary{{arrows.meta}}.\n"
      "\\begin{{tikzpicture}}[x={:.2f}cm, y=-1.6cm, semithick,\n"
      "  barb/.tip={{Straight Barb[right, length=2.4mm, width=2.6mm]}}, "
      "stroke/.tip={{Bar[width=3mm]}},\n"
      "  derivative/.style={{very thick, red!80!black}}, conflict/.style={{very thick, red}}]\n",
      step.x / 45);
  for (std::size_t k = 0; k < diagram.cells.size(); ++k) {
    const std::string style = k == diagram.field
                                  ? fmt::format("[draw, outer sep=4pt, minimum height={:.1f}cm]",
                                                1.6 * rows_of_field(diagram, k).height() + 1)
                              : diagram.is_boxed[k] ? "[draw, outer sep=4pt, rounded corners]"
                                                    : "";
    out += fmt::format("  \\node{} (v{}) at ({}, {}) {{{}}};\n", style, k, diagram.cells[k].x + 0.0,
                       diagram.cells[k].y + 0.0, tikz_text(diagram.labels[k]));
  }
  for (std::size_t k = 0; k < diagram.graph.bonds.size(); ++k) {
    const BondDiagram::Look& look = diagram.looks[k];
    const auto [from, to] = diagram.graph.bonds[k];
    const auto end = [&](std::size_t own, std::size_t other) {
      const char* const side = diagram.cells[other].x < diagram.cells[own].x ? ".west" : ".east";
      if (own == diagram.field) return fmt::format("{}{} |- v{}", own, side, other);
      return fmt::format("{}{}", own, diagram.links.contains(own) ? side : "");
    };
    const double bend = (from < to ? 30 : -30) * side_step(diagram.graph, k);
    out += fmt::format(
        "  \\draw[{}{}] (v{}) {}{} (v{});\n",
        look.stroke_at_head ? "-{barb[] stroke[]}" : "{stroke}-{barb}",
        std::array{"", ", derivative", ", conflict"}.at(static_cast<std::size_t>(look.mark)),
        end(from, to), bend == 0 ? "--" : fmt::format("to[bend left={}]", bend),
        look.number.empty() ? "" : " node[auto, font=\\scriptsize] {" + look.number + "}",
        end(to, from));
  }
  Picture trial;
  return out + signals_in_tikz(diagram, draw_graph(diagram, trial)) + "\\end{tikzpicture}\n";
}

}  // namespace galvo::drawing
