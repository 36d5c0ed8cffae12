#include "model/layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <boost/pending/disjoint_sets.hpp>

#include "base/limits.hpp"
#include "expr/number.hpp"
#include "model/walk.hpp"
#include "physics/port_domains.hpp"
#include "physics/terminals.hpp"

namespace galvo {
namespace {

class Placer {
 public:
  explicit Placer(Context& context)
      : context_(context), netlist_(context.netlist), network_(context.network) {
    network_.node_names = network_.part_names = layout_.port_names = instances_ =
        NameTable(network_.order);
    node("0");
  }

  Layout run() {
    walk(
        context_,
        [&](Netlist::Id element, Scope& scope) {
          if (netlist_.tag(element) == "instance") return add_instance(element, scope.frame());
          const ComponentType* const type = find_component(netlist_.tag(element));
          if (type != nullptr) layout_.placed.push_back(false);
          try {
            if (type != nullptr) return add_part(*type, element, scope);
          } catch (const ParseError&) {
            lose(element, scope);
            throw;
          }
          lose(element, scope);
        },
        network_.outline.get());
    if (network_.parts.size() > limits::outlined_parts) network_.outline.reset();
    layout_.skeleton = skeleton_.finish(layout_.lost);
    add_joint_coordinates();
    spread_domains();
    for (std::uint32_t port = 0; port < layout_.port_names.size(); ++port) {
      const auto joined = network_.node_names.find(outer_names_[layout_.port_nodes[port]]);
      layout_.port_nodes[port] = joined.value_or(absent);
    }
    return std::move(layout_);
  }

 private:
  NodeId node(std::string_view name) {
    const auto [id, added] = network_.node_names.insert(name);
    if (added) claims_.emplace_back();
    return id;
  }

  /// A joint that has one coordinate is that coordinate. Those of the others are parts of their
  /// own.
  void add_joint_coordinates() {
    for (auto& [joint, link] : layout_.skeleton.links) {
      if (layout_.types[joint]->wiring == Wiring::Named) {
        link.coordinates = {joint};
        continue;
      }
      for (const auto& [suffix, is_angle] : link.freedoms()) {
        const NodeId id = node(fmt::format("{}.{}", network_.part_names[joint], suffix));
        try {
          link.coordinates.push_back(
              layout_.add_piece(network_, joint, suffix, *find_component("coordinate"), id));
        } catch (const ParseError& mistake) {
          context_.report.error(mistake);
        }
        claim(id, {only(domain_of_motion(is_angle)), joint}, id);
        if (layout_.coordinates.insert(id).second) network_.coordinates.push_back(id);
      }
    }
  }

