#include "netlist/bondgraph/signal_calls.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "units/units.hpp"

namespace galvo::bonds {

std::vector<SignalCall> signal_calls(std::string_view formula) {
  static constexpr std::array<std::string_view, 7> words = {
      "effort", "flow", "displacement", "momentum", "stored", "power", "loss"};
  std::vector<SignalCall> calls;
  while (!formula.empty()) {
    std::size_t length = std::max<std::size_t>(word_length(formula), 1);
    const std::string_view word = formula.substr(0, length);
    const std::string_view rest = trim(formula.substr(length));
    const std::size_t close = rest.starts_with('(') ? rest.find(')') : std::string_view::npos;
    if (close != std::string_view::npos && std::ranges::count(words, to_lower(word)) > 0) {
      const std::string_view inside = rest.substr(1, close - 1);
      const std::size_t comma = std::min(inside.find(','), inside.size());
      length = static_cast<std::size_t>(rest.data() - formula.data()) + close + 1;
      calls.push_back({formula.substr(0, length), word, trim(inside.substr(0, comma)),
                       trim(inside.substr(std::min(comma + 1, inside.size())))});
    }
    formula.remove_prefix(length);
  }
  return calls;
}

bool holds_formulas(std::string_view key) {
  static constexpr std::array<std::string_view, 15> plain = {
      "bounds", "name",  "type", "domain",    "input",   "unit",    "stroke", "start",
      "file",   "valve", "of",   "amplifier", "spacing", "columns", "parts"};
  return std::ranges::count(plain, to_lower(key)) == 0;
}

std::string map_names(std::string_view text,
                      const std::function<std::optional<std::string>(
                          std::string_view, std::optional<std::string_view>)>& change) {
  std::string result;
  while (!text.empty()) {
    std::size_t length = std::max<std::size_t>(word_length(text), 1);
    const std::string_view word = text.substr(0, length);
    const std::string_view rest = trim(text.substr(length));
    const std::size_t close = rest.starts_with('(') ? rest.find(')') : std::string_view::npos;
    const std::string_view before = trim(result);
    const bool named = word_length(text) > 0 &&
                       (before.empty() || !(is_digit(before.back()) || before.back() == '.'));
    const auto changed = !named
                             ? std::nullopt
                             : change(word, close == std::string_view::npos
                                                ? std::nullopt
                                                : std::optional(trim(rest.substr(1, close - 1))));
    if (changed && close != std::string_view::npos)
      length = static_cast<std::size_t>(rest.data() - text.data()) + close + 1;
    result += changed.value_or(std::string(word));
    text.remove_prefix(length);
  }
  return result;
}

}  // namespace galvo::bonds
