#include "convert/code/modelica_classes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "base/text.hpp"

namespace galvo::conversion::code {
namespace {

constexpr double experiment_tolerance = 1e-8;

constexpr std::string_view steady_remark =
    "// It starts from its own steady state, with any inputs at their start values. A parameter "
    "is\n"
    "// final if that start would not follow it.\n";

constexpr std::string_view exp_ramp_function =
    R"(  function expRamp "exp(x), which goes straight on above 0 so that it cannot overflow"
    input Real x;
    output Real y;
  algorithm
    y := if x < 0 then exp(x) else 1 + x;
    annotation(smoothOrder = 1);
  end expRamp;

)";

/// Statements, of which each may have several lines.
std::string statements(const std::vector<std::string>& list, std::size_t indent) {
  std::string text;
  for (const std::string& each : list) {
    std::istringstream lines(each + ";");
    for (std::string line; std::getline(lines, line);) {
      const std::size_t more = line.find_first_not_of(' ');
      text += wrapped(std::string_view(line).substr(more), indent + more);
    }
  }
  return text;
}

class ClassWriter {
 public:
  ClassWriter(const FlatModel& flat, Scopes& scopes, const ModelicaStyle& style)
      : flat_(flat), scopes_(scopes), style_(style), name_(class_names_.claim(style.name)) {
    for (std::size_t k = 0; k < scopes.size(); ++k) class_names_.avoid(scopes[k].names);
  }

  std::string run(bool has_junctions) {
    const std::string own = body(0, 2);
    if (!flat_.inputs.empty())
      connectors_ +=
          "  connector RealInput = input Real \"Connects to "
          "Modelica.Blocks.Interfaces.RealOutput\";\n\n";
    const std::string& title = flat_.network.title;
    std::vector<std::string> notes;
    if (style_.stop) {
      notes.push_back(fmt::format("experiment(StopTime = {}, Interval = {}, Tolerance = {:g})",
                                  number_text(*style_.stop, Language::Modelica),
                                  number_text(interval(*style_.stop), Language::Modelica),
                                  experiment_tolerance));
    }
    // OpenModelica's tearing of the equations for a constraint's force divides by what may pass
    // through zero.
    if (std::ranges::any_of(flat_.network.signatures, [](const Signature& each) {
          return each.type->is(Behaviour::Constraint) || each.type->joint == JointKind::Rod;
        }))
      notes.emplace_back("__OpenModelica_commandLineOptions = \"--maxSizeLinearTearing=0\"");
    if (style_.standard_library) notes.emplace_back("uses(Modelica(version = \"4.0.0\"))");
    const std::string annotation =
        notes.empty() ? "" : statements({fmt::format("annotation({})", fmt::join(notes, ", "))}, 2);
    return fmt::format(
        "// Written by galvo. All values are in SI, but for a probe that has a unit of its own.\n"
        "{7}model {0}{1}\n{2}{3}{4}{5}{6}end {0};\n",
        name_, title.empty() ? "" : " " + string_text(title), connectors_,
        has_junctions ? exp_ramp_function : "", classes_, own, annotation,
        flat_.starts_steady() ? steady_remark : "");
  }

 private:
  /// The time between the netlist's rows, or a whole share of it. A tool remembers what it delays
  /// only at each interval, so a delay must last several.
  [[nodiscard]] double interval(double stop) const {
    constexpr double intervals_in_delay = 20;
    constexpr double least_parts = 10;  // of a row, which makes its straight lines 100 times closer
    const double row = stop / static_cast<double>(flat_.network.transient.points - 1);
    double parts = 1;
    for (const FlatVariable& each : flat_.variables) {
      if (each.is == FlatVariable::Is::Delayed)
        parts = std::max(
            {parts, least_parts,
             std::ceil(intervals_in_delay * row / flat_.folded(each.time).value() - 1e-6)});
    }
    return row / parts;
  }

  [[nodiscard]] bool is_standard(Domain domain) const {
    return style_.standard_library && !connector_of(domain).standard.empty();
  }

  std::string connector_type(Domain domain) {
    const Connector& connector = connector_of(domain);
    if (is_standard(domain)) return fmt::format("Modelica.{}", connector.standard);
    const auto [known, added] = connector_types_.try_emplace(domain);
    if (!added) return known->second;
    known->second = class_names_.claim(connector.name);
    const Quantity potential =
        quantity(domain, has_position(domain) ? Variable::AcrossIntegral : Variable::Across);
    const Quantity flow =
        quantity(domain, sums_integral(domain) ? Variable::ThroughIntegral : Variable::Through);
    const std::string summary = connector.standard.empty()
                                    ? "A port that carries a volume, and no medium"
                                    : fmt::format("Connects to Modelica.{}", connector.standard);
    connectors_ += fmt::format(
        "  connector {0} \"{1}\"\n    Real {2}(unit = \"{3}\") \"the {4}\";\n"
        "    flow Real {5}(unit = \"{6}\") \"the {7} into the part\";\n  end {0};\n\n",
        known->second, summary, connector.potential, modelica_unit(potential.unit), potential.name,
        connector.flow, modelica_unit(flow.unit), flow.name);
    return known->second;
  }

