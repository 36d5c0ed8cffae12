// The bipolar transistor of Gummel and Poon, as SPICE has it, with Kull's epitaxial collector.

#include <cmath>
#include <numbers>

#include "physics/semiconductor.hpp"

namespace galvo::components {
namespace {

class GummelPoon : public TransistorLaws {
 public:
  enum Ports : std::uint8_t {
    CollectorLead,
    BaseLead,
    EmitterLead,
    Epitaxy,
    BaseEmitter,
    BaseCollector,
    CollectorEmitter,
    OuterBase,
    OuterCollector,
    Substrate,
    Delayed,
    DelayedRate
  };

  GummelPoon(const Symbols& symbols, Polarity polarity, const ComponentType& type)
      : TransistorLaws(symbols, polarity, type),
        vbe_(bias(BaseEmitter)),
        vbc_(bias(BaseCollector)),
        saturation_(at_temperature(value("is"), s.number(1))),
        gain_drift_(warmth.scaled(s.number(1), s["xtb"])),
        forward_(junction(saturation_, value("nf"), vbe_)),
        reverse_(junction(saturation_, value("nr"), vbc_)),
        per_charge_(per_base_charge()),
        to_emitter_(forward_ / (value("bf") * gain_drift_) + leakage("ise", "ne", vbe_)),
        to_collector_(reverse_ / (value("br") * gain_drift_) + leakage("isc", "nc", vbc_)) {
    conduct_with_leak(BaseEmitter, to_emitter_);
    conduct_with_leak(BaseCollector, to_collector_);
    conduct(CollectorEmitter, delayed(forward_ * per_charge_) - reverse_ * per_charge_);
    resist(CollectorLead, "rc");
    resist(EmitterLead, "re");
    if (const Expr resistance = modulated_base_resistance()) {
      resist_with_control(BaseLead, resistance);
    } else {
      resist(BaseLead, "rb");
    }
    add_charges();
    add_substrate();
    if (s.has("rco")) add_epitaxy();
    const Expr vbc = s["vbe0"] - s["vce0"];
    start_at({{BaseEmitter, s["vbe0"]}, {BaseCollector, vbc}});
    if (s.has("xcjc")) start_at({{OuterBase, vbc}});
    if (s.has("qco") && s.has("rco")) start_at({{OuterCollector, vbc}});
  }

  [[nodiscard]] std::vector<NoiseSource> noise() const {
    const Expr base = to_emitter_ + to_collector_;
    const Expr collector = (forward_ - reverse_) * per_charge_ - to_collector_;
    return with_leads({shot_noise(s.voltage(CollectorEmitter), collector),
                       shot_noise(s.voltage(BaseEmitter), base), flicker(BaseEmitter, base)});
  }

 private:
  [[nodiscard]] Expr at_temperature(Expr current, Expr emission) const {
    return warmth.saturation(current, value("eg"), value("xti"), emission);
  }

  [[nodiscard]] Expr leakage(std::string_view current, std::string_view emission, Expr v) const {
    if (!s.has(current)) return zero;
    return junction(at_temperature(s[current], value(emission)) / gain_drift_, value(emission), v);
  }

  [[nodiscard]] Expr over(Expr x, std::string_view attribute) const {
    return s.has(attribute) ? x / s[attribute] : zero;
  }

  /// One over the majority charge in the base, as a share of that with no bias.
  [[nodiscard]] Expr per_base_charge() const {
    const Expr early = 1 - over(vbc_, "vaf") - over(vbe_, "var");
    Expr injected = over(forward_, "ikf") + over(reverse_, "ikr");
    if (injected.is(0)) return early;
    // Only a tangent of Newton's method goes so far below zero, where the root would fail.
    constexpr double least_injected = -0.1;
    if (s.exact()) injected = greater(injected, s.number(least_injected));
    const Expr root =
        s.has("nkf") ? apply(Op::Pow, 4 * injected + 1, s["nkf"]) : sqrt(4 * injected + 1);
    return 2 * early / (root + 1);
  }

