#include "model/heat_ports.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "physics/component.hpp"

namespace galvo {
namespace {

std::optional<Excerpt> heat_node(const Netlist& netlist, Netlist::Id element) {
  const auto node = netlist.find(element, "heat");
  const ComponentType* const type = node ? find_component(netlist.tag(element)) : nullptr;
  return type != nullptr && type->side_terminals == "heat" ? node : std::nullopt;
}

void copy_with_heat(const Netlist& from, Netlist::Id element, Netlist& to) {
  const Netlist::Id copy = to.open(from.tag(element), from.span(element).start);
  for (std::size_t k = 0; k < from.attribute_count(element); ++k)
    to.add_attribute(from.attribute(element, k).key, from.attribute(element, k).value);
  for (auto child = element + 1; child < from.end(element); child = from.end(child))
    copy_with_heat(from, child, to);
  to.close(copy);

  const auto node = heat_node(from, element);
  const auto name = from.find(element, "name");
  if (!node || !name) return;
  const Netlist::Id source =
      to.open(traits(first_of(thermal)).tags.through_source, from.span(element).start);
  const auto put = [&](std::string_view key, const std::string& text, Excerpt written) {
    to.add_attribute({key, written.start}, {text, written.start, written.span().length});
  };
  put("name", fmt::format("{}.heat", name->text), *name);
  // With the first node written out, a list of two is refused as too long.
  put("nodes", node->text.empty() ? "" : fmt::format("0 {}", node->text), *node);
  // In capitals, so that a table called loss does not hide it.
  put("value", fmt::format("LOSS({})", name->text), *node);
  to.close(source);
}

}  // namespace

std::optional<Netlist> with_heat_sources(const Netlist& netlist) {
  for (Netlist::Id element = 0; element < netlist.size(); ++element) {
    if (!heat_node(netlist, element)) continue;
    Netlist copy;
    copy_with_heat(netlist, 0, copy);
    return copy;
  }
  return std::nullopt;
}

bool is_heat_port(const Network& network, PartId source) {
  const std::string_view name = network.part_names[source];
  return name.ends_with(".heat") &&
         network.part_names.find(name.substr(0, name.rfind('.'))).has_value();
}

std::optional<NodeId> heated_node(const Network& network, PartId part) {
  const auto source = network.part_names.find(fmt::format("{}.heat", network.part_names[part]));
  if (!source || network.type(*source).has_power()) return std::nullopt;
  return network.port(*source, 0).second;
}

}  // namespace galvo
