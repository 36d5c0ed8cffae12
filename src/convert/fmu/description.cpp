// modelDescription.xml. FMI 2 and FMI 3 say much the same, in other places and under other names.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <pugixml.hpp>
#include <sstream>

#include "convert/fmu/draft.hpp"
#include "fmu/instance.hpp"
#include "galvo/version.hpp"
#include "units/units.hpp"

namespace galvo::fmu {
namespace {

/// For the importer's own solver, in model exchange. Co-simulation keeps its own, which is tighter.
constexpr double importers_rtol = 1e-7;

/// XML can hold neither control characters nor U+FFFE and U+FFFF.
void put(pugi::xml_node node, const char* key, std::string_view value) {
  std::string text(value);
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  for (const std::string_view banned : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
    for (auto at = text.find(banned); at != std::string::npos; at = text.find(banned, at))
      text.replace(at, banned.size(), " ");
  }
  node.append_attribute(key) = text.c_str();
}

void put_number(pugi::xml_node node, const char* key, double value) {
  if (std::isfinite(value)) put(node, key, fmt::format("{}", value));
}

/// The power of the radian in a unit, which galvo's dimensions leave out.
int radians_in(const std::string& unit) {
  const auto angular = [](std::string_view part) {
    return Unit{.spelling = std::string(part)}.is_angular() ? 1 : 0;
  };
  const std::size_t slash = std::min(unit.find('/'), unit.size());
  const bool celsius =
      unit.find("°C") != std::string::npos || unit.find("degC") != std::string::npos;
  return celsius ? 0 : angular(unit.substr(0, slash)) - angular(unit.substr(slash));
}

void define_unit(pugi::xml_node definitions, const VariableUnit& unit) {
  constexpr std::array bases = {"kg", "m", "s", "A", "K"};
  pugi::xml_node node = definitions.append_child("Unit");
  put(node, "name", unit.name);
  const auto is_whole = [](float power) { return power == std::round(power); };
  if (!unit.dimension || !std::ranges::all_of(unit.dimension->powers, is_whole)) return;
  pugi::xml_node base = node.append_child("BaseUnit");
  for (std::size_t k = 0; k < bases.size(); ++k) {
    if (const auto power = static_cast<int>(unit.dimension->powers.at(k)))
      base.append_attribute(bases.at(k)) = power;
  }
  if (const int radians = radians_in(unit.name)) base.append_attribute("rad") = radians;
  if (unit.factor != 1) put_number(base, "factor", unit.factor);
  if (unit.offset != 0) put_number(base, "offset", unit.offset);
}

class DescriptionWriter {
 public:
  using Role = ModelVariable::Role;

  DescriptionWriter(const Draft& draft, int fmi)
      : draft_(draft),
        variables_(draft.model.variables),
        third_(fmi == 3),
        root_(document_.append_child("fmiModelDescription")) {}

  std::string write(std::string_view identifier, std::string_view token) {
    put(root_, "fmiVersion", third_ ? "3.0" : "2.0");
    put(root_, "modelName", draft_.title.empty() ? identifier : draft_.title);
    put(root_, third_ ? "instantiationToken" : "guid", token);
    put(root_, "generationTool", fmt::format("galvo {}", version()));
    put(root_, "variableNamingConvention", "flat");
    if (!third_) {
      root_.append_attribute("numberOfEventIndicators") =
          std::ranges::count(variables_, Role::Indicator, &ModelVariable::role);
    }
    if (draft_.model.ode) {
      pugi::xml_node exchange = add_interface("ModelExchange", identifier);
      if (third_) put(exchange, "needsCompletedIntegratorStep", "true");
    }
    put(add_interface("CoSimulation", identifier), "canHandleVariableCommunicationStepSize",
        "true");
    add_units();
    pugi::xml_node categories = root_.append_child("LogCategories");
    for (const char* const category : std::span(log_categories).subspan(1))
      put(categories.append_child("Category"), "name", category);
    add_experiment();
    pugi::xml_node list = root_.append_child("ModelVariables");
    for (std::uint32_t k = 0; k < variables_.size(); ++k) add_variable(list, k);
    add_structure();

    pugi::xml_node declaration = document_.prepend_child(pugi::node_declaration);
    put(declaration, "version", "1.0");
    put(declaration, "encoding", "UTF-8");
    std::ostringstream text;
    document_.save(text, "  ", pugi::format_default, pugi::encoding_utf8);
    return text.str();
  }

 private:
  /// FMI 2 points to a variable by its place in the list, from 1, and FMI 3 by its value reference.
  [[nodiscard]] std::uint32_t pointer_to(std::uint32_t reference) const {
    return reference + (third_ ? 0 : 1);
  }

