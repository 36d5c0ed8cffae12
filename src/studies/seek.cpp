#include <fmt/format.h>

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/spacing.hpp"
#include "base/text.hpp"
#include "galvo/quantity.hpp"
#include "studies/outcome.hpp"
#include "studies/parallel.hpp"
#include "studies/scan.hpp"
#include "studies/studies.hpp"
#include "studies/variation.hpp"

namespace galvo::design {
namespace {

/// How closely a scan follows a measure, as a part of its range, and with how many more values.
struct Effort {
  double tolerance;
  std::size_t values;
};
constexpr Effort by_runs{1e-4, 200};  // a run is good to no more, and is slow
constexpr Effort by_algebra{1e-9, 1200};
constexpr std::size_t values_a_round = 16;

class Seeker {
 public:
  Seeker(const Network& model, const SeekOptions& options)
      : options_(options),
        name_(trim(options.vary.name)),
        plan_(model, options.measuring),
        measure_(plan_.find_or_add(plan_.source("the goal", std::string(trim(options.measure))))),
        family_(model, plan_.signals(), "--vary") {
    plan_.resolve(family_.nominal());
    column_ = plan_.columns()[measure_];
    if (options.goal == Goal::Target)
      target_ = plan_.level(plan_.source("--target", std::string(trim(options.target))), measure_);
  }

  MeasureResult run() {
    if (trim(options_.vary.value).empty()) {
      scan_outward();
    } else {
      scan_range();
    }
    if (std::ranges::all_of(misses_, [](const auto& each) { return std::isnan(each.second); }))
      solve(start_, options_.measuring.progress).fail();
    refine_scan();
    const double value = options_.goal == Goal::Target ? find_root() : find_least();
    MeasureResult result =
        as_result(plan_, solve(value, options_.measuring.progress), {{name_, unit_}}, {value});
    result.diagnostics.insert(result.diagnostics.end(), notes_.begin(), notes_.end());
    return result;
  }

 private:
  using Interval = std::pair<double, double>;

  [[nodiscard]] Outcome solve(double value, const ProgressCallback& progress) const {
    Dials none;
    return take_measures(plan_, family_, std::array{Assignment(name_, value)}, none, progress);
  }

  /// What is to be zero, or least.
  [[nodiscard]] double miss_of(const Outcome& outcome) const {
    return (options_.goal == Goal::Greatest ? -1 : 1) * (outcome.attained[measure_] - target_);
  }

  double miss(double value) {
    const Outcome outcome = solve(value, options_.measuring.progress);
    if (std::isnan(miss_of(outcome))) {
      throw SolverError(fmt::format("at {}, {}", where(value), outcome.problem),
                        "narrow the range, so that it leaves that value out");
    }
    return miss_of(outcome);
  }

  [[nodiscard]] std::string where(double value) const {
    return fmt::format("{} = {}", name_, format_quantity(value, unit_));
  }

  void scan(std::vector<double> values) {
    std::erase_if(values, [&](double value) { return misses_.contains(value); });
    std::vector<double> found(values.size());
    in_parallel(values.size(), options_.threads, options_.measuring.progress,
                [&](std::size_t k, const ProgressCallback& go_on) {
                  found[k] = miss_of(solve(values[k], go_on));
                });
    for (std::size_t k = 0; k < values.size(); ++k) misses_[values[k]] = found[k];
  }

  void scan_range() {
    const auto [column, first, last] = read_range(family_, options_.vary);
    unit_ = column.unit;
    start_ = first;
    family_.prepare(std::array{Assignment(name_, last == 0 ? first : last)});
    scan(spaced(first, last, 33, first * last > 0));
  }

  /// By half octaves, until the goal lies between two values.
  void scan_outward() {
    const Dial dial = read_start(family_, name_);
    unit_ = unit_of(dial);
    start_ = dial.nominal.value_or(0);
    family_.prepare(std::array{Assignment(name_, start_)});
    for (int reach = 2; reach <= 40; reach += 2) {
      std::vector<double> values;
      for (int k = -reach; k <= reach; ++k) values.push_back(start_ * std::exp2(k / 2.0));
      scan(values);
      if (options_.goal == Goal::Target ? !brackets().empty() : is_inside(best())) return;
    }
  }

  [[nodiscard]] bool takes_runs() const {
    return std::ranges::count(plan_.calls(), Analysis::Transient, &Call::analysis) > 0;
  }

  /// Adds values wherever the measure bends too sharply for those that are there.
  void refine_scan() {
    const Effort effort = takes_runs() ? by_runs : by_algebra;
    for (std::size_t left = effort.values; left > 0;) {
      auto places = places_to_refine(misses_, effort.tolerance);
      if (places.empty()) return;
      places.resize(std::min({places.size(), left, values_a_round}));
      left -= places.size();
      scan(std::move(places));
    }
  }

  [[nodiscard]] std::vector<Interval> brackets() const {
    std::vector<Interval> found;
    const std::pair<const double, double>* before = nullptr;
    for (const auto& each : misses_) {
      if (each.second == 0) found.emplace_back(each.first, each.first);
      if (before != nullptr && before->second * each.second < 0)
        found.emplace_back(before->first, each.first);
      before = &each;
    }
    return found;
  }

  using Place = Samples::const_iterator;

  [[nodiscard]] Place best() const {
    return std::ranges::min_element(misses_, {}, [&](const auto& each) {
      const double size = options_.goal == Goal::Target ? std::abs(each.second) : each.second;
      return std::isnan(size) ? HUGE_VAL : size;
    });
  }

