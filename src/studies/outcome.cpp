#include "studies/outcome.hpp"

#include <fmt/format.h>

#include <map>
#include <numbers>
#include <utility>

#include "analysis/analyses.hpp"
#include "analysis/steady/point_description.hpp"
#include "base/spool.hpp"
#include "base/text.hpp"
#include "galvo/quantity.hpp"
#include "studies/frequency_measures.hpp"
#include "studies/noise_measures.hpp"
#include "studies/signal_measures.hpp"
#include "studies/step_start.hpp"

namespace galvo {
namespace {

std::string first_message(const std::vector<Diagnostic>& diagnostics, Severity severity) {
  const auto found = std::ranges::find(diagnostics, severity, &Diagnostic::severity);
  return found == diagnostics.end() ? "" : found->message;
}

/// Two real poles count as one overdamped mode, so that the ratio passes smoothly through 1.
Reading least_damping(const std::vector<Mode>& modes) {
  std::optional<double> least;
  double slower = 0;
  for (const Mode& mode : modes) {
    if (mode.drift) continue;
    double ratio = mode.damping;
    if (mode.pole.imag() == 0 && ratio > 0) {
      const double other = std::exchange(slower, mode.frequency);
      if (other == 0) continue;
      ratio = (other + slower) / (2 * std::sqrt(other * slower));
    }
    least = std::min(least.value_or(ratio), ratio);
  }
  return least ? Reading{*least} : Reading::none("the model has fewer than two poles");
}

Reading lowest_frequency(const std::vector<Mode>& modes) {
  for (const Mode& mode : modes) {
    if (mode.pole.imag() > 0) return {mode.frequency};
  }
  return Reading::none("no mode oscillates");
}

class Measurer {
 public:
  Measurer(const MeasurePlan& plan, const ProgressCallback& progress, SavedState* previous)
      : plan_(plan),
        options_(plan.options()),
        progress_(progress),
        previous_(previous),
        readings_(plan.calls().size()) {}

  Outcome run(const Family& family, std::span<const Assignment> values, Dials& dials) {
    guarded([&] { network_ = family.at(values, dials); });
    if (network_) {
      for (const Diagnostic& each : network_->diagnostics) {
        const auto& known = family.nominal().diagnostics;
        if (std::ranges::count(known, each.message, &Diagnostic::message) == 0)
          outcome_.diagnostics.push_back(each);
      }
      const std::vector<Probe> probes = network_->probes;
      for (std::size_t round = 0; round < plan_.rounds(); ++round) analyse(probes, round);
    }
    outcome_.values = plan_.combine(readings_);
    std::vector<Reading> attained = readings_;
    for (const std::size_t k : unstable_) attained[k] = {};
    outcome_.attained = unstable_.empty() ? outcome_.values : plan_.combine(attained);
    for (const bool missing : {true, false}) {
      for (std::size_t k = 0; k < readings_.size(); ++k) {
        const Reading& reading = readings_[k];
        if (reading.problem.empty() || std::isnan(reading.value) != missing) continue;
        const std::string message = fmt::format(
            "{}{}{}: {}", missing ? "" : "galvo is not sure of ", plan_.calls()[k].text.text,
            missing ? " has no value" : "", reading.problem);
        outcome_.diagnostics.push_back(
            network_->sources.diagnostic(Severity::Warning, {}, message));
        note(message);
      }
    }
    note(doubt_);
    // A margin is infinite where there is no crossing.
    const bool endless =
        std::ranges::any_of(readings_, [](const Reading& each) { return std::isinf(each.value); });
    if (std::ranges::any_of(outcome_.values, [&](double value) {
          return endless ? std::isnan(value) : !std::isfinite(value);
        }))
      note("the arithmetic of a measure has no finite value");
    return std::move(outcome_);
  }

 private:
  void note(const std::string& problem) {
    if (outcome_.problem.empty()) outcome_.problem = problem;
  }

  void guarded(const std::function<void()>& action) {
    const auto keep = [&](const Error& error) {
      if (!outcome_.failure) outcome_.failure = std::current_exception();
      note(first_message(error.diagnostics(), Severity::Error));
    };
    try {
      action();
    } catch (const InputError& error) {
      keep(error);
    } catch (const SolverError& error) {
      keep(error);
    }
  }

