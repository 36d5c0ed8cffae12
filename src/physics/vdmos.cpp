// The vertical power MOSFET of LTspice and ngspice, with its body diode.

#include <numbers>

#include "physics/semiconductor.hpp"

namespace galvo::components {
namespace {

class Vdmos : public TransistorLaws {
 public:
  enum Ports : std::uint8_t {
    DrainLead,
    GateLead,
    SourceLead,
    DiodeLead,
    GateSource,
    GateDrain,
    Channel,
    BodyDiode,
    Shunt
  };

  Vdmos(const Symbols& symbols, Polarity polarity, const ComponentType& type)
      : TransistorLaws(symbols, polarity, type), channel_(channel()) {
    conduct(Channel, channel_);
    add_drift_region();
    resist(GateLead, "rg");
    resist(SourceLead, "rs");
    resist(DiodeLead, "rb");
    if (s.has("rds")) conduct(Shunt, bias(Shunt) / s["rds"]);
    store(GateSource, "cgs");
    if (s.has("cgdmin") || s.has("cgdmax")) store(GateDrain, miller_charge());
    conduct_with_leak(BodyDiode, diode(bias(BodyDiode)));
    Expr charge = s["tt"] * diode(own);
    if (s.has("cjo"))
      charge += warmth.layer({s["cjo"], value("vj"), value("m"), value("fc")}).charge(s, own);
    store(BodyDiode, charge);
    start_at(
        {{GateSource, s["vgs0"]}, {GateDrain, s["vgs0"] - s["vds0"]}, {BodyDiode, -s["vds0"]}});
  }

  [[nodiscard]] std::vector<NoiseSource> noise() const {
    return channel_noise(Channel, channel_, {GateSource, GateDrain});
  }

 private:
  /// log(1 + exp(x)), in a form that cannot overflow.
  [[nodiscard]] Expr soft_ramp(Expr x) const {
    const Expr below = lesser(x, zero);
    return x - below + apply(Op::Log, apply(Op::Exp, 2 * below - x) + 1);
  }

  /// How far the gate is above the threshold. Below it, that dies away as an exponential.
  [[nodiscard]] Expr overdrive() const {
    const Expr threshold = oriented(s["vto"]) - s["tcvth"] * warmth.rise;
    const Expr above = greater(bias(GateSource), bias(GateDrain)) - threshold - s["subshift"];
    if (s.has("ksubthres") && !s.invertible("ksubthres")) return positive(above);
    return value("ksubthres") * soft_ramp(above / value("ksubthres"));
  }

  [[nodiscard]] Expr channel() const {
    const Expr drive = overdrive();
    const Expr along = lesser(greater(value("mtriode") * bias(Channel), -drive), drive);
    const Expr beta = warmth.scaled(value("kp"), value("mu")) * (s["lambda"] * bias(Channel) + 1) /
                      (s["theta"] * bias(GateSource) + 1);
    return beta * along * (drive - greater(along, -along) / 2);
  }

  /// In quasi-saturation, `rq` adds to its resistance as the drain's voltage passes `vq`.
  void add_drift_region() {
    const Expr plain = warmth.scaled(s["rd"], s["texp0"]);
    if (!s.has("rq") || !s.has("vq") || !s.invertible("rd")) return resist(DrainLead, "rd", plain);
    const Expr v = positive(bias(Shunt));
    resist_with_control(DrainLead,
                        plain + warmth.scaled(s["rq"], value("texp1")) * v / (v + s["vq"]));
  }

  /// Its slope goes from cgdmin as an arctangent, and to cgdmax as a hyperbolic tangent.
  [[nodiscard]] Expr miller_charge() const {
    const Expr swing = (s["cgdmax"] - s["cgdmin"]) / (1 + std::numbers::pi / 2);
    const Expr x = value("a") * own;
    const Expr below = lesser(x, zero);
    const Expr above = x - below;
    const Expr of_tanh = above + apply(Op::Log, (apply(Op::Exp, -2 * above) + 1) / 2);
    const Expr of_atan = below * apply(Op::Atan, below) - apply(Op::Log, square(below) + 1) / 2;
    return (s["cgdmax"] - swing) * own + swing * (of_tanh + of_atan) / value("a");
  }

