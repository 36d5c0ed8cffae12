#include "model/formula_store.hpp"

#include <algorithm>

#include "expr/rewrite.hpp"
#include "model/joints.hpp"
#include "model/outline.hpp"
#include "model/reactions.hpp"

namespace galvo {

FormulaStore::FormulaStore(Context& context, const Layout& layout)
    : context_(context),
      layout_(layout),
      bodies_(context, layout, &formulas_),
      parts_(layout.types.size()) {}

void FormulaStore::add_part(PartId part, Attributes attributes) {
  bodies_.add(part, attributes);
  parts_[part] = std::move(attributes);
}

Expr FormulaStore::symbol(Formulas::Parameter parameter) {
  const auto [place, added] = known_.emplace(
      std::tuple{parameter.name, parameter.value, parameter.definition}, known_.size());
  if (added) formulas_.parameters.push_back(std::move(parameter));
  return context_.scratch.symbol(Kind::Parameter, place->second);
}

void FormulaStore::finish(Mechanism& mechanism) {
  Network& network = context_.network;
  parts_.resize(network.parts.size(), {context_.scratch.constant(0)});
  for (auto& [part, attributes] : start_joints(bodies_)) parts_[part] = std::move(attributes);
  for (const Closure& closure : bodies_.closures()) {
    if (const PartId part = bodies_.part_of(closure); part != absent)
      parts_[part] = {closure.equation};
  }
  for (PartId part = 0; part < network.part_count(); ++part) {
    Attributes& attributes = parts_[part];
    Formulas::Part& kept = formulas_.parts.emplace_back();
    bodies_.complete(part, attributes, network.type(part).wiring != Wiring::Derived);
    if (network.type(part).wiring == Wiring::Derived) {
      PortFinder finder(context_, layout_, part);
      finder.restate(attributes);
      kept = {{}, finder.ports, finder.terminals, finder.branches};
    } else {
      kept.ports = network.signature(part).ports;
      const auto first = network.terminals.begin() + network.parts[part].terminals;
      kept.terminals.assign(first, first + 2 * std::ssize(kept.ports));
    }
    for (const Expr value : attributes)
      kept.attributes.push_back(value ? std::optional(value.id()) : std::nullopt);
  }
  for (const Expr probe : probes_) formulas_.probes.push_back(bodies_.expand(probe).id());
  mechanism.free_bodies = free_bodies(bodies_);
  formulas_.pool = context_.scratch;
  network.formulas = std::make_shared<const Formulas>(std::move(formulas_));
}

Typed FormulaNames::name(const Syntax& name) {
  Typed result = SignalNames::name(name);
  if (!result.value.is_constant()) return result;
  const auto origin = scope_.origin(name.word, defining_);
  if (!origin) return {literal(result.value, {}), result.dimension, result.basis};
  result = origin->value;
  result.value = parameter(*origin);
  return result;
}

Expr FormulaNames::parameter(Scope::Origin origin) {
  Expr& formula = *origin.formula;
  if (formula) return formula;
  const Place place = origin.value.written() ? Place(origin.value.dimension) : Place();
  Formulas::Parameter entry{origin.name, origin.value.value.value(), place, {}, !origin.text,
                            origin.where};
  if (origin.text) {
    FormulaNames names(*origin.scope, store_);
    names.defining_ = &formula;
    const Expr definition = origin.scope->bind(*origin.text, place, names).value;
    // What an instance passes on, or a repeat works out, goes by the names that it is made of.
    const auto named = [&](Expr each) {
      const auto& parameter = store_.formulas_.parameters[each.index()];
      return parameter.definition || parameter.blank;
    };
    const auto& outline = store_.context_.network.outline;
    const bool kept = outline && outline->keeps_passed_parameters;
    if (origin.local && !kept &&
        std::ranges::any_of(symbols_of(definition, uses(Kind::Parameter)), named))
      return formula = definition;
    entry.definition = definition.id();
  }
  return formula = store_.symbol(std::move(entry));
}

Expr FormulaNames::literal(Expr number, std::string_view name) {
  return store_.symbol({std::string(name), number.value()});
}

void FormulaNames::note_waveform(std::uint32_t curve, std::string_view name,
                                 const std::vector<Expr>& arguments) {
  Formulas::Waveform& waveform = store_.formulas_.waveforms[curve] = {std::string(name), {}};
  for (const Expr argument : arguments) waveform.arguments.push_back(argument.id());
}

}  // namespace galvo