  void analyse(const std::vector<Probe>& probes, std::size_t round) {
    using Step = void (Measurer::*)();
    for (const auto& [analysis, step] :
         {std::pair<Analysis, Step>{Analysis::Transient, &Measurer::in_time},
          {Analysis::Ac, &Measurer::in_frequency},
          {Analysis::Noise, &Measurer::of_noise},
          {Analysis::Steady, &Measurer::at_rest},
          {Analysis::Modes, &Measurer::of_modes}}) {
      chosen_.clear();
      for (std::size_t k = 0; k < readings_.size(); ++k) {
        if (plan_.calls()[k].analysis == analysis && plan_.calls()[k].round == round)
          chosen_.push_back(k);
      }
      if (chosen_.empty()) continue;
      network_->probes.clear();
      for (const std::size_t k : plan_.signals(analysis)) network_->probes.push_back(probes[k]);
      guarded([this, own = step] { (this->*own)(); });
    }
  }

  void take(const std::vector<Diagnostic>& diagnostics, bool sure) {
    outcome_.diagnostics.insert(outcome_.diagnostics.end(), diagnostics.begin(), diagnostics.end());
    if (!sure && doubt_.empty()) doubt_ = first_message(diagnostics, Severity::Warning);
  }

  void mark_unstable() {
    unstable_.insert(unstable_.end(), chosen_.begin(), chosen_.end());
    doubt_ =
        "the model is unstable, so it would not show the response or the steady state that is "
        "measured";
  }

  [[nodiscard]] TransientOptions run_options() const {
    return {.stop = options_.stop,
            .points = 101,
            .start = options_.start,
            .rtol = options_.rtol,
            .method = options_.method,
            .progress = progress_};
  }

  /// A probe that starts at zero has not jumped, which saves most models the search.
  std::optional<double> value_before(const Call& call, const Window& window) {
    if (!reads_step(call.kind) || window.from > 0 || survey({window.track, 0, 0}).first == 0)
      return std::nullopt;
    const auto [known, added] = values_before_.try_emplace(call.signal);
    TransientOptions run = run_options();
    run.stop = window.track.to();
    if (added) known->second = value_before_run(*network_, call.signal, run);
    return known->second;
  }

  Reading read_in_time(const Call& call, const PiecewisePolynomial& track) {
    const double latest = call.kind == MeasureKind::At || call.kind == MeasureKind::Slope
                              ? call.number
                              : call.to.value_or(0);
    if (latest > track.to() * (1 + 1e-14) || call.from >= track.to()) {
      throw InputError(fmt::format("{} reaches past the end of the run, at {}", call.text.text,
                                   format_quantity(track.to(), "s")),
                       "pass a later --stop");
    }
    Window window{track, call.from.value_or(0), call.to.value_or(track.to())};
    window.before = value_before(call, window);
    Reading reading = read_measure(call, window, survey(window));
    if (track.coarse) reading.problem = "the probe varies too quickly to be followed everywhere";
    return reading;
  }

  /// Like the rows of a run, each reading must be the same at two tolerances.
  void in_time() {
    std::vector<Reading> now;
    std::vector<Reading> earlier;
    const auto miss = [&](std::size_t k) {
      const bool neither = std::isnan(now[k].value) && std::isnan(earlier[k].value);
      const double gap = std::abs(now[k].value - earlier[k].value);
      return neither || gap == 0 ? 0 : std::isnan(gap) ? 1 : gap / now[k].scale;
    };
    const auto inspect = [&](const std::vector<PiecewisePolynomial>& tracks) {
      earlier = std::exchange(now, {});
      bool agree = !earlier.empty();
      std::vector<Reading> known = readings_;
      for (const std::size_t k : chosen_) {
        now.push_back(known[k] = plan_.completed(k, known, [&](const Call& call) {
          return read_in_time(call, tracks[call.signal]);
        }));
        agree = agree && miss(now.size() - 1) <= 5e-5;
      }
      return agree;
    };
    const TransientResult result =
        analysis::simulate(*network_, run_options(), {.inspect = inspect});
    take(result.diagnostics, result.sure);
    for (std::size_t k = 0; k < chosen_.size(); ++k) {
      if (!earlier.empty() && miss(k) > 3e-4 && now[k].problem.empty()) {
        now[k].problem = fmt::format("its two tightest runs give {:.6g} and {:.6g}",
                                     earlier[k].value, now[k].value);
      }
      readings_[chosen_[k]] = now[k];
    }
  }

