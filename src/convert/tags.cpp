#include "convert/tags.hpp"

#include <algorithm>
#include <limits>

#include "convert/analogue/rescale.hpp"
#include "convert/line_laws.hpp"
#include "lagrangian/start.hpp"
#include "model/source_input.hpp"
#include "physics/stop_tags.hpp"
#include "symbolic/functions.hpp"
#include "symbolic/rewrite.hpp"

namespace galvo::conversion {
namespace {

using namespace symbolic;

Dimension dimension_of(const AttributeSpec& spec, const Element& element) {
  return spec.measure.in(element.ports.front().domain, element.ports.back().domain);
}

/// The variable that the `value` of a part gives.
Variable usual_result(const Element& element) {
  const bool circuit = effort_is_across(element.ports[0].domain);
  if (element.law == Law::AcrossStore) return Variable::ThroughIntegral;
  if (element.law == Law::ThroughStore)
    return circuit ? Variable::AcrossIntegral : Variable::Through;
  return circuit ? Variable::Across : Variable::Through;
}

std::vector<Attribute> original_attributes(const Element& element, const std::vector<Sym>& formulas,
                                           const Network& network) {
  const auto& ports = network.signature(element.part).ports;
  std::vector<Attribute> all;
  for (std::size_t k = 0; k < formulas.size(); ++k) {
    const AttributeSpec& spec = network.type(element.part).attributes[k];
    // A joint is left only as its coordinate.
    const bool of_joint =
        network.type(element.part).joint && spec.role != Role::Position && spec.role != Role::Speed;
    if (!formulas[k] || spec.is_second_node || of_joint) continue;
    all.push_back({spec.name, formulas[k],
                   spec.measure.in(ports.front().domain, ports.back().domain),
                   quantity(ports[spec.port].domain, spec.variable)});
  }
  return all;
}

}  // namespace

std::string_view netlist_tag(const Element& element) {
  const DomainTags& tags = traits(element.ports[0].domain).tags;
  switch (element.law) {
    case Law::Loss: return tags.loss;
    case Law::AcrossStore:
      return element.ports[0].b == ground ? tags.grounded_store : tags.across_store;
    case Law::ThroughStore: return tags.through_store;
    case Law::AcrossSource: return tags.across_source;
    case Law::ThroughSource: return tags.through_source;
    case Law::Valve: return tags.valve;
    case Law::Gyrator: return "gyrator";
    case Law::Friction: return "friction";
    case Law::Stop: return stop_tag(element.ports[0].domain, element.from);
    case Law::Latch: return "switch";
    case Law::Amplifier: return "op-amp";
    case Law::Line: return line_type(element.ports[0].domain).tag;
    default: return coupling_tag(element.ports[0].domain, element.ports[1].domain);
  }
}

bool is_blank(const Element& element) {
  // A named signal is given too, but it has no place among the parts.
  return element.is_source() &&
         std::ranges::any_of(symbols_in(element.value, bit(Nature::Given)), [](Sym each) {
           return each.symbol().place != std::numeric_limits<std::uint32_t>::max();
         });
}

Sym shift_of(const Element& source) {
  const bool displaced = source.holds_displacement() && !source.gap.is(0);
  return displaced ? source.drive.origin - source.gap / source.drive.gain : source.drive.origin;
}

std::string_view input_name(const Element& source) {
  if (!source.is_source()) return {};
  const std::string_view name = source.drive.input.name;
  return name == quantity(source.ports[0].domain, source.to()).name ? "" : name;
}

std::vector<Attribute> source_attributes(const Element& source, std::string_view law) {
  const Drive& drive = source.drive;
  const Dimension imposed = quantity(source.ports[0].domain, source.to()).dimension;
  if (!source.role.empty()) return {{law, drive.gain * source.value, imposed}};
  const Dimension input = drive.input.dimension;
  const Sym shift = shift_of(source);
  std::vector<Attribute> all = {{law, is_blank(source) ? Sym() : source.value - shift, input}};
  if (drive.dc) all.push_back({"dc", drive.dc - shift, input});
  if (drive.ac) all.push_back({"ac", drive.ac, input});
  if (drive.phase) all.push_back({"phase", drive.phase, si::one});
  if (!drive.gain.is(1)) all.push_back({"gain", drive.gain, imposed / input});
  return all;
}

std::vector<Attribute> limit_attributes(const Element& element, Sym start) {
  const auto dimension = [&](Variable variable) {
    return quantity(element.ports.back().domain, variable).dimension;
  };
  std::vector<Attribute> all;
  for (const auto& [key, value] : element.settings) {
    Attribute& added = all.emplace_back(Attribute{key, value, si::one});
    if (key == "value") added.dimension = dimension(Variable::Through);
    if (key == "on" || key == "off")
      added.dimension = dimension(Variable::Across) / dimension(Variable::Through);
    if (key != "min" && key != "max") continue;
    added.dimension = dimension(element.law == Law::Stop ? element.from : Variable::Across);
    if (element.law == Law::Stop) added.formula += start;
  }
  return all;
}

Sym coefficient_for(const Element& element, Variable to) {
  if (!element.linear) return {};
  if (element.to() == to) return element.value;
  // A coefficient that varies may pass through zero, unless it is a solenoid's or a plate's.
  const bool safe = !vanishes(element.value) && (element.field || !element.value.has(changing));
  return safe ? pow(element.value, -1) : Sym();
}

bool starts_unasked(const Element& element) {
  return !element.start ||
         (element.start->second.is(0) && (element.linear || element.start->first == element.from));
}

Sym law_of(const Element& element) {
  return element.linear ? element.value * element.value.algebra().dummy : element.value;
}

std::optional<Attribute> netlist_value(const Element& element) {
  if (element.law >= Law::Solenoid || element.law == Law::Valve) return std::nullopt;
  const ComponentType& type = *find_component(netlist_tag(element));
  if (element.is_source()) {
    return Attribute{{},
                     element.drive.gain * (element.value - shift_of(element)),
                     quantity(element.ports[0].domain, element.to()).dimension};
  }
  if (element.law == Law::Gyrator && may_be_infinite(element.value)) {
    const AttributeSpec& spec = type.attributes[type.find("conductance")];
    return Attribute{spec.name, pow(element.value, -1), dimension_of(spec, element)};
  }
  const AttributeSpec& spec = type.attributes[type.find("value")];
  const Sym value = element.law <= Law::ThroughStore
                        ? coefficient_for(element, usual_result(element))
                        : element.value;
  if (!value) return std::nullopt;
  return Attribute{spec.name, value, dimension_of(spec, element)};
}

std::vector<Attribute> netlist_attributes(const Element& element, const Network& network) {
  if (element.is_source()) {
    const auto& laws = find_component(netlist_tag(element))->attributes;
    return source_attributes(element, laws[variable_of(laws[0]) == element.to() ? 0 : 1].name);
  }
  if (element.original) return original_attributes(element, *element.original, network);
  if (element.law == Law::Valve) return {};
  if (element.law >= Law::Friction) return limit_attributes(element, element.gap);
  if (element.law == Law::Line) return line_attributes(element);
  const auto& specs = find_component(netlist_tag(element))->attributes;
  const Domain domain = element.ports[0].domain;
  std::vector<Attribute> all;
  if (const auto value = netlist_value(element)) {
    all.push_back(*value);
  } else {
    const auto spec = std::ranges::find_if(specs, [&](const AttributeSpec& each) {
      return each.role == Role::Law && each.variable == element.from;
    });
    all.push_back({spec->name, law_of(element), dimension_of(*spec, element),
                   quantity(domain, element.from)});
  }
  const auto [variable, start] = element.start.value_or(std::pair{
      element.linear ? Variable::AcrossIntegral : element.from, element.value.algebra().zero});
  if (element.law == Law::ThroughStore && has_position(domain)) {
    // Its nodes start where they do, so its rest length is what gives it its first stretch.
    const Sym length =
        element.gap - (variable == Variable::AcrossIntegral ? start : content_at(element, start));
    if (!length.is(0))
      all.push_back({"length", length, quantity(domain, Variable::AcrossIntegral).dimension});
    return all;
  }
  if (starts_unasked(element)) return all;
  const Quantity what = quantity(domain, variable);
  all.push_back({what.initial, start, what.dimension});
  return all;
}

Sym content_at(const Element& element, Sym level) {
  Algebra& algebra = level.algebra();
  const auto law = [&](Sym at) {
    return substitute(law_of(element), {{algebra.dummy, at}, {algebra.time, algebra.zero}});
  };
  if (element.from <= Variable::Through) return law(level);
  if (element.linear) return level / law(algebra.one);
  const double wanted = evaluate(level);
  const auto root = find_root([&](double x) {
    return evaluate(element.value,
                    [&](Sym leaf) {
                      return leaf == algebra.dummy    ? x
                             : leaf.is(Shape::Symbol) ? leaf.symbol().value.value_or(0)
                                                      : 0;
                    }) -
           wanted;
  });
  return algebra.number(Rational::of(root.value_or(0)));
}

}  // namespace galvo::conversion
