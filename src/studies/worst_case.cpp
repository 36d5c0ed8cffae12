#include "studies/worst_case.hpp"

#include "studies/gradient.hpp"
#include "studies/sqp.hpp"

namespace galvo {
namespace {

/// With no more values than this, every corner is tried.
constexpr std::size_t most_values_in_corners = 6;
/// As a share of each tolerance. A measure is level at an extreme inside, so this is ample.
constexpr double worst_case_tolerance = 1e-4;

/// Each value's share of its tolerance, from -1 to 1.
using Shares = std::vector<double>;

class WorstCases {
 public:
  WorstCases(const MeasurePlan& plan, const Family& family, std::span<const Assignment> values,
             std::span<const Spread> spreads, const ProgressCallback& progress)
      : plan_(plan), family_(family), values_(values), spreads_(spreads), progress_(progress) {
    for (const Spread& spread : spreads) names_.push_back(spread.dial);
    const std::size_t corners = spreads.size() <= most_values_in_corners ? 1U << spreads.size() : 0;
    for (std::size_t corner = 0; corner < corners; ++corner) {
      Shares shares;
      for (std::size_t k = 0; k < spreads.size(); ++k)
        shares.push_back((corner >> k) % 2 == 0 ? -1 : 1);
      visit(shares);
    }
    // A balanced bridge has no slopes to go by, and stays balanced if all its values move alike.
    for (std::size_t k = 0; corners == 0 && k < spreads.size(); ++k) {
      Shares shares(spreads.size(), 1);
      shares[k] = -1;
      visit(shares);
    }
    nominal_ = sloped(Shares(spreads.size()));
    for (const Dual& measure : nominal_) {
      for (const double sign : {-1, 1}) {
        Shares shares;
        for (std::size_t k = 0; k < spreads.size(); ++k)
          shares.push_back(measure.slope(k) < 0 ? -sign : sign);
        visit(shares);
      }
    }
  }

  /// Where `sign` times a measure is least. A point at which it has no value is worse than any.
  [[nodiscard]] Dials find(std::size_t measure, double sign) {
    const auto cost = [&](const auto& point) {
      const double value = sign * point.second[measure];
      return std::isnan(value) ? -HUGE_VAL : value;
    };
    const auto best = std::ranges::min_element(visited_, {}, cost);
    double range = 0;
    for (const auto& point : visited_) range = std::max(range, cost(point) - cost(*best));
    const Shares start = best->first;
    if (!(range > 0 && range < HUGE_VAL)) return dials_at(start);
    const auto sample = [&](std::span<const double> place) -> std::optional<Programme::Sample> {
      const Dual value = sign / range * sloped({place.begin(), place.end()})[measure];
      const auto is_finite = [](double each) { return std::isfinite(each); };
      if (!is_finite(value.value) || !std::ranges::all_of(value.slopes, is_finite))
        return std::nullopt;
      return Programme::Sample{value};
    };
    const auto found = optimise(
        {sample, Shares(start.size(), -1), Shares(start.size(), 1), 0, worst_case_tolerance},
        start);
    return dials_at(found ? found->place : start);
  }

 private:
  [[nodiscard]] Dials dials_at(const Shares& shares) const {
    Dials dials;
    for (const Assignment& value : values_) dials[value.name];
    for (std::size_t k = 0; k < shares.size(); ++k) dials[names_[k]] = spreads_[k].at(shares[k]);
    return dials;
  }

  void visit(const Shares& shares) {
    if (visited_.contains(shares)) return;
    Dials dials = dials_at(shares);
    visited_[shares] = take_measures(plan_, family_, values_, dials, progress_).values;
  }

  /// The measures, with their slopes by the shares.
  const std::vector<Dual>& sloped(const Shares& shares) {
    const auto [known, added] =
        sloped_.try_emplace(shares, plan_.columns().size(), Dual{Reading().value});
    std::vector<Dual>& measures = known->second;
    if (!added) return measures;
    try {
      const Member member(family_, values_, dials_at(shares), names_);
      const Outcome outcome = take_gradient(plan_, member, progress_).outcome;
      visited_[shares] = outcome.values;
      for (std::size_t j = 0; j < measures.size(); ++j) {
        measures[j] = {outcome.values[j], outcome.slopes[j]};
        for (std::size_t k = 0; k < shares.size(); ++k) {
          const Spread& spread = spreads_[k];
          const double nominal = member.value(k) / spread.at(shares[k]).factor;
          measures[j].slopes[k] *= spread.size * (spread.relative ? nominal : 1);
        }
      }
    } catch (const InputError&) {
      visit(shares);  // the row that has these values reports it
    }
    return measures;
  }

  const MeasurePlan& plan_;
  const Family& family_;
  std::span<const Assignment> values_;
  std::span<const Spread> spreads_;
  const ProgressCallback& progress_;
  std::vector<std::string> names_;
  std::vector<Dual> nominal_;
  std::map<Shares, std::vector<double>> visited_;
  std::map<Shares, std::vector<Dual>> sloped_;
};

}  // namespace

std::vector<Dials> find_worst_cases(const MeasurePlan& plan, const Family& family,
                                    std::span<const Assignment> values,
                                    std::span<const Spread> spreads,
                                    const ProgressCallback& progress) {
  WorstCases cases(plan, family, values, spreads, progress);
  std::vector<Dials> found;
  for (std::size_t measure = 0; measure < plan.columns().size(); ++measure) {
    for (const double sign : {1, -1}) found.push_back(cases.find(measure, sign));
  }
  return found;
}

}  // namespace galvo
