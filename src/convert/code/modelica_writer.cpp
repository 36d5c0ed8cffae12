// Fills the scopes with the flat model's parameters, variables and equations.
#include "convert/code/modelica_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "convert/code/modelica_classes.hpp"
#include "convert/code/modelica_limits.hpp"
#include "convert/code/own_run.hpp"

namespace galvo::conversion::code {
namespace {

using Is = FlatVariable::Is;

class ModelicaWriter {
 public:
  ModelicaWriter(FlatModel& flat, const SortedEquations& sorted,
                 const std::vector<std::uint32_t>& states)
      : flat_(flat),
        sorted_(sorted),
        states_(states.begin(), states.end()),
        scopes_(flat),
        formulas_(flat, scopes_) {}

  std::string run(const ModelicaStyle& style, std::vector<Diagnostic>& notes) {
    refuse_jumps(notes);
    find_used();
    for (PartId part = 0; style.standard_library && part < flat_.network.part_count(); ++part)
      choose_standard(part);
    scopes_.connect();
    name_all();
    for (const std::uint32_t k : parameters_) declare_parameter(k);
    add_ports();
    for (const FlatEquation& each : flat_.equations) {
      const std::size_t scope = each.part == absent ? scopes_.home(flat_.symbol(each.variable))
                                                    : scopes_.of_part(each.part);
      if (scopes_[scope].standard != nullptr) continue;
      const std::string left = formulas_.number(each.left, scope);
      const std::string right = formulas_.number(each.right, scope);
      scopes_[scope].equations.push_back(
          fmt::format("{} = {}", left.starts_with("if ") ? "(" + left + ")" : left, right));
    }
    for (const auto& [margin, failure] : flat_.assumptions) {
      const std::string value = formulas_.number(margin, 0);
      scopes_[0].equations.push_back(
          fmt::format("assert({} >= 0, {})", value.starts_with("if ") ? "(" + value + ")" : value,
                      string_text(failure)));
    }
    struck_ = write_limits(flat_, sorted_, scopes_, formulas_, notes);
    for (const std::uint32_t k : variables_) declare_variable(k);
    for (std::uint32_t k = 0; k < flat_.variables.size(); ++k) add_start(k);
    return write_classes(flat_, scopes_, style, formulas_.has_junctions);
  }

 private:
  [[nodiscard]] Expr parameter(std::uint32_t k) const {
    return flat_.pool.symbol(Kind::Parameter, k);
  }

  /// A tool takes the rate of a jump as zero, and would lose the impulse with no message.
  void refuse_jumps(std::vector<Diagnostic>& notes) const {
    for (const auto& state : sorted_.states) {
      // An input from outside may well be smooth, and the tool then differentiates it.
      const auto read = symbols_of(state.jump, uses(Kind::Unknown));
      const auto is_input = [&](Expr each) {
        return flat_.variables[each.index()].is == Is::Input;
      };
      if (state.jump.is(0)) continue;
      if (!state.jump.has(switching) && std::ranges::all_of(read, is_input)) {
        notes.push_back(
            flat_.about(flat_.variables[state.variable].part, Severity::Warning,
                        flat_.describe(state.variable) + " depends on the rate of an input",
                        "connect that input to a signal that has no jumps, inside a larger model"));
        continue;
      }
      flat_.refuse(flat_.variables[state.variable].part,
                   fmt::format("{} jumps when a source does, and Modelica has no impulses",
                               flat_.describe(state.variable)),
                   "give the source's edges a rise time, or export C or an FMU");
    }
  }

  /// An attribute that only gives a start is written out. One that a law reads is not, since an
  /// instance of the model may modify it.
  [[nodiscard]] Expr start_of(std::uint32_t k) const {
    return substitute(flat_.variables[k].start, uses(Kind::Parameter), [&](Expr each) {
      const FlatParameter& own = flat_.parameters[each.index()];
      return own.part == absent || in_laws_.contains(each.index()) ? each : own.definition;
    });
  }

  void find_used() {
    std::vector<Expr> all = flat_.expressions();
    for (const std::uint32_t k : parameters_in(flat_, all)) in_laws_.insert(k);
    for (const FlatAssumption& each : flat_.assumptions) all.push_back(each.margin);
    for (std::uint32_t k = 0; k < flat_.variables.size(); ++k) {
      if (states_.contains(k) || flat_.variables[k].is == Is::Sampled) all.push_back(start_of(k));
    }
    parameters_ = parameters_in(flat_, all);
    std::ranges::sort(parameters_);
    const auto nodes = nodes_of(all);
    std::set<std::uint32_t> unread_speeds;
    for (const FlatPort& port : flat_.ports) {
      const bool is_read =
          std::ranges::binary_search(nodes, flat_.symbol(port.across).id(), {}, &Expr::id);
      if (port.across != port.potential && !is_read && !states_.contains(port.across))
        unread_speeds.insert(port.across);
    }
    for (std::uint32_t k = 0; k < flat_.variables.size(); ++k) {
      const FlatVariable& each = flat_.variables[k];
      if (each.node == ground && each.is != Is::Side && !unread_speeds.contains(k))
        variables_.insert(k);
    }
  }

