// T and O: transmission lines.

#include <fmt/format.h>

#include <array>

#include "netlist/spice/settings.hpp"

namespace galvo::spice {
namespace {

using Ends = std::array<Branch, 2>;

/// Over the whole length, and for all the copies in parallel.
struct LineTotals {
  Term resistance;
  Term inductance;
  Term conductance;
  Term capacitance;
};

Element line_between(const Ends& ends, const Term& impedance, const Term& delay) {
  const Branch whole{ends[0].name, ends[0].a + " " + ends[0].b, ends[1].a + " " + ends[1].b,
                     ends[0].where};
  return whole.element("transmission-line").set("impedance", impedance).set("delay", delay);
}

/// With no inductance there is no wave, but a diffusion. Each end is the line's resistance R, and
/// behind it a source of what is reflected. The waves v + R i at the two ends are split into their
/// sum and their difference, and each of those is reflected by itself.
void write_diffusion(Ends ends, const LineTotals& line, Writer& writer) {
  constexpr double least_leak = 1e-12;  // over R, so that no ratio is 0 / 0 at 0 Hz
  const Term angle = call(
      "sqrt",
      {line.resistance * (line.capacitance * Term::frequency() + line.conductance) + least_leak});
  const Term half = call("tanh", {angle / 2});
  std::array<Term, 2> incident;
  for (const std::size_t k : {0U, 1U}) {
    Branch& end = ends[k];
    const std::string outer = end.a;
    std::swap(end.a, end.b);
    writer.add_series(end, "resistor", fmt::format("R{}", k + 1), line.resistance);
    std::swap(end.a, end.b);
    const auto across = [&](const std::string& node) {
      return Term::atom(fmt::format("v({}, {})", node, end.b), true);
    };
    incident[k] = 2 * across(outer) - across(end.a);
  }
  const Term even =
      call("laplace", {incident[0] + incident[1], (1 - angle * half) / (1 + angle * half)});
  const Term odd = call("laplace", {incident[0] - incident[1], (half - angle) / (half + angle)});
  writer.write(ends[0].element("voltage-source").set("value", (even + odd) / 2));
  writer.write(ends[1].element("voltage-source", "far").set("value", (even - odd) / 2));
}

void write_lossy(const Ends& ends, Settings& own, Settings& model, Writer& writer) {
  const auto value = [&](std::string_view key) { return own.get(key, model.get(key, 0)); };
  const Term length = value("len length");
  const Term count = own.get("m", 1) * writer.copies;
  const LineTotals line{value("r") * length / count, value("l") * length / count,
                        value("g") * length * count, value("c") * length * count};
  // These steer SPICE's convolution, which galvo does not use.
  model.ignore(
      "rel abs nosteplimit steplimit nocontrol lininterp quadinterp mixedinterp compactrel "
      "compactabs truncnr truncdontcut complexstepcontrol noprint");
  model.finish();
  own.finish();
  if (line.inductance.is(0) && !line.resistance.is(0)) return write_diffusion(ends, line, writer);
  if (line.inductance.is(0) || line.capacitance.is(0)) {
    throw ParseError{ends[0].where, "a line needs LEN, and either L and C, or R with no L",
                     "for one with no capacitance, write a resistor and an inductor"};
  }
  Element element = line_between(ends, call("sqrt", {line.inductance / line.capacitance}),
                                 call("sqrt", {line.inductance * line.capacitance}));
  if (!line.resistance.is(0)) element.set("resistance", line.resistance);
  if (!line.conductance.is(0)) element.set("conductance", line.conductance);
  writer.write(element);
}

void write_lossless(const Ends& ends, Settings& own, Writer& writer) {
  const auto impedance = own.find("z0 zo");
  const auto delay = own.find("td");
  const auto frequency = own.find("f freq");
  const Term waves = own.get("nl", 0.25);
  if (!impedance || delay.has_value() == frequency.has_value()) {
    throw ParseError{ends[0].where, "a line needs Z0, and either TD or F",
                     "write Z0=50 TD=10n, or Z0=50 F=25Meg NL=0.25"};
  }
  const Term count = own.get("m", 1) * writer.copies;
  own.ignore("rel abs");
  own.finish();
  writer.write(
      line_between(ends, *impedance / count, delay.value_or(waves / frequency.value_or(1))));
}

}  // namespace

void write_line(Excerpt name, Cursor& card, Writer& writer) {
  const Ends ends = {writer.branch(name, card), writer.branch(name, card)};
  const bool has_model = name.text.find_first_of("oO") == 0 ||
                         (!card.at_setting() && writer.find_model(card.peek()).first != nullptr);
  Settings model =
      has_model ? Settings(card.name("its model"), "ltra trn", writer) : Settings(writer);
  Settings own(card, writer);
  if (has_model || own.has("len")) return write_lossy(ends, own, model, writer);
  write_lossless(ends, own, writer);
}

}  // namespace galvo::spice
