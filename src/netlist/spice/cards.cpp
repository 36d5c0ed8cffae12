#include "netlist/spice/cards.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/report.hpp"
#include "base/text.hpp"
#include "netlist/spice/reader.hpp"

namespace galvo::spice {
namespace {

constexpr auto npos = std::string_view::npos;

std::string_view next_line(std::string_view& text) {
  const auto line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::size_t comment_start(std::string_view line) {
  const auto first = line.find_first_not_of(' ');
  if (first == npos || line[first] == '*' || line[first] == '#') return 0;
  bool quoted = false;
  for (std::size_t k = first; k < line.size(); ++k) {
    const char c = line[k];
    if (c == '"') quoted = !quoted;
    if (quoted || (c != ';' && c != '$' && c != '/')) continue;
    const bool apart = k == 0 || line[k - 1] == ' ' || line[k - 1] == ',';
    // PSpice has nodes such as $N_0001 and $G_VCC, and marks what it has encrypted so too.
    const bool node = (k + 2 < line.size() && is_ascii_letter(line[k + 1]) && line[k + 2] == '_') ||
                      line.substr(k).starts_with("$CDNENC");
    if (c == ';' || (apart && (c == '$' ? !node : line.substr(k).starts_with("//")))) return k;
  }
  return line.size();
}

/// Makes every kind of space a plain one, byte for byte.
void plain_spaces(std::string& text) {
  for (std::size_t k = 0; k < text.size(); ++k) {
    const auto byte = static_cast<unsigned char>(text[k]);
    if (byte < ' ' && byte != '\n') text[k] = ' ';
    if (byte < 0x80) continue;
    const std::size_t length = space_length(std::string_view(text).substr(k));
    text.replace(k, length, length, ' ');
  }
}

bool is_separator(char c) { return c == ' ' || c == ',' || c == '(' || c == ')'; }
bool is_opening(char c) { return c == '{' || c == '\'' || c == '"'; }

}  // namespace

bool is_name_character(char c) {
  return is_ascii_letter(c) || is_digit(c) || c == '_' || static_cast<unsigned char>(c) >= 0x80;
}

bool is_deck(std::string_view text) {
  text = trim(text);
  const std::string head = to_lower(text.substr(0, 10'000));
  for (const char* start : {"<?xml", "<netlist", "<bondgraph"}) {
    const auto at = head.find(start);
    if (at != npos && (head.front() == '<' || at == 0 || head[at - 1] == '\n')) return false;
  }
  const bool markup = text.starts_with('<');
  while (!text.empty()) {
    const auto line = trim(next_line(text));
    if (line.size() > 2 && line[0] == '.' && is_ascii_letter(line[1])) return true;
    // With no command, a source or a resistor between two nodes will do.
    if (!markup && line.find_first_of("RrVvIi") == 0 && line.find('<') == npos &&
        split_list(line).size() > 3)
      return true;
  }
  return false;
}

std::vector<Excerpt> split_cards(Excerpt text, std::string& storage) {
  storage = text.text;
  plain_spaces(storage);
  const Excerpt whole{storage, text.start};
  std::vector<Excerpt> cards;
  bool joined = false;  // by two backslashes at the end of the line before
  for (std::string_view rest = storage; !rest.empty();) {
    const auto line = next_line(rest);
    const auto blank = [&](std::string_view part) {
      std::fill_n(storage.begin() + (part.data() - storage.data()), part.size(), ' ');
    };
    if (!rest.empty()) blank({line.data() + line.size(), 1});
    blank(line.substr(comment_start(line)));
    const auto content = trim(line);
    if (content.empty()) continue;
    if (content.front() != '+' && !joined) {
      cards.push_back(whole.sub(content));
    } else if (cards.empty()) {
      throw ParseError{whole.sub(content).span(), "this continues a line, but none comes before it",
                       "the first line of a deck is its title; put the card on the second"};
    } else {
      if (content.front() == '+') blank(content.substr(0, 1));
      cards.back().text = {cards.back().text.begin(), content.end()};
    }
    joined = content.ends_with("\\\\");
    if (joined) blank(content.substr(content.size() - 2));
  }
  return cards;
}

Excerpt Cursor::advance(std::size_t length) {
  const Excerpt taken = card_.sub(rest_.substr(0, length));
  rest_.remove_prefix(taken.text.size());
  return taken;
}

std::size_t Cursor::enclosed(std::size_t at) const {
  const char open = rest_[at];
  const char close = open == '{' ? '}' : open == '(' ? ')' : open;
  int depth = 1;
  for (std::size_t k = at + 1; k < rest_.size(); ++k) {
    depth += rest_[k] == close ? -1 : rest_[k] == open ? 1 : 0;
    if (depth == 0) return k + 1 - at;
  }
  throw ParseError{card_.sub(rest_.substr(at, 1)).span(),
                   fmt::format("this {} is never closed", open), fmt::format("add a {}", close)};
}

bool Cursor::done() {
  while (!rest_.empty() && is_separator(rest_.front())) rest_.remove_prefix(1);
  return rest_.empty();
}

Excerpt Cursor::word() {
  if (done()) return advance(0);
  if (is_opening(rest_.front())) return advance(enclosed(0));
  std::size_t length = 0;
  while (length < rest_.size() && !is_separator(rest_[length]) && rest_[length] != '=') {
    // A keyword may touch its formula, as in VALUE{...}.
    if (is_opening(rest_[length]) && is_ascii_letter(rest_.front())) break;
    length += is_opening(rest_[length]) ? enclosed(length) : 1;
  }
  return advance(std::max<std::size_t>(length, 1));
}

bool Cursor::take(std::string_view keyword) {
  if (!is(peek(), keyword)) return false;
  word();
  return true;
}

bool Cursor::take(char mark) {
  const auto at = rest_.find_first_not_of(' ');
  if (at == npos || rest_[at] != mark) return false;
  advance(at + 1);
  return true;
}

Excerpt Cursor::name(std::string_view what) {
  if (done() || at_setting()) {
    throw ParseError{rest_.empty() ? card_.span() : peek().span(),
                     fmt::format("{} is missing", what),
                     "docs/spice.md shows the form of each card"};
  }
  if (rest_.front() == '"') return unquoted(advance(enclosed(0)));
  std::size_t length = 0;
  for (int open = 0; length < rest_.size(); ++length) {
    const char c = rest_[length];
    const auto after = rest_.substr(length);
    if (c == '(' && after.find(')') < after.find_first_of(" ,")) {
      ++open;
    } else if (c == ')' && open > 0) {
      --open;
    } else if (is_separator(c)) {
      break;
    }
  }
  return advance(length);
}

Excerpt Cursor::formula() {
  advance(rest_.find_first_not_of(' '));
  std::size_t end = 0;
  for (std::size_t k = 0; k < rest_.size(); ++k) {
    const char c = rest_[k];
    if (c == ' ') continue;
    const char before = end == 0 ? '+' : rest_[end - 1];
    const bool closed = before == ')' || before == '}' || before == '\'' || before == '"';
    const bool percent = before == '%' && end > 1 && is_digit(rest_[end - 2]);
    const bool apart =
        closed || (k > end && (is_name_character(before) || before == '.' || percent));
    const bool starts_value =
        is_name_character(c) || is_opening(c) || c == '.' || (c == '(' && !is_ascii_letter(before));
    const bool assigns = c == '=' && std::string_view("<>!=").find(before) == npos &&
                         !rest_.substr(k).starts_with("==");
    if (c == ',' || c == ')' || assigns || (apart && starts_value)) break;
    if (c == '(' || is_opening(c)) k += enclosed(k) - 1;
    end = k + 1;
  }
  if (end == 0) {
    throw ParseError{card_.sub(rest_.substr(0, 1)).span(), "a value is missing here",
                     "write a number, or a formula in braces"};
  }
  return advance(end);
}

Excerpt Cursor::rest() {
  const Excerpt all = advance(rest_.size());
  return all.sub(trim(all.text));
}

bool Cursor::at_setting() const {
  if (rest_.find('=') == npos) return false;
  Cursor ahead = *this;
  return !ahead.word().text.empty() && ahead.take('=');
}

Setting Cursor::setting() {
  const Excerpt key = word();
  return {key, take('=') ? formula() : Excerpt{}};
}

void Cursor::finish(const std::string& help) {
  if (!done())
    throw ParseError{peek().span(), quote(peek().text) + " is not understood here", help};
}

bool is(Excerpt word, std::string_view keyword) { return equal_ignoring_case(word.text, keyword); }

bool is_one_of(Excerpt word, std::string_view keywords) {
  while (!keywords.empty()) {
    const auto keyword = keywords.substr(0, keywords.find(' '));
    if (is(word, keyword)) return true;
    keywords.remove_prefix(std::min(keyword.size() + 1, keywords.size()));
  }
  return false;
}

Excerpt unquoted(Excerpt text) {
  const auto all = text.text;
  const bool quoted =
      all.size() > 1 && all.front() == all.back() && (all.front() == '"' || all.front() == '\'');
  return quoted ? text.sub(all.substr(1, all.size() - 2)) : text;
}

}  // namespace galvo::spice
