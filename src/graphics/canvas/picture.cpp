#include "graphics/canvas/picture.hpp"

#include <algorithm>
#include <array>

namespace galvo::picture {

void Box::include(Point point) { include(Box{point.x, point.y, point.x, point.y}); }

void Box::include(const Box& other) {
  *this = {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
           std::max(bottom, other.bottom)};
}

bool Box::meets(const Box& other) const {
  return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
}

bool Box::meets(Point from, Point to) const {
  double enters = 0;
  double leaves = 1;
  const auto clip = [&](double start, double step, double low, double high) {
    if (step == 0) return start > low && start < high;
    const double first = (low - start) / step;
    const double second = (high - start) / step;
    enters = std::max(enters, std::min(first, second));
    leaves = std::min(leaves, std::max(first, second));
    return enters < leaves;
  };
  return clip(from.x, to.x - from.x, left, right) && clip(from.y, to.y - from.y, top, bottom);
}

std::string_view colours::series(std::size_t k) {
  static constexpr std::array<std::string_view, 7> all = {
      blue, vermilion, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", ink};
  return all.at(k % all.size());
}

Box Text::bounds() const {
  const double width = text_width(text, size) + text_width(subscript, 0.75 * size);
  const double before = width * static_cast<int>(anchor) / 2;
  const double half = 0.55 * size;
  if (upward) return {at.x - half, at.y + before - width, at.x + half, at.y + before};
  return {at.x - before, at.y - half, at.x - before + width, at.y + half};
}

Box Shape::bounds() const {
  if (const auto* words = std::get_if<Text>(&form)) return words->bounds();
  Box box;
  if (const auto* ring = std::get_if<Circle>(&form)) {
    box.include(ring->centre);
    return box.grown(ring->radius);
  }
  for (const Point point : std::get<Path>(form).points) box.include(point);
  return box;
}

bool Shape::meets(const Box& box) const {
  const auto* path = std::get_if<Path>(&form);
  if (const auto* ring = std::get_if<Circle>(&form)) {
    const Point nearest{std::clamp(ring->centre.x, box.left, box.right),
                        std::clamp(ring->centre.y, box.top, box.bottom)};
    return (nearest - ring->centre).length() < ring->radius;
  }
  if (path == nullptr) return bounds().meets(box);
  if (path->pen.colour.empty() && path->pen.fill.empty()) return false;
  const auto& points = path->points;
  const Box reach = box.grown(std::max(0.0, path->pen.width / 2 - 1.5));
  const Point middle = box.centre();
  bool inside = false;
  for (std::size_t k = path->closed ? 0 : 1; k < points.size(); ++k) {
    const Point from = points[(k + points.size() - 1) % points.size()];
    const Point to = points[k];
    if (reach.meets(from, to)) return true;
    if ((from.y > middle.y) != (to.y > middle.y) &&
        middle.x < from.x + (to.x - from.x) * (middle.y - from.y) / (to.y - from.y))
      inside = !inside;
  }
  return inside && path->closed;
}

void Picture::line(std::vector<Point> points, Pen pen) {
  shapes.push_back({Path{std::move(points), pen}, meaning});
}

void Picture::polygon(std::vector<Point> points, Pen pen) {
  shapes.push_back({Path{std::move(points), pen, true}, meaning});
}

void Picture::rectangle(const Box& box, Pen pen) {
  polygon(
      {{box.left, box.top}, {box.right, box.top}, {box.right, box.bottom}, {box.left, box.bottom}},
      pen);
}

void Picture::circle(Point centre, double radius, Pen pen) {
  shapes.push_back({Circle{centre, radius, pen}, meaning});
}

void Picture::arrow(Point from, Point to, Pen pen) {
  const Point along = (to - from).direction();
  const Point neck = to - 7 * along;
  line({from, neck}, pen);
  polygon({to, neck + 3.2 * along.turned(), neck - 3.2 * along.turned()},
          {.colour = {}, .fill = pen.colour});
}

void Picture::arrow(std::vector<Point> points, Pen pen) {
  const Point tip = points.back();
  while (points.size() > 1 && (tip - points.back()).length() < 7) points.pop_back();
  const Point neck = points.back();
  line(std::move(points), pen);
  arrow(neck, tip, pen);
}

void Picture::text(Text words) {
  if (!words.text.empty()) shapes.push_back({std::move(words), meaning});
}

void Picture::text_near(Text words, double distance) {
  static constexpr std::array<Point, 8> ways = {
      {{0, -1}, {1, -1}, {-1, -1}, {1, 0}, {-1, 0}, {1, 1}, {-1, 1}, {0, 1}}};
  const Point point = words.at;
  for (int ring = 0;; ++ring) {
    for (const Point way : ways) {
      words.anchor = way.x > 0 ? Anchor::Start : way.x < 0 ? Anchor::End : Anchor::Middle;
      words.at =
          point + (distance + 6 * ring) * way.direction() + Point{0, 0.55 * words.size * way.y};
      if (is_clear(words.bounds().grown(1.5))) return text(std::move(words));
    }
  }
}

void Picture::append(Picture other, Point offset) {
  const auto move = [&](Handle& handle) {
    handle.rest = handle.rest + offset;
    if (handle.track) *handle.track += tracks.size();
  };
  for (Shape& shape : other.shapes) {
    if (auto* path = std::get_if<Path>(&shape.form)) {
      for (Point& point : path->points) point = point + offset;
    } else if (auto* ring = std::get_if<Circle>(&shape.form)) {
      ring->centre = ring->centre + offset;
    } else {
      std::get<Text>(shape.form).at = std::get<Text>(shape.form).at + offset;
    }
    std::ranges::for_each(shape.meaning.motion, move);
    shape.meaning.solid.poses += poses.size();
    Standard& standard = shape.meaning.standard;
    standard = {standard.style, standard.from + offset, standard.to + offset};
    shapes.push_back(std::move(shape));
  }
  std::ranges::for_each(other.trails, move);
  trails.insert(trails.end(), other.trails.begin(), other.trails.end());
  std::ranges::move(other.poses, std::back_inserter(poses));
  std::ranges::move(other.tracks, std::back_inserter(tracks));
}

Box Picture::bounds() const {
  Box box;
  std::vector<Box> reaches(tracks.size());
  for (std::size_t k = 0; k < tracks.size(); ++k) {
    for (const Point step : tracks[k]) reaches[k].include(step);
  }
  for (const Shape& shape : shapes) {
    const Box own = shape.bounds();
    box.include(own);
    const auto& handles = shape.meaning.motion;
    for (const auto& [rest, track] : handles) {
      if (!track) continue;
      const Box carried = handles.size() == 1 ? own : Box{rest.x, rest.y, rest.x, rest.y};
      const Box& reach = reaches[*track];
      box.include(Box{carried.left + reach.left, carried.top + reach.top,
                      carried.right + reach.right, carried.bottom + reach.bottom});
    }
  }
  return box.empty() ? Box{0, 0, 0, 0} : box;
}

bool Picture::is_clear(const Box& box) const {
  return std::ranges::none_of(shapes, [&](const Shape& shape) { return shape.meets(box); });
}

}  // namespace galvo::picture
