// Names, numbers and a user's text, as a program's source may hold them.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace galvo::conversion::code {

enum class Language { C, Modelica };

/// `text` in ASCII letters, digits and '_', beginning with a letter: "v(θ)" gives "v_theta".
[[nodiscard]] std::string identifier(std::string_view text);

/// Hands out identifiers that differ from each other, and from the language's own words.
class Identifiers {
 public:
  explicit Identifiers(Language language) : language_(language) {}

  [[nodiscard]] std::string claim(std::string_view wanted);
  /// In Modelica, a name that is no identifier is kept in single quotes, if it safely can be.
  [[nodiscard]] std::string claim_verbatim(std::string_view wanted);
  void avoid(const Identifiers& others) {
    taken_.insert(others.taken_.begin(), others.taken_.end());
  }

 private:
  Language language_;
  std::set<std::string> taken_;
};

/// To 15 digits, and never an integer in C.
[[nodiscard]] std::string number_text(double value, Language language);

/// `text` on one line, with nothing that could end a comment of C or be read as a trigraph.
[[nodiscard]] std::string comment_text(std::string_view text);

/// A string of Modelica, with its quotes.
[[nodiscard]] std::string string_text(std::string_view text);

/// One line of code with its newline, broken at spaces outside quotes so that it fits the page.
[[nodiscard]] std::string wrapped(std::string_view line, std::size_t indent);

}  // namespace galvo::conversion::code
