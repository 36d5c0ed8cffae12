// Parts between two points of a mechanism. What a joint allows is in model/joints.cpp.

#include "physics/mechanism_attributes.hpp"

namespace galvo::components {
namespace {

using Specs = std::vector<AttributeSpec>;

constexpr PortDimension turn_rate{.time = -1};

Specs joined(Specs first, const Specs& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

ComponentType joint(std::string_view tag, JointKind kind, std::string_view summary,
                    const Specs& attributes) {
  return {
      .tag = tag,
      .summary = summary,
      .behaviour = Behaviour::Joint,
      .ports = {nominal},
      .wiring = Wiring::Derived,
      .attributes = joined(
          attributes,
          {optional("from", Role::Structure, measures::pure,
                    "the first body or point; the frame's origin if it is left out"),
           {"to", Role::Structure, measures::pure, "the second body or point", Need::Required}}),
      .energies = [](const Symbols&) { return Energies{}; },
      .joint = kind};
}

/// A joint with one freedom is also a coordinate, and has a coordinate's attributes first.
ComponentType coordinate_joint(std::string_view tag, JointKind kind, std::string_view summary,
                               Domains fits, const Specs& attributes) {
  ComponentType type = joint(tag, kind, summary, joined(coordinate().attributes, attributes));
  type.ports = {{"name", fits}};
  type.wiring = Wiring::Named;
  return type;
}

Specs axis(std::string_view summary) {
  Specs all = {optional("axis", Role::Notation, measures::pure, summary)};
  for (const std::string_view name : axis_names) all.push_back(internal(name, Role::Constant));
  return all;
}

Specs start_in_plane() {
  return {option("x0", measures::across_integral, "the initial x"),
          option("y0", measures::across_integral, "the initial y"),
          option("vx0", measures::across, "the initial velocity along x"),
          option("vy0", measures::across, "the initial velocity along y")};
}

Specs start_of_turning() {
  return {optional("rotation0", Role::Notation, measures::pure,
                   "the initial attitude, as in z(30 deg) x(10 deg)"),
          option("wx0", turn_rate, "the initial angular velocity about its own x"),
          option("wy0", turn_rate, "the initial angular velocity about its own y"),
          option("wz0", turn_rate, "the initial angular velocity about its own z")};
}

}  // namespace

ComponentType pin() {
  return coordinate_joint("pin", JointKind::Pin, "a hinge, whose name is its angle", rotational,
                          axis("what it turns about: z, unless it is x, -y or a list of three"));
}

ComponentType slider() {
  return coordinate_joint("slider", JointKind::Slider, "a straight guide, whose name is its travel",
                          translational,
                          axis("what it slides along: x, unless it is y, -z or a list of three"));
}

ComponentType rolling() {
  return coordinate_joint("rolling", JointKind::Rolling,
                          "a wheel that rolls on the x axis of 'from'; its name is its angle",
                          rotational, {});
}

ComponentType ball() {
  return joint("ball", JointKind::Ball, "a ball and socket", start_of_turning());
}

ComponentType rolling_on_plane() {
  const Specs of_disc = {
      option("heading0", measures::pure, "a disc's initial heading, from x towards y"),
      option("lean0", measures::pure, "a disc's initial lean, about its heading"),
      option("heading-rate0", turn_rate, "the initial rate of a disc's heading"),
      option("lean-rate0", turn_rate, "the initial rate of a disc's lean"),
      option("spin-rate0", turn_rate, "the initial rate at which a disc rolls forward")};
  Specs place = start_in_plane();
  place.resize(2);  // its velocity follows from how it turns
  return joint("rolling-on-plane", JointKind::RollingOnPlane,
               "a disc or a sphere that rolls on the xy plane of 'from'",
               joined(joined(place, of_disc), start_of_turning()));
}

ComponentType planar() {
  return joint(
      "planar", JointKind::Planar, "lets a body move freely in the xy plane of 'from'",
      joined(start_in_plane(), {option("angle0", measures::pure, "the initial angle"),
                                option("wz0", turn_rate, "the initial angular velocity")}));
}

ComponentType free_joint() {
  const Specs height = {option("z0", measures::across_integral, "the initial z"),
                        option("vz0", measures::across, "the initial velocity along z")};
  return joint("free", JointKind::Free, "lets a body move freely in space",
               joined(joined(start_in_plane(), height), start_of_turning()));
}

ComponentType rod() {
  ComponentType type =
      joint("rigid-rod", JointKind::Rod, "a rod with no mass, and a ball joint at each end",
            {{"length", Role::Geometry, measures::across_integral, "the length", Need::Required},
             internal("equation", Role::Equation)});
  type.behaviour = Behaviour::Constraint;
  type.energies = constraint().energies;
  return type;
}

ComponentType cord() {
  return joint("cord", JointKind::Cord, "a taut cord, which may run over pulleys and pegs",
               {option("length", measures::across_integral,
                       "the length, if it is not that at the start", Bounds::Positive),
                optional("over", Role::Structure, measures::pure,
                         "the pulleys and pegs that it passes, in order")});
}

ComponentType spring_damper() {
  const auto coefficient = [](std::string_view name, int time, std::string_view summary) {
    return AttributeSpec{
        name, Role::Value, {.across = -1, .through = 1, .time = time}, summary, Need::AtLeastOne};
  };
  ComponentType type = joint(
      "spring-damper", JointKind::SpringDamper, "a spring and a damper, between two points",
      {coefficient("stiffness", -1, "the stiffness"), coefficient("damping", 0, "the damping"),
       option("length", measures::across_integral, "the spring's natural length",
              Bounds::NotNegative),
       internal("distance_squared", Role::Geometry)});
  type.behaviour = Behaviour::Energy;
  type.energies = [](const Symbols& s) -> Energies {
    // With no natural length, a spring stays smooth where its ends meet.
    const Expr distance = sqrt(s["distance_squared"]);
    const Expr stretch_squared =
        s.invertible("length") ? square(distance - s["length"]) : s["distance_squared"];
    return {.potential = s["stiffness"] * (stretch_squared / 2),
            .dissipation = s["damping"] * (square(s.rate(distance)) / 2)};
  };
  return type;
}

}  // namespace galvo::components
