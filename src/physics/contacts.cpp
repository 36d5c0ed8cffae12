// Parts that switch between states.

#include "physics/types.hpp"

namespace galvo::components {
namespace {

std::vector<AttributeSpec> limits(PortDimension bounded = measures::across_integral) {
  return {{"min", Role::Constant, bounded, "the lower limit", Need::AtLeastOne},
          {"max", Role::Constant, bounded, "the upper limit", Need::AtLeastOne}};
}

AttributeSpec restitution() {
  return option("restitution", measures::pure, "the rebound speed over the impact speed",
                Bounds::Fraction);
}

/// Each limit that is given, with the direction that leads into it.
std::vector<std::pair<Expr, double>> sides(const Symbols& s) {
  std::vector<std::pair<Expr, double>> given;
  if (s.has("min")) given.emplace_back(s["min"], -1);
  if (s.has("max")) given.emplace_back(s["max"], 1);
  return given;
}

}  // namespace

ComponentType electrical_switch() {
  constexpr double on = 1e-3;
  constexpr double off = 1e9;
  constexpr PortDimension ohms{.across = 1, .through = -1};
  return {.tag = "switch",
          .summary = "a resistance of `on` while `closed` holds, and of `off` otherwise",
          .glyph = Glyph::Switch,
          .ports = {{"a b", power_domains}},
          .attributes = {{"closed", Role::Condition, measures::pure,
                          "when it conducts, such as t > 1 ms"},
                         {"opens", Role::Condition, measures::pure,
                          "if given, it stays closed until this holds", Need::Optional},
                         option("closed0", measures::pure, "1 if such a switch starts closed",
                                Bounds::Fraction),
                         option("on", ohms, "the resistance when closed", Bounds::NotNegative, on),
                         option("off", ohms, "the resistance when open", Bounds::NotNegative, off)},
          .energies = [](const Symbols& s) -> Energies {
            Energies result;
            Expr closed = s["closed"];
            if (s.has("opens") && s.has("closed0") && is_guess(s.stage())) {
              closed = s["closed0"];
            } else if (s.has("opens")) {
              result.hysteresis = {closed, s["opens"], s.invertible("closed0")};
              closed = Hysteresis::state(closed.pool());
            }
            result.dissipation = select(closed, s.value_or("on", on, "Ron_", "Ohm"),
                                        s.value_or("off", off, "Roff_", "Ohm")) *
                                 (square(s.current()) / 2);
            return result;
          },
          .states = {"open", "closed"}};
}

ComponentType end_stop() {
  auto attributes = limits();
  attributes.push_back(required("stiffness", {.across = -1, .through = 1, .time = -1},
                                "the stiffness past a limit"));
  attributes.push_back(option("damping", {.across = -1, .through = 1}, "the damping past a limit",
                              Bounds::NotNegative));
  return {.tag = "end-stop",
          .summary = "a spring and a damper past a limit, which never pull",
          .behaviour = Behaviour::CompliantStop,
          .glyph = Glyph::Stop,
          .ports = {{"a b", mechanical}},
          .attributes = attributes,
          .energies =
              [](const Symbols& s) {
                const Expr zero = s.number(0);
                Energies result{.potential = zero, .dissipation = zero};
                for (const auto& [limit, inward] : sides(s)) {
                  const Expr depth = inward * (s.displacement() - limit);
                  const Expr touching = apply(Op::Positive, depth);
                  result.potential += select(touching, s["stiffness"] * (square(depth) / 2), zero);
                  if (!s.invertible("damping")) continue;
                  // On the way out, the damper can at most cancel the spring.
                  const Expr drag = apply(Op::Max, s["damping"] * zero.pool().symbol(Kind::Dummy),
                                          -(s["stiffness"] * depth));
                  result.dissipation +=
                      select(touching, apply(Op::Area, drag, inward * s.velocity()), zero);
                }
                return result;
              },
          .states = {"clear", "touching"}};
}

ComponentType rigid_stop() {
  auto attributes = limits();
  attributes.push_back(restitution());
  return {.tag = "rigid-stop",
          .summary = "a limit that is never passed, with a bounce",
          .glyph = Glyph::Stop,
          .ports = {{"a b", mechanical}},
          .attributes = attributes,
          .energies = [](const Symbols& s) -> Energies {
            return {.limit = LimitLaw{LimitKind::Contact, s.displacement(), s.force(),
                                      s.given("min"), s.given("max"), s["restitution"]}};
          },
          .states = {"clear", "touching"}};
}

ComponentType circuit_stop(std::string_view tag, std::string_view summary, Domains fits,
                           Variable bounded) {
  const bool across = bounded == Variable::AcrossIntegral;
  auto attributes = limits(across ? measures::across_integral : measures::through_integral);
  attributes.push_back(restitution());
  return {.tag = tag,
          .summary = summary,
          .ports = {{"a b", fits}},
          .attributes = attributes,
          .energies = [across](const Symbols& s) -> Energies {
            return {.limit = LimitLaw{LimitKind::Contact, across ? s.flux() : s.charge(),
                                      across ? s.current() : s.voltage(), s.given("min"),
                                      s.given("max"), s["restitution"]}};
          },
          .states = {"clear", "touching"}};
}

ComponentType friction() {
  return {.tag = "friction",
          .summary = "f = value sign(v) while it slips; it truly sticks",
          .glyph = Glyph::Friction,
          .ports = {{"a b", mechanical}},
          .attributes = {{"value", Role::Value, measures::through, "the force at which it slips"}},
          .energies = [](const Symbols& s) -> Energies {
            return {.limit = LimitLaw{LimitKind::Friction, s.force(), s.velocity(), -s["value"],
                                      s["value"]}};
          },
          .states = {"stuck", "slipping"}};
}

}  // namespace galvo::components
