// What holds the bodies, and what acts on them.

#include <algorithm>
#include <numbers>

#include "graphics/mechanism/view.hpp"
#include "graphics/schematic/symbols.hpp"

namespace galvo::drawing {
namespace {

using namespace picture;
using std::numbers::pi;

/// One line if it keeps still, and otherwise a piece at a time.
void paint_line(View& view, const Guide& guide, Purpose purpose, Pen pen) {
  std::vector<Point> points;
  points.reserve(guide.points.size());
  for (const Locus& each : guide.points) points.push_back(view.at(each));
  if (guide.fixed || view.scene.poses.frames.size() == 1) {
    view.begin(purpose, guide.name);
    return view.picture.line(std::move(points), pen);
  }
  for (std::size_t k = 1; k < points.size(); ++k) {
    view.begin(purpose, guide.name, {guide.points[k - 1], guide.points[k]});
    view.picture.line({points[k - 1], points[k]}, pen);
  }
}

/// It is moved clear of the block that slides on it.
void paint_wedge(View& view, const Guide& guide) {
  const Point down = view.way({}, guide.below);
  const Point slope = (view.at(guide.points[1]) - view.at(guide.points[0])).direction();
  const double drop = radius_of(view, view.scene.links[guide.under]) /
                      std::abs(slope.x * down.y - slope.y * down.x);
  std::vector<Point> points;
  points.reserve(guide.points.size());
  for (const Locus& each : guide.points) points.push_back(view.at(each) + drop * down);
  view.begin(Purpose::Member, guide.name, {guide.points[0]});
  view.picture.polygon(points, {.fill = colours::tint});
}

void paint_guide(View& view, const Guide& guide) {
  if (guide.is == Guide::Is::Wedge) return paint_wedge(view, guide);
  const Point first = view.at(guide.points.front());
  const Point last = view.at(guide.points.back());
  const Point along = (last - first).direction();
  const Purpose purpose = guide.fixed ? Purpose::Frame : Purpose::Member;
  if (guide.is == Guide::Is::Path)
    return paint_line(view, guide, purpose,
                      {.colour = colours::grey, .width = 1.2, .dashed = true});
  if (guide.is == Guide::Is::Floor && guide.fixed) {
    view.begin(purpose, guide.name);
    Point down = along.turned();
    const Point below = view.way(guide.points[0](view.scene.poses.start), guide.below);
    if (down.x * below.x + down.y * below.y < 0) down = -1 * down;
    const double drop =
        guide.under == 0 ? 0 : reach_of(view, view.scene.links[guide.under], view.unproject(down));
    const bool cut = guide.under != 0 && !guide.whole && view.scene.poses.frames.size() == 1;
    add_frame(view.picture, 0.5 * (first + last) + drop * down, cut ? 84 : (last - first).length(),
              down);
  } else if (guide.is == Guide::Is::Plane) {
    paint_line(view, guide, purpose,
               {.colour = colours::grey, .width = 1, .fill = "#ececec", .opacity = 0.7});
  } else {
    paint_line(view, guide, purpose, {"#999999", 3});
    for (const double side : {-1, 1}) {
      if (guide.fixed) add_frame(view.picture, side < 0 ? first : last, 21, side * along);
    }
  }
  if (!view.scene.freedoms.contains(
          view.scene.network.node_names.find(guide.name).value_or(absent)))
    view.label(guide.name, guide.points.front(), 18 * along, {shortened(guide.name)},
               colours::grey);
}

/// An open chain hangs from a ceiling, unless it starts upward. A loop stands on the ground, unless
/// it is all below its pivots. What is balanced stands, unless it is a pulley.
bool hangs(const View& view, const Pin& pin) {
  const Scene& scene = view.scene;
  const Vec pivot = pin.at(scene.poses.start);
  const auto rise = [&](const Link& link) {
    Vec sum = link.carrier(scene.poses.start).origin - pivot;
    for (const Vec point : link.points)
      sum = sum + link.carrier(scene.poses.start).point(point) - pivot;
    if (link.is == Link::Is::Ray) sum = link.carrier(scene.poses.start).axes[0];
    return scene.poses.same(sum, {}) ? 0 : sum.unit().dot(view.up);
  };
  const Link& own = scene.links[pin.link];
  const bool weighs = scene.poses.gravity.dot(view.up) < -0.5;
  if (std::abs(pin.axis.dot(view.up)) > 0.8) return rise(own) < -0.5;
  if (own.is == Link::Is::Body && scene.poses.same(own.carrier(scene.poses.start).origin, pivot))
    return weighs && std::ranges::count(scene.stretches, Stretch::Is::Cord, &Stretch::is) > 0;
  if (weighs && !scene.closed) return rise(own) < 0.3;
  double sum = 0;
  for (const Link& link : std::span(scene.links).subspan(1)) sum += rise(link);
  return sum < -0.1 && rise(own) < 0;
}

/// From a pin to its piece of the frame, on paper. The end of a level line is on a wall.
Point away_from(const View& view, const Pin& pin) {
  constexpr double level = 0.3;  // the sine of its slope
  const bool shaft = pin.axis.length() > 0;
  if (pin.toward.length() == 0) return {0, hangs(view, pin) ? -1.0 : 1.0};
  const Point way = view.way(pin.at(view.scene.poses.start), pin.toward);
  if (shaft) return {0, way.y > 0.9 ? -1.0 : 1.0};
  return std::abs(way.y) > level ? Point{0, way.y > 0 ? -1.0 : 1.0}
                                 : Point{way.x > 0 ? -1.0 : 1.0, 0};
}

/// How far a body that is centred on this pivot reaches, so that its bracket can pass it.
double clearance(View& view, const Pin& pin, Point away) {
  const Link& link = view.scene.links[pin.link];
  const bool centred =
      link.is == Link::Is::Body &&
      view.scene.poses.same(pin.at(view.scene.poses.start), view.scene.at_start(pin.link).origin);
  double most = centred ? reach_of(view, link, view.unproject(away)) : 0;
  for (const Guide& table : view.scene.guides) {
    if (table.on == 0 || table.on != pin.link) continue;
    for (const Locus& rim : table.points)
      most = std::max(most, (view.at(rim) - view.at(pin.at)).y * away.y);
  }
  return most;
}

/// A pin in space is a short barrel on its axis.
void paint_barrel(View& view, const Pin& pin) {
  constexpr int pieces = 16;
  constexpr double radius = 5;
  constexpr double half_length = 9;
  const Carrier& carrier = view.scene.links[pin.link].carrier;
  const Axes own = carrier(view.scene.poses.start);
  const Vec axis = (pin.axis.dot(view.toward) < 0 ? -1 : 1) * pin.axis;
  const Vec first = (view.right + 0.37 * view.up).off(axis).unit();
  const Vec at = pin.at(view.scene.poses.start);
  std::vector<Vec> rims;
  for (const double end : {half_length, -half_length}) {
    for (int k = 0; k <= pieces; ++k) {
      const double turn = 2 * pi * k / pieces;
      rims.push_back(
          own.own_point(at + 1 / view.scale *
                                 (end * axis + radius * (std::cos(turn) * first +
                                                         std::sin(turn) * axis.cross(first)))));
    }
  }
  view.solid(carrier, rims, {.width = 1.3, .fill = colours::paper}, true);
  rims.resize(pieces + 1);
  view.solid(carrier, rims, {.width = 1}, false);
}

void paint_elements(View& view, const Stretch& stretch) {
  constexpr double pitch = 30;
  Picture& picture = view.picture;
  const Point from = view.at(stretch.from);
  const Point to = view.at(stretch.to);
  const Point along = (to - from).direction();
  const double length = (to - from).length();
  const double half = pitch * static_cast<double>(stretch.leads.size() - 1) / 2;
  const double neck = std::min(half > 0 ? 30.0 : 24.0, length / 4);  // clear of a block
  const Point start = from + (stretch.walled ? 0 : neck) * along;
  const Point end = to - neck * along;
  if (stretch.walled) {
    view.begin(Purpose::Frame, "");
    add_frame(picture, from, 2 * half + 42, -1 * along);
  }
  view.begin(Purpose::Member, stretch.name, {stretch.from, stretch.to});
  picture.line({from, start});
  picture.line({end, to});
  for (const Point yoke : {start, end})
    picture.line({yoke - half * along.turned(), yoke + half * along.turned()});
  for (std::size_t k = 0; k < stretch.leads.size(); ++k) {
    const Lead& lead = stretch.leads[k];
    const Point side = (pitch * static_cast<double>(k) - half) * along.turned();
    const Point middle = 0.5 * (start + end) + side;
    picture.meaning.part = lead.name;
    if (lead.type->glyph == Glyph::Spring) {
      const double span = (end - start).length();
      const int peaks = 2 * static_cast<int>(std::clamp(span / 16, 3.0, 9.0));
      std::vector<Point> points = {start + side, start + side + 0.1 * span * along};
      for (int j = 0; j < peaks; ++j)
        points.push_back(start + side + (0.1 + 0.8 * (j + 0.5) / peaks) * span * along +
                         (j % 2 == 0 ? 9 : -9) * along.turned());
      points.insert(points.end(), {end + side - 0.1 * span * along, end + side});
      picture.line(std::move(points));
    } else {
      picture.line({start + side, middle - symbol_reach * along});
      picture.line({middle + symbol_reach * along, end + side});
      add_symbol(picture, view.scene.network, lead, middle, -1 * along);
    }
    const Locus centre = [from = stretch.from, to = stretch.to](const Configuration& q) {
      return 0.5 * (from(q) + to(q));
    };
    view.label(lead.name, centre, middle - view.at(centre) + 0.3 * side, lead.label);
  }
}

/// A circle round an axis, or straight on to the reader if the axis is edge on.
std::vector<Point> round_axis(const View& view, Vec at, Vec axis, double radius, double from,
                              double to) {
  const Vec first =
      (std::abs(axis.dot(view.right)) < 0.9 ? view.right : view.toward).off(axis).unit();
  std::vector<Point> points;
  for (int k = 0; k <= 40; ++k) {
    const double turn = from + (to - from) * k / 40;
    points.push_back(view.project(
        at + radius / view.scale * (std::cos(turn) * first + std::sin(turn) * axis.cross(first))));
  }
  return points;
}

/// A spiral for a spring, a drum in a shoe for a damper, and an arrow for what drives.
void paint_turning(View& view, const Action& action, double radius) {
  Picture& picture = view.picture;
  const Vec at = action.at(view.scene.poses.start);
  const Vec axis = action.direction(view.scene.poses.start);
  const Point centre = view.project(at);
  const auto arc = [&](double size, double from, double to) {
    return round_axis(view, at, axis, size, from, to);
  };
  const Glyph glyph = action.lead.type->glyph;
  if (action.lead.type->is_source() || action.is_drive) {
    const bool pushes = action.lead.type->is(Behaviour::ThroughSource);
    if (!pushes) picture.line(arc(radius - 5, 0, 2 * pi), {colours::grey, 4});
    picture.arrow(arc(radius + 2, -0.4, 3.9),
                  {pushes ? colours::vermilion : colours::ink, pushes ? 2 : 1.5});
  } else if (glyph == Glyph::CoilSpring) {
    std::vector<Point> spiral = arc(radius, 0, 2.5 * pi);
    const auto more = arc(radius, 2.5 * pi, 5 * pi);
    spiral.insert(spiral.end(), more.begin(), more.end());
    for (std::size_t k = 0; k < spiral.size(); ++k)
      spiral[k] = centre + (0.2 + 0.8 * static_cast<double>(k) / 81) * (spiral[k] - centre);
    picture.line(std::move(spiral), {.width = 1.2});
  } else if (glyph == Glyph::Damper) {
    picture.line(arc(radius - 4, 0, 2 * pi), {.width = 1.2});
    for (const double side : {0.0, pi})
      picture.line(arc(radius, side + 0.5, side + 2.6), {.width = 2.5});
  } else {
    picture.line(arc(radius, 0, 2 * pi), {.width = 1});
    const Point rim = arc(radius, 0, pi / 4).back();
    picture.line({rim, rim + Point{14, 0}});
    add_symbol(picture, view.scene.network, action.lead, rim + Point{14 + symbol_reach, 0}, {1, 0});
  }
}

}  // namespace

void paint_guides(View& view) {
  for (const Guide& guide : view.scene.guides) paint_guide(view, guide);
}

void paint_supports(View& view) {
  std::set<Point> done;
  for (const Pin& pin : view.scene.pins) {
    const Point at = view.at(pin.at);
    if (pin.host != 0 || !done.insert({std::round(at.x), std::round(at.y)}).second) continue;
    view.begin(Purpose::Frame, pin.name);
    if (!pin.turns) {
      add_frame(view.picture, at + Point{0, radius_of(view, view.scene.links[pin.link])}, 98,
                {0, 1});
      continue;
    }
    const Point away = away_from(view, pin);
    const Point foot = at + ((pin.axis.length() > 0 ? 22 : 16) + clearance(view, pin, away)) * away;
    view.picture.polygon({at, foot - 10 * away.turned(), foot + 10 * away.turned()},
                         {.width = 1.2, .fill = colours::faint});
    add_frame(view.picture, foot, 42, away);
  }
}

void paint_stretches(View& view) {
  std::set<std::string> named;
  for (const Stretch& each : view.scene.stretches) {
    if (each.is == Stretch::Is::Elements) {
      paint_elements(view, each);
      continue;
    }
    const bool coupling = each.is == Stretch::Is::Coupling;
    view.begin(each.is == Stretch::Is::Rod ? Purpose::Bar : Purpose::Member, each.name,
               {each.from, each.to});
    view.picture.line({view.at(each.from), view.at(each.to)},
                      {coupling ? colours::blue : colours::ink,
                       each.is == Stretch::Is::Rod || each.is == Stretch::Is::Axle ? 2.5 : 1.3,
                       {},
                       coupling});
    const Locus middle = [from = each.from, to = each.to](const Configuration& q) {
      return 0.5 * (from(q) + to(q));
    };
    if (each.is != Stretch::Is::Axle && named.insert(each.name).second)
      view.label(each.name, middle, {},
                 coupling ? each.leads[0].label : std::vector{shortened(each.name)});
  }
}

void paint_actions(View& view, NodeId linked) {
  std::map<Point, double> radii;  // that are taken at each pivot
  for (const Action& action : view.scene.actions) {
    if (action.is_drive && std::max(action.lead.a, action.lead.b) == linked) continue;
    const Point at = view.at(action.at);
    const Vec place = action.at(view.scene.poses.start);
    if (action.turns) {
      double& radius = radii.try_emplace({std::round(at.x), std::round(at.y)}, 8).first->second;
      view.begin(Purpose::Member, action.lead.name, {action.at});
      paint_turning(view, action, radius += 9);
      view.label(action.lead.name, action.at, {}, action.lead.label);
      view.lead_to(radius);
      continue;
    }
    constexpr double length = 66;
    const Locus tip = [&action, reach = length / view.scale](const Configuration& q) {
      return action.at(q) + reach * action.direction(q);
    };
    const Point way = view.way(place, action.direction(view.scene.poses.start));
    view.begin(Purpose::Member, action.lead.name, {action.at, tip});
    view.picture.arrow(at, at + length * way, {colours::vermilion, 2});
    view.label(action.lead.name, action.at, (length - 12) * way, action.lead.label);
  }
}

void paint_pins(View& view) {
  for (const Pin& pin : view.scene.pins) {
    view.begin(Purpose::Pin, pin.name, {pin.at});
    if (pin.axis.length() > 0) {
      paint_barrel(view, pin);
    } else if (pin.turns) {
      view.picture.circle(view.at(pin.at), 3.5, {.fill = colours::paper});
    }
    if (!view.scene.freedoms.contains(
            view.scene.network.node_names.find(pin.name).value_or(absent)))
      view.label(pin.name, pin.at, {0, pin.turns ? 0.0 : 24.0}, {shortened(pin.name)},
                 colours::grey);
  }
}

}  // namespace galvo::drawing
