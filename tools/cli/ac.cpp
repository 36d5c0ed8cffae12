#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>

#include "commands.hpp"
#include "pictures.hpp"
#include "terminal.hpp"

namespace galvo::cli {

std::vector<double> frequencies(const Arguments& arguments) {
  if (!arguments.from || !arguments.to) {
    if (arguments.from || arguments.to) throw InputError("a range needs both --from and --to");
    std::vector<double> list;
    list.reserve(arguments.at.size());
    for (const auto& text : arguments.at) {
      if (text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9') {
        throw InputError(
            "in --at, a comma separates frequencies, but '" + text + "' looks like a part of one",
            "write 1000 or 1k, with no comma inside a number");
      }
      list.push_back(parse_quantity(text, "Hz", "--at"));
    }
    return list;
  }
  const double from = parse_quantity(*arguments.from, "Hz", "--from");
  const double to = parse_quantity(*arguments.to, "Hz", "--to");
  std::size_t points = 201;
  if (arguments.points) {
    points = parse_count(*arguments.points, "--points");
  } else if (!arguments.linear && from > 0 && to / from > 100) {
    points = 1 + static_cast<std::size_t>(std::lround(100 * std::log10(to / from)));
  }
  return arguments.linear ? linear_range(from, to, points) : logarithmic_range(from, to, points);
}

namespace {

AcColumn column(const std::string& name) {
  static const std::map<std::string, AcColumn> names = {
      {"mag", AcColumn::Magnitude}, {"db", AcColumn::Decibels},  {"phase", AcColumn::Phase},
      {"re", AcColumn::Real},       {"im", AcColumn::Imaginary}, {"delay", AcColumn::Delay}};
  return names.at(name);
}

/// A column in dB has no room for its reference.
void note_references(const AcResult& result) {
  std::string references;
  for (const auto& [name, unit] : result.responses) {
    if (!unit.empty() &&
        std::ranges::count(result.table.columns(), "db(" + name + ")", &Column::name) > 0)
      references +=
          fmt::format("{}1 {} for {}", references.empty() ? "0 dB is " : ", ", unit, name);
  }
  if (!references.empty()) print(std::vector{Diagnostic{Severity::Note, references}});
}

}  // namespace

Status run_ac(const Arguments& arguments) {
  MeasureOptions measuring = measure_options(arguments);
  measuring.in_frequency = true;
  bool measured = !arguments.measures.empty();
  AcOptions options{measuring.input, measuring.impedance};
  if (!measured || to_file(arguments)) options.frequencies = frequencies(arguments);
  for (const auto& name : arguments.columns) options.columns.push_back(column(name));
  if (!arguments.vary.empty()) return run_overlay(arguments, options);
  const Model model = open_model(arguments, {".csv", ".txt", ".svg", ".png", ".pdf"});
  measured = is_measured(model, arguments, true);
  if (!measured || to_file(arguments)) {
    const AcResult result = with_progress(options.progress, [&] { return ac(model, options); });
    if (!measured) print(result.diagnostics);
    if (!measured) print(result.point);
    if (!image_format(arguments)) note_references(result);
    if (!write_plot(model, result, arguments)) write_table(result.table, arguments);
    if (!measured && wants_summary(arguments))
      std::cout << heading(model.title()) << sketch(result, arguments)
                << preview(result.table, arguments, 5);
  }
  return measured ? run_measures(model, measuring, arguments) : Done;
}

}  // namespace galvo::cli
