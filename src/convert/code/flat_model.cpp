#include "convert/code/flat_model.hpp"

#include <fmt/format.h>

#include "analysis/analyses.hpp"
#include "analysis/linear/linearisation.hpp"
#include "analysis/load.hpp"
#include "base/text.hpp"
#include "convert/code/flat_parts.hpp"
#include "expr/rewrite.hpp"
#include "model/outline.hpp"

namespace galvo::conversion::code {
namespace {

/// Sorting the equations takes a time that grows as the square of this.
constexpr std::size_t most_parts = 2'000;

/// The sources that are named. Any other must have a value.
std::vector<PartId> find_inputs(Network& network, const std::vector<std::string>& names) {
  std::vector<PartId> inputs;
  for (const std::string& name : names) {
    if (trim(name).empty())
      throw InputError("an input has no name", "list the sources with commas, as in V1,V2");
    const PartId source = find_source(network, name);
    if (std::ranges::count(inputs, source) == 0) inputs.push_back(source);
    std::erase_if(network.blanks, [&](const Blank& blank) {
      return blank.is_source && blank.name == network.part_names[source];
    });
  }
  analysis::require_values(network, true);
  return inputs;
}

}  // namespace

Expr FlatModel::folded(Expr e) const {
  Rewriter fold(uses(Kind::Parameter) | switching, [&](Expr node) {
    if (node.is(Kind::Parameter)) return e.pool().constant(parameters[node.index()].value);
    if (node.op() != Op::Curve || !fold(node[1]).is_constant()) return Expr();
    const Curve& curve = network.curves[static_cast<std::size_t>(node[0].value())];
    const double place = fold(node[1]).value();
    return e.pool().constant(curve.value(curve.piece_at(place), place));
  });
  return fold(e);
}

void FlatModel::fix(Expr e) {
  for (const Expr each : symbols_of(e, uses(Kind::Parameter))) {
    FlatParameter& parameter = parameters[each.index()];
    if (!std::exchange(parameter.fixed, true)) fix(parameter.definition);
  }
}

std::vector<Expr> FlatModel::expressions() const {
  std::vector<Expr> all;
  for (const FlatEquation& each : equations) all.insert(all.end(), {each.left, each.right});
  for (const FlatVariable& each : variables)
    all.insert(all.end(), {each.binding, each.time, each.offset, each.reset});
  for (const FlatLimit& each : limits) {
    const LimitLaw& law = each.law;
    all.insert(all.end(),
               {law.bounded, law.push, law.lower, law.upper, law.restitution, each.speed});
  }
  return all;
}

std::string FlatModel::full_name(std::uint32_t k) const {
  const FlatVariable& variable = variables[k];
  if (variable.part == absent) return variable.name;
  if (variable.quantity == Variable::Across || variable.quantity == Variable::AcrossIntegral) {
    for (const FlatPort& port : ports) {
      if (port.part == variable.part && port.port == variable.port && port.b == ground &&
          port.a != ground && has_position(port.domain)) {
        return fmt::format("{}_{}", quantity(port.domain, *variable.quantity).symbol,
                           network.node_names[port.a]);
      }
    }
  }
  const std::string_view part = network.part_names[variable.part];
  const bool is_drive = variable.is == FlatVariable::Is::Input ||
                        (variable.name == "value" && network.type(variable.part).is_source());
  return is_drive ? std::string(part) : fmt::format("{}_{}", variable.name, part);
}

std::string FlatModel::describe(std::uint32_t k) const {
  const FlatVariable& variable = variables[k];
  if (variable.part == absent) return variable.meaning;
  return variable.meaning + (variable.quantity ? " of " : ", in ") +
         network.describe(variable.part);
}

Diagnostic FlatModel::about(PartId part, Severity severity, std::string message,
                            std::string help) const {
  return network.sources.diagnostic(severity, part == absent ? Span() : network.span(part),
                                    std::move(message), std::move(help));
}

void FlatModel::refuse(PartId part, std::string message, std::string help) const {
  throw InputError({about(part, Severity::Error, std::move(message), std::move(help))});
}

std::unique_ptr<FlatModel> flat_model(const Network& model, const FlatOptions& options) {
  if (model.parts.size() > most_parts) {
    throw InputError(
        fmt::format("the model has {} parts, which is past the limit of {} for C and Modelica",
                    model.parts.size(), most_parts),
        "use fewer sections, or export it as an FMU");
  }
  auto flat = std::make_unique<FlatModel>();
  Network& network = flat->network;
  network.most_parts_in_symbols = limits::converted_parts;
  network.outline = std::make_shared<Outline>();
  network.outline->keeps_passed_parameters = options.keeps_passed_parameters;
  reload(model, options.load, network);
  const std::vector<PartId> inputs = find_inputs(network, options.inputs);
  flat->pool = network.formulas->pool;
  flat->signals = network.signals;
  FlatParts(*flat, inputs).add_all();
  return flat;
}

}  // namespace galvo::conversion::code
