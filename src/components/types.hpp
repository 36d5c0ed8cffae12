#pragma once

// The functions that define the built-in components. catalogue.cpp lists their results.

#include "components/component.hpp"

namespace galvo::components {

// losses.cpp
ComponentType resistor();
ComponentType damper(std::string_view tag, Domains fits);

// stores.cpp
ComponentType capacitor();
ComponentType inductor();
ComponentType mutual_inductance();
ComponentType mass(std::string_view tag, Domains fits);
ComponentType inerter();
ComponentType spring(std::string_view tag, Domains fits);

// sources.cpp
ComponentType voltage_source();
ComponentType through_source(std::string_view tag, Domains fits);
ComponentType motion_source();

// couplings.cpp
ComponentType transformer(std::string_view tag, std::string_view summary, Domains first,
                          Domains second);
ComponentType gyrator();
ComponentType moving_coil(std::string_view tag, std::string_view summary, Domains mover);

inline AttributeSpec law(std::string_view name, Measure measure, Variable variable,
                         std::string_view summary, std::size_t port = 0) {
  return {name, Role::Law, measure, summary, Need::OneOf, variable, port};
}

inline AttributeSpec option(std::string_view name, Measure measure, std::string_view summary) {
  return {name, Role::Constant, measure, summary, Need::Optional};
}

inline AttributeSpec initial(std::string_view name, Measure measure, std::string_view summary) {
  return {name, Role::Constant, measure, summary, Need::AtMostOne};
}

/// A `value` whose sign is only a matter of direction.
inline AttributeSpec ratio(Measure measure, std::string_view summary) {
  return {.name = "value", .measure = measure, .summary = summary, .signed_value = true};
}

}  // namespace galvo::components
