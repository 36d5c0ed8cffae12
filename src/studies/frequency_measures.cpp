#include "studies/frequency_measures.hpp"

#include <fmt/format.h>

#include <deque>
#include <numbers>
#include <utility>

#include "analysis/linear/margins.hpp"
#include "galvo/quantity.hpp"
#include "studies/frequency_tangent.hpp"

namespace galvo {
namespace {

constexpr double reach = 1e4;           // beyond the poles, where a magnitude is flat to 1e-8
constexpr double reach_of_delay = 1e2;  // which turns the phase without end
constexpr std::size_t degree = 12;
/// How much more than usual a smooth piece may miss by. What it misses by is the rounding of the
/// response, as beside a crystal's resonance, and no halving would lessen that.
constexpr double rounding_slack = 300;

bool reads_most(MeasureKind kind) {
  return kind == MeasureKind::Max || kind == MeasureKind::ArgMax || kind == MeasureKind::Swing ||
         kind == MeasureKind::Bandwidth;
}
bool reads_least(MeasureKind kind) {
  return kind == MeasureKind::Min || kind == MeasureKind::ArgMin || kind == MeasureKind::Swing;
}

/// The sizes of the first and the last, or zeros if none is known.
std::pair<double, double> span_of_poles(const std::vector<std::complex<double>>* poles) {
  if (poles == nullptr || poles->empty()) return {0, 0};
  return {std::abs(poles->front()), std::abs(poles->back())};
}

}  // namespace

FrequencyMeasures::FrequencyMeasures(const Network& network, const MeasureOptions& options,
                                     const ProgressCallback& progress,
                                     std::vector<Diagnostic>& diagnostics)
    : options_(options),
      progress_(progress),
      response_(network,
                {.input = options.input, .impedance = options.impedance, .progress = progress},
                diagnostics) {}

void FrequencyMeasures::differentiate(const Network& network, const Neighbours& neighbours) {
  try {
    tangent_.emplace(response_, network,
                     AcOptions{.input = options_.input, .impedance = options_.impedance},
                     neighbours);
  } catch (const NoDerivative&) {
    tangent_.reset();
  }
}

/// Deep in a stop band, what is left of a response may no longer follow its own slope.
bool FrequencyMeasures::is_rounding(const Call& call, double frequency) {
  const FrequencyPoint here = sample(frequency, true);
  const FrequencyPoint near = sample(frequency * (1 + 1e-7), false);
  const std::complex<double> step(0, 2 * std::numbers::pi * (near.frequency - here.frequency));
  const auto value = here.values[call.signal];
  return std::abs(near.values[call.signal] - value * (1.0 + here.slopes[call.signal] * step)) >=
         1e-10 * std::abs(value);
}

/// The phase is continuous from 0 Hz, where each zero at the origin gives a quarter turn.
double FrequencyMeasures::first_phase(const Call& call, const FrequencyPoint& point) {
  const auto* const known = response_.poles();
  double low = known == nullptr ? near_zero * point.frequency : point.frequency;
  if (known != nullptr && !known->empty())
    low = band_of({.signal = call.signal, .from = 0, .to = point.frequency}).from;
  const FrequencyPoint start = sample(low, true);
  const double order = -2 * std::numbers::pi * start.frequency * start.slopes[call.signal].imag();
  const double guess = std::numbers::pi / 2 * (std::round(order) + 0.5);
  return phase_near(start.values[call.signal], guess) + turn(call, start, point);
}

double FrequencyMeasures::turn(const Call& call, const FrequencyPoint& from,
                               const FrequencyPoint& to) {
  const auto [low, high] = std::minmax(from.frequency, to.frequency);
  return phase_turns(from, to, response_.resonances(low, high),
                     [&](double f) { return response_.at(f, true); })[call.signal];
}

FrequencyMeasures::Band FrequencyMeasures::band_of(const Call& call) {
  if (call.kind == MeasureKind::At && call.number_slopes.empty()) return {call.number, call.number};
  if (call.kind == MeasureKind::At || call.kind == MeasureKind::Slope)
    return {call.number * (1 - slope_band), call.number * (1 + slope_band)};
  double to = call.to.value_or(options_.to.value_or(0));  // 0 if the band is open above
  double from = call.from.value_or(options_.from.value_or(0));
  // A cutoff is measured from the level at an end of the whole spectrum, unless it has a window.
  const bool whole = call.kind == MeasureKind::Cutoff && !call.from && !call.to;
  if (!whole && from > 0 && to > from) return {from, to};
  const auto* const known = response_.poles();
  if (const auto period = response_.period()) {
    // The response is of use only below half the frequency at which the model repeats.
    to = to > 0 && !whole ? to : 0.499 / *period;
    const double lowest = known->empty() ? to : std::min(to, std::abs(known->front()));
    if (from < to) return {from > 0 && !whole ? from : lowest / reach, to, from == 0 || whole};
  }
  const bool any = known != nullptr && !known->empty();
  if (whole && any) {
    from = 0;
    to = 0;
  } else if (whole && to > 0) {
    from /= reach;
    to *= reach;
  }
  if (to == 0 && !any) {
    throw InputError(
        fmt::format("{} needs a band, since the model has {}", call.text.text,
                    known != nullptr ? "no poles to set one by" : "too many poles to find them"),
        "pass --from and --to, or give it a window such as 10:100k");
  }
  const auto [slowest, fastest] = span_of_poles(known);
  Band band{
      from,
      to > 0 ? to : (response_.has_delay() ? reach_of_delay : reach) * std::max(from, fastest),
      from == 0, to == 0};
  if (band.open_below) band.from = std::min(band.to, any ? slowest : band.to / reach) / reach;
  while (band.open_below && any && band.from < std::min(band.to, slowest) / 4 &&
         is_rounding(call, band.from))
    band.from *= 2;
  while (band.open_above && band.to > 4 * std::max(band.from, fastest) &&
         is_rounding(call, band.to))
    band.to /= 2;
  if (band.from > band.to) {
    throw InputError(fmt::format("the band of {} ends before it begins", call.text.text),
                     "give both ends of its window");
  }
  return band;
}

/// A sample on each resonance makes sure that none is missed, however narrow.
std::vector<double> FrequencyMeasures::breaks(const Band& band) {
  std::vector<double> places = {band.from, band.to};
  if (band.from == band.to) return places;
  const double ratio = response_.focus(band.from, band.to) ? 4 : 1.1;
  for (int k = 1; band.from * std::pow(ratio, k + 0.5) < band.to; ++k)
    places.push_back(band.from * std::pow(ratio, k));
  for (const auto pole : response_.resonances(band.from, band.to)) {
    const double place = pole.imag() * (1 + 1e-11);
    if (place > band.from && place < band.to) places.push_back(place);
  }
  std::ranges::sort(places);
  return places;
}

/// Whether a piece is far narrower than its distance from any pole.
bool FrequencyMeasures::is_smooth(double from, double to) {
  const double width = to - from;
  return width < 1e-4 * to &&
         std::ranges::all_of(
             response_.resonances(from, to),
             [&](auto pole) { return width < 0.1 * std::abs(pole - std::complex(0.0, from)); });
}

FrequencyPoint FrequencyMeasures::sample(double frequency, bool with_slopes) {
  if (progress_ && !progress_({})) throw Cancelled();
  for (const double shift : {0.0, 1e-12, 1e-10}) {
    if (auto point = response_.at(frequency * (1 + shift), with_slopes)) return std::move(*point);
  }
  throw at_a_pole(frequency);
}

PiecewisePolynomial FrequencyMeasures::trace(const Call& call, const Band& band) {
  const bool phase = call.view == AcColumn::Phase;
  std::optional<FrequencyPoint> anchor;  // the last point that was clear of any pole or null
  double angle = 0;
  double value = 0;
  const auto sharpness = [&](const FrequencyPoint& point) {
    if (point.values[call.signal] == 0.0) return HUGE_VAL;
    return 2 * std::numbers::pi * point.frequency * std::abs(point.slopes[call.signal]);
  };
  std::deque<double> latest;  // the frequencies of the piece that is being judged
  const auto follow = [&](double frequency) {
    latest.push_back(frequency);
    if (latest.size() > degree + 1) latest.pop_front();
    FrequencyPoint point = sample(frequency, phase || call.view == AcColumn::Delay);
    double here = 0;
    if (phase) {
      if (sharpness(point) > 1e9) point = sample(frequency * (1 + 3e-9), true);
      here = phase_near(point.values[call.signal],
                        anchor ? angle + turn(call, *anchor, point) : first_phase(call, point));
    }
    value = std::max(part_of(call.view, point, call.signal, here), -1e300);
    if (call.view == AcColumn::Decibels) value = std::max(value, -6000.0);
    if (phase && (!anchor || sharpness(point) < 1e5)) {
      anchor = std::move(point);
      angle = here;
    }
    return std::span<const double>(&value, 1);
  };
  double peak = 0;
  double blur = 0;  // of a delay: that of the phase, over the frequency
  const auto allowance = [&](std::size_t, std::span<const double> values) {
    const double slack = is_smooth(latest.front(), latest.back()) ? rounding_slack : 1;
    if (phase || call.view == AcColumn::Decibels) return slack * 1e-6;
    const auto [least, most] =
        std::ranges::minmax(values, {}, [](double v) { return std::abs(v); });
    peak = std::max(peak, std::abs(least));
    return slack * (1e-7 * std::abs(most) + 1e-13 * peak + blur);
  };
  Tracer tracer(1, degree, follow, allowance);
  const auto places = breaks(band);
  // Beside a null, the response is the rounding of terms as large as its peak, which may come
  // later.
  double before = 0;
  for (std::size_t k = 0; k < places.size() && !phase && call.view != AcColumn::Decibels; ++k) {
    const double size = std::abs(part_of(call.view, sample(places[k], false), call.signal, 0));
    peak = std::max(peak, std::min(std::exchange(before, size), size));
  }
  for (std::size_t k = 1; k < places.size(); ++k) {
    if (call.view == AcColumn::Delay) blur = 1e-9 / places[k];
    tracer.extend(places[k - 1], places[k]);
  }
  return tracer.tracks.front();
}

/// Why the call has no value on this track, if it has none.
std::string FrequencyMeasures::obstacle(const Call& call, const Band& band,
                                        const PiecewisePolynomial& track, const Survey& all) {
  const auto value_at = [&](double f) { return survey({track, f, f}).last; };
  const auto still_moving = [&](double end, double inside) {
    return std::abs(value_at(end) - value_at(inside)) > 1e-3 * all.peak();
  };
  const bool averaged = (call.kind == MeasureKind::Mean || call.kind == MeasureKind::Rms ||
                         call.kind == MeasureKind::Area) &&
                        call.view != AcColumn::Decibels;
  if (const bool low = all.first >= all.last;
      call.kind == MeasureKind::Cutoff && !call.from && !call.to) {
    const double end = low ? all.first : all.last;
    if (!(std::abs(value_at(low ? 2 * band.from : band.to / 2) - end) < 1e-2 * end))
      return "the response is level at neither end; use bandwidth(), or a window";
  }
  for (const bool most : {true, false}) {
    if (!averaged && !(most ? reads_most(call.kind) : reads_least(call.kind))) continue;
    const Extreme& extreme = most ? all.most : all.least;
    const bool placed = call.kind == MeasureKind::ArgMax || call.kind == MeasureKind::ArgMin;
    const bool bounded =
        call.view == AcColumn::Phase || (call.view == AcColumn::Magnitude && !most);
    const char* const way = most ? "rises" : "falls";
    if (extreme.rough && !bounded && !placed) {
      return fmt::format("the response {} without bound at {}, where nothing damps it", way,
                         format_quantity(extreme.place, "Hz"));
    }
    const bool low = band.open_below && extreme.place == band.from;
    const bool high = band.open_above && extreme.place == band.to;
    if (averaged) continue;
    if ((low && still_moving(band.from, 2 * band.from)) ||
        (high && (placed || still_moving(band.to, band.to / 2)))) {
      return fmt::format("the response still {} towards {}; give a band", way,
                         low ? "0 Hz" : "high frequencies");
    }
  }
  return {};
}

Reading FrequencyMeasures::read_margin(const Call& call) {
  const Margins found =
      analysis::find_margins(response_, call.signal, call.from ? call.from : options_.from,
                             call.to ? call.to : options_.to, progress_);
  Reading reading{call.kind == MeasureKind::GainMargin ? found.gain.margin : found.phase.margin};
  if (call.kind == MeasureKind::Crossover) reading.value = found.phase.frequency;
  if (std::isnan(reading.value)) return Reading::none("the gain never crosses 1");
  if (!found.sure) reading.problem = "the gain turns too often to be followed to the end";
  if (!tangent_ || std::isinf(reading.value)) return reading;
  try {
    const Crossover& crossing = call.kind == MeasureKind::GainMargin ? found.gain : found.phase;
    reading.slopes = margin_slopes(call, crossing.frequency, response_, *tangent_);
  } catch (const NoDerivative&) {
    reading.slopes.clear();
  }
  return reading;
}

Reading FrequencyMeasures::read(const Call& call) {
  if (is_margin(call.kind)) return read_margin(call);
  const Band band = band_of(call);
  if (band.from == band.to && !response_.at(band.from, false)) throw at_a_pole(band.from);
  const PiecewisePolynomial track = trace(call, band);
  const Window window{track, band.from, band.to};
  const Survey all = survey(window);
  if (auto why = obstacle(call, band, track, all); !why.empty())
    return Reading::none(std::move(why));
  if (band.open_above && (call.kind == MeasureKind::Mean || call.kind == MeasureKind::Rms))
    return Reading::none("an average needs a band");
  Reading reading = read_measure(call, window, all);
  const bool placed = call.kind == MeasureKind::ArgMax || call.kind == MeasureKind::ArgMin;
  const Extreme& extreme = call.kind == MeasureKind::ArgMax ? all.most : all.least;
  if (placed && band.open_below && reading.value < 100 * band.from &&
      std::abs(extreme.value - all.first) <= 1e-7 * all.peak())
    reading.value = 0;
  if (call.kind == MeasureKind::Bandwidth && !band.open_below &&
      all.first > std::pow(10, -call.number / 20) * all.most.value &&
      std::abs(sample(band.from / reach, false).values[call.signal]) < 0.5 * all.first) {
    return Reading::none("its lower edge is below the band; start that lower");
  }
  if (tangent_)
    reading.slopes =
        FrequencyTangent(response_, *tangent_, call, track).slopes(call, window, reading);
  if (track.coarse) reading.problem = "the response varies too quickly to be followed everywhere";
  return reading;
}

}  // namespace galvo
