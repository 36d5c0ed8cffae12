#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/models.hpp"

namespace galvo::test {

/// Every target and analogy, with reflection and with scaling.
[[nodiscard]] std::vector<ConvertOptions> every_conversion();

/// Expects two models to give the same probes over their own runs, row by row.
void expect_same_probes(const Table& wanted, const Model& got);

/// Converts a model, with `then` applied to the result if it is given, and compares the runs.
void expect_converts(const Model& original, const ConvertOptions& options,
                     const std::optional<ConvertOptions>& then = {});

/// How many parts of each tag a netlist has.
[[nodiscard]] std::map<std::string, std::size_t> parts_of(const std::string& text);

}  // namespace galvo::test
