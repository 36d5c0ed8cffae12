#include "solver/steady/leap.hpp"

#include <algorithm>

#include "linalg/exact.hpp"

namespace galvo {
namespace {

/// A step must dwarf every time constant, and yet leave the stores a trace in the matrix.
struct Reach {
  double step;
  double rounding;  // as a fraction of the largest unknown
};

/// Takes backward Euler steps that are far longer than any time constant. Each is a Newton step
/// towards equilibrium that also keeps what is conserved. Whatever still changes has no steady
/// value.
template <class Real>
class PseudoTransientContinuation {
 public:
  PseudoTransientContinuation(System& system, Equilibrium& state, Reach reach)
      : system_(system),
        state_(state),
        reach_(reach),
        lu_(system.pattern),
        y_(state.y.begin(), state.y.end()),
        largest_(y_.size()),
        last_(y_.size()),
        start_(y_.size()),
        far_(y_.size(), HUGE_VAL) {
    for (std::size_t k = 0; k < start_.size() && !system.linear; ++k)
      start_[k] = std::abs(system.dae.start[k]);
    for (const Stamp& stamp : system.dae.equations.rate_stamps) {
      if (system.dae.unknowns[stamp.row.plus].role != Unknown::Role::Rate) continue;
      // In a law such as f(v) der(v), what is left of the rate would outweigh f over the step.
      y_[stamp.row.plus] = state.y[stamp.row.plus] = 0;
      for (const std::uint32_t k : {stamp.column.plus, stamp.column.minus})
        far_[k] = 1e9 * std::max(std::abs(state.y[k]), 1.0);
    }
  }

  /// False if Newton's method did not converge.
  bool run(std::span<const Load> impulses, int most) {
    const EvaluationContext context = state_.context();
    bool done = false;
    for (int leap = 0; leap < most && !done; ++leap) {
      system_.equations.linearise(state_.y.data(), context);
      if ((leap == 0 || !system_.linear) && !lu_.factor(system_.matrix(Real(1.0) / reach_.step)))
        return false;
      auto change = system_.impulses<Real>(leap == 0 ? impulses : std::span<const Load>(),
                                           state_.y.data(), context);
      if (leap > 0 && system_.dae.linkage.empty() && !state_.inexact)
        change.assign(change.size(), Real(0.0));
      for (Real& value : change) value = -value / reach_.step;
      add_residual(change);
      lu_.solve(change);
      if (swings_back(change)) {
        for (Real& value : change) value *= 0.5;
      }
      for (std::size_t k = 1; k < y_.size(); ++k) {
        y_[k] -= change[k];
        state_.y[k] = static_cast<double>(y_[k]);
        if (!std::isfinite(state_.y[k])) return false;
      }
      done = judge(change) && leap >= (may_be_converging() ? most / 2 : 3);
    }
    for (std::size_t k = 1; k < y_.size(); ++k) {
      if (std::abs(state_.y[k]) <= std::max(1e-15 * largest_[k], rounding_)) state_.y[k] = 0;
    }
    return done;
  }

 private:
  /// Newton's method comes down an exponential in small, even steps, which look like a drift.
  [[nodiscard]] bool may_be_converging() const {
    return !system_.linear && std::ranges::any_of(state_.drift, [&](double rate) {
      return rate != 0 && std::abs(rate) * reach_.step < 10;
    });
  }

  /// About the zero of a root, Newton's method goes from side to side for ever.
  [[nodiscard]] bool swings_back(const std::vector<Real>& change) const {
    return std::ranges::any_of(system_.nonlinear_unknowns, [&](std::uint32_t k) {
      return state_.drift[k] != 0 && std::abs(static_cast<double>(change[k]) / last_[k] - 1) < 0.1;
    });
  }

  void add_residual(std::vector<Real>& out) const {
    const MapRun& kernels = system_.equations;
    std::vector<Real> rest = y_;  // what the kernels, which saw only doubles, have missed
    for (std::size_t k = 0; k < rest.size(); ++k) rest[k] -= state_.y[k];
    add_product<Real>(system_.dae.equations.stamps, y_.data(), out.data());
    add_product<Real>(kernels.jacobian(), rest.data(), out.data());
    add_loads<Real>(system_.dae.equations.loads, out.data());
    add_loads<Real>(kernels.values(), out.data());
    out[0] = 0;
  }

  /// Sets the drifts. True once each unknown either stands still or goes on at an even or rising
  /// pace.
  bool judge(const std::vector<Real>& change) {
    // Kernels work in doubles, and their rounding goes into a rate divided by the step.
    const bool exact = system_.linear && !system_.dae.has_conditions();
    rounding_ = std::max(
        rounding_, (exact ? reach_.rounding : 1e-12 / reach_.step) * std::ranges::max(largest_));
    std::vector<double> still = state_.y;
    for (std::size_t k = 1; k < y_.size(); ++k) still[k] = state_.drift[k] == 0 ? still[k] : 0;
    const auto kinds = system_.largest_by_kind(still);
    bool clear = true;
    for (std::size_t k = 1; k < y_.size(); ++k) {
      const double step = -static_cast<double>(change[k]);
      largest_[k] = std::max(largest_[k], std::abs(state_.y[k]));
      const double noise = exact ? 0 : 1e-24 + 1e-13 * kinds[system_.dae.unknowns[k].kind()];
      const bool fills = std::abs(state_.y[k]) > far_[k] && std::abs(step) > 1e-12 * far_[k];
      const bool moves = fills || std::abs(step) > std::max({1e-12 * largest_[k], noise, rounding_,
                                                             1e-12 * start_[k]});
      state_.drift[k] = moves ? step / reach_.step : 0;
      clear = clear && (!moves || step / last_[k] > 0.999);
      last_[k] = step;
    }
    return clear;
  }

  System& system_;
  Equilibrium& state_;
  Reach reach_;
  SparseLu<Real> lu_;
  std::vector<Real> y_;
  std::vector<double> largest_;
  std::vector<double> last_;
  std::vector<double>
      start_;  // sizes, which a law with no slope at its root is slow to leave behind
  // A store that der() reads has no charge to drift. Past this, its steps are judged by its start.
  std::vector<double> far_;
  double rounding_ = 0;
};

}  // namespace

bool leap(System& system, Equilibrium& state, std::span<const Load> impulses, int most) {
  state.drift.assign(system.size(), 0);
  enter_topology(system, state);
  if (state.inexact)
    return PseudoTransientContinuation<DoubleDouble>(system, state, {1e4, 1e-26})
        .run(impulses, most);
  if (system.size() > 2000)
    return PseudoTransientContinuation<DoubleDouble>(system, state, {1e11, 1e-26})
        .run(impulses, most);
  return PseudoTransientContinuation<Multiprecision>(system, state, {1e24, 1e-70})
      .run(impulses, most);
}

std::vector<double> coast_to_rest(System& system, Equilibrium state, double first) {
  if (system.linear || state.inexact || system.dae.gaps.empty() || !system.dae.linkage.empty())
    return {};
  state.drift.assign(system.size(), 0);
  enter_topology(system, state);
  for (const double step : {first, 1e3 * first, 1e8, 1e11})
    PseudoTransientContinuation<DoubleDouble>(system, state, {step, 0}).run({}, 3);
  const bool finite = std::ranges::all_of(state.y, [](double y) { return std::isfinite(y); });
  return finite ? state.y : std::vector<double>();
}

}  // namespace galvo
