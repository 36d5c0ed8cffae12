#include "convert/spice/card_names.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace galvo::conversion {
namespace {

bool is_name_character(char c) { return is_ascii_letter(c) || is_digit(c) || c == '_'; }

/// How many more nodes may follow the first two of a card with this letter.
int further_nodes(char letter) {
  if (std::string_view("egstomq").find(letter) != std::string_view::npos) return 2;
  return letter == 'j' ? 1 : 0;
}

}  // namespace

Sheet::Card renamed(Sheet::Card card, const Sheet& sheet,
                    const std::function<std::string(NameUse, const std::string&)>& rename) {
  if (card.name.empty()) return card;
  const auto named = [&](NameUse use, const std::string& name) {
    return use == NameUse::Node && name == "0" ? name : rename(use, name);
  };
  const char letter = to_lower(card.name).front();
  for (std::string* const end : {&card.a, &card.b})
    *end = named(letter == 'k' ? NameUse::Element : NameUse::Node, *end);
  int nodes = further_nodes(letter);
  bool controlled = letter == 'f' || letter == 'h';
  NameUse inside = NameUse::Word;  // of v() or i()
  const std::string rest = std::exchange(card.rest, {});
  for (auto at = rest.begin(); at != rest.end();) {
    if (!is_name_character(*at)) {
      if (*at == ')') inside = NameUse::Word;
      card.rest += *at++;
      continue;
    }
    const auto end = std::find_if_not(at, rest.end(), is_name_character);
    const std::string word(at, end);
    at = end;
    NameUse use = std::exchange(controlled, false) ? NameUse::Element : inside;
    nodes = sheet.has_node(word) ? nodes - 1 : -1;
    if (nodes >= 0) use = NameUse::Node;
    const bool reads = use == NameUse::Word && end != rest.end() && *end == '(';
    if (reads && (word == "v" || word == "i"))
      inside = word == "v" ? NameUse::Node : NameUse::Element;

    card.rest +=
        use == NameUse::Word && (reads || is_digit(word.front())) ? word : named(use, word);
  }
  return card;
}

}  // namespace galvo::conversion
