// What a written constraint amounts to. It is whatever holds in trials that meet it, and not in
// others: a distance, a line, or a point that two links have in common.

#include <algorithm>

#include "graphics/mechanism/scene.hpp"

namespace galvo::drawing {
namespace {

class TieReader {
 public:
  explicit TieReader(Scene& scene) : scene_(scene), poses_(scene.poses) {}

  void run() {
    for (const auto& [part, node] : poses_.locks) name_lock(part, node);
    std::vector<const Tie*> left;
    for (const Tie& tie : poses_.ties) {
      if (read(tie)) {
        scene_.drawn.insert(tie.part);
      } else if (!tie.nodes.contains(time_node)) {
        left.push_back(&tie);
      }
    }
    // Rods are added to close a loop only if the links that are there do not.
    close_loops(left, false);
    if (left.size() > 1 && poses_.normal) find_pins(left);
    close_loops(left, true);
    for (const Tie& tie : poses_.ties) {
      if (!scene_.drawn.contains(tie.part)) show_path(tie);
    }
  }

 private:
  struct Spot {
    std::size_t link = 0;
    Locus at;
  };

  /// The centres of the bodies, and then all other points of the links.
  [[nodiscard]] std::vector<Spot> spots() const {
    std::vector<Spot> all;
    all.reserve(scene_.owners.size());
    for (const auto& [part, link] : scene_.owners) all.push_back({link, poses_.centre(part)});
    for (std::size_t link = 0; link < scene_.links.size(); ++link) {
      for (const Vec own : scene_.links[link].points)
        all.push_back({link, carried(scene_.links[link].carrier, own)});
    }
    return all;
  }

  /// The rail or the footing that is left of a body bears the name of what locks the rest.
  void name_lock(PartId part, NodeId node) {
    const auto locked = [&](std::size_t link) {
      const Carrier& carrier = scene_.links[link].carrier;
      return poses_.slope(carried(carrier), node).length() > 0 ||
             poses_.turn_rate(carrier, node).length() > 0;
    };
    for (Slide& slide : scene_.slides) {
      if (!locked(slide.link) || !slide.name.empty()) continue;
      slide.name = scene_.name_of(part);
      slide.stated = true;
      scene_.drawn.insert(part);
      return;
    }
    const auto footing = std::ranges::find_if(
        scene_.pins, [&](const Pin& pin) { return pin.host == 0 && locked(pin.link); });
    if (footing == scene_.pins.end()) return;
    Pin named = *footing;
    named.name = scene_.name_of(part);
    footing->name.empty() ? void(*footing = named) : scene_.pins.push_back(named);
    scene_.drawn.insert(part);
  }

  bool read(const Tie& tie) {
    const std::string name = scene_.name_of(tie.part);
    if (const auto winding = find_winding(scene_, tie)) return add_cord(*winding, name);
    const auto trials = tie.nodes.contains(time_node) ? Poses::Trials() : poses_.meeting({&tie});
    if (trials.empty()) return false;
    for (std::size_t link = 1; link < scene_.links.size(); ++link) {
      const bool slides = std::ranges::count(scene_.slides, link, &Slide::link) > 0;
      if (slides && add_rolling(scene_, link, trials, name)) return true;
    }
    const auto all = spots();
    for (std::size_t k = 0; k < all.size(); ++k) {
      for (std::size_t j = 0; j < k; ++j) {
        if (add_rod(all[j], all[k], trials, name)) return true;
      }
    }
    return std::ranges::any_of(all, [&](const Spot& spot) {
      return add_rail(spot, trials, name) || add_pivot(spot, trials, name);
    });
  }

  bool add_cord(const Winding& winding, const std::string& name) {
    Mechanism::Body& pulley = scene_.links[scene_.link_of(winding.pulley)].body;
    if (pulley.shape == BodyShape::None) pulley.shape = BodyShape::Disc;
    pulley.radius = std::max(pulley.radius, winding.arm.length());
    const Vec tangent = poses_.centre(winding.pulley)(poses_.start) + winding.arm;
    scene_.stretches.push_back({Stretch::Is::Cord, name, carried(poses_.carrier(absent), tangent),
                                poses_.centre(winding.weight)});
    return true;
  }

