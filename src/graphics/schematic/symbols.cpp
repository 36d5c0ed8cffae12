#include "graphics/schematic/symbols.hpp"

#include <map>
#include <numbers>

namespace galvo::drawing {
namespace {

using namespace picture;
using std::numbers::pi;

/// Draws in a symbol's own axes: x along the wires from the first node, and y across them.
class Stencil {
 public:
  Stencil(Picture& picture, Point centre, Point along)
      : picture_(picture),
        centre_(centre),
        along_(along),
        across_{-std::abs(along.y), -std::abs(along.x)} {}

  void resistor() {
    line({{-22, 0},
          {-18, 0},
          {-15, 7},
          {-9, -7},
          {-3, 7},
          {3, -7},
          {9, 7},
          {15, -7},
          {18, 0},
          {22, 0}});
  }
  void capacitor() {
    stubs(4);
    for (const double x : {-4, 4}) line({{x, -13}, {x, 13}}, {.width = 2});
  }
  void inductor() {
    stubs(20);
    for (const double x : {-15, -5, 5, 15}) arc({x, 0}, 5, 0, pi, 1.5);
  }
  void diode() {
    stubs(8);
    polygon({{-8, -9}, {-8, 9}, {8, 0}}, {.fill = colours::ink});
    line({{8, -9}, {8, 9}}, {.width = 2});
  }
  void contact() {
    stubs(14);
    line({{-14, 0}, {13, 12}});
    for (const double x : {-14, 14}) picture_.circle(at({x, 0}), 2.5, {.fill = colours::paper});
  }
  void spring() {
    line({{-22, 0},
          {-19, 10},
          {-13.5, -10},
          {-8, 10},
          {-2.7, -10},
          {2.7, 10},
          {8, -10},
          {13.5, 10},
          {19, -10},
          {22, 0}});
  }
  void coil_spring() {
    std::vector<Point> points;
    for (int k = 0; k <= 112; ++k) {
      const double turn = k * pi / 16;
      points.push_back({-17 + 34 * k / 112.0 - 5 * std::cos(turn), 10 * std::sin(turn)});
    }
    line(points);
  }
  void damper() {
    line({{-22, 0}, {0, 0}});
    line({{0, -7}, {0, 7}}, {.width = 2.5});
    line({{-10, -11}, {11, -11}, {11, 11}, {-10, 11}});
    line({{11, 0}, {22, 0}});
  }
  void inerter() {
    box();
    for (const double x : {-10, 10}) line({{x, -9}, {x, 9}});
  }
  void friction() {
    line({{-22, 0}, {-16, 0}, {-16, 5}, {10, 5}}, {});
    line({{22, 0}, {16, 0}, {16, -5}, {-10, -5}}, {});
    line({{-9, 0}, {-6, 3}, {-3, -3}, {0, 3}, {3, -3}, {6, 3}, {9, 0}}, {.width = 1});
  }
  void stop() {
    line({{-22, 0}, {0, 0}});
    line({{0, -6}, {0, 6}}, {.width = 2.5});
    line({{-11, -4}, {-11, -11}, {11, -11}, {11, 11}, {-11, 11}, {-11, 4}});
    line({{11, 0}, {22, 0}});
  }
  void crystal() {
    stubs(9);
    for (const double x : {-9, 9}) line({{x, -10}, {x, 10}}, {.width = 2});
    polygon({{-4, -13}, {4, -13}, {4, 13}, {-4, 13}});
  }
  void variable_capacitor() {
    capacitor();
    picture_.arrow(at({12, 13}), at({-13, -14}), {.width = 1});
  }
  void gyrator() {
    stubs(0);
    arc({0, 0}, 12, 0, pi, 1);
  }
  void gear() {
    stubs(16);
    std::vector<Point> teeth;
    for (int k = 0; k < 40; ++k) {
      const double turn = (k - 0.5) * pi / 20;
      teeth.push_back((k % 4 < 2 ? 16 : 12.5) * Point{std::cos(turn), std::sin(turn)});
    }
    polygon(teeth);
    picture_.circle(centre_, 3);
  }
  void box() {
    stubs(16);
    polygon({{-16, -9}, {16, -9}, {16, 9}, {-16, 9}});
  }
  void restriction() {
    stubs(0);
    for (const double side : {-1, 1}) arc({0, 13 * side}, 14, 0, -side * pi, 0.65);
  }
  void check_valve() {
    line({{-22, 0}, {-10, 0}});
    line({{0, -11}, {-10, 0}, {0, 11}});
    picture_.circle(at({0, 0}), 6.5);
    line({{6.5, 0}, {22, 0}});
  }
  void tank() {
    line({{-22, 0}, {-2, 0}});
    line({{-12, -13}, {12, -13}, {12, 13}, {-12, 13}});
    line({{-2, -13}, {-2, 13}}, {.width = 1});
    line({{12, 0}, {22, 0}});
  }
  void piston() {
    stubs(16);
    polygon({{-16, -11}, {16, -11}, {16, 11}, {-16, 11}});
    line({{-4, -11}, {-4, 11}}, {.width = 3});
    line({{-4, 0}, {16, 0}}, {.width = 2});
  }
  void pump() {
    ring(false);
    polygon({{15, 0}, {5, -6}, {5, 6}}, {.fill = colours::ink});
  }
  void radiation() {
    stubs(16);
    for (const double x : {-16, 16}) line({{x, -13}, {x, 13}}, {.width = 2.5});
    for (const double y : {-7, 7})
      line({{-12, y}, {-8, y - 3}, {-3, y + 3}, {3, y - 3}, {8, y + 3}, {12, y}}, {.width = 1});
  }
  void gap() {
    stubs(16);
    for (const double side : {-1, 1})
      polygon({{16 * side, -10}, {4 * side, -10}, {4 * side, 10}, {16 * side, 10}});
  }
  void magnet() {
    stubs(18);
    polygon({{-18, -10}, {18, -10}, {18, 10}, {-18, 10}});
    line({{0, -10}, {0, 10}}, {.width = 1});
    picture_.text({at({-9, 0}), "N", Anchor::Middle, 12});
    picture_.text({at({9, 0}), "S", Anchor::Middle, 12});
  }
  void galvanometer() { lettered("G"); }
  void motor() { lettered("M"); }

