#include "model/part_store.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "expr/rewrite.hpp"
#include "model/joints.hpp"
#include "model/signals.hpp"
#include "model/terminal_nodes.hpp"
#include "model/value_tape.hpp"

namespace galvo {

void PartStore::add(Netlist::Id element, PartId part, Scope& scope) {
  Attributes attributes = bind_attributes(element, part, scope, layout_);
  const ComponentType& type = *layout_.types[part];
  const bool reads = std::ranges::any_of(
      attributes, [](Expr value) { return value && value.has(uses(Kind::Input)); });
  bodies_.add(part, attributes);
  if (type.wiring < Wiring::Linking && !reads && !type.is(Behaviour::Branch))
    return store(part, attributes);
  if (type.wiring == Wiring::Linking) link(element, part, scope);
  if (type.is(Behaviour::Body) &&
      context_.network.node_names.find(context_.network.part_names[part])) {
    throw ParseError{context_.netlist.span(element),
                     "a node or a coordinate has the same name, so x() could mean either",
                     "rename one of them; between two points, use a <spring-damper>"};
  }
  waiting_.emplace_back(part, std::move(attributes));
}

void PartStore::add_joint_pieces() {
  Network& network = context_.network;
  for (auto& [part, attributes] : start_joints(bodies_)) {
    const NodeId node = network.port(part, 0).first;
    if (attributes[0]) network.positions[node] = attributes[0].value();
    if (attributes[1]) network.speeds[node] = attributes[1].value();
    waiting_.emplace_back(part, std::move(attributes));
  }
  for (const Closure& closure : bodies_.closures()) {
    waiting_.emplace_back(
        layout_.add_piece(network, closure.joint, closure.name, *find_component("constraint")),
        Attributes{closure.equation});
  }
}

Mechanism PartStore::describe_mechanism() { return describe_joints(bodies_); }

void PartStore::finish() {
  add_joint_pieces();
  // Branches learn from the energies how they are stated, and couplings read their inductors.
  const auto rank = [&](const auto& entry) {
    const Wiring wiring = layout_.types[entry.first]->wiring;
    return (wiring == Wiring::Derived ? 0 : 1) + (wiring == Wiring::Linking ? 1 : 0);
  };
  std::ranges::stable_sort(waiting_, {}, rank);
  for (auto& [part, attributes] : waiting_) {
    bodies_.complete(part, attributes);
    const ComponentType& type = *layout_.types[part];
    if (in_charge_.contains(part))
      attributes[type.find("in_charge")] = context_.scratch.constant(1);
    if (type.is(Behaviour::Branch) && !in_charge_.contains(part) &&
        std::ranges::any_of(attributes, [](Expr value) { return static_cast<bool>(value); })) {
      throw ParseError{
          {context_.network.parts[part].where, 6},
          "no energy reads q() or i() of this branch, so its initial value would be lost",
          "state the energy in the branch's charge and current, or remove the value"};
    }
    if (type.wiring == Wiring::Derived) {
      store_derived(part, attributes);
    } else {
      store(part, attributes);
    }
  }
  start_inner_nodes();
}

/// The charges behind a series resistance start from the voltage of its terminal.
void PartStore::start_inner_nodes() {
  Network& network = context_.network;
  for (PartId part = 0; part < network.part_count() && !network.speeds.empty(); ++part) {
    if (!network.type(part).is(Behaviour::Transistor)) continue;
    for (const auto& [inner, terminal] : inner_nodes(network, part)) {
      if (network.speeds.contains(terminal))
        network.speeds.emplace(inner, network.speeds.at(terminal));
    }
  }
}

void PartStore::store_derived(PartId part, Attributes attributes) {
  Network& network = context_.network;
  PortFinder finder(context_, layout_, part);
  finder.restate(attributes);
  for (std::uint32_t k = 0; k < finder.ports.size(); ++k) {
    if (finder.ports[k].linked) {
      in_charge_.insert(finder.branches[k]);
    } else if (finder.branches[k] != absent) {
      network.shares.emplace(finder.branches[k], std::pair{part, k});
    }
  }
  network.parts[part].terminals = static_cast<std::uint32_t>(network.terminals.size());
  network.terminals.insert(network.terminals.end(), finder.terminals.begin(),
                           finder.terminals.end());
  store(part, attributes, finder.ports);
}

void PartStore::link(Netlist::Id element, PartId part, Scope& scope) {
  std::string storage;
  const Excerpt written =
      scope.expand(context_.netlist.find(element, "inductors").value_or(Excerpt{}), storage);
  const auto names = split_list(written.text);
  if (names.size() != 2 || context_.network.order.same(names[0], names[1])) {
    throw ParseError{written.span(), "it must name two different inductors",
                     "write inductors=\"L1 L2\", with one <mutual-inductance> for each pair"};
  }
  for (std::size_t k = 0; k < names.size(); ++k) {
    const PartId linked = SignalNames(scope, layout_).part(written.sub(names[k]));
    if (const ComponentType& coil = *layout_.types[linked];
        !coil.is(Behaviour::ThroughStore) ||
        coil.ports[0].fits != layout_.types[part]->ports[k].fits) {
      throw ParseError{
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
    if (context_.tape != nullptr)
      context_.tape->record_copy(network.numbers.size(), network.parts[linked].numbers);
    network.numbers.push_back(value);
  }
}

void PartStore::store(PartId part, const Attributes& attributes,
                      const std::vector<PortUse>& ports) {
  Network& network = context_.network;
  // Its lists keep their room from part to part.
  Signature& signature = signature_;
  signature.type = layout_.types[part];
  signature.ports.assign(ports.begin(), ports.end());
  signature.shapes.clear();
  signature.invertible.assign(attributes.size(), false);
  signature.inputs = 0;
  const bool linking = signature.type->wiring == Wiring::Linking;
  for (std::size_t k = 0;
       k < signature.type->ports.size() && signature.type->wiring != Wiring::Derived; ++k) {
    signature.ports.push_back({layout_.domain(network, part, k), linking});
  }
  Part& entry = network.parts[part];
  entry.numbers = static_cast<std::uint32_t>(network.numbers.size());
  entry.inputs = static_cast<std::uint32_t>(network.inputs.size());

  std::vector<double>& numbers = numbers_;
  numbers.clear();
  ValueTape* const tape = context_.tape;
  const auto slot = [&](Expr number) {
    numbers.push_back(number.is_constant() ? number.value()
                                           : tape->record(number, entry.numbers + numbers.size()));
    return network.pool.symbol(Kind::Slot, static_cast<std::uint32_t>(numbers.size() - 1));
  };
  const auto own_input = [&](Expr symbol) {
    if (symbol.is(Kind::Parameter)) return slot(symbol);
    if (!symbol.is(Kind::Input)) return Expr();
    network.inputs.push_back(symbol.index());
    return network.pool.symbol(Kind::Input, signature.inputs++);
  };
  for (const Expr given : attributes) {
    const Expr value = tape == nullptr ? given : tape->hoist(given);
    if (value && (value.is_constant() || value.is(Kind::Parameter))) {
      signature.invertible[signature.shapes.size()] = !value.is(0);
      signature.shapes.push_back(slot(value).id());
    } else {
      signature.shapes.push_back(value ? abstract(value, network.pool, numbers, own_input).id()
                                       : absent);
    }
  }
  network.numbers.insert(network.numbers.end(), numbers.begin(), numbers.end());
  if (linking) store_linked_values(part);
  signature.numbers = static_cast<std::uint32_t>(network.numbers.size()) - entry.numbers;

  auto known = signatures_.find(signature);
  if (known == signatures_.end()) {
    known = signatures_.emplace(signature, network.signatures.size()).first;
    network.signatures.push_back(signature);
  }
  entry.signature = known->second;
}

}  // namespace galvo
