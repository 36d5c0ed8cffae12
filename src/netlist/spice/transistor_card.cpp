#include "netlist/spice/transistor_card.hpp"

#include <fmt/format.h>

#include "netlist/spice/analyses.hpp"
#include "netlist/spice/numbers.hpp"
#include "physics/component.hpp"

namespace galvo::spice {
namespace {

// They stand in for a zero that only a parameter's value shows.
constexpr double tiny = 1e-60;
constexpr double infinite = 1e30;

/// The name of a level of a model that galvo lacks.
std::string_view family(char letter, double level) {
  static const std::map<double, std::string_view> bipolar = {
      {4, "VBIC"},  {6, "MEXTRAM"}, {8, "HICUM"},   {9, "VBIC"},      {11, "VBIC"},
      {12, "VBIC"}, {230, "HICUM"}, {234, "HICUM"}, {504, "MEXTRAM"}, {505, "MEXTRAM"}};
  static const std::map<double, std::string_view> mos = {
      {2, "Grove-Frohman"},  {3, "semi-empirical"}, {4, "BSIM1"},         {5, "BSIM2 or EKV"},
      {6, "Sakurai-Newton"}, {7, "BSIM3"},          {8, "BSIM3"},         {9, "BSIM3 or MOS9"},
      {10, "BSIM-SOI"},      {14, "BSIM4"},         {18, "Xyce's VDMOS"}, {49, "BSIM3"},
      {54, "BSIM4"},         {70, "BSIM-SOI"},      {102, "PSP"},         {103, "PSP"},
      {107, "BSIM-CMG"}};
  const auto& known = letter == 'q' ? bipolar : mos;
  const auto found = known.find(level);
  return letter == 'j' || found == known.end() ? "of an IC's devices" : found->second;
}

Term in_kelvin(const Term& celsius) {
  return celsius.number ? Term::atom(celsius.text + " degC").at(celsius.where) : celsius + 273.15;
}

/// The model is the last of the words that name one, or else the last word. A node may be called
/// as a model is.
std::vector<Excerpt> transistor_nodes(Cursor& card, Writer& writer) {
  std::vector<Excerpt> words;
  for (Cursor ahead = card; !ahead.done() && !ahead.at_setting();)
    words.push_back(ahead.name("a node"));
  const auto names_model = [&](Excerpt word) { return writer.find_model(word).first != nullptr; };
  const auto may_be_model = [](Excerpt word) {
    return !is_one_of(word, "off thermal") &&
           word.text.find_first_not_of("0123456789.") != std::string_view::npos &&
           !word.text.starts_with('{');
  };
  auto last = std::find_if(words.rbegin(), words.rend(), names_model);
  if (last == words.rend() || words.rend() - last <= 3)
    last = std::find_if(words.rbegin(), words.rend(), may_be_model);
  words.resize(last == words.rend() ? words.size()
                                    : static_cast<std::size_t>(words.rend() - last) - 1);
  for (Excerpt& word : words) {
    card.name("a node");
    // PSpice puts a substrate node that is no number in square brackets.
    if (word.text.size() > 2 && word.text.starts_with('[') && word.text.ends_with(']'))
      word = word.sub(word.text.substr(1, word.text.size() - 2));
  }
  return words;
}

/// In the order of `IC=`.
std::string_view initial_voltages_of(Excerpt name, const Settings& model) {
  if (name.text.find_first_of("qQ") == 0) return "vbe vce";
  return is_one_of(model.type, "nmos pmos") ? "vds vgs vbs" : "vds vgs";
}

Settings transistor_model(Excerpt name, Cursor& card, std::string_view types, Writer& writer) {
  const Excerpt called = card.name("its model");
  Settings model(called, types, writer);
  const Term level = model.get("level", 1);
  const char letter = to_lower(name.text).front();
  if (level.is(1) || (level.is(0) && letter == 'q')) return model;
  throw ParseError{
      called.span(),
      fmt::format("model {} is of level {}, a compact model ({}) that is not supported",
                  quote(called.text), level.text, family(letter, level.number.value_or(0))),
      "galvo has the Gummel-Poon bipolar, the JFET, the MOSFET of level 1 and the VDMOS; use one "
      "of those, or a full SPICE"};
}

}  // namespace

TransistorCard::TransistorCard(Excerpt name, Cursor& card, std::string_view types, Writer& out)
    : writer(out),
      own(out),
      nodes(transistor_nodes(card, out)),
      model(transistor_model(name, card, types, out)),
      element("", name.span()),
      name_(name),
      voltages_(initial_voltages_of(name, model)) {
  const Term area = is_value(card.peek()) ? writer.constant(card.word()) : 1;
  while (!card.done()) read_option(card);
  count = own.get("m", 1) * writer.copies;
  size = own.get("area", area) * count;
  const Term celsius = own.temperature(model);
  const Term measured = model.nominal_temperature();
  kelvin = celsius + 273.15;
  rise = celsius - measured;
  element.set("name", writer.part(name));
  if (!celsius.is(27) && !self_heats) element.set("temperature", in_kelvin(celsius));
  if (!measured.is(27)) element.set("tnom", in_kelvin(measured));
  const Term leak = writer.shared.conditions.gmin * count;
  if (!leak.is(1e-12)) element.set("leak", leak);
}

void TransistorCard::join(std::string_view tag, std::size_t least, std::size_t most,
                          std::string_view form) {
  if (nodes.size() < least || nodes.size() > most) {
    throw ParseError{element.where, fmt::format("it has {} nodes", nodes.size()),
                     fmt::format("write {}, and then the model", form)};
  }
  std::string list;
  for (const Excerpt node : nodes) list += (list.empty() ? "" : " ") + writer.terminal(node);
  element.tag = tag;
  element.set("nodes", list);
}

void TransistorCard::set(std::string_view attribute, const Term& value, Zero zero) {
  if (value.is(0) && zero != Zero::Itself && attribute != "is") return;
  const bool stands_in = zero == Zero::Tiny || zero == Zero::Infinite;
  const Term other = zero == Zero::Tiny ? tiny : infinite;
  element.set(std::string(attribute),
              stands_in ? choose(relate(value, "!=", 0), value, other).at(value.where) : value);
}

void TransistorCard::copy(std::initializer_list<Parameter> parameters) {
  for (const auto& [spellings, area_power, zero, linear, quadratic] : parameters) {
    const Term drift = 1 + model.get(linear, 0) * rise + model.get(quadratic, 0) * rise * rise;
    const auto attribute = spellings.substr(0, spellings.find(' '));
    const double usual = find_component(element.tag)->usual(attribute);
    // A sensitivity may be to a parameter that the model leaves at its usual value.
    const auto given = usual != 0 && model.is_varied(spellings) ? model.get(spellings, usual)
                                                                : model.find(spellings);
    if (!given) continue;
    const Term value = *given * drift;
    set(attribute,
        (area_power < 0 ? value / size : value * raised(size, area_power)).at(given->where), zero);
  }
}

void TransistorCard::copy_scaled(std::string_view attribute, double usual, Zero zero) {
  if (model.has(attribute) || model.is_varied(attribute) || !size.is(1))
    set(attribute, model.get(attribute, usual) * size, zero);
}

void TransistorCard::copy_flicker(const Term& per) {
  const Term coefficient = model.get("kf", 0);
  if (coefficient.is(0)) return;
  set("kf", coefficient / per);
  copy({{"af"}});
}

void TransistorCard::finish() {
  const std::string pair = writer.node(nodes[1]) + " " + writer.node(nodes[2]);
  if (off_ && !is(nodes[1], nodes[2].text) && !writer.shared.conditions.from_rest)
    writer.guessed_voltages.emplace(pair, Term().at(element.where));
  model.ignore(
      "vceo vcbo icrating vds ron qg vbe_max vbc_max vce_max ic_max ib_max vgs_max vgd_max vds_max "
      "vgsr_max vgdr_max idr_max rth0 rth_ext derating");
  own.finish();
  model.finish();
  writer.write(element);
}

/// `IC=` lists its initial voltages, and `ICVBE=` and the like give one. They count only with UIC.
void TransistorCard::read_start(Cursor& card) {
  const Excerpt key = card.word();
  card.take('=');
  const auto names = split_list(is(key, "ic") ? voltages_ : key.text.substr(2));
  const auto values = read_constants(card, writer);
  if (values.empty() || values.size() > names.size() || !is_one_of({names.front()}, voltages_)) {
    throw ParseError{key.span(), "these are not its initial voltages",
                     fmt::format("after IC=, list {}, with each formula in braces",
                                 join_words({names.begin(), names.end()}))};
  }
  for (std::size_t k = 0; k < values.size() && writer.shared.conditions.from_rest; ++k)
    element.set(to_lower(names[k]) + "0", values[k]);
}

Branch TransistorCard::heat_die() {
  if (nodes.size() != 5 || !model.has("rthjc")) {
    throw ParseError{element.where, "self-heating needs five nodes, and RTHJC in the model",
                     "write drain, gate, source, junction and case, and then the model"};
  }
  const Branch path{writer.part(name_), writer.terminal(nodes[3]), writer.terminal(nodes[4]),
                    element.where};
  element.set("temperature", writer.voltage(nodes[3], {}) + 273.15);
  nodes.resize(3);
  return path;
}

void TransistorCard::read_option(Cursor& card) {
  if (card.take("off")) {
    off_ = true;
  } else if (is_one_of(card.peek(), "ic icvbe icvce icvds icvgs icvbs")) {
    read_start(card);
  } else if (is_one_of(model.type, "vdmos vdmosn vdmosp") && card.take("thermal")) {
    self_heats = true;
  } else {
    own.read_one(card);
  }
}

}  // namespace galvo::spice