  [[nodiscard]] Expr diode(Expr v) const {
    const Expr forward = junction(
        warmth.saturation(value("is"), value("eg"), value("xti"), value("n")), value("n"), v);
    if (!s.has("bv")) return forward;
    constexpr double most_amperes = 1e6;
    const Expr scale = warmth.thermal * value("nbv");
    return forward - s.growth(value("ibv"), -s["bv"] / scale, -(v + s["bv"]) / scale, most_amperes);
  }

  Expr channel_;
};

}  // namespace

ComponentType vdmos(std::string_view tag, Polarity polarity) {
  using enum Bounds;
  using namespace measures;
  using namespace electric;
  return transistor<Vdmos>(
      {.tag = tag,
       .summary = "a power MOSFET, with its body diode",
       .glyph = polarity == Polarity::N ? Glyph::Nmos : Glyph::Pmos,
       .ports = {{"drain d", electrical, "rd"},
                 {"gate g", electrical, "rg"},
                 {"source s", electrical, "rs"},
                 {"source body", electrical, "rb"},
                 {"g s"},
                 {"g d"},
                 {"d s"},
                 {"body drain"},
                 {"drain source", electrical, "rds rq"}},
       .terminals = "drain gate source",
       .attributes =
           {option("vto", across, "the threshold, negative for a usual p-type"),
            option("kp", square_law, "the transconductance coefficient", NotNegative, 1),
            option("lambda", per_volt, "the modulation of the channel's length"),
            option("theta", per_volt, "the fall of mobility with the gate's voltage", NotNegative),
            option("mtriode", pure, "a factor of the conductance below pinch-off", Positive, 1),
            option("ksubthres", across, "the width of the threshold", NotNegative, 0.1),
            option("subshift", across, "its shift"),
            option("rd", ohms, "the drain resistance", NotNegative),
            option("rq", ohms, "what quasi-saturation adds to that", NotNegative),
            option("vq", across, "the voltage at which it adds half", Positive),
            option("rg", ohms, "the gate resistance", NotNegative),
            option("rs", ohms, "the source resistance", NotNegative),
            option("rds", ohms, "the resistance from drain to source", Positive),
            option("cgs", capacity, "the capacitance from gate to source", NotNegative),
            option("cgdmin", capacity, "the least from gate to drain", NotNegative),
            option("cgdmax", capacity, "the greatest", NotNegative),
            option("a", per_volt, "how sharply it goes between them", Positive, 1),
            option("is", through, "the body diode's saturation current", Positive, 1e-14),
            option("n", pure, "its emission coefficient", Positive, 1),
            option("rb", ohms, "its resistance", NotNegative),
            option("bv", across, "its breakdown voltage", Positive),
            option("ibv", through, "the current at that voltage", Positive, 1e-10),
            option("nbv", pure, "the emission coefficient in breakdown", Positive, 1),
            option("cjo", capacity, "its capacitance with no bias", NotNegative),
            option("vj", across, "its junction potential", Positive, 0.8),
            option("m", pure, "its grading coefficient", NotNegative, 0.5),
            option("fc", pure, "the part of vj where that law ends", Fraction, 0.5),
            option("tt", duration, "its transit time", NotNegative),
            option("eg", across, "the band gap", NotNegative, 1.11),
            option("xti", pure, "the power of the temperature in the saturation current", Any, 3),
            option("mu", pure, "the power of the temperature in kp", Any, -1.5),
            option("tcvth", volts_per_kelvin, "the fall of the threshold with the temperature"),
            option("texp0", pure, "the power of the temperature in rd"),
            option("texp1", pure, "the power of the temperature in rq", Any, 0.3),
            option("vds0", across, "the initial voltage from drain to source"),
            option("vgs0", across, "the same from gate to source")}},
      polarity);
}

}  // namespace galvo::components
