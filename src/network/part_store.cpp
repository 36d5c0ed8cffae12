#include "network/part_store.hpp"

#include <fmt/core.h>

#include "expr/rewrite.hpp"
#include "network/signals.hpp"

namespace galvo {

void PartStore::add(Netlist::Id element, PartId part, Scope& scope) {
  Attributes attributes = bind_attributes(element, part, scope, layout_);
  if (layout_.types[part]->wiring != Wiring::Linking) return store(part, attributes);
  link(element, part, scope);
  waiting_.emplace_back(part, std::move(attributes));
}

void PartStore::finish() {
  for (const auto& [part, attributes] : waiting_) store(part, attributes);
}

void PartStore::link(Netlist::Id element, PartId part, Scope& scope) {
  std::string storage;
  const Excerpt written =
      scope.expand(context_.netlist.find(element, "inductors").value_or(Excerpt{}), storage);
  const auto names = split_list(written.text);
  if (names.size() != 2 || names[0] == names[1]) {
    throw Mistake{written.span(), "it must name two different inductors",
                  "write inductors=\"L1 L2\", with one <mutual-inductance> for each pair"};
  }
  for (std::size_t k = 0; k < names.size(); ++k) {
    const PartId linked = SignalNames(scope, layout_).part(written.sub(names[k]));
    if (layout_.types[linked]->tag != "inductor") {
      throw Mistake{
          written.sub(names[k]).span(),
          fmt::format("{} is a {}, not an inductor", quote(names[k]), layout_.types[linked]->tag),
          "name two <inductor> parts"};
    }
    context_.network.terminals[context_.network.parts[part].terminals + 2 * k] = linked;
  }
}

void PartStore::store_linked_values(PartId part) {
  Network& network = context_.network;
  for (std::size_t k = 0; k < layout_.types[part]->ports.size(); ++k) {
    const PartId linked = network.port(part, k).first;
    const double value = network.constant(linked, "value").value_or(-1);
    if (value < 0 && !context_.report.failed()) {
      context_.report.error(
          network.span(linked),
          fmt::format("{} is coupled by {}, so it needs a constant 'value' that is not negative",
                      network.describe(linked), quote(network.part_names[part])),
          "for a saturating core, put a nonlinear inductor across a <transformer>");
    }
    network.numbers.push_back(value);
  }
}

void PartStore::store(PartId part, const Attributes& attributes) {
  Network& network = context_.network;
  Variant variant{.type = layout_.types[part]};
  const bool linking = variant.type->wiring == Wiring::Linking;
  for (std::size_t k = 0; k < variant.type->ports.size(); ++k) {
    variant.ports.push_back({layout_.domain(network, part, k), linking});
  }
  Part& entry = network.parts[part];
  entry.numbers = static_cast<std::uint32_t>(network.numbers.size());
  entry.inputs = static_cast<std::uint32_t>(network.inputs.size());

  std::vector<double> numbers;
  const auto own_input = [&](Expr symbol) {
    if (!symbol.is(Kind::Input)) return Expr();
    network.inputs.push_back(symbol.index());
    return network.pool.symbol(Kind::Input, variant.inputs++);
  };
  for (const Expr value : attributes) {
    if (value && value.is_constant()) {
      if (!value.is(0)) variant.invertible |= 1U << variant.shapes.size();
      variant.shapes.push_back(
          network.pool.symbol(Kind::Slot, static_cast<std::uint32_t>(numbers.size())).id());
      numbers.push_back(value.value());
    } else {
      variant.shapes.push_back(value ? abstract(value, network.pool, numbers, own_input).id()
                                     : absent);
    }
  }
  network.numbers.insert(network.numbers.end(), numbers.begin(), numbers.end());
  if (linking) store_linked_values(part);
  variant.numbers = static_cast<std::uint32_t>(network.numbers.size()) - entry.numbers;

  auto known = variants_.find(variant);
  if (known == variants_.end()) {
    known = variants_.emplace(variant, network.variants.size()).first;
    network.variants.push_back(variant);
  }
  entry.variant = known->second;
}

}  // namespace galvo
