// Each part as laws that belong to no domain.

#include <algorithm>

#include "base/text.hpp"
#include "convert/reading.hpp"
#include "model/source_input.hpp"
#include "symbolic/calculus.hpp"
#include "symbolic/functions.hpp"
#include "symbolic/quotient.hpp"
#include "symbolic/simplify.hpp"

namespace galvo::conversion {
namespace {

using namespace symbolic;

void set_start(const Reading& reading, PartId part, Element& element) {
  using enum Variable;
  for (const Variable variable : port_variables) {
    const std::string_view name = quantity(element.ports[0].domain, variable).initial;
    if (const Sym given = reading.attribute(part, name)) element.start = {variable, given};
  }
  const Network& network = reading.generalised.network;
  const auto speed = [&](NodeId node) {
    return network.speeds.contains(node) ? network.speeds.at(node) : 0;
  };
  const double relative = speed(element.ports[0].a) - speed(element.ports[0].b);
  if (!element.start && element.law == Law::AcrossStore && relative != 0)
    element.start = {Across, reading.generalised.algebra.number(Rational::of(relative))};
}

void read_drive(const Reading& reading, PartId part, Element& element) {
  const Network& network = reading.generalised.network;
  const AttributeSpec& law = law_of_source(network, part);
  const Variable imposed = variable_of(law);
  const Sym given = reading.attribute(part, "gain");
  const Sym gain = given ? given : reading.generalised.algebra.one;
  const bool displaces = imposed == Variable::AcrossIntegral && !element.gap.is(0);
  element.law = law.measure.across == 1 ? Law::AcrossSource : Law::ThroughSource;
  element.value = reading.attribute(part, law.name);
  element.drive = {.input = input_quantity(network, part),
                   .integrated = imposed >= Variable::AcrossIntegral,
                   .gain = gain,
                   .origin = displaces ? element.gap / gain : reading.generalised.algebra.zero,
                   .dc = reading.attribute(part, "dc"),
                   .ac = reading.attribute(part, "ac"),
                   .phase = reading.attribute(part, "phase")};
}

/// A source of what a store takes in beside its own law, which is `force` in the blank port.
void add_uptake(Reading& reading, PartId part, const Element& store, Sym force) {
  GeneralisedNetwork& generalised = reading.generalised;
  const Terminals& ends = store.ports[0];
  Element source = piece(store, "_I", "the rest of the capacity",
                         generalised.terminals(ends.a, ends.b, ends.domain));
  make_source(source, Law::ThroughSource,
              -substitute(force, {{reading.blank.flux.at_order(2 * rate_order),
                                   ends.across.at_order(rate_order)}}));
  reading.ports[part][0].through += source.ports[0].through;
  generalised.add(source);
}

void read_piezo(Reading& reading, PartId part, Element element) {
  GeneralisedNetwork& generalised = reading.generalised;
  const auto beside = [&](std::size_t k) {
    return generalised.terminals(element.ports[k].a, element.ports[k].b, element.ports[k].domain);
  };
  const Sym coefficient = reading.attribute(part, "value");
  Element plates = piece(element, "_C", "the clamped capacitance", beside(0));
  plates.law = Law::AcrossStore;
  plates.value = reading.attribute(part, "capacitance");
  set_start(reading, part, plates);
  reading.ports[part][0].through += plates.ports[0].through;
  reading.ports[part][0].through_integral = generalised.elements[generalised.add(plates)].content +
                                            coefficient * reading.displacement(part, 1);
  if (const Sym stiffness = reading.attribute(part, "stiffness"); stiffness && !stiffness.is(0)) {
    Element spring = piece(element, "_K", "the shorted stiffness", beside(1));
    spring.law = Law::ThroughStore;
    spring.from = Variable::AcrossIntegral;
    spring.value = stiffness;
    spring.start = {Variable::AcrossIntegral, element.gap};
    spring.gap = element.gap;
    reading.ports[part][1].through += spring.ports[0].through;
    generalised.add(spring);
  }
  element.law = Law::Gyrator;
  element.value = pow(coefficient, -1);
  generalised.add(element);
}

/// A store whose value follows a displacement, and a source of the force that this gives.
void read_field(Reading& reading, PartId part, Element element, Sym law, bool whole) {
  GeneralisedNetwork& generalised = reading.generalised;
  const bool coil = element.law == Law::Solenoid;
  set_start(reading, part, element);
  element.value = law;
  element.from = coil ? Variable::Through : Variable::Across;
  if (!whole) {
    const Values there = {{generalised.algebra.dummy, reading.displacement(part, 1)}};
    Element force = piece(element, "_F", "the force", element.ports[1]);
    make_source(force, Law::ThroughSource,
                Rational(-1, 2) * substitute(partial(law, generalised.algebra.dummy), there) *
                    pow(coil ? element.ports[0].through : element.ports[0].across, 2));
    generalised.add(force);
    element.law = coil ? Law::ThroughStore : Law::AcrossStore;
    element.value = substitute(law, there);
    element.field = true;
    if (element.start) {
      element.start = {element.to(), substitute(law, {{generalised.algebra.dummy, element.gap}}) *
                                         element.start->second};
    }
    element.ports.pop_back();
    element.gap = {};
  }
  PortSignals& own = reading.ports[part][0];
  (coil ? own.across_integral : own.through_integral) =
      generalised.elements[generalised.add(element)].content;
}

/// A solenoid whose flux is a law in its current and its displacement. Its force is the slope of
/// its co-energy, the area under that law.
void read_flux_map(Reading& reading, PartId part, Element element, Sym flux, bool whole) {
  GeneralisedNetwork& generalised = reading.generalised;
  set_start(reading, part, element);
  element.value = flux;
  element.from = Variable::Through;
  element.linear = false;
  if (!whole) {
    const Sym coenergy = closed(call(Function::Area, flux, element.ports[0].through));
    const Sym pull = closed(partial(coenergy, generalised.mover));
    if (contains(pull, [](Sym each) { return each.is(Function::Area); })) {
      generalised.refuse(
          part,
          "has no analogue, since its force is an integral over its 'flux' that has no formula",
          "convert it to a bond graph, which keeps the part whole");
    }
    const Values there = {{generalised.mover, reading.displacement(part, 1)}};
    Element force = piece(element, "_F", "the force", element.ports[1]);
    make_source(force, Law::ThroughSource, -substitute(pull, there));
    generalised.add(force);
    element.law = Law::ThroughStore;
    element.value = substitute(flux, there);
    element.ports.pop_back();
    element.gap = {};
  }
  reading.ports[part][0].across_integral = generalised.elements[generalised.add(element)].content;
}

}  // namespace

void set_law(Element& element, Law law, Variable from, Sym formula) {
  const Sym dummy = formula.algebra().dummy;
  const Sym slope = partial(formula, dummy);
  element.law = law;
  element.from = from;
  element.linear = !holds(slope, dummy) && expand(formula - slope * dummy).is(0);
  element.value = element.linear ? slope : formula;
}

Element piece(const Element& whole, const char* suffix, const std::string& role, Terminals ports) {
  return {whole.name + suffix, whole.part, role + " of " + quote(whole.name), Law::None, {ports}};
}

void make_source(Element& element, Law law, Sym value) {
  Algebra& algebra = value.algebra();
  element.law = law;
  element.value = value;
  element.drive = {.gain = algebra.one, .origin = algebra.zero};
}

void read_one_port(Reading& reading, PartId part, Element element) {
  using enum Variable;
  GeneralisedNetwork& generalised = reading.generalised;
  Algebra& algebra = generalised.algebra;
  const PartTerms& written = reading.terms[part];
  const ComponentType& type = generalised.network.type(part);
  const PartTerms::Port port = reading.blank;
  const Contribution terms = written.contribution({port}, reading.reader);
  const bool in_charge = written.in_charge(0);
  const Sym z = in_charge ? port.charge : port.flux;
  const Sym speed = z.at_order(rate_order);
  // Where it stores nothing, so that its energy is the area under its law.
  Sym length = algebra.zero;
  for (const char* name : {"length", "min", "max"}) {
    if (const Sym given = reading.attribute(part, name)) length = given;
  }
  const Sym dummy = algebra.dummy;
  // An end stop or a diode that is copied cannot be taken apart later.
  const bool both = element.original && !(terms.potential.is(0) && terms.kinetic.is(0)) &&
                    !terms.dissipation.is(0);
  const bool has_states =
      written.energies().limit || written.energies().hysteresis || type.is(Behaviour::StartHold);
  if (written.energies().relation || has_states || both) {
    element.law = Law::None;
  } else if (type.is_source()) {
    read_drive(reading, part, element);
  } else if (!terms.dissipation.is(0)) {
    const Sym law = partial(terms.dissipation, speed);
    if (!terms.potential.is(0)) {
      const Terminals ends = element.ports[0];
      Element spring =
          piece(element, "_K", "the stiffness", generalised.terminals(ends.a, ends.b, ends.domain));
      set_law(spring, Law::ThroughStore, AcrossIntegral,
              substitute(partial(terms.potential, z), {{z, dummy + length}}));
      spring.start = {AcrossIntegral, element.gap - length};
      spring.gap = element.gap;
      reading.ports[part][0].through += spring.ports[0].through;
      generalised.add(spring);
    }
    if (!terms.kinetic.is(0)) {
      const Terminals ends = element.ports[0];
      Element store =
          piece(element, "_C", "the charge", generalised.terminals(ends.a, ends.b, ends.domain));
      set_law(store, Law::AcrossStore, Across,
              substitute(partial(terms.kinetic, speed), {{speed, dummy}}));
      reading.ports[part][0].through += store.ports[0].through;
      generalised.add(store);
    }
    set_law(
        element, Law::Loss, in_charge ? Through : Across,
        substitute(law, {{speed, dummy}, {z, holds(law, z) ? reading.displacement(part, 0) : z}}));
  } else if (!terms.kinetic.is(0)) {
    set_law(element, in_charge ? Law::ThroughStore : Law::AcrossStore, in_charge ? Through : Across,
            substitute(partial(terms.kinetic, speed), {{speed, dummy}}));
  } else {
    set_law(element, in_charge ? Law::AcrossStore : Law::ThroughStore,
            in_charge ? ThroughIntegral : AcrossIntegral,
            substitute(partial(terms.potential, z), {{z, dummy + length}}));
  }
  const bool holds_all = written.energies().momentum_is_content;
  if (!holds_all && !element.original) add_uptake(reading, part, element, terms.force(z));
  set_start(reading, part, element);
  const bool spring = element.law == Law::ThroughStore && has_position(element.ports[0].domain);
  if (spring) element.start = {AcrossIntegral, element.gap - length};
  const Element& added = generalised.elements[generalised.add(std::move(element))];
  if (added.law == Law::AcrossStore && holds_all)
    reading.ports[part][0].through_integral = added.content;
  if (added.law == Law::ThroughStore)
    reading.ports[part][0].across_integral = added.content + length;
  if (added.drive.integrated) {
    PortSignals& own = reading.ports[part][0];
    (added.holds_charge() ? own.through_integral : own.across_integral) =
        added.holds_displacement() ? added.content + added.gap : added.content;
  }
}

void read_valve(Reading& reading, PartId part, Element element, bool as_law) {
  GeneralisedNetwork& generalised = reading.generalised;
  Algebra& algebra = generalised.algebra;
  const Sym given = reading.attribute(part, "drop");
  const Sym drop = given ? given : algebra.zero;
  const Sym resistance = reading.attribute(part, "on");
  const bool lossy = resistance && !vanishes(resistance);
  if (as_law && !lossy) {
    generalised.refuse(
        part, "has no counterpart in this conversion, since no mechanical part is an ideal ratchet",
        "give it a small resistance 'on', so that it can be written as a law");
  }
  if (as_law) {
    set_law(element, Law::Loss, Variable::Across,
            call(Function::Max, algebra.dummy - drop, algebra.zero) / resistance);
    generalised.add(std::move(element));
    return;
  }
  const auto in_series = [&](const char* suffix, const std::string& role) {
    Terminals& own = element.ports[0];
    const Terminals ends = generalised.terminals(generalised.add_node("n"), own.b, own.domain);
    own.b = ends.a;
    reading.ports[part][0].across += ends.across;
    return piece(element, suffix, role, ends);
  };
  if (!drop.is(0)) {
    Element source = in_series("_E", "the drop");
    make_source(source, Law::AcrossSource, drop);
    generalised.add(source);
  }
  if (lossy) {
    Element loss = in_series("_R", "the resistance");
    set_law(loss, Law::Loss, Variable::Through, resistance * algebra.dummy);
    generalised.add(loss);
  }
  element.law = Law::Valve;
  element.value = algebra.one;
  generalised.add(std::move(element));
}

void read_two_port(Reading& reading, PartId part, Element element, bool whole) {
  GeneralisedNetwork& generalised = reading.generalised;
  const ComponentType& type = generalised.network.type(part);
  const Sym dummy = generalised.algebra.dummy;
  if (type.is(Behaviour::Piezo) && !element.original)
    return read_piezo(reading, part, std::move(element));
  if (type.is(Behaviour::VaryingThroughStore) || type.is(Behaviour::VaryingAcrossStore)) {
    element.law = type.is(Behaviour::VaryingThroughStore) ? Law::Solenoid : Law::Plate;
    if (const Sym flux = reading.attribute(part, "flux"))
      return read_flux_map(reading, part, std::move(element), flux, whole);
    const AttributeSpec& spec = type.attributes.front();
    const Sym law = reading.attribute(part, spec.name);
    // A reluctance is the inverse of what the store's law needs.
    const bool inverse = element.law == Law::Plate && spec.measure.across == 1;
    return read_field(reading, part, std::move(element), inverse ? pow(law, -1) : law, whole);
  }
  if (type.is(Behaviour::Transformer) || type.is(Behaviour::Gyrator)) {
    element.law = type.is(Behaviour::Gyrator) ? Law::Gyrator : Law::Transformer;
    // A piston's area is a conductance.
    const bool gives_through = type.attributes.front().measure.through == 1;
    const Sym conductance = reading.attribute(part, gives_through ? "value" : "conductance");
    if (conductance && conductance.is(0))
      generalised.refuse(part,
                         gives_through ? "joins nothing, as its value is zero"
                                       : "joins nothing, as its conductance is zero",
                         "remove it");
    element.value = conductance ? pow(conductance, -1) : reading.attribute(part, "value");
  }
  if (type.find("flux") < type.attributes.size()) {
    const Sym law = element.value ? element.value * dummy : reading.attribute(part, "flux");
    const Values there = {{dummy, reading.displacement(part, 1)}};
    element.value = substitute(partial(law, dummy), there);
    reading.ports[part][0].across_integral = substitute(law, there);
  }
  generalised.add(std::move(element));
}

/// The inductance matrix is U D U'. Each coil is its D in series with U times the voltages across
/// the D of those before it, which transformers pass on.
void read_coupled_coils(Reading& reading, const std::vector<PartId>& coils,
                        const std::vector<PartId>& couplings) {
  GeneralisedNetwork& generalised = reading.generalised;
  const Network& network = generalised.network;
  Algebra& algebra = generalised.algebra;
  const std::size_t count = coils.size();
  Matrix matrix(count, std::vector(count, algebra.zero));
  for (std::size_t k = 0; k < count; ++k) matrix[k][k] = reading.attribute(coils[k], "value");
  for (const PartId coupling : couplings) {
    const auto index = [&](std::size_t port) {
      return static_cast<std::size_t>(std::ranges::find(coils, network.port(coupling, port).first) -
                                      coils.begin());
    };
    const auto [j, k] = std::pair{std::min(index(0), index(1)), std::max(index(0), index(1))};
    matrix[k][j] +=
        reading.attribute(coupling, "k") * call(Function::Sqrt, matrix[j][j] * matrix[k][k]);
  }
  std::vector<std::size_t> cores;
  for (std::size_t k = 0; k < count; ++k) {
    Element coil = reading.begin(coils[k]);
    const Sym linkage = reading.attribute(coils[k], "flux0");
    const Sym current = reading.attribute(coils[k], "i0");
    const Sym start = current   ? current
                      : linkage ? linkage / reading.attribute(coils[k], "value")
                                : algebra.zero;
    PortSignals& own = reading.ports[coils[k]][0];
    own.across_integral = algebra.zero;
    for (std::size_t j = 0; j < k; ++j) {
      if (vanishes(matrix[k][j]) || vanishes(matrix[j][j])) continue;
      const Sym ratio = simplest(matrix[k][j] / matrix[j][j]);
      for (std::size_t later = k; later < count; ++later)
        matrix[later][k] = simplest(matrix[later][k] - ratio * matrix[later][j]);
      const Element core = generalised.elements[cores[j]];
      const Terminals winding =
          generalised.terminals(coil.ports[0].a, generalised.add_node("n"), coil.ports[0].domain);
      const Terminals other =
          generalised.terminals(core.ports[0].a, core.ports[0].b, core.ports[0].domain);
      coil.ports[0].a = winding.b;
      own.across += winding.across;
      own.across_integral += ratio * core.content;
      reading.ports[coils[j]][0].through += other.through;
      generalised.elements[cores[j]].start = {
          Variable::Through,
          core.start.value_or(std::pair{Variable::Through, algebra.zero}).second + ratio * start};
      generalised.add(
          {std::string(network.part_names[couplings[0]]) + "_" + coil.name,
           couplings[0],
           "the coupling of " + quote(coil.name) + " to " + quote(network.part_names[coils[j]]),
           Law::Transformer,
           {winding, other},
           ratio});
    }
    if (coil.ports[0].a != network.port(coils[k], 0).first) {
      coil.role = "the leakage of " + network.describe(coils[k]);
      coil.name += "_leakage";
    }
    coil.law = Law::ThroughStore;
    coil.from = Variable::Through;
    coil.value = vanishes(matrix[k][k], 1e-13) ? algebra.zero : matrix[k][k];
    coil.start = {Variable::Through, start};
    own.across_integral += generalised.elements[cores.emplace_back(generalised.add(coil))].content;
  }
  generalised.note(couplings[0],
                   "the coupling of " + network.list(coils) + " is drawn with ideal transformers",
                   "of each coil after the first, only the leakage inductance is left");
}

}  // namespace galvo::conversion
