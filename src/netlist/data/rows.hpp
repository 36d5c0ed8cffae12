#pragma once

// Which lines of a file are rows of numbers, and where their cells end.

#include <vector>

#include "netlist/data/cells.hpp"

namespace galvo {

using Cells = std::vector<Excerpt>;

[[nodiscard]] bool is_blank(const Excerpt& cell);
[[nodiscard]] bool is_number(const Excerpt& cell);
[[nodiscard]] bool is_unit(const Excerpt& cell);
/// How many are not blank.
[[nodiscard]] std::size_t filled(const Cells& cells);
/// Whether they are numbers and blanks, with at least this many numbers.
[[nodiscard]] bool is_data(const Cells& cells, std::size_t least = 2);

/// Whether the line starts with what a spreadsheet writes for a number that it lacks, in any of its
/// languages: "#DIV/0!", "#NAME?", "#N/A" or "#####".
[[nodiscard]] bool starts_with_error(std::string_view line);
/// The length of the mark that makes the line a comment, or 0.
[[nodiscard]] std::size_t comment_mark(std::string_view line);
[[nodiscard]] std::vector<Excerpt> lines_with_content(Excerpt text);

/// How many columns come before those of remarks, which end the rows and never hold a number.
[[nodiscard]] std::size_t width_before_remarks(const std::vector<Excerpt>& lines, char separator);
/// The cells of a line, without the remarks past that width.
[[nodiscard]] Cells first_cells(Excerpt line, char separator, std::size_t width);
/// The separator that makes data of the most lines.
[[nodiscard]] char choose_separator(const std::vector<Excerpt>& lines);

}  // namespace galvo
