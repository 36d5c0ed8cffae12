#include <fmt/format.h>

#include <iostream>

#include "commands.hpp"
#include "json.hpp"
#include "terminal.hpp"

namespace galvo::cli {
namespace {

std::string budget_text(const Model& model, const NoiseBudget& budget) {
  std::string text = heading(model.title());
  for (const auto& [column, rms, parts] : budget.probes) {
    std::vector<std::vector<std::string>> rows = {
        {column.name, format_quantity(rms, column.unit, 5), "share"}};
    for (const PartNoise& each : parts) {
      rows.push_back({"  " + each.part, format_quantity(each.rms, column.unit, 5),
                      fmt::format("{:.2f} %", 100 * each.share)});
    }
    text += (&column == &budget.probes.front().column ? "" : "\n") + grid(rows);
  }
  return text;
}

std::string budget_json(const NoiseBudget& budget) {
  Json document;
  for (const auto& [column, rms, parts] : budget.probes) {
    document["noise"][column.name] = rms;
    document["units"][column.name] = column.unit;
    document["parts"][column.name] = document["shares"][column.name] = Json::object();
    for (const PartNoise& each : parts) {
      document["parts"][column.name][each.part] = each.rms;
      document["shares"][column.name][each.part] = each.share;
    }
  }
  return dump(document);
}

std::optional<std::string> referred_to(const Arguments& arguments) {
  return arguments.input.empty() ? std::nullopt : std::optional(arguments.input);
}

Status run_noise_budget(const Arguments& arguments, const MeasureOptions& measuring) {
  NoiseBudgetOptions options{measuring.from.value_or(0), measuring.to, referred_to(arguments),
                             measuring.temperature};
  if (arguments.at.size() > 1)
    throw InputError("--shares takes one frequency, or a band", "for several, pass --by-part");
  if (!arguments.at.empty()) options.to = options.from = frequencies(arguments).front();
  const Model model = open_model(arguments, {".txt", ".json"});
  const NoiseBudget budget =
      with_progress(options.progress, [&] { return noise_budget(model, options); });
  print(budget.diagnostics);
  print(budget.point);
  write_report(budget_text(model, budget), budget_json(budget), arguments);
  return budget.sure ? Done : NotSure;
}

}  // namespace

Status run_noise(const Arguments& arguments) {
  MeasureOptions measuring = measure_options(arguments);
  measuring.of_noise = true;
  if (arguments.shares) return run_noise_budget(arguments, measuring);
  const bool measured = !arguments.measures.empty();
  NoiseOptions options{.input = referred_to(arguments),
                       .temperature = measuring.temperature,
                       .by_part = arguments.by_part};
  if (!measured || to_file(arguments)) options.frequencies = frequencies(arguments);
  const Model model = open_model(arguments, {".csv", ".txt", ".svg", ".png", ".pdf"});
  if (measured && !to_file(arguments)) return run_measures(model, measuring, arguments);
  const NoiseResult result = with_progress(options.progress, [&] { return noise(model, options); });
  if (!measured) print(result.diagnostics);
  if (!measured) print(result.point);
  if (!write_plot(model, result, arguments)) write_table(result.table, arguments);
  if (measured) return run_measures(model, measuring, arguments);
  if (wants_summary(arguments)) {
    std::cout << heading(model.title()) << sketch(result, arguments)
              << preview(result.table, arguments, 5);
  }
  return result.sure ? Done : NotSure;
}

}  // namespace galvo::cli
