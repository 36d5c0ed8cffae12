#include "netlist/data/stamps.hpp"

#include <algorithm>
#include <chrono>

#include "base/text.hpp"
#include "netlist/data/rows.hpp"

namespace galvo {
namespace {

constexpr double day_length = 86400;
/// How many lines decide whether a file has stamps.
constexpr std::size_t stamp_sample = 50;

/// None unless the line has a number as well, so that the date in a title is left alone.
std::vector<TimeStamp> stamps_in(Excerpt line) {
  std::vector<TimeStamp> found;
  bool number = false;
  const std::string_view text = line.text;
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto stamp = is_digit(text[at]) ? read_stamp(text.substr(at)) : std::nullopt;
    const std::size_t end = stamp ? at + stamp->where.length
                                  : std::min(text.find_first_of(",;|\t\" ", at), text.size());
    if (stamp) {
      stamp->where.start = line.start + static_cast<Location>(at);
      found.push_back(*stamp);
    }
    number = number || (!stamp && std::ranges::any_of(text.substr(at, end - at), is_digit));
    at = end;
  }
  if (!number) found.clear();
  return found;
}

/// In days. Empty if some date does not exist with its month and day in this order.
std::vector<double> day_numbers(std::span<const TimeStamp> stamps, bool swapped) {
  std::vector<double> days;
  for (const TimeStamp& stamp : stamps) {
    auto [year, month, day] = stamp.date.value_or(std::array{2000, 1, 1});
    if (swapped && stamp.may_swap) std::swap(month, day);
    const auto date = std::chrono::year(year) / month / day;
    if (!date.ok()) return {};
    days.push_back(static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()));
  }
  const double first = days.front();
  for (double& each : days) each -= first;
  return days;
}

/// From the first row; but a clock that starts in its hour 0, with no date, is a stopwatch.
/// @throws ParseError
std::vector<double> seconds_of(std::span<const TimeStamp> stamps) {
  const TimeStamp& first = stamps.front();
  if (first.two_fields && !first.date && !first.half_day) {
    throw ParseError{first.where,
                     "this reads two ways: as hours and minutes, and as minutes and seconds",
                     "save the times as H:MM:SS"};
  }
  std::vector<double> times = day_numbers(stamps, false);
  const std::vector<double> swapped = day_numbers(stamps, true);
  if (!times.empty() && !swapped.empty() && times != swapped) {
    throw ParseError{first.where,
                     "these dates read two ways: with the day first, and with the month",
                     "save them as YYYY-MM-DD"};
  }
  if (times.empty()) times = swapped;
  if (times.empty())
    throw ParseError{first.where, "a date in this column does not exist",
                     "save them as YYYY-MM-DD"};
  const bool stopwatch = !first.date && !first.half_day && first.clock < 3600;
  double origin = stopwatch ? 0 : first.clock.value_or(0);
  for (std::size_t k = 0; k < times.size(); ++k) {
    const double clock = stamps[k].clock.value_or(0);
    const double step = k == 0 ? 0 : clock - stamps[k - 1].clock.value_or(0);
    if (!first.date && step < -day_length / 2) origin -= day_length;  // midnight has passed
    times[k] = times[k] * day_length + (clock - origin);
  }
  return times;
}

}  // namespace

StampedText::StampedText(Excerpt text) : text_(text) {
  const std::vector<Excerpt> lines = lines_with_content(text);
  const auto sample = std::span(lines).last(std::min(lines.size(), stamp_sample));
  if (std::ranges::count_if(sample, [](Excerpt line) { return !stamps_in(line).empty(); }) < 2)
    return;
  copy_ = text.text;
  for (const Excerpt& line : lines) {
    for (const TimeStamp& stamp : stamps_in(line)) {
      const std::size_t at = stamp.where.start - text.start;
      copy_.replace(at, stamp.where.length, stamp.where.length, '0');
      stamps_.push_back(stamp);
    }
  }
}

std::optional<std::size_t> StampedText::restore(DataFile& file) const {
  const auto within = [&](Span row) {
    const auto start = [](const TimeStamp& stamp) { return stamp.where.start; };
    return std::span(std::ranges::lower_bound(stamps_, row.start, {}, start),
                     std::ranges::lower_bound(stamps_, row.start + row.length, {}, start));
  };
  const auto column_of = [&](const TimeStamp& stamp) {
    return std::ranges::find(file.columns, stamp.where.start, &DataColumn::first_cell);
  };
  const auto model = within(file.rows.front());
  const bool split = model.size() > 1 && model[0].date.has_value() != model[1].date.has_value() &&
                     model[0].clock.has_value() != model[1].clock.has_value();
  std::vector<TimeStamp> stamps;
  for (const Span row : file.rows) {
    const auto own = within(row);
    const bool placed = !model.empty() && column_of(model[0]) != file.columns.end();
    if (!placed && !model.empty()) return std::nullopt;  // they are among the remarks
    if (own.size() != model.size()) {
      throw ParseError{row, "this row does not have its date or time as the first row has",
                       "mend it, or start the line with '#' to leave it out"};
    }
    if (own.empty()) continue;
    stamps.push_back(own[split && !own[0].clock ? 1 : 0]);
    if (!split) continue;
    const TimeStamp& dated = own[own[0].date ? 0 : 1];
    stamps.back().date = dated.date;
    stamps.back().may_swap = dated.may_swap;
  }
  if (stamps.empty()) return std::nullopt;
  const Location kept = stamps.front().where.start;
  for (const TimeStamp& other : model) {
    if (other.where.start != kept && column_of(other) != file.columns.end())
      file.columns.erase(column_of(other));
  }
  const auto column = column_of(stamps.front());
  if (column == file.columns.end()) return std::nullopt;
  column->dimension = si::second;
  column->stamped = true;
  column->fault.reset();
  try {
    column->values = seconds_of(stamps);
  } catch (const ParseError& mistake) {
    column->fault = mistake;
  }
  return static_cast<std::size_t>(column - file.columns.begin());
}

}  // namespace galvo
