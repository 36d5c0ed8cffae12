#pragma once

#include <algorithm>
#include <stdexcept>

#include "support/models.hpp"

namespace galvo::test {

/// The results of a deck, by table and column.
class Results {
 public:
  explicit Results(const std::string& cards)
      : all(galvo::run(parse("title\n" + cards + "\n.end\n"))) {}

  [[nodiscard]] std::vector<double> column(const std::string& table,
                                           const std::string& name) const {
    const auto found = std::ranges::find(all.tables, table, &NamedTable::name);
    if (found == all.tables.end())
      throw std::runtime_error("no " + table + ": " + text_of(all.diagnostics));
    return found->table[name];
  }
  [[nodiscard]] double operator()(const std::string& table, const std::string& name) const {
    return column(table, name).at(0);
  }

  RunResult all;
};

}  // namespace galvo::test
