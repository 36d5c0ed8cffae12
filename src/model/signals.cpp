#include "model/signals.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/bondgraph/graph_names.hpp"
#include "model/named_signals.hpp"
#include "physics/terminals.hpp"

namespace galvo {
namespace {

constexpr Quantity energy{"energy", "", "J", si::joule};
constexpr Quantity power{"power", "", "W", si::watt};

std::string closest(const NameTable& names, std::string_view prefix, std::string_view word,
                    const std::string& plural) {
  Suggestion suggestion(word);
  std::vector<std::string> some;
  for (std::uint32_t id = 0; id < names.size(); ++id) {
    if (!names[id].starts_with(prefix)) continue;
    const auto local = names[id].substr(prefix.size());
    suggestion.consider(local);
    if (some.size() <= 1000) some.push_back(quote(local));
  }
  const bool listable = !some.empty() && some.size() <= 1000;
  return suggestion.help(listable ? "the " + plural + " here are " + join_words(some) : "");
}

/// Says what can be read of a node in a domain, or of a part.
std::string signals_of(Domain domain, bool of_part) {
  std::vector<std::string> words;
  for (const Variable variable : port_variables) {
    if (of_part || variable == Variable::Across || variable == Variable::AcrossIntegral)
      words.push_back(fmt::format("{}()", quantity(domain, variable).signal));
  }
  if (has_position(domain)) words.emplace_back("a()");
  return fmt::format("{} {} have {}", traits(domain).name, of_part ? "parts" : "nodes",
                     join_words(words));
}

}  // namespace

std::optional<NodeId> SignalNames::find_node(std::string_view name) const {
  const std::string full = scope_.frame().node(name);
  if (const auto id = network().node_names.find(full)) return id;
  const auto port = layout_.port_names.find(full);
  if (!port || layout_.port_nodes[*port] == absent) return std::nullopt;
  return layout_.port_nodes[*port];
}

std::optional<PartId> SignalNames::find_part(std::string_view name) const {
  if (const auto own = network().part_names.find(scope_.frame().prefix + std::string(name)))
    return own;
  // A body comes into a subcircuit through a port.
  const auto outer = network().part_names.find(scope_.frame().node(name));
  return outer && layout_.types[*outer]->is(Behaviour::Body) ? outer : std::nullopt;
}

bool SignalNames::is_lost(const std::string& name) const {
  return layout_.lost.contains(name) ||
         std::ranges::any_of(scope_.context().failed_instances,
                             [&](const std::string& prefix) { return name.starts_with(prefix); });
}

NodeId SignalNames::node(Excerpt name) const {
  if (const auto id = find_node(name.text)) return *id;
  if (is_lost(scope_.frame().node(name.text))) throw ParseError{};
  throw ParseError{name.span(), "there is no node " + quote(name.text),
                   closest(network().node_names, scope_.frame().prefix, name.text, "nodes")};
}

PartId SignalNames::part(Excerpt name) const {
  if (const auto id = find_part(name.text)) return *id;
  if (is_lost(scope_.frame().prefix + std::string(name.text))) throw ParseError{};
  if (network().graph)
    throw ParseError{name.span(), "there is no element " + quote(name.text),
                     "name an element that has a power, and not a junction"};
  throw ParseError{name.span(), "there is no part " + quote(name.text),
                   find_node(name.text)
                       ? quote(name.text) + " is a node; name a part that is joined to it"
                       : closest(network().part_names, scope_.frame().prefix, name.text, "parts")};
}

Typed SignalNames::input(Signal signal, const Quantity& quantity) {
  auto& signals = network().signals;
  signals.push_back(signal);
  last_unit_ = quantity.unit;
  const bool of_nodes = signal.type <= Signal::Type::AcrossIntegral;
  const bool of_port = signal.type <= Signal::Type::ThroughIntegral && !of_nodes;
  const bool unknown =
      signal.b == absent && of_port;  // a multiplier has the dimension that its constraint leaves
  const NodeId node = of_port ? network().port(signal.a, unknown ? 0 : signal.b).first : signal.a;
  const bool open = unknown || ((of_nodes || of_port) && layout_.undecided.contains(node));
  Typed result{
      scope_.context().scratch.symbol(Kind::Input, static_cast<std::uint32_t>(signals.size() - 1)),
      quantity.dimension, open ? Basis::Unknown : Basis::Natural};
  if (signal.type == Signal::Type::Across && quantity.dimension == si::kelvin && signal.a != ground)
    result.level = signal.b == ground ? Level::Absolute : Level::Difference;
  if (!open || !of_nodes) return result;
  const auto k = static_cast<std::size_t>(std::ranges::find(undecided, node) - undecided.begin());
  if (k == undecided.size()) undecided.push_back(node);
  if (supposed_angles) {
    const bool angle = k < 32 && ((*supposed_angles >> k) & 1U) != 0;
    result.dimension =
        (angle ? si::one : si::metre) * (signal.type == Signal::Type::Across ? si::hertz : si::one);
    result.basis = Basis::Natural;
  }
  return result;
}

Typed SignalNames::of_port(PartId part, std::size_t port, Variable variable) {
  using enum Signal::Type;
  const Domain domain = layout_.domain(network(), part, port);
  const auto [a, b] = network().port(part, port);
  Signal signal{variable == Variable::Through ? Through : ThroughIntegral, part,
                static_cast<std::uint32_t>(port)};
  if (variable == Variable::Across && layout_.types[part]->is(Behaviour::Branch)) {
    // As the rate of its flux, it still says which branch it is of.
    const Typed flux = of_port(part, port, Variable::AcrossIntegral);
    return {apply(Op::Der, flux.value), quantity(domain, variable).dimension, flux.basis};
  }
  if (variable == Variable::Across) signal = {Across, a, b};
  if (variable == Variable::AcrossIntegral) {
    signal = !has_position(domain) ? Signal{Linkage, part, signal.b} : Signal{AcrossIntegral, a, b};
  }
  return input(signal, quantity(domain, variable));
}

std::optional<Variable> SignalNames::law_variable(std::string_view name) const {
  if (!law_) return std::nullopt;
  const auto [owner, law] = *law_;
  const Domain domain = layout_.domain(network(), owner, law->port);
  for (const auto variable : port_variables) {
    // Beside the law's own variable, a parameter of such a name is more likely meant.
    if (quantity(domain, variable).symbol == name &&
        (variable == law->variable || !is_parameter(name)))
      return variable;
  }
  return std::nullopt;
}

std::optional<NodeId> SignalNames::coordinate(std::string_view name) const {
  if (layout_.coordinates.empty() || is_parameter(name)) return std::nullopt;
  const auto node = find_node(name);
  return node && layout_.coordinates.contains(*node) ? node : std::nullopt;
}

std::optional<std::size_t> SignalNames::mover_port(std::string_view name) const {
  if (!law_ || !law_->second->with_mover) return std::nullopt;
  const std::size_t last = layout_.types[law_->first]->ports.size() - 1;
  const Domain domain = layout_.domain(network(), law_->first, last);
  if (quantity(domain, Variable::AcrossIntegral).symbol != name) return std::nullopt;
  return last;
}

Typed SignalNames::named(Signal signal) {
  last_unit_ = network().named[signal.a].unit;
  return scope_.context().named->read(signal);
}

Typed SignalNames::previous(const Syntax& call) {
  if (!sampled_) return Names::previous(call);
  const Syntax& name = call.operands.front();
  const auto k = name.form == Syntax::Form::Name ? scope_.named_signal(name.word) : std::nullopt;
  if (k) return named({Signal::Type::Previous, *k});
  throw ParseError{name.span(), quote(name.source.text) + " is not the name of a signal",
                   "for the last sample of it, make it a <sampled>, and name that"};
}

Typed SignalNames::name(const Syntax& name) {
  if (is_place(name.word)) return place(name.word);
  if (const auto mover = mover_port(name.word); mover && law_) {
    if (calculus_depth > 0) return of_port(law_->first, *mover, Variable::AcrossIntegral);
    // It is the part's own coordinate, so that its energy can be differentiated by it.
    return {
        scope_.context().scratch.symbol(Kind::Displacement, static_cast<std::uint32_t>(2 * *mover)),
        quantity(layout_.domain(network(), law_->first, *mover), Variable::AcrossIntegral)
            .dimension,
        Basis::Natural};
  }
  if (const auto variable = law_variable(name.word); variable && law_) {
    const auto [owner, law] = *law_;
    if (*variable != law->variable || calculus_depth > 0)
      return of_port(owner, law->port, *variable);
    return {scope_.context().scratch.symbol(Kind::Dummy),
            quantity(layout_.domain(network(), owner, law->port), *variable).dimension,
            Basis::Natural};
  }
  if (const auto node = coordinate(name.word)) {
    return input({Signal::Type::AcrossIntegral, *node},
                 quantity(network().domains[*node], Variable::AcrossIntegral));
  }
  if (const auto k = scope_.named_signal(name.word)) return named({Signal::Type::Named, *k});
  try {
    return scope_.name(name);
  } catch (ParseError& mistake) {
    if (is_parameter(name.word) || mistake.where.start != name.source.start) throw;
    Suggestion nearest(name.word);
    for (const NodeId node : layout_.coordinates) nearest.consider(network().node_names[node]);
    mistake.help = nearest.help(mistake.help);
    if (const auto node = find_node(name.word)) {
      const Domain domain = network().domains[*node];
      mistake.help = fmt::format("'{0}' is a node; write {1}({0})", name.word,
                                 quantity(domain, Variable::Across).signal);
      if (has_position(domain))
        mistake.help += fmt::format(", or x({}) for its displacement", name.word);
    } else if (find_part(name.word)) {
      mistake.help = fmt::format(
          "'{0}' is a part; write i({0}) or f({0}), or share its value through a <param>",
          name.word);
    } else if (!law_ &&
               (name.word == "v" || name.word == "i" || name.word == "x" || name.word == "q")) {
      mistake.help =
          "a part's own variable belongs in a law, such as force=\"4*x^3\"; elsewhere, name the "
          "node or part: v(a), i(R1)";
    }
    throw;
  }
}

std::size_t SignalNames::port(const Syntax& signal, PartId part, Domains wanted) const {
  const ComponentType& type = *layout_.types[part];
  const std::size_t ports = type.wiring >= Wiring::Linking ? 0 : type.ports.size();
  for (std::size_t k = 0; k < ports; ++k) {
    const bool chosen =
        signal.operands.size() == 1 || signal.operands[1].word == std::to_string(k + 1);
    if (chosen && (only(layout_.domain(network(), part, k)) & wanted) != 0) return k;
  }
  throw ParseError{signal.span(),
                   fmt::format("{} {} has no {}{}port", type.tag, quote(network().part_names[part]),
                               signal.operands.size() == 1 ? "" : "such ",
                               (wanted & mechanical) != wanted && !std::has_single_bit(wanted)
                                   ? ""
                                   : std::string(describe(wanted)) + " "),
                   ports == 0 ? "name a part that has nodes"
                              : signals_of(layout_.domain(network(), part, 0), true) +
                                    "; a second argument, 1 or 2, picks a coupling's port"};
}

Typed SignalNames::of_nodes(const Syntax& signal, std::string_view word) {
  const NodeId a = node(signal.operands.front().source);
  const NodeId b = signal.operands.size() == 2 ? node(signal.operands.back().source) : ground;
  const Domain domain = network().domains[a == ground ? b : a];
  if (b != ground && network().domains[b] != domain) {
    throw ParseError{signal.span(), "these two nodes are in different domains",
                     "read each on its own"};
  }
  // An acceleration is the rate of a velocity.
  const auto variable =
      word == "a" ? variable_read_by("v", domain) : variable_read_by(word, domain);
  if (a != b && (!variable || variable == Variable::ThroughIntegral ||
                 (word == "a" && !has_position(domain)))) {
    throw ParseError{signal.span(),
                     fmt::format("{} is {}, so it has no {}()", quote(signal.operands.front().word),
                                 describe(only(domain)), word),
                     signals_of(domain, false)};
  }
  if (a == b && a == ground && !variable) return {scope_.context().scratch.constant(0)};
  if (variable == Variable::Across)
    return input({Signal::Type::Across, a, b}, quantity(domain, Variable::Across));
  return input({Signal::Type::AcrossIntegral, a, b}, quantity(domain, Variable::AcrossIntegral));
}

Typed SignalNames::of_part(const Syntax& signal, std::string_view word) {
  const PartId id = part(signal.operands.front().source);
  const ComponentType& type = *layout_.types[id];
  const auto title = [&] {
    const std::string_view name = network().part_names[id];
    return network().graph ? network().graph->describe(name)
                           : fmt::format("{} {}", type.tag, quote(name));
  };
  if ((word == "stored" || word == "power" || word == "loss") && !type.has_power()) {
    throw ParseError{signal.span(), title() + " carries heat, which has a balance of its own",
                     network().graph
                         ? "write flow(NAME) for the heat flow, or displacement(NAME) for the heat"
                         : "write heat_flow(PART) for the flow, or heat(PART) for its integral"};
  }
  if (word == "stored") return input({Signal::Type::Stored, id}, energy);
  if (word == "loss") {
    if (type.side_terminals.empty()) {
      throw ParseError{signal.span(), title() + " has no loss()",
                       network().graph
                           ? "name an R, or write power(NAME)"
                           : "name a part that can take heat=\"NODE\", or write power(PART)"};
    }
    return input({Signal::Type::Loss, id}, power);
  }
  if (auto found = of_mechanism(signal, id, word)) return std::move(*found);
  if (word == "f" && type.is(Behaviour::Constraint))
    return input({Signal::Type::Through, id, absent}, {});
  if (word == "power" && type.wiring == Wiring::Derived)
    return input({Signal::Type::Power, id, absent}, power);
  if (word == "power") {
    const auto chosen = static_cast<std::uint32_t>(port(signal, id, any_domain));
    return input({Signal::Type::Power, id, signal.operands.size() == 1 ? absent : chosen}, power);
  }
  if (word == "i" && type.is(Behaviour::Transistor)) return of_terminal(signal, id);
  const std::size_t k = port(signal, id, word == "a" ? mechanical : domains_with_signal(word));
  return of_port(
      id, k, variable_read_by(word, layout_.domain(network(), id, k)).value_or(Variable::Across));
}

/// The current into a terminal is the sum over the ports that end on it.
Typed SignalNames::of_terminal(const Syntax& signal, PartId part) {
  const ComponentType& type = *layout_.types[part];
  const auto names = terminals_of(type);
  const std::string word = signal.operands.size() == 1 ? "1" : to_lower(signal.operands[1].word);
  std::size_t place = 0;
  while (place < names.size() && word != names[place] && word != std::to_string(place + 1)) ++place;
  if (place == names.size()) {
    throw ParseError{
        signal.span(),
        fmt::format("{} {} has no such terminal", type.tag, quote(network().part_names[part])),
        "its terminals are " + join_words({names.begin(), names.end()})};
  }
  const auto has_ends = [&](std::size_t k) {
    return network().port(part, k).first != network().port(part, k).second;
  };
  const auto all = port_ends(type);
  const auto ends = port_ends(
      type, [&](std::size_t k) { return has_ends(k) || all[2 * k + 1].is != PortEnd::Is::Inner; });
  const Quantity current = quantity(layout_.domain(network(), part, 0), Variable::Through);
  last_unit_ = current.unit;
  Typed sum{scope_.context().scratch.constant(0), current.dimension, Basis::Natural};
  for (std::size_t k = 0; k < ends.size(); ++k) {
    if (ends[k].is != PortEnd::Is::Listed || ends[k].place != place || ends[k] == ends[k ^ 1U])
      continue;
    const Expr through = of_port(part, k / 2, Variable::Through).value;
    sum.value += k % 2 == 0 ? through : -through;
  }
  return sum;
}

Typed SignalNames::total(const Syntax& signal, std::string_view word) {
  if (!totals_) {
    throw ParseError{signal.span(), "only a probe can read the whole model's energy",
                     "use stored(PART) or integral(power(PART))"};
  }
  using enum Signal::Type;
  if (word == "stored") return input({TotalStored}, energy);
  return input({word == "supplied" ? TotalSupplied : TotalDissipated}, energy);
}

Typed SignalNames::signal(const Syntax& signal) {
  const std::string word = to_lower(signal.word);
  const std::size_t count = signal.operands.size();
  const bool whole = word == "dissipated" || word == "supplied";
  if ((whole || word == "stored") && count == 0) return total(signal, word);
  if (whole) {
    throw ParseError{signal.span(), word + "() is of the whole model, and takes no argument",
                     "for one part, write integral(power(PART))"};
  }
  if (count == 0 || count > (word == "stored" || word == "loss" ? 1 : 2)) {
    throw ParseError{
        signal.span(), quote(signal.source.text) + " is not a signal",
        "write v(node), v(node, node), x(node), a(node), i(part), f(part) or the like"};
  }
  const auto first = signal.operands.front().word;
  // Nodes and parts may share a name. flux() is more often of a part; v(), x() and a() of a node.
  const auto reads = [&](Domain domain, Variable variable) {
    return variable_read_by(word, domain) == variable;
  };
  const bool of_place = word == "a" || std::ranges::any_of(all_domains, [&](Domain domain) {
                          return reads(domain, Variable::Across) ||
                                 (has_position(domain) && reads(domain, Variable::AcrossIntegral));
                        });
  const bool of_linkage = std::ranges::any_of(
      all_domains, [&](Domain domain) { return reads(domain, Variable::AcrossIntegral); });
  const bool by_node = of_place ? find_node(first) || !find_part(first)
                                : of_linkage && !find_part(first) && find_node(first);
  Typed result = by_node ? of_nodes(signal, word) : of_part(signal, word);
  if (word == "a") {
    result.value = apply(Op::Der, result.value);
    result.dimension = result.dimension / si::second;
    last_unit_ = last_unit_ == "m/s" ? "m/s^2" : "rad/s^2";
  }
  return result;
}

}  // namespace galvo
