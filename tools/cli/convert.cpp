#include <iostream>

#include "commands.hpp"

namespace galvo::cli {

Status run_convert(const Arguments& arguments) {
  if (arguments.goal == Target::Fmu) return run_fmu(arguments);
  if (arguments.fmi || arguments.stop || !arguments.inputs.empty())
    throw InputError("--inputs, --fmi and --stop do not go with this target", "they need --to fmu");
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
  const Conversion result = convert(open_model(arguments, formats), options);
  print(result.diagnostics);
  write_text(result.text, arguments);
  (to_file(arguments) ? std::cout : std::cerr) << result.report;
  return result.sure ? Done : NotSure;
}

}  // namespace galvo::cli