  pugi::xml_node add_interface(const char* kind, std::string_view identifier) {
    pugi::xml_node node = root_.append_child(kind);
    put(node, "modelIdentifier", identifier);
    if (!third_) put(node, "canNotUseMemoryManagementFunctions", "true");
    put(node, third_ ? "canGetAndSetFMUState" : "canGetAndSetFMUstate", "true");
    put(node, third_ ? "canSerializeFMUState" : "canSerializeFMUstate", "true");
    return node;
  }

  void add_units() {
    pugi::xml_node definitions = root_.append_child("UnitDefinitions");
    std::set<std::string> defined = {""};
    for (const VariableNotes& notes : draft_.notes) {
      if (defined.insert(notes.unit.name).second) define_unit(definitions, notes.unit);
    }
  }

  void add_experiment() {
    pugi::xml_node node = root_.append_child("DefaultExperiment");
    put_number(node, "startTime", 0);
    put_number(node, "stopTime", draft_.model.stop);
    put_number(node, "tolerance", importers_rtol);
    put_number(node, "stepSize", draft_.step);
  }

  void add_variable(pugi::xml_node list, std::uint32_t reference) {
    const ModelVariable& variable = variables_[reference];
    const VariableNotes& notes = draft_.notes[reference];
    const Role role = variable.role;
    pugi::xml_node node = list.append_child(third_ ? "Float64" : "ScalarVariable");
    put(node, "name", variable.name);
    node.append_attribute("valueReference") = reference;
    if (!notes.meaning.empty()) put(node, "description", notes.meaning);
    constexpr std::array causalities = {"independent", "output", "input", "parameter"};
    const auto kind = static_cast<std::size_t>(role);
    put(node, "causality", kind < causalities.size() ? causalities.at(kind) : "local");
    const bool steady = role == Role::Parameter || role == Role::Constant;
    put(node, "variability",
        !steady                  ? "continuous"
        : role == Role::Constant ? "constant"
                                 : "fixed");

    pugi::xml_node value = third_ ? node : node.append_child("Real");
    if (!notes.unit.name.empty()) put(value, "unit", notes.unit.name);
    put_number(value, "min", variable.least);
    put_number(value, "max", variable.most);
    if (steady || role == Role::Input) put_number(value, "start", variable.start);
    if (role == Role::State) {
      put_number(value, "nominal", variable.nominal);
      put(value, "reinit", "true");
    }
    if (role == Role::Derivative) value.append_attribute("derivative") = pointer_to(reference - 1);
  }

  /// Lists the variables that have one of these roles, under FMI 2's `group` or as FMI 3's `tag`.
  void add_unknowns(pugi::xml_node structure, const char* group, const char* tag,
                    std::initializer_list<Role> roles) {
    pugi::xml_node parent = third_ ? structure : pugi::xml_node();
    for (std::uint32_t k = 0; k < variables_.size(); ++k) {
      if (std::ranges::count(roles, variables_[k].role) == 0) continue;
      if (parent.empty()) parent = structure.append_child(group);
      pugi::xml_node node = parent.append_child(third_ ? tag : "Unknown");
      node.append_attribute(third_ ? "valueReference" : "index") = pointer_to(k);
      // At the start an input may decide a state too, so only the outputs' own list has these.
      const auto& known = draft_.notes[k].dependencies;
      if (!known || roles.size() > 1) continue;
      std::string pointers;
      for (const std::uint32_t each : *known)
        pointers += (pointers.empty() ? "" : " ") + std::to_string(pointer_to(each));
      put(node, "dependencies", pointers);
    }
  }

  void add_structure() {
    const pugi::xml_node structure = root_.append_child("ModelStructure");
    add_unknowns(structure, "Outputs", "Output", {Role::Output});
    add_unknowns(structure, "Derivatives", "ContinuousStateDerivative", {Role::Derivative});
    add_unknowns(structure, "InitialUnknowns", "InitialUnknown",
                 {Role::Output, Role::State, Role::Derivative});
    if (third_) add_unknowns(structure, "", "EventIndicator", {Role::Indicator});
  }

  const Draft& draft_;
  const std::vector<ModelVariable>& variables_;
  bool third_;
  pugi::xml_document document_;
  pugi::xml_node root_;
};

}  // namespace

std::string describe_draft(const Draft& draft, int fmi, std::string_view identifier,
                           std::string_view token) {
  return DescriptionWriter(draft, fmi).write(identifier, token);
}

}  // namespace galvo::fmu
