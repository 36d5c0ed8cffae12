// The loop's gain is followed up the frequencies in steps that change its logarithm by little, and
// each crossing between two steps is then found as a root.
#include "analysis/linear/margins.hpp"

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>
#include <numbers>

#include "base/spool.hpp"

namespace galvo::analysis {
namespace {

using Complex = std::complex<double>;
using std::numbers::pi;

/// This far beyond the poles, a gain is a power of the frequency to four digits.
constexpr double beyond_poles = 1e4;
/// A delay turns the phase without end, so the band stops sooner.
constexpr double beyond_delay = 1e2;
constexpr double widest_ratio = 1.2;
/// The most that a step may change the logarithm of L, which is about three degrees.
constexpr double largest_change = 0.05;
/// A step this narrow that still changes more has a pole or a zero on the axis in it.
constexpr double narrowest_share = 1e-9;
constexpr std::size_t most_samples = 200'000;
/// A gain this near the real axis, as a share of its size, is on neither side of it.
constexpr double on_axis = 1e-9;

struct LoopSample {
  double frequency = 0;
  Complex gain;
  Complex order;  ///< d ln L / d ln f
};

class LoopScan {
 public:
  LoopScan(FrequencyResponse& response, std::size_t k, const ProgressCallback& progress)
      : response_(response), k_(k), progress_(progress) {}

  Margins run(std::optional<double> from, std::optional<double> to) {
    const auto* const poles = response_.poles();
    const bool known = poles != nullptr && !poles->empty();
    const double above = response_.has_delay() ? beyond_delay : beyond_poles;
    double low = from.value_or(0);
    const bool open_below = low == 0;
    if (open_below)
      low = past_crossing(known ? std::abs(poles->front()) / beyond_poles : 1e-6, 1e-3);
    const double high =
        to ? *to : past_crossing(known ? std::abs(poles->back()) * above : 1e12, 1e3);
    low = std::min(low, high / widest_ratio);

    std::vector<double> places = {high};
    for (int k = 1; low * std::pow(widest_ratio, k) < high; ++k)
      places.push_back(low * std::pow(widest_ratio, k));
    for (const Complex pole : response_.resonances(low, high)) {
      if (pole.imag() > low && pole.imag() < high)
        places.push_back(pole.imag() * (1 + narrowest_share));
    }
    std::ranges::sort(places);
    add(sample(low));
    if (open_below) note_steady_gain();
    for (const double place : places) step_to(sample(place));
    // A gain that stays above 1 at high frequencies circles -1 with any delay at all.
    if (!to && std::abs(samples_.back().gain) >= 1) result_.delay = 0;
    return finish();
  }

 private:
  LoopSample sample(double frequency) {
    if (progress_ && !progress_({})) throw Cancelled();
    for (const double shift : {0.0, 1e-12, 1e-10}) {
      if (const auto point = response_.at(frequency * (1 + shift), true))
        return {frequency, point->values[k_], point->slopes[k_] * Complex(0, 2 * pi * frequency)};
    }
    throw at_a_pole(frequency);
  }

  /// Goes on from an end of the band by factors of `ratio` while the size of L is heading for 1.
  double past_crossing(double end, double ratio) {
    for (int tries = 0; tries < 8; ++tries, end *= ratio) {
      const LoopSample here = sample(end);
      const double growth = here.order.real() * (ratio > 1 ? 1 : -1);
      if (std::abs(here.gain) > 1 ? growth > -0.25 : growth < 0.25) break;
    }
    return end;
  }

  /// A gain that is negative at 0 Hz starts on the negative real axis.
  void note_steady_gain() {
    const LoopSample& first = samples_.front();
    if (std::abs(first.order) < 1e-2 && first.gain.real() < 0)
      result_.gain_margins.push_back({0, -20 * std::log10(std::abs(first.gain))});
  }

  [[nodiscard]] static bool is_close(const LoopSample& a, const LoopSample& b) {
    const double width = std::log(b.frequency / a.frequency);
    return std::abs(b.gain - a.gain) <= largest_change * std::abs(a.gain) &&
           width * std::max(std::abs(a.order), std::abs(b.order)) <= 2 * largest_change;
  }

  void step_to(const LoopSample& next) {
    const LoopSample last = samples_.back();
    const bool close = is_close(last, next);
    // Turns of a delay that are well inside one that has been found can hold no nearer crossing.
    const bool faint = std::max(std::abs(last.gain), std::abs(next.gain)) < faint_below_;
    const bool narrow = next.frequency - last.frequency < narrowest_share * next.frequency;
    if (!close && !faint && !narrow && samples_.size() < most_samples) {
      step_to(sample(std::sqrt(last.frequency * next.frequency)));
      return step_to(next);
    }
    if (!close && !faint && !narrow) result_.sure = false;
    if (close) find_crossings(last, next);
    if (!close) off_axis_.reset();
    add(next);
    if (faint) samples_.back().order = std::numeric_limits<double>::quiet_NaN();
  }

  void add(const LoopSample& next) {
    samples_.push_back(next);
    if (std::abs(next.gain.imag()) > on_axis * std::abs(next.gain)) off_axis_ = next;
  }

