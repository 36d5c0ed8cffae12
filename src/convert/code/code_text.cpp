#include "convert/code/code_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>

#include "base/text.hpp"

namespace galvo::conversion::code {
namespace {

constexpr std::size_t page_width = 100;
constexpr std::size_t longest_identifier = 56;  // C99 tells names apart by 63 characters

/// Keywords up to C23, what <math.h> and compilers define, and the names of the written file.
constexpr std::string_view words_of_c =
    "alignas alignof asm auto bool break case char const constexpr continue default do double else "
    "enum extern false float for goto if inline int long nullptr register restrict return short "
    "signed sizeof static static_assert struct switch thread_local true typedef typeof union "
    "unsigned void volatile while main linux unix i386 errno complex EOF BUFSIZ RAND_MAX stdin "
    "stdout stderr "
    "NULL NAN INFINITY HUGE "
    "HUGE_VAL HUGE_VALF HUGE_VALL MAXFLOAT MATH_ERRNO MATH_ERREXCEPT math_errhandling sin cos tan "
    "asin acos atan atan2 sinh cosh tanh exp log sqrt pow fabs fmin fmax fmod floor ceil round "
    "copysign self exp_ramp interpolate STEP INSTANT TINY STATES UNKNOWNS FIRST SOLVED MODES "
    "GUARDS "
    "DELAYS HISTORY JUNCTIONS SAMPLES SIZES LAGS ITERATIONS EVENTS REFINEMENTS ROUNDS PIVOTS Row";

/// Keywords, and the built-in names that a component would hide.
constexpr std::string_view words_of_modelica =
    "algorithm and annotation block break class connect connector constant constrainedby der "
    "discrete each else elseif elsewhen encapsulated end enumeration equation expandable extends "
    "external false final flow for function if import impure in initial inner input loop model not "
    "operator or outer output package parameter partial protected public pure record redeclare "
    "replaceable return stream then true type when while within Real Integer Boolean String Clock "
    "StateSelect Modelica time sin cos tan asin acos atan atan2 sinh cosh tanh exp log sqrt abs "
    "sign min max floor ceil delay sample pre reinit noEvent assert expRamp RealInput";

bool is_reserved(const std::string& name, Language language) {
  static const auto of_c = split_list(words_of_c);
  static const auto of_modelica = split_list(words_of_modelica);
  return std::ranges::count(language == Language::C ? of_c : of_modelica, name) > 0;
}

/// <math.h> has many macros with these beginnings, such as M_PI and FP_NAN.
bool looks_like_macro(const std::string& name) {
  return (name.starts_with("M_") || name.starts_with("FP_")) &&
         std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
}

/// Takes one character off UTF-8. A stray byte stands for itself.
char32_t take_character(std::string_view& text) {
  const auto first = static_cast<unsigned char>(text.front());
  std::size_t length = 1;
  while (first >= 0xC0 && length < std::min<std::size_t>(text.size(), 4) &&
         is_continuation(text[length]))
    ++length;
  char32_t point = length == 1 ? first : first & (0x7FU >> length);
  for (std::size_t k = 1; k < length; ++k)
    point = point << 6U | (static_cast<unsigned char>(text[k]) & 0x3FU);
  text.remove_prefix(length);
  return point;
}

std::string spelt(char32_t point) {
  constexpr std::array greek = {"alpha",   "beta", "gamma", "delta",  "epsilon", "zeta", "eta",
                                "theta",   "iota", "kappa", "lambda", "mu",      "nu",   "xi",
                                "omicron", "pi",   "rho",   "sigma",  "sigma",   "tau",  "upsilon",
                                "phi",     "chi",  "psi",   "omega"};
  if (point >= U'α' && point <= U'ω') return greek.at(point - U'α');
  if (point < U'Α' || point > U'Ω') return fmt::format("u{:04X}", std::uint32_t{point});
  std::string capital = greek.at(point - U'Α');
  capital.front() = static_cast<char>(capital.front() - 'a' + 'A');
  return capital;
}

/// Control characters become spaces. Those that turn the direction of writing are shown by number,
/// since they can disguise code, and compilers refuse them.
std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::string_view before = text;
    const char32_t point = take_character(text);
    const bool turns = point == 0x61C || point == 0x200E || point == 0x200F ||
                       (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
    const std::string_view bytes = before.substr(0, before.size() - text.size());
    if (point < ' ' || (point >= 0x7F && point < 0xA0)) {
      result += ' ';
    } else if (turns || (point > 0x7F && bytes.size() == 1)) {
      result += fmt::format("<U+{:04X}>", std::uint32_t{point});
    } else {
      result += bytes;
    }
  }
  return result;
}

}  // namespace

