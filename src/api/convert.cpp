#include "galvo/convert.hpp"

#include <cmath>

#include "analysis/analyses.hpp"
#include "convert/compare.hpp"
#include "convert/writers.hpp"

namespace galvo {
namespace {

void check_options(const ConvertOptions& options) {
  for (const auto& scale : {options.impedance_scale, options.frequency_scale}) {
    if (scale && !(*scale > 1e-30 && *scale < 1e30))
      throw InputError("a scale must be from 1e-30 to 1e30", "1 leaves the values as they are");
  }
  const bool scaled = options.impedance_scale || options.frequency_scale || !options.fix.empty();
  if ((options.reflect && options.to >= Target::Dual) ||
      (options.rotational && options.to != Target::Mechanical) ||
      (scaled && options.to == Target::BondGraph)) {
    throw InputError("one of the options does not go with this target",
                     "--reflect needs electrical or mechanical, and --rotational needs mechanical; "
                     "a bond graph is not scaled");
  }
}

std::string title_for(const std::string& title, const ConvertOptions& options) {
  std::string what = options.to == Target::Dual         ? "dual"
                     : options.to == Target::Electrical ? "electrical"
                                                        : "mechanical";
  if (options.to == Target::BondGraph) return title;
  if (options.to != Target::Dual)
    what += options.reflect                         ? " equivalent"
            : options.analogy == Analogy::Impedance ? " impedance analogue"
                                                    : " mobility analogue";
  return title.empty() ? what : title + " (" + what + ")";
}

/// Inside a law, a parameter could not be told from a variable of the same name.
std::vector<std::string> variables_of_laws(const Network& network) {
  for (const Variant& variant : network.variants) {
    for (std::size_t k = 0; k < variant.shapes.size(); ++k) {
      const Role role = variant.type->attributes[k].role;
      if ((variant.shapes[k] != absent && (role == Role::Law || role == Role::Condition)) ||
          variant.type->tag == "diode" || variant.type->tag == "end-stop")
        return {"e", "f", "flux", "i", "p", "q", "v", "x"};
    }
  }
  return {};
}

}  // namespace

Conversion convert(const Model& model, const ConvertOptions& options) {
  using namespace conversion;
  check_options(options);
  symbolic::Glossary glossary(model.network(),
                              {.as_netlist = true, .reserved = variables_of_laws(model.network())});
  static_cast<void>(analysis::check(model.network()));
  const bool bonds = options.to == Target::BondGraph;
  Sketch sketch = read_sketch(glossary, {untouched_domains(options), options.reflect, bonds});
  const std::string title = title_for(model.title(), options);
  const Written written = bonds ? write_bond_graph(sketch, title)
                                : write_netlist(sketch, title, make_analogue(sketch, options));
  const Model result = [&] {
    try {
      return parse(written.witnessed);
    } catch (const InputError& error) {
      throw SolverError(std::string("the result is not a valid model:\n") + error.what(),
                        "nothing was written; please report this, with the netlist");
    }
  }();
  const Comparison found = compare(sketch, result.network());
  Conversion done{written.text, written.report + "\n" + found.report, found.deviation,
                  sketch.diagnostics};
  done.diagnostics.insert(done.diagnostics.end(), found.diagnostics.begin(),
                          found.diagnostics.end());
  return done;
}

}  // namespace galvo
