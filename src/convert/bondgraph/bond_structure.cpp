#include "convert/bondgraph/bond_structure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>

#include "convert/analogue/islands.hpp"
#include "convert/analogue/rescale.hpp"
#include "convert/bondgraph/bond_simplify.hpp"
#include "symbolic/functions.hpp"

namespace galvo::conversion {
namespace {

/// Ports in series or in parallel between two nodes, or one port.
struct Group {
  enum class Joint : std::uint8_t { Port, Series, Parallel };
  NodeId a = ground;
  NodeId b = ground;
  Joint joint = Joint::Port;
  Place place;
  std::vector<Group> members;  ///< Each runs from the side of `a` to that of `b`.
  int sign = 1;                ///< Of a port: whether it runs that way itself.
  int depth = 0;

  void turn() {
    std::swap(a, b);
    sign = -sign;
    for (Group& member : members) member.turn();
  }
  [[nodiscard]] bool touches(NodeId node) const { return a == node || b == node; }
};

/// The members of `group`, as those of a group of this kind.
std::vector<Group> members_as(Group::Joint joint, Group group) {
  if (group.joint == joint) return std::move(group.members);
  std::vector<Group> alone;
  alone.push_back(std::move(group));
  return alone;
}

Group combine(Group::Joint joint, NodeId a, NodeId b, Group first, Group second) {
  const auto depth = [&](const Group& each) { return each.depth + (each.joint == joint ? 0 : 1); };
  Group whole{a, b, joint, {}, {}, 1, std::max(depth(first), depth(second))};
  whole.members = members_as(joint, std::move(first));
  std::ranges::move(members_as(joint, std::move(second)), std::back_inserter(whole.members));
  return whole;
}

/// Joins groups that are in parallel or in series, until none are or two are left.
class Reduction {
 public:
  explicit Reduction(std::vector<Group> groups)
      : groups_(std::move(groups)), left_(groups_.size()), gone_(left_) {}

  std::vector<Group> run() {
    for (std::size_t k = 0; k < groups_.size(); ++k) enter(k);
    for (; !open_.empty() && left_ > 2; open_.pop_front()) join_at(open_.front());
    std::vector<Group> kept;
    for (std::size_t k = 0; k < groups_.size(); ++k) {
      if (!gone_[k]) kept.push_back(std::move(groups_[k]));
    }
    return kept;
  }

 private:
  /// Groups are followed by recursion, and a ladder nests twice as deep as it is long.
  static constexpr int deepest = 100;

  [[nodiscard]] std::pair<NodeId, NodeId> ends(std::size_t k) const {
    return std::minmax(groups_[k].a, groups_[k].b);
  }

  void enter(std::size_t k) {
    const auto [place, added] = between_.emplace(ends(k), k);
    for (const NodeId node : {groups_[k].a, groups_[k].b}) open_.push_back(node);
    if (added || left_ <= 2) {
      for (const NodeId node : {groups_[k].a, groups_[k].b}) at_[node].insert(k);
      return;
    }
    Group& first = groups_[place->second];
    if (groups_[k].a != first.a) groups_[k].turn();
    const auto [a, b] = std::pair{first.a, first.b};
    first = combine(Group::Joint::Parallel, a, b, std::move(first), take(k));
  }

  Group take(std::size_t k) {
    gone_[k] = true;
    --left_;
    return std::move(groups_[k]);
  }

  void join_at(NodeId node) {
    if (at_[node].size() != 2) return;
    std::array both = {*at_[node].begin(), *at_[node].rbegin()};
    // Only the smaller is ever turned round.
    if (groups_[both[1]].members.size() > groups_[both[0]].members.size() + 8)
      std::swap(both[0], both[1]);
    if (std::max(groups_[both[0]].depth, groups_[both[1]].depth) >= deepest) return;
    for (const std::size_t k : both) {
      between_.erase(ends(k));
      for (const NodeId end : {groups_[k].a, groups_[k].b}) at_[end].erase(k);
    }
    Group& first = groups_[both[0]];
    Group second = take(both[1]);
    const bool before = first.a == node;
    if ((second.b == node) != before) second.turn();
    const auto [a, b] = before ? std::pair{second.a, first.b} : std::pair{first.a, second.b};
    first = combine(Group::Joint::Series, a, b, std::move(first), std::move(second));
    enter(both[0]);
  }

