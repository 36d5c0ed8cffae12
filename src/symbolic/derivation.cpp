#include "symbolic/derivation.hpp"

#include <algorithm>

#include "analysis/analyses.hpp"
#include "analysis/linear/response.hpp"
#include "base/text.hpp"
#include "expr/syntax.hpp"
#include "symbolic/calculus.hpp"
#include "symbolic/eliminate.hpp"
#include "symbolic/formulate.hpp"
#include "symbolic/linearise.hpp"
#include "symbolic/quotient.hpp"
#include "symbolic/response.hpp"
#include "symbolic/simplify.hpp"

namespace galvo::symbolic {
namespace {

Formulation formulation_for(const EquationOptions& options) {
  const bool voltage = options.half_derivative == InTermsOf::Voltage;
  const Formulation chosen =
      options.formulation.value_or(voltage ? Formulation::MinimalFlux : Formulation::Minimal);
  const bool charges = chosen == Formulation::Charge || chosen == Formulation::Minimal;
  if ((voltage && charges) || (options.half_derivative == InTermsOf::Current && !charges)) {
    throw InputError(voltage ? "a formulation in charges has no voltages to write the Lagrangian in"
                             : "a formulation in fluxes has no currents to write the Lagrangian in",
                     "leave out --formulation, or pair current with charge or minimal, and voltage "
                     "with the others");
  }
  return chosen;
}

/// The netlist language has no integral over a law, so a term that needs one becomes forces.
void replace_areas(Lagrangian& model) {
  for (Contribution& part : model.parts) {
    for (const auto term :
         {&Contribution::kinetic, &Contribution::potential, &Contribution::dissipation}) {
      if (!contains(closed(part.*term), [](Sym each) { return each.is(Function::Area); })) continue;
      Contribution alone(model.algebra->zero);
      std::swap(alone.*term, part.*term);
      for (const Sym z : alone.reach()) part.add_force(z, -alone.equation(z));
    }
  }
}

/// Eliminates, and gives the value of each of a mechanism's multipliers that goes.
std::vector<std::pair<Sym, Sym>> eliminate_with_reactions(Lagrangian& model) {
  std::vector<Sym> multipliers = model.multipliers;
  std::erase_if(multipliers, [&](Sym z) {
    const auto signal = model.signals.find(z);
    return signal == model.signals.end() || signal->second.type != Signal::Type::Through ||
           signal->second.b != absent;
  });
  model.outputs.insert(model.outputs.begin(), multipliers.begin(), multipliers.end());
  eliminate(model);
  std::vector<std::pair<Sym, Sym>> reactions;
  for (std::size_t k = 0; k < multipliers.size(); ++k) {
    if (model.outputs[k] != multipliers[k])
      reactions.emplace_back(multipliers[k], model.outputs[k]);
  }
  model.outputs.erase(model.outputs.begin(), model.outputs.begin() + std::ssize(multipliers));
  return reactions;
}

/// Puts the accelerations that are known into the reactions.
void solve_reactions(Derivation& found) {
  constexpr std::size_t effort = 300'000;
  const Values solved(found.accelerations.solved.begin(), found.accelerations.solved.end());
  for (auto& reaction : found.reactions) {
    const Sym value = reaction.second;
    reaction.second = value.algebra()
                          .attempt(effort, [&] { return simplest(substitute(value, solved)); })
                          .value_or(value);
  }
}

std::vector<Extreme> extremes_of(const Style& style, const SymbolTable& symbol_table) {
  for (const std::string& name : style.keep) static_cast<void>(symbol_table.kept(name));
  std::vector<Extreme> extremes;
  for (const auto& [name, infinite] : style.limits) {
    const Sym parameter = symbol_table.kept(name);
    if (parameter.has(changing))
      throw InputError(quote(name) + " is a function of time, so it has no limit",
                       "name a parameter, or a part with a constant value");
    extremes.push_back({parameter, infinite});
  }
  return extremes;
}

/// What `e` = 0 says in the limit.
Sym prevailing(Sym e, const std::vector<Extreme>& extremes) {
  for (const auto& [parameter, infinite] : extremes) {
    if (!holds(e, parameter)) continue;
    const Tendency found = limit(e, parameter, infinite);
    e = found.value && !found.value.is(0) ? collect(expand(found.value, changing), changing)
                                          : found.leading;
  }
  return e;
}

/// Empty if it grows without bound.
Sym limit_of(Sym e, const std::vector<Extreme>& extremes) {
  for (const auto& [parameter, infinite] : extremes) {
    if (e && holds(e, parameter)) e = limit(e, parameter, infinite).value;
  }
  return e;
}

/// An equation that says in the limit only what an earlier one does, less that one: so a spring
/// that becomes rigid leaves a constraint, and the motion of its two ends together.
Sym beyond_earlier(Sym e, const std::vector<Sym>& earlier, const std::vector<Extreme>& extremes) {
  for (const Sym other : earlier) {
    if (!holds(e, extremes[0].parameter) || !holds(other, extremes[0].parameter)) continue;
    const Sym ratio = limit_of(e / other, extremes);
    if (ratio && !ratio.is(0) && !ratio.has(changing)) e = expand(e - ratio * other);
  }
  return e;
}

void take_limits(Derivation& found) {
  std::vector<Sym> earlier;
  for (const Equation& each : found.equations) {
    const Sym wanted =
        each.variable.at_order(each.variable.has(bit(Nature::Coordinate)) ? acceleration_order : 0);
    const auto& solved = found.accelerations.solved;
    const auto known = std::ranges::find(solved, wanted, &std::pair<Sym, Sym>::first);
    if (const Sym value = known == solved.end() ? Sym() : limit_of(known->second, found.extremes)) {
      found.limit_accelerations.emplace_back(wanted, value);
    } else {
      earlier.push_back(beyond_earlier(each.residual(), earlier, found.extremes));
      found.limit_equations.push_back(
          balance(each.variable, collect(prevailing(earlier.back(), found.extremes), changing)));
    }
  }
}

/// A polynomial in s, by falling powers.
Sym by_powers(Sym polynomial) {
  return compact(polynomial, [](Sym sum) { return collect(sum, bit(Nature::Frequency)); });
}

/// A probe called `out` is written so, and one called `v(a)` as that node's voltage is.
Sym probe_symbol(SymbolTable& symbol_table, const std::string& name, bool deviation) {
  Name written{is_name(name) ? name : "y", "", "", deviation};
  const auto open = name.find('(');
  if (open != std::string::npos && name.find_first_of("()", open + 1) == name.size() - 1 &&
      is_signal_function(name.substr(0, open))) {
    written = {as_name(name.substr(0, name.size() - 1)), name.substr(0, open),
               name.substr(open + 1, name.size() - open - 2), deviation};
  } else if (!is_name(name)) {
    written.head = "y";
  }
  return symbol_table.add({.nature = Nature::Coordinate, .name = written});
}

Responses prepare(SymbolTable& symbol_table, const Style& style,
                  const std::vector<std::size_t>& probes, PartId input, bool linearised,
                  std::vector<Diagnostic>& diagnostics) {
  // Any formulation gives the same result, and the one with fewer coordinates gives it sooner.
  const Structure structure = analysis::check(symbol_table.network());
  const bool meshed = structure.degrees_of_freedom > symbol_table.network().node_names.size();
  Responses result{
      .s = symbol_table.algebra().add_symbol(
          {.nature = Nature::Frequency, .name = {input == absent ? "" : "s"}}),
      .model = formulate(symbol_table, meshed ? Formulation::MinimalFlux : Formulation::Minimal,
                         probes, input)};
  result.linearised = linearised || !is_linear(result.model, result.model.source(input));
  if (result.linearised) result.model = linearise(result.model, symbol_table, true, diagnostics);
  eliminate(result.model);
  result.extremes = extremes_of(style, symbol_table);
  for (const std::size_t probe : probes)
    result.each.push_back({symbol_table.network().probes[probe].column.name});
  return result;
}

}  // namespace

Spelling spelling_for(const Style& style) {
  Spelling spelling{.numbers = style.numbers || !style.keep.empty(),
                    .expand = style.expand,
                    .as_netlist = style.format == Format::Json,
                    .keep = style.keep};
  for (const Limit& each : style.limits) spelling.keep.push_back(each.name);
  return spelling;
}

Lagrangian Derivation::build(SymbolTable& symbol_table, const EquationOptions& options,
                             std::vector<Diagnostic>& diagnostics) {
  std::vector<std::uint32_t> formulas;
  if (options.newton_euler) formulas = free_body_formulas(symbol_table.network());
  Lagrangian built = formulate(symbol_table, formulation, {}, absent, !options.linearise, formulas);
  // These keep their multipliers, which are forces on the bodies.
  free_bodies.assign(built.outputs.begin(), built.outputs.begin() + std::ssize(formulas));
  built.outputs.erase(built.outputs.begin(), built.outputs.begin() + std::ssize(formulas));
  if (options.linearise) built = linearise(built, symbol_table, false, diagnostics);
  if (formulation == Formulation::Minimal || formulation == Formulation::MinimalFlux) {
    if (options.half_derivative || options.linearise) {
      eliminate(built, options.half_derivative && !options.formulation);
    } else {
      reactions = eliminate_with_reactions(built);
    }
  }
  for (Sym& each : free_bodies) {
    for (const auto& [z, value] : built.eliminated) each = replace(each, z, value);
  }
  if (options.style.format == Format::Json) replace_areas(built);
  return built;
}

Derivation::Derivation(SymbolTable& symbol_table, const EquationOptions& options,
                       std::vector<Diagnostic>& diagnostics)
    : degrees_of_freedom(analysis::check(symbol_table.network()).degrees_of_freedom),
      formulation(formulation_for(options)),
      linearised(options.linearise),
      model(build(symbol_table, options, diagnostics)),
      totals(model),
      equations(equations_of_motion(model, totals)),
      extremes(extremes_of(options.style, symbol_table)) {
  if (options.half_derivative)
    half = half_order(model, totals, *options.half_derivative, symbol_table);
  accelerations = solve_accelerations(equations);
  solve_reactions(*this);
  if (options.newton_euler) {
    balances = newton_euler(symbol_table, model, free_bodies, accelerations, reactions);
  }
  linear = linear_form(model, totals);
  if (!linear) mechanism = mechanism_form(model, totals, equations);
  if (options.hamilton) canonical = hamilton(model, totals, symbol_table);
  if (!extremes.empty()) take_limits(*this);
}

Responses transfer_functions(SymbolTable& symbol_table, const Phasors& phasors,
                             const TransferOptions& options, std::vector<Diagnostic>& diagnostics) {
  const Network& network = symbol_table.network();
  const PartId source = driven_source(network, options.input, options.impedance);
  std::vector<std::size_t> probes(network.probes.size());
  for (std::size_t k = 0; k < probes.size(); ++k) probes[k] = k;
  Responses result = prepare(symbol_table, options.style, probes, source, false, diagnostics);
  result.source = network.part_names[source];
  result.input = result.model.source(source);
  result.impedance = options.impedance.has_value();
  result.each.resize(phasors.size());
  const auto gain = [&](std::size_t k) {
    const Sym output = result.model.outputs[k];
    Quotients found = transfer_function(result.model, output, result.input, result.s);
    if (k < phasors.size() ? output.is(0) : found.numerators[0].is(0)) phasors.accept_silent(k);
    return found;
  };
  for (std::size_t k = 0; k < phasors.size(); ++k) {
    Response& response = result.each[k];
    Quotients found = gain(k);
    if (const auto denominator = phasors.denominator(k)) {
      const Quotients below = gain(*denominator);
      found = over_one_denominator(
          {found.numerators[0] * below.denominator / (found.denominator * below.numerators[0])});
      normalise(found);
      response.ratio = true;
    }
    if (!result.extremes.empty()) {
      const Sym value = limit_of(found.numerators[0] / found.denominator, result.extremes);
      if (!value) {
        throw InputError(
            "in that limit, the response of " + quote(response.probe) + " grows without bound",
            "probe another signal, or leave out --limit");
      }
      found = over_one_denominator({value});
      normalise(found);
    }
    response.first = by_powers(found.numerators[0]);
    response.second = by_powers(found.denominator);
  }
  return result;
}

Responses differential_equation(SymbolTable& symbol_table, const EquationOptions& options,
                                std::vector<Diagnostic>& diagnostics) {
  const auto& probes = symbol_table.network().probes;
  const std::string wanted = options.ode.value_or("");
  Suggestion suggestion(wanted);
  std::size_t probe = 0;
  for (; probe < probes.size() && probes[probe].column.name != wanted; ++probe)
    suggestion.consider(probes[probe].column.name);
  if (probe == probes.size())
    throw InputError("there is no probe " + quote(wanted),
                     suggestion.help("name one of the model's probes"));
  Responses result =
      prepare(symbol_table, options.style, {probe}, absent, options.linearise, diagnostics);
  Response& response = result.each[0];
  // The coordinates are not shown beside the signal, so it may have the name of one.
  symbol_table.forget_variables(result.linearised);
  response.signal = probe_symbol(symbol_table, wanted, result.linearised);
  std::tie(response.first, response.second) =
      single_ode(result.model, result.model.outputs[0], response.signal, result.s);
  if (!result.extremes.empty()) {
    const Equation last = balance(
        {}, collect(prevailing(response.first - response.second, result.extremes), changing));
    std::tie(response.first, response.second) = std::pair{last.left, last.right};
  }
  return result;
}

}  // namespace galvo::symbolic
