// The commands whose result is measures at one point.

#include <iostream>

#include "commands.hpp"
#include "terminal.hpp"

namespace galvo::cli {
namespace {

Status report(const MeasureResult& result, const Arguments& arguments) {
  print(result.diagnostics);
  write_table(result.table, arguments);
  if (wants_summary(arguments)) {
    std::vector<std::vector<std::string>> rows;
    for (const Column& column : result.table.columns())
      rows.push_back(
          {column.name, format_quantity(result.table[column.name].front(), column.unit)});
    std::cout << grid(rows);
  }
  return result.sure ? Done : NotSure;
}

}  // namespace

MeasureOptions measure_options(const Arguments& arguments) {
  MeasureOptions options{.input = arguments.input, .impedance = arguments.impedance};
  for (const auto& text : arguments.measures) options.measures.push_back(maybe_named(text));
  const TransientOptions run = transient_options(arguments);
  options.stop = run.stop;
  options.start = run.start;
  options.rtol = run.rtol;
  options.method = run.method;
  options.periodic = arguments.periodic || arguments.period;
  if (arguments.period) options.period = parse_quantity(*arguments.period, "s", "--period");
  if (arguments.from) options.from = parse_quantity(*arguments.from, "Hz", "--from");
  if (arguments.to) options.to = parse_quantity(*arguments.to, "Hz", "--to");
  if (arguments.temperature)
    options.temperature = parse_quantity(*arguments.temperature, "K", "--temperature");
  return options;
}

bool is_measured(const Model& model, const Arguments& arguments, bool in_frequency) {
  const bool own_outputs = arguments.probes.empty() && !arguments.impedance &&
                           arguments.output != "-" && !arguments.step;
  return !arguments.measures.empty() || (own_outputs && has_own_measures(model, in_frequency));
}

Status run_measures(const Model& model, MeasureOptions options, Arguments arguments) {
  const MeasureResult result = with_progress(options.progress, [&] {
    return options.measures.empty() ? take_own_measures(model, options) : measure(model, options);
  });
  if (to_file(arguments)) arguments.output.clear();
  return report(result, arguments);
}

Status run_seek(const Arguments& arguments) {
  SeekOptions options{.measuring = measure_options(arguments), .threads = thread_count(arguments)};
  for (const std::string& vary : arguments.vary) {
    (options.vary.name.empty() ? options.vary : options.also_vary.emplace_back()) =
        vary.find('=') == std::string::npos ? Assignment{vary, ""}
                                            : assignments({vary}, "--vary").front();
  }
  options.requirements = arguments.requirements;
  for (const std::string& aim : arguments.aims) {
    const std::size_t equals = aim.rfind('=');
    if (equals == std::string::npos) {
      throw InputError("--target needs MEASURE=VALUE, but has '" + aim + "'",
                       "write --target 'overshoot(out)=5', say");
    }
    options.targets.emplace_back(aim.substr(0, equals), aim.substr(equals + 1));
  }
  if (arguments.least || arguments.greatest) {
    options.goal = arguments.least ? Goal::Least : Goal::Greatest;
    options.measure = arguments.least.value_or(arguments.greatest.value_or(""));
  } else if (!options.targets.empty()) {
    options.measure = options.targets.front().name;
    options.target = options.targets.front().value;
    options.targets.erase(options.targets.begin());
  } else if (options.requirements.empty()) {
    throw InputError("no goal is given",
                     "pass --target MEASURE=VALUE, --least MEASURE or --greatest MEASURE");
  }
  const Model model = open_model(arguments, {".csv", ".txt"}, false);
  return report(with_progress(options.measuring.progress, [&] { return seek(model, options); }),
                arguments);
}

}  // namespace galvo::cli