  /// The mechanical port of a coupling.
  void mover(bool turning) {
    ring(false);
    if (turning) {
      arc({0, 0}, 8.5, 0.6, 5.2, 1);
      picture_.arrow(at({4, -7.5}), at({10, -3.5}));
    } else {
      for (const double x : {-11, 11}) picture_.arrow(centre_, at({x, 0}));
    }
  }
  void across_source(bool controlled) {
    ring(controlled);
    const Point plus = at({-7, 0});
    for (const Point middle : {plus, at({7, 0})})
      picture_.line({middle - Point{3.5, 0}, middle + Point{3.5, 0}});
    picture_.line({plus - Point{0, 3.5}, plus + Point{0, 3.5}});
  }
  void through_source(bool controlled) {
    ring(controlled);
    picture_.arrow(at({-10, 0}), at({11, 0}));
  }
  /// Marks the first node.
  void dot() { picture_.circle(at({-20, -13}), 2, {.colour = {}, .fill = colours::ink}); }

 private:
  [[nodiscard]] Point at(Point own) const { return centre_ + own.x * along_ + own.y * across_; }
  [[nodiscard]] std::vector<Point> placed(std::vector<Point> points) const {
    for (Point& point : points) point = at(point);
    return points;
  }
  void line(std::vector<Point> points, Pen pen = {}) {
    picture_.line(placed(std::move(points)), pen);
  }
  void polygon(std::vector<Point> points, Pen pen = {}) {
    picture_.polygon(placed(std::move(points)), pen);
  }
  void stubs(double body) {
    for (const double side : {-1, 1}) line({{side * symbol_reach, 0}, {side * body, 0}});
  }
  void arc(Point middle, double radius, double from, double to, double stretch) {
    std::vector<Point> points;
    for (int k = 0; k <= 16; ++k) {
      const double turn = from + (to - from) * k / 16;
      points.push_back(middle + radius * Point{std::cos(turn), stretch * std::sin(turn)});
    }
    line(points);
  }
  void ring(bool diamond) {
    stubs(diamond ? 18 : 16);
    if (diamond) return polygon({{-18, 0}, {0, 16}, {18, 0}, {0, -16}});
    picture_.circle(centre_, 16);
  }
  void lettered(const char* letter) {
    ring(false);
    picture_.text({centre_, letter, Anchor::Middle, 16});
  }

