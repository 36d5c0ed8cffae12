#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "convert/analogue/rescale.hpp"
#include "convert/source_text.hpp"
#include "convert/tags.hpp"
#include "convert/writers.hpp"
#include "galvo/quantity.hpp"
#include "model/source_input.hpp"
#include "physics/port_domains.hpp"
#include "symbolic/functions.hpp"
#include "symbolic/print/script.hpp"

namespace galvo::conversion {
namespace {

using namespace symbolic;

std::string_view tag_of(const Element& element, const Network& network) {
  if (element.original && network.type(element.part).joint) return "coordinate";
  return element.original ? network.type(element.part).tag : netlist_tag(element);
}

/// Only the parts that are copied keep their nodes' positions, and the others' nodes start at zero.
void find_gaps(GeneralisedNetwork& generalised) {
  std::vector<Sym> positions(generalised.nodes.size(), generalised.algebra.zero);
  for (const Element& element : generalised.elements) {
    if (element.original && element.ports.size() == 1 && element.ports[0].b == ground)
      positions[element.ports[0].a] = element.gap;
    if (element.original && generalised.network.type(element.part).wiring == Wiring::Named) {
      const NodeId node = generalised.network.port(element.part, 0).first;
      positions[node] = generalised.positions[node];
    }
  }
  for (Element& element : generalised.elements) {
    if (!element.original)
      element.gap = positions[element.ports[0].a] - positions[element.ports[0].b];
  }
}

/// A spring starts from its stretch. That of a field's port may follow from the starts of the
/// others.
void find_first_stretches(GeneralisedNetwork& generalised) {
  Values starts;
  for (const Element& element : generalised.elements) {
    if (!element.is_store()) continue;
    const auto [given, start] =
        element.start.value_or(std::pair{element.from, generalised.algebra.zero});
    const Terminals& ends = element.ports[0];
    starts[given > Variable::Through   ? element.content
           : given == Variable::Across ? ends.across
                                       : ends.through] = start;
  }
  for (Element& element : generalised.elements) {
    if (element.law != Law::ThroughStore || !element.holds_displacement() ||
        !element.value.has(variables))
      continue;
    const auto [given, start] =
        element.start.value_or(std::pair{element.from, generalised.algebra.zero});
    if (given != Variable::Through) continue;
    const Sym stretch = rewrite(substitute(content_at(element, start), starts), [&](Sym node) {
      return node.is(Function::Integral) ? generalised.algebra.zero : Sym();
    });
    element.start = {Variable::AcrossIntegral, stretch};
  }
}

/// The integral of an across variable is written as a displacement or a flux, which a steady state
/// keeps.
void use_displacements(GeneralisedNetwork& generalised) {
  const auto read = generalised.signals_read();
  Values displacements;
  for (const Element& element : generalised.elements) {
    if (element.ports.size() != 1 || !read.contains(element.ports[0].across)) continue;
    const Terminals& ends = element.ports[0];
    const bool circuit = !has_position(ends.domain);
    // flux() would read a part that had the node's name.
    if (circuit &&
        std::ranges::count(generalised.elements, generalised.nodes[ends.a], &Element::name) > 0)
      continue;
    const Sym place = generalised.signal_symbol();
    const Quantity what = quantity(ends.domain, Variable::AcrossIntegral);
    const std::string code = ends.across.symbol().name.code;
    SourceText::name(place, std::string(what.signal) + code.substr(code.find('(')), what.unit);
    displacements[call(Function::Integral, ends.across)] = place - element.gap;
  }
  generalised.apply([&](Sym e) { return substitute(e, displacements); });
}

void name_content(const Element& element, const std::string& nodes) {
  const Domain domain = element.ports[0].domain;
  const Quantity what = quantity(
      domain, element.holds_charge() ? Variable::ThroughIntegral : Variable::AcrossIntegral);
  const bool of_nodes = !element.holds_charge() && has_position(domain);
  SourceText::name(element.content,
                   fmt::format("{}({})", what.signal, of_nodes ? nodes : element.name), what.unit);
}

/// A spring's content is the displacement across it, less its length.
void name_signals(GeneralisedNetwork& generalised) {
  const auto read = generalised.signals_read();
  Values stretches;
  for (const Element& element : generalised.elements) {
    for (std::size_t k = 0; k < element.ports.size(); ++k) {
      const Terminals& ends = element.ports[k];
      if (!read.contains(ends.across) && !read.contains(ends.through) &&
          !read.contains(element.content))
        continue;
      const Quantity across = quantity(ends.domain, Variable::Across);
      const Quantity through = quantity(ends.domain, Variable::Through);
      const std::string nodes =
          generalised.nodes[ends.a] + (ends.b == ground ? "" : ", " + generalised.nodes[ends.b]);
      SourceText::name(ends.across, fmt::format("{}({})", across.signal, nodes), across.unit);
      SourceText::name(ends.through,
                       fmt::format("{}({}{})", through.signal, element.name,
                                   element.ports.size() == 1 ? "" : fmt::format(", {}", k + 1)),
                       through.unit);
      if (ends.a == ends.b) stretches[ends.across] = generalised.algebra.zero;
      if (k > 0) continue;
      name_content(element, nodes);
      if (!element.holds_displacement()) continue;
      if (element.is_source()) stretches[element.content] = element.content - element.gap;
      if (const auto start = element.start; element.original && start)
        stretches[element.content] = element.content - element.gap + start->second;
      for (const Attribute& each : netlist_attributes(element, generalised.network)) {
        if (each.name == "length") stretches[element.content] = element.content - each.formula;
      }
    }
  }
  generalised.restate(stretches);
}

std::string describe_value(const std::vector<Attribute>& attributes) {
  if (attributes.empty() || attributes[0].name == "closed") return "";
  const double value =
      attributes[0].formula.has(changing) ? std::nan("") : evaluate(attributes[0].formula);
  return std::isfinite(value) ? format_quantity(value, unit_for(attributes[0].dimension)) : "";
}

std::string table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows[0].size());
  for (const auto& row : rows) {
    for (std::size_t k = 0; k < row.size(); ++k)
      widths[k] = std::max(widths[k], count_characters(row[k]));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t k = 0; k < row.size(); ++k)
      line += "  " + row[k] + std::string(widths[k] - count_characters(row[k]) + 1, ' ');
    text +=
        render::escape(line.substr(0, line.find_last_not_of(' ') + 1), render::Script::Unicode) +
        '\n';
  }
  return text;
}

