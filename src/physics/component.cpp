#include "physics/component.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "expr/derivative.hpp"
#include "expr/rewrite.hpp"

namespace galvo {

Dimension PortDimension::in(Domain first, Domain second) const {
  return quantity(first, Variable::Across).dimension.pow(across - (per_root_across ? 0.5 : 0)) *
         quantity(first, Variable::Through).dimension.pow(through) * si::second.pow(time) *
         quantity(second, Variable::Across).dimension.pow(second_across) * si::kelvin.pow(kelvin) *
         si::metre.pow(metre);
}

Expr Symbols::law(std::string_view attribute, Expr argument) const {
  return at((*this)[attribute], argument);
}

Expr Symbols::area(std::string_view attribute, Expr argument) const {
  return apply(Op::Area, (*this)[attribute], argument);
}

Expr Symbols::growth(Expr size, Expr from, Expr to, double most) const {
  const Expr start = apply(Op::Log, size / most);
  return most * (apply(Op::ExpRamp, to + start) - apply(Op::ExpRamp, from + start));
}

Expr Symbols::rate(Expr place) const {
  // Time runs here even while the sources are held, so that a spinning frame keeps its centrifugal
  // force.
  return differentiate(place, uses(Kind::Displacement, Kind::Time, Kind::Input) | calculus,
                       [&](Expr leaf) {
                         if (leaf.is(Kind::Displacement))
                           return leaf.pool().symbol(Kind::Rate, leaf.index());
                         return leaf.is(Kind::Time) ? number(1) : apply(Op::Der, leaf);
                       });
}

double ComponentType::usual(std::string_view attribute) const {
  return attributes.at(find(attribute)).usual;
}

std::size_t ComponentType::find(std::string_view attribute) const {
  const auto found = std::ranges::find_if(attributes, [&](const AttributeSpec& spec) {
    return equal_ignoring_case(spec.name, attribute);
  });
  return static_cast<std::size_t>(found - attributes.begin());
}

}  // namespace galvo
