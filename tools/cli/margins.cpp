#include <cmath>
#include <iostream>

#include "commands.hpp"
#include "json.hpp"
#include "terminal.hpp"

namespace galvo::cli {
namespace {

Json crossovers_json(const std::vector<Crossover>& all) {
  Json list = Json::array();
  for (const auto [frequency, margin] : all)
    list.push_back({{"frequency", frequency}, {"margin", margin}});
  return list;
}

std::string margins_json(const Margins& result) {
  Json document = {{"phase_margin", result.phase.margin},
                   {"crossover", result.phase.frequency},
                   {"gain_margin", result.gain.margin},
                   {"phase_crossover", result.gain.frequency},
                   {"delay_margin", result.delay},
                   {"sensitivity_peak", result.sensitivity},
                   {"phase_margins", crossovers_json(result.phase_margins)},
                   {"gain_margins", crossovers_json(result.gain_margins)},
                   {"point", point_json(result.point)}};
  if (result.stable) document["stable"] = *result.stable;
  return dump(document);
}

std::string margins_text(const Model& model, const Margins& result) {
  const auto row = [](const char* name, Crossover at, const std::string& unit, std::size_t count) {
    if (count == 0) return std::vector<std::string>{name, "infinite", ""};
    const std::string among = count == 1 ? "" : ", the least of " + std::to_string(count);
    return std::vector<std::string>{name, format_quantity(at.margin, "", 4) + unit,
                                    "at " + format_quantity(at.frequency, "Hz", 4) + among};
  };
  const std::string verdict = result.stable.value_or(true) ? "stable.\n" : "unstable.\n";
  return heading(model.title()) +
         grid({row("phase margin", result.phase, " deg", result.phase_margins.size()),
               row("gain margin", result.gain, " dB", result.gain_margins.size()),
               {"delay margin",
                std::isfinite(result.delay) ? format_quantity(result.delay, "s", 4) : "infinite",
                ""},
               {"sensitivity peak", format_quantity(result.sensitivity, "", 4), ""}}) +
         (result.stable ? "\nThe closed loop is " + verdict : "");
}

std::string locus_json(const RootLocus& result) {
  const auto pairs = [](const std::vector<std::complex<double>>& roots) {
    Json list = Json::array();
    for (const auto root : roots) list.push_back({root.real(), root.imag()});
    return list;
  };
  Json document = {
      {"gains", result.gains}, {"branches", Json::array()}, {"zeros", pairs(result.zeros)}};
  for (const auto& branch : result.branches) document["branches"].push_back(pairs(branch));
  return dump(document);
}

Status run_root_locus(const Arguments& arguments) {
  LoopOptions options{arguments.input};
  const Model model = open_model(arguments, {".json", ".svg", ".png", ".pdf"});
  const RootLocus result =
      with_progress(options.progress, [&] { return root_locus(model, options); });
  print(result.diagnostics);
  if (!write_plot(model, result, arguments))
    write_report(heading(model.title()) + sketch(result, arguments), locus_json(result), arguments);
  return result.sure ? Done : NotSure;
}

}  // namespace

Status run_margins(const Arguments& arguments) {
  if (arguments.root_locus) return run_root_locus(arguments);
  LoopOptions options{arguments.input};
  const Model model = open_model(arguments, {".json", ".txt", ".csv", ".svg", ".png", ".pdf"});
  const Margins result = with_progress(options.progress, [&] { return margins(model, options); });
  print(result.diagnostics);
  print(result.point);
  if (extension(arguments) == ".csv") {
    write_table(result.nyquist, arguments);
  } else if (!write_plot(model, result, arguments)) {
    write_report(margins_text(model, result), margins_json(result), arguments);
  } else if (wants_summary(arguments)) {
    std::cout << margins_text(model, result);
  }
  return result.sure ? Done : NotSure;
}

}  // namespace galvo::cli
