// V, I and P; E, F, G and H; and B.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "netlist/spice/numbers.hpp"
#include "netlist/spice/responses.hpp"
#include "netlist/spice/settings.hpp"
#include "netlist/spice/waveforms.hpp"

namespace galvo::spice {
namespace {

using Attributes = std::vector<std::pair<std::string, Term>>;

/// Writes a source with its parasitics. All its `attributes` but the phase are for one copy.
void finish_source(Branch branch, bool voltage, const Attributes& attributes, Settings& settings,
                   Writer& writer) {
  const Term count = settings.get("m", 1) * writer.copies;
  writer.add_parallel(branch, "capacitor", "Cpar", settings.get("cpar", 0) * count);
  if (voltage) {
    writer.add_series(branch, "resistor", "Rser", settings.get("rser", 0) / count);
  } else {
    writer.add_parallel(branch, "resistor", "Rpar", settings.get("rpar", 0) / count);
  }
  settings.finish();
  Element element = branch.element(voltage ? "voltage-source" : "current-source");
  for (const auto& [key, value] : attributes)
    element.set(key, voltage || key == "phase" ? value : value * count);
  writer.write(element);
}

/// The terms come in rising degree, and within a degree as words do in a dictionary.
Term polynomial(const std::vector<Term>& inputs, const std::vector<Term>& coefficients) {
  if (coefficients.size() == 1 && inputs.size() == 1) return coefficients[0] * inputs[0];
  Term sum;
  std::vector<std::size_t> factors;
  for (Term term : coefficients) {
    for (const std::size_t factor : factors) term = term * inputs[factor];
    sum = sum + term;
    const auto full = std::ranges::find(factors, inputs.size() - 1);
    if (full == factors.begin()) {
      factors.assign(factors.size() + 1, 0);
    } else {
      const std::size_t next = *std::prev(full) + 1;
      std::fill(std::prev(full), factors.end(), next);
    }
  }
  return sum;
}

std::vector<Term> read_values(Cursor& card, Writer& writer) {
  std::vector<Term> values;
  while (!card.done() && !card.at_setting()) values.push_back(translate(card.word(), writer));
  return values;
}

/// A table's points, which may stand in one pair of braces.
std::vector<Term> read_table(Cursor& card, Writer& writer) {
  Cursor ahead = card;
  const Excerpt first = ahead.word();
  if (!first.text.starts_with('{') || !(ahead.done() || ahead.at_setting()))
    return read_values(card, writer);
  card = ahead;
  Cursor inside(first.sub(first.text.substr(1, first.text.size() - 2)));
  return read_values(inside, writer);
}

Term read_control(Cursor& card, bool by_voltage, Writer& writer) {
  if (!by_voltage) return writer.current(card.name("the controlling source"), "");
  const Excerpt first = card.name("a controlling node");
  return writer.voltage(first, card.name("a controlling node"));
}

/// A formula. In Xyce it may also be `TABLE {x} = points`, or `POLY(n)` with signals for inputs,
/// and all of that may stand in braces.
Term read_formula(Cursor& card, Writer& writer) {
  const Excerpt first = card.peek();
  const bool braced = first.text.starts_with('{');
  Cursor inside = braced ? Cursor(first.sub(first.text.substr(1, first.text.size() - 2))) : card;
  Term value;
  if (Cursor ahead = inside;
      ahead.take("table") && !ahead.take('(') && ahead.peek().text.starts_with('{')) {
    inside = ahead;
    const Term input = translate(inside.word(), writer);
    inside.take('=');
    value = look_up(input, read_table(inside, writer), first.span());
  } else if (inside.take("poly")) {
    std::vector<Term> inputs;
    const double count = writer.constant(inside.word()).number.value_or(0);
    while (inputs.empty() || (static_cast<double>(inputs.size()) < count && !inside.done())) {
      inputs.push_back(translate(inside.name("a signal"), writer));
    }
    value = polynomial(inputs, read_values(inside, writer));
  } else {
    return translate(card.formula(), writer);
  }
  if (braced) card.word();
  if (!braced) card = inside;
  return value;
}

/// Whether one word is left, which is then a gain, whatever it is called.
bool at_last_word(Cursor card) {
  card.word();
  return card.done();
}

/// Whether two nodes and a gain are left, so that the first is no keyword.
bool at_plain_control(Cursor card) {
  card.word();
  const bool braced = card.word().text.starts_with('{');
  return !braced && !card.done() && !card.at_setting() && at_last_word(card);
}

Term read_response(Excerpt name, Cursor& card, Writer& writer) {
  const bool by_voltage = name.text.find_first_of("eEgG") == 0;
  const Excerpt first = card.peek();
  if (is_frequency_response(first) && !at_plain_control(card))
    return read_frequency_response(card, writer);
  if (is_one_of(first, "vcvs vccs cccs ccvs")) card.word();
  if (is_one_of(first, "value vol cur") || first.text.starts_with('{')) {
    if (!is_value(first)) card.word();
    card.take('=');
    return read_formula(card, writer);
  }
  if (card.take("table")) {
    card.take('=');
    const Term input = translate(card.formula(), writer);
    card.take('=');
    return look_up(input, read_table(card, writer), first.span());
  }
  double count = 1;
  if (card.take("poly")) count = writer.constant(card.word()).number.value_or(0);
  if (count < 1 || count != std::floor(count))
    throw ParseError{first.span(), "POLY needs the number of its inputs", "write POLY(1), say"};
  std::vector<Term> inputs;
  while (static_cast<double>(inputs.size()) < count)
    inputs.push_back(read_control(card, by_voltage, writer));
  const Excerpt next = card.peek();
  if (is_one_of(next, "laplace freq") && (card.at_setting() || !at_last_word(card)))
    return read_frequency_response(card, writer, inputs.front());
  if (card.take("table") || card.take("tbl")) {
    card.take('=');
    return look_up(inputs.front(), read_table(card, writer), next.span());
  }
  if (card.take("gain") || card.take("value")) card.take('=');
  if (card.done()) card.name("its gain");
  auto coefficients = read_values(card, writer);
  if (coefficients.empty()) card.name("its gain");
  if (coefficients.size() == 1) coefficients[0] = writer.own_value(name, coefficients[0]);
  return polynomial(inputs, coefficients);
}

/// LTspice's `TBL=(V1 I1 V2 I2 ...)`: a current that follows the part's own voltage.
void write_load(const Branch& branch, Cursor& card, Writer& writer) {
  card.take('=');
  const Term current = look_up(Term::atom("v", true), read_table(card, writer), branch.where);
  card.finish("write TBL=(V1 I1 V2 I2 ...)");
  writer.write(branch.element("resistor").set("current", current * writer.copies));
}

/// A port is its source, behind the impedance that its waves are measured in.
void add_port_impedance(Branch& branch, Settings& settings, Writer& writer) {
  if (settings.has("pwr"))
    throw ParseError{branch.where, "a port's PWR is not supported", "give its voltage with SIN"};
  writer.add_series(branch, "resistor", "Z0",
                    settings.get("z0", usual_port_impedance) / writer.copies);
}

/// The factor of a B card's `TC1` and `TC2`.
Term temperature_factor(Settings& settings, Writer& writer) {
  if (!settings.has("tc1 tc2")) return 1;
  Settings no_model(writer);
  const Term rise = settings.temperature(no_model) - 27;
  return 1 + settings.get("tc1", 0) * rise + settings.get("tc2", 0) * rise * rise;
}

/// Reads what follows `AC`.
void read_amplitude(Cursor& card, Writer& writer, Attributes& attributes) {
  card.take('=');
  attributes.emplace_back("ac", at_argument(card) ? writer.constant(card.word()) : 1);
  const Term phase = at_argument(card) ? writer.constant(card.word()) : 0;
  if (!phase.is(0)) attributes.emplace_back("phase", phase * Term::atom("pi") / 180);
}

}  // namespace

void write_source(Excerpt name, Cursor& card, Writer& writer) {
  Branch branch = writer.branch(name, card);
  const bool voltage = name.text.find_first_of("iI") != 0;
  if (!voltage && (card.take("tbl") || card.take("table"))) return write_load(branch, card, writer);
  std::optional<Term> level;
  std::optional<Waveform> wave;
  Attributes attributes;
  Settings settings(writer);
  while (!card.done()) {
    if (!wave && is_waveform(card.peek())) {
      wave = read_waveform(card, writer);
    } else if (attributes.empty() && card.take("ac")) {
      read_amplitude(card, writer, attributes);
    } else if (card.take("distof1") || card.take("distof2")) {
      while (at_argument(card)) card.word();
    } else if (card.take("dc") || card.take("\"\"")) {
      card.take('=');
    } else if (!level && at_argument(card)) {
      level = translate(card.word(), writer);
    } else {
      settings.read_one(card);
    }
  }
  level = writer.shared.vary(writer.part_in_hand(), main_value, level);
  if (level && !wave && (settings.has("m") || !writer.copies.is(1)))
    level = writer.own_value(name, *level);
  Term value = wave ? wave->value : level.value_or(0);
  const Term before = wave ? wave->before : value;
  const bool ramped = writer.shared.conditions.ramped && !value.is(0);
  if (ramped) value = value * call("pwl", {Term::time(), 0, 0, 20e-6, 1});
  attributes.emplace(attributes.begin(), "value", value);
  if (ramped || (level && wave)) attributes.emplace_back("dc", level.value_or(before));
  if (voltage && settings.text("port portnum")) add_port_impedance(branch, settings, writer);
  finish_source(branch, voltage, attributes, settings, writer);
}

void write_port(Excerpt name, Cursor& card, Writer& writer) {
  for (Cursor ahead = card; !ahead.done();) {
    if (ahead.at_setting() && ahead.take("port")) return write_source(name, card, writer);
    ahead.word();
  }
  throw ParseError{name.span(), "with no PORT=, this is a coupled line, which is not supported",
                   "stand a ladder of coupled inductors and capacitors in for it; if it is a "
                   "comment, start it with '*'"};
}

void write_controlled(Excerpt name, Cursor& card, Writer& writer) {
  Branch branch = writer.branch(name, card);
  const Term value = read_response(name, card, writer);
  const bool voltage = name.text.find_first_of("eEhH") == 0;
  if (voltage) writer.yield_to_guesses(branch);
  Settings settings(card, writer);
  settings.ignore("ic tripdv tripdt");
  finish_source(branch, voltage, {{"value", value}}, settings, writer);
}

void write_behavioural(Excerpt name, Cursor& card, Writer& writer) {
  Branch branch = writer.branch(name, card);
  const Excerpt kind = card.word();
  if (!is_one_of(kind, "v i r") || !card.take('=')) {
    throw ParseError{name.span(), "it needs a voltage, a current or a resistance",
                     "write V=FORMULA, I=FORMULA or R=FORMULA after its two nodes"};
  }
  const Term formula = read_formula(card, writer);
  Settings settings(card, writer);
  const Term value = (is(kind, "r") ? formula : filtered(formula, settings)) *
                     temperature_factor(settings, writer);
  settings.ignore("ic tripdv tripdt nojacob");
  if (is(kind, "v")) writer.yield_to_guesses(branch);
  if (!is(kind, "r"))
    return finish_source(branch, is(kind, "v"), {{"value", value}}, settings, writer);
  settings.finish();
  writer.write(branch.element("resistor").set("value", value / writer.copies));
}

}  // namespace galvo::spice
