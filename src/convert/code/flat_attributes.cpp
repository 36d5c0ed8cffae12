// A part's attributes as parameters and variables, and its element equations in those.
#include <algorithm>

#include "convert/code/flat_parts.hpp"

namespace galvo::conversion::code {
namespace {

bool is_constant_formula(Expr e) {
  return !e.has((any_symbol & ~uses(Kind::Parameter)) | calculus);
}

std::vector<Expr> laws_of(const ElementEquations& form) {
  std::vector<Expr> laws;
  laws.reserve(form.coordinates.size());
  for (const auto& coordinate : form.coordinates) laws.push_back(coordinate.equation);
  return laws;
}

}  // namespace

std::string FlatParts::unit_of(PartId part, const AttributeSpec& spec) const {
  const ComponentType& type = network_.type(part);
  const bool nominal = type.wiring == Wiring::Derived;
  const Domain first = nominal ? first_of(type.ports[0].fits) : formula(part).ports.front().domain;
  const Domain last = nominal ? first : formula(part).ports.back().domain;
  if (type.is_source() && formula(part).attributes[type.find("gain")]) return {};
  const PortDimension& measure = spec.measure;
  const Dimension dimension = measure.in(first, last);
  const bool of_port = measure.across + measure.through == 1 && measure.second_across == 0;
  for (const Quantity& each : traits(first).quantities) {
    if (of_port && each.dimension == dimension) return std::string(each.unit);
  }
  return dimension == si::joule && is_angle(first) ? "N*m/rad" : unit_name(dimension);
}

Expr FlatParts::constant_attribute(PartId part, const AttributeSpec& spec, Expr value) {
  flat_.parameters.push_back({.name = std::string(spec.name),
                              .part = part,
                              .unit = unit_of(part, spec),
                              .meaning = std::string(spec.summary),
                              .definition = value,
                              .value = flat_.folded(value).value()});
  return pool_.symbol(Kind::Parameter, static_cast<std::uint32_t>(flat_.parameters.size() - 1));
}

/// To the element equations it is a signal, which `own_symbol` later turns into the variable.
Expr FlatParts::varying_attribute(PartId part, const AttributeSpec& spec, Expr value) {
  const bool is_input = spec.role == Role::Drive && std::ranges::count(inputs_, part) > 0;
  const std::uint32_t k =
      formulas_.add({.name = std::string(spec.name),
                     .part = part,
                     .unit = unit_of(part, spec),
                     .meaning = std::string(spec.summary),
                     .is = is_input ? FlatVariable::Is::Input : FlatVariable::Is::Continuous,
                     .is_condition = spec.role == Role::Condition,
                     .reading = formulas_.reading(value)});
  if (is_input) {
    flat_.inputs.resize(inputs_.size());
    flat_.inputs[static_cast<std::size_t>(std::ranges::find(inputs_, part) - inputs_.begin())] = k;
  } else {
    bindings_.emplace_back(k, value);
  }
  const Expr stand_in = formulas_.reading(Signal{});
  attribute_variables_[stand_in.index()] = k;
  return stand_in;
}

void FlatParts::read_attributes(PartId part) {
  const ComponentType& type = network_.type(part);
  for (std::size_t k = 0; k < type.attributes.size(); ++k) {
    const AttributeSpec& spec = type.attributes[k];
    const auto& id = formula(part).attributes[k];
    Expr value = id ? formulas_.written(*id) : Expr();
    const bool is_input = spec.role == Role::Drive && std::ranges::count(inputs_, part) > 0;
    const bool of_own_variables = spec.role == Role::Law || spec.role >= Role::Body;
    if (value && !of_own_variables) {
      if (is_input || !is_constant_formula(value)) {
        value = varying_attribute(part, spec, value);
      } else if (spec.need != Need::Internal) {
        value = constant_attribute(part, spec, value);
      }
    }
    if (value && (spec.role == Role::Position || spec.role == Role::Speed)) {
      node_starts_[{ends(part, 0).first,
                    spec.role == Role::Speed ? Variable::Across : Variable::AcrossIntegral}] =
          value;
    }
    elements_[part].attributes.push_back(value);
  }
}

/// The equations, were attribute `flipped` zero where it is not, or the other way round.
ElementEquations FlatParts::derived(PartId part, std::size_t flipped) {
  Signature signature{.type = &network_.type(part), .ports = formula(part).ports};
  signature.numbers = static_cast<std::uint32_t>(signature.ports.size());
  for (const Expr value : elements_[part].attributes) {
    const bool invertible = value && is_constant_formula(value) && !flat_.folded(value).is(0);
    signature.invertible.push_back(invertible != (signature.shapes.size() == flipped));
    signature.shapes.push_back(value ? value.id() : absent);
  }
  // v = R i, and not i = v / R.
  const bool in_through = !signature.ports.empty() && effort_is_across(signature.ports[0].domain);
  return derive(signature, pool_, {.probed = in_through});
}

/// A zero removes a term, and so decides what the variables are. It is therefore fixed, as is an
/// attribute that only chooses between two laws.
void FlatParts::derive_element(PartId part) {
  Element& element = elements_[part];
  element.form = derived(part, absent);
  const std::vector<Expr> laws = laws_of(element.form);
  const std::vector<Expr> nodes = nodes_of(laws);
  for (std::size_t k = 0; k < element.attributes.size(); ++k) {
    const Expr value = element.attributes[k];
    if (!value || !value.has(uses(Kind::Parameter)) || !is_constant_formula(value)) continue;
    const bool zero = flat_.folded(value).is(0);
    const bool removes_term = zero && network_.type(part).attributes[k].role == Role::Value;
    const bool may_choose = zero || std::ranges::count(nodes, value) == 0;
    if (removes_term || (may_choose && laws_of(derived(part, k)) != laws)) flat_.fix(value);
  }
  const auto is_void = [](Expr law) { return !law || law.is(0); };
  element.idle = network_.type(part).wiring == Wiring::Derived &&
                 std::ranges::all_of(laws, is_void) &&
                 !element.form.stored.has(uses(Kind::Variable));
}

}  // namespace galvo::conversion::code
