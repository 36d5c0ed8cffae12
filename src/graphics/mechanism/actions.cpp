// Where each coordinate is marked, and where the parts on coordinates meet the bodies.

#include <algorithm>

#include "graphics/mechanism/scene.hpp"

namespace galvo::drawing {
namespace {

/// How many coordinates move a link. Of those that one coordinate moves, it belongs to the least.
std::size_t depth_of(const Scene& scene, const Link& link) {
  const double size = scene.poses.size;
  return scene.poses.movers(carried(link.carrier, {0.3 * size, 0.5 * size, 0.7 * size})).size();
}

std::optional<Freedom> turning_freedom(const Scene& scene, NodeId node,
                                       const std::vector<std::size_t>& order) {
  const Poses& poses = scene.poses;
  for (const std::size_t k : order) {
    const Link& link = scene.links[k];
    const Vec rate = poses.turn_rate(link.carrier, node);
    if (!link.turns || !(rate.length() * poses.step(node) > 1e-7)) continue;
    const auto pin = std::ranges::find(scene.pins, k, &Pin::link);
    Freedom own{"",   carried(link.carrier, link.pivot.value_or(Vec{})),
                k,    pin == scene.pins.end() ? 0 : pin->host,
                true, rate.unit()};
    const Vec arm = link.is == Link::Is::Body ? scene.at_start(k).origin - own.at(poses.start)
                                              : poses.size * scene.at_start(k).axes[0];
    if (!poses.same(arm, {}) && std::abs(arm.unit().dot(own.direction)) < 0.1)
      own.ray = arm.off(own.direction).unit();
    own.angle = rate.length() * poses.start[node];
    if (node == time_node && !scene.look.symbols && scene.network.blanks.empty())
      own.name = picture::quantity_text(rate.length(), "rad/s");
    return own;
  }
  return std::nullopt;
}

std::optional<Freedom> sliding_freedom(const Scene& scene, NodeId node,
                                       const std::vector<std::size_t>& order) {
  const Poses& poses = scene.poses;
  for (const std::size_t k : order) {
    const Link& link = scene.links[k];
    const Vec way = poses.slope(carried(link.carrier), node);
    if (!(way.length() * poses.step(node) > 1e-7 * poses.size)) continue;
    Freedom own{"", carried(link.carrier), k, 0, false, way.unit()};
    if (const auto slide = std::ranges::find(scene.slides, k, &Slide::link);
        slide != scene.slides.end())
      own.host = slide->host;
    for (const Link& ray : scene.links) {
      if (ray.is == Link::Is::Ray && poses.line_in(own.at, ray.carrier, poses.trials))
        own.hub = carried(ray.carrier);
    }
    return own;
  }
  return std::nullopt;
}

void add_freedoms(Scene& scene) {
  std::multimap<std::pair<std::size_t, bool>, std::size_t> sorted;
  for (std::size_t k = 1; k < scene.links.size(); ++k) {
    const Link& link = scene.links[k];
    if (link.is != Link::Is::Point || link.body.on == absent)
      sorted.emplace(std::pair(depth_of(scene, link), link.is != Link::Is::Body), k);
  }
  std::vector<std::size_t> order;
  order.reserve(sorted.size());
  for (const auto& [depth, link] : sorted) order.push_back(link);
  std::set<NodeId> unmarked;
  for (const Mechanism::Joint& joint : scene.network.mechanism->joints) {
    const auto& some = joint.closes_loop ? joint.coordinates : joint.euler_parameters;
    unmarked.insert(some.begin(), some.end());
  }
  for (const NodeId node : scene.poses.nodes) {
    if (unmarked.contains(node) || scene.freedoms.contains(node)) continue;
    const bool turns = node == time_node || is_angle(scene.network.domains[node]);
    auto own = turns ? turning_freedom(scene, node, order) : std::nullopt;
    if (!own && node != time_node) own = sliding_freedom(scene, node, order);
    if (!own) continue;
    if (node != time_node) own->name = scene.network.node_names[node];
    scene.freedoms[node] = std::move(*own);
  }
}

class Fitter {
 public:
  explicit Fitter(Scene& scene) : scene_(scene), poses_(scene.poses) {
    offer(0, {});
    for (std::size_t k = 1; k < scene.links.size(); ++k) {
      if (scene.links[k].is == Link::Is::Body || scene.links[k].is == Link::Is::Point) offer(k, {});
    }
    // On a beam, the point that only one coordinate lifts is where the other leaves it at rest.
    for (std::size_t k = 1; k < scene.links.size(); ++k) {
      for (const NodeId node : poses_.nodes) {
        const Vec spin = node == time_node || is_angle(scene.network.domains[node])
                             ? Vec{}
                             : poses_.turn_rate(scene.links[k].carrier, node);
        if (spin.length() > 0)
          offer(k, scene.at_start(k).own_vector(
                       1 / spin.dot(spin) *
                       spin.cross(poses_.slope(carried(scene.links[k].carrier), node))));
      }
    }
  }

