// A block's parameters. Each is written when it is first read, after those that it reads.

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.hpp"
#include "base/recursion_guard.hpp"
#include "netlist/spice/writer.hpp"

namespace galvo::spice {
namespace {

std::optional<Term> built_in(Excerpt name, Conditions& conditions) {
  if (is(name, "time")) return Term::time();
  if (is(name, "pi")) return Term::atom("pi");
  if (is_one_of(name, "temp temper vt")) {
    if (conditions.temperature.number) conditions.early_reading = name.span();
    constexpr double volts_per_kelvin = 1.380649e-23 / 1.602176634e-19;
    return is(name, "vt") ? volts_per_kelvin * (conditions.temperature + 273.15)
                          : conditions.temperature;
  }
  if (is(name, "tnom")) return conditions.nominal_temperature;
  if (is(name, "gmin")) return conditions.gmin;
  static const ByName<double> numbers = {
      {"e", 2.718281828459045}, {"true", 1},         {"false", 0},
      {"boltz", 1.380649e-23},  {"kelvin", -273.15}, {"echarge", 1.602176634e-19}};
  const auto found = numbers.find(name.text);
  return found == numbers.end() ? std::nullopt : std::optional<Term>(found->second);
}

}  // namespace

std::string Translation::spell(std::string_view parameter) {
  std::string name(spellings[spellings.insert(parameter).first]);
  // The time and the variables of laws are in small letters only.
  if (is_one_of({name}, "t pi v i q flux")) {
    for (char& c : name) c = static_cast<char>(c & ~0x20);
  }
  return is_one_of({name}, "name of nodes and or not") ? name + "_" : name;
}

Term Writer::draw(Span where, bool normal) {
  if (shared.drawing == Drawing::Never) return Term().at(where);
  if (shared.said.insert("random").second) {
    report().note(where, "a random function has its nominal value, except in 'galvo sweep'",
                  "that draws each one afresh for every sample; --seed chooses the draws");
  }
  const Term value = add_parameter(fmt::format("draw_{}", ++shared.draws), Term().at(where));
  ++shared.unshared_draws;
  // The tolerance of a normal spread is three standard deviations.
  write(Element("tolerance", where).set("name", value).set("value", normal ? "+-3:normal" : "+-1"));
  return value.at(where);
}

Term Writer::add_parameter(std::string name, const Term& value) {
  if (is_top() && shared.host_parameters.contains(name)) name += "_library";
  write(Element("param", value.where).set("name", name).set("value", value));
  return Term::atom(std::move(name));
}

Term Writer::declare(std::string_view name, const Term& value) {
  if (!block.parameters.contains(name) && !values_.contains(name))
    values_.emplace(name, add_parameter(shared.spell(name), value));
  return parameter({name});
}

/// A parameter that the deck itself calls `temp` is not the temperature.
Term Writer::set_temperature(const Term& value) {
  if (shared.conditions.early_reading.start != 0) {
    throw ParseError{
        shared.conditions.early_reading,
        "a command needs this temperature before .temp, .options or a sweep has set it",
        "write a number here, or keep what depends on it out of .step, .tran and .ac"};
  }
  const bool taken =
      block.parameters.contains("temp") || shared.deck.local_parameters.contains("temp");
  return shared.conditions.temperature = declare(taken ? "circuit_temperature" : "temp", value);
}

void Writer::drive(Excerpt name, const Term& value) {
  const auto [owner, key] = split_setting(name);
  const bool of_deck = block.parameters.contains(name.text);
  const Excerpt setting = key.text.empty() ? Excerpt{main_value} : key;
  if (values_.contains(name.text) || shared.find_varied(owner, setting.text) != nullptr) {
    throw ParseError{name.span(), quote(name.text) + " is varied twice, or a step reads it",
                     "vary it on one card, and give each step plain numbers"};
  }
  if (of_deck) {
    definition.parameters.insert(name.text);
    values_.emplace(name.text, add_parameter(shared.spell(name.text), value));
  } else if (is(name, "temp")) {
    set_temperature(value);
  } else {
    add_varied(owner, setting, value);
  }
}

Term Writer::own_value(Excerpt part, const Term& value) {
  const bool free =
      std::ranges::all_of(part.text, is_name_character) && !is_one_of(part, "v i e") &&
      !shared.top->block.parameters.contains(part.text) &&
      !shared.deck.local_parameters.contains(part.text) && !values_.contains(part.text);
  const auto is_ascii = [](char c) { return static_cast<unsigned char>(c) < 0x80; };
  if (!free || value.varies || !condition_.number || !std::ranges::all_of(part.text, is_ascii))
    return value;
  return add_parameter(std::string(part.text), value).at(value.where);
}

Term Writer::define(const Setting& setting) {
  if (shared.open_parameters >= limits::parameter_chain) {
    throw ParseError{setting.key.span(),
                     fmt::format("parameters depend on each other past the limit of {} deep",
                                 limits::parameter_chain),
                     "write the value as a closed formula"};
  }
  const auto place = values_.emplace(setting.key.text, std::nullopt).first;
  std::string name = shared.spell(setting.key.text);
  Term value;
  const RecursionGuard deeper(shared.open_parameters);
  const std::size_t earlier_draws = shared.unshared_draws;
  try {
    value = conditional_value(setting);
  } catch (const ParseError&) {
    values_.erase(place);
    throw;
  }
  if (shared.drawing == Drawing::AtEachUse && shared.unshared_draws > earlier_draws &&
      !shared.deck.global_parameters.contains(setting.key.text)) {
    values_.erase(place);
    return value;
  }
  if (!value.varies) {
    definition.parameters.insert(setting.key.text);
    value = add_parameter(std::move(name), value);
  }
  place->second = value;
  shared.unshared_draws = earlier_draws;
  return value;
}

/// One that varies, or is drawn at each use, is written out where it is read, so its own names
/// would mean what they do there.
Term Writer::global(Excerpt name) {
  const std::size_t earlier_draws = shared.unshared_draws;
  Term value = shared.top->parameter(name);
  const bool drawn = shared.unshared_draws > earlier_draws;
  if (!drawn && !value.varies) return value;
  const Excerpt formula =
      drawn ? shared.top->block.parameters.at(name.text).value : Excerpt{value.text};
  for (std::string_view rest = formula.text; !rest.empty();) {
    const auto word =
        std::string_view(rest.begin(), std::ranges::find_if_not(rest, is_name_character));
    rest.remove_prefix(std::max<std::size_t>(word.size(), 1));
    if (!shared.top->block.parameters.contains(word) ||
        !shared.deck.local_parameters.contains(word))
      continue;
    throw ParseError{
        name.span(),
        fmt::format("{} varies and reads {}, which may be the deck's or a subcircuit's",
                    quote(name.text), quote(word)),
        "rename one of those two"};
  }
  return drawn ? translate(formula, *this) : value;
}

/// SPICE looks for a parameter in the callers, so each instance hands it down.
Term Writer::inherit(Excerpt name) {
  Element element("param", name.span());
  element.set("name", shared.spell(name.text));
  try {
    const Term outer = global(name);
    if (outer.varies) return outer;
    element.set("value", outer);
  } catch (const ParseError&) {
    if (shared.top->block.parameters.contains(name.text)) throw;
  }
  write(element);
  definition.parameters.insert(name.text);
  definition.inherited.push_back(name);
  const Term value = Term::atom(shared.spell(name.text));
  values_.emplace(name.text, value);
  return value;
}

Term Writer::parameter(Excerpt name) {
  if (const auto known = values_.find(name.text); known != values_.end()) {
    if (const auto& value = known->second) return *value;
    if (!is_top()) return global(name);
    throw ParseError{name.span(), "parameter " + quote(name.text) + " depends on itself",
                     "give it a value that does not lead back to it"};
  }
  if (const auto own = block.parameters.find(name.text); own != block.parameters.end())
    return define(own->second);
  if (!is_top())
    return shared.deck.local_parameters.contains(name.text) ? inherit(name) : global(name);
  if (const auto value = built_in(name, shared.conditions)) return *value;
  if (const auto host = shared.host_parameters.find(name.text);
      host != shared.host_parameters.end())
    return Term::atom(*host);
  if (is_one_of(name, "hertz freq frequency s")) {
    throw ParseError{name.span(), "a formula in the frequency is not supported",
                     "build the response from resistors, capacitors and inductors"};
  }
  Suggestion suggestion(name.text);
  for (const auto& each : block.parameters) suggestion.consider(each.first);
  throw ParseError{name.span(), "there is no parameter " + quote(name.text),
                   suggestion.help(shared.deck.help_for_missing(".param"))};
}

Term Writer::constant(Excerpt formula, const Bindings& bound) {
  Term value = translate(formula, *this, bound);
  if (!value.varies) return value;
  throw ParseError{formula.span(), quote(formula.text) + " changes, but a constant is needed here",
                   "use only numbers and parameters"};
}

}  // namespace galvo::spice
