#include "graphics/schematic/abridgement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "graphics/canvas/picture.hpp"

namespace galvo::drawing {
namespace {

/// A deck's diode D1 becomes several parts, such as D1.RS, which joins it at the node D1#RS.
void hide_inside_diodes(const Network& network, Abridgement& result) {
  for (PartId part = 0; part < network.part_count(); ++part) {
    std::string name(network.part_names[part]);
    const std::size_t dot = name.rfind('.');
    const auto owner =
        dot == std::string::npos ? std::nullopt : network.part_names.find(name.substr(0, dot));
    if (!owner || network.type(*owner).glyph != Glyph::Diode ||
        network.signature(part).ports.size() != 1)
      continue;
    name[dot] = '#';
    const auto [a, b] = network.port(part, 0);
    const auto inner = network.node_names.find(name);
    if (inner == a || inner == b) {
      result.shown_as[inner == a ? a : b] = inner == a ? b : a;
      result.hidden[part] = true;
    } else if (network.type(part).glyph == Glyph::Diode &&
               network.port(*owner, 0) == std::pair(a, b)) {
      result.hidden[part] = true;
    }
  }
}

/// A mechanism is drawn whole, so what holds a piece of one stays open.
bool holds_mechanism(const Network& network, PartId first, PartId end) {
  for (PartId part = first; part < end; ++part) {
    if (network.type(part).wiring >= Wiring::Named) return true;
  }
  return false;
}

/// The nodes of some parts, in the order of their ports.
std::vector<NodeId> nodes_of_parts(const Network& network, PartId first, PartId end) {
  std::vector<NodeId> nodes;
  for (PartId part = first; part < end; ++part) {
    const auto& ports = network.signature(part).ports;
    for (std::size_t k = 0; k < ports.size(); ++k) {
      if (!ports[k].linked)
        nodes.insert(nodes.end(), {network.port(part, k).first, network.port(part, k).second});
    }
  }
  return nodes;
}

/// A repeat is shown by its first two turns and its last, and by those that other parts tap.
class Fold {
 public:
  Fold(const Network& network, const std::vector<PartId>& turns)
      : network_(network), turns_(turns) {
    for (std::size_t k = 0; k + 1 < turns.size(); ++k)
      nodes_.push_back(nodes_of_parts(network, turns[k], turns[k + 1]));
    for (const NodeId node : nodes_of_parts(network, 0, turns.front())) outside_.insert(node);
    for (const NodeId node : nodes_of_parts(network, turns.back(), network.part_count()))
      outside_.insert(node);
  }

  void apply(Abridgement& result) {
    constexpr std::size_t fewest_hidden = 2;  // an ellipsis takes as much room as one turn
    if (nodes_.size() < 3 + fewest_hidden || !is_regular()) return;
    for (std::size_t first = 2, end = 2; end < nodes_.size(); ++end) {
      if (end + 1 < nodes_.size() && !is_tapped(end)) continue;
      if (end >= first + fewest_hidden) hide(first, end, result);
      first = end + 1;
    }
  }

 private:
  /// Whether each turn is wired as the second is, and joins only its neighbours and shared nodes.
  bool is_regular() {
    if (nodes_[0].empty() || holds_mechanism(network_, turns_.front(), turns_.back())) return false;
    std::map<NodeId, std::set<std::size_t>> users;
    for (std::size_t k = 0; k < nodes_.size(); ++k) {
      for (const NodeId node : nodes_[k]) users[node].insert(k);
    }
    for (const auto& [node, turns] : users) {
      if (turns.size() == nodes_.size()) {
        shared_.insert(node);
      } else if (*turns.rbegin() > *turns.begin() + 1) {
        return false;
      }
    }
    for (std::size_t k = 1; k < nodes_.size(); ++k) {
      if (nodes_[k].size() != nodes_[0].size() || links(k) != links(1)) return false;
    }
    return true;
  }

  /// The places of each node that a turn takes over: in the turn before, and in its own.
  [[nodiscard]] std::map<std::size_t, std::size_t> links(std::size_t turn) const {
    std::map<NodeId, std::size_t> before;
    for (std::size_t k = 0; k < nodes_[turn - 1].size(); ++k)
      before.emplace(nodes_[turn - 1][k], k);
    std::map<std::size_t, std::size_t> found;
    for (std::size_t k = 0; k < nodes_[turn].size(); ++k) {
      const auto place = before.find(nodes_[turn][k]);
      if (place != before.end() && !shared_.contains(place->first)) found.emplace(place->second, k);
    }
    return found;
  }

  [[nodiscard]] bool is_tapped(std::size_t turn) const {
    return std::ranges::any_of(nodes_[turn], [&](NodeId node) {
      return outside_.contains(node) && !shared_.contains(node);
    });
  }

  /// The name of a turn's first part, or of its instance.
  [[nodiscard]] std::string name_of(std::size_t turn) const {
    const std::string_view name = network_.part_names[turns_[turn]];
    return picture::shortened(name.substr(0, name.find('.')), 14);
  }

  void hide(std::size_t first, std::size_t end, Abridgement& result) const {
    std::fill(result.hidden.begin() + turns_[first], result.hidden.begin() + turns_[end], true);
    const std::string text = fmt::format("{} more", end - first);
    const auto joins = links(end);
    for (const auto& [before, after] : joins)
      result.gaps.push_back({nodes_[first - 1][before], nodes_[end][after], turns_[first], text});
    if (joins.empty())
      result.captions.push_back(fmt::format("{} to {}: {} of the same are not shown",
                                            name_of(first), name_of(end - 1), text));
  }

  const Network& network_;
  const std::vector<PartId>& turns_;
  std::vector<std::vector<NodeId>> nodes_;  // of each turn
  std::set<NodeId> outside_;                // that other parts use
  std::set<NodeId> shared_;                 // that every turn uses
};

}  // namespace

Abridgement abridge(const Network& network, bool open) {
  Abridgement result{std::vector<bool>(network.parts.size()),
                     std::vector<NodeId>(network.node_names.size())};
  std::iota(result.shown_as.begin(), result.shown_as.end(), 0);
  if (!open && network.outline) {
    for (const auto& turns : network.outline->repeats) {
      if (turns.size() > 1) Fold(network, turns).apply(result);
    }
    for (const Outline::Instance& each : network.outline->instances) {
      // One box alone would say nothing.
      const bool is_all = each.end - each.first == network.part_count();
      if (each.first == each.end || result.hidden[each.first] || is_all ||
          holds_mechanism(network, each.first, each.end))
        continue;
      result.boxes.push_back(&each);
      std::fill(result.hidden.begin() + each.first, result.hidden.begin() + each.end, true);
    }
  }
  hide_inside_diodes(network, result);
  return result;
}

}  // namespace galvo::drawing
