#include "analysis/transient/recording.hpp"

#include <fmt/format.h>

#include <array>
#include <limits>
#include <numeric>
#include <utility>

#include "analysis/steady/feedback.hpp"
#include "analysis/transient/crest_finder.hpp"
#include "analysis/transient/instant_losses.hpp"
#include "analysis/transient/probe_tracker.hpp"
#include "base/text.hpp"
#include "dae/resolution_check.hpp"
#include "galvo/quantity.hpp"
#include "lagrangian/origin.hpp"
#include "solver/integrate/energy_meter.hpp"

namespace galvo {

void require_finite(const Network& network, std::span<const double> row, double time) {
  for (std::size_t k = 0; k < network.probes.size(); ++k) {
    if (std::isfinite(row[k + 1])) continue;
    throw SolverError({network.sources.diagnostic(
        Severity::Error, network.probes[k].where,
        fmt::format("at t = {}, probe {} has no finite value", format_quantity(time, "s"),
                    quote(network.probes[k].column.name)),
        "guard a division, a root or a logarithm with if(), as in if(i(R) == 0, 0, v(a)/i(R))")});
  }
}

RowTimes::RowTimes(const RunPlan& plan) : plan_(plan) {
  while (scale_ * plan.stop < 1e13) scale_ = scale_ * 10;
}

double RowTimes::operator[](std::size_t row) const {
  if (!plan_.times.empty()) return plan_.times[row];
  if (row + 1 == plan_.points) return plan_.stop;
  const double exact = plan_.from + (plan_.stop - plan_.from) * static_cast<double>(row) /
                                        static_cast<double>(plan_.points - 1);
  const auto scale = static_cast<double>(scale_);
  const double digits = std::rint(exact * scale);
  // A double holds the powers of ten up to this exactly.
  const double tidy = scale <= 1e22 ? digits / scale : static_cast<double>(digits / scale_);
  return std::abs(tidy - exact) <= instant(exact) / 4 ? tidy : exact;
}

namespace {

/// A long step has a sample this share of it before its end. A crest near that end then shows while
/// the step can still be sampled.
constexpr double near_step_end = 1e-3;

/// The dummy, and those that the map reads.
std::vector<std::uint32_t> unknowns_in(const SparseMap& map) {
  std::vector<std::uint32_t> read = {0};
  for (const Stamp& stamp : map.stamps)
    read.insert(read.end(), {stamp.column.plus, stamp.column.minus});
  for (const Batch& batch : map.batches) {
    for (const Pair pair : batch.variables) read.insert(read.end(), {pair.plus, pair.minus});
  }
  std::ranges::sort(read);
  read.erase(std::ranges::unique(read).begin(), read.end());
  return read;
}

std::vector<std::uint32_t> all_unknowns(const Dae& dae) {
  std::vector<std::uint32_t> all(dae.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

class Recorder {
 public:
  Recorder(System& system, const RunPlan& plan, double rtol)
      : system_(system),
        network_(network_of(system.dae)),
        plan_(plan),
        read_(unknowns_in(system.dae.probes)),
        observed_(system.dae.has_energy || plan.observer != nullptr ? all_unknowns(system.dae)
                                                                    : read_),
        run_(system,
             {.stop_time = plan.stop,
              .rtol = rtol,
              .modes = plan.start.modes,
              .scheme = plan.scheme,
              .jumps = plan.tracks || plan.observer != nullptr,
              .observed = observed_,
              .expected_peaks = plan.peaks},
             plan.start.y, plan.start.impulses),
        probes_(system.dae.probes),
        resolution_(system.dae.probes, rtol, plan.stop),
        values_(network_.probes.size() + 1),
        noise_(values_.size()),
        crests_(network_.probes.size()) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    result_.rows = std::make_shared<Spool>(values_.size());
    result_.traces.assign(network_.probes.size(), {{infinity, -infinity}});
    if (!system.dae.stores.empty()) result_.first.assign(run_.state().begin(), run_.state().end());
    if (system.dae.has_energy) meter_.emplace(system.dae, run_, plan.start.y, plan.start.surplus);
    if (plan.tracks) {
      tracker_.emplace(network_.probes.size(), system.dae.probes.batches.empty(),
                       plan.scheme == Scheme::Radau,
                       [this](double elapsed) { return sample(elapsed); });
    }
  }

  Recording run(const std::function<void(double)>& progress) {
    RunObserver* const observer = plan_.observer;
    if (observer != nullptr) observer->began(run_, plan_.start.y);
    after_break(0);
    while (!run_.finished()) {
      run_.step(tracker_ || meter_ || observer != nullptr ? 0 : next_elapsed());
      if (observer != nullptr) observer->stepped(run_);
      const double last = run_.at_break() ? run_.to() - run_.blur() : run_.to();
      while (row_ < plan_.points && (next_elapsed() < last || run_.finished())) {
        const double elapsed = std::clamp(next_elapsed(), run_.from(), run_.to());
        add_row(sample_state(elapsed), elapsed);
        if (row_ % 4096 == 0) progress(next_time_ / plan_.stop);
      }
      follow_step();
      if (run_.at_event()) result_.events.push_back(run_.time() - run_.blur());
      if (run_.at_break()) {
        run_.cross();
        if (observer != nullptr) observer->crossed(run_);
        feedback_.look(run_.state(), run_.context(0));
        if (meter_) meter_->cross();
        after_break(instant(run_.time()));
      }
      progress(run_.time() / plan_.stop);
    }
    finish();
    return std::move(result_);
  }

 private:
  double next_elapsed() {
    return static_cast<double>(DoubleDouble(next_time_) - run_.context(0).origin);
  }

  void after_break(double reach) {
    while (row_ < plan_.points && (next_elapsed() <= reach || run_.finished()))
      add_row(run_.state(), 0);
    instant_losses_.add(run_.impulse_areas());
    add_impulses();
    follow_step();
  }

  /// A probe's impulse is the limit of its area as the jump is spread over ever less time. That is
  /// finite for abs(i) as for i, and infinite for i^2.
  void add_impulses() {
    if (!tracker_) return;
    const auto areas = [&](const Restart::Jump& jump, double duration) {
      std::vector<double> y = jump.midway;
      evaluate(y, 0);
      std::vector<double> area = values_;
      for (const std::uint32_t k : read_) y[k] += jump.impulse_areas[k] / duration;
      evaluate(y, 0);
      for (std::size_t k = 1; k < area.size(); ++k) area[k] = (values_[k] - area[k]) * duration;
      return area;
    };
    for (const Restart::Jump& jump : run_.jumps()) {
      const std::vector<double> slower = areas(jump, 1e-9 * plan_.stop);
      const std::vector<double> faster = areas(jump, 1e-11 * plan_.stop);
      for (std::size_t k = 1; k < slower.size(); ++k) {
        const ProbeRange& range = result_.traces[k - 1].range;
        const double peak = std::max({-range.minimum, range.maximum, 0.0});
        const bool grows = std::abs(faster[k]) > 3 * std::abs(slower[k]) &&
                           std::abs(slower[k]) > 1e-6 * peak * plan_.stop;
        const double area = grows ? std::copysign(HUGE_VAL, slower[k]) : slower[k];
        if (std::abs(area) > 0) tracker_->add_impulse(k - 1, {run_.time(), area});
      }
    }
  }

  /// Follows the probes through the last step, or takes their values after a break.
  void follow_step() {
    if (plan_.rows_only) return;
    if (run_.from() == 0 || run_.is_rough()) crests_.restart();
    if (run_.is_rough()) return;
    follow(run_.from(), run_.to());
    if (run_.to() > 0 && run_.pieces() > 1)
      follow_peaks(std::lerp(run_.from(), run_.to(), 1 - near_step_end));
    if (meter_ && run_.to() > 0) meter_->advance_to(run_.to());
    follow_peaks(run_.state(), run_.to());
    // A sample at a crest has taken the totals back.
    if (meter_ && run_.to() > 0) meter_->advance_to(run_.to());
  }

  /// The solver's steps know nothing of a probe's own formula, so they are halved to resolve it.
  void follow(double from, double to) {
    if (to > from && !resolves_probes(from, to)) {
      const double middle = std::lerp(from, to, 0.4871);  // not onto a round number
      follow(from, middle);
      follow_peaks(middle);
      return follow(middle, to);
    }
    extend_tracks(from, to);
    const int pieces = to > 0 ? run_.pieces() : 1;
    for (int piece = 1; piece < pieces; ++piece)
      follow_peaks(std::lerp(from, to, static_cast<double>(piece) / pieces));
  }

  bool resolves_probes(double from, double to) {
    if (!resolution_.needed()) return true;
    auto& [start, middle, end] = samples_;
    for (std::size_t j = 0; j < samples_.size(); ++j) {
      const auto y = run_.sample(std::lerp(from, to, 0.5 * static_cast<double>(j)), read_);
      samples_[j].resize(y.size());
      for (const std::uint32_t k : resolution_.reads()) samples_[j][k] = y[k];
    }
    for (const std::uint32_t k : resolution_.reads()) {
      const double change = std::abs(middle[k] - start[k]) + std::abs(end[k] - start[k]);
      if (change <= run_.error_weights().least_change(k)) middle[k] = end[k] = start[k];
    }
    const auto passes = [&] {
      return resolution_.passes({start.data(), middle.data(), end.data()}, run_.context(0), from,
                                to);
    };
    if (passes()) return true;
    // A probe that is the small difference of large terms is only their rounding, at any scale.
    std::vector<Load> errors = probes_.rounding(end.data(), run_.context(to));
    std::vector<double> sizes = run_.error_weights().peaks();
    for (std::size_t k = 0; k < sizes.size(); ++k)
      sizes[k] = 1e-15 * sizes[k] + run_.error_weights().noise()[k];
    spread(end, to, sizes);
    for (auto& [row, error] : errors)
      error = 100 * (1e-16 * error + noise_[row.plus] * network_.probes[row.plus - 1].scale);
    resolution_.note_rounding(errors);
    return passes();
  }

  std::span<const double> sample(double elapsed) {
    if (run_.to() == 0) {
      evaluate(run_.state(), 0);
    } else {
      if (meter_) meter_->advance_to(elapsed);
      evaluate(run_.sample(elapsed, read_), elapsed);
    }
    return std::span(values_).subspan(1);
  }

  void extend_tracks(double from, double to) {
    if (!tracker_) return;
    ProbeTracker& tracker = *tracker_;
    // A probe whose terms cancel is left with their last digits, however well they are solved.
    std::vector<double> noise = run_.error_weights().noise();
    for (std::size_t k = 1; k < noise.size(); ++k)
      noise[k] += std::numeric_limits<double>::epsilon() * std::abs(run_.state()[k]);
    spread(run_.state(), run_.to(), noise);
    tracker.extend(static_cast<double>(run_.context(0).origin), from, to,
                   std::span(noise_).subspan(1));
  }

  void evaluate(std::span<const double> y, double elapsed) {
    if (!system_.idle.empty()) {
      clean_.resize(y.size());
      for (const std::uint32_t k : read_)
        clean_[k] = std::ranges::binary_search(system_.idle, k) ? 0 : y[k];
      y = clean_;
    }
    probes_.evaluate(y.data(), run_.context(elapsed), values_);
    for (std::size_t k = 1; k < values_.size(); ++k) values_[k] /= network_.probes[k - 1].scale;
  }

  /// How much each probe moves if each unknown moves by its entry in `sizes`.
  void spread(std::span<const double> y, double elapsed, const std::vector<double>& sizes) {
    probes_.linearise(y.data(), run_.context(elapsed));
    std::ranges::fill(noise_, 0);
    for (const auto* stamps : {&probes_.map().stamps, &probes_.jacobian()}) {
      for (const Stamp& stamp : *stamps) {
        noise_[stamp.row.plus] += std::abs(stamp.value) *
                                  (sizes[stamp.column.plus] + sizes[stamp.column.minus]) /
                                  network_.probes[stamp.row.plus - 1].scale;
      }
    }
  }

  void add_row(std::span<const double> y, double elapsed) {
    evaluate(y, elapsed);
    if (!plan_.rows_only) spread(y, elapsed, run_.error_weights().noise());
    require_finite(network_, values_, next_time_);
    for (std::size_t k = 0; k < result_.traces.size(); ++k) {
      const double value = values_[k + 1];
      auto& trace = result_.traces[k];
      widen(trace.range, value);
      trace.range.final = value;
      trace.row_peak = std::max(trace.row_peak, std::abs(value));
      trace.noise = std::max(trace.noise, noise_[k + 1]);
    }
    if (has_diode_ && row_ > 0 && std::exchange(leaks_checked_, run_.steps()) != run_.steps())
      check_leaks(run_.state());
    values_[0] = next_time_;
    result_.rows->append(values_);
    if (++row_ < plan_.points) next_time_ = times_[row_];
  }

  /// A diode's leak is meant to be too small to matter. At ten megavolts it is carrying the
  /// circuit.
  void check_leaks(std::span<const double> y) {
    for (std::size_t k = 1; k < y.size() && !result_.doubt; ++k) {
      const Unknown& what = system_.dae.unknowns[k];
      if (std::abs(y[k]) < 1e7 || what.kind() == 0 ||
          quantity(what.domain, what.variable).dimension != si::volt || run_.to() == 0)
        continue;
      result_.doubt =
          system_.dae.about(k, Severity::Warning,
                            fmt::format("galvo is not sure of the run from t = {}: {} reaches {}, "
                                        "where a diode's leak of 1e-12 S carries a real current",
                                        format_quantity(next_time_, "s", 3),
                                        system_.dae.describe(k), format_quantity(y[k], "V", 2)),
                            "give an op-amp its 'min' and 'max', or give the current another path");
    }
  }

  static void widen(ProbeRange& range, double value) {
    range.minimum = std::min(range.minimum, value);
    range.maximum = std::max(range.maximum, value);
  }

  /// What the probes read, within the last step.
  std::span<const double> sample_state(double elapsed) {
    if (meter_ && system_.dae.probes_read_totals) meter_->advance_to(elapsed);
    return run_.sample(elapsed, read_);
  }

  /// Finds the extremes that fall between the rows.
  void follow_peaks(double time) { follow_peaks(sample_state(time), time); }

  void follow_peaks(std::span<const double> y, double time) {
    evaluate(y, time);
    resolution_.note(probes_.values());
    crests_.add(time, std::span(values_).subspan(1));
    bool noise_known = false;
    const auto take = [&](std::size_t k, double value) {
      ProbeRange& range = result_.traces[k].range;
      if (!std::isfinite(value) || (value >= range.minimum && value <= range.maximum)) return;
      // In very short steps, a rate is mostly rounding.
      if (!std::exchange(noise_known, true)) spread(y, time, run_.error_weights().noise());
      if (noise_[k + 1] < 1e-6 * std::abs(value)) widen(range, value);
    };
    for (std::size_t k = 0; k < result_.traces.size(); ++k) take(k, values_[k + 1]);
    const auto range_of = [this](std::size_t k) { return result_.traces[k].range; };
    const auto at_vertex = [&](double elapsed) {
      y = sample_state(time = elapsed);
      evaluate(y, time);
      return std::span<const double>(values_).subspan(1);
    };
    for (const auto& crest : crests_.crests(range_of, run_.from(), std::ref(at_vertex)))
      take(crest.signal, crest.vertex().value);
  }

  /// The size at which each unknown would match the other terms of one of its equations.
  [[nodiscard]] std::vector<double> company(const std::vector<double>& sizes) const {
    const SparseMap& map = system_.dae.equations;
    std::vector<double> rows(sizes.size());
    std::vector<double> result(sizes.size());
    const auto for_each_term = [&](const auto& visit) {
      for (const auto* stamps : {&map.stamps, &system_.equations.jacobian(), &map.rate_stamps}) {
        for (const Stamp& stamp : *stamps) {
          const double factor =
              std::abs(stamp.value) / (stamps == &map.rate_stamps ? plan_.stop : 1);
          if (factor > 0)
            for_each_entry(stamp, [&](int row, int column, bool) { visit(row, column, factor); });
        }
      }
    };
    for_each_term([&](int row, int column, double factor) { rows[row] += factor * sizes[column]; });
    for_each_term([&](int row, int column, double factor) {
      result[column] = std::max(result[column], rows[row] / factor);
    });
    return result;
  }

  void finish() {
    if (tracker_) result_.tracks = tracker_->tracks();
    if (!result_.doubt)
      result_.doubt = instant_losses_.doubt(run_.error_weights().peaks(), plan_.stop);
    if (run_.doubt()) result_.doubt = run_.doubt();
    result_.steps = run_.steps();
    result_.grazed = run_.grazed();
    std::vector<double> sizes = run_.error_weights().peaks();
    if (!system_.dae.stores.empty()) result_.peaks = sizes;
    const auto kinds = system_.largest_by_kind(sizes);
    for (std::size_t k = 1; k < sizes.size(); ++k)
      sizes[k] = std::max(sizes[k], kinds[system_.dae.unknowns[k].kind()]);
    spread(run_.state(), run_.to(), company(sizes));
    for (std::size_t k = 0; k < result_.traces.size(); ++k)
      result_.traces[k].company = noise_[k + 1];
    spread(run_.state(), run_.to(), sizes);
    if (meter_) result_.energy = meter_->balance();
    for (std::size_t k = 0; k < result_.traces.size(); ++k) {
      result_.traces[k].context = noise_[k + 1];
      if (noise_[k + 1] == 0 && meter_) result_.traces[k].context = meter_->scale(sizes);
    }
  }

  System& system_;
  FeedbackWatch feedback_{system_.dae};
  InstantLosses instant_losses_{system_.dae};
  const Network& network_;
  const RunPlan& plan_;
  std::vector<std::uint32_t> read_;
  std::vector<std::uint32_t> observed_;
  Integrator run_;
  MapRun probes_;
  ResolutionCheck resolution_;
  std::array<std::vector<double>, 3> samples_;
  std::optional<EnergyMeter> meter_;
  std::optional<ProbeTracker> tracker_;
  std::vector<double> values_;
  std::vector<double> noise_;
  std::vector<double> clean_;
  CrestFinder crests_;
  bool has_diode_ = std::ranges::any_of(network_.signatures, [](const Signature& signature) {
    return signature.type->is(Behaviour::Junction);
  });
  std::size_t leaks_checked_ = 0;
  std::size_t row_ = 0;
  RowTimes times_{plan_};
  double next_time_ = times_[0];
  Recording result_;
};

}  // namespace

Recording record(System& system, const RunPlan& plan, double rtol,
                 const std::function<void(double)>& progress) {
  return Recorder(system, plan, rtol).run(progress);
}

}  // namespace galvo
