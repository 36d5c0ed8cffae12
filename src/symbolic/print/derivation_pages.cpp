#include <fmt/format.h>

#include <algorithm>

#include "symbolic/calculus.hpp"
#include "symbolic/print/pages.hpp"
#include "symbolic/simplify.hpp"

namespace galvo::render {
namespace {

using namespace symbolic;
using Lines = Document::Lines;
using Words = Document::Words;

std::string choice_of(const Derivation& found) {
  const bool circuit = std::ranges::any_of(found.model.algebra->symbols, [](const Symbol& each) {
    return each.nature == Nature::Coordinate && (each.unit == "C" || each.unit == "Wb");
  });
  if (!circuit) return "";
  switch (found.formulation) {
    case Formulation::Mixed:
      return "The circuit is written in its node fluxes, and in the charges of the branches that "
             "need one; each "
             "node's flux enforces Kirchhoff's current law on those charges. ";
    case Formulation::Charge: return "The circuit is written in the charge of every branch. ";
    case Formulation::Flux: return "The circuit is written in the flux linkage of every branch. ";
    case Formulation::Minimal:
      return "The circuit is written in loop charges, each named after the branch that closes its "
             "loop. ";
    case Formulation::MinimalFlux: break;
  }
  return "The circuit is written in the flux linkages of a spanning tree. ";
}

/// The same in the words of a bond graph.
std::string choice_in_graph(const Derivation& found) {
  const bool minimal =
      found.formulation == Formulation::Minimal || found.formulation == Formulation::MinimalFlux;
  return minimal ? "The coordinates are those integrals of flows and efforts that the junctions "
                   "leave free. "
                 : "The coordinates are integrals of flows and efforts, which the junctions "
                   "constrain. ";
}

void append_list(Words& words, const std::vector<Sym>& symbols) {
  for (std::size_t k = 0; k < symbols.size(); ++k) {
    if (k > 0) words.emplace_back(k + 1 < symbols.size() ? ", " : " and ");
    words.emplace_back(symbols[k]);
  }
}

class Pages {
 public:
  Pages(const Derivation& found, Document& pages)
      : found_(found),
        model_(found.model),
        algebra_(*model_.algebra),
        pages_(pages),
        lagrangian_(label(algebra_, "@L")),
        dissipation_(label(algebra_, "D", "loss", true)) {}

  void add_coordinates(bool of_graph) {
    pages_.heading("Coordinates");
    const std::size_t count = found_.degrees_of_freedom;
    pages_.say({fmt::format("{}The model has {} degree{} of freedom.",
                            of_graph ? choice_in_graph(found_) : choice_of(found_), count,
                            count == 1 ? "" : "s")});
    if (found_.linearised) add_steady_state(model_, pages_);
    const auto& shown = found_.half ? found_.half->variables : model_.coordinates;
    if (!shown.empty()) pages_.blocks.emplace_back(Document::Legend{shown});
    add_eliminated(shown.empty());
    auto given = model_.initial();
    given.insert(given.end(), model_.launches.begin(), model_.launches.end());
    if (found_.half || given.empty()) return;
    pages_.say({fmt::format(
        "The {} gives these values at t = 0, before any jump that the equations demand, and "
        "zero for the others:",
        of_graph ? "graph" : "netlist")});
    Lines lines;
    for (const auto& [z, value] : given) lines.push_back({{z, value}});
    pages_.show(lines);
  }

  void add_eliminated(bool all) {
    if (model_.eliminated.empty()) return;
    pages_.say(
        {all ? "The sources and constraints fix everything:" : "The constraints give the others:"});
    Lines lines;
    for (const auto& [z, value] : model_.eliminated) {
      // In currents or voltages, the relation is that of the rates.
      const bool rates = restated(z) != z;
      lines.push_back({{restated(rates ? rate(z) : z), restated(rates ? rate(value) : value)}});
    }
    pages_.show(lines);
  }

  void add_energies() {
    pages_.heading("Energies");
    const Totals totals = found_.totals.written_out();
    pages_.show({{{label(algebra_, "@T"), totals.kinetic}, {"kinetic co-energy"}},
                 {{label(algebra_, "V", "pot", true), totals.potential}, {"potential energy"}},
                 {{dissipation_, totals.dissipation}, {"Rayleigh's dissipation"}}});
    Lines forces;
    for (const Sym z : model_.coordinates) {
      if (const Sym force = neat(model_.force(z)); !force.is(0))
        forces.push_back({{label(algebra_, "Q", "gen", true), force}, {z}});
    }
    pages_.say(
        {forces.empty() ? "There are no generalised forces." : "The generalised forces are:"});
    pages_.show(forces);
  }

