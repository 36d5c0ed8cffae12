#pragma once

#include <string>
#include <string_view>

namespace galvo {

/// The SI value of a constant as a netlist would write it, such as "3 ms" or "2*pi * 50 Hz".
/// @param unit The dimension that it must have, such as "s"; empty for a pure number. For "Hz", a
/// value in rad/s or rpm gives turns a second.
/// @param what Names the value in a message, such as "--stop".
/// @throws InputError
[[nodiscard]] double parse_quantity(std::string_view text, std::string_view unit,
                                    std::string_view what = "value");

/// A value for people to read, with a prefix where the unit takes one: "4.7 kΩ".
[[nodiscard]] std::string format_quantity(double value, std::string_view unit, int digits = 6);

}  // namespace galvo
