#include <iostream>

#include "commands.hpp"

namespace galvo::cli {
namespace {

CodeOptions code_options(const Arguments& arguments) {
  CodeOptions code{.inputs = arguments.inputs, .standard_library = arguments.standard_library};
  if (!extension(arguments).empty())
    code.name = std::filesystem::path(arguments.output).stem().string();
  if (arguments.step) code.step = parse_quantity(*arguments.step, "s", "--step");
  if (arguments.stop) code.stop = parse_quantity(*arguments.stop, "s", "--stop");
  return code;
}

}  // namespace

Status run_convert(const Arguments& arguments) {
  if (arguments.goal == Target::Fmu) return run_fmu(arguments);
  if (arguments.fmi) throw InputError("--fmi does not go with this target", "it needs --to fmu");
  ConvertOptions options{arguments.goal.value_or(Target::Electrical),
                         arguments.analogy.value_or(Analogy::Impedance), arguments.rotational,
                         arguments.reflect};
  if (arguments.impedance_scale)
    options.impedance_scale = parse_quantity(*arguments.impedance_scale, "", "--impedance-scale");
  if (arguments.frequency_scale)
    options.frequency_scale = parse_quantity(*arguments.frequency_scale, "", "--frequency-scale");
  options.fix = assignments(arguments.fix, "--fix");
  options.pins = arguments.pins;
  std::vector<std::string> formats = {".xml"};
  if (options.to == Target::Spice || options.to == Target::Subcircuit)
    formats = {".cir", ".sp", ".spice", ".net", ".ckt", ".lib", ".sub", ".mod", ".inc"};
  if (options.to == Target::C) formats = {".c"};
  if (options.to == Target::Modelica) formats = {".mo"};
  options.code = code_options(arguments);
  const Conversion result = convert(open_model(arguments, formats), options);
  print(result.diagnostics);
  write_text(result.text, arguments);
  (to_file(arguments) ? std::cout : std::cerr) << result.report;
  return result.sure ? Done : NotSure;
}

}  // namespace galvo::cli
