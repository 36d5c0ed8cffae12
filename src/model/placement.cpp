#include "model/placement.hpp"

#include <numbers>
#include <tuple>

namespace galvo {
namespace {

Turn reversed(Turn turn) {
  if (turn.parameters) {
    turn.parameters->vector = -turn.parameters->vector;
  } else {
    turn.angle = -turn.angle;
    turn.quarters = -turn.quarters;
  }
  return turn;
}

Triple turned(const Turn& turn, Triple v) {
  if (turn.parameters) {
    const auto& [w, e] = *turn.parameters;
    return (square(w) - dot(e, e)) * v + (2 * dot(e, v)) * e + (2 * w) * cross(e, v);
  }
  Expr cosine = apply(Op::Cos, turn.angle);
  Expr sine = apply(Op::Sin, turn.angle);
  for (int k = 0; k < (turn.quarters % 4 + 4) % 4; ++k)
    std::tie(cosine, sine) = std::pair{-sine, cosine};
  Expr& a = v[(turn.axis + 1) % 3];
  Expr& b = v[(turn.axis + 2) % 3];
  std::tie(a, b) = std::pair{a * cosine - b * sine, a * sine + b * cosine};
  return v;
}

/// The angular velocity of one turn, in the axes that it leads to.
Triple spin_of(const Turn& turn, const RateOf& rate) {
  if (!turn.parameters) return Triple::along(turn.axis, rate(turn.angle));
  const auto& [w, e] = *turn.parameters;
  const Quaternion half = Quaternion{w, -e} * Quaternion{rate(w), e.map(rate)};
  return w.pool().constant(2) * half.vector;
}

bool undoes(const Quaternion& a, const Quaternion& b) {
  return a.scalar == b.scalar && a.vector == -b.vector;
}

}  // namespace

Triple Triple::along(std::size_t axis, Expr size) {
  Triple result;
  result.fill(size.pool().constant(0));
  result[axis] = size;
  return result;
}

Triple Triple::map(const std::function<Expr(Expr)>& change) const {
  return {{change(at(0)), change(at(1)), change(at(2))}};
}

Triple operator+(const Triple& a, const Triple& b) {
  return {{a[0] + b[0], a[1] + b[1], a[2] + b[2]}};
}
Triple operator-(const Triple& a, const Triple& b) {
  return {{a[0] - b[0], a[1] - b[1], a[2] - b[2]}};
}
Triple operator-(const Triple& a) { return {{-a[0], -a[1], -a[2]}}; }
Triple operator*(Expr factor, const Triple& a) {
  return {{factor * a[0], factor * a[1], factor * a[2]}};
}

Expr dot(const Triple& a, const Triple& b) {
  const auto term = [&](std::size_t k) { return a[k] == b[k] ? square(a[k]) : a[k] * b[k]; };
  return term(0) + term(1) + term(2);
}

Triple cross(const Triple& a, const Triple& b) {
  return {{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]}};
}

Quaternion operator*(const Quaternion& a, const Quaternion& b) {
  return {a.scalar * b.scalar - dot(a.vector, b.vector),
          a.scalar * b.vector + b.scalar * a.vector + cross(a.vector, b.vector)};
}

Expr Turn::whole_angle() const { return angle + quarters * std::numbers::pi / 2; }

void Attitude::append(const Turn& turn) {
  Turn* const last = turns_.empty() ? nullptr : &turns_.back();
  if (last != nullptr && last->parameters && turn.parameters &&
      undoes(*last->parameters, *turn.parameters))
    return turns_.pop_back();
  if (last == nullptr || last->parameters || turn.parameters || last->axis != turn.axis)
    return turns_.push_back(turn);
  const bool cancels = last->angle == -turn.angle && last->quarters == -turn.quarters;
  last->angle += turn.angle;
  last->quarters += turn.quarters;
  if (cancels) turns_.pop_back();
}

Attitude Attitude::then(const Attitude& other) const {
  Attitude result = *this;
  for (const Turn& turn : other.turns_) result.append(turn);
  return result;
}

Attitude Attitude::inverse() const {
  Attitude result;
  for (auto turn = turns_.rbegin(); turn != turns_.rend(); ++turn)
    result.turns_.push_back(reversed(*turn));
  return result;
}

std::optional<std::size_t> Attitude::only_axis() const {
  if (turns_.empty()) return 2;
  if (turns_.size() > 1 || turns_[0].parameters) return std::nullopt;
  return turns_[0].axis;
}

Expr Attitude::angle(Pool& pool) const {
  return turns_.empty() ? pool.constant(0) : turns_[0].whole_angle();
}

Triple Attitude::to_frame(Triple own) const {
  for (auto turn = turns_.rbegin(); turn != turns_.rend(); ++turn) own = turned(*turn, own);
  return own;
}

Triple Attitude::direction(Pool& pool, std::size_t axis) const {
  return to_frame(Triple::along(axis, pool.constant(1)));
}

Quaternion Attitude::quaternion(Pool& pool) const {
  Quaternion product{pool.constant(1), Triple::zero(pool)};
  for (const Turn& turn : turns_) {
    if (turn.parameters) {
      product = product * *turn.parameters;
      continue;
    }
    const Expr half = turn.whole_angle() / 2;
    product =
        product * Quaternion{apply(Op::Cos, half), Triple::along(turn.axis, apply(Op::Sin, half))};
  }
  return product;
}

Triple Attitude::own_spin(Pool& pool, const RateOf& rate) const {
  Triple sum = Triple::zero(pool);
  for (const Turn& turn : turns_) sum = turned(reversed(turn), sum) + spin_of(turn, rate);
  return sum;
}

/// The frame turns in the body's eyes at minus this rate.
Triple Attitude::spin(Pool& pool, const RateOf& rate) const {
  return -inverse().own_spin(pool, rate);
}

Placement Placement::then(const Placement& inner) const {
  return {position + attitude.to_frame(inner.position), attitude.then(inner.attitude)};
}

Placement Placement::inverse() const { return {-attitude.to_body(position), attitude.inverse()}; }

}  // namespace galvo
