#pragma once

// Points and axes in space, in metres, as functions of a mechanism's configuration.

#include <array>
#include <cmath>
#include <functional>
#include <vector>

namespace galvo::drawing {

struct Vec {
  double x = 0;
  double y = 0;
  double z = 0;

  friend Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend Vec operator*(double k, Vec a) { return {k * a.x, k * a.y, k * a.z}; }

  [[nodiscard]] double dot(Vec b) const { return x * b.x + y * b.y + z * b.z; }
  [[nodiscard]] Vec cross(Vec b) const {
    return {y * b.z - z * b.y, z * b.x - x * b.z, x * b.y - y * b.x};
  }
  [[nodiscard]] double length() const { return std::sqrt(dot(*this)); }
  /// Zero stays zero.
  [[nodiscard]] Vec unit() const { return length() > 0 ? 1 / length() * *this : *this; }
  /// What is left of it at right angles to a unit vector.
  [[nodiscard]] Vec off(Vec axis) const { return *this - dot(axis) * axis; }
};

constexpr std::array<Vec, 3> frame_axes = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

/// Where a rigid thing is.
struct Axes {
  Vec origin;
  std::array<Vec, 3> axes = frame_axes;

  [[nodiscard]] Vec vector(Vec own) const {
    return own.x * axes[0] + own.y * axes[1] + own.z * axes[2];
  }
  [[nodiscard]] Vec point(Vec own) const { return origin + vector(own); }
  [[nodiscard]] Vec own_vector(Vec v) const {
    return {v.dot(axes[0]), v.dot(axes[1]), v.dot(axes[2])};
  }
  [[nodiscard]] Vec own_point(Vec p) const { return own_vector(p - origin); }
  /// The axis of the turn from here to `later`, times its angle.
  [[nodiscard]] Vec turn_to(const Axes& later) const {
    Vec sine;
    double cosine = -0.5;
    for (std::size_t k = 0; k < 3; ++k) {
      sine = sine + 0.5 * axes.at(k).cross(later.axes.at(k));
      cosine += 0.5 * axes.at(k).dot(later.axes.at(k));
    }
    return std::atan2(sine.length(), cosine) * sine.unit();
  }
};

/// The displacement of each node. Ground's place holds the time, which so acts as one more
/// coordinate.
using Configuration = std::vector<double>;
using Locus = std::function<Vec(const Configuration&)>;
using Carrier = std::function<Axes(const Configuration&)>;

[[nodiscard]] inline Locus carried(Carrier carrier, Vec own = {}) {
  return
      [carrier = std::move(carrier), own](const Configuration& q) { return carrier(q).point(own); };
}

}  // namespace galvo::drawing
