#include "studies/gradient.hpp"

#include <fmt/format.h>

#include "base/dual.hpp"
#include "base/text.hpp"

namespace galvo {
namespace {

/// The share of a value by which its twins differ from it. The rounding of a term then leaves nine
/// digits of its derivative, and the curvature of sin(w t) leaves four until w t is 1e5.
constexpr double twin_step = 0x1p-22;

/// Differences are over these shares of a value, and the second serves if the first is in doubt.
constexpr std::array difference_steps = {2e-3, 1e-4};
constexpr double difference_rtol = 1e-10;
/// The estimated error that puts one in doubt, as a share of itself. It is measured against at
/// least the second share of its measure, for a change of the value by its own size.
constexpr double most_difference_error = 1e-3;
constexpr double least_difference_scale = 1e-3;

struct Difference {
  double slope = Reading().value;
  double error = HUGE_VAL;  ///< As a share of its scale.
};

/// Of all the measures by one value.
class Differencer {
 public:
  Differencer(const MeasurePlan& plan, const Member& member, std::size_t k,
              const ProgressCallback& progress)
      : plan_(plan), member_(member), k_(k), progress_(progress) {}

  /// The measures at a change of the value, at one tolerance, so that their errors are alike.
  [[nodiscard]] std::vector<double> at(double change) const {
    Dials dials = member_.moved(k_, change);
    return take_measures(plan_, member_.family, member_.values, dials, progress_,
                         {.rtol = difference_rtol})
        .values;
  }

  /// For a value that is zero: about the change that would move some measure by its own size.
  [[nodiscard]] double size(const std::vector<double>& here) const {
    if (member_.value(k_) != 0) return member_.unit(k_);
    for (int decade = -18; decade < 6; decade += 2) {
      const double change = std::pow(10.0, decade);
      const std::vector<double> there = at(change);
      for (std::size_t j = 0; j < here.size(); ++j) {
        const double share = std::abs(there[j] / here[j] - 1);
        if (share > 1e-4) return change / std::min(share, 1.0);
      }
    }
    return 1;
  }

  /// Each side's slope is extrapolated from two steps. The two differ at a corner. Where only one
  /// side has values, as at the end of a value's range, a third step checks it.
  [[nodiscard]] std::vector<Difference> estimates(const std::vector<double>& here, double size,
                                                  double share) const {
    const double step = share * size;
    std::map<int, std::vector<double>> samples;
    const auto rise = [&](int steps, std::size_t j) {
      const auto [sample, added] = samples.try_emplace(steps);
      if (added) sample->second = at(steps * step);
      return (sample->second[j] - here[j]) / (steps * step);
    };
    std::vector<Difference> all;
    for (std::size_t j = 0; j < here.size(); ++j) {
      const double above = 2 * rise(1, j) - rise(2, j);
      const double below = 2 * rise(-1, j) - rise(-2, j);
      double slope = (4 * (rise(1, j) + rise(-1, j)) - rise(2, j) - rise(-2, j)) / 6;
      double error = std::abs(above - below) + std::abs(slope - (above + below) / 2) / 10;
      if (std::isnan(slope)) {
        const int side = std::isnan(above) ? -1 : 1;
        slope = 3 * (rise(side, j) - rise(2 * side, j)) + rise(3 * side, j);
        error = std::abs(slope - (side > 0 ? above : below));
      }
      const double scale =
          std::max(std::abs(slope), least_difference_scale * std::abs(here[j]) / size);
      all.push_back({slope, error == 0 ? 0 : error / scale});
    }
    return all;
  }

