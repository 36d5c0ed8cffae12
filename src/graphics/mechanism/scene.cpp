#include "graphics/mechanism/scene.hpp"

#include <algorithm>

namespace galvo::drawing {
namespace {

/// A guide runs a little past where its point goes. It is drawn only if something needs it: a
/// weight that hangs on a spring does not.
void add_guide(Scene& scene, const Slide& slide) {
  const Poses& poses = scene.poses;
  const Axes host = scene.at_start(slide.host);
  const Vec at = slide.at(poses.start);
  const Vec way = host.vector(slide.direction);
  const bool upright = poses.gravity.length() > 0 && way.off(poses.gravity).length() < 1e-6;
  Link& slider = scene.links[slide.link];
  const bool suspended = std::ranges::any_of(scene.stretches, [&](const Stretch& each) {
    const auto on_it = [&](const Locus& end) {
      return poses.stays_in(end, slider.carrier, poses.trials);
    };
    return on_it(each.to) || on_it(each.from);
  });
  if (!slide.stated && suspended && (upright || slider.turns || poses.gravity.length() == 0))
    return;
  auto [low, high] = scene.travel(slide.at, slide.host, slide.direction);
  const double more = slider.body.length > 0
                          ? 0.9 * slider.body.length
                          : (poses.frames.size() > 1 || suspended ? 0.4 : 0.8) * scene.unit;
  const bool own = slide.host != 0;
  Guide guide{
      upright && !slide.stated && !own ? Guide::Is::Path : Guide::Is::Rail, slide.name, {}, !own};
  // A box that slides along its length has a bed, since a rod may meet it on the line of its
  // centre.
  const Axes box = scene.at_start(slide.link);
  Vec under;
  if (!own && poses.normal && slider.body.shape == BodyShape::Box && !slider.turns &&
      way.off(box.axes[0]).length() < 1e-6) {
    guide.is = Guide::Is::Floor;
    guide.below = -1 * poses.normal->cross(box.axes[0]);
    under = std::abs(guide.below.dot(box.vector({0, slider.body.width, slider.body.height}))) / 2 *
                guide.below +
            (box.origin - at).off(way);
  } else if (!own && poses.normal && suspended && !upright && !slider.turns &&
             slider.is == Link::Is::Body && slider.body.shape == BodyShape::None &&
             poses.gravity.off(*poses.normal).length() > 0) {
    guide.is = Guide::Is::Floor;
    guide.below = poses.gravity.off(way).unit();
    guide.under = slide.link;
    slider.bedded = true;
  }
  for (const double distance : {low - more, high + more})
    guide.points.push_back(
        carried(scene.links[slide.host].carrier, host.own_point(at + under + distance * way)));
  if (own) {
    // It is joined to its host where it comes nearest.
    const Link& link = scene.links[slide.host];
    const double nearest = (host.point(link.pivot.value_or(Vec{})) - at).dot(way);
    if (nearest < low - more)
      guide.points.front() = carried(link.carrier, host.own_point(at + nearest * way));
    if (nearest > high + more)
      guide.points.back() = carried(link.carrier, host.own_point(at + nearest * way));
    scene.attach(slide.host, at + nearest * way);
    // A block that carries a guide is a wedge.
    for (const Locus& end : link.slides.length() > 0 ? guide.points : std::vector<Locus>())
      scene.attach(slide.host, end(poses.start));
  }
  scene.guides.push_back(std::move(guide));
}

/// A bar runs on past its centre if its inertia is that of a uniform rod with the pivot at one end.
void extend_bar(const Network& network, Link& link) {
  if (link.is != Link::Is::Body || !link.pivot || link.body.shape != BodyShape::None) return;
  const double ideal = network.value(link.body.part, "mass") * link.pivot->dot(*link.pivot) / 3;
  if (std::abs(network.value(link.body.part, "inertia") - ideal) < 0.02 * ideal)
    link.points.push_back(-1 * *link.pivot);
}

/// An animation has trails in their place.
void add_paths(Scene& scene) {
  if (scene.loose.empty() || scene.look.motion != nullptr) return;
  const auto run = rough_run(scene.network);
  if (!run) return;
  const auto frames = configurations(scene.network, *run);
  for (const std::size_t link : scene.loose) {
    const Locus centre = carried(scene.links[link].carrier);
    if (scene.poses.stays(centre, frames)) continue;
    Guide path{Guide::Is::Path, scene.name_of(scene.links[link].body.part)};
    for (const Configuration& q : frames)
      path.points.emplace_back([at = centre(q)](const Configuration&) { return at; });
    scene.guides.push_back(std::move(path));
  }
}

}  // namespace

Scene::Scene(const Network& model, const Look& style)
    : network(model), look(style), poses(model, style.motion) {
  links.push_back({Link::Is::Frame, poses.carrier(absent)});
  for (PartId part = 0; part < network.part_count(); ++part) {
    if (network.mechanism->is_generated(part)) drawn.insert(part);
  }
  space_out(*this);
  read_formulas(*this);
  add_joints(*this);
  read_constraints(*this);
  add_actions(*this);
  for (const Slide& slide : slides) add_guide(*this, slide);
  for (Link& link : links) extend_bar(network, link);
  add_paths(*this);
}

Locus Scene::attach(std::size_t link, Vec at) {
  const Vec own = at_start(link).own_point(at);
  auto& points = links[link].points;
  if (std::ranges::none_of(points, [&](Vec each) { return poses.same(each, own); }))
    points.push_back(own);
  return carried(links[link].carrier, own);
}

void Scene::hinge(std::size_t host, std::size_t link, Vec at, const std::string& name, Vec axis) {
  const Mechanism::Body& own = links[link].body;
  if (!links[link].pivot) links[link].pivot = at_start(link).own_point(at);
  if (poses.normal || axis.length() == 0 || !poses.same(at, at_start(link).origin)) {
    attach(host, at);
    pins.push_back({name, attach(link, at), host, link});
    return;
  }
  const bool bare = own.shape == BodyShape::None && !has_inertia(network, own.part);
  if (bare) {  // a turntable, which stands on one bearing
    const Vec foot = at - (axis.dot(poses.gravity) > 0 ? -1 : 1) * poses.size * axis;
    links[link].pivot = at_start(link).own_point(foot);
    attach(host, foot);
    pins.push_back({name, attach(link, foot), host, link});
    return;
  }
  const double reach = links[host].body.shape == BodyShape::Ring
                           ? links[host].body.radius
                           : std::max({1.3 * own.radius, 0.65 * own.length, 0.2 * poses.size});
  for (const double side : {-reach, reach}) {
    if (host == 0 && side * axis.dot(poses.gravity) < -0.9 * reach)
      continue;  // an upright one only stands
    attach(host, at + side * axis);
    pins.push_back({name, attach(link, at + side * axis), host, link});
  }
}

std::pair<double, double> Scene::travel(const Locus& at, std::size_t host, Vec along) const {
  const auto distance = [&](const Configuration& q) {
    return links[host].carrier(q).own_point(at(q)).dot(along);
  };
  const auto [least, most] = std::ranges::minmax(poses.frames, {}, distance);
  return {distance(least) - distance(poses.start), distance(most) - distance(poses.start)};
}

void Scene::add_floor(std::size_t host, std::size_t wheel, Vec along, Vec up,
                      const std::string& name) {
  const Axes own = at_start(host);
  const Vec contact = at_start(wheel).origin - up;
  const auto [low, high] = travel(carried(links[wheel].carrier), host, own.own_vector(along));
  Guide floor{Guide::Is::Floor, name, {}, host == 0, -1 * up.unit()};
  for (const double distance : {low - 2.5 * up.length(), high + 2.5 * up.length()})
    floor.points.push_back(carried(links[host].carrier, own.own_point(contact + distance * along)));
  if (host != 0) attach(host, contact);
  guides.push_back(std::move(floor));
  Mechanism::Body& body = links[wheel].body;
  if (body.shape == BodyShape::None)
    body = {.part = body.part, .shape = BodyShape::Disc, .radius = up.length()};
  std::erase_if(slides, [&](const Slide& slide) { return slide.link == wheel; });
  loose.erase(wheel);
}

}  // namespace galvo::drawing