  std::vector<Group> groups_;
  std::size_t left_;
  std::vector<bool> gone_;
  std::map<std::pair<NodeId, NodeId>, std::size_t> between_;
  std::unordered_map<NodeId, std::set<std::size_t>> at_;
  std::deque<NodeId> open_;
};

bonds::Kind kind_of(const Element& element) {
  const bool circuit = effort_is_across(element.ports[0].domain);
  if (element.ports.size() == 2 && element.law < Law::Solenoid) {
    const bool alike = circuit == (effort_is_across(element.ports[1].domain));
    return (element.law == Law::Transformer) == alike ? bonds::Kind::TF : bonds::Kind::GY;
  }
  if (element.is_source())
    return (element.law == Law::AcrossSource) == circuit ? bonds::Kind::Se : bonds::Kind::Sf;
  if (element.law == Law::Loss || element.law == Law::Valve || element.law >= Law::Friction)
    return bonds::Kind::R;
  return element.holds_charge() == circuit ? bonds::Kind::C : bonds::Kind::I;
}

class Builder {
 public:
  explicit Builder(GeneralisedNetwork& generalised) : generalised_(generalised) {
    for (const Element& element : generalised.elements) {
      result_.graph.vertices.push_back({kind_of(element),
                                        element.name,
                                        {},
                                        element.is_store() && element.linear &&
                                            element.from <= Variable::Through &&
                                            vanishes(element.value),
                                        false,
                                        element.law == Law::Amplifier});
      result_.domains.push_back(element.ports[0].domain);
      result_.leads.emplace_back(element.ports.size());
    }
  }

  BondStructure run(const std::set<std::size_t>& links) {
    for (const Places& block : blocks_of(generalised_, generalised_.places())) add_block(block);
    for (std::size_t k = 0; k < result_.leads.size(); ++k) {
      for (std::size_t port = 0; port < result_.leads[k].size(); ++port)
        result_.graph.vertices[k].bonds[port] = result_.leads[k][port].bond;
    }
    simplify(generalised_, links, result_);
    order_ports();
    name_coordinates();
    number_junctions();
    return std::move(result_);
  }

 private:
  /// The first bond that is written to an element with two ports is that of its first.
  void order_ports() {
    bonds::BondGraph& graph = result_.graph;
    for (std::size_t k = 0; k < result_.leads.size(); ++k) {
      const auto& own = graph.vertices[k].bonds;
      if (!graph.vertices[k].is_element() || own.size() < 2 || own[0] < own[1]) continue;
      const std::size_t first = own[1];
      const std::size_t second = own[0];
      const auto exchange = [&](std::size_t& bond) {
        bond = bond == first ? second : bond == second ? first : bond;
      };
      for (const std::size_t end :
           std::set{k, graph.bonds[first].other(k), graph.bonds[second].other(k)}) {
        std::ranges::for_each(graph.vertices[end].bonds, exchange);
        if (end < result_.leads.size())
          std::ranges::for_each(result_.leads[end], exchange, &BondStructure::Lead::bond);
      }
      std::swap(graph.bonds[first], graph.bonds[second]);
    }
  }

  void name_coordinates() {
    const auto& listed = generalised_.network.coordinates;
    std::set<NodeId> unnamed(listed.begin(), listed.end());
    for (const Element& element : generalised_.elements) taken_.insert(element.name);
    for (const Place place : generalised_.places()) {
      const Terminals& ends = generalised_.at(place);
      const BondStructure::Lead lead = result_.leads[place.element][place.port];
      const std::size_t k = result_.graph.bonds[lead.bond].other(place.element);
      bonds::Vertex& junction = result_.graph.vertices[k];
      if (!has_position(ends.domain) || junction.kind != bonds::Kind::One || !junction.name.empty())
        continue;
      const auto [a, b] = lead.flow > 0 ? std::pair{ends.a, ends.b} : std::pair{ends.b, ends.a};
      const bool named =
          b == ground && unnamed.erase(a) > 0 && taken_.insert(generalised_.nodes[a]).second;
      if (named) junction.name = generalised_.nodes[a];
      if (named || !result_.origins.contains(k)) result_.origins[k] = generalised_.first_gap(a, b);
    }
  }

