// A textbook measures each mass from its own rest, so all of them start at the origin. They are
// drawn apart, along the springs and the cords that join them.

#include <algorithm>

#include "graphics/mechanism/scene.hpp"
#include "graphics/schematic/labels.hpp"

namespace galvo::drawing {
namespace {

class Spacer {
 public:
  explicit Spacer(Scene& scene) : scene_(scene), poses_(scene.poses) {
    for (const Mechanism::Body& body : scene.network.mechanism->bodies) {
      if (poses_.has(body.part) && has_inertia(scene.network, body.part))
        parts_.push_back(body.part);
    }
    for (const PartId part : parts_) places_.push_back(poses_.centre(part));
    for (const Lead& lead : leads_on_coordinates(scene)) {
      const bool spans = !is_angle(lead.domain) && !lead.type->is(Behaviour::ThroughSource) &&
                         lead.type->ports.size() == 1;
      if (const auto seat = spans ? find_seat(poses_, lead, places_) : std::nullopt)
        seats_.push_back(*seat);
    }
  }

  void run() {
    choose_unit();
    for (const Tie& tie : poses_.ties) {
      if (const auto winding = find_winding(scene_, tie)) hang(*winding);
    }
    for (const Seat& seat : seats_) {
      if (seat.far == 0 && !placed_.contains(seat.near)) follow(seat.near, seat.direction);
    }
    for (const Seat& seat : seats_) {
      if (!placed_.contains(seat.near)) follow(std::min(seat.near, seat.far), seat.direction);
    }
    for (std::size_t k = 2; k < parts_.size(); ++k) step_aside(k);
  }

 private:
  [[nodiscard]] Vec at(std::size_t k) const { return poses_.centre(parts_[k])(poses_.start); }

  /// The furthest that one place moves from another in the animation.
  [[nodiscard]] double swing(const Locus& a, const Locus& b) const {
    double most = 0;
    for (const Configuration& q : poses_.frames)
      most = std::max(most, (a(q) - b(q) - (a(poses_.start) - b(poses_.start))).length());
    return most;
  }

  void choose_unit() {
    double most = 0;
    for (const Seat& seat : seats_) {
      if (seat.far != 0 ||
          poses_.line_in(places_[seat.near], poses_.carrier(absent), poses_.trials))
        most = std::max(most, swing(places_[seat.near], places_[seat.far]));
    }
    scene_.unit = poses_.has_size ? std::max(0.6 * poses_.size, 2.5 * most)
                  : most > 0      ? 3.5 * most
                                  : poses_.size;
  }

  /// What slides just as the body does, such as the bob of a cart, goes with it.
  void shift(std::size_t k, Vec by) {
    for (const Mechanism::Body& other : scene_.network.mechanism->bodies) {
      const auto alike = [&](NodeId node) {
        return node == time_node || is_angle(scene_.network.domains[node]) ||
               (poses_.slope(poses_.centre(other.part), node) - poses_.slope(places_[k], node))
                       .length() < 1e-6;
      };
      if (other.on == absent && poses_.has(other.part) && std::ranges::all_of(poses_.nodes, alike))
        poses_.shifts[other.part] = poses_.shifts[other.part] + by;
    }
  }

  void hang(const Winding& winding) {
    const auto k =
        static_cast<std::size_t>(std::ranges::find(parts_, winding.weight) - parts_.begin());
    const Vec tangent = poses_.centre(winding.pulley)(poses_.start) + winding.arm;
    const double radius = winding.arm.length();
    placed_.insert(k);
    if (poses_.same((at(k) - tangent).off(winding.away), {}) && (at(k) - tangent).length() > radius)
      return;
    if (!poses_.has_size) scene_.unit = poses_.size = 3 * radius;
    shift(k, tangent + (3 * radius + swing(places_[k], places_[0])) * winding.away - at(k));
  }

  /// Each body that a part joins to this one goes further the same way.
  void follow(std::size_t k, Vec way) {
    placed_.insert(k);
    for (const Seat& seat : seats_) {
      const std::size_t next = seat.near == k ? seat.far : seat.near;
      if ((seat.near != k && seat.far != k) || next == 0 || placed_.contains(next)) continue;
      const Vec along = (seat.direction.dot(way) < 0 ? -1 : 1) * seat.direction;
      if ((at(next) - at(k)).length() < 0.2 * scene_.unit)
        shift(next, at(k) + 1.15 * scene_.unit * along - at(next));
      follow(next, along);
    }
  }

  /// A body that hides another, and shares no coordinate with any, goes to its right.
  void step_aside(std::size_t k) {
    const auto moves_with = [&](std::size_t j, NodeId node) {
      const Carrier own = poses_.carrier(parts_[j]);
      return poses_.slope(places_[j], node).length() > 0 ||
             poses_.turn_rate(own, node).length() > 0;
    };
    const Mechanism::Body& body = *scene_.network.mechanism->body(parts_[k]);
    if (body.jointed || body.on != absent || placed_.contains(k)) return;
    const Vec side = poses_.normal && poses_.normal->x != 0 ? frame_axes[1] : frame_axes[0];
    for (std::size_t j = 1; j < k; ++j) {
      const bool both_turn = poses_.movers(places_[j]).empty() && poses_.movers(places_[k]).empty();
      const bool on_lines = poses_.line_in(places_[k], poses_.carrier(absent), poses_.trials) &&
                            !poses_.movers(places_[j]).empty();
      const bool apart = std::ranges::none_of(
          poses_.nodes, [&](NodeId node) { return moves_with(j, node) && moves_with(k, node); });
      if (poses_.same(at(j), at(k)) &&
          (on_lines || (apart && (both_turn || !poses_.movers(places_[j]).empty()))))
        poses_.shifts[body.part] =
            poses_.shifts[body.part] + (both_turn ? 1.5 : 1) * scene_.unit * side;
    }
  }

