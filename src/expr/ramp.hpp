#pragma once

#include <optional>

#include "expr/curve.hpp"
#include "expr/expr.hpp"

namespace galvo {

/// slope * t + offset
struct Ramp {
  double slope = 0;
  double offset = 0;
};

/// Empty unless `e` is a straight line in time.
[[nodiscard]] std::optional<Ramp> as_ramp(Expr e);

/// The curve of `Op::Floor`, `Op::Ceil` or `Op::Round`, apart from its values on the steps.
[[nodiscard]] Curve staircase(Op op);

/// `curve`, of a ramp, as a curve in time.
[[nodiscard]] Curve in_time(Curve curve, Ramp ramp);
/// `e` as a curve in time, if it is a multiple of one curve of a rising ramp, plus a constant.
[[nodiscard]] std::optional<Curve> as_waveform(Expr e, const Curves& curves);
/// The curve that is 1 where `curve` is above zero, or `or_zero` at it, and 0 elsewhere.
[[nodiscard]] Curve where_positive(const Curve& curve, bool or_zero);

}  // namespace galvo