  /// Remembers the names in a broken element, so that their uses raise no errors of their own.
  void lose(Netlist::Id element, const Scope& scope) {
    if (netlist_.tag(element) == "probe" || layout_.lost.size() > 10'000) return;
    if (const auto name = netlist_.find(element, "name")) {
      layout_.lost.insert(scope.frame().prefix + std::string(name->text));
    }
    for (const auto each : split_list(netlist_.find(element, "nodes").value_or(Excerpt{}).text)) {
      layout_.lost.insert(scope.frame().node(each));
    }
  }

  [[nodiscard]] ParseError clash(Span where, std::string_view name, Location first,
                                 Location second) const {
    return {where, "the name " + quote(name) + " is used twice",
            first == second
                ? "in a repeat, put the index in the name, as in R{k}; a file with parts can be "
                  "included only once"
                : "the first is at " + network_.sources.place(first) + "; rename one of them"};
  }

  void add_instance(Netlist::Id element, const Frame& frame) {
    const Span where = netlist_.span(element);
    const auto [id, added] = instances_.insert(frame.prefix);
    if (!added) {
      throw clash(where, frame.prefix.substr(0, frame.prefix.size() - 1), instance_places_[id],
                  where.start);
    }
    instance_places_.push_back(where.start);
    for (const auto& [port, outside] : frame.ports) {
      if (!layout_.port_names.insert(frame.prefix + std::string(port)).second) continue;
      layout_.port_nodes.push_back(outer_names_.insert(outside).first);
    }
  }

  static std::vector<std::string_view> complete(const ComponentType& type, Excerpt written) {
    auto nodes = split_list(written.text);
    const std::size_t wanted =
        type.terminals.empty() ? 2 * type.ports.size() : terminals_of(type).size();
    if (nodes.size() + 1 == wanted) {
      const std::string_view last = type.ties_last_terminal ? nodes.back() : "0";
      nodes.insert(type.wiring == Wiring::Driving ? nodes.begin() : nodes.end(), last);
    }
    if (nodes.size() == wanted) return nodes;
    const auto pattern = terminals_of(type);
    throw ParseError{
        written.span(),
        fmt::format("it needs {} node{}, not {}", pattern.size(),
                    type.wiring == Wiring::Grounded ? "" : "s", nodes.size()),
        fmt::format("write nodes=\"{}\", with no space inside a name", fmt::join(pattern, " "))};
  }

  /// Whether the netlist or an option gives a part one of these attributes.
  [[nodiscard]] bool has_any(Netlist::Id element, const std::string& part,
                             std::string_view attributes) const {
    return std::ranges::any_of(split_list(attributes), [&](std::string_view attribute) {
      const auto sets = [&](const Override& set) {
        return equal_ignoring_case(set.name.text, fmt::format("{}.{}", part, attribute));
      };
      return netlist_.find(element, attribute) || std::ranges::any_of(context_.overrides, sets);
    });
  }

  /// The two nodes of each port. An inner node is named after its part, as in "Q1#base".
  std::vector<NodeId> join_ports(const ComponentType& type, const std::vector<NodeId>& listed,
                                 Netlist::Id element, const std::string& part, Scope& scope) {
    std::vector<NodeId> nodes;
    const auto is_needed = [&](std::size_t k) {
      return has_any(element, part, type.ports[k].needs);
    };
    for (const PortEnd& end : port_ends(type, is_needed)) {
      NodeId id = end.is == PortEnd::Is::Listed ? listed[end.place] : ground;
      if (end.is == PortEnd::Is::Inner) id = node(fmt::format("{}#{}", part, end.name));
      if (const auto given = netlist_.find(element, end.name);
          given && end.is == PortEnd::Is::Side) {
        std::string storage;
        id = node(scope.frame().node(trim(scope.expand(*given, storage).text)));
      }
      nodes.push_back(id);
    }
    return nodes;
  }

  NodeId add_coordinate(Excerpt name, const Scope& scope) {
    const NodeId id = node(scope.frame().node(name.text));
    if (!is_name(name.text) || name.text == "t" || name.text == "pi" || id == ground ||
        scope.is_parameter(name.text)) {
      throw ParseError{name.span(),
                       "expressions could not tell this name from a parameter, a number or ground",
                       "choose another name, of letters and digits"};
    }
    if (layout_.coordinates.insert(id).second) network_.coordinates.push_back(id);
    return id;
  }

  [[nodiscard]] std::optional<std::array<Domain, 2>> named_domains(const ComponentType& type,
                                                                   Netlist::Id element) const {
    const auto written = takes_domains(type) ? netlist_.find(element, "domains") : std::nullopt;
    if (!written) return std::nullopt;
    const auto words = split_list(written->text);
    std::array<Domain, 2> named{};
    for (std::size_t k = 0; k < named.size(); ++k) {
      const auto* const found = std::ranges::find_if(all_domains, [&](Domain domain) {
        return words.size() == named.size() && traits(domain).has_power &&
               equal_ignoring_case(words[k], traits(domain).name);
      });
      if (found == all_domains.end()) {
        throw ParseError{written->span(), "'domains' must name one that has a power for each port",
                         "write two words, as in domains=\"electrical fluid\""};
      }
      named.at(k) = *found;
    }
    return named;
  }

  void add_part(const ComponentType& type, Netlist::Id element, Scope& scope) {
    const auto name = netlist_.find(element, "name");
    const auto written =
        type.wiring > Wiring::Linking
            ? name
            : netlist_.find(element, type.wiring == Wiring::Linking ? "inductors" : "nodes");
    if (!name || !written || name->text.empty() || written->text.empty()) throw ParseError{};
    const Span where = netlist_.span(element);
    if (network_.parts.size() >= limits::parts) {
      context_.report.error(too_many_parts(where));
      context_.report.throw_if_failed();
    }

    std::string storage;
    std::vector<NodeId> nodes;
    if (type.wiring == Wiring::Linking || type.wiring == Wiring::Derived) {
      nodes.resize(2 * type.ports.size());
    } else if (type.wiring == Wiring::Named) {
      nodes = {add_coordinate(scope.expand(*name, storage), scope), ground};
    } else {
      for (const auto each : complete(type, scope.expand(*written, storage))) {
        nodes.push_back(node(scope.frame().node(each)));
      }
    }
    if (type.wiring == Wiring::Grounded && nodes[1] != ground) {
      throw ParseError{written->span(), "it has one node, and moves against the fixed frame",
                       "give it one node; between two nodes, use an <inerter>"};
    }
    const auto named = named_domains(type, element);
    const std::string full_name =
        scope.frame().prefix + std::string(scope.expand(*name, storage).text);
    const auto [part, added] = network_.part_names.insert(full_name);
    if (!added) throw clash(name->span(), full_name, network_.parts[part].where, where.start);

    if (!type.terminals.empty()) nodes = join_ports(type, nodes, element, full_name, scope);
    layout_.placed.back() = true;
    layout_.types.push_back(&type);
    network_.parts.push_back(
        {.terminals = static_cast<std::uint32_t>(network_.terminals.size()), .where = where.start});
    network_.terminals.insert(network_.terminals.end(), nodes.begin(), nodes.end());
    if (named) layout_.named_domains[part] = *named;
    if (type.joint || type.is(Behaviour::Body)) skeleton_.note(type, element, part, scope);
    for (std::size_t k = 0; k < nodes.size(); ++k)
      claim(nodes[k], {named ? only(named->at(k / 2)) : type.ports[k / 2].fits, part}, nodes[k]);
    const NodeId first = std::max(nodes[0], nodes[1]);
    if (type.wiring == Wiring::Pairs && type.ports.size() == 1 && first != ground &&
        claims_[first].domains == mechanical && is_written_for_a_shaft(type, element, scope))
      shafts_.push_back(first);
  }

  /// Whether a part that may slide or turn has a value whose unit fits only turning.
  bool is_written_for_a_shaft(const ComponentType& type, Netlist::Id element, Scope& scope) {
    if (netlist_.find(element, "input")) return false;  // its values are of another quantity
    return std::ranges::any_of(type.attributes, [&](const AttributeSpec& spec) {
      const auto text = netlist_.find(element, spec.name);
      if (!text || plain_number(text->text)) return false;
      const Dimension turning = spec.measure.in(domain_of_motion(true), {});
      if (turning == spec.measure.in(domain_of_motion(false), {})) return false;
      try {
        if (std::ranges::count(scope.units_in(*text), turning, &Unit::dimension) == 0) return false;
        const Typed value = scope.bind_varying(*text, {}, scope);
        return value.written() && value.dimension == turning;
      } catch (const ParseError&) {
        return false;  // it reads signals, or has a fault that is reported when it is bound
      }
    });
  }

  /// The domains that a node may still have, and the part that last narrowed them.
  struct Claim {
    Domains domains = any_domain;
    PartId part = absent;
  };

  [[nodiscard]] std::string describe_part(PartId part) const {
    return fmt::format("{} {}", layout_.types[part]->tag, quote(network_.part_names[part]));
  }

  /// Narrows the claim on `holder`, which stands for `node`.
  void claim(NodeId holder, Claim next, NodeId node) {
    Claim& held = claims_[holder];
    const Domains both = held.domains & next.domains;
    if (holder == ground || both == held.domains) return;
    if (both != 0) {
      held = {both, next.part};
      return;
    }
    const auto& ports = layout_.types[next.part]->ports;
    context_.report.error(
        {network_.parts[next.part].where,
         static_cast<std::uint32_t>(layout_.types[next.part]->tag.size())},
        fmt::format("node {} would be {} for {}, but it is {} because of {}",
                    quote(network_.node_names[node]), describe(next.domains),
                    describe_part(next.part), describe(held.domains), describe_part(held.part)),
        ports.size() == 2 && layout_.types[next.part]->terminals.empty()
            ? fmt::format(R"(its nodes go in the order "{} {}": {}, then {})", ports[0].nodes,
                          ports[1].nodes, describe(ports[0].fits), describe(ports[1].fits))
        : (held.domains | next.domains) == mechanical
            ? "give each its own node and join them with a <rack>; a shaft takes <inertia>, "
              "<torsion-spring> and <torsion-damper>"
        : ((held.domains | next.domains) & ~power_domains) != 0
            ? "give each its own node; a lossy part warms a thermal node by heat=\"NODE\""
            : "give each its own node and join them with a coupling, such as a <motor>, a "
              "<voice-coil>, a <piston> or a <winding>");
  }

  /// The two nodes of a port that fits several domains must still agree.
  void spread_domains() {
    boost::disjoint_sets_with_storage<> sets(claims_.size());
    for (PartId part = 0; part < network_.part_count(); ++part) {
      const auto& ports = layout_.types[part]->ports;
      for (std::size_t k = 0; k < ports.size(); ++k) {
        const auto [a, b] = network_.port(part, k);
        if (std::has_single_bit(ports[k].fits) || a == ground || b == ground) continue;
        const auto first = static_cast<NodeId>(sets.find_set(a));
        const auto second = static_cast<NodeId>(sets.find_set(b));
        claim(first, claims_[second], a);
        sets.link(first, second);
        claims_[second] = claims_[first];
      }
    }
    for (const NodeId shaft : shafts_) {
      Domains& domains = claims_[sets.find_set(shaft)].domains;
      if (domains == mechanical) domains = only(domain_of_motion(true));
    }
    network_.domains.reserve(claims_.size());
    for (NodeId id = 0; id < claims_.size(); ++id) {
      const Domains domains = claims_[sets.find_set(id)].domains;
      network_.domains.push_back(first_of(domains));
      if (domains == mechanical && layout_.coordinates.contains(id)) layout_.undecided.insert(id);
    }
  }

  Context& context_;
  const Netlist& netlist_;
  Network& network_;
  Layout layout_;
  SkeletonReader skeleton_{context_};
  std::vector<Claim> claims_;
  std::vector<NodeId> shafts_;  // they turn, unless some part says that they slide
  NameTable instances_;
  std::vector<Location> instance_places_;
  NameTable outer_names_;  // until the walk ends, `port_nodes` indexes these
};

}  // namespace

PartId Layout::add_piece(Network& network, PartId joint, std::string_view suffix,
                         const ComponentType& type, NodeId node) {
  const std::string name = fmt::format("{}.{}", network.part_names[joint], suffix);
  const auto [part, added] = network.part_names.insert(name);
  if (!added) {
    throw ParseError{{network.parts[part].where, 1},
                     fmt::format("{} {} needs the name {} for a piece of its own",
                                 types[joint]->tag, quote(network.part_names[joint]), quote(name)),
                     "rename one of them"};
  }
  types.push_back(&type);
  network.parts.push_back({.terminals = static_cast<std::uint32_t>(network.terminals.size()),
                           .where = network.parts[joint].where});
  network.terminals.insert(network.terminals.end(), {node, ground});
  return part;
}

Domain Layout::domain(const Network& network, PartId part, std::size_t port) const {
  if (const auto named = named_domains.find(part); named != named_domains.end())
    return named->second.at(port);
  const Domains fits = types[part]->ports[port].fits;
  const auto [a, b] = network.port(part, port);
  const NodeId node = a == ground ? b : a;
  return std::has_single_bit(fits) || node == ground ? first_of(fits) : network.domains[node];
}

Layout lay_out(Context& context) { return Placer(context).run(); }

}  // namespace galvo
