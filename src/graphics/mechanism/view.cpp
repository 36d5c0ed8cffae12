#include "graphics/mechanism/view.hpp"

#include <algorithm>
#include <numbers>

namespace galvo::drawing {

using namespace picture;

namespace {

/// By Andrew's monotone chain, as the report's script does it.
std::vector<Point> hull_of(std::vector<Point> points) {
  std::ranges::sort(points);
  std::vector<Point> hull;
  for (int pass = 0; pass < 2; ++pass) {
    const std::size_t floor = hull.size();
    for (const Point point : points) {
      while (hull.size() >= floor + 2) {
        const Point a = hull.back() - hull[hull.size() - 2];
        const Point b = point - hull.back();
        if (a.x * b.y - a.y * b.x > 1e-9) break;
        hull.pop_back();
      }
      hull.push_back(point);
    }
    hull.pop_back();
    std::ranges::reverse(points);
  }
  return hull;
}

/// Towards the eye, which is a little above the scene. It is on the usual side, unless from there a
/// wheel or a path would be nearly edge on, or a link nearly end on.
Vec viewpoint(const Scene& scene, bool y_up) {
  constexpr double open_enough = 0.33;  // the width of an ellipse, over its length
  constexpr double long_enough = 0.87;  // a line on paper, over its length
  const Configuration& start = scene.poses.start;
  std::vector<Vec> normals;
  std::vector<Vec> lines;
  for (const Link& link : std::span(scene.links).subspan(1)) {
    const Axes own = link.carrier(start);
    if (3 * link.body.radius > link.body.length && link.body.shape != BodyShape::Sphere)
      normals.push_back(own.axes[2]);
    if (!link.fork.empty())
      normals.push_back(
          own.vector((link.fork[1] - link.fork[0]).cross(link.fork[2] - link.fork[1])).unit());
    if (!link.pivot) continue;
    const Vec pivot = link.pivot.value_or(Vec{});
    Vec longest = pivot;
    for (const Vec point : link.points)
      longest =
          std::max(longest, point - pivot, [](Vec a, Vec b) { return a.length() < b.length(); });
    if (!scene.poses.same(longest, {})) lines.push_back(own.vector(longest).unit());
  }
  for (const Stretch& each : scene.stretches) {
    if (each.is == Stretch::Is::Axle) lines.push_back((each.to(start) - each.from(start)).unit());
  }
  for (const Guide& guide : scene.guides) {
    const auto at = [&](std::size_t thirds) {
      return guide.points[thirds * guide.points.size() / 3](start);
    };
    const Vec normal = (at(1) - at(0)).cross(at(2) - at(0));
    if (guide.points.size() > 2 && normal.length() > 0) normals.push_back(normal.unit());
  }
  std::vector<Vec> eyes;
  for (const double degrees : {30, 60, 45, 18, 72, -30, -60, -45, -18, -72}) {
    const double turn = degrees * std::numbers::pi / 180;
    const Vec eye = Vec{std::cos(turn), std::sin(turn), 0.43}.unit();
    eyes.push_back(y_up ? Vec{eye.y, eye.z, eye.x} : eye);
  }
  return std::ranges::min(eyes, {}, [&](Vec eye) {
    double shortfall = 0;
    for (const Vec normal : normals)
      shortfall += std::pow(std::max(0.0, 1 - std::abs(normal.dot(eye)) / open_enough), 2);
    for (const Vec line : lines)
      shortfall += std::pow(std::max(0.0, 1 - line.off(eye).length() / long_enough), 2);
    return shortfall;
  });
}

}  // namespace

View::View(const Scene& shown) : scene(shown) {
  const Poses& poses = scene.poses;
  if (poses.normal) {
    toward = *poses.normal;
    right = toward.x != 0 ? frame_axes[1] : frame_axes[0];
  } else {
    const bool y_up = std::abs(poses.gravity.y) > 0.5;
    toward = viewpoint(scene, y_up);
    right = frame_axes.at(y_up ? 1 : 2).cross(toward).unit();
  }
  up = toward.cross(right);
  const auto all = corners();
  for (const Vec axis : frame_axes) {
    const auto [least, most] =
        std::ranges::minmax(all, {}, [&](Vec each) { return each.dot(axis); });
    middle_ = middle_ + 0.5 * (least + most).dot(axis) * axis;
  }
  const double reach =
      (std::ranges::max(all, {}, [&](Vec each) { return (each - middle_).length(); }) - middle_)
          .length();
  if (!poses.normal && reach > 0) nearness_ = 1 / (7 * reach);
  Box box;
  for (const Vec each : all) box.include(project(each));
  choose_scale(std::max(box.width() / 1.5, box.height()));
}

/// The scene has a usual size in pixels, and grows up to a limit if its small parts need that.
void View::choose_scale(double size) {
  constexpr double largest = 600;
  const Poses& poses = scene.poses;
  scale = std::isnormal(size) ? (poses.frames.size() > 1 ? 340 : 220) / size : 100 / scene.unit;
  const auto fit = [&](double length, double pixels) {
    if (std::isnormal(size) && !poses.same({length}, {}))
      scale = std::max(scale, std::min(pixels / length, largest / size));
  };
  for (const Link& link : scene.links) {
    if (link.body.shape == BodyShape::Disc) fit(link.body.radius, 24);
    if (link.body.shape == BodyShape::Ring) fit(link.body.radius, 90);
    double longest = 0;
    for (const Vec point : link.points)
      longest = std::max(longest, (point - link.pivot.value_or(point)).length());
    if (link.body.shape <= BodyShape::Rod) fit(longest, poses.normal ? 90 : 130);
    if (!link.fork.empty()) fit((link.fork[1] - link.fork[0]).length(), 5);
  }
  // A symbol must fit between its ends. It sets the scale where the model gives no lengths.
  for (const Stretch& each : scene.stretches) {
    const double length = (each.to(poses.start) - each.from(poses.start)).length();
    if (each.is != Stretch::Is::Elements || !std::isnormal(length)) continue;
    poses.has_size ? fit(length, 135) : void(scale = 130 / scene.unit);
  }
}

/// Of all that the scene covers.
std::vector<Vec> View::corners() const {
  std::vector<Vec> all;
  const auto& frames = scene.poses.frames;
  for (std::size_t k = 0; k < frames.size(); k += 4) {
    for (const Link& link : std::span(scene.links).subspan(1)) {
      const Axes own = link.carrier(frames[k]);
      const Mechanism::Body& body = link.body;
      all.push_back(own.origin);
      for (const Vec point : link.points) all.push_back(own.point(point));
      for (const Vec point : link.fork) all.push_back(own.point(point));
      for (const double side : {-1, 1}) {
        const bool along_z = body.shape == BodyShape::Cylinder || body.shape == BodyShape::Cone;
        all.insert(all.end(),
                   {own.origin + side * body.radius * right, own.origin + side * body.radius * up,
                    own.point(side / 2 *
                              (along_z ? Vec{0, 0, body.length}
                                       : Vec{body.length, body.width, body.height}))});
      }
    }
  }
  for (const Guide& guide : scene.guides) {
    for (const Locus& point : guide.points) all.push_back(point(frames[0]));
  }
  for (const Stretch& each : scene.stretches)
    all.insert(all.end(), {each.from(frames[0]), each.to(frames[0])});
  std::erase_if(all, [](Vec each) { return !std::isfinite(each.length()); });
  if (all.empty()) all.emplace_back();
  return all;
}

Point View::project(Vec at) const {
  return scale_at(at) * Point{(at - middle_).dot(right), -(at - middle_).dot(up)};
}

Handle View::handle(const Locus& locus) {
  const Point rest = at(locus);
  std::vector<Point> track;
  for (const Configuration& q : scene.poses.frames) {
    const Point move = project(locus(q)) - rest;
    track.push_back(std::isfinite(move.length()) ? move : track.empty() ? Point{} : track.back());
  }
  const auto near = [](Point a, Point b) { return (a - b).length() < 0.01; };
  if (std::ranges::all_of(track, [&](Point move) { return near(move, {}); })) return {rest, {}};
  auto found = std::ranges::find_if(
      picture.tracks, [&](const auto& other) { return std::ranges::equal(other, track, near); });
  if (found == picture.tracks.end()) found = picture.tracks.insert(found, std::move(track));
  return {rest, static_cast<std::size_t>(found - picture.tracks.begin())};
}

void View::begin(Purpose purpose, const std::string& part, const std::vector<Locus>& carriers) {
  std::vector<Handle> handles;
  handles.reserve(carriers.size());
  for (const Locus& each : carriers) handles.push_back(handle(each));
  picture.meaning = {purpose, 0, std::move(handles), part};
}

void View::solid(const Carrier& carrier, const std::vector<Vec>& points, Pen pen, bool hull) {
  picture.meaning.motion = {{}};
  if (scene.poses.frames.size() > 1) {
    // Its own lengths are in pixels, so that they keep their digits in the page.
    Solid& own = picture.meaning.solid;
    std::vector<Solid::Pose> poses;
    for (const Configuration& q : scene.poses.frames) {
      const Axes now = carrier(q);
      Solid::Pose& pose = poses.emplace_back();
      for (std::size_t k = 0; k < 4; ++k) {
        const Vec column = k < 3 ? 1 / scale * now.axes.at(k) : now.origin - middle_;
        pose.at(k) = {scale * column.dot(right), -scale * column.dot(up),
                      (k < 3 ? 0 : 1) - column.dot(toward) * nearness_};
      }
      for (std::size_t k = 0; k < points.size() && poses.size() % 4 == 1; ++k)
        swept_.include(project(now.point(points[k])));
    }
    if (picture.poses.empty() || picture.poses.back() != poses)
      picture.poses.push_back(std::move(poses));
    own = {picture.poses.size() - 1, {}, hull};
    for (const Vec point : points)
      own.points.push_back({scale * point.x, scale * point.y, scale * point.z});
  }
  const Axes first = carrier(scene.poses.start);
  std::vector<Point> shown;
  shown.reserve(points.size());
  for (const Vec point : points) shown.push_back(project(first.point(point)));
  hull ? picture.polygon(hull_of(std::move(shown)), pen) : picture.line(std::move(shown), pen);
  picture.meaning.solid = {};
}

void View::label(const std::string& part, const Locus& locus, Point offset,
                 std::vector<std::string> lines, std::string_view colour) {
  std::erase(lines, "");
  if (!lines.empty())
    labels_.push_back(
        {{Purpose::Other, 0, {handle(locus)}, part}, at(locus) + offset, std::move(lines), colour});
}

/// In the nearest place that is clear.
void View::set(const Label& label) {
  constexpr double furthest_unled = 24;
  std::vector<Text> lines;
  Box box;
  for (const std::string& line : label.lines) {
    const bool first = lines.empty();
    Text words{{0, 15 * static_cast<double>(lines.size())},
               line,
               Anchor::Middle,
               first ? 13.0 : 12.0,
               first ? label.colour : colours::grey};
    lines.push_back(scene.look.symbols || label.colour == colours::blue ? lettered(std::move(words))
                                                                        : words);
    box.include(lines.back().bounds());
  }
  for (int step = 0;; ++step) {
    constexpr std::array<int, 12> hours = {3, 9, 0, 6, 2, 10, 4, 8, 1, 11, 5, 7};
    const int ring = step / 12;
    const double turn = hours.at(static_cast<std::size_t>(step % 12)) * std::numbers::pi / 6;
    const Point way{std::sin(turn), -std::cos(turn)};
    const Point edge{std::clamp(1.5 * way.x, -1.0, 1.0) * box.width() / 2,
                     std::clamp(1.5 * way.y, -1.0, 1.0) * box.height() / 2};
    const Point offset = label.at + (3 + 4 * ring) * way + edge - box.centre();
    if (!picture.is_clear(Box{box.left + offset.x, box.top + offset.y, box.right + offset.x,
                              box.bottom + offset.y}
                              .grown(2.5)))
      continue;
    picture.meaning = label.meaning;
    const double distance = 3 + 4 * ring;
    if (label.target && distance > *label.target + furthest_unled) {
      const Point corner = label.at + distance * way + edge;
      const Point nearest{
          std::clamp(label.at.x, corner.x - box.width() / 2 - 3, corner.x + box.width() / 2 + 3),
          std::clamp(label.at.y, corner.y - box.height() / 2 - 3, corner.y + box.height() / 2 + 3)};
      leaders_.push_back(
          {Path{{label.at + *label.target * (nearest - label.at).direction(), nearest},
                {colours::grey, 0.6}},
           label.meaning});
    }
    for (Text& words : lines) {
      words.at = words.at + offset;
      picture.text(words);
    }
    return;
  }
}

Picture View::finish() {
  // The name of a coordinate means nothing unless it is at its arrow.
  std::ranges::stable_partition(labels_,
                                [](const Label& each) { return each.colour == colours::blue; });
  for (const Label& each : labels_) set(each);
  for (const Shape& leader : leaders_) {
    const auto crosses = [&](const Shape& shape) {
      return std::holds_alternative<Text>(shape.form) && leader.meets(shape.bounds());
    };
    if (std::ranges::none_of(picture.shapes, crosses)) picture.shapes.push_back(leader);
  }
  picture.meaning = {};
  if (!swept_.empty()) picture.rectangle(swept_, {.colour = {}});
  return std::move(picture);
}

Picture paint(View& view, NodeId linked) {
  // In space the bodies are of glass, and what holds them shows through.
  if (!view.scene.poses.normal) paint_supports(view);
  paint_guides(view);
  paint_stretches(view);
  paint_links(view);
  if (view.scene.poses.normal) paint_supports(view);
  paint_actions(view, linked);
  paint_pins(view);
  paint_marks(view);
  return view.finish();
}

Picture mechanism(const Network& network, const Look& look) {
  if (!network.mechanism) return {};
  const Scene scene(network, look);
  View view(scene);
  return paint(view);
}

}  // namespace galvo::drawing
