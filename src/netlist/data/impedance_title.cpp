#include "netlist/data/impedance_title.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "expr/number.hpp"

namespace galvo {
namespace {

using TitleRole = ImpedanceTitle::Role;

/// The first row that has a word of the title decides. A "z" on either end of a word is left out,
/// so "Zre" and "ReZ" both count as "re".
constexpr std::array<std::pair<TitleRole, std::string_view>, 6> title_words = {{
    {TitleRole::Other, "y admittance c cp cs l lp ls rp xp q s11 vswr gamma log log10 lg ln"},
    {TitleRole::Imaginary,
     "'' im img imag imaginary imaginaire imaginär imaginärteil zi zj zpp doubleprime double x xs "
     "reactance reaktanz blindwiderstand"},
    {TitleRole::Real,
     "' re real reel réel réelle realteil zp prime r rs esr resistance wirkwiderstand"},
    {TitleRole::Phase,
     "phase ph pha phs phz phi th theta θ φ ϕ angle ang arg argument winkel phasenwinkel deg "
     "degree "
     "degrees ° grad"},
    {TitleRole::Magnitude,
     "| z mag magnitude mod modulus module abs amplitude betrag impedance impedanz ohm ohms db"},
    {TitleRole::Frequency, "f freq frequency frequenz fréquence hz omega ω w"},
}};

/// A title with one of these is of a voltage, a current, another electrode, a stored trace or a
/// correction, whatever else it says.
constexpr std::string_view foreign_words =
    "e e2 i i2 u v voltage current z2 zce zwe s12 s21 s22 gain spl mem memory comp err error fit";

/// The words of a title in lower case. Bars and primes are words too.
std::vector<std::string> words_of_title(std::string_view title) {
  if (title.starts_with('\'')) title = title.substr(1, title.rfind('\'') - 1);
  std::string text = to_lower(title);
  for (const auto& [typeset, plain] : {std::pair{"(')", " "},  // for degrees
                                       {"′", "'"},
                                       {"’", "'"},
                                       {"´", "'"},
                                       {"`", "'"},
                                       {"″", "''"},
                                       {"”", "''"},
                                       {"\"", "''"},
                                       {"''''", "''"},
                                       {"|", " | "},
                                       {"°", " ° "},
                                       {"−", " "},
                                       {"–", " "}}) {
    for (auto at = text.find(typeset); at != std::string::npos;
         at = text.find(typeset, at + std::string_view(plain).size()))
      text.replace(at, std::string_view(typeset).size(), plain);
  }
  std::string spaced;
  char last = ' ';
  for (const char c : text) {
    const bool kept = is_ascii_letter(c) || is_digit(c) || c == '\'' || c == '|' ||
                      static_cast<unsigned char>(c) >= 0x80;
    if ((c == '\'') != (last == '\'')) spaced += ' ';
    spaced += kept ? c : ' ';
    last = c;
  }
  const auto words = split_list(spaced);
  return {words.begin(), words.end()};
}

bool is_among(std::string_view word, std::string_view list) {
  return std::ranges::any_of(split_list(list), [&](std::string_view known) {
    return word == known || (word.starts_with('z') && word.substr(1) == known) ||
           (word.ends_with('z') && word.substr(0, word.size() - 1) == known);
  });
}

bool suits(TitleRole role, const Dimension& dimension) {
  if (role == TitleRole::Frequency) return dimension == si::hertz;
  return role == TitleRole::Other || dimension == (role == TitleRole::Phase ? si::one : si::ohm);
}

}  // namespace

ImpedanceTitle read_impedance_title(const DataColumn& column) {
  auto words = words_of_title(column.title);
  ImpedanceTitle result{.negated = minus_length(column.title) > 0 ||
                                   column.title.find("(-Z") != std::string::npos};
  for (std::string& word : words) {
    for (const std::string_view sign : {"negative", "neg", "minus"}) {
      if (!word.starts_with(sign)) continue;
      result.negated = true;
      word.erase(0, sign.size());
    }
    result.radians = result.radians || word.starts_with("radian") ||
                     (word.ends_with("rad") && !word.ends_with("grad")) ||
                     is_among(word, "omega ω w");
    result.decibels = result.decibels || word.starts_with("db") || word.ends_with("db");
  }
  // What a Keysight analyser calls a data trace is whatever its screen shows.
  if (std::ranges::find_first_of(words, split_list(foreign_words),
                                 std::equal_to<std::string_view>()) != words.end() ||
      to_lower(column.title).starts_with("data trace"))
    return {TitleRole::Other};
  const auto& dimension = column.dimension;
  for (const auto& row : title_words) {
    const bool named = std::ranges::any_of(
        words, [&](const std::string& word) { return is_among(word, row.second); });
    if (!named || (dimension && !suits(row.first, *dimension))) continue;
    result.role = row.first;
    return result;
  }
  if (dimension && *dimension != si::ohm) result.role = TitleRole::Other;
  if (dimension == si::hertz) result.role = TitleRole::Frequency;
  if (dimension == si::one) result.role = TitleRole::Phase;
  return result;
}

}  // namespace galvo