  void run() {
    const auto leads = leads_on_coordinates(scene_);
    for (auto lead = leads.begin(); lead != leads.end(); ++lead) {
      if (lead->type->ports.size() == 1) {
        if (is_angle(lead->domain) ? fit_turning(*lead) : fit_sliding(*lead))
          scene_.drawn.insert(lead->part);
      } else if (lead + 1 != leads.end() && (lead + 1)->part == lead->part &&
                 couple(*lead, *(lead + 1))) {
        scene_.drawn.insert(lead++->part);
      } else if (const Freedom* own = freedom(*lead)) {
        scene_.actions.push_back({*lead, own->at, constant(own->direction), own->turns, true});
      }
    }
  }

 private:
  static Locus constant(Vec value) {
    return [value](const Configuration&) { return value; };
  }

  void offer(std::size_t link, Vec own) {
    links_.push_back(link);
    places_.push_back(carried(scene_.links[link].carrier, own));
  }

  /// Of a lead between one coordinate and the frame.
  [[nodiscard]] const Freedom* freedom(const Lead& lead) const {
    const auto found = scene_.freedoms.find(std::max(lead.a, lead.b));
    return std::min(lead.a, lead.b) != ground || found == scene_.freedoms.end() ? nullptr
                                                                                : &found->second;
  }

  /// A source pushes its second node forward.
  void add_action(const Lead& lead, const Freedom& own, NodeId node) {
    const double sense = lead.type->is(Behaviour::ThroughSource) == (lead.b == node) ? 1 : -1;
    const Carrier host = scene_.links[own.host].carrier;
    const Vec way = host(poses_.start).own_vector(sense * own.direction);
    scene_.actions.push_back(
        {lead, own.at, [=](const Configuration& q) { return host(q).vector(way); }, own.turns});
  }

  bool couple(const Lead& first, const Lead& second) {
    const Freedom* const a = freedom(first);
    const Freedom* const b = freedom(second);
    if (a == nullptr || b == nullptr) return false;
    scene_.stretches.push_back({Stretch::Is::Coupling, first.name, a->at, b->at, {first}});
    return true;
  }

  /// Between two angles, it is at the pin between their links, or else on a shaft between them.
  bool fit_turning(const Lead& lead) {
    const auto turning = [&](NodeId node) -> const Freedom* {
      const auto found = scene_.freedoms.find(node);
      return node == ground || found == scene_.freedoms.end() || !found->second.turns
                 ? nullptr
                 : &found->second;
    };
    const Freedom* const a = turning(lead.a);
    const Freedom* const b = turning(lead.b);
    if ((a == nullptr && lead.a != ground) || (b == nullptr && lead.b != ground)) return false;
    if (a != nullptr && (b == nullptr || a->host == b->link ||
                         poses_.same(a->at(poses_.start), b->at(poses_.start)))) {
      add_action(lead, *a, lead.a);
    } else if (b != nullptr && (a == nullptr || b->host == a->link)) {
      add_action(lead, *b, lead.b);
    } else if (a != nullptr && b != nullptr) {
      add_element(lead, b->at, a->at, false);
    }
    return true;
  }

