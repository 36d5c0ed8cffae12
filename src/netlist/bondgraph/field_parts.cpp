#include "netlist/bondgraph/field_parts.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "netlist/bondgraph/signal_calls.hpp"

namespace galvo::bonds {
namespace {

/// The signal that reads a law's variable.
std::string_view signal_for(std::string_view variable) {
  return std::array{"effort", "flow", "momentum", "displacement"}.at(
      std::string_view("efpq").find(variable));
}

/// What turns a field's coordinate, or its rate, into the variable of the port.
Dimension field_scale(const PlacedGraph& placed, std::size_t k, std::size_t port,
                      const FieldLaw& law) {
  const Domain domain = placed.file.domains[placed.file.graph.vertices[k].bonds[port]];
  return quantity(domain, variable_for(law.in_effort() ? "p" : "q", domain)).dimension / si::metre;
}

/// A formula in the variables of a field's ports, with what `port` makes of each.
std::string with_ports(std::string_view text, const FieldLaw& law, std::size_t ports,
                       const std::function<std::string(std::size_t)>& port) {
  return map_names(text, [&](std::string_view word, std::optional<std::string_view> argument) {
    std::optional<std::string> found;
    for (std::size_t k = 0; k < ports && !argument && word.starts_with(law.variable); ++k) {
      if (word.substr(1) == std::to_string(k + 1)) found = port(k);
    }
    return found;
  });
}

/// The same in a store's coordinates.
std::string in_coordinates(const PlacedGraph& placed, std::size_t k, const FieldLaw& law,
                           Excerpt text) {
  const bool units = has_units(placed.written, placed.file, text);
  return with_ports(
      text.text, law, placed.file.graph.vertices[k].bonds.size(), [&](std::size_t port) {
        return fmt::format("({}({}){})", law.in_integral() ? "x" : "v",
                           placed.field_coordinate(k, port),
                           units ? unit_factor(field_scale(placed, k, port, law)) : "");
      });
}

}  // namespace

std::pair<FieldLaw, Excerpt> field_law(const PlacedGraph& placed, std::size_t k) {
  const Vertex& vertex = placed.file.graph.vertices[k];
  std::vector<std::pair<FieldLaw, Excerpt>> given;
  for (const FieldLaw& law : field_laws) {
    if (const auto text = law.kind == vertex.kind ? placed.find(k, law.attribute) : std::nullopt)
      given.emplace_back(law, *text);
  }
  const Netlist::Id element = placed.file.elements[k];
  for (std::size_t place = 0; place < placed.written.attribute_count(element); ++place) {
    const Excerpt key = placed.written.attribute(element, place).key;
    const std::string word = to_lower(key.text);
    const FieldLaw& law = given.front().first;
    if (word == "name" || word == "domain" || word == law.attribute ||
        word == fmt::format("{}0", law.variable))
      continue;
    throw ParseError{key.span(),
                     fmt::format("field {} is given by its '{}', so it takes no {}",
                                 quote(vertex.name), law.attribute, quote(key.text)),
                     vertex.kind == Kind::R
                         ? "give it one law"
                         : fmt::format("give it one law, and start it from '{}0'", law.variable)};
  }
  return given.front();
}

std::string field_content(const PlacedGraph& placed, std::size_t k, std::size_t port) {
  const auto [law, text] = field_law(placed, k);
  if (law.in_integral()) {
    return fmt::format("(x({}){})", placed.field_coordinate(k, port),
                       unit_factor(field_scale(placed, k, port, law)));
  }
  const auto rows =
      matrix_rows(text, placed.file.graph.vertices[k].bonds.size(), law.variable, true);
  return "(" + in_coordinates(placed, k, law, {rows[port], text.start, text.span().length}) + ")";
}

void add_store_field(const PlacedGraph& placed, std::size_t k, LoweredNetlist& out) {
  const Vertex& vertex = placed.file.graph.vertices[k];
  const std::size_t ports = vertex.bonds.size();
  const Location where = placed.span(k).start;
  const auto [law, text] = field_law(placed, k);
  if (!signal_calls(text.text).empty()) {
    throw ParseError{text.span(), "the energy of field " + quote(vertex.name) + " reads a signal",
                     "it would not be conserved; give the field a bond for that variable"};
  }
  const auto start = placed.find(k, fmt::format("{}0", law.variable));
  const auto starts = start ? items_by_port(*start, ports) : std::vector<Excerpt>();
  constexpr Domain inner = Domain::Translational;
  for (std::size_t port = 0; port < ports; ++port) {
    const Domain domain = placed.file.domains[vertex.bonds[port]];
    placed.require_power(k, domain);
    const std::string_view tag =
        law.in_effort() == effort_is_across(domain) ? coupling_tag(domain, inner) : "gyrator";
    out.begin(tag, where, placed.port_part(k, port),
              placed.nodes_of(k, port) + " " + placed.field_coordinate(k, port) + " 0");
    out.put_domains(tag, domain, inner);
    out.put("value", "1");
    out.open("coordinate", where);
    out.put("name", placed.field_coordinate(k, port));
    if (starts.empty()) continue;
    const bool units = has_units(placed.written, placed.file, starts[port]);
    out.put(law.in_integral() ? "x0" : "v0",
            fmt::format("({}){}", starts[port].text,
                        units ? unit_factor(field_scale(placed, k, port, law).pow(-1)) : ""),
            starts[port].start);
  }
  std::string energy(text.text);
  if (law.is_matrix) {
    const auto rows = matrix_rows(text, ports, law.variable, true);
    energy = "0";
    for (std::size_t port = 0; port < ports; ++port)
      energy += fmt::format(" + {}{} * ({}) / 2", law.variable, port + 1, rows[port]);
  }
  const std::string formula =
      in_coordinates(placed, k, law, {energy, text.start, text.span().length});
  out.open("energy", where);
  out.put("name", vertex.name);
  out.put_translated(law.in_integral() ? "potential" : "kinetic", formula, text);
}

void add_loss_field(const PlacedGraph& placed, std::size_t k, SignalRestater& signals,
                    LoweredNetlist& out) {
  const Vertex& vertex = placed.file.graph.vertices[k];
  const std::size_t ports = vertex.bonds.size();
  const auto given = field_law(placed, k);
  const FieldLaw& law = given.first;
  const Excerpt text = given.second;
  std::vector<std::string> rows;
  if (law.is_matrix) rows = matrix_rows(text, ports, law.variable, false);
  for (std::size_t port = 0; port < ports; ++port) {
    const std::string formula = with_ports(
        law.is_matrix ? rows[port] : items_by_port(text, ports)[port].text, law, ports,
        [&](std::size_t other) {
          return other == port
                     ? std::string(law.variable)
                     : fmt::format("{}({}, {})", signal_for(law.variable), vertex.name, other + 1);
        });
    const Domain domain = placed.file.domains[vertex.bonds[port]];
    const std::string_view tag = traits(domain).tags.loss;
    out.begin(tag, placed.span(k).start, placed.port_part(k, port), placed.nodes_of(k, port));
    const auto [key, own] =
        signals.law(tag, domain, law.variable, {formula, text.start, text.span().length});
    out.put_translated(key, own, text);
  }
}

}  // namespace galvo::bonds