  void add_constraints() {
    if (model_.multipliers.empty()) return;
    pages_.heading("Constraints");
    pages_.blocks.emplace_back(Document::Legend{model_.multipliers});
    pages_.show(equations(found_.equations, bit(Nature::Multiplier)));
  }

  void add_lagrangian() {
    pages_.heading("Lagrangian");
    pages_.show({{{lagrangian_, found_.totals.written_out().in_order()}}});
  }

  void add_half_order(const HalfOrder& half) {
    pages_.heading("Lagrangian");
    pages_.say(
        {"The losses are inside it, after Allison, Pearce and Abbott (2014). A superscript in "
         "brackets is the order of a "
         "derivative in time, and a negative order is an integral."});
    pages_.show({{{lagrangian_, series(half.terms)}}});
    pages_.heading("Equations of motion");
    const Sym k = label(algebra_, "nu", "ord", true);
    const Sym minus = -algebra_.one;
    pages_.say({"For each variable, take the partial derivative of ", lagrangian_,
                " by its derivative of order ", k, ", differentiate that ", k,
                " times, and multiply by ", call(Function::Power, minus, k), ", which is ",
                half.imaginary, " for half an order. The sum over ", k,
                " is zero, which gives these, or their integrals:"});
    pages_.show(equations(found_.equations, unknowns));
  }

  void add_equations() {
    if (model_.coordinates.empty()) return;
    pages_.heading("Equations of motion");
    const Sym z = label(algebra_, "z", "gen", true);
    const Sym speed = z.at_order(rate_order);
    const Sym left = series({call(Function::Total, call(Function::Partial, lagrangian_, speed)),
                             -call(Function::Partial, lagrangian_, z),
                             call(Function::Partial, dissipation_, speed)});
    pages_.say({"For each coordinate ", z, ", Lagrange's equation ", left, " = ",
                label(algebra_, "Q", "gen", true), " gives:"});
    pages_.show(equations(found_.equations, bit(Nature::Coordinate)));
  }

  void add_signals() {
    if (model_.named.empty()) return;
    pages_.heading("Signals");
    const auto formulas = std::span(model_.outputs).last(model_.named.size());
    const auto line = [&](std::size_t k) {
      return Document::Line{{model_.named[k].first, restated(formulas[k])}};
    };
    Lines continuous;
    for (std::size_t k = 0; k < formulas.size(); ++k) {
      if (model_.clocks[k].empty()) continuous.push_back(line(k));
    }
    pages_.show(continuous);
    for (std::size_t k = 0; k < formulas.size(); ++k) {
      const auto& clock = model_.clocks[k];
      if (clock.empty()) continue;
      pages_.say({"Taken at t = ", clock[1], " and after each period of ", clock[0],
                  ", held between, and ", clock[2], " before:"});
      pages_.show({line(k)});
    }
  }

  void add_accelerations() {
    const Accelerations& found = found_.accelerations;
    if (found.massless.size() == model_.coordinates.size()) return;
    pages_.heading("Accelerations");
    pages_.show(pairs(found.solved));
    const auto explain = [&](const char* before, const std::vector<Sym>& some, const char* after) {
      if (some.empty()) return;
      Words words = {before};
      append_list(words, some);
      words.emplace_back(after);
      pages_.say(words);
    };
    explain("There is no inertia, and so no acceleration, for ", found.massless, ".");
    explain("Those of ", found.singular,
            " cannot be solved for, as their mass matrix is singular.");
    explain("Those of ", found.too_long,
            " are left unsolved: their formulas would pass the limit on length.");
  }

  void add_reactions() {
    if (found_.reactions.empty()) return;
    pages_.heading("Reactions");
    pages_.say({"The constraints that were eliminated have these multipliers:"});
    std::vector<Sym> symbols;
    symbols.reserve(found_.reactions.size());
    for (const auto& each : found_.reactions) symbols.push_back(each.first);
    pages_.blocks.emplace_back(Document::Legend{symbols});
    pages_.show(pairs(found_.reactions));
  }

  void add_hamilton(const Hamilton& found) {
    pages_.heading("Hamilton's equations");
    pages_.say({"The momenta are:"});
    Lines lines;
    for (std::size_t k = 0; k < found.momenta.size(); ++k) {
      const Sym slope =
          call(Function::Partial, lagrangian_, model_.coordinates[k].at_order(rate_order));
      lines.push_back({{found.momenta[k].first, slope, found.momenta[k].second}});
    }
    pages_.show(lines);
    if (found.obstacle != Hamilton::Obstacle::None) return pages_.say(explain(found));
    pages_.say(
        {"The Legendre transform gives the Hamiltonian and, with the losses and forces, the "
         "rates:"});
    pages_.show({{{label(algebra_, "@H"), closed(found.hamiltonian)}}});
    pages_.show(pairs(found.rates));
  }

