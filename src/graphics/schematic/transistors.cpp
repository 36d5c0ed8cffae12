#include "graphics/schematic/transistors.hpp"

#include <fmt/format.h>

#include "model/terminal_nodes.hpp"
#include "physics/terminals.hpp"

namespace galvo::drawing {
namespace {

using namespace picture;

/// From the middle of the channel: to its two ends, and across to the end of the control's lead.
constexpr double channel_reach = 15;
constexpr double control_reach = 26;

/// In its own axes, x goes from the collector or drain to the other end, and y towards the control.
class TransistorSymbol {
 public:
  TransistorSymbol(Picture& picture, Point centre, Point along, Point across)
      : picture_(picture), centre_(centre), along_(along), across_(across) {}

  [[nodiscard]] Point at(Point own) const { return centre_ + own.x * along_ + own.y * across_; }

  void draw(Glyph glyph) {
    const bool n_type = glyph == Glyph::Npn || glyph == Glyph::NJfet || glyph == Glyph::Nmos;
    if (glyph == Glyph::Npn || glyph == Glyph::Pnp) return bipolar(n_type);
    for (const double side : {-1, 1})
      line({{side * channel_reach, 0}, {side * 9, 0}, {side * 9, 14}});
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
    line({{0, 17}, {0, control_reach}});
    for (const double side : {-1, 1})
      line({{side * 4, 17}, {side * 13, 0}, {side * channel_reach, 0}});
    head({7.6, 10.2}, {11.65, 2.55}, !n_type);
  }

  void jfet(bool n_type) {
    line({{-13, 14}, {13, 14}}, {.width = 2.5});
    line({{0, 14}, {0, control_reach}});
    head({0, 23}, {0, 16}, !n_type);
  }

  void mosfet(bool n_type) {
    for (const double x : {-9, 0, 9}) line({{x - 3.3, 14}, {x + 3.3, 14}}, {.width = 2.5});
    line({{-10, 19}, {10, 19}});
    line({{0, 19}, {0, control_reach}});
    line({{0, 14}, {0, 0}, {9, 0}});
    head({0, 5}, {0, 12}, !n_type);
  }

  Picture& picture_;
  Point centre_;
  Point along_;
  Point across_;
};

double sign_of(double x) { return x < 0 ? -1 : 1; }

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

/// The channel stands between the rows of its two pins, or lies along the row that they share.
void add_transistor(Picture& picture, Glyph glyph, double left, double right,
                    const std::array<Point, 3>& pins) {
  const auto& [first, control, last] = pins;
  const bool lying = first.y == last.y;
  const Point along =
      lying ? Point{sign_of(last.x - first.x), 0} : Point{0, sign_of(last.y - first.y)};
  const Point across =
      lying ? Point{0, sign_of(control.y - first.y)} : Point{control.x == left ? -1.0 : 1.0, 0};
  const auto [top, bottom] = std::minmax(first.y, last.y);
  const double level = lying
                           ? top
                           : std::clamp(control.y, top + channel_reach,
                                        std::max(top, bottom - 2 * channel_reach) + channel_reach);
  TransistorSymbol symbol(picture, Point{(left + right) / 2 - across.x * control_reach / 2, level},
                          along, across);
  symbol.draw(glyph);
  const auto route = [&](Point from, Point pin) {
    if (from.y == pin.y) return picture.line({from, pin});
    picture.line({from, {from.x, pin.y}, pin});
  };
  route(symbol.at({-channel_reach, 0}), first);
  route(symbol.at({channel_reach, 0}), last);
  route(symbol.at({0, control_reach}), control);
}

}  // namespace galvo::drawing
