#include "solver/events/discrete_state.hpp"

#include <algorithm>
#include <cmath>

#include "solver/events/breakpoints.hpp"

namespace galvo {

std::int64_t piece_beside(const Curve& curve, double place, int side) {
  // An argument is compared with breakpoints that have been rounded, so they are rounded here too.
  const auto passed = [&](std::int64_t k) {
    const auto breakpoint = static_cast<double>(curve.breakpoint(k));
    return std::isfinite(breakpoint) ? breakpoint < place || (breakpoint == place && side > 0)
                                     : breakpoint < 0;
  };
  std::int64_t piece = curve.piece_at(place);
  for (std::size_t k = 0; k < curve.x.size() && passed(piece); ++k) ++piece;
  for (std::size_t k = 0; k < curve.x.size() && !passed(piece - 1); ++k) --piece;
  return piece;
}

std::int64_t piece_at_rest(const Switch& curve, double place) {
  const auto& x = curve.curve.x;
  if (const std::size_t n = x.size(); n >= 2 && curve.curve.period == 0) {
    const double rounding = 1e-9 * static_cast<double>(x[n - 1] - x[0]);
    const auto is_at = [&](std::size_t k) {
      return std::abs(place - static_cast<double>(x[k])) <= rounding;
    };
    if (is_at(0) && !is_at(1)) return 1;
    if (is_at(n - 1) && !is_at(n - 2)) return std::ssize(x) - 1;
  }
  return piece_beside(curve.curve, place,
                      curve.strict || (curve.strict_below_zero && place < 0) ? -1 : 1);
}

DiscreteState::DiscreteState(const Dae& dae, std::span<const double> y,
                             std::span<const double> earlier)
    : modes_(dae.modes) {
  if (earlier.empty()) earlier = dae.start_modes;
  for (const Sampler& each : dae.samplers) {
    modes_[each.mode + Sampler::Held] = modes_[each.mode + Sampler::Fresh] =
        earlier.empty() ? each.initial : earlier[each.mode + Sampler::Held];
  }
  for (const auto& [source, mode] : dae.settable) {
    if (!earlier.empty()) std::copy_n(&earlier[mode], 2, &modes_[mode]);
  }
  const auto add = [&](const Element& element, std::int64_t state) {
    elements_.push_back(element);
    set(elements_.size() - 1, state);
  };
  for (const Switch& each : dae.switches)
    add({.curve = &each}, piece_at_rest(each, y[each.argument]));
  for (const Complementarity& each : dae.limits) {
    const int rail = each.excess[0] != 0 ? -1 : 1;
    const int usual = each.kind == LimitKind::Saturation ? rail : 0;
    add({.limit = &each}, earlier.empty() ? usual : each.state(earlier.data()));
  }
  for (const Relay& each : dae.relays)
    add({.relay = &each}, !earlier.empty() && earlier[each.mode] != 0 ? 1 : 0);
}

void DiscreteState::set(std::size_t element, std::int64_t state, double rebound) {
  Element& own = elements_[element];
  own.state = state;
  auto& [down, up] = own.guards;
  down = up = {};
  if (const Relay* const relay = own.relay) {
    modes_[relay->mode] = static_cast<double>(state);
    (state == 0 ? up : down) = {state == 0 ? relay->set : relay->reset, 1};
  } else if (const Complementarity* const limit = own.limit) {
    modes_[limit->mode + Complementarity::AtLower] = state < 0 ? 1 : 0;
    modes_[limit->mode + Complementarity::AtUpper] = state > 0 ? 1 : 0;
    modes_[limit->mode + Complementarity::Rebound] = rebound;
    if (state == 0) own.guards = {{{limit->excess[0], 1}, {limit->excess[1], 1}}};
    if (state > 0) down = {limit->push, -1};
    if (state < 0) up = {limit->push, 1};
  } else {
    const Curve& curve = own.curve->curve;
    const std::uint32_t mode = own.curve->mode;
    const std::uint32_t argument = own.curve->argument;
    const auto low = static_cast<double>(curve.breakpoint(state - 1));
    const auto high = static_cast<double>(curve.breakpoint(state));
    if (std::isfinite(low)) down = {argument, -1, low};
    if (std::isfinite(high)) up = {argument, 1, high};
    const double anchor = std::isfinite(low) ? low : high;
    modes_[mode] = curve.value(state, anchor);
    modes_[mode + 1] = curve.slope(state);
    modes_[mode + 2] = anchor;
  }
}

std::vector<double> modes_at(const Dae& dae, std::span<const double> y,
                             std::span<const double> earlier) {
  std::vector<double> modes = DiscreteState(dae, y, earlier).modes();
  static_cast<void>(Breakpoints(dae, modes));
  return modes;
}

}  // namespace galvo
