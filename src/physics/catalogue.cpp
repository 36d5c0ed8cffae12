#include <algorithm>

#include "physics/types.hpp"

namespace galvo {

namespace {

/// Lets a part give its loss to a thermal node.
ComponentType lossy(ComponentType type) {
  type.side_terminals = "heat";
  return type;
}

}  // namespace

std::span<const ComponentType> catalogue() {
  using namespace components;
  static const std::vector<ComponentType> types = {
      lossy(resistor()),
      capacitor(),
      inductor(),
      mutual_inductance(),
      mass("mass", translational),
      spring("spring", translational),
      lossy(damper("damper", translational)),
      mass("inertia", rotational),
      spring("torsion-spring", rotational),
      lossy(damper("torsion-damper", rotational)),
      inerter(),
      voltage_source(),
      through_source("current-source", electrical),
      through_source("force-source", translational),
      through_source("torque-source", rotational),
      motion_source(),
      transformer("transformer", "v(a, b) = n v(c, d), in any domains that have a power; lossless",
                  Glyph::Inductor, power_domains, power_domains),
      transformer("gear", "v(a, b) = n v(c, d), between two shafts", Glyph::Gear, rotational,
                  rotational),
      transformer("lever", "v(a, b) = n v(c, d), between two translations", Glyph::Lever,
                  translational, translational),
      transformer("rack", "v(a, b) = r v(c, d), from a rack to its pinion", Glyph::Rack,
                  translational, rotational),
      gyrator(),
      moving_coil("galvanometer", "a coil that turns: torque = K i, and back-EMF = K v",
                  Glyph::Galvanometer, rotational),
      moving_coil("motor", "a DC motor: torque = K i, and back-EMF = K v", Glyph::Motor,
                  rotational),
      moving_coil("voice-coil", "a coil that slides: force = K i, and back-EMF = K v",
                  Glyph::Inductor, translational),
      solenoid(),
      plate_capacitor(),
      piezo(),
      line("transmission-line", "a cable: waves of voltage and current", electrical),
      line("rod", "a long bar: waves of force and velocity", translational),
      line("shaft", "a long shaft: waves of torque and speed", rotational),
      line("pipe", "a long pipe or a duct: waves of pressure and flow", fluid),
      lossy(diode()),
      lossy(ideal_diode()),
      lossy(bipolar("npn", Polarity::N, false)),
      lossy(bipolar("pnp", Polarity::P, false)),
      lossy(bipolar("lateral-pnp", Polarity::P, true)),
      lossy(jfet("n-jfet", Polarity::N)),
      lossy(jfet("p-jfet", Polarity::P)),
      lossy(mosfet("nmos", Polarity::N)),
      lossy(mosfet("pmos", Polarity::P)),
      lossy(vdmos("n-vdmos", Polarity::N)),
      lossy(vdmos("p-vdmos", Polarity::P)),
      lossy(electrical_switch()),
      op_amp(),
      initial_voltage(),
      hold(),
      lossy(end_stop()),
      rigid_stop(),
      circuit_stop("charge-stop", "a short circuit until its charge meets a limit, with a bounce",
                   electrical, Variable::ThroughIntegral),
      circuit_stop("flux-stop", "an open circuit until its flux meets a limit, with a bounce",
                   electrical, Variable::AcrossIntegral),
      circuit_stop("volume-stop", "a free diaphragm whose stroke has limits, with a bounce", fluid,
                   Variable::ThroughIntegral),
      lossy(friction()),
      heat_capacity(),
      thermal_resistance(),
      radiation(),
      transformer("thermal-transformer",
                  "T(a, b) = n T(c, d); a loop of a bond graph's junctions needs it", Glyph::Box,
                  thermal, thermal),
      across_source("temperature-source", "the temperature is given", thermal, "the temperature",
                    "integral"),
      driving_source("heat-source", "the heat flow is given, and flows out into the second node",
                     thermal, "the heat flow", "heat"),
      lossy(fluid_resistance()),
      fluid_capacitance(),
      fluid_inertance(),
      lossy(orifice()),
      lossy(check_valve()),
      tank(),
      across_source("pressure-source", "the pressure is given", fluid, "the pressure", "impulse"),
      driving_source("flow-source", "the flow is given, and flows out into the second node", fluid,
                     "the flow", "volume"),
      displacer("piston", "the flow in at a is A v, and the force on the rod is A p(a, b)",
                Glyph::Piston, {"rod frame", translational}, "the area"),
      displacer("pump", "the flow in at a is D v, and the torque on the shaft is D p(a, b)",
                Glyph::Pump, {"shaft frame", rotational}, "the displacement"),
      displacer("hydraulic-motor", "the same as a pump", Glyph::Pump, {"shaft frame", rotational},
                "the displacement"),
      reluctance(),
      permeance(),
      lossy(eddy_loss()),
      air_gap(),
      winding(),
      permanent_magnet(),
      across_source("mmf-source", "the mmf is given", magnetic, "the mmf", "integral"),
      flux_source(),
      coordinate(),
      body(),
      point(),
      pin(),
      slider(),
      rolling(),
      ball(),
      rolling_on_plane(),
      planar(),
      free_joint(),
      rod(),
      cord(),
      spring_damper(),
      load(),
      potential(),
      constraint(),
      energy(),
      branch(),
  };
  return types;
}

std::string_view coupling_tag(Domain first, Domain second) {
  // Of those that fit, the last in the catalogue is the most particular.
  std::string_view tag;
  for (const ComponentType& type : catalogue()) {
    if (type.is(Behaviour::Transformer) && (type.ports[0].fits & only(first)) != 0 &&
        (type.ports[1].fits & only(second)) != 0)
      tag = type.tag;
  }
  return tag;
}

const ComponentType* find_component(std::string_view tag) {
  const auto types = catalogue();
  const auto found = std::ranges::find(types, tag, &ComponentType::tag);
  return found == types.end() ? nullptr : &*found;
}

}  // namespace galvo
