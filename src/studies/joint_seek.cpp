// `seek` with several values, several goals, or limits.

#include <fmt/format.h>

#include <numeric>

#include "base/text.hpp"
#include "galvo/quantity.hpp"
#include "studies/gradient.hpp"
#include "studies/parallel.hpp"
#include "studies/requirement.hpp"
#include "studies/sqp.hpp"
#include "studies/studies.hpp"
#include "studies/variation.hpp"

namespace galvo::design {
namespace {

/// How closely a search works, as a share of each value and measure, and from how many starts.
struct Thoroughness {
  double tolerance;
  std::size_t starts;
};
constexpr Thoroughness with_runs{1e-5, 4};  // a run is good to little more, and is slow
constexpr Thoroughness with_algebra{1e-8, 12};
/// A goal is met to within this many tolerances, and a limit is aimed this many inside.
constexpr double tolerances_met = 10;
/// With no range, a value may change by the first factor, and other starts lie within the second.
constexpr double widest_factor = 1e6;
constexpr double start_factor = 30;

/// A value that is sought, as a function of the search's own variable.
struct Sought {
  Column column;
  double origin = 0;
  double width = 0;  ///< If 0, the variable is the logarithm of the value over `origin`.
  bool has_range = false;

  [[nodiscard]] double at(double x) const {
    return width == 0 ? origin * std::exp(x) : origin + width * x;
  }
  [[nodiscard]] double rate(double x) const { return width == 0 ? at(x) : width; }
  [[nodiscard]] double place_of(double value) const {
    return width == 0 ? std::log(value / origin) : (value - origin) / width;
  }
};

/// A target or one side of a limit.
struct Aim {
  std::size_t measure = 0;
  double level = 0;
  double sign = 1;  ///< -1 for a lower limit.
  Excerpt text;     ///< Of a target's level.
};

class JointSeeker {
 public:
  JointSeeker(const Network& model, const SeekOptions& options)
      : options_(options), plan_(model, options.measuring) {
    if (options.goal == Goal::Target && !trim(options.measure).empty())
      add_target(options.measure, options.target);
    for (const auto& [measure, level] : options.targets) add_target(measure, level);
    if (options.goal != Goal::Target) cost_ = find(options.measure);
    std::vector<Requirement> requirements;
    requirements.reserve(options.requirements.size());
    for (const std::string& text : options.requirements) requirements.emplace_back(text, plan_);
    family_ = std::make_unique<Family>(model, plan_.signals(), "--vary");
    plan_.resolve(family_->nominal());
    columns_ = plan_.columns();
    for (Aim& aim : aims_) aim.level = plan_.level(aim.text, aim.measure);
    programme_.equalities = aims_.size();
    for (Requirement& requirement : requirements) add_limits(requirement);
    add_value(options.vary);
    for (const Assignment& each : options.also_vary) add_value(each);
    family_->prepare(assignments(start_));
    const bool runs = std::ranges::count(plan_.calls(), Analysis::Transient, &Call::analysis) > 0;
    effort_ = runs ? with_runs : with_algebra;
    programme_.tolerance = effort_.tolerance;
  }

  MeasureResult run() {
    const std::optional<Optimum> best = search();
    if (!best) outcome_at(start_).fail();
    if (!is_met(*best)) throw shortfall(*best);
    std::vector<Column> columns;
    std::vector<double> row;
    for (std::size_t k = 0; k < sought_.size(); ++k) {
      columns.push_back(sought_[k].column);
      row.push_back(sought_[k].at(best->place[k]));
    }
    MeasureResult result = as_result(plan_, outcome_at(best->place), columns, row);
    judge(*best, result);
    return result;
  }

 private:
  std::size_t find(const std::string& measure) {
    return plan_.find_or_add(plan_.source("the goal", std::string(trim(measure))));
  }

  void add_target(const std::string& measure, const std::string& level) {
    aims_.push_back(
        {.measure = find(measure), .text = plan_.source("--target", std::string(trim(level)))});
  }

  void add_limits(Requirement& requirement) {
    requirement.resolve(plan_);
    for (const auto& [name, level, upper] : requirement.limits(plan_)) {
      const auto measure = std::ranges::find(columns_, name, &Column::name) - columns_.begin();
      aims_.push_back({static_cast<std::size_t>(measure), level, upper ? 1.0 : -1.0});
    }
  }