  template <class Function>
  LoopSample root_between(const LoopSample& a, const LoopSample& b, const Function& function) {
    std::uintmax_t most = 60;
    const auto [low, high] = boost::math::tools::toms748_solve(
        [&](double f) { return function(sample(f).gain); }, a.frequency, b.frequency,
        function(a.gain), function(b.gain), boost::math::tools::eps_tolerance<double>(44), most);
    return sample((low + high) / 2);
  }

  void find_crossings(const LoopSample& last, const LoopSample& next) {
    if ((std::abs(last.gain) > 1) != (std::abs(next.gain) > 1) &&
        std::abs(std::abs(last.gain) - std::abs(next.gain)) > on_axis) {
      const LoopSample at =
          root_between(last, next, [](Complex gain) { return std::abs(gain) - 1; });
      result_.phase_margins.push_back({at.frequency, std::arg(-at.gain) * 180 / pi});
    }
    if (!off_axis_ || next.gain.real() >= 0 || off_axis_->gain.imag() * next.gain.imag() >= 0 ||
        std::abs(next.gain.imag()) <= on_axis * std::abs(next.gain))
      return;
    const LoopSample at = root_between(*off_axis_, next, [](Complex gain) { return gain.imag(); });
    result_.gain_margins.push_back({at.frequency, -20 * std::log10(std::abs(at.gain))});
    if (response_.has_delay())
      faint_below_ = std::max(faint_below_, std::min(0.1, 0.1 * std::abs(at.gain)));
  }

  double sensitivity_peak() {
    const auto distance = [](const LoopSample& each) { return std::abs(1.0 + each.gain); };
    const auto nearest = std::ranges::min_element(samples_, {}, distance);
    if (nearest == samples_.begin() || nearest + 1 == samples_.end()) return 1 / distance(*nearest);
    const auto found = boost::math::tools::brent_find_minima(
        [&](double x) {
          return distance(sample(std::lerp(nearest[-1].frequency, nearest[1].frequency, x)));
        },
        0.0, 1.0, 24);
    return 1 / std::min(found.second, distance(*nearest));
  }

  Margins finish() {
    const auto nearest = [](const std::vector<Crossover>& all) {
      return all.empty()
                 ? Crossover()
                 : std::ranges::min(all, {}, [](Crossover each) { return std::abs(each.margin); });
    };
    result_.phase = nearest(result_.phase_margins);
    result_.gain = nearest(result_.gain_margins);
    for (const auto [frequency, margin] : result_.phase_margins)
      result_.delay =
          std::min(result_.delay, (margin < 0 ? margin + 360 : margin) / 360 / frequency);
    result_.sensitivity = sensitivity_peak();
    auto rows = std::make_shared<Spool>(3);
    for (const auto& [frequency, gain, order] : samples_) {
      if (!std::isnan(order.real())) rows->append(std::vector{frequency, gain.real(), gain.imag()});
    }
    result_.nyquist = Table({{"f", "Hz"}, {"re", ""}, {"im", ""}}, std::move(rows));
    if (!result_.sure) {
      result_.diagnostics.push_back({Severity::Warning,
                                     "galvo is not sure of the margins: the loop's gain turns too "
                                     "often to be followed to the end",
                                     "give the loop the lag that it has at high frequencies"});
    }
    return std::move(result_);
  }

  FrequencyResponse& response_;
  std::size_t k_;
  const ProgressCallback& progress_;
  std::vector<LoopSample> samples_;     // one whose order is NaN is too far from the last to draw
  std::optional<LoopSample> off_axis_;  // the last of those that is clear of the real axis
  double faint_below_ = 0;
  Margins result_;
};

}  // namespace

Margins find_margins(FrequencyResponse& response, std::size_t k, std::optional<double> from,
                     std::optional<double> to, const ProgressCallback& progress) {
  return LoopScan(response, k, progress).run(from, to);
}

void require_one_loop(const Network& network) {
  if (network.probes.size() != 1) {
    throw InputError({network.sources.diagnostic(
        Severity::Error, {}, "the model has several probes, and no loop is named",
        "open a closed loop with --loop SIGNAL; or for a model that is the open loop, give its "
        "output with --probe")});
  }
}

Margins margins(const Network& network, const LoopOptions& options) {
  std::vector<Diagnostic> diagnostics;
  require_one_loop(network);
  FrequencyResponse response(network, {.input = options.input, .progress = options.progress},
                             diagnostics);
  Margins result = find_margins(response, 0, std::nullopt, std::nullopt, options.progress);
  result.diagnostics.insert(result.diagnostics.begin(), diagnostics.begin(), diagnostics.end());
  result.point = response.point();
  // A loop whose gain passes through -1 has poles on the axis, and never settles.
  constexpr double no_margin = 1e-7;
  const bool marginal =
      std::abs(result.phase.margin) < no_margin || std::abs(result.gain.margin) < no_margin;
  if (!network.options.loop.empty()) result.stable = result.point.stable;
  if (result.stable && marginal) result.stable = false;
  return result;
}

}  // namespace galvo::analysis
