// A pin may be drawn anywhere on its axis. Where the axes of several cross at one point, as in a
// gimbal or a Hooke joint, each link has a radius about that point, and each pin is an axle from
// the radius of one of its links to that of the other:
//
//   a ring                                    its own radius
//   no shape, and pinned to the frame there   a fork, from that pin to the ends of the next
//   no shape, between two other links         a ring round any solid that is there, or else a cross
//   comes to a cross from elsewhere           a fork
//   any other                                 none

#include <algorithm>
#include <numbers>

#include "graphics/mechanism/scene.hpp"

namespace galvo::drawing {
namespace {

class Gimbals {
 public:
  /// Takes the pins at a point out of the scene.
  Gimbals(Scene& scene, Vec centre) : scene_(scene), poses_(scene.poses), centre_(centre) {
    const auto here = std::ranges::stable_partition(scene.pins, [&](const Pin& pin) {
      return pin.axis.length() == 0 || !poses_.same(pin.at(poses_.start), centre);
    });
    pins_.assign(here.begin(), here.end());
    scene.pins.erase(here.begin(), here.end());
    for (const Pin& pin : pins_) {
      for (const std::size_t link : {pin.host, pin.link}) {
        if (link == 0) continue;
        pins_of_[link].push_back(&pin);
        const Mechanism::Body& body = scene.links[link].body;
        if (is_centred(link))
          girth_ = std::max(
              girth_,
              std::hypot(body.radius, Vec{body.length, body.width, body.height}.length() / 2));
      }
    }
  }

  void run() {
    for (const auto& [link, pins] : pins_of_) shape(link);
    for (const Pin& pin : pins_) {
      if (crosses_.contains(pin.host)) reach_round(pin.link, pin);
      if (crosses_.contains(pin.link)) reach_round(pin.host, pin);
    }
    for (const Pin& pin : pins_) set_out(pin);
  }

 private:
  [[nodiscard]] bool is_centred(std::size_t link) const {
    return poses_.same(scene_.at_start(link).origin, centre_);
  }
  [[nodiscard]] double radius(std::size_t link) const {
    return radii_.contains(link) ? radii_.at(link) : 0;
  }

  /// Outside the solid that it holds, and else large enough to be seen.
  [[nodiscard]] double fork_radius() const { return std::max(1.35 * girth_, 0.13 * poses_.size); }

  void shape(std::size_t link) {
    const auto& pins = pins_of_.at(link);
    const Link& own = scene_.links[link];
    if (own.body.shape == BodyShape::Ring && is_centred(link)) radii_[link] = own.body.radius;
    if (own.body.shape != BodyShape::None || own.is != Link::Is::Body || !is_centred(link) ||
        pins.size() != 2 || std::abs(pins[0]->axis.dot(pins[1]->axis)) > 1e-6 ||
        own.points.size() > 1)
      return;
    for (const auto& [stem, axle] : {std::pair(pins[0], pins[1]), std::pair(pins[1], pins[0])}) {
      if (std::min(stem->host, stem->link) == 0)
        return bend(link, side_of(*stem), axle->axis, fork_radius(), 1);
    }
    girth_ > 0 ? bend(link, pins[0]->axis, pins[1]->axis, 1.15 * girth_, 2)
               : void(crosses_.insert(link));
  }

  /// A link that comes to a cross, square to its pin, ends in a fork.
  void reach_round(std::size_t link, const Pin& pin) {
    const Axes own = scene_.at_start(link);
    const Vec stem = own.origin - centre_;
    if (link == 0 || is_centred(link) || std::abs(stem.unit().dot(pin.axis)) > 1e-6) return;
    bend(link, stem.unit(), pin.axis, std::min(fork_radius(), 0.3 * stem.length()), 1);
    for (Vec& point : scene_.links[link].points) {
      if (poses_.same(own.point(point), centre_))
        point = own.own_point(centre_ + radius(link) * stem.unit());
    }
  }

