#include "netlist/spice/writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "netlist/spice/cores.hpp"

namespace galvo::spice {
namespace {

/// A guess is held through a resistance, so that one which a supply contradicts draws a finite
/// current. A controlled source gets a far greater one meanwhile, so that the guess prevails.
constexpr double guess_resistance = 1e-4;
constexpr double yielding_resistance = 0.1;
/// No source can contradict the start of an integral, and its rate may be of any size.
constexpr double exact_resistance = 1e-30;

/// Without what a netlist would take for a separator or a formula.
std::string plain_name(std::string_view written) {
  std::string name;
  for (const char c : written) {
    if (c == ' ' || c == ',' || c == ';' || c == '{' || c == '}') {
      name += fmt::format("%{:02X}", static_cast<int>(c));
    } else {
      name += c;
    }
  }
  return name;
}

/// LTspice writes `X1:out` for what is `X1.out` here.
std::string with_dots(std::string name) {
  if (name.find_first_of("xX") == 0) std::ranges::replace(name, ':', '.');
  return name;
}

}  // namespace

Varied* Translation::find_varied(Excerpt owner, std::string_view key) {
  const auto found = std::ranges::find_if(varied, [&](const Varied& each) {
    return is(each.owner, owner.text) && is_one_of(each.key, key);
  });
  return found == varied.end() ? nullptr : &*found;
}

std::optional<Term> Translation::vary(Excerpt owner, std::string_view key,
                                      const std::optional<Term>& given) {
  Varied* const each = find_varied(owner, key);
  if (each == nullptr || (!each->value && (!given || given->varies))) return given;
  if (!each->value && given) each->value = top->declare(each->parameter, *given);
  each->used = true;
  return each->value;
}

Element& Element::set(std::string key, const Term& value) {
  attributes.emplace_back(std::move(key), value);
  return *this;
}

Element& Element::set(std::string key, std::string text, Span place) {
  return set(std::move(key), Term::atom(std::move(text)).at(place));
}

Element Branch::element(std::string_view tag, std::string_view role) const {
  Element result(tag, where);
  result.set("name", role.empty() ? name : fmt::format("{}.{}", name, role));
  return result.set("nodes", a + " " + b);
}

Element Branch::insert(std::string_view tag, std::string_view role) {
  Branch outer = *this;
  outer.a = b = fmt::format("{}#{}", name, role);
  return outer.element(tag, role);
}

Writer::Writer(Translation& translation, const Block& source, Netlist& out, bool scaled)
    : shared(translation), block(source), out_(out) {
  if (shared.top == nullptr) shared.top = this;
  if (scaled) copies = add_parameter(std::string(copies_parameter), 1);
}

void Writer::write(const Element& element) {
  // A part in a branch of `.if` is repeated once or not at all.
  const bool conditional =
      !condition_.number && element.tag != "param" && element.tag != "tolerance";
  const Netlist::Id outer = out_.size();
  if (conditional) {
    const Term condition = std::exchange(condition_, 1);
    write(Element("repeat", element.where)
              .set("index", "if_taken")
              .set("from", 1)
              .set("to", choose(condition, 1, 0)));
    condition_ = condition;
  }
  out_.open(element.tag, element.where.start);
  for (const auto& [key, value] : element.attributes) {
    const Span place = value.where.start != 0 ? value.where : element.where;
    out_.add_attribute({key, place.start}, {value.text, place.start, place.length});
  }
  if (conditional) out_.close(outer);
}

void Writer::write_block() {
  for (const ParseError& mistake : block.mistakes) report().error(mistake);
  write_commands(*this);
  // Those that nothing reads can still be set. A mistake in one counts only where it is read.
  std::vector<Excerpt> names;
  for (const auto& each : block.parameters) names.push_back(each.second.key);
  std::ranges::sort(names, {}, &Excerpt::start);
  for (const Excerpt name : names) {
    try {
      if (!is_top() || shared.deck.in_main(name)) parameter(name);
    } catch (const ParseError&) {
      continue;
    }
  }
  find_coupled_coils(*this);
  for (const Excerpt card : block.elements) write_conditional_part(card);
  part_in_hand_ = {};
  for (const Core& core : cores) {
    try {
      write_if(is_taken(core.name, block), [&] { write_core(core, *this); });
    } catch (const ParseError& mistake) {
      report().error(mistake);
    }
  }
  for (const Varied& each : shared.varied) {
    if (!is_top() || each.used || !each.value || report().failed()) continue;
    report().error(each.owner.span(),
                   fmt::format("no part or model {} has a {} to vary", quote(each.owner.text),
                               quote(each.key.text)),
                   "check its spelling; for a part in a subcircuit, vary a .param that it reads");
  }
  write_at_nodes();
  initial_currents.merge(guessed_currents);
  for (const auto& [name, value] : initial_currents) {
    report().error(value.where, "there is no inductor " + quote(name),
                   ".ic and .nodeset take V(node)=VALUE and I(inductor)=VALUE");
  }
}

/// Writes the guesses, and what the options put at every node.
void Writer::write_at_nodes() {
  const Conditions& conditions = shared.conditions;
  std::erase_if(guessed_voltages, [&](const auto& guess) {
    for (const auto name : split_list(guess.first)) {
      if (terminals_.contains(std::string(name)) || is_one_of({name}, "0 gnd") ||
          name.find('.') != std::string_view::npos)
        continue;
      report().warning(guess.second.where, "no part is joined to node " + quote(name),
                       "check its spelling, or remove it from .nodeset");
      return true;
    }
    return false;
  });
  // Each node belongs to the outermost block that has it.
  for (const Excerpt port : block.ports) terminals_.erase(node(port));
  for (const auto& global : std::vector(definition.globals)) terminals_.erase(node(global));
  for (const std::string& name : terminals_) {
    const Branch shunt{"shunt#" + name, name, "0", block.name.span()};
    if (!conditions.node_conductance.is(0)) {
      write(shunt.element("resistor", "R")
                .set("current", conditions.node_conductance * Term::atom("v", true)));
    }
    add_parallel(shunt, "capacitor", "C", conditions.node_capacitance);
    if (conditions.node_guess) guessed_voltages.emplace(name, *conditions.node_guess);
  }
  for (const auto& [nodes, value] : guessed_voltages)
    write(hold("nodeset#", nodes, value).set("resistance", guess_resistance).set("guess", 1));
}

Element hold(std::string_view prefix, const std::string& nodes, const Term& voltage) {
  std::string name = std::string(prefix) + nodes;
  std::ranges::replace(name, ' ', '#');
  return Element("hold", voltage.where)
      .set("name", name)
      .set("nodes", nodes)
      .set("voltage", voltage);
}

/// It is the voltage of a farad that the rate charges, since only a node can be held.
Term Writer::held_integral(const Term& rate, const Term& start) {
  const auto [place, added] = integrals_.try_emplace(rate.text + ", " + start.text);
  if (!added) return place->second;
  const std::string name = fmt::format("integral#{}", ++shared.integrals);
  const Branch store{name, name, "0", rate.where};
  write(Branch{name, "0", name, rate.where}.element("current-source", "I").set("value", rate));
  write(store.element("capacitor", "C").set("value", 1).set("v0", start));
  write(store.element("hold", "start").set("voltage", start).set("resistance", exact_resistance));
  return place->second = Term::atom(fmt::format("v({})", name), true).at(rate.where);
}

std::pair<Excerpt, Excerpt> Writer::split_setting(Excerpt name) const {
  const auto mark = name.text.find_last_of(":(");
  if (mark == std::string_view::npos) return {name, {}};
  const Excerpt owner = name.sub(name.text.substr(0, mark));
  const auto local = owner.text.substr(owner.text.find_last_of(":.") + 1);
  const Excerpt key = name.sub(name.text.substr(mark + 1, name.text.find(')') - mark - 1));
  const bool is_main = is(key, "dcv0") || (is_one_of(key, "r c l") && is(key, local.substr(0, 1)) &&
                                           find_model(owner).first == nullptr);
  return {owner, is_main ? Excerpt{} : key};
}

bool Writer::has_part(Excerpt name) const {
  return std::ranges::any_of(block.elements,
                             [&](Excerpt card) { return is(name, first_word(card).text); });
}

std::string Writer::add_varied(Excerpt owner, Excerpt key, const std::optional<Term>& value) {
  std::string parameter = fmt::format("{}_{}", owner.text, key.text);
  std::ranges::replace_if(parameter, [](char c) { return !is_name_character(c); }, '_');
  if (is_digit(parameter.front())) parameter.insert(0, "model_");
  shared.varied.push_back({owner, key, parameter});
  if (value) shared.varied.back().value = declare(parameter, *value);
  return shared.spell(parameter);
}

std::string Writer::variable(Excerpt name, const std::optional<Term>& start) {
  const auto [owner, key] = split_setting(name);
  if (key.text.empty() || name.text.find_first_of("xX") == 0) {
    const bool hidden = block.parameters.contains(owner.text) && has_part(owner);
    return with_dots(part(key.text.empty() ? owner : name)) + (hidden ? ".value" : "");
  }
  const Varied* const known = shared.find_varied(owner, key.text);
  return known != nullptr ? shared.spell(known->parameter) : add_varied(owner, key, start);
}

const Function* Writer::function(Excerpt name) const {
  return block.find(&Block::functions, name.text).first;
}

std::string Writer::node(Excerpt name) {
  if (shared.deck.more_grounds && is_one_of(name, "gnd! ground")) return "0";
  std::string text = plain_name(name.text);
  if (is_top() && !is(name, "ground")) return text;
  const auto is_same = [&](Excerpt other) { return is(other, name.text); };
  const bool port = std::ranges::any_of(block.ports, is_same);
  if (!port && is(name, "ground")) {
    if (shared.said.insert("ground").second) {
      report().warning(name.span(), "in SPICE only 0 and GND are ground, so this is node 'ground_'",
                       "if ground is meant, write 0");
    }
    text += '_';
  }
  const bool global = shared.deck.global_nodes.contains(name.text) ||
                      equal_ignoring_case(name.text.substr(0, 3), "$g_");
  if (global && !port && !is_one_of(name, "0 gnd") &&
      std::ranges::none_of(definition.globals, is_same))
    definition.globals.push_back(name);
  return std::string(nodes_[nodes_.insert(text).first]);
}

std::string Writer::terminal(Excerpt name) {
  std::string text = node(name);
  const Conditions& conditions = shared.conditions;
  const bool needed = !guessed_voltages.empty() || conditions.node_guess ||
                      !conditions.node_conductance.is(0) || !conditions.node_capacitance.is(0);
  if (needed && !is_one_of(name, "0 gnd")) terminals_.insert(text);
  return text;
}

std::string Writer::part(Excerpt name) {
  std::string text = plain_name(name.text);
  return is_top() ? text : std::string(parts_[parts_.insert(text).first]);
}

Term Writer::voltage(Excerpt first, Excerpt second) {
  const std::string other =
      second.text.empty() || second.text == "0" ? "" : ", " + with_dots(node(second));
  return Term::atom(fmt::format("v({}{})", with_dots(node(first)), other), true);
}

Term Writer::current(Excerpt part, std::string_view terminal) {
  // ngspice writes `v.x1.v1` for the source V1 in X1.
  if (part.text.size() > 3 && is({part.text.substr(1, 2)}, ".x"))
    part = part.sub(part.text.substr(2));
  return Term::atom(fmt::format("i({}{}{})", with_dots(this->part(part)),
                                terminal.empty() ? "" : ", ", terminal),
                    true) /
         copies;
}

Branch Writer::branch(Excerpt name, Cursor& card) {
  std::string first = terminal(card.name("its first node"));
  return {part(name), std::move(first), terminal(card.name("its second node")), name.span()};
}

void Writer::add_series(Branch& branch, std::string_view tag, std::string_view role,
                        const Term& value) {
  if (!value.is(0)) write(branch.insert(tag, role).set("value", value));
}

void Writer::yield_to_guesses(Branch& source) {
  // The cards of other blocks may name any node of a subcircuit.
  const bool named = !is_top() || shared.conditions.node_guess ||
                     guessed_voltages.contains(source.a) || guessed_voltages.contains(source.b);
  if (!shared.deck.has_nodeset || !named) return;
  write(source.insert("hold", "nodeset")
            .set("current", Term())
            .set("resistance", yielding_resistance)
            .set("guess", 1));
}

void Writer::add_parallel(const Branch& branch, std::string_view tag, std::string_view role,
                          const Term& value) {
  if (value.is(0)) return;
  // A resistance of zero means that there is none, even if it comes from a parameter.
  const Term size = tag == "resistor" ? choose(relate(value, "!=", 0), value, 1e30) : value;
  write(branch.element(tag, role).set("value", size));
}

}  // namespace galvo::spice
