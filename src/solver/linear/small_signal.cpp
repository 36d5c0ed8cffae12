#include "solver/linear/small_signal.hpp"

namespace galvo {
namespace {

/// (df/dy + s E) x - right, summed in `Real`s.
template <class Real>
std::vector<std::complex<double>> residual_in(const System& system, std::complex<double> s,
                                              const std::vector<std::complex<double>>& x,
                                              const std::vector<std::complex<double>>& right) {
  const std::size_t n = x.size();
  std::array<std::vector<Real>, 2> fixed;  // the real part, and the imaginary
  std::array<std::vector<Real>, 2> stored;
  std::vector<double> part(n);
  for (const std::size_t j : {0, 1}) {
    for (std::size_t k = 0; k < n; ++k) part[k] = j == 0 ? x[k].real() : x[k].imag();
    fixed.at(j).assign(n, Real(0.0));
    stored.at(j).assign(n, Real(0.0));
    system.add_storage(part.data(), stored.at(j).data());
    add_product<Real>(system.dae.equations.stamps, part.data(), fixed.at(j).data());
    add_product<Real>(system.equations.jacobian(), part.data(), fixed.at(j).data());
  }
  for (const Transfer& each : system.dae.transfers) {
    const std::complex<double> gain = each.gain(s);
    const std::complex<double> read = x[each.column];
    fixed[0][each.row] +=
        Real(gain.real()) * Real(read.real()) - Real(gain.imag()) * Real(read.imag());
    fixed[1][each.row] +=
        Real(gain.real()) * Real(read.imag()) + Real(gain.imag()) * Real(read.real());
  }
  std::vector<std::complex<double>> residual(n);
  for (std::size_t k = 1; k < n; ++k) {
    const Real real = fixed[0][k] + stored[0][k] * Real(s.real()) - stored[1][k] * Real(s.imag());
    const Real imaginary =
        fixed[1][k] + stored[1][k] * Real(s.real()) + stored[0][k] * Real(s.imag());
    residual[k] = {static_cast<double>(real - Real(right[k].real())),
                   static_cast<double>(imaginary - Real(right[k].imag()))};
  }
  return residual;
}

/// Adds the DAE's transfers at `s` to the values of its matrix.
template <class Number>
void add_transfers(const System& system, std::complex<double> s, std::vector<Number>& values) {
  for (const Transfer& each : system.dae.transfers) {
    const std::complex<double> gain = each.gain(s);
    const std::vector<Stamp> place = {{{each.row}, {each.column}, 1}};
    system.pattern.add(place, Number(gain.real(), gain.imag()), values);
  }
}

}  // namespace

SmallSignal::SmallSignal(System& system, const double* y, const EvaluationContext& context,
                         std::size_t outputs)
    : system_(system),
      probes_(system.dae.probes),
      outputs_(outputs),
      storage_(system.pattern.rows.size()),
      values_(storage_.size()),
      klu_(system.pattern) {
  system.equations.linearise(y, context);
  probes_.linearise(y, context);
  for (const Load& load : probes_.values()) {
    if (std::isfinite(load.value) || load.row.plus > outputs) continue;
    throw InputError({system.dae.labels->about(
        {.of = Unknown::Of::Probe, .subject = load.row.plus - 1}, Severity::Error,
        "this probe has no finite value at the steady state, so it has no small-signal response",
        "look for a division by zero, or the root or logarithm of a negative number")});
  }
  fixed_ = system.matrix(0.0);
  system.pattern.add(system.dae.equations.rate_stamps, 1.0, storage_);
}

std::vector<SmallSignal::Complex> SmallSignal::outputs_of(const std::vector<Complex>& x,
                                                          const std::vector<Complex>& tail) const {
  const auto wide = [&](std::uint32_t k) {
    const Complex rest = tail.empty() ? 0.0 : tail[k];
    return ComplexDoubleDouble(DoubleDouble(x[k].real()) + rest.real(),
                               DoubleDouble(x[k].imag()) + rest.imag());
  };
  std::vector<ComplexDoubleDouble> sums(outputs_ + 1);
  for (const auto* stamps : {&probes_.map().stamps, &probes_.jacobian()}) {
    for (const Stamp& stamp : *stamps) {
      if (stamp.row.plus > outputs_) continue;
      ComplexDoubleDouble difference = wide(stamp.column.plus);
      difference -= wide(stamp.column.minus);
      sums[stamp.row.plus] += difference * DoubleDouble(stamp.value);
    }
  }
  std::vector<Complex> outputs;
  outputs.reserve(sums.size());
  for (const ComplexDoubleDouble& sum : sums)
    outputs.emplace_back(static_cast<double>(sum.real()), static_cast<double>(sum.imag()));
  return outputs;
}

void SmallSignal::substitute(std::vector<Complex>& x) {
  if (!wide_) return klu_.solve(x.data());
  std::vector<ComplexDoubleDouble> work(x.size());
  for (std::size_t k = 0; k < x.size(); ++k) work[k] = {x[k].real(), x[k].imag()};
  wide_->solve(work);
  for (std::size_t k = 0; k < x.size(); ++k)
    x[k] = {static_cast<double>(work[k].real()), static_cast<double>(work[k].imag())};
}

/// Refines against the unmerged terms, which undoes the rounding of summing them into a matrix.
/// Where too much was lost in that, as beside a nano-ohm, it factors again with more digits.
std::optional<SmallSignal::Solution> SmallSignal::solve(Complex s,
                                                        const std::vector<Complex>& right) {
  const std::size_t n = right.size();
  std::vector<Complex> x = right;
  substitute(x);
  std::vector<Complex> tail(n);
  std::vector<double> sizes(n);
  double worst = 0;
  for (int pass = 0; pass < 12; ++pass) {
    // A resonance has terms Q times as large as its outputs, and doubles would round those too
    // much.
    auto residual = pass == 0 ? residual_in<double>(system_, s, x, right)
                              : residual_in<DoubleDouble>(system_, s, x, right);
    substitute(residual);
    for (std::size_t k = 0; k < n; ++k) {
      const Complex next = x[k] - residual[k];
      tail[k] = (x[k] - next) - residual[k];
      x[k] = next;
      sizes[k] = std::abs(x[k].real()) + std::abs(x[k].imag());
    }
    // A kind that is nothing but rounding never settles, so the largest unknown sets a floor.
    const auto kinds = system_.largest_by_kind(sizes);
    const double floor = 1e-12 * std::ranges::max(sizes);
    worst = 0;
    for (std::size_t k = 1; k < n; ++k) {
      const double change = std::abs(residual[k].real()) + std::abs(residual[k].imag());
      const double size = std::max({sizes[k], 1e-3 * kinds[system_.dae.unknowns[k].kind()], floor});
      if (!std::isfinite(change)) worst = HUGE_VAL;
      if (change > 0) worst = std::max(worst, change / size);
    }
    // An output that is only rounding never settles either, so it gets just a few passes.
    const auto settled = [](Complex change, Complex value) {
      return std::abs(change) <= 1e-10 * std::abs(value);
    };
    if (worst == HUGE_VAL ||
        (worst < 1e-9 && (pass >= 3 || (pass > 0 && worst < 1e-15) ||
                          std::ranges::equal(outputs_of(residual), outputs_of(x), settled))))
      break;
  }
  if (worst > 1e-7 && !wide_) return widen(s) ? solve(s, right) : std::nullopt;
  return worst < 1e-2 ? std::optional(Solution{std::move(x), std::move(tail)}) : std::nullopt;
}

bool SmallSignal::factor(Complex s) {
  for (std::size_t k = 0; k < values_.size(); ++k) values_[k] = fixed_[k] + s * storage_[k];
  add_transfers(system_, s, values_);
  wide_.reset();
  return klu_.factor(values_) || widen(s);
}

bool SmallSignal::widen(Complex s) {
  auto values = system_.matrix(ComplexDoubleDouble(s.real(), s.imag()));
  add_transfers(system_, s, values);
  return wide_.emplace(system_.pattern).factor(values);
}

std::vector<SmallSignal::Complex> SmallSignal::inverse_step(const std::vector<Complex>& x) {
  std::vector<Complex> next(x.size());
  system_.add_storage(x.data(), next.data());
  substitute(next);
  return next;
}

std::vector<SmallSignal::Complex> SmallSignal::slope_times(Complex s,
                                                           const std::vector<Complex>& x) const {
  std::vector<Complex> product(x.size());
  system_.add_storage(x.data(), product.data());
  for (const Transfer& each : system_.dae.transfers)
    product[each.row] += each.slope(s) * x[each.column];
  return product;
}

/// By inverse iteration, from just beside the pole.
std::vector<SmallSignal::Complex> SmallSignal::shape(Complex pole) {
  const Complex s = pole * (1 + 1e-6);
  if (!factor(s)) return {};
  Dither dither;
  std::vector<Complex> x(system_.size());
  for (std::size_t k = 1; k < x.size(); ++k) x[k] = dither();
  for (int round = 0; round < 5; ++round) {
    std::vector<Complex> right(x.size());
    system_.add_storage(x.data(), right.data());
    for (Complex& each : right) each *= s - pole;
    auto next = solve(s, right);
    if (!next) return {};
    x = std::move(next->x);
  }
  return x;
}

std::optional<SmallSignal::Response> SmallSignal::at(Complex s, bool with_slopes,
                                                     std::size_t input) {
  if (!factor(s)) return std::nullopt;
  std::vector<Complex> right(system_.size());
  right[system_.dae.input + input] = 1;
  const auto found = solve(s, right);
  if (!found) return std::nullopt;
  Response response{outputs_of(found->x, found->tail)};
  if (!with_slopes) return response;

  const auto opposite = solve(s, slope_times(s, found->x));
  if (!opposite) return std::nullopt;
  response.slopes = outputs_of(opposite->x, opposite->tail);
  for (Complex& slope : response.slopes) slope = -slope;
  return response;
}

}  // namespace galvo
