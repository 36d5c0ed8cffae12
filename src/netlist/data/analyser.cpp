#include "netlist/data/analyser.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "netlist/data/heading.hpp"
#include "netlist/data/impedance_title.hpp"
#include "netlist/data/rows.hpp"

namespace galvo {
namespace {

using Lines = std::span<const Excerpt>;

constexpr std::string_view analyser_separators = ";\t,| ";
/// Between the titles and the first row there may be units, a count, and an "End Comments".
constexpr std::size_t lines_before_rows = 3;

/// Blank cells at the end count for nothing.
std::vector<Excerpt> trimmed_cells(Excerpt line, char separator) {
  std::vector<Excerpt> cells = split_cells(line, separator);
  while (!cells.empty() && cells.back().text.empty()) cells.pop_back();
  return cells;
}

/// The line without a comment's mark, a key such as "Definition=", or quotes round the whole.
Excerpt bare_titles(Excerpt line) {
  std::string_view text = line.text;
  text.remove_prefix(comment_mark(text));
  if (const std::size_t sign = text.find('='); sign < text.find_first_of(analyser_separators))
    text.remove_prefix(sign + 1);
  if (const auto all = trim(text);
      std::ranges::count(all, '"') == 2 && all.starts_with('"') && all.ends_with('"'))
    text = all.substr(1, all.size() - 2);
  return line.sub(text);
}

/// Those of a frequency and of an impedance's parts, if the titles place enough for a curve.
std::vector<std::size_t> curve_places(const std::vector<Excerpt>& titles) {
  using enum ImpedanceTitle::Role;
  std::vector<ImpedanceTitle::Role> roles;
  for (const Excerpt& title : titles) {
    DataColumn column{.title = std::string(title.text)};
    if (const auto unit = read_heading(title.text).unit; unit && !unit->prefix_only)
      column.dimension = unit->dimension;
    roles.push_back(read_impedance_title(column).role);
  }
  const auto has = [&](ImpedanceTitle::Role role) { return std::ranges::count(roles, role) > 0; };
  const bool cartesian = has(Real) && has(Imaginary);
  std::vector<std::size_t> places;
  if (!has(Frequency) || !(cartesian || (has(Magnitude) && has(Phase)))) return places;
  for (std::size_t k = 0; k < roles.size(); ++k) {
    if (roles[k] < Unknown) places.push_back(k);
  }
  return places;
}

bool is_row_of(const TableBlock& block, Excerpt line) {
  const auto cells = trimmed_cells(line, block.separator);
  return cells.size() == block.titles.size() &&
         std::ranges::all_of(block.places, [&](std::size_t k) { return is_number(cells[k]); });
}

/// Takes the first row, and the line of units before it if there is one.
Lines start_rows(TableBlock& block, Lines after) {
  for (std::size_t k = 0; k < std::min(after.size(), lines_before_rows + 1); ++k) {
    for (const char separator : analyser_separators) {
      block.separator = separator;
      if (!is_row_of(block, after[k])) continue;
      for (const Excerpt& line : after.first(k)) {
        if (trimmed_cells(line, separator).size() > 2) block.lines.push_back(line);
      }
      return after.subspan(k);
    }
  }
  return {};
}

/// Up to the last row, and on to the first line that is no row at all, so that the reader sees
/// any damage. The same titles again begin another table.
void add_rows(TableBlock& block, Lines rest, Report& report) {
  const Excerpt titles = block.lines.front();
  const auto again = std::ranges::find(rest, titles.text, &Excerpt::text);
  if (again != rest.end()) {
    report.warning(again->span(), "another table begins here, and only the first is read",
                   "to fit both, save each as a file of its own");
  }
  auto end = again;
  while (!is_row_of(block, end[-1])) --end;
  while (end != again) {
    const auto cells = trimmed_cells(*end, block.separator);
    if (std::ranges::none_of(cells, is_number)) break;
    ++end;
  }
  block.lines.insert(block.lines.end(), rest.begin(), end);
}

}  // namespace

std::optional<TableBlock> find_impedance_table(Excerpt text, bool whole, Report& report) {
  const std::vector<Excerpt> lines = lines_with_content(text);
  for (std::size_t k = 0; k < lines.size(); ++k) {
    if (const auto line = trim(lines[k].text); line.size() > 10'000 || is_digit(line.front()))
      continue;
    const Excerpt titles = bare_titles(lines[k]);
    for (const char separator : analyser_separators) {
      // Among commas, bars and spaces are parts of the titles, as in "f,|Z|,phase".
      if ((separator == '|' || separator == ' ') &&
          titles.text.find_first_of(",;") != std::string_view::npos)
        break;
      TableBlock block{.titles = trimmed_cells(titles, separator), .lines = {lines[k]}};
      if (!block.titles.empty() && is_number(block.titles.back())) block.titles.pop_back();
      if (block.titles.size() >= 3) block.places = curve_places(block.titles);
      if (block.places.empty()) continue;
      const Lines rest = start_rows(block, Lines(lines).subspan(k + 1));
      if (rest.empty()) continue;
      add_rows(block, rest, report);
      const auto first = trimmed_cells(rest.front(), block.separator);
      if (whole) block.places.clear();
      for (std::size_t place = 0; whole && place < first.size(); ++place) {
        if (is_number(first[place])) block.places.push_back(place);
      }
      return block;
    }
  }
  return std::nullopt;
}

}  // namespace galvo
