#pragma once

#include <deque>
#include <optional>
#include <string>

#include "base/name_table.hpp"
#include "expr/expr.hpp"

namespace galvo::conversion {

/// The lines of a deck as they are put together, and the names in them.
class Sheet {
 public:
  struct Card {
    std::string name;  ///< If it is empty, `rest` is the whole line.
    std::string a;
    std::string b;
    std::string rest;
    Expr start;      ///< If set, its value at t = 0 is the card's initial condition.
    Expr start_law;  ///< If set, the initial condition is this law of that value.
    std::optional<std::uint32_t> part;  ///< That it was written for.
  };
  using Cards = std::deque<Card>;

  Sheet();

  /// Each makes a name that any SPICE takes, and tells from all the others.
  [[nodiscard]] std::string node(std::string_view stem) { return unique(nodes_, plain(stem)); }
  [[nodiscard]] std::string element(char letter, std::string_view stem);
  [[nodiscard]] std::string parameter(std::string_view stem);
  [[nodiscard]] std::string subcircuit(std::string_view stem) {
    return unique(subcircuits_, plain(stem));
  }

  /// A parameter's name, or a word that SPICE reserves, counts too.
  [[nodiscard]] bool has_node(std::string_view name) const { return nodes_.find(name).has_value(); }

  [[nodiscard]] static std::string plain(std::string_view text);
  /// A line that stays a comment, whatever the text.
  [[nodiscard]] static Card comment(std::string_view text);

 private:
  static std::string unique(NameTable& taken, const std::string& stem);

  NameTable nodes_{NameOrder{true}};
  NameTable elements_{NameOrder{true}};
  NameTable subcircuits_{NameOrder{true}};
};

}  // namespace galvo::conversion
