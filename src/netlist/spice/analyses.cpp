#include "netlist/spice/analyses.hpp"

#include <fmt/format.h>

#include <cmath>

#include "netlist/spice/numbers.hpp"
#include "netlist/spice/outputs.hpp"

namespace galvo::spice {
namespace {

/// The parameter that is 1 while an analysis needs its test currents.
constexpr std::string_view test_switch = "with_test_currents";

/// A source of no current into the first node, which is there only for the analysis that drives it.
std::string add_test_current(Excerpt keyword, std::string_view into, std::string_view from,
                             Writer& writer) {
  const std::string name = fmt::format("test#{}", keyword.start);
  const Branch branch{name, std::string(from), std::string(into), keyword.span()};
  writer.write_if(truth(writer.declare(test_switch, 0)),
                  [&] { writer.write(branch.element("current-source").set("value", Term())); });
  return name;
}

/// The name of the voltage source between these nodes, or nothing.
Excerpt source_between(Excerpt a, Excerpt b, const Writer& writer) {
  for (const Excerpt text : writer.block.elements) {
    if (text.text.find_first_of("vV") != 0) continue;
    Cursor card(text);
    const Excerpt name = card.word();
    const Excerpt first = card.word();
    const Excerpt second = card.word();
    if ((is(first, a.text) && is(second, b.text)) || (is(first, b.text) && is(second, a.text)))
      return name;
  }
  return {};
}

Excerpt unbraced(Excerpt word) {
  return word.text.starts_with('{') ? word.sub(trim(word.text.substr(1, word.text.size() - 2)))
                                    : word;
}

}  // namespace

std::vector<Excerpt> take_items(Cursor& card) {
  card.take('=');
  std::vector<Excerpt> items;
  while (!card.done() && !card.at_setting()) items.push_back(card.word());
  return items;
}

ParseError misused(Excerpt keyword, std::string_view form) {
  return {keyword.span(), quote(keyword.text) + " is not understood",
          fmt::format("write {} {}", to_lower(keyword.text), form)};
}

std::string take_signal(Cursor& card, Writer& writer) {
  const Excerpt item = take_output(card);
  const Term value = read_output(item, false, writer).value;
  if (value.varies && reads_known_names(value, writer)) return value.text;
  throw ParseError{item.span(), quote(item.text) + " is no voltage or current of the circuit",
                   "check its spelling"};
}

bool read_frequencies_of_ac(Element& element, Writer& writer) {
  return std::ranges::any_of(writer.block.commands, [&](Excerpt text) {
    Cursor card(text);
    return card.take(".ac") && read_frequencies(card, element, writer);
  });
}

Term whole_steps(const Term& steps) { return call("floor", {steps + 1e-6}); }

Term as_list(const std::vector<Term>& values) {
  std::string list;
  for (const Term& value : values)
    list += fmt::format("{}{}", list.empty() ? "" : ", ", value.text);
  return Term::atom(list);
}

std::vector<Term> read_constants(Cursor& card, Writer& writer) {
  std::vector<Term> values;
  while (is_value(card.peek())) values.push_back(writer.constant(card.word()));
  return values;
}

Element analysis(std::string_view kind, Span where) {
  return Element("analysis", where).set("kind", std::string(kind));
}

bool read_frequencies(Cursor& card, Element& element, Writer& writer) {
  const Excerpt scale = is_value(card.peek()) ? Excerpt{"list"} : card.word();
  if (is(scale, "list")) {
    const auto values = read_constants(card, writer);
    element.set("values", as_list(values));
    return !values.empty();
  }
  std::vector<Term> values;
  while (values.size() < 3 && is_value(card.peek())) values.push_back(writer.constant(card.word()));
  if (values.size() != 3 || !is_one_of(scale, "lin dec oct")) return false;
  const Term spans = logarithm(values[2] / values[1]) / std::log(is(scale, "dec") ? 10 : 2);
  const Term steps = whole_steps(values[0] * spans);
  element.set("from", values[1])
      .set("to", is(scale, "oct") ? values[1] * raised(2, steps / values[0]) : values[2]);
  element.set("points", is(scale, "lin") ? values[0] : steps + 1);
  element.set("spacing", is(scale, "lin") ? "linear" : "log");
  return true;
}

std::string write_noise(Excerpt keyword, Cursor& card, Writer& writer) {
  Element element = analysis("noise", keyword.span());
  std::string output = take_signal(card, writer);
  element.set("outputs", output).set("input", writer.part(card.name("the input source")));
  // PSpice takes the frequencies of .ac, and has only an interval for its listing here.
  const bool own_frequencies = is_one_of(card.peek(), "lin dec oct list");
  if (own_frequencies && !read_frequencies(card, element, writer))
    throw misused(keyword, "V(NODE) SOURCE DEC|OCT|LIN POINTS FROM TO");
  writer.write(element);
  return output;
}

void write_transfer(Excerpt keyword, Cursor& card, Writer& writer) {
  const std::string output = take_signal(card, writer);
  const auto names = split_list(std::string_view(output).substr(2, output.size() - 3));
  const bool of_voltage = output.starts_with("v(");
  if ((!of_voltage && !output.starts_with("i(")) || output.find(')') + 1 != output.size())
    throw misused(keyword, "V(NODE) SOURCE, or I(SOURCE) SOURCE");
  Element element = analysis("tf", keyword.span());
  element.set("outputs", output).set("input", writer.part(card.name("the input source")));
  element.set("load", of_voltage ? add_test_current(keyword, names[0],
                                                    names.size() > 1 ? names[1] : "0", writer)
                                 : std::string(names[0]));
  if (of_voltage) element.set("set", fmt::format("{}=1", test_switch));
  writer.write(element);
}

void write_poles(Excerpt keyword, Cursor& card, Writer& writer) {
  std::vector<Excerpt> words;
  while (!card.done()) words.push_back(card.name("a node"));
  if (words.size() != 6 || !is_one_of(words[4], "vol cur") || !is_one_of(words[5], "pol zer pz"))
    throw misused(keyword, "IN IN- OUT OUT- VOL|CUR POL|ZER|PZ");
  const bool by_voltage = is(words[4], "vol");
  Element element = analysis("pz", keyword.span());
  std::string outputs = writer.voltage(words[2], words[3]).text;
  if (const Excerpt source = source_between(words[0], words[1], writer); source.text.empty()) {
    element.set("input",
                add_test_current(keyword, writer.node(words[0]), writer.node(words[1]), writer));
    element.set("set", fmt::format("{}=1", test_switch));
    if (by_voltage) outputs += "; input := " + writer.voltage(words[0], words[1]).text;
  } else if (by_voltage) {
    element.set("input", writer.part(source));
  } else {
    throw ParseError{keyword.span(), quote(source.text) + " would short the current at the input",
                     "write VOL, or make that a current source"};
  }
  element.set("roots", is(words[5], "pz") ? "both" : is(words[5], "pol") ? "poles" : "zeros");
  writer.write(element.set("outputs", outputs));
}

void write_sensitivity(Excerpt keyword, Cursor& card, Writer& writer) {
  Element element = analysis("sens", keyword.span());
  std::string outputs;
  std::string of;
  const auto add_output = [&](Cursor& from) {
    outputs += (outputs.empty() ? "" : "; ") + take_signal(from, writer);
  };
  while (!card.done()) {
    if (card.take("objfunc")) {
      const Conditions& conditions = writer.shared.conditions;
      if (conditions.stop || conditions.sweeps_bias)
        element.set("along", conditions.stop ? "tran" : "dc");
      for (const Excerpt item : take_items(card)) {
        Cursor one(item);
        add_output(one);
      }
    } else if (card.take("objvars")) {
      static_cast<void>(read_frequencies_of_ac(element, writer));
      for (const Excerpt node : take_items(card))
        outputs += (outputs.empty() ? "" : "; ") + writer.voltage(node, {}).text;
    } else if (card.take("param")) {
      for (const Excerpt name : take_items(card))
        of += (of.empty() ? "" : " ") + writer.variable(unbraced(name));
    } else if (card.take("ac")) {
      if (!read_frequencies(card, element, writer))
        throw misused(keyword, "OUTPUT AC DEC|OCT|LIN POINTS FROM TO");
    } else if (!card.take("dc")) {
      add_output(card);
    }
  }
  if (outputs.empty()) throw misused(keyword, "OUTPUT");
  if (!of.empty()) element.set("of", of);
  writer.write(element.set("outputs", outputs));
}

void write_fourier(Excerpt keyword, Cursor& card, Writer& writer) {
  std::vector<Term> numbers;
  while (is_value(card.peek()) && !translate(card.peek(), writer).varies)
    numbers.push_back(writer.constant(card.word()));
  if (numbers.empty() || numbers.size() > 3 || card.done())
    throw misused(keyword, "FREQUENCY [HARMONICS [PERIODS]] OUTPUT ...");
  std::string outputs;
  while (!card.done()) outputs += (outputs.empty() ? "" : "; ") + take_signal(card, writer);
  Element element = analysis("four", keyword.span());
  element.set("outputs", outputs).set("values", numbers[0]);
  if (numbers.size() > 1) element.set("harmonics", numbers[1]);
  if (numbers.size() > 2) element.set("periods", numbers[2]);
  writer.write(element);
}

}  // namespace galvo::spice
