#include "netlist/data/data_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "expr/lone_k.hpp"
#include "netlist/data/heading.hpp"
#include "netlist/data/instrument.hpp"
#include "netlist/data/rows.hpp"
#include "netlist/data/stamps.hpp"

namespace galvo {
namespace {

/// Whether the title or the unit of `column` says that others are a function of it.
bool is_usual_argument(const DataColumn& column) {
  const std::string name = to_lower(column.name);
  const auto words =
      split_list("t time zeit f freq frequency frequenz omega x position angle theta");
  return column.dimension == si::second || column.dimension == si::hertz ||
         std::ranges::count(words, name) > 0;
}

/// A first column with no title may number the rows, as pandas and R write it, or be the argument.
/// @throws ParseError if it could be either.
bool numbers_the_rows(const DataFile& file, Span title) {
  const auto& first = file.columns[0].values;
  const auto& second = file.columns[1].values;
  if (file.columns[0].dimension ||
      !std::ranges::all_of(first, [](double x) { return x >= 0 && x == std::floor(x); }))
    return false;
  if (is_usual_argument(file.columns[1])) return true;
  if (!std::ranges::is_sorted(second) && !std::ranges::is_sorted(second, std::greater()))
    return false;
  throw ParseError{
      title,
      "the first column has no title, and may number the rows or be the argument of the "
      "others",
      "give it a title, such as t, or remove it"};
}

class DataReader {
 public:
  DataReader(Excerpt text, Report& report, std::span<const std::string> names)
      : text_(text),
        report_(report),
        names_(names),
        lines_(lines_with_content(text)),
        separator_(choose_separator(lines_)),
        width_(width_before_remarks(lines_, separator_)),
        panel_(find_side_panel(lines_, separator_)),
        time_base_(find_time_base(lines_, separator_)) {}

  DataReader(const TableBlock& block, Report& report, std::span<const std::string> names)
      : text_(block.lines.front()),
        report_(report),
        names_(names),
        lines_(block.lines),
        separator_(block.separator),
        width_(std::string_view::npos),
        block_(&block) {}

  DataFile read() {
    find_rows();
    read_header();
    const char mark = decimal_mark();
    for (const Excerpt& line : rows_) read_row(line, mark);
    if (time_base_) add_times(*time_base_);
    for (std::size_t k = 0; k < file_.columns.size(); ++k)
      file_.columns[k].number = 1 + place_in_file(k);
    if (untitled_ && !time_base_ && numbers_the_rows(file_, *untitled_))
      file_.columns.erase(file_.columns.begin());
    return std::move(file_);
  }

 private:
  [[nodiscard]] std::size_t place_in_file(std::size_t column) const {
    if (block_ == nullptr) return time_base_ ? column : places_[column] - places_.front();
    const Cells& titles = block_->titles;
    const auto indent = std::ranges::find_if_not(titles, is_blank) - titles.begin();
    const std::size_t place = block_->places[places_[column]];
    return place - std::min(static_cast<std::size_t>(indent), block_->places.front());
  }

  /// A row that is not as wide as the titles may have slipped, so it is one cell, and fails.
  [[nodiscard]] Cells cells_in_block(Excerpt line) const {
    Cells all =
        line.text.data() >= lines_[1].text.data() ? split_cells(line, separator_) : block_->titles;
    const bool wide = std::ranges::any_of(
        std::span(all).subspan(std::min(all.size(), block_->titles.size())), is_number);
    if (all.size() < block_->titles.size() || wide) return {line.sub(trim(line.text))};
    Cells kept;
    for (const std::size_t place : block_->places) kept.push_back(all[place]);
    return kept;
  }

  [[nodiscard]] Cells cells(Excerpt line) const {
    if (block_ != nullptr) return cells_in_block(line);
    Cells all = first_cells(line, separator_, width_);
    all.erase(all.begin(),
              all.begin() + std::min<std::ptrdiff_t>(panel_.width, std::ssize(all) - 1));
    if (time_base_) all.resize(std::min(all.size(), time_base_->place));
    return all;
  }

  void add_times(const TimeBase& base) {
    if (!base.counted) {
      std::vector<double> count(file_.rows.size());
      std::iota(count.begin(), count.end(), 0);
      file_.columns.insert(file_.columns.begin(), {.values = std::move(count)});
    }
    DataColumn& times = file_.columns.front();
    times.name = times.title = "t";
    times.dimension = si::second;
    for (double& value : times.values) value = base.start + value * base.interval;
  }

