#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "netlist/data/data_file.hpp"

namespace galvo {

/// A date, a time of day, or both, as a logger writes them.
struct TimeStamp {
  Span where;
  std::optional<std::array<int, 3>> date;  ///< Year, month and day.
  bool may_swap = false;        ///< Whether the month and the day may be the other way round.
  std::optional<double> clock;  ///< Seconds since midnight, less the offset of its zone.
  bool two_fields = false;      ///< As "12:34", which is hours and minutes only beside a date.
  bool half_day = false;        ///< Whether it has AM or PM.
};

/// The stamp that `text` begins with. Its `where` has only a length.
[[nodiscard]] std::optional<TimeStamp> read_stamp(std::string_view text);

/// The stamps in the rows of a table. Each is masked with a zero of the same length, so that the
/// table can be read as numbers, and its column is then filled in with seconds.
class StampedText {
 public:
  explicit StampedText(Excerpt text);

  /// It lives as long as this does.
  [[nodiscard]] Excerpt masked() const {
    return stamps_.empty() ? text_ : Excerpt{copy_, text_.start};
  }

  /// Fills in the times of a table that was read from `masked()`, and gives their column. A date
  /// and a clock in two columns become one. @throws ParseError if a row lacks its stamp.
  std::optional<std::size_t> restore(DataFile& file) const;

 private:
  Excerpt text_;
  std::string copy_;
  std::vector<TimeStamp> stamps_;
};

}  // namespace galvo