  /// What the library's part calls a variable. Empty if it has no such thing.
  [[nodiscard]] static std::string standard_name(const StandardPart& standard,
                                                 const FlatVariable& variable) {
    if (!variable.quantity)
      return variable.name == "value" ? fmt::format("@{}", standard.value) : "";
    const StandardPart::Port& port = standard.ports.at(variable.port);
    if (variable.quantity == Variable::ThroughIntegral) return {};
    return std::string(variable.quantity == Variable::Across    ? port.across
                       : variable.quantity == Variable::Through ? port.through
                                                                : port.place);
  }

  /// The library's part serves if it has every parameter and variable that this one uses.
  void choose_standard(PartId part) {
    std::vector<std::uint32_t> own(variables_.begin(), variables_.end());
    std::erase_if(own, [&](std::uint32_t k) { return flat_.variables[k].part != part; });
    const bool varies = std::ranges::any_of(
        own, [&](std::uint32_t k) { return flat_.variables[k].name == "value"; });
    const StandardPart* const standard = standard_part(flat_.network.type(part).tag, varies);
    if (standard == nullptr) return;
    bool fits = varies;
    for (const std::uint32_t k : parameters_) {
      const FlatParameter& each = flat_.parameters[k];
      if (each.part != part) continue;
      if (each.name != "value" && (each.name != "length" || standard->length.empty())) return;
      fits = fits || each.name == "value";
    }
    for (const std::uint32_t k : own) {
      const std::string name = standard_name(*standard, flat_.variables[k]);
      fits = fits && !name.empty() && (name.starts_with('@') || !states_.contains(k));
    }
    for (const FlatPort& port : flat_.ports)
      fits = fits &&
             (port.part != part || port.b == ground || !standard->ports.at(port.port).b.empty());
    // A coil that another part is linked to has a term of that in its law.
    for (const FlatEquation& each : flat_.equations) {
      for (const Expr read :
           each.part == part ? symbols_of(each.right, uses(Kind::Unknown)) : std::vector<Expr>())
        fits = fits && flat_.variables[read.index()].part == part;
    }
    if (!fits) return;
    Scope& scope = scopes_[scopes_.of_part(part)];
    scope.standard = standard;
    if (!standard->modifiers.empty()) scope.modifiers.emplace_back(standard->modifiers);
  }

  void name_all() {
    for (const std::uint32_t k : parameters_) {
      Scope& scope = scopes_[scopes_.home(parameter(k))];
      const std::string& full = flat_.parameters[k].name;
      if (const StandardPart* standard = scope.standard) {
        scopes_.name(parameter(k),
                     fmt::format("@{}", full == "value" ? standard->value : standard->length));
      } else {
        scopes_.name(parameter(k), "@" + scope.names.claim(full.substr(scope.prefix.size())));
      }
    }
    for (const std::uint32_t k : variables_) {
      const FlatVariable& each = flat_.variables[k];
      if (each.is == Is::Input || std::ranges::count(flat_.probes, k) > 0) continue;
      Scope& scope = scopes_[scopes_.home(flat_.symbol(k))];
      scopes_.name(flat_.symbol(k),
                   scope.standard != nullptr
                       ? standard_name(*scope.standard, each)
                       : "@" + scope.names.claim(each.name.substr(scope.prefix.size())));
    }
  }

  /// Whether the instance gives the value, so that the class can serve others too.
  [[nodiscard]] bool is_given(Expr value, std::size_t scope) {
    if (scope == 0 || scopes_[scope].part != absent) return scope != 0;
    return std::ranges::none_of(
        symbols_of(value, uses(Kind::Parameter, Kind::Unknown)),
        [&](Expr each) { return !scopes_.inner_name(each, scope).empty(); });
  }

  [[nodiscard]] static std::string described(const std::string& declaration,
                                             const std::string& meaning) {
    return meaning.empty() ? declaration : declaration + " " + string_text(meaning);
  }

