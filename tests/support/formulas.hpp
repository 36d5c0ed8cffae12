#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "galvo/galvo.hpp"

namespace galvo::test {

/// What `equations` writes as JSON.
[[nodiscard]] nlohmann::ordered_json derived(const Model& model, EquationOptions options = {});

/// The text of `equations`, with each run of white space as one space.
[[nodiscard]] std::string printed(const Model& model, const EquationOptions& options = {});

/// The value of an expression in the netlist language, as galvo's own parser reads it. A name or a
/// signal that is not among `values` gets one that depends only on its spelling and `seed`.
[[nodiscard]] double value_of(const std::string& text,
                              const std::map<std::string, double>& values = {}, unsigned seed = 0);

/// Expects two expressions to be equal wherever they are tried.
void expect_same(const std::string& got, const std::string& wanted);

/// The symbols of a JSON result that have values.
[[nodiscard]] std::map<std::string, double> values_in(const nlohmann::ordered_json& result);

}  // namespace galvo::test
