#include "convert/line_laws.hpp"

#include <algorithm>

#include "convert/analogue/islands.hpp"

namespace galvo::conversion {
namespace {

/// The setting that an attribute of a line in this domain is.
std::string_view line_setting(std::string_view attribute, Domain domain) {
  if (attribute == "delay") return attribute;
  return (attribute == "resistance") == effort_is_across(domain) ? "series" : "shunt";
}

}  // namespace

void read_line(Reading& reading, PartId part, Element element, const Treatment& how) {
  GeneralisedNetwork& generalised = reading.generalised;
  if (how.limits) {
    generalised.refuse(part, "has no end of states, so it has no bond graph",
                       "put a ladder of sections in its place, as in 'galvo new line'");
  }
  const Domain domain = element.ports[0].domain;
  element.law = Law::Line;
  element.value = pow(reading.attribute(part, "impedance"), effort_is_across(domain) ? 1 : -1);
  for (const std::string_view name : {"delay", "resistance", "conductance"}) {
    if (const Sym given = reading.attribute(part, name))
      element.settings.emplace_back(line_setting(name, domain), given);
  }
  generalised.add(std::move(element));
}

void rescale_line(const GeneralisedNetwork& generalised, Element& line,
                  std::vector<Rescaling>& changes) {
  const Rescaling& first = changes[0];
  Rescaling& second = changes[1];
  const Sym sign = second.across / first.across;
  if (first.exchange != second.exchange || first.domain != second.domain ||
      !(sign.is(1) || sign.is(-1))) {
    generalised.refuse(line.part, "would need two scales, one at each end",
                       "convert it with no --reflect");
  }
  // Across is the same at both ends of a short line, and through is opposite.
  if (sign.is(-1) != first.exchange) {
    std::swap(line.ports[1].a, line.ports[1].b);
    second.across = -second.across;
    second.through = -second.through;
  }
  const Sym ratio = first.across / first.through;
  line.value = pow(line.value * ratio, first.exchange ? -1 : 1);
  for (auto& [key, loss] : line.settings) {
    if (key == "delay") continue;
    loss = key == "series" ? loss * ratio : loss / ratio;
    if (first.exchange) key = key == "series" ? "shunt" : "series";
  }
}

void straighten_lines(GeneralisedNetwork& generalised) {
  const Sym minus = -generalised.algebra.one;
  for (std::size_t k = 0; k < generalised.elements.size(); ++k) {
    const Element& line = generalised.elements[k];
    if (line.law != Law::Line || line.original) continue;
    if (line.ports[0].a == ground) reverse(generalised, {{k, 0}, {k, 1}});
    if (line.ports[1].a != ground) continue;
    for (const Places& island : islands_of(generalised, generalised.places())) {
      const auto holds = [&](Place place) { return std::ranges::count(island, place) > 0; };
      if (!holds({k, 1}) || holds({k, 0})) continue;
      rescale(generalised, [&](Place place) -> std::optional<Rescaling> {
        if (!holds(place)) return std::nullopt;
        return Rescaling{minus, minus, false, generalised.at(place).domain};
      });
    }
  }
}

const ComponentType& line_type(Domain domain) {
  return *std::ranges::find_if(catalogue(), [&](const ComponentType& type) {
    return type.is(Behaviour::Line) && type.ports.front().fits == only(domain);
  });
}

std::vector<Attribute> line_attributes(const Element& line) {
  const Domain domain = line.ports[0].domain;
  std::vector<Attribute> all;
  for (const AttributeSpec& spec : line_type(domain).attributes) {
    const Sym value = spec.name == "impedance" ? pow(line.value, effort_is_across(domain) ? 1 : -1)
                                               : line.setting(line_setting(spec.name, domain));
    if (value) all.push_back({spec.name, value, spec.measure.in(domain, domain)});
  }
  return all;
}

}  // namespace galvo::conversion
