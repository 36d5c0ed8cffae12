#include "convert/code/modelica_formulas.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "convert/code/elimination.hpp"
#include "convert/code/tidy.hpp"
#include "convert/code/waveforms.hpp"
#include "expr/derivative.hpp"
#include "expr/rewrite.hpp"

namespace galvo::conversion::code {
namespace {

/// A term that is used twice and has this many operations gets a variable of its own.
constexpr std::size_t long_term = 12;
/// The rate of a term with this many is written out, so that those variables are not
/// differentiated.
constexpr std::size_t long_momentum = 60;
/// Each point of a table is an event, and a line of the file.
constexpr std::size_t most_points = 2'000;

}  // namespace

bool ModelicaFormulas::is_boolean(Expr e) const {
  if (!e.is(Kind::Unknown)) return false;
  const FlatVariable& variable = flat_.variables[e.index()];
  return variable.is_condition || variable.is == FlatVariable::Is::Latch;
}

std::string ModelicaFormulas::declaration(Expr symbol, std::string_view prefix,
                                          const std::string& name,
                                          std::vector<std::string> attributes) const {
  const std::uint32_t k = symbol.index();
  const std::string unit = modelica_unit(symbol.is(Kind::Parameter) ? flat_.parameters[k].unit
                                                                    : flat_.variables[k].unit);
  if (!unit.empty()) attributes.insert(attributes.begin(), "unit = " + string_text(unit));
  const bool is_connector = prefix.empty() && flat_.variables[k].is == FlatVariable::Is::Input;
  return fmt::format("{}{} {}{}", prefix,
                     is_boolean(symbol) ? "Boolean"
                     : is_connector     ? "RealInput"
                                        : "Real",
                     name,
                     attributes.empty() ? "" : fmt::format("({})", fmt::join(attributes, ", ")));
}

std::string ModelicaFormulas::name(Expr symbol, std::size_t k) {
  if (std::string inner = scopes_.inner_name(symbol, k); !inner.empty()) return inner;
  Scope& scope = scopes_[k];
  if (const auto known = scope.locals.find(symbol.id()); known != scope.locals.end())
    return known->second;
  const bool is_parameter = symbol.is(Kind::Parameter);
  std::string wanted =
      is_parameter ? flat_.parameters[symbol.index()].name : flat_.full_name(symbol.index());
  const PartId part = is_parameter ? flat_.parameters[symbol.index()].part : absent;
  if (part != absent) wanted = fmt::format("{}_{}", flat_.network.part_names[part], wanted);
  // What the instances round it are called does not belong in a class that they all share.
  const std::string& outer = scopes_[scope.parent].prefix;
  if (const auto at = wanted.find(outer); at != std::string::npos) wanted.erase(at, outer.size());
  const bool is_own_input =
      !is_parameter && scope.part != absent && flat_.variables[symbol.index()].part == scope.part;
  const std::string local =
      scope.names.claim(is_own_input ? flat_.variables[symbol.index()].name : wanted);
  scope.locals[symbol.id()] = local;
  (is_parameter ? scope.parameters : scope.variables)
      .push_back(declaration(symbol, is_parameter ? "parameter " : "input ", local));
  const std::string value = name(symbol, scope.parent);
  scope.modifiers.push_back(fmt::format("{} = {}", local, value));
  return local;
}

FormulaText ModelicaFormulas::writer(std::size_t scope) {
  const auto named = [this, scope](Expr e) -> std::string {
    has_junctions = has_junctions || e.op() == Op::ExpRamp;
    if (e.is(Kind::Time)) return "time";
    if (e.is(Kind::Value)) return "pre(" + name(flat_.symbol(e.index()), scope) + ")";
    // A latch acts one round of an event later, so that it closes no algebraic loop.
    if (e.is(Kind::Unknown) && flat_.variables[e.index()].is == FlatVariable::Is::Latch)
      return "pre(" + name(e, scope) + ")";
    if (e.op() == Op::Symbol) return name(e, scope);
    const auto found = scopes_[scope].locals.find(e.id());
    return found == scopes_[scope].locals.end() ? "" : found->second;
  };
  return {Language::Modelica, named, [this](Expr e) { return is_boolean(e); }};
}

Expr ModelicaFormulas::prepared(Expr written, std::size_t k) {
  for (const Expr node : nodes_of({written})) {
    if (node.op() == Op::Curve && curve_of(flat_, node).x.size() > most_points) {
      flat_.refuse(scopes_[k].part,
                   fmt::format("a table has {} points, which is past the limit of {} for Modelica",
                               curve_of(flat_, node).x.size(), most_points),
                   "use fewer points, or export C or an FMU");
    }
  }
  const Expr e = Rewriter(calculus, [&](Expr node) {
    if (node.op() != Op::Der || written_size(node, long_momentum) < long_momentum) return Expr();
    return tidied(differentiate(node[0], uses(Kind::Time, Kind::Unknown), [&](Expr leaf) {
      return leaf.is(Kind::Time) ? flat_.pool.constant(1) : apply(Op::Der, leaf);
    }));
  })(without_curves(flat_, written));
  // What a sampled signal reads has a meaning only at a tick.
  if (is_fixed(e) || e.has(uses(Kind::Value))) return e;
  const std::vector<Expr> nodes = nodes_of({e}, [](Expr node) { return node.op() != Op::Der; });
  std::map<std::uint32_t, int> uses_of;
  for (const Expr node : nodes) {
    for (int j = 0; j < arity(node.op()); ++j) ++uses_of[node[j].id()];
  }
  // A branch that is not taken may have no value, so only what is outside all branches is named.
  const auto safe = nodes_of({e}, [](Expr node) { return node.op() != Op::Select; });
  Scope& scope = scopes_[k];
  for (const Expr node : nodes) {
    const bool is_phase = node.op() == Op::Sub && node[0].is(Kind::Time) && node.has(switching);
    const bool is_long = written_size(node, long_term) >= long_term && !is_fixed(node) &&
                         std::ranges::binary_search(safe, node.id(), {}, &Expr::id);
    if (uses_of[node.id()] < 2 || !(is_phase || is_long) || scope.locals.contains(node.id()))
      continue;
    const std::string value = writer(k).definition(node);
    const std::string local =
        scope.names.claim(is_phase ? "phase" : fmt::format("term{}", scope.hidden.size() + 1));
    scope.hidden.push_back(fmt::format("Real {} = {}", local, value));
    scope.locals[node.id()] = local;
  }
  return e;
}

std::string ModelicaFormulas::number(Expr e, std::size_t scope) {
  return writer(scope)(prepared(e, scope));
}

std::string ModelicaFormulas::condition(Expr e, std::size_t scope) {
  return writer(scope).condition(prepared(e, scope));
}

std::string ModelicaFormulas::value_for(Expr symbol, Expr e, std::size_t scope) {
  return is_boolean(symbol) ? condition(e, scope) : number(e, scope);
}

}  // namespace galvo::conversion::code
