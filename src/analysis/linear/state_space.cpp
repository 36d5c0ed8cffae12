#include <fmt/format.h>

#include "analysis/analyses.hpp"
#include "analysis/linear/linearisation.hpp"
#include "analysis/linear/phasors.hpp"
#include "analysis/steady/memories.hpp"
#include "analysis/steady/point_description.hpp"
#include "base/report.hpp"
#include "base/text.hpp"
#include "lagrangian/assemble.hpp"
#include "lagrangian/origin.hpp"
#include "solver/linear/poles.hpp"
#include "solver/linear/small_signal.hpp"

namespace galvo::analysis {
namespace {

using Complex = std::complex<double>;

Column name_of(const Dae& dae, const Realisation::State& state, const std::vector<Column>& inputs) {
  Column result;
  const auto add = [&](double factor, const std::string& name) {
    if (factor == 0) return;
    if (!result.name.empty()) result.name += factor < 0 ? " - " : " + ";
    const double shown = result.name.empty() ? factor : std::abs(factor);
    result.name += shown == 1 ? name : fmt::format("{:.9g}*{}", shown, name);
  };
  // The term with a factor of 1 gives the unit, so it leads.
  auto terms = state.variables;
  std::ranges::stable_partition(terms, [](const auto& term) { return term.second == 1; });
  result.unit = variable_name(dae, terms.front().first).unit;
  for (const auto& [variable, factor] : terms) add(factor, variable_name(dae, variable).name);
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    std::string derivative = inputs[k].name;
    for (const double factor : state.inputs[k]) {
      add(factor, derivative);
      derivative = fmt::format("der({})", derivative);
    }
  }
  return result;
}

void require_proper(const Network& network, const Realisation& found, const Outputs& outputs,
                    std::size_t column, const std::string& input) {
  Report report(network.sources);
  for (std::size_t k = 0; k < found.d.size(); ++k) {
    const std::size_t order = found.d[k][column].size() - 1;
    if (order == 0) continue;
    const Probe& probe = network.probes[outputs.rows[k]];
    report.error(
        probe.where,
        fmt::format(
            "the system is improper: probe {} follows {} of {}, by a factor of {:.6g} in "
            "SI, so its gain rises without bound and no A, B, C and D can give it",
            quote(probe.column.name), order == 1 ? "the rate" : fmt::format("derivative {}", order),
            outputs.denominator ? "its denominator" : quote(input), found.d[k][column].back()),
        "the source drives a store directly, as a voltage does a capacitor or a motion a mass; put "
        "a resistance or a spring between them, probe the integral, or use 'galvo transfer'");
  }
  report.throw_if_failed();
}

/// How far the matrices, as they were rounded, are from the DAE near each pole.
double deviation(const Realisation& found, const Outputs& outputs, std::size_t column,
                 SmallSignal& model) {
  const auto n = static_cast<std::uint32_t>(found.a.size());
  std::vector<Stamp> fixed;
  std::vector<Stamp> diagonal;
  for (std::uint32_t row = 0; row < n; ++row) {
    diagonal.push_back({{row + 1}, {row + 1}, 1});
    for (std::uint32_t k = 0; k < n; ++k) {
      if (found.a[row][k] != 0) fixed.push_back({{row + 1}, {k + 1}, -found.a[row][k]});
    }
  }
  const Pattern pattern(n + 1, {fixed, diagonal});
  Klu<Complex> lu(pattern);
  std::vector<double> peaks(found.c.size());
  std::vector<double> misses(found.c.size());
  double last = 0;
  for (const Complex pole : found.poles.values) {
    if (std::abs(pole) < 2 * last) continue;
    last = std::abs(pole);
    const Complex s = last * Complex(0.31, 0.77);
    auto values = pattern.blank<Complex>();
    pattern.add(fixed, Complex(1), values);
    pattern.add(diagonal, s, values);
    const auto exact = model.at(s, false, column);
    if (!exact || !lu.factor(values)) continue;
    std::vector<Complex> x(n + 1);
    for (std::uint32_t k = 0; k < n; ++k) x[k + 1] = found.b[k][column];
    lu.solve(x.data());
    for (std::size_t output = 0; output < peaks.size(); ++output) {
      Complex gain = found.d[output][column][0];
      for (std::uint32_t k = 0; k < n; ++k) gain += found.c[output][k] * x[k + 1];
      peaks[output] = std::max(peaks[output], std::abs(gain));
      const Complex wanted = exact->values[outputs.rows[output] + 1] /
                             (outputs.denominator ? exact->values[*outputs.denominator + 1] : 1.0);
      misses[output] = std::max(misses[output], std::abs(gain - wanted));
    }
  }
  double worst = 0;
  for (std::size_t k = 0; k < peaks.size(); ++k)
    worst = std::max(worst, peaks[k] > 0 ? misses[k] / peaks[k] : 0);
  return worst;
}

/// Adds the states of a realisation, which no earlier one shares, and the rows of its outputs.
void add_block(const Dae& dae, const Realisation& found, const Outputs& outputs,
               StateSpace& result) {
  const auto& probes = network_of(dae).probes;
  const std::size_t first = result.states.size();
  const auto shifted = [&](std::vector<double> row) {
    row.insert(row.begin(), first, 0);
    return row;
  };
  for (std::size_t k = 0; k < found.states.size(); ++k) {
    Column& state = result.states.emplace_back(name_of(dae, found.states[k], result.inputs));
    if (outputs.denominator) state.name += " for " + probes[outputs.rows.front()].column.name;
    result.a.push_back(shifted(found.a[k]));
    result.b.push_back(found.b[k]);
  }
  for (std::size_t k = 0; k < outputs.rows.size(); ++k) {
    const std::size_t probe = outputs.rows[k];
    result.c[probe] = shifted(found.c[k]);
    for (const auto& factors : found.d[k]) result.d[probe].push_back(factors.front());
    for (auto* row : {&result.c[probe], &result.d[probe]}) {
      for (double& factor : *row) factor /= probes[probe].scale;
    }
  }
  for (auto* matrix : {&result.a, &result.c}) {
    for (auto& row : *matrix) row.resize(result.states.size());
  }
}

/// The sources of a list such as "A,B". A name that holds a comma itself is taken whole.
std::vector<PartId> find_inputs(const Network& network, const std::string& list) {
  if (list.find(',') == std::string::npos || network.part_names.find(list))
    return {find_source(network, list)};
  std::vector<PartId> sources;
  for (const auto name : split_list(list)) {
    const PartId source = find_source(network, name);
    if (std::ranges::count(sources, source) > 0)
      throw InputError("input " + quote(name) + " is listed twice", "name each source once");
    sources.push_back(source);
  }
  if (sources.empty()) sources.push_back(find_source(network, ""));
  return sources;
}

void require_no_ratio(const Network& network, const Phasors& phasors) {
  for (std::size_t k = 0; k < phasors.size(); ++k) {
    if (!phasors.denominator(k)) continue;
    throw InputError(
        {network.sources.diagnostic(Severity::Error, network.probes[k].where,
                                    "probe " + quote(network.probes[k].column.name) +
                                        " is a ratio, which has a meaning only for one input",
                                    "probe its numerator and its denominator")});
  }
}

}  // namespace

