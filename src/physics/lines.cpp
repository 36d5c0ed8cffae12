// Transmission lines, by the method of characteristics (F. H. Branin, Proc. IEEE 55, 1967).
//
// With v across a port and i into it, what leaves the other port comes in at this one:
//
//     v1 - Zc i1 = H (v2 + Zc i2),    Zc = Z sqrt((s + a) / (s + b)),    H = exp(-T sqrt((s + a) (s
//     + b))).
//
// Z is v over i in a front, and T the time that a front takes. The rates a and b are those at which
// the losses in series and in shunt drain the two stores. With no loss, H is a plain delay.
#include "physics/types.hpp"

namespace galvo::components {
namespace {

/// A loss that is left out is this much, over the delay. With none, the two ends' laws would be the
/// same at 0 Hz. It is a shunt of a million million times Z, which is as little as a diode's leak.
constexpr double least_line_loss = 1e-12;

/// The across variable that the law gives to one port.
Expr lossless_end(const Symbols& s, std::size_t port, Expr impedance) {
  const Expr sent = s.voltage(1 - port) + impedance * s.current(1 - port);
  return impedance * s.current(port) + apply(Op::Delayed, sent, s["delay"], s.number(0));
}

/// The filter is Zc or its inverse, whichever is the smaller at 0 Hz, so that no large terms
/// cancel.
Expr lossy_end(const Symbols& s, std::size_t port, Expr impedance, std::string_view series,
               std::string_view shunt) {
  const Expr time = s["delay"];
  const auto rate = [&](std::string_view loss, Expr scale) {
    const Expr least = s.number(least_line_loss);
    return (s.has(loss) ? s[loss] * scale + least : least) / time;
  };
  const Expr a = rate(series, 1 / impedance);
  const Expr b = rate(shunt, impedance);
  const Expr frequency = time.pool().symbol(Kind::Frequency);
  // The exponent of H, less that of the delay, written so that nothing cancels.
  const Expr roots = sqrt(frequency + a) * sqrt(frequency + b);
  const Expr decay = apply(Op::Exp, -(time * ((a + b) * frequency + a * b) / (roots + frequency)));
  const auto law = [&](Expr across_gain, Expr through_gain) {
    const auto across = [&](std::size_t k) {
      return apply(Op::Laplace, s.voltage(k), across_gain);
    };
    const auto through = [&](std::size_t k) {
      return impedance * apply(Op::Laplace, s.current(k), through_gain);
    };
    const Expr arrived =
        apply(Op::Delayed, across(1 - port) + through(1 - port), time, s.number(0));
    return s.voltage(port) - across(port) + through(port) + apply(Op::Laplace, arrived, decay);
  };
  const Expr by_admittance = law(sqrt(frequency + b) / sqrt(frequency + a), s.number(1));
  const Expr by_impedance = law(s.number(1), sqrt(frequency + a) / sqrt(frequency + b));
  if (!s.has(series) || !s.has(shunt)) return s.has(series) ? by_admittance : by_impedance;
  return select(apply(Op::Step, a - b), by_admittance, by_impedance);
}

}  // namespace

ComponentType line(std::string_view tag, std::string_view summary, Domains fits) {
  const bool direct = effort_is_across(first_of(fits));
  const PortDimension effort_over_flow{.across = direct ? 1 : -1, .through = direct ? -1 : 1};
  const PortDimension flow_over_effort{.across = direct ? -1 : 1, .through = direct ? 1 : -1};
  AttributeSpec impedance =
      required("impedance", effort_over_flow, "the effort over the flow in a wave");
  AttributeSpec delay =
      required("delay", {.time = 1}, "the time that a wave takes from end to end");
  impedance.range = delay.range = Bounds::Positive;
  return {.tag = tag,
          .summary = summary,
          .behaviour = Behaviour::Line,
          .ports = {{"a b", fits}, {"c d", fits}},
          .attributes = {impedance, delay,
                         option("resistance", effort_over_flow,
                                "the effort that a steady flow takes, over the whole length",
                                Bounds::NotNegative),
                         option("conductance", flow_over_effort,
                                "the flow that a steady effort loses, over the whole length",
                                Bounds::NotNegative)},
          .energies = [direct](const Symbols& s) -> Energies {
            const Expr ratio = direct ? s["impedance"] : 1 / s["impedance"];
            const bool lossy = s.invertible("resistance") || s.invertible("conductance");
            Energies result{.incomplete = true};
            for (const std::size_t port : {0U, 1U}) {
              const Expr across =
                  lossy ? lossy_end(s, port, ratio, direct ? "resistance" : "conductance",
                                    direct ? "conductance" : "resistance")
                        : lossless_end(s, port, ratio);
              result.forces.emplace_back(s.charge(port), -across);
            }
            return result;
          }};
}

}  // namespace galvo::components
