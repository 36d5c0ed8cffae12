#pragma once

// Newton's and Euler's laws for free bodies, with each joint as unknown forces. It has no
// coordinates of joints and no energies, and shares no code with galvo.

#include <array>
#include <vector>

namespace galvo::test::rigid {

struct Vec {
  double x = 0;
  double y = 0;
  double z = 0;
};
inline Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec operator*(double k, Vec a) { return {k * a.x, k * a.y, k * a.z}; }
inline Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline double dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Vec cross(Vec a, Vec b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
[[nodiscard]] Vec unit(Vec a);

struct Axes {
  std::array<Vec, 3> e{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  [[nodiscard]] Vec to_frame(Vec own) const { return own.x * e[0] + own.y * e[1] + own.z * e[2]; }
  [[nodiscard]] Vec to_own(Vec v) const { return {dot(e[0], v), dot(e[1], v), dot(e[2], v)}; }
  /// After a turn about a unit vector of its own.
  [[nodiscard]] Axes turned(Vec own_axis, double angle) const;
};

struct Body {
  double mass = 0;
  Vec moments;
  Axes principal;  ///< In its own axes.
  Vec centre;
  Axes axes;
  Vec velocity;
  Vec spin;
};

/// A point of a body, in its axes. Body 0 is the frame.
struct Mark {
  std::size_t body = 0;
  Vec place;
};

struct Joint {
  enum class Kind { Pin, Slider, Ball, Rod, Spring };
  Kind kind = Kind::Pin;
  Mark from;
  Mark to;
  /// Three directions at right angles in each body, which agree at the start. The first is the
  /// joint's axis.
  Axes in_from;
  Axes in_to;
  double stiffness = 0;
  double length = 0;
};

struct World {
  std::vector<Body> bodies{1};
  std::vector<Joint> joints;
  Vec gravity;

  [[nodiscard]] std::vector<double> state() const;
  [[nodiscard]] World at(const std::vector<double>& state) const;
  [[nodiscard]] Vec place_of(const Mark& mark) const;

  struct Outcome {
    std::vector<double> rates;
    std::vector<Vec> forces;   ///< Of each joint on its `to`...
    std::vector<Vec> moments;  ///< ...and about that point.
  };
  [[nodiscard]] Outcome solve() const;
};

}  // namespace galvo::test::rigid
