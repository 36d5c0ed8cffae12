#include "convert/code/modelica_library.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace galvo::conversion::code {
namespace {

constexpr std::array connectors = {
    Connector{"Pin", "v", "i", "Ground", "Electrical.Analog.Interfaces.Pin",
              "Electrical.Analog.Basic.Ground", "p"},
    Connector{"Flange", "s", "f", "Fixed", "Mechanics.Translational.Interfaces.Flange",
              "Mechanics.Translational.Components.Fixed", "flange", "s0"},
    Connector{"Shaft", "phi", "tau", "Housing", "Mechanics.Rotational.Interfaces.Flange",
              "Mechanics.Rotational.Components.Fixed", "flange", "phi0"},
    Connector{"HeatPort", "T", "Q_flow", "AbsoluteZero",
              "Thermal.HeatTransfer.Interfaces.HeatPort_a",
              "Thermal.HeatTransfer.Sources.FixedTemperature", "port", "T"},
    // The library's ports for fluids carry a medium and its enthalpy.
    Connector{"FluidPort", "p", "V_flow", "Atmosphere"},
    Connector{"MagneticPort", "V_m", "Phi", "MagneticGround",
              "Magnetic.FluxTubes.Interfaces.MagneticPort", "Magnetic.FluxTubes.Basic.Ground",
              "port"},
};
static_assert(connectors.size() == domain_table.size(), "each domain needs its connector");

using Port = StandardPart::Port;
constexpr Port pins{"p", "n", "@v", "@i"};
// The library's relative variables are those of flange_b less those of flange_a.
constexpr Port sliding{"flange_b", "flange_a", "@v_rel", "@f", "@s_rel"};
constexpr Port turning{"flange_b", "flange_a", "@w_rel", "@tau", "@phi_rel"};
constexpr Port stretched{"flange_b", "flange_a", "der(@s_rel)", "@f", "@s_rel"};
constexpr Port twisted{"flange_b", "flange_a", "der(@phi_rel)", "@tau", "@phi_rel"};
constexpr Port forced{"flange_a", "flange_b", "der(@flange_a.s - @flange_b.s)", "@flange_a.f",
                      "(@flange_a.s - @flange_b.s)"};
constexpr Port driven{"flange_a", "flange_b", "der(@flange_a.phi - @flange_b.phi)", "@flange_a.tau",
                      "(@flange_a.phi - @flange_b.phi)"};
constexpr Port rotor{"flange", "support", "@w", "@flange.tau", "@phi"};
constexpr Port warm{"port", "", "@port.T", "@port.Q_flow"};

constexpr std::array standard_parts = {
    StandardPart{"resistor", false, "Electrical.Analog.Basic.Resistor", "R", {pins}},
    StandardPart{"capacitor", false, "Electrical.Analog.Basic.Capacitor", "C", {pins}},
    StandardPart{"inductor", false, "Electrical.Analog.Basic.Inductor", "L", {pins}},
    StandardPart{"resistor", true, "Electrical.Analog.Basic.VariableResistor", "R", {pins}},
    StandardPart{"voltage-source", false, "Electrical.Analog.Sources.ConstantVoltage", "V", {pins}},
    StandardPart{"voltage-source", true, "Electrical.Analog.Sources.SignalVoltage", "v", {pins}},
    StandardPart{"current-source", false, "Electrical.Analog.Sources.ConstantCurrent", "I", {pins}},
    StandardPart{"current-source", true, "Electrical.Analog.Sources.SignalCurrent", "i", {pins}},
    StandardPart{"motor",
                 false,
                 "Electrical.Analog.Basic.RotationalEMF",
                 "k",
                 {pins, rotor},
                 "",
                 "useSupport = true"},
    StandardPart{"galvanometer",
                 false,
                 "Electrical.Analog.Basic.RotationalEMF",
                 "k",
                 {pins, rotor},
                 "",
                 "useSupport = true"},
    StandardPart{"voice-coil",
                 false,
                 "Electrical.Analog.Basic.TranslationalEMF",
                 "k",
                 {pins, {"flange", "support", "@vel", "@flange.f", "@s"}},
                 "",
                 "useSupport = true"},
    StandardPart{"mass",
                 false,
                 "Mechanics.Translational.Components.Mass",
                 "m",
                 {Port{"flange_a", "", "@v", "@flange_a.f", "@s"}}},
    StandardPart{
        "spring", false, "Mechanics.Translational.Components.Spring", "c", {stretched}, "s_rel0"},
    StandardPart{"damper", false, "Mechanics.Translational.Components.Damper", "d", {sliding}},
    StandardPart{"force-source", false, "Mechanics.Translational.Sources.Force2", "f", {forced}},
    StandardPart{"force-source", true, "Mechanics.Translational.Sources.Force2", "f", {forced}},
    StandardPart{"inertia",
                 false,
                 "Mechanics.Rotational.Components.Inertia",
                 "J",
                 {Port{"flange_a", "", "@w", "@flange_a.tau", "@phi"}}},
    StandardPart{"torsion-spring",
                 false,
                 "Mechanics.Rotational.Components.Spring",
                 "c",
                 {twisted},
                 "phi_rel0"},
    StandardPart{"torsion-damper", false, "Mechanics.Rotational.Components.Damper", "d", {turning}},
    StandardPart{"torque-source", false, "Mechanics.Rotational.Sources.Torque2", "tau", {driven}},
    StandardPart{"torque-source", true, "Mechanics.Rotational.Sources.Torque2", "tau", {driven}},
    StandardPart{"heat-capacity",
                 false,
                 "Thermal.HeatTransfer.Components.HeatCapacitor",
                 "C",
                 {Port{"port", "", "@T", "@port.Q_flow"}}},
    StandardPart{"thermal-resistance",
                 false,
                 "Thermal.HeatTransfer.Components.ThermalResistor",
                 "R",
                 {Port{"port_a", "port_b", "@dT", "@Q_flow"}}},
    StandardPart{
        "temperature-source", false, "Thermal.HeatTransfer.Sources.FixedTemperature", "T", {warm}},
    StandardPart{"temperature-source",
                 true,
                 "Thermal.HeatTransfer.Sources.PrescribedTemperature",
                 "T",
                 {warm}},
};

}  // namespace