std::string identifier(std::string_view text) {
  std::string result;
  bool gap = false;
  while (!text.empty() && result.size() < longest_identifier) {
    const char32_t point = take_character(text);
    const auto c = static_cast<char>(point);
    if (point < 0x80 && !is_ascii_letter(c) && !is_digit(c) && (c != '_' || result.empty())) {
      gap = !result.empty();
      continue;
    }
    if (std::exchange(gap, false)) result += '_';
    result += point < 0x80 ? std::string(1, c) : spelt(point);
  }
  return result.empty() || is_digit(result.front()) ? "n" + result : result;
}

std::string Identifiers::claim(std::string_view wanted) {
  std::string stem = identifier(wanted);
  if (is_reserved(stem, language_) || (language_ == Language::C && looks_like_macro(stem)))
    stem += '_';
  std::string name = stem;
  for (int copy = 2; !taken_.insert(name).second; ++copy) name = fmt::format("{}_{}", stem, copy);
  return name;
}

std::string Identifiers::claim_verbatim(std::string_view wanted) {
  const std::string name(wanted);
  const bool plain = identifier(name) == name && !is_reserved(name, language_);
  // A tool puts the name into the C that it makes, so it must be harmless there too.
  const bool safe = std::ranges::all_of(name,
                                        [](char c) {
                                          return is_ascii_letter(c) || is_digit(c) ||
                                                 std::string_view("_ ().,+-*/^").find(c) !=
                                                     std::string_view::npos;
                                        }) &&
                    name.find("*/") == std::string::npos && name.find("/*") == std::string::npos;
  if (plain || !safe || language_ == Language::C) return claim(name);
  return taken_.insert("'" + name + "'").second ? "'" + name + "'" : claim(name);
}

std::string number_text(double value, Language language) {
  constexpr double longest_plain = 1e6;
  std::string text = fmt::format("{:.15g}", value);
  if (std::abs(value) >= longest_plain && text.find_first_of(".e") == std::string::npos) {
    text = fmt::format("{:.14e}", value);
    const std::size_t exponent = text.find('e');
    const std::size_t last = text.find_last_not_of('0', exponent - 1);
    text.erase(text[last] == '.' ? last : last + 1, exponent - last - (text[last] == '.' ? 0 : 1));
  }
  const bool whole = text.find_first_of(".e") == std::string::npos;
  return whole && language == Language::C ? text + ".0" : text;
}

std::string comment_text(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    const char last = result.empty() ? ' ' : result.back();
    if ((last == '*' && c == '/') || (last == '/' && c == '*') || (last == '?' && c == '?'))
      result += ' ';
    result += c;
  }
  return result.ends_with('\\') ? result + '.' : result;
}

std::string string_text(std::string_view text) {
  std::string result = "\"";
  for (const char c : printable(text)) {
    if (c == '"' || c == '\\') result += '\\';
    result += c;
  }
  return result + '"';
}

std::string wrapped(std::string_view line, std::size_t indent) {
  std::string result(indent, ' ');
  std::size_t column = indent;
  const std::size_t comment = line.find(" /* ");
  for (std::size_t from = 0; from < line.size();) {
    std::size_t to = from == comment ? line.size() : from + 1;
    for (char quote = line[from] == '\'' ? '\'' : '\0';
         to < line.size() && (quote != 0 || line[to] != ' '); ++to) {
      if (line[to] == '\\') {
        ++to;
      } else if (line[to] == quote || (quote == 0 && (line[to] == '"' || line[to] == '\''))) {
        quote = quote == 0 ? line[to] : '\0';
      }
    }
    if (from > 0 && column + to - from > page_width) {
      column = indent + 3;
      result += '\n' + std::string(column, ' ');
    }
    result += line.substr(from, to - from);
    column += to - from;
    from = to;
  }
  return result + '\n';
}

}  // namespace galvo::conversion::code
