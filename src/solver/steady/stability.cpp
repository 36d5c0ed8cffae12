#include "solver/steady/stability.hpp"

#include "solver/linear/arnoldi.hpp"
#include "solver/linear/delay_roots.hpp"
#include "solver/linear/poles.hpp"

namespace galvo {
namespace {

using Complex = std::complex<double>;

/// 1 - sin(x) / x at 21 degrees, so that a pendulum within 20 degrees of upright is close.
constexpr double closeness = 0.0225;
/// A shift this near a pole, as a share of it, picks out that mode.
constexpr double beside_pole = 1e-6;
constexpr std::size_t most_modes_compared = 20;
/// In rad/s, the range that a large model is searched in: from weeks to picoseconds.
constexpr double slowest_rate = 1e-6;
constexpr double fastest_rate = 1e13;
/// A smaller model whose poles are not found is singular, and has none to search for.
constexpr std::size_t least_searched = 200;
/// The start of a larger run is not worth a search, since the run shows what grows.
constexpr std::size_t most_searched_for_run = 2'000;

/// Rounding in the point can move a pole this far off the axis: as a share of it, and in rad/s.
bool grows(Complex pole) { return pole.real() > std::max(1e-6 * std::abs(pole), 1e-10); }

/// It spans every rate that the ratios of df/dy to E could give a chain of that length.
PoleSearch search_large_model(System& system, const Equilibrium& point) {
  const auto extremes = [](std::initializer_list<const std::vector<Stamp>*> lists) {
    std::pair range{HUGE_VAL, 0.0};
    for (const auto* stamps : lists) {
      for (const Stamp& stamp : *stamps) {
        if (const double size = std::abs(stamp.value); size > 0)
          range = {std::min(range.first, size), std::max(range.second, size)};
      }
    }
    return range;
  };
  const auto [least, most] = extremes({&system.dae.equations.stamps, &system.equations.jacobian()});
  const auto [lightest, heaviest] = extremes({&system.dae.equations.rate_stamps});
  const double from = std::max(slowest_rate, least / heaviest / std::pow(system.size(), 2));
  const double to = std::min(fastest_rate, 10 * most / lightest);
  SmallSignal model(system, point.y.data(), point.context(), 0);
  return search_right_half_plane(model, from, to, grows);
}

}  // namespace

std::vector<Complex> judge_stability(System& system, Equilibrium& point) {
  point.unstable = point.unproven = false;
  system.equations.linearise(point.y.data(), point.context());
  if (system.dae.passive) return {};
  std::vector<Complex> poles;
  if (const auto all = find_poles_quickly(system)) {
    poles = all->moving.values;
  } else if (system.size() > least_searched &&
             (!system.dae.for_run || system.size() <= most_searched_for_run)) {
    PoleSearch search = search_large_model(system, point);
    poles = std::move(search.poles);
    point.unproven = !search.complete;
  }
  if (!system.dae.transfers.empty()) {
    SmallSignal model(system, point.y.data(), point.context(), 0);
    poles = find_delay_roots(model, system.dae, poles);
  }
  std::erase_if(poles, [](Complex pole) { return !grows(pole); });
  point.unstable = !poles.empty();
  point.unproven = point.unproven && !point.unstable;
  return poles;
}

bool lies_close(System& system, const Equilibrium& start, const Equilibrium& point,
                std::span<const Complex> poles) {
  const std::size_t n = system.size();
  std::vector<double> y = point.y;
  std::vector<double> offset(n);
  for (std::size_t k = 1; k < n; ++k) {
    if (point.drift[k] != 0) y[k] = start.y[k];
    offset[k] = start.y[k] - y[k];
  }
  std::vector<double> error(n);
  std::vector<double> balance(n);
  std::vector<double> linear(n);
  system.equations.evaluate(start.y.data(), start.context(), error);
  system.equations.evaluate(y.data(), point.context(), balance);
  SmallSignal model(system, y.data(), point.context(), 0);
  add_product<double>(system.dae.equations.stamps, offset.data(), linear.data());
  add_product<double>(system.equations.jacobian(), offset.data(), linear.data());
  for (std::size_t k = 1; k < n; ++k) error[k] -= balance[k] + linear[k];

  const auto along_modes = [&](const std::vector<double>& residual) {
    std::vector<Complex> sum(n);
    for (const Complex pole : poles.first(std::min(poles.size(), most_modes_compared))) {
      const Complex distance = beside_pole * pole;
      if (!model.factor(pole + distance)) continue;
      std::vector<Complex> x(residual.begin(), residual.end());
      model.substitute(x);
      x = model.inverse_step(x);
      for (std::size_t k = 1; k < n; ++k) sum[k] += distance * distance * x[k];
    }
    return std::abs(std::ranges::max(sum, {}, [](Complex each) { return std::abs(each); }));
  };
  return along_modes(error) <= closeness * along_modes(linear);
}

}  // namespace galvo
