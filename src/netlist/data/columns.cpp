// Finding and naming the columns of a file that has been read.

#include <fmt/format.h>

#include "base/text.hpp"
#include "netlist/data/data_file.hpp"

namespace galvo {

const std::vector<double>& DataColumn::checked_values() const {
  if (fault) throw ParseError(*fault);
  return values;
}

std::string label(const DataFile& file, std::size_t k) {
  const DataColumn& column = file.columns[k];
  return column.name.empty() ? std::to_string(column.number) : quote(column.name);
}

std::string list_columns(const DataFile& file) {
  std::vector<std::string> labels;
  labels.reserve(file.columns.size());
  for (std::size_t k = 0; k < file.columns.size(); ++k) labels.push_back(label(file, k));
  return join_words(labels);
}

std::size_t find_column(const DataFile& file, std::string_view word) {
  for (const bool exact : {true, false}) {
    for (std::size_t k = 0; k < file.columns.size(); ++k) {
      const DataColumn& column = file.columns[k];
      if (exact
              ? column.name == word
              : equal_ignoring_case(column.name, word) || equal_ignoring_case(column.title, word) ||
                    word == std::to_string(column.number))
        return k;
    }
  }
  return file.columns.size();
}

std::size_t require_column(const DataFile& file, std::string_view word) {
  if (const std::size_t k = find_column(file, trim(word)); k < file.columns.size()) return k;
  throw ParseError{{},
                   "the data has no column " + quote(word),
                   "write --column PROBE=COLUMN; its columns are " + list_columns(file)};
}

void require_kind(const DataFile& file, std::size_t k, const Dimension& needed,
                  const std::string& role) {
  const auto& given = file.columns[k].dimension;
  if (!given || *given == needed) return;
  throw ParseError{file.rows.front(),
                   fmt::format("column {} is {}, but {} is {}", label(file, k), describe(*given),
                               role, describe(needed)),
                   "say what each column is with --column; an impedance curve needs --impedance"};
}

}  // namespace galvo
