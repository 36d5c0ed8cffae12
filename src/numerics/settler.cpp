#include "numerics/settler.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace galvo {
namespace {

/// An impulse is gone after one step for each index above 1, and two more give a rate.
constexpr int steps = 4;

std::vector<double> nudged(std::span<const double> y, std::span<const double> scales) {
  Dither dither;
  std::vector<double> near(y.begin(), y.end());
  for (std::size_t k = 1; k < near.size(); ++k) {
    const double size = std::max(std::abs(y[k]), scales[k]);
    near[k] += 1e-6 * (size > 0 ? size : 1e-3) * std::abs(dither());
  }
  return near;
}

}  // namespace

Settler::Settler(System& system, double horizon, double rtol)
    : system_(system),
      horizon_(horizon),
      step_(2e-18 * std::pow(rtol, 0.25) * horizon),
      lu_(system.pattern) {
  if (system.linear) return;
  for (const Stamp& slope : system.equations.slopes())
    curved_.insert(curved_.end(), {slope.column.plus, slope.column.minus});
  std::ranges::sort(curved_);
  curved_.erase(std::ranges::unique(curved_).begin(), curved_.end());
}

bool Settler::factor() {
  const auto& slopes = system_.equations.slopes();
  if (factored_ && std::ranges::equal(slopes, factored_slopes_, {}, &Stamp::value)) return true;
  factored_slopes_.clear();
  for (const Stamp& slope : slopes) factored_slopes_.push_back(slope.value);
  indices_.clear();
  factored_ = lu_.factor(system_.matrix(Wide(1) / step_));
  return factored_;
}

/// A law such as v^3 has no slope at one point, but has one close by.
bool Settler::factor_near(std::span<const double> y, const Moment& moment,
                          std::span<const double> scales) {
  system_.equations.linearise(nudged(y, scales).data(), moment);
  const bool regular = factor();
  system_.equations.linearise(y.data(), moment);
  return regular;
}

Settler::Forcing Settler::forcing_at(std::span<const double> y) {
  Forcing forcing{.constant = std::vector<Wide>(y.size()), .slope = std::vector<Wide>(y.size())};
  system_.equations.add_values(y.data(), forcing.constant.data());
  add_loads<Wide>(system_.equations.drifts(), forcing.slope.data());
  return forcing;
}

Settler::Response Settler::respond(const Forcing& forcing) {
  const std::size_t n = system_.size();
  const Wide frequency = Wide(1) / step_;
  std::vector<Wide> now(n);
  std::vector<Wide> before(n);
  std::vector<Wide> sum(n);
  for (int k = 1; k <= steps; ++k) {
    std::swap(now, before);
    std::ranges::fill(now, 0);
    if (k > 1) system_.add_storage(before.data(), now.data());
    if (k == 1 && !forcing.impulse.empty()) now = forcing.impulse;
    const Wide time = Wide(step_) * k;
    for (std::size_t i = 1; i < n; ++i) {
      now[i] = now[i] * frequency - forcing.constant[i];
      if (!forcing.slope.empty() && forcing.slope[i] != 0) now[i] -= forcing.slope[i] * time;
      if (!forcing.curvature.empty()) now[i] -= forcing.curvature[i] * time * time * 0.5;
    }
    lu_.solve(now);
    for (std::size_t i = 1; i < n; ++i) sum[i] += now[i];
  }
  Response response{std::vector<double>(n), std::vector<double>(n), std::vector<double>(n)};
  for (std::size_t i = 1; i < n; ++i) {
    const Wide stride = now[i] - before[i];
    const auto change = static_cast<double>(now[i] - stride * steps);
    response.rate[i] = static_cast<double>(stride) / step_;
    // What is left after going back to the start may be only the curvature over these few steps.
    response.change[i] = std::abs(change) <= 100 * magnitude(stride) ? 0 : change;
    response.kick[i] = static_cast<double>(sum[i] - now[i] * steps) * step_;
  }
  return response;
}

