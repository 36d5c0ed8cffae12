#pragma once

// What the cards of diodes and transistors share.

#include "netlist/spice/term.hpp"

namespace galvo::spice {

constexpr double volts_per_kelvin = 1.380649e-23 / 1.602176634e-19;

/// Of silicon, in volts.
[[nodiscard]] Term band_gap(const Term& kelvin);

/// How a saturation current depends on the temperature.
struct Barrier {
  Term gap;
  Term power;
  Term emission;
};
/// `current` holds at a temperature that is `rise` below this one.
[[nodiscard]] Term saturation_at(const Term& current, const Barrier& barrier, const Term& kelvin,
                                 const Term& rise);

/// The current at the breakdown voltage, as ngspice has it. It takes from `knee` what the
/// junction's slope at zero would carry at that voltage, but leaves at least the saturation
/// current.
[[nodiscard]] Term matched_knee(const Term& knee, const Term& leakage, const Term& voltage,
                                const Term& sharpness, const Term& kelvin);

}  // namespace galvo::spice