  void add_limit() {
    pages_.heading("In the limit");
    Words words = {"As "};
    std::ranges::copy(describe(found_.extremes), std::back_inserter(words));
    words.emplace_back(", for motions that stay finite:");
    pages_.say(words);
    pages_.show(pairs(found_.limit_accelerations));
    pages_.show(equations(found_.limit_equations, unknowns));
  }

 private:
  Sym series(std::vector<Sym> parts) { return algebra_.call(Function::Series, std::move(parts)); }
  [[nodiscard]] Sym restated(Sym e) const { return found_.half ? found_.half->restate(e) : e; }

  [[nodiscard]] Lines pairs(const std::vector<std::pair<Sym, Sym>>& some) const {
    Lines lines;
    for (const auto& [left, right] : some) lines.push_back({{restated(left), restated(right)}});
    return lines;
  }

  Lines equations(const std::vector<Equation>& some, Natures natures) {
    Lines lines;
    for (const Equation& each : some) {
      if (!each.variable.has(natures)) continue;
      const Equation next = found_.half ? balance({}, restated(each.residual())) : each;
      const Sym name = restated(each.variable).factors()[0].base.at_order(0);
      lines.push_back({{series({next.shown, algebra_.zero}), next.right},
                       some.size() > 1 ? Words{name} : Words{}});
    }
    return lines;
  }

  const Derivation& found_;
  const Lagrangian& model_;
  Algebra& algebra_;
  Document& pages_;
  Sym lagrangian_;
  Sym dissipation_;
};

}  // namespace

Words explain(const Hamilton& found) {
  using enum Hamilton::Obstacle;
  if (found.obstacle == TooLong)
    return {"The Hamiltonian is left out: its formula would pass the limit on length."};
  Words words = {
      found.obstacle == NotLinear ? "The Legendre transform has no formula, because the momenta "
                                    "are not linear in the rates of "
      : found.obstacle == Singular
          ? "The Legendre transform does not exist, because the momenta do not fix the rates of "
          : "The Legendre transform does not exist, because the Lagrangian has no kinetic energy "
            "in "};
  append_list(words, found.culprits);
  words.emplace_back(found.obstacle == NoInertia ? ". Another formulation may have one." : ".");
  return words;
}

Words describe(const std::vector<Extreme>& extremes) {
  Words words;
  for (const auto& [parameter, infinite] : extremes) {
    if (!words.empty()) words.emplace_back(" and then ");
    words.insert(words.end(), {parameter, infinite ? " goes to infinity" : " goes to zero"});
  }
  return words;
}

void add_remarks(const Lagrangian& model, const Network& network, Document& pages) {
  for (const auto& [remark, parts] : model.remarks)
    pages.say({fmt::format("For {}, {}.", network.list(parts), remark)});
}

void add_steady_state(const Lagrangian& model, Document& pages) {
  Words words = {model.about_steady
                     ? "It is linearised: each variable is a small deviation from the steady "
                       "state, which has each source held at its dc value or its value for t = 0"
                     : "It is linearised: each variable is a deviation from any one motion"};
  for (const auto& [z, value] : model.steady)
    words.insert(words.end(), {words.size() == 1 ? ", and where " : ", ", z, " = ", value});
  words.emplace_back(".");
  pages.say(words);
}

Document derivation_pages(const Derivation& found, const Network& network, bool steps) {
  Document document;
  Pages pages(found, document);
  pages.add_coordinates(network.graph != nullptr);
  if (found.half) {
    pages.add_half_order(*found.half);
  } else {
    if (steps) add_motions(found, network, document);
    pages.add_energies();
    pages.add_constraints();
    pages.add_lagrangian();
    if (steps) add_virtual_work(found, network, document);
    if (steps) add_derivatives(found, document);
    pages.add_equations();
  }
  pages.add_signals();
  add_remarks(found.model, network, document);
  if (!found.half) {
    pages.add_accelerations();
    pages.add_reactions();
    if (found.balances) add_newton_euler(*found.balances, network, document);
    add_matrices(found, document);
  }
  if (found.canonical) pages.add_hamilton(*found.canonical);
  if (!found.extremes.empty()) pages.add_limit();
  document.explain_symbols();
  return document;
}

}  // namespace galvo::render
