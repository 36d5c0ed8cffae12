// What a body's formulas say holds it. A point that keeps its distance from a centre as an angle
// turns it is on a rod; one that keeps to a straight line is on a rail. The centre is then read in
// the same way, until it is a point of something that is already there. Of any other point, only
// the path is known.

#include <algorithm>
#include <numbers>

#include "graphics/mechanism/scene.hpp"

namespace galvo::drawing {
namespace {

using std::numbers::pi;

/// How a coordinate takes a point round a circle.
struct Orbit {
  NodeId node = 0;
  Locus centre;
  Carrier arm;  // from the centre, with x towards the point and z along the axis
};

/// The centre is halfway between the places at two values that are half a turn apart.
std::optional<Orbit> orbit_of(const Poses& poses, const Locus& point, NodeId node) {
  const Configuration& q = poses.trials[1];
  const Vec first = point(poses.moved(q, node)) - point(q);
  const Vec second = point(poses.moved(q, node, 2)) - point(poses.moved(q, node));
  const double bend = std::atan2(first.cross(second).length(), first.dot(second));
  if (!(bend > 1e-6)) return std::nullopt;
  const double half_turn = pi * poses.step(node) / bend;
  const auto at = [point, node](Configuration each, double value) {
    each[node] = value;
    return point(each);
  };
  const Locus centre = [at, half_turn](const Configuration& each) {
    return 0.5 * (at(each, 0) + at(each, half_turn));
  };
  const auto on_circle = [&](const Configuration& each) {
    const Vec middle = centre(each);
    const double radius = (at(each, 0) - middle).length();
    return poses.same({(point(each) - middle).length()}, {radius}) &&
           poses.same({(at(each, 0.37 * half_turn) - middle).length()}, {radius});
  };
  if (!std::ranges::all_of(poses.trials, on_circle)) return std::nullopt;
  const Carrier arm = [=](const Configuration& each) {
    const Vec origin = centre(each);
    const Vec x = (point(each) - origin).unit();
    const Vec y = (at(each, each[node] + half_turn / 2) - origin).unit();
    return Axes{origin, {x, y, x.cross(y)}};
  };
  return Orbit{node, centre, arm};
}

bool is_fixed_in(const Poses& poses, const Carrier& carrier, PartId host) {
  return std::ranges::all_of(frame_axes, [&](Vec axis) {
    return poses.stays_in(carried(carrier, poses.size * axis), poses.carrier(host), poses.trials);
  });
}

class Holder {
 public:
  explicit Holder(Scene& scene) : scene_(scene), poses_(scene.poses) {}

  void hold_body(std::size_t link) {
    const Carrier carrier = scene_.links[link].carrier;
    Locus point = carried(carrier);
    for (const Orbit& orbit : scene_.links[link].turns ? orbits_of(point) : std::vector<Orbit>()) {
      if (!poses_.stays_in(orbit.centre, carrier, poses_.trials)) continue;
      point = scene_.attach(link, orbit.centre(poses_.start));
      scene_.links[link].pivot = scene_.at_start(link).own_point(point(poses_.start));
      break;
    }
    if (!add_rolling(scene_, link, poses_.trials, "") && !hold(point, link))
      scene_.loose.insert(link);
  }

