#include <fmt/format.h>

#include "base/text.hpp"
#include "studies/gradient.hpp"
#include "studies/studies.hpp"
#include "studies/variation.hpp"

namespace galvo::design {
namespace {

/// With nothing else to measure, they are the steady values of the probes.
MeasureOptions with_steady_values(const Network& model, MeasureOptions options) {
  if (!options.measures.empty() || options.periodic) return options;
  for (const Probe& probe : model.probes)
    options.measures.emplace_back(probe.column.name, "steady(" + probe.column.name + ")");
  return options;
}

MeasureSensitivity ranked(const Column& measure, double value, std::span<const double> slopes,
                          const std::vector<Spread>& values, const Member& member) {
  MeasureSensitivity result{measure, value};
  for (std::size_t k = 0; k < values.size(); ++k) {
    const double per_share = slopes[k] * member.value(k);
    // Adding zero drops the sign of a negative one.
    result.influences.push_back({values[k].column, member.value(k), slopes[k] + 0.0,
                                 value == 0 ? Reading().value : per_share / value + 0.0});
  }
  std::ranges::stable_sort(result.influences, std::greater(), [](const Influence& each) {
    // Values that matter alike stay in their order, whatever their last digits.
    const auto size = static_cast<float>(std::abs(each.derivative * each.value));
    return std::isnan(size) ? -HUGE_VAL : std::round(1e4 * std::log(size));
  });
  return result;
}

}  // namespace

SensitivityResult sensitivity(const Network& model, const SensitivityOptions& options) {
  const MeasureOptions measuring = with_steady_values(model, options.measuring);
  MeasurePlan plan(model, measuring);
  Family family(model, plan.signals(), "--of");
  plan.resolve(family.nominal());
  const std::vector<Spread> values = read_values(family, options.of);
  if (values.empty()) {
    throw InputError("the model has no constant value to take a derivative by",
                     "write a number of its formulas as a <param>, or name an attribute with --of");
  }
  Dials dials;
  std::vector<std::string> names;
  for (const Spread& each : values) dials[names.emplace_back(each.dial)];
  family.prepare({}, dials);
  const Member member(family, {}, dials, names);
  const auto [outcome, differenced] = take_gradient(plan, member, measuring.progress);

  const MeasureResult whole = as_result(plan, outcome);
  SensitivityResult result{.sure = whole.sure, .diagnostics = whole.diagnostics};
  std::vector<std::string> by_differences;
  const std::vector<Column> columns = plan.columns();
  for (std::size_t j = 0; j < columns.size(); ++j) {
    result.measures.push_back(
        ranked(columns[j], outcome.values[j], outcome.slopes[j], values, member));
    result.measures.back().differenced = differenced[j];
    if (differenced[j]) by_differences.push_back(quote(columns[j].name));
  }
  if (!by_differences.empty()) {
    result.diagnostics.push_back(family.nominal().sources.diagnostic(
        Severity::Note, {},
        fmt::format("the derivatives of {} are extrapolated differences, since the linearised "
                    "equations do not give them here",
                    join_words(by_differences))));
  }
  return result;
}

}  // namespace galvo::design
