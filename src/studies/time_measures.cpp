#include "studies/time_measures.hpp"

#include <fmt/format.h>

#include "analysis/periodic/source_period.hpp"
#include "galvo/quantity.hpp"
#include "studies/step_start.hpp"

namespace galvo {
namespace {

/// A slope's error is measured against at least this share of its measure's scale.
constexpr double least_slope_scale = 1e-3;
/// `period` needs a few cycles, so a periodic state is laid end to end this many times.
constexpr int periods_laid = 6;

/// The period of a periodic state is a whole number of those of each of its signals.
Reading read_own_period(const Call& call, const PiecewisePolynomial& track, const Dual& period) {
  std::optional<PiecewisePolynomial> laid;
  for (int k = 0; k < periods_laid; ++k) {
    double reached = -1;
    track.for_each_arc(0, track.to(), [&](const PiecewisePolynomial::Arc& arc) {
      PiecewisePolynomial::Piece piece = *arc.piece;
      if (piece.to <= reached || piece.to == piece.from) return;
      reached = piece.to;
      piece.from += k * period.value;
      piece.to += k * period.value;
      (laid ? *laid : laid.emplace(piece.series.size() - 1)).append(piece);
    });
  }
  if (!laid) return Reading::none("the period has no length");
  const Window window{*laid, 0, laid->to()};
  const Reading found = read_measure(call, window, survey(window));
  if (std::isnan(found.value)) return Reading::none("the signal does not go through a cycle");
  const Dual own = 1 / std::max(std::round(period.value / found.value), 1.0) * period;
  return {.value = own.value, .scale = own.value, .slopes = own.slopes};
}

/// Whether its value changes if the track is shifted in time.
bool depends_on_phase(const Call& call) {
  using enum MeasureKind;
  constexpr std::array steady = {Max, Min, Swing, Mean, Area, Rms, Period, Harmonic, Thd};
  return call.from || call.to || std::ranges::count(steady, call.kind) == 0;
}

void require_within(const Call& call, const PiecewisePolynomial& track, bool periodic) {
  const bool at_place = call.kind == MeasureKind::At || call.kind == MeasureKind::Slope;
  const double latest = at_place ? call.number : call.to.value_or(0);
  if (latest <= track.to() * (1 + 1e-14) && !(call.from >= track.to())) return;
  throw InputError(fmt::format("{} reaches past the end of the {}, at {}", call.text.text,
                               periodic ? "period" : "run", format_quantity(track.to(), "s")),
                   periodic ? "a time counts from the start of the period" : "pass a later --stop");
}

}  // namespace

TimeMeasures::TimeMeasures(const Network& network, TransientOptions run, RunTangents* tangents)
    : network_(network), run_(std::move(run)), tangents_(tangents) {}

/// A probe that starts at zero has not jumped, which saves most models the search.
std::optional<double> TimeMeasures::value_before(const Call& call, const Window& window) {
  if (!reads_step(call.kind) || window.from > 0 || survey({window.track, 0, 0}).first == 0)
    return std::nullopt;
  const auto [known, added] = values_before_.try_emplace(call.signal);
  run_.stop = window.track.to();
  if (added) known->second = value_before_run(network_, call.signal, run_);
  return known->second;
}

/// The value before a run is no more than the model's start under other sources.
std::vector<double> TimeMeasures::slopes_before(const Call& call, const Window& window,
                                                WindowTangent& tangent) const {
  const double first = survey({window.track, 0, 0}).first;
  const double before = window.before.value_or(first);
  if (std::abs(before - first) <= 1e-9 * std::abs(first))
    return tangent.value(tangent.start, first).slopes;
  const Neighbours& neighbours = tangents_->neighbours;
  if (before == 0 && !neighbours.at_zero()) return {};
  const auto value_in = [&](const Network& side) {
    const auto value = value_before_run(side, call.signal, run_);
    if (!value) throw NoDerivative{};
    return *value;
  };
  std::vector<double> slopes;
  slopes.reserve(neighbours.count());
  for (std::size_t k = 0; k < neighbours.count(); ++k)
    slopes.push_back(neighbours.slope(k, value_in));
  return slopes;
}

/// That of the sources, or else the signal's own.
std::optional<Fundamental> TimeMeasures::find_fundamental(const Call& call, const Window& window,
                                                          WindowTangent* tangent) {
  if (const SourcePeriods sources(network_); !sources.empty()) {
    if (tangent != nullptr && !source_slopes_) {
      source_slopes_ = tangents_->neighbours.slopes(
          [](const Network& side) { return SourcePeriods(side).slowest(); });
    }
    const Dual period{sources.slowest(), source_slopes_.value_or(std::vector<double>())};
    const double common = sources.common().value_or(period.value);
    const bool fits = common <= (window.to - window.from) * (1 + 1e-9);
    return Fundamental{period, fits ? common / period.value * period : period};
  }
  Call cycles = call;
  cycles.kind = MeasureKind::Period;
  const Reading own = read(cycles, window, nullptr, tangent);
  if (std::isnan(own.value)) return std::nullopt;
  return Fundamental{{own.value, own.slopes}, {own.value, own.slopes}};
}

Reading TimeMeasures::read(const Call& call, const Window& window, const analysis::Cycle* cycle,
                           WindowTangent* tangent) {
  if (cycle != nullptr && call.kind == MeasureKind::Period && !call.from && !call.to) {
    Reading reading = read_own_period(call, window.track, cycle->period);
    if (tangent == nullptr) reading.slopes.clear();
    return reading;
  }
  if (!reads_harmonics(call.kind)) {
    Reading reading = read_measure(call, window, survey(window));
    if (tangent != nullptr) reading.slopes = slopes_of(call, reading, *tangent);
    return reading;
  }
  std::optional<Fundamental> fundamental;
  if (call.fundamental) {
    const double period = 1 / *call.fundamental;
    const double cycles = cycle != nullptr ? cycle->period.value / period : 1;
    const bool whole = std::abs(cycles - std::round(cycles)) < 1e-4 * cycles;
    if (!whole) return Reading::none("the period holds no whole number of that fundamental's");
    fundamental = cycle != nullptr
                      ? Fundamental{1 / std::round(cycles) * cycle->period, cycle->period}
                      : Fundamental{{period}, {period}};
  } else {
    fundamental = cycle != nullptr ? Fundamental{cycle->fundamental, cycle->period}
                                   : find_fundamental(call, window, tangent);
  }
  if (fundamental) return read_harmonics(call, window, *fundamental, tangent);
  return Reading::none(
      "no source repeats, and the signal shows no period; give the fundamental's frequency");
}

Reading TimeMeasures::read(const Call& call, const PiecewisePolynomial& track,
                           const analysis::Cycle* cycle) {
  require_within(call, track, cycle != nullptr);
  if (tangents_ != nullptr && cycle != nullptr && cycle->autonomous && depends_on_phase(call)) {
    throw InputError(
        fmt::format("{} has no derivative, since an oscillator's period has no start of its own",
                    call.text.text),
        "use max, min, swing, mean, rms, period, harmonic or thd, with no window");
  }
  Window window{track, call.from.value_or(0), call.to.value_or(track.to())};
  // A periodic state comes to its start from its end.
  const double last = track.to() * (1 - 1e-13);
  window.before = cycle != nullptr ? survey({track, last, last}).last : value_before(call, window);
  std::optional<Reading> reading;
  if (TangentTrack* const signal = tangents_ != nullptr ? tangents_->track(call.signal) : nullptr) {
    WindowTangent tangent(window, *signal, call.from_slopes,
                          cycle != nullptr && !call.to ? cycle->period.slopes : call.to_slopes);
    tangent.before = [&] {
      if (cycle == nullptr) return slopes_before(call, window, tangent);
      return tangent.value(cycle->period, window.before.value_or(0)).slopes;
    };
    try {
      reading = read(call, window, cycle, &tangent);
    } catch (const NoDerivative&) {
      reading.reset();
    }
  }
  if (!reading) reading = read(call, window, cycle, nullptr);
  if (track.coarse) reading->problem = "the probe varies too quickly to be followed everywhere";
  return *reading;
}

std::pair<double, double> disagreement(const Reading& earlier, const Reading& now) {
  const bool neither = std::isnan(now.value) && std::isnan(earlier.value);
  const double gap = std::abs(now.value - earlier.value);
  double worst = now.slopes.size() > earlier.slopes.size() ? 1 : 0;
  for (std::size_t k = 0; k < std::min(now.slopes.size(), earlier.slopes.size()); ++k) {
    const double miss = std::abs(now.slopes[k] - earlier.slopes[k]);
    const double scale = std::max(std::abs(now.slopes[k]), least_slope_scale * now.scale);
    if (miss > worst * scale) worst = miss / scale;
  }
  return {neither || gap == 0 ? 0 : std::isnan(gap) ? 1 : gap / now.scale, worst};
}

}  // namespace galvo
