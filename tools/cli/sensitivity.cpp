#include <fmt/format.h>

#include <cmath>

#include "commands.hpp"
#include "json.hpp"
#include "terminal.hpp"

namespace galvo::cli {
namespace {

/// An influence below this share of the largest is only the error of the solution.
constexpr double least_shown_influence = 1e-7;

std::string sensitivity_json(const SensitivityResult& result) {
  Json document;
  for (const auto& [measure, value, influences, differenced] : result.measures) {
    document["measures"][measure.name] = {
        {"value", value}, {"unit", measure.unit}, {"differenced", differenced}};
    for (const Influence& each : influences) {
      document["values"][each.name.name] = {{"value", each.value}, {"unit", each.name.unit}};
      document["sensitivities"][measure.name][each.name.name] = each.derivative;
      document["relative"][measure.name][each.name.name] = each.relative;
    }
  }
  return dump(document);
}

std::string per_unit(const std::string& above, const std::string& below) {
  if (below.empty()) return above.empty() ? "" : " " + above;
  return fmt::format(" {}per {}", above.empty() ? "" : above + " ", below);
}

std::string sensitivity_text(const Model& model, const SensitivityResult& result) {
  std::string text = heading(model.title());
  for (const auto& [measure, value, influences, differenced] : result.measures) {
    std::vector<std::vector<std::string>> rows = {{"of", "value", "% per %", "derivative"}};
    const auto weight = [](const Influence& each) {
      return std::abs(each.derivative * each.value);
    };
    for (const Influence& each : influences) {
      const bool none =
          each.value != 0 && weight(each) < least_shown_influence * weight(influences.front());
      const double relative = std::abs(each.relative) < 5e-5 ? 0 : each.relative;
      rows.push_back({each.name.name, format_quantity(each.value, each.name.unit),
                      std::isnan(relative) ? "" : fmt::format("{:.4f}", relative),
                      std::isnan(each.derivative)
                          ? "none"
                          : fmt::format("{:.5g}{}", none ? 0 : each.derivative,
                                        per_unit(measure.unit, each.name.unit))});
    }
    text += fmt::format("{}{} = {}\n{}", &measure == &result.measures.front().measure ? "" : "\n",
                        printable(measure.name), format_quantity(value, measure.unit),
                        grid(rows, true, true));
  }
  return text;
}

}  // namespace

Status run_sensitivity(const Arguments& arguments) {
  SensitivityOptions options{measure_options(arguments), arguments.of};
  const Model model = open_model(arguments, {".json", ".txt"}, arguments.measures.empty());
  const SensitivityResult result =
      with_progress(options.measuring.progress, [&] { return sensitivity(model, options); });
  print(result.diagnostics);
  write_report(sensitivity_text(model, result), sensitivity_json(result), arguments);
  return result.sure ? Done : NotSure;
}

}  // namespace galvo::cli
