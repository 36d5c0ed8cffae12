#include "lagrangian/lowering.hpp"

#include <algorithm>
#include <numbers>

#include "expr/derivative.hpp"
#include "expr/ramp.hpp"
#include "expr/timing.hpp"
#include "lagrangian/origin.hpp"

namespace galvo {
namespace {

constexpr Uses state = uses(Kind::Unknown, Kind::Dummy) | calculus;
/// By how much the rounding of a division may miss a whole number.
constexpr double whole_rounding = 1e-14;

bool is_flat(const Curve& curve) {
  for (std::int64_t piece = 1; piece < std::ssize(curve.x); ++piece) {
    if (curve.slope(piece) != 0) return false;
  }
  return true;
}

bool is_linear(Expr e) {
  return std::ranges::none_of(symbols_of(e, uses(Kind::Unknown)), [&](Expr symbol) {
    return partial(e, symbol).has(uses(Kind::Unknown, Kind::Elapsed));
  });
}

bool is_root(Expr e) {
  return e.op() == Op::Sqrt ||
         (e.op() == Op::Pow && e[1].is_constant() && e[1].value() != std::floor(e[1].value()));
}

/// The step that is a factor of `e`, if there is one.
Expr gate_of(Expr e) {
  if (e.op() == Op::Step || e.op() == Op::Positive) return e;
  if (e.op() != Op::Mul || !e.has(switching)) return {};
  const Expr first = gate_of(e[0]);
  return first ? first : gate_of(e[1]);
}

bool has_factor(Expr e, Expr factor) {
  return e == factor || (e.op() == Op::Neg && has_factor(e[0], factor)) ||
         (e.op() == Op::Mul && (has_factor(e[0], factor) || has_factor(e[1], factor)));
}

bool has_rate_factor(Expr e) {
  return e.op() == Op::Der || (e.op() == Op::Neg && has_rate_factor(e[0])) ||
         (e.op() == Op::Mul && (has_rate_factor(e[0]) || has_rate_factor(e[1])));
}

/// `e` with each corner in the unknowns as a plain choice, which is no switch.
Expr without_corners(Expr e) {
  Rewriter plain(switching, [&](Expr each) -> Expr {
    if ((each.op() != Op::Min && each.op() != Op::Max) || !each.has(state)) return {};
    const Expr a = plain(each[0]);
    const Expr b = plain(each[1]);
    return select(apply(Op::Negative, each.op() == Op::Min ? a - b : b - a), a, b);
  });
  return plain(e);
}

/// Replaces by `by` one factor of a product, or of its numerator. Empty if there is no such factor.
Expr replace_factor(Expr e, Expr factor, Expr by) {
  if (e == factor) return by;
  if (e.op() != Op::Mul && e.op() != Op::Div && e.op() != Op::Neg) return {};
  if (const Expr first = replace_factor(e[0], factor, by)) return apply(e.op(), first, e[1]);
  const Expr second = e.op() == Op::Mul ? replace_factor(e[1], factor, by) : Expr();
  return second ? e[0] * second : Expr();
}

/// The product `e` with sign(x) |x|^p or x / |x|^(1 - p) as one odd power, which has no
/// corner and needs no switch. Empty if it has neither.
Expr with_odd_power(Expr e) {
  const Expr one = e.pool().constant(1);
  const auto is_product = [](Expr each) {
    return each.op() == Op::Mul || each.op() == Op::Div || each.op() == Op::Neg;
  };
  if (!e.has(switching) || !is_product(e)) return {};
  for (const Expr root : nodes_of({e}, is_product)) {
    if (!is_root(root)) continue;
    // A constant may stand beside the magnitude, as in sqrt(2 |p| / rho).
    const auto inner = nodes_of({root[0]});
    const auto size = std::ranges::find(inner, Op::Abs, &Expr::op);
    const Expr scale = size == inner.end() ? Expr() : replace_factor(root[0], *size, one);
    if (!scale || scale.has(state | switching)) continue;
    const Expr x = (*size)[0];
    const bool divides = e.op() == Op::Div && e[1] == root;
    const double power = (root.op() == Op::Sqrt ? 0.5 : root[1].value()) * (divides ? -1 : 1);
    const Expr rest = divides ? e[0] : replace_factor(e, root, one);
    if (!rest) continue;
    const Expr sign = apply(Op::Positive, x) + apply(Op::Step, x) - 1;
    for (const auto& [factor, total] : {std::pair(sign, power), std::pair(x, power + 1)}) {
      const Expr odd = pow(scale, power) * apply(Op::OddPow, x, e.pool().constant(total));
      if (const Expr whole = replace_factor(rest, factor, odd); whole && total > 0) return whole;
    }
  }
  return {};
}

/// The rounding g for which f(x) = -g(-x).
Op mirrored(Op f) {
  if (f == Op::Round) return f;
  return f == Op::Floor ? Op::Ceil : Op::Floor;
}

/// The floor of (k + m) / n, where k counts time in whole steps and m and n are whole, is itself
/// such a count. `mod(floor(4 t), 3)` has one. Empty if `e` is anything else.
Expr as_slower_count(Expr e) {
  if (e.op() != Op::Floor) return {};
  const auto inner = nodes_of({e[0]}, [](Expr node) { return !is_rounding(node.op()); });
  const auto count = std::ranges::find_if(inner, is_rounding, &Expr::op);
  if (count == inner.end() || std::ranges::count(inner, e.pool().symbol(Kind::Time)) > 0) return {};
  const auto steps = as_ramp((*count)[0]);
  // This is the argument as a straight line in the count.
  const auto line = as_ramp(Rewriter(everything, [&](Expr node) {
    return node == *count ? e.pool().symbol(Kind::Time) : Expr();
  })(e[0]));
  if (!steps || !line || !(line->slope > 0)) return {};
  const double n = std::round(1 / line->slope);
  const double m = std::round(line->offset * n);
  if (std::abs(n * line->slope - 1) + std::abs(m - line->offset * n) > whole_rounding) return {};
  const Expr x = (*count)[0] + m;
  if (count->op() == Op::Ceil) return apply(Op::Ceil, (x - (n - 1)) / n);
  if (count->op() == Op::Floor) return apply(Op::Floor, x / n);
  return steps->slope > 0 && steps->offset >= 0 ? apply(Op::Floor, (x + 0.5) / n) : Expr();
}

bool may_overflow(Expr e) {
  return std::ranges::any_of(nodes_of({e}), [](Expr node) { return node.op() == Op::Exp; });
}

}  // namespace

Lowering::Lowering(DaeBuilder& builder)
    : builder_(builder),
      pool_(builder.pool),
      equation_(switching | calculus,
                [this](Expr e) { return lower(e, Purpose::Equation, equation_); }),
      guarded_(everything, [this](Expr e) { return lower(e, Purpose::Guarded, guarded_); }),
      output_(switching | calculus, [this](Expr e) { return lower(e, Purpose::Output, output_); }) {
}

void Lowering::set_owner(Unknown::Of of, std::uint32_t subject) {
  owner_ = {.of = of, .subject = subject};
}

Expr Lowering::lower(Expr e, Purpose purpose, Rewriter& self) {
  const bool solved = purpose != Purpose::Output;
  if (const Expr odd = with_odd_power(e)) return self(odd);
  if (const Expr count = as_slower_count(e)) return self(count);
  switch (e.op()) {
    case Op::Abs: return self(select(apply(Op::Step, e[0]), e[0], -e[0]));
    case Op::Min: return self(select(apply(Op::Step, e[0] - e[1]), e[1], e[0]));
    case Op::Max: return self(select(apply(Op::Step, e[0] - e[1]), e[0], e[1]));
    case Op::Step:
    case Op::Positive:
    case Op::Floor:
    case Op::Ceil:
    case Op::Round:
    case Op::Curve:
    case Op::CurveSlope: return lower_switch(e, purpose, self);
    case Op::Atan2: return solved && !e.has(uses(Kind::Dummy)) ? lower_angle(e, self) : Expr();
    case Op::Latch: return lower_latch(e);
    case Op::Der: return lower_rate(e, purpose, self);
    case Op::Integral: return lower_integral(e);
    case Op::Laplace: return lower_filter(e);
    case Op::Delayed: return lower_delay(e);
    case Op::Mul: return lower_product(e, self);
    case Op::Select:
      if (solved && e[0].has(switching) && !as_ramp(e[0][0])) {
        const Expr condition = self(e[0]);
        const Expr yes = guarded_(e[1]);
        return select(condition, yes, guarded_(e[2]));
      }
      return {};
    default: return is_root(e) ? lower_root(e, purpose, self) : Expr();
  }
}

Expr Lowering::lower_product(Expr e, Rewriter& self) {
  // v |v| has no corner, and neither of its pieces could be followed past zero.
  for (const int side : {0, 1}) {
    if (e[side].op() != Op::Abs || !has_factor(e[1 - side], e[side][0])) continue;
    const Expr v = self(e[side][0]);
    return self(e[1 - side]) * select(apply(Op::Negative, v), -v, v);
  }
  // In C(v) der(v), a corner of C leaves the charge smooth, and where C ends at zero, a restart
  // would find no rate.
  for (const int side : {0, 1}) {
    const Expr factor = has_rate_factor(e[side]) ? without_corners(e[1 - side]) : e[1 - side];
    if (factor == e[1 - side]) continue;
    const Expr rate = self(e[side]);
    return rate * self(factor);
  }
  // As in step(t - t0) * exp((t0 - t) / tau), where zero would meet infinity.
  for (const int side : {0, 1}) {
    const Expr gate = gate_of(e[side]);
    if (!gate || !may_overflow(e[1 - side])) continue;
    const Expr condition = self(gate);
    const Expr left = self(e[0]);
    return select(condition, left * self(e[1]), pool_.constant(0));
  }
  return {};
}

/// Rounding may take an operand a little below zero before any switch moves, so the root goes on.
Expr Lowering::lower_root(Expr e, Purpose purpose, Rewriter& self) {
  const bool switches = e[0].has(switching) && e[0].has(state);
  const bool never_negative =
      e[0].op() == Op::Abs || (e[0].op() == Op::Max && (e[0][0].is(0) || e[0][1].is(0)));
  if (purpose != Purpose::Guarded &&
      !(switches && (purpose == Purpose::Equation || never_negative)))
    return {};
  return apply(Op::OddPow, self(e[0]), e.op() == Op::Sqrt ? pool_.constant(0.5) : e[1]);
}

std::uint32_t Lowering::unknown_for(Expr e, Unknown::Role role) {
  if (const auto known = helpers_.find(e.id()); known != helpers_.end()) return known->second;
  const Expr lowered = equation_(e);
  Unknown meaning = owner_;
  meaning.role = role;
  meaning.watched_only = !lowered.has(uses(Kind::Time)) && is_linear(lowered);
  const std::uint32_t helper = builder_.add_unknown(meaning);
  builder_.add_equation({{helper}}, builder_.value(helper) - lowered);
  helpers_.emplace(e.id(), helper);
  definitions_.emplace_back(helper, e);
  return helper;
}

Expr Lowering::add_switch(Switch next, Op op, double ramp_slope) {
  Dae& dae = builder_.dae;
  next.mode = static_cast<std::uint32_t>(dae.modes);
  dae.modes += 3;
  const Expr level = pool_.symbol(Kind::Mode, next.mode);
  const Expr slope =
      is_flat(next.curve) ? pool_.constant(0) : pool_.symbol(Kind::Mode, next.mode + 1);
  const Expr distance =
      next.argument == 0 ? pool_.symbol(Kind::Elapsed)
                         : builder_.value(next.argument) - pool_.symbol(Kind::Mode, next.mode + 2);
  (next.argument == 0 ? dae.waveforms : dae.switches).push_back(std::move(next));
  return op == Op::CurveSlope ? slope / ramp_slope : level + slope * distance;
}

Expr Lowering::lower_switch(Expr e, Purpose purpose, Rewriter& self) {
  const bool tabled = arity(e.op()) == 2;
  const Expr argument = e[tabled ? 1 : 0];
  const bool rounds = is_rounding(e.op());
  auto ramp = as_ramp(argument);
  if (ramp && ramp->slope < 0 && rounds) return -self(apply(mirrored(e.op()), -argument));
  // A cycle is level after its last point, not before its first, so it cannot be turned round.
  if (ramp && ramp->slope < 0 && tabled &&
      network_of(builder_.dae).curves[static_cast<std::size_t>(e[0].value())].period > 0)
    ramp.reset();
  if (ramp && ramp->slope == 0) return pool_.constant(builder_.at_start(e));
  if (!ramp && !tabled && !rounds) {
    if (const auto waveform = as_waveform(argument, network_of(builder_.dae).curves))
      return lower_threshold(e, *waveform);
  }
  // An integrand is sampled all along its range, so it has no one piece to hold.
  const bool raw = !ramp && (purpose == Purpose::Output || argument.has(uses(Kind::Dummy)));
  if (raw && tabled) return apply(e.op(), e[0], self(argument));
  if (const auto known = made_.find(e.id()); known != made_.end()) return known->second;
  if (raw) return apply(e.op(), self(argument));
  Switch next{.curve = tabled
                           ? network_of(builder_.dae).curves[static_cast<std::size_t>(e[0].value())]
                       : rounds ? staircase(e.op())
                                : Curve{.x = {0, 0}, .y = {0, 1}},
              .strict = e.op() == Op::Positive || e.op() == Op::Ceil,
              .strict_below_zero = e.op() == Op::Round};
  if (ramp) {
    next.curve = in_time(std::move(next.curve), *ramp);
    next.strict = next.strict == (ramp->slope > 0);
  } else {
    next.argument = unknown_for(argument, Unknown::Role::Condition);
    if (tabled) lookups_.push_back({builder_.dae.switches.size(), e});
  }
  return made_[e.id()] = add_switch(std::move(next), e.op(), ramp ? ramp->slope : 1);
}

/// The angle jumps by a turn where y changes sign with x negative. That half of the plane is turned
/// round, so that each piece goes on smoothly past its edge.
Expr Lowering::lower_angle(Expr e, Rewriter& self) {
  const Expr right = self(apply(Op::Step, e[1]));
  const Expr above = self(apply(Op::Step, e[0]));
  const Expr y = self(e[0]);
  const Expr x = self(e[1]);
  // Twice the arctangent of y / (r + x), which is atan2(y, x) and has no `Op::Atan2` left to lower.
  const Expr side = 2 * right - 1;
  const Expr reach = sqrt(square(x) + square(y)) + side * x;
  const Expr angle = select(reach, 2 * apply(Op::Atan, side * y / reach), pool_.constant(0));
  return angle + std::numbers::pi * ((1 - right) * (2 * above - 1));
}

/// A step of a waveform, whose events are where that crosses zero.
Expr Lowering::lower_threshold(Expr e, const Curve& waveform) {
  if (const auto known = made_.find(e.id()); known != made_.end()) return known->second;
  Switch next{.curve = where_positive(waveform, e.op() == Op::Step)};
  if (owner_.of == Unknown::Of::Part) next.part = owner_.subject;
  const auto at_start = [](const Curve& curve) { return curve.value(curve.piece_at(0), 0); };
  next.strict = compute(e.op(), at_start(waveform)) != at_start(next.curve);
  return made_[e.id()] = add_switch(std::move(next), e.op(), 1);
}

Expr Lowering::lower_latch(Expr e) {
  if (const auto known = made_.find(e.id()); known != made_.end()) return known->second;
  Dae& dae = builder_.dae;
  Relay relay{.set = condition(e[0]), .reset = condition(e[1])};
  relay.mode = static_cast<std::uint32_t>(dae.modes++);
  dae.relays.push_back(relay);
  return made_[e.id()] = pool_.symbol(Kind::Mode, relay.mode);
}

Expr Lowering::rate_unknown(Expr leaf, bool watched_only) {
  const Expr key = apply(Op::Der, leaf);
  auto known = made_.find(key.id());
  if (known == made_.end()) {
    Unknown meaning = owner_;
    meaning.role = Unknown::Role::Rate;
    meaning.watched_only = true;
    const std::uint32_t rate = builder_.add_unknown(meaning);
    builder_.add_equation(
        {{rate}},
        builder_.value(rate) - pool_.symbol(Kind::UnknownRate, leaf.index(), leaf.second_index()));
    known = made_.emplace(key.id(), builder_.value(rate)).first;
  }
  if (!watched_only) builder_.dae.unknowns[known->second.index()].watched_only = false;
  return known->second;
}

Expr Lowering::lower_rate(Expr e, Purpose purpose, Rewriter& self) {
  // The chain rule would lose the impulse at a jump, which the rate of an unknown keeps.
  const auto bends = [&](Expr unknown) {
    return partial(e[0], unknown).has(uses(Kind::Unknown)) && !builder_.rate_of(unknown.index());
  };
  if (purpose != Purpose::Output &&
      (e[0].has(switching | uses(Kind::Mode)) ||
       std::ranges::any_of(symbols_of(e[0], uses(Kind::Unknown)), bends))) {
    return rate_unknown(builder_.value(unknown_for(e[0], Unknown::Role::Helper)), false);
  }
  const auto rate_of = [&](Expr leaf) -> Expr {
    if (leaf.is(Kind::Time) || leaf.is(Kind::Elapsed)) return pool_.symbol(Kind::Clock);
    if (leaf.is(Kind::Mode)) {
      const Expr loss = pool_.symbol(Kind::Mode, total::loss_rate);
      const Expr supply = pool_.symbol(Kind::Mode, total::supply_rate);
      if (leaf.index() == total::stored) return supply - loss;
      if (leaf.index() == total::dissipated) return loss;
      return leaf.index() == total::supplied ? supply : pool_.constant(0);
    }
    if (const Expr known = builder_.rate_of(leaf.index())) return known;
    return rate_unknown(leaf, purpose == Purpose::Output);
  };
  const Expr inner = self(e[0]);
  const Expr rate =
      differentiate(inner, uses(Kind::Time, Kind::Elapsed, Kind::Mode, Kind::Unknown), rate_of);
  if (builder_.dae.for_run && purpose == Purpose::Output) return rate;
  // While the sources are held, a steady motion goes on: a polynomial in time, or a frame that
  // turns, whose rate depends on where in it the point is.
  const Expr in_time = partial(inner, pool_.symbol(Kind::Time));
  const Expr steady = in_time.has(uses(Kind::Unknown)) ? in_time : steady_derivative(inner, 1);
  return rate + (1 - pool_.symbol(Kind::Clock)) * steady;
}

Expr Lowering::lower_integral(Expr e) {
  if (const auto known = made_.find(e.id()); known != made_.end()) return known->second;
  Unknown meaning = owner_;
  meaning.role = Unknown::Role::Integral;
  const Expr rate = equation_(e[0]);
  return made_[e.id()] = builder_.value(builder_.add_state(meaning, rate, e[1].value()));
}

void Lowering::finish_start() {
  continue_tables_past_stops(builder_.dae, lookups_);
  for (const auto& [helper, definition] : definitions_) {
    const double value = builder_.at_start(definition);
    builder_.dae.start[helper] = std::isfinite(value) ? value : 0;
  }
}

}  // namespace galvo
