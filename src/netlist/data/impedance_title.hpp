#pragma once

#include <cstdint>
#include <string_view>

#include "netlist/data/data_file.hpp"

namespace galvo {

/// What the title of a column says about its place in an impedance curve.
struct ImpedanceTitle {
  enum class Role : std::uint8_t {
    Frequency,
    Real,
    Imaginary,
    Magnitude,
    Phase,
    Unknown,
    Other,  ///< Known to be none of these, as an admittance is.
  };
  Role role = Role::Unknown;
  bool negated = false;  ///< As in "-Im(Z)".
  bool radians = false;  ///< Of a phase, or of an angular frequency.
  bool decibels = false;
};

/// Reads the spellings of analysers and of people: "Zre", "Z'", "-Im(Z)/Ohm", "|Z|", "Zphz", "X".
[[nodiscard]] ImpedanceTitle read_impedance_title(const DataColumn& column);

}  // namespace galvo
