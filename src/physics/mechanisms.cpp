// Parts whose ports are whatever coordinates their expressions read.

#include "expr/derivative.hpp"
#include "physics/mechanism_attributes.hpp"

namespace galvo::components {
namespace {

constexpr PortDimension inertia_measure{.across = 1, .through = 1, .time = 3};

/// Half of w . I w, in the body's own axes.
Expr energy_of_turning(const Symbols& s) {
  if (!s.has("wx"))
    return s.invertible("inertia") ? s["inertia"] * (square(s.rate(s["angle"])) / 2) : s.number(0);
  Expr sum = s.number(0);
  for (std::size_t i = 0; i < 3; ++i) {
    for (std::size_t j = i; j < 3; ++j) {
      if (!s.invertible(tensor_names[i][j])) continue;
      const Expr w = s[spin_names[i]];
      sum += s[tensor_names[i][j]] * (i == j ? square(w) / 2 : w * s[spin_names[j]]);
    }
  }
  return sum;
}

std::vector<AttributeSpec> body_attributes() {
  const auto size = [](std::string_view name, std::string_view summary) {
    return option(name, measures::across_integral, summary, Bounds::Positive);
  };
  const auto moment = [](std::string_view name, std::string_view summary) {
    return option(name, inertia_measure, summary, Bounds::NotNegative);
  };
  std::vector<AttributeSpec> all = {
      option("mass", {.across = -1, .through = 1, .time = 1}, "the mass", Bounds::NotNegative),
      moment("inertia", "the moment of inertia, or a list of the three principal moments"),
      optional("x", Role::Geometry, measures::across_integral, "its centre's x"),
      optional("y", Role::Geometry, measures::across_integral, "its centre's y"),
      optional("z", Role::Geometry, measures::across_integral, "its centre's z"),
      optional("angle", Role::Geometry, measures::pure, "its angle about z"),
      optional("rotation", Role::Notation, measures::pure,
               "turns about its own axes, as in z(psi) x(theta)"),
      optional("on", Role::Structure, measures::pure, "the body that its place is measured in"),
      optional("shape", Role::Structure, measures::pure,
               "rod, box, disc, ring, cylinder, cone or sphere"),
      size("length", "the length of its shape"),
      size("width", "the width of a box"),
      size("height", "the height of a box"),
      size("radius", "the radius of its shape, or of a wheel or a pulley"),
      moment("Ixx", "the moment of inertia about its own x"),
      moment("Iyy", "the moment of inertia about its own y"),
      moment("Izz", "the moment of inertia about its own z"),
      option("Ixy", inertia_measure, "the tensor's entry: minus the integral of x y dm"),
      option("Ixz", inertia_measure, "the tensor's entry: minus the integral of x z dm"),
      option("Iyz", inertia_measure, "the tensor's entry: minus the integral of y z dm"),
      internal("gx", Role::Value),
      internal("gy", Role::Value),
      internal("gz", Role::Value)};
  for (const auto& axis : direction_names) {
    for (const std::string_view name : axis) all.push_back(internal(name, Role::Geometry));
  }
  for (const std::string_view name : spin_names) all.push_back(internal(name, Role::Term));
  return all;
}

}  // namespace

ComponentType coordinate() {
  return {.tag = "coordinate",
          .summary = "a mechanical node whose bare name is its displacement",
          .ports = {{"name", mechanical}},
          .wiring = Wiring::Named,
          .attributes = {optional("x0", Role::Position, measures::across_integral,
                                  "the initial position"),
                         optional("v0", Role::Speed, measures::across, "the initial velocity")},
          .energies = [](const Symbols&) { return Energies{}; }};
}

ComponentType body() {
  return {.tag = "body",
          .summary = "a rigid body, whose place is given by formulas or by a joint",
          .behaviour = Behaviour::Body,
          .ports = {nominal},
          .wiring = Wiring::Derived,
          .attributes = body_attributes(),
          .energies = [](const Symbols& s) {
            Energies result{.kinetic = energy_of_turning(s),
                            .potential = s.number(0),
                            .kinetic_is_energy = true};
            if (!s.invertible("mass")) return result;
            for (const auto& [axis, gravity] : {std::pair{"x", "gx"}, {"y", "gy"}, {"z", "gz"}}) {
              result.kinetic += s["mass"] * (square(s.rate(s[axis])) / 2);
              result.potential -= s["mass"] * s[gravity] * s[axis];
            }
            return result;
          }};
}

ComponentType point() {
  ComponentType type = body();
  type.tag = "point";
  type.summary = "a place, with axes of its own, in a body or in the frame";
  for (AttributeSpec& spec : type.attributes) {
    if (spec.role == Role::Constant || spec.name == "shape") spec.need = Need::Internal;
  }
  return type;
}

ComponentType load() {
  const auto drive = [](std::string_view name, PortDimension measure, std::string_view summary) {
    return AttributeSpec{name, Role::Drive, measure, summary, Need::AtLeastOne};
  };
  std::vector<AttributeSpec> attributes = {
      {"body", Role::Body, measures::pure, "the body or point that it acts on", Need::Required},
      drive("fx", measures::through, "the force along x"),
      drive("fy", measures::through, "the force along y"),
      drive("fz", measures::through, "the force along z"),
      drive("tx", energy_measure, "the torque about x"),
      drive("ty", energy_measure, "the torque about y"),
      drive("tz", energy_measure, "the torque about z"),
      drive("torque", energy_measure, "the same as tz"),
      optional("axes", Role::Notation, measures::pure, "'frame', or 'body' if it turns with that")};
  for (const auto& names : {velocity_names, spin_names}) {
    for (const std::string_view name : names) attributes.push_back(internal(name, Role::Term));
  }
  return {.tag = "load",
          .summary = "a force and a torque on a body, by virtual work",
          .behaviour = Behaviour::Load,
          .ports = {nominal},
          .wiring = Wiring::Derived,
          .attributes = attributes,
          .energies = [](const Symbols& s) {
            Energies result;
            for (std::size_t port = 0; port < s.ports(); ++port) {
              Expr work = s.number(0);
              for (const auto& [force, velocity] : load_pairs)
                work += s[force] * partial(s[velocity], s.velocity(port));
              result.forces.emplace_back(s.displacement(port), work);
            }
            return result;
          }};
}

ComponentType potential() {
  return {.tag = "potential",
          .summary = "an energy that depends on where a body is",
          .behaviour = Behaviour::Energy,
          .ports = {nominal},
          .wiring = Wiring::Derived,
          .attributes = {{"value", Role::Geometry, energy_measure,
                          "the energy, in the body's x, y and z, or its distance r from the origin",
                          Need::Required},
                         {"body", Role::Body, measures::pure, "the body or point that it acts on",
                          Need::Required}},
          .energies = [](const Symbols& s) -> Energies { return {.potential = s["value"]}; }};
}

ComponentType constraint() {
  return {.tag = "constraint",
          .summary = "an equation in the coordinates, held by a multiplier",
          .behaviour = Behaviour::Constraint,
          .ports = {nominal},
          .wiring = Wiring::Derived,
          .attributes = {{"equation", Role::Equation, measures::pure,
                          "two sides with '=' between them"}},
          .energies = [](const Symbols& s) -> Energies { return {.constraint = s["equation"]}; }};
}

ComponentType energy() {
  return {.tag = "energy",
          .summary = "terms of the Lagrangian and of Rayleigh's function, as they stand",
          .behaviour = Behaviour::Energy,
          .ports = {nominal},
          .wiring = Wiring::Derived,
          .attributes = {{"kinetic", Role::Term, energy_measure, "a co-energy, in rates",
                          Need::AtLeastOne},
                         {"potential", Role::Term, energy_measure, "an energy, in displacements",
                          Need::AtLeastOne},
                         {"dissipation",
                          Role::Term,
                          {.across = 1, .through = 1},
                          "half the power lost, if that is quadratic",
                          Need::AtLeastOne}},
          .energies = [](const Symbols& s) -> Energies {
            return {.kinetic = s["kinetic"],
                    .potential = s["potential"],
                    .dissipation = s["dissipation"]};
          }};
}

ComponentType branch() {
  return {.tag = "branch",
          .summary = "an electrical branch whose law an energy gives",
          .behaviour = Behaviour::Branch,
          .ports = {{"a b"}},
          .attributes = {option("q0", measures::through_integral, "the initial charge"),
                         option("i0", measures::through, "the initial current"),
                         internal("in_charge", Role::Constant)},
          .energies = [](const Symbols& s) {
            Energies result{.incomplete = true};
            if (!s.has("in_charge")) return result;
            result.forces = {{s.charge(), s.number(0)}};
            if (s.has("q0")) result.initial.emplace_back(s.charge(), s["q0"]);
            if (s.has("i0")) result.initial.emplace_back(s.current(), s["i0"]);
            return result;
          }};
}

}  // namespace galvo::components
