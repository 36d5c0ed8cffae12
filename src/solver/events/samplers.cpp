#include "solver/events/samplers.hpp"

#include <optional>
#include <utility>

namespace galvo {

bool Samplers::tick(std::span<const double> y, const EvaluationContext& context, DoubleDouble reach,
                    std::span<double> modes) {
  std::optional<std::uint32_t> depth;  // for which `rows_` has the values
  for (const Sampler& each : dae_.samplers) {
    const auto ticks = static_cast<double>(dae_.waveforms[each.clock].curve.piece_at(reach));
    if (ticks <= modes[each.mode + Sampler::Ticks]) continue;
    modes[each.mode + Sampler::Ticks] = ticks;
    if (std::exchange(depth, each.depth) != each.depth) values_.evaluate(y.data(), context, rows_);
    modes[each.mode + Sampler::Fresh] = rows_[each.row];
  }
  for (const Sampler& each : dae_.samplers)
    modes[each.mode + Sampler::Held] = modes[each.mode + Sampler::Fresh];
  return depth.has_value();
}

}  // namespace galvo
