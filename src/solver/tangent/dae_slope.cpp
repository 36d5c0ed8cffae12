#include "solver/tangent/dae_slope.hpp"

#include "dae/kernel_slope.hpp"

namespace galvo {
namespace {

template <class Term>
std::vector<Term> without_zeros(std::vector<Term> terms) {
  std::erase_if(terms, [](const Term& each) { return each.value == 0; });
  return terms;
}

SparseMap slope_of_map(const SparseMap& map, const SparseMap& slopes,
                       const std::vector<bool>& moving_modes) {
  SparseMap terms{without_zeros(slopes.stamps), without_zeros(slopes.rate_stamps),
                  without_zeros(slopes.loads)};
  BatchChange change{.modes = moving_modes};
  for (std::size_t k = 0; k < map.batches.size(); ++k) {
    if (!slopes.batches.empty()) change.numbers = slopes.batches[k].numbers;
    add_batch_slope(map.batches[k], change, terms);
  }
  return terms;
}

bool stands_still(const Curve& slopes) {
  const auto is_zero = [](DoubleDouble each) { return each == 0; };
  return std::ranges::all_of(slopes.x, is_zero) && std::ranges::all_of(slopes.y, is_zero) &&
         slopes.period == 0 && slopes.rise == 0;
}

/// The derivatives of the functions of `curve` that have the same names.
struct CurveSlopes {
  const Curve& curve;
  const Curve& slopes;  ///< Of its points.

  /// Which of the points breakpoint k is, and after how many repeats.
  [[nodiscard]] std::pair<std::size_t, double> point(std::int64_t k) const {
    const std::int64_t count = std::ssize(curve.x);
    const std::int64_t rest = (k % count + count) % count;
    const std::int64_t repeats = (k - rest) / count;
    return {rest, repeats};
  }
  [[nodiscard]] double breakpoint(std::int64_t k) const {
    const auto [own, repeats] = point(k);
    return static_cast<double>(slopes.x[own]) + slopes.period * repeats;
  }
  [[nodiscard]] double slope(std::int64_t piece) const {
    const std::size_t end = point(piece).first;
    const double width = end == 0 ? 0 : static_cast<double>(curve.x[end] - curve.x[end - 1]);
    if (!(width > 0)) return 0;
    const auto widening = static_cast<double>(slopes.x[end] - slopes.x[end - 1]);
    return (slopes.y[end] - slopes.y[end - 1] - curve.slope(piece) * widening) / width;
  }
  [[nodiscard]] double value(std::int64_t piece, DoubleDouble place) const {
    if (piece == 0 && !curve.repeats_backwards) return slopes.y.front();
    const auto [first, repeats] = point(piece - 1);
    return slopes.y[first] + slopes.rise * repeats - curve.slope(piece) * breakpoint(piece - 1) +
           slope(piece) * static_cast<double>(place - curve.breakpoint(piece - 1));
  }
};

}  // namespace

MapSlope::MapSlope(const SparseMap& map, const SparseMap& slopes,
                   const std::vector<bool>& moving_modes)
    : terms(slope_of_map(map, slopes, moving_modes)), run_(terms) {}

bool MapSlope::is_load() const {
  return terms.stamps.empty() && terms.rate_stamps.empty() &&
         std::ranges::all_of(terms.batches, &std::vector<Pair>::empty, &Batch::variables);
}

std::span<const Load> MapSlope::kernels(const double* y, EvaluationContext context,
                                        const Modes& modes) {
  context.modes = modes.data();
  run_.compute(y, context);
  // Where x is zero, the chain rule takes zero times infinity for sqrt(k x) and for x^k.
  run_.drop_undefined();
  return run_.values();
}

std::vector<Stamp> MapSlope::jacobian(const double* y, EvaluationContext context,
                                      const Modes& modes) {
  context.modes = modes.data();
  run_.linearise(y, context);
  std::vector<Stamp> slopes = run_.jacobian();
  slopes.insert(slopes.end(), terms.stamps.begin(), terms.stamps.end());
  return slopes;
}

DaeSlope::DaeSlope(const Dae& dae, const Parts& parts) : DaeSlope(dae, parts, false) {}

DaeSlope::DaeSlope(const Dae& dae) : DaeSlope(dae, {dae, Dae()}, true) {}

DaeSlope::DaeSlope(const Dae& dae, const Parts& parts, bool by_samples)
    : dae_(dae),
      owner_(parts.owner),
      moving_modes_(find_moving_modes(parts.slopes, by_samples)),
      modes_(2 * dae.modes),
      equations(parts.values.equations, parts.slopes.equations, moving_modes_),
      invariants(parts.values.invariants, parts.slopes.invariants, moving_modes_),
      probes(parts.values.probes, parts.slopes.probes, moving_modes_),
      sampling(parts.values.sampling, parts.slopes.sampling, moving_modes_),
      noise_densities(parts.values.noise.densities, parts.slopes.noise.densities, moving_modes_),
      start(parts.slopes.start),
      start_impulses(without_zeros(parts.slopes.start_impulses)),
      delays(parts.slopes.delays) {
  for (const Sampler& each : parts.slopes.samplers) start.push_back(each.initial);
  for (const Complementarity& each : parts.slopes.limits) restitutions.push_back(each.restitution);
  for (const Transfer& each : parts.slopes.transfers) transfer_delays.push_back(each.delay);
}

std::vector<bool> DaeSlope::find_moving_modes(const Dae& slopes, bool by_samples) {
  std::vector<bool> moving(dae_.modes);
  for (const Sampler& each : dae_.samplers)
    moving[each.mode + Sampler::Held] = moving[each.mode + Sampler::Fresh] = by_samples;
  for (const Switch& each : slopes.waveforms) {
    const bool moves = !stands_still(each.curve);
    waveforms_.push_back(moves ? std::optional(each.curve) : std::nullopt);
    moving[each.mode] = moving[each.mode + 1] = moves;
  }
  return moving;
}

void DaeSlope::enter(const EvaluationContext& context, std::span<const std::int64_t> pieces) {
  std::copy_n(context.modes, dae_.modes, modes_.begin());
  for (std::size_t k = 0; k < waveforms_.size(); ++k) {
    const std::optional<Curve>& points = waveforms_[k];
    if (!points) continue;
    const CurveSlopes slopes{dae_.waveforms[k].curve, *points};
    const std::size_t mode = dae_.modes + dae_.waveforms[k].mode;
    modes_[mode] = slopes.value(pieces[k], context.origin);
    modes_[mode + 1] = slopes.slope(pieces[k]);
  }
}

void DaeSlope::enter(const EvaluationContext& context) { enter(context, held_pieces(dae_)); }

bool DaeSlope::enter_samples(const double* modes, std::span<const double> changes) {
  std::ranges::copy(changes, std::copy_n(modes, dae_.modes, modes_.begin()));
  return std::ranges::any_of(changes, [](double each) { return each != 0; });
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
  const std::optional<Curve>& points = waveforms_[waveform];
  return points ? CurveSlopes{dae_.waveforms[waveform].curve, *points}.breakpoint(number) : 0;
}

}  // namespace galvo
