#include "convert/spice/parameters.hpp"

#include <algorithm>

#include "analysis/load.hpp"
#include "expr/rewrite.hpp"
#include "model/value_tape.hpp"

namespace galvo::conversion {
namespace {

/// Each may cost a binding of the netlist.
constexpr std::size_t most_parameters = 200;

/// Those that are given as numbers. A zero has removed its terms.
std::vector<DeckParameters::Parameter> plain_parameters(const Network& model) {
  std::vector<DeckParameters::Parameter> found;
  if (!model.formulas) return found;
  const auto& all = model.formulas->parameters;
  Pool pool = model.formulas->pool;
  for (const Formulas::Parameter& each : all) {
    if (each.name.empty() || !each.definition || each.value == 0) continue;
    const auto reads = symbols_of(pool[*each.definition], uses(Kind::Parameter));
    if (std::ranges::none_of(reads,
                             [&](Expr x) { return all[x.index()].definition.has_value(); }) &&
        std::ranges::count(found, each.name, &DeckParameters::Parameter::name) == 0)
      found.push_back({each.name, each.value});
  }
  found.resize(std::min(found.size(), most_parameters));
  return found;
}

/// Whether the deck has the attribute only through the part's law, and not as a number of its own.
bool is_in_law(const Network& network, PartId part, const AttributeSpec& spec) {
  const ComponentType& type = network.type(part);
  if (spec.need == Need::AtMostOne || spec.role == Role::Condition ||
      type.is(Behaviour::Transistor))
    return false;
  if (spec.role == Role::Constant)
    return type.is(Behaviour::Body) || type.is(Behaviour::ThroughStore) ||
           type.is(Behaviour::Piezo);
  return !type.is_source() || !network.constant(part, "dc");
}

/// SPICE is told the times of such an operation's corners, or its memory, as numbers.
bool needs_numbers(Expr e) {
  if (e.op() == Op::Der || e.op() == Op::Integral) return false;
  if (e.has(calculus) && !(e.op() >= Op::Add && e.op() <= Op::Div) && e.op() != Op::Neg)
    return true;
  return e.has(uses(Kind::Time)) && e.has(switching);
}

}  // namespace

DeckParameters::DeckParameters(const Network& model) : model_(model) {
  std::vector<Parameter> chosen = plain_parameters(model);
  if (chosen.empty()) return;
  if (!bind(chosen)) {
    std::erase_if(chosen, [&](const Parameter& each) { return !bind({each}); });
    if (chosen.empty() || !bind(chosen)) {
      rebound_.reset();
      formulas_.clear();
      return;
    }
  }
  parameters_ = std::move(chosen);
  frozen_.resize(parameters_.size());
  freeze_unwritable();
}

bool DeckParameters::bind(const std::vector<Parameter>& chosen) {
  Dials dials;
  for (const Parameter& each : chosen) dials[each.name];
  auto network = std::make_unique<Network>();
  Report report(network->sources);
  std::optional<Tables> tables;
  try {
    ValueTape tape({}, dials);
    const Revision revision{dials, tables, model_.options.probes.empty(), "--set", 0, &tape};
    const Excerpt text = model_.sources.copy_main(network->sources);
    flatten_netlist(read_netlist(text, network->sources, report), model_.options, *network, report,
                    &revision);
    complete_network(*network, report);
    if (!std::ranges::all_of(dials, [](const auto& each) { return each.second.on_parameter; }))
      return false;
    formulas_ = tape.formulas(pool_, [&](const std::string& name) {
      const auto place = std::ranges::find(chosen, name, &Parameter::name) - chosen.begin();
      return pool_.symbol(Kind::Parameter, static_cast<std::uint32_t>(place));
    });
  } catch (const DecidesStructure&) {
    return false;
  } catch (const InputError&) {
    return false;
  }
  network->outline = model_.outline;
  rebound_ = std::move(network);
  return true;
}

void DeckParameters::freeze_unwritable() {
  const Network& network = *rebound_;
  Pool shapes = network.pool;
  for (PartId part = 0; part < network.part_count(); ++part) {
    const Signature& signature = network.signature(part);
    for (std::size_t k = 0; k < signature.shapes.size(); ++k) {
      if (signature.shapes[k] == absent) continue;
      const Expr shape = shapes[signature.shapes[k]];
      if (!is_in_law(network, part, signature.type->attributes[k]) ||
          std::ranges::any_of(nodes_of({shape}), needs_numbers))
        freeze(part, shape);
    }
  }
}

void DeckParameters::freeze(PartId part, Expr shape) {
  for (const Expr slot : symbols_of(shape, uses(Kind::Slot))) {
    const auto formula = formulas_.find(rebound_->parts[part].numbers + slot.index());
    if (formula == formulas_.end()) continue;
    for (const Expr each : symbols_of(pool_[formula->second], uses(Kind::Parameter)))
      frozen_[each.index()] = true;
  }
}

Expr DeckParameters::number(std::size_t place, Pool& pool) {
  const auto formula = formulas_.find(place);
  if (formula == formulas_.end()) return pool.constant(network().numbers[place]);
  return Rewriter(pool, [&](Expr e) {
    const bool frozen = e.is(Kind::Parameter) && frozen_[e.index()];
    return frozen ? pool.constant(parameters_[e.index()].value) : Expr();
  })(pool_[formula->second]);
}

Expr DeckParameters::folded(Expr e) const {
  return substitute(e, uses(Kind::Parameter),
                    [&](Expr each) { return e.pool().constant(parameters_[each.index()].value); });
}

}  // namespace galvo::conversion