double Settler::relative_size(const Response& response, std::span<const double> y,
                              std::vector<double>& scales) {
  for (std::size_t k = 0; k < y.size(); ++k) scales[k] = std::max(scales[k], std::abs(y[k]));
  const auto kinds = system_.largest_by_kind(scales);
  double size = 0;
  for (const std::size_t k : curved_) {
    const double change = std::abs(response.change[k]);
    if (change == 0) continue;
    const double relative =
        change / std::max({scales[k], change, 1e-6 * kinds[system_.dae.unknowns[k].kind()]});
    if (relative > size) culprit_ = k;
    size = std::max(size, relative);
  }
  return size;
}

/// The fraction of a Newton step to take: the largest after which the linearisation's own error
/// calls for a smaller correction than the step was. 0 if there is none.
double Settler::damping(std::span<const double> y, const Moment& moment,
                        const std::vector<double>& change) {
  const std::size_t n = y.size();
  std::vector<double> sizes(n);
  for (std::size_t k = 0; k < n; ++k) sizes[k] = std::max(std::abs(y[k]), std::abs(change[k]));
  const auto kinds = system_.largest_by_kind(sizes);
  const auto norm = [&](const std::vector<double>& x) {
    double most = 0;
    for (const std::size_t k : curved_) {
      const double size = std::max(sizes[k], 1e-3 * kinds[system_.dae.unknowns[k].kind()]);
      if (!std::isfinite(x[k])) return std::numeric_limits<double>::infinity();
      if (size > 0) most = std::max(most, std::abs(x[k]) / size);
    }
    return most;
  };
  MapRun& equations = system_.equations;
  std::vector<Wide> start(n);
  std::vector<Wide> predicted(n);
  add_loads<Wide>(equations.values(), start.data());
  add_product<Wide>(equations.slopes(), change.data(), predicted.data());

  std::vector<double> trial(n);
  for (int halvings = 0; halvings < 200; ++halvings) {
    const double fraction = std::ldexp(1, -halvings);
    for (std::size_t k = 0; k < n; ++k) trial[k] = y[k] + fraction * change[k];
    equations.compute(trial.data(), moment);
    if (!std::ranges::all_of(equations.values(),
                             [](const Load& load) { return std::isfinite(load.value); }))
      continue;
    Forcing error{.constant = std::vector<Wide>(n)};
    add_loads<Wide>(equations.values(), error.constant.data());
    for (std::size_t k = 0; k < n; ++k) error.constant[k] -= start[k] + predicted[k] * fraction;
    if (norm(respond(error).change) <= 0.6 * fraction * norm(change)) return fraction;
  }
  return 0;
}

Settler::Outcome Settler::settle(std::vector<double>& y, const Moment& moment,
                                 std::span<const Load> impulses, std::span<const double> scales) {
  std::vector<Load> pending(impulses.begin(), impulses.end());
  std::vector<double> sizes(scales.begin(), scales.end());
  kicks_.assign(y.size(), 0);
  double last_size = 1;
  for (int iteration = 0; iteration < 400; ++iteration) {
    system_.equations.linearise(y.data(), moment);
    const auto not_finite = [](const Load& load) { return !std::isfinite(load.value); };
    if (iteration == 0 && std::ranges::any_of(system_.equations.values(), not_finite)) {
      // The guess, not the solution, may be at fault, as with 1/v from v = 0.
      y = nudged(y, sizes);
      system_.equations.linearise(y.data(), moment);
    }
    if (const auto bad = std::ranges::find_if(system_.equations.values(), not_finite);
        bad != system_.equations.values().end()) {
      culprit_ = std::max(bad->row.plus, bad->row.minus);
      return Outcome::NotFinite;
    }
    if (!factor() && (system_.linear || !factor_near(y, moment, sizes))) {
      const auto free = lu_.null_vector();
      culprit_ = static_cast<std::size_t>(std::ranges::max_element(free, {}, magnitude<Wide>) -
                                          free.begin());
      return Outcome::Singular;
    }
    Forcing forcing = forcing_at(y);
    forcing.impulse = system_.impulses<Wide>(pending, y.data(), moment);
    Response response = respond(forcing);
    if (const auto bad =
            std::ranges::find_if_not(response.change, [](double x) { return std::isfinite(x); });
        bad != response.change.end()) {
      culprit_ = static_cast<std::size_t>(bad - response.change.begin());
      return Outcome::NotFinite;
    }

    const double size = relative_size(response, y, sizes);
    const double fraction = size < 1e-6 ? 1 : damping(y, moment, response.change);
    if (fraction == 0) break;
    for (std::size_t k = 0; k < y.size(); ++k) {
      y[k] += fraction * response.change[k];
      kicks_[k] += fraction * response.kick[k];
    }
    for (Load& load : pending) load.value *= 1 - fraction;
    rates_ = std::move(response.rate);
    // The rates are clean only from a pass that had no jump left to make.
    const bool at_rounding = size < 1e-6 && size > 0.5 * last_size;
    if (iteration > 0 && (size < 1e-11 || at_rounding)) return Outcome::Settled;
    last_size = size;
  }
  return Outcome::Diverged;
}

