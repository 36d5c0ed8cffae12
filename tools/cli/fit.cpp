#include <fmt/format.h>

#include <cmath>
#include <iostream>

#include "commands.hpp"
#include "json.hpp"
#include "terminal.hpp"

namespace galvo::cli {
namespace {

std::string as_json(const FitResult& result) {
  Json document;
  for (const FittedValue& each : result.parameters) {
    document["parameters"][each.name] = each.value;
    document["errors"][each.name] = each.error;
    document["units"][each.name] = each.unit;
  }
  for (const Residual& each : result.residuals) {
    document["residuals"][each.column.name] = {
        {"rms", each.rms}, {"unit", each.column.unit}, {"relative", each.relative}};
  }
  document["rows"] = result.table.rows();
  return dump(document);
}

std::string as_text(const Model& model, const FitResult& result) {
  std::vector<std::vector<std::string>> rows = {{"", "value", "standard error", ""}};
  for (const auto& [name, unit, value, error] : result.parameters) {
    rows.push_back(
        {name, format_quantity(value, unit), format_quantity(error, unit, 2),
         error < std::abs(value) ? fmt::format("{:.2g}%", 100 * error / std::abs(value)) : ""});
  }
  std::string text = heading(model.title()) + grid(rows) + '\n';
  for (const auto& [column, rms, relative, file, count] : result.residuals) {
    text += fmt::format("Residual of {}: {} rms over {} rows, {} of the data's variation\n",
                        printable(column.name), format_quantity(rms, column.unit, 3), count,
                        format_quantity(100 * relative, "", 2) + "%");
  }
  return text;
}

/// A `--column` before every `--data` is for them all.
std::vector<DataSet> data_sets(const Arguments& arguments) {
  std::vector<DataSet> sets;
  for (auto [file, with, columns] : arguments.data) {
    if (sets.empty() || !columns.empty())
      columns.insert(columns.begin(), arguments.columns.begin(), arguments.columns.end());
    sets.push_back({file, assignments(with, "--with"), assignments(columns, "--column")});
  }
  return sets;
}

}  // namespace

Status run_fit(const Arguments& arguments) {
  const std::vector<DataSet> sets = data_sets(arguments);
  const DataSet& first = sets.front();
  FitOptions options{.data = first.data,
                     .free = arguments.free,
                     .columns = first.columns,
                     .impedance = arguments.impedance,
                     .start = arguments.start,
                     .threads = thread_count(arguments),
                     .with = first.with,
                     .more = {sets.begin() + 1, sets.end()}};
  if (arguments.band)
    std::tie(options.from, options.to) =
        parse_band(*arguments.band, options.impedance ? "Hz" : "s", "--band");
  if (arguments.zero) options.zero = parse_quantity(*arguments.zero, "s", "--zero");
  const Model model =
      open_model(arguments, {".json", ".txt", ".csv", ".svg", ".png", ".pdf"}, false);
  const FitResult result = with_progress(options.progress, [&] { return fit(model, options); });
  print(result.diagnostics);
  if (extension(arguments) == ".csv" || image_format(arguments)) {
    if (!write_plot(model, result, arguments)) write_table(result.table, arguments);
    std::cout << as_text(model, result);
  } else {
    write_report(as_text(model, result), as_json(result), arguments);
  }
  return result.sure ? Done : NotSure;
}

}  // namespace galvo::cli
