#include "model/probes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "expr/rewrite.hpp"
#include "model/formula_store.hpp"

namespace galvo {
namespace {

bool integrates_a_total(Expr value, const Network& network) {
  return std::ranges::any_of(nodes_of({value}), [&](Expr node) {
    return node.op() == Op::Integral &&
           std::ranges::any_of(symbols_of(node, uses(Kind::Input)), [&](Expr input) {
             return network.signals[input.index()].type >= Signal::Type::TotalStored;
           });
  });
}

Unit unit_of_column(Excerpt unit, const Typed& value, Excerpt written) {
  const auto readings = read_unit(unit.text);
  if (readings.empty())
    throw ParseError{unit.span(), quote(unit.text) + " is not a unit", suggest_unit(unit.text)};
  const auto fits = std::ranges::find(readings, value.dimension, &Unit::dimension);
  if (fits != readings.end()) return *fits;
  if (!value.firm()) return readings.front();
  throw ParseError{unit.span(),
                   fmt::format("{} is {}, but the unit {} is for {}", quote(written.text),
                               describe(value.dimension), quote(unit.text),
                               describe(readings.front().dimension)),
                   "leave 'unit' out, or use one such as " +
                       quote(value.dimension == si::one ? "deg" : unit_name(value.dimension))};
}

}  // namespace

void ProbeList::add(std::optional<Excerpt> name, Excerpt value, std::optional<Excerpt> unit,
                    Scope& scope) {
  Network& network = context_.network;
  std::string storage;
  const Excerpt label = name && !name->text.empty() ? *name : value;
  Probe probe;
  probe.column.name = scope.frame().prefix + std::string(scope.expand(label, storage).text);
  probe.where = value.span();
  if (probe.column.name == "t" || !names_.insert(probe.column.name).second) {
    throw ParseError{label.span(), "there is already a column " + quote(probe.column.name),
                     "give this probe another name"};
  }

  SignalNames names(scope, layout_);
  names.allow_totals();
  const Typed bound = scope.bind(value, {}, names);
  if (integrates_a_total(bound.value, network)) {
    throw ParseError{value.span(), "the whole model's energy cannot be integrated",
                     "use stored(PART) or power(PART)"};
  }
  probe.difference = bound.level == Level::Difference && bound.dimension == si::kelvin;
  if (unit && !unit->text.empty()) {
    const Unit chosen = unit_of_column(*unit, bound, value);
    probe.scale = chosen.size();
    probe.zero = probe.difference ? 0 : chosen.zero();
    probe.column.unit = unit->text;
    if (probe.zero != 0 && bound.level != Level::Absolute) {
      context_.report.note(unit->span(), "this is shown as an absolute temperature, less 273.15 K",
                           "for a difference of temperatures, write unit=\"K\"");
    }
    const auto is_angular = names.last_unit() == "rad/s" && bound.value.is(Kind::Input);
    if (is_angular && unit->text.ends_with("Hz")) {
      context_.report.warning(unit->span(), "for a shaft's speed, Hz here means radians a second",
                              "for turns a second, write unit=\"rev/s\"");
    }
  } else if (bound.firm()) {
    const auto last = read_unit(names.last_unit());
    const bool same = !last.empty() && last.front().dimension == bound.dimension;
    probe.column.unit = same ? std::string(names.last_unit()) : unit_name(bound.dimension);
  }
  probe.expression = bound.value.id();  // in the scratch pool, until `finish`
  network.probes.push_back(std::move(probe));
  if (context_.formulas == nullptr) return;
  FormulaNames written(scope, *context_.formulas);
  written.allow_totals();
  context_.formulas->add_probe(scope.bind(value, {}, written).value);
}

void ProbeList::add(const std::string& name, Expr value) {
  names_.insert(name);
  context_.network.probes.push_back({.column = {name}, .expression = value.id()});
  if (context_.formulas != nullptr) context_.formulas->add_probe(value);
}

void ProbeList::finish(Bodies& bodies) {
  Network& network = context_.network;
  Rewriter copy(network.pool, [](Expr) { return Expr(); });
  for (Probe& probe : network.probes) {
    const Expr value = context_.scratch[probe.expression];
    if (const Signal signal = value.is(Kind::Input) ? network.signals[value.index()] : Signal{};
        signal.type == Signal::Type::AcrossIntegral && probe.column.unit.empty()) {
      probe.column.unit = quantity(network.domains[signal.a], Variable::AcrossIntegral).unit;
    }
    probe.expression = copy(bodies.expand(value) - probe.zero).id();
  }
  if (network.probes.empty()) add_defaults();
}

void ProbeList::add_default(Signal signal, const Quantity& quantity, std::string_view subject) {
  add_default(signal,
              {fmt::format("{}({})", quantity.signal, subject), std::string(quantity.unit)});
}

void ProbeList::add_default(Signal signal, Column column) {
  Network& network = context_.network;
  const Expr input =
      network.pool.symbol(Kind::Input, static_cast<std::uint32_t>(network.signals.size()));
  network.signals.push_back(signal);
  if (context_.formulas != nullptr)
    context_.formulas->add_probe(context_.scratch.symbol(Kind::Input, input.index()));
  network.probes.push_back({.column = std::move(column), .expression = input.id()});
}

void ProbeList::add_defaults() {
  Network& network = context_.network;
  network.probes_are_default = true;
  constexpr std::uint32_t most = 12;
  for (std::uint32_t k = 0; k < network.named.size() && network.probes.size() < most; ++k) {
    const NamedSignal& signal = network.named[k];
    if (signal.name.find('.') == std::string::npos)
      add_default({Signal::Type::Named, k}, {signal.name, signal.unit});
  }
  std::vector<NodeId> named;  // not those that a deck's reader makes inside a device
  for (NodeId node = 1; node < network.node_names.size(); ++node) {
    if (named.empty() || network.node_names[node].find('#') == std::string_view::npos)
      named.push_back(node);
  }
  const auto nodes = static_cast<NodeId>(named.size());
  const NodeId shown = std::min(nodes, most);
  for (NodeId k = 0; k < shown; ++k) {
    const NodeId node = named[std::uint64_t{k} * (nodes - 1) / std::max(1U, shown - 1)];
    const Domain domain = network.domains[node];
    if (has_position(domain)) {
      add_default({Signal::Type::AcrossIntegral, node}, quantity(domain, Variable::AcrossIntegral),
                  network.node_names[node]);
    }
    add_default({Signal::Type::Across, node}, quantity(domain, Variable::Across),
                network.node_names[node]);
  }
  if (nodes > most) {
    context_.report.note(
        {}, fmt::format("there are no probes, so {} of the {} nodes are shown", most, nodes),
        "choose with <probe name=\"out\" value=\"v(NODE)\"/> or --probe");
    return;
  }
  std::uint32_t currents = 0;
  for (PartId part = 0; part < network.part_count() && currents < most; ++part) {
    const ComponentType& type = network.type(part);
    const bool reluctance = type.is_in_circuit(Behaviour::AcrossStore) &&
                            (type.ports[0].fits & power_domains & ~dual_domains) != 0;
    if (!type.is_in_circuit(Behaviour::ThroughStore) &&
        !type.is_in_circuit(Behaviour::AcrossSource) && !reluctance)
      continue;
    add_default({reluctance ? Signal::Type::ThroughIntegral : Signal::Type::Through, part},
                quantity(network.signature(part).ports[0].domain,
                         reluctance ? Variable::ThroughIntegral : Variable::Through),
                network.part_names[part]);
    ++currents;
  }
}

}  // namespace galvo
