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

void paint_guide(View& view, const Guide& guide) {
  const Point first = view.at(guide.points.front());
  const Point last = view.at(guide.points.back());
  const Point along = (last - first).direction();
  const Purpose purpose = guide.fixed ? Purpose::Frame : Purpose::Member;
  if (guide.is == Guide::Is::Path)
    return paint_line(view, guide, purpose,
                      {.colour = colours::grey, .width = 1.2, .dashed = true});
  if (guide.is == Guide::Is::Floor && guide.fixed) {
    view.begin(purpose, guide.name);
    const Point down = view.way(guide.points[0](view.scene.poses.start), guide.below);
    const double drop = guide.under == 0 ? 0 : radius_of(view, view.scene.links[guide.under]);
    add_frame(view.picture, 0.5 * (first + last) + drop * down,
              guide.under == 0 || view.scene.poses.frames.size() > 1 ? (last - first).length() : 84,
              down);
  } else if (guide.is == Guide::Is::Plane) {
    paint_line(view, guide, purpose,
               {.colour = colours::grey, .width = 1, .fill = guide.fixed ? "#f1f1f1" : ""});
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
/// it is all below its pivots.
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
  const bool weighs = scene.poses.gravity.dot(view.up) < -0.5;
  if (weighs && !scene.closed) return rise(scene.links[pin.link]) < 0.3;
  double sum = 0;
  for (const Link& link : std::span(scene.links).subspan(1)) sum += rise(link);
  return sum < -0.1 && rise(scene.links[pin.link]) < 0;
}

/// How far a wheel on this pivot reaches, so that its bracket can pass it.
double clearance(View& view, const Pin& pin) {
  const Link& link = view.scene.links[pin.link];
  const bool centred =
      link.is == Link::Is::Body &&
      view.scene.poses.same(pin.at(view.scene.poses.start), view.scene.at_start(pin.link).origin);
  return centred ? radius_of(view, link) : 0;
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
    const Point away{0, hangs(view, pin) ? -1.0 : 1.0};
    const Point foot = at + (16 + clearance(view, pin)) * away;
    view.picture.polygon({at, foot - Point{10, 0}, foot + Point{10, 0}},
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
                       each.is == Stretch::Is::Rod ? 2.5 : 1.3,
                       {},
                       coupling});
    const Locus middle = [from = each.from, to = each.to](const Configuration& q) {
      return 0.5 * (from(q) + to(q));
    };
    if (named.insert(each.name).second)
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
    if (pin.turns) view.picture.circle(view.at(pin.at), 3.5, {.fill = colours::paper});
    if (!view.scene.freedoms.contains(
            view.scene.network.node_names.find(pin.name).value_or(absent)))
      view.label(pin.name, pin.at, {0, pin.turns ? 0.0 : 24.0}, {shortened(pin.name)},
                 colours::grey);
  }
}

}  // namespace galvo::drawing