  [[nodiscard]] ParseError damaged(Excerpt line) const {
    for (const Excerpt& cell : cells(line)) {
      if (is_blank(cell) || is_number(cell)) continue;
      return {cell.span(), quote(cell.text) + " is not a number",
              "mend the cell, or start the line with '#' to leave it out"};
    }
    return {
        line.span(), fmt::format("this row does not have the table's {} numbers", places_.size()),
        "fill the gap or remove the row; with commas between columns, write decimals with points"};
  }

  /// Whether a line that is not data was meant to be: it starts like a number.
  [[nodiscard]] bool starts_like_data(Excerpt line) const {
    const Cells all = cells(line);
    const std::string_view first =
        filled(all) == 0 ? "" : std::ranges::find_if_not(all, is_blank)->text;
    return is_number({first}) || starts_with_error(first) ||
           (first.size() > 1 && first.find_first_of("0123456789") < 2);
  }

  /// The line before the first row may be a damaged row.
  void check_last_title() const {
    const Excerpt line = header_.back();
    const Cells all = cells(line);
    if (std::ranges::none_of(all, is_number) || comment_mark(trim(line.text)) > 0) return;
    const bool full = filled(all) == places_.size();
    const Cells above = header_.size() > 1 ? headings(header_[header_.size() - 2]) : Cells();
    if (starts_like_data(line) ||
        (full && !above.empty() && std::ranges::none_of(above, is_number)))
      throw damaged(line);
    if (full)
      report_.note(line.span(), "this line before the table's first row is read as a title");
  }

  void find_rows() {
    const auto data = [&](Excerpt line) { return is_data(cells(line), time_base_ ? 1 : 2); };
    const auto first = std::ranges::find_if(lines_, data);
    if (first == lines_.end()) {
      throw ParseError{lines_.empty() ? Span{text_.start, 1} : lines_.back().span(),
                       "the file has no row of two or more numbers",
                       "write one row a line, with commas, semicolons or tabs between the columns"};
    }
    const auto end = std::find_if(lines_.rbegin(), lines_.rend(), data).base();
    const Cells model = cells(*first);
    row_cells_ = model.size();
    for (std::size_t k = 0; k < model.size(); ++k) {
      if (!is_blank(model[k])) places_.push_back(k);
    }
    header_.assign(lines_.begin(), first);
    if (!header_.empty()) check_last_title();
    for (auto line = first; line != lines_.end(); ++line) {
      if (comment_mark(trim(line->text)) > 0) continue;
      if (line < end || starts_like_data(*line)) {
        rows_.push_back(*line);
      } else {
        report_.note(line->span(), "this line after the table's last row is left out");
      }
    }
  }

  /// The cells of a header line that stand over the columns, if there is one for each.
  [[nodiscard]] Cells headings(Excerpt line) const {
    const auto text = trim(line.text);
    if (const auto mark = comment_mark(text)) line = line.sub(text.substr(mark));
    const Cells all = cells(line);
    // A title may stand over a column that is empty.
    const bool aligned = separator_ != ' ' && all.size() == row_cells_;
    if (all.size() <= places_.back() || (filled(all) > places_.size() && !aligned)) return {};
    Cells over;
    for (const std::size_t place : places_) over.push_back(all[place]);
    // One cell at the start of a line is more likely the title of the whole table, and a line far
    // above with several gaps a setting of the instrument.
    const bool several = filled(over) >= std::min<std::size_t>(2, places_.size());
    const bool near = header_.size() < 3 || line.start >= header_[header_.size() - 2].start;
    const bool gaps_allowed =
        near && (several || is_blank(over.front()) || std::ranges::any_of(over, is_unit));
    return (several && filled(over) + 1 >= places_.size()) || gaps_allowed ? over : Cells();
  }

  [[nodiscard]] bool is_unit_row(const Cells& titles, bool has_titles_above) const {
    const auto fits = [&](const Excerpt& cell) {
      return is_blank(cell) || (is_unit(cell) && !is_name(cell)) ||
             (time_base_ && cell.start == titles.front().start && time_base_->counted);
    };
    const auto scales = [](const Excerpt& cell) {
      return read_unit_cell(cell.text).value_or(Unit{}).size() != 1 || is_damaged_unit(cell.text);
    };
    return std::ranges::all_of(titles, fits) &&
           (has_titles_above || std::ranges::any_of(titles, scales));
  }

