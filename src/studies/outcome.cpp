#include "studies/outcome.hpp"

#include <fmt/format.h>

#include <utility>

#include "analysis/analyses.hpp"
#include "analysis/steady/point_description.hpp"
#include "analysis/tangent/steady_tangent.hpp"
#include "base/spool.hpp"
#include "base/text.hpp"
#include "studies/frequency_measures.hpp"
#include "studies/mode_measures.hpp"
#include "studies/noise_measures.hpp"
#include "studies/time_measures.hpp"
#include "studies/written_totals.hpp"

namespace galvo {
namespace {

std::string first_message(const std::vector<Diagnostic>& diagnostics, Severity severity) {
  const auto found = std::ranges::find(diagnostics, severity, &Diagnostic::severity);
  return found == diagnostics.end() ? "" : found->message;
}

/// As shares of their scales: how closely two passes must agree on a value and on its slopes, and
/// by how much the last two may differ before it is in doubt. The tighter pass is many times
/// nearer.
constexpr double value_agreement = 5e-5;
constexpr double slope_agreement = 3e-4;
constexpr double value_doubt = 3e-4;
constexpr double slope_doubt = 1e-3;

class Measurer {
 public:
  Measurer(const MeasurePlan& plan, const ProgressCallback& progress, const Measuring& how)
      : plan_(plan),
        options_(plan.options()),
        progress_(progress),
        how_(how),
        readings_(plan.calls().size()) {}

  Outcome run(const Family& family, std::span<const Assignment> values, Dials& dials) {
    std::unique_ptr<Network> member;
    std::unique_ptr<Network> steady_form;
    guarded([&] {
      member = family.at(values, dials);
      if (std::ranges::any_of(plan_.calls(), [&](const Call& call) {
            return needs_steady_state(call.analysis, *member);
          }))
        steady_form = family.steady_form(*member, values, dials);
    });
    if (member) {
      for (const Diagnostic& each : member->diagnostics) {
        const auto& known = family.nominal().diagnostics;
        if (std::ranges::count(known, each.message, &Diagnostic::message) == 0)
          outcome_.diagnostics.push_back(each);
      }
      for (std::size_t round = 0; round < plan_.rounds(); ++round)
        analyse(*member, steady_form.get(), round);
    }
    outcome_.values = plan_.combine(readings_);
    if (how_.neighbours != nullptr) outcome_.slopes = plan_.combine_slopes(readings_);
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
        outcome_.diagnostics.push_back(member->sources.diagnostic(Severity::Warning, {}, message));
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

  [[nodiscard]] bool needs_steady_state(Analysis analysis, const Network& member) const {
    return analysis != Analysis::Transient ||
           options_.start.value_or(member.transient.start) != Start::Rest;
  }

  /// A `steady_form` has no neighbours, and its coordinates need not be those of the last point.
  void analyse(Network& member, Network* steady_form, std::size_t round) {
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
      const bool as_written = steady_form == nullptr || !needs_steady_state(analysis, member);
      network_ = as_written ? &member : steady_form;
      previous_ = as_written ? how_.previous : nullptr;
      std::vector<Probe> probes = std::exchange(network_->probes, {});
      for (const std::size_t k : plan_.signals(analysis)) network_->probes.push_back(probes[k]);
      neighbours_.reset();
      if (how_.neighbours != nullptr && as_written) choose_neighbours(plan_.signals(analysis));
      guarded([this, own = step] { (this->*own)(); });
      network_->probes = std::move(probes);
    }
  }

  void choose_neighbours(const std::vector<std::size_t>& signals) {
    neighbours_ = how_.neighbours->edited([&signals](std::shared_ptr<Network>& side) {
      const std::vector<Probe> probes = std::exchange(side->probes, {});
      for (const std::size_t signal : signals) side->probes.push_back(probes[signal]);
    });
  }

  /// The model and its neighbours, with their totals of energy written out.
  [[nodiscard]] std::pair<Network, Neighbours> with_written_totals(const Neighbours& neighbours,
                                                                   bool integrals) const {
    Network network = *network_;
    write_out_totals(network, integrals);
    return {std::move(network), neighbours.edited([integrals](std::shared_ptr<Network>& side) {
              write_out_totals(*side, integrals);
            })};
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
            .rtol = options_.rtol ? options_.rtol : how_.rtol,
            .method = options_.method,
            .progress = progress_};
  }

  struct RunReadings {
    std::vector<Reading> chosen;
    std::vector<Diagnostic> diagnostics;
    bool sure = true;
    bool stable = true;
  };

  void in_time() {
    const Neighbours* const neighbours = neighbours_ ? &*neighbours_ : nullptr;
    const bool of_totals = neighbours != nullptr && probes_read_totals(*network_);
    const RunReadings run = read_run(*network_, of_totals ? nullptr : neighbours);
    take(run.diagnostics, run.sure);
    if (!run.stable) unstable_.insert(unstable_.end(), chosen_.begin(), chosen_.end());
    for (std::size_t k = 0; k < chosen_.size(); ++k) readings_[chosen_[k]] = run.chosen[k];
    if (of_totals) add_slopes_of_totals(*neighbours);
  }

