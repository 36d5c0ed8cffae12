#include "convert/code/modelica_scopes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "model/outline.hpp"
#include "physics/terminals.hpp"

namespace galvo::conversion::code {
namespace {

/// "TorsionSpring" for "torsion-spring".
std::string class_name(std::string_view text) {
  std::string name;
  bool begins = true;
  for (const char c : identifier(text)) {
    if (c != '_') name += begins && c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    begins = c == '_';
  }
  return name;
}

std::string_view last_name(std::string_view name) { return name.substr(name.rfind('.') + 1); }

}  // namespace

Scopes::Scopes(FlatModel& flat)
    : flat_(flat), network_(flat.network), all_(1), parts_(network_.parts.size(), absent) {
  for (const std::uint32_t k : flat.probes)
    name(flat.symbol(k), "@" + all_[0].names.claim_verbatim(flat.variables[k].name));
  for (const std::uint32_t k : flat.inputs)
    name(flat.symbol(k), "@" + all_[0].names.claim_verbatim(flat.full_name(k)));
  auto instances = network_.outline->instances;
  instances.insert(instances.end(), network_.outline->nested.begin(),
                   network_.outline->nested.end());
  std::ranges::stable_sort(instances, {},
                           [](const auto& each) { return std::ranges::count(each.name, '.'); });
  for (const Outline::Instance& each : instances) {
    const std::size_t k = add(holder(each.name), each.name, class_name(each.subcircuit));
    all_[k].prefix = each.name + ".";
    all_[k].ports = each.ports;
    all_[k].summary = "The subcircuit " + quote(each.subcircuit);
    instances_[each.name] = k;
  }
  std::set<PartId> present;
  for (const FlatVariable& each : flat.variables) present.insert(each.part);
  for (const FlatParameter& each : flat.parameters) present.insert(each.part);
  present.erase(absent);
  for (const PartId part : present) {
    const std::string_view full = network_.part_names[part];
    parts_[part] = add(holder(full), full, class_name(network_.type(part).tag));
    all_.back().part = part;
    all_.back().summary = network_.type(part).summary;
  }
}

std::size_t Scopes::add(std::size_t parent, std::string_view full, std::string stem) {
  Scope& outer = all_[parent];
  outer.children.push_back(all_.size());
  all_.push_back({.parent = parent,
                  .name = outer.names.claim(full.substr(outer.prefix.size())),
                  .stem = std::move(stem)});
  return all_.size() - 1;
}

/// The innermost instance whose name begins this one.
std::size_t Scopes::holder(std::string_view full) const {
  for (auto dot = full.rfind('.'); dot != std::string_view::npos && dot > 0;
       dot = full.rfind('.', dot - 1)) {
    if (const auto found = instances_.find(full.substr(0, dot)); found != instances_.end())
      return found->second;
  }
  return 0;
}

std::size_t Scopes::common(std::size_t a, std::size_t b) const {
  while (a != b) {
    std::size_t& later = a > b ? a : b;
    later = all_[later].parent;
  }
  return a;
}

bool Scopes::holds(std::size_t outer, std::size_t inner) const {
  return common(outer, inner) == outer;
}

std::string Scopes::path(std::size_t outer, std::size_t inner) const {
  return inner == outer ? "" : path(outer, all_[inner].parent) + all_[inner].name + ".";
}

std::size_t Scopes::home(Expr symbol) const {
  const std::uint32_t k = symbol.index();
  if (symbol.is(Kind::Parameter)) {
    const FlatParameter& parameter = flat_.parameters[k];
    return parameter.part == absent ? holder(parameter.name) : parts_[parameter.part];
  }
  const FlatVariable& variable = flat_.variables[k];
  if (variable.node != ground) return node_homes_.at(variable.node);
  if (variable.is == FlatVariable::Is::Input || std::ranges::count(flat_.probes, k) > 0) return 0;
  return variable.part == absent ? holder(variable.name) : parts_[variable.part];
}

/// Ports that share a terminal share its connector. An inner node has one that nothing joins.
void Scopes::name_ends(const FlatPort& port, std::array<std::string, 2>& names) {
  const ComponentType& type = network_.type(port.part);
  const std::size_t own = parts_[port.part];
  Scope& scope = all_[own];
  const bool derived = type.wiring == Wiring::Derived;
  const bool shares = derived || !type.terminals.empty();
  const auto written =
      derived ? std::vector<std::string_view>() : split_list(type.ports[port.port].nodes);
  for (const std::size_t side : {0U, 1U}) {
    const NodeId node = side == 0 ? port.a : port.b;
    std::string wanted(side < written.size() ? written[side] : "0");
    if (derived) wanted = node == ground ? "0" : last_name(network_.node_names[node]);
    if (type.wiring == Wiring::Named || type.wiring == Wiring::Grounded)
      wanted = side == 0 ? "a" : "0";
    const bool is_heat = !traits(port.domain).has_power && side == 1 && node == ground;
    if (scope.standard != nullptr) {
      const StandardPart::Port& standard = scope.standard->ports.at(port.port);
      wanted = side == 0 ? standard.a : standard.b;
    }
    if (wanted == "0" || wanted.empty() || (is_heat && scope.standard == nullptr)) continue;
    const auto [known, added] =
        own_connectors_.try_emplace({own, node, shares && node != ground ? "" : wanted});
    if (added) {
      known->second = scope.standard == nullptr ? scope.names.claim(wanted) : wanted;
      scope.connectors.emplace_back(port.domain, known->second);
      join(scope.parent, node, port.domain, scope.name + "." + known->second);
    }
    names.at(side) = known->second;
  }
}

/// A node that reaches outside an instance goes through a connector of that.
void Scopes::join(std::size_t k, NodeId node, Domain domain, const std::string& end) {
  Scope& scope = all_[k];
  auto& ends = scope.ends[{node, domain}];
  if (ends.empty() && node != ground && node_homes_.at(node) != k) {
    const std::string_view full = network_.node_names[node];
    const auto port = std::ranges::find_if(
        scope.ports, [&](const auto& each) { return network_.order.same(each.second, full); });
    ends.push_back(scope.names.claim(port == scope.ports.end() ? last_name(full) : port->first));
    scope.connectors.emplace_back(domain, ends.back());
    join(scope.parent, node, domain, scope.name + "." + ends.back());
  }
  ends.push_back(end);
}

void Scopes::connect() {
  const auto reach = [&](NodeId node, std::size_t scope) {
    std::size_t& known = node_homes_.try_emplace(node, scope).first->second;
    known = common(known, scope);
  };
  for (const FlatPort& port : flat_.ports) {
    for (const NodeId node : {port.a, port.b}) reach(node, all_[parts_[port.part]].parent);
  }
  for (const Scope& scope : all_) {
    for (const auto& each : scope.ports) {
      const auto node = network_.node_names.find(each.second);
      if (node && node_homes_.contains(*node)) reach(*node, scope.parent);
    }
  }
  for (const FlatPort& port : flat_.ports) name_ends(port, port_ends.emplace_back());
}

/// A node is read at one of its connectors, or at a part that lies between it and ground.
std::string Scopes::node_name(const FlatVariable& variable, std::size_t scope) const {
  const NodeId node = variable.node;
  const Domain domain = network_.domains[node];
  const std::size_t where =
      all_[scope].ends.contains({node, domain}) ? scope : node_homes_.at(node);
  if (!holds(scope, where)) return {};
  const bool is_speed = has_position(domain) && variable.quantity == Variable::Across;
  for (const FlatPort& port : flat_.ports) {
    const std::size_t part = parts_[port.part];
    if (is_speed && port.a == node && port.b == ground && all_[part].parent == where &&
        network_.type(port.part).wiring >= Wiring::Grounded &&
        patterns_.contains(flat_.symbol(port.across).id()))
      return inner_name(flat_.symbol(port.across), scope);
  }
  const std::string potential =
      fmt::format("{}{}.{}", path(scope, where), all_[where].ends.at({node, domain}).front(),
                  connector_of(domain).potential);
  return is_speed ? "der(" + potential + ")" : potential;
}

std::string Scopes::inner_name(Expr symbol, std::size_t scope) const {
  if (symbol.is(Kind::Unknown) && flat_.variables[symbol.index()].node != ground)
    return node_name(flat_.variables[symbol.index()], scope);
  const std::size_t where = home(symbol);
  if (!holds(scope, where)) return {};
  std::string text;
  for (const char c : patterns_.at(symbol.id()))
    text += c == '@' ? path(scope, where) : std::string(1, c);
  return text;
}

}  // namespace galvo::conversion::code
