// The symbols of a schematic, each with its pins on the grid.

#include <algorithm>

#include "graphics/schematic/symbols.hpp"
#include "graphics/schematic/transistors.hpp"
#include "graphics/sketch/board.hpp"

namespace galvo::sketching {
namespace {

using namespace picture;

constexpr Cell rightward{1, 0};
constexpr Cell downward{0, 1};

/// Draws a port from its first node, along a unit vector, to its second.
void add_port(Stamp& stamp, const ComponentType& type, std::size_t port, Cell centre, Cell along) {
  const Domain domain = first_of(type.ports[port].fits);
  const Point way = in_pixels(along).direction();
  drawing::add_plain_symbol(stamp.picture, type, domain, in_pixels(centre), way, centre.x < 0);
  for (const int side : {-1, 1}) {
    const Cell out{side * along.x, side * along.y};
    const Cell pin = centre + out + out;
    stamp.picture.line({in_pixels(centre) + side * drawing::symbol_reach * way, in_pixels(pin)});
    stamp.pins.push_back({2 * port + (side > 0 ? 1 : 0), pin, out, has_position(domain)});
  }
}

/// What moves lies level, as do the parts of a circuit, but for sources, tanks and stores of heat.
Stamp one_port_stamp(const ComponentType& type) {
  const Domain domain = first_of(type.ports[0].fits);
  Cell along = rightward;
  if (has_position(domain)) {
    // A source of motion moves its first node, and one of force its second: each is on the right.
    if (type.is(Behaviour::AcrossSource)) along = {-1, 0};
  } else if (type.is_source() || type.glyph == Glyph::Tank ||
             (type.glyph == Glyph::Capacitor && !type.has_power())) {
    along = type.wiring == Wiring::Driving ? Cell{0, -1} : downward;
  }
  Stamp stamp;
  add_port(stamp, type, 0, {}, along);
  return stamp;
}

/// What a coupling moves is on its right, in line with it, and its frame is below.
void add_mover(Stamp& stamp, const ComponentType& type) {
  const Point centre = in_pixels({2, 0});
  drawing::add_plain_symbol(stamp.picture, type, first_of(type.ports[1].fits), centre, {-1, 0},
                            false);
  stamp.pins.push_back({2, {4, 0}, rightward, true});
  stamp.pins.push_back({3, {2, 2}, downward, true});
  stamp.picture.line({centre + Point{drawing::symbol_reach, 0}, in_pixels({4, 0})});
  stamp.picture.line({centre + Point{0, 16}, in_pixels({2, 2})});
}

/// The ports stand side by side, with a core, a shaft or a dashed line between them.
Stamp two_port_stamp(const ComponentType& type) {
  const bool coils = type.glyph == Glyph::Inductor && (type.ports[1].fits & ~mechanical) != 0;
  const int apart = coils || type.glyph == Glyph::Gyrator ? 1 : 2;
  Stamp stamp{.half = {2 * apart - 1, 1}};
  add_port(stamp, type, 0, {-apart, 0}, downward);
  const bool drives =
      (type.ports[0].fits & mechanical) == 0 && (type.ports[1].fits & ~mechanical) == 0;
  drives ? add_mover(stamp, type) : add_port(stamp, type, 1, {apart, 0}, downward);
  if (coils) {
    for (const double x : {-2.5, 2.5}) stamp.picture.line({{x, -22}, {x, 22}}, {.width = 1.2});
  } else if (apart > 1) {
    stamp.picture.line({{-24, 0}, {24, 0}}, {.colour = colours::blue, .dashed = true});
  }
  return stamp;
}

/// A block or a drum, which may be joined on either side.
Stamp grounded_stamp(const ComponentType& type) {
  const Domain domain = first_of(type.ports[0].fits);
  Stamp stamp;
  stamp.picture.rectangle({-square, -square, square, square}, {.fill = colours::tint});
  if (is_angle(domain)) {
    drawing::Tracer(stamp.picture, {-5, 0}, {1, 0})
        .arc_arrow({}, 9, -1.5, 1.7, 1.5, {colours::blue, 1.2});
  } else if (has_position(domain)) {
    stamp.picture.arrow({-11, 0}, {12, 0}, {colours::blue, 1.2});
  }
  for (const int side : {-1, 1})
    stamp.pins.push_back({0, {side, 0}, {side, 0}, has_position(domain)});
  return stamp;
}

Stamp transistor_stamp(Glyph glyph) {
  Stamp stamp{.pins = {{0, {1, -2}, {0, -1}}, {1, {-2, 0}, {-1, 0}}, {2, {1, 2}, downward}}};
  const Point centre = in_pixels({1, 0});
  drawing::add_transistor(stamp.picture, glyph, centre, 1, -1);
  stamp.picture.line({centre - Point{drawing::control_reach, 0}, in_pixels({-2, 0})});
  for (const int side : {-1, 1})
    stamp.picture.line(
        {centre + Point{0, side * drawing::channel_reach}, in_pixels({1, 2 * side})});
  return stamp;
}

Stamp amplifier_stamp() {
  Stamp stamp{.half = {1, 2},
              .pins = {{0, {-2, 1}, {-1, 0}}, {1, {-2, -1}, {-1, 0}}, {2, {2, 0}, rightward}}};
  stamp.picture.polygon({{-26, -34}, {-26, 34}, {32, 0}});
  stamp.picture.line({{32, 0}, {40, 0}});
  for (const double side : {-1, 1}) {
    stamp.picture.line({{-40, 20 * side}, {-26, 20 * side}});
    stamp.picture.text({{-17, 16 * side}, side > 0 ? "+" : "−", Anchor::Middle});
  }
  return stamp;
}

Stamp core_stamp() {
  Stamp stamp;
  for (const double x : {-2.5, 2.5}) stamp.picture.line({{x, -20}, {x, 20}}, {.width = 1.2});
  for (const double x : {-20, 20}) stamp.picture.arrow({0.3 * x, 0}, {x, 0}, {.width = 1.2});
  return stamp;
}

}  // namespace

std::optional<Stamp> stamp_of(const ComponentType& type) {
  if (type.wiring > Wiring::Linking) return std::nullopt;
  if (type.wiring == Wiring::Linking) return core_stamp();
  if (type.wiring == Wiring::Grounded) return grounded_stamp(type);
  if (type.is(Behaviour::Transistor)) return transistor_stamp(type.glyph);
  if (type.is(Behaviour::Amplifier)) return amplifier_stamp();
  const auto listed =
      std::ranges::count_if(type.ports, [](const Port& port) { return port.needs.empty(); });
  return listed == 2 ? two_port_stamp(type) : one_port_stamp(type);
}

/// The first half of the ports are on the left, and the others on the right.
Stamp stamp_of(const std::vector<std::string>& ports) {
  const int count = static_cast<int>(ports.size());
  const int rows = std::max(1, (count + 1) / 2);
  Stamp stamp{.half = {3, rows}};
  const Point corner = in_pixels(stamp.half);
  stamp.picture.rectangle({-corner.x, -corner.y, corner.x, corner.y}, {.fill = colours::faint});
  for (int k = 0; k < count; ++k) {
    const auto terminal = static_cast<std::size_t>(k);
    const int side = k < rows ? -1 : 1;
    const Cell pin{4 * side, 2 * (k % rows) - rows + 1};
    const Point edge{side * corner.x, in_pixels(pin).y};
    stamp.picture.line({edge, in_pixels(pin)});
    stamp.picture.text(
        {{edge.x / 2, edge.y}, shortened(ports[terminal], 9), Anchor::Middle, 11, colours::grey});
    stamp.pins.push_back({terminal, pin, {side, 0}, ports[terminal] == "frame"});
  }
  return stamp;
}

}  // namespace galvo::sketching