  bool add_rod(const Spot& a, const Spot& b, const Poses::Trials& trials, const std::string& name) {
    const Locus distance = [&](const Configuration& q) {
      return Vec{(a.at(q) - b.at(q)).length()};
    };
    if (!poses_.stays(distance, trials) || poses_.stays(distance, poses_.trials)) return false;
    scene_.stretches.push_back({Stretch::Is::Rod, name, a.at, b.at});
    for (const Spot* end : {&a, &b}) {
      const Link& link = scene_.links[end->link];
      scene_.loose.erase(end->link);
      if (end->link == 0 || link.turns || end == &a)
        scene_.pins.push_back({"", end->at, end->link, end == &a ? b.link : a.link});
    }
    scene_.closed = scene_.closed || scene_.links[a.link].turns || scene_.links[b.link].turns;
    return true;
  }

  bool add_rail(const Spot& spot, const Poses::Trials& trials, const std::string& name) {
    const auto line = poses_.line_in(spot.at, poses_.carrier(absent), trials);
    if (!line || poses_.line_in(spot.at, poses_.carrier(absent), poses_.trials)) return false;
    scene_.slides.push_back({name, spot.at, spot.link, 0, *line, true});
    scene_.links[spot.link].slides = *line;
    scene_.loose.erase(spot.link);
    return true;
  }

  /// The centre of a sphere through four places, or of a circle through three, is where the planes
  /// meet that are halfway between them.
  bool add_pivot(const Spot& spot, const Poses::Trials& trials, const std::string& name) {
    const Vec first = spot.at(trials[0]);
    std::array<Vec, 3> chords;
    for (std::size_t k = 0; k < 3; ++k) chords.at(k) = spot.at(trials[k + 1]) - first;
    const auto [a, b, chord] = chords;
    const Vec c = poses_.normal.value_or(chord);
    const Vec sum =
        a.dot(a) * b.cross(c) + b.dot(b) * c.cross(a) + (poses_.normal ? 0 : c.dot(c)) * a.cross(b);
    const Vec centre = first + 0.5 / a.dot(b.cross(c)) * sum;
    return (centre - first).length() < 100 * poses_.size &&
           add_rod({0, carried(poses_.carrier(absent), centre)}, spot, trials, name);
  }

  /// Tries each two neighbours, and leaves those that are still not understood.
  void close_loops(std::vector<const Tie*>& ties, bool with_rods) {
    const auto done = [&](const Tie* tie) { return scene_.drawn.contains(tie->part); };
    for (std::size_t k = 1; k < ties.size() && poses_.normal; ++k) {
      if (!done(ties[k - 1]) && !done(ties[k])) close_loop(*ties[k - 1], *ties[k], with_rods);
    }
    std::erase_if(ties, done);
  }

  /// Two constraints may say that the x and the y of a known point are those of the end of another
  /// chain. Taking them off that point leaves the other's formula.
  void close_loop(const Tie& x, const Tie& y, bool with_rods) {
    const Vec normal = poses_.normal.value_or(Vec{});
    const Vec right = normal.x != 0 ? frame_axes[1] : frame_axes[0];
    for (const Spot& spot : spots()) {
      const auto own = poses_.movers(spot.at);
      for (const int signs : {0, 1, 2, 3}) {
        const Locus other = [=, at = spot.at, x = x.gap, y = y.gap](const Configuration& q) {
          return at(q) + (signs % 2 == 0 ? x(q) : -x(q)) * right +
                 (signs < 2 ? y(q) : -y(q)) * normal.cross(right);
        };
        const auto others = poses_.movers(other);
        if (own.empty() || std::ranges::find_first_of(own, others) != own.end()) continue;
        const auto carries = [&](const Link& link) {
          return poses_.stays_in(other, link.carrier, poses_.trials);
        };
        if (!with_rods && std::ranges::none_of(scene_.links, carries)) continue;
        const std::size_t before = scene_.pins.size();
        scene_.links.push_back(
            {Link::Is::Point, [other](const Configuration& q) { return Axes{other(q)}; }});
        if (!hold_point(scene_, other, scene_.links.size() - 1)) return;
        scene_.pins.insert(
            scene_.pins.begin() + static_cast<long>(before),
            {scene_.name_of(x.part), spot.at, others.empty() ? 0 : spot.link, spot.link});
        scene_.pins.push_back({scene_.name_of(y.part), spot.at, spot.link, spot.link});
        scene_.drawn.insert({x.part, y.part});
        scene_.closed = true;
        return;
      }
    }
  }

