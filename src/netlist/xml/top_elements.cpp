#include "netlist/xml/top_elements.hpp"

#include <algorithm>
#include <pugixml.hpp>

#include "base/text.hpp"

namespace galvo {

std::string TopElement::operator[](std::string_view key) const {
  const auto found = attributes.find(key);
  return found == attributes.end() ? "" : found->second;
}

std::vector<TopElement> top_elements(std::string_view text) {
  pugi::xml_document xml;
  if (!xml.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8))
    return {};
  std::vector<TopElement> elements;
  std::ptrdiff_t counted = 0;
  int line = 1;
  const auto add = [&](pugi::xml_node node) {
    const std::ptrdiff_t start = std::clamp(node.offset_debug(), counted, std::ssize(text));
    line += static_cast<int>(std::count(text.begin() + counted, text.begin() + start, '\n'));
    counted = start;
    TopElement element{to_lower(node.name()), {}, line};
    std::ranges::replace(element.tag, '_', '-');
    for (const auto each : node.attributes())
      element.attributes.emplace(to_lower(each.name()), trim(each.value()));
    elements.push_back(std::move(element));
  };
  add(xml.document_element());
  for (const auto node : xml.document_element().children()) {
    if (node.type() == pugi::node_element) add(node);
  }
  return elements;
}

}  // namespace galvo
