#include "studies/gradient.hpp"

#include <fmt/format.h>

#include "base/dual.hpp"
#include "base/text.hpp"

namespace galvo {
namespace {

/// Differences are over these shares of a value, and the second serves if the first is in doubt.
constexpr std::array difference_steps = {2e-3, 1e-4};
constexpr double difference_rtol = 1e-10;
/// The estimated error that puts one in doubt, as a share of itself. It is measured against at
/// least the second share of its measure, for a change of the value by its own size.
constexpr double most_difference_error = 1e-3;
constexpr double least_difference_scale = 1e-3;
/// An offset that matters less than that is tried again over steps that are longer by this factor,
/// as long as they are below this much in SI.
constexpr double longer_difference = 300;
constexpr double longest_difference = 0.1;
/// The error that a corner gives is the same over any step, to within this share.
constexpr double same_miss = 0.1;
/// About the share of itself by which a measure differs between two solutions that should agree.
constexpr double measure_noise = 10 * difference_rtol;

struct Difference {
  double slope = Reading().value;
  double error = HUGE_VAL;  ///< As a share of its scale.
  double miss = HUGE_VAL;   ///< The same error, as a slope.
  double noise = 0;         ///< What the measure's own noise may do to the slope.

  [[nodiscard]] double bound() const { return miss + noise; }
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
      all.push_back(
          {slope, error == 0 ? 0 : error / scale, error, measure_noise * std::abs(here[j]) / step});
    }
    return all;
  }

  /// A tiny value that is added to a large one moves no measure by more than its noise. Longer
  /// steps then stand, for as long as they agree with the shorter. Two that miss alike show a
  /// corner.
  void lengthen(const std::vector<double>& here, double size, std::vector<bool> open,
                std::vector<Difference>& best) const {
    std::vector<Difference> last = best;
    double share = difference_steps.front();
    while (share * longer_difference * size < longest_difference) {
      share *= longer_difference;
      for (std::size_t j = 0; j < here.size(); ++j) {
        open[j] = open[j] && best[j].error <= most_difference_error &&
                  best[j].bound() > most_difference_error * std::abs(best[j].slope);
      }
      if (std::ranges::count(open, true) == 0) return;
      const std::vector<Difference> found = estimates(here, size, share);
      for (std::size_t j = 0; j < here.size(); ++j) {
        const auto [slope, error, miss, noise] = found[j];
        open[j] = open[j] && std::abs(slope - best[j].slope) <= best[j].bound();
        if (!open[j]) continue;
        if (miss <= noise + most_difference_error * std::abs(slope)) {
          best[j] = {slope, best[j].error, miss, noise};
        } else if (std::abs(miss - last[j].miss) < same_miss * miss) {
          best[j].error = HUGE_VAL;
        }
      }
      last = found;
    }
  }

 private:
  const MeasurePlan& plan_;
  const Member& member_;
  std::size_t k_;
  const ProgressCallback& progress_;
};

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
    if (member.is_signed(k)) differencer.lengthen(here, size, gradient.differenced, best);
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
  for (const std::string& name : names) {
    const Dial& dial = dials_[name];
    at_.push_back(dial.moved(dial.nominal.value_or(0)));
    const bool of_part = name.ends_with(".value") || family.nominal().part_names.find(name);
    neighbours.values.push_back({std::abs(at_.back()), of_part && !dial.on_parameter});
  }
  neighbours.at = [this](std::size_t k, double change) { return neighbour(k, change); };
}

Dials Member::moved(std::size_t k, double change) const {
  Dials dials = dials_;
  dials[names[k]].offset += change;
  return dials;
}

Neighbour Member::neighbour(std::size_t k, double change) const {
  Dials dials = moved(k, change * unit(k));
  std::shared_ptr<Network> network = family.at(values, dials);
  const Dial& dial = dials[names[k]];
  return {std::move(network), (dial.moved(dial.nominal.value_or(0)) - at_[k]) / unit(k)};
}

Gradient take_gradient(const MeasurePlan& plan, const Member& member,
                       const ProgressCallback& progress) {
  Dials dials = member.moved(0, 0);
  Gradient gradient{take_measures(plan, member.family, member.values, dials, progress,
                                  {.neighbours = &member.neighbours})};
  Outcome& outcome = gradient.outcome;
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