  bool hold(const Locus& point, std::size_t link) {
    const PartId on = scene_.links[link].body.on;
    if (scene_.owners.contains(on) && poses_.stays_in(point, poses_.carrier(on), poses_.trials)) {
      join(scene_.link_of(on), link, point);
      return true;
    }
    if (const auto host = host_of(point, link)) {
      join(*host, link, point);
      return true;
    }
    if (++depth_ > most_rods) return false;
    const auto movers = poses_.movers(point);
    const auto orbits = orbits_of(point);
    for (const Orbit& orbit : orbits) {
      if (!poses_.stays_in(point, orbit.arm, poses_.trials) || is_spun(orbit, movers)) continue;
      const std::size_t rod = add_arm(Link::Is::Rod, orbit);
      join(rod, link, point);
      if (!hold(orbit.centre, rod)) scene_.loose.insert(link);
      return true;
    }
    for (std::size_t host = 0; host < scene_.links.size(); ++host) {
      const auto line = host == link
                            ? std::nullopt
                            : poses_.line_in(point, scene_.links[host].carrier, poses_.trials);
      if (line && movers != std::vector{time_node}) return slide(host, link, point, *line);
    }
    for (const Orbit& orbit : orbits) {
      const auto line = poses_.line_in(point, orbit.arm, poses_.trials);
      if (line && poses_.movers(orbit.centre).size() + 2 <= movers.size() &&
          !is_spun(orbit, movers))
        return hold_on_ray(point, link, orbit);
    }
    return sweep(point, link, movers);
  }

 private:
  static constexpr int most_rods = 8;  // under one body; each doubles the work

  /// Those whose centres are points of other links come first, and then the last written.
  [[nodiscard]] std::vector<Orbit> orbits_of(const Locus& point) const {
    std::vector<Orbit> all;
    for (const NodeId node : poses_.movers(point)) {
      if (auto orbit = orbit_of(poses_, point, node)) all.insert(all.begin(), std::move(*orbit));
    }
    std::ranges::stable_partition(
        all, [&](const Orbit& each) { return host_of(each.centre, absent).has_value(); });
    return all;
  }

  /// Whether time turns the plane of the circle, as it does for a bead on a spinning hoop. That may
  /// be a hoop as well as a rod.
  [[nodiscard]] bool is_spun(const Orbit& orbit, const std::vector<NodeId>& movers) const {
    return !poses_.normal && movers.size() == 2 && movers[0] == time_node &&
           poses_.movers(orbit.centre).size() < 2;
  }

  /// The frame if it is a point of that, or else the link that it is nearest to the middle of.
  [[nodiscard]] std::optional<std::size_t> host_of(const Locus& point, std::size_t but) const {
    std::optional<std::size_t> best;
    const auto distance = [&](std::size_t k) {
      return (point(poses_.start) - scene_.at_start(k).origin).length();
    };
    for (std::size_t k = 0; k < scene_.links.size() && best != 0; ++k) {
      const Link& link = scene_.links[k];
      if (k != but && link.is != Link::Is::Point && !held_.contains(k) &&
          (!best || distance(k) < distance(*best)) &&
          poses_.stays_in(point, link.carrier, poses_.trials))
        best = k;
    }
    // What is pinned where a fixed body is, is pinned to that.
    for (std::size_t k = 1; k < scene_.links.size() && best == 0; ++k) {
      if (k != but && scene_.links[k].is == Link::Is::Body && !scene_.links[k].turns &&
          has_inertia(scene_.network, scene_.links[k].body.part) &&
          poses_.same({distance(k)}, {}) &&
          poses_.stays(carried(scene_.links[k].carrier), poses_.trials))
        best = k;
    }
    return best;
  }

  /// The axis of a link's turning in its host, at the start, if that keeps to one.
  [[nodiscard]] std::optional<Vec> axis_in(std::size_t host, std::size_t link) const {
    const auto relative = [&](const Configuration& q) {
      Axes own = scene_.links[link].carrier(q);
      for (Vec& axis : own.axes) axis = scene_.links[host].carrier(q).own_vector(axis);
      return own;
    };
    std::vector<Vec> turns;
    turns.reserve(poses_.trials.size());
    for (const Configuration& q : poses_.trials)
      turns.push_back(relative(poses_.start).turn_to(relative(q)));
    const Vec most = std::ranges::max(turns, {}, &Vec::length);
    if (most.length() < 1e-7) return Vec{};
    if (std::ranges::any_of(turns, [&](Vec turn) { return turn.off(most.unit()).length() > 1e-6; }))
      return std::nullopt;
    const Vec axis = scene_.at_start(host).vector(most.unit());
    return (axis.dot({1, 1, 1}) < 0 ? -1 : 1) * axis;
  }

