#pragma once

#include <functional>
#include <string>

#include "convert/code/code_text.hpp"
#include "expr/expr.hpp"

namespace galvo::conversion::code {

/// Writes expressions in C or in Modelica, with no more brackets than they need.
class FormulaText {
 public:
  /// What to write for a node in place of its formula, or nothing. It must name every symbol.
  using Namer = std::function<std::string(Expr)>;

  /// `is_boolean` says which of the named nodes are of Modelica's type `Boolean`.
  FormulaText(Language language, Namer name, std::function<bool(Expr)> is_boolean = {})
      : language_(language), name_(std::move(name)), is_boolean_(std::move(is_boolean)) {}

  [[nodiscard]] std::string operator()(Expr e) const { return number(e).text; }
  /// The formula of a node that has a name.
  [[nodiscard]] std::string definition(Expr e) const { return operation(e).text; }
  /// An expression that is 0 or 1, as one that is true or false.
  [[nodiscard]] std::string condition(Expr e) const { return test(e).text; }

 private:
  enum Rank : std::uint8_t { Choice, Logic, Relation, Sum, Product, Power, Atom };
  struct Text {
    std::string text;
    Rank rank = Atom;

    [[nodiscard]] std::string within(Rank least) const {
      return rank < least ? "(" + text + ")" : text;
    }
  };

  [[nodiscard]] bool is_c() const { return language_ == Language::C; }
  [[nodiscard]] bool is_test(Expr e) const;
  [[nodiscard]] Text number(Expr e) const;
  [[nodiscard]] Text operation(Expr e) const;
  [[nodiscard]] Text arithmetic(Expr e) const;
  [[nodiscard]] Text call(std::string_view function, std::initializer_list<Expr> arguments) const;
  [[nodiscard]] Text choice(const Text& condition, const Text& yes, const Text& no) const;
  [[nodiscard]] Text test(Expr e) const;
  [[nodiscard]] Text comparison(Expr excess, std::string_view relation) const;

  Language language_;
  Namer name_;
  std::function<bool(Expr)> is_boolean_;
};

/// How many operations `e` has when it is written out, up to `most`.
[[nodiscard]] std::size_t written_size(Expr e, std::size_t most);

}  // namespace galvo::conversion::code
