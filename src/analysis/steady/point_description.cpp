#include "analysis/steady/point_description.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/text.hpp"
#include "galvo/quantity.hpp"
#include "lagrangian/origin.hpp"

namespace galvo {
namespace {

std::string between(const Network& network, std::string_view symbol, NodeId a, NodeId b) {
  return b == ground
             ? fmt::format("{}({})", symbol, network.node_names[a])
             : fmt::format("{}({}, {})", symbol, network.node_names[a], network.node_names[b]);
}

std::vector<OperatingPoint::Value> point_values(const Dae& dae, const Equilibrium& point) {
  std::vector<OperatingPoint::Value> values;
  std::set<std::string> names;
  const auto add = [&](std::size_t variable, double value) {
    Column column = variable_name(dae, static_cast<std::uint32_t>(variable));
    if (names.insert(column.name).second)
      values.push_back({std::move(column.name), std::move(column.unit), value + 0.0});
  };
  for (const auto& gap : dae.gaps) {
    if (gap.unknown < dae.first_watched) add(gap.unknown, point.y[gap.unknown]);
  }
  for (std::size_t k = 0; k < dae.stores.size(); ++k)
    add(dae.size() + k, value_of(dae.stores[k].variable, point.y));
  return values;
}

std::vector<OperatingPoint::State> part_states(const Dae& dae, const Equilibrium& point) {
  const Network& network = network_of(dae);
  const auto& [parts, map] = dae.steady.conditions;
  std::vector<double> holds(parts.size() + 1);
  MapRun(map).evaluate(point.y.data(), point.context(), holds);
  std::map<PartId, bool> active;
  for (PartId part = 0; part < network.part_count(); ++part) {
    const ComponentType& type = network.type(part);
    if (type.states.empty() || type.attributes.front().role != Role::Condition) continue;
    if (const auto fixed = network.constant(part, type.attributes.front().name))
      active[part] = *fixed != 0;
  }
  for (std::size_t k = 0; k < parts.size(); ++k) active[parts[k]] |= holds[k + 1] != 0;
  for (const Complementarity& each : dae.limits)
    active[dae.unknowns[each.push].subject] = each.state(point.modes.data()) != 0;
  std::vector<OperatingPoint::State> states;
  states.reserve(active.size());
  for (const auto& [part, holding] : active) {
    states.push_back({std::string(network.part_names[part]),
                      std::string(network.type(part).states[holding ? 1 : 0])});
  }
  return states;
}

std::string list_values(const std::vector<OperatingPoint::Value>& values) {
  std::vector<std::string> words;
  words.reserve(values.size());
  for (const auto& [name, unit, value] : values)
    words.push_back(name + " = " + format_quantity(value, unit));
  return join_words(words);
}

}  // namespace

Column variable_name(const Dae& dae, std::uint32_t variable) {
  const Network& network = network_of(dae);
  if (variable >= dae.size()) {
    const Store& store = dae.stores[variable - dae.size()];
    const Quantity held = quantity(store.domain, store.quantity);
    const auto [a, b] = network.port(store.part, store.port);
    const bool across =
        store.quantity == Variable::Across || store.quantity == Variable::AcrossIntegral;
    const bool several = network.signature(store.part).ports.size() > 1;
    if (across && (has_position(store.domain) || several))
      return {between(network, held.signal, a, b), std::string(held.unit)};
    const bool linked = network.signature(store.part).ports[store.port].linked;
    return {fmt::format("{}({})", held.signal, network.part_names[linked ? a : store.part]),
            std::string(held.unit)};
  }
  const Unknown& unknown = dae.unknowns[variable];
  if (unknown.role != Unknown::Role::Variable) return {dae.describe(variable)};
  const auto gap = std::ranges::find(dae.gaps, variable, &Dae::Gap::unknown);
  const Quantity held =
      quantity(gap == dae.gaps.end() ? unknown.domain : network.domains[std::max(gap->a, gap->b)],
               unknown.variable);
  return {gap == dae.gaps.end() ? dae.describe(variable)
                                : between(network, held.signal, gap->a, gap->b),
          std::string(held.unit)};
}

OperatingPoint describe_point(const Dae& dae, const Equilibrium& point) {
  using Choice = OperatingPoint::Choice;
  OperatingPoint result{
      .stable = !point.unstable, .unproven = point.unproven, .states = part_states(dae, point)};
  if (point.drift.empty()) return result;
  result.choice = !dae.steady.pins.empty() ? Choice::Given
                  : point.near_start       ? Choice::Near
                                           : Choice::Reached;
  result.values = point_values(dae, point);
  for (const auto& pin : dae.steady.pins) {
    const Unknown& force = dae.unknowns[pin.unknown];
    if (point.y[pin.unknown] == 0) continue;
    result.holding_forces.push_back({std::string(network_of(dae).node_names[force.subject]),
                                     std::string(quantity(force.domain, force.variable).unit),
                                     point.y[pin.unknown]});
  }
  return result;
}

void add_note(const OperatingPoint& point, std::vector<Diagnostic>& diagnostics) {
  if (point.choice != OperatingPoint::Choice::Any || !point.states.empty())
    diagnostics.push_back({Severity::Note, to_string(point)});
}

std::string to_string(const OperatingPoint& point) {
  constexpr std::array choices = {"The model is linear, so this holds about any point",
                                  "This is at the point that was given",
                                  "This is at the equilibrium close to the initial values",
                                  "This is at the equilibrium that the initial values lead to"};
  std::string text = choices.at(static_cast<std::size_t>(point.choice));
  if (!point.values.empty()) text += ", where " + list_values(point.values);
  text += point.unproven ? ". It may be stable."
          : point.stable ? ". It is stable."
                         : ". It is unstable.";
  std::vector<std::string> states;
  states.reserve(point.states.size());
  for (const auto& [part, state] : point.states) states.push_back(quote(part) + " is " + state);
  return states.empty() ? text : text + " There, " + join_words(states) + ".";
}

}  // namespace galvo