  Scene& scene_;
  Poses& poses_;
  std::vector<PartId> parts_ = {absent};
  std::vector<Locus> places_;  // as the model has them
  std::vector<Seat> seats_;
  std::set<std::size_t> placed_;
};

}  // namespace

void space_out(Scene& scene) { Spacer(scene).run(); }

std::vector<Lead> leads_on_coordinates(const Scene& scene) {
  const Network& network = scene.network;
  const auto known = [&](NodeId node) {
    return node == ground || std::ranges::count(network.coordinates, node) > 0;
  };
  std::vector<Lead> leads;
  for (PartId part = 0; part < network.part_count(); ++part) {
    const ComponentType& type = network.type(part);
    for (std::uint32_t port = 0; port < type.ports.size() && type.wiring < Wiring::Grounded;
         ++port) {
      const auto [a, b] = network.port(part, port);
      const Domain domain = network.signature(part).ports[port].domain;
      if (a != b && has_position(domain) && known(a) && known(b))
        leads.push_back({part, port, a, b, Lead::Of::Part, &type, domain, scene.name_of(part),
                         label_of(network, part, scene.look.symbols)});
    }
  }
  return leads;
}

/// Along the direction, the places must part at just the rate of the lead's displacement, whichever
/// coordinate moves. Of such pairs, the one that moves least to the side is taken.
std::optional<Seat> find_seat(const Poses& poses, const Lead& lead,
                              const std::vector<Locus>& places) {
  std::vector<std::map<NodeId, Vec>> slopes(places.size());
  for (std::size_t k = 0; k < places.size(); ++k) {
    for (const NodeId node : poses.nodes)
      slopes[k][node] = node == time_node ? Vec{} : poses.slope(places[k], node);
  }
  const NodeId a = lead.a == ground ? lead.b : lead.a;
  const NodeId b = lead.a == ground ? ground : lead.b;
  std::optional<Seat> best;
  double least = INFINITY;
  for (std::size_t near = 1; near < places.size(); ++near) {
    for (std::size_t far = 0; far < places.size(); ++far) {
      const Vec direction = slopes[near][a] - slopes[far][a];
      bool fits = std::abs(direction.length() - 1) < 1e-4 &&
                  (b == ground || slopes[near].contains(b)) && slopes[near][a].length() > 0;
      double sideways = 0;
      for (const NodeId node : poses.nodes) {
        const Vec parting = slopes[near][node] - slopes[far][node];
        const double rate = node == a ? 1 : node == b && b != ground ? -1 : 0;
        fits = fits &&
               std::abs(parting.dot(direction) - rate) * poses.step(node) <= 1e-4 * poses.step(a);
        sideways += parting.off(direction).length() * poses.step(node);
      }
      if (!fits || sideways > least - 1e-6 * poses.size) continue;
      least = sideways;
      best = Seat{near, far, direction};
    }
  }
  return best;
}

std::optional<Winding> find_winding(const Scene& scene, const Tie& tie) {
  const Poses& poses = scene.poses;
  if (tie.nodes.size() != 2 || tie.nodes.contains(time_node) || !poses.normal) return std::nullopt;
  NodeId slide = *tie.nodes.begin();
  NodeId turn = *tie.nodes.rbegin();
  if (is_angle(scene.network.domains[slide])) std::swap(slide, turn);
  const auto rise = [&](const Configuration& q, NodeId node) {
    return (tie.gap(poses.moved(q, node)) - tie.gap(q)) / poses.step(node);
  };
  const double ratio = -rise(poses.start, turn) / rise(poses.start, slide);
  if (!std::isnormal(ratio) ||
      !(std::abs(rise(poses.trials[1], turn) / rise(poses.trials[1], slide) / ratio + 1) < 1e-6))
    return std::nullopt;
  Winding found{absent, absent};
  Vec velocity;
  Vec spin;
  for (const Mechanism::Body& body : scene.network.mechanism->bodies) {
    if (!poses.has(body.part) || !has_inertia(scene.network, body.part)) continue;
    const auto movers = poses.movers(poses.centre(body.part));
    const Vec rate = poses.turn_rate(poses.carrier(body.part), turn);
    if (movers.empty() && rate.length() > 0)
      std::tie(found.pulley, spin) = std::tie(body.part, rate);
    if (movers != std::vector{slide} || rate.length() > 0) continue;
    found.weight = body.part;
    velocity = ratio * poses.slope(poses.centre(body.part), slide);
  }
  if (found.weight == absent || found.pulley == absent || velocity.length() == 0)
    return std::nullopt;
  found.arm = 1 / spin.dot(spin) * velocity.cross(spin);
  const Vec offset =
      poses.centre(found.weight)(poses.start) - poses.centre(found.pulley)(poses.start);
  const double side = poses.same(offset, {}) ? velocity.dot(poses.gravity) : velocity.dot(offset);
  found.away = (side < 0 ? -1 : 1) * velocity.unit();
  return found;
}

}  // namespace galvo::drawing
