#pragma once

// How the functions of measures are written. Everything here throws Mistake.

#include <functional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "studies/call.hpp"

namespace galvo {

/// Whether a number of a call is a measure, and not a constant.
using IsMeasured = std::function<bool(Excerpt)>;

/// The calls in a measure. A `max` or a `min` of other measures, which have `names`, is arithmetic.
[[nodiscard]] std::vector<Excerpt> find_calls(Excerpt text, const std::vector<std::string>& names);

/// All of a call but its `signal`, its `unit` and the number of a level. `signal` is set to the
/// text of the probe or expression that it reads. A bare probe belongs to the `usual` analysis.
[[nodiscard]] Call read_call(Excerpt text, Analysis usual, const IsMeasured& is_measured,
                             Excerpt& signal);

/// The unit of a call on a signal in `unit`.
[[nodiscard]] std::string result_unit(const Call& call, const std::string& unit);

/// A constant in `unit`. A plain number is in it already. In a `difference` of temperatures, a
/// degree Celsius is a kelvin.
[[nodiscard]] double constant_in(Excerpt text, const std::string& unit, bool difference = false);

[[nodiscard]] std::string suggest_measure(std::string_view word, Suggestion& suggestion);

}  // namespace galvo
