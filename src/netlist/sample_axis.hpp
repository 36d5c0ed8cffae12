#pragma once

#include <string_view>

namespace galvo {

/// A step that has this name only counts random draws, and `run` adds their
/// statistics.
constexpr std::string_view sample_axis = "sample_number";

}  // namespace galvo