  /// They stand where the sums over the parts give what the totals do.
  void add_slopes_of_totals(const Neighbours& neighbours) {
    const auto [network, written] = with_written_totals(neighbours, true);
    RunReadings run;
    try {
      run = read_run(network, &written);
    } catch (const InputError&) {
      return;
    } catch (const SolverError&) {
      return;
    }
    for (std::size_t k = 0; k < chosen_.size() && run.sure; ++k) {
      Reading& reading = readings_[chosen_[k]];
      if (disagreement(run.chosen[k], reading).first <= value_agreement)
        reading.slopes = run.chosen[k].slopes;
    }
  }

  /// Like the rows of a run, each reading must be the same at two tolerances.
  [[nodiscard]] RunReadings read_run(const Network& network, const Neighbours* neighbours) const {
    std::optional<RunTangents> storage;
    RunTangents* const tangents = neighbours != nullptr ? &storage.emplace(*neighbours) : nullptr;
    TimeMeasures measures(network, run_options(), tangents);
    std::vector<Reading> now;
    std::vector<Reading> earlier;
    const auto inspect = [&](const std::vector<PiecewisePolynomial>& tracks,
                             const analysis::Cycle* cycle) {
      earlier = std::exchange(now, {});
      bool agree = !earlier.empty();
      std::vector<Reading> known = readings_;
      for (const std::size_t k : chosen_) {
        now.push_back(known[k] = plan_.completed(k, known, [&](const Call& call) {
          return measures.read(call, tracks[call.signal], cycle);
        }));
        if (!agree) continue;
        const auto [value, slopes] = disagreement(earlier[now.size() - 1], now.back());
        agree = value <= value_agreement && slopes <= slope_agreement;
      }
      return agree;
    };
    RunReadings run;
    if (options_.periodic) {
      const PeriodicResult result = analysis::periodic(
          network, {options_.period, run_options().points.value_or(0), options_.start, progress_},
          {[&](const auto& tracks, const auto& cycle) { return inspect(tracks, &cycle); }, tangents,
           run_options().rtol});
      run = {{}, result.diagnostics, result.sure, result.stable};
    } else {
      const TransientResult result = analysis::simulate(
          network, run_options(),
          {.inspect = [&](const auto& tracks) { return inspect(tracks, nullptr); },
           .tangents = tangents});
      run = {{}, result.diagnostics, result.sure};
    }
    for (std::size_t k = 0; k < earlier.size(); ++k) compare_passes(earlier[k], now[k]);
    run.chosen = std::move(now);
    return run;
  }

  /// Slopes that two passes do not agree on are left unknown.
  static void compare_passes(const Reading& earlier, Reading& now) {
    const auto [value, slopes] = disagreement(earlier, now);
    if (slopes > slope_doubt) now.slopes.clear();
    if (value <= value_doubt || !now.problem.empty()) return;
    now.problem =
        fmt::format("its two tightest runs give {:.6g} and {:.6g}", earlier.value, now.value);
  }

  void in_frequency() {
    std::vector<Diagnostic> diagnostics;
    FrequencyMeasures gauges(*network_, options_, progress_, diagnostics);
    take(diagnostics, true);
    outcome_.point = gauges.point();
    if (neighbours_) gauges.differentiate(*network_, *neighbours_);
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
    if (neighbours_) noise.differentiate(*neighbours_);
    if (noise.is_unstable()) mark_unstable();
    for (const std::size_t k : chosen_)
      readings_[k] =
          plan_.completed(k, readings_, [&](const Call& call) { return noise.read(call); });
  }

  void at_rest() {
    const SteadyResult result = analysis::steady(*network_, {progress_}, previous_);
    outcome_.point = result.point;
    take(result.diagnostics, result.sure);
    if (!result.point.stable) mark_unstable();
    result.table.for_each_row([&](std::span<const double> row) {
      for (const std::size_t k : chosen_) readings_[k] = {row[plan_.calls()[k].signal]};
    });
    try {
      if (!neighbours_) return;
      const auto [network, neighbours] = with_written_totals(*neighbours_, false);
      const auto slopes = steady_slopes(network, neighbours, progress_);
      for (const std::size_t k : chosen_) readings_[k].slopes = slopes[plan_.calls()[k].signal];
    } catch (const NoDerivative&) {
      return;  // the readings stand without them
    }
  }

  void of_modes() {
    const ModeResult result = analysis::modes(*network_, {.progress = progress_}, false);
    outcome_.point = result.point;
    take(result.diagnostics, result.sure);
    for (const std::size_t k : chosen_) {
      readings_[k] = read_modes(plan_.calls()[k], result, *network_,
                                neighbours_ ? &*neighbours_ : nullptr, progress_);
    }
  }

  const MeasurePlan& plan_;
  const MeasureOptions& options_;
  const ProgressCallback& progress_;
  const Measuring& how_;
  std::optional<Neighbours> neighbours_;  // with the probes of the analysis that is running
  Network* network_ = nullptr;            // of that analysis
  SavedState* previous_ = nullptr;
  std::vector<Reading> readings_;
  std::vector<std::size_t> chosen_;    // the calls of the analysis that is running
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
                      const ProgressCallback& progress, const Measuring& how) {
  return Measurer(plan, progress, how).run(family, values, dials);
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
