#include "solver/integrate/assumption_watch.hpp"

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <boost/math/tools/roots.hpp>
#include <functional>

namespace galvo {
namespace {

/// A step is searched to this many bits of its length, which is as far as a minimum can be placed.
constexpr int search_bits = 26;

/// The first share of a step at which `margin` is negative. `samples` are evenly spaced in it.
std::optional<double> first_failing_share(const std::function<double(double)>& margin,
                                          const std::vector<double>& samples) {
  const double spacing = 1 / static_cast<double>(samples.size() - 1);
  auto lowest = std::ranges::find_if(samples, [](double value) { return value < 0; });
  if (lowest == samples.begin()) return 0;
  if (lowest == samples.end()) lowest = std::ranges::min_element(samples);
  double failed = spacing * static_cast<double>(lowest - samples.begin());
  const double held = std::max(failed - spacing, 0.0);
  if (!(*lowest < 0)) {
    // The samples of a parabola that touches zero differ at least fourfold.
    if (!(2 * *lowest < std::ranges::max(samples))) return std::nullopt;
    const auto [place, least] = boost::math::tools::brent_find_minima(
        margin, held, std::min(failed + spacing, 1.0), search_bits);
    if (!(least < 0)) return std::nullopt;
    failed = place;
  }
  return boost::math::tools::bisect(
             [&](double share) { return margin(share) < 0 ? -1.0 : 1.0; }, held, failed,
             [](double a, double b) { return b - a < std::ldexp(1, -search_bits); })
      .second;
}

}  // namespace

AssumptionWatch::AssumptionWatch(const Dae& dae)
    : dae_(dae), margins_(dae.assumptions.margins), values_(dae.assumptions.entries.size() + 1) {}

std::optional<AssumptionWatch::Failure> AssumptionWatch::find(Stepper& stepper,
                                                              const EvaluationContext& context,
                                                              double from, double to) {
  const std::size_t count = dae_.assumptions.entries.size();
  if (count == 0) return std::nullopt;
  const auto time_at = [&](double share) { return std::lerp(from, to, share); };
  const auto evaluate = [&](double share) {
    const double time = time_at(share);
    margins_.evaluate(stepper.interpolate(time, {}).data(), context.after(time), values_);
  };
  std::vector<std::vector<double>> samples(count);
  const int intervals = 2 * stepper.pieces();
  for (int j = 0; j <= intervals; ++j) {
    evaluate(static_cast<double>(j) / intervals);
    for (std::size_t k = 0; k < count; ++k) samples[k].push_back(values_[k + 1]);
  }
  std::optional<Failure> first;
  for (std::size_t k = 0; k < count; ++k) {
    const auto margin = [&](double share) {
      evaluate(share);
      return values_[k + 1];
    };
    const auto share = first_failing_share(margin, samples[k]);
    if (share && (!first || time_at(*share) < first->elapsed)) first = {k, time_at(*share)};
  }
  return first;
}

std::optional<std::size_t> AssumptionWatch::find(std::span<const double> y,
                                                 const EvaluationContext& context) {
  margins_.evaluate(y.data(), context, values_);
  const auto failed = std::ranges::find_if(values_, [](double value) { return value < 0; });
  if (failed == values_.end()) return std::nullopt;
  return static_cast<std::size_t>(failed - values_.begin()) - 1;
}

SolverError AssumptionWatch::error(std::size_t entry, std::string_view when) const {
  const auto& [part, failure, help] = dae_.assumptions.entries[entry];
  return SolverError(
      {dae_.labels->about({.of = Unknown::Of::Part, .subject = part}, Severity::Error,
                          std::string(when) + ", " + failure, help)});
}

}  // namespace galvo