  /// Empty if it is constant. The current crowds to the edge of the emitter, which lowers it.
  [[nodiscard]] Expr modulated_base_resistance() const {
    if (!s.has("rbm") || !s.invertible("rb")) return {};
    const Expr inner = s["rb"] - s["rbm"];
    if (!s.has("irb")) return s["rbm"] + inner * per_charge_;
    // Below this share of irb the resistance is rb to a millionth, and its formula nears 0/0.
    constexpr double least_share = 1e-6;
    const Expr share = greater((to_emitter_ + to_collector_) / s["irb"], s.number(least_share));
    const Expr z = 6 * sqrt(share) / (sqrt(std::pow(12 / std::numbers::pi, 2) * share + 1) + 1);
    const Expr tangent = apply(Op::Tan, z);
    return s["rbm"] + 3 * inner * (tangent - z) / (z * square(tangent));
  }

  /// The excess phase is a delay, for which a Bessel filter of second order stands.
  [[nodiscard]] Expr delayed(Expr current) {
    if (!s.has("ptf")) return current;
    const Expr ohm = s.named("R_1", "Ohm", s.number(1));
    const Expr delay = std::numbers::pi / 180 * s["ptf"] * s["tf"];
    const Expr late = -bias(Delayed) / ohm;
    const Expr change = -bias(DelayedRate) / ohm;
    transport_charge(Delayed, -delay * late);
    conduct(Delayed, change);
    transport_charge(DelayedRate, -delay / 3 * change);
    conduct(DelayedRate, current - late - change);
    return late;
  }

  [[nodiscard]] Expr depletion(std::string_view capacitance, std::string_view potential,
                               std::string_view grading, Expr knee, Expr v) const {
    if (!s.has(capacitance)) return zero;
    return warmth.layer({s[capacitance], value(potential), value(grading), knee}).charge(s, v);
  }

  [[nodiscard]] Expr transit_time() const {
    if (!s.has("xtf")) return s["tf"];
    Expr rise = s["xtf"];
    if (s.has("itf")) rise = rise * square(positive(forward_) / (positive(forward_) + s["itf"]));
    if (s.has("vtf")) rise = rise * apply(Op::Exp, vbc_ / (1.44 * s["vtf"]));
    return s["tf"] * (rise + 1);
  }

  void add_charges() {
    store(BaseEmitter, depletion("cje", "vje", "mje", value("fc"), own));
    if (s.has("tf")) transport_charge(BaseEmitter, transit_time() * forward_ * per_charge_);
    const Expr collector = depletion("cjc", "vjc", "mjc", value("fc"), own);
    store(BaseCollector,
          value("xcjc") * collector + s["tr"] * junction(saturation_, value("nr"), own));
    store(OuterBase, (1 - value("xcjc")) * collector);
  }

  /// Its junction blocks while its port has a positive bias.
  void add_substrate() {
    store(Substrate, -depletion("cjs", "vjs", "mjs", zero, -own));
    if (s.has("iss"))
      conduct_with_leak(Substrate, -junction(at_temperature(s["iss"], s.number(1)), value("ns"),
                                             -bias(Substrate)));
  }

  /// Quasi-saturation: carriers that flood the lightly doped collector lower its resistance.
  void add_epitaxy() {
    constexpr double most_flooding = 1e12;
    const auto flooding = [&](Expr v) {
      return sqrt(positive(s.growth(value("gamma"), zero, v / warmth.thermal, most_flooding) +
                           value("gamma")) +
                  1);
    };
    const Expr inner = flooding(vbc_);
    const Expr outer = flooding(bias(OuterCollector));
    const Expr v = bias(Epitaxy);
    const Expr drive =
        v + warmth.thermal * (inner - outer - apply(Op::Log, (inner + 1) / (outer + 1)));
    conduct(Epitaxy, drive / (s["rco"] * (greater(v, -v) / value("vo") + 1)));
    if (!s.has("qco")) return;
    for (const Ports port : {BaseCollector, OuterCollector})
      store(port, s["qco"] * (flooding(own) - 1));
  }