void add_part(const GeneralisedNetwork& generalised, const Element& element, SourceText& source) {
  const Network& network = generalised.network;
  const std::string_view tag = tag_of(element, network);
  const Wiring wiring = find_component(tag)->wiring;
  std::string comment = element.role;
  if (comment.empty() && !element.original) comment = network.describe(element.part);
  auto& attributes = source.add(std::string(tag), comment).attributes;
  attributes.emplace_back("name", element.name);
  std::string nodes;
  for (const Terminals& ends : element.ports) {
    nodes += (nodes.empty() ? "" : " ") + generalised.nodes[ends.a];
    if (wiring != Wiring::Grounded) nodes += " " + generalised.nodes[ends.b];
  }
  if (wiring == Wiring::Linking) {
    attributes.emplace_back(
        "inductors", fmt::format("{} {}", network.part_names[network.port(element.part, 0).first],
                                 network.part_names[network.port(element.part, 1).first]));
  } else if (wiring != Wiring::Named) {
    attributes.emplace_back("nodes", nodes);
  }
  if (element.ports.size() == 2) {
    const std::string domains =
        domains_attribute(*find_component(tag), element.ports[0].domain, element.ports[1].domain);
    if (!domains.empty()) attributes.emplace_back("domains", domains);
  }
  if (element.law == Law::Solenoid) {
    const Quantity moved = quantity(element.ports[1].domain, Variable::AcrossIntegral);
    SourceText::name(generalised.mover, std::string(moved.symbol), moved.unit);
  }
  source.put(element, netlist_attributes(element, network));
}

}  // namespace

Written write_netlist(GeneralisedNetwork& generalised, const std::string& title,
                      const std::vector<Scale>& scales) {
  const Network& network = generalised.network;
  for (Element& element : generalised.elements) {
    if (element.law == Law::Valve && netlist_tag(element).empty()) {
      generalised.refuse(element.part,
                         "has no counterpart in this conversion, since no mechanical part lets a "
                         "force pass one way only",
                         "convert it to a circuit or to a bond graph");
    }
    if (element.law == Law::Stop && netlist_tag(element).empty()) {
      const Terminals& ends = element.ports[0];
      generalised.refuse(
          element.part,
          fmt::format("has no counterpart in this conversion, since no {} part bounds its {}",
                      traits(ends.domain).name, quantity(ends.domain, element.from).name),
          "take the other analogy, or convert it to a circuit or to a bond graph");
    }
    if (element.law == Law::Transformer && !element.original && may_be_infinite(element.value) &&
        !may_be_infinite(pow(element.value, -1)))
      exchange_ports(element);
  }
  find_first_stretches(generalised);
  find_gaps(generalised);
  name_signals(generalised);
  use_displacements(generalised);
  SourceText source(generalised);
  source.name_energies();
  std::vector<std::vector<std::string>> rows = {{"part", "was", "", "is", ""}};
  for (const Element& element : generalised.elements) {
    add_part(generalised, element, source);
    if (rows.size() > limits::symbolic_parts) continue;
    const auto drive = element.is_source() ? netlist_value(element) : std::nullopt;
    auto& row = rows.emplace_back(std::vector<std::string>{
        element.name, "", "", std::string(tag_of(element, network)),
        describe_value(drive ? std::vector{*drive} : netlist_attributes(element, network))});
    if (!element.role.empty()) continue;
    const ComponentType& type = network.type(element.part);
    row[1] = type.tag;
    if (const auto value = network.constant(element.part, "value"); value && !is_blank(element)) {
      row[2] = describe_value(
          {{"", generalised.algebra.number(Rational::of(*value)),
            attribute_dimension(network, element.part, type.attributes[type.find("value")])}});
    }
  }
  std::vector<std::pair<Sym, std::string>> meanings;
  std::string report = table(rows);
  if (const std::size_t left = generalised.elements.size() + 1 - rows.size(); left > 0)
    report += fmt::format("  and {} more\n", left);
  for (const auto& [symbol, meaning] : scales) {
    meanings.emplace_back(symbol, meaning);
    report += fmt::format("{}  {} = {:.6g}{}{}: {}\n", meanings.size() == 1 ? "\n" : "",
                          symbol.symbol().name.code, symbol.symbol().value.value_or(1),
                          symbol.symbol().unit.empty() ? "" : " ", symbol.symbol().unit, meaning);
  }
  Written result = source.finish("netlist", title, meanings);
  result.report = report;
  return result;
}

}  // namespace galvo::conversion
