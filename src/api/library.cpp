#include "galvo/library.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/embedded.hpp"
#include "base/markup.hpp"
#include "base/text.hpp"
#include "model/schema.hpp"
#include "netlist/bondgraph/element_rules.hpp"
#include "netlist/library.hpp"
#include "netlist/xml/top_elements.hpp"
#include "physics/attribute_unit.hpp"

namespace galvo {
namespace {

constexpr std::string_view suffix = ".xml";

/// In each domain that the part fits, if those are few.
std::string units_of(const ComponentType& type, const AttributeSpec& attribute) {
  if (attribute.role == Role::Structure || attribute.role == Role::Notation) return "";
  if (attribute.name == "angle") return "rad";
  if (type.ports.front().fits == power_domains) return "by domain";
  std::vector<std::string> units;
  for (const Domain first : all_domains) {
    for (const Domain second : all_domains) {
      if ((type.ports.front().fits & only(first)) == 0 ||
          (type.ports.back().fits & only(second)) == 0)
        continue;
      const std::string unit = attribute_unit(attribute.measure, first, second);
      if (std::ranges::count(units, unit) == 0) units.push_back(unit);
    }
  }
  return join_words(units, "or");
}

std::string nodes_of(const ComponentType& type) {
  if (type.wiring == Wiring::Linking) return "none; 'inductors' names two";
  if (type.wiring == Wiring::Derived) return "none; it acts on the coordinates that it reads";
  if (!type.terminals.empty()) return std::string(type.terminals);
  std::string text;
  for (const Port& port : type.ports) {
    text +=
        fmt::format("{}{} ({})", text.empty() ? "" : ", ", port.nodes,
                    port.fits == power_domains ? "any domain but thermal" : describe(port.fits));
  }
  return text;
}

std::string describe_type(const ComponentType& type) {
  static constexpr std::array<std::pair<Need, std::string_view>, 5> groups = {
      {{Need::Required, "Give"},
       {Need::OneOf, "Give one of"},
       {Need::AtLeastOne, "Give at least one of"},
       {Need::AtMostOne, "Give at most one of"},
       {Need::Optional, "Optional"}}};
  std::string text = fmt::format("{}: {}\n\nNodes: {}\n", type.tag, type.summary, nodes_of(type));
  if (!type.side_terminals.empty())
    text += "With heat=\"NODE\", its loss warms that thermal node.\n";
  for (const auto& [need, heading] : groups) {
    const auto count = std::ranges::count(type.attributes, need, &AttributeSpec::need);
    if (count > 0)
      text += fmt::format("\n{}:\n", count == 1 && need == Need::OneOf ? "Give" : heading);
    for (const AttributeSpec& attribute : type.attributes) {
      if (attribute.need == need)
        text += fmt::format("  {:<12} {:<18} {}\n", attribute.name, units_of(type, attribute),
                            attribute.summary);
    }
  }
  return text;
}

std::string describe_element(const bonds::ElementRule& rule) {
  std::string text =
      fmt::format("{}: in a bond graph, {}\n\nAttributes:\n", rule.tag, rule.summary);
  for (const auto& key : rule.keys) {
    if (key.name != "name") text += fmt::format("  {:<12} {}\n", key.name, key.summary);
  }
  return text;
}

std::string_view title_of(std::string_view netlist) {
  constexpr std::string_view key = "title=\"";
  netlist.remove_prefix(netlist.find(key) + key.size());
  return netlist.substr(0, netlist.find('"'));
}

std::string annotation(std::string_view words) {
  return fmt::format("<xs:annotation><xs:documentation>{}</xs:documentation></xs:annotation>",
                     escape_markup(words));
}

/// The attributes of a tag, as lines of an XSD.
template <class Keys>
std::string declared(const Keys& keys) {
  std::string text;
  for (const auto& key : keys) {
    text += fmt::format("      <xs:attribute name=\"{}\"{}>{}</xs:attribute>\n", key.name,
                        key.required ? " use=\"required\"" : "", annotation(key.summary));
  }
  return text;
}

std::string declared_place() {
  return declared(std::array{ElementRule::Key{
      place_key, "where it is drawn: X and Y in squares, a turn in degrees, and 'flip'"}});
}

/// A bond graph's own tags are local, since its subcircuits hold other things than a netlist's.
std::string bond_graph_schema() {
  std::string members;
  std::string types;
  const auto add_member = [&](const std::string& tag, std::string_view type) {
    members += fmt::format("      <xs:element name=\"{}\" type=\"graph-{}\"/>\n", tag, type);
  };
  const auto add_type = [&](std::string_view tag, const std::string& content) {
    types +=
        fmt::format("  <xs:complexType name=\"graph-{}\">\n{}  </xs:complexType>\n", tag, content);
  };
  for (const bonds::ElementRule& rule : bonds::element_rules()) {
    add_member(std::string(rule.tag), rule.tag);
    if (rule.is_modulable()) add_member(fmt::format("M{}", rule.tag), rule.tag);
    add_type(rule.tag, "      " + annotation(rule.summary) + "\n" + declared(rule.keys) +
                           (rule.tag == "bond" ? "" : declared_place()));
  }
  for (const std::string_view tag : {"netlist", "subcircuit", "repeat"}) {
    if (tag != "netlist") add_member(std::string(tag), tag);
    add_type(tag == "netlist" ? "root" : tag,
             "      <xs:group ref=\"graph\" minOccurs=\"0\" maxOccurs=\"unbounded\"/>\n" +
                 declared(element_rules().at(tag).keys));
  }
  for (const char* tag :
       {"instance", "include", "param", "table", "transient", "ac", "noise", "probe"})
    members += fmt::format("      <xs:element ref=\"{}\"/>\n", tag);
  return fmt::format(R"(  <xs:element name="bondgraph" type="graph-root"/>
  <xs:group name="graph">
    <xs:choice>
{}    </xs:choice>
  </xs:group>
{})",
                     members, types);
}

}  // namespace

