#include "galvo/convert.hpp"

#include <array>
#include <cmath>

#include "analysis/analyses.hpp"
#include "analysis/load.hpp"
#include "convert/as_netlist.hpp"
#include "convert/code/export.hpp"
#include "convert/compare.hpp"
#include "convert/law_variables.hpp"
#include "convert/proof.hpp"
#include "convert/spice/export.hpp"
#include "convert/trial_values.hpp"
#include "convert/writers.hpp"

namespace galvo {
namespace {

void check_options(const ConvertOptions& options) {
  for (const auto& scale : {options.impedance_scale, options.frequency_scale}) {
    if (scale && !(*scale > 1e-30 && *scale < 1e30))
      throw InputError("a scale must be from 1e-30 to 1e30", "1 leaves the values as they are");
  }
  const bool scaled = options.impedance_scale || options.frequency_scale || !options.fix.empty();
  const bool analogue = options.to < Target::Dual;
  if ((options.reflect && !analogue) || (options.rotational && options.to != Target::Mechanical) ||
      (scaled && !analogue && options.to != Target::Dual) ||
      (!options.pins.empty() && options.to != Target::Subcircuit)) {
    throw InputError(
        "one of the options does not go with this target",
        "--reflect needs electrical, mechanical or fluid, --rotational needs mechanical, and "
        "--pins needs subckt; "
        "only an analogue or a dual is scaled");
  }
  const CodeOptions& code = options.code;
  const bool is_code = options.to == Target::C || options.to == Target::Modelica;
  if ((code.step && options.to != Target::C) ||
      (code.standard_library && options.to != Target::Modelica) ||
      (!is_code && (code.stop || !code.inputs.empty()))) {
    throw InputError(
        "one of the options does not go with this target",
        "--step needs c, --standard-library needs modelica, and --inputs and --stop need "
        "one of those or fmu");
  }
}

std::string title_for(const std::string& title, const ConvertOptions& options) {
  if (options.to == Target::BondGraph) return title;
  std::string what = std::array{"electrical", "mechanical", "fluid", "dual"}.at(
      static_cast<std::size_t>(options.to));
  if (options.to != Target::Dual)
    what += options.reflect                         ? " equivalent"
            : options.analogy == Analogy::Impedance ? " impedance analogue"
                                                    : " mobility analogue";
  return title.empty() ? what : title + " (" + what + ")";
}

using conversion::unwritten;

Model read_back(std::string_view text, const LoadOptions& options = {}) {
  try {
    return parse(text, options);
  } catch (const InputError& error) {
    throw SolverError(std::string("the result is not a valid model:\n") + error.what(), unwritten);
  }
}

Conversion to_netlist(const Network& network) {
  std::string text = conversion::write_as_netlist(network);
  if (!conversion::same_model(network, read_back(text).network()))
    throw SolverError("the result is not the same model as the original", unwritten);
  return {std::move(text), "Checked: it reads back with the same parts, values and probes.\n", 0.0};
}

Conversion to_spice(const Network& network, const ConvertOptions& options) {
  auto written = conversion::write_spice(
      network, options.to == Target::Subcircuit ? std::optional(options.pins) : std::nullopt);
  Conversion done{std::move(written.text), written.report, {}, false, written.diagnostics};
  const Model result = read_back(written.deck, {.probes = written.probes});
  try {
    const auto found =
        conversion::compare(network, result.network(), nullptr, options.progress,
                            written.approximate ? 5e-3 : 1e-3, written.no_operating_point);
    done.report += found.report;
    done.deviation = found.deviation;
    done.sure = found.deviation.has_value();
    done.diagnostics.insert(done.diagnostics.end(), found.diagnostics.begin(),
                            found.diagnostics.end());
  } catch (const SolverError& error) {
    if (!written.approximate) throw;
    done.diagnostics.push_back(error.diagnostics().front());
    done.diagnostics.back().severity = Severity::Warning;
    done.diagnostics.back().help =
        "SPICE has only stand-ins for ideal parts and for linkages; check the deck before you rely "
        "on it";
  }
  return done;
}

/// Compares the two at trial values for what has none: the first with which the original runs.
conversion::Comparison check_written(const conversion::GeneralisedNetwork& generalised,
                                     const conversion::Written& written,
                                     const ProgressCallback& progress) {
  const Network& network = generalised.network;
  const auto against = [&](const Network& original, const std::vector<Assignment>& set) {
    return conversion::compare(original, read_back(written.witnessed(), {.set = set}).network(),
                               &generalised, progress);
  };
  if (network.blanks.empty()) return against(network, {});
  conversion::Comparison found;
  for (int choice = 0; choice < conversion::trial_choices && !found.deviation; ++choice) {
    const auto trial = conversion::trial_values(generalised, written.text, choice);
    LoadOptions options = network.options;
    options.set.insert(options.set.end(), trial.original.begin(), trial.original.end());
    Network original;
    try {
      reload(network, options, original);
    } catch (const InputError& error) {
      found = conversion::unchecked(error.diagnostics().front().message);
      continue;
    }
    found = against(original, trial.result);
  }
  return found;
}

}  // namespace

Conversion convert(const Model& model, const ConvertOptions& options) {
  return convert(model, options, Proof::Made);
}

Conversion convert(const Model& model, const ConvertOptions& options, Proof proof) {
  using namespace conversion;
  check_options(options);
  if (options.to == Target::Fmu) throw InputError("an FMU is no text", "call export_fmu");
  if (options.to == Target::C) return code::to_c(model, options.code, options.progress);
  if (options.to == Target::Modelica)
    return code::to_modelica(model, options.code, options.progress);
  if (options.to == Target::Netlist) return to_netlist(model.network());
  if (options.to == Target::Spice || options.to == Target::Subcircuit)
    return to_spice(model.network(), options);
  const auto again = model.network().formulas ? nullptr : with_formulas(model.network());
  const Network& network = again ? *again : model.network();
  symbolic::SymbolTable symbol_table(
      network, {.as_netlist = true,
                .keep_calculus = true,
                .reserved = variables_of_laws(network, options.to == Target::Fluid)});
  static_cast<void>(analysis::check(network));
  const bool bonds = options.to == Target::BondGraph;
  GeneralisedNetwork generalised =
      generalise(symbol_table, {.intact = untouched_domains(options),
                                .uncouple = options.reflect,
                                .whole_fields = bonds,
                                .valves = !bonds && options.to != Target::Mechanical,
                                .limits = bonds,
                                .amplifiers = bonds || options.to == Target::Electrical});
  const std::string title = title_for(model.title(), options);
  Written written = bonds ? write_bond_graph(generalised, title)
                          : write_netlist(generalised, title, make_analogue(generalised, options));
  const Comparison found =
      proof == Proof::Made ? check_written(generalised, written, options.progress) : Comparison();
  Conversion done{std::move(written.text), written.report + "\n" + found.report, found.deviation,
                  found.deviation.has_value(), generalised.diagnostics};
  done.diagnostics.insert(done.diagnostics.end(), found.diagnostics.begin(),
                          found.diagnostics.end());
  return done;
}

}  // namespace galvo
