// Heat. A port carries a temperature and a heat flow, whose product is no power. So the "energies"
// here are only the functions that give these laws, and the model's totals leave them out.

#include "physics/types.hpp"

namespace galvo::components {
namespace {

/// The solver's is odd, so that a balance of radiation has no second root below absolute zero.
Expr fourth_power(const Symbols& s, Expr temperature) {
  if (!s.exact()) return pow(temperature, 4);
  return pow(temperature, 3) * -s.smooth_min(temperature, -temperature);
}

/// A capacity that varies is the slope of the heat, where a capacitance is a ratio. So the heat is
/// not C T, and C dT/dt is a force. One joule per kelvin of it stays a store, to hold the start.
Energies varying_capacity(const Symbols& s) {
  const double kept = s.exact() ? 1 : 0;
  return {.kinetic = kept * (square(s.voltage()) / 2),
          .forces = {{s.flux(), (kept - s["value"]) * apply(Op::Der, s.voltage())}},
          .momentum_is_content = false,
          .initial = {{s.voltage(), s["T0"]}}};
}

}  // namespace

ComponentType heat_capacity() {
  ComponentType type = across_store(
      "heat-capacity", "heat flow = C dT/dt", thermal,
      {{"value", Role::Value, measures::capacity, "the heat capacity"},
       law("heat", measures::through_integral, Variable::Across, "the heat held at temperature T"),
       law("temperature", measures::across, Variable::ThroughIntegral,
           "the temperature when it holds heat"),
       initial("T0", measures::across, "the initial temperature"),
       initial("heat0", measures::through_integral, "the initial heat")});
  type.energies = [usual = type.energies](const Symbols& s) {
    return s.varies("value") ? varying_capacity(s) : usual(s);
  };
  return type;
}

ComponentType thermal_resistance() {
  return resistance("thermal-resistance", "T(a, b) = R times the heat flow", thermal,
                    law("heat_flow", measures::through, Variable::Across,
                        "the heat flow at a difference in temperature of T"),
                    law("temperature", measures::across, Variable::Through,
                        "the difference in temperature at heat_flow"));
}

ComponentType radiation() {
  return {.tag = "radiation",
          .summary = "heat flow = G (Ta^4 - Tb^4)",
          .behaviour = Behaviour::Loss,
          .glyph = Glyph::Radiation,
          .ports = {{"a b", thermal}},
          .attributes = {{"value",
                          Role::Value,
                          {.across = -4, .through = 1},
                          "the emissivity times the area times the Stefan-Boltzmann constant"},
                         {.name = "Tb",
                          .measure = measures::across,
                          .summary = "the temperature of the second node",
                          .need = Need::Internal,
                          .is_second_node = true}},
          .energies = [](const Symbols& s) -> Energies {
            const Expr far = s["Tb"];
            const Expr near = far + far.pool().symbol(Kind::Dummy);
            const Expr flow = s["value"] * (fourth_power(s, near) - fourth_power(s, far));
            return {.dissipation = apply(Op::Area, flow, s.voltage())};
          },
          // Each side emits with a noise of its own.
          .noise =
              [](const Symbols& s) {
                const Expr emitted = pow(s["Tb"] + s.voltage(), 5) + pow(s["Tb"], 5);
                return std::vector{NoiseSource{s.voltage(), 8 * boltzmann * s["value"] * emitted}};
              }};
}

}  // namespace galvo::components
