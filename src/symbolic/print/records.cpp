// The keys that a program reads. docs/equations.md lists them.

#include "symbolic/calculus.hpp"
#include "symbolic/print/pages.hpp"
#include "symbolic/simplify.hpp"

namespace galvo::render {
namespace {

using namespace symbolic;

/// By the variable, and not by its derivative.
Record::Map by_variable(const Record::Map& pairs, Natures natures) {
  Record::Map map;
  for (const auto& [z, value] : pairs) {
    if (z.has(natures)) map.emplace_back(z.at_order(0), value);
  }
  return map;
}

Record::Map residuals(const std::vector<Equation>& equations) {
  Record::Map map;
  for (const Equation& each : equations) map.emplace_back(each.variable, each.residual());
  return map;
}

void add_solved(const Record::Map& solved, Record& record) {
  record.add("accelerations", by_variable(solved, bit(Nature::Coordinate)));
  record.add("reactions", by_variable(solved, bit(Nature::Multiplier)));
}

Record hamilton_record(const Hamilton& found) {
  Record record;
  record.add("momenta", found.momenta);
  if (found.obstacle == Hamilton::Obstacle::None) {
    record.add("hamiltonian", closed(found.hamiltonian));
    record.add("rates", by_variable(found.rates, unknowns));
    return record;
  }
  std::string reason;
  for (const auto& word : explain(found)) {
    const auto* const z = std::get_if<Sym>(&word);
    reason += z != nullptr ? z->symbol().name.code : std::get<std::string>(word);
  }
  record.add("reason", reason);
  return record;
}

void add_matrices(const Derivation& found, Record& record) {
  Record matrices;
  if (const auto& form = found.linear) {
    matrices.add("M", form->mass);
    matrices.add("C", form->damping);
    matrices.add("K", form->stiffness);
    matrices.add("f", form->drive);
    record.add("linear", matrices);
  } else if (const auto& parts = found.mechanism) {
    matrices.add("M", parts->mass);
    matrices.add("c", parts->coriolis);
    matrices.add("g", parts->gravity);
    matrices.add("f", parts->applied);
    record.add("mechanism", matrices);
  }
}

void add_signals(const Lagrangian& model, Record& record) {
  if (model.named.empty()) return;
  const auto formulas = std::span(model.outputs).last(model.named.size());
  Record::Map continuous;
  Record sampled;
  for (std::size_t k = 0; k < formulas.size(); ++k) {
    const Sym symbol = model.named[k].first;
    const auto& clock = model.clocks[k];
    if (clock.empty()) {
      continuous.emplace_back(symbol, formulas[k]);
      continue;
    }
    Record one;
    one.add("value", formulas[k]);
    one.add("period", clock[0]);
    one.add("offset", clock[1]);
    one.add("initial", clock[2]);
    sampled.add(symbol.symbol().name.code, one);
  }
  record.add("signals", continuous);
  if (continuous.size() < formulas.size()) record.add("sampled", sampled);
}

}  // namespace

Record derivation_record(const Derivation& found, const Network& network) {
  const Lagrangian& model = found.model;
  const Totals totals = found.totals.written_out();
  Record record;
  record.add("degrees_of_freedom", found.degrees_of_freedom);
  record.add("coordinates", model.coordinates);
  record.add("multipliers", model.multipliers);
  record.add("eliminated", model.eliminated);
  record.add("initial", model.initial());
  record.add("initial_rates", model.launches);
  record.add("kinetic", totals.kinetic);
  record.add("potential", totals.potential);
  record.add("lagrangian", totals.in_order());
  record.add("dissipation", totals.dissipation);
  Record::Map forces;
  for (const Sym z : model.all()) {
    if (const Sym force = neat(model.force(z)); !force.is(0) || z.has(bit(Nature::Coordinate)))
      forces.emplace_back(z, force);
  }
  record.add("forces", forces);
  record.add("equations", residuals(found.equations));
  add_signals(model, record);
  Record::Map solved = found.accelerations.solved;
  solved.insert(solved.end(), found.reactions.begin(), found.reactions.end());
  add_solved(solved, record);
  if (found.balances) record.add("newton_euler", newton_euler_record(*found.balances, network));
  add_matrices(found, record);
  if (found.linearised) record.add("steady", model.steady);
  if (found.canonical) record.add("hamilton", hamilton_record(*found.canonical));
  if (const auto& half = found.half) {
    Record inner;
    inner.add("variables", half->variables);
    inner.add("lagrangian", model.algebra->call(Function::Series, half->terms));
    record.add("half_derivative", inner);
  }
  if (!found.extremes.empty()) {
    Record inner;
    add_solved(found.limit_accelerations, inner);
    inner.add("equations", residuals(found.limit_equations));
    record.add("limit", inner);
  }
  return record;
}

Record response_record(const Responses& found) {
  Record record;
  const Response& first = found.each.front();
  if (!found.input) {
    record.add("signal", first.signal);
    record.add("left", first.first);
    record.add("right", first.second);
    return record;
  }
  record.add("transfer", first.first / first.second);
  Record all;
  for (const Response& each : found.each) {
    Record parts;
    parts.add("numerator", each.first);
    parts.add("denominator", each.second);
    all.add(each.probe, parts);
  }
  record.add("probes", all);
  return record;
}

}  // namespace galvo::render