  /// The point of `a` that keeps its place in `b` as they turn against each other, if they do.
  [[nodiscard]] std::optional<Vec> common_point(const Link& a, const Link& b,
                                                const Poses::Trials& trials) const {
    const Axes first = a.carrier(poses_.start);
    const auto as_if_b_stayed = [&](const Configuration& q) {
      const Axes own = a.carrier(q);
      Axes seen{b.carrier(poses_.start).point(b.carrier(q).own_point(own.origin))};
      for (std::size_t k = 0; k < 3; ++k)
        seen.axes.at(k) = b.carrier(poses_.start).vector(b.carrier(q).own_vector(own.axes.at(k)));
      return seen;
    };
    const Axes later = as_if_b_stayed(std::ranges::max(trials, {}, [&](const Configuration& q) {
      return first.turn_to(as_if_b_stayed(q)).length();
    }));
    const Vec turn = first.turn_to(later);
    // Through a small turn, any instantaneous centre would pass for a pin.
    if (turn.length() < 0.05) return std::nullopt;
    const Vec move = later.origin - first.origin;
    const Vec centre =
        first.origin + 0.5 * move + 0.5 / std::tan(turn.length() / 2) * turn.unit().cross(move);
    const Locus point = carried(a.carrier, first.own_point(centre));
    const bool is_new = poses_.stays_in(point, b.carrier, trials) &&
                        !poses_.stays_in(point, b.carrier, poses_.trials);
    return is_new ? std::optional(centre) : std::nullopt;
  }

  void find_pins(const std::vector<const Tie*>& ties) {
    const auto trials = poses_.meeting(ties);
    std::vector<Pin> found;
    for (std::size_t k = 1; k < scene_.links.size() && !trials.empty(); ++k) {
      for (std::size_t j = 0; j < k; ++j) {
        if (scene_.links[k].is == Link::Is::Point || scene_.links[j].is == Link::Is::Point)
          continue;
        if (const auto at = common_point(scene_.links[k], scene_.links[j], trials)) {
          scene_.attach(j, *at);
          found.push_back({"", scene_.attach(k, *at), j, k});
        }
      }
    }
    // A pin takes two constraints. Those beyond that number say something else.
    for (std::size_t k = 0; k < ties.size() && k < 2 * found.size(); ++k) {
      Pin& pin = scene_.pins.emplace_back(found[k / 2]);
      pin.name = scene_.name_of(ties[k]->part);
      scene_.drawn.insert(ties[k]->part);
      scene_.loose.erase(pin.link);
      scene_.closed = true;
    }
  }

  /// For a constraint that is not understood: of the last point that all its coordinates move.
  void show_path(const Tie& tie) {
    std::set<NodeId> read = tie.nodes;
    read.erase(time_node);
    for (std::size_t link = scene_.links.size(); link-- > 1;) {
      if (scene_.links[link].body.part == absent ||
          !std::ranges::includes(poses_.movers(carried(scene_.links[link].carrier)), read))
        continue;
      scene_.loose.insert(link);
      return;
    }
  }

  Scene& scene_;
  const Poses& poses_;
};

}  // namespace

void read_constraints(Scene& scene) { TieReader(scene).run(); }

}  // namespace galvo::drawing
