#include "convert/spice/sheet.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace galvo::conversion {

Sheet::Sheet() {
  for (const auto word :
       split_list("0 gnd ground time temper temp hertz frequency pi e ac dc value "
                  "table poly vol cur laplace freq params all on off"))
    nodes_.insert(word);
}

std::string Sheet::plain(std::string_view text) {
  std::string name;
  for (const char c : text) {
    if (is_ascii_letter(c) || is_digit(c) || c == '_') {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_') && !text.ends_with('_')) name.pop_back();
  // In a formula, 1k or 007 would be read as a number.
  const bool whole = std::ranges::all_of(name, is_digit) && !name.starts_with('0');
  return name.empty() || (is_digit(name.front()) && !whole) ? "n" + name : name;
}

std::string Sheet::unique(NameTable& taken, const std::string& stem) {
  std::string name = stem;
  // Jumping to the count keeps many equal stems from taking quadratic time.
  for (std::size_t k = 2; !taken.insert(name).second;
       k = std::max<std::size_t>(k + 1, k < 9 ? 0 : taken.size()))
    name = fmt::format("{}_{}", stem, k);
  return name;
}

std::string Sheet::element(char letter, std::string_view stem) {
  const std::string name = plain(stem);
  const bool lettered = equal_ignoring_case(name.substr(0, 1), {&letter, 1});
  return unique(elements_, lettered ? name : letter + name);
}

std::string Sheet::parameter(std::string_view stem) {
  static const auto reserved = split_list(
      "m v i ic uic pwl sin cos tan exp log log10 ln abs sqrt sqr pow pwr min max int nint floor "
      "ceil sgn limit sinh cosh tanh asin acos atan u gauss unif tnom gmin scale and or not div "
      "mod if true false pulse z0 td");
  std::string name = plain(stem);
  if (is_digit(name.front())) name.insert(0, "p");
  return unique(nodes_, std::ranges::count(reserved, to_lower(name)) > 0 ? name + "_value" : name);
}

Sheet::Card Sheet::comment(std::string_view text) {
  std::string line = fmt::format("* {}", text);
  std::ranges::replace_if(
      line, [](char c) { return static_cast<unsigned char>(c) < ' ' || c == '\\'; }, ' ');
  return {.rest = line};
}

}  // namespace galvo::conversion
