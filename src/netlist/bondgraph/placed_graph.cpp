#include "netlist/bondgraph/placed_graph.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "expr/syntax.hpp"
#include "netlist/bondgraph/bond_lowering.hpp"

namespace galvo::bonds {

Variable variable_for(std::string_view name, Domain domain) {
  const bool effort = name == "e" || name == "p" || name == "effort" || name == "momentum";
  const bool integral = name == "q" || name == "p" || name == "displacement" || name == "momentum";
  return static_cast<Variable>((effort == effort_is_across(domain) ? 0 : 1) + (integral ? 2 : 0));
}

PlacedGraph::PlacedGraph(const Netlist& flat, LoadOptions& options, Report& report)
    : written(flat),
      file(read_bond_file(flat, report)),
      network(realise(file)),
      options_(options),
      sets_(options.set) {
  report.throw_if_failed();
  for (auto& [key, each] : network.sites) orient(key.first, key.second, each);
}

bool PlacedGraph::is_across(Kind source, std::size_t bond) const {
  return (source == Kind::Se) == effort_is_across(file.domains[bond]);
}

/// So that the variable which the element's law gives is the bond's own.
void PlacedGraph::orient(std::size_t vertex, std::size_t bond, Site& site) const {
  const Kind kind = file.graph.vertices[vertex].kind;
  // A linear mass keeps its end on the frame, whichever way it counts.
  if (kind == Kind::I && !effort_is_across(file.domains[bond]) && site.b == "0" &&
      !file.graph.vertices[vertex].field && written.find(file.elements[vertex], "value"))
    return;
  if ((kind <= Kind::Sf && !is_across(kind, bond) ? site.through : site.across) < 0)
    site = {site.b, site.a, -site.across, -site.through};
}

std::string_view PlacedGraph::main_key(std::size_t vertex) const {
  const Kind kind = file.graph.vertices[vertex].kind;
  const std::string_view other = kind <= Kind::Sf ? integral_law(kind) : "conductance";
  return written.find(file.elements[vertex], other) ? other : "value";
}

std::optional<Excerpt> PlacedGraph::find(std::size_t vertex, std::string_view key) const {
  const std::string& name = file.graph.vertices[vertex].name;
  for (const auto& [target, value] : sets_) {
    if (target == name + "." + std::string(key) ||
        (target == name && key == main_key(vertex) && !is_parameter(name))) {
      std::erase_if(options_.set,
                    [&, used = target](const Assignment& each) { return each.name == used; });
      return Excerpt{value, span(vertex).start};
    }
  }
  // A source that is given a new value has it in every analysis.
  const auto replaces = [&](const Assignment& set) {
    return set.name == fmt::format("{}.{}", name, main_key(vertex)) ||
           (set.name == name && !is_parameter(name));
  };
  if (key == "dc" && std::ranges::any_of(sets_, replaces)) return std::nullopt;
  return written.find(file.elements[vertex], key);
}

bool PlacedGraph::has_start_parameter(std::size_t vertex) const {
  const Vertex& own = file.graph.vertices[vertex];
  const auto start = find(vertex, "q0");
  if (!start || start->text == "0" || own.field || is_parameter(start_parameter(own))) return false;
  return own.is_junction() || has_position(file.domains[own.bonds.back()]);
}

std::optional<std::string> PlacedGraph::start_displacement(std::size_t vertex) const {
  if (has_start_parameter(vertex)) return start_parameter(file.graph.vertices[vertex]);
  const auto start = find(vertex, "q0");
  return start ? std::optional(fmt::format("({})", start->text)) : std::nullopt;
}

std::string PlacedGraph::nodes_of(std::size_t vertex, std::size_t port) const {
  const Site& own = site(vertex, file.graph.vertices[vertex].bonds[port]);
  return own.a + " " + own.b;
}

bool PlacedGraph::is_reversed(std::size_t k) const {
  const Vertex& vertex = file.graph.vertices[k];
  if (vertex.is_element()) return false;
  const bool first = effort_is_across(file.domains[vertex.bonds[0]]);
  const bool second = effort_is_across(file.domains[vertex.bonds[1]]);
  if (main_key(k) == "conductance") return first && !second;
  return !first && (vertex.kind == Kind::TF || second);
}

bool PlacedGraph::is_second_word(std::size_t k, std::string_view key, std::string_view first,
                                 std::string_view second) const {
  const Excerpt word = find(k, key).value_or(Excerpt{first});
  if (equal_ignoring_case(word.text, first)) return false;
  if (equal_ignoring_case(word.text, second)) return true;
  throw ParseError{word.span(), fmt::format("'{}' cannot be {}", key, quote(word.text)),
                   fmt::format(R"(write "{}" or "{}")", first, second)};
}

bool PlacedGraph::is_turned(std::size_t k) const {
  return is_second_word(k, "valve", "forward", "reverse") ||
         is_second_word(k, "amplifier", "direct", "inverting");
}

std::string PlacedGraph::port_part(std::size_t field, std::size_t port) const {
  return fmt::format("{}.port{}", file.graph.vertices[field].name, port + 1);
}

std::string PlacedGraph::field_coordinate(std::size_t field, std::size_t port) const {
  const std::string& name = file.graph.vertices[field].name;
  return fmt::format("{}.z{}", is_name(name) ? name : fmt::format("field{}", field), port + 1);
}

void PlacedGraph::require_power(std::size_t k, Domain domain) const {
  if (traits(domain).has_power) return;
  throw ParseError{span(k),
                   fmt::format("{} cannot take a {} bond, whose effort times its flow is no power",
                               quote(file.graph.vertices[k].name), traits(domain).name),
                   "drive it by an Sf whose value is effort(R) * flow(R)"};
}

}  // namespace galvo::bonds