  void number_junctions() {
    std::array<int, 2> counts{};
    for (bonds::Vertex& vertex : result_.graph.vertices) {
      if (!vertex.name.empty()) continue;
      const bool zero = vertex.kind == bonds::Kind::Zero;
      while (vertex.name.empty() || taken_.contains(vertex.name))
        vertex.name = fmt::format("{}{}", zero ? "e" : "f", ++counts.at(zero ? 0 : 1));
    }
  }

  [[nodiscard]] bonds::Kind kind_for(Group::Joint joint) const {
    const bool common_effort = (joint == Group::Joint::Parallel) == (effort_is_across(domain_));
    return common_effort ? bonds::Kind::Zero : bonds::Kind::One;
  }

  /// The signs of a port's bond to a junction of this kind.
  BondStructure::Lead& lead_for(const Group& port, bonds::Kind junction) {
    BondStructure::Lead& lead =
        result_.leads[port.place.element][port.place.port] = {0, port.sign, port.sign};
    // Turning a bond round changes the sign of the variable that its junction sums.
    if (gives_power(port.place)) (junction == bonds::Kind::Zero ? lead.flow : lead.effort) *= -1;
    return lead;
  }

  /// Bonds two ports to each other, if power would only pass through their junction.
  bool join_directly(const Group& loop) {
    if (loop.members.size() != 2 || loop.depth > 1) return false;
    const Place first = loop.members[0].place;
    const Place second = loop.members[1].place;
    if (gives_power(first) == gives_power(second) || first.element == second.element) return false;
    const std::size_t bond = gives_power(first) ? result_.graph.join(first.element, second.element)
                                                : result_.graph.join(second.element, first.element);
    for (const Group& port : loop.members) lead_for(port, kind_for(loop.joint)).bond = bond;
    return true;
  }

  std::size_t add_junction(Group::Joint joint) {
    result_.graph.vertices.push_back({kind_for(joint), "", {}});
    result_.domains.push_back(domain_);
    return result_.domains.size() - 1;
  }

  /// Whether a port's bond points away from its element.
  [[nodiscard]] bool gives_power(Place place) const {
    const Element& element = generalised_.elements[place.element];
    return element.is_source() || (place.port == 1 && element.law < Law::Solenoid);
  }

  /// Whether the source, or else the mass or the coupling, among a group's own ports would have a
  /// minus sign at its junction.
  [[nodiscard]] bool leans_back(const Group& group) const {
    const auto rank = [&](const Group& member) {
      if (member.joint != Group::Joint::Port) return 4;
      const Element& element = generalised_.elements[member.place.element];
      return element.is_source()               ? 0
             : element.law == Law::AcrossStore ? 1
             : element.ports.size() == 2       ? 2
                                               : 3;
    };
    const Group& first = *std::ranges::min_element(group.members, {}, rank);
    if (rank(first) == 4) return false;
    const bonds::Kind kind = result_.graph.vertices[first.place.element].kind;
    const bool summed = kind <= bonds::Kind::Sf &&
                        (kind == bonds::Kind::Se) == (kind_for(group.joint) == bonds::Kind::One);
    return (first.sign < 0) != summed;
  }

  /// Bonds a group to a junction, which gives it its own across or through variable.
  void attach(const Group& group, std::size_t junction) {
    if (group.joint != Group::Joint::Port) {
      const std::size_t inner = add_junction(group.joint);
      // Turning this bond round changes the sign of everything beyond it.
      Group facing = group;
      const bool turn = leans_back(group);
      if (turn) facing.turn();
      result_.graph.join(turn ? inner : junction, turn ? junction : inner);
      for (const Group& member : facing.members) attach(member, inner);
      return;
    }
    const std::size_t element = group.place.element;
    BondStructure::Lead& lead = lead_for(group, result_.graph.vertices[junction].kind);
    lead.bond = gives_power(group.place) ? result_.graph.join(element, junction)
                                         : result_.graph.join(junction, element);
  }

