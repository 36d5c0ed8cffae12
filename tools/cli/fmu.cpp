#include <unistd.h>

#include <iostream>

#include "commands.hpp"
#include "terminal.hpp"

namespace galvo::cli {

Status run_fmu(const Arguments& arguments) {
  if (arguments.analogy || arguments.rotational || arguments.reflect || arguments.impedance_scale ||
      arguments.frequency_scale || !arguments.fix.empty() || !arguments.pins.empty() ||
      arguments.step || arguments.standard_library) {
    throw InputError("one of the options does not go with this target",
                     "an FMU takes --inputs, --fmi and --stop");
  }
  if (!to_file(arguments) && isatty(STDOUT_FILENO) != 0)
    throw InputError("an FMU is no text for a terminal", "name its file, as in -o model.fmu");
  FmuOptions options{.inputs = arguments.inputs};
  if (arguments.fmi) options.fmi = *arguments.fmi == "2" ? 2 : *arguments.fmi == "3" ? 3 : 0;
  if (arguments.stop) options.stop = parse_quantity(*arguments.stop, "s", "--stop");
  const Model model = open_model(arguments, {".fmu"});
  const Fmu result = [&] {
    ProgressBar bar;
    options.progress = bar.callback();
    return export_fmu(model, options);
  }();
  print(result.diagnostics);
  write_text(result.bytes, arguments);
  (to_file(arguments) ? std::cout : std::cerr) << result.report;
  return result.sure ? Done : NotSure;
}

}  // namespace galvo::cli
