#include "graphics/schematic/transistors.hpp"

#include <fmt/format.h>

#include "model/terminal_nodes.hpp"
#include "physics/terminals.hpp"

namespace galvo::drawing {
namespace {

using namespace picture;

/// Pixels for each of the units that the symbols are drawn in.
constexpr double magnified = channel_reach / 15;
constexpr double channel_end = channel_reach / magnified;
constexpr double control_end = control_reach / magnified;

/// In its own axes, x goes from the collector or drain to the other end, and y towards the control.
class TransistorSymbol {
 public:
  TransistorSymbol(Picture& picture, Point centre, Point along, Point across)
      : picture_(picture), centre_(centre), along_(along), across_(across) {}

  [[nodiscard]] Point at(Point own) const {
    return centre_ + magnified * (own.x * along_ + own.y * across_);
  }

  void draw(Glyph glyph) {
    const bool n_type = glyph == Glyph::Npn || glyph == Glyph::NJfet || glyph == Glyph::Nmos;
    if (glyph == Glyph::Npn || glyph == Glyph::Pnp) return bipolar(n_type);
    for (const double side : {-1, 1})
      line({{side * channel_end, 0}, {side * 9, 0}, {side * 9, 14}});
    if (glyph == Glyph::NJfet || glyph == Glyph::PJfet) return jfet(n_type);
    mosfet(n_type);
  }

 private:
  void line(std::vector<Point> points, Pen pen = {}) {
    for (Point& point : points) point = at(point);
    picture_.line(std::move(points), pen);
  }

  /// An arrow's head, which points along the line between two points and fills it.
  void head(Point tail, Point tip, bool reversed) {
    if (reversed) std::swap(tail, tip);
    const Point half = 0.4 * (tip - tail).turned();
    picture_.polygon({at(tip), at(tail + half), at(tail - half)},
                     {.width = 1, .fill = colours::ink});
  }

  void bipolar(bool n_type) {
    line({{-12, 17}, {12, 17}}, {.width = 2.5});
    line({{0, 17}, {0, control_end}});
    for (const double side : {-1, 1})
      line({{side * 4, 17}, {side * 13, 0}, {side * channel_end, 0}});
    head({7.6, 10.2}, {11.65, 2.55}, !n_type);
  }

  void jfet(bool n_type) {
    line({{-13, 14}, {13, 14}}, {.width = 2.5});
    line({{0, 14}, {0, control_end}});
    head({0, 23}, {0, 16}, !n_type);
  }

  void mosfet(bool n_type) {
    for (const double x : {-9, 0, 9}) line({{x - 3.3, 14}, {x + 3.3, 14}}, {.width = 2.5});
    line({{-10, 19}, {10, 19}});
    line({{0, 19}, {0, control_end}});
    line({{0, 14}, {0, 0}, {9, 0}});
    head({0, 5}, {0, 12}, !n_type);
  }

  Picture& picture_;
  Point centre_;
  Point along_;
  Point across_;
};

/// What circuitikz calls it. A JFET's gate is not at its middle there, so it would miss its wire.
std::string_view circuitikz_style(Glyph glyph, double down, double side) {
  const bool left = side < 0;
  if (glyph == Glyph::Npn && down > 0) return left ? "npn" : "npn, xscale=-1";
  if (glyph == Glyph::Pnp && down < 0) return left ? "pnp" : "pnp, xscale=-1";
  if (glyph == Glyph::Nmos && down > 0) return left ? "nfet" : "nfet, xscale=-1";
  if (glyph == Glyph::Pmos && down < 0) return left ? "pfet" : "pfet, xscale=-1";
  return {};
}

}  // namespace

Lead transistor_lead(const Network& network, PartId part, const std::vector<NodeId>& shown_as) {
  const ComponentType& type = network.type(part);
  const auto nodes = terminal_nodes(network, part);
  const auto names = terminals_of(type);
  const std::string name(network.part_names[part]);
  Lead lead{part,
            0,
            ground,
            ground,
            Lead::Of::Part,
            &type,
            network.signature(part).ports[0].domain,
            name,
            {shortened(name)}};
  for (std::size_t k = 0; k < 3; ++k) {
    lead.pins.push_back({"", shown_as[nodes[k]]});
    lead.a = std::max(lead.a, lead.pins.back().node);
  }
  if (nodes.size() > 3 && nodes[3] != absent &&
      nodes[3] != (type.ties_last_terminal ? nodes[2] : ground))
    lead.label.push_back(fmt::format("{}: {}", names[3], shortened(network.node_names[nodes[3]])));
  return lead;
}

void add_transistor(Picture& picture, Glyph glyph, Point centre, double down, double side) {
  picture.meaning.standard = {circuitikz_style(glyph, down, side), centre, centre};
  TransistorSymbol(picture, centre, {0, down}, {side, 0}).draw(glyph);
  picture.meaning.standard = {};
  constexpr double shortest_lead = 30;  // of circuitikz's symbols
  picture.line({centre + Point{side * shortest_lead, 0}, centre + Point{side * control_reach, 0}});
}

}  // namespace galvo::drawing
