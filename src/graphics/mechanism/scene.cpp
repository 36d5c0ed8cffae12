#include "graphics/mechanism/scene.hpp"

#include <algorithm>

namespace galvo::drawing {
namespace {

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

/// How far the pins are from lying in one line.
double openness(const Scene& scene, const Configuration& q) {
  std::vector<Vec> places;
  places.reserve(scene.pins.size());
  for (const Pin& pin : scene.pins) places.push_back(pin.at(q) - scene.pins[0].at(q));
  const Vec line = std::ranges::max(places, {}, &Vec::length).unit();
  double most = 0;
  for (const Vec place : places) most = std::max(most, place.off(line).length());
  return most;
}

}  // namespace

std::unique_ptr<const Scene> legible_scene(const Network& network, const Look& look) {
  constexpr double flat = 0.02;        // of its size: less than the width of a bar
  constexpr double open_enough = 0.8;  // of its widest, which would be a special pose again
  auto scene = std::make_unique<const Scene>(network, look);
  const double least = flat * scene->poses.size;
  if (look.motion != nullptr || !scene->closed || !scene->poses.normal || scene->pins.size() < 3 ||
      openness(*scene, scene->poses.start) > least)
    return scene;
  const auto run = rough_run(network);
  if (!run) return scene;
  const auto frames = configurations(network, *run);
  const auto width = [&](const Configuration& q) { return openness(*scene, q); };
  const double widest = width(std::ranges::max(frames, {}, width));
  if (!(widest > least)) return scene;
  const Configuration& chosen = *std::ranges::find_if(
      frames, [&](const Configuration& q) { return width(q) >= open_enough * widest; });
  Motion pose{{chosen[time_node]}};
  for (const auto& [node, values] : run->displacements) pose.displacements[node] = {chosen[node]};
  return std::make_unique<const Scene>(network, look, &pose);
}

Scene::Scene(const Network& model, const Look& style, const Motion* pose)
    : network(model), look(style), poses(model, pose != nullptr ? pose : style.motion) {
  links.push_back({Link::Is::Frame, poses.carrier(absent)});
  for (PartId part = 0; part < network.part_count(); ++part) {
    if (network.mechanism->is_generated(part)) drawn.insert(part);
  }
  space_out(*this);
  read_formulas(*this);
  add_joints(*this);
  read_constraints(*this);
  open_gimbals(*this);
  add_actions(*this);
  add_guides(*this);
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
  if (!links[link].pivot) links[link].pivot = at_start(link).own_point(at);
  attach(host, at);
  pins.push_back({name, attach(link, at), host, link, true, poses.normal ? Vec{} : axis});
}

std::pair<double, double> Scene::travel(const Locus& at, std::size_t host, Vec along) const {
  const auto distance = [&](const Configuration& q) {
    return links[host].carrier(q).own_point(at(q)).dot(along);
  };
  const auto [least, most] = std::ranges::minmax(poses.frames, {}, distance);
  return {distance(least) - distance(poses.start), distance(most) - distance(poses.start)};
}

void Scene::add_floor(std::size_t host, std::size_t wheel, Vec along, Vec up,
                      const std::string& name, std::optional<Vec> origin) {
  const Axes own = at_start(host);
  const Vec contact = at_start(wheel).origin - up;
  const auto [low, high] = travel(carried(links[wheel].carrier), host, own.own_vector(along));
  Guide floor{Guide::Is::Floor, name, {}, host == 0, -1 * up.unit()};
  const double held = host != 0 && origin ? (*origin - contact).dot(along) : 0;
  for (const double distance :
       {std::min(low - 2.5 * up.length(), held), std::max(high + 2.5 * up.length(), held)})
    floor.points.push_back(carried(links[host].carrier, own.own_point(contact + distance * along)));

  guides.push_back(std::move(floor));
  Mechanism::Body& body = links[wheel].body;
  if (body.shape == BodyShape::None)
    body = {.part = body.part, .shape = BodyShape::Disc, .radius = up.length()};
  std::erase_if(slides, [&](const Slide& slide) { return slide.link == wheel; });
  loose.erase(wheel);
}

}  // namespace galvo::drawing