  std::string define(const std::string& stem, std::string_view summary, const std::string& text) {
    const auto [known, added] = known_.try_emplace({stem, text});
    if (!added) return known->second;
    known->second = class_names_.claim(stem);
    classes_ += fmt::format("  model {0} {1}\n{2}  end {0};\n\n", known->second,
                            string_text(summary), text);
    return known->second;
  }

  /// Declares what holds a node at `level`, and gives its connector.
  std::string add_ground(Scope& scope, Domain domain, double level,
                         std::vector<std::string>& components) {
    const Connector& connector = connector_of(domain);
    const std::string value = number_text(level, Language::Modelica);
    const std::string name = scope.names.claim(to_lower(connector.ground));
    if (is_standard(domain)) {
      const std::string_view key = connector.standard_ground_level;
      components.push_back(fmt::format("Modelica.{} {}{}", connector.standard_ground, name,
                                       key.empty() ? "" : fmt::format("({} = {})", key, value)));
      return fmt::format("{}.{}", name, connector.standard_ground_port);
    }
    const std::string text = fmt::format("    {} a;\n  equation\n    a.{} = {};\n",
                                         connector_type(domain), connector.potential, value);
    components.push_back(
        define(std::string(connector.ground), "The reference of its domain", text) + " " + name);
    return name + ".a";
  }

  /// Empty for a part that does nothing, and an instance of a subcircuit that has no other.
  std::string instance(std::size_t k) {
    Scope& scope = scopes_[k];
    const std::string text = scope.standard == nullptr ? body(k, 4) : "";
    if (scope.standard == nullptr && text.empty()) return {};
    const std::string type = scope.standard == nullptr
                                 ? define(scope.stem, scope.summary, text)
                                 : fmt::format("Modelica.{}", scope.standard->type);
    return fmt::format(
        "{} {}{}", type, scope.name,
        scope.modifiers.empty() ? "" : fmt::format("({})", fmt::join(scope.modifiers, ", ")));
  }

  std::string body(std::size_t k, std::size_t indent) {
    Scope& scope = scopes_[k];
    std::vector<std::string> components;
    components.reserve(scope.connectors.size() + scope.children.size());
    for (const auto& [domain, name] : scope.connectors)
      components.push_back(connector_type(domain) + " " + name);
    for (const std::size_t child : scope.children) {
      if (std::string line = instance(child); !line.empty()) components.push_back(std::move(line));
    }
    std::vector<std::string> equations;
    for (const auto& [key, own_ends] : scope.ends) {
      const auto [node, domain] = key;
      std::vector<std::string> ends = own_ends;
      const bool is_reference =
          std::ranges::count(flat_.network.references, node) > 0 && scopes_.node_home(node) == k;
      const double level = has_position(domain) ? flat_.network.position(node) : 0;
      if (node == ground || is_reference)
        ends.insert(ends.begin(), add_ground(scope, domain, level, components));
      for (std::size_t end = 1; end < ends.size(); ++end)
        equations.push_back(fmt::format("connect({}, {})", ends[0], ends[end]));
    }
    // A subcircuit's nodes are numbered as they lie in the whole model, which its class must not
    // show.
    if (k != 0) std::ranges::sort(equations);
    equations.insert(equations.end(), scope.equations.begin(), scope.equations.end());
    const std::string margin(indent - 2, ' ');
    const std::string gap = k == 0 ? "\n" : "";
    std::string text = statements(scope.parameters, indent) +
                       (scope.parameters.empty() ? "" : gap) + statements(components, indent) +
                       gap + statements(scope.variables, indent);
    if (!scope.hidden.empty()) text += margin + "protected\n" + statements(scope.hidden, indent);
    return equations.empty() ? text : text + margin + "equation\n" + statements(equations, indent);
  }

  const FlatModel& flat_;
  Scopes& scopes_;
  const ModelicaStyle& style_;
  Identifiers class_names_{Language::Modelica};
  std::string name_;
  std::map<Domain, std::string> connector_types_;
  std::map<std::pair<std::string, std::string>, std::string> known_;  // by their stems and texts
  std::string connectors_;
  std::string classes_;
};

}  // namespace

std::string write_classes(const FlatModel& flat, Scopes& scopes, const ModelicaStyle& style,
                          bool has_junctions) {
  return ClassWriter(flat, scopes, style).run(has_junctions);
}

}  // namespace galvo::conversion::code
