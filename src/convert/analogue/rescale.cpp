#include "convert/analogue/rescale.hpp"

#include <algorithm>
#include <cmath>

#include "convert/line_laws.hpp"
#include "symbolic/calculus.hpp"
#include "symbolic/functions.hpp"

namespace galvo::conversion {
namespace {

using namespace symbolic;

bool is_across(Variable variable) {
  return variable == Variable::Across || variable == Variable::AcrossIntegral;
}

Variable exchanged(Variable variable) {
  return static_cast<Variable>(static_cast<unsigned>(variable) ^ 1U);
}

void forget_original(const GeneralisedNetwork& generalised, Element& element) {
  const bool transducer = element.law == Law::Solenoid || element.law == Law::Plate;
  if (element.law == Law::None || (transducer && element.original))
    refuse_lawless(generalised, element);
  element.original.reset();
}

/// Multiplies each of the variables of a loss or a store by its `gain`.
/// Returns that of its content.
Sym rescale_law(Element& element, const std::function<Sym(Variable)>& gain) {
  const Sym dummy = element.value.algebra().dummy;
  const Sym in = gain(element.from);
  element.value =
      gain(element.to()) *
      (element.linear ? element.value / in : substitute(element.value, {{dummy, dummy / in}}));
  if (element.start) element.start->second = gain(element.start->first) * element.start->second;
  return gain(element.law == Law::AcrossStore ? Variable::ThroughIntegral
                                              : Variable::AcrossIntegral);
}

/// Returns the gain of its content.
Sym rescale_one_port(Element& element, const Rescaling& change) {
  const auto gain = [&](Variable variable) {
    return is_across(variable) ? change.across : change.through;
  };
  Sym content = change.across.algebra().one;
  if (element.law == Law::Valve) {
    // Its through variable is never negative and its across one never positive.
    if ((evaluate(change.through) < 0) != change.exchange) element.value = -element.value;
  } else if (element.is_source()) {
    content = gain(element.to());
    element.drive.gain = content * element.drive.gain;
  } else {
    content = rescale_law(element, gain);
  }
  if (!change.exchange) return content;
  element.from = exchanged(element.from);
  if (element.start) element.start->first = exchanged(element.start->first);
  if (element.is_source())
    element.law = element.law == Law::AcrossSource ? Law::ThroughSource : Law::AcrossSource;
  if (element.is_store())
    element.law = element.law == Law::AcrossStore ? Law::ThroughStore : Law::AcrossStore;
  return content;
}

/// The sign of a gain, whatever the scales in it are set to.
int sign_of(Sym gain) {
  return evaluate(gain) < 0 || (gain.negative() && std::isnan(evaluate(gain))) ? -1 : 1;
}

void scale_limits(Element& element, Sym gain) {
  for (auto& [key, limit] : element.settings) {
    if (key != "min" && key != "max") continue;
    if (sign_of(gain) < 0) key = key == "min" ? "max" : "min";
    limit = gain * limit;
  }
}

/// The dual of a switch is open while the original is closed.
void exchange_switch(Element& element) {
  // A perfect contact has no inverse. This is far past the ratio of the usual `off` and `on`.
  const Rational perfect = Rational(10).pow(-18);
  const Sym one = element.value.algebra().one;
  const Sym on = element.setting("on");
  const Sym off = element.setting("off");
  const Sym first = element.setting("closed0");
  element.settings = {{"closed", element.setting("opens") * (one - element.setting("closed"))},
                      {"opens", element.setting("closed")},
                      {"closed0", first ? one - first : one},
                      {"on", pow(vanishes(off) ? perfect * on : off, -1)},
                      {"off", pow(vanishes(on) ? perfect * off : on, -1)}};
}

/// For a friction, a stop, a switch or an op-amp.
void rescale_limits(const GeneralisedNetwork& generalised, Element& element,
                    const std::vector<Rescaling>& changes) {
  const Rescaling& last = changes.back();
  if (element.law == Law::Stop) {
    scale_limits(element, is_across(element.from) ? last.across : last.through);
    if (last.exchange) element.from = exchanged(element.from);
  } else if (element.law == Law::Latch) {
    for (auto& [key, value] : element.settings) {
      if (key == "on" || key == "off") value = value * last.across / last.through;
    }
    if (last.exchange) exchange_switch(element);
  } else if (changes[0].exchange || last.exchange) {
    generalised.refuse(element.part,
                       "has no counterpart beyond a gyrator that is absorbed, since "
                       "its across and through variables would change places",
                       "leave out --reflect");
  } else if (element.law == Law::Amplifier) {
    element.value = sign_of(changes[0].across * last.across) * element.value;
    scale_limits(element, last.across);
  } else {
    Sym& limit = element.settings[0].second;
    limit = sign_of(last.through) * last.through * limit;
  }
}

/// True if the two ports must then change places, which spares a division by the ratio.
bool rescale_coupling(Element& element, const Rescaling& first, const Rescaling& second) {
  const bool transformer = element.law == Law::Transformer;
  const Sym ratio =
      element.value * (transformer ? first.across / second.across : second.across / first.through);
  element.law =
      transformer == (first.exchange == second.exchange) ? Law::Transformer : Law::Gyrator;
  const Sym signed_ratio = second.exchange ? -ratio : ratio;
  const bool turn = first.exchange && element.law == Law::Transformer;
  element.value = first.exchange && !turn ? pow(signed_ratio, -1) : signed_ratio;
  return turn;
}

/// It is only ever turned round, which changes the signs of its content and its displacement.
void turn_transducer(const GeneralisedNetwork& generalised, Element& element,
                     const std::vector<Rescaling>& changes) {
  const Sym dummy = generalised.algebra.dummy;
  const Sym mover = generalised.mover;
  element.value =
      element.linear
          ? substitute(element.value, {{dummy, changes[1].across * dummy}})
          : changes[0].across * substitute(element.value, {{dummy, changes[0].across * dummy},
                                                           {mover, changes[1].across * mover}});
  element.gap = changes[1].across * element.gap;
  if (element.start) element.start->second = changes[0].across * element.start->second;
}

/// A delay or a filter that takes `stretch` times as long, on `input`.
Sym slowed_filter(Algebra& algebra, Sym filter, Sym input, Sym stretch) {
  const auto slower = [&](Sym s) {
    return s.is(Shape::Symbol) && s.has(bit(Nature::Frequency)) ? stretch * s : Sym();
  };
  std::vector<Sym> operands = filter->operands;
  operands[0] = input;
  operands[1] = filter.is(Function::Delayed) ? stretch * filter[1] : rewrite(filter[1], slower);
  return algebra.call(filter->function, operands);
}

/// The same motion, taking `stretch` times as long.
Sym slowed_by(Algebra& algebra, Sym e, Sym stretch) {
  const auto slowed = [&](Sym part) { return slowed_by(algebra, part, stretch); };
  return rewrite(e, [&](Sym node) {
    if (!node.has(changing)) return node;
    if (node == algebra.time) return node / stretch;
    if (node.is(Shape::Symbol)) return pow(stretch, node->order / rate_order) * node;
    if (node.is(Function::Integral)) return with_integrand(node, slowed(node[0])) / stretch;
    if (node.is(Function::Rate)) return stretch * call(Function::Rate, slowed(node[0]));
    if (is_filter(node)) return slowed_filter(algebra, node, slowed(node[0]), stretch);
    if (!node.is(Function::Wave) || algebra.waveforms[node->tag].name != "pulse") return Sym();
    std::vector<Sym> operands = node->operands;
    for (std::size_t k = 3; k < operands.size(); ++k) operands[k] = stretch * operands[k];
    return algebra.call(Function::Wave, operands, node->tag);
  });
}

}  // namespace

void refuse_lawless(const GeneralisedNetwork& generalised, const Element& element) {
  generalised.refuse(
      element.part, "has no counterpart in this conversion",
      "write it as a law of a resistor, a damper or a spring, such as force=\"F * tanh(v "
      "/ v0)\", or as a controlled source");
}

void rescale(GeneralisedNetwork& generalised,
             const std::function<std::optional<Rescaling>(Place)>& chosen) {
  const auto read = generalised.signals_read();
  Values signals;
  for (std::size_t k = 0; k < generalised.elements.size(); ++k) {
    Element& element = generalised.elements[k];
    std::vector<Rescaling> changes;
    bool touched = false;
    for (std::size_t port = 0; port < element.ports.size(); ++port) {
      const auto change = chosen({k, port});
      touched = touched || change;
      changes.push_back(change.value_or(Rescaling{generalised.algebra.one, generalised.algebra.one,
                                                  false, element.ports[port].domain}));
    }
    if (!touched) continue;
    forget_original(generalised, element);
    if (element.law == Law::Line) rescale_line(generalised, element, changes);
    element.gap = element.law >= Law::Solenoid ? element.gap : generalised.algebra.zero;
    for (std::size_t port = 0; port < changes.size(); ++port) {
      Terminals& ends = element.ports[port];
      const Rescaling& change = changes[port];
      if (read.contains(ends.across))
        signals[ends.across] = (change.exchange ? ends.through : ends.across) / change.across;
      if (read.contains(ends.through))
        signals[ends.through] = (change.exchange ? ends.across : ends.through) / change.through;
      ends.domain = change.domain;
    }
    if (element.law == Law::Line) continue;
    if (element.law >= Law::Friction) {
      rescale_limits(generalised, element, changes);
    } else if (changes.size() == 1) {
      const Sym gain = rescale_one_port(element, changes[0]);
      if (read.contains(element.content)) signals[element.content] = element.content / gain;
    } else if (element.law >= Law::Solenoid) {
      turn_transducer(generalised, element, changes);
      signals[element.content] = changes[0].across * element.content;
    } else if (rescale_coupling(element, changes[0], changes[1])) {
      std::swap(element.ports[0], element.ports[1]);
    }
  }
  generalised.restate(signals);
}

void reverse(GeneralisedNetwork& generalised, const std::vector<Place>& places) {
  const Sym minus = -generalised.algebra.one;
  const std::set<Place> chosen(places.begin(), places.end());
  rescale(generalised, [&](Place place) -> std::optional<Rescaling> {
    if (!chosen.contains(place)) return std::nullopt;
    return Rescaling{minus, minus, false, generalised.at(place).domain};
  });
  for (const Place place : places) std::swap(generalised.at(place).a, generalised.at(place).b);
}

void exchange_ports(Element& coupling) {
  std::swap(coupling.ports[0], coupling.ports[1]);
  coupling.value = coupling.law == Law::Gyrator ? -coupling.value : pow(coupling.value, -1);
}

bool may_be_infinite(Sym ratio) {
  return std::ranges::any_of(ratio.factors(), [](Factor each) {
    return each.power < 0 && (each.base.has(changing) || vanishes(each.base));
  });
}

void stretch_time(GeneralisedNetwork& generalised, Sym stretch) {
  Algebra& algebra = generalised.algebra;
  generalised.apply([&](Sym e) { return slowed_by(algebra, e, stretch); });
  for (NamedFormula& each : generalised.named) {
    for (Sym* const time : {&each.period, &each.offset}) *time = *time ? stretch * *time : Sym();
  }
  Values signals;
  for (const Sym total : generalised.totals) signals[total] = total / stretch;
  for (Element& element : generalised.elements) {
    forget_original(generalised, element);
    signals[element.energy] = element.energy / stretch;
    element.gap = algebra.zero;
    for (auto& [key, value] : element.settings) value = key == "delay" ? stretch * value : value;
    if (element.drive.integrated) {
      element.drive.gain = stretch * element.drive.gain;
      signals[element.content] = element.content / stretch;
    }
    if (element.law == Law::Stop) scale_limits(element, stretch);
    if (!element.is_store()) continue;
    signals[element.content] =
        element.content / rescale_law(element, [&](Variable variable) {
          return variable >= Variable::AcrossIntegral ? stretch : algebra.one;
        });
  }
  generalised.restate(signals);
  generalised.stretch = stretch;
}

}  // namespace galvo::conversion
