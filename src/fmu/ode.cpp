#include "fmu/ode.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "galvo/quantity.hpp"

namespace galvo::fmu {
namespace {

/// A junction's voltage is limited to a few e-folds in each.
constexpr int most_newton_iterations = 200;
/// Newton's method squares the error, so an update of this share leaves only rounding.
constexpr double last_update = 1e-9;
/// An unknown is measured by no less than this share of its usual size, for rounding.
constexpr double least_share_of_size = 1e-4;
/// An indicator starts this share of its usual size from zero, since an importer sees only changes
/// of sign. It is above the tolerance with which a restart tells one side from the other.
constexpr double hysteresis = 1e-8;

}  // namespace

std::size_t energy_states_of(const Dae& dae) { return dae.has_energy ? 2 : 0; }

std::size_t indicators_of(const Dae& dae) { return 2 * (dae.switches.size() + dae.relays.size()); }

Ode::Ode(Run& run, const OdeForm& form)
    : run_(run),
      form_(form),
      pattern_(form.size(), {form.block(derivative_array(dae_, equations_.jacobian()))}),
      time_(static_cast<double>(at_.snapshot.time)),
      levels_(indicators_of(dae_)),
      rates_(dae_.size()),
      outputs_(run.model().probe_scales.size() + 1) {
  restart();
}

void Ode::set_time(double time) {
  time_ = time;
  solved_ = false;
}

void Ode::set_input(std::size_t input, double value) {
  at_.snapshot.discrete.modes()[run_.model().input_modes[input] + 1] = value;
  solved_ = false;
}

void Ode::set_state(std::size_t state, double value) {
  place_of(state) = value;
  solved_ = false;
}

double& Ode::place_of(std::size_t state) {
  if (state < form_.states.size()) return at_.snapshot.y[form_.states[state]];
  return state == form_.states.size() ? at_.energy.dissipated : at_.energy.supplied;
}

double Ode::rate(std::size_t state) {
  solve();
  if (state < form_.states.size()) return rates_[form_.states[state]];
  return totals_[(state == form_.states.size() ? total::loss_rate : total::supply_rate) + 1];
}

double Ode::output(std::size_t probe) {
  solve();
  return outputs_[probe + 1] / run_.model().probe_scales[probe];
}

double Ode::indicator(std::size_t number) {
  solve();
  const Guard& guard = at_.snapshot.discrete.elements()[number / 2].guards.at(number % 2);
  if (guard.unknown == 0) return 1;
  return (levels_[number] - guard.violation(at_.snapshot.y[guard.unknown])) /
         run_.model().sizes[guard.unknown];
}

double Ode::next_event() const { return static_cast<double>(at_.snapshot.breakpoints.next()); }

EvaluationContext Ode::context() {
  const DoubleDouble origin = at_.snapshot.time;
  return {origin, static_cast<double>(time_ - origin), false, at_.snapshot.discrete.modes().data()};
}

void Ode::pass_event() {
  solve();
  restart();
}

void Ode::restart() {
  energy_.evaluate(at_.snapshot.y.data(), context(), totals_);
  at_.energy.final = totals_[total::stored + 1];
  at_.snapshot.time = time_;
  run_.restore(at_);
  run_.advance_to(time_);
  at_ = run_.state();
  solved_ = false;
  for (std::size_t k = 0; k < levels_.size(); ++k) {
    const Guard& guard = at_.snapshot.discrete.elements()[k / 2].guards.at(k % 2);
    levels_[k] = std::max(0.0, guard.violation(at_.snapshot.y[guard.unknown])) +
                 hysteresis * run_.model().sizes[guard.unknown];
  }
}

void Ode::solve() {
  if (solved_) return;
  find_rest();
  const double* const y = at_.snapshot.y.data();
  if (dae_.has_energy) {
    energy_.evaluate(y, context(), totals_);
    total::publish(at_.snapshot.discrete.modes(), totals_, at_.energy.dissipated,
                   at_.energy.supplied);
  }
  probes_.evaluate(y, context(), outputs_);
  solved_ = true;
}

/// Finds the columns of the block, from their last values.
void Ode::find_rest() {
  std::vector<double>& y = at_.snapshot.y;
  const std::vector<double> guess = y;
  for (int iteration = 0; iteration < most_newton_iterations; ++iteration) {
    bool limited = false;
    if (iteration == 0) {
      equations_.linearise(y.data(), context());
    } else {
      limited = equations_.linearise_limited(y.data(), context()).from_new_point > 0;
    }
    auto values = pattern_.blank<double>();
    pattern_.add(form_.block(derivative_array(dae_, equations_.jacobian())), 1.0, values);
    if (!lu_.factor(values)) break;
    std::vector<double> change = residual();
    lu_.solve(change);
    if (!std::ranges::all_of(change, [](double each) { return std::isfinite(each); })) break;
    // A second pass takes out the rounding that the last rates leave in the first.
    if (update(change) && !limited && iteration > 0) return;
  }
  y = guess;
  std::ranges::fill(rates_, 0);
  throw NoSolution(
      "at t = " + format_quantity(time_, "s") + ", these states give the model no unique rates",
      "if a shorter step does not help, use co-simulation");
}

/// Of the block's rows, where the equations were last linearised.
std::vector<double> Ode::residual() const {
  const std::size_t n = dae_.size();
  std::vector<double> array(2 * n);
  add_product<double>(dae_.equations.rate_stamps, rates_.data(), array.data());
  equations_.add_values(at_.snapshot.y.data(), array.data());
  add_product<double>(dae_.equations.stamps, rates_.data(), &array[n]);
  add_product<double>(equations_.jacobian(), rates_.data(), &array[n]);
  add_loads<double>(equations_.time_derivatives(), &array[n]);
  std::vector<double> block(static_cast<std::size_t>(pattern_.size()));
  for (std::size_t k = 0; k < array.size(); ++k) block[form_.rows[k]] = array[k];
  block[0] = 0;
  return block;
}

/// True if it is the last that is needed.
bool Ode::update(const std::vector<double>& change) {
  std::vector<double>& y = at_.snapshot.y;
  bool last = true;
  for (std::size_t k = 1; k < y.size(); ++k) {
    y[k] -= change[form_.columns[k]];
    rates_[k] -= change[form_.columns[y.size() + k]];
    const double size = std::max(std::abs(y[k]), least_share_of_size * run_.model().sizes[k]);
    last = last && std::abs(change[form_.columns[k]]) <= last_update * size;
  }
  return last;
}

void serialise(Archive& archive, Ode& ode) {
  archive(ode.at_, ode.time_, ode.levels_);
  ode.solved_ = false;
}

}  // namespace galvo::fmu