void Settler::refine(std::vector<double>& y, const Moment& moment) {
  const std::size_t n = y.size();
  std::vector<double> rate = rates_;
  for (std::size_t k = 0; k < n; ++k) rate[k] = indices_[k] == 1 ? rate[k] : 0;
  const auto rate_of_kernels = [&](double elapsed) {
    std::vector<double> moved = y;
    for (std::size_t k = 0; k < n; ++k) moved[k] += elapsed * rate[k];
    system_.equations.linearise(moved.data(), moment.after(elapsed));
    std::vector<Wide> sum(n);
    add_loads<Wide>(system_.equations.drifts(), sum.data());
    add_product<Wide>(system_.equations.slopes(), rate.data(), sum.data());
    return sum;
  };
  const double span = 1e-9 * horizon_;
  std::vector<Wide> curvature = rate_of_kernels(span);
  const std::vector<Wide> now = rate_of_kernels(0);
  for (std::size_t k = 0; k < n; ++k) curvature[k] = (curvature[k] - now[k]) / span;
  Forcing forcing = forcing_at(y);
  forcing.curvature = std::move(curvature);
  const Response response = respond(forcing);
  for (std::size_t k = 0; k < n; ++k) {
    if (indices_[k] > 2 && std::isfinite(response.change[k])) y[k] += response.change[k];
  }
}

const std::vector<std::uint8_t>& Settler::indices(std::span<const double> y, const Moment& moment,
                                                  std::span<const double> scales) {
  if (!system_.linear && !factor_near(y, moment, scales)) factor();
  if (!indices_.empty()) return indices_;
  // Upset every store at random. An unknown of index k answers in proportion to step^(1 - k).
  const std::size_t n = y.size();
  Dither dither;
  std::vector<double> upset(n);
  for (std::size_t k = 1; k < n; ++k) upset[k] = dither();
  const auto answer = [&](SparseLu<Wide>& lu, double step) {
    std::vector<Wide> x(n);
    system_.add_storage(upset.data(), x.data());
    for (Wide& value : x) value = value / step;
    lu.solve(x);
    return x;
  };
  const auto short_answer = answer(lu_, step_);
  indices_.assign(n, 1);
  if (!system_.linear) system_.equations.linearise(nudged(y, scales).data(), moment);
  SparseLu<Wide> longer(system_.pattern);
  const bool regular = longer.factor(system_.matrix(Wide(1) / (10 * step_)));
  system_.equations.linearise(y.data(), moment);
  if (!regular) return indices_;
  const auto long_answer = answer(longer, 10 * step_);
  for (std::size_t k = 1; k < n; ++k) {
    const double growth =
        std::log10(static_cast<double>(short_answer[k]) / static_cast<double>(long_answer[k]));
    if (growth > 0.5 && growth < 9)
      indices_[k] = static_cast<std::uint8_t>(1 + std::lround(growth));
  }
  return indices_;
}

}  // namespace galvo
