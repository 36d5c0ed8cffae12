#pragma once

// Magnetic cores. On one, an inductor's value is its number of turns. These throw `ParseError`.

#include "netlist/spice/writer.hpp"

namespace galvo::spice {

struct Winding {
  Term inductance;  ///< That it would have in air.
  Term gain;        ///< The core adds this many times the voltage of that.
};
[[nodiscard]] Winding wind(const Core& core, const Term& turns, Writer& writer);

/// Writes its magnetisation. All its inductors must have been written.
void write_core(const Core& core, Writer& writer);

}  // namespace galvo::spice
