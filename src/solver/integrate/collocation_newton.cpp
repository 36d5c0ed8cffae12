// Newton's method on the stages of one step of `Collocation`.
#include <algorithm>
#include <cmath>

#include "base/vectorised.hpp"
#include "solver/integrate/collocation.hpp"

namespace galvo {
namespace {

constexpr int last_stage = CollocationTable::last;
/// Newton's method ends when what is left is this share of the allowed error.
constexpr double newton_share = 0.03;
/// Factors serve until an entry of the Jacobian has moved by this share.
constexpr double stale_jacobian = 0.1;
/// As a multiple of the last step.
constexpr double farthest_extrapolation = 2.5;
constexpr int most_iterations = 7;
/// A law with no slope at its root is solved by halving, which takes longer.
constexpr int most_halving_iterations = 60;

GALVO_VECTORISED void write_residual(const MapRun& scalar, const Quad* values, const Quad* stages,
                                     const Quad* changes, const QuadMatrix& rates,
                                     std::span<Quad> out) {
  const auto add = [&](Pair row, const Quad& term) __attribute__((always_inline)) {
    if (row.plus != 0) out[row.plus].lanes += term.lanes;
    if (row.minus != 0) out[row.minus].lanes -= term.lanes;
  };
  for (Quad& each : out) each = {};
  const SparseMap& map = scalar.map();
  for (const auto& [row, column, value] : map.stamps)
    add(row, {value * (stages[column.plus].lanes - stages[column.minus].lanes)});
  for (const auto& [row, value] : map.loads) add(row, {Quad::Lanes{} + value});
  for (const Load& each : scalar.values()) add(each.row, *values++);
  for (const auto& [row, column, value] : map.rate_stamps)
    add(row, rates * Quad{value * (changes[column.plus].lanes - changes[column.minus].lanes)});
}

/// Takes a share of the update, and returns its largest weighted entry.
GALVO_VECTORISED double apply_update(std::span<const Quad> update, double share,
                                     const double* weights, const double* before, Quad* changes,
                                     Quad* stages, double* end) {
  Quad::Lanes most{};
  Quad::Lanes sum{};
  for (std::size_t k = 1; k < update.size(); ++k) {
    changes[k].lanes -= share * update[k].lanes;
    stages[k].lanes = before[k] + changes[k].lanes;
    end[k] = stages[k].lanes[last_stage];
    const Quad::Lanes weighted = update[k].lanes * weights[k];
    const Quad::Lanes size = weighted < 0 ? -weighted : weighted;
    most = size > most ? size : most;
    sum += update[k].lanes;
  }
  const double check = (sum[0] + sum[1]) + (sum[2] + sum[3]);
  return std::isfinite(check) ? std::max(std::max(most[0], most[1]), std::max(most[2], most[3]))
                              : HUGE_VAL;
}

GALVO_VECTORISED double largest_relative_change(std::span<const Quad> now, const Quad* then) {
  Quad::Lanes most{};
  for (std::size_t k = 0; k < now.size(); ++k) {
    const Quad::Lanes change = now[k].lanes - then[k].lanes;
    const Quad::Lanes product = now[k].lanes * then[k].lanes;
    const Quad::Lanes square = change * change / ((product < 0 ? -product : product) + 1e-300);
    most = square > most ? square : most;
  }
  return std::sqrt(std::max(std::max(most[0], most[1]), std::max(most[2], most[3])));
}

}  // namespace

/// The last step's polynomial goes on, if it was smooth and reaches that far.
GALVO_VECTORISED void Collocation::predict(double length, bool from_last_points) {
  const double ratio = length / last_length_;
  QuadMatrix onward{};
  for (int i = 0; i < Quad::size && ratio < farthest_extrapolation; ++i) {
    const Quad shape = table_.shape_at(1 + ratio * table_.nodes.lanes[i]);
    for (int j = 0; j < Quad::size; ++j)
      onward[j].lanes[i] = shape.lanes[j] - (j == last_stage ? 1 : 0);
  }
  for (std::size_t k = 1; k < changes_.size(); ++k) {
    changes_[k] = onward * last_changes_[k];
    stages_[k].lanes = before_[k] + changes_[k].lanes;
  }
  if (!from_last_points) junctions_.predict(length);
  kernels_.set_times(context_,
                     {from_ + length * (euler_ ? Quad::Lanes{} + 1 : table_.nodes.lanes)});
  kernels_.linearise(stages_.data(), Limiting::Given);
}

/// The s of the scalar matrix.
double Collocation::frequency(double length) const {
  return (euler_ ? 1 : typical_eigenvalue) / length;
}

/// False if the matrix is singular.
GALVO_VECTORISED bool Collocation::factor(double length) {
  for (int j = 0; j < Quad::size; ++j)
    rates_of_stages_[j].lanes = (euler_ ? quad_identity[j] : table_.rates[j]).lanes / length;
  factored_jacobian_ = kernels_.jacobian();
  const bool regular =
      pencil_.factor_stages(factored_jacobian_, rates_of_stages_, frequency(length));
  factored_for_ = regular && !euler_ ? length : 0;
  return regular;
}

/// A law such as v |v| has no slope at rest, so the iteration starts again beside that point.
void Collocation::nudge() {
  const std::vector<double> near = nudged(before_, error_weights_.peaks());
  for (std::size_t k = 1; k < near.size(); ++k) {
    stages_[k].lanes = Quad::Lanes{} + near[k];
    changes_[k].lanes = stages_[k].lanes - before_[k];
  }
  kernels_.linearise(stages_.data(), Limiting::Off);
}

/// Takes this share of the last update, and returns its weighted size.
double Collocation::move(double share) {
  return apply_update(update_, share, weights_.data(), before_.data(), changes_.data(),
                      stages_.data(), y_.data());
}

/// The allowed errors grow with the unknowns at the end of the step.
void Collocation::weigh() {
  error_weights_.write_weights(weights_.data(), y_.data());
  error_weights_.admit_newcomers(y_.data(), weights_.data());
}

void Collocation::note_promises() {
  tangents_.promise([&](std::size_t k) { return kernels_.values()[k].lanes[last_stage]; },
                    [&](std::size_t k) {
                      const auto [plus, minus] = system_.equations.jacobian()[k].column;
                      return factored_jacobian_[k].lanes[last_stage] *
                             (update_[minus].lanes[last_stage] - update_[plus].lanes[last_stage]);
                    });
}

void Collocation::estimate_noise(double length) {
  const EvaluationContext end = context_.after(from_ + length);
  system_.equations.linearise(y_.data(), end);
  error_weights_.estimate_noise([&](double* x) { pencil_.lu().solve(x); }, frequency(length),
                                y_.data(), rates_.data(), end);
  weigh();
  noise_at_ = length;
  steps_since_noise_ = 0;
}

/// The size of the last update, if the allowed errors take in the rounding at this iterate. Where
/// that is far from explaining the update, the iterate may be wild, and its rounding is dropped.
double Collocation::size_beside_noise(double length) {
  const ErrorWeights earlier = error_weights_;
  estimate_noise(length);
  const double size = move(0);
  if (size > 30) {
    error_weights_ = earlier;
    weigh();
  }
  return size;
}

void Collocation::damp_swing() {
  const auto entry = [&](std::uint32_t k) { return update_[k].lanes[last_stage] * weights_[k]; };
  const double share = swings_.share(system_.nonlinear_unknowns, entry);
  if (share < 1) move(share - 1);
}

void Collocation::note_undefined() {
  for (std::size_t k = 0; k < kernels_.values().size(); ++k) {
    const Pair row = system_.equations.values()[k].row;
    if (!std::isfinite(dot(kernels_.values()[k], table_.nodes)))
      undefined_ = std::max(row.plus, row.minus);
  }
}

/// Since it was factored, as a share of each entry.
double Collocation::jacobian_change() const {
  return largest_relative_change(kernels_.jacobian(), factored_jacobian_.data());
}

/// Sets the first guess, and factors that suit it. False if there are none.
bool Collocation::start_iteration(double length, bool from_last_points) {
  predict(length, from_last_points);
  if (failed_ && from_ == 0 && junctions_.empty()) nudge();
  const bool outdated = euler_ || length != factored_for_ || jacobian_change() > stale_jacobian;
  if (!outdated || factor(length)) return true;
  nudge();
  return factor(length);
}

/// What is left after an update is about its size, times how far the Jacobian has moved from the
/// one that was factored.
bool Collocation::solve_stages(double length, bool from_last_points) {
  if (!start_iteration(length, from_last_points)) return false;
  double last_size = HUGE_VAL;
  // A tangent misses by half the square of the move, and an e-fold is far below a circuit's volts.
  const double settled_junction = std::sqrt(10 * error_weights_.rtol());
  bool at_operands = junctions_.empty();
  bool knows_noise = false;
  double moved = 0;
  int premature = 0;
  swings_.begin();
  for (int iteration = 0; iteration < most_halving_iterations; ++iteration) {
    write_residual(system_.equations, kernels_.values().data(), stages_.data(), changes_.data(),
                   rates_of_stages_, update_);
    pencil_.block_lu().solve(update_);
    double size = move(1);
    if (size == HUGE_VAL) break;
    // An iterate may have been far too large, and its weights far too small.
    if (iteration == 0 || size > 1e3 || (junctions_.empty() && moved > stale_jacobian)) {
      weigh();
      size = move(0);
    }
    const bool halving = size < 0.7 * last_size;
    if (junctions_.empty()) damp_swing();
    note_promises();
    const JunctionMoves moves = kernels_.linearise(stages_.data(), Limiting::On);
    moved = jacobian_change();
    const auto at_end = [&](std::size_t k) { return kernels_.values()[k].lanes[last_stage]; };
    if (premature < TangentCheck::most_iterations && tangents_.fell_short(at_end)) {
      ++premature;
      if (!factor(length)) break;
      at_operands = moves.from_new_point < 1e-3;
      last_size = HUGE_VAL;
      continue;
    }
    // The size of an update says nothing of a junction whose tangent was taken elsewhere.
    const bool on_laws = std::exchange(at_operands, moves.from_new_point < 1e-3)
                             ? moves.from_new_point < 0.05
                             : moves.from_last_point < settled_junction;
    const double left = std::clamp(moved, std::min(1e3 * pencil_.lu().error() + 1e-9, 1.0), 1e4);
    if (on_laws && size * left < newton_share) return true;
    if (iteration >= 2 && !halving && moved < 0.5 && !std::exchange(knows_noise, true)) {
      if (size_beside_noise(length) < 0.3 && on_laws) return true;
    }
    if (iteration >= premature + (euler_ ? 2 : 1) * most_iterations && !halving) break;
    if ((moved > stale_jacobian || (iteration > 1 && moved > 1e-3)) && !factor(length)) break;
    last_size = size;
  }
  note_undefined();
  return false;
}

}  // namespace galvo
