// The lowering of `delayed` and `laplace`.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "expr/transfer_function.hpp"
#include "lagrangian/lowering.hpp"
#include "lagrangian/origin.hpp"
#include "linalg/partial_fractions.hpp"

namespace galvo {
namespace {

/// Corners are sought at the powers of 4 in rad/s, from about 1e-9 to 1e15.
constexpr int lowest_corner_power = -15;
constexpr int highest_corner_power = 25;
/// A lone pole changes the order by ten times this from one of those to the next.
constexpr double least_order_change = 0.03;

/// The first and the last at which the order, d ln H / d ln s, changes along the real axis.
std::vector<double> corners_of(const TransferFunction& function) {
  const auto level = [&](int power) { return std::log2(std::abs(function(std::pow(4, power)))); };
  std::vector<double> corners;
  for (int power = lowest_corner_power; power <= highest_corner_power; ++power) {
    const double change = std::abs(level(power + 1) - 2 * level(power) + level(power - 1)) / 2;
    if (!std::isfinite(change) || change < least_order_change) continue;
    corners.resize(std::min<std::size_t>(corners.size(), 1));
    corners.push_back(std::pow(4, power));
  }
  return corners;
}

/// A product without those of its factors that are delays, whose times are added to `delay`.
Expr without_delays(Expr gain, double& delay) {
  if (gain.op() == Op::Neg) return -without_delays(gain[0], delay);
  if (gain.op() == Op::Div) return without_delays(gain[0], delay) / gain[1];
  if (gain.op() == Op::Mul) {
    const Expr first = without_delays(gain[0], delay);
    return first * without_delays(gain[1], delay);
  }
  const auto terms = gain.op() == Op::Exp ? as_rational_terms(gain) : std::nullopt;
  if (!terms || terms->size() != 1 || !(terms->front().delay > 0)) return gain;
  delay += terms->front().delay;
  return gain.pool().constant(terms->front().numerator.front());
}

}  // namespace

void Lowering::refuse(const std::string& why, std::string help) const {
  const Labels& labels = *builder_.dae.labels;
  throw InputError({labels.about(owner_, Severity::Error,
                                 fmt::format("the laplace() in {} {}", labels.owner(owner_), why),
                                 std::move(help))});
}

Expr Lowering::lower_delay(Expr e) {
  if (const auto known = made_.find(e.id()); known != made_.end()) return known->second;
  Dae& dae = builder_.dae;
  const double time = e[1].value();
  Delay delay{.argument = unknown_for(e[0], Unknown::Role::Helper), .time = time};
  dae.unknowns[delay.argument].watched_only = false;
  if (e[2] != e[0]) delay.before = e[2].value();
  delay.output = builder_.add_unknown(owner_);
  const std::uint32_t lag = builder_.add_unknown(owner_);
  definitions_.insert(definitions_.end(), {{delay.output, e}, {lag, e}});
  delay.mode = static_cast<std::uint32_t>(dae.modes);
  dae.modes += Delay::Modes;

  const auto mode = [&](int k) { return pool_.symbol(Kind::Mode, delay.mode + k); };
  const Expr x = mode(Delay::Scale) * pool_.symbol(Kind::Elapsed) + mode(Delay::Shift);
  Expr history = pool_.constant(0);
  for (int k = Delay::degree; k >= 0; --k) history = history * x + mode(Delay::Coefficients + k);
  const Expr running = mode(Delay::Running);
  builder_.add_equation({{delay.output}}, builder_.value(delay.output));
  builder_.add_equation({{delay.output}}, -select(running, history, builder_.value(lag)));
  builder_.add_equation({{lag}}, time * pool_.symbol(Kind::UnknownRate, lag) +
                                     select(running, pool_.constant(0),
                                            builder_.value(lag) - builder_.value(delay.argument)));

  // With this term, the lag's equation is (1 + s T) (z - exp(-s T) x) = 0.
  using Complex = std::complex<double>;
  dae.transfers.push_back(
      {lag, delay.argument,
       [time](Complex s) { return 1.0 - (1.0 + s * time) * std::exp(-s * time); },
       [time](Complex s) { return s * time * time * std::exp(-s * time); }, time});
  dae.delays.push_back(delay);
  dae.remembered.push_back(delay.argument);
  return made_[e.id()] = builder_.value(delay.output);
}

Expr Lowering::lower_filter(Expr e) {
  if (const auto known = made_.find(e.id()); known != made_.end()) return known->second;
  const auto terms = as_rational_terms(e[1]);
  if (!terms) {
    double delay = 0;
    const Expr gain = without_delays(e[1], delay);
    return made_[e.id()] = add_irrational(
               apply(Op::Delayed, e[0], pool_.constant(delay), pool_.constant(0)), gain);
  }
  Expr sum = pool_.constant(0);
  for (const RationalTerm& term : *terms) {
    if (term.delay < 0) refuse("would answer before its input", "a delay is exp(-s * time)");
    sum += add_rational(apply(Op::Delayed, e[0], pool_.constant(term.delay), pool_.constant(0)),
                        CanonicalForm(term));
  }
  return made_[e.id()] = sum;
}

Expr Lowering::add_rational(Expr x, const CanonicalForm& form) {
  Expr result = equation_(form.passed(x));
  Expr highest = equation_(x);
  const auto first = static_cast<std::uint32_t>(builder_.dae.size());
  const std::size_t order = form.feedback.size();
  for (std::uint32_t k = 0; k < order; ++k) {
    const Expr unknown = builder_.value(builder_.add_unknown(owner_));
    highest -= form.feedback[k] * unknown;
    result += form.output[k] * unknown;
  }
  for (std::uint32_t k = 0; k < order; ++k) {
    const Expr next = k + 1 < order ? builder_.value(first + k + 1) : highest;
    builder_.add_equation({{first + k}},
                          pool_.symbol(Kind::UnknownRate, first + k) - form.rate * next);
  }
  has_filters_ = has_filters_ || order > 0;
  return result;
}

/// A gain that has no bound at 0 Hz, such as 1 / sqrt(s), holds its input at zero in a steady
/// state, as an integrator does. So one stands in for it, and the transfer makes up the difference.
Expr Lowering::add_unbounded(Expr x, const TransferFunction& function) {
  using Complex = std::complex<double>;
  const double inertia = 1 / function(1).real();
  if (!std::isnormal(inertia) || !(std::abs(function(1e-30)) > std::abs(function(1e-20))))
    refuse("has no value at 0 Hz", "move its singular point a little to the left of s = 0");
  const Expr input = equation_(x);
  const std::uint32_t output = builder_.add_unknown(owner_);
  builder_.add_equation({{output}}, inertia * pool_.symbol(Kind::UnknownRate, output) - input);
  builder_.dae.transfers.push_back(
      {output, output,
       [function, inertia](Complex s) { return s == 0.0 ? 0.0 : 1.0 / function(s) - inertia * s; },
       [function, inertia](Complex s) {
         return s == 0.0 ? 0.0 : -function.slope(s) / std::pow(function(s), 2) - inertia;
       },
       0, corners_of(function)});
  has_filters_ = true;
  return builder_.value(output);
}

/// Small signals have the function itself, and a run has partial fractions that fit it.
Expr Lowering::add_irrational(Expr x, Expr gain) {
  Dae& dae = builder_.dae;
  const TransferFunction function(gain, network_of(dae).curves);
  const auto steady = function.steady_gain();
  if (!steady && !dae.for_run) return add_unbounded(x, function);
  if (!steady) {
    refuse(fmt::format("has no finite gain at 0 Hz, and is no rational function of an order up to "
                       "{}, so only 'ac' can treat it",
                       highest_filter_order),
           "for a run, move its pole or its branch point a little to the left of s = 0");
  }
  const std::uint32_t input = unknown_for(x, Unknown::Role::Helper);
  const std::uint32_t output = builder_.add_unknown(owner_);
  const Expr sum = *steady * builder_.value(input);
  if (dae.for_run) {
    const auto fractions = fit_partial_fractions(function, *steady);
    if (!fractions) {
      refuse(
          "is not rational, and no sum of decaying exponentials fits it, so only 'ac' can treat it",
          "for a run, write it as a ratio of polynomials in s, with exp(-s * time) for a delay");
    }
    for (const auto [pole, weight] : *fractions) {
      const std::uint32_t unknown = builder_.add_unknown(owner_);
      const Expr lead = builder_.value(Combination{{input, unknown}});
      builder_.add_equation({{unknown}}, pool_.symbol(Kind::UnknownRate, unknown) - pole * lead);
      builder_.add_equation({{output}}, -weight * lead);
    }
  } else {
    dae.equations.stamps.push_back({{output}, {input}, 0});
    dae.transfers.push_back(
        {output, input,
         [function, base = *steady](std::complex<double> s) {
           return s == 0.0 ? 0.0 : base - function(s);
         },
         [function](std::complex<double> s) { return s == 0.0 ? 0.0 : -function.slope(s); }, 0,
         corners_of(function)});
  }
  builder_.add_equation({{output}}, builder_.value(output) - sum);
  return builder_.value(output);
}

}  // namespace galvo
