#include "solver/start/euler_projection.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/vectorised.hpp"
#include "solver/tangent_check.hpp"

namespace galvo {
namespace {

/// An impulse is gone after one step for each index above 1, and two more give a rate.
constexpr int steps_to_pass = 4;
/// One law without a value may feed another.
constexpr int most_undefined_passes = 4;

/// Those follow linearly from its places and speeds, and may be only rounding, as where they are
/// zero by symmetry. So they say nothing of whether Newton's method converges.
bool is_reaction_of_linkage(const Dae& dae, std::size_t k) {
  return !dae.linkage.empty() && dae.unknowns[k].role == Unknown::Role::Reaction;
}

}  // namespace

BackwardEulerProjection::BackwardEulerProjection(System& system, double stop_time, double length,
                                                 Aim aim)
    : system_(system), stop_time_(stop_time), length_(length), aim_(aim), lu_(system.pattern) {}

/// Rounding never seems to settle if it is all that there is of its kind. So displacements and
/// charges are measured at least by how far many such steps could take them, and speeds by what
/// would matter in the run.
std::array<double, Unknown::kinds> BackwardEulerProjection::sizes_of_kinds(
    const std::vector<double>& sizes) const {
  auto kinds = system_.largest_by_kind(sizes);
  if (!system_.dae.linkage.empty()) {
    // Its angles may all be zero, and yet have the rounding of a radian.
    double& angle = kinds[Unknown::kind_of(domain_of_motion(true), Variable::AcrossIntegral)];
    angle = std::max(angle, 1.0);
  }
  auto raised = kinds;
  system_.raise_for_stillness(raised, 1e-3 * stop_time_);
  for (const Domain domain : all_domains) {
    const auto of = [&](Variable variable) -> double& {
      return kinds[Unknown::kind_of(domain, variable)];
    };
    for (const auto& [rate, integral] : {std::pair(Variable::Across, Variable::AcrossIntegral),
                                         std::pair(Variable::Through, Variable::ThroughIntegral)})
      of(integral) = std::max(of(integral), 1e4 * length_ * of(rate));
  }
  for (std::size_t k = 0; k < kinds.size(); ++k) {
    if (kinds[k] > 0) kinds[k] = std::max(kinds[k], raised[k]);
  }
  return kinds;
}

/// At rest, a rate that a law reads is only rounding too. It is measured at least by the rate that
/// would take its variable through the size of its kind in the run.
std::vector<double> BackwardEulerProjection::floors_of_rates(
    const std::array<double, Unknown::kinds>& kinds) const {
  const auto& unknowns = system_.dae.unknowns;
  std::vector<double> floors(unknowns.size());
  for (const auto& [row, column, value] : system_.dae.equations.rate_stamps) {
    if (unknowns[row.plus].role == Unknown::Role::Rate)
      floors[row.plus] = kinds[unknowns[std::max(column.plus, column.minus)].kind()] / stop_time_;
  }
  return floors;
}

bool BackwardEulerProjection::factor_here() {
  const auto& jacobian = system_.equations.jacobian();
  if (factored_ && std::ranges::equal(jacobian, factored_jacobian_, {}, &Stamp::value)) return true;
  factored_jacobian_.clear();
  for (const Stamp& slope : jacobian) factored_jacobian_.push_back(slope.value);
  ++system_.statistics.factorisations;
  factored_ = lu_.factor(system_.matrix(DoubleDouble(1) / length_));
  return factored_;
}

bool BackwardEulerProjection::factor(std::span<const double> y, const EvaluationContext& context,
                                     std::span<const double> scales, bool nudge) {
  system_.equations.linearise(y.data(), context);
  if (system_.linear) return factor_here();
  if (!nudge && factor_here()) return true;
  system_.equations.linearise(nudged(y, scales).data(), context);
  const bool regular = factor_here();
  system_.equations.linearise(y.data(), context);
  return regular || factor_here();
}

BackwardEulerProjection::Forcing BackwardEulerProjection::forcing_at(
    std::span<const double> y) const {
  Forcing forcing{.constant = std::vector<DoubleDouble>(y.size())};
  system_.equations.add_values(y.data(), forcing.constant.data());
  if (aim_ == Aim::During) return forcing;
  forcing.slope.resize(y.size());
  add_loads<DoubleDouble>(system_.equations.time_derivatives(), forcing.slope.data());
  return forcing;
}

GALVO_VECTORISED BackwardEulerProjection::Response BackwardEulerProjection::respond(
    const Forcing& forcing) {
  const std::size_t n = system_.size();
  const DoubleDouble frequency = DoubleDouble(1) / length_;
  std::vector<DoubleDouble> now(n);
  std::vector<DoubleDouble> before(n);
  std::vector<DoubleDouble> sum(n);
  const int steps = aim_ == Aim::During ? 1 : steps_to_pass;
  for (int k = 1; k <= steps; ++k) {
    std::swap(now, before);
    std::ranges::fill(now, 0);
    if (k > 1) system_.add_storage(before.data(), now.data());
    if (k == 1 && !forcing.impulse.empty()) now = forcing.impulse;
    const DoubleDouble time = DoubleDouble(length_) * k;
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
    const DoubleDouble stride = aim_ == Aim::During ? DoubleDouble() : now[i] - before[i];
    const auto change = static_cast<double>(now[i] - stride * steps);
    response.rate[i] = static_cast<double>(stride) / length_;
    // What is left after going back to the start may be only the curvature over these few steps.
    response.change[i] = std::abs(change) <= 100 * magnitude(stride) ? 0 : change;
    response.impulse_areas[i] = static_cast<double>(sum[i] - now[i] * steps) * length_;
  }
  return response;
}

std::vector<DoubleDouble> BackwardEulerProjection::first_answer(std::vector<DoubleDouble> impulse) {
  for (DoubleDouble& value : impulse) value = value / length_;
  lu_.solve(impulse);
  return impulse;
}

double BackwardEulerProjection::relative_size(const Response& response, std::span<const double> y,
                                              std::vector<double>& scales) {
  for (std::size_t k = 0; k < y.size(); ++k) scales[k] = std::max(scales[k], std::abs(y[k]));
  const auto kinds = sizes_of_kinds(scales);
  const auto floors = floors_of_rates(kinds);
  // Near a singular pose, a linkage's places and speeds have far more than their share of rounding.
  const bool linked = !system_.dae.linkage.empty();
  double size = 0;
  for (const std::size_t k : system_.nonlinear_unknowns) {
    const Unknown& what = system_.dae.unknowns[k];
    if (is_reaction_of_linkage(system_.dae, k)) continue;
    const double least = (linked && has_position(what.domain) ? 1e-2 : 1e-6) * kinds[what.kind()];
    const double change = std::abs(response.change[k]);
    if (change < 1e-36) continue;  // rounding, where all of a kind is at rest and gives no scale
    const double relative = change / std::max({scales[k], change, floors[k], least});
    if (relative > size) culprit_ = k;
    size = std::max(size, relative);
  }
  return size;
}

/// The fraction of a Newton step to take: a large one after which the same linearisation calls for
/// a smaller step than this was. 0 if there is none.
double BackwardEulerProjection::damping(std::span<const double> y, const EvaluationContext& context,
                                        const std::vector<double>& change) {
  const std::size_t n = y.size();
  std::vector<double> sizes(n);
  for (std::size_t k = 0; k < n; ++k) sizes[k] = std::max(std::abs(y[k]), std::abs(change[k]));
  const auto kinds = sizes_of_kinds(sizes);
  const auto floors = floors_of_rates(kinds);
  const auto norm = [&](const std::vector<double>& x) {
    double most = 0;
    for (const std::size_t k : system_.nonlinear_unknowns) {
      const double size =
          std::max({sizes[k], floors[k], 1e-3 * kinds[system_.dae.unknowns[k].kind()]});
      if (!std::isfinite(x[k])) return std::numeric_limits<double>::infinity();
      if (size > 0 && !is_reaction_of_linkage(system_.dae, k))
        most = std::max(most, std::abs(x[k]) / size);
    }
    return most;
  };
  MapRun& equations = system_.equations;
  std::vector<DoubleDouble> start(n);

  add_loads<DoubleDouble>(equations.values(), start.data());

  std::vector<double> trial(n);
  const auto helps = [&](int halvings) {
    const double fraction = std::ldexp(1, -halvings);
    for (std::size_t k = 0; k < n; ++k) trial[k] = y[k] + fraction * change[k];
    equations.compute(trial.data(), context);
    if (!std::ranges::all_of(equations.values(),
                             [](const Load& load) { return std::isfinite(load.value); }))
      return false;
    Forcing error{.constant = std::vector<DoubleDouble>(n)};
    add_loads<DoubleDouble>(equations.values(), error.constant.data());
    for (std::size_t k = 0; k < n; ++k) {
      error.constant[k] -= start[k];
      trial[k] = y[k] - trial[k];  // as it was really taken, after rounding
    }
    add_product<DoubleDouble>(equations.jacobian(), trial.data(), error.constant.data());
    for (std::size_t k = 0; k < n; ++k) {
      if (magnitude(error.constant[k]) < 1e-15 * magnitude(start[k]))
        error.constant[k] = 0;  // only rounding
    }
    std::vector<double> next = respond(error).change;
    if (norm(next) <= 0.6 * fraction * norm(change)) return true;
    // A law that stiffens, as a diode's does, may take up all that the step was for.
    for (std::size_t k = 0; k < n; ++k) next[k] += (1 - fraction) * change[k];
    return norm(next) < (0.999 - 0.4 * fraction) * norm(change);
  };
  if (helps(0)) return 1;
  // The last search is the best guess at this one.
  if (helps(halvings_)) {
    while (halvings_ > 1 && helps(halvings_ - 1)) --halvings_;
    return std::ldexp(1, -halvings_);
  }
  constexpr int most = 200;
  for (int tries = 1; tries < most; ++tries) {
    halvings_ = halvings_ % most + 1;
    if (helps(halvings_)) return std::ldexp(1, -halvings_);
  }
  return 0;
}

/// Moves the unknowns that have no store to where the rest of the model puts them, with each law
/// that has no value left out, and then a little off any zero.
void BackwardEulerProjection::step_from_undefined(std::vector<double>& y,
                                                  const EvaluationContext& context,
                                                  std::span<const double> scales) {
  MapRun& equations = system_.equations;
  const auto is_defined = [&] {
    equations.compute(y.data(), context);
    return std::ranges::all_of(equations.values(),
                               [](const Load& load) { return std::isfinite(load.value); });
  };
  const auto stored = system_.stored();
  for (int pass = 0; pass < most_undefined_passes && factor(y, context, scales); ++pass) {
    equations.drop_undefined();
    const std::vector<double> change = respond(forcing_at(y)).change;
    for (std::size_t k = 1; k < y.size(); ++k)
      y[k] += stored[k] || !std::isfinite(change[k]) ? 0 : change[k];
    if (is_defined()) return;
  }
  y = nudged(y, scales);
}

Initialisation BackwardEulerProjection::solve(
    std::vector<double>& y, const EvaluationContext& context, std::span<const double> scales,
    const std::function<std::vector<DoubleDouble>()>& impulse,
    const std::function<void(const Response&, double)>& taken) {
  const auto undefined = [&] {
    const auto& values = system_.equations.values();
    const auto bad =
        std::ranges::find_if(values, [](const Load& load) { return !std::isfinite(load.value); });
    if (bad != values.end()) culprit_ = std::max(bad->row.plus, bad->row.minus);
    return bad != values.end();
  };
  std::vector<double> sizes(scales.begin(), scales.end());
  system_.equations.compute(y.data(), context);
  // The guess, not the solution, may be at fault, as with 1/v from v = 0.
  if (undefined()) step_from_undefined(y, context, sizes);

  double last_size = 1;
  TangentCheck tangents(system_.dae.equations);
  for (int iteration = 0; iteration < 400; ++iteration) {
    const bool regular = factor(y, context, sizes);
    if (undefined()) return Initialisation::NotFinite;
    if (!regular) {
      const auto free = lu_.null_vector();
      const auto freest = std::ranges::max_element(free, {}, magnitude<DoubleDouble>);
      culprit_ = static_cast<std::size_t>(freest - free.begin());
      return Initialisation::Singular;
    }
    Forcing forcing = forcing_at(y);
    forcing.impulse = impulse();
    const Response response = respond(forcing);
    if (const auto bad =
            std::ranges::find_if_not(response.change, [](double x) { return std::isfinite(x); });
        bad != response.change.end()) {
      culprit_ = static_cast<std::size_t>(bad - response.change.begin());
      return Initialisation::NotFinite;
    }

    const bool premature =
        iteration < TangentCheck::most_iterations && tangents.fell_short(system_.equations);
    tangents.promise(system_.equations, response.change.data(), 1);
    const double size = relative_size(response, y, sizes);
    const double rounding = aim_ == Aim::During && iteration > 50 ? 1e-2 : 1e-6;
    const double fraction = size < rounding ? 1 : damping(y, context, response.change);

    if (fraction == 0) break;
    for (std::size_t k = 0; k < y.size(); ++k) y[k] += fraction * response.change[k];
    if (taken) taken(response, fraction);
    // The rates are clean only from a pass that had no jump left to make.
    if (iteration > 0 && !premature &&
        (size < 1e-11 || (size < rounding && size > 0.5 * last_size)))
      return Initialisation::Settled;
    last_size = size;
  }
  return Initialisation::Diverged;
}

}  // namespace galvo
