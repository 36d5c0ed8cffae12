#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/report.hpp"
#include "units/units.hpp"

namespace galvo {

struct DataColumn {
  std::string name;                    ///< From the header, without its unit; may be empty.
  std::string title;                   ///< As it is written, with any unit.
  std::optional<Dimension> dimension;  ///< Set if the header or the cells give a unit.
  std::vector<double> values;          ///< In SI.
  std::size_t number = 0;              ///< Its place among the file's columns, from 1.
  std::optional<ParseError> fault;     ///< Why the values cannot be trusted.
  double zero = 0;  ///< What `values` still lack, if they are absolute temperatures in °C.
  Location first_cell = 0;
  bool stamped = false;  ///< Whether its seconds were written as dates or times of day.

  /// A fault in a column that nothing reads is no error. @throws ParseError
  [[nodiscard]] const std::vector<double>& checked_values() const;
};

struct DataFile {
  std::vector<DataColumn> columns;
  std::vector<Span> rows;  ///< Where each row is written.
};

/// Reads columns of numbers as spreadsheets and instruments save them: with any common separator,
/// decimal points or commas, title rows, blank rows, and units in the header or in the cells.
/// A column of dates or times of day becomes seconds from its first row.
/// A title that is one of `names` is a name and no more, even if it ends like a unit.
/// @throws ParseError if a row is damaged or a number reads two ways.
[[nodiscard]] DataFile read_data(Excerpt text, Report& report,
                                 std::span<const std::string> names = {});

/// A table that has been found among other text.
struct TableBlock {
  std::vector<Excerpt> titles;
  std::vector<Excerpt> lines;       ///< That of the titles, any of units, and then the rows.
  char separator = ',';             ///< Of all but the titles.
  std::vector<std::size_t> places;  ///< Of the cells to read.
};

/// The same as `read_data`, of those cells.
[[nodiscard]] DataFile read_block(const TableBlock& block, Report& report,
                                  std::span<const std::string> names);

/// Reads a matrix whose first row, which has no number in its corner, is an axis. That row comes
/// first in the result, and `axis` gets its dimension. The corner may name the units of the first
/// column, that row and the values, as in "i [A] \ x [mm] \ flux [mWb]".
/// Nothing if the text has no such row. @throws ParseError
[[nodiscard]] std::optional<DataFile> read_matrix(Excerpt text, Report& report, DataColumn& axis);

/// For messages: a column's name in quotes, or else its number.
[[nodiscard]] std::string label(const DataFile& file, std::size_t k);
[[nodiscard]] std::string list_columns(const DataFile& file);
/// The column with this name, title or number; or else how many there are.
[[nodiscard]] std::size_t find_column(const DataFile& file, std::string_view word);
/// The same. @throws ParseError if there is none.
[[nodiscard]] std::size_t require_column(const DataFile& file, std::string_view word);
/// @throws ParseError if column k has another dimension than its `role` needs.
void require_kind(const DataFile& file, std::size_t k, const Dimension& needed,
                  const std::string& role);

}  // namespace galvo
