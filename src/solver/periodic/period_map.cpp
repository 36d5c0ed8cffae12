#include "solver/periodic/period_map.hpp"

#include <boost/pending/disjoint_sets.hpp>
#include <numbers>
#include <numeric>

namespace galvo {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;
/// A state is measured against at least this share of the largest of its kind.
constexpr double least_scale_of_kind = 1e-3;
/// The share of their terms by which equations may differ, and still be the same.
constexpr double same_equation = 1e-7;
constexpr std::size_t steps_between_polls = 1024;

void mark_read(const SparseMap& map, std::vector<bool>& read) {
  for (const Stamp& stamp : map.stamps) read[stamp.column.plus] = read[stamp.column.minus] = true;
  for (const Batch& batch : map.batches) {
    for (const Pair pair : batch.variables) read[pair.plus] = read[pair.minus] = true;
  }
}

/// Those of the waveforms at `time`, and for the others those of `y`.
std::vector<double> modes_in_run(const Dae& dae, std::span<const double> y, double time) {
  std::vector<double> modes = DiscreteState(dae, y).modes();
  Breakpoints(dae, modes).advance_to(time, 0, modes);
  return modes;
}

}  // namespace

Scheme scheme_for_tangents(const System& system) {
  const bool suits = !system.linear && SmallPencil::suits(system) && system.dae.linkage.empty();
  return suits ? Scheme::Collocation : best_scheme(system);
}

std::uint32_t first_difference(const Dae& dae, double time, double other_time, Load shift) {
  Dither dither;
  std::vector<double> y(dae.size());
  for (std::size_t k = 1; k < y.size(); ++k) y[k] = dae.start[k] + 1e-2 * dither();
  const auto modes = modes_in_run(dae, y, time);
  const auto other_modes = modes_in_run(dae, y, other_time);
  std::vector<double> other = y;
  add_at(shift.row, shift.value, other.data());
  for (const SparseMap* map : {&dae.equations, &dae.invariants, &dae.sampling}) {
    MapRun run(*map);
    std::vector<double> first(y.size() + dae.samplers.size());
    std::vector<double> second(y.size() + dae.samplers.size());
    std::vector<double> sizes(y.size() + dae.samplers.size());
    run.evaluate(y.data(), {time, 0, false, modes.data()}, first);
    for (const auto& [row, value] : run.values()) {
      for (const std::uint32_t k : {row.plus, row.minus}) sizes[k] += std::abs(value);
    }
    run.evaluate(other.data(), {other_time, 0, false, other_modes.data()}, second);
    for (std::uint32_t k = 1; k < first.size(); ++k) {
      if (std::abs(second[k] - first[k]) > same_equation * (sizes[k] + std::abs(first[k])))
        return map == &dae.sampling ? static_cast<std::uint32_t>(y.size()) : k;
    }
  }
  return 0;
}

PeriodMap::PeriodMap(System& system, std::function<void()> poll)
    : system_(system),
      poll_(std::move(poll)),
      scheme_(scheme_for_tangents(system)),
      all_(system.size()) {
  const Dae& dae = system.dae;
  std::iota(all_.begin(), all_.end(), 0);
  std::vector<bool> read(dae.size());
  mark_read(dae.equations, read);
  mark_read(dae.invariants, read);
  mark_read(dae.sampling, read);
  const std::vector<bool> stored = system.stored();
  std::ranges::copy_if(all_, std::back_inserter(states_),
                       [&](std::uint32_t k) { return k != 0 && stored[k]; });
  followers_ = std::ranges::stable_partition(states_, [&](std::uint32_t k) {
                 const Unknown& what = dae.unknowns[k];
                 // A speed or a voltage that grows holds ever more energy, whether or not it is
                 // read.
                 return read[k] || (what.kind() != 0 && what.variable < Variable::AcrossIntegral);
               }).size();
  for (std::uint32_t k = 0; k < dae.samplers.size(); ++k)
    states_.insert(states_.begin(), static_cast<std::uint32_t>(dae.size()) + k);
  for (const std::uint32_t k : states_) {
    turns_.push_back(meaning(k).variable == Variable::AcrossIntegral &&
                     std::ranges::binary_search(system.nonlinear_unknowns, k) &&
                     first_difference(dae, 0, 0, {{k}, full_turn}) == 0);
  }
}

