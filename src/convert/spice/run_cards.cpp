#include "convert/spice/run_cards.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "convert/spice/waveform.hpp"
#include "expr/ramp.hpp"
#include "expr/rewrite.hpp"

namespace galvo::conversion {
namespace {

// SPICE takes steps of second order, and its own error control is loose. A step that divided the
// run evenly would leave a sliver at the end, in which rounding swamps the currents.
constexpr double fewest_steps = 10'123.456;
constexpr double most_steps = 1e6;
constexpr double steps_for_one = 10.123;  // of galvo's
constexpr double steps_in_cycle = 400;

/// SPICE's `abstol` and `vntol`, for a deck that is nonlinear.
constexpr double least_current_tolerance = 1e-9;
constexpr double least_voltage_tolerance = 1e-6;
/// A linear deck needs no iteration, but SPICE stalls if rounding moves a signal that should be
/// zero by more than those. So they are raised to this share of the largest, among so many ports.
constexpr double linear_tolerance = 1e-5;
constexpr std::size_t most_ports_gauged = 64;

/// SPICE's error control does not see a sine wave that no store follows.
double longest_step(const Network& network, Laws& laws, std::span<const PortLaw> ports,
                    bool approximate) {
  double step = network.transient.stop.value_or(1) /
                std::max((approximate ? 10 : 1) * fewest_steps,
                         steps_for_one * laws.steps(most_steps / steps_for_one));
  std::vector<Expr> roots;
  roots.reserve(ports.size() + network.probes.size());
  for (const PortLaw& port : ports) roots.push_back(port.law.value);
  for (std::size_t k = 0; k < network.probes.size(); ++k) roots.push_back(laws.probe(k));
  for (const Expr e : nodes_of(roots, [](Expr x) { return x.has(uses(Kind::Time)); })) {
    const auto ramp = e.op() == Op::Sin || e.op() == Op::Cos ? as_ramp(e[0]) : std::nullopt;
    if (ramp && ramp->slope != 0)
      step = std::min(step, 2 * std::numbers::pi / std::abs(ramp->slope) / steps_in_cycle);
  }
  return step;
}

/// The trapezoidal rule would ring for ever on coils that are coupled perfectly, and after a
/// switch. Gear's method damps a bounce, unless `trtol` shortens its steps.
std::string solver_options(const Network& network, Laws& laws, std::span<const PortLaw> ports) {
  std::array tolerances = {least_current_tolerance, least_voltage_tolerance};
  std::vector<Expr> gauges;
  for (const PortLaw& port :
       ports.first(is_linear(ports) ? std::min(ports.size(), most_ports_gauged) : 0))
    gauges.insert(gauges.end(), {laws.through(port.branch), laws.across(port.branch)});
  const std::vector<double> peaks = laws.rough_peaks(gauges);
  for (std::size_t k = 0; k < peaks.size(); ++k)
    tolerances.at(k % 2) = std::max(tolerances.at(k % 2), linear_tolerance * peaks[k]);
  const bool bounces = std::ranges::any_of(ports, [&](const PortLaw& port) {
    return network.type(port.branch.part).tag == "rigid-stop";
  });
  return fmt::format(
      ".options method=gear reltol=1e-4 abstol={:.2g} vntol={:.2g} chgtol=1e-10 pivrel=0.1{}\n",
      tolerances[0], tolerances[1], bounces ? " trtol=1" : "");
}

}  // namespace

std::string ac_cards(const Network& network, std::span<const std::string> printed) {
  const auto& f = network.ac.frequencies;
  const auto [low, high] = std::ranges::minmax(f);
  const auto count = static_cast<double>(f.size());
  const bool even = low == 0 || f.size() < 3 || std::abs(f[2] - 2 * f[1] + f[0]) < 1e-9 * f[2];
  std::string text =
      fmt::format(".ac {} {} {} {}\n", even ? "lin" : "dec",
                  even ? count : std::ceil((count - 1) / std::log10(high / low) - 1e-9),
                  spice_number(low), spice_number(high));
  // In a batch, ngspice keeps only what the last .print names, and fails on a run with none.
  text += ".save all\n.print ac";
  for (const std::string& node : printed) text += fmt::format(" vm({0}) vp({0})", node);
  return text + '\n';
}

std::string transient_cards(const Network& network, Laws& laws, std::span<const PortLaw> ports,
                            bool approximate, std::span<const std::string> printed,
                            bool from_bias) {
  const TransientSettings& run = network.transient;
  const double stop = run.stop.value_or(1);
  std::string text = run.stop ? "" : "* The model has no stop time, so this is one second\n";
  text += solver_options(network, laws, ports);
  text += fmt::format(".tran {:.6g} {} {} {:.5g}{}\n.print tran",
                      (stop - run.from) / static_cast<double>(run.points - 1), spice_number(stop),
                      spice_number(run.from), longest_step(network, laws, ports, approximate),
                      from_bias ? "" : " uic");
  for (const std::string& node : printed) text += fmt::format(" v({})", node);
  return text + '\n';
}

}  // namespace galvo::conversion
