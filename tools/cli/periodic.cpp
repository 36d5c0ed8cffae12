#include <fmt/format.h>

#include <cmath>
#include <iostream>
#include <numbers>

#include "commands.hpp"
#include "json.hpp"
#include "terminal.hpp"

namespace galvo::cli {
namespace {

/// How many harmonics the summary shows.
constexpr std::size_t shown_harmonics = 3;

std::string periodic_json(const PeriodicResult& result) {
  Json document = {{"period", result.period},         {"fundamental", result.fundamental},
                   {"autonomous", result.autonomous}, {"stable", result.stable},
                   {"multipliers", Json::array()},    {"probes", Json::object()}};
  for (const std::complex<double> each : result.multipliers)
    document["multipliers"].push_back({each.real(), each.imag()});
  for (std::size_t k = 0; k < result.spectra.size(); ++k) {
    const Column& column = result.table.columns()[k + 1];
    const ProbeSpectrum& spectrum = result.spectra[k];
    Json& probe = document["probes"][column.name] = {{"unit", column.unit},
                                                     {"minimum", result.ranges[k].minimum},
                                                     {"maximum", result.ranges[k].maximum},
                                                     {"mean", spectrum.mean},
                                                     {"rms", spectrum.rms},
                                                     {"thd", spectrum.thd}};
    for (const std::complex<double> each : spectrum.harmonics) {
      probe["harmonics"].push_back(std::abs(each));
      probe["phases"].push_back(std::arg(each) * 180 / std::numbers::pi);
    }
  }
  return dump(document);
}

std::string stability_text(const PeriodicResult& result) {
  if (result.multipliers.empty()) return "yes: no disturbance outlasts a period";
  const double largest = std::abs(result.multipliers.front());
  std::string text = fmt::format("{}: the largest multiplier has a size of {:.7g}",
                                 result.stable ? "yes" : "no", largest);
  if (largest >= 1 - 1e-9) return text;
  const double periods = -1 / std::log(largest);
  return fmt::format("{}, for a time constant of {}, or {:.{}f} periods", text,
                     format_quantity(periods * result.period, "s", 3), periods,
                     periods < 10 ? 2 : 0);
}

std::string periodic_text(const PeriodicResult& result) {
  std::vector<std::vector<std::string>> rows = {{"probe", "minimum", "maximum", "mean", "rms"}};
  for (std::size_t n = 1; n <= shown_harmonics; ++n)
    rows[0].push_back(fmt::format("harmonic {}", n));
  rows[0].emplace_back("thd");
  for (std::size_t k = 0; k < result.spectra.size(); ++k) {
    const Column& column = result.table.columns()[k + 1];
    const auto [minimum, maximum, last] = result.ranges[k];
    const auto& [mean, rms, harmonics, thd] = result.spectra[k];
    auto& row = rows.emplace_back(1, column.name);
    const double peak = std::max(-minimum, maximum);
    for (const double value : {minimum, maximum, mean, rms})
      row.push_back(beside(value, peak, column.unit));
    for (std::size_t n = 0; n < shown_harmonics; ++n)
      row.push_back(
          beside(std::abs(harmonics[n]), std::max(maximum - minimum, 1e-3 * peak), column.unit));
    row.push_back(std::isnan(thd) ? "" : fmt::format("{:.3f} %", thd));
  }
  return grid(rows) + fmt::format("\nPeriod: {}, {}; the fundamental is {}\nStable: {}\n",
                                  format_quantity(result.period, "s", 7),
                                  result.autonomous ? "its own" : "from the sources",
                                  format_quantity(result.fundamental, "Hz", 7),
                                  stability_text(result));
}

}  // namespace

Status run_periodic(const Arguments& arguments) {
  MeasureOptions measuring = measure_options(arguments);
  measuring.periodic = true;
  PeriodicOptions options{.period = measuring.period, .start = measuring.start};
  if (image_format(arguments)) options.points = 20'001;
  if (arguments.points) options.points = parse_count(*arguments.points, "--points");
  if (!arguments.against.empty() && !image_format(arguments) && !wants_summary(arguments))
    throw InputError("--against is only for a plot", "add -o orbit.svg");
  const bool measured = !arguments.measures.empty();
  const Model model = open_model(arguments, {".csv", ".txt", ".json", ".svg", ".png", ".pdf"},
                                 !measured || to_file(arguments));
  const Status status = measured ? run_measures(model, measuring, arguments) : Done;
  if (measured && !to_file(arguments)) return status;
  const PeriodicResult result =
      with_progress(options.progress, [&] { return periodic(model, options); });
  if (!measured) print(result.diagnostics);
  if (extension(arguments) == ".json") {
    write_text(periodic_json(result), arguments);
  } else if (!write_plot(model, result, arguments)) {
    write_table(result.table, arguments);
  }
  if (!measured && wants_summary(arguments)) {
    std::cout << heading(model.title()) << sketch(result, arguments) << periodic_text(result)
              << (extension(arguments) == ".json" ? "" : rows_line(result.table, arguments));
  }
  return result.sure ? status : NotSure;
}

}  // namespace galvo::cli