  Expr vbe_;
  Expr vbc_;
  Expr saturation_;
  Expr gain_drift_;
  Expr forward_;
  Expr reverse_;
  Expr per_charge_;
  Expr to_emitter_;
  Expr to_collector_;
};

std::vector<AttributeSpec> bipolar_attributes() {
  using enum Bounds;
  using namespace measures;
  using namespace electric;
  return {option("is", through, "the saturation current", Positive, 1e-16),
          option("bf", pure, "the forward current gain", Positive, 100),
          option("nf", pure, "the forward emission coefficient", Positive, 1),
          option("vaf", across, "the forward Early voltage", Positive),
          option("ikf", through, "the knee of forward high injection", Positive),
          option("ise", through, "the leakage of the emitter junction", Positive),
          option("ne", pure, "its emission coefficient", Positive, 1.5),
          option("br", pure, "the reverse current gain", Positive, 1),
          option("nr", pure, "the reverse emission coefficient", Positive, 1),
          option("var", across, "the reverse Early voltage", Positive),
          option("ikr", through, "the knee of reverse high injection", Positive),
          option("isc", through, "the leakage of the collector junction", Positive),
          option("nc", pure, "its emission coefficient", Positive, 2),
          option("nkf", pure, "the power of high injection", Positive, 0.5),
          option("rb", ohms, "the base resistance", NotNegative),
          option("rbm", ohms, "the base resistance at a high current", NotNegative),
          option("irb", through, "the base current at which it is halfway there", Positive),
          option("re", ohms, "the emitter resistance", NotNegative),
          option("rc", ohms, "the collector resistance", NotNegative),
          option("rco", ohms, "the resistance of the epitaxial layer", Positive),
          option("gamma", pure, "its doping factor", Positive, 1e-11),
          option("vo", across, "the voltage at which its carriers reach their speed", Positive, 10),
          option("qco", through_integral, "its charge factor", NotNegative),
          option("cje", capacity, "the emitter's capacitance with no bias", NotNegative),
          option("vje", across, "its junction potential", Positive, 0.75),
          option("mje", pure, "its grading coefficient", NotNegative, 0.33),
          option("cjc", capacity, "the collector's capacitance with no bias", NotNegative),
          option("vjc", across, "its junction potential", Positive, 0.75),
          option("mjc", pure, "its grading coefficient", NotNegative, 0.33),
          option("xcjc", pure, "the share of it that is inside rb", Fraction, 1),
          option("fc", pure, "the part of a potential where that law ends", Fraction, 0.5),
          option("cjs", capacity, "the substrate's capacitance with no bias", NotNegative),
          option("vjs", across, "its junction potential", Positive, 0.75),
          option("mjs", pure, "its grading coefficient", NotNegative),
          option("iss", through, "its saturation current", Positive),
          option("ns", pure, "its emission coefficient", Positive, 1),
          option("tf", duration, "the forward transit time", NotNegative),
          option("xtf", pure, "how far that rises with bias", NotNegative),
          option("vtf", across, "the collector voltage in that rise", Positive),
          option("itf", through, "the current in that rise", Positive),
          option("ptf", pure, "the excess phase at 1 / (2 pi tf), in degrees", NotNegative),
          option("tr", duration, "the reverse transit time", NotNegative),
          option("eg", across, "the band gap", NotNegative, 1.11),
          option("xti", pure, "the power of the temperature in the saturation currents", Any, 3),
          option("xtb", pure, "the power of the temperature in the gains"),
          option("vbe0", across, "the initial voltage from base to emitter"),
          option("vce0", across, "the same from collector to emitter")};
}

}  // namespace

ComponentType bipolar(std::string_view tag, Polarity polarity, bool lateral) {
  const std::string_view substrate = lateral ? "substrate b" : "c substrate";
  return transistor<GummelPoon>(
      {.tag = tag,
       .summary = lateral ? "a pnp whose substrate touches its base"
                          : "a bipolar transistor, by the law of Gummel and Poon",
       .glyph = polarity == Polarity::N ? Glyph::Npn : Glyph::Pnp,
       .ports = {{"collector epi", electrical, "rc"},
                 {"base b", electrical, "rb"},
                 {"emitter e", electrical, "re"},
                 {"epi c", electrical, "rco"},
                 {"b e"},
                 {"b c"},
                 {"c e"},
                 {"base c", electrical, "xcjc"},
                 {"b epi", electrical, "rco"},
                 {substrate, electrical, "cjs iss"},
                 {"0 late", electrical, "ptf"},
                 {"0 rate", electrical, "ptf"}},
       .terminals = "collector base emitter substrate",
       .attributes = bipolar_attributes()},
      polarity);
}

}  // namespace galvo::components