  void join(std::size_t host, std::size_t link, const Locus& point) {
    const Vec at = point(poses_.start);
    const Link& own = scene_.links[link];
    const auto axis = own.turns ? axis_in(host, link) : Vec{};
    const bool at_centre =
        own.is == Link::Is::Body && poses_.same(at, scene_.at_start(link).origin);
    if (!axis && at_centre && host == 0 && has_inertia(scene_.network, own.body.part))
      return;  // it tumbles about its centre, as a thrown body does
    if (!axis || axis->length() > 0)
      return scene_.hinge(host, link, at, "",
                          own.is == Link::Is::Body ? axis.value_or(Vec{}) : Vec{});
    if (host != 0) scene_.attach(host, at);
    if (own.is == Link::Is::Point && own.body.part != absent &&
        poses_.same(at, scene_.at_start(link).origin))
      scene_.owners[own.body.part] = host;
    if (host == 0 && own.is == Link::Is::Body && has_inertia(scene_.network, own.body.part))
      scene_.pins.push_back({"", point, host, link, false});
  }

  std::size_t add_arm(Link::Is is, const Orbit& orbit) {
    scene_.links.push_back(
        {.is = is, .carrier = orbit.arm, .turns = true, .points = {Vec{}}, .pivot = Vec{}});
    held_.insert(scene_.links.size() - 1);
    return scene_.links.size() - 1;
  }

  bool slide(std::size_t host, std::size_t link, const Locus& point, Vec direction) {
    scene_.slides.push_back({"", point, link, host, direction});
    mark_moving_pivot(point, link);
    scene_.links[link].slides = scene_.at_start(host).vector(direction);
    return true;
  }

  void mark_moving_pivot(const Locus& point, std::size_t link) {
    if (scene_.links[link].pivot) scene_.pins.push_back({"", point, link, link});
  }

  /// The point moves along a radius that turns. If time or a part turns that, it is a real wire.
  /// Otherwise a spring on the radius holds the point, or nothing does.
  bool hold_on_ray(const Locus& point, std::size_t link, const Orbit& orbit) {
    bool turned = orbit.node == time_node;
    bool sprung = false;
    for (const Lead& lead : leads_on_coordinates(scene_)) {
      turned = turned || lead.a == orbit.node || lead.b == orbit.node;
      sprung = sprung || (!is_angle(lead.domain) &&
                          poses_.slope(point, std::max(lead.a, lead.b)).length() > 0);
    }
    const std::size_t ray = add_arm(Link::Is::Ray, orbit);
    if (turned) scene_.slides.push_back({"", point, link, ray, frame_axes[0]});
    return (turned || sprung) && hold(orbit.centre, ray);
  }

  /// The curve that one coordinate takes a point along, or else time.
  bool sweep(const Locus& point, std::size_t link, const std::vector<NodeId>& movers) {
    if (movers.empty() || movers.size() > (movers[0] == time_node ? 2 : 1)) return false;
    const NodeId node = movers.back();
    const auto [least, most] =
        std::ranges::minmax(poses_.frames, {}, [&](const Configuration& q) { return q[node]; });
    double high =
        std::max({1.25 * std::abs(least[node]), 1.25 * std::abs(most[node]), 0.6 * poses_.size});
    if (node != time_node && is_angle(scene_.network.domains[node]))
      high = std::max(pi, std::abs(poses_.start[node]));
    if (node == time_node) high = scene_.network.transient.stop.value_or(1);
    const double low = node == time_node ? 0 : -high;
    const int pieces = node == time_node ? 397 : 40;
    Guide path{Guide::Is::Path, "", {}, movers.size() == 1};
    for (int k = 0; k <= pieces; ++k) {
      const Locus at = [=](Configuration q) {
        q[node] = low + (high - low) * k / pieces;
        return point(q);
      };
      if (std::isfinite(at(poses_.start).length())) path.points.push_back(at);
    }
    if (path.points.size() < 2) return false;
    scene_.guides.push_back(std::move(path));
    mark_moving_pivot(point, link);
    return true;
  }