  /// The search starts from the netlist's value, if that is in the range.
  void add_value(const Assignment& given) {
    const std::string name(trim(given.name));
    if (std::ranges::count(names_, name) > 0)
      throw InputError("--vary names " + quote(name) + " twice");
    names_.push_back(name);
    if (trim(given.value).empty()) {
      const Dial dial = read_start(*family_, name);
      sought_.push_back({{name, unit_of(dial)}, dial.nominal.value_or(0)});
      programme_.lower.push_back(-std::log(widest_factor));
      programme_.upper.push_back(std::log(widest_factor));
      return start_.push_back(0);
    }
    const auto [column, first, last] = read_range(*family_, given);
    const Sought& value =
        sought_.emplace_back(column, first, first * last > 0 ? 0 : last - first, true);
    const double end = value.place_of(last);
    programme_.lower.push_back(std::min(end, 0.0));
    programme_.upper.push_back(std::max(end, 0.0));
    Dials dials = {{name, {}}};
    static_cast<void>(family_->at({}, dials));
    const double own = value.place_of(dials[name].nominal.value_or(Reading().value));
    start_.push_back(own / end >= 0 && own / end <= 1 && value.at(own) != 0 ? own : 0.487 * end);
  }

  [[nodiscard]] std::vector<Assignment> assignments(std::span<const double> place) const {
    std::vector<Assignment> values;
    values.reserve(place.size());
    for (std::size_t k = 0; k < place.size(); ++k)
      values.emplace_back(names_[k], sought_[k].at(place[k]));
    return values;
  }

  [[nodiscard]] Outcome outcome_at(std::span<const double> place) const {
    Dials none;
    return take_measures(plan_, *family_, assignments(place), none, options_.measuring.progress);
  }

  /// Each measure, with its slopes by the search's variables. Empty if the model cannot be bound.
  [[nodiscard]] std::vector<Dual> measures_at(std::span<const double> place,
                                              const ProgressCallback& progress) const {
    try {
      const Outcome outcome =
          take_gradient(plan_, Member(*family_, assignments(place), {}, names_), progress).outcome;
      std::vector<Dual> measures;
      for (std::size_t j = 0; j < columns_.size(); ++j) {
        Dual& measure = measures.emplace_back(outcome.attained[j], outcome.slopes[j]);
        for (std::size_t k = 0; k < place.size(); ++k)
          measure.slopes[k] *= sought_[k].rate(place[k]);
      }
      return measures;
    } catch (const InputError&) {
      return {};
    }
  }

  /// A measure is as large as its level, or failing that as what the variables do to it at first.
  [[nodiscard]] static double size_of(const Dual& measure, double level) {
    double size = std::abs(level);
    for (const double slope : measure.slopes)
      size = std::max(size, (level == 0 ? 1 : 1e-2) * std::abs(slope));
    return size > 0 && std::isfinite(size) ? size : 1;
  }

  [[nodiscard]] std::optional<Programme::Sample> sample(const std::vector<Dual>& measures,
                                                        const std::vector<Dual>& first) const {
    if (measures.empty()) return std::nullopt;
    Programme::Sample result;
    if (cost_) {
      const double sign = options_.goal == Goal::Least ? 1 : -1;
      result.cost = sign / size_of(first[*cost_], first[*cost_].value) * measures[*cost_];
    }
    for (const Aim& aim : aims_) {
      const bool is_limit = result.constraints.size() >= programme_.equalities;
      const Dual miss = measures[aim.measure] - Dual{aim.level};
      result.constraints.push_back(aim.sign / size_of(first[aim.measure], aim.level) * miss +
                                   Dual{is_limit ? tolerances_met * effort_.tolerance : 0});
    }
    const auto is_finite = [](const Dual& each) {
      return std::isfinite(std::accumulate(each.slopes.begin(), each.slopes.end(), each.value));
    };
    if (!is_finite(result.cost) || !std::ranges::all_of(result.constraints, is_finite))
      return std::nullopt;
    return result;
  }

  [[nodiscard]] std::vector<double> start_number(std::size_t attempt) const {
    std::vector<double> start = start_;
    for (std::size_t k = 0; k < start.size() && attempt > 0; ++k) {
      const double share = uniform(attempt, k);
      start[k] = sought_[k].has_range ? std::lerp(programme_.lower[k], programme_.upper[k], share)
                                      : (2 * share - 1) * std::log(start_factor);
    }
    return start;
  }

  [[nodiscard]] std::optional<Optimum> descend(std::size_t attempt,
                                               const ProgressCallback& progress) const {
    Programme programme = programme_;
    std::vector<Dual> first;
    programme.sample = [&](std::span<const double> place) {
      const std::vector<Dual> measures = measures_at(place, progress);
      if (first.empty()) first = measures;
      return sample(measures, first);
    };
    auto found = optimise(programme, start_number(attempt));
    // Each start has its own scale, so costs are compared without it.
    if (found && cost_) found->sample.cost.value *= size_of(first[*cost_], first[*cost_].value);
    return found;
  }

  [[nodiscard]] bool is_met(const Optimum& optimum) const {
    return optimum.violation <= tolerances_met * effort_.tolerance;
  }

