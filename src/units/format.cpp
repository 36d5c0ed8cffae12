#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "galvo/quantity.hpp"
#include "units/prefix.hpp"

namespace galvo {

PrefixedUnit prefixed(double size, std::string_view unit) {
  static constexpr std::array<std::string_view, 27> scalable = {
      "N*m/rad", "N*m*s/rad", "V",   "A",   "W",     "J",     "N",   "m",   "s",
      "Hz",      "Ohm",       "F",   "H",   "C",     "Wb",    "S",   "m/s", "N*m",
      "rad",     "rad/s",     "N*s", "N/m", "m/s^2", "N*s/m", "V/s", "A/s", "Pa"};
  static constexpr std::array<std::string_view, 10> prefixes = {"f", "p", "n", "µ", "m",
                                                                "",  "k", "M", "G", "T"};
  constexpr int unprefixed = 5;
  const std::string_view base = unit.substr(0, unit.find("/√Hz"));
  if (size == 0 || !std::isfinite(size) || std::ranges::find(scalable, base) == scalable.end())
    return {std::string(unit)};
  int step = static_cast<int>(std::floor(std::log10(size) / 3));
  if (unit == "s") step = std::min(step, 0);
  if (unit.starts_with("rad") && step >= -1) step = 0;
  const int index = step + unprefixed;
  if (index < 0 || index >= std::ssize(prefixes)) return {std::string(unit)};
  return {std::string(prefixes[static_cast<std::size_t>(index)]) + std::string(unit),
          std::pow(1000.0, step)};
}

std::string format_quantity(double value, std::string_view unit, int digits) {
  if (std::isnan(value)) return "none";
  auto [shown, factor] = prefixed(std::abs(value) * (1 + 0.5 * std::pow(10.0, -digits)), unit);
  if (unit == "Ohm") shown.replace(shown.size() - unit.size(), unit.size(), "Ω");
  value /= factor;
  // Too few digits would turn 190 into 1.9e+02.
  if (const double size = std::abs(value); size >= 9.5 && size < 1e6)
    digits = std::max(digits, 1 + static_cast<int>(std::log10(size + 0.5)));
  return fmt::format("{:.{}g}{}{}", value + 0.0, digits, unit.empty() ? "" : " ", shown);
}

}  // namespace galvo
