// The parts whose laws are not smooth.

#include "convert/reading.hpp"
#include "physics/stop_tags.hpp"
#include "symbolic/calculus.hpp"

namespace galvo::conversion {
namespace {

using namespace symbolic;

/// A friction is two stages in series. Each is a source of the limit beside a valve, which conducts
/// until the force reaches that limit. The dual of this is a pair of clamping diodes.
void add_clamps(Reading& reading, PartId part, const Element& friction, Sym limit) {
  GeneralisedNetwork& generalised = reading.generalised;
  const Terminals& ends = friction.ports[0];
  const NodeId middle = generalised.add_node("n");
  PortSignals& own = reading.ports[part][0] = {generalised.algebra.zero};
  for (const bool forward : {true, false}) {
    const NodeId outer = forward ? ends.a : ends.b;
    const std::string way = forward ? "forward" : "backward";
    Element source = piece(friction, forward ? "_F1" : "_F2", "the " + way + " limit",
                           generalised.terminals(outer, middle, ends.domain));
    make_source(source, Law::ThroughSource, limit);
    Element valve = piece(friction, forward ? "_D1" : "_D2", "the " + way + " clamp",
                          generalised.terminals(middle, outer, ends.domain));
    valve.law = Law::Valve;
    valve.value = generalised.algebra.one;
    own.across += (forward ? 1 : -1) * source.ports[0].across;
    if (forward) own.through = source.ports[0].through - valve.ports[0].through;
    generalised.add(source);
    generalised.add(valve);
  }
  // What the two sources absorb is a loss.
  const Sym lost = integral(own.across * own.through);
  reading.surplus[1] += lost;
  reading.surplus[2] += lost;
}

/// An op-amp is an input that takes nothing, and a source whose law holds only where that input is
/// zero or the output is on a rail: out = out + in, kept between the rails.
void add_servo(Reading& reading, PartId part, const Element& amplifier) {
  Element input = piece(amplifier, "_in", "the input", amplifier.ports[0]);
  make_source(input, Law::ThroughSource, reading.generalised.algebra.zero);
  Sym level = amplifier.ports[1].across + amplifier.ports[0].across;
  if (const Sym lower = reading.attribute(part, "min")) level = call(Function::Max, level, lower);
  if (const Sym upper = reading.attribute(part, "max")) level = call(Function::Min, level, upper);
  Element output =
      piece(amplifier, "", "the output, which holds the input at zero,", amplifier.ports[1]);
  make_source(output, Law::AcrossSource, level);
  reading.generalised.add(input);
  reading.generalised.add(output);
}

Law law_of_limit(const Energies& energies) {
  if (energies.hysteresis) return Law::Latch;
  if (!energies.limit || energies.kinetic || energies.potential) return Law::None;
  switch (energies.limit->kind) {
    case LimitKind::Friction: return Law::Friction;
    case LimitKind::Contact: return Law::Stop;
    case LimitKind::Saturation: return Law::Amplifier;
    default: return Law::None;
  }
}

void read_settings(const Reading& reading, PartId part, Element& element) {
  const Network& network = reading.generalised.network;
  for (const AttributeSpec& spec : network.type(part).attributes) {
    Sym given = reading.attribute(part, spec.name);
    if (!given && (spec.name == "on" || spec.name == "off"))
      given = reading.generalised.algebra.number(Rational::of(network.value(part, spec.name)));
    if (!given) continue;
    const bool displaced = element.law == Law::Stop && spec.name != "restitution";
    element.settings.emplace_back(spec.name, displaced ? given - element.gap : given);
  }
}

}  // namespace

bool read_limit(Reading& reading, PartId part, Element& element, const Treatment& how) {
  const Law law = law_of_limit(reading.terms[part].energies());
  if (law == Law::None) return false;
  if (law == Law::Friction && how.valves && !element.original) {
    add_clamps(reading, part, element, reading.attribute(part, "value"));
  } else if (law == Law::Amplifier && !how.amplifiers) {
    add_servo(reading, part, element);
  } else {
    const bool on_charge = reading.generalised.network.type(part).tag ==
                           stop_tag(element.ports[0].domain, Variable::ThroughIntegral);
    element.law = law;
    element.from = on_charge ? Variable::ThroughIntegral : Variable::AcrossIntegral;
    element.value = reading.generalised.algebra.one;
    read_settings(reading, part, element);
    reading.generalised.add(std::move(element));
  }
  return true;
}

}  // namespace galvo::conversion
