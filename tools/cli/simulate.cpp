#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "commands.hpp"
#include "pictures.hpp"
#include "terminal.hpp"

namespace galvo::cli {
namespace {

void print_energy(const EnergyBalance& energy) {
  const double largest = std::max({std::abs(energy.initial), std::abs(energy.supplied),
                                   std::abs(energy.final), std::abs(energy.dissipated)});
  if (largest == 0 || !std::isfinite(largest)) return;
  const auto joules = [&](double value) { return beside(value, largest, "J"); };
  std::cout << fmt::format(
      "Energy: {} at the start + {} supplied = {} stored + {} dissipated, to {:.0e}\n",
      joules(energy.initial), joules(energy.supplied), joules(energy.final),
      joules(energy.dissipated),
      std::max(
          1e-15,
          std::abs(energy.initial + energy.supplied - energy.final - energy.dissipated) / largest));
}

void print_summary(const Model& model, const TransientResult& result, const Arguments& arguments) {
  std::vector<std::vector<std::string>> rows = {{"probe", "minimum", "maximum", "final"}};
  for (std::size_t k = 0; k < result.ranges.size(); ++k) {
    const Column& column = result.table.columns()[k + 1];
    const auto [minimum, maximum, last] = result.ranges[k];
    const double peak = std::max(-minimum, maximum);
    rows.push_back({column.name, beside(minimum, peak, column.unit),
                    beside(maximum, peak, column.unit), beside(last, peak, column.unit)});
  }
  std::cout << heading(model.title()) << sketch(result, arguments) << grid(rows) << '\n';
  if (result.energy) print_energy(*result.energy);
  const auto [steps, events, factorisations] = result.statistics;
  std::cout << fmt::format("Method: {}, with {} steps, {} events and {} factorisations\n",
                           method_names.at(static_cast<std::size_t>(result.method)), steps, events,
                           factorisations);
  if (!result.error) {
    std::cout << "Error:  not estimated, since a tolerance or a step was given\n";
  } else if (result.sure) {
    std::cout << fmt::format("Error:  at most about {:.0e} of each probe's peak\n",
                             std::max(*result.error, 1e-15));
  } else {
    std::cout << "Error:  may be above the target of 1e-04 of a probe's peak\n";
  }
  std::cout << rows_line(result.table, arguments);
}

}  // namespace

std::string beside(double value, double largest, const std::string& unit) {
  if (std::abs(value) < 1e-5 * largest || value == 0) return format_quantity(0, unit);
  const int digits = 5 - static_cast<int>(std::log10(largest / std::abs(value)));
  return format_quantity(value, unit, std::clamp(digits, 1, 5));
}

TransientOptions transient_options(const Arguments& arguments) {
  TransientOptions options{.start = arguments.start,
                           .method = arguments.method.value_or(Method::Auto),
                           .energy_balance = wants_summary(arguments),
                           .formulation = arguments.formulation.value_or(Formulation::Mixed)};
  if (arguments.stop) options.stop = parse_quantity(*arguments.stop, "s", "--stop");
  if (arguments.rtol) options.rtol = parse_quantity(*arguments.rtol, "", "--rtol");
  if (arguments.step) options.step = parse_quantity(*arguments.step, "s", "--step");
  return options;
}

Status run_simulate(const Arguments& arguments) {
  TransientOptions options = transient_options(arguments);
  if (arguments.points) options.points = parse_count(*arguments.points, "--points");
  if (image_format(arguments)) options.fewest_points = 20'001;
  if (!arguments.against.empty() && !image_format(arguments) && !wants_summary(arguments))
    throw InputError("--against is only for a plot", "add -o portrait.svg");
  if (arguments.window) {
    const auto [from, to] = parse_band(*arguments.window, "s", "--window");
    options.from = from;
    if (to) options.stop = to;
  }
  if (!arguments.vary.empty()) return run_overlay(arguments, options);
  bool measured = !arguments.measures.empty();
  if (measured && (options.step || has_fixed_step(options.method))) {
    throw InputError("measures need a continuous solution, which Euler's methods do not give",
                     "leave out --method and --step");
  }
  if (measured && arguments.formulation && !to_file(arguments))
    throw InputError("measures are the same in every formulation", "leave out --formulation");
  const Model model = open_model(arguments, {".csv", ".txt", ".svg", ".png", ".pdf"},
                                 !measured || to_file(arguments));
  measured = is_measured(model, arguments, false);
  const Status status =
      measured ? run_measures(model, measure_options(arguments), arguments) : Done;
  if (measured && !to_file(arguments)) return status;
  const TransientResult result =
      with_progress(options.progress, [&] { return simulate(model, options); });
  print(result.diagnostics);
  if (!write_plot(model, result, arguments)) write_table(result.table, arguments);
  if (!measured && wants_summary(arguments)) print_summary(model, result, arguments);
  return result.sure ? status : NotSure;
}

}  // namespace galvo::cli
