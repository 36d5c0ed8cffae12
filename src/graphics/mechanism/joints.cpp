// The joints that the model states.

#include <algorithm>
#include <numbers>

#include "graphics/mechanism/scene.hpp"

namespace galvo::drawing {
namespace {

class JointReader {
 public:
  JointReader(Scene& scene, const Mechanism::Joint& joint)
      : scene_(scene),
        poses_(scene.poses),
        joint_(joint),
        name_(scene.name_of(joint.part)),
        host_(scene.link_of(joint.from)),
        link_(scene.link_of(joint.to)),
        from_(poses_.carrier(joint.from)(poses_.start)),
        to_(poses_.carrier(joint.to)(poses_.start)),
        axis_(from_.vector({joint.axis[0], joint.axis[1], joint.axis[2]})) {}

  void run() {
    scene_.drawn.insert(joint_.part);
    scene_.closed = scene_.closed || joint_.closes_loop;
    switch (joint_.kind) {
      case JointKind::Pin: return pin();
      case JointKind::Slider: return slider();
      case JointKind::Rolling: return rolling();
      case JointKind::Ball:
        return scene_.hinge(std::min(host_, link_), std::max(host_, link_), to_.origin, name_);
      case JointKind::RollingOnPlane: return plane();
      case JointKind::Cord: return cord();
      case JointKind::Rod:
      case JointKind::SpringDamper: return line();
      case JointKind::Planar:
      case JointKind::Free:
        joint_.closes_loop ? void(scene_.drawn.erase(joint_.part))
                           : void(scene_.loose.insert(link_));
    }
  }

 private:
  Freedom& add_freedom(bool turns, Vec direction) {
    const NodeId node = joint_.coordinates[0];
    Freedom own{name_, poses_.centre(joint_.to), link_, host_, turns, direction};
    own.angle = poses_.start[node];
    own.marked = !joint_.closes_loop;
    return scene_.freedoms[node] = std::move(own);
  }

  void pin() {
    host_ == 0 || link_ != 0 ? scene_.hinge(host_, link_, to_.origin, name_, axis_)
                             : scene_.hinge(link_, host_, to_.origin, name_, axis_);
    const Vec arm = (scene_.at_start(link_).origin - to_.origin).off(axis_);
    Freedom& freedom = add_freedom(true, axis_);
    freedom.at = scene_.pins.back().at;
    freedom.ray = poses_.same(arm, {}) ? Vec{} : arm.unit();
  }

  void slider() {
    scene_.slides.push_back({name_, poses_.centre(joint_.to), link_, host_,
                             scene_.at_start(host_).own_vector(axis_), true, from_.origin});
    scene_.links[link_].slides = axis_;
    scene_.links[link_].shoe = true;
    Freedom& freedom = add_freedom(false, axis_);
    if (joint_.from != absent && !poses_.same(from_.origin, to_.origin))
      freedom.hub = poses_.centre(joint_.from);
  }

  void rolling() {
    scene_.add_floor(host_, link_, from_.axes[0], (to_.origin - from_.origin).off(from_.axes[0]),
                     name_, from_.origin);
    add_freedom(true, from_.axes[2]);
  }

  /// As much of it as the body rolls over. On a body it is round, about the point that it is from.
  void plane() {
    constexpr int pieces = 48;
    const Locus centre = poses_.centre(joint_.to);
    const Carrier table = poses_.carrier(joint_.from);
    const double margin = 1.6 * scene_.links[link_].body.radius;
    picture::Box track;
    double reach = 0;
    for (const Configuration& q : poses_.frames) {
      const Vec at = table(q).own_point(centre(q));
      track.include(Point{at.x, at.y});
      reach = std::max(reach, std::hypot(at.x, at.y) + margin);
    }
    const auto [left, near, right, far] = track.grown(margin);
    std::vector<Vec> edge = {{left, near}, {right, near}, {right, far}, {left, far}, {left, near}};
    if (host_ != 0) edge.clear();
    for (int k = 0; k <= pieces && host_ != 0; ++k) {
      const double turn = 2 * std::numbers::pi * k / pieces;
      edge.push_back({reach * std::cos(turn), reach * std::sin(turn)});
    }
    Guide patch{Guide::Is::Plane, name_, {}, host_ == 0};
    patch.on = host_;
    for (const Vec each : edge) patch.points.push_back(carried(table, each));
    scene_.guides.push_back(std::move(patch));
  }

