#include "netlist/bondgraph/restated_signals.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "expr/syntax.hpp"
#include "netlist/bondgraph/bond_lowering.hpp"
#include "netlist/bondgraph/field_parts.hpp"
#include "netlist/bondgraph/signal_calls.hpp"

namespace galvo::bonds {
namespace {

/// Such a signal would read a node or a sign that is not the graph's. A table may have its name.
void refuse_netlist_signal(const PlacedGraph& placed, std::string_view word, Span where) {
  const std::string lower = to_lower(word);
  if (domains_with_signal(lower) == 0 && lower != "a") return;
  for (const Netlist::Id element : placed.file.others) {
    if (placed.written.tag(element) == "table" &&
        placed.written.find(element, "name").value_or(Excerpt{}).text == word)
      return;
  }
  throw ParseError{where, fmt::format("a bond graph has no signal {}()", word),
                   "write effort(NAME), flow(NAME), displacement(NAME) or momentum(NAME)"};
}

}  // namespace

SignalRestater::SignalRestater(const PlacedGraph& placed)
    : placed_(placed), graph_(placed.file.graph) {
  for (std::size_t k = 0; k < graph_.vertices.size(); ++k) places_[graph_.vertices[k].name] = k;
}

std::size_t SignalRestater::vertex_named(std::string_view name, Span where) const {
  if (!places_.contains(name)) {
    Suggestion suggestion(name);
    for (const Vertex& each : graph_.vertices) suggestion.consider(each.name);
    throw ParseError{
        where, "there is no element or junction " + quote(name),
        suggestion.help("write effort(NAME), flow(NAME), displacement(NAME) or momentum(NAME)")};
  }
  return places_.at(name);
}

/// Whether the variable is the rate of what a store with one port holds, or of the displacement
/// or momentum that a source imposes.
bool SignalRestater::fills(std::size_t vertex, std::size_t variable) const {
  const Vertex& own = graph_.vertices[vertex];
  const bool flow = variable == flow_of(variable / 2);
  if (own.kind == (flow ? Kind::Sf : Kind::Se)) return placed_.main_key(vertex) != "value";
  return own.bonds.size() == 1 && !own.field && own.kind == (flow ? Kind::C : Kind::I);
}

/// A variable in terms of those at the elements, if they decide it. The stores' own are used
/// first, so that an integral is written in their contents where it can be.
std::optional<Relations::Sum> SignalRestater::in_elements(std::size_t wanted) {
  if (relations_) return relations_->value(wanted);
  std::vector<std::size_t> offered;
  for (const bool stores : {true, false}) {
    for (const auto& [key, site] : placed_.network.sites) {
      for (const std::size_t variable : {effort_of(key.second), flow_of(key.second)}) {
        if (stores == fills(key.first, variable) && owners_.emplace(variable, key.first).second)
          offered.push_back(variable);
      }
    }
  }
  Relations& relations = relations_.emplace(graph_, false, offered);
  for (const std::size_t variable : offered) relations.add_input(variable);
  return relations.value(wanted);
}

/// The integral of a variable from t = 0, if stores hold it: a steady state then has it too.
std::optional<std::string> SignalRestater::from_contents(std::size_t variable, Variable integral) {
  const auto sum = in_elements(variable);
  if (!sum) return std::nullopt;
  std::string text = "0";
  for (const auto& [input, share] : *sum) {
    const std::size_t store = owners_.at(input);
    if (!fills(store, input) || placed_.find(store, "e0") || placed_.find(store, "f0"))
      return std::nullopt;
    const auto momentum = placed_.find(store, "p0");
    const std::string start = momentum ? fmt::format("({})", momentum->text)
                                       : placed_.start_displacement(store).value_or("0");
    text += fmt::format(" + {} * ({} - {})", share, at_site(store, input / 2, integral), start);
  }
  return "(" + text + ")";
}

/// A variable at the end of a bond where an element stands.
std::string SignalRestater::at_site(std::size_t vertex, std::size_t bond, Variable variable) {
  const Vertex& own = graph_.vertices[vertex];
  const Site& site = placed_.site(vertex, bond);
  const Domain domain = placed_.file.domains[bond];
  const bool circuit = effort_is_across(domain);
  const bool second = (bond != own.bonds[0]) != placed_.is_reversed(vertex);
  std::string port = own.bonds.size() == 1 ? own.name : own.name + (second ? ", 2" : ", 1");
  const auto number =
      static_cast<std::size_t>(std::ranges::find(own.bonds, bond) - own.bonds.begin());
  if (own.field) port = placed_.port_part(vertex, number) + (own.kind == Kind::R ? "" : ", 1");
  const auto signed_as = [](int sign, const std::string& text) {
    return sign > 0 ? text : "(-" + text + ")";
  };
  const std::string_view word = quantity(domain, variable).signal;
  if (variable == Variable::Across)
    return signed_as(site.across, fmt::format("{}({}, {})", word, site.a, site.b));
  const bool reverse = own.kind == Kind::R && number == 0 && placed_.is_turned(vertex);
  if (variable == Variable::Through)
    return signed_as(reverse ? -site.through : site.through, fmt::format("{}({})", word, port));
  const bool across = variable == Variable::AcrossIntegral;
  const bool imposes =
      own.kind <= Kind::Sf && fills(vertex, across == circuit ? effort_of(bond) : flow_of(bond));
  const bool stores = own.kind == (across == circuit ? Kind::I : Kind::C);
  if (stores && own.field) return field_content(placed_, vertex, number);
  const bool holds = stores && bond == own.bonds[0];
  if ((holds || imposes) && (circuit || !across))
    return signed_as(imposes && !across ? site.through : site.across,
                     fmt::format("{}({})", word, port));
  if (circuit || !across)
    return "integral(" + at_site(vertex, bond, across ? Variable::Across : Variable::Through) + ")";
  const auto start =
      (holds || second) && !own.field ? placed_.start_displacement(vertex) : std::nullopt;
  const std::string moved = signed_as(site.across, fmt::format("x({}, {})", site.a, site.b));
  return start ? fmt::format("({} + {})", moved, *start) : moved;
}

std::string SignalRestater::signal(std::string_view word, std::string_view argument, Span where) {
  const std::string_view name = trim(argument.substr(0, argument.find(',')));
  const std::string_view port =
      name.size() == argument.size() ? "1" : trim(argument.substr(argument.find(',') + 1));
  const std::size_t vertex = vertex_named(name, where);
  const Vertex* const found = &graph_.vertices[vertex];
  const std::size_t ports = found->is_junction() ? 1 : found->bonds.size();
  std::size_t number = 0;
  while (number < ports && std::to_string(number + 1) != port) ++number;
  if (number == ports)
    throw ParseError{where, quote(name) + " has no port " + quote(port),
                     "a second argument, such as 2, picks a port of a two-port or a field"};
  const std::size_t bond = found->bonds[number];
  const Variable variable = variable_for(word, placed_.file.domains[bond]);
  const bool effort = word == "effort" || word == "momentum";
  const std::size_t rate_of = effort ? effort_of(bond) : flow_of(bond);
  const bool own = (found->kind == Kind::C || found->kind == Kind::I) &&
                   (fills(vertex, rate_of) || found->bonds.size() == 2 || found->field);
  const auto held =
      variable > Variable::Through && !own ? from_contents(rate_of, variable) : std::nullopt;
  if (!found->is_junction()) return held ? *held : at_site(vertex, bond, variable);
  const auto sum = in_elements(rate_of);
  if (effort != (found->kind == Kind::Zero) || !sum) {
    throw ParseError{where, fmt::format("junction {} has no one {}", quote(name), word),
                     "a 0-junction has an effort and a 1-junction a flow, if its elements decide "
                     "it; name an element instead"};
  }
  const auto start =
      variable > Variable::Through ? placed_.start_displacement(vertex) : std::nullopt;
  if (!start) return held ? *held : sum_of(*sum, variable);
  return fmt::format("({} + {})",
                     has_position(placed_.file.domains[bond]) ? moved_by(*sum)
                     : held                                   ? *held
                                                              : sum_of(*sum, variable),
                     *start);
}

/// A sum of the variables at elements, or its integral from t = 0.
std::string SignalRestater::sum_of(const Relations::Sum& sum, Variable variable) {
  const auto rate = static_cast<Variable>(static_cast<unsigned>(variable) % 2);
  std::string text = "0";
  for (const auto& [input, share] : sum)
    text += fmt::format(" + {} * {}", share, at_site(owners_.at(input), input / 2, rate));
  return (rate == variable ? "(" : "integral(") + text + ")";
}

/// The integral of a sum of velocities, in the displacements of nodes.
std::string SignalRestater::moved_by(const Relations::Sum& sum) const {
  std::string text = "0";
  for (const auto& [input, share] : sum) {
    const Site& site = placed_.site(owners_.at(input), input / 2);
    const double factor = share * site.across;
    text += fmt::format(" {} {}x({}, {})", factor < 0 ? '-' : '+',
                        std::abs(factor) == 1 ? "" : fmt::format("{} * ", std::abs(factor)), site.a,
                        site.b);
  }
  return text;
}

std::string SignalRestater::restated(Excerpt text, std::string_view from, const std::string& to) {
  return map_names(
      text.text,
      [&](std::string_view word,
          std::optional<std::string_view> argument) -> std::optional<std::string> {
        const std::string lower = to_lower(word);
        if (argument && (lower == "effort" || lower == "flow" || lower == "displacement" ||
                         lower == "momentum"))
          return signal(lower, *argument, text.span());
        if (argument) refuse_netlist_signal(placed_, word, text.span());
        if (argument || from.empty()) return std::nullopt;
        if (word == from) return to;
        if (word == to || (word == "x" && to.starts_with("(x")))
          throw ParseError{
              text.span(),
              fmt::format("this law is in '{}', and cannot also use the name '{}'", from, word),
              "rename that parameter"};
        return std::nullopt;
      });
}

std::pair<std::string_view, std::string> SignalRestater::law(std::string_view tag, Domain domain,
                                                             std::string_view letter,
                                                             Excerpt text) {
  const Variable variable = variable_for(letter, domain);
  const auto spec =
      std::ranges::find_if(find_component(tag)->attributes, [&](const AttributeSpec& each) {
        return each.role == Role::Law && each.variable == variable;
      });
  return {spec->name, restated(text, letter, std::string(quantity(domain, variable).symbol))};
}

Assignment SignalRestater::displaced_node(const Assignment& about) {
  const auto calls = signal_calls(about.name);
  const bool called = calls.size() == 1 && equal_ignoring_case(calls[0].word, "displacement");
  const std::size_t vertex = vertex_named(called ? calls[0].name : trim(about.name), {});
  const Vertex& own = graph_.vertices[vertex];
  const std::size_t bond = own.bonds[0];
  const bool plain = own.kind == Kind::One || own.bonds.size() == 1;
  const auto start = placed_.start_displacement(vertex);
  // The node is that of any element with the same flow and one end on the frame.
  for (const auto& [key, site] : placed_.network.sites) {
    const Bond ends = graph_.bonds[key.second];
    const bool shares = std::ranges::any_of(std::array{ends.from, ends.to}, [&](std::size_t end) {
      return graph_.vertices[end].kind == Kind::One &&
             std::ranges::count(graph_.vertices[end].bonds, bond) > 0;
    });
    if (!plain || !has_position(placed_.file.domains[bond]) || (key.second != bond && !shares) ||
        (site.a == "0") == (site.b == "0"))
      continue;
    const bool forward = (site.b == "0") == (site.across > 0);
    return {site.b == "0" ? site.a : site.b, fmt::format("{}(({}){})", forward ? "" : "-",
                                                         about.value, start ? " - " + *start : "")};
  }
  throw ParseError{
      placed_.span(vertex), "'about' cannot fix the displacement of " + quote(own.name),
      "name a mechanical 1-junction, or an I on one; in other domains the point is set "
      "by the 'dc' of the sources"};
}

}  // namespace galvo::bonds
