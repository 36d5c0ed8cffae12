#include "netlist/heading.hpp"

#include "base/text.hpp"
#include "expr/syntax.hpp"

namespace galvo {

std::optional<Unit> read_unit_cell(std::string_view text) {
  if ((text.starts_with('[') && text.ends_with(']')) ||
      (text.starts_with('(') && text.ends_with(')'))) {
    text = text.substr(1, text.size() - 2);
  }
  if (text == "-") return Unit{};
  const auto readings = read_unit(text);
  if (readings.empty()) return std::nullopt;
  return readings.front();
}

Heading read_heading(std::string_view text) {
  if (text.ends_with(']') || text.ends_with(')')) {
    const std::size_t open = text.rfind(text.ends_with(']') ? '[' : '(');
    if (open == std::string_view::npos) return {text};
    const auto bracket = text.substr(open);
    const auto unit = read_unit_cell(bracket);
    // "v(in)" and "i(C)" are probes, but "v(mV)" is a unit.
    if (text.ends_with(')') && is_signal_function(to_lower(text.substr(0, open))) &&
        (!unit || unit->size() == 1 || bracket == "(in)")) {
      return {text};
    }
    return {trim(text.substr(0, open)), unit, unit ? std::string_view() : bracket};
  }
  for (const std::string_view mark : {" in ", "/", ",", "_", " "}) {
    const std::size_t at = mark == "/" ? text.find(mark) : text.rfind(mark);
    if (at == std::string_view::npos) continue;
    const auto tail = trim(text.substr(at + mark.size()));
    // In "V_in" and "Channel A" the tail is part of the name.
    const bool weak =
        (mark == "_" || mark == " ") && (tail.size() < 2 || tail == "in" || tail == "min");
    if (const auto unit = read_unit_cell(tail); unit && !weak)
      return {trim(text.substr(0, at)), unit};
  }
  return {text};
}

}  // namespace galvo
