#include "model/network.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "model/bondgraph/graph_names.hpp"

namespace galvo {

double Network::position(NodeId node) const {
  const auto found = positions.find(node);
  return found == positions.end() ? 0 : found->second;
}

std::optional<double> Network::constant(PartId part, std::string_view attribute) const {
  const Signature& shared = signature(part);
  const std::size_t k = shared.type->find(attribute);
  if (k == shared.shapes.size() || shared.shapes[k] == absent) return std::nullopt;
  const auto slot = pool.index_of(shared.shapes[k], Kind::Slot);
  if (!slot) return std::nullopt;
  return numbers_of(part)[*slot];
}

double Network::value(PartId part, std::string_view attribute) const {
  return constant(part, attribute).value_or(type(part).usual(attribute));
}

std::string Network::describe(PartId part) const {
  if (graph) return graph->describe(part_names[part]);
  return std::string(type(part).tag) + " " + quote(part_names[part]);
}

std::string Network::list(const std::vector<PartId>& some) const {
  std::vector<std::string> names;
  names.reserve(some.size());
  for (const PartId part : some) {
    const bonds::Vertex* const element = graph ? graph->element(part_names[part]) : nullptr;
    const std::string name = !graph               ? quote(part_names[part])
                             : element != nullptr ? quote(element->name)
                                                  : describe(part);
    if (!graph || std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return join_words(names);
}

}  // namespace galvo
