// Names and numbers as a picture shows them.

#include <fmt/format.h>

#include <charconv>

#include "base/text.hpp"
#include "expr/syntax.hpp"
#include "graphics/canvas/picture.hpp"
#include "symbolic/print/script.hpp"
#include "units/prefix.hpp"

namespace galvo::picture {

double text_width(std::string_view text, double size) {
  const auto among = [](char c, std::string_view set) {
    return set.find(c) != std::string_view::npos;
  };
  double width = 0;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (is_continuation(c)) continue;
    if (among(c, " .,:;'|!()[]/fijlrtI-")) {
      width += 0.38;
    } else if (byte > 0xE2 || among(c, "mwMW@%")) {
      width += 1;
    } else {
      width += (c >= 'a' && c <= 'z') || is_digit(c) ? 0.64 : 0.76;
    }
  }
  return width * size;
}

std::string shortened(std::string_view name, std::size_t most) {
  const std::size_t count = count_characters(name);
  if (count <= most) return std::string(name);
  std::string result;
  std::size_t seen = 0;
  for (const char c : name) {
    if (!is_continuation(c) && ++seen == most / 2) result += "…";
    if (seen < most / 2 || seen > count - most / 2) result += c;
  }
  return result;
}

Text lettered(Text words) {
  if (!is_name(words.text)) return words;
  const symbolic::Name name{words.text};
  const render::Lettering shown = render::letter(name, render::Script::Unicode);
  words.latex = render::letter(name, render::Script::Latex).whole();
  const bool lowered = shown.tail.starts_with('_');
  words.text = lowered ? shown.head : shown.whole();
  words.subscript = lowered ? shown.tail.substr(1) : "";
  return words;
}

std::string number_text(double value, int digits) {
  std::string text = fmt::format("{:.{}g}", std::abs(value), digits);
  if (const auto e = text.find('e'); e != std::string::npos) {
    const int power = std::stoi(text.substr(e + 1));
    const std::string ten = "10" + render::superscript(std::to_string(power));
    double rounded = 0;
    std::from_chars(text.data(), text.data() + text.size(), rounded);
    if (power > 0 && power < 6) return number_text(std::copysign(rounded, value), 6);
    text = text.starts_with("1e") ? ten : text.substr(0, e) + "×" + ten;
  }
  return value < 0 ? "−" + text : text;
}

std::string unit_text(std::string_view unit) {
  std::string text = render::write_unit(unit, render::Script::Unicode);
  constexpr std::string_view root = "sqrt(1 ";
  if (const auto at = text.find(root); at != std::string::npos && text.ends_with(')')) {
    text.pop_back();
    text.replace(at, root.size(), "√");
  }
  return text.starts_with('u') && text.size() > 1 ? "µ" + text.substr(1) : text;
}

std::string quantity_text(double value, std::string_view unit, int digits) {
  const PrefixedUnit shown = prefixed(std::abs(value) * (1 + 0.5 * std::pow(10.0, -digits)), unit);
  return number_text(value / shown.factor, digits) + (unit.empty() ? "" : " ") +
         unit_text(shown.unit);
}

}  // namespace galvo::picture
