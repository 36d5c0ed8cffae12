#include "studies/mode_measures.hpp"

#include <numbers>

#include "analysis/tangent/linear_tangent.hpp"
#include "base/dual.hpp"

namespace galvo {
namespace {

using Pole = std::complex<double>;

/// Poles that are nearer than this share of their size have no useful derivatives of their own.
constexpr double least_pole_gap = 1e-2;

/// A value, and the one or two poles that decide it.
struct OfPoles {
  double value = HUGE_VAL;
  std::vector<Pole> poles;
};

/// Two real poles count as one overdamped mode, so that the ratio passes smoothly through 1.
OfPoles least_damping(const std::vector<Mode>& modes) {
  OfPoles least;
  const Mode* slower = nullptr;
  for (const Mode& mode : modes) {
    if (mode.drift) continue;
    OfPoles own{mode.damping, {mode.pole}};
    if (mode.pole.imag() == 0 && mode.damping > 0) {
      const Mode* const other = std::exchange(slower, &mode);
      if (other == nullptr) continue;
      own = {
          (other->frequency + mode.frequency) / (2 * std::sqrt(other->frequency * mode.frequency)),
          {other->pole, mode.pole}};
    }
    if (own.value < least.value) least = own;
  }
  return least;
}

OfPoles lowest_frequency(const std::vector<Mode>& modes) {
  const auto mode =
      std::ranges::find_if(modes, [](const Mode& each) { return each.pole.imag() > 0; });
  return mode == modes.end() ? OfPoles() : OfPoles{mode->frequency, {mode->pole}};
}

/// `change` is that of the logarithm of each pole.
double slope_of(MeasureKind kind, const OfPoles& result, std::span<const Pole> change) {
  const Pole pole = result.poles.front();
  if (kind == MeasureKind::Frequency) return result.value * change[0].real();
  if (change.size() == 1) return pole.imag() / std::abs(pole) * change[0].imag();
  const double root = std::sqrt(pole.real() / result.poles.back().real());
  return (root - 1 / root) / 4 * (change[0] - change[1]).real();
}

}  // namespace

Reading read_modes(const Call& call, const ModeResult& found, const Network& network,
                   const Neighbours* neighbours, const ProgressCallback& progress) {
  const bool damping = call.kind == MeasureKind::Damping;
  const OfPoles result = damping ? least_damping(found.modes) : lowest_frequency(found.modes);
  if (result.poles.empty())
    return Reading::none(damping ? "the model has fewer than two poles" : "no mode oscillates");
  Reading reading{result.value};
  const auto is_crowded = [&](Pole pole) {
    return std::ranges::count_if(found.poles, [&](Pole other) {
             return std::abs(other - pole) < least_pole_gap * std::abs(pole);
           }) > 1;
  };
  if (neighbours == nullptr || std::ranges::any_of(result.poles, is_crowded)) return reading;
  try {
    const auto slopes = pole_slopes(network, result.poles, *neighbours, progress);
    for (std::size_t k = 0; k < neighbours->count(); ++k) {
      std::vector<Pole> change;
      change.reserve(slopes.size());
      for (std::size_t j = 0; j < slopes.size(); ++j)
        change.push_back(slopes[j][k] / result.poles[j]);
      reading.slopes.push_back(slope_of(call.kind, result, change));
    }
  } catch (const NoDerivative&) {
    reading.slopes.clear();
  }
  return reading;
}

}  // namespace galvo