  /// Whether it is fixed, or is worked out from one that is, and so must not be given another
  /// value.
  [[nodiscard]] bool is_final(std::uint32_t k) const {
    const FlatParameter& each = flat_.parameters[k];
    return each.fixed || (each.part == absent &&
                          std::ranges::any_of(symbols_of(each.definition, uses(Kind::Parameter)),
                                              [&](Expr read) { return is_final(read.index()); }));
  }

  void declare_parameter(std::uint32_t k) {
    const FlatParameter& each = flat_.parameters[k];
    const std::size_t home = scopes_.home(parameter(k));
    const std::string name = scopes_.inner_name(parameter(k), home);
    const std::string_view lock = is_final(k) ? "final " : "";
    const bool given = is_given(each.definition, home);
    const std::string value =
        formulas_.number(each.definition, given ? scopes_[home].parent : home);
    if (given) scopes_[home].modifiers.push_back(fmt::format("{}{} = {}", lock, name, value));
    const std::string declaration =
        formulas_.declaration(parameter(k), fmt::format("{}parameter ", given ? "" : lock), name);
    scopes_[home].parameters.push_back(
        described(given ? declaration : declaration + " = " + value, each.meaning));
  }

  /// The equations between a part's connectors and the variables of its ports.
  void add_ports() {
    std::map<std::pair<std::size_t, std::string>, std::string> flows;
    for (std::size_t k = 0; k < flat_.ports.size(); ++k) {
      const FlatPort& port = flat_.ports[k];
      const std::size_t own = scopes_.of_part(port.part);
      if (scopes_[own].standard != nullptr) continue;
      const Connector& connector = connector_of(port.domain);
      const auto name = [&](std::uint32_t variable) {
        return formulas_.name(flat_.symbol(variable), own);
      };
      std::string difference;
      for (const std::size_t side : {0U, 1U}) {
        const std::string& end = scopes_.port_ends[k].at(side);
        if (end.empty()) continue;
        const auto add_term = [side](std::string& sum, const std::string& term) {
          sum += (sum.empty() ? (side == 0 ? "" : "-") : (side == 0 ? " + " : " - ")) + term;
        };
        add_term(difference, fmt::format("{}.{}", end, connector.potential));
        add_term(flows[{own, fmt::format("{}.{}", end, connector.flow)}], name(port.flow));
      }
      auto& equations = scopes_[own].equations;
      equations.push_back(
          fmt::format("{} = {}", name(port.potential), difference.empty() ? "0" : difference));
      if (port.across != port.potential && variables_.contains(port.across))
        equations.push_back(fmt::format("{} = der({})", name(port.across), name(port.potential)));
    }
    for (const auto& [flow, sum] : flows)
      scopes_[flow.first].equations.push_back(flow.second + " = " + sum);
  }

  /// The equation of a variable that has a memory. Empty for any other.
  std::string memory_equation(const FlatVariable& each, const std::string& name, std::size_t home) {
    const auto text = [&](Expr e) { return formulas_.number(e, home); };
    const auto holds = [&](Expr e) { return formulas_.condition(apply(Op::Positive, e), home); };
    if (each.is == Is::Continuous || each.is == Is::Input) return {};
    const std::string value = each.is == Is::Latch ? holds(each.binding) : text(each.binding);
    if (each.is == Is::Latch)
      return fmt::format("{0} = if pre({0}) then not ({2}) else {1}", name, value,
                         holds(each.reset));
    const std::string time = text(each.time);
    if (each.is == Is::Delayed) return fmt::format("{} = delay({}, {})", name, value, time);
    return fmt::format("when sample({}, {}) then\n  {} = {};\nend when", text(each.offset), time,
                       name, value);
  }