  /// The junction that all the members of a loop of two groups share, or most of them.
  void add_loop(const Group& first, Group second) {
    if (second.a != first.a) second.turn();
    const bool series = first.joint == Group::Joint::Series ||
                        second.joint == Group::Joint::Series ||
                        (first.joint == Group::Joint::Port && second.joint == Group::Joint::Port &&
                         effort_is_across(domain_));
    if (series) second.turn();
    Group whole = combine(series ? Group::Joint::Series : Group::Joint::Parallel, ground, ground,
                          first, std::move(second));
    if (leans_back(whole)) whole.turn();
    if (join_directly(whole)) return;
    const std::size_t junction = add_junction(whole.joint);
    for (const Group& member : whole.members) attach(member, junction);
  }

  /// A junction for each node but one, and one for the difference across each group.
  void add_mesh(std::vector<Group>& groups) {
    const bool grounded =
        std::ranges::any_of(groups, [](const Group& each) { return each.touches(ground); });
    const NodeId datum = grounded ? ground : groups[0].b;
    std::map<NodeId, std::size_t> nodes;
    const auto node = [&](NodeId id) {
      if (!nodes.contains(id)) nodes[id] = add_junction(Group::Joint::Parallel);
      return nodes[id];
    };
    for (Group& group : groups) {
      if (group.a == datum) group.turn();
      const Group::Joint joint = group.b == datum ? Group::Joint::Parallel : Group::Joint::Series;
      std::size_t junction = node(group.a);
      if (group.b != datum) {
        const std::size_t difference = add_junction(joint);
        result_.graph.join(std::exchange(junction, difference), difference);
        result_.graph.join(difference, node(group.b));
      }
      for (const Group& member : members_as(joint, std::move(group))) attach(member, junction);
    }
  }

  void add_block(const Places& block) {
    domain_ = generalised_.at(block[0]).domain;
    std::vector<Group> groups;
    for (const Place place : block)
      groups.push_back(
          {generalised_.at(place).a, generalised_.at(place).b, Group::Joint::Port, place, {}});
    groups = Reduction(std::move(groups)).run();
    if (groups.size() == 1) {
      attach(groups[0], add_junction(groups[0].a == groups[0].b ? Group::Joint::Series
                                                                : Group::Joint::Parallel));
    } else if (groups.size() == 2) {
      add_loop(groups[0], groups[1]);
    } else {
      add_mesh(groups);
    }
  }

  GeneralisedNetwork& generalised_;
  Domain domain_{};
  BondStructure result_;
  std::unordered_set<std::string> taken_;  // the names of the elements and coordinates
};

}  // namespace

Sym modulus_of(const Element& coupling) {
  return effort_is_across(coupling.ports[0].domain) ? coupling.value : pow(coupling.value, -1);
}

BondStructure bond_structure(GeneralisedNetwork& generalised) {
  for (Element& element : generalised.elements) {
    if (element.law == Law::None) refuse_lawless(generalised, element);
    if (element.law != Law::Transformer && element.law != Law::Gyrator) continue;
    // The bond into a two-port is then the electrical one, and its ratio needs no inverse.
    const bool circuit = effort_is_across(element.ports[0].domain);
    const bool mixed = circuit != effort_is_across(element.ports[1].domain);
    const bool transformer = (element.law == Law::Transformer) != mixed;
    const bool of_body =
        element.part != absent && generalised.network.type(element.part).wiring == Wiring::Derived;
    if (of_body || (transformer ? may_be_infinite(modulus_of(element)) : mixed && !circuit))
      exchange_ports(element);
  }
  const std::set<std::size_t> links = find_plain_links(generalised);
  return Builder(generalised).run(links);
}

}  // namespace galvo::conversion