  /// A pin shows where a line ends on the frame or on a body that turns.
  void end_at(PartId point, std::size_t other, Vec toward) {
    const std::size_t link = scene_.link_of(point);
    if (link == 0 || scene_.links[link].turns)
      scene_.pins.push_back({"", poses_.centre(point), link, other, true, {}, toward.unit()});
    if (link != 0 && joint_.kind != JointKind::SpringDamper) scene_.loose.erase(link);
  }

  void line() {
    Stretch own{Stretch::Is::Rod, name_, poses_.centre(joint_.from), poses_.centre(joint_.to)};
    const Network& network = scene_.network;
    const Signature& signature = network.signature(joint_.part);
    for (const auto& [attribute, tag, unit] :
         {std::tuple("stiffness", "spring", "N/m"), std::tuple("damping", "damper", "N*s/m")}) {
      if (joint_.kind == JointKind::Rod ||
          signature.shapes[signature.type->find(attribute)] == absent)
        continue;
      own.is = Stretch::Is::Elements;
      Lead lead{.part = joint_.part,
                .type = find_component(tag),
                .domain = domain_of_motion(false),
                .name = name_};
      lead.label.push_back(picture::shortened(name_));
      const auto value = network.constant(joint_.part, attribute);
      if (value && !scene_.look.symbols && network.blanks.empty())
        lead.label.push_back(picture::quantity_text(*value, unit));
      own.leads.push_back(std::move(lead));
    }
    scene_.stretches.push_back(std::move(own));
    end_at(joint_.from, link_, to_.origin - from_.origin);
    end_at(joint_.to, host_, from_.origin - to_.origin);
  }

  /// Each span is the common tangent of two circles, of which an end or a peg has no radius.
  void cord() {
    auto route = joint_.over;
    route.insert(route.begin(), {joint_.from, 0});
    route.push_back({joint_.to, 0});
    for (std::size_t k = 1; k < route.size(); ++k) {
      const auto [x, y, z] = joint_.span_axes[k - 1];
      const Vec about{x, y, z};
      const auto tangent = [&](bool first) -> Locus {
        return
            [first, about, a = poses_.centre(route[k - 1].part), b = poses_.centre(route[k].part),
             ra = route[k - 1].radius, rb = route[k].radius](const Configuration& q) {
              const Vec d = b(q) - a(q);
              const double length = std::sqrt(std::max(0.0, d.dot(d) - (rb - ra) * (rb - ra)));
              const Vec left = about.cross((length * d - (rb - ra) * about.cross(d)).unit());
              return first ? a(q) - ra * left : b(q) - rb * left;
            };
      };
      scene_.stretches.push_back({Stretch::Is::Cord, name_, tangent(true), tangent(false)});
    }
    const auto at = [&](std::size_t k) { return poses_.centre(route[k].part)(poses_.start); };
    for (std::size_t k = 0; k < route.size(); ++k) {
      const auto [part, radius] = route[k];
      const Vec pull = (at(k == 0 ? 0 : k - 1) - at(k)).unit() +
                       (at(std::min(k + 1, route.size() - 1)) - at(k)).unit();
      if (radius == 0) end_at(part, part == joint_.to ? host_ : link_, pull);
      scene_.loose.erase(scene_.link_of(part));
    }
  }

  Scene& scene_;
  const Poses& poses_;
  const Mechanism::Joint& joint_;
  std::string name_;
  std::size_t host_;
  std::size_t link_;
  Axes from_;  // at the start
  Axes to_;
  Vec axis_;
};

}  // namespace

void add_joints(Scene& scene) {
  auto joints = scene.network.mechanism->joints;
  // What leaves a body free comes first, so that a rod or a cord can then hold it.
  std::ranges::stable_partition(
      joints, [](const Mechanism::Joint& each) { return each.kind < JointKind::Rod; });
  for (const Mechanism::Joint& joint : joints) {
    const auto known = [&](const Mechanism::Pulley& each) { return scene.poses.has(each.part); };
    if (known({joint.from}) && known({joint.to}) && std::ranges::all_of(joint.over, known))
      JointReader(scene, joint).run();
  }
}

}  // namespace galvo::drawing