const Connector& connector_of(Domain domain) {
  return connectors.at(static_cast<std::size_t>(domain));
}

const StandardPart* standard_part(std::string_view tag, bool varies) {
  const auto* const found = std::ranges::find_if(standard_parts, [&](const StandardPart& each) {
    return each.tag == tag && each.varies == varies;
  });
  return found == standard_parts.end() ? nullptr : found;
}

std::string modelica_unit(std::string_view unit) {
  static const std::map<std::string_view, std::string_view> spellings = {
      {"rpm", "rev/min"}, {"°C", "degC"},  {"°", "deg"},
      {"Ω", "Ohm"},       {"mNm", "mN.m"}, {"Nm", "N.m"}};
  if (spellings.contains(unit)) return std::string(spellings.at(unit));
  // galvo's units have a power after a '^', and may be divided more than once.
  std::array<std::string, 2> sides;
  std::size_t side = 0;
  for (const char c : unit) {
    const bool joins = c == '*' || c == '/';
    if (c == '/') side = 1;
    if (joins && !sides.at(side).empty()) sides.at(side) += '.';
    if (joins || c == '^' || c == '(' || c == ')') continue;
    if (!is_ascii_letter(c) && !is_digit(c) && c != '-') return {};
    sides.at(side) += c;
  }
  // After a '/' with no brackets, a '*' multiplies.
  const std::size_t slash = unit.find('/');
  if (slash != std::string_view::npos && unit.find('*', slash) != std::string_view::npos &&
      unit.substr(slash, 2) != "/(")
    return {};
  if (sides[1].empty()) return sides[0];
  return sides[0] +
         (sides[1].find('.') == std::string::npos ? "/" + sides[1] : "/(" + sides[1] + ")");
}

}  // namespace galvo::conversion::code
