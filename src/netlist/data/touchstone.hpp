#pragma once

#include <string_view>

#include "netlist/data/impedance_curve.hpp"

namespace galvo {

/// Whether the file's extension, in lower case, or else its option line says so.
[[nodiscard]] bool is_touchstone(std::string_view text, std::string_view extension);

/// The impedance in a Touchstone file of version 1 or 2. With one port, that is of S, Y or Z.
/// With two, `connection` says how the part sat in the analyser: "series" between the ports,
/// "shunt" across both, or "S11" or "S22" at one.
/// @throws ParseError
[[nodiscard]] ImpedanceCurve read_touchstone(Excerpt text, std::string_view extension,
                                             std::string_view connection);

}  // namespace galvo
