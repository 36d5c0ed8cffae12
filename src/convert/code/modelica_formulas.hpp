#pragma once

#include "convert/code/formula_text.hpp"
#include "convert/code/modelica_scopes.hpp"

namespace galvo::conversion::code {

/// Writes expressions as a scope has them, and declares there whatever they need.
class ModelicaFormulas {
 public:
  ModelicaFormulas(FlatModel& flat, Scopes& scopes) : flat_(flat), scopes_(scopes) {}

  [[nodiscard]] std::string number(Expr e, std::size_t scope);
  [[nodiscard]] std::string condition(Expr e, std::size_t scope);
  /// The value of a variable or a parameter, which is a `Boolean` or a `Real` as that is.
  [[nodiscard]] std::string value_for(Expr symbol, Expr e, std::size_t scope);
  /// As in `input Real v(unit = "V")`, with no value and no description.
  [[nodiscard]] std::string declaration(Expr symbol, std::string_view prefix,
                                        const std::string& name,
                                        std::vector<std::string> attributes = {}) const;
  /// What scope k calls a variable or a parameter.
  [[nodiscard]] std::string name(Expr symbol, std::size_t k);

  bool has_junctions = false;

 private:
  [[nodiscard]] bool is_boolean(Expr e) const;
  [[nodiscard]] FormulaText writer(std::size_t scope);
  [[nodiscard]] Expr prepared(Expr written, std::size_t k);

  FlatModel& flat_;
  Scopes& scopes_;
};

}  // namespace galvo::conversion::code
