#include "editing.hpp"

#include <array>

#include "galvo/check.hpp"
#include "galvo/library.hpp"
#include "galvo/sketch.hpp"
#include "galvo/views.hpp"

namespace galvo::sketching {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cell, x, y)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Place, at, turns, flipped)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Pin, terminal, at, way, mechanical)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PartSymbol, svg, half, pins)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TerminalInfo, name, domains)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AttributeInfo, name, summary, unit, needed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DomainInfo, name, signals, mechanical)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Wire, node, part, terminal, corners)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stroke, at_head, derivative, in_conflict)

}  // namespace galvo::sketching

namespace galvo::workbench {
namespace {

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

/// Null if the text has none.
Json sketch_of(const Json& request) {
  try {
    const sketching::Sketch drawn =
        sketching::sketch(request.at("name").get<std::string>(),
                          request.at("hints").get<std::map<std::string, sketching::Place>>());
    Json strokes = Json::array();
    for (const auto& each : drawn.strokes) strokes.push_back(or_null(each));
    return {{"places", drawn.places},
            {"boxes", drawn.boxes},
            {"wires", drawn.wires},
            {"strokes", strokes},
            {"left_out", drawn.left_out}};
  } catch (const InputError&) {
    return nullptr;
  }
}

}  // namespace

Json describe_library() {
  const sketching::Catalogue catalogue = sketching::list_elements();
  Json elements = Json::array();
  for (const sketching::ElementInfo& each : catalogue.elements) {
    elements.push_back({{"kind", std::array{"part", "subcircuit", "graph", "other"}.at(
                                     static_cast<std::size_t>(each.kind))},
                        {"tag", each.tag},
                        {"summary", each.summary},
                        {"terminals", each.terminals},
                        {"completion", std::array{"ground first", "ground last", "repeat last"}.at(
                                           static_cast<std::size_t>(each.completion))},
                        {"attributes", each.attributes},
                        {"symbol", or_null(each.symbol)}});
  }
  Json models = Json::array();
  for (const std::string& name : examples())
    models.push_back({{"name", name}, {"text", example(name)}});
  return {{"elements", elements},
          {"domains", catalogue.domains},
          {"earth", catalogue.earth},
          {"wall", catalogue.wall},
          {"examples", models}};
}

Json examine(const Json& request) {
  Json found = {{"sketch", sketch_of(request)}, {"contents", nullptr}};
  try {
    const Model model = load(request.at("name").get<std::string>());
    const Contents own = contents(model);
    Json lines = Json::object();
    for (const auto& [name, line] : own.parts) lines[name] = line;
    Json files = Json::array();
    for (const auto& file : model.files()) files.push_back(file.string());
    found["contents"] = {{"lines", lines},
                         {"sources", own.sources},
                         {"has_ac_amplitudes", own.has_ac_amplitudes},
                         {"probes", model.probes()},
                         {"files", files}};
    found["diagnostics"] = as_json(model.diagnostics());
    static_cast<void>(check(model));
  } catch (const InputError& error) {
    found["diagnostics"] = as_json(error.diagnostics());
  }
  return found;
}

}  // namespace galvo::workbench
