#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/units.hpp"

namespace galvo {

/// The title of a column of data.
struct Heading {
  std::string name;
  std::optional<Unit> unit;
  std::string unknown_unit;  ///< What stands in brackets, if that is no unit.
};

/// Reads "Time [ms]", "Time (ms)", "t/ms", "t in ms", "t, ms" and "time_ms".
[[nodiscard]] Heading read_heading(std::string_view title);

/// Reads a cell that is only a unit, bare or in brackets.
[[nodiscard]] std::optional<Unit> read_unit_cell(std::string_view text);

}  // namespace galvo
