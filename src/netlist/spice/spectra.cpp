// The cards that ask for spectra and for waves: `.fft`, `.hb`, `.pss`, `.sp` and `.lin`.

#include <fmt/format.h>

#include "netlist/spice/analyses.hpp"
#include "netlist/spice/settings.hpp"

namespace galvo::spice {
namespace {

struct Port {
  std::string source;
  std::string voltage;
  Term impedance = usual_port_impedance;
};

/// Those outside all subcircuits, by their numbers.
std::map<double, Port> find_ports(Writer& writer) {
  std::map<double, Port> ports;
  for (const Excerpt text : writer.block.elements) {
    if (text.text.find_first_of("pPvV") != 0) continue;
    Cursor card(text);
    Port port{writer.part(card.name("its name"))};
    const Excerpt first = card.name("a node");
    port.voltage = writer.voltage(first, card.name("a node")).text;
    std::optional<Term> number;
    while (!card.done()) {
      const Excerpt key = card.word();
      card.take('=');
      if (is(key, "z0")) port.impedance = writer.constant(card.word());
      if (is_one_of(key, "port portnum")) number = writer.constant(card.word());
    }
    if (number) ports.emplace(number->number.value_or(0), port);
  }
  return ports;
}

/// Xyce's `FFT_MODE=1` changes the windows and the scale.
bool has_other_transform(const Writer& writer) {
  for (const Excerpt text : writer.block.options) {
    for (Cursor card(text); !card.done();) {
      if (const Setting setting = card.setting();
          is(setting.key, "fft_mode") && !is(setting.value, "0"))
        return true;
    }
  }
  return false;
}

}  // namespace

void write_spectrum(Excerpt keyword, Cursor& card, Writer& writer) {
  if (has_other_transform(writer))
    throw ParseError{keyword.span(), "the option FFT_MODE is not supported", "remove it"};
  Element element = analysis("fft", keyword.span());
  element.set("outputs", take_signal(card, writer));
  Settings own(card, writer);
  const Term count = own.get("np", 1024);
  const Excerpt window = own.text("window").value_or(Excerpt{"rect"});
  const Excerpt format = own.text("format").value_or(Excerpt{"norm"});
  if (!is_one_of(format, "norm unorm"))
    throw misused(keyword, "OUTPUT START=TIME STOP=TIME NP=COUNT WINDOW=NAME FORMAT=NORM|UNORM");
  element.set("samples", count).set("window", to_lower(window.text));
  element.set("relative", is(format, "norm") ? 1 : 0);
  element.set("start", own.get("start from", writer.shared.conditions.first_row));
  for (const auto& [key, attribute] : {std::pair("stop to", "stop"),
                                       {"freq", "fundamental"},
                                       {"fmin", "lowest"},
                                       {"fmax", "highest"}}) {
    if (const auto value = own.find(key)) element.set(attribute, *value);
  }
  own.ignore("alfa");  // of windows that galvo lacks
  own.finish();
  writer.write(element);
}

void write_scattering(Excerpt keyword, Cursor& card, Writer& writer) {
  Element element = analysis("sp", keyword.span());
  if (is(keyword, ".lin")) {
    Settings own(card, writer);
    if (!is(own.text("lintype").value_or(Excerpt{"s"}), "s") ||
        !read_frequencies_of_ac(element, writer))
      throw misused(keyword, "LINTYPE=S, and give its frequencies with .ac");
  } else if (!read_frequencies(card, element, writer) || !(card.done() || card.take("0"))) {
    throw misused(keyword, "DEC|OCT|LIN POINTS FROM TO; its noise is not supported");
  }
  std::string sources;
  std::string voltages;
  std::vector<Term> impedances;
  for (const auto& [number, port] : find_ports(writer)) {
    impedances.push_back(port.impedance);
    if (number != static_cast<double>(impedances.size())) impedances.clear();
    if (impedances.empty()) break;
    sources += (sources.empty() ? "" : " ") + port.source;
    voltages += fmt::format("{}port{} := {}", voltages.empty() ? "" : "; ", number, port.voltage);
  }
  if (impedances.empty()) {
    throw ParseError{keyword.span(), "it needs ports that are numbered from 1, with no gap",
                     "write V1 in 0 PORTNUM 1 Z0 50, or P1 in 0 PORT=1 Z0=50"};
  }
  writer.write(
      element.set("of", sources).set("outputs", voltages).set("impedances", as_list(impedances)));
}

void write_balance(Excerpt keyword, Cursor& card, const std::string& outputs, Writer& writer) {
  const auto tones = read_constants(card, writer);
  // After its frequency, .pss only steers ngspice's own search.
  if (tones.empty() || (is(keyword, ".hb") && (tones.size() > 1 || !card.done())))
    throw misused(keyword, "FREQUENCY, of which each source's is a multiple");
  Element element = analysis("hb", keyword.span());
  if (!outputs.empty()) element.set("outputs", outputs);
  writer.write(element.set("values", tones.front()));
}

}  // namespace galvo::spice
