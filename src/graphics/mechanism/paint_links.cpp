// Bodies, points and rods.

#include <algorithm>
#include <numbers>

#include "graphics/mechanism/view.hpp"

namespace galvo::drawing {
namespace {

using namespace picture;

constexpr double ball_radius = 11;
constexpr double disc_radius = 30;  // of a body that turns, and has no size

std::vector<Vec> rim(double radius, double z) {
  constexpr int pieces = 48;
  std::vector<Vec> points;
  for (int k = 0; k <= pieces; ++k) {
    const double turn = 2 * std::numbers::pi * k / pieces;
    points.push_back({radius * std::cos(turn), radius * std::sin(turn), z});
  }
  return points;
}

bool is_within(const Mechanism::Body& body, Vec own) {
  const double slack = 1.02;
  const double out = std::hypot(own.x, own.y);
  switch (body.shape) {
    case BodyShape::Box:
      return 2 * std::abs(own.x) <= slack * body.length &&
             2 * std::abs(own.y) <= slack * body.width &&
             2 * std::abs(own.z) <= slack * body.height;
    case BodyShape::Ring: return std::hypot(out - body.radius, own.z) <= 0.02 * body.radius;
    case BodyShape::Sphere: return own.length() <= slack * body.radius;
    case BodyShape::Cone:
      return out <= slack * body.radius && own.z >= -0.76 * body.length &&
             own.z <= 0.26 * body.length;
    default:
      return out <= slack * body.radius &&
             std::abs(own.z) <= 0.51 * body.length + 0.01 * body.radius;
  }
}

class LinkPainter {
 public:
  LinkPainter(View& view, const Link& link)
      : view_(view),
        scene_(view.scene),
        link_(link),
        name_(scene_.name_of(link.body.part)),
        centre_(carried(link.carrier)),
        massive_(link.body.part != absent && has_inertia(scene_.network, link.body.part)) {}

  void paint_arms() {
    if (!link_.fork.empty()) {
      view_.begin(Purpose::Member, name_);
      hoop(link_.fork);
    }
    if (link_.is == Link::Is::Point || link_.wedge) return;
    std::vector<Vec> ends = link_.points;
    if (link_.body.shape == BodyShape::Rod)
      ends.insert(ends.end(), {{-link_.body.length / 2}, {link_.body.length / 2}});
    if (has_solid()) std::erase_if(ends, [&](Vec own) { return is_within(link_.body, own); });
    const Vec hub = massive_ || has_solid() ? Vec{} : link_.pivot.value_or(Vec{});
    ends.push_back(hub);
    const auto furthest = [&](Vec from) {
      return std::ranges::max(ends, {}, [&](Vec each) { return (each - from).length(); });
    };
    const Vec first = furthest(hub);
    const Vec last = furthest(first);
    if (scene_.poses.same(first, last)) return;
    const auto on_line = [&](Vec each) {
      return (each - first).off((last - first).unit()).length() * view_.scale < 2;
    };
    if (link_.body.shape != BodyShape::Ring && std::ranges::all_of(ends, on_line))
      return bar(first, last);
    if (scene_.poses.normal && massive_ && !has_solid()) {
      view_.begin(Purpose::Member, name_);
      view_.solid(link_.carrier, ends, {.width = 9}, true);
      return view_.solid(link_.carrier, ends, {colours::tint, 6, colours::tint}, true);
    }
    for (const Vec end : ends) {
      // A point of a ring is reached from its rim.
      const bool ring = link_.body.shape == BodyShape::Ring && (&end != &ends.back());
      const Vec spoke = Vec{end.x, end.y}.length() > 0 ? Vec{end.x, end.y}.unit() : frame_axes[0];
      if (ring || !scene_.poses.same(end, hub)) bar(ring ? link_.body.radius * spoke : hub, end);
    }
  }

  void paint_body() {
    if (link_.body.part == absent) return;
    view_.begin(Purpose::Member, name_, {centre_});
    if (const auto track = view_.picture.meaning.motion[0]; track.track && link_.body.on == absent)
      view_.picture.trails.push_back(track);
    if (is_outlined()) return label();
    if (has_solid()) {
      solid();
    } else if (!massive_ && (!link_.shoe || is_bar())) {
      if (link_.is == Link::Is::Point && !only_places_a_joint())
        view_.picture.circle(view_.at(centre_), 3, {.colour = {}, .fill = colours::ink});
    } else if (is_bar()) {
      centre_of_mass();
    } else if (!link_.shoe && spins() && scene_.poses.normal) {
      view_.picture.circle(view_.at(centre_), disc_radius, fill);
      spoke(disc_radius / view_.scale);
    } else {
      lump();
    }
    label();
  }

  [[nodiscard]] double radius() const {
    const Mechanism::Body& body = link_.body;
    if (has_solid()) return view_.scale * std::max(body.radius, body.width / 2);
    if (link_.shoe && !massive_) return 8;
    if (!massive_ || is_bar() || is_outlined()) return 5;
    return spins() ? disc_radius : link_.bedded ? 27 : 14;
  }