  Picture& picture_;
  Point centre_;
  Point along_;
  Point across_;
};

}  // namespace

void add_symbol(Picture& picture, const Network& network, const Lead& lead, Point centre,
                Point along) {
  static const std::map<Glyph, void (Stencil::*)()> known = {
      {Glyph::Box, &Stencil::box},
      {Glyph::Resistor, &Stencil::resistor},
      {Glyph::Capacitor, &Stencil::capacitor},
      {Glyph::VariableCapacitor, &Stencil::variable_capacitor},
      {Glyph::Inductor, &Stencil::inductor},
      {Glyph::Diode, &Stencil::diode},
      {Glyph::Switch, &Stencil::contact},
      {Glyph::Crystal, &Stencil::crystal},
      {Glyph::Spring, &Stencil::spring},
      {Glyph::CoilSpring, &Stencil::coil_spring},
      {Glyph::Damper, &Stencil::damper},
      {Glyph::Inerter, &Stencil::inerter},
      {Glyph::Friction, &Stencil::friction},
      {Glyph::Stop, &Stencil::stop},
      {Glyph::Gyrator, &Stencil::gyrator},
      {Glyph::Gear, &Stencil::gear},
      {Glyph::Lever, &Stencil::box},
      {Glyph::Rack, &Stencil::box},
      {Glyph::Galvanometer, &Stencil::galvanometer},
      {Glyph::Motor, &Stencil::motor},
      {Glyph::Restriction, &Stencil::restriction},
      {Glyph::CheckValve, &Stencil::check_valve},
      {Glyph::Tank, &Stencil::tank},
      {Glyph::Piston, &Stencil::piston},
      {Glyph::Pump, &Stencil::pump},
      {Glyph::Radiation, &Stencil::radiation},
      {Glyph::Gap, &Stencil::gap},
      {Glyph::Magnet, &Stencil::magnet}};
  Stencil stencil(picture, centre, along);
  const ComponentType& type = network.type(lead.part);
  const Domain domain = network.signature(lead.part).ports[lead.port].domain;
  const bool controlled = is_controlled(network, lead.part);
  if (type.is_source())
    return type.wiring == Wiring::Driving ? stencil.through_source(controlled)
                                          : stencil.across_source(controlled);
  if (lead.partner) stencil.dot();
  if (type.ports.size() == 2 && has_position(domain) && type.glyph != Glyph::Gear &&
      type.glyph != Glyph::Gyrator)
    return stencil.mover(is_angle(domain));
  (stencil.*known.at(type.glyph))();
}

void add_earth(Picture& picture, Point at) {
  picture.line({at, at + Point{0, 10}});
  for (const double k : {0, 1, 2})
    picture.line({at + Point{-11 + 4 * k, 10 + 4.5 * k}, at + Point{11 - 4 * k, 10 + 4.5 * k}});
}

void add_frame(Picture& picture, Point from, double width) {
  picture.line({from, from + Point{width, 0}}, {.width = 2});
  for (int k = 1; 7 * k <= width; ++k)
    picture.line({from + Point{7.0 * k, 0}, from + Point{7.0 * k - 7, 8}}, {.width = 1});
}

}  // namespace galvo::drawing
