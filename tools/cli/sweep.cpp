#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>
#include <utility>

#include "commands.hpp"
#include "terminal.hpp"

namespace galvo::cli {
namespace {

/// With Wilson's interval for 95% confidence.
std::string yield_text(double yield, double samples) {
  const double spread = 1.96 * 1.96 / samples;
  const double middle = (yield + spread / 2) / (1 + spread);
  const double half = std::sqrt(spread * (yield * (1 - yield) + spread / 4)) / (1 + spread);
  return fmt::format("{:.1f}%, {:.0f} of {:.0f}; from {:.1f}% to {:.1f}% with 95% confidence",
                     100 * yield, yield * samples, samples, 100 * std::max(middle - half, 0.0),
                     100 * (middle + half));
}

std::vector<std::string> statistics(const Column& column, std::span<const double> all) {
  std::vector<double> values;
  std::ranges::copy_if(all, std::back_inserter(values),
                       [](double value) { return !std::isnan(value); });
  if (values.empty()) return {column.name, "none"};
  const auto count = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  std::vector<std::string> row = {column.name};
  for (const double value : {std::ranges::min(values), mean, std::ranges::max(values)})
    row.push_back(format_quantity(value, column.unit, 5));
  row.push_back(format_quantity(std::sqrt(squares / std::max(count - 1, 1.0)), column.unit, 3));
  return row;
}

/// For each point of the grid, the spread of the measures if `spreads`, and the yield.
std::string samples_text(const SweepResult& result, const SweepOptions& options, bool spreads) {
  const auto& columns = result.table.columns();
  const std::size_t end = columns.size() - (result.yields.empty() ? 0 : 1);
  std::vector<std::vector<double>> values(columns.size());
  std::size_t point = 0;
  std::string text;
  result.table.for_each_row([&](std::span<const double> row) {
    for (std::size_t k = result.varied; k < end; ++k) values[k].push_back(row[k]);
    if (values[result.varied].size() < options.samples) return;
    std::string place;
    for (std::size_t k = 0; k < options.vary.size(); ++k)
      place +=
          (k == 0 ? "" : ", ") + columns[k].name + " = " + format_quantity(row[k], columns[k].unit);
    std::vector<std::vector<std::string>> rows = {
        {place, "least", "mean", "greatest", "deviation"}};
    for (std::size_t k = result.varied; k < end; ++k)
      rows.push_back(statistics(columns[k], std::exchange(values[k], {})));
    if (spreads) text += grid(rows) + '\n';
    if (!result.yields.empty()) {
      text += printable("Yield" + (place.empty() ? "" : " at " + place)) + ": " +
              yield_text(result.yields[point++], static_cast<double>(options.samples)) +
              (spreads ? "\n\n" : "\n");
    }
  });
  return text;
}

}  // namespace

Status run_sweep(const Arguments& arguments) {
  SweepOptions options{.measuring = measure_options(arguments),
                       .vary = assignments(arguments.vary, "--vary"),
                       .tolerances = assignments(arguments.tolerances, "--tolerance"),
                       .requirements = arguments.requirements,
                       .threads = thread_count(arguments),
                       .cluster = arguments.cluster,
                       .worst_case = arguments.worst_case};
  if (arguments.samples) options.samples = parse_count(*arguments.samples, "--samples");
  if (arguments.seed) options.seed = parse_count(*arguments.seed, "--seed");
  // The first process of a cluster speaks and writes for them all.
  const bool first = options.cluster.rank == 0;
  const Model model = first ? open_model(arguments, {".csv", ".txt", ".svg", ".png", ".pdf"}, false)
                            : load(arguments.file, load_options(arguments));
  if (!first) {
    static_cast<void>(sweep(model, options));
    return Done;
  }
  const SweepResult result =
      with_progress(options.measuring.progress, [&] { return sweep(model, options); });
  print(result.diagnostics);
  if (!write_plot(model, result, arguments)) write_table(result.table, arguments);
  const bool random = !options.tolerances.empty() && !options.worst_case;
  if (wants_summary(arguments)) {
    std::cout << heading(model.title())
              << (random ? samples_text(result, options, true) + rows_line(result.table, arguments)
                         : preview(result.table, arguments, 6));
  } else if (random) {
    std::cerr << samples_text(result, options, false);
  }
  return result.sure ? Done : NotSure;
}

}  // namespace galvo::cli
