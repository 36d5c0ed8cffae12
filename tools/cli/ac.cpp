#include <fmt/core.h>

#include <cmath>
#include <iostream>
#include <map>

#include "commands.hpp"
#include "terminal.hpp"

namespace galvo::cli {
namespace {

std::vector<double> frequencies(const Arguments& arguments) {
  if (!arguments.from || !arguments.to) {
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

AcColumn column(const std::string& name) {
  static const std::map<std::string, AcColumn> names = {
      {"mag", AcColumn::Magnitude}, {"db", AcColumn::Decibels},  {"phase", AcColumn::Phase},
      {"re", AcColumn::Real},       {"im", AcColumn::Imaginary}, {"delay", AcColumn::Delay}};
  return names.at(name);
}

void print_summary(const Model& model, const Table& table, const Arguments& arguments) {
  const std::size_t stride = table.rows() <= 30 ? 1 : (table.rows() + 18) / 20;
  std::vector<std::vector<std::string>> rows(1);
  for (const Column& each : table.columns()) rows.front().push_back(each.name);
  std::size_t index = 0;
  table.for_each_row([&](std::span<const double> values) {
    ++index;
    if ((index - 1) % stride != 0 && index != table.rows()) return;
    auto& row = rows.emplace_back();
    for (std::size_t k = 0; k < values.size(); ++k)
      row.push_back(format_quantity(values[k], table.columns()[k].unit, 5));
  });
  if (!model.title().empty()) std::cout << printable(model.title()) << "\n\n";
  std::cout << grid(rows, false);
  if (stride > 1) {
    std::cout << fmt::format("\n{} of {} rows; {}\n", rows.size() - 1, table.rows(),
                             arguments.output.empty()
                                 ? "add -o FILE.csv to save them all"
                                 : "all are in " + printable(arguments.output));
  }
}

}  // namespace

Status run_ac(const Arguments& arguments) {
  AcOptions options{.input = arguments.impedance.empty() ? arguments.input : arguments.impedance,
                    .impedance = !arguments.impedance.empty(),
                    .frequencies = frequencies(arguments)};
  if (!arguments.columns.empty()) options.columns.clear();
  for (const auto& name : arguments.columns) options.columns.push_back(column(name));
  const Model model = open_model(arguments);
  const AcResult result = [&] {
    ProgressBar bar;
    options.progress = bar.callback();
    return ac(model, options);
  }();
  print(result.diagnostics);
  write_table(result.table, arguments);
  if (wants_summary(arguments)) print_summary(model, result.table, arguments);
  return Done;
}

}  // namespace galvo::cli