StateSpace state_space(const Network& network, const StateSpaceOptions& options) {
  const std::vector<PartId> sources = find_inputs(network, options.input);
  const Phasors phasors(network);
  if (sources.size() > 1) require_no_ratio(network, phasors);
  const Dae dae =
      assemble(phasors.network(), {.stores = true,
                                   .input = sources.front(),
                                   .more_inputs = {sources.begin() + 1, sources.end()}});
  require_lumped(dae, "finite state space");
  require_modest(dae);
  System system(dae);
  StateSpace result;
  const Equilibrium point = linearisation_point(system, options.progress, result.diagnostics);
  result.point = describe_point(dae, point);
  SmallSignal model(system, point.y.data(), point.context(), phasors.network().probes.size());
  phasors.check(model);
  for (const PartId source : sources)
    result.inputs.push_back(
        {std::string(network.part_names[source]), std::string(input_unit(network, source))});
  for (const Probe& probe : network.probes) result.outputs.push_back(probe.column);
  result.c.resize(phasors.size());
  result.d.resize(phasors.size());
  double error = 0;
  for (const Outputs& group : phasors.groups(model.outputs())) {
    const auto found = realise(system, group, sources.size());
    if (!found) throw singular_here(network);
    for (std::size_t k = 0; k < sources.size(); ++k) {
      require_proper(network, *found, group, k, result.inputs[k].name);
      error = std::max(error, deviation(*found, group, k, model));
    }
    add_block(dae, *found, group, result);
  }
  if (error > 1e-5) {
    result.sure = false;
    result.diagnostics.push_back(network.sources.diagnostic(
        Severity::Warning, {},
        fmt::format("galvo is not sure of these matrices: in 16 digits, their response is off by "
                    "{:.1g} of its peak",
                    error),
        "the model's time constants span too many decades; leave out the smallest parasitic "
        "parts"));
  }
  return result;
}

}  // namespace galvo::analysis
