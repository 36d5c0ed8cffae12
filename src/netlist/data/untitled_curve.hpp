#pragma once

#include <optional>

#include "netlist/data/impedance_title.hpp"

namespace galvo {

struct UntitledCurve {
  ImpedanceTitle second;
  ImpedanceTitle third;
  const char* meaning = "";
};

/// What three columns with no titles are, if they are plainly not Hz, ohms and degrees.
///
/// A passive impedance has minimum phase, so by Bode's relation its phase gives its magnitude:
///
///     ln|Z| = constant + (2/pi) integral of phi d(ln f) - (pi/6) dphi/d(ln f) + ...
///
/// A wrong reading of the columns misses that by far more than the right one.
/// @throws ParseError if they are not those, and several other readings fit.
[[nodiscard]] std::optional<UntitledCurve> read_untitled_curve(const DataFile& file);

}  // namespace galvo
