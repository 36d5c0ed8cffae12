#include "model/vocabulary.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "physics/component.hpp"
#include "units/units.hpp"

namespace galvo {
namespace {

bool has_part_in(const Netlist& netlist, Domains domains) {
  std::set<std::string_view> tags;
  for (Netlist::Id element = 0; element < netlist.size(); ++element)
    tags.insert(netlist.tag(element));
  return std::ranges::any_of(tags, [&](std::string_view tag) {
    const ComponentType* const type = find_component(tag);
    return type != nullptr && (type->ports.front().fits & ~domains) == 0;
  });
}

template <class Test>
bool any_value(const Netlist& netlist, const Test& test) {
  for (Netlist::Id element = 1; element < netlist.size(); ++element) {
    for (std::size_t k = 0; k < netlist.attribute_count(element); ++k) {
      const auto [key, value] = netlist.attribute(element, k);
      if (key.text != "name" && key.text != "nodes" && key.text != "file" && key.text != "column" &&
          test(value.text))
        return true;
    }
  }
  return false;
}

bool holds_any(std::string_view text, std::initializer_list<std::string_view> pieces) {
  return std::ranges::any_of(
      pieces, [&](std::string_view piece) { return text.find(piece) != std::string_view::npos; });
}

}  // namespace

bool speaks_of_temperature(const Netlist& netlist) {
  for (Netlist::Id element = 1; element < netlist.size(); ++element) {
    if (netlist.tag(element) == "noise") return true;
  }
  return has_part_in(netlist, thermal) || any_value(netlist, [](std::string_view text) {
           return holds_any(text, {"degC", "°C", "ºC", "℃", "kelvin", "Kelvin"});
         });
}

bool may_have_lone_kelvins(const Netlist& netlist) {
  const auto has_k = [](std::string_view text) { return text.find('K') != std::string_view::npos; };
  const auto has_compound = [](std::string_view text) {
    return holds_any(text, {"/K", "K/", "K^-", "K⁻"});
  };
  return any_value(netlist, has_k) &&
         (speaks_of_temperature(netlist) || any_value(netlist, has_compound));
}

std::set<std::string, NameOrder> names_over_units(const Netlist& netlist, NameOrder order) {
  std::set<std::string, NameOrder> names(order);
  if (has_part_in(netlist, thermal | fluid)) return names;
  for (Netlist::Id element = 0; element < netlist.size(); ++element) {
    const auto tag = netlist.tag(element);
    if (tag != "param" && tag != "coordinate" && tag != "repeat") continue;
    if (const auto name = netlist.find(element, tag == "repeat" ? "index" : "name"))
      names.emplace(name->text);
  }
  return names;
}

}  // namespace galvo