  [[nodiscard]] double reach(Vec way) const {
    const Mechanism::Body& body = link_.body;
    const Vec own = scene_.at_start(index()).own_vector(way);
    if (!has_solid() || body.shape == BodyShape::Sphere)
      return is_block() && std::abs(view_.way({}, way).x) > 0.999 ? 21 : radius();
    if (body.shape == BodyShape::Box)
      return view_.scale / 2 *
             (body.length * std::abs(own.x) + body.width * std::abs(own.y) +
              body.height * std::abs(own.z));
    return view_.scale *
           (body.radius * std::hypot(own.x, own.y) + body.length * std::abs(own.z) / 2);
  }

 private:
  static constexpr Pen fill{.fill = colours::tint};

  [[nodiscard]] bool has_solid() const {
    return link_.body.shape != BodyShape::None && link_.body.shape != BodyShape::Rod;
  }
  [[nodiscard]] bool is_bar() const {
    const auto apart = [&](Vec own) { return !scene_.poses.same(own, {}); };
    return link_.body.shape == BodyShape::Rod ||
           (link_.turns && scene_.poses.normal && std::ranges::any_of(link_.points, apart));
  }
  [[nodiscard]] bool is_block() const {
    return massive_ && !has_solid() && link_.slides.length() > 0 && !spins();
  }
  /// Whether a wedge, or a fork round its centre, is all that there is of it.
  [[nodiscard]] bool is_outlined() const {
    return link_.wedge || (!link_.fork.empty() && link_.points.empty());
  }
  /// Whether its turning matters: that of a particle does not.
  [[nodiscard]] bool spins() const {
    const auto has = [&](const char* moment) {
      return scene_.network.value(link_.body.part, moment) != 0;
    };
    return massive_ && link_.turns && !link_.shoe &&
           std::ranges::any_of(std::array{"inertia", "Ixx", "Iyy", "Izz"}, has);
  }
  [[nodiscard]] bool only_places_a_joint() const {
    return link_.is == Link::Is::Point &&
           std::ranges::any_of(
               scene_.network.mechanism->joints, [&](const Mechanism::Joint& joint) {
                 return joint.from == link_.body.part || joint.to == link_.body.part;
               });
  }

  void hoop(const std::vector<Vec>& points) {
    view_.solid(link_.carrier, points, {.width = 6}, false);
    view_.solid(link_.carrier, points, {colours::tint, 3.5}, false);
  }

  void bar(Vec from, Vec to) {
    const std::vector<Locus> ends = {carried(link_.carrier, from), carried(link_.carrier, to)};
    view_.begin(Purpose::Bar, name_, ends);
    const std::vector<Point> points = {view_.at(ends[0]), view_.at(ends[1])};
    const bool thick = massive_ && is_bar();
    view_.picture.line(points, {.width = thick ? 12 : 2.5});
    if (thick) view_.picture.line(points, {colours::tint, 9});
  }

  void centre_of_mass() {
    const Point at = view_.at(centre_);
    view_.picture.circle(at, 4.5, {.width = 1, .fill = colours::paper});
    for (const double side : {-1, 1})
      view_.picture.polygon(
          {at, at + side * Point{4.5, 0}, at + side * Point{3.2, 3.2}, at + side * Point{0, 4.5}},
          {.colour = {}, .fill = colours::ink});
  }

  /// A mark by which its turning is seen.
  void spoke(double length, double z = 0) {
    const Vec way = scene_.at_start(index()).own_vector(view_.right);
    const Vec own = scene_.poses.normal && !link_.body.spatial && way.z != 0 ? way : frame_axes[0];
    const std::vector<Locus> ends = {carried(link_.carrier, {0, 0, z}),
                                     carried(link_.carrier, length * own + Vec{0, 0, z})};
    view_.begin(Purpose::Member, name_, ends);
    view_.picture.line({view_.at(ends[0]), view_.at(ends[1])}, {.width = 1});
  }

  [[nodiscard]] std::size_t index() const {
    return static_cast<std::size_t>(&link_ - scene_.links.data());
  }

  /// A block if it slides or stands, and otherwise a ball. One that turns in space shows its axes.
  void lump() {
    const Point at = view_.at(centre_);
    const bool stands = std::ranges::any_of(
        scene_.pins, [&](const Pin& pin) { return pin.link == index() && !pin.turns; });
    if (link_.slides.length() > 0 || stands) {
      const Point way = stands ? Point{1, 0} : view_.way(centre_(scene_.poses.start), link_.slides);
      const Point along = std::abs(way.y) > 0.999 && massive_ ? Point{1, 0} : way;
      const Point half = (stands ? 34 : massive_ ? 21 : 14) * along;
      const Point side = radius() * along.turned();
      if (link_.turns && scene_.poses.normal)
        view_.begin(Purpose::Member, name_,
                    {centre_, carried(link_.carrier, scene_.at_start(index()).own_vector(
                                                         21 / view_.scale * link_.slides))});
      return view_.picture.polygon(
          {at - half - side, at + half - side, at + half + side, at - half + side}, fill);
    }
    view_.picture.circle(at, spins() ? 2 * ball_radius : ball_radius, fill);
    for (std::size_t k = 0; k < 3 && spins(); ++k) {
      const Locus tip = carried(link_.carrier, 58 / view_.scale * frame_axes.at(k));
      view_.begin(Purpose::Member, name_, {centre_, tip});
      view_.picture.line({at, view_.at(tip)});
      view_.label(name_, tip, {}, {std::string(1, "xyz"[k]) + "′"}, colours::grey);
    }
  }

