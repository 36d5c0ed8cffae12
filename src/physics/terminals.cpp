#include "physics/terminals.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace galvo {

std::vector<std::string_view> terminals_of(const ComponentType& type) {
  if (!type.terminals.empty()) return split_list(type.terminals);
  std::vector<std::string_view> names;
  for (const Port& port : type.ports) {
    for (const auto name : split_list(port.nodes)) names.push_back(name);
  }
  return names;
}

std::vector<PortEnd> port_ends(const ComponentType& type,
                               const std::function<bool(std::size_t)>& is_needed) {
  using enum PortEnd::Is;
  const auto listed = terminals_of(type);
  const auto sides = split_list(type.side_terminals);
  std::vector<PortEnd> ends;
  for (const Port& port : type.ports) {
    for (const auto name : split_list(port.nodes)) {
      const auto place = std::ranges::find(listed, name);
      PortEnd end{Listed, name, static_cast<std::size_t>(place - listed.begin())};
      if (place == listed.end()) end.is = std::ranges::count(sides, name) > 0 ? Side : Inner;
      ends.push_back(name == "0" ? PortEnd{} : end);
    }
  }
  for (std::size_t k = 0; is_needed && k < type.ports.size(); ++k) {
    if (type.ports[k].needs.empty() || is_needed(k)) continue;
    const PortEnd first = ends[2 * k];
    const PortEnd second = std::exchange(ends[2 * k + 1], first);
    // An inner node belongs to the first port that names it.
    const bool owned = second.is == Inner && std::find(ends.begin(), ends.begin() + 2 * k,
                                                       second) == ends.begin() + 2 * k;
    if (owned) std::ranges::replace(ends, second, first);
  }
  return ends;
}

}  // namespace galvo