  [[nodiscard]] Heading heading_of(Excerpt title, bool unit_row) const {
    if (unit_row && is_damaged_unit(title.text)) return {.unreadable = std::string(title.text)};
    if (unit_row) return {.unit = read_unit_cell(title.text)};
    return is_name(title) ? Heading{std::string(title.text)} : read_heading(title.text);
  }

  /// Takes each column's unit from the nearest line above that gives one, and its name likewise.
  void read_header() {
    file_.columns.resize(places_.size());
    units_.resize(places_.size());
    bool named = false;
    for (auto line = header_.rbegin(); line != header_.rend(); ++line) {
      const Cells titles = headings(*line);
      // Channels may be numbered, as in "x-axis,1,2".
      const bool channels = !titles.empty() && to_lower(titles.front().text) == "x-axis";
      if (titles.empty() || (std::ranges::any_of(titles, is_number) && !channels)) continue;
      const bool unit_row =
          is_unit_row(titles, line + 1 != header_.rend() && !headings(line[1]).empty());
      for (std::size_t k = 0; k < titles.size(); ++k) {
        const Heading heading = heading_of(titles[k], unit_row);
        if (!named) {
          file_.columns[k].name = channels && k > 0 ? "CH" + heading.name : heading.name;
          file_.columns[k].title.insert(
              0, std::string(titles[k].text) + (file_.columns[k].title.empty() ? "" : " "));
        }
        if (const auto& known = units_[k]; !known || known->prefix_only)
          take_unit(k, heading, titles[k]);
      }
      // The second is what pandas calls a column with no title.
      if (!named && !unit_row && titles.size() > 2 &&
          (is_blank(titles.front()) || titles.front().text == "Unnamed: 0"))
        untitled_ = line->span();
      named = named || !unit_row;
    }
    if (panel_.width > 0 && places_.size() == 2) {
      file_.columns.back().name = panel_.source.text;
      units_ = {read_unit_cell(panel_.horizontal.text), read_unit_cell(panel_.vertical.text)};
    }
    if (std::ranges::none_of(units_, &std::optional<Unit>::has_value)) check_unread_units();
  }

  [[nodiscard]] bool is_name(Excerpt title) const {
    return std::ranges::count(names_, title.text) > 0;
  }

  void take_unit(std::size_t column, const Heading& heading, Excerpt title) {
    if (!heading.unknown_unit.empty()) {
      report_.warning(title.span(),
                      quote(heading.unknown_unit) + " is not a unit, so this column is read as SI",
                      "write the unit as in 'Time [ms]'");
    }
    if (!heading.unreadable.empty()) {
      file_.columns[column].fault = {title.span(),
                                     quote(heading.unreadable) + " cannot be read as a unit",
                                     "write the unit alone and in ASCII, as in 'I [uA]'; a change "
                                     "of encoding can damage a sign"};
    }
    if (!heading.unit) return;
    const bool capitals =
        std::ranges::none_of(title.text, [](char c) { return c >= 'a' && c <= 'z'; });
    if (capitals && heading.unit->spelling.starts_with('M')) {
      throw ParseError{title.span(),
                       "in a title that is all in capitals, 'M' reads as milli and as mega",
                       "write the unit in its own case, as in 'Voltage (mV)'"};
    }
    units_[column] = heading.unit;
  }

  void check_unread_units() const {
    for (const Excerpt& line : header_) {
      if (std::ranges::any_of(cells(line), is_number)) continue;
      for (const auto word : split_list(line.text)) {
        if (const auto unit = read_heading(word).unit; unit && unit->size() != 1) {
          throw ParseError{line.sub(word).span(),
                           "the header has a unit, but not one title for each column",
                           "separate the titles in the same way as the numbers"};
        }
      }
    }
  }

  [[nodiscard]] std::vector<std::pair<Excerpt, NumberCell>> numbers(Excerpt line) const {
    const Cells all = cells(line);
    if (all.size() <= places_.back() || filled(all) != places_.size()) throw damaged(line);
    std::vector<std::pair<Excerpt, NumberCell>> found;
    for (const std::size_t place : places_) {
      auto number = read_number_cell(all[place].text);
      if (!number) throw damaged(line);
      found.emplace_back(all[place], std::move(*number));
    }
    return found;
  }

