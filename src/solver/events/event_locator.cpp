#include "solver/events/event_locator.hpp"

#include <algorithm>
#include <cmath>

namespace galvo {
namespace {

/// Far more than the degree of a path, so that no cell holds two of its turns.
constexpr int cells = 16;
/// An element that has stayed within this many resolutions of its guard has not been clear of it.
constexpr double clear_of_guard = 1000;
/// Crossings within this share of a step are one event.
constexpr double same_event = 1e-11;
constexpr double past_rounding = 3e-13;
/// The share of a step over which the slope at a crossing is taken.
constexpr double near_crossing = 1e-3;

/// The first time at which `margin` is negative, between one at which it is not and a later one at
/// which it is. This is false position, with the Illinois rule and a bisection every fourth time.
template <class Margin>
double first_negative(double before, double after, const Margin& margin) {
  double high = margin(before);
  double low = margin(after);
  const double close = 1e-15 * (after - before) + 2e-16 * after;
  int kept = 0;
  for (int trial = 1; trial < 200 && after - before > close; ++trial) {
    const double share = high / (high - low);
    const double guess =
        std::lerp(before, after, trial % 4 != 0 && share > 0 && share < 1 ? share : 0.5);
    const double time = std::clamp(guess, before + close / 2, after - close / 2);
    const double value = margin(time);
    const int side = value < 0 ? 1 : -1;
    (value < 0 ? after : before) = time;
    (value < 0 ? low : high) = value;
    if (std::exchange(kept, side) == side) (value < 0 ? high : low) /= 2;
  }
  return after;
}

/// The times in a step at which a path turns, and then the step's end.
struct Turns {
  Turns(const StepPolynomial& path, double from, double to) {
    const StepPolynomial rate = path.derivative();
    double sign = rate(from) > 0 ? 1 : -1;
    const bool may_turn = std::abs(rate.coefficients[0]) <= rate.reach();
    for (int k = 1; k <= cells && may_turn; ++k) {
      const auto edge = [&](double cell) { return std::lerp(from, to, cell / cells); };
      const auto goes_on = [&](double time) { return sign * rate(time); };
      if (goes_on(edge(k)) >= 0) continue;
      times[count++] = first_negative(edge(k - 1), edge(k), goes_on);
      sign = -sign;
    }
    times[count] = to;
  }

