#include "galvo/views.hpp"

#include <algorithm>
#include <numbers>

#include "analysis/linear/linearisation.hpp"
#include "analysis/periodic/source_period.hpp"
#include "graphics/report/page.hpp"
#include "graphics/schematic/labels.hpp"
#include "model/bondgraph/graph_names.hpp"
#include "symbolic/print/term_page.hpp"

namespace galvo {
namespace {

std::string chart_of(const plotting::Figure& figure) {
  reporting::Page page("");
  page.chart(figure);
  return page.body();
}

/// What the file calls a part. Empty for one that only joins the junctions of a bond graph.
std::string name_in_file(const Network& network, PartId part) {
  const std::string_view name = network.part_names[part];
  if (!network.graph) return std::string(name);
  const bonds::Vertex* const element = network.graph->element(name);
  return element == nullptr ? "" : element->name;
}

/// The least of 1, 2 and 5 times a power of ten that is as large.
double round_up(double value) {
  const double decade = std::pow(10.0, std::floor(std::log10(value)));
  for (const double digit : {1, 2, 5}) {
    if (digit * decade >= value * (1 - 1e-9)) return digit * decade;
  }
  return 10 * decade;
}

}  // namespace

std::string chart(const TransientResult& result) {
  return chart_of(plotting::waveforms(result.table));
}

std::string chart(const AcResult& result) {
  return chart_of(plotting::bode(result.table, plotting::usual_detail, result.responses));
}

Printout equations_by_part(const Model& model) {
  const Network& network = model.network();
  symbolic::SymbolTable symbol_table(network, symbolic::spelling_for({}));
  Printout result;
  const symbolic::Derivation found(symbol_table, {}, result.diagnostics);
  result.text =
      render::term_page(found.model, [&](PartId part) { return name_in_file(network, part); });
  return result;
}

Contents contents(const Model& model) {
  const Network& network = model.network();
  Contents found{.has_ac_amplitudes = !ac_sources(network).empty(), .stop = network.transient.stop};
  for (PartId part = 0; part < network.part_count(); ++part) {
    const std::string name = name_in_file(network, part);
    if (name.empty()) continue;
    if (network.type(part).is_source() && !drawing::is_controlled(network, part))
      found.sources.push_back(name);
    // Each line is counted from the start of the file, which would be slow for a very large one.
    const bool placed = network.parts.size() <= limits::outlined_parts &&
                        network.parts[part].where != 0 &&
                        network.sources.in_main(network.parts[part].where);
    found.parts.push_back(
        {name,
         placed ? network.sources.diagnostic(Severity::Note, network.span(part), {}).line : 0});
  }
  return found;
}

double suggest_stop(const Model& model) {
  constexpr double time_constants = 5;
  constexpr double cycles_of_mode = 8;
  constexpr double cycles_of_source = 3;
  double longest = cycles_of_source * SourcePeriods(model.network()).slowest();
  std::vector<Mode> found;
  try {
    found = modes(model).modes;
  } catch (const Error&) {
    found.clear();  // a model may run though it has no steady state
  }
  for (const Mode& mode : found) {
    if (mode.drift) continue;
    longest = std::max(
        longest, std::min(time_constants / std::abs(mode.pole.real()),
                          cycles_of_mode * 2 * std::numbers::pi / std::abs(mode.pole.imag())));
  }
  return longest > 0 && std::isfinite(longest) ? round_up(longest) : 1;
}

}  // namespace galvo
