#include "solver/tangent/dae_slope.hpp"

#include <map>
#include <tuple>

#include "base/dual.hpp"

namespace galvo {
namespace {

/// The share of their size by which sampled signals move, to show what they do.
constexpr double sample_step = 0x1p-22;

std::vector<Stamp> slope_of(std::span<const Stamp> below, std::span<const Stamp> above,
                            double span) {
  std::map<std::pair<Pair, Pair>, DoubleDouble> sums;
  // Most terms are the same in both, and in the same place.
  const auto is_shared = [&](std::size_t k) {
    return k < std::min(below.size(), above.size()) && below[k].row == above[k].row &&
           below[k].column == above[k].column && below[k].value == above[k].value;
  };
  for (const auto& [stamps, sign] : {std::pair(below, -1.0), std::pair(above, 1.0)}) {
    for (std::size_t k = 0; k < stamps.size(); ++k) {
      if (!is_shared(k)) sums[{stamps[k].row, stamps[k].column}] += sign * stamps[k].value;
    }
  }
  std::vector<Stamp> slopes;
  for (const auto& [place, sum] : sums) {
    if (sum != 0) slopes.push_back({place.first, place.second, static_cast<double>(sum) / span});
  }
  return slopes;
}

std::vector<Load> slope_of(std::span<const Load> below, std::span<const Load> above, double span) {
  std::map<Pair, DoubleDouble> sums;
  for (const Load& load : below) sums[load.row] -= load.value;
  for (const Load& load : above) sums[load.row] += load.value;
  std::vector<Load> slopes;
  for (const auto& [row, sum] : sums) {
    if (sum != 0) slopes.push_back({row, static_cast<double>(sum) / span});
  }
  return slopes;
}

bool have_one_shape(const Batch& a, const Batch& b) {
  return a.count == b.count && a.variables == b.variables && a.rows == b.rows &&
         a.modes == b.modes && a.kernel->numbers == b.kernel->numbers &&
         a.kernel->entries == b.kernel->entries;
}

/// The entries of one instance, in one of a batch's arrays.
template <class Entry>
std::span<const Entry> entries_of(const std::vector<Entry>& all, std::size_t instance,
                                  std::size_t each) {
  return std::span(all).subspan(instance * each, each);
}

void copy_instance(const Batch& from, std::size_t instance, Batch& to) {
  const auto append = [&](const auto& all, std::size_t each, auto& list) {
    std::ranges::copy(entries_of(all, instance, each), std::back_inserter(list));
  };
  append(from.variables, from.kernel->variables, to.variables);
  append(from.numbers, from.kernel->numbers, to.numbers);
  append(from.modes, from.kernel->modes, to.modes);
  append(from.rows, from.kernel->rows, to.rows);
  ++to.count;
}

bool are_equal(const Curve& a, const Curve& b) {
  return a.x == b.x && a.y == b.y && a.period == b.period && a.rise == b.rise;
}

/// @throws NoDerivative unless each unknown and each mode means the same in both.
void require_alike(const Dae& a, const Dae& b) {
  const auto meaning = [](const Unknown& each) {
    return std::tie(each.of, each.role, each.domain, each.variable, each.subject);
  };
  const auto place = [](const Switch& each) {
    return std::tuple(each.mode, each.argument, each.curve.x.size(), each.curve.period > 0);
  };
  // The past that a delay holds has no variational equations here.
  if (!a.delays.empty() || !a.transfers.empty() || a.modes != b.modes ||
      a.limits.size() != b.limits.size() ||
      !std::ranges::equal(a.unknowns, b.unknowns, {}, meaning, meaning) ||
      !std::ranges::equal(a.waveforms, b.waveforms, {}, place, place) ||
      !std::ranges::equal(a.switches, b.switches, are_equal, &Switch::curve, &Switch::curve))
    throw NoDerivative{};
}

}  // namespace

MapSlope::MapSlope(const SparseMap& below, const SparseMap& above, double span,
                   const std::vector<bool>& changed, bool all_kernels)
    : terms{.stamps = slope_of(below.stamps, above.stamps, span),
            .rate_stamps = slope_of(below.rate_stamps, above.rate_stamps, span),
            .loads = slope_of(below.loads, above.loads, span)},
      span_(span) {
  if (!std::ranges::equal(below.batches, above.batches, have_one_shape)) throw NoDerivative{};
  for (std::size_t k = 0; k < below.batches.size(); ++k) {
    const Batch& low = below.batches[k];
    const Batch& high = above.batches[k];
    std::array<Batch, 2> kept = {{{low.kernel}, {high.kernel}}};
    for (std::size_t instance = 0; instance < low.count; ++instance) {
      const std::size_t numbers = low.kernel->numbers;
      if (!all_kernels &&
          std::ranges::equal(entries_of(low.numbers, instance, numbers),
                             entries_of(high.numbers, instance, numbers)) &&
          std::ranges::none_of(entries_of(low.modes, instance, low.kernel->modes),
                               [&](std::uint32_t mode) { return changed[mode]; }))
        continue;
      copy_instance(low, instance, kept[0]);
      copy_instance(high, instance, kept[1]);
    }
    if (kept[0].count == 0) continue;
    for (const std::size_t side : {0, 1}) kernels_[side].batches.push_back(std::move(kept[side]));
  }
  if (kernels_[0].batches.empty()) return;
  for (const SparseMap& side : kernels_) runs_.emplace_back(side);
  values_ = runs_[0].values();
}

std::span<const Load> MapSlope::kernels(const double* y, EvaluationContext context,
                                        const Modes& modes) {
  for (std::size_t side = 0; side < runs_.size(); ++side) {
    context.modes = modes[side].data();
    runs_[side].compute(y, context);
  }
  for (std::size_t k = 0; k < values_.size(); ++k)
    values_[k].value = (runs_[1].values()[k].value - runs_[0].values()[k].value) / span_;
  return values_;
}

std::vector<Stamp> MapSlope::jacobian(const double* y, EvaluationContext context,
                                      const Modes& modes) {
  if (runs_.empty()) return terms.stamps;
  for (std::size_t side = 0; side < runs_.size(); ++side) {
    context.modes = modes[side].data();
    runs_[side].linearise(y, context);
  }
  std::vector<Stamp> slopes = slope_of(runs_[0].jacobian(), runs_[1].jacobian(), span_);
  slopes.insert(slopes.end(), terms.stamps.begin(), terms.stamps.end());
  return slopes;
}

DaeSlope::DaeSlope(const Dae& dae, const Sides& sides) : DaeSlope(dae, sides, false) {}

DaeSlope::DaeSlope(const Dae& dae) : DaeSlope(dae, {dae, dae, 2}, true) {}

DaeSlope::DaeSlope(const Dae& dae, const Sides& sides, bool by_samples)
    : dae_(dae),
      span_(sides.span),
      owner_(sides.owner),
      changed_modes_(find_changed_modes(sides, by_samples)),
      equations(sides.below.equations, sides.above.equations, span_, changed_modes_,
                !sides.same_tables),
      invariants(sides.below.invariants, sides.above.invariants, span_, changed_modes_,
                 !sides.same_tables),
      probes(sides.below.probes, sides.above.probes, span_, changed_modes_, !sides.same_tables),
      sampling(sides.below.sampling, sides.above.sampling, span_, changed_modes_,
               !sides.same_tables),
      start_impulses(slope_of(sides.below.start_impulses, sides.above.start_impulses, span_)) {
  for (std::size_t k = 0; k < dae.size(); ++k)
    start.push_back((sides.above.start[k] - sides.below.start[k]) / span_);
  for (std::size_t k = 0; k < dae.samplers.size(); ++k)
    start.push_back((sides.above.samplers[k].initial - sides.below.samplers[k].initial) / span_);
  for (std::size_t k = 0; k < dae.limits.size(); ++k) {
    restitutions.push_back((sides.above.limits[k].restitution - sides.below.limits[k].restitution) /
                           span_);
  }
}

std::vector<bool> DaeSlope::find_changed_modes(const Sides& sides, bool by_samples) {
  require_alike(dae_, sides.below);
  require_alike(dae_, sides.above);
  std::vector<bool> changed(dae_.modes);
  for (const Sampler& each : dae_.samplers)
    changed[each.mode + Sampler::Held] = changed[each.mode + Sampler::Fresh] = by_samples;
  for (std::size_t k = 0; k < dae_.waveforms.size(); ++k) {
    const Curve& below = sides.below.waveforms[k].curve;
    const Curve& above = sides.above.waveforms[k].curve;
    if (are_equal(below, above)) continue;
    waveforms_.push_back({k, {below, above}});
    changed[dae_.waveforms[k].mode] = changed[dae_.waveforms[k].mode + 1] = true;
  }
  return changed;
}

void DaeSlope::enter(const EvaluationContext& context, std::span<const std::int64_t> pieces) {
  for (std::size_t side = 0; side < modes_.size(); ++side) {
    modes_[side].assign(context.modes, context.modes + dae_.modes);
    for (const auto& [index, curves] : waveforms_) {
      const std::uint32_t mode = dae_.waveforms[index].mode;
      modes_[side][mode] = curves[side].value(pieces[index], context.origin);
      modes_[side][mode + 1] = curves[side].slope(pieces[index]);
    }
  }
}

void DaeSlope::enter(const EvaluationContext& context) { enter(context, held_pieces(dae_)); }

double DaeSlope::enter_samples(const double* modes, std::span<const double> changes) {
  double size = 0;
  double change = 0;
  for (const Sampler& each : dae_.samplers) {
    for (const std::uint32_t k : {each.mode + Sampler::Held, each.mode + Sampler::Fresh}) {
      size = std::max(size, std::abs(modes[k]));
      change = std::max(change, std::abs(changes[k]));
    }
  }
  if (change == 0) return 0;
  const double step = sample_step * std::max(size / change, 1e-3);
  for (std::size_t side = 0; side < modes_.size(); ++side) {
    modes_[side].assign(modes, modes + dae_.modes);
    for (std::size_t k = 0; k < changes.size(); ++k)
      modes_[side][k] += (side == 0 ? -step : step) * changes[k];
  }
  return 1 / step;
}

std::vector<std::int64_t> held_pieces(const Dae& dae) {
  std::vector<std::int64_t> pieces;
  pieces.reserve(dae.waveforms.size());
  for (const Switch& each : dae.waveforms) {
    std::int64_t& piece = pieces.emplace_back(each.curve.piece_at(0));
    while (each.strict && each.curve.breakpoint(piece - 1) == 0) --piece;
  }
  return pieces;
}

double DaeSlope::breakpoint(std::size_t waveform, std::int64_t number) const {
  const auto own = std::ranges::find(waveforms_, waveform, &Waveform::index);
  if (own == waveforms_.end()) return 0;
  const auto& [below, above] = own->curves;
  return static_cast<double>(above.breakpoint(number) - below.breakpoint(number)) / span_;
}

}  // namespace galvo
