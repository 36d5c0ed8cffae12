// The worked solution: the bonds, the causal assignment in order, and each substitution.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "convert/states/isolate.hpp"
#include "convert/states/state_pages.hpp"

namespace galvo::conversion {
namespace {

using namespace symbolic;
using render::Document;

std::string choice_in_words(const BondLaws& laws, const bonds::CausalStep& step) {
  const bonds::Vertex& vertex = laws.graph.vertices[step.vertex];
  const bool gives_effort =
      laws.causality.stroke_at_head[step.bond] == (laws.graph.bonds[step.bond].from == step.vertex);
  const bool derivative = std::ranges::count(laws.causality.derivative, step.vertex) > 0;
  const char* const why = vertex.kind <= bonds::Kind::Sf ? "is a source, and"
                          : vertex.amplifier             ? "is an op-amp, and"
                          : vertex.kind == bonds::Kind::R
                              ? "has a free choice, which means an algebraic loop, and"
                          : !vertex.is_element() ? "is on a loop of junctions, and"
                          : derivative           ? "takes derivative causality, and"
                                                 : "takes integral causality, and";
  std::string text = fmt::format("{} {} gives bond {} its {}.", describe(vertex), why,
                                 step.bond + 1, gives_effort ? "effort" : "flow");
  if (step.forced.empty()) return text;
  text += step.forced.size() == 1 ? " That forces bond" : " That forces bonds";
  for (std::size_t k = 0; k < step.forced.size(); ++k)
    text += fmt::format("{} {}",
                        k == 0                       ? ""
                        : k + 1 < step.forced.size() ? ","
                                                     : " and",
                        step.forced[k] + 1);
  text += '.';
  for (const std::size_t bond : step.forced) {
    const std::size_t store = laws.graph.bonds[bond].to;
    if (std::ranges::count(laws.causality.derivative, store) > 0)
      text +=
          fmt::format(" So {} is in derivative causality.", describe(laws.graph.vertices[store]));
  }
  return text;
}

void add_causality(const StateForm& form, Document& pages) {
  const BondLaws& laws = form.laws;
  pages.heading("Bonds");
  pages.blocks.emplace_back(Document::Legend{[&] {
    std::vector<Sym> efforts;
    efforts.reserve(laws.graph.bonds.size());
    for (std::size_t bond = 0; bond < laws.graph.bonds.size(); ++bond)
      efforts.push_back(laws.variables[bonds::effort_of(bond)]);
    return efforts;
  }()});
  pages.say({"Each bond's flow has the same number."});
  pages.heading("Causality");
  std::size_t count = 0;
  for (const bonds::CausalStep& step :
       bonds::causal_steps(laws.graph, laws.causality.stroke_at_head))
    pages.say({fmt::format("{}. {}", ++count, choice_in_words(laws, step))});
  const auto kept = std::ranges::count_if(laws.stores, [&](const StateVariable& store) {
    return store.law && std::ranges::count(form.states, store.symbol) > 0;
  });
  if (static_cast<std::size_t>(kept) != laws.causality.order) {
    pages.say(
        {"The strokes know nothing of signals, amplifiers or special values. With those, other "
         "stores are independent, as the states below show."});
  }
}

void add_stage(const bonds::BondGraph& graph, const Solution& stage, Document& pages) {
  Document::Lines lines;
  for (const auto& [unknown, relation, value] : stage.steps) {
    if (!relation.zero) {
      pages.show(std::exchange(lines, {}));
      pages.say({"No law gives another variable by itself, so take ", unknown, " as known."});
      continue;
    }
    Document::Line& line = lines.emplace_back();
    if (relation.source != Relation::no_source) line.label = {graph.vertices[relation.source].name};
    const Sym own = unknown ? isolate(relation.zero, unknown) : relation.zero;
    line.sides = {unknown ? unknown : value.algebra().zero};
    if (own && own != value) line.sides.push_back(own);
    line.sides.push_back(value);
  }
  pages.show(std::exchange(lines, {}));
  if (stage.loops.empty()) return;
  pages.say({"The equations with 0 on the left close the loops, and give:"});
  for (const auto& [unknown, value] : stage.loops) lines.push_back({{unknown, value}});
  pages.show(lines);
}

}  // namespace

void add_state_steps(const StateForm& form, Document& pages) {
  add_causality(form, pages);
  pages.heading("Substitution");
  for (const Solution& stage : form.stages) {
    pages.say({&stage == form.stages.data()
                   ? "Each law gives one variable, from the states, the sources and those above it:"
                   : "What is in derivative causality is now differentiated:"});
    add_stage(form.laws.graph, stage, pages);
  }
}

}  // namespace galvo::conversion
