#include <algorithm>

#include "graphics/schematic/linkage.hpp"
#include "graphics/schematic/symbols.hpp"

namespace galvo::drawing {
namespace {

using namespace picture;

class Painter {
 public:
  Painter(const Network& network, const Motion& motion)
      : network_(network), linkage_(network, motion), moving_(motion.times.size() > 1) {
    Box all;
    const auto include = [&](const std::vector<Point>& points) {
      for (const Point at : points) all.include(at);
    };
    for (const auto& body : linkage_.bodies) include(linkage_.path(body.place));
    for (const auto& rod : linkage_.rods) include(linkage_.path(rod.from));
    std::ranges::for_each(linkage_.rails, include);
    const double size = std::max(all.width() / 1.3, all.height());
    if (size > 0) scale_ = (moving_ ? 300 : 220) / size;
  }

  Picture run() {
    for (std::vector<Point> rail : linkage_.rails) {
      for (Point& at : rail) at = shown(at);
      picture_.line(rail, {"#999999", 3});
    }
    for (const auto& rod : linkage_.rods) add_rod(rod);
    std::vector<Point> pins;
    for (const auto& rod : linkage_.rods) {
      const Handle pin = handle(linkage_.path(rod.from));
      if (std::ranges::count(pins, pin.rest) == 0) add_pin(pin, Linkage::is_fixed(rod.from));
      pins.push_back(pin.rest);
    }
    std::vector<Handle> centres;
    centres.reserve(linkage_.bodies.size());
    for (const auto& body : linkage_.bodies) centres.push_back(add_body(body));
    for (std::size_t k = 0; k < centres.size(); ++k) {
      const PartId part = linkage_.bodies[k].part;
      const double mass = network_.blanks.empty() ? network_.constant(part, "mass").value_or(0) : 0;
      picture_.meaning.motion = {centres[k]};
      picture_.text_near({centres[k].rest, shortened(network_.part_names[part]) +
                                               (mass > 0 ? ", " + quantity_text(mass, "kg") : "")},
                         14);
    }
    picture_.meaning = {};
    add_gravity();
    return std::move(picture_);
  }

 private:
  [[nodiscard]] Point shown(Point at) const { return {scale_ * at.x, -scale_ * at.y}; }

  Handle handle(const std::vector<Point>& path) {
    const Point rest = shown(path[0]);
    if (std::ranges::count(path, path[0]) == std::ssize(path)) return {rest, {}};
    std::vector<Point> track(path.size());
    for (std::size_t k = 0; k < path.size(); ++k) track[k] = shown(path[k]) - rest;
    auto found = std::ranges::find(picture_.tracks, track);
    if (found == picture_.tracks.end()) found = picture_.tracks.insert(found, std::move(track));
    return {rest, static_cast<std::size_t>(found - picture_.tracks.begin())};
  }

  void add_rod(const Linkage::Rod& rod) {
    const Handle from = handle(linkage_.path(rod.from));
    const Handle to = handle(linkage_.path(rod.to));
    picture_.meaning.motion = {from, to};
    const Point span = to.rest - from.rest;
    std::vector<Point> points = {from.rest};
    for (int k = 0; rod.springy && k <= 13; ++k) {
      const double side = k == 0 || k == 13 ? 0 : k % 2 == 0 ? 8 : -8;
      points.push_back(from.rest + (0.175 + 0.05 * k) * span + side * span.direction().turned());
    }
    points.push_back(to.rest);
    picture_.line(points, {.width = rod.springy ? 1.5 : 3});
  }

  void add_pin(const Handle& pin, bool fixed) {
    picture_.meaning.motion = {pin};
    if (fixed) {
      picture_.polygon({pin.rest, pin.rest + Point{-9, 14}, pin.rest + Point{9, 14}},
                       {.width = 1, .fill = colours::faint});
      add_frame(picture_, pin.rest + Point{0, 14}, 28, {0, 1});
    }
    picture_.circle(pin.rest, 4, {.fill = colours::paper});
  }

  Handle add_body(const Linkage::Body& body) {
    const auto path = linkage_.path(body.place);
    const Handle centre = handle(path);
    const Point at = centre.rest;
    if (centre.track) picture_.trails.push_back(centre);
    picture_.meaning.motion = {centre};
    const Pen pen{.fill = colours::tint};
    if (network_.constant(body.part, "mass").value_or(0) == 0 &&
        network_.constant(body.part, "inertia").value_or(0) == 0) {
      picture_.circle(at, 4, {.fill = colours::ink});
    } else if (body.slides) {
      picture_.rectangle({at.x - 19, at.y - 12, at.x + 19, at.y + 12}, pen);
    } else {
      picture_.circle(at, 11, pen);
    }
    if (!body.angle.has(any_symbol)) return centre;
    auto rim = linkage_.path({apply(Op::Cos, body.angle), apply(Op::Sin, body.angle)});
    for (std::size_t k = 0; k < rim.size(); ++k) rim[k] = path[k] + 11 / scale_ * rim[k];
    picture_.meaning.motion.push_back(handle(rim));
    picture_.line({at, shown(rim[0])});
    return centre;
  }

  void add_gravity() {
    if (linkage_.bodies.empty()) return;
    const auto pull = [&](const char* axis) {
      return network_.constant(linkage_.bodies[0].part, axis).value_or(0);
    };
    const Point way{pull("gx"), -(pull("gz") != 0 ? pull("gz") : pull("gy"))};
    if (way.length() == 0) return;
    const Point middle{picture_.bounds().right + 34, picture_.bounds().top + 22};
    picture_.arrow(middle - 18 * way.direction(), middle + 18 * way.direction(), {colours::grey});
    picture_.text_near({middle, "g", Anchor::Start, 13, colours::grey}, 6);
  }

  const Network& network_;
  Linkage linkage_;
  bool moving_;
  double scale_ = 1;
  Picture picture_;
};

}  // namespace

Picture mechanism(const Network& network, const Motion* motion) {
  Motion start{{0}, {}};
  for (NodeId node = 1; node < network.node_names.size(); ++node)
    start.displacements[node] = {network.position(node)};
  return Painter(network, motion != nullptr ? *motion : start).run();
}

}  // namespace galvo::drawing
