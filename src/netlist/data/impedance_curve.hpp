#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/report.hpp"
#include "galvo/model.hpp"

namespace galvo {

struct ImpedanceCurve {
  std::vector<double> frequencies;  ///< Hz, in the order of the file.
  /// The real and imaginary parts, or else the magnitude alone.
  std::vector<std::vector<double>> series;
};

/// Reads a Touchstone file, an analyser's export or a plain table. `extension` is in lower case.
/// Each of `columns` is a part of the curve, such as "re", with the title or number of its column.
/// @throws ParseError
[[nodiscard]] ImpedanceCurve read_impedance_curve(Excerpt text, std::string_view extension,
                                                  std::span<const Assignment> columns,
                                                  Report& report);

}  // namespace galvo
