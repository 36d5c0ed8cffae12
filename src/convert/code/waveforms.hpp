#pragma once

#include "convert/code/flat_model.hpp"

namespace galvo::conversion::code {

/// The curve of an `Op::Curve` or an `Op::CurveSlope`.
[[nodiscard]] const Curve& curve_of(const FlatModel& flat, Expr e);

/// Whether its points are plain numbers, and not formulas in parameters.
[[nodiscard]] bool has_fixed_points(FlatModel& flat, Expr e);

/// `e`, which is such an operation, at `place`, as a choice among straight pieces.
[[nodiscard]] Expr spelt_out(FlatModel& flat, Expr e, Expr place);

/// `e` with each curve spelt out, or if it `keeps_tables`, each whose points are formulas.
[[nodiscard]] Expr without_curves(FlatModel& flat, Expr e, bool keeps_tables = false);

/// `place`, moved by whole periods into the first one of the curve.
[[nodiscard]] Expr in_first_period(FlatModel& flat, Expr e, Expr place);

/// Whether `e` may jump in a run to `stop`. Only a formula in time alone is looked at closely.
[[nodiscard]] bool may_jump(FlatModel& flat, Expr e, double stop);

}  // namespace galvo::conversion::code
