#include "symbolic/half_order.hpp"

#include <algorithm>

#include "symbolic/calculus.hpp"
#include "symbolic/eliminate.hpp"
#include "symbolic/simplify.hpp"

namespace galvo::symbolic {
namespace {

/// Whether `e` is a quadratic form in rates and sources, with constant coefficients.
bool is_quadratic(Sym e) {
  return std::ranges::all_of(expand(closed(e), changing).terms(), [](Sym term) {
    int degree = 0;
    const Sym varying = split(term, changing).first;
    for (const auto [base, power] : varying.factors()) {
      const bool speed = base.is(Shape::Symbol) && power > 0 &&
                         (base.has(bit(Nature::Given)) || base->order == rate_order);
      degree += speed ? power : 3;
    }
    return degree == 2 || !term.has(unknowns);
  });
}

void require_linear_losses(const Lagrangian& model, const Network& network) {
  for (const Contribution& part : model.parts) {
    const bool controlled = std::ranges::any_of(
        part.forces, [](const auto& each) { return each.second.has(unknowns); });
    if (!controlled && is_quadratic(part.dissipation)) continue;
    throw InputError({network.sources.diagnostic(
        Severity::Error, network.span(part.part),
        network.describe(part.part) +
            (controlled ? " has a force that depends on the motion"
                        : " is not a constant, linear loss") +
            ", so it has no half-derivative Lagrangian",
        controlled ? "leave out --half-derivative: the ordinary form takes any generalised force"
                   : "leave out --half-derivative, or add --linearise")});
  }
}

Sym shifted(Sym e, const std::function<Sym(Sym)>& symbol) {
  return rewrite(e, [&](Sym each) {
    return each.is(Shape::Symbol) && each.has(variables) ? symbol(each) : Sym();
  });
}

/// The current of a charge, or the voltage of a flux, if that is what the view is in.
Sym as_rate(Sym z, InTermsOf view, SymbolTable& symbol_table) {
  Symbol symbol = z.symbol();
  const bool current = view == InTermsOf::Current;
  if (view == InTermsOf::Position || symbol.unit != (current ? "C" : "Wb")) return z;
  const bool of_graph = symbol_table.network().graph != nullptr;
  symbol.name.head = of_graph ? (current ? "f" : "e") : current ? "i" : "v";
  symbol.name.code = of_graph ? "der(" + symbol.name.code + ")"
                              : symbol.name.head + "(" + symbol.name.subscript + ")";
  symbol.unit = current ? "A" : "V";
  for (const auto& [from, to] :
       {std::pair<std::string, const char*>{"the charge through", "the current through"},
        {"the flux linkage of", "the voltage across"},
        {"the flux of", "the voltage of"},
        {"the displacement of", "the flow of"},
        {"the momentum of", "the effort of"},
        {" since the start", ""},
        {", whose rate is its voltage", ""}}) {
    if (const auto at = symbol.meaning.find(from); at != std::string::npos)
      symbol.meaning.replace(at, from.size(), to);
  }
  return symbol_table.add(std::move(symbol)).at_order(-rate_order);
}

}  // namespace

Sym HalfOrder::restate(Sym e) const {
  return shifted(e, [&](Sym each) {
    const auto found = renamed.find(each.at_order(0));
    if (found == renamed.end()) return each;
    const Sym base = found->second.factors()[0].base;
    return found->second->number * base.at_order(base->order + each->order);
  });
}

HalfOrder half_order(const Lagrangian& model, const Totals& totals, InTermsOf view,
                     SymbolTable& symbol_table) {
  require_linear_losses(model, symbol_table.network());
  Algebra& algebra = *model.algebra;
  // In voltages the paper takes the opposite sign throughout, so that a coil's term is positive.
  const int sign = view == InTermsOf::Voltage ? -1 : 1;
  algebra.imaginary = symbol_table.add({.name = {"j"}});
  HalfOrder result{.imaginary = algebra.imaginary};
  Sym sources = algebra.zero;
  Sym constraints = totals.constraint;
  Sym coupling = totals.coupling;
  for (const Sym z : model.all()) {
    const Sym force = model.force(z);
    const Sym held = partial(coupling, z);
    if (!force.is(0) && !held.is(0) && !holds(coupling, z.at_order(rate_order)) &&
        only_enforces(model, z)) {
      const Sym constraint = held + force;
      constraints += z * constraint;
      coupling = substitute(coupling, {{z, algebra.zero}});
      const Name name = z.symbol().name;
      const Sym multiplier = symbol_table.add(
          {.nature = Nature::Multiplier,
           .name = {as_name("lambda_" + name.subscript), "lambda", name.subscript, name.deviation},
           .unit = z.symbol().unit,
           .meaning = "the multiplier of the constraint that '" + name.subscript + "' imposes"});
      result.renamed[z] = (constraint.negative() ? -sign : sign) * multiplier;
    } else {
      sources += force * z;
      result.renamed[z] = as_rate(z, view, symbol_table);
    }
    result.variables.push_back(result.renamed[z].factors()[0].base.at_order(0));
  }
  std::ranges::stable_partition(result.variables,
                                [](Sym z) { return z.has(bit(Nature::Coordinate)); });
  for (const auto& each : model.eliminated)
    result.renamed[each.first] = as_rate(each.first, view, symbol_table);
  const Sym losses = map_terms(
      shifted(closed(totals.dissipation), [](Sym each) { return each.at_order(each->order - 1); }),
      [&](Sym term) { return result.imaginary * term; });
  const Sym inductive = sign > 0 ? totals.kinetic : -totals.potential;
  const Sym capacitive = sign > 0 ? -totals.potential : totals.kinetic;
  for (const Sym term : {inductive, losses, capacitive, sources, constraints, coupling})
    result.terms.push_back(sign * result.restate(closed(term)));
  return result;
}

}  // namespace galvo::symbolic