  void solid() {
    const Mechanism::Body& body = link_.body;
    const Pen glass{.fill = colours::tint, .opacity = scene_.poses.normal ? 1 : 0.7};
    if (body.shape == BodyShape::Box) return box(glass);
    if (body.shape == BodyShape::Sphere) {
      view_.picture.circle(view_.at(centre_),
                           body.radius * view_.scale_at(centre_(scene_.poses.start)), glass);
      if (!scene_.poses.normal)
        view_.solid(link_.carrier, rim(body.radius, 0), {colours::grey, 0.8}, false);
      return link_.turns ? spoke(body.radius) : void();
    }
    if (body.shape == BodyShape::Ring) return hoop(rim(body.radius, 0));
    const bool cone = body.shape == BodyShape::Cone;
    const double top = body.length / (cone ? 4 : 2);
    const auto face = rim(body.radius, top);
    auto all = cone ? std::vector<Vec>{{0, 0, -3 * top}} : rim(body.radius, -top);
    all.insert(all.end(), face.begin(), face.end());
    view_.solid(link_.carrier, top > 0 ? all : face, glass, true);
    if (top > 0) view_.solid(link_.carrier, face, {.width = 1}, false);
    if (top > 0 && !cone)
      view_.solid(link_.carrier, rim(body.radius, -top), {colours::grey, 0.8}, false);
    if (link_.turns) spoke(body.radius, top);
  }

  void box(const Pen& pen) {
    const Vec half = 0.5 * Vec{link_.body.length, link_.body.width, link_.body.height};
    // One line that runs along every edge.
    std::vector<Vec> edges;
    for (const int corner : {0, 1, 3, 2, 0, 4, 5, 1, 5, 7, 3, 7, 6, 2, 6, 4})
      edges.push_back({corner % 2 == 0 ? -half.x : half.x, corner % 4 < 2 ? -half.y : half.y,
                       corner < 4 ? -half.z : half.z});
    view_.solid(link_.carrier, edges, pen, true);
    if (!scene_.poses.normal) view_.solid(link_.carrier, edges, {colours::grey, 0.8}, false);
  }

  /// A point that only says where a joint is goes without its name.
  void label() {
    const PartId part = link_.body.part;
    if (only_places_a_joint()) return;
    const double mass = scene_.network.blanks.empty() && !scene_.look.symbols
                            ? scene_.network.value(part, "mass")
                            : 0;
    Vec near;
    if (link_.body.shape == BodyShape::Ring) near = link_.body.radius * Vec{0.7, 0.7};
    if (!link_.fork.empty() && link_.points.empty()) near = link_.fork[link_.fork.size() / 4];
    for (const Vec point : massive_ || has_solid() ? std::vector<Vec>() : link_.points)
      near = near + 1 / static_cast<double>(link_.points.size()) * point;
    view_.label(name_, carried(link_.carrier, near), {},
                {shortened(name_), mass > 0 ? quantity_text(mass, "kg") : ""});
  }

  View& view_;
  const Scene& scene_;
  const Link& link_;
  std::string name_;
  Locus centre_;
  bool massive_;
};

}  // namespace

double radius_of(View& view, const Link& link) { return LinkPainter(view, link).radius(); }

double reach_of(View& view, const Link& link, Vec way) {
  return LinkPainter(view, link).reach(way);
}

/// In space the far ones go first. In a plane it is the large ones, so that none hides another.
void paint_links(View& view) {
  std::vector<const Link*> order;
  for (const Link& link : std::span(view.scene.links).subspan(1)) order.push_back(&link);
  std::ranges::stable_sort(order, std::greater(), [&](const Link* link) {
    return std::pair(view.depth(link->carrier(view.scene.poses.start).origin), link->body.radius);
  });
  const auto is_wheel = [&](const Link* link) {
    return link->body.radius > 0 && view.scene.poses.normal;
  };
  for (const Link* link : order) {
    if (is_wheel(link)) LinkPainter(view, *link).paint_body();
  }
  for (const Link* link : order) LinkPainter(view, *link).paint_arms();
  for (const Link* link : order) {
    if (!is_wheel(link)) LinkPainter(view, *link).paint_body();
  }
}

}  // namespace galvo::drawing
