#include "netlist/data/rows.hpp"

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "netlist/data/heading.hpp"

namespace galvo {

bool is_blank(const Excerpt& cell) { return cell.text.empty(); }
bool is_number(const Excerpt& cell) { return read_number_cell(cell.text).has_value(); }

bool is_unit(const Excerpt& cell) {
  return read_unit_cell(cell.text) || is_damaged_unit(cell.text);
}

std::size_t filled(const Cells& cells) {
  return cells.size() - static_cast<std::size_t>(std::ranges::count_if(cells, is_blank));
}

bool is_data(const Cells& cells, std::size_t least) {
  return filled(cells) >= least && std::ranges::all_of(cells, [](const Excerpt& cell) {
           return is_blank(cell) || is_number(cell);
         });
}

bool starts_with_error(std::string_view line) {
  const std::string_view cell = line.substr(0, line.find_first_of(",;|\t "));
  if (!cell.starts_with('#') || cell.size() < 3) return false;
  if (cell.find_first_not_of('#') == std::string_view::npos)
    return line.find_first_of(",;|\t") == cell.size();
  const bool capitals = std::ranges::none_of(cell, [](char c) { return c >= 'a' && c <= 'z'; });
  return capitals &&
         (cell.ends_with('!') || cell.ends_with('?') || cell.starts_with("#N/") || cell == "#NV");
}

std::size_t comment_mark(std::string_view line) {
  if (starts_with_error(line)) return 0;
  if (line.starts_with("//")) return 2;
  return line.find_first_of("#*%!") == 0 ? 1 : 0;
}

std::vector<Excerpt> lines_with_content(Excerpt text) {
  std::vector<Excerpt> lines;
  for (std::size_t at = 0; at < text.text.size();) {
    const std::size_t end = std::min(text.text.find('\n', at), text.text.size());
    const auto line = text.text.substr(at, end - at);
    if (trim(line).find_first_not_of(",;|\t \"") != std::string_view::npos)
      lines.push_back(text.sub(line));
    at = end + 1;
  }
  return lines;
}

std::size_t width_before_remarks(const std::vector<Excerpt>& lines, char separator) {
  constexpr auto all = std::string_view::npos;
  std::size_t width = 0;
  std::size_t remarks = 0;
  for (std::size_t k = 0; k < lines.size() && separator != ' '; k += lines.size() / 500 + 1) {
    const Cells cells = split_cells(lines[k], separator);
    if (std::ranges::count_if(cells, is_number) < 2) continue;
    const auto end = std::find_if(cells.rbegin(), cells.rend(), is_number).base();
    width = std::max(width, static_cast<std::size_t>(end - cells.begin()));
    if (std::any_of(end, cells.end(), is_unit)) return all;
    remarks += std::all_of(end, cells.end(), is_blank) ? 0U : 1U;
  }
  return remarks > 0 ? width : all;
}

Cells first_cells(Excerpt line, char separator, std::size_t width) {
  Cells cells = split_cells(line, separator);
  // A number further on is no remark, and must not be lost.
  if (cells.size() > width && std::ranges::none_of(std::span(cells).subspan(width), is_number))
    cells.resize(width);
  return cells;
}

char choose_separator(const std::vector<Excerpt>& lines) {
  const std::size_t stride = lines.size() / 500 + 1;
  char best = ',';
  std::size_t most = 0;
  for (const char separator : {';', '\t', '|', ',', ' '}) {
    const std::size_t width = width_before_remarks(lines, separator);
    std::size_t count = 0;
    for (std::size_t k = 0; k < lines.size(); k += stride) {
      count += is_data(first_cells(lines[k], separator, width)) ? 1U : 0U;
    }
    if (count > most) best = separator;
    most = std::max(most, count);
  }
  return best;
}

}  // namespace galvo
