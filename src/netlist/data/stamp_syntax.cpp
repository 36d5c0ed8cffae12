// How dates and times of day are written.

#include <algorithm>

#include "base/text.hpp"
#include "netlist/data/stamps.hpp"

namespace galvo {
namespace {

/// Takes pieces from the front of a text. What fails takes nothing.
struct StampCursor {
  std::string_view rest;

  bool take(std::string_view word) {
    if (!equal_ignoring_case(rest.substr(0, word.size()), word)) return false;
    rest.remove_prefix(word.size());
    return true;
  }

  [[nodiscard]] std::size_t digits() const {
    return std::min(rest.find_first_not_of("0123456789"), rest.size());
  }

  std::optional<int> number(std::size_t fewest, std::size_t most) {
    const std::size_t length = digits();
    if (length < fewest || length > most) return std::nullopt;
    int value = 0;
    for (const char digit : rest.substr(0, length)) value = 10 * value + (digit - '0');
    rest.remove_prefix(length);
    return value;
  }

  std::optional<int> month_name() {
    constexpr std::array names = {"jan", "feb", "mar", "apr", "may", "jun",
                                  "jul", "aug", "sep", "oct", "nov", "dec"};
    for (std::size_t k = 0; k < names.size(); ++k) {
      if (take(names.at(k))) return static_cast<int>(k + 1);
    }
    return std::nullopt;
  }
};

/// 2024-03-01, 2024/03/01, 01.03.2024, 01-Mar-2024, or 03/01/2024 in either order.
bool take_date(StampCursor& text, TimeStamp& stamp) {
  StampCursor next = text;
  const bool year_first = next.digits() == 4;
  const auto first = year_first ? next.number(4, 4) : next.number(1, 2);
  const std::string_view mark = next.rest.substr(0, 1);
  if (!first || mark.find_first_of("-/. ") != 0 || !next.take(mark)) return false;
  const auto named = next.month_name();
  const auto second = named || mark == " " ? named : next.number(1, 2);
  if (!second || !next.take(mark)) return false;
  const std::size_t width = next.digits();
  const auto third = year_first ? next.number(1, 2) : next.number(2, 4);
  if (!third || width == 3) return false;
  if (year_first) {
    stamp.date = {*first, *second, *third};
  } else {
    stamp.date = {*third + (width == 2 ? 2000 : 0), *second, *first};
    stamp.may_swap = !named && mark != ".";
  }
  text = next;
  return true;
}

/// A comma marks a fraction only where the cell plainly goes on to its end.
double take_fraction(StampCursor& text) {
  StampCursor next = text;
  const bool comma = next.take(",");
  if ((!comma && !next.take(".")) || next.digits() == 0) return 0;
  const std::string_view digits = next.rest.substr(0, next.digits());
  next.rest.remove_prefix(digits.size());
  if (comma && next.rest.find_first_of(";\t|\"") != 0) return 0;
  text = next;
  double fraction = 0;
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit)
    fraction = (fraction + (*digit - '0')) / 10;
  return fraction;
}

/// In seconds: Z, UTC, +01:00 or -0500.
double take_zone(StampCursor& text) {
  if (text.take("Z") || text.take(" UTC") || text.take(" GMT")) return 0;
  StampCursor next = text;
  const bool west = next.take("-");
  if (!west && !next.take("+")) return 0;
  const bool packed = next.digits() == 4;
  const auto lead = packed ? next.number(4, 4) : next.number(2, 2);
  if (!lead) return 0;
  const int minutes = packed ? *lead / 100 * 60 + *lead % 100
                             : *lead * 60 + (next.take(":") ? next.number(2, 2).value_or(0) : 0);
  text = next;
  return (west ? -60.0 : 60.0) * minutes;
}

bool take_clock(StampCursor& text, TimeStamp& stamp) {
  StampCursor next = text;
  auto hours = next.number(1, 4);
  const auto minutes = hours && next.take(":") ? next.number(2, 2) : std::nullopt;
  if (!hours || !minutes || *minutes > 59) return false;
  double seconds = 0;
  if (next.take(":")) {
    const auto whole = next.number(2, 2);
    if (!whole || *whole > 60) return false;
    seconds = *whole + take_fraction(next);
  } else if (next.rest.starts_with('.')) {  // as a stopwatch writes it
    seconds = *minutes + take_fraction(next);
    stamp.clock = 60.0 * *hours + seconds;
    text = next;
    return true;
  } else {
    stamp.two_fields = true;
  }
  const bool afternoon = next.take(" PM") || next.take("PM");
  stamp.half_day = afternoon || next.take(" AM") || next.take("AM");
  if (stamp.half_day) hours = *hours % 12 + (afternoon ? 12 : 0);
  stamp.clock = 3600.0 * *hours + 60.0 * *minutes + seconds - take_zone(next);
  text = next;
  return true;
}

}  // namespace

std::optional<TimeStamp> read_stamp(std::string_view text) {
  TimeStamp stamp;
  StampCursor cursor{text};
  if (take_date(cursor, stamp)) {
    StampCursor next = cursor;
    if ((next.take("T") || next.take("  ") || next.take(" ")) && take_clock(next, stamp))
      cursor = next;
  } else if (!take_clock(cursor, stamp)) {
    return std::nullopt;
  }
  if (!cursor.rest.empty() && cursor.rest.find_first_of(",;|\t\" ") != 0) return std::nullopt;
  stamp.where.length = static_cast<std::uint32_t>(text.size() - cursor.rest.size());
  return stamp;
}

}  // namespace galvo
