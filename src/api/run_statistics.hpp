#pragma once

#include <string>
#include <vector>

#include "galvo/table.hpp"

namespace galvo {

/// The mean and the standard deviation of each result over the samples, whose number is in column
/// `sample`. Those before it are other steps. A column that `places` names, such as the time, says
/// where a row stands and is no result.
[[nodiscard]] Table statistics_of(const Table& table, std::size_t sample,
                                  const std::vector<std::string>& places);

}  // namespace galvo