Shot PeriodMap::run(const Instant& from, double duration, double rtol, RunObserver* observer,
                    std::span<const Load> impulses) {
  try {
    return run_by(scheme_, from, duration, rtol, observer, impulses);
  } catch (const SolverError&) {
    // IDA is the general solver, so it has the last word. An observer cannot start again.
    if (scheme_ == Scheme::Bdf || observer != nullptr) throw;
    return run_by(Scheme::Bdf, from, duration, rtol, nullptr, impulses);
  }
}

Instant PeriodMap::for_run(Instant instant) const {
  const auto& samplers = system_.dae.samplers;
  for (std::size_t k = system_.size(); k < instant.y.size(); ++k)
    instant.modes[samplers[k - system_.size()].mode + Sampler::Held] = instant.y[k];
  instant.y.resize(system_.size());
  return instant;
}

Shot PeriodMap::run_by(Scheme scheme, const Instant& from, double duration, double rtol,
                       RunObserver* observer, std::span<const Load> impulses) {
  const Instant start = for_run(from);
  const auto& samplers = system_.dae.samplers;
  Integrator run(system_,
                 {.stop_time = duration,
                  .rtol = rtol,
                  .modes = start.modes,
                  .scheme = scheme,
                  .jumps = observer != nullptr,
                  .observed = all_},
                 start.y, impulses);
  std::vector<double> sample_peaks(samplers.size());
  const auto cross = [&] {
    run.cross();
    if (observer != nullptr) observer->crossed(run);
    for (std::size_t k = 0; k < samplers.size(); ++k)
      sample_peaks[k] =
          std::max(sample_peaks[k], std::abs(run.modes()[samplers[k].mode + Sampler::Held]));
  };
  if (observer != nullptr) observer->began(run, start.y);
  for (;;) {
    run.step();
    if (observer != nullptr) observer->stepped(run);
    if (run.steps() % steps_between_polls == 1) poll_();
    if (run.finished() || (run.at_break() && run.time() >= duration - instant(duration))) break;
    if (run.at_break()) cross();
    if (run.finished()) break;
  }
  Shot shot{{{run.state().begin(), run.state().end()}, run.modes()},
            run.error_weights().peaks(),
            run.rates(),
            run.steps()};
  if (!samplers.empty() && run.at_break()) cross();
  for (const Sampler& each : samplers) shot.end.y.push_back(run.modes()[each.mode + Sampler::Held]);
  shot.peaks.insert(shot.peaks.end(), sample_peaks.begin(), sample_peaks.end());
  shot.rates.resize(shot.peaks.size());
  return shot;
}

std::size_t PeriodMap::loops(std::size_t count) const {
  const auto among = std::span(states_).first(count);
  std::uint32_t nodes = 0;
  for (const Dae::Gap& gap : system_.dae.gaps) nodes = std::max({nodes, gap.a + 1, gap.b + 1});
  boost::disjoint_sets_with_storage<> joined(nodes);
  std::size_t found = 0;
  for (const auto& [unknown, a, b] : system_.dae.gaps) {
    if (std::ranges::count(among, unknown) == 0) continue;
    found += joined.find_set(a) == joined.find_set(b) ? 1 : 0;
    joined.union_set(a, b);
  }
  return found;
}

std::vector<double> PeriodMap::scales(std::span<const double> peaks) const {
  const auto kinds = system_.largest_by_kind(peaks.first(system_.size()));
  std::vector<double> sizes;
  sizes.reserve(states_.size());
  for (std::size_t j = 0; j < states_.size(); ++j) {
    const std::uint32_t k = states_[j];
    const double size = std::max(peaks[k], least_scale_of_kind * kinds[meaning(k).kind()]);
    sizes.push_back(turns_[j] ? std::min(size, full_turn) : size);
    if (!(size > ErrorWeights::least)) sizes.back() = 1;
  }
  return sizes;
}

double PeriodMap::unwound(std::size_t k, double change) const {
  return turns_[k] ? std::remainder(change, full_turn) : change;
}

std::vector<Direction> PeriodMap::directions(std::span<const double> scales) const {
  std::vector<Direction> all(
      states_.size(), {.start = std::vector<double>(system_.size() + system_.dae.samplers.size())});
  for (std::size_t k = 0; k < all.size(); ++k) all[k].start[states_[k]] = scales[k];
  return all;
}

bool PeriodMap::is_affine() const {
  return system_.linear && !system_.dae.has_conditions() && system_.dae.samplers.empty();
}

}  // namespace galvo
