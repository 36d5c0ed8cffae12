// What explains a mechanism and is no part of it: its coordinates, gravity and the axes.

#include <algorithm>
#include <numbers>
#include <utility>

#include "graphics/mechanism/view.hpp"

namespace galvo::drawing {
namespace {

using namespace picture;
using std::numbers::pi;

constexpr Pen mark_pen{colours::blue, 1.2};
constexpr Pen datum_pen{.colour = colours::grey, .width = 0.8, .dashed = true};

/// An arrow beside the body, on the side where there is room.
void mark_slide(View& view, const Freedom& own) {
  constexpr double length = 32;
  const Point at = view.at(own.at);
  const Point way = view.way(own.at(view.scene.poses.start), own.direction);
  const Point across =
      way.turned().y > 0.01 || (std::abs(way.turned().y) <= 0.01 && way.turned().x > 0)
          ? -1 * way.turned()
          : way.turned();
  const double first = reach_of(view, view.scene.links[own.link], view.unproject(across)) + 11;
  Point tail = at + first * across;
  for (int k = 0; k < 8; ++k) {
    const int ring = k / 2;
    const Point tried = at + (k % 2 == 0 ? 1 : -1) * (first + 8 * ring) * across;
    const auto clear = [&](double along) {
      const Point on = tried + along * way;
      return view.picture.is_clear(Box{on.x, on.y, on.x, on.y}.grown(5));
    };
    if (!std::ranges::all_of(std::array{0.0, 8.0, 16.0, 24.0, length}, clear)) continue;
    tail = tried;
    break;
  }
  view.picture.line({tail - 5 * across, tail + 5 * across}, mark_pen);
  view.picture.arrow(tail, tail + length * way, mark_pen);
  view.label(own.name, own.at, tail + (length + 2) * way - at, {shortened(own.name, 20)},
             colours::blue);
}

/// The way along an axis that is not barred by the frame, and how many pixels it runs through
/// bodies.
std::pair<Vec, double> end_of_axis(View& view, Vec pivot, Vec axis) {
  const Scene& scene = view.scene;
  const Vec along = axis;
  for (const Pin& pin : scene.pins) {
    const bool upright = std::abs(pin.axis.dot(view.up)) > 0.8;
    if (pin.toward.length() > 0 && pin.axis.length() > 0 &&
        scene.poses.same(pin.at(scene.poses.start), pivot))
      axis = (upright == (pin.toward.dot(along) > 0) ? 1 : -1) * along;
  }
  double length = 12;
  for (const Link& link : std::span(scene.links).subspan(1)) {
    const Vec offset = view.scale * (link.carrier(scene.poses.start).origin - pivot);
    const Vec flat = axis.off(view.toward);
    if (offset.off(axis).length() <= 1 + reach_of(view, link, offset.off(axis).unit()) &&
        flat.length() > 0.3)
      length =
          std::max(length, offset.dot(axis) + reach_of(view, link, flat.unit()) / flat.length());
  }
  return {axis, length};
}

/// An arc from the angle's zero to where it starts, or a short one if that is too near. What has no
/// arm in space gets a ring round its axis. The arrow always shows the positive sense.
void mark_turn(View& view, const Freedom& own, double extra) {
  const Scene& scene = view.scene;
  const Link& link = scene.links[own.link];
  const Vec pivot = own.at(scene.poses.start);
  Vec centre = pivot;
  Vec ray = own.ray;
  double radius = 44 + extra;
  const double angle = std::remainder(own.angle, 2 * pi);
  const bool measured = std::abs(angle) > 0.25 && ray.length() > 0;
  double from = measured ? std::min(-angle, 0.0) : 0.12;
  double to = measured ? std::max(-angle, 0.0) : 0.75;
  if (ray.length() == 0 && scene.poses.normal) {
    ray = (view.right + 0.3 * view.up).unit();
    radius =
        std::max(reach_of(view, link, ray) + 10, link.body.shape == BodyShape::Rod ? 44.0 : 0) +
        extra;
    const double sweep = std::min(0.8, 50 / radius);
    from = own.direction.dot(view.toward) > 0 ? 0 : -sweep;
    to = from + sweep;
  } else if (ray.length() == 0) {
    const auto [out, length] = end_of_axis(view, pivot, own.direction);
    centre = pivot + (length + 26 + extra) / view.scale * out;
    view.picture.line({view.project(pivot), view.project(centre + 14 / view.scale * out)},
                      datum_pen);
    ray = (-1 * view.toward + 0.01 * view.right).off(own.direction).unit();
    radius = 13;
    from = 0.6;
    to = 2 * pi - 0.6;
  }
  const auto on_arc = [&](double turn, double size) {
    return view.project(centre +
                        size / view.scale *
                            (std::cos(turn) * ray + std::sin(turn) * own.direction.cross(ray)));
  };
  if (measured) view.picture.line({view.project(centre), on_arc(-angle, radius + 20)}, datum_pen);
  if (link.is == Link::Is::Ray && std::ranges::count(scene.pins, own.link, &Pin::link) == 0)
    view.picture.line({view.project(centre), on_arc(0, radius + 20)}, datum_pen);
  std::vector<Point> arc;
  for (int k = 0; k <= 32; ++k) arc.push_back(on_arc(from + (to - from) * k / 32, radius));
  view.picture.arrow(std::move(arc), mark_pen);
  view.label(own.name, own.at, on_arc((from + to) / 2, radius + 9) - view.project(pivot),
             {shortened(own.name, 20)}, colours::blue);
}

/// To the right of all else.
void mark_space(View& view) {
  const Poses& poses = view.scene.poses;
  const Box all = view.picture.bounds();
  const auto flat = [&](Vec v) { return Point{v.dot(view.right), -v.dot(view.up)}; };
  std::vector<Text> names;
  const auto arrow = [&](Point from, Point to, const std::string& name) {
    view.picture.arrow(from, to, {colours::grey, 1.2});
    names.push_back(lettered({to, name, Anchor::Start, 12, colours::grey}));
  };
  view.picture.meaning = {};
  if (const Point down = flat(poses.gravity); down.length() > 0.1) {
    const Point middle{all.right + 70, all.top + 18};
    arrow(middle - 18 * down.direction(), middle + 18 * down.direction(), "g");
  }
  const Point origin{all.right + 70, std::max(all.bottom - 10, all.top + 100)};
  for (std::size_t k = 0; k < 3 && !poses.normal; ++k)
    arrow(origin, origin + 32 * flat(frame_axes.at(k)), std::string(1, "xyz"[k]));
  for (Text& name : names) view.picture.text_near(std::move(name), 5);
}

}  // namespace

/// The coordinates are left out of an animation, where they would not keep their meaning.
void paint_marks(View& view) {
  std::map<Point, double> crowds;  // how much wider the next arc at each pivot must be
  for (const Action& action : view.scene.actions) {
    const Point at = view.at(action.at);
    if (action.turns) crowds[{std::round(at.x), std::round(at.y)}] += 5;
  }
  for (const auto& [node, own] : view.scene.freedoms) {
    if (!own.marked || view.scene.poses.frames.size() > 1) continue;
    view.begin(Purpose::Other, node == time_node ? "" : own.name);
    const Point at = view.at(own.at);
    double& extra = crowds[{std::round(at.x), std::round(at.y)}];
    own.turns ? mark_turn(view, own, std::exchange(extra, extra + 14)) : mark_slide(view, own);
  }
  mark_space(view);
}

}  // namespace galvo::drawing