  std::array<double, cells + 1> times;
  std::size_t count = 0;
};

/// How far an element is from the nearer of its guards.
double room_of(const DiscreteState::Element& element, std::span<const double> y) {
  double room = HUGE_VAL;
  for (const Guard& guard : element.guards) {
    if (guard.unknown != 0) room = std::min(room, -guard.violation(y[guard.unknown]));
  }
  return room;
}

/// The error that a step may leave in an unknown.
double error_in(std::uint32_t unknown, const ErrorWeights& error_weights) {
  const double allowed = error_weights.allowed()[unknown];
  return allowed < ErrorWeights::unlimited ? allowed : error_weights.resolution(unknown);
}

/// A guard such as (t - 3)^2 - 1e-12 dips past its level by far less than the error that its size
/// allows. If the path comes to such a dip at `near`, this gives an earlier time from which to go
/// on, and the smaller size that the guard has there. That is no less than the guard's own level.
template <class Margin>
std::optional<EventLocator::Event> approach_to_dip(const StepPolynomial& path, const Margin& margin,
                                                   std::uint32_t unknown, double from, double near,
                                                   const ErrorWeights& error_weights) {
  const StepPolynomial rate = path.derivative();
  // For a parabola, this is twice the distance from its extreme.
  const double depth = rate(near) * rate(near) / std::abs(rate.derivative()(near));
  const double size = std::max({30 * depth, 30 * std::abs(margin(near)), std::abs(path(near)),
                                100 * error_weights.allowed()[unknown]});
  if (!error_weights.can_shrink(unknown, size)) return std::nullopt;
  const double time = first_negative(from, near, [&](double at) { return margin(at) - size; });
  return EventLocator::Event{
      .time = std::max(time, std::lerp(from, near, 1e-3)), .shrinks = unknown, .size = size};
}

}  // namespace

EventLocator::EventLocator(const DiscreteState& state, const ErrorWeights& error_weights)
    : state_(state),
      error_weights_(error_weights),
      clearances_(state.elements().size()),
      excursions_(clearances_.size()),
      states_(clearances_.size()) {}

void EventLocator::begin(std::span<const double> y, std::span<const double> slacks) {
  for (const Crossing& each : crossings_) clearances_[each.element] = 0;
  crossings_.clear();
  watches_.clear();
  unknowns_.clear();
  for (std::size_t k = 0; k < clearances_.size(); ++k) {
    const DiscreteState::Element& element = state_.elements()[k];
    if (std::exchange(states_[k], element.state) != element.state)
      clearances_[k] = excursions_[k] = 0;
    clearances_[k] = std::max(clearances_[k], room_of(element, y));
    for (const int side : {0, 1}) {
      Guard guard = element.guards[side];
      if (guard.unknown == 0) continue;
      // A restart may leave an element a little past its guard, which must not be an event at once.
      if (guard.violation(y[guard.unknown]) > 0) guard.level = y[guard.unknown];
      // The rounding of the first short steps may be far above that of the rest.
      const double slack = slacks[guard.unknown] - error_weights_.rounding(guard.unknown);
      watches_.push_back(
          {k, side, guard, element.limit != nullptr ? 1e-2 * std::max(slack, 0.0) : 0});
      unknowns_.push_back(guard.unknown);
    }
  }
  paths_.resize(watches_.size());
}

std::optional<EventLocator::Event> EventLocator::search(Watch& watch, const StepPolynomial& path,
                                                        double from, double to) {
  const std::uint32_t k = watch.guard.unknown;
  const auto margin = [&](double time) { return -watch.guard.violation(path(time)); };
  const double error = error_in(k, error_weights_);
  double& clearance = clearances_[watch.element];
  const DiscreteState::Element& element = state_.elements()[watch.element];
  double slack = std::max(error_weights_.resolution(k), watch.graze);
  // On this piece, an argument may be on a far smaller scale than it has had on others.
  const double rounding = error_weights_.rounding(k);
  if (const double far = excursions_[watch.element];
      element.curve != nullptr && far > 1e2 * rounding)
    slack = std::min(slack, std::max(rounding, 1e-3 * far));
  const bool was_clear = clearance > clear_of_guard * std::max(error, watch.graze);
  // The event is put just past the level, so that rounding cannot leave the state before it.
  const double past =
      std::min(slack / 2, past_rounding * (std::abs(path.coefficients[0]) + path.reach()));
  const Turns turns(path, from, to);
  double inside = from;
  double graze = HUGE_VAL;
  for (std::size_t j = 0; j <= turns.count && watch.crossing == HUGE_VAL; ++j) {
    const double time = turns.times[j];
    const double room = margin(time);
    if (room < -slack)
      watch.crossing = first_negative(inside, time, [&](double at) { return margin(at) + past; });
    if (room >= 0) inside = time;
    if (j == turns.count) break;
    if (room < error) graze = std::min(graze, time);
    clearance = std::max(clearance, room);
  }
  // A step may end on the very event, which must not be left to the next.
  if (watch.crossing == HUGE_VAL && margin(to) < 1e3 * past &&
      margin(to + near_crossing * (to - from)) < -slack)
    watch.crossing = margin(to) < -past ? first_negative(inside, to, margin) : to;
  const double near = watch.crossing < HUGE_VAL ? watch.crossing : graze;
  if (!was_clear || near == HUGE_VAL) return std::nullopt;
  const auto approach = approach_to_dip(path, margin, k, from, near, error_weights_);
  // Nothing jumps where a stop is only touched, or a friction only just slips.
  const bool harmless = element.is(LimitKind::Contact) || element.is(LimitKind::Friction);
  grazed_ = grazed_ || (!approach && watch.crossing == HUGE_VAL && !harmless);
  return approach;
}

std::optional<EventLocator::Event> EventLocator::find_event(Stepper& stepper, double from) {
  if (watches_.empty()) return std::nullopt;
  crossings_.clear();
  const double to = stepper.time();
  stepper.trace(unknowns_, paths_);
  double first = HUGE_VAL;
  std::optional<Event> approach;
  for (std::size_t j = 0; j < watches_.size(); ++j) {
    Watch& watch = watches_[j];
    const StepPolynomial& path = paths_[j];
    const DiscreteState::Element& element = state_.elements()[watch.element];
    if (element.guards[watch.side].violation(path(from)) < 0)
      watch.guard = element.guards[watch.side];
    const double room = room_of(element, stepper.state());
    clearances_[watch.element] = std::max(clearances_[watch.element], room);
    excursions_[watch.element] = std::max(excursions_[watch.element], clearances_[watch.element]);
    watch.crossing = HUGE_VAL;
    if (watch.guard.violation(path.coefficients[0]) + path.reach() <
        -error_in(watch.guard.unknown, error_weights_))
      continue;
    const auto own = search(watch, path, from, to);
    if (own && (!approach || own->time < approach->time)) approach = own;
    first = std::min(first, watch.crossing);
  }
  if (approach && approach->time < first) return approach;
  if (first == HUGE_VAL) return std::nullopt;

  const double near = near_crossing * (to - from);
  Event event{first};
  for (std::size_t j = 0; j < watches_.size(); ++j) {
    const Watch& watch = watches_[j];
    if (watch.crossing > first + same_event * (to - from)) continue;
    const std::uint32_t k = watch.guard.unknown;
    const bool clear = clearances_[watch.element] >= clear_of_guard * error_weights_.resolution(k);
    if (crossings_.empty() || crossings_.back().element != watch.element)
      crossings_.push_back({watch.element, watch.side, !clear});
    if (watch.crossing == first) {
      event.guard = k;
      event.rate = paths_[j].derivative()(first);
    }
    const double change = std::abs(paths_[j](first) - paths_[j](first - near));
    event.blur = std::max(event.blur, near * std::min(1.0, error_in(k, error_weights_) / change));
  }
  return event;
}

}  // namespace galvo
