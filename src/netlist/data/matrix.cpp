// A table of two arguments that is laid out as a matrix.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "netlist/data/data_file.hpp"
#include "netlist/data/heading.hpp"
#include "netlist/data/rows.hpp"

namespace galvo {
namespace {

/// The units that the corner of a matrix gives its first column, its first row and its values.
std::array<std::optional<Unit>, 3> corner_units(Excerpt corner) {
  std::array<std::optional<Unit>, 3> units;
  const auto titles = split_outside_brackets(corner, "\\/");
  for (std::size_t k = 0; k < titles.size(); ++k) {
    const bool bracketed = titles[k].text.find_first_of("[(") != std::string_view::npos;
    const auto unit = bracketed ? read_heading(titles[k].text).unit : std::nullopt;
    if (bracketed && (!unit || titles.size() == 1 || k >= units.size())) {
      throw ParseError{corner.span(), "the units in the corner of this matrix cannot be read",
                       "name those of the first column, the first row and the values, as in "
                       "'i [A] \\ x [mm] \\ flux [mWb]'"};
    }
    if (unit) units.at(k) = unit;
  }
  return units;
}

void give_unit(DataColumn& column, const std::optional<Unit>& unit) {
  if (!unit || column.dimension) return;
  for (double& value : column.values) value *= unit->size();
  column.dimension = unit->dimension;
  column.zero = unit->zero();
}

DataColumn read_axis(std::span<const Excerpt> cells, const std::optional<Unit>& titled) {
  DataColumn axis;
  for (const Excerpt& cell : cells) {
    const NumberCell number = read_number_cell(cell.text).value_or(NumberCell{});
    auto unit = number.unit ? number.unit : titled;
    if (cell.text.ends_with('K')) unit = read_unit_cell("K");
    const auto with_point = number.value('.', unit.value_or(Unit{}));
    const auto with_comma = number.value(',', unit.value_or(Unit{}));
    if (with_point && with_comma && number.digits.find(',') != std::string_view::npos) {
      throw ParseError{cell.span(),
                       "the comma in " + quote(cell.text) + " may mark decimals or thousands",
                       "save the table with decimal points and no thousands separators"};
    }
    axis.values.push_back(with_point.value_or(with_comma.value_or(0)));
    if (!unit || unit->prefix_only) continue;
    axis.dimension = unit->dimension;
    axis.zero = unit->zero();
  }
  return axis;
}

/// A unit above a matrix could be that of either argument or of the values.
void refuse_units_above(std::span<const Excerpt> titles) {
  for (const Excerpt& line : titles) {
    for (const Excerpt& piece : split_outside_brackets(line, ",;|\t\\")) {
      const Heading heading = read_heading(piece.text);
      if (heading.unreadable.empty() &&
          (!heading.unit || (heading.unit->size() == 1 && heading.unit->zero() == 0)))
        continue;
      throw ParseError{piece.span(), "a unit above a matrix does not say which numbers it is for",
                       "put the units in its corner, as in 'i [A] \\ x [mm] \\ flux [mWb]'"};
    }
  }
}

}  // namespace

std::optional<DataFile> read_matrix(Excerpt text, Report& report, DataColumn& axis) {
  const auto lines = lines_with_content(text);
  const char separator = choose_separator(lines);
  const auto top = std::ranges::find_if(lines, [&](Excerpt line) {
    return comment_mark(trim(line.text)) == 0 &&
           std::ranges::count_if(split_cells(line, separator), is_number) >= 2;
  });
  if (lines.end() - top < 2) return std::nullopt;
  Cells cells = split_cells(*top, separator);
  std::erase_if(cells, is_blank);
  const auto first = std::ranges::find_if(cells, is_number);
  const std::span<const Excerpt> points(first, cells.end());
  if (!std::ranges::all_of(points, is_number) ||
      (first == cells.begin() && filled(split_cells(top[1], separator)) <= points.size() &&
       !is_blank(split_cells(*top, separator).front())))
    return std::nullopt;
  if (first == cells.begin() && is_blank(split_cells(top[1], separator).front()) &&
      filled(split_cells(top[1], separator)) <= points.size())
    return std::nullopt;  // every row starts with an empty column
  if (points.size() == 2 && top != lines.begin() && filled(split_cells(top[-1], separator)) == 3)
    return std::nullopt;  // three columns under their titles, with a fault in the first row
  refuse_units_above({lines.begin(), top});
  std::array<std::optional<Unit>, 3> units;
  if (first != cells.begin()) {
    const std::string_view last = first[-1].text;
    units = corner_units(text.sub({cells.front().text.begin(), last.end()}));
  }
  axis = read_axis(points, units[1]);
  DataFile file = read_data(text.sub({top[1].text.begin(), text.text.end()}), report);
  if (file.columns.size() != points.size() + 1) {
    throw ParseError{file.rows.front(),
                     fmt::format("the grid is ragged: this row has {} values under {} arguments",
                                 file.columns.size() - 1, points.size()),
                     "give a value for each number of the first row"};
  }
  file.rows.insert(file.rows.begin(), top->span());
  for (std::size_t k = 0; k < file.columns.size(); ++k) {
    DataColumn& column = file.columns[k];
    give_unit(column, k == 0 ? units[0] : units[2]);
    column.values.insert(column.values.begin(), k == 0 ? 0 : axis.values[k - 1]);
  }
  return file;
}

}  // namespace galvo
