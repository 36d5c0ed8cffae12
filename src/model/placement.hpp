#pragma once

// Vectors, attitudes and rigid displacements, as expressions.

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "expr/expr.hpp"

namespace galvo {

struct Triple : std::array<Expr, 3> {
  /// `size` along one of the three axes.
  [[nodiscard]] static Triple along(std::size_t axis, Expr size);
  [[nodiscard]] static Triple zero(Pool& pool) { return along(0, pool.constant(0)); }
  [[nodiscard]] Triple map(const std::function<Expr(Expr)>& change) const;
};

[[nodiscard]] Triple operator+(const Triple& a, const Triple& b);
[[nodiscard]] Triple operator-(const Triple& a, const Triple& b);
[[nodiscard]] Triple operator-(const Triple& a);
[[nodiscard]] Triple operator*(Expr factor, const Triple& a);
[[nodiscard]] Expr dot(const Triple& a, const Triple& b);
[[nodiscard]] Triple cross(const Triple& a, const Triple& b);

/// Euler parameters: the cosine of half a turn, and its sine times its axis.
struct Quaternion {
  Expr scalar;
  Triple vector;
};
[[nodiscard]] Quaternion operator*(const Quaternion& a, const Quaternion& b);

/// A turn about one of a body's own axes, or else by Euler parameters.
struct Turn {
  std::size_t axis = 2;
  Expr angle;
  int quarters = 0;  ///< Right angles on top of `angle`, whose sines and cosines are exact.
  std::optional<Quaternion> parameters;

  [[nodiscard]] Expr whole_angle() const;
};

/// The time derivative of an expression.
using RateOf = std::function<Expr(Expr)>;

/// Turns that are taken in order, each about the body's axes as they then stand. Neighbours about
/// one axis are added up, so a chain in a plane has the sums of angles that a textbook has.
class Attitude {
 public:
  Attitude() = default;
  explicit Attitude(const Turn& turn) { append(turn); }

  void append(const Turn& turn);
  [[nodiscard]] Attitude then(const Attitude& other) const;
  [[nodiscard]] Attitude inverse() const;

  [[nodiscard]] const std::vector<Turn>& turns() const { return turns_; }
  /// The one axis that it turns about, which is z if it does not turn at all.
  [[nodiscard]] std::optional<std::size_t> only_axis() const;
  [[nodiscard]] bool is_planar() const { return only_axis() == 2; }
  /// The angle about that axis.
  [[nodiscard]] Expr angle(Pool& pool) const;

  /// The frame's components of a vector that is given in the body's axes, and the reverse.
  [[nodiscard]] Triple to_frame(Triple own) const;
  [[nodiscard]] Triple to_body(const Triple& fixed) const { return inverse().to_frame(fixed); }
  [[nodiscard]] Triple direction(Pool& pool, std::size_t axis) const;
  [[nodiscard]] Quaternion quaternion(Pool& pool) const;
  /// The angular velocity in the body's axes, and in the frame's.
  [[nodiscard]] Triple own_spin(Pool& pool, const RateOf& rate) const;
  [[nodiscard]] Triple spin(Pool& pool, const RateOf& rate) const;

 private:
  std::vector<Turn> turns_;
};

/// Where one set of axes stands in another.
struct Placement {
  Triple position;
  Attitude attitude;

  /// `inner`, which is given in these axes, as the outer ones see it.
  [[nodiscard]] Placement then(const Placement& inner) const;
  [[nodiscard]] Placement inverse() const;
};

}  // namespace galvo
