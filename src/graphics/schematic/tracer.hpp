#pragma once

#include "graphics/canvas/picture.hpp"

namespace galvo::drawing {

/// A symbol reaches this far from its centre along its wires, and 18 at most across them.
constexpr double symbol_reach = 22;

/// Draws in a symbol's own axes: x along the wires from the first node, and y across them. That is
/// up or to the left, unless it is `mirrored`.
class Tracer {
 public:
  using Point = picture::Point;
  using Pen = picture::Pen;

  Tracer(picture::Picture& picture, Point centre, Point along, bool mirrored = false)
      : picture_(picture), centre_(centre), along_(along), across_(along.turned()) {
    if ((across_.y > 0 || (across_.y == 0 && across_.x > 0)) != mirrored) across_ = -1 * across_;
  }

  [[nodiscard]] Point at(Point own) const { return centre_ + own.x * along_ + own.y * across_; }
  void line(std::vector<Point> points, Pen pen = {}) {
    picture_.line(placed(std::move(points)), pen);
  }
  void polygon(std::vector<Point> points, Pen pen = {}) {
    picture_.polygon(placed(std::move(points)), pen);
  }
  /// From the reach of the symbol in to its body.
  void stubs(double body) {
    for (const double side : {-1, 1}) line({{side * symbol_reach, 0}, {side * body, 0}});
  }
  /// Of an ellipse, whose radius across is `stretch` times that along.
  [[nodiscard]] static std::vector<Point> arc_points(Point middle, double radius, double from,
                                                     double to, double stretch = 1) {
    std::vector<Point> points;
    for (int k = 0; k <= 16; ++k) {
      const double turn = from + (to - from) * k / 16;
      points.push_back(middle + radius * Point{std::cos(turn), stretch * std::sin(turn)});
    }
    return points;
  }
  void arc(Point middle, double radius, double from, double to, double stretch) {
    line(arc_points(middle, radius, from, to, stretch));
  }
  /// The same, with an arrow's head at its end.
  void arc_arrow(Point middle, double radius, double from, double to, double stretch,
                 Pen pen = {}) {
    picture_.arrow(placed(arc_points(middle, radius, from, to, stretch)), pen);
  }

 protected:
  [[nodiscard]] std::vector<Point> placed(std::vector<Point> points) const {
    for (Point& point : points) point = at(point);
    return points;
  }

  picture::Picture& picture_;
  Point centre_;
  Point along_;
  Point across_;
};

}  // namespace galvo::drawing