  /// Gives a link an arc of one or two half turns, from the end of an axle by way of a stem.
  void bend(std::size_t link, Vec stem, Vec axle, double size, int half_turns) {
    constexpr int pieces = 24;  // of a half turn
    for (int k = 0; k <= pieces * half_turns; ++k) {
      const double turn = std::numbers::pi * k / pieces;
      scene_.links[link].fork.push_back(scene_.at_start(link).own_point(
          centre_ + size * (std::cos(turn) * axle + std::sin(turn) * stem)));
    }
    radii_[link] = size;
  }

  /// Where the frame holds a pin: away from any other such, or else below, or else behind.
  Vec side_of(const Pin& pin) {
    if (sides_.contains(&pin)) return sides_.at(&pin);
    Vec wanted = poses_.gravity - 0.1 * Vec{0.3, 0.5, 1};
    if (!sides_.empty()) wanted = -1 * sides_.begin()->second;
    return sides_[&pin] = (wanted.dot(pin.axis) < 0 ? -1 : 1) * pin.axis;
  }

  /// A ring reaches an axle that is square to it by spokes, as any body reaches its centre.
  [[nodiscard]] double radius_on(std::size_t link, const Pin& pin) const {
    const bool ring = scene_.links[link].body.shape == BodyShape::Ring;
    return ring && std::abs(scene_.at_start(link).axes[2].dot(pin.axis)) > 1e-6 ? 0 : radius(link);
  }

  void set_out(const Pin& pin) {
    // Where the frame's bearing is, in radii of what it holds. A bare fork shows more of its shaft.
    const double shaft = girth_ > 0 ? 1.3 : 2.2;
    const double from = radius_on(pin.host, pin);
    const double to = radius_on(pin.link, pin);
    const bool grounded = std::min(pin.host, pin.link) == 0;
    if (from + to == 0) return scene_.pins.push_back(pin);
    for (const std::size_t link : {pin.host, pin.link}) {
      if (radius_on(link, pin) > 0 && std::ranges::all_of(pins_of_.at(link), [&](const Pin* each) {
            return radius_on(link, *each) > 0;
          }))
        std::erase_if(scene_.links[link].points, [&](Vec own) {
          return poses_.same(scene_.at_start(link).point(own), centre_);
        });
    }
    const auto on_axis = [&](Vec offset) {
      return carried(scene_.links[pin.link].carrier,
                     scene_.at_start(pin.link).own_point(centre_ + offset));
    };
    const double inner = grounded ? from + to : std::min(from, to);
    const double outer = grounded ? shaft * inner : std::max(from, to);
    for (const Vec side :
         grounded ? std::vector{side_of(pin)} : std::vector{-1 * pin.axis, pin.axis}) {
      Pin& end = scene_.pins.emplace_back(pin);
      end.at = on_axis(outer * side);
      if (grounded) end.toward = -1 * side;
      scene_.stretches.push_back({Stretch::Is::Axle, pin.name, on_axis(inner * side), end.at});
    }
    for (auto& [node, freedom] : scene_.freedoms) {
      if (freedom.name != pin.name) continue;
      freedom.at = scene_.pins.back().at;
      freedom.ray = {};
    }
  }

  Scene& scene_;
  const Poses& poses_;
  Vec centre_;
  std::vector<Pin> pins_;
  std::map<std::size_t, std::vector<const Pin*>> pins_of_;  // each link
  std::map<std::size_t, double> radii_;
  std::set<std::size_t> crosses_;
  std::map<const Pin*, Vec> sides_;
  double girth_ = 0;  // the radius of the solids whose centres are here
};

}  // namespace

void open_gimbals(Scene& scene) {
  std::vector<Vec> centres;
  for (const Pin& pin : scene.pins) {
    const Vec at = pin.at(scene.poses.start);
    if (pin.axis.length() > 0 &&
        std::ranges::none_of(centres, [&](Vec each) { return scene.poses.same(each, at); }))
      centres.push_back(at);
  }
  for (const Vec centre : centres) Gimbals(scene, centre).run();
}

}  // namespace galvo::drawing