  /// Whether the measure is worse, by more than its own error, somewhere on each side.
  [[nodiscard]] bool is_inside(Place place) const {
    const auto worse = [&](const auto& each) {
      return each.second > place->second + 1e-6 * std::abs(place->second);
    };
    return std::any_of(misses_.cbegin(), place, worse) && std::any_of(place, misses_.cend(), worse);
  }

  [[nodiscard]] std::string searched() const {
    return fmt::format("from {} to {}", where(misses_.begin()->first),
                       format_quantity(misses_.rbegin()->first, unit_));
  }

  /// The scan may have only grazed a peak that is narrower than its finest gap, so the gaps beside
  /// the nearest miss are halved until the target is passed or no number lies in them.
  void climb_to_target() {
    for (int halving = 0; halving < std::numeric_limits<double>::digits && brackets().empty();
         ++halving) {
      const auto place = best();
      if (place == misses_.begin() || std::next(place) == misses_.end()) return;
      scan({std::midpoint(std::prev(place)->first, place->first),
            std::midpoint(place->first, std::next(place)->first)});
    }
  }

  double find_root() {
    if (!takes_runs()) climb_to_target();
    auto found = brackets();
    if (found.empty()) {
      throw SolverError(
          fmt::format("{} does not reach {} {}; the nearest is {}, at {}", column_.name,
                      format_quantity(target_, column_.unit), searched(),
                      format_quantity(target_ + best()->second, column_.unit),
                      where(best()->first)),
          "try another range; 'galvo sweep' shows how the measure varies");
    }
    const auto exact = [](const Interval& each) { return each.first == each.second; };
    const auto hit = std::ranges::find_if(found, exact);
    const auto hits = [&](double value) {
      return miss_of(solve(value, options_.measuring.progress)) == 0;
    };
    if (std::ranges::count_if(found, exact) > 1 ||
        (hit != found.end() && hit->first != 0 &&
         (hits(0.99 * hit->first) || hits(1.01 * hit->first)))) {
      throw SolverError(
          fmt::format("{} is {} over a whole range, as at {}, so that picks out no value",
                      column_.name, format_quantity(target_, column_.unit), where(hit->first)),
          "aim a little to one side; for critical damping, use --target 'damping()=1'");
    }
    std::ranges::stable_sort(found, {},
                             [&](const Interval& each) { return std::abs(each.first - start_); });
    std::optional<double> root;
    double jump = 0;
    for (const auto& [low, high] : found) {
      if (root) {
        notes_.push_back({.severity = Severity::Note,
                          .message = fmt::format("the measure also passes the target near {}",
                                                 where((low + high) / 2))});
        break;
      }
      jump = refine(low, high);
      const double span = std::abs(misses_[high] - misses_[low]);
      if (std::abs(miss(jump)) <= 1e-4 * std::max(std::abs(target_), 1e-2 * span)) root = jump;
    }
    if (root) return *root;
    throw SolverError(
        fmt::format("{} jumps past {} at {}, and does not take that value", column_.name,
                    format_quantity(target_, column_.unit), where(jump)),
        "take a value just to one side; 'galvo sweep' shows how the measure varies");
  }

  double refine(double low, double high) {
    if (low == high) return low;
    std::uintmax_t steps = 100;
    const double least = 1e-12 * (high - low);
    const auto close = [&](double a, double b) { return b - a <= 1e-10 * std::abs(a) + least; };
    const auto [a, b] = boost::math::tools::toms748_solve(
        [&](double x) { return miss(x); }, low, high, misses_[low], misses_[high], close, steps);
    return (a + b) / 2;
  }

  double find_least() {
    const auto place = best();
    const auto usable = [&](Place other) { return std::isnan(other->second) ? place : other; };
    const double low = usable(place == misses_.begin() ? place : std::prev(place))->first;
    const double high = usable(std::next(place) == misses_.end() ? place : std::next(place))->first;
    std::uintmax_t steps = 100;
    const auto [part, least] = boost::math::tools::brent_find_minima(
        [&](double u) { return miss(std::lerp(low, high, u)); }, 0.0, 1.0, 22, steps);
    const auto beside = [&](double shift) { return miss(std::lerp(low, high, part + shift)); };
    if (least < 0 && part > 1e-4 && part < 1 - 1e-4 &&
        std::min(beside(-1e-5), beside(1e-5)) > least / 2) {
      throw SolverError(
          fmt::format("{} has no bound near {}", column_.name, where(std::lerp(low, high, part))),
          "add the loss that limits it; if it has one, narrow the range");
    }
    if (least < place->second - 1e-9 * std::abs(least)) misses_[std::lerp(low, high, part)] = least;
    if (is_inside(best())) return best()->first;
    const std::string message = fmt::format(
        "{} has no {} value inside the search {}: the best is at an end, {}", column_.name,
        options_.goal == Goal::Least ? "least" : "greatest", searched(), where(best()->first));
    if (trim(options_.vary.value).empty())
      throw SolverError(message, "give a range: --vary " + name_ + "=FROM:TO");
    notes_.push_back(
        {.severity = Severity::Warning, .message = message, .help = "widen the range"});
    return best()->first;
  }

  const SeekOptions& options_;
  std::string name_;
  std::string unit_;
  MeasurePlan plan_;
  std::size_t measure_;
  Family family_;
  Column column_;
  double target_ = 0;
  double start_ = 0;
  Samples misses_;  // by value
  std::vector<Diagnostic> notes_;
};

}  // namespace

MeasureResult seek(const Network& model, const SeekOptions& options) {
  const bool alone =
      options.also_vary.empty() && options.targets.empty() && options.requirements.empty();
  return alone ? Seeker(model, options).run() : seek_jointly(model, options);
}

}  // namespace galvo::design