std::vector<std::string> examples() {
  std::vector<std::string> names;
  for (const auto& [name, text] : embedded_files()) {
    if (name.ends_with(suffix) && !name.ends_with(library_suffix))
      names.emplace_back(name.substr(0, name.size() - suffix.size()));
  }
  std::ranges::sort(names);
  return names;
}

std::string example(std::string_view name) {
  if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  for (const EmbeddedFile& file : embedded_files()) {
    if (equal_ignoring_case(file.name, fmt::format("{}{}", name, suffix)))
      return std::string(file.text);
  }
  Suggestion suggestion(name);
  for (const std::string& each : examples()) suggestion.consider(each);
  throw InputError("the library has no netlist " + quote(name),
                   suggestion.help("'galvo new' lists them"));
}

std::string part_help(std::string_view tag) {
  if (const ComponentType* const type = find_component(to_lower(tag))) return describe_type(*type);
  std::string text;
  Suggestion suggestion(tag);
  for (const ComponentType& type : catalogue()) {
    text += fmt::format("{:<18} {}\n", type.tag, type.summary);
    suggestion.consider(type.tag);
  }
  for (const auto& [name, source] : library_files()) {
    if (equal_ignoring_case(name, tag)) {
      return fmt::format(
          "{0}: {1}\n\nIt is a subcircuit. Use it with\n  <include library=\"{0}\"/>\n"
          "  <instance name=\"...\" of=\"{0}\" nodes=\"...\"/>\n\n{2}",
          name, title_of(source), source);
    }
    text += fmt::format("{:<18} subcircuit: {}\n", name, title_of(source));
    suggestion.consider(name);
  }
  for (const bonds::ElementRule& rule : bonds::element_rules()) {
    const bool modulated =
        rule.is_modulable() && equal_ignoring_case(fmt::format("M{}", rule.tag), tag);
    if (modulated || equal_ignoring_case(rule.tag, tag)) return describe_element(rule);
    text += fmt::format("{:<18} in a bond graph, {}\n", rule.tag, rule.summary);
    suggestion.consider(rule.tag);
  }
  if (tag.empty()) return text;
  throw InputError("there is no part " + quote(tag), suggestion.help("'galvo parts' lists them"));
}

std::string netlist_schema() {
  std::string members;
  std::string elements;
  for (const auto& [tag, rule] : element_rules()) {
    if (tag != "netlist") members += fmt::format("      <xs:element ref=\"{}\"/>\n", tag);
    const ComponentType* const type = find_component(tag);
    elements += fmt::format("  <xs:element name=\"{}\">\n{}    <xs:complexType>\n", tag,
                            type == nullptr ? "" : "    " + annotation(type->summary) + "\n");
    if (rule.holds_elements)
      elements += "      <xs:group ref=\"content\" minOccurs=\"0\" maxOccurs=\"unbounded\"/>\n";
    elements += declared(rule.keys);
    if (tag == "instance" || (type != nullptr && type->wiring <= Wiring::Linking))
      elements += declared_place();
    if (rule.takes_any_key) elements += "      <xs:anyAttribute processContents=\"skip\"/>\n";
    elements += "    </xs:complexType>\n  </xs:element>\n";
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<!-- Made by galvo's command 'schema', from its catalogue of parts. -->
<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">
  <xs:group name="content">
    <xs:choice>
{}    </xs:choice>
  </xs:group>
{}</xs:schema>
)",
                     members, elements + bond_graph_schema());
}

}  // namespace galvo
