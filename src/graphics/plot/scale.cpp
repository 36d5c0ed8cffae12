#include "graphics/plot/scale.hpp"

#include <algorithm>
#include <array>

#include "units/prefix.hpp"

namespace galvo::plotting {
namespace {

/// "10k", or a power of ten where there is no prefix.
std::string short_number(double value) {
  const PrefixedUnit shown = prefixed(value * 1.000001, "V");
  return picture::number_text(value / shown.factor, 3) +
         shown.unit.substr(0, shown.unit.size() - 1);
}

}  // namespace

Scale::Scale(const Axis& axis, double low, double high, int ticks, bool padded)
    : logarithmic_(axis.logarithmic && low > 0 && high > 8 * low), low_(low), high_(high) {
  if (!(low <= high)) low_ = high_ = 0;
  const double size = std::max(std::abs(low_), std::abs(high_));
  PrefixedUnit shown{axis.unit};
  if (logarithmic_) {
    // Rounding noise far below the peak would flatten the rest.
    low_ = std::log10(padded ? std::max(low, 1e-14 * high) : low);
    high_ = std::log10(high);
  } else {
    shown = prefixed(size, axis.unit);
    factor_ = shown.factor;
    if (high_ - low_ <= 1e-7 * size || size < 1e-290) {
      const double half = size < 1e-290 ? 1 : size / 10;
      low_ -= half;
      high_ += half;
    }
  }
  const double pad = padded ? (high_ - low_) / 20 : 0;
  low_ -= pad;
  high_ += pad;
  if (logarithmic_) {
    add_decades(ticks + 3);
  } else {
    add_steps(ticks, axis.unit == "deg");
  }
  const std::string name = picture::shortened(axis.name);
  const std::string unit = picture::unit_text(shown.unit);
  title_ = name.empty() || unit.empty() ? name + unit : name + " (" + unit + ")";
}

void Scale::add_decades(int most) {
  const int stride = std::max(1, static_cast<int>(std::ceil((high_ - low_) / most)));
  for (auto decade = static_cast<int>(std::floor(low_)); decade <= high_ + 1e-9; ++decade) {
    for (int digit = 1; digit <= (stride == 1 ? 9 : 1); ++digit) {
      const double value = digit * std::pow(10.0, decade);
      if (fraction(value) < -1e-9 || fraction(value) > 1 + 1e-9) continue;
      const bool named =
          digit == 1 ? decade % stride == 0 : high_ - low_ < 2.2 && (digit == 2 || digit == 5);
      ticks_.push_back({value, named ? short_number(value) : ""});
    }
  }
}

void Scale::add_steps(int count, bool degrees) {
  const double least = (high_ - low_) / factor_ / (count + 1);
  const double decade = std::pow(10.0, std::floor(std::log10(least)));
  double step = 10 * decade;
  for (const double digit : {5, 2, 1}) {
    if (digit * decade >= least) step = digit * decade;
  }
  static constexpr std::array<double, 6> angles = {15, 30, 45, 90, 180, 360};
  if (degrees && least > 10 && least <= angles.back())
    step = *std::ranges::lower_bound(angles, least);
  const auto first = static_cast<long long>(std::ceil(low_ / factor_ / step - 1e-9));
  const auto last = static_cast<long long>(std::floor(high_ / factor_ / step + 1e-9));
  for (long long k = first; k <= last; ++k) {
    const double value = static_cast<double>(k) * step;
    ticks_.push_back({value * factor_, picture::number_text(value, 11)});
  }
}

double Scale::fraction(double value) const {
  return ((logarithmic_ ? std::log10(value) : value) - low_) / (high_ - low_);
}

picture::Box extent_of(const Panel& panel) {
  picture::Box box;
  const auto shows = [](const Axis& axis, double value) {
    return std::isfinite(value) && (value > 0 || !axis.logarithmic);
  };
  for (const Series& series : panel.series) {
    for (const Point point : series.points) {
      if (shows(panel.x, point.x) && shows(panel.y, point.y)) box.include(point);
    }
    if (series.mark == Mark::Cross) box.include(Point{});  // a pole is read against the axes
  }
  for (const Level& level : panel.levels) {
    if (box.empty() || !shows(level.of_x ? panel.x : panel.y, level.value)) continue;
    box.include(level.of_x ? Point{level.value, box.top} : Point{box.left, level.value});
  }
  return box;
}

}  // namespace galvo::plotting
