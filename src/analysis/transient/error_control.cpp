#include "analysis/transient/error_control.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.hpp"
#include "galvo/quantity.hpp"

namespace galvo {
namespace {

constexpr double target = 1e-4;

bool has_bipolar(const Network& network) {
  return std::ranges::any_of(network.signatures, [](const Signature& each) {
    return each.type->glyph == Glyph::Npn || each.type->glyph == Glyph::Pnp;
  });
}

std::vector<double> tolerances_of(const Network& network, Scheme scheme) {
  // A factor of ten may leave IDA's steps, and so its error, unchanged.
  if (scheme == Scheme::Bdf) return {1e-5, 1e-7, 1e-9, 1e-11, 1e-13};
  // A bipolar's gain magnifies the error of its junction, so a looser first run would be wasted.
  if (scheme == Scheme::Collocation && has_bipolar(network))
    return {1e-6, 3e-8, 1e-9, 3e-11, 1e-12, 1e-13};
  // Near the corner of a diode, a row may have a hundred times the error of the stores.
  if (scheme == Scheme::Collocation) return {3e-5, 3e-7, 1e-8, 3e-10, 1e-11, 1e-13};
  // The errors of the steps are far below that of the polynomial, so they do not add up.
  return {3e-5, 1e-6, 3e-8, 1e-9, 1e-11, 1e-13};
}

/// A tolerance that is 30 times tighter cuts the error at least fivefold, even one that goes as its
/// root. The error of the tighter run is then at most this share of the difference.
constexpr double share_left = 0.25;

/// After a run of this many steps, a trend may spare the next, which would double the cost.
constexpr std::size_t costly_steps = 200'000;

/// How one probe differs between two runs.
struct Difference {
  double largest = 0;
  double time = 0;  ///< When it first passes the target.
};

double true_peak(const Recording::Trace& trace) {
  return std::max(-trace.range.minimum, trace.range.maximum);
}

/// The events of a run that lie next before and after a time.
struct Between {
  double before;
  double after;
};

Between events_around(const Recording& run, double time) {
  const auto next = std::ranges::upper_bound(run.events, time);
  return {next == run.events.begin() ? 0 : *(next - 1),
          next == run.events.end() ? HUGE_VAL : *next};
}

/// Whether one event comes just before a row in one run and just after it in the other. Each then
/// has a value of its own side, and their difference says nothing of their error.
bool straddles_event(const Recording& coarse, const Recording& fine, double time) {
  const Between a = events_around(coarse, time);
  const Between b = events_around(fine, time);
  const auto straddles = [&](Between early, Between late, double in_fine) {
    const double shift = late.after - early.before;
    const double apart = std::min(early.before - late.before, early.after - late.after);
    // The finer run must be sure of its side, unless the row is on the event to within rounding.
    const bool sure = std::abs(in_fine - time) > shift / 20 || shift < 1e-7 * time;
    return shift < target / share_left * time && shift < 0.01 * apart && sure;
  };
  return straddles(a, b, b.after) || straddles(b, a, b.before);
}

std::vector<Difference> compare(const Recording& coarse, const Recording& fine) {
  std::vector<Difference> differences(fine.traces.size());
  Spool::Reader a(*coarse.rows);
  Spool::Reader b(*fine.rows);
  for (std::size_t row = 0; row < fine.rows->rows(); ++row) {
    const auto first = a.next();
    const auto second = b.next();
    if (!fine.events.empty() && straddles_event(coarse, fine, first[0])) continue;
    for (std::size_t k = 0; k < differences.size(); ++k) {
      Difference& difference = differences[k];
      if (difference.largest <= target * fine.traces[k].row_peak) difference.time = first[0];
      difference.largest = std::max(difference.largest, std::abs(first[k + 1] - second[k + 1]));
    }
  }
  return differences;
}

struct Verdict {
  double error = 0;
  std::vector<std::size_t> missed;
  std::vector<std::size_t> zero;
};

/// Only the `last` comparison, or one of costly runs, takes credit for the trend from `earlier`.
Verdict judge(const Recording& fine, const std::vector<Difference>& now,
              const std::vector<Difference>& earlier, Scheme scheme, bool last) {
  Verdict verdict;
  for (std::size_t k = 0; k < now.size(); ++k) {
    const auto& trace = fine.traces[k];
    const double difference = now[k].largest;
    if (difference == 0) continue;
    double error = share_left * difference / std::max(trace.row_peak, 1e-6 * true_peak(trace));
    // Diodes shorten the steps of the loosest run, which then tells less of the next.
    if (earlier.empty() && scheme == Scheme::Collocation) error *= 2;
    // Over a smooth linear run, little is left but rounding, and that does not fall with the
    // tolerance.
    if (scheme == Scheme::Radau && fine.events.empty()) error /= share_left;
    const bool trends = last || fine.steps > costly_steps;
    if (trends && !earlier.empty() && error < 30 * share_left * target) {
      const double fall = std::max(difference / earlier[k].largest, last ? 0 : 0.02);
      error *= std::min(1.0, 3 / share_left * fall);
    }
    // The rounding of an event's time may be much the same in every run.
    const bool no_digit_agrees =
        difference > 0.2 * trace.row_peak || (last && trace.row_peak < 1e-12 * trace.context);
    const double rounding = 1e-28 + std::min(30 * trace.noise, 1e-6 * trace.company) +
                            (last ? 1e-9 : 1e-14) * trace.context;
    if (error > target / 2 && no_digit_agrees &&
        std::max(trace.row_peak, last ? 0 : 1e-3 * difference) <= rounding) {
      verdict.zero.push_back(k);
      continue;
    }
    if (error > (trends ? target : target / 2)) verdict.missed.push_back(k);
    verdict.error = std::max(verdict.error, error);
  }
  return verdict;
}

void explain(const Network& network, const Recording& fine,
             const std::vector<Difference>& differences, const Verdict& verdict,
             TransientResult& result) {
  result.error = verdict.error;
  result.sure = verdict.missed.empty();
  for (const std::size_t k : verdict.zero) {
    const Probe& probe = network.probes[k];
    if (network.probes_are_default) break;
    const double size = std::max(differences[k].largest, fine.traces[k].row_peak);
    if (true_peak(fine.traces[k]) > 1e6 * size) continue;  // the rows only fall on its zeros
    result.diagnostics.push_back(network.sources.diagnostic(
        Severity::Note, probe.where,
        fmt::format("probe {} is zero to within {}: its digits are only rounding",
                    quote(probe.column.name), format_quantity(size, probe.column.unit, 1))));
  }
  for (const std::size_t k : verdict.missed) {
    const Probe& probe = network.probes[k];
    result.diagnostics.push_back(network.sources.diagnostic(
        Severity::Warning, probe.where,
        fmt::format(
            "galvo is not sure of probe {} from t = {}: its two tightest runs differ by {:.1g} of "
            "its largest row",
            quote(probe.column.name), format_quantity(differences[k].time, "s", 3),
            differences[k].largest / std::max(fine.traces[k].row_peak, differences[k].largest)),
        "the motion may be chaotic, or ring for very many cycles, or the probe may be a small "
        "difference of large values; "
        "a shorter run may be sure"));
  }
}

}  // namespace

Recording converge(const Network& network, Scheme scheme,
                   const std::function<Recording(double)>& run, TransientResult& result) {
  std::optional<Recording> best;
  std::vector<Difference> earlier;
  std::vector<Difference> now;
  int failures = 0;
  for (const double rtol : tolerances_of(network, scheme)) {
    try {
      Recording fine = run(rtol);
      if (best) earlier = std::exchange(now, compare(*best, fine));
      best = std::move(fine);
    } catch (const SolverError&) {
      // One tolerance may be unlucky. Two that fail show a fault in the model.
      if (++failures == 2 && now.empty()) throw;
      continue;
    }
    if (!now.empty() && best->accepted && !best->grazed &&
        judge(*best, now, earlier, scheme, false).missed.empty()) {
      explain(network, *best, now, judge(*best, now, earlier, scheme, false), result);
      return std::move(*best);
    }
  }
  if (!best) throw std::logic_error("no run finished, yet none failed");
  explain(network, *best, now, judge(*best, now, earlier, scheme, true), result);
  return std::move(*best);
}

}  // namespace galvo