  Scene& scene_;
  const Poses& poses_;
  std::set<std::size_t> held_;  // the rods under the present body, which cannot also hold it
  int depth_ = 0;
};

}  // namespace

/// Those that fewer coordinates move are read first, so that each finds what it hangs from.
void read_formulas(Scene& scene) {
  const Poses& poses = scene.poses;
  std::multimap<std::pair<bool, std::size_t>, Link> waiting;
  for (const Mechanism::Body& body : scene.network.mechanism->bodies) {
    if (!poses.has(body.part)) continue;
    Link link{Link::Is::Body, poses.carrier(body.part), body};
    link.turns = std::ranges::any_of(poses.trials, [&](const Configuration& q) {
      return link.carrier(poses.start).turn_to(link.carrier(q)).length() > 1e-9;
    });
    const bool bare = !has_inertia(scene.network, body.part) && body.shape == BodyShape::None &&
                      body.radius == 0 && !body.jointed;
    if (bare && (!link.turns || (body.on != absent && is_fixed_in(poses, link.carrier, body.on))))
      link.is = Link::Is::Point;
    if (body.shape == BodyShape::None && body.radius > 0) link.body.shape = BodyShape::Disc;
    const std::size_t count =
        poses.movers(carried(link.carrier, {0.3 * poses.size, 0.5 * poses.size, 0.7 * poses.size}))
            .size();
    waiting.emplace(std::pair(link.is == Link::Is::Point, count), std::move(link));
  }
  for (auto& [order, link] : waiting) {
    const Mechanism::Body body = link.body;
    const bool on_body =
        link.is == Link::Is::Point && body.on != absent && scene.owners.contains(body.on) &&
        poses.stays_in(carried(link.carrier), poses.carrier(body.on), poses.trials);
    scene.owners[body.part] = on_body ? scene.link_of(body.on) : scene.links.size();
    const bool mounted =
        on_body || (scene.owners.contains(body.on) && is_fixed_in(poses, link.carrier, body.on));
    scene.links.push_back(std::move(link));
    if (mounted) scene.attach(scene.link_of(body.on), poses.centre(body.part)(poses.start));
    if (!mounted && !body.jointed) Holder(scene).hold_body(scene.links.size() - 1);
  }
}

bool hold_point(Scene& scene, const Locus& point, std::size_t link) {
  return Holder(scene).hold(point, link);
}

bool add_rolling(Scene& scene, std::size_t link, const Poses::Trials& trials,
                 const std::string& name) {
  const Poses& poses = scene.poses;
  const Carrier carrier = scene.links[link].carrier;
  if (!poses.normal || !scene.links[link].turns ||
      !poses.line_in(carried(carrier), poses.carrier(absent), trials))
    return false;
  // The centre of a wheel moves by its turn, crossed with the radius from the contact.
  const auto up = [&](const Configuration& q) {
    const Vec turn = carrier(poses.start).turn_to(carrier(q));
    return 1 / turn.dot(turn) * (carrier(q).origin - carrier(poses.start).origin).cross(turn);
  };
  const Poses::Trials others(trials.begin() + 1, trials.end());
  // Straight down, it may as well be a yo-yo, or a beam on a support.
  if (!poses.stays(up, others) ||
      (poses.gravity.length() > 0 && poses.same({up(others[0]).dot(poses.gravity)}, {})))
    return false;
  scene.add_floor(0, link, up(others[0]).cross(*poses.normal).unit(), up(others[0]), name);
  return true;
}

}  // namespace galvo::drawing
