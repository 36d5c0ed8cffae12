// The junction field-effect transistor of Shichman and Hodges, with the doping tail of ngspice, and
// the recombination and impact ionisation of PSpice.

#include "physics/semiconductor.hpp"

namespace galvo::components {
namespace {

class Jfet : public TransistorLaws {
 public:
  enum Ports : std::uint8_t { DrainLead, SourceLead, GateSource, GateDrain, Channel };

  Jfet(const Symbols& symbols, Polarity polarity, const ComponentType& type)
      : TransistorLaws(symbols, polarity, type),
        threshold_(value("vto") + s["vtotc"] * warmth.rise),
        channel_(channel()) {
    resist(DrainLead, "rd");
    resist(SourceLead, "rs");
    conduct(Channel, channel_);
    add_gate(GateSource, "cgs", -channel_);
    add_gate(GateDrain, "cgd", channel_);
    start_at({{GateSource, s["vgs0"]}, {GateDrain, s["vgs0"] - s["vds0"]}});
  }

  [[nodiscard]] std::vector<NoiseSource> noise() const {
    return channel_noise(Channel, channel_, {GateSource, GateDrain});
  }

 private:
  /// The channel carries the difference of what its two ends would let through alone.
  [[nodiscard]] Expr channel() const {
    const auto from_end = [&](Expr v) {
      const Expr drive = positive(v - threshold_);
      if (!s.has("b")) return square(drive);
      return square(drive) * (s["b"] + (1 - s["b"]) * drive / (value("pb") - value("vto")));
    };
    Expr beta = warmth.scaled(value("beta"), s["bex"]);
    if (s.has("betatce")) beta = beta * apply(Op::Pow, s.number(1.01), s["betatce"] * warmth.rise);
    const Expr vds = bias(Channel);
    return beta * (s["lambda"] * greater(vds, -vds) + 1) *
           (from_end(bias(GateSource)) - from_end(bias(GateDrain)));
  }

  /// `inflow` is the channel's current, as it enters at this end.
  void add_gate(Ports port, std::string_view capacitance, Expr inflow) {
    const Expr v = bias(port);
    const Depletion layer = warmth.layer({s[capacitance], value("pb"), value("m"), value("fc")});
    const auto diode = [&](std::string_view current, std::string_view emission) {
      return junction(warmth.saturation(value(current), value("eg"), s["xti"], value(emission)),
                      value(emission), v);
    };
    Expr current = diode("is", "n");
    if (s.has("isr"))
      current += diode("isr", "nr") *
                 apply(Op::Pow, square(1 - v / layer.potential) + 0.005, layer.grading / 2);
    if (s.has("alpha")) {
      // Across the pinched part of the channel. The least keeps the exponent finite.
      const Expr pinched = greater(threshold_ - v, s.named("V_least", "V", s.number(1e-9)));
      current -= positive(inflow) * s["alpha"] * pinched * apply(Op::Exp, -s["vk"] / pinched);
    }
    conduct_with_leak(port, current);
    if (s.has(capacitance)) store(port, layer.charge(s, own));
  }

  Expr threshold_;
  Expr channel_;
};

}  // namespace

ComponentType jfet(std::string_view tag, Polarity polarity) {
  using enum Bounds;
  using namespace measures;
  using namespace electric;
  return transistor<Jfet>(
      {.tag = tag,
       .summary = "a junction FET: i = beta (vgs - vto)^2 when it is pinched off",
       .glyph = polarity == Polarity::N ? Glyph::NJfet : Glyph::PJfet,
       .ports = {{"drain d", electrical, "rd"},
                 {"source s", electrical, "rs"},
                 {"gate s"},
                 {"gate d"},
                 {"d s"}},
       .terminals = "drain gate source",
       .attributes =
           {option("vto", across, "the threshold, negative for either type", Any, -2),
            option("beta", square_law, "the transconductance coefficient", NotNegative, 1e-4),
            option("lambda", per_volt, "the modulation of the channel's length"),
            option("b", pure, "the doping tail", Any, 1),
            option("rd", ohms, "the drain resistance", NotNegative),
            option("rs", ohms, "the source resistance", NotNegative),
            option("is", through, "the gate's saturation current", Positive, 1e-14),
            option("n", pure, "its emission coefficient", Positive, 1),
            option("isr", through, "the gate's recombination current", Positive),
            option("nr", pure, "its emission coefficient", Positive, 2),
            option("alpha", per_volt, "the coefficient of impact ionisation", NotNegative),
            option("vk", across, "its knee", NotNegative),
            option("cgs", capacity, "the capacitance to the source with no bias", NotNegative),
            option("cgd", capacity, "the same to the drain", NotNegative),
            option("pb", across, "the gate's junction potential", Positive, 1),
            option("m", pure, "its grading coefficient", NotNegative, 0.5),
            option("fc", pure, "the part of pb where that law ends", Fraction, 0.5),
            option("eg", across, "the band gap", NotNegative, 1.11),
            option("xti", pure, "the power of the temperature in the saturation currents"),
            option("vtotc", volts_per_kelvin, "the drift of the threshold"),
            option("bex", pure, "the power of the temperature in beta"),
            option("betatce", {.kelvin = -1}, "the drift of beta, in per cent"),
            option("vds0", across, "the initial voltage from drain to source"),
            option("vgs0", across, "the same from gate to source")}},
      polarity);
}

}  // namespace galvo::components