  void in_frequency() {
    std::vector<Diagnostic> diagnostics;
    FrequencyMeasures gauges(*network_, options_, progress_, diagnostics);
    take(diagnostics, true);
    outcome_.point = gauges.point();
    // A margin says how unstable a loop is, and is as sure when it is negative.
    const auto is_response = [&](std::size_t k) { return !is_margin(plan_.calls()[k].kind); };
    if (gauges.is_unstable() && std::ranges::any_of(chosen_, is_response)) mark_unstable();
    for (const std::size_t k : chosen_)
      readings_[k] =
          plan_.completed(k, readings_, [&](const Call& call) { return gauges.read(call); });
  }

  void of_noise() {
    std::vector<Diagnostic> diagnostics;
    const bool referred = std::ranges::any_of(plan_.calls(), &Call::referred);
    NoiseMeasures noise(*network_, options_, referred, progress_, diagnostics);
    take(diagnostics, true);
    outcome_.point = noise.point();
    if (noise.is_unstable()) mark_unstable();
    for (const std::size_t k : chosen_)
      readings_[k] =
          plan_.completed(k, readings_, [&](const Call& call) { return noise.read(call); });
  }

  void at_rest() {
    const SteadyResult result = analysis::steady(*network_, {progress_}, previous_);
    outcome_.point = result.point;
    take(result.diagnostics, result.sure);
    if (!result.sure) mark_unstable();
    result.table.for_each_row([&](std::span<const double> row) {
      for (const std::size_t k : chosen_) readings_[k] = {row[plan_.calls()[k].signal]};
    });
  }

  void of_modes() {
    const ModeResult result = analysis::modes(*network_, {.progress = progress_}, false);
    outcome_.point = result.point;
    take(result.diagnostics, result.sure);
    for (const std::size_t k : chosen_) {
      readings_[k] = plan_.calls()[k].kind == MeasureKind::Damping ? least_damping(result.modes)
                                                                   : lowest_frequency(result.modes);
    }
  }

  const MeasurePlan& plan_;
  const MeasureOptions& options_;
  const ProgressCallback& progress_;
  SavedState* previous_;
  std::unique_ptr<Network> network_;
  std::vector<Reading> readings_;
  std::vector<std::size_t> chosen_;  // the calls of the analysis that is running
  std::map<std::size_t, std::optional<double>> values_before_;  // the run, by signal
  std::vector<std::size_t> unstable_;  // the calls that read an unstable equilibrium
  std::string doubt_;
  Outcome outcome_;
};

}  // namespace

void Outcome::fail() const {
  if (failure) std::rethrow_exception(failure);
  throw SolverError(problem);
}

Outcome take_measures(const MeasurePlan& plan, const Family& family,
                      std::span<const Assignment> values, Dials& dials,
                      const ProgressCallback& progress, SavedState* previous) {
  return Measurer(plan, progress, previous).run(family, values, dials);
}

MeasureResult as_result(const MeasurePlan& plan, const Outcome& outcome,
                        std::vector<Column> columns, std::vector<double> row) {
  if (outcome.failure ||
      std::ranges::all_of(outcome.values, [](double value) { return std::isnan(value); }))
    outcome.fail();
  for (const Column& column : plan.columns()) {
    if (std::ranges::count(columns, column.name, &Column::name) > 0)
      throw InputError("two columns are called " + quote(column.name), "rename the measure");
    columns.push_back(column);
  }
  row.insert(row.end(), outcome.values.begin(), outcome.values.end());
  auto rows = std::make_shared<Spool>(row.size());
  rows->append(row);
  MeasureResult result{Table(std::move(columns), std::move(rows)), outcome.problem.empty(),
                       outcome.diagnostics};
  add_note(outcome.point, result.diagnostics);
  if (!result.sure && first_message(result.diagnostics, Severity::Warning).empty())
    result.diagnostics.push_back({.severity = Severity::Warning, .message = outcome.problem});
  return result;
}

}  // namespace galvo
