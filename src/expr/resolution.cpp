#include "expr/resolution.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "expr/surface.hpp"

namespace galvo {
namespace {

using Enclosure = TapeResolution::Enclosure;

constexpr double unbounded = std::numeric_limits<double>::infinity();
/// A value may change by this factor, which is three e-folds, between the outer samples. A peak
/// then shows at both with a twentieth of its height, which no error test overlooks.
constexpr double resolved_ratio = 20;
constexpr double resolved_e_folds = 3;
/// Over this angle a parabola follows a sine to 1%.
constexpr double resolved_angle = 1;
/// A power up to this grows too slowly to make an edge, though it makes a cusp at zero.
constexpr double gentle_power = 4;

Enclosure from_samples(const double* x) {
  const double curvature = std::abs(x[0] - 2 * x[1] + x[2]);
  // The parabola turns if the chord is below twice this second difference, and passes the samples
  // by at most an eighth of it. The larger factors allow for higher terms.
  const bool turns = std::abs(x[2] - x[0]) < 4 * curvature;
  const double margin = turns ? curvature / 2 : 0;
  const auto [low, high] = std::minmax({x[0], x[1], x[2]});
  return {low - margin, high + margin, 0, turns, low < 0 && high > 0};
}

Enclosure between(double a, double b) { return {std::min(a, b), std::max(a, b)}; }
double width_of(const Enclosure& x) { return x.high > x.low ? x.high - x.low : 0; }
double least_size(const Enclosure& x) { return std::max({x.low, -x.high, 0.0}); }
double greatest_size(const Enclosure& x) { return std::max(-x.low, x.high); }
/// A product in which zero wins over infinity.
double times(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }

Enclosure times(const Enclosure& a, const Enclosure& b) {
  const auto [low, high] = std::minmax(
      {times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  return {low, high};
}

bool power_is_resolved(const Enclosure& base, double exponent) {
  const double least = least_size(base);
  const double greatest = greatest_size(base);
  if (exponent > 0 && exponent <= gentle_power)
    return !base.turns || greatest <= resolved_ratio * least;
  // A divisor that changes sign is a pole, which no step resolves, or else a removable one.
  if (exponent < 0 && base.crosses && base.hidden == 0) return true;
  const double ratio = greatest / least;
  // The logarithm is below ratio - 1, which is quicker.
  return !(std::abs(exponent) * (ratio - 1) > resolved_e_folds &&
           std::abs(exponent) * std::log(ratio) > resolved_e_folds);
}

bool is_junction(Op op) { return op == Op::ExpRamp || op == Op::ExpRampSlope; }

bool has_own_scale(Op op) {
  switch (op) {
    case Op::Neg:
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Asin:
    case Op::Acos:
    case Op::Abs:
    case Op::Min:
    case Op::Max:
    case Op::Area:
    case Op::Negative:
    case Op::Select: return false;
    default: return true;
  }
}

bool is_resolved(Op op, const Enclosure& a, const Enclosure& b, const Enclosure& c,
                 const Curves& curves) {
  const double width = width_of(a);
  switch (op) {
    case Op::Sin:
    case Op::Cos:
    case Op::Tan: return width <= resolved_angle;
    case Op::Exp:
    case Op::Sinh:
    case Op::Cosh: return width <= resolved_e_folds;
    case Op::ExpRamp:
    case Op::ExpRampSlope: return !(std::min(a.high, 0.0) - a.low > resolved_e_folds);
    case Op::Tanh: return 2 * width <= resolved_e_folds;
    case Op::Atan: return width <= std::max(resolved_angle, least_size(a));
    case Op::Atan2: return std::max(width, width_of(b)) <= least_size(a) + least_size(b);
    case Op::Log:
    case Op::Sqrt: return power_is_resolved(a, 0.5);
    case Op::Div: return power_is_resolved(b, -1);
    case Op::Pow:
    case Op::OddPow:
      return power_is_resolved(a, b.low) &&
             (b.low == b.high ||
              !(width_of(b) * std::abs(std::log(greatest_size(a))) > resolved_e_folds));
    case Op::Step:
    case Op::Positive: return !(a.low < 0 && a.high > 0);
    case Op::Floor:
    case Op::Ceil:
    case Op::Round: return !(compute(op, a.low) < compute(op, a.high));
    case Op::Curve:
    case Op::CurveSlope: {
      if (!std::isfinite(b.high - b.low)) return true;
      const Curve& curve = curves[static_cast<std::size_t>(a.low)];
      return curve.piece_at(b.high) - curve.piece_at(b.low) <= 1;
    }
    case Op::Surface: {
      const Surface& surface = *curves[SurfaceCode(a.low).curve].surface;
      return surface.points_between(0, b.low, b.high) <= 1 &&
             surface.points_between(1, c.low, c.high) <= 1;
    }
    default: return true;
  }
}

Enclosure image_of_power(Op op, const Enclosure& base, const Enclosure& exponent) {
  const double least = least_size(base);
  const double greatest = greatest_size(base);
  const auto [low, high] =
      std::minmax({std::pow(least, exponent.low), std::pow(least, exponent.high),
                   std::pow(greatest, exponent.low), std::pow(greatest, exponent.high)});
  const bool odd = op == Op::OddPow || std::abs(std::fmod(exponent.low, 2)) == 1;
  if (!odd || base.low >= 0) return {low, high};
  return {-high, base.high <= 0 ? -low : high};
}

/// An interval that holds every value of a function on its operands' intervals.
Enclosure image_of(Op op, const Enclosure& a, const Enclosure& b) {
  const auto monotonic = [&](double low, double high) {
    return between(compute(op, std::clamp(a.low, low, high)),
                   compute(op, std::clamp(a.high, low, high)));
  };
  switch (op) {
    case Op::Sin:
    case Op::Cos: {
      if (!(width_of(a) < 2 * std::numbers::pi)) return {-1, 1};
      const double middle = compute(op, (a.low + a.high) / 2);
      return {std::max(-1.0, middle - width_of(a) / 2), std::min(1.0, middle + width_of(a) / 2)};
    }
    case Op::Tan:
      return width_of(a) <= resolved_angle ? monotonic(-unbounded, unbounded)
                                           : Enclosure{-unbounded, unbounded};
    case Op::Asin:
    case Op::Acos: return monotonic(-1, 1);
    case Op::Log:
    case Op::Sqrt: return monotonic(0, unbounded);
    case Op::Abs:
    case Op::Cosh: return {compute(op, least_size(a)), compute(op, greatest_size(a))};
    case Op::Pow:
    case Op::OddPow: return image_of_power(op, a, b);
    case Op::Min:
    case Op::Max: return {compute(op, a.low, b.low), compute(op, a.high, b.high)};
    case Op::Atan2: return {-std::numbers::pi, std::numbers::pi};
    case Op::Curve:
    case Op::CurveSlope:
    case Op::Area: return {-unbounded, unbounded};
    default: return monotonic(-unbounded, unbounded);
  }
}

/// A resolved function is near enough to linear to pass on the share of its operands that is
/// hidden.
Enclosure enclose_function(Op op, const Enclosure& a, const Enclosure& b, bool resolved) {
  const auto share = [](const Enclosure& x) {
    return x.hidden > 0 ? std::min(1.0, x.hidden / width_of(x)) : 0;
  };
  Enclosure result = image_of(op, a, b);
  result.hidden = times(width_of(result), resolved ? std::max(share(a), share(b)) : 1);
  return result;
}

Enclosure enclose_product(const Enclosure& a, const Enclosure& b) {
  Enclosure result = times(a, b);
  result.hidden = times(a.hidden, greatest_size(b)) + times(b.hidden, greatest_size(a));
  return result;
}

Enclosure enclose(Op op, const Enclosure& a, const Enclosure& b, const Enclosure& c,
                  bool resolved) {
  switch (op) {
    case Op::Neg: return {-a.high, -a.low, a.hidden};
    case Op::Add: return {a.low + b.low, a.high + b.high, a.hidden + b.hidden};
    case Op::Sub: return {a.low - b.high, a.high - b.low, a.hidden + b.hidden};
    case Op::Mul: return enclose_product(a, b);
    case Op::Div: return enclose_product(a, enclose_function(Op::Pow, b, {-1, -1}, resolved));
    case Op::Atan2:
      if (!resolved) return enclose_function(op, a, b, false);
      return {-unbounded, unbounded, (a.hidden + b.hidden) / (least_size(a) + least_size(b))};
    case Op::Surface: return {-unbounded, unbounded, unbounded};
    case Op::Select:
      if (least_size(a) > 0) return b;
      if (greatest_size(a) == 0) return c;
      return {std::min(b.low, c.low), std::max(b.high, c.high), unbounded};
    default: return enclose_function(op, a, b, resolved);
  }
}

}  // namespace

TapeResolution::TapeResolution(const Tape& tape, std::vector<bool> varying, std::size_t lanes,
                               bool junctions)
    : tape_(tape),
      junctions_(junctions),
      slice_(slice_to_sharp_operands(std::move(varying))),
      operands_(slice_, samples * (sharp_.empty() ? 1 : lanes)),
      whole_(tape, samples),
      enclosures_(tape.registers_),
      hidden_(tape.outputs_.size()) {}

Tape TapeResolution::slice_to_sharp_operands(std::vector<bool> varying) {
  varying.resize(tape_.registers_);
  std::vector<bool> needed(tape_.registers_);
  for (const auto& step : tape_.code_) {
    const auto operands = step.operands();
    varying[step.result] = std::ranges::any_of(operands, [&](auto k) { return varying[k]; });
    if (!has_own_scale(step.op) || !varying[step.op == Op::Div ? step.b : step.result]) continue;
    if (is_junction(step.op) && !junctions_) continue;
    sharp_.push_back(step);
    for (const std::uint32_t k : operands)
      needed[k] = needed[k] || step.op != Op::Div || k == step.b;
  }
  for (auto step = tape_.code_.rbegin(); step != tape_.code_.rend(); ++step) {
    if (!needed[step->result]) continue;
    for (const std::uint32_t k : step->operands()) needed[k] = true;
  }
  Tape slice = tape_;
  std::erase_if(slice.code_, [&](const Tape::Instruction& step) { return !needed[step.result]; });
  return slice;
}

bool TapeResolution::run(std::size_t count) {
  operands_.run(samples * count);
  // This holds the enclosure of every lane, and a wider operand is never easier to resolve.
  const auto hull = [&](std::uint32_t k) {
    const auto [low, high] = std::ranges::minmax(std::span(operands_.input(k), samples * count));
    return Enclosure{.low = low - (high - low), .high = high + (high - low), .turns = true};
  };
  return count > 1 && std::ranges::all_of(sharp_, [&](const Tape::Instruction& step) {
           const Enclosure b = arity(step.op) > 1 ? hull(step.b) : Enclosure{};
           const bool of_one_operand =
               step.op == Op::Div || (arity(step.op) < 3 && b.low == b.high);
           return of_one_operand && step.op != Op::Curve && step.op != Op::CurveSlope &&
                  is_resolved(step.op, hull(step.a), b, {}, *tape_.curves_);
         });
}

std::span<const double> TapeResolution::hidden(std::size_t lane) {
  const auto sampled = [&](std::uint32_t k) { return operands_.input(k) + samples * lane; };
  const Curves& curves = *tape_.curves_;
  if (std::ranges::all_of(sharp_, [&](const Tape::Instruction& step) {
        return is_resolved(step.op, from_samples(sampled(step.a)),
                           arity(step.op) > 1 ? from_samples(sampled(step.b)) : Enclosure{},
                           arity(step.op) > 2 ? from_samples(sampled(step.c)) : Enclosure{},
                           curves);
      }))
    return {};

  for (std::uint32_t k = 0; k < tape_.inputs_; ++k)
    std::copy_n(sampled(k), samples, whole_.input(k));
  whole_.run(samples);
  for (std::uint32_t k = 0; k < tape_.registers_; ++k)
    enclosures_[k] = from_samples(whole_.input(k));
  for (const auto& step : tape_.code_) {
    if (step.op == Op::Area) continue;
    const Enclosure& a = enclosures_[step.a];
    const Enclosure b = arity(step.op) > 1 ? enclosures_[step.b] : Enclosure{};
    const Enclosure c = arity(step.op) > 2 ? enclosures_[step.c] : Enclosure{};
    const bool resolved =
        (is_junction(step.op) && !junctions_) || is_resolved(step.op, a, b, c, curves);
    if (resolved && a.hidden + b.hidden + c.hidden == 0) continue;
    const Enclosure image = enclose(step.op, a, b, c, resolved);
    Enclosure& result = enclosures_[step.result];
    if (!(image.hidden > 0)) continue;
    result.low = std::max(image.low, result.low - image.hidden);
    result.high = std::min(image.high, result.high + image.hidden);
    result.hidden = std::min(image.hidden, width_of(result));
  }
  for (std::size_t k = 0; k < hidden_.size(); ++k)
    hidden_[k] = enclosures_[tape_.outputs_[k]].hidden;
  return hidden_;
}

}  // namespace galvo