  /// Of optima that are as good, the earlier start's stays.
  [[nodiscard]] bool is_better(const Optimum& a, const Optimum& b) const {
    if (!is_met(a) || !is_met(b)) return !is_met(b) && a.violation < b.violation;
    const double cost = b.sample.cost.value;
    return a.sample.cost.value < cost - 100 * effort_.tolerance * std::abs(cost);
  }

  /// Targets need only one solution, but the least of a measure may be in another valley.
  [[nodiscard]] std::optional<Optimum> search() const {
    std::optional<Optimum> best = descend(0, options_.measuring.progress);
    if (best && is_met(*best) && !cost_) return best;
    std::vector<std::optional<Optimum>> others(effort_.starts - 1);
    in_parallel(
        others.size(), options_.threads, options_.measuring.progress,
        [&](std::size_t k, const ProgressCallback& go_on) { others[k] = descend(k + 1, go_on); });
    for (auto& other : others) {
      if (other && (!best || is_better(*other, *best))) best = std::move(other);
    }
    return best;
  }

  [[nodiscard]] std::string where(std::span<const double> place) const {
    std::vector<std::string> values;
    values.reserve(place.size());
    for (std::size_t k = 0; k < place.size(); ++k) {
      values.push_back(fmt::format(
          "{} = {}", names_[k], format_quantity(sought_[k].at(place[k]), sought_[k].column.unit)));
    }
    return join_words(values);
  }

  [[nodiscard]] SolverError shortfall(const Optimum& nearest) const {
    const Outcome outcome = outcome_at(nearest.place);
    std::vector<std::string> misses;
    std::vector<std::string> near_misses;  // that the printed digits do not show
    for (std::size_t k = 0; k < aims_.size(); ++k) {
      const double miss = nearest.sample.constraints[k].value;
      const bool is_target = k < programme_.equalities;
      if ((is_target ? std::abs(miss) : miss) <= tolerances_met * effort_.tolerance) continue;
      const Column& column = columns_[aims_[k].measure];
      const char* const side = aims_[k].sign > 0 ? "below " : "above ";
      const std::string found = format_quantity(outcome.values[aims_[k].measure], column.unit);
      const std::string wanted = format_quantity(aims_[k].level, column.unit);
      if (found == wanted) {
        near_misses.push_back(fmt::format("{} just misses {}", column.name, wanted));
        continue;
      }
      misses.push_back(
          fmt::format("{} is {} and not {}{}", column.name, found, is_target ? "" : side, wanted));
    }
    if (misses.empty()) misses = near_misses;
    return SolverError(
        fmt::format("no values were found that meet every goal; at the nearest, {}, {}",
                    where(nearest.place), join_words(misses)),
        programme_.equalities > names_.size()
            ? "there are more targets than values; vary more, or make some targets limits"
            : "widen a range, or start nearer with --set; 'galvo sensitivity' shows what each "
              "value does");
  }

  void judge(const Optimum& best, MeasureResult& result) const {
    for (std::size_t k = 0; k < sought_.size() && cost_; ++k) {
      const double room =
          std::min(best.place[k] - programme_.lower[k], programme_.upper[k] - best.place[k]);
      // With no range, a search that has gone this far has only stopped for want of any slope.
      if (!sought_[k].has_range && room < std::log(start_factor)) {
        const std::string range = "give a range: --vary " + names_[k] + "=FROM:TO";
        throw SolverError(
            fmt::format("{} has no {} value: it goes on improving as far as {}",
                        columns_[*cost_].name, options_.goal == Goal::Least ? "least" : "greatest",
                        where(best.place)),
            best.place[k] < 0 ? range + "; with none, a value keeps its sign" : range);
      }
      if (room > effort_.tolerance) continue;
      result.diagnostics.push_back(
          {Severity::Note, quote(names_[k]) + " is at an end of its range"});
    }
    if (!cost_ && programme_.equalities < names_.size()) {
      result.diagnostics.push_back(
          {Severity::Note, "there are more values than targets, so this is one solution of many"});
    }
    if (best.converged || !cost_) return;
    result.sure = false;
    result.diagnostics.push_back({Severity::Warning,
                                  "galvo is not sure of this: the search did not come to rest",
                                  "start from these values, with --set"});
  }

  const SeekOptions& options_;
  MeasurePlan plan_;
  std::unique_ptr<Family> family_;
  std::vector<Column> columns_;
  std::optional<std::size_t> cost_;
  std::vector<Aim> aims_;  // the targets come first
  std::vector<std::string> names_;
  std::vector<Sought> sought_;
  std::vector<double> start_;
  Programme programme_;
  Thoroughness effort_{};
};

}  // namespace

MeasureResult seek_jointly(const Network& model, const SeekOptions& options) {
  return JointSeeker(model, options).run();
}

}  // namespace galvo::design
