#include "components/types.hpp"

namespace galvo::components {

ComponentType transformer(std::string_view tag, std::string_view summary, Domains first,
                          Domains second) {
  return {.tag = tag,
          .summary = summary,
          .ports = {{"a b", first}, {"c d", second}},
          .attributes = {ratio({.across = 1, .second_across = -1}, "the ratio v(a, b) / v(c, d)")},
          .energies = [](const Symbols& s) -> Energies {
            return {.coupling = -(s["value"] * s.charge(0) * s.voltage(1))};
          }};
}

ComponentType gyrator() {
  return {.tag = "gyrator",
          .summary = "v(c, d) = r i, with i entering a; lossless",
          .ports = {{"a b", any_domain}, {"c d", any_domain}},
          .attributes = {ratio({.through = -1, .second_across = 1}, "the gyration ratio r")},
          .energies = [](const Symbols& s) -> Energies {
            if (s.prefers_through() || !s.invertible("value")) {
              return {.coupling = s["value"] * s.charge(0) * s.current(1)};
            }
            return {.coupling = s.flux(1) * s.voltage(0) / s["value"]};
          }};
}

// One term gives both the force and the back-EMF.
ComponentType moving_coil(std::string_view tag, std::string_view summary, Domains mover) {
  return {
      .tag = tag,
      .summary = summary,
      .ports = {{"plus minus"}, {"mover frame", mover}},
      .attributes = {ratio({.across = 1, .second_across = -1}, "the force or torque per ampere"),
                     law("flux", measure::across_integral, Variable::AcrossIntegral,
                         "the flux linked at displacement x", 1)},
      .energies = [](const Symbols& s) -> Energies {
        const Expr x = s.displacement(1);
        return {.coupling = s.current(0) * (s.has("flux") ? s.law("flux", x) : s["value"] * x)};
      }};
}

}  // namespace galvo::components
