#include "netlist/spice/outputs.hpp"

#include <fmt/format.h>

#include "netlist/spice/numbers.hpp"

namespace galvo::spice {
namespace {

/// After `.print`: Xyce's and ngspice's names for results that are no probes.
constexpr std::string_view other_results =
    "noise disto sens tranadjoint hb_ic hb_startup mpde mpde_ic mpde_startup homotopy es pce sp "
    "sparam pz tf";
/// They say how to write the results, which is for galvo's own options to say.
constexpr std::string_view format_options =
    "format file delimiter width precision filter timescalefactor index output_sample_stats "
    "output_all_samples";
/// In a line of `.control`, what follows one of these is about the picture.
constexpr std::string_view plot_options =
    "vs xlimit ylimit xlabel ylabel title xlog ylog loglog linear xdelta ydelta xindices xcompress "
    "polar smith smithgrid nogrid linplot combplot pointplot retraceplot samep nointerp "
    "noretraceplot";

/// The size of the text if the bracket at `open` is never closed.
std::size_t closing_bracket(std::string_view text, std::size_t open) {
  int depth = 0;
  for (std::size_t k = open; k < text.size(); ++k) {
    depth += text[k] == '(' ? 1 : text[k] == ')' ? -1 : 0;
    if (depth == 0) return k;
  }
  return text.size();
}

/// ngspice's `@r1[i]` as `i(r1)`.
std::string from_device_vector(std::string_view text) {
  const auto bracket = std::min(text.find('['), text.size());
  const auto part = text.substr(1, bracket - 1);
  const Excerpt what{text.substr(bracket)};
  const bool transistor = part.find_first_of("qQjJmM") == 0;
  if (transistor && is_one_of(what, "[ic] [ib] [ie] [id] [ig] [is]"))
    return fmt::format("{}({})", what.text.substr(1, 2), part);
  if (!is_one_of(what, "[i] [id] [current] [p]")) throw ParseError{};
  return fmt::format("{}({})", is(what, "[p]") ? 'p' : 'i', part);
}

/// A word on its own is a node, or a source's branch, or else a parameter.
std::string from_bare_word(const std::string& word, Writer& writer) {
  if (const auto mark = to_lower(word).find("#branch"); mark != std::string::npos)
    return fmt::format("i({})", word.substr(0, mark));
  const Term voltage = Term::atom(fmt::format("v({})", word));
  const bool of_setting = word.find(':') != std::string::npos;
  if (!of_setting && reads_known_names(voltage, writer)) return voltage.text;
  if (of_setting || writer.block.parameters.contains(word) || is({word}, "temp")) return word;
  throw ParseError{{}, quote(word) + " is no node or parameter", "check its spelling"};
}

}  // namespace

bool reads_known_names(const Term& formula, const Writer& writer) {
  const auto is_known = [&](std::string_view name) {
    if (name.find_first_of("xX") == 0) name = name.substr(0, name.find_first_of(".:"));
    return is_one_of({name}, "0 gnd") || writer.shared.deck.mentions(name);
  };
  const std::string_view text = formula.text;
  for (auto open = text.find('(', 1); open != std::string_view::npos;
       open = text.find('(', open + 1)) {
    const bool lone_letter = open == 1 || !is_name_character(text[open - 2]);
    if (!lone_letter || (text[open - 1] != 'v' && text[open - 1] != 'i')) continue;
    auto names = split_list(text.substr(open + 1, closing_bracket(text, open) - open - 1));
    if (text[open - 1] == 'i' && names.size() > 1) names.pop_back();
    if (!std::ranges::all_of(names, is_known)) return false;
  }
  return true;
}

Excerpt take_output(Cursor& card) {
  const auto word = card.peek().text;
  const bool named = !word.starts_with('{') && !word.starts_with('\'') &&
                     word.find_first_of("#@[") != std::string_view::npos;
  return named ? card.word() : card.formula();
}

Output read_output(Excerpt item, bool of_phasors, Writer& writer) {
  static const ByName<std::string_view> parts = {{"db", "db"}, {"m", "mag"}, {"p", "phase"},
                                                 {"r", "re"},  {"i", "im"},  {"g", "delay"}};
  static const ByName<std::string_view> views = {
      {"par", ""},        {"db", "db"},   {"mag", "mag"}, {"ph", "phase"}, {"cph", "phase"},
      {"phase", "phase"}, {"real", "re"}, {"re", "re"},   {"imag", "im"},  {"im", "im"}};
  std::string text =
      item.text.starts_with('@') ? from_device_vector(item.text) : std::string(item.text);
  std::erase_if(text, [](char c) { return c == '[' || c == ']'; });  // PSpice's V([out])
  const auto open = text.find('(');
  std::string head = to_lower(text.substr(0, open));
  if (of_phasors && head == "abs") head = "mag";
  // A view such as `db` makes a column, and so must enclose the whole item.
  const bool whole = open != std::string::npos && closing_bracket(text, open) + 1 == text.size();
  const std::string inside = whole ? text.substr(open + 1, text.size() - open - 2) : "";
  const bool bare_inside = inside.find_first_of("('\"{") == std::string::npos;
  Output output;
  if (open == std::string::npos && !is_value(item)) {
    text = from_bare_word(text, writer);
  } else if (const auto part = head.empty() ? parts.end() : parts.find(head.substr(1));
             whole && bare_inside && part != parts.end() &&
             (head.front() == 'v' || head.front() == 'i')) {
    output.view = part->second;
    text = inside.ends_with("#branch") ? from_bare_word(inside, writer) : text.erase(1, open - 1);
  } else if (const auto view = views.find(head); whole && view != views.end()) {
    output.view = view->second;
    text = bare_inside ? from_bare_word(inside, writer) : text.substr(open);
  }
  const bool of_power = whole && (head == "p" || head == "w");
  if (of_power && inside.find_first_of("xX") == 0 &&
      inside.find_first_of(".:") == std::string::npos)
    throw ParseError{item.span(), "an instance has no power of its own",
                     "add up those of its parts"};
  output.value =
      of_power
          ? Term::atom("power" + writer.current({inside}, "").text.substr(1), true).at(item.span())
          : translate({text, item.start, item.span().length}, writer);
  // SPICE would apply these to the phasor, while a probe applies them to the signal.
  for (const char* function : {"abs(", "log(", "log10("}) {
    if (of_phasors && output.value.text.find(function) != std::string::npos) throw ParseError{};
  }
  return output;
}

void Outputs::read(Cursor& card) {
  const Excerpt first = card.peek();
  if (is_one_of(first, other_results)) return;
  std::string analysis;
  if (is_one_of(first, "tran ac dc op ac_ic")) analysis = to_lower(card.word().text);
  if (card.take("hb") || card.take("hb_fd") || card.take("hb_td")) analysis = "hb";
  read_items(card, analysis == "ac_ic" ? "op" : analysis, false);
}

void Outputs::read_script(Cursor& line, std::string_view analysis) {
  if (!analysis.empty() && !is_one_of({analysis}, "tran ac dc op")) return;
  const Excerpt rest = line.rest();
  Cursor items(rest.sub(rest.text.substr(0, rest.text.find(" >"))));
  if (!items.take("col")) items.take("line");
  read_items(items, std::string(analysis), true);
}

void Outputs::read_items(Cursor& card, const std::string& analysis, bool in_script) {
  // The brackets of a plot's limits are separators, which leaves two numbers.
  while (!card.done() && !(in_script && is_one_of(card.peek(), plot_options))) {
    std::string label;
    if (card.at_setting()) {
      const Excerpt key = card.word();
      card.take('=');
      label = key.text;
      if (is_one_of(key, format_options)) {
        card.word();
        if (writer_.shared.said.insert("format").second)
          writer_.report().note(key.span(), "options for the form of the output are skipped",
                                "-o chooses the file and its format");
        continue;
      }
    }
    if (const auto word = card.peek().text;
        is_value({word}) && word.find_first_not_of("+-.") == word.find_first_of("0123456789")) {
      card.word();
      continue;
    }
    const Excerpt item = take_output(card);
    if (is_one_of(item, "all alli allv time frequency freq") ||
        item.text.find("(*)") != std::string::npos)
      continue;
    try {
      add(item, std::move(label), analysis, in_script);
    } catch (const ParseError&) {
      writer_.report().warning(item.span(), quote(item.text) + " is left out of the results",
                               "write v(node), v(node, node), i(part) or a formula in braces");
    }
  }
}

void Outputs::add(Excerpt item, std::string label, const std::string& analysis, bool in_script) {
  const auto [value, view] = read_output(item, analysis == "ac", writer_);
  // A script may name vectors of its own, and a card may ask for a constant, which has no phasor.
  if (in_script ? !value.varies || !reads_known_names(value, writer_)
                : analysis == "ac" && !value.varies)
    throw ParseError{};
  if (label.empty() && value.text == Term::time().text) return;  // it is the first column
  if (!view.empty() && analysis != "hb" && columns_.find(view) == std::string::npos)
    columns_ += (columns_.empty() ? "" : " ") + view;
  if (label.empty()) label = value.varies ? value.text : fmt::format("value({})", value.text);
  listed_.push_back({analysis, label, value.text});
  if (written_.insert(label).second)
    writer_.write(Element("probe", item.span()).set("name", label).set("value", value));
}

std::string Outputs::list(std::string_view analysis) const {
  std::string text;
  NameSet seen;
  for (const Listed& each : listed_) {
    if ((!each.analysis.empty() && each.analysis != analysis) || !seen.insert(each.label).second)
      continue;
    text += text.empty() ? "" : "; ";
    text += each.label == each.value ? each.value : each.label + " := " + each.value;
  }
  return text;
}

}  // namespace galvo::spice
