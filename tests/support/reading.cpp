#include "support/reading.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <map>

namespace galvo::test {
namespace {

using namespace picture;

struct Wire {
  Point from;
  Point to;

  [[nodiscard]] bool holds(Point at) const {
    return Box{at.x, at.y, at.x, at.y}.grown(0.1).meets(from, to);
  }
};

std::vector<Wire> wires_of(const Picture& picture) {
  std::vector<Wire> wires;
  for (const Shape& shape : picture.shapes) {
    if (shape.meaning.purpose != Purpose::Wire) continue;
    const auto& points = std::get<Path>(shape.form).points;
    for (std::size_t k = 1; k < points.size(); ++k) wires.push_back({points[k - 1], points[k]});
  }
  return wires;
}

}  // namespace

std::vector<std::string> clashes(const Picture& picture) {
  std::vector<std::string> found;
  std::map<std::size_t, Box> symbols;
  for (const Shape& shape : picture.shapes) {
    if (shape.meaning.purpose == Purpose::Symbol) {
      symbols[shape.meaning.owner].include(shape.bounds());
    } else if (const auto* words = std::get_if<Text>(&shape.form)) {
      for (const Shape& other : picture.shapes) {
        if (&other != &shape && other.meets(words->bounds())) found.push_back(words->text);
      }
    }
  }
  const auto wires = wires_of(picture);
  for (const auto& [owner, box] : symbols) {
    for (const auto& [from, to] : wires) {
      if (box.grown(-1.5).meets(from, to)) found.emplace_back("a wire through a symbol");
    }
    for (const auto& [other, its] : symbols) {
      if (other != owner && box.meets(its)) found.emplace_back("two symbols");
    }
  }
  return found;
}

std::vector<std::string> miswirings(const Network& network, const drawing::Schematic& drawn) {
  const auto wires = wires_of(drawn.picture);
  boost::disjoint_sets_with_storage<> nets(wires.size());
  for (std::size_t k = 0; k < wires.size(); ++k) {
    for (std::size_t j = 0; j < wires.size(); ++j) {
      if (wires[k].holds(wires[j].from) || wires[k].holds(wires[j].to)) nets.union_set(k, j);
    }
  }
  const auto wire_at = [&](Point at) {
    return static_cast<std::size_t>(
        std::ranges::find_if(wires, [&](const Wire& each) { return each.holds(at); }) -
        wires.begin());
  };
  for (const auto& [end, start] : drawn.continuations) nets.union_set(wire_at(end), wire_at(start));
  std::vector<std::string> found;
  std::map<std::size_t, NodeId> node_of;
  std::map<NodeId, std::size_t> net_of;
  for (const drawing::Terminal& terminal : drawn.terminals) {
    const std::string name(network.node_names[terminal.node]);
    if (wire_at(terminal.at) == wires.size()) return {"no wire reaches " + name};
    const std::size_t net = nets.find_set(wire_at(terminal.at));
    if (node_of.emplace(net, terminal.node).first->second != terminal.node)
      found.push_back(name + " is shorted to another node");
    if (terminal.node != ground && network.domains[terminal.node] == Domain::Electrical &&
        net_of.emplace(terminal.node, net).first->second != net)
      found.push_back(name + " is in pieces");
  }
  return found;
}

Box box_of(const Picture& picture, const std::string& part) {
  Box box;
  for (const Shape& shape : picture.shapes) {
    if (shape.meaning.part == part && !std::holds_alternative<Text>(shape.form))
      box.include(shape.bounds());
  }
  return box;
}

std::vector<std::string> words_of(const Picture& picture, const std::string& part) {
  std::vector<std::string> all;
  for (const Shape& shape : picture.shapes) {
    const auto* words = std::get_if<Text>(&shape.form);
    if (words != nullptr && (part.empty() || shape.meaning.part == part))
      all.push_back(words->text + words->subscript);
  }
  return all;
}

}  // namespace galvo::test