 private:
  const MeasurePlan& plan_;
  const Member& member_;
  std::size_t k_;
  const ProgressCallback& progress_;
};

/// A value of zero has no size for its twins to take a share of, so they may be too far apart.
/// Whole runs check each slope by it, and a measure that they contradict loses its slopes.
void check_slopes_at_zero(const MeasurePlan& plan, const Member& member, std::size_t k,
                          const ProgressCallback& progress, Outcome& outcome) {
  const Differencer differencer(plan, member, k, progress);
  const std::vector<double> here = differencer.at(0);
  const double size = differencer.size(here);
  const std::vector<Difference> found = differencer.estimates(here, size, difference_steps.front());
  for (std::size_t j = 0; j < here.size(); ++j) {
    if (outcome.slopes[j].empty()) continue;
    const double scale =
        std::max(std::abs(found[j].slope), least_difference_scale * std::abs(here[j]) / size);
    if (std::abs(outcome.slopes[j][k] - found[j].slope) > most_difference_error * scale)
      outcome.slopes[j].clear();
  }
}

void add_doubt(const Member& member, const std::string& problem, Outcome& outcome) {
  outcome.diagnostics.push_back(
      member.family.nominal().sources.diagnostic(Severity::Warning, {}, problem));
  if (outcome.problem.empty()) outcome.problem = problem;
}

void add_differences(const MeasurePlan& plan, const Member& member,
                     const ProgressCallback& progress, Gradient& gradient) {
  const std::vector<double> here = Differencer(plan, member, 0, progress).at(0);
  for (std::size_t k = 0; k < member.names.size(); ++k) {
    const Differencer differencer(plan, member, k, progress);
    const double size = differencer.size(here);
    std::vector<Difference> best(here.size());
    const auto is_doubtful = [&](std::size_t j) {
      return gradient.differenced[j] && !(best[j].error <= most_difference_error);
    };
    for (const double share : difference_steps) {
      const std::vector<Difference> found = differencer.estimates(here, size, share);
      bool doubts = false;
      for (std::size_t j = 0; j < here.size(); ++j) {
        if (found[j].error < best[j].error) best[j] = found[j];
        doubts = doubts || is_doubtful(j);
      }
      if (!doubts) break;
    }
    for (std::size_t j = 0; j < here.size(); ++j) {
      if (gradient.differenced[j]) gradient.outcome.slopes[j].push_back(best[j].slope);
      if (!is_doubtful(j)) continue;
      const std::string& name = member.names[k];
      const std::string what =
          fmt::format("{} by {}", plan.columns()[j].name,
                      quote(name.ends_with(".value") ? name.substr(0, name.rfind('.')) : name));
      add_doubt(member,
                std::isnan(best[j].slope)
                    ? fmt::format("there is no derivative of {}: the measure has no value once "
                                  "that changes a little",
                                  what)
                    : fmt::format("galvo is not sure of the derivative of {}: the measure has a "
                                  "corner or a jump here, so it matters which way the value moves",
                                  what),
                gradient.outcome);
    }
  }
}

}  // namespace

Member::Member(const Family& of, std::span<const Assignment> set, Dials dials,
               std::vector<std::string> varied)
    : family(of),
      values(set.begin(), set.end()),
      names(std::move(varied)),
      dials_(std::move(dials)) {
  for (const std::string& name : names) dials_[name];
  static_cast<void>(family.at(values, dials_));
  for (const std::string& name : names)
    at_.push_back(dials_[name].moved(dials_[name].nominal.value_or(0)));
  neighbours = {names.size(), std::ranges::count(at_, 0) > 0,
                [this](std::size_t k) { return twins(k); }};
}

Dials Member::moved(std::size_t k, double change) const {
  Dials dials = dials_;
  dials[names[k]].offset += change;
  return dials;
}

/// At the end of a value's range, the member itself stands in for the twin beyond.
Twins Member::twins(std::size_t k) const {
  Twins both;
  for (const double side : {-1, 1}) {
    auto& network = side < 0 ? both.below : both.above;
    Dials dials = moved(k, side * twin_step * unit(k));
    try {
      network = family.at(values, dials);
      const Dial& dial = dials[names[k]];
      both.span += side * (dial.moved(dial.nominal.value_or(0)) - at_[k]) / unit(k);
    } catch (const InputError&) {
      dials = dials_;
      network = family.at(values, dials);
    }
  }
  if (!(both.span > 0)) throw NoDerivative{};
  return both;
}

Gradient take_gradient(const MeasurePlan& plan, const Member& member,
                       const ProgressCallback& progress) {
  Dials dials = member.moved(0, 0);
  Gradient gradient{take_measures(plan, member.family, member.values, dials, progress,
                                  {.neighbours = &member.neighbours})};
  Outcome& outcome = gradient.outcome;
  for (std::size_t k = 0; k < member.names.size(); ++k) {
    if (member.value(k) == 0) check_slopes_at_zero(plan, member, k, progress, outcome);
  }
  for (std::size_t j = 0; j < outcome.values.size(); ++j) {
    std::vector<double>& slopes = outcome.slopes[j];
    for (std::size_t k = 0; k < slopes.size(); ++k) slopes[k] /= member.unit(k);
    const bool has_value = std::isfinite(outcome.values[j]);
    gradient.differenced.push_back(has_value && slopes.empty());
    if (!has_value) slopes.assign(member.names.size(), Reading().value);
  }
  if (std::ranges::count(gradient.differenced, true) > 0)
    add_differences(plan, member, progress, gradient);
  return gradient;
}

}  // namespace galvo
