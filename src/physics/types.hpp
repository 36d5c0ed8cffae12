#pragma once

// The functions that define the built-in components. catalogue.cpp lists their results.

#include "physics/component.hpp"

namespace galvo::components {

// losses.cpp
/// A loss in a domain whose effort is its across variable. The rest names its two laws.
ComponentType resistance(std::string_view tag, std::string_view summary, Domains fits,
                         AttributeSpec through, AttributeSpec across);
ComponentType resistor();
ComponentType damper(std::string_view tag, Domains fits);

// diode.cpp
ComponentType diode();
ComponentType ideal_diode();

// bipolar.cpp, jfet.cpp, mosfet.cpp and vdmos.cpp
/// Whether electrons or holes carry the current.
enum class Polarity : std::uint8_t { N, P };
ComponentType bipolar(std::string_view tag, Polarity polarity, bool lateral);
ComponentType jfet(std::string_view tag, Polarity polarity);
ComponentType mosfet(std::string_view tag, Polarity polarity);
ComponentType vdmos(std::string_view tag, Polarity polarity);

// stores.cpp
ComponentType capacitor();
/// The attributes are `value`, the law of the content, the law of the level, and any initial
/// values.
ComponentType across_store(std::string_view tag, std::string_view summary, Domains fits,
                           std::vector<AttributeSpec> attributes);
/// The same, for a store that the across variable fills.
ComponentType through_store(std::string_view tag, std::string_view summary, Domains fits,
                            std::vector<AttributeSpec> attributes);
ComponentType inductor();
ComponentType mutual_inductance();
ComponentType mass(std::string_view tag, Domains fits);
ComponentType inerter();
ComponentType spring(std::string_view tag, Domains fits);

// sources.cpp
/// `level` says what it imposes, and `total` is the attribute for the integral of that.
ComponentType across_source(std::string_view tag, std::string_view summary, Domains fits,
                            std::string_view level, std::string_view total);
/// The same, for the through variable.
ComponentType driving_source(std::string_view tag, std::string_view summary, Domains fits,
                             std::string_view level, std::string_view total);
ComponentType voltage_source();
ComponentType flux_source();
ComponentType through_source(std::string_view tag, Domains fits);
ComponentType motion_source();
ComponentType initial_voltage();
ComponentType hold();
ComponentType op_amp();

// couplings.cpp
ComponentType transformer(std::string_view tag, std::string_view summary, Glyph glyph,
                          Domains first, Domains second);
ComponentType gyrator();
ComponentType moving_coil(std::string_view tag, std::string_view summary, Glyph glyph,
                          Domains mover);

ComponentType solenoid();
ComponentType plate_capacitor();
ComponentType piezo();

// lines.cpp
ComponentType line(std::string_view tag, std::string_view summary, Domains fits);

// contacts.cpp
ComponentType electrical_switch();
ComponentType end_stop();
ComponentType rigid_stop();
/// The counterpart of that which bounds a charge, a flux or a volume.
ComponentType circuit_stop(std::string_view tag, std::string_view summary, Domains fits,
                           Variable bounded);
ComponentType friction();

// thermal.cpp
ComponentType heat_capacity();
ComponentType thermal_resistance();
ComponentType radiation();

// fluid.cpp
ComponentType fluid_resistance();
ComponentType fluid_capacitance();
ComponentType fluid_inertance();
ComponentType orifice();
ComponentType check_valve();
ComponentType tank();
ComponentType displacer(std::string_view tag, std::string_view summary, Glyph glyph, Port mover,
                        std::string_view value);

// magnetic.cpp
ComponentType reluctance();
ComponentType permeance();
ComponentType eddy_loss();
ComponentType air_gap();
ComponentType winding();
ComponentType permanent_magnet();

// mechanisms.cpp
ComponentType coordinate();
ComponentType body();
ComponentType point();
ComponentType load();
ComponentType potential();
ComponentType constraint();
ComponentType energy();
ComponentType branch();

// joints.cpp
ComponentType pin();
ComponentType slider();
ComponentType rolling();
ComponentType ball();
ComponentType rolling_on_plane();
ComponentType planar();
ComponentType free_joint();
ComponentType rod();
ComponentType cord();
ComponentType spring_damper();

inline AttributeSpec law(std::string_view name, PortDimension measure, Variable variable,
                         std::string_view summary, std::size_t port = 0) {
  return {name, Role::Law, measure, summary, Need::OneOf, variable, port};
}

inline AttributeSpec option(std::string_view name, PortDimension measure, std::string_view summary,
                            Bounds range = Bounds::Any, double usual = 0) {
  return {.name = name,
          .role = Role::Constant,
          .measure = measure,
          .summary = summary,
          .need = Need::Optional,
          .range = range,
          .usual = usual};
}

inline AttributeSpec required(std::string_view name, PortDimension measure,
                              std::string_view summary) {
  return {.name = name,
          .role = Role::Constant,
          .measure = measure,
          .summary = summary,
          .need = Need::Required,
          .range = Bounds::NotNegative};
}

inline AttributeSpec initial(std::string_view name, PortDimension measure,
                             std::string_view summary) {
  return {name, Role::Constant, measure, summary, Need::AtMostOne};
}

/// A `value` whose sign is only a matter of direction.
inline AttributeSpec ratio(PortDimension measure, std::string_view summary) {
  return {.name = "value", .measure = measure, .summary = summary, .signed_value = true};
}

}  // namespace galvo::components