  void declare_variable(std::uint32_t k) {
    const FlatVariable& each = flat_.variables[k];
    const Expr symbol = flat_.symbol(k);
    const std::size_t home = scopes_.home(symbol);
    const std::string name = scopes_.inner_name(symbol, home);
    const bool is_probe = std::ranges::count(flat_.probes, k) > 0;
    const bool is_bound = each.is == Is::Continuous && each.binding;
    const bool given = is_bound && is_given(each.binding, home);
    const std::string value =
        is_bound ? formulas_.value_for(symbol, each.binding, given ? scopes_[home].parent : home)
                 : "";
    if (given) scopes_[home].modifiers.push_back(fmt::format("{} = {}", name, value));
    if (each.is == Is::Input) {
      Scope& source = scopes_[scopes_.of_part(each.part)];
      if (source.standard != nullptr)
        source.modifiers.push_back(
            fmt::format("{} = {}", source.standard->value, formulas_.name(symbol, source.parent)));
    }
    std::string equation = memory_equation(each, name, home);
    if (!equation.empty()) scopes_[home].equations.push_back(std::move(equation));
    std::vector<std::string> attributes =
        home == 0 ? start_attributes(k) : std::vector<std::string>();
    if (each.is == Is::Latch) attributes = {"start = false", "fixed = true"};
    const char* const prefix = is_probe                 ? "output "
                               : given                  ? "input "
                               : each.is == Is::Sampled ? "discrete "
                                                        : "";
    const std::string declaration = formulas_.declaration(symbol, prefix, name, attributes);
    std::string meaning = each.is == Is::Input ? flat_.describe(k) : each.meaning;
    if (is_probe && !each.unit.empty()) meaning += ", in " + each.unit;
    // The name of an instance does not belong in a class that others share.
    if (const auto at = meaning.find(scopes_[home].prefix); at != std::string::npos)
      meaning.erase(at, scopes_[home].prefix.size());
    scopes_[home].variables.push_back(
        described(is_bound && !given ? declaration + " = " + value : declaration, meaning));
  }

  /// A state has its initial value. What a tool must solve for has a first guess.
  std::vector<std::string> start_attributes(std::uint32_t k) {
    const FlatVariable& each = flat_.variables[k];
    const bool is_free = states_.contains(k) || each.is == Is::Sampled;
    const bool is_solved =
        std::ranges::count(sorted_.states, k, &SortedEquations::State::variable) > 0 ||
        std::ranges::count(sorted_.algebraic, flat_.symbol(k)) > 0;
    std::vector<std::string> attributes;
    if (is_free) {
      attributes = {"start = " + formulas_.number(start_of(k), 0), "fixed = true"};
    } else if ((is_solved || each.is == Is::Input) && each.initial != 0) {
      attributes = {"start = " + number_text(each.initial, Language::Modelica)};
    }
    // A tool takes each variable to be about 1 in size, unless it is told.
    constexpr double least_usual = 1e-2;
    if ((is_free || is_solved) && each.size < least_usual)
      attributes.push_back(
          "nominal = " +
          number_text(std::pow(10, std::round(std::log10(each.size))), Language::Modelica));
    // A tool that is left to choose the states of a linkage fails if one of them is driven.
    const auto state = std::ranges::find(sorted_.states, k, &SortedEquations::State::variable);
    const bool is_driven = states_.contains(k) && !sorted_.invariants.empty() &&
                           !state->rate.has(uses(Kind::Unknown, Kind::UnknownRate));
    if (struck_.contains(k) || is_driven)
      attributes.emplace_back("stateSelect = StateSelect.always");
    return attributes;
  }

  /// Starts are given where the whole model names an instance, so that the classes hold none.
  void add_start(std::uint32_t k) {
    const bool of_node = flat_.variables[k].node != ground;
    if (!of_node && (!variables_.contains(k) || scopes_.home(flat_.symbol(k)) == 0)) return;
    const std::vector<std::string> attributes = start_attributes(k);
    const std::string name = attributes.empty() ? "" : scopes_.inner_name(flat_.symbol(k), 0);
    const std::size_t dot = name.find('.');
    for (const std::size_t child : scopes_[0].children) {
      Scope& scope = scopes_[child];
      if (dot == std::string::npos || scope.name != name.substr(0, dot)) continue;
      const std::string modified = name.substr(dot + 1);
      const auto same = std::ranges::find_if(scope.modifiers, [&](const std::string& each) {
        return each.starts_with(modified + " = ") || each.starts_with(modified + "(");
      });
      const std::string list = fmt::format("({})", fmt::join(attributes, ", "));
      if (same == scope.modifiers.end()) {
        scope.modifiers.push_back(modified + list);
      } else if ((*same)[modified.size()] == ' ') {
        same->insert(modified.size(), list);
      }
    }
  }

  FlatModel& flat_;
  const SortedEquations& sorted_;
  std::set<std::uint32_t> states_;
  Scopes scopes_;
  ModelicaFormulas formulas_;
  std::vector<std::uint32_t> parameters_;
  std::set<std::uint32_t> in_laws_;    // those of them that the equations read
  std::set<std::uint32_t> variables_;  // those that are declared
  std::set<std::uint32_t> struck_;     // the states that impacts change
};

}  // namespace

std::string write_modelica(FlatModel& flat, const SortedEquations& sorted,
                           const std::vector<std::uint32_t>& states, const ModelicaStyle& style,
                           std::vector<Diagnostic>& notes) {
  return ModelicaWriter(flat, sorted, states).run(style, notes);
}

}  // namespace galvo::conversion::code
