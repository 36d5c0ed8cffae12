#include "netlist/data/heading.hpp"

#include <algorithm>
#include <regex>

#include "base/text.hpp"
#include "expr/syntax.hpp"

namespace galvo {
namespace {

std::string with_plain_brackets(std::string_view text) {
  std::string plain(text);
  for (const auto& [wide, narrow] : {std::pair{"（", "("}, {"）", ")"}, {"［", "["}, {"］", "]"}}) {
    if (const auto at = plain.find(wide); at != std::string::npos) plain.replace(at, 3, narrow);
  }
  // As in "I {uA}" and "I <uA>", but not in "I_{s}" or in "<I>", which is a mean.
  const std::size_t open = plain.find_last_of("{<");
  if (open != std::string::npos && open > 0 && plain[open - 1] != '_' && plain[open - 1] != '^' &&
      (plain.back() == '}' || plain.back() == '>')) {
    plain[open] = '[';
    plain.back() = ']';
  }
  return plain;
}

bool is_litre(std::string_view text) { return text == "L" || text == "l"; }

bool is_foreign(char c) { return static_cast<unsigned char>(c) >= 0x80 || c == '?'; }

/// As "°F" and "ΔV", which are no units here but are not damaged either.
bool starts_with_known_sign(std::string_view text) {
  return text.starts_with("°") || text.starts_with("º") || text.starts_with("℃") ||
         text.starts_with("Δ") || text.starts_with("δ");
}

/// Whether a text that is no unit still says that its numbers are not in SI: by a power of ten, by
/// markup such as "&micro;" or "\mu", or by a word such as "mVpp", "mcA", "UA" or "uA" in "uA rms".
bool states_scale(std::string_view text) {
  static const std::regex scale(
      R"(10\s*(\^|\*\*)|\d[eE][-+]?\d|1000|&#?\w+;|\\[a-z]|(^|[^A-Za-z])()"
      R"((mc|[pnumkMG])(A|V|W|N|F|H|Hz|Pa|Ohm)\w*|[PNUK](A|V|W|F|Hz)|[num](s|m|sec)|cm|k?g|deg|rpm)"
      R"()($|[^A-Za-z]))");
  return std::regex_search(text.begin(), text.begin() + std::min<std::size_t>(text.size(), 200),
                           scale);
}

/// A title whose last brackets hold no unit.
Heading with_unknown_unit(std::string_view name, std::string_view bracket) {
  const auto inside = bracket.substr(1, bracket.size() - 2);
  Heading heading{std::string(name)};
  if ((std::ranges::any_of(inside, is_foreign) && !starts_with_known_sign(inside)) ||
      states_scale(inside)) {
    heading.unreadable = inside;
  } else if (!equal_ignoring_case(inside, "dB") && inside != "Z" && inside != "Y" &&
             !name.ends_with('\'')) {
    heading.unknown_unit = bracket;
  }
  return heading;
}

/// A title in which a unit may follow a mark.
Heading without_brackets(std::string_view text) {
  for (const std::string_view mark : {" in ", "/", ",", "_", " ", "-", "."}) {
    const std::size_t at = mark == "/" ? text.find(mark) : text.rfind(mark);
    if (at == std::string_view::npos) continue;
    const auto tail = trim(text.substr(at + mark.size()));
    // In "V_in" and "Channel A" the tail is part of the name.
    const bool weak = mark.size() == 1 && mark != "/" && mark != "," &&
                      (tail.size() < 2 || tail == "in" || tail == "min");
    // In "x/L" the tail is more often a length than the litre.
    if (is_litre(tail) && mark != " in ") continue;
    if (const auto unit = read_unit_cell(tail); unit && !weak)
      return {std::string(trim(text.substr(0, at))), unit};
    if (is_damaged_unit(tail) || (mark == "/" && tail.starts_with('1') && states_scale(tail)))
      return {.name = std::string(trim(text.substr(0, at))), .unreadable = std::string(tail)};
  }
  return {std::string(text)};
}

}  // namespace

bool is_damaged_unit(std::string_view text) {
  const auto* const first = std::ranges::find_if(text, is_foreign);
  if (first == text.end() || std::ranges::none_of(text, is_ascii_letter) || read_unit_cell(text) ||
      starts_with_known_sign({first, text.end()}))
    return false;
  const std::string before(text.begin(), first);
  const std::string after(std::find_if_not(first, text.end(), is_foreign), text.end());
  return read_unit_cell(before + "u" + after) || read_unit_cell(before + "Ohm" + after);
}

std::optional<Unit> read_unit_cell(std::string_view text) {
  const std::string plain = with_plain_brackets(text);
  text = plain;
  if ((text.starts_with('[') && text.ends_with(']')) ||
      (text.starts_with('(') && text.ends_with(')'))) {
    text = trim(text.substr(1, text.size() - 2));
  }
  if (text == "-" || text == "#") return Unit{.prefix_only = true};
  // In capitals these are times; no one tabulates megasiemens.
  const bool time = text == "MS" || text == "US" || text == "NS";
  const auto readings = read_unit(time ? to_lower(text) : text);
  if (readings.empty()) return std::nullopt;
  return readings.front();
}

Heading read_heading(std::string_view title) {
  const std::string plain = with_plain_brackets(title);
  const std::string_view text = plain;
  if (const std::size_t close = text.find_last_of("])"); close != std::string_view::npos) {
    const std::size_t open = text.rfind(text[close] == ']' ? '[' : '(', close);
    if (open == std::string_view::npos) return {plain};
    if (const auto tail = text.substr(close + 1); tail.starts_with('/')) {
      if (const auto unit = read_unit_cell(trim(tail.substr(1))))
        return {std::string(text.substr(0, close + 1)), unit};
      if (is_damaged_unit(trim(tail.substr(1))))
        return {.name = plain, .unreadable = std::string(tail.substr(1))};
    }
    const auto bracket = text.substr(open, close - open + 1);
    const auto name = trim(text.substr(0, open));
    const auto unit = read_unit_cell(bracket.substr(1, 2) == "S" + std::string(1, text[close]) &&
                                             name.starts_with('T')
                                         ? "s"
                                         : bracket);
    // "v(in)" and "i(C)" are probes, but "v(mV)" is a unit.
    const std::string word = to_lower(text.substr(0, open));
    const bool names_a_part = unit && is_reserved_signal(word) &&
                              (unit->size() == 1 || bracket == "(in)" || is_litre(unit->spelling));
    if (text[close] == ')' && is_signal_function(word) &&
        (unit ? names_a_part && unit->zero() == 0 : !is_damaged_unit(bracket))) {
      return {plain};
    }
    if (const Heading inner = read_heading(name); !unit && inner.unit) return inner;
    return unit ? Heading{std::string(name), unit} : with_unknown_unit(name, bracket);
  }
  return without_brackets(text);
}

}  // namespace galvo
