#include "graphics/schematic/symbols.hpp"

#include <map>
#include <numbers>

#include "graphics/schematic/labels.hpp"

namespace galvo::drawing {
namespace {

using namespace picture;
using std::numbers::pi;

class Stencil : public Tracer {
 public:
  using Tracer::Tracer;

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
    for (const double y : {3, -3, -9}) line({{0, y}, {0, y - 3}}, {.width = 1});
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
  /// A plate, a gap and a bumper, which stands on a spring if it yields.
  void stop(bool yields) {
    line({{-22, 0}, {-12, 0}});
    line({{-12, -11}, {-12, 11}}, {.width = 2.5});
    polygon(arc_points({3, 0}, 7, pi / 2, 3 * pi / 2, 1.2), {.fill = colours::ink});
    if (!yields) return line({{3, 0}, {22, 0}});
    line({{3, 0}, {6, 6}, {10, -6}, {14, 6}, {18, -6}, {20, 0}, {22, 0}}, {.width = 1.2});
  }
  /// A peg with a gap and a bumper on each side of it.
  void play() {
    line({{-22, 0}, {-22, 14}, {0, 14}});
    line({{0, 14}, {0, -7}}, {.width = 2.5});
    line({{-15, 7}, {-15, -12}, {15, -12}, {15, 7}});
    line({{15, 0}, {22, 0}});
    for (const double side : {-1, 1})
      polygon(arc_points({15 * side, 0}, 6, pi / 2, pi / 2 + side * pi), {.fill = colours::ink});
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
    arc({0, 0}, 14, 0, pi, 1);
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
  void lever() {
    stubs(16);
    picture_.line({centre_ + Point{-13, 1}, centre_ + Point{13, -9}}, {.width = 2.5});
    picture_.polygon({centre_ + Point{0, -3}, centre_ + Point{-6, 8}, centre_ + Point{6, 8}});
    picture_.circle(centre_, 16, {.width = 1});
  }
  void rack() {
    stubs(0);
    for (int k = -18; k <= 18; k += 6) line({{1.0 * k, 0}, {1.0 * k, 4}});
  }
  /// A mass or an inertia, as a network has it.
  void mass() {
    stubs(12);
    polygon({{-12, -14}, {6, -14}, {6, 14}, {-12, 14}}, {.fill = colours::tint});
    line({{-4, 18}, {12, 18}, {12, -14}});
  }
  void instance(bool earthed) {
    polygon({{-22, -16}, {22, -16}, {22, 16}, {-22, 16}}, {.fill = colours::faint});
    picture_.circle(at({-15, 0}), 2, {.colour = {}, .fill = colours::ink});
    if (!earthed) return;
    const double side = along_.y == 0 ? -1 : 1;  // away from the label
    line({{0, 16 * side}, {0, 26 * side}});
    for (const double k : {0, 1, 2})
      line({{-11 + 4 * k, (26 + 4.5 * k) * side}, {11 - 4 * k, (26 + 4.5 * k) * side}});
  }
  void ellipsis() {
    for (const double x : {-10, 0, 10})
      picture_.circle(at({x, 0}), 1.8, {.colour = {}, .fill = colours::ink});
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
  /// A ram, which sets the distance between its ends. The arrow is beside its first node.
  void motion_source() {
    stubs(13);
    for (const double x : {-13, 13}) line({{x, -14}, {x, 14}}, {.width = 3});
    for (const double x : {-11, 11}) picture_.arrow(centre_, at({x, 0}));
    dot();
  }
  /// A source with its waveform inside, and its sign or its direction outside.
  void waveform(const std::vector<Point>& sketch, bool through) {
    ring(false);
    std::vector<Point> points = sketch;
    for (Point& point : points) point = centre_ + Point{20 * point.x - 10, 6 - 12 * point.y};
    picture_.line(std::move(points), {.width = 1.2});
    if (through) return polygon({{22, 0}, {16, -4}, {16, 4}}, {.width = 1, .fill = colours::ink});
    line({{-22, 11}, {-16, 11}}, {.width = 1.2});
    line({{-19, 8}, {-19, 14}}, {.width = 1.2});
  }
  /// Marks the first node.
  void dot() { picture_.circle(at({-20, -13}), 2, {.colour = {}, .fill = colours::ink}); }

 private:
  void ring(bool diamond) {
    stubs(diamond ? 18 : 16);
    if (diamond) return polygon({{-18, 0}, {0, 16}, {18, 0}, {0, -16}});
    picture_.circle(centre_, 16);
  }
  void lettered(const char* letter) {
    ring(false);
    picture_.text({centre_, letter, Anchor::Middle, 16});
  }
};

void add_source(Stencil& stencil, const Network& network, const Lead& lead) {
  const bool controlled = is_controlled(network, lead.part);
  const bool through = lead.type->wiring == Wiring::Driving;
  if (!through && has_position(lead.domain)) return stencil.motion_source();
  if (const auto sketch = waveform_of(network, lead.part).sketch; !sketch.empty())
    return stencil.waveform(sketch, through);
  return through ? stencil.through_source(controlled) : stencil.across_source(controlled);
}

void add_glyph(Stencil& stencil, Glyph glyph) {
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
      {Glyph::Gyrator, &Stencil::gyrator},
      {Glyph::Gear, &Stencil::gear},
      {Glyph::Lever, &Stencil::lever},
      {Glyph::Rack, &Stencil::rack},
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
  (stencil.*known.at(glyph))();
}

/// What circuitikz calls the symbol, if it has the same one.
std::string_view standard_style(const Network& network, const Lead& lead, bool bulges_left) {
  static const std::map<Glyph, std::string_view> styles = {
      {Glyph::Resistor, "R"},    {Glyph::Capacitor, "C"},  {Glyph::VariableCapacitor, "vC"},
      {Glyph::Diode, "D*"},      {Glyph::Switch, "nos"},   {Glyph::Crystal, "PZ"},
      {Glyph::Spring, "spring"}, {Glyph::Damper, "damper"}};
  if (lead.type->is_source()) {
    if (has_position(lead.domain) || !waveform_of(network, lead.part).sketch.empty()) return {};
    if (is_controlled(network, lead.part))
      return lead.type->wiring == Wiring::Driving ? "cI" : "cV";
    return lead.type->wiring == Wiring::Driving ? "I" : "V";
  }
  if (lead.type->glyph == Glyph::Inductor) return bulges_left ? "L" : "L, mirror";
  const auto found = styles.find(lead.type->glyph);
  return found == styles.end() ? "" : found->second;
}

}  // namespace

void add_symbol(Picture& picture, const Network& network, const Lead& lead, Point centre,
                Point along, bool mirrored) {
  const Glyph glyph = lead.type->glyph;
  Stencil stencil(
      picture, centre, along,
      mirrored && (glyph == Glyph::Inductor || glyph == Glyph::Gyrator || glyph == Glyph::Switch));
  if (lead.of == Lead::Of::Instance) return stencil.instance(lead.earthed);
  if (lead.of == Lead::Of::Ellipsis) return stencil.ellipsis();
  if (lead.coupling) stencil.dot();
  if (lead.type->wiring == Wiring::Grounded && has_position(lead.domain)) return stencil.mass();
  if (glyph == Glyph::Stop) {
    if (network.constant(lead.part, "min") && network.constant(lead.part, "max"))
      return stencil.play();
    return stencil.stop(lead.type->is(Behaviour::CompliantStop));
  }
  if (glyph == Glyph::Rack && is_angle(lead.domain)) return stencil.gear();
  if (lead.type->ports.size() == 2 && has_position(lead.domain) && glyph != Glyph::Gear &&
      glyph != Glyph::Gyrator && glyph != Glyph::Lever && glyph != Glyph::Rack)
    return stencil.mover(is_angle(lead.domain));
  const Point side = stencil.at({0, 1}) - centre;
  picture.meaning.standard = {standard_style(network, lead, (side + along.turned()).length() < 1),
                              centre - symbol_reach * along, centre + symbol_reach * along};
  lead.type->is_source() ? add_source(stencil, network, lead) : add_glyph(stencil, glyph);
  picture.meaning.standard = {};
}

void add_plain_symbol(Picture& picture, const ComponentType& type, Domain domain, Point centre,
                      Point along, bool mirrored) {
  if (!type.is_source() && type.glyph != Glyph::Stop) {
    // Only the symbols of sources and stops look into the network.
    Lead lead{.type = &type, .domain = domain};
    if (centre.x != 0) lead.coupling = 0;
    return add_symbol(picture, Network(), lead, centre, along, mirrored);
  }
  Stencil stencil(picture, centre, along);
  if (!type.is_source()) return stencil.stop(type.is(Behaviour::CompliantStop));
  if (type.wiring == Wiring::Driving) return stencil.through_source(false);
  has_position(domain) ? stencil.motion_source() : stencil.across_source(false);
}

void add_earth(Picture& picture, Point at) {
  picture.meaning.standard = {"ground", at, at};
  picture.line({at, at + Point{0, 10}});
  for (const double k : {0, 1, 2})
    picture.line({at + Point{-11 + 4 * k, 10 + 4.5 * k}, at + Point{11 - 4 * k, 10 + 4.5 * k}});
  picture.meaning.standard = {};
}

void add_frame(Picture& picture, Point middle, double width, Point inward) {
  const Point along = inward.turned();
  const Point from = middle - width / 2 * along;
  picture.line({from, from + width * along}, {.width = 2});
  for (int k = 1; 7 * k <= width; ++k)
    picture.line({from + 7.0 * k * along, from + (7.0 * k - 7) * along + 8 * inward}, {.width = 1});
}

}  // namespace galvo::drawing