  /// Any number that reads only one way decides for the whole file.
  [[nodiscard]] char decimal_mark() const {
    Excerpt undecided;
    for (const Excerpt& line : rows_) {
      for (const auto& [cell, number] : numbers(line)) {
        const bool point = number.value('.', {}).has_value();
        if (point != number.value(',', {}).has_value()) return point ? '.' : ',';
        if (undecided.text.empty() && number.digits.find(',') != std::string_view::npos)
          undecided = cell;
      }
    }
    if (undecided.text.empty()) return '.';
    throw ParseError{undecided.span(),
                     "the comma in " + quote(undecided.text) +
                         " may mark decimals or thousands, and no other number shows which",
                     "save the table with decimal points and no thousands separators"};
  }

  void read_row(Excerpt line, char mark) {
    std::size_t k = 0;
    for (const auto& [cell, number] : numbers(line)) {
      DataColumn& column = file_.columns[k];
      const auto& titled = units_[k];
      const bool kelvin = cell.text.ends_with('K') && titled && titled->dimension == si::kelvin;
      auto unit = number.unit ? number.unit : titled;
      if (kelvin) unit = read_unit_cell("K");
      const auto value = number.value(mark, unit.value_or(Unit{}));
      if (!value) {
        throw ParseError{
            cell.span(),
            fmt::format("{} does not have the decimal mark '{}' of the numbers before it",
                        quote(cell.text), mark),
            "use one decimal mark in the whole table"};
      }
      if (!std::isfinite(*value))
        throw ParseError{cell.span(), quote(cell.text) + " is too large", {}};
      if (!column.fault && !kelvin && cell.text.ends_with(" K") &&
          !(titled && titled->dimension == si::ohm))
        column.fault = kelvin_or_kilo(cell, *value / 1000);
      if (unit && !unit->prefix_only) {
        if (column.dimension && *column.dimension != unit->dimension) {
          throw ParseError{cell.span(),
                           fmt::format("{} is {}, but its column is {}", quote(cell.text),
                                       describe(unit->dimension), describe(*column.dimension)),
                           "keep to one kind of quantity in a column"};
        }
        column.dimension = unit->dimension;
      }
      const double zero = unit ? unit->zero() : 0;
      if (column.values.empty()) {
        column.zero = zero;
        column.first_cell = cell.start;
      }
      column.values.push_back(*value + (zero - column.zero));
      ++k;
    }
    file_.rows.push_back(line.span());
  }

  Excerpt text_;
  Report& report_;
  std::span<const std::string> names_;
  std::vector<Excerpt> lines_;
  char separator_;
  std::size_t width_;
  SidePanel panel_;
  std::optional<TimeBase> time_base_;
  const TableBlock* block_ = nullptr;
  std::vector<Excerpt> header_;
  std::vector<Excerpt> rows_;
  std::size_t row_cells_ = 0;
  std::vector<std::size_t> places_;  // of the cells that hold numbers
  std::vector<std::optional<Unit>> units_;
  std::optional<Span> untitled_;  // the titles, if the first of three or more is blank
  DataFile file_;
};

/// The stamps are the argument if only the numbers of the rows stand before them. After two other
/// columns they are a remark, unless a fit has no other time.
void place_stamps(DataFile& file, std::size_t k, bool for_fit) {
  const DataColumn& first = file.columns.front();
  const auto skips = [](double a, double b) { return b != a + 1; };
  if (k > 1 && k + 1 == file.columns.size() &&
      (!for_fit || first.title.empty() || is_usual_argument(first))) {
    file.columns.pop_back();
  } else if (k == 1 && file.columns.size() > 2 && !first.dimension &&
             std::ranges::adjacent_find(first.values, skips) == first.values.end()) {
    file.columns.erase(file.columns.begin());
  }
}

}  // namespace

DataFile read_data(Excerpt text, Report& report, std::span<const std::string> names) {
  const StampedText stamped(text);
  DataFile file = DataReader(stamped.masked(), report, names).read();
  if (const auto column = stamped.restore(file)) place_stamps(file, *column, !names.empty());
  if (file.columns.size() < 2) {
    throw ParseError{file.rows.front(), "this row has no number beside its time",
                     "write one row a line, with commas, semicolons or tabs between the columns"};
  }
  return file;
}

DataFile read_block(const TableBlock& block, Report& report, std::span<const std::string> names) {
  return DataReader(block, report, names).read();
}

}  // namespace galvo
