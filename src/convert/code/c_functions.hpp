#pragma once

#include "convert/code/c_program.hpp"
#include "convert/code/code_text.hpp"

namespace galvo::conversion::code {

/// Writes formulas as the bodies of C functions, in the model's own names.
class CFunctions {
 public:
  using Statements = std::vector<std::pair<std::string, Expr>>;  ///< Each target, and its value.

  /// `type` is the name of the struct, and `prefix` begins those of the enumerators.
  CFunctions(FlatModel& flat, const Program& program, const std::string& type,
             const std::string& prefix);

  /// A function that reads each symbol into a constant of its name, and then assigns the targets.
  [[nodiscard]] std::string function(std::string_view title, std::string_view comment,
                                     const Statements& statements);
  /// The statements that work out the `constants`.
  [[nodiscard]] std::string constant_values();
  /// The tables and small functions that those have called.
  [[nodiscard]] std::string helpers() const;

  [[nodiscard]] const std::string& name(Expr symbol) const { return names_.at(symbol.id()); }
  /// The enumerator that is its index in its array.
  [[nodiscard]] const std::string& index(Expr symbol) const { return indices_.at(symbol.id()); }
  /// Where it is kept, as in "self->p.R".
  [[nodiscard]] const std::string& place(Expr symbol) const { return places_.at(symbol.id()); }

  std::vector<std::uint32_t> parameters;  ///< Those that a caller may set.
  std::vector<std::uint32_t> constants;   ///< The others, each after those that define it.

 private:
  void name_parameters();
  [[nodiscard]] std::string table(Expr e, const std::string& argument);

  FlatModel& flat_;
  const Program& program_;
  std::string type_;
  Identifiers identifiers_{Language::C};
  std::map<std::uint32_t, std::string> names_;  // by the ids of symbols
  std::map<std::uint32_t, std::string> indices_;
  std::map<std::uint32_t, std::string> places_;
  std::map<std::uint32_t, std::string> tables_;  // the name of each, by its curve's node
  std::string table_text_;
  bool has_junctions_ = false;
};

}  // namespace galvo::conversion::code