  bool fit_sliding(const Lead& lead) {
    const Freedom* const own = freedom(lead);
    if (own != nullptr && lead.type->is(Behaviour::ThroughSource)) {
      add_action(lead, *own, std::max(lead.a, lead.b));
      return true;
    }
    const auto seat = find_seat(poses_, lead, places_);
    if (!seat) return false;
    const Locus near = scene_.attach(links_[seat->near], places_[seat->near](poses_.start));
    scene_.loose.erase(links_[seat->near]);
    if (own != nullptr && own->hub) {
      add_element(lead, own->hub, near,
                  poses_.stays(own->hub, poses_.trials) &&
                      std::ranges::none_of(scene_.pins, [&](const Pin& pin) {
                        return poses_.same(pin.at(poses_.start), own->hub(poses_.start));
                      }));
    } else if (seat->far != 0 &&
               !poses_.same(places_[seat->far](poses_.start), near(poses_.start))) {
      add_element(lead, scene_.attach(links_[seat->far], places_[seat->far](poses_.start)), near,
                  false);
    } else {
      const std::size_t host = seat->far != 0 ? links_[seat->far] : own != nullptr ? own->host : 0;
      add_element(lead, scene_.attach(host, wall_for(lead, near(poses_.start), seat->direction)),
                  near, host == 0);
    }
    return true;
  }

  /// Where the displacement is zero, if that is well behind the body. Otherwise on a side where
  /// no other body is, and for a stop on the side of its limit.
  [[nodiscard]] Vec wall_for(const Lead& lead, Vec at, Vec direction) const {
    const double distance = poses_.start[std::max(lead.a, lead.b)];
    const bool ahead =
        lead.type->glyph == Glyph::Stop
            ? !scene_.network.constant(lead.part, "min") == (lead.b == ground)
            : std::ranges::any_of(places_.begin() + 1, places_.end(), [&](const Locus& other) {
                const Vec offset = other(poses_.start) - at;
                return offset.dot(direction) < -0.2 * scene_.unit &&
                       offset.off(direction).length() < 0.2 * scene_.unit;
              });
    if (ahead) return at + scene_.unit * direction;
    return at - (distance > 0.5 * scene_.unit ? distance : scene_.unit + std::max(distance, 0.0)) *
                    direction;
  }

  /// Those between the same two points stand side by side.
  void add_element(const Lead& lead, const Locus& from, const Locus& to, bool walled) {
    const auto same = [&](const Locus& a, const Locus& b) {
      return poses_.same(a(poses_.start), b(poses_.start));
    };
    for (Stretch& each : scene_.stretches) {
      if (each.is == Stretch::Is::Elements && ((same(each.from, from) && same(each.to, to)) ||
                                               (same(each.from, to) && same(each.to, from))))
        return each.leads.push_back(lead);
    }
    scene_.stretches.push_back({Stretch::Is::Elements, lead.name, from, to, {lead}, walled});
  }

  Scene& scene_;
  const Poses& poses_;
  std::vector<Locus> places_;  // where a part may meet a link
  std::vector<std::size_t> links_;
};

/// A component that varies counts as positive, and as large as the largest.
void add_load(Scene& scene, PartId part) {
  const Network& network = scene.network;
  const auto body = static_cast<PartId>(network.value(part, "body"));
  if (!scene.poses.has(body)) return;
  const Signature& signature = network.signature(part);
  bool constant = true;
  const auto component = [&](const char* name) {
    if (signature.shapes[signature.type->find(name)] == absent) return 0.0;
    constant = constant && network.constant(part, name);
    return network.constant(part, name).value_or(1e30);
  };
  const Carrier axes = scene.poses.carrier(network.value(part, "axes") != 0 ? body : absent);
  for (const bool turns : {false, true}) {
    constant = network.blanks.empty() && !scene.look.symbols;
    const Vec own =
        turns ? Vec{component("tx"), component("ty"), component("tz") + component("torque")}
              : Vec{component("fx"), component("fy"), component("fz")};
    if (own.length() == 0) continue;
    Lead lead{.part = part,
              .type = find_component(traits(domain_of_motion(turns)).tags.through_source),
              .name = scene.name_of(part)};
    lead.label = {picture::shortened(lead.name)};
    if (constant) lead.label.push_back(picture::quantity_text(own.length(), turns ? "N*m" : "N"));
    scene.actions.push_back({lead, scene.poses.centre(body),
                             [=](const Configuration& q) { return axes(q).vector(own.unit()); },
                             turns});
    scene.drawn.insert(part);
  }
}

}  // namespace

void add_actions(Scene& scene) {
  add_freedoms(scene);
  Fitter(scene).run();
  for (PartId part = 0; part < scene.network.part_count(); ++part) {
    if (scene.network.type(part).is(Behaviour::Load)) add_load(scene, part);
  }
}

}  // namespace galvo::drawing
