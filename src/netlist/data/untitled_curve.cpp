#include "netlist/data/untitled_curve.hpp"

#include <algorithm>
#include <array>
#include <complex>
#include <map>
#include <numbers>
#include <numeric>

namespace galvo {
namespace {

using std::numbers::pi;

/// How many times better one reading must keep Bode's relation than another, to rule that out.
constexpr double decisive = 3;
/// In nepers: a miss that noise alone may cause.
constexpr double bode_noise = 0.005;
constexpr std::size_t fewest_rows = 8;

/// ln Z by ln f.
using LogCurve = std::map<double, std::complex<double>>;

/// The deviation of ln|Z| from the relation, with the last term's factor given.
double bode_miss(const LogCurve& curve, double slope_factor) {
  std::vector<double> misses;
  double integral = 0;
  for (auto left = curve.begin(), right = std::next(left); right != curve.end(); left = right++) {
    const double width = right->first - left->first;
    const std::complex<double> middle = (left->second + right->second) / 2.0;
    const double slope = (right->second.imag() - left->second.imag()) / width;
    const double step = 2 / pi * middle.imag() * width;
    misses.push_back(middle.real() - (integral + step / 2) - slope_factor * slope);
    integral += step;
  }
  const auto count = static_cast<double>(misses.size());
  const double mean = std::reduce(misses.begin(), misses.end()) / count;
  double squares = 0;
  for (const double miss : misses) squares += (miss - mean) * (miss - mean);
  return std::isfinite(squares) ? std::sqrt(squares / count) : HUGE_VAL;
}

/// The last term spoils the relation on a sharp resonance, or on noisy rows that lie close.
double miss_of(const DataFile& file, const UntitledCurve& reading) {
  LogCurve curve;
  for (std::size_t row = 0; row < file.rows.size(); ++row) {
    const double second = file.columns[1].values[row];
    const double third = file.columns[2].values[row] * (reading.third.negated ? -1 : 1);
    if (!(file.columns[0].values[row] > 0)) continue;
    curve[std::log(file.columns[0].values[row])] =
        reading.second.role == ImpedanceTitle::Role::Real
            ? std::log(std::complex(second, third))
            : std::complex(std::log(std::abs(second)),
                           third * (reading.third.radians ? 1 : pi / 180));
  }
  if (curve.size() < fewest_rows) return 0;
  return bode_noise + std::min(bode_miss(curve, 0), bode_miss(curve, -pi / 6));
}

}  // namespace

std::optional<UntitledCurve> read_untitled_curve(const DataFile& file) {
  using enum ImpedanceTitle::Role;
  std::array<UntitledCurve, 3> others = {
      {{{Real}, {Imaginary}, "a real and an imaginary part"},
       {{Real}, {Imaginary, true}, "a real and a negated imaginary part"},
       {{Magnitude}, {Phase, false, true}, "a magnitude and radians"}}};
  const auto miss = [&](const UntitledCurve& reading) { return miss_of(file, reading); };
  std::ranges::stable_sort(others, {}, miss);
  if (!(miss({{Magnitude}, {Phase}}) > decisive * miss(others[0]))) return std::nullopt;
  if (miss(others[1]) > decisive * miss(others[0])) return others[0];
  throw ParseError{file.rows.front(),
                   "these columns have no titles, and no impedance could have them as Hz, ohms and "
                   "degrees",
                   "say which is which, as in --column re=2 --column im=3"};
}

}  // namespace galvo
